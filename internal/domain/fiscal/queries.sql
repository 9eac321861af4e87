-- name: TakeUnseen :many
DELETE FROM fiscal.unseen RETURNING sales;

-- name: WantNotes :exec
INSERT INTO fiscal.notes (reseller_id, subscription_id, number, deposit)
SELECT d.reseller_id, d.subscription_id, d.number, NULL FROM billing.documents d
WHERE 'documents' = ANY (@unseen::text[]) AND d.type IN ('invoice', 'wholesale', 'shortfall') AND d.status = 'issued' AND d.due_cents > 0
  AND d.issued_on >= (SELECT min(t.valid_from) FROM pricing.taxes t) AND NOT EXISTS (SELECT FROM fiscal.notes n WHERE n.number = d.number)
UNION ALL
SELECT r.reseller_id, r.subscription_id, NULL, r.reference FROM billing.receipts r
WHERE 'deposits' = ANY (@unseen::text[]) AND (r.taxed OR r.topped_up_cents > 0) AND NOT EXISTS (SELECT FROM fiscal.notes n WHERE n.reseller_id = r.reseller_id AND n.deposit = r.reference);

-- name: WithdrawNotes :exec
-- The notes of documents that were cancelled, and of deposits that were wholly taken back. One that is with the provider must first have its answer.
UPDATE fiscal.notes n SET cancel_reason = @reason, next_try_at = CASE WHEN n.status = 'issued' THEN 'epoch'::timestamptz END, problem = '',
    status = CASE WHEN n.status = 'issued' THEN 'cancelling' ELSE 'cancelled' END
WHERE n.cancel_reason = '' AND (n.status IN ('waiting', 'failed', 'issued') OR n.status = 'requested' AND n.tries = 0) AND n.id IN (
    SELECT k.id FROM billing.documents d JOIN fiscal.notes k ON k.number = d.number WHERE d.status <> 'issued'
    UNION ALL
    SELECT k.id FROM billing.receipts r JOIN billing.receipts p ON p.reseller_id = r.reseller_id AND p.account = r.account AND (p.reference = r.reverses OR p.number = r.number)
    JOIN fiscal.notes k ON k.reseller_id = p.reseller_id AND k.deposit = p.reference WHERE r.kind = 'reversal' AND fiscal.topped_up(p) = 0);

-- name: DueNotes :many
SELECT reference FROM fiscal.notes WHERE next_try_at <= @now::timestamptz AND (status = 'waiting' OR @with_provider::boolean)
ORDER BY status = 'waiting', tries = 0, next_try_at, id LIMIT @most;

-- name: LockNote :many
SELECT * FROM fiscal.notes WHERE reference = $1 FOR NO KEY UPDATE;

-- name: SaveNote :exec
UPDATE fiscal.notes SET status = $2, problem = $3, content = $4, value_cents = $5, tax_cents = $6, access_key = $7, xml_path = $8, pdf_path = $9,
    xml_file = $10, pdf_file = $11, cancel_reason = $12, tries = $13, next_try_at = $14, replaces_id = $15, rejections = $16, left_out_cents = $17
WHERE id = $1;

-- name: MarkReplaced :exec
UPDATE fiscal.notes SET status = 'replaced', problem = '' WHERE id = $1;

-- name: AddNote :one
INSERT INTO fiscal.notes (reseller_id, subscription_id, number, deposit) VALUES ($1, $2, $3, $4) RETURNING reference;

-- name: AddAttempt :exec
INSERT INTO fiscal.attempts (reseller_id, note_id, action, outcome) VALUES ($1, $2, $3, $4);

-- name: Hurry :exec
UPDATE fiscal.notes SET next_try_at = 'epoch' WHERE reference = $1 AND status = 'requested';

-- name: Invoice :one
SELECT d.first_number, d.month, d.issued_on, d.due_date, d.due_cents, d.tax_cents, d.paid_cents, d.tax_settled_cents, d.covered_cents, d.payable_cents, d.payer_name, d.payer_document,
       credit.amount::bigint AS credited, credit.tax::bigint AS waived,
       coalesce((SELECT c.barcode FROM collection.charges c WHERE c.subject = d.number AND c.barcode <> '' ORDER BY c.id DESC LIMIT 1), '')::text AS barcode,
       EXISTS (SELECT FROM collection.charges c WHERE c.subject = d.number AND c.status <> 'wanted') AS charged
