-- name: Templates :many
SELECT kind, subject, body, sms FROM messages.templates WHERE reseller_id = $1;

-- name: SaveTemplate :exec
INSERT INTO messages.templates (reseller_id, kind, subject, body, sms) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (reseller_id, kind) DO UPDATE SET subject = excluded.subject, body = excluded.body, sms = excluded.sms;

-- name: ResetTemplate :exec
DELETE FROM messages.templates WHERE reseller_id = $1 AND kind = $2;

-- name: Write :exec
INSERT INTO messages.outbox (reseller_id, subscription_id, kind, occasion, number, channel, recipient, subject, body, written_at, status, to_lead)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT DO NOTHING;

-- name: TakeEvents :many
UPDATE integration.events SET told = true
WHERE id IN (SELECT e.id FROM integration.events e WHERE NOT e.told ORDER BY e.id LIMIT 500 FOR NO KEY UPDATE SKIP LOCKED)
RETURNING id, reseller_id, subscription_id, type, data;

-- name: LowWallets :many
-- Here and below, a count or a limit keeps a subquery a look-up by key. As a join it can read the whole outbox for each row.
-- Once for each time that money was put in. An empty wallet is told of its block.
SELECT w.reseller_id, w.subscription_id, w.balance_micros, o.occasion::text
FROM billing.credit_wallets w JOIN tenancy.reseller_settings g USING (reseller_id)
JOIN customers.subscriptions s ON s.reseller_id = w.reseller_id AND s.id = w.subscription_id AND daterange(s.valid_from, s.valid_until) @> @today::date
CROSS JOIN LATERAL (SELECT w.subscription_id || ':' || count(*) AS occasion FROM billing.receipts r
                    WHERE r.reseller_id = w.reseller_id AND r.account = w.subscription_id AND r.amount_cents > 0) o
WHERE w.balance_micros > 0 AND w.balance_micros < 10000 * g.low_balance_cents
  AND (SELECT count(*) = 0 FROM messages.outbox m WHERE m.reseller_id = w.reseller_id AND m.occasion = o.occasion AND m.kind = 'low_balance')
LIMIT 500;

-- name: DunningDue :many
-- Each open document's latest step, if it has not been taken. They start again whenever what is payable goes up.
-- A reseller with no Pix key collects its statements elsewhere, so nothing is known of which are paid.
SELECT d.reseller_id, d.account, d.number, d.payable_cents, d.due_date, step.kind::text, o.occasion::text
FROM billing.documents d JOIN tenancy.reseller_settings g USING (reseller_id) JOIN tenancy.resellers r ON r.id = d.reseller_id
CROSS JOIN LATERAL (SELECT CASE WHEN d.account = 0 OR d.payer_document = r.document THEN @standard::jsonb ELSE g.dunning END AS dunning) terms
CROSS JOIN LATERAL (SELECT CASE
    WHEN @today::date >= d.due_date + (terms.dunning ->> 'notice_after_days')::integer THEN 'notice'
    WHEN @today::date >= d.due_date + (terms.dunning ->> 'remind_after_days')::integer THEN 'overdue'
    WHEN @today::date BETWEEN d.due_date - (terms.dunning ->> 'remind_before_days')::integer AND d.due_date THEN 'reminder' END AS kind) step
CROSS JOIN LATERAL (SELECT d.number || ':' || d.rises AS occasion) o
WHERE d.payable_cents > 0 AND step.kind IS NOT NULL AND (d.payee = 'carrier' OR g.pix ? 'key')
  AND (SELECT count(*) = 0 FROM messages.outbox m WHERE m.reseller_id = d.reseller_id AND m.occasion = o.occasion AND m.kind = step.kind)
LIMIT 500;

-- name: NoticesRunOut :many
-- The days count from the day after the notice was sent.
SELECT d.reseller_id, d.account, d.number, m.id AS notice_id
FROM billing.documents d JOIN tenancy.reseller_settings g USING (reseller_id)
CROSS JOIN LATERAL (SELECT d.number || ':' || d.rises AS occasion) o
CROSS JOIN LATERAL (SELECT k.id, k.sent_at FROM messages.outbox k
                    WHERE k.reseller_id = d.reseller_id AND k.occasion = o.occasion AND k.kind = 'notice' AND k.channel = 'email' LIMIT 1) m
