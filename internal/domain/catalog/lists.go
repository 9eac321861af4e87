package catalog

import (
	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/money"
)

// ListedPlan is one version of a plan, with its sell prices.
type ListedPlan struct {
	Reseller   string           `json:"reseller" sql:"r.slug"`
	Code       string           `json:"code" sql:"p.code"`
	Version    int32            `json:"version" sql:"t.version"`
	Current    bool             `json:"current" sql:"t.version = p.current_version"`
	Name       string           `json:"name" sql:"t.name"`
	Kind       tariff.PlanKind  `json:"kind" sql:"t.kind" enum:"package,commitment"`
	Tier       string           `json:"tier,omitzero" sql:"t.tier" only:"staff"`
	Price      money.Cents      `json:"price_cents" sql:"t.price_cents"`
	Commitment money.Cents      `json:"commitment_cents" sql:"t.commitment_cents"`
	DIDs       int32            `json:"dids" sql:"t.dids"`
	Channels   int32            `json:"channels" sql:"t.channels"`
	Franchise  tariff.Franchise `json:"franchise_minutes" sql:"json_build_object('landline', t.landline_minutes, 'mobile', t.mobile_minutes, 'pooled', t.pooled_minutes)"`
	Overage    tariff.Overage   `json:"overage" sql:"t.overage" enum:"charge,block"`
	Trial      Trial            `json:"trial,omitzero" sql:"json_build_object('days', t.trial_days, 'minutes', t.trial_minutes)"`
	pricing.ListedPrices
	Subscriptions     int64 `json:"subscriptions,omitzero" only:"staff" sql:"(SELECT count(*) FROM customers.subscription_plans h WHERE h.reseller_id = t.reseller_id AND h.plan_version_id = t.id AND h.valid_until IS NULL)" doc:"How many are on this version, with no end or change ahead."`
	PlanSubscriptions int64 `json:"plan_subscriptions,omitzero" only:"staff" sql:"(SELECT count(*) FROM catalog.plan_versions v JOIN customers.subscription_plans h ON h.reseller_id = v.reseller_id AND h.plan_version_id = v.id WHERE v.reseller_id = t.reseller_id AND v.plan_id = t.plan_id AND h.valid_until IS NULL)" doc:"The same, over all of the plan's versions."`
}

// Plan returns what the version was made from.
func (p ListedPlan) Plan() Plan {
	return Plan{p.Code, p.Name, p.Kind, p.Tier, p.Price, p.Commitment, p.DIDs, p.Channels, p.Franchise, p.Overage, p.Trial}
}

// PlanList lists plan versions. A customer sees those that its subscriptions have been on.
var PlanList = identity.List[ListedPlan]{Need: identity.ReadCustomers, List: listing.List[ListedPlan]{
	From: `catalog.plan_versions t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id
		LEFT JOIN catalog.plans p ON p.reseller_id = t.reseller_id AND p.id = t.plan_id`,
	Where: "p.deleted_at IS NULL", Key: []string{"t.reseller_id", "t.id"},
	Filters: []listing.Filter{
		identity.OfReseller, listing.Equal("code", "p.code", "", nil), listing.Whether("current", "t.version = p.current_version", "Whether it is its plan's latest."),
	},
}}
