-- name: EventTypes :many
SELECT type FROM integration.event_types ORDER BY type;

-- name: CountWebhooks :one
SELECT count(*) FROM integration.webhooks WHERE reseller_id = $1 AND deleted_at IS NULL;

-- name: AddWebhook :one
INSERT INTO integration.webhooks (reseller_id, url, event_types, sealed_secret) VALUES ($1, $2, $3, $4) RETURNING public_id;

-- name: ChangeWebhook :exec
UPDATE integration.webhooks SET url = $2, event_types = $3, enabled = $4 WHERE public_id = $1;

-- name: RemoveWebhook :exec
UPDATE integration.webhooks SET deleted_at = clock_timestamp(), enabled = false WHERE public_id = $1;

-- name: TakeEvents :many
UPDATE integration.events SET published = true WHERE id = ANY (ARRAY(
    SELECT e.id FROM integration.events e WHERE NOT e.published ORDER BY e.id LIMIT sqlc.arg(most) FOR NO KEY UPDATE SKIP LOCKED))
RETURNING id;

-- name: AddDeliveries :many
INSERT INTO integration.deliveries (reseller_id, webhook_id, event_id)
SELECT w.reseller_id, w.id, e.id FROM integration.events e
JOIN integration.webhooks w ON w.reseller_id IN (0, e.reseller_id) AND w.enabled AND w.created_at <= e.created_at
    AND (w.event_types = '{}' OR e.type = ANY (w.event_types))
WHERE e.id = ANY (@events::bigint[]) ORDER BY e.id
RETURNING id;

-- name: Replay :many
INSERT INTO integration.deliveries (reseller_id, webhook_id, event_id)
SELECT d.reseller_id, d.webhook_id, d.event_id FROM integration.deliveries d WHERE d.id = $1 AND d.reseller_id = $2
RETURNING id;

-- name: PendingDelivery :many
SELECT w.public_id AS webhook, w.url, w.enabled, w.sealed_secret, e.public_id AS event, e.type, e.created_at,
       (e.data || jsonb_strip_nulls(jsonb_build_object('reseller', r.slug, 'subscription', s.code)))::jsonb AS data
FROM integration.deliveries d
JOIN integration.webhooks w ON w.reseller_id = d.reseller_id AND w.id = d.webhook_id
JOIN integration.events e ON e.id = d.event_id
LEFT JOIN tenancy.resellers r ON r.id = e.reseller_id
LEFT JOIN customers.subscriptions s ON s.reseller_id = e.reseller_id AND s.id = e.subscription_id
WHERE d.id = $1 AND d.status = 'pending';

-- name: NoteAttempt :exec
UPDATE integration.deliveries SET status = $2, attempts = attempts || @attempt::jsonb WHERE id = $1;

-- name: DisableWebhook :exec
UPDATE integration.webhooks SET enabled = false WHERE public_id = $1;
