-- name: Put :one
-- The empty update lets it see a row that another request is storing at the same time.
INSERT INTO integration.inbox AS i (source, key, subject, body) VALUES ($1, $2, $3, $4)
ON CONFLICT (source, key) DO UPDATE SET status = i.status RETURNING (i.body = $4)::boolean AS agrees;

-- name: Due :many
SELECT id, subject, body FROM integration.inbox WHERE source = $1 AND status = 'pending' AND next_try_at <= $2 ORDER BY id LIMIT 100;

-- name: Finish :exec
UPDATE integration.inbox SET status = $2, problem = $3, next_try_at = $4 WHERE id = $1;

-- name: Retry :execrows
UPDATE integration.inbox SET status = 'pending', next_try_at = 'epoch' WHERE id = $1 AND status <> 'done';

-- name: NoteCall :exec
INSERT INTO integration.connector_calls (provider, method, path, status, millis) VALUES ($1, $2, $3, $4, $5);
