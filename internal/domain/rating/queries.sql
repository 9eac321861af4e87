-- Sources ---------------------------------------------------------------------------------------

-- name: Sources :many
SELECT id, name, format, time_zone, date_order, account, columns, strip_prefixes, internal_numbers, service_types, call_id_column, watch_folder
FROM rating.sources ORDER BY name;

-- name: SaveSource :one
INSERT INTO rating.sources (name, format, time_zone, date_order, account, columns, strip_prefixes, internal_numbers, service_types,
    call_id_column, watch_folder)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
ON CONFLICT (name) DO UPDATE SET format = excluded.format, time_zone = excluded.time_zone, date_order = excluded.date_order,
    account = excluded.account, columns = excluded.columns, strip_prefixes = excluded.strip_prefixes,
    internal_numbers = excluded.internal_numbers, service_types = excluded.service_types,
    call_id_column = excluded.call_id_column, watch_folder = excluded.watch_folder
RETURNING id;

-- Terms -----------------------------------------------------------------------------------------

-- name: TermsVersion :one
SELECT coalesce(max(id), 0)::bigint FROM rating.term_changes;

-- name: Contracts :many
SELECT r.id AS reseller_id, r.billing_starts, c.valid_from, c.valid_until, c.commitment_cents, c.billing_mode,
       t.did_cents, t.channel_cents, t.landline_cents_per_min, t.mobile_cents_per_min
FROM tenancy.resellers r
JOIN pricing.reseller_contracts c ON c.reseller_id = r.id
JOIN pricing.price_tiers t ON t.price_version = c.price_version AND t.code = c.tier
ORDER BY r.id, c.valid_from;

-- name: ResellerLimits :many
SELECT r.id, r.credit_cap_cents, s.alert_percent, s.block_percent FROM tenancy.resellers r JOIN tenancy.reseller_settings s ON s.reseller_id = r.id;

-- name: AccountHolders :many
SELECT accountcode, reseller_id, subscription_id, valid_from, valid_until
FROM telco.sip_accounts WHERE accountcode = ANY (@codes::text[]);

-- name: NeighbouringCodes :many
SELECT DISTINCT near.accountcode FROM (SELECT unnest(@codes::text[]) AS code) k
CROSS JOIN LATERAL (SELECT accountcode FROM telco.sip_accounts WHERE accountcode > k.code COLLATE "C" ORDER BY accountcode LIMIT 32) near;

-- name: SubscriptionTerms :many
SELECT s.reseller_id, s.id, s.valid_from, s.valid_until, s.credit_limit_cents, s.trial_minutes, (s.payment = 'prepaid')::boolean AS prepaid,
       (SELECT c.kind = 'reseller_self' FROM customers.customers c WHERE c.reseller_id = s.reseller_id AND c.id = s.customer_id)::boolean AS own_use
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS id) k
JOIN customers.subscriptions s USING (reseller_id, id);

-- name: SubscriptionPlans :many
SELECT p.reseller_id, p.subscription_id, p.plan_version_id, p.valid_from, p.valid_until
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id) k
JOIN customers.subscription_plans p USING (reseller_id, subscription_id)
ORDER BY p.valid_from;

-- name: SubscriptionChannels :many
SELECT c.reseller_id, c.subscription_id, c.quantity, c.valid_from, c.valid_until
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id) k
JOIN telco.channels c USING (reseller_id, subscription_id);

-- name: HeldDIDs :many
SELECT d.reseller_id, d.subscription_id, d.valid_from, d.valid_until
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id) k
JOIN telco.dids d USING (reseller_id, subscription_id);

-- name: Charges :many
SELECT c.reseller_id, c.subscription_id, c.day, c.description, c.amount_cents
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id) k
JOIN customers.charges c USING (reseller_id, subscription_id) WHERE c.day >= sqlc.arg('from') AND c.day < @until ORDER BY c.day, c.id;

-- name: Discounts :many
SELECT d.reseller_id, d.subscription_id, d.description, d.discount_pct, d.monthly_cents, d.valid_from, d.valid_until
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id) k
JOIN customers.discounts d USING (reseller_id, subscription_id) ORDER BY d.id;

-- name: SubscriptionsInForce :many
-- Or that have a charge on those days.
SELECT reseller_id, id AS subscription_id FROM customers.subscriptions
WHERE valid_from < @until AND (valid_until IS NULL OR valid_until > sqlc.arg('from')::date)
   OR id IN (SELECT subscription_id FROM customers.charges WHERE day >= sqlc.arg('from')::date AND day < @until);

