-- name: LockKey :exec
SELECT pg_advisory_xact_lock(7502, hashtext(encode(@key_hash::bytea, 'hex')));

-- name: Reply :many
SELECT request_hash, sealed_reply FROM integration.replies WHERE key_hash = $1 AND expires_at > $2;

-- name: SaveReply :exec
INSERT INTO integration.replies (key_hash, request_hash, sealed_reply, expires_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (key_hash) DO UPDATE SET request_hash = excluded.request_hash, sealed_reply = excluded.sealed_reply, expires_at = excluded.expires_at;

-- name: Forget :exec
DELETE FROM integration.replies WHERE expires_at <= $1;
