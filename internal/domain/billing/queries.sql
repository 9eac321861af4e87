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

-- name: DocumentsSince :many
-- Of an idle account, only the documents at its checkpoint are read, unless a later one has made credit.
SELECT d.* FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@accounts::integer[]) AS account,
                        unnest(@since::timestamptz[]) AS since, unnest(@idle::boolean[]) AS idle) k
JOIN billing.documents d ON d.reseller_id = k.reseller_id AND d.account = k.account AND d.dated_at >= k.since AND d.dated_at <= CASE
    WHEN k.idle AND NOT EXISTS (SELECT FROM billing.documents c
        WHERE c.reseller_id = k.reseller_id AND c.account = k.account AND c.dated_at >= k.since AND c.charged_cents < 0)
    THEN k.since ELSE 'infinity' END
ORDER BY d.id;

-- name: ReceiptsSince :many
SELECT r.* FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@accounts::integer[]) AS account,
                        unnest(@since::timestamptz[]) AS since) k
JOIN billing.receipts r ON r.reseller_id = k.reseller_id AND r.account = k.account AND r.dated_at >= k.since
ORDER BY r.id;

-- name: SavePayments :exec
UPDATE billing.documents d
SET paid_cents = k.paid, paid_at = CASE WHEN k.paid = d.due_cents THEN k.paid_at END, crossed_cents = k.crossed
FROM (SELECT unnest(@numbers::text[]) AS number, unnest(@paid::bigint[]) AS paid,
             unnest(@paid_at::timestamptz[]) AS paid_at, unnest(@crossed::bigint[]) AS crossed) k
WHERE d.number = k.number;

-- Receipts and opening debts ----------------------------------------------------------------------

-- name: ReceiptsByReference :many
SELECT r.* FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@refs::text[]) AS reference) k
JOIN billing.receipts r USING (reseller_id, reference);

-- name: AddReceipts :copyfrom
INSERT INTO billing.receipts (reseller_id, subscription_id, reference, kind, number, amount_cents, holder, from_payout, reason, paid_at, dated_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- name: DocumentsByNumber :many
SELECT * FROM billing.documents WHERE number = ANY (@numbers::text[]);

-- name: DocumentsByMonth :many
SELECT d.* FROM (SELECT DISTINCT unnest(@resellers::integer[]) AS reseller_id, unnest(@accounts::integer[]) AS account,
                        unnest(@months::date[]) AS month) k
JOIN billing.documents d USING (reseller_id, account, month)
WHERE d.status = 'issued';

-- name: OpeningDebts :many
SELECT * FROM billing.documents WHERE type = 'opening_debt';

-- Closing ---------------------------------------------------------------------------------------

-- name: TakeNumbers :one
INSERT INTO billing.number_series AS s (prefix, last) VALUES (@prefix, @count)
ON CONFLICT (prefix) DO UPDATE SET last = s.last + excluded.last
RETURNING last;

-- name: AddDocuments :copyfrom
INSERT INTO billing.documents (reseller_id, subscription_id, number, type, payee, month, dated_at, payer_name, payer_document, reference,
    charged_cents, cost_cents, prepaid_cents, credit_cents, paid_cents, paid_at, crossed_cents)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17);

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
SELECT d.reseller_id, d.account, d.number, d.paid_at, (c.kind = 'reseller_self')::boolean AS own_use,
       l.month::date AS first_day, coalesce(l.kind, '')::text AS kind,
       coalesce(l.sell_cents, 0)::bigint AS sell, coalesce(l.cost_cents, 0)::bigint AS cost
FROM billing.documents d
JOIN customers.subscriptions s ON s.reseller_id = d.reseller_id AND s.id = d.subscription_id
JOIN customers.customers c ON c.reseller_id = s.reseller_id AND c.id = s.customer_id
LEFT JOIN billing.document_lines l ON l.reseller_id = d.reseller_id AND l.subscription_id = d.subscription_id AND l.number = d.number
WHERE d.type = 'invoice' AND d.counted_in_month IS NULL AND d.month < @closing
ORDER BY d.id;

-- name: MarkCounted :exec
UPDATE billing.documents SET counted_in_month = @closing WHERE number = ANY (@numbers::text[]);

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
        + (SELECT coalesce(sum(charged_cents), 0) FROM billing.documents h WHERE h.reseller_id = r.id AND h.account = 0 AND h.type = 'held_funds')
       )::bigint AS crossed
FROM tenancy.resellers r ORDER BY r.id;

-- name: AddWholesale :copyfrom
INSERT INTO billing.wholesale_invoices (reseller_id, number, cost_cents, minimum_cents, adjustment_cents) VALUES ($1, $2, $3, $4, $5);

-- name: AddPayouts :copyfrom
INSERT INTO billing.payouts (reseller_id, month, margin_cents, shortfall_cents, adjustment_cents, granted_cents, net_cents, status, number)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: NotePhases :exec
INSERT INTO billing.cycle_runs (month, phase) SELECT @month, unnest('{rate,aggregate,invoice,payout}'::text[]) ON CONFLICT DO NOTHING;

-- name: NotePhase :exec
INSERT INTO billing.cycle_runs (month, phase, draft) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: Phases :many
SELECT phase, draft, done_by, created_at FROM billing.cycle_runs WHERE month = $1 ORDER BY created_at;

-- Reports ---------------------------------------------------------------------------------------

-- name: DocumentsOfClose :many
SELECT d.* FROM tenancy.resellers r
JOIN billing.documents d ON d.reseller_id = r.id AND d.month = @month AND d.type <> 'opening_debt' AND d.status = 'issued'
ORDER BY d.id;

-- name: LinesOfClose :many
SELECT l.* FROM tenancy.resellers r
JOIN billing.documents d ON d.reseller_id = r.id AND d.month = @month AND d.type <> 'opening_debt' AND d.status = 'issued'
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
    FROM billing.documents GROUP BY 1
) d ON d.prefix = s.prefix;

-- name: ResellerAmendments :many
SELECT reseller_id::integer, valid_from, created_at FROM rating.term_changes WHERE reseller_id IS NOT NULL AND subscription_id IS NULL;

-- name: DocumentsOfReseller :many
SELECT * FROM billing.documents WHERE reseller_id = $1 ORDER BY id;

-- name: ReceiptsOfReseller :many
SELECT * FROM billing.receipts WHERE reseller_id = $1 ORDER BY id;

-- name: CheckpointsOfReseller :many
SELECT * FROM billing.checkpoints WHERE reseller_id = $1;

-- name: ResellerIDs :many
SELECT id FROM tenancy.resellers ORDER BY id;