WHERE d.paid_at IS NULL AND d.account <> 0
  AND @today::date > (m.sent_at AT TIME ZONE 'America/Sao_Paulo')::date + (g.dunning ->> 'suspend_after_days')::integer
  AND NOT EXISTS (SELECT FROM control.suspensions s WHERE s.reseller_id = d.reseller_id AND s.number = d.number AND s.notice_id = m.id);

-- name: DropStale :many
-- What is no longer true or wanted is not sent. A formal notice is dropped only once its document is paid, or has a later one.
UPDATE messages.outbox m SET status = 'dropped' WHERE m.id = ANY (@ids::bigint[]) AND m.status = 'waiting' AND (
    m.kind IN ('reminder', 'overdue', 'notice') AND (SELECT d.payable_cents = 0 FROM billing.documents d WHERE d.number = m.number)
    OR m.kind IN ('reminder', 'overdue', 'notice') AND EXISTS (
        SELECT FROM messages.outbox later WHERE later.reseller_id = m.reseller_id AND later.subscription_id = m.subscription_id AND later.id > m.id
          AND later.channel = m.channel AND later.kind = m.kind AND later.number = m.number)
    OR m.kind = 'invoice' AND (SELECT d.status <> 'issued' FROM billing.documents d WHERE d.number = m.number)
    OR m.kind IN ('block', 'unblock') AND EXISTS (
        SELECT FROM messages.outbox later WHERE later.reseller_id = m.reseller_id AND later.subscription_id = m.subscription_id AND later.id > m.id
          AND later.channel = m.channel AND later.kind IN ('block', 'unblock') AND later.status = 'sent')
    OR m.kind <> 'notice' AND (
        m.written_at < @too_old::timestamptz
        OR EXISTS (SELECT FROM messages.opt_outs o WHERE o.reseller_id = m.reseller_id AND o.recipient = lower(m.recipient))))
RETURNING m.id;

-- name: WaitingDunning :many
SELECT id FROM messages.outbox WHERE status = 'waiting' AND kind IN ('reminder', 'overdue', 'notice');

-- name: DueMessages :many
-- An invoice waits for the boleto that is being made for it. What has failed goes behind what has not been tried.
SELECT m.* FROM messages.outbox m
WHERE m.status = 'waiting' AND m.channel = @channel AND m.recipient <> '' AND m.next_try_at <= @now::timestamptz
  AND NOT (@with_charges::boolean AND m.kind = 'invoice' AND m.written_at > sqlc.arg(now)::timestamptz - interval '1 day'
           AND (SELECT d.payable_cents >= @least::bigint AND d.payee = 'carrier' FROM billing.documents d WHERE d.number = m.number)
           AND (SELECT count(*) = 0 FROM collection.charges c WHERE c.subject = m.number AND (c.status <> 'wanted' OR c.problem <> '')))
ORDER BY m.next_try_at, m.id LIMIT 100;

-- name: NoteTry :exec
UPDATE messages.outbox SET tried_at = coalesce(tried_at, @now::timestamptz), next_try_at = @next_try_at, problem = @problem, status = @status,
    sent_at = CASE WHEN @status = 'sent' THEN @now::timestamptz END
WHERE id = @id AND status = 'waiting';

-- name: MarkSent :execrows
UPDATE messages.outbox SET status = 'sent', problem = '', sent_at = @now::timestamptz, sent_by = platform.actor() WHERE id = @id AND status IN ('waiting', 'failed');

-- name: Requeue :execrows
UPDATE messages.outbox SET status = 'waiting', next_try_at = 'epoch' WHERE id = $1 AND status = 'failed';

-- name: Recipient :many
SELECT reseller_id, recipient FROM messages.outbox WHERE public_id = $1 AND recipient <> '';

-- name: OptOut :exec
INSERT INTO messages.opt_outs (reseller_id, recipient) VALUES (@reseller_id, lower(@recipient::text)) ON CONFLICT DO NOTHING;

-- name: OptIn :exec
DELETE FROM messages.opt_outs WHERE reseller_id = @reseller_id AND recipient = lower(@recipient::text);

-- name: IsBlocked :one
SELECT EXISTS (SELECT FROM control.blocks WHERE reseller_id = $1 AND account = $2 AND lifted_at IS NULL);
