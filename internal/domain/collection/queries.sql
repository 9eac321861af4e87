-- name: OpenCharge :many
SELECT link, pix_code, boleto_line, barcode FROM collection.charges WHERE subject = $1 AND status = 'open' AND payable_cents = $2;

-- name: AddTopUp :one
INSERT INTO collection.top_ups (reseller_id, subscription_id, amount_cents, tax_cents, payee, last_day) VALUES ($1, $2, $3, $4, $5, $6) RETURNING code::text;

-- name: OpenTopUps :many
SELECT code::text, amount_cents, tax_cents, payee FROM collection.top_ups WHERE reseller_id = $1 AND subscription_id = $2 AND NOT paid AND last_day >= $3;

-- name: TopUp :many
SELECT reseller_id, subscription_id FROM collection.top_ups WHERE code = upper(@code::text);

-- name: MarkTopUpPaid :exec
UPDATE collection.top_ups SET paid = true WHERE code = upper(@code::text);

-- Charges ---------------------------------------------------------------------------------------

-- name: WithdrawCharges :exec
UPDATE collection.charges c SET status = 'withdrawing', next_try_at = CASE WHEN c.problem = '' THEN c.next_try_at ELSE least(c.next_try_at, @soon::timestamptz) END
WHERE c.status IN ('wanted', 'open')
  AND c.payable_cents IS DISTINCT FROM (SELECT d.payable_cents FROM billing.documents d WHERE d.number = c.subject)
  AND NOT EXISTS (SELECT FROM collection.top_ups t WHERE t.code = c.subject COLLATE "default" AND NOT t.paid AND t.last_day >= @today::date);

-- name: WantCharges :exec
-- Less than the provider takes is left to the carrier's own Pix key, if it has one.
INSERT INTO collection.charges (reseller_id, subscription_id, subject, payable_cents, due_date)
SELECT w.reseller_id, w.subscription_id, w.subject, w.payable, w.due FROM (
    SELECT t.reseller_id, t.subscription_id, t.code COLLATE "C" AS subject, t.amount_cents + t.tax_cents AS payable, t.last_day AS due
    FROM collection.top_ups t WHERE NOT t.paid AND t.last_day >= @today::date AND t.payee = 'carrier'
    UNION ALL
    SELECT d.reseller_id, d.subscription_id, d.number, d.payable_cents, d.due_date FROM billing.documents d WHERE d.payable_cents > 0 AND d.payee = 'carrier') w
WHERE (w.payable >= @least::bigint OR NOT EXISTS (SELECT FROM tenancy.carrier k WHERE k.pix ? 'key'))
  AND NOT EXISTS (SELECT FROM collection.charges c WHERE c.subject = w.subject AND c.status IN ('wanted', 'open', 'withdrawing'));

-- name: DueCharges :many
-- Someone is waiting for a top-up's, and a wrong amount must not stay payable.
SELECT * FROM collection.charges WHERE status IN ('wanted', 'withdrawing') AND next_try_at <= $1 ORDER BY subject LIKE 'INV-%' AND status = 'wanted', id LIMIT $2;

-- name: SaveCharge :exec
UPDATE collection.charges SET status = $2, provider_id = $3, link = $4, pix_code = $5, boleto_line = $6, barcode = $7, tries = $8, next_try_at = $9, problem = $10 WHERE id = $1;

-- name: ChargesByReference :many
SELECT * FROM collection.charges WHERE public_id = ANY (@refs::uuid[]);

-- name: NoteKept :exec
UPDATE collection.charges SET kept_cents = kept_cents + @moved::bigint, status = 'paid', problem = '' WHERE id = @id;

-- name: NoteGone :exec
UPDATE collection.charges SET status = 'cancelled' WHERE id = $1 AND provider_id = $2 AND status = 'open';

-- name: ReceiptsOfCharge :many
SELECT p.reference, (p.amount_cents + p.tax_cents + p.fine_cents + p.interest_cents + back.whole)::bigint AS kept, (p.fine_cents + p.interest_cents + back.late)::bigint AS late
FROM billing.receipts p CROSS JOIN LATERAL (
    SELECT coalesce(sum(r.amount_cents + r.tax_cents + r.fine_cents + r.interest_cents), 0) AS whole, coalesce(sum(r.fine_cents + r.interest_cents), 0) AS late
    FROM billing.receipts r WHERE r.kind = 'reversal' AND r.reseller_id = p.reseller_id AND r.account = p.account AND r.reverses = p.reference) back
