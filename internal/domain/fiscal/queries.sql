-- name: TakeUnseen :many
WITH taken AS (DELETE FROM fiscal.unseen WHERE id IN (SELECT u.id FROM fiscal.unseen u ORDER BY u.id LIMIT @most) RETURNING id, reseller, account)
SELECT reseller AS reseller_id, account AS subscription_id FROM taken GROUP BY 1, 2 ORDER BY min(id);

-- name: Sales :many
-- The carrier's documents of an account and then, if it has a wallet, the money that it paid the carrier, each oldest first. One statement sees one moment.
WITH rates AS (SELECT coalesce(min(t.valid_from), 'infinity') AS since FROM pricing.taxes t),
receipts AS (
    SELECT min(r.id) AS id, coalesce(r.reverses, r.reference) AS reference, min(r.kind) FILTER (WHERE r.reverses IS NULL) AS kind, r.number,
           bool_or(r.taxed) AS taxed, sum(r.amount_cents + r.tax_cents) AS kept, (min(r.dated_at) AT TIME ZONE 'America/Sao_Paulo')::date AS day
    FROM billing.receipts r WHERE r.reseller_id = @reseller_id AND r.account = @account::integer AND r.holder = 'carrier' GROUP BY 2, r.number)
SELECT s.kind::text, s.subject::text, s.taxed::boolean, s.total::bigint, s.covered::bigint, s.open::bigint, s.paid_untaxed::bigint FROM (
    SELECT d.id, 'document' AS kind, d.number COLLATE "default" AS subject, d.type IN ('invoice', 'wholesale', 'shortfall') AND d.issued_on >= rates.since AS taxed,
           CASE WHEN d.status = 'issued' THEN greatest(0, d.due_cents + d.tax_cents - named.credited) ELSE 0 END AS total,
           d.covered_cents AS covered, d.payable_cents - d.unfunded_cents AS open, named.paid_untaxed
    FROM billing.documents d CROSS JOIN rates CROSS JOIN LATERAL (
        SELECT coalesce(sum(r.kept) FILTER (WHERE r.kind = 'credit_note'), 0) AS credited,
               coalesce(sum(r.kept) FILTER (WHERE r.kind = 'payment' AND r.day < rates.since), 0) AS paid_untaxed
        FROM receipts r WHERE r.number = d.first_number) named
    WHERE d.reseller_id = @reseller_id AND d.account = @account::integer AND d.payee = 'carrier'
    UNION ALL
    SELECT r.id, r.kind, r.reference, r.taxed OR r.kind = 'payment' AND r.day >= rates.since, r.kept, 0, 0, 0 FROM receipts r CROSS JOIN rates
    WHERE r.kind IN ('deposit', 'payment') AND EXISTS (SELECT FROM customers.subscriptions p WHERE p.reseller_id = @reseller_id AND p.id = @account::integer AND p.payment = 'prepaid')
) s ORDER BY s.kind <> 'document', s.id;

-- name: NotesOfAccount :many
SELECT id, number, deposit, status, cancel_reason, (value_cents + tax_cents)::bigint AS total FROM (
    SELECT * FROM fiscal.notes n WHERE n.reseller_id = @reseller_id AND n.subscription_id = @account::integer
    UNION ALL
    SELECT * FROM fiscal.notes n WHERE n.reseller_id = @reseller_id AND n.subscription_id IS NULL AND @account::integer = 0 OFFSET 0) own
ORDER BY id;

-- name: WithdrawNotes :exec
-- One that is with the provider must first have its answer.
UPDATE fiscal.notes n SET cancel_reason = @reason, next_try_at = CASE WHEN n.status = 'issued' THEN 'epoch'::timestamptz END, problem = '',
    status = CASE WHEN n.status = 'issued' THEN 'cancelling' ELSE 'cancelled' END
WHERE n.id = ANY (@ids::bigint[]) AND n.cancel_reason = '' AND (n.status IN ('waiting', 'failed', 'issued') OR n.status = 'requested' AND n.tries = 0);

-- name: DueNotes :many
SELECT reference FROM fiscal.notes WHERE next_try_at <= @now::timestamptz AND (status = 'waiting' OR @with_provider::boolean)
ORDER BY status = 'waiting', tries = 0, next_try_at, id LIMIT @most;

-- name: LockNote :many
SELECT * FROM fiscal.notes WHERE reference = $1 FOR NO KEY UPDATE;

-- name: SaveNote :exec
UPDATE fiscal.notes SET status = $2, problem = $3, content = $4, value_cents = $5, tax_cents = $6, access_key = $7, xml_path = $8, pdf_path = $9,
    xml_file = $10, pdf_file = $11, cancel_reason = $12, tries = $13, next_try_at = $14, replaces_id = $15, rejections = $16
WHERE id = $1;

-- name: MarkReplaced :exec
UPDATE fiscal.notes SET status = 'replaced', problem = '' WHERE id = $1;

-- name: AddNote :many
-- A sale has at most one under way.
INSERT INTO fiscal.notes (reseller_id, subscription_id, number, deposit) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING reference;

-- name: AddAttempt :exec
INSERT INTO fiscal.attempts (reseller_id, note_id, action, outcome) VALUES ($1, $2, $3, $4);

-- name: Hurry :exec
UPDATE fiscal.notes SET next_try_at = 'epoch' WHERE reference = $1 AND status = 'requested';

-- name: Invoice :one
SELECT d.first_number, d.month, d.issued_on, d.due_date, d.due_cents, d.tax_cents, d.paid_cents, d.tax_settled_cents, d.payable_cents, d.payer_name, d.payer_document,
       (SELECT coalesce(sum(r.amount_cents), 0) FROM billing.receipts r
        WHERE r.kind = 'credit_note' AND r.reseller_id = d.reseller_id AND r.account = d.account AND r.number = d.first_number)::bigint AS credited,
       coalesce((SELECT c.barcode FROM collection.charges c WHERE c.subject = d.number AND c.barcode <> '' ORDER BY c.id DESC LIMIT 1), '')::text AS barcode,
       EXISTS (SELECT FROM collection.charges c WHERE c.subject = d.number AND c.status <> 'wanted') AS charged
FROM billing.documents d WHERE d.number = $1;

-- name: DepositedAt :one
SELECT dated_at FROM billing.receipts WHERE reseller_id = $1 AND reference = $2;

-- name: Earlier :many
-- The notes that stand, or may come to, for the same sale. Each offset keeps a look-up by key, which just after a close the planner would not.
SELECT e.id, e.status, e.access_key, (e.number IS NOT DISTINCT FROM sqlc.narg(number)::text OR e.cancel_reason <> '')::boolean AS replaceable FROM (
    SELECT k.id, k.status, k.access_key, k.number, k.cancel_reason FROM fiscal.notes k WHERE k.reseller_id = @reseller_id AND k.deposit = sqlc.narg(deposit)::text
    UNION ALL
    SELECT k.id, k.status, k.access_key, k.number, k.cancel_reason
    FROM (SELECT o.number, o.first_number FROM billing.documents o WHERE o.reseller_id = @reseller_id AND o.account = @account::integer OFFSET 0) same
    CROSS JOIN LATERAL (SELECT * FROM fiscal.notes n WHERE n.number = same.number OFFSET 0) k
    WHERE same.first_number = (SELECT d.first_number FROM billing.documents d WHERE d.number = sqlc.narg(number)::text)
    OFFSET 0) e
WHERE e.id <> sqlc.arg(id)::bigint AND e.status IN ('requested', 'issued', 'cancelling');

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