-- Imports ---------------------------------------------------------------------------------------

-- name: StartImport :one
INSERT INTO rating.cdr_imports (source_id, file_name) VALUES ($1, $2) RETURNING id;

-- name: TakeTurn :exec
SELECT rating.take_turn(@source_id::integer, @import_id::integer);

-- name: AddProgress :exec
UPDATE rating.cdr_imports
SET rated = rated + $2, not_billable = not_billable + $3, duplicate = duplicate + $4, held = held + $5, rejected = rejected + $6,
    stored = stored + $7
WHERE id = $1;

-- name: StoredByImport :many
SELECT i.id, i.file_name, i.stored, coalesce(h.calls, 0)::bigint AS held
FROM rating.cdr_imports i LEFT JOIN (SELECT import_id, count(*) AS calls FROM rating.held_calls GROUP BY 1) h ON h.import_id = i.id;

-- name: FinishImport :exec
UPDATE rating.cdr_imports SET finished = true WHERE id = $1;

-- name: AddRejections :copyfrom
INSERT INTO rating.rejected_rows (import_id, line, cause) VALUES ($1, $2, $3);

-- name: PartitionFor :one
SELECT rating.partition_for(@month::date)::text;

-- Usage -----------------------------------------------------------------------------------------

-- name: AddUsage :exec
INSERT INTO rating.usage_records AS u
    (reseller_id, subscription_id, day, calls, landline_seconds, mobile_seconds, leaked_calls, leaked_seconds, sell_micros, cost_micros)
SELECT unnest(@resellers::integer[]), unnest(@subscriptions::integer[]), unnest(@days::date[]), unnest(@calls::bigint[]),
       unnest(@landline::bigint[]), unnest(@mobile::bigint[]), unnest(@leaked_calls::bigint[]), unnest(@leaked_seconds::bigint[]),
       unnest(@sell::bigint[]), unnest(@cost::bigint[])
ON CONFLICT (reseller_id, subscription_id, day) DO UPDATE SET
    calls = u.calls + excluded.calls,
    landline_seconds = u.landline_seconds + excluded.landline_seconds,
    mobile_seconds = u.mobile_seconds + excluded.mobile_seconds,
    leaked_calls = u.leaked_calls + excluded.leaked_calls,
    leaked_seconds = u.leaked_seconds + excluded.leaked_seconds,
    sell_micros = u.sell_micros + excluded.sell_micros,
    cost_micros = u.cost_micros + excluded.cost_micros;

-- name: AddMonthTotals :exec
-- A reseller's own row comes last, since other transactions may be waiting for it.
INSERT INTO rating.month_totals AS t (reseller_id, subscription_id, month, landline_seconds, mobile_seconds, sell_micros, owed_micros)
SELECT k.reseller_id, k.subscription_id, k.month, k.landline, k.mobile, k.sell, k.owed
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id, unnest(@months::date[]) AS month,
             unnest(@landline::bigint[]) AS landline, unnest(@mobile::bigint[]) AS mobile, unnest(@sell::bigint[]) AS sell, unnest(@owed::bigint[]) AS owed) k
ORDER BY k.subscription_id = 0, 1, 2, 3
ON CONFLICT (reseller_id, subscription_id, month) DO UPDATE SET landline_seconds = t.landline_seconds + excluded.landline_seconds,
    mobile_seconds = t.mobile_seconds + excluded.mobile_seconds, sell_micros = t.sell_micros + excluded.sell_micros,
    owed_micros = t.owed_micros + excluded.owed_micros;

-- name: MonthTotals :many
SELECT * FROM rating.month_totals;

-- name: UsageOfPeriods :many
SELECT total.landline, total.mobile, total.sell
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id,
             unnest(@froms::date[]) AS first_day, unnest(@untils::date[]) AS until_day,
             generate_subscripts(@resellers::integer[], 1) AS position) k
CROSS JOIN LATERAL (
    SELECT coalesce(sum(u.landline_seconds), 0)::bigint AS landline, coalesce(sum(u.mobile_seconds), 0)::bigint AS mobile,
           coalesce(sum(u.sell_micros), 0)::bigint AS sell
    FROM rating.usage_between(k.reseller_id, k.subscription_id, k.first_day, k.until_day) u
) total
ORDER BY k.position;

