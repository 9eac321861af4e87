-- name: Versions :many
SELECT p.code, (v.version = p.current_version AND p.deleted_at IS NULL)::boolean AS current,
       v.reseller_id, v.id, v.version, v.name, v.kind, v.tier, v.price_cents, v.commitment_cents, v.dids, v.channels,
       v.landline_minutes, v.mobile_minutes, v.pooled_minutes, v.overage, v.trial_days, v.trial_minutes,
       v.did_cents, v.channel_cents, v.landline_cents_per_min, v.mobile_cents_per_min
FROM catalog.plan_versions v JOIN catalog.plans p ON p.reseller_id = v.reseller_id AND p.id = v.plan_id;

-- name: NextVersion :one
INSERT INTO catalog.plans AS p (reseller_id, code) VALUES ($1, $2)
ON CONFLICT (reseller_id, code) WHERE deleted_at IS NULL DO UPDATE SET current_version = p.current_version + 1
RETURNING id, current_version;

-- name: AddVersion :one
INSERT INTO catalog.plan_versions (reseller_id, plan_id, version, name, kind, tier, price_cents, commitment_cents, dids, channels,
    landline_minutes, mobile_minutes, pooled_minutes, overage, did_cents, channel_cents, landline_cents_per_min, mobile_cents_per_min, trial_days, trial_minutes)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)
RETURNING id;

-- name: Suggest :exec
INSERT INTO catalog.suggested_packages (code, plan) VALUES ($1, $2) ON CONFLICT (code) DO UPDATE SET plan = excluded.plan;

-- name: RemoveSuggestion :execrows
DELETE FROM catalog.suggested_packages WHERE code = $1;
