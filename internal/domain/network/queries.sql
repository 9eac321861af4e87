-- name: TakeTurn :exec
SELECT network.take_turn(@reseller_id::integer);

-- name: EntryID :many
SELECT id FROM network.entries WHERE reseller_id = @reseller_id AND kind = @kind AND code = @code;

-- name: UserID :one
SELECT public_id FROM identity.users WHERE reseller_id = $1 AND id = $2;

-- name: TeamOf :many
SELECT code FROM network.teams WHERE reseller_id = @reseller_id AND id = network.team_of(@reseller_id, @member_id::integer, @day::date);

-- name: ChangesTeam :many
SELECT lower(gap)::date AS day FROM network.gap(@reseller_id::integer, @team_id::integer, @member_id::integer, daterange(@first_day::date, @until::date)) gap
WHERE network.team_of(@reseller_id::integer, @member_id::integer, lower(gap)) IS NOT NULL;

-- name: Uncovered :many
SELECT d.table_name, d.id, u.email, t.code AS team, lower(d.gap)::date AS gap_from, upper(d.gap)::date AS gap_until FROM (
    SELECT w.* FROM network.dependants w WHERE w.reseller_id = @reseller_id AND w.table_name = 'membership_portfolios' AND w.id = ANY (@portfolios::integer[])
    UNION ALL SELECT w.* FROM network.dependants w WHERE w.reseller_id = @reseller_id AND w.table_name = 'team_hierarchies' AND w.id = ANY (@edges::integer[])
    UNION ALL SELECT w.* FROM network.dependants w WHERE w.reseller_id = @reseller_id AND w.member_id = ANY (@members::integer[])
) d JOIN identity.users u ON u.reseller_id = d.reseller_id AND u.id = d.member_id JOIN network.teams t ON t.reseller_id = d.reseller_id AND t.id = d.team_id
WHERE d.gap IS NOT NULL LIMIT 1;

-- name: Cycle :many
SELECT edge::integer AS id, c.closing_id::integer AS closing_id, lower(c.days)::date AS cycle_from, upper(c.days)::date AS cycle_until
FROM unnest(@edges::integer[]) edge, LATERAL (SELECT closing_id, days FROM network.cycle_through(@reseller_id::integer, edge) AS found (closing_id, days)) c LIMIT 1;

-- name: Oversold :many
SELECT o.id, network.oversold_on(o.reseller_id, o.company_id)::date AS day FROM network.company_ownerships o
WHERE o.reseller_id = @reseller_id AND o.id = ANY (@ids::integer[]) AND network.oversold_on(o.reseller_id, o.company_id) IS NOT NULL LIMIT 1;

-- name: Above :many
SELECT u.email, coalesce(nullif(u.name, ''), u.email)::text AS name
FROM identity.users u, network.above(@reseller_id::integer, @member_id::integer, @day::date) AS superiors
WHERE u.reseller_id = @reseller_id AND u.id = ANY (superiors) ORDER BY array_position(superiors, u.id);

-- name: Tops :many
SELECT DISTINCT m.member_id FROM network.membership_teams m
WHERE m.reseller_id = @reseller_id AND m.valid_from <= @day::date AND coalesce(m.valid_until, 'infinity') > @day::date AND m.member_id > @after::integer AND NOT EXISTS (
    SELECT FROM network.team_hierarchies h WHERE h.reseller_id = m.reseller_id AND h.subordinate_id = m.member_id AND h.valid_from <= @day::date AND coalesce(h.valid_until, 'infinity') > @day::date)
ORDER BY 1 LIMIT @most;

-- name: Positions :many
SELECT u.id, u.email, coalesce(nullif(u.name, ''), u.email)::text AS name,
    ARRAY(SELECT t.name FROM network.membership_teams m JOIN network.teams t ON t.reseller_id = m.reseller_id AND t.id = m.team_id
          WHERE m.reseller_id = u.reseller_id AND m.member_id = u.id AND m.valid_from <= @day::date AND coalesce(m.valid_until, 'infinity') > @day::date ORDER BY 1)::text[] AS teams,
    (SELECT count(*) FROM network.membership_portfolios p
     WHERE p.reseller_id = u.reseller_id AND p.member_id = u.id AND p.valid_from <= @day::date AND coalesce(p.valid_until, 'infinity') > @day::date) AS brokers,
    ARRAY(SELECT h.subordinate_id FROM network.team_hierarchies h
          WHERE h.reseller_id = u.reseller_id AND h.superior_id = u.id AND h.valid_from <= @day::date AND coalesce(h.valid_until, 'infinity') > @day::date)::integer[] AS reports
FROM identity.users u WHERE u.reseller_id = @reseller_id AND u.id = ANY (@members::integer[]);

-- name: SaveDeparture :exec
-- What was to come to them after they leave goes to their successor too.
WITH onward AS (UPDATE network.departures d SET successor_id = $3 WHERE d.reseller_id = $1 AND d.successor_id = $2 AND d.leaves_on >= $4)
INSERT INTO network.departures (reseller_id, member_id, successor_id, leaves_on) VALUES ($1, $2, $3, $4)
ON CONFLICT (reseller_id, member_id) DO UPDATE SET successor_id = excluded.successor_id, leaves_on = excluded.leaves_on;

-- name: TakeDepartures :many
-- One whose roles have been given back has not left after all.
WITH come AS (DELETE FROM network.departures d WHERE d.leaves_on <= @today::date RETURNING d.*)
SELECT come.reseller_id, come.member_id, come.successor_id FROM come
WHERE NOT EXISTS (SELECT FROM identity.user_roles r WHERE r.reseller_id = come.reseller_id AND r.user_id = come.member_id AND daterange(r.valid_from, r.valid_until) @> @today::date)
ORDER BY come.leaves_on;

-- name: EntryNames :many
SELECT kind, code, name FROM network.entries WHERE reseller_id = @reseller_id AND code = ANY (@codes::text[]);
