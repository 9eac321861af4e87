-- name: SaveProject :exec
INSERT INTO integration.legacy_projects (reseller_id, project_id, settings, read_on) VALUES ($1, $2, $3, $4)
ON CONFLICT (reseller_id) DO UPDATE SET settings = excluded.settings, read_on = excluded.read_on;

-- name: Mappings :many
SELECT m.reseller_id, r.slug, m.entity_type, m.legacy_id, m.record, m.agreed, m.since
FROM integration.legacy_id_map m JOIN tenancy.resellers r ON r.id = m.reseller_id
WHERE m.reseller_id = $1 OR m.record <> '';

-- name: ForgetMappings :exec
DELETE FROM integration.legacy_id_map WHERE reseller_id = $1;

-- name: AddMappings :exec
INSERT INTO integration.legacy_id_map (reseller_id, entity_type, legacy_id, record, agreed, since, status, notes)
SELECT @reseller_id, m ->> 'table', m ->> 'id', m ->> 'record', m -> 'agreed', (m ->> 'since')::date, m ->> 'status',
    ARRAY(SELECT jsonb_array_elements_text(m -> 'notes'))
FROM jsonb_array_elements(@mappings::jsonb) m;
