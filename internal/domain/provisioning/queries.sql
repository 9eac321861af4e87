-- name: Connection :one
SELECT * FROM provisioning.connection;

-- name: LockConnection :one
SELECT * FROM provisioning.connection FOR UPDATE;

-- name: SaveConnection :exec
UPDATE provisioning.connection SET address = $1, connected = $2, live = $3, domain = $4, profile = $5, area_code = $6,
    rate_plan = $7, blocked_rate_plan = $8, confirmed_by = $9;

-- name: ForgetSwitch :exec
UPDATE provisioning.subscribers SET origin = CASE origin WHEN 'new' THEN 'new' ELSE 'unknown' END, confirmed = NULL, differences = '[]', to_check = false, checked_at = NULL;

-- name: DoubtAll :exec
UPDATE provisioning.subscribers SET in_doubt = true, obstacle = '', problem = '', next_try_at = 'epoch', revision = nextval('provisioning.revisions');

-- name: ReleaseFromLab :exec
UPDATE provisioning.subscribers SET obstacle = '', problem = '', next_try_at = 'epoch', revision = nextval('provisioning.revisions')
WHERE status <> 'done' AND (obstacle = 'lab' OR obstacle = '' AND tries > 0);

-- name: Domains :many
SELECT r.slug AS reseller, d.host AS domain FROM provisioning.domains d JOIN tenancy.resellers r ON r.id = d.reseller_id ORDER BY r.slug;

-- name: SaveDomain :exec
INSERT INTO provisioning.domains (reseller_id, host) VALUES ($1, $2) ON CONFLICT (reseller_id) DO UPDATE SET host = excluded.host;

-- name: RemoveDomain :exec
DELETE FROM provisioning.domains WHERE reseller_id = $1;

-- name: Allowlist :many
SELECT name FROM provisioning.lab_allowlist ORDER BY name;

-- name: SaveAllowlist :exec
WITH removed AS (DELETE FROM provisioning.lab_allowlist WHERE name <> ALL (@names::text[]))
INSERT INTO provisioning.lab_allowlist (name) SELECT unnest(@names::text[]) ON CONFLICT DO NOTHING;

-- name: LockAccount :exec
SELECT pg_advisory_xact_lock(7518, hashtext(@accountcode::text));

-- name: MayWrite :one
SELECT (c.address = @address AND (c.live OR NOT EXISTS (
    SELECT FROM unnest(@names::text[]) AS asked (name) WHERE NOT EXISTS (SELECT FROM provisioning.lab_allowlist l WHERE l.name = asked.name))))::boolean
FROM provisioning.connection c;

-- name: NoteRefusal :exec
INSERT INTO provisioning.lab_refusals (action, accountcode, number, asked_by) VALUES ($1, $2, $3, $4);

-- name: DomainOf :many
SELECT coalesce(
    (SELECT host FROM provisioning.domains WHERE reseller_id = r.id), (SELECT nullif(domain, '') FROM provisioning.connection),
    (SELECT split_part(accountcode, '@', 2) FROM telco.sip_accounts WHERE reseller_id = r.id AND accountcode ~ '^[^@]+@[a-z0-9.-]+$' GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1),
    'sip.' || r.slug || '.internal')::text
FROM tenancy.resellers r WHERE r.id = $1;

-- name: UsedUsernames :many
SELECT left(accountcode, 7)::integer FROM (
    SELECT accountcode FROM telco.sip_accounts UNION ALL SELECT accountcode FROM provisioning.used_codes UNION ALL SELECT accountcode FROM provisioning.subscribers
    UNION ALL SELECT DISTINCT accountcode FROM rating.held_calls WHERE cause = 'unknown_account'
) used WHERE accountcode ~ '^[789]50[0-9]{4}(@|$)';

-- name: NoteUsed :exec
INSERT INTO provisioning.used_codes (reseller_id, accountcode, issued) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: SubscriptionPeriod :one
SELECT valid_from, valid_until FROM customers.subscriptions WHERE reseller_id = $1 AND id = $2;

-- name: StartRound :execrows
INSERT INTO provisioning.rounds (name, day) SELECT @name::text, @day::date WHERE NOT EXISTS (SELECT FROM provisioning.rounds WHERE name = @name::text AND day = @day::date)
ON CONFLICT (name) DO UPDATE SET day = excluded.day;

