-- Accounts --------------------------------------------------------------------------------------

-- name: Checkpoints :many
SELECT c.reseller_id, c.account, c.dated_at, c.carrier_cents, c.reseller_cents
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@accounts::integer[]) AS account) k
JOIN billing.checkpoints c USING (reseller_id, account);

-- name: SaveCheckpoints :exec
INSERT INTO billing.checkpoints (reseller_id, account, dated_at, carrier_cents, reseller_cents)
SELECT unnest(@resellers::integer[]), unnest(@accounts::integer[]), unnest(@dates::timestamptz[]),
       unnest(@carrier::bigint[]), unnest(@reseller::bigint[])
ON CONFLICT (reseller_id, account) DO UPDATE SET
    dated_at = excluded.dated_at, carrier_cents = excluded.carrier_cents, reseller_cents = excluded.reseller_cents;

-- name: SaveOverdrafts :exec
-- One dates from the reversal that began it.
WITH owed AS (SELECT unnest(@owing_resellers::integer[]) AS reseller_id, unnest(@owing_accounts::integer[]) AS account,
                     unnest(@payees::text[]) AS payee, unnest(@amounts::bigint[]) AS amount),
ended AS (DELETE FROM billing.overdrafts o USING (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@accounts::integer[]) AS account) k
          WHERE (o.reseller_id, o.account) = (k.reseller_id, k.account) AND (o.reseller_id, o.account, o.payee) NOT IN (SELECT w.reseller_id, w.account, w.payee FROM owed w))
INSERT INTO billing.overdrafts (reseller_id, account, payee, amount_cents, since)
SELECT w.reseller_id, w.account, w.payee, w.amount, (
    SELECT (coalesce(max(r.paid_at) FILTER (WHERE r.kind = 'reversal'), max(r.paid_at)) AT TIME ZONE 'America/Sao_Paulo')::date
    FROM billing.receipts r WHERE r.reseller_id = w.reseller_id AND r.account = w.account)
FROM owed w ON CONFLICT (reseller_id, account, payee) DO UPDATE SET amount_cents = excluded.amount_cents;

-- name: DocumentsSince :many
-- Of an idle account, only the documents at its checkpoint are read, unless a later one has made credit.
SELECT d.* FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@accounts::integer[]) AS account,
                        unnest(@since::timestamptz[]) AS since, unnest(@idle::boolean[]) AS idle) k
JOIN billing.documents d ON d.reseller_id = k.reseller_id AND d.account = k.account AND d.dated_at >= k.since AND d.dated_at <= CASE
    WHEN k.idle AND NOT EXISTS (SELECT FROM billing.documents c
        WHERE c.reseller_id = k.reseller_id AND c.account = k.account AND c.dated_at >= k.since AND c.charged_cents < 0)
    THEN k.since ELSE 'infinity' END
WHERE d.status <> 'reissued'
ORDER BY coalesce(d.first_id, d.id);

-- name: ReceiptsSince :many
SELECT r.* FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@accounts::integer[]) AS account,
                        unnest(@since::timestamptz[]) AS since) k
JOIN billing.receipts r ON r.reseller_id = k.reseller_id AND r.account = k.account AND r.dated_at >= k.since
ORDER BY r.id;

-- name: SavePayments :exec
-- Go's zero time stands for none.
UPDATE billing.documents d
SET paid_cents = k.paid, paid_at = nullif(k.paid_at, '0001-01-01 00:00:00+00'), crossed_cents = k.crossed, covered_cents = k.covered, tax_settled_cents = k.tax_paid,
    unfunded_cents = k.unfunded, rises = d.rises + (k.unfunded - k.paid - k.tax_paid > d.unfunded_cents - d.paid_cents - d.tax_settled_cents)::integer
FROM (SELECT unnest(@numbers::text[]) AS number, unnest(@paid::bigint[]) AS paid,
             unnest(@paid_at::timestamptz[]) AS paid_at, unnest(@crossed::bigint[]) AS crossed, unnest(@covered::bigint[]) AS covered,
             unnest(@tax_paid::bigint[]) AS tax_paid, unnest(@unfunded::bigint[]) AS unfunded) k
WHERE d.number = k.number;

-- Receipts and opening debts ----------------------------------------------------------------------

-- name: ReceiptsByReference :many
SELECT r.* FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@refs::text[]) AS reference) k
JOIN billing.receipts r USING (reseller_id, reference);

-- name: AddReceipts :copyfrom
INSERT INTO billing.receipts (reseller_id, subscription_id, reference, kind, number, amount_cents, holder, from_payout, reason, paid_at, dated_at,
    tax_cents, fine_cents, interest_cents, fee_cents, taxed, reverses)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17);

