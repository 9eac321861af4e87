-- name: PublishedTiers :many
SELECT t.price_version, t.code, t.min_commitment_cents, t.did_cents, t.channel_cents, t.landline_cents_per_min, t.mobile_cents_per_min
FROM pricing.price_tiers t JOIN pricing.price_versions v ON v.effective_from = t.price_version
WHERE v.published ORDER BY t.price_version, t.id;

-- name: AddDraft :exec
INSERT INTO pricing.price_versions (effective_from) VALUES ($1) ON CONFLICT DO NOTHING;

-- name: LockDraft :many
SELECT id FROM pricing.price_versions WHERE effective_from = $1 AND NOT published FOR UPDATE;

-- name: ClearTiers :exec
DELETE FROM pricing.price_tiers WHERE price_version = $1;

-- name: RemoveDraft :exec
DELETE FROM pricing.price_versions WHERE effective_from = $1;

-- name: LatestContract :many
SELECT price_version, tier FROM pricing.reseller_contracts WHERE reseller_id = $1 ORDER BY valid_from DESC LIMIT 1;

-- name: AddTier :exec
INSERT INTO pricing.price_tiers (price_version, code, min_commitment_cents, did_cents, channel_cents, landline_cents_per_min, mobile_cents_per_min)
VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: Publish :exec
UPDATE pricing.price_versions SET published = true WHERE effective_from = $1;

-- name: TierTable :many
SELECT t.price_version, t.markup_pct, o.tier, o.did_cents, o.channel_cents, o.landline_cents_per_min, o.mobile_cents_per_min
FROM pricing.tier_tables t LEFT JOIN pricing.tier_overrides o USING (reseller_id)
WHERE t.reseller_id = $1;

-- name: SaveTierTable :exec
INSERT INTO pricing.tier_tables (reseller_id, price_version, markup_pct) VALUES ($1, $2, $3)
ON CONFLICT (reseller_id) DO UPDATE SET price_version = excluded.price_version, markup_pct = excluded.markup_pct;

-- name: SaveOverride :exec
INSERT INTO pricing.tier_overrides (reseller_id, tier, did_cents, channel_cents, landline_cents_per_min, mobile_cents_per_min)
VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (reseller_id, tier) DO UPDATE SET did_cents = excluded.did_cents, channel_cents = excluded.channel_cents,
    landline_cents_per_min = excluded.landline_cents_per_min, mobile_cents_per_min = excluded.mobile_cents_per_min;

-- name: ClosedModes :many
SELECT DISTINCT reseller_id, month, billing_mode FROM billing.standings;