-- name: TakeChanges :one
WITH taken AS (DELETE FROM provisioning.changes RETURNING *)
SELECT coalesce(bool_or(reseller_id IS NULL), false)::boolean AS everyone,
    coalesce(array_agg(DISTINCT reseller_id) FILTER (WHERE subscription_id IS NULL AND reseller_id IS NOT NULL), '{}')::integer[] AS resellers,
    coalesce(array_agg(DISTINCT subscription_id) FILTER (WHERE subscription_id IS NOT NULL), '{}')::integer[] AS subscriptions
FROM taken;

-- name: NoteChanges :exec
INSERT INTO provisioning.changes SELECT unnest(@resellers::integer[]), unnest(@subscriptions::integer[]);

-- name: OpenWithEmptyWallet :many
SELECT s.reseller_id, s.subscription_id FROM control.blocks b JOIN provisioning.subscribers s ON s.reseller_id = b.reseller_id AND s.subscription_id = b.account
WHERE b.lifted_at IS NULL AND b.reason = 'empty_wallet' AND NOT (s.wanted -> 'blocked')::boolean;

-- name: AccountsInForce :many
-- Channels are -1 where nothing limits them. Until a default domain is set, every account code counts.
SELECT a.accountcode, a.reseller_id, a.subscription_id,
    coalesce(
        (SELECT quantity FROM telco.channels k WHERE k.reseller_id = a.reseller_id AND k.subscription_id = a.subscription_id AND daterange(k.valid_from, k.valid_until) @> @today::date),
        (SELECT nullif(v.channels, 0) FROM customers.subscription_plans p JOIN catalog.plan_versions v ON v.reseller_id = p.reseller_id AND v.id = p.plan_version_id
         WHERE p.reseller_id = a.reseller_id AND p.subscription_id = a.subscription_id AND daterange(p.valid_from, p.valid_until) @> @today::date),
        -1)::integer AS channels,
    EXISTS (SELECT FROM control.blocks b WHERE b.reseller_id = a.reseller_id AND b.account IN (0, a.subscription_id) AND b.lifted_at IS NULL AND b.reason <> 'empty_wallet') AS blocked,
    EXISTS (SELECT FROM control.blocks b WHERE b.reseller_id = a.reseller_id AND b.account = a.subscription_id AND b.lifted_at IS NULL AND b.reason = 'empty_wallet') AS empty_wallet,
    ARRAY(SELECT n.number FROM telco.dids n WHERE n.reseller_id = a.reseller_id AND n.subscription_id = a.subscription_id
          AND n.valid_from <= @today::date AND (n.valid_until IS NULL OR n.valid_until > @today::date) ORDER BY n.number)::text[] AS numbers,
    coalesce((SELECT found_with FROM provisioning.subscribers s WHERE s.accountcode = a.accountcode), '{}')::text[] AS found_with
FROM telco.sip_accounts a CROSS JOIN provisioning.connection c LEFT JOIN provisioning.domains d ON d.reseller_id = a.reseller_id
WHERE (@everyone::boolean OR a.reseller_id = ANY (@resellers::integer[]) OR a.subscription_id = ANY (@subscriptions::integer[]))
    AND a.valid_from <= @today::date AND (a.valid_until IS NULL OR a.valid_until > @today::date)
    AND (c.domain = '' OR a.accountcode ~ '^[^@ ]+@[^@]+$' AND split_part(a.accountcode, '@', 2) IN (c.domain, d.host)
         OR EXISTS (SELECT FROM provisioning.subscribers s WHERE s.accountcode = a.accountcode AND s.reseller_id = a.reseller_id AND s.origin IN ('created', 'adopted')))
ORDER BY a.reseller_id, a.subscription_id, a.valid_from, a.id;

-- name: Standing :many
SELECT s.accountcode, s.reseller_id, s.subscription_id, s.origin, s.wanted, s.ended_on, (s.confirmed IS NOT NULL)::boolean AS was_confirmed, s.tries,
    EXISTS (SELECT FROM customers.subscriptions t WHERE t.reseller_id = s.reseller_id AND t.id = s.subscription_id AND t.trial_minutes IS NOT NULL) AS trial,
    EXISTS (SELECT FROM telco.sip_accounts a WHERE a.accountcode = s.accountcode AND a.valid_from <= @today::date AND (a.valid_until IS NULL OR a.valid_until > @today::date)) AS in_force,
    EXISTS (SELECT FROM telco.sip_accounts a WHERE a.accountcode = s.accountcode AND a.valid_from > @today::date) AS returns