-- name: Corrections :many
SELECT * FROM billing.receipts WHERE kind = $1 AND kind IN ('credit_note', 'reversal') AND reseller_id = $2 AND account = $3;

-- name: LinesOf :many
SELECT * FROM billing.document_lines WHERE reseller_id = $1 AND subscription_id = $2 AND number = $3 ORDER BY position;

-- name: Cancel :exec
UPDATE billing.documents SET status = 'cancelled', cancel_reason = $2 WHERE number = $1;

-- name: Reissue :exec
-- The old row is left with nothing to pay, so that no sum of what is owed need pass over it.
WITH was AS (SELECT * FROM billing.documents o WHERE o.number = @old_number),
     ended AS (UPDATE billing.documents d SET status = 'reissued', cancel_reason = @reason, paid_cents = d.due_cents, paid_at = d.dated_at,
                   tax_settled_cents = d.tax_cents, covered_cents = 0, unfunded_cents = 0, crossed_cents = 0, counted_in_month = NULL WHERE d.number = @old_number)
INSERT INTO billing.documents (reseller_id, subscription_id, number, type, payee, month, dated_at, payer_name, payer_document, charged_cents, cost_cents,
    prepaid_cents, prepaid_tax_cents, credit_cents, paid_cents, covered_cents, unfunded_cents, paid_at, crossed_cents, counted_in_month, issued_on, due_date, tax_cents, tax_settled_cents, first_number, first_id)
SELECT reseller_id, subscription_id, @new_number, type, payee, month, dated_at, @payer_name, @payer_document, charged_cents, cost_cents,
    prepaid_cents, prepaid_tax_cents, credit_cents, paid_cents, covered_cents, unfunded_cents, paid_at, crossed_cents, counted_in_month, @issued_on, @due_date, @tax_cents, tax_settled_cents, first_number, coalesce(first_id, id)
FROM was;

-- name: DueDays :many
SELECT reseller_id, due_day FROM tenancy.reseller_settings;

-- name: AddRevenue :exec
-- A line with no plan of its own, such as an adjustment, goes to the last that the subscription had by the end of its month.
INSERT INTO billing.revenue AS r (month, reseller_id, plan_id, sell_cents, cost_cents)
SELECT k.month, k.reseller_id, coalesce(v.plan_id, 0), sum(k.sell), sum(k.cost)
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id, unnest(@months::date[]) AS month,
             unnest(@versions::integer[]) AS version_id, unnest(@sells::bigint[]) AS sell, unnest(@costs::bigint[]) AS cost) k
LEFT JOIN catalog.plan_versions v ON v.reseller_id = k.reseller_id AND v.id = coalesce(nullif(k.version_id, 0), (
    SELECT h.plan_version_id FROM customers.subscription_plans h WHERE h.reseller_id = k.reseller_id AND h.subscription_id = k.subscription_id
    ORDER BY h.valid_from >= k.month + interval '1 month', h.valid_from DESC LIMIT 1))
GROUP BY 1, 2, 3
ON CONFLICT (month, reseller_id, plan_id) DO UPDATE SET sell_cents = r.sell_cents + excluded.sell_cents, cost_cents = r.cost_cents + excluded.cost_cents;

-- name: DocumentsByNumber :many
SELECT * FROM billing.documents WHERE number = ANY (@numbers::text[]);

-- name: DocumentsByMonth :many
SELECT d.* FROM (SELECT DISTINCT unnest(@resellers::integer[]) AS reseller_id, unnest(@accounts::integer[]) AS account,
                        unnest(@months::date[]) AS month) k
JOIN billing.documents d USING (reseller_id, account, month)
WHERE d.first_id IS NULL;

-- name: OpeningDebts :many
SELECT * FROM billing.documents WHERE type = 'opening_debt';

-- Closing ---------------------------------------------------------------------------------------

-- name: TakeNumbers :one
INSERT INTO billing.number_series AS s (prefix, last) VALUES (@prefix, @count)
ON CONFLICT (prefix) DO UPDATE SET last = s.last + excluded.last
RETURNING last;

-- name: AddDocuments :copyfrom
INSERT INTO billing.documents (reseller_id, subscription_id, number, type, payee, month, dated_at, payer_name, payer_document, reference,
    charged_cents, cost_cents, prepaid_cents, credit_cents, paid_cents, covered_cents, paid_at, crossed_cents, issued_on, due_date, tax_cents, tax_settled_cents, first_number, prepaid_tax_cents)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24);

-- name: AddLines :copyfrom
INSERT INTO billing.document_lines (reseller_id, subscription_id, number, position, kind, month, valid_from, valid_until, plan_version_id,
    sell_cents, cost_cents, sell_quantity, sell_unit_price, cost_quantity, cost_unit_price, per, description)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17);

