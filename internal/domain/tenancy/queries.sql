-- name: Carrier :many
SELECT legal_name, document, auto_close, pix, address FROM tenancy.carrier;

-- name: SaveCarrier :exec
INSERT INTO tenancy.carrier (legal_name, document, auto_close, pix, address) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (id) DO UPDATE SET legal_name = excluded.legal_name, document = excluded.document, auto_close = excluded.auto_close,
    pix = excluded.pix, address = excluded.address;

-- name: Resellers :many
SELECT r.id, r.slug, r.legal_name, r.document, r.billing_starts, r.suspended, r.credit_cap_cents,
       s.due_day, s.alert_percent, s.block_percent, s.default_overage, s.brand,
       s.pix, s.dunning, s.address, s.billing_email, s.state_registration, s.low_balance_cents,
       coalesce(l.number, '') AS license_number, l.verified_on
FROM tenancy.resellers r
JOIN tenancy.reseller_settings s ON s.reseller_id = r.id
LEFT JOIN tenancy.stfc_licenses l ON l.reseller_id = r.id
WHERE r.deleted_at IS NULL
ORDER BY r.slug;

-- name: SaveReseller :one
INSERT INTO tenancy.resellers (slug, legal_name, document, billing_starts, suspended, credit_cap_cents) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (slug) WHERE deleted_at IS NULL
DO UPDATE SET legal_name = excluded.legal_name, document = excluded.document, billing_starts = excluded.billing_starts,
    suspended = excluded.suspended, credit_cap_cents = excluded.credit_cap_cents
RETURNING id;

-- name: SaveSettings :exec
INSERT INTO tenancy.reseller_settings (reseller_id, due_day, alert_percent, block_percent, default_overage, brand,
    pix, dunning, address, billing_email, state_registration, low_balance_cents)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
ON CONFLICT (reseller_id) DO UPDATE SET due_day = excluded.due_day, alert_percent = excluded.alert_percent,
    block_percent = excluded.block_percent, default_overage = excluded.default_overage, brand = excluded.brand,
    pix = excluded.pix, dunning = excluded.dunning, address = excluded.address, billing_email = excluded.billing_email,
    state_registration = excluded.state_registration, low_balance_cents = excluded.low_balance_cents;

-- name: SaveLicense :exec
INSERT INTO tenancy.stfc_licenses (reseller_id, number, verified_on) VALUES ($1, $2, $3)
ON CONFLICT (reseller_id) DO UPDATE SET number = excluded.number, verified_on = excluded.verified_on;

-- name: ResellerID :many
SELECT id FROM tenancy.resellers WHERE slug = lower(@slug::text) AND deleted_at IS NULL;

-- name: ResellerOfHost :many
SELECT r.id, r.slug, r.legal_name, s.brand,
       coalesce((SELECT f.public_id::text FROM files.objects f WHERE f.reseller_id = r.id AND f.purpose = 'logo' AND NOT f.removed), '')::text AS logo,
       coalesce((SELECT f.public_id::text FROM files.objects f WHERE f.reseller_id = r.id AND f.purpose = 'favicon' AND NOT f.removed), '')::text AS favicon
FROM tenancy.resellers r JOIN tenancy.reseller_settings s ON s.reseller_id = r.id
WHERE r.deleted_at IS NULL
  AND (r.slug = @slug::text OR r.id = (SELECT d.reseller_id FROM tenancy.reseller_domains d WHERE d.host = @host::text AND d.verified));

-- name: CountDomains :one
SELECT count(*) FROM tenancy.reseller_domains WHERE reseller_id = $1;

-- name: AddDomain :exec
INSERT INTO tenancy.reseller_domains (reseller_id, host, challenge) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: VerifyDomain :execrows
UPDATE tenancy.reseller_domains d SET verified = true WHERE d.reseller_id = $1 AND d.host = $2
  AND NOT EXISTS (SELECT FROM tenancy.reseller_domains other WHERE other.host = d.host AND other.verified AND other.reseller_id <> d.reseller_id);

-- name: RemoveDomain :execrows
DELETE FROM tenancy.reseller_domains WHERE reseller_id = $1 AND host = $2;