FROM provisioning.subscribers s WHERE @everyone::boolean OR s.reseller_id = ANY (@resellers::integer[]) OR s.subscription_id = ANY (@subscriptions::integer[]);

-- name: Want :exec
-- One that failed still waits, though not for long, since a request that timed out may yet take effect.
-- A password stays with a trial that converts, and with a working line that is handed over within a reseller.
INSERT INTO provisioning.subscribers AS s (accountcode, reseller_id, subscription_id, wanted, ended_on, claimed, origin)
SELECT w ->> 'accountcode', (w ->> 'reseller_id')::integer, (w ->> 'subscription_id')::integer, w -> 'wanted', (w ->> 'ended_on')::date,
    ARRAY(SELECT jsonb_array_elements_text(w -> 'wanted' -> 'dids')),
    CASE WHEN EXISTS (SELECT FROM provisioning.used_codes u WHERE u.accountcode = w ->> 'accountcode' AND u.issued) THEN 'new' ELSE 'unknown' END
FROM jsonb_array_elements(@rows::jsonb) w
ON CONFLICT (accountcode) DO UPDATE SET reseller_id = excluded.reseller_id, subscription_id = excluded.subscription_id, wanted = excluded.wanted,
    stale_password = s.stale_password OR s.origin IN ('created', 'adopted') AND (s.reseller_id <> excluded.reseller_id OR s.ended_on IS NOT NULL AND EXISTS (
        SELECT FROM customers.subscriptions a JOIN customers.subscriptions b ON b.reseller_id = a.reseller_id AND b.id = excluded.subscription_id
        WHERE a.reseller_id = s.reseller_id AND a.id = s.subscription_id AND a.trial_minutes IS NULL AND a.customer_id <> b.customer_id)),
    ended_on = excluded.ended_on, claimed = ARRAY(SELECT DISTINCT unnest(s.claimed || excluded.claimed)), revision = excluded.revision,
    obstacle = CASE s.obstacle WHEN 'failed' THEN 'failed' ELSE '' END, problem = CASE s.obstacle WHEN 'failed' THEN s.problem ELSE '' END,
    next_try_at = CASE WHEN s.tries > 0 AND s.obstacle IN ('', 'failed') THEN least(s.next_try_at, @soon::timestamptz) ELSE 'epoch' END;

-- name: Forget :exec
DELETE FROM provisioning.subscribers WHERE accountcode = ANY (@codes::text[]);

-- name: Due :many
-- The latest first, so that a block waits neither behind a whole carrier's first pass nor behind those that keep failing.
SELECT * FROM provisioning.subscribers WHERE status IN ('pending', 'failed') AND next_try_at <= $1 ORDER BY tries, revision DESC LIMIT $2;

-- name: StartTry :exec
UPDATE provisioning.subscribers SET in_doubt = true, tries = tries + 1, next_try_at = $2 WHERE accountcode = $1;

-- name: NoteCreated :exec
UPDATE provisioning.subscribers SET origin = 'created' WHERE accountcode = $1;

-- name: NotePasswordReplaced :exec
UPDATE provisioning.subscribers SET stale_password = false WHERE accountcode = $1;

-- name: Confirm :exec
UPDATE provisioning.subscribers SET confirmed = @confirmed, in_doubt = revision <> @revision, obstacle = '', problem = '', tries = 0, next_try_at = 'epoch',
    claimed = CASE WHEN revision = @revision THEN @claimed::text[] ELSE claimed END, differences = @differences, checked_at = @at::timestamptz, to_check = false
WHERE accountcode = @accountcode;

-- name: Fail :exec
UPDATE provisioning.subscribers SET obstacle = @obstacle, problem = @problem, next_try_at = @next_try_at WHERE accountcode = @accountcode AND revision = @revision;

-- name: NoteStranger :exec
UPDATE provisioning.subscribers SET obstacle = @obstacle, problem = '', tries = 0, next_try_at = 'epoch', differences = @differences, checked_at = @at::timestamptz,
    found_with = @found_with::text[]
WHERE accountcode = @accountcode AND origin IN ('unknown', 'new');

-- name: Claimants :many
SELECT accountcode, origin FROM provisioning.subscribers WHERE claimed @> ARRAY[@number::text] AND accountcode <> @accountcode;