-- name: BilledSoFar :many
SELECT l.reseller_id, l.subscription_id, l.month, sum(l.sell_cents)::bigint AS sell, sum(l.cost_cents)::bigint AS cost
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id,
             unnest(@months::date[]) AS month) k
JOIN billing.document_lines l USING (reseller_id, subscription_id, month)
GROUP BY 1, 2, 3;

-- name: WaitingInvoices :many
-- One that has counted is looked at again only if money was taken back from its account.
SELECT d.reseller_id, d.account, d.number, d.first_number, d.paid_at, (d.counted_in_month IS NOT NULL)::boolean AS counted, (c.kind = 'reseller_self')::boolean AS own_use,
       l.month::date AS first_day, coalesce(l.kind, '')::text AS kind,
       coalesce(l.sell_cents, 0)::bigint AS sell, coalesce(l.cost_cents, 0)::bigint AS cost
FROM billing.documents d
JOIN customers.subscriptions s ON s.reseller_id = d.reseller_id AND s.id = d.subscription_id
JOIN customers.customers c ON c.reseller_id = s.reseller_id AND c.id = s.customer_id
LEFT JOIN billing.document_lines l ON l.reseller_id = d.reseller_id AND l.subscription_id = d.subscription_id AND l.number = d.first_number
WHERE d.month < @closing AND d.id = ANY (ARRAY(
    SELECT w.id FROM billing.documents w WHERE w.type = 'invoice' AND w.counted_in_month IS NULL AND w.status <> 'reissued'
    UNION
    SELECT w.id FROM billing.receipts r JOIN billing.documents w USING (reseller_id, account) WHERE r.kind = 'reversal' AND w.counted_in_month IS NOT NULL))
ORDER BY coalesce(d.first_id, d.id);

-- name: CreditNotes :many
-- Those of customers' invoices. Own use has no margin to change.
SELECT r.reseller_id, r.account, r.reference, d.number, r.dated_at, r.amount_cents,
       (SELECT max(l.month) FROM billing.document_lines l WHERE l.reseller_id = r.reseller_id AND l.subscription_id = r.account AND l.number = r.number)::date AS first_day,
       (SELECT coalesce(sum(p.sell_cents), 0) <> 0 FROM billing.payout_lines p WHERE p.number = r.reference COLLATE "C" AND p.number LIKE 'CRN-%')::boolean AS counted
FROM billing.receipts r JOIN billing.documents d ON d.reseller_id = r.reseller_id AND d.number = r.number
JOIN customers.subscriptions s ON s.reseller_id = d.reseller_id AND s.id = d.subscription_id
JOIN customers.customers c ON c.reseller_id = s.reseller_id AND c.id = s.customer_id
WHERE r.kind = 'credit_note' AND d.type = 'invoice' AND d.month < @closing AND c.kind = 'end_customer' ORDER BY r.id;

-- name: MarkCounted :exec
UPDATE billing.documents SET counted_in_month = CASE WHEN counted_in_month IS NULL THEN @closing::date END WHERE number = ANY (@numbers::text[]);

-- name: AddPayoutLines :copyfrom
INSERT INTO billing.payout_lines (reseller_id, payout_month, number, month, subscription_id, sell_cents, cost_cents, taken_back) VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: Standings :many
SELECT * FROM billing.standings ORDER BY close_month;

-- name: AddStandings :copyfrom
INSERT INTO billing.standings (reseller_id, month, close_month, billing_mode, margin_cents, cost_cents, minimum_cents)
VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: Unsettled :many
SELECT r.id AS reseller_id,
       ((SELECT coalesce(sum(amount_cents), 0) FROM billing.receipts g WHERE g.reseller_id = r.id AND g.from_payout)
        - (SELECT coalesce(sum(granted_cents), 0) FROM billing.payouts p WHERE p.reseller_id = r.id))::bigint AS granted,
       ((SELECT coalesce(sum(crossed_cents), 0) FROM billing.documents d WHERE d.reseller_id = r.id AND d.crossed_cents <> 0 AND d.account <> 0)
        - (SELECT coalesce(sum(amount_cents), 0) FROM billing.receipts t WHERE t.reseller_id = r.id AND t.account = 0 AND t.kind = 'transfer')
        + (SELECT coalesce(sum(charged_cents), 0) FROM billing.documents h WHERE h.reseller_id = r.id AND h.account = 0 AND h.type = 'held_funds' AND h.first_id IS NULL)
       )::bigint AS crossed
FROM tenancy.resellers r ORDER BY r.id;

-- name: AddWholesale :copyfrom
INSERT INTO billing.wholesale_invoices (reseller_id, number, cost_cents, minimum_cents, adjustment_cents) VALUES ($1, $2, $3, $4, $5);

