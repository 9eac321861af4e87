-- name: Standings :many
-- One statement sees one moment, so a call that is ending counts as reserved or as spent, and never as neither.
SELECT CASE WHEN k.prepaid THEN
           (SELECT w.balance_micros FROM billing.credit_wallets w WHERE w.reseller_id = k.reseller_id AND w.subscription_id = k.id)
       ELSE 0 END::bigint AS balance,
       CASE WHEN k.limited THEN
           (SELECT coalesce(sum(u.owed_micros), 0) FROM rating.month_totals u
            WHERE u.reseller_id = k.reseller_id AND u.subscription_id = k.id AND u.month > (SELECT coalesce(max(month), '-infinity') FROM rating.cycles))
           + 10000 * (SELECT coalesce(sum(d.due_cents - d.paid_cents + d.unfunded_cents), 0) FROM billing.documents d
                      WHERE d.reseller_id = k.reseller_id AND d.account = k.id AND d.paid_at IS NULL AND d.status = 'issued')
       ELSE 0 END::bigint AS owed,
       used.landline AS used_landline, used.mobile AS used_mobile,
       live.calls, live.sell AS reserved, live.landline AS held_landline, live.mobile AS held_mobile,
       blocked.manual, blocked.overdue
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS id,
             unnest(@prepaid::boolean[]) AS prepaid, unnest(@limited::boolean[]) AS limited,
             unnest(@franchise_from::date[]) AS franchise_from, unnest(@franchise_until::date[]) AS franchise_until,
             generate_subscripts(@resellers::integer[], 1) AS position) k
CROSS JOIN LATERAL (
    SELECT coalesce(sum(u.landline_seconds), 0)::bigint AS landline, coalesce(sum(u.mobile_seconds), 0)::bigint AS mobile
    FROM rating.usage_between(k.reseller_id, k.id, k.franchise_from, k.franchise_until) u
) used
CROSS JOIN LATERAL (
    SELECT count(*) FILTER (WHERE r.takes_channel)::integer AS calls, coalesce(sum(r.sell_micros), 0)::bigint AS sell,
           coalesce(sum(r.included_seconds) FILTER (WHERE r.destination = 1), 0)::bigint AS landline,
           coalesce(sum(r.included_seconds) FILTER (WHERE r.destination = 2), 0)::bigint AS mobile
    FROM rating.reservations r
    WHERE r.reseller_id = k.reseller_id AND r.subscription_id = k.id AND r.state = 'open' AND r.expires_at > @now::timestamptz
) live
CROSS JOIN LATERAL (
    SELECT coalesce(bool_or(b.reason = 'manual'), false)::boolean AS manual, coalesce(bool_or(b.reason = 'overdue'), false)::boolean AS overdue
    FROM control.blocks b WHERE b.reseller_id = k.reseller_id AND b.account = k.id AND b.lifted_at IS NULL
) blocked
ORDER BY k.position;

-- name: Caps :many
-- Calls count at cost, since a reseller sets its own sell prices and can fund its own wallets. Statements are not owed to the carrier.
SELECT k.id::integer AS reseller_id, (coalesce(unbilled.cost, 0) + 10000 * (
           SELECT coalesce(sum(d.due_cents - d.paid_cents + d.unfunded_cents), 0) FROM billing.documents d
           WHERE d.reseller_id = k.id AND d.paid_at IS NULL AND d.status = 'issued' AND d.payee = 'carrier'))::bigint AS owed,
       (SELECT coalesce(sum(r.cost_micros), 0) FROM rating.reservations r
        WHERE r.reseller_id = k.id AND r.state = 'open' AND r.expires_at > @now::timestamptz)::bigint AS reserved
FROM (SELECT unnest(@resellers::integer[]) AS id) k
CROSS JOIN LATERAL (
    SELECT sum(u.owed_micros) AS cost FROM rating.month_totals u
    WHERE u.reseller_id = k.id AND u.subscription_id = 0 AND u.month > (SELECT coalesce(max(month), '-infinity') FROM rating.cycles)
) unbilled;

-- name: LockReviews :exec
SELECT pg_advisory_xact_lock(7500, 4);