-- name: Selected :many
SELECT accountcode FROM provisioning.subscribers
WHERE (@everything::boolean OR accountcode = ANY (@codes::text[])) AND @reseller_id::integer IN (0, reseller_id);

-- name: Unchanged :many
SELECT accountcode FROM provisioning.subscribers WHERE accountcode = ANY (@codes::text[]) AND revision <= @seen ORDER BY accountcode FOR UPDATE;

-- name: Retry :execrows
UPDATE provisioning.subscribers SET obstacle = '', problem = '', next_try_at = 'epoch'
WHERE accountcode = ANY (@codes::text[]) AND status NOT IN ('done', 'pending');

-- name: Adopt :execrows
UPDATE provisioning.subscribers SET origin = 'adopted', obstacle = '' WHERE accountcode = ANY (@codes::text[]) AND status = 'found';

-- name: MarkDone :execrows
UPDATE provisioning.subscribers SET confirmed = wanted, in_doubt = false, stale_password = false, obstacle = '', problem = '', done_by_hand_at = clock_timestamp(),
    origin = CASE WHEN origin = 'new' AND obstacle <> 'taken' THEN 'unknown' ELSE origin END
WHERE accountcode = ANY (@codes::text[]) AND status <> 'done';

-- name: ForgetRemoved :exec
DELETE FROM provisioning.subscribers WHERE status = 'done' AND wanted ->> 'phase' = 'gone';

-- name: AskCheck :execrows
UPDATE provisioning.subscribers SET to_check = true, next_try_at = 'epoch' WHERE accountcode = ANY (@codes::text[]) AND status = 'done';

-- name: AskCheckOfAll :exec
UPDATE provisioning.subscribers SET to_check = true WHERE status = 'done';

-- name: ToCheck :many
SELECT * FROM provisioning.subscribers WHERE to_check AND status = 'done' AND next_try_at <= $1 ORDER BY checked_at NULLS FIRST LIMIT $2;

-- name: PutOffCheck :exec
UPDATE provisioning.subscribers SET next_try_at = $2, problem = $3 WHERE accountcode = $1 AND status = 'done';

-- name: NoteChecked :exec
UPDATE provisioning.subscribers SET to_check = false, problem = '', checked_at = @at::timestamptz, differences = @differences,
    revision = CASE WHEN differences = @differences THEN revision ELSE nextval('provisioning.revisions') END
WHERE accountcode = @accountcode AND status = 'done';

-- name: PutRight :execrows
UPDATE provisioning.subscribers SET in_doubt = true, next_try_at = 'epoch', revision = nextval('provisioning.revisions'),
    claimed = claimed || ARRAY(SELECT d ->> 'number' FROM jsonb_array_elements(differences) d WHERE d ->> 'kind' = 'extra_did')
WHERE accountcode = ANY (@codes::text[]) AND status = 'done' AND differences <> '[]';

-- name: Counts :one
SELECT count(*) AS subscribers, count(*) FILTER (WHERE status = 'pending') AS pending, count(*) FILTER (WHERE status IN ('failed', 'taken')) AS failed,
    count(*) FILTER (WHERE status = 'lab') AS lab, count(*) FILTER (WHERE status = 'found') AS found,
    count(*) FILTER (WHERE status = 'done' AND differences <> '[]') AS differing, count(*) FILTER (WHERE status = 'done' AND to_check) AS to_check,
    count(*) FILTER (WHERE status = 'done' AND problem <> '') AS unread,
    coalesce(max(revision), 0)::bigint AS revision
FROM provisioning.subscribers WHERE @reseller_id::integer IN (0, reseller_id);

-- name: HolderToday :many
SELECT reseller_id, subscription_id FROM telco.sip_accounts WHERE accountcode = @accountcode AND (valid_until IS NULL OR valid_until > @today::date) AND valid_from <= @today::date;

-- name: HoldsLater :one
SELECT EXISTS (SELECT FROM telco.sip_accounts WHERE accountcode = @accountcode AND valid_from > @today::date);

-- name: AskPassword :execrows
UPDATE provisioning.subscribers SET password_asked_at = clock_timestamp()
WHERE accountcode = $1 AND reseller_id = $2 AND subscription_id = $3 AND origin IN ('created', 'adopted') AND NOT stale_password;