-- name: UsageOfMonth :many
SELECT u.reseller_id, u.subscription_id, u.day, u.calls, u.landline_seconds, u.mobile_seconds, u.leaked_calls, u.leaked_seconds,
       u.sell_micros, u.cost_micros
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id) k
JOIN rating.usage_records u USING (reseller_id, subscription_id)
WHERE u.day >= sqlc.arg('from') AND u.day < @until;

-- name: CallsInOrder :many
SELECT c.reseller_id, c.subscription_id, c.day, c.destination, c.billed_seconds
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id, unnest(@days::date[]) AS day) k
JOIN rating.rated_calls c USING (reseller_id, subscription_id, day)
WHERE c.started_at >= @month_start AND c.started_at < @month_end
ORDER BY c.started_at, c.id_text, c.id_number, c.destination, c.billed_seconds;

-- name: StoredMonths :many
SELECT to_date(right(inhrelid::regclass::text, 7), 'YYYY_MM')::date AS first_day
FROM pg_catalog.pg_inherits WHERE inhparent = 'rating.rated_calls'::regclass ORDER BY 1;

-- Held calls --------------------------------------------------------------------------------------

-- name: Hold :copyfrom
INSERT INTO rating.held_calls (cause, reseller_id, rival_started_at, outbound, source_id, id_number, id_text, started_at, import_id, line,
    accountcode, number, raw_seconds, switch_duration_block, switch_rate_micros, switch_price_micros, service_type, src_ip)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18);

-- name: HeldForSetup :many
SELECT h.* FROM rating.held_calls h
WHERE h.id > @after AND h.cause NOT IN ('conflict', 'discarded')
  AND (@any_account::boolean OR h.accountcode COLLATE "C" IN (SELECT accountcode FROM telco.sip_accounts)
       OR h.source_id IN (SELECT s.id FROM rating.sources s WHERE s.account ->> 'fixed' IS NOT NULL))
ORDER BY h.id LIMIT sqlc.arg(most);

-- name: DropHeld :exec
DELETE FROM rating.held_calls WHERE id = ANY (@ids::bigint[]);

-- name: SetCauses :exec
UPDATE rating.held_calls h SET cause = k.cause, reseller_id = nullif(k.reseller_id, 0)
FROM (SELECT unnest(@ids::bigint[]) AS id, unnest(@causes::text[]) AS cause, unnest(@resellers::integer[]) AS reseller_id) k
WHERE h.id = k.id;

-- name: Conflicts :many
SELECT * FROM rating.held_calls
WHERE cause = 'conflict' AND (id = ANY (@ids::bigint[]) OR import_id = @import_id) ORDER BY id;

-- name: DiscardHeldRivals :exec
UPDATE rating.held_calls rival SET cause = 'discarded'
FROM rating.held_calls c
WHERE c.id = ANY (@ids::bigint[]) AND rival.cause NOT IN ('conflict', 'discarded')
  AND (rival.source_id, rival.id_number, rival.started_at, rival.id_text) = (c.source_id, c.id_number, c.rival_started_at, c.id_text);

-- name: SucceedRivals :exec
UPDATE rating.held_calls other SET rival_started_at = c.started_at
FROM rating.held_calls c
WHERE c.id = ANY (@ids::bigint[]) AND other.id <> c.id AND other.cause = 'conflict'
  AND (other.source_id, other.id_number, other.id_text) = (c.source_id, c.id_number, c.id_text)
  AND (other.started_at = c.started_at OR @rival_is_gone::boolean AND other.rival_started_at = c.rival_started_at);

-- name: CountHeld :one
SELECT count(*) FROM rating.held_calls WHERE cause = ANY (@causes::text[]) AND started_at < @before;

-- name: HeldGroups :many
SELECT h.cause, s.name AS source,
       CASE h.cause WHEN 'unknown_account' THEN coalesce(s.account ->> 'fixed', h.accountcode)
           WHEN 'unknown_destination' THEN h.number
           ELSE 'import ' || h.import_id END::text AS subject,
       min(h.import_id)::integer AS import_id, count(*) AS calls, sum(h.raw_seconds)::bigint AS seconds,
       min(h.started_at)::timestamptz AS first, max(h.started_at)::timestamptz AS last
