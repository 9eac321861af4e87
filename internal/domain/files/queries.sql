-- name: Add :one
INSERT INTO files.objects (reseller_id, purpose, name, content_type, size) VALUES ($1, $2, $3, $4, $5) RETURNING public_id;

-- name: RemoveOfReseller :execrows
UPDATE files.objects SET removed = true WHERE reseller_id = $1 AND purpose = $2 AND NOT removed;

-- name: Remove :exec
UPDATE files.objects SET removed = true WHERE public_id = $1;

-- name: Removed :many
SELECT public_id FROM files.objects WHERE removed LIMIT 1000;

-- name: Forget :exec
DELETE FROM files.objects WHERE public_id = $1;

-- name: File :one
SELECT purpose, name, content_type, size FROM files.objects WHERE public_id = $1;
