-- name: AddRun :many
INSERT INTO rating.reconciliation_runs (source_id, first_day, until_day, nightly, from_table) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT DO NOTHING RETURNING id;

-- name: SourcesWithNoNightlyRun :many
SELECT s.id, (s.table_name <> '')::boolean AS from_table FROM rating.sources s
WHERE NOT EXISTS (SELECT FROM rating.reconciliation_runs r WHERE r.source_id = s.id AND r.first_day = $1 AND r.nightly);

-- name: EndRun :exec
UPDATE rating.reconciliation_runs SET status = $2, failure = $3, totals = $4 WHERE id = $1;

-- name: ForgetRuns :exec
DELETE FROM rating.reconciliation_runs WHERE created_at < clock_timestamp() - make_interval(days => @days::integer);

-- name: ForgetDay :exec
DELETE FROM rating.reconciled_days WHERE run_id = $1 AND day = $2;

-- name: AddDay :exec
INSERT INTO rating.reconciled_days (run_id, day, totals) VALUES ($1, $2, $3);

-- name: AddAccounts :copyfrom
INSERT INTO rating.reconciled_accounts (run_id, day, place, accountcode, totals) VALUES ($1, $2, $3, $4, $5);

-- name: AddDifferences :copyfrom
INSERT INTO rating.differing_calls (run_id, day, place, accountcode, call_id, started_at, reason, note, switch, ours)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);
