-- name: LastEntry :one
SELECT coalesce(max(id), 0)::bigint FROM audit.audit_log;

-- name: Overwritten :many
SELECT changed.key::text AS column_name, earlier.actor, earlier.via, earlier.created_at
FROM audit.audit_log entry
CROSS JOIN LATERAL (SELECT jsonb_object_keys(entry.before) AS key) changed
CROSS JOIN LATERAL (
    SELECT e.actor, e.via, e.created_at FROM audit.audit_log e
    WHERE e.row_id = entry.row_id AND e.subject = entry.subject AND e.id < entry.id AND e.after -> changed.key IS NOT NULL
    ORDER BY e.id DESC LIMIT 1
) earlier
WHERE entry.id > @after AND entry.via = platform.via() AND earlier.via <> entry.via
  AND (entry.action = 'update' OR changed.key NOT LIKE '%id')
ORDER BY entry.id, changed.key;

-- name: HasEntriesOfOthers :one
SELECT EXISTS (SELECT FROM audit.audit_log WHERE actor <> platform.actor());
