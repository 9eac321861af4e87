-- name: StaleMonths :many
-- Every change of a reseller's terms, charges or discounts is audited, and every priced call moves its totals.
-- A call that costs nothing moves neither, so an open month is also worked out again once it is old.
WITH totals AS (
    SELECT reseller_id, month, concat_ws(' ', sum(landline_seconds), sum(mobile_seconds), sum(sell_micros), sum(owed_micros)) AS stamp
    FROM rating.month_totals WHERE sqlc.arg(reseller_id)::integer IN (0, reseller_id) GROUP BY 1, 2
), wanted AS (
    SELECT r.id AS reseller_id, m.month, c.month IS NOT NULL AS closed,
           concat(t.stamp, ' ', CASE WHEN c.month IS NULL THEN concat_ws(' ', (SELECT max(a.id) FROM audit.audit_log a WHERE a.reseller_id = r.id),
               (SELECT max(l.month) FROM rating.cycles l)) END) AS stamp
    FROM tenancy.resellers r
    CROSS JOIN LATERAL (SELECT generate_series(
        date_trunc('month', (SELECT greatest(min(k.valid_from), r.billing_starts) FROM pricing.reseller_contracts k WHERE k.reseller_id = r.id)::timestamp),
        sqlc.arg(through)::date, interval '1 month')::date AS month) m
    LEFT JOIN rating.cycles c ON c.month = m.month
    LEFT JOIN totals t ON t.reseller_id = r.id AND t.month = m.month
    WHERE sqlc.arg(reseller_id)::integer IN (0, r.id) AND r.deleted_at IS NULL
)
SELECT w.reseller_id::integer AS reseller_id, w.month::date AS first_day, w.closed::boolean AS closed, w.stamp::text AS stamp
FROM wanted w LEFT JOIN insight.months i ON i.reseller_id = w.reseller_id AND i.month = w.month
WHERE i.stamp IS DISTINCT FROM w.stamp OR NOT w.closed AND i.as_of < @old_before::timestamptz
ORDER BY 1, 2;

-- name: Bills :many
-- Each of a reseller's subscriptions, with what the closes of a month and of the one before billed it.
SELECT s.id, s.code, c.legal_name, (c.kind = 'reseller_self')::boolean AS own_use,
       b.documents::integer AS documents, b.sell::bigint AS sell, b.cost::bigint AS cost, b.documents_before::integer AS documents_before, b.sell_before::bigint AS sell_before
FROM customers.subscriptions s
JOIN customers.customers c ON c.reseller_id = s.reseller_id AND c.id = s.customer_id
CROSS JOIN LATERAL (
    SELECT count(*) FILTER (WHERE d.month = @first_day::date) AS documents, count(*) FILTER (WHERE d.month < @first_day::date) AS documents_before,
           coalesce(sum(d.charged_cents) FILTER (WHERE d.month = @first_day::date), 0) AS sell,
           coalesce(sum(d.cost_cents) FILTER (WHERE d.month = @first_day::date), 0) AS cost,
           coalesce(sum(d.charged_cents) FILTER (WHERE d.month < @first_day::date), 0) AS sell_before
    FROM billing.documents d
    WHERE d.reseller_id = s.reseller_id AND d.account = s.id AND d.month IN (@first_day::date, (sqlc.arg(first_day)::date - interval '1 month')::date)
      AND d.type <> 'opening_debt' AND d.status <> 'reissued'
) b
WHERE s.reseller_id = @reseller_id;

-- name: Traffic :many
SELECT u.day, sum(u.calls)::bigint AS calls, sum(u.landline_seconds)::bigint AS landline, sum(u.mobile_seconds)::bigint AS mobile,
       sum(u.leaked_calls)::bigint AS leaked_calls, sum(u.leaked_seconds)::bigint AS leaked_seconds
FROM rating.usage_records u
WHERE u.reseller_id = @reseller_id AND u.subscription_id = ANY (@subscriptions::integer[]) AND u.day >= @first_day AND u.day < @until GROUP BY 1;

-- name: SaveMonth :exec
INSERT INTO insight.months (reseller_id, month, closed, documents, sell_cents, cost_cents, own_cost_cents, minimum_cents,
    calls, landline_seconds, mobile_seconds, leaked_calls, leaked_seconds, large_changes, stamp, as_of)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