FROM rating.held_calls h JOIN rating.sources s ON s.id = h.source_id
WHERE h.cause = ANY (@causes::text[])
GROUP BY 1, 2, 3 ORDER BY 1, 5 DESC, 2, 3;

-- Repricing ---------------------------------------------------------------------------------------

-- name: TakeTermChanges :many
UPDATE rating.term_changes SET repriced = true WHERE NOT repriced
RETURNING reseller_id, subscription_id, valid_from, valid_until, touches_calls;

-- name: SubscriptionsChangedBefore :many
SELECT DISTINCT coalesce(subscription_id, 0)::integer FROM rating.term_changes WHERE NOT repriced AND coalesce(valid_from < @day::date, true);

-- name: NoteChangedDays :exec
INSERT INTO rating.term_changes (reseller_id, subscription_id, valid_from, valid_until, touches_calls)
SELECT DISTINCT k.reseller_id, k.subscription_id, k.day, k.day + 1, true
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id, unnest(@days::date[]) AS day) k;

-- name: OpenRepricing :exec
INSERT INTO rating.repricings (reason, calls) VALUES ($1, $2);

-- name: RemoveCalls :execrows
DELETE FROM rating.rated_calls c
USING (SELECT unnest(@sources::integer[]) AS source_id, unnest(@numbers::bigint[]) AS id_number,
              unnest(@starts::timestamptz[]) AS started_at, unnest(@texts::text[]) AS id_text) k
WHERE (c.source_id, c.id_number, c.started_at, c.id_text) = (k.source_id, k.id_number, k.started_at, k.id_text)
  AND c.started_at BETWEEN @first::timestamptz AND @last::timestamptz;

-- Cycles ----------------------------------------------------------------------------------------

-- name: Cycles :many
SELECT month, held_calls, leaked_calls, leaked_seconds, created_at FROM rating.cycles ORDER BY month;

-- name: LastClosed :one
SELECT max(month)::date AS first_day FROM rating.cycles;

-- name: FirstBilledMonth :many
SELECT month FROM billing.standings ORDER BY month LIMIT 1;

-- name: CloseCycle :exec
INSERT INTO rating.cycles (month, held_calls, leaked_calls, leaked_seconds)
SELECT @month,
       (SELECT count(*) FROM rating.held_calls h WHERE h.cause = ANY (@causes::text[]) AND h.started_at < @month_end),
       @leaked_calls, @leaked_seconds;

-- name: ReviseMonths :exec
INSERT INTO rating.revised_months (reseller_id, subscription_id, month)
SELECT unnest(@resellers::integer[]), unnest(@subscriptions::integer[]), unnest(@months::date[])
ON CONFLICT DO NOTHING;

-- name: RevisedMonths :many
SELECT reseller_id, subscription_id, month FROM rating.revised_months;

-- name: ClearRevisedMonths :exec
DELETE FROM rating.revised_months;

-- Reservations ------------------------------------------------------------------------------------

-- name: LockGrants :exec
SELECT pg_advisory_xact_lock(7500, 5);

-- name: StartGranting :one
-- The plans are kept, since making them would take longer than running them. A process that
-- freezes while it has the lock must not stop every other's calls.
SELECT (SELECT coalesce(max(id), 0) FROM rating.term_changes)::bigint AS terms_version
FROM (SELECT set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_bitmapscan', 'off', true),
             set_config('idle_in_transaction_session_timeout', '5s', true), pg_advisory_xact_lock(7500, 5) OFFSET 0) locked;

-- name: Reserved :one
SELECT coalesce(sum(sell_micros), 0)::bigint FROM rating.reservations
WHERE reseller_id = $1 AND subscription_id = $2 AND state = 'open' AND expires_at > $3;

-- name: LiveImport :many
SELECT id FROM rating.cdr_imports WHERE source_id = $1 AND live_day = $2;

-- name: StartLiveImport :exec
INSERT INTO rating.cdr_imports (source_id, live_day, file_name, finished) VALUES ($1, $2, $3, true) ON CONFLICT DO NOTHING;

-- name: WasLive :one
SELECT EXISTS (SELECT FROM rating.cdr_imports WHERE source_id = @source_id AND live_day >= @first AND live_day <= @last);

-- name: LockReservations :many
-- The lock also keeps this a probe for each key, whatever the table's size when it was planned.
SELECT r.* FROM (SELECT unnest(@sources::integer[]) AS source_id, unnest(@numbers::bigint[]) AS id_number, unnest(@texts::text[]) AS id_text) k
CROSS JOIN LATERAL (
    SELECT * FROM rating.reservations
    WHERE id_number = k.id_number AND source_id = k.source_id AND id_text = k.id_text FOR NO KEY UPDATE
) r;