WHERE p.reseller_id = @reseller_id AND p.account = @account AND starts_with(p.reference, @prefix::text) ORDER BY p.id DESC;

-- name: LastPoll :many
SELECT polled_at FROM collection.polls;

-- name: NotePoll :exec
INSERT INTO collection.polls (polled_at) VALUES ($1) ON CONFLICT (id) DO UPDATE SET polled_at = excluded.polled_at;

-- Bank statements -------------------------------------------------------------------------------

-- name: AddEntries :execrows
INSERT INTO collection.bank_entries (reseller_id, fingerprint, day, amount_cents, memo)
SELECT @reseller_id, unnest(@fingerprints::text[]), unnest(@days::date[]), unnest(@amounts::bigint[]), unnest(@memos::text[]) ON CONFLICT DO NOTHING;

-- name: LockEntry :many
SELECT fingerprint, day, amount_cents, matches FROM collection.bank_entries WHERE reseller_id = $1 AND id = $2 FOR UPDATE;

-- name: KeptOfEntry :one
SELECT coalesce(sum(amount_cents + tax_cents + fine_cents + interest_cents), 0)::bigint FROM billing.receipts
WHERE starts_with(coalesce(reverses, reference) || ':', sqlc.arg(reference)::text || ':');

-- name: SettleEntry :exec
UPDATE collection.bank_entries SET status = $3, subject = $4, matches = matches + ($3 = 'matched')::integer WHERE reseller_id = $1 AND id = $2;

-- name: PayeeOf :many
SELECT d.payee::text FROM billing.documents d WHERE d.number = @subject::text
UNION ALL
SELECT t.payee FROM collection.top_ups t WHERE t.code = @subject::text;

-- name: Payables :many
-- Row-level security keeps a reseller to its own. Of documents, only those that the memos name, or that could come to an amount with the highest late fees allowed.
SELECT d.number::text AS subject, d.payer_name, coalesce(d.payer_mark, '')::text AS payer_mark, d.payer_document::text AS payer_document, d.payable_cents::bigint AS payable, d.due_date, d.month::date AS since, d.reseller_id
FROM billing.documents d WHERE d.payable_cents > 0 AND d.payee = @payee::text AND (
    d.payable_cents <= @most::bigint AND d.payable_cents * (3060 + greatest(0, sqlc.arg(latest)::date - d.due_date)) / 3000 + 2 >= @least::bigint
    OR strpos(@memos::text, d.payer_mark) > 0 OR strpos(@memos::text, d.payer_document) > 0 OR strpos(@memos::text, substr(d.number, 5)) > 0)
UNION ALL
SELECT t.code, c.legal_name, coalesce(billing.name_mark(c.legal_name), ''), c.document, t.amount_cents + t.tax_cents, t.last_day + 3650, t.last_day - @top_up_days::integer, t.reseller_id
FROM collection.top_ups t
JOIN customers.subscriptions s ON s.reseller_id = t.reseller_id AND s.id = t.subscription_id JOIN customers.customers c ON c.reseller_id = s.reseller_id AND c.id = s.customer_id
WHERE NOT t.paid AND t.last_day >= sqlc.arg(earliest)::date - 60 AND t.payee = @payee::text;

-- name: Dunning :many
SELECT g.reseller_id, g.dunning, r.document FROM tenancy.reseller_settings g JOIN tenancy.resellers r ON r.id = g.reseller_id;

-- name: RecordedAlike :many
-- Money of the same day and amount that was recorded by other means, which a person may be about to record again.
SELECT k.id::bigint, min(r.reference)::text AS reference
FROM (SELECT unnest(@ids::bigint[]) AS id, unnest(@starts::timestamptz[]) AS start, unnest(@amounts::bigint[]) AS amount) k
JOIN billing.receipts r ON r.amount_cents + r.tax_cents + r.fine_cents + r.interest_cents = k.amount AND r.paid_at >= k.start AND r.paid_at < k.start + interval '1 day'
WHERE r.kind IN ('payment', 'deposit') AND r.holder = @payee::text AND r.reference NOT LIKE 'bank:%' AND r.reference NOT LIKE 'provider:%' GROUP BY 1;