ON CONFLICT (reseller_id, month) DO UPDATE SET closed = excluded.closed, documents = excluded.documents, sell_cents = excluded.sell_cents,
    cost_cents = excluded.cost_cents, own_cost_cents = excluded.own_cost_cents, minimum_cents = excluded.minimum_cents, calls = excluded.calls,
    landline_seconds = excluded.landline_seconds, mobile_seconds = excluded.mobile_seconds, leaked_calls = excluded.leaked_calls,
    leaked_seconds = excluded.leaked_seconds, large_changes = excluded.large_changes, stamp = excluded.stamp, as_of = excluded.as_of;

-- name: Subscriptions :many
SELECT s.reseller_id, s.id, s.code, (c.kind = 'reseller_self')::boolean AS own_use
FROM tenancy.resellers r
JOIN customers.subscriptions s ON s.reseller_id = r.id AND s.deleted_at IS NULL
JOIN customers.customers c ON c.reseller_id = s.reseller_id AND c.id = s.customer_id
WHERE r.slug = lower(@slug::text) AND r.deleted_at IS NULL AND s.code = ANY (@codes::text[]) ORDER BY s.code;

-- name: Search :many
-- Row-level security picks the rows. Text is already folded, and digits is empty unless it could be part of a number.
(SELECT 'reseller'::text AS kind, r.slug, r.slug::text AS key, r.legal_name::text AS name, r.document::text AS detail
 FROM tenancy.resellers r
 WHERE @resellers::boolean AND r.deleted_at IS NULL
   AND (strpos(platform.folded(r.slug || ' ' || r.legal_name), platform.folded(@text::text)) > 0 OR r.document = @document::text) LIMIT 10)
UNION ALL
(SELECT 'customer', r.slug, c.document, c.legal_name, c.document
 FROM customers.customers c JOIN tenancy.resellers r ON r.id = c.reseller_id
 WHERE c.kind = 'end_customer' AND c.deleted_at IS NULL
   AND (strpos(c.search_text, (SELECT platform.folded(@text::text))) > 0 OR @document::text <> '' AND starts_with(c.document, @document::text)) LIMIT 20)
UNION ALL
(SELECT 'subscription', r.slug, s.code, c.legal_name, found.detail
 FROM ((SELECT t.reseller_id, t.id, ''::text AS detail FROM customers.subscriptions t WHERE strpos(lower(t.code COLLATE "C"), lower(@text::text)) > 0 LIMIT 10)
       UNION ALL
       (SELECT d.reseller_id, d.subscription_id, d.number FROM telco.dids d WHERE @digits::text <> '' AND strpos(d.number, @digits::text) > 0 LIMIT 10)
       UNION ALL
       (SELECT a.reseller_id, a.subscription_id, a.accountcode FROM telco.sip_accounts a
        WHERE a.accountcode >= lower(@text::text) AND a.accountcode < lower(@text::text) || chr(1114111) LIMIT 10)) found
 JOIN customers.subscriptions s ON s.reseller_id = found.reseller_id AND s.id = found.id AND s.deleted_at IS NULL
 JOIN customers.customers c ON c.reseller_id = s.reseller_id AND c.id = s.customer_id
 JOIN tenancy.resellers r ON r.id = s.reseller_id);

-- name: Totals :many
SELECT month, bool_and(closed)::boolean AS closed, sum(documents)::bigint AS documents, sum(sell_cents)::bigint AS sell, sum(cost_cents)::bigint AS cost,
       sum(own_cost_cents)::bigint AS own_cost, sum(minimum_cents)::bigint AS minimum,
       sum(greatest(cost_cents + own_cost_cents, minimum_cents))::bigint AS revenue, max(as_of)::timestamptz AS as_of
FROM insight.months WHERE sqlc.arg(reseller_id)::integer IN (0, reseller_id) AND month >= @first AND month <= @last GROUP BY 1 ORDER BY 1;

-- name: TrafficOfResellers :many
SELECT calls, landline_seconds, mobile_seconds FROM insight.months WHERE sqlc.arg(reseller_id)::integer IN (0, reseller_id) AND month = @month;

-- name: RevenueByMonth :many
SELECT v.month, sum(v.sell_cents)::bigint AS sell, sum(v.cost_cents)::bigint AS cost FROM billing.revenue v
WHERE sqlc.arg(reseller_id)::integer IN (0, v.reseller_id) AND v.month >= sqlc.arg(since)::date GROUP BY 1 ORDER BY 1;