-- name: AccountsOfResellers :many
SELECT s.reseller_id, s.id AS subscription_id FROM customers.subscriptions s
WHERE @everyone::boolean OR s.reseller_id = ANY (@resellers::integer[]);

-- name: Conditions :many
SELECT reseller_id, account, reason FROM control.blocks WHERE lifted_at IS NULL AND reason <> 'manual'
UNION
SELECT reseller_id, account, 'alert' FROM control.limit_alerts WHERE cleared_at IS NULL;

-- name: StillOverdue :many
-- A block by dunning is kept only by the documents that it was for, and not by an earlier block's. Any other is kept by each that is past its due date.
SELECT DISTINCT d.reseller_id, d.account AS subscription_id
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@accounts::integer[]) AS account) k
JOIN billing.documents d USING (reseller_id, account)
WHERE d.paid_at IS NULL AND d.due_date < @today::date AND (
    EXISTS (SELECT FROM control.suspensions s WHERE s.reseller_id = d.reseller_id AND s.number = d.number AND NOT EXISTS (
        SELECT FROM control.blocks e WHERE e.reseller_id = d.reseller_id AND e.subscription_id = d.account
          AND e.by_dunning AND e.by_carrier = (d.payee = 'carrier') AND e.lifted_at > s.created_at))
    OR NOT coalesce((SELECT bool_and(b.by_dunning) FROM control.blocks b
                     WHERE b.reseller_id = d.reseller_id AND b.account = d.account AND b.reason = 'overdue' AND b.lifted_at IS NULL), false));

-- name: Suspend :exec
WITH noted AS (
    INSERT INTO control.suspensions (reseller_id, number, notice_id)
    SELECT d.reseller_id, d.number, @notice_id FROM billing.documents d WHERE d.number = @number AND d.paid_at IS NULL ON CONFLICT DO NOTHING RETURNING number)
INSERT INTO control.blocks (reseller_id, subscription_id, reason, note, by_carrier, by_dunning)
SELECT d.reseller_id, d.subscription_id, 'overdue', d.number, d.payee = 'carrier', true FROM noted JOIN billing.documents d USING (number) ON CONFLICT DO NOTHING;

-- name: StartBlocks :exec
INSERT INTO control.blocks (reseller_id, subscription_id, reason)
SELECT k.reseller_id, nullif(k.account, 0), k.reason
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@accounts::integer[]) AS account, unnest(@reasons::text[]) AS reason) k;

-- name: LiftBlocks :exec
UPDATE control.blocks b SET lifted_at = clock_timestamp(), lifted_by = platform.actor()
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@accounts::integer[]) AS account, unnest(@reasons::text[]) AS reason) k
WHERE (b.reseller_id, b.account, b.reason) = (k.reseller_id, k.account, k.reason) AND b.lifted_at IS NULL;

-- name: LiftByHand :exec
-- The carrier lifts its own block first, and the reseller's only when asked again.
UPDATE control.blocks b SET lifted_at = clock_timestamp(), lifted_by = platform.actor()
WHERE b.reseller_id = $1 AND b.lifted_at IS NULL AND b.id = (
    SELECT o.id FROM control.blocks o WHERE o.reseller_id = $1 AND o.account = $2 AND o.reason = $3 AND o.lifted_at IS NULL
    AND (@carrier::boolean OR NOT o.by_carrier) ORDER BY o.by_carrier DESC LIMIT 1);

-- name: BlockedByCarrier :many
SELECT reseller_id, account AS subscription_id FROM control.blocks WHERE lifted_at IS NULL AND by_carrier;

-- name: BlockByHand :exec
INSERT INTO control.blocks (reseller_id, subscription_id, reason, note, by_carrier) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING;

-- name: IsBlocked :one
SELECT EXISTS (SELECT FROM control.blocks WHERE reseller_id = $1 AND account = $2 AND reason = $3 AND lifted_at IS NULL);

-- name: RaiseAlert :exec
INSERT INTO control.limit_alerts (reseller_id, subscription_id, limit_cents, owed_cents) VALUES ($1, $2, $3, $4);

-- name: ClearAlert :exec
UPDATE control.limit_alerts SET cleared_at = clock_timestamp() WHERE reseller_id = $1 AND account = $2 AND cleared_at IS NULL;