FROM billing.documents d CROSS JOIN LATERAL (
    SELECT coalesce(sum(r.amount_cents), 0) AS amount, coalesce(sum(r.tax_cents), 0) AS tax FROM billing.receipts r
    WHERE r.kind = 'credit_note' AND r.reseller_id = d.reseller_id AND r.account = d.account AND r.number = d.first_number) credit
WHERE d.number = $1;

-- name: Deposit :one
SELECT p.paid_at, fiscal.topped_up(p)::bigint AS total FROM billing.receipts p WHERE p.reseller_id = $1 AND p.reference = $2;

-- name: NotedTwice :one
-- What would be on two of an account's notes if this one left nothing out: all that top-ups paid of invoices that have a note, less what the others leave out.
SELECT coalesce(sum(coalesce(d.covered_cents, 0) - CASE WHEN n.id = @id THEN 0 ELSE least(n.left_out_cents, (
    SELECT sum(r.amount_cents) FROM billing.receipts r WHERE r.reseller_id = n.reseller_id AND r.account = n.subscription_id AND n.deposit IN (r.reference, r.reverses))) END), 0)::bigint
FROM fiscal.notes n LEFT JOIN billing.documents d ON d.number = n.number
WHERE n.reseller_id = @reseller_id AND n.subscription_id = @account::integer AND n.id <> @replaced::bigint AND (n.number IS NOT NULL OR n.left_out_cents > 0)
  AND (n.id = @id OR n.status IN ('requested', 'issued') OR n.status = 'cancelled' AND n.value_cents = 0 AND n.cancel_reason = '');

-- name: Earlier :many
-- The notes that stand, or may come to, for the same sale.
SELECT e.id, e.status, e.access_key, (e.number IS NOT DISTINCT FROM n.number OR e.cancel_reason <> '')::boolean AS replaceable
FROM fiscal.notes n JOIN fiscal.notes e ON e.reseller_id = n.reseller_id AND e.id <> n.id AND e.id IN (
    SELECT k.id FROM fiscal.notes k WHERE k.reseller_id = n.reseller_id AND k.deposit = n.deposit
    UNION ALL
    SELECT k.id FROM billing.documents d JOIN billing.documents o ON o.reseller_id = d.reseller_id AND o.account = d.account AND o.first_number = d.first_number
    JOIN fiscal.notes k ON k.number = o.number WHERE d.number = n.number)
WHERE n.id = $1 AND e.status IN ('requested', 'issued', 'cancelling');

-- name: Gaps :many
-- A reseller at a time, so that it stops once it has enough.
SELECT r.slug, c.document, c.legal_name, c.is_reseller::boolean AS is_reseller
FROM (SELECT o.id, o.slug, k.billing_mode, g.address FROM tenancy.resellers o JOIN tenancy.reseller_settings g ON g.reseller_id = o.id
      JOIN pricing.reseller_contracts k ON k.reseller_id = o.id AND daterange(k.valid_from, k.valid_until) @> (sqlc.arg(until)::date - 1) ORDER BY o.id) r
CROSS JOIN LATERAL (
    SELECT p.document, p.legal_name, p.kind = 'reseller_self' AS is_reseller FROM customers.customers p
    WHERE p.reseller_id = r.id AND CASE WHEN p.kind = 'reseller_self' THEN NOT r.address ?& '{number,district,ibge_code}'
        ELSE r.billing_mode = 'vc1_invoices'
            AND NOT coalesce((SELECT a.number <> '' AND a.district <> '' AND a.ibge_code <> '' FROM customers.addresses a
                              WHERE a.reseller_id = p.reseller_id AND a.customer_id = p.id ORDER BY a.kind LIMIT 1), false)
            AND EXISTS (SELECT FROM customers.subscriptions s WHERE s.reseller_id = p.reseller_id AND s.customer_id = p.id
                        AND daterange(s.valid_from, s.valid_until) && daterange(sqlc.arg(first)::date, sqlc.arg(until)::date) OFFSET 0) END
    ORDER BY p.id LIMIT sqlc.arg(most)::integer) c
LIMIT sqlc.arg(most)::integer;