-- name: AddPayouts :copyfrom
INSERT INTO billing.payouts (reseller_id, month, margin_cents, shortfall_cents, adjustment_cents, granted_cents, net_cents, status, number)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: LockPayout :many
SELECT p.* FROM billing.payouts p WHERE p.reseller_id = $1 AND p.month = $2 FOR UPDATE;

-- name: AdvancePayout :exec
UPDATE billing.payouts SET status = $3, commission_number = $4, commission_file = $5, objection = $6, transfer_reference = $7, transferred_on = $8
WHERE reseller_id = $1 AND month = $2;

-- name: NotePhases :exec
INSERT INTO billing.cycle_runs (month, phase) SELECT @month, unnest('{rate,aggregate,invoice,payout}'::text[]) ON CONFLICT DO NOTHING;

-- name: NotePhase :exec
INSERT INTO billing.cycle_runs (month, phase, draft) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: Phases :many
SELECT phase, draft, done_by, created_at FROM billing.cycle_runs WHERE month = $1 ORDER BY created_at;

-- Reports ---------------------------------------------------------------------------------------

-- name: DocumentsOfClose :many
SELECT d.* FROM tenancy.resellers r
JOIN billing.documents d ON d.reseller_id = r.id AND d.month = @month AND d.type <> 'opening_debt' AND d.first_id IS NULL
ORDER BY d.id;

-- name: LinesOfClose :many
SELECT l.* FROM tenancy.resellers r
JOIN billing.documents d ON d.reseller_id = r.id AND d.month = @month AND d.type <> 'opening_debt' AND d.first_id IS NULL
JOIN billing.document_lines l ON l.reseller_id = d.reseller_id AND l.subscription_id = d.subscription_id AND l.number = d.number
ORDER BY l.position;

-- name: WholesaleInvoices :many
SELECT * FROM billing.wholesale_invoices;

-- name: Payouts :many
SELECT * FROM billing.payouts ORDER BY reseller_id, month;

-- Verifying ---------------------------------------------------------------------------------------

-- name: LinesOfReseller :many
SELECT * FROM billing.document_lines WHERE reseller_id = $1 ORDER BY position;

-- name: Series :many
SELECT coalesce(s.prefix, d.prefix)::text AS prefix, coalesce(s.last, 0)::bigint AS last,
       coalesce(d.documents, 0)::bigint AS documents, coalesce(d.highest, 0)::bigint AS highest
FROM billing.number_series s FULL JOIN (
    SELECT split_part(number, '-', 1) COLLATE "default" AS prefix, count(*) AS documents, max(split_part(number, '-', 2)::bigint) AS highest
    FROM (SELECT number FROM billing.documents UNION ALL SELECT reference FROM billing.receipts WHERE kind = 'credit_note') numbered GROUP BY 1
) d ON d.prefix = s.prefix;

-- name: ResellerAmendments :many
SELECT reseller_id::integer, valid_from, created_at FROM rating.term_changes WHERE reseller_id IS NOT NULL AND subscription_id IS NULL;

-- name: DocumentsOfReseller :many
SELECT * FROM billing.documents WHERE reseller_id = $1 ORDER BY id;

-- name: ReceiptsOfReseller :many
SELECT * FROM billing.receipts WHERE reseller_id = $1 ORDER BY id;

-- name: PayoutLinesOfReseller :many
SELECT payout_month, number, sum(sell_cents)::bigint AS sell, sum(cost_cents)::bigint AS cost FROM billing.payout_lines WHERE reseller_id = $1 GROUP BY 1, 2;

-- name: RevenueOfReseller :many
SELECT month, sum(sell_cents)::bigint AS sell, sum(cost_cents)::bigint AS cost FROM billing.revenue WHERE reseller_id = $1 GROUP BY 1;

-- name: CheckpointsOfReseller :many
SELECT * FROM billing.checkpoints WHERE reseller_id = $1;

-- name: ResellerIDs :many
SELECT id FROM tenancy.resellers ORDER BY id;

-- name: Parties :one
SELECT billing.payer(r.id, @account::integer)::jsonb AS payer, r.legal_name, r.document, to_jsonb(g) AS settings,
       coalesce((SELECT to_jsonb(c) FROM tenancy.carrier c), '{}')::jsonb AS carrier,
       coalesce((SELECT f.public_id::text FROM files.objects f WHERE f.reseller_id = r.id AND f.purpose = 'logo' AND NOT f.removed), '')::text AS logo
FROM tenancy.resellers r JOIN tenancy.reseller_settings g ON g.reseller_id = r.id WHERE r.id = @reseller_id;
