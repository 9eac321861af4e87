-- name: Today :one
SELECT 1::integer;