-- name: LargestRevenues :many
WITH largest AS (
    SELECT v.reseller_id, CASE WHEN sqlc.arg(reseller_id)::integer <> 0 THEN v.plan_id END AS plan_id, sum(v.sell_cents)::bigint AS sell, sum(v.cost_cents)::bigint AS cost
    FROM billing.revenue v WHERE sqlc.arg(reseller_id)::integer IN (0, v.reseller_id) AND v.month >= sqlc.arg(first)::date AND v.month < sqlc.arg(until)::date
    GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 5)
SELECT CASE WHEN l.plan_id IS NULL THEN (SELECT r.slug FROM tenancy.resellers r WHERE r.id = l.reseller_id)
       ELSE coalesce((SELECT p.code FROM catalog.plans p WHERE p.reseller_id = l.reseller_id AND p.id = l.plan_id), '') END::text AS name, l.sell, l.cost
FROM largest l ORDER BY l.sell DESC, 1;

-- name: Attention :one
SELECT EXISTS (SELECT FROM tenancy.carrier) AS has_carrier, EXISTS (SELECT FROM pricing.price_versions WHERE published) AS has_prices,
       EXISTS (SELECT FROM tenancy.resellers) AS has_resellers, EXISTS (SELECT FROM rating.sources) AS has_sources,
       (SELECT count(*) FROM rating.held_calls WHERE cause NOT IN ('discarded', 'not_billable')) AS held_calls,
       (SELECT count(*) FROM rating.watched_files WHERE failure <> '') AS failed_files,
       (SELECT count(*) FROM rating.reservations r WHERE r.state = 'unreported' AND r.started_at > @since) AS unreported,
       (SELECT count(*) FROM control.limit_alerts WHERE cleared_at IS NULL) AS near_limits,
       (SELECT count(*) FROM files.unchecked_licences) AS licences,
       (SELECT count(*) FROM identity.credentials WHERE link_wanted) AS wanted_links,
       EXISTS (SELECT FROM fiscal.notes WHERE status = 'failed') AS failed_notes, EXISTS (SELECT FROM fiscal.notes WHERE status = 'waiting' AND problem <> '') AS waiting_notes,
       EXISTS (SELECT FROM integration.inbox WHERE status = 'refused' AND created_at > @since) AS refused_reports,
       EXISTS (SELECT FROM collection.charges WHERE status IN ('wanted', 'withdrawing') AND problem <> '') AS stuck_charges,
       EXISTS (SELECT FROM collection.bank_entries WHERE reseller_id = 0 AND status = 'open') AS unmatched,
       EXISTS (SELECT FROM billing.payouts WHERE status = 'commission_invoice_received') AS to_check, EXISTS (SELECT FROM billing.payouts WHERE status = 'approved') AS to_transfer,
       coalesce((SELECT max(y.month) + interval '1 month' FROM rating.cycles y), (SELECT min(m.month) FROM insight.months m))::date AS first_open;

-- name: Receivables :many
WITH owed AS (
    SELECT o.reseller_id, o.payee, (sqlc.arg(today)::date - o.due_date)::integer AS days, sum(o.payable_cents) AS payable FROM billing.documents o
    WHERE o.payable_cents > 0 AND sqlc.arg(reseller_id)::integer IN (0, o.reseller_id) GROUP BY o.reseller_id, o.payee, o.due_date
    UNION ALL
    SELECT v.reseller_id, v.payee, sqlc.arg(today)::date - v.since, v.amount_cents FROM billing.overdrafts v WHERE sqlc.arg(reseller_id)::integer IN (0, v.reseller_id))
SELECT r.slug, d.payee,
       coalesce(sum(d.payable) FILTER (WHERE d.days <= 0), 0)::bigint AS not_due, coalesce(sum(d.payable) FILTER (WHERE d.days BETWEEN 1 AND 30), 0)::bigint AS up_to_30,
       coalesce(sum(d.payable) FILTER (WHERE d.days BETWEEN 31 AND 60), 0)::bigint AS up_to_60,
       coalesce(sum(d.payable) FILTER (WHERE d.days BETWEEN 61 AND 90), 0)::bigint AS up_to_90, coalesce(sum(d.payable) FILTER (WHERE d.days > 90), 0)::bigint AS older
FROM owed d JOIN tenancy.resellers r ON r.id = d.reseller_id GROUP BY 1, 2 ORDER BY 1, 2;