-- name: PeekReservations :many
-- Those that an ending or an import has locked, or has just changed, are busy.
SELECT r.*, (SELECT true FROM rating.reservations l
             WHERE (l.id_number, l.source_id, l.id_text, l.state, l.seconds) = (r.id_number, r.source_id, r.id_text, r.state, r.seconds)
             FOR NO KEY UPDATE SKIP LOCKED) IS NULL AS busy
FROM (SELECT unnest(@sources::integer[]) AS source_id, unnest(@numbers::bigint[]) AS id_number, unnest(@texts::text[]) AS id_text) k
CROSS JOIN LATERAL (
    SELECT * FROM rating.reservations WHERE id_number = k.id_number AND source_id = k.source_id AND id_text = k.id_text OFFSET 0
) r;

-- name: AddReservations :exec
-- Apart from SaveReservations, whose check for a conflict would probe the key once more for each new call.
INSERT INTO rating.reservations (source_id, id_number, id_text, reseller_id, subscription_id, accountcode, number, destination, takes_channel, cost_micros,
    state, started_at, expires_at, granted_seconds, included_seconds, sell_micros, seconds)
SELECT unnest(@sources::integer[]), unnest(@id_numbers::bigint[]), unnest(@id_texts::text[]),
       unnest(@resellers::integer[]), unnest(@subscriptions::integer[]), unnest(@accounts::text[]), unnest(@numbers::text[]),
       unnest(@destinations::smallint[]), unnest(@channels::boolean[]), unnest(@cost::bigint[]), unnest(@states::text[]),
       unnest(@starts::timestamptz[]), unnest(@expiries::timestamptz[]),
       unnest(@granted::integer[]), unnest(@included::integer[]), unnest(@sell::bigint[]), unnest(@seconds::integer[]);

-- name: SaveReservations :exec
INSERT INTO rating.reservations (source_id, id_number, id_text, reseller_id, subscription_id, accountcode, number, destination, takes_channel, cost_micros,
    state, started_at, expires_at, granted_seconds, included_seconds, sell_micros, seconds)
SELECT unnest(@sources::integer[]), unnest(@id_numbers::bigint[]), unnest(@id_texts::text[]),
       unnest(@resellers::integer[]), unnest(@subscriptions::integer[]), unnest(@accounts::text[]), unnest(@numbers::text[]),
       unnest(@destinations::smallint[]), unnest(@channels::boolean[]), unnest(@cost::bigint[]), unnest(@states::text[]),
       unnest(@starts::timestamptz[]), unnest(@expiries::timestamptz[]),
       unnest(@granted::integer[]), unnest(@included::integer[]), unnest(@sell::bigint[]), unnest(@seconds::integer[])
ON CONFLICT (id_number, source_id, id_text) DO UPDATE SET
    number = excluded.number, destination = excluded.destination, takes_channel = excluded.takes_channel, state = excluded.state,
    started_at = excluded.started_at, expires_at = excluded.expires_at, granted_seconds = excluded.granted_seconds,
    included_seconds = excluded.included_seconds, sell_micros = excluded.sell_micros, cost_micros = excluded.cost_micros, seconds = excluded.seconds;

-- name: WasAuthorised :one
-- A day to each side allows for any time zone.
SELECT EXISTS (
    SELECT FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id, unnest(@days::date[]) AS day) k
    JOIN (SELECT * FROM rating.reservations WHERE state = 'open' UNION ALL SELECT * FROM rating.reservations WHERE state <> 'open') r
        USING (reseller_id, subscription_id)
    WHERE r.source_id = @source_id::integer AND r.started_at >= (k.day - 1)::timestamp AT TIME ZONE 'America/Sao_Paulo'
      AND r.started_at < (k.day + 2)::timestamp AT TIME ZONE 'America/Sao_Paulo');

-- name: Lapse :exec
UPDATE rating.reservations SET state = 'expired' WHERE ctid = ANY (ARRAY(
    SELECT r.ctid FROM rating.reservations r WHERE r.state = 'open' AND r.expires_at <= @now FOR NO KEY UPDATE SKIP LOCKED));

