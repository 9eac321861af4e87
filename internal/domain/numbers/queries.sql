-- name: AddRanges :execrows
INSERT INTO numbers.stock (number, city, quarantine_days)
SELECT '+' || generate_series(r.first, r.last), r.city, r.days
FROM (SELECT unnest(@firsts::bigint[]) AS first, unnest(@lasts::bigint[]) AS last, unnest(@cities::text[]) AS city, unnest(@days::integer[]) AS days) r
ON CONFLICT DO NOTHING;

-- name: RemoveRange :execrows
DELETE FROM numbers.stock
WHERE number BETWEEN @first::text AND @last::text AND length(number) = length(@first::text) AND state IN ('free', 'quarantined');

-- name: CountRange :one
SELECT count(*) FROM numbers.stock WHERE number BETWEEN @first::text AND @last::text AND length(number) = length(@first::text);

-- name: Free :many
SELECT number FROM (
    (SELECT s.number FROM numbers.stock s WHERE s.state = 'free' AND s.number >= @prefix::text AND s.number < @prefix::text || ':' ORDER BY s.number LIMIT @most::integer)
    UNION ALL
    (SELECT s.number FROM numbers.stock s WHERE (s.held_until <= @now::timestamptz OR s.free_on <= @today::date) AND strpos(s.number, @prefix::text) = 1)
) found ORDER BY number LIMIT @most::integer;

-- name: TakeTurnAtStock :exec
SELECT pg_advisory_xact_lock(7500, 19);

-- What the actor has reserved can go to the holder for whom they act.
-- name: LockNumbers :many
SELECT number, coalesce(state = 'free' OR held_until <= @now::timestamptz OR free_on <= @today::date
                        OR reseller_id = @reseller_id::integer AND held_by IN (@held_by::text, platform.actor()), false)::boolean AS available
FROM numbers.stock WHERE number = ANY (@numbers::text[]) ORDER BY number FOR UPDATE;

-- name: Reserve :exec
UPDATE numbers.stock SET state = 'reserved', reseller_id = @reseller_id::integer, subscription_id = NULL, left_on = NULL,
    held_by = @held_by::text, held_until = @until::timestamptz, note = @note
WHERE number = ANY (@numbers::text[]);

-- name: CountReserved :one
SELECT count(*) FROM numbers.stock WHERE reseller_id = @reseller_id::integer AND held_by IS NOT NULL AND held_until > @now::timestamptz AND number <> ALL (@besides::text[]);

-- name: HeldBy :many
SELECT number FROM numbers.stock WHERE reseller_id = @reseller_id::integer AND held_by = @held_by::text ORDER BY number;

-- name: Release :exec
UPDATE numbers.stock SET state = 'free', reseller_id = NULL, held_by = NULL, held_until = NULL, note = ''
WHERE reseller_id = @reseller_id::integer AND held_by = @held_by::text AND number = ANY (@numbers::text[]);

-- name: Waive :execrows
UPDATE numbers.stock SET waived_through = left_on WHERE number = $1 AND left_on IS NOT NULL;

-- name: FreeLapsed :exec
UPDATE numbers.stock SET state = 'free', reseller_id = NULL, subscription_id = NULL, left_on = NULL, held_by = NULL, held_until = NULL, note = ''
WHERE number = ANY (ARRAY(SELECT s.number FROM numbers.stock s WHERE s.held_until <= @now::timestamptz OR s.free_on <= @today::date FOR UPDATE SKIP LOCKED));

-- name: StartQuarantines :exec
UPDATE numbers.stock SET state = 'quarantined'
WHERE number = ANY (ARRAY(SELECT s.number FROM numbers.stock s WHERE s.state = 'assigned' AND s.left_on <= @today::date FOR UPDATE SKIP LOCKED));

-- name: Subscriber :one
SELECT c.legal_name, c.document, (c.kind = 'reseller_self')::boolean AS own_use, s.valid_until, (s.trial_minutes IS NOT NULL)::boolean AS trial
FROM customers.subscriptions s JOIN customers.customers c ON c.reseller_id = s.reseller_id AND c.id = s.customer_id
WHERE s.reseller_id = $1 AND s.id = $2;

-- name: TakeTurnToAsk :exec
SELECT FROM tenancy.resellers WHERE id = $1 FOR NO KEY UPDATE;

-- name: OursAlready :many
SELECT s.number FROM numbers.stock s WHERE s.number = ANY (@numbers::text[])
UNION SELECT d.number FROM telco.dids d WHERE d.number = ANY (@numbers::text[]) AND coalesce(d.valid_until, 'infinity') > @today::date
ORDER BY 1;

-- name: AskedAlready :many
SELECT asked::text FROM numbers.ports p, unnest(p.numbers) asked
WHERE p.reseller_id = @reseller_id AND p.id <> @port_id AND p.ended_on IS NULL AND asked = ANY (@numbers::text[]) ORDER BY 1;

-- name: HeldOn :many
SELECT number FROM telco.dids
WHERE reseller_id = @reseller_id AND subscription_id = @subscription_id AND daterange(valid_from, valid_until) @> @day::date;

-- name: AddPort :one
INSERT INTO numbers.ports (reseller_id, subscription_id, numbers, donor, legal_name, document, state, ticket, requested_on, wanted_on, scheduled_on, ended_on)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) RETURNING public_id;

-- name: LockPort :one
SELECT * FROM numbers.ports WHERE public_id = $1 FOR NO KEY UPDATE;

-- name: AmendPort :exec
UPDATE numbers.ports SET numbers = $2, donor = $3, legal_name = $4, document = $5, wanted_on = $6 WHERE public_id = $1;

-- name: MovePort :exec
UPDATE numbers.ports SET state = $2, ticket = $3, scheduled_on = $4, ended_on = $5 WHERE public_id = $1;

-- name: AddEvent :exec
INSERT INTO numbers.port_events (reseller_id, subscription_id, port_id, kind, day, note)
SELECT p.reseller_id, p.subscription_id, p.id, @kind::text, @day::date, @note::text FROM numbers.ports p WHERE p.public_id = @port;

-- name: CountFiles :one
SELECT count(*) FROM numbers.port_files WHERE reseller_id = $1 AND subscription_id = $2 AND port_id = $3;

-- name: AddFile :exec
INSERT INTO numbers.port_files (reseller_id, subscription_id, port_id, file_id, name, size, added_on) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: RemoveFile :exec
DELETE FROM numbers.port_files WHERE file_id = $1;

-- name: ExpiredFiles :many
SELECT p.public_id AS port, f.file_id
FROM numbers.port_files f JOIN numbers.ports p ON p.reseller_id = f.reseller_id AND p.subscription_id = f.subscription_id AND p.id = f.port_id
WHERE p.ended_on IS NOT NULL
  AND CASE p.state WHEN 'rejected' THEN greatest(p.ended_on, f.added_on) ELSE p.ended_on END + make_interval(months => @months::integer) <= @today::date
ORDER BY p.id FOR NO KEY UPDATE OF p SKIP LOCKED;
