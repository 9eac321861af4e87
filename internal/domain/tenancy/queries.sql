-- name: Carrier :many
SELECT legal_name, document FROM tenancy.carrier;

-- name: SaveCarrier :exec
INSERT INTO tenancy.carrier (legal_name, document) VALUES ($1, $2)
ON CONFLICT (id) DO UPDATE SET legal_name = excluded.legal_name, document = excluded.document;

-- name: Resellers :many
SELECT r.id, r.slug, r.legal_name, r.document, r.billing_starts,
       s.due_day, s.alert_percent, s.block_percent, s.default_overage,
       coalesce(l.number, '') AS license_number, l.verified_on
FROM tenancy.resellers r
JOIN tenancy.reseller_settings s ON s.reseller_id = r.id
LEFT JOIN tenancy.stfc_licenses l ON l.reseller_id = r.id
WHERE r.deleted_at IS NULL
ORDER BY r.slug;

-- name: SaveReseller :one
INSERT INTO tenancy.resellers (slug, legal_name, document, billing_starts) VALUES ($1, $2, $3, $4)
ON CONFLICT (slug) WHERE deleted_at IS NULL
DO UPDATE SET legal_name = excluded.legal_name, document = excluded.document, billing_starts = excluded.billing_starts
RETURNING id;

-- name: SaveSettings :exec
INSERT INTO tenancy.reseller_settings (reseller_id, due_day, alert_percent, block_percent, default_overage)
VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (reseller_id) DO UPDATE SET due_day = excluded.due_day, alert_percent = excluded.alert_percent,
    block_percent = excluded.block_percent, default_overage = excluded.default_overage;

-- name: SaveLicense :exec
INSERT INTO tenancy.stfc_licenses (reseller_id, number, verified_on) VALUES ($1, $2, $3)
ON CONFLICT (reseller_id) DO UPDATE SET number = excluded.number, verified_on = excluded.verified_on;