-- name: ReportLapsed :exec
UPDATE rating.reservations SET state = 'unreported' WHERE ctid = ANY (ARRAY(
    SELECT r.ctid FROM rating.reservations r WHERE r.state = 'expired' AND r.expires_at <= @before FOR NO KEY UPDATE SKIP LOCKED));

-- Watched folders -----------------------------------------------------------------------------------

-- name: WatchedFiles :many
SELECT name, size, modified_at, read_bytes, read_lines, fingerprint, failure FROM rating.watched_files WHERE source_id = $1;

-- name: SaveWatchedFile :exec
INSERT INTO rating.watched_files (source_id, name, size, modified_at, read_bytes, read_lines, fingerprint, failure)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (source_id, name) DO UPDATE SET size = excluded.size, modified_at = excluded.modified_at, read_bytes = excluded.read_bytes,
    read_lines = excluded.read_lines, fingerprint = excluded.fingerprint, failure = excluded.failure;

-- name: ForgetWatchedFiles :exec
DELETE FROM rating.watched_files WHERE source_id = $1 AND name = ANY (@names::text[]);

-- name: RetryFailedFiles :exec
DELETE FROM rating.watched_files WHERE source_id = $1 AND failure <> '';

-- Uploads -----------------------------------------------------------------------------------------

-- name: AddUpload :one
INSERT INTO rating.uploads (source_id, file_id, name, size) VALUES ($1, $2, $3, $4) RETURNING id;

-- name: NoteUpload :exec
UPDATE rating.uploads SET read_bytes = $2, outcome = $3 WHERE id = $1 AND outcome IS NULL;

-- Pulls -----------------------------------------------------------------------------------------

-- name: AllSources :many
SELECT id, name, format, time_zone, date_order, account, columns, strip_prefixes, internal_numbers, service_types, call_id_column, watch_folder,
    dsn_env, table_name
FROM rating.sources ORDER BY name;

-- name: PutSource :one
INSERT INTO rating.sources (name, format, time_zone, date_order, account, columns, strip_prefixes, internal_numbers, service_types,
    call_id_column, watch_folder, dsn_env, table_name)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
ON CONFLICT (name) DO UPDATE SET format = excluded.format, time_zone = excluded.time_zone, date_order = excluded.date_order,
    account = excluded.account, columns = excluded.columns, strip_prefixes = excluded.strip_prefixes,
    internal_numbers = excluded.internal_numbers, service_types = excluded.service_types,
    call_id_column = excluded.call_id_column, watch_folder = excluded.watch_folder, dsn_env = excluded.dsn_env, table_name = excluded.table_name
RETURNING id;

-- name: LockPull :exec
SELECT pg_advisory_xact_lock(7508, @source_id::integer);

-- name: OtherCursors :many
SELECT s.name, p.last_id, p.last_start FROM rating.pulls p JOIN rating.sources s ON s.id = p.source_id WHERE p.source_id <> $1 AND p.last_id > 0;

-- name: OpenCursor :one
INSERT INTO rating.pulls (source_id) VALUES ($1) ON CONFLICT (source_id) DO UPDATE SET source_id = excluded.source_id
RETURNING table_name, last_id, last_start, skipped_before, gaps, restarted_at;

-- name: SaveCursor :exec
UPDATE rating.pulls SET table_name = $2, last_id = $3, last_start = $4, skipped_before = $5, gaps = $6, restarted_at = $7 WHERE source_id = $1;

-- name: NotePull :exec
INSERT INTO rating.pulls AS p (source_id, failure, succeeded_at) VALUES ($1, $2, $3)
ON CONFLICT (source_id) DO UPDATE SET failure = excluded.failure, succeeded_at = coalesce(excluded.succeeded_at, p.succeeded_at);

-- name: JoinPullImport :one
INSERT INTO rating.cdr_imports (source_id, pull_day, file_name) VALUES ($1, $2, $3)
ON CONFLICT (source_id, pull_day) WHERE pull_day IS NOT NULL DO UPDATE SET finished = false RETURNING id;

-- name: FirstBilledDay :one
SELECT min(greatest(r.billing_starts, c.valid_from))::date FROM tenancy.resellers r JOIN pricing.reseller_contracts c ON c.reseller_id = r.id;

-- name: HeldBetween :many
SELECT * FROM rating.held_calls WHERE source_id = @source_id AND started_at >= @first AND started_at < @until ORDER BY id;
