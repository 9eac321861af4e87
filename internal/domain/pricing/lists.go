package pricing

import (
	"context"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// ListedPrices are the unit prices of a row of table t.
type ListedPrices struct {
	DID      money.Cents `json:"did_cents" sql:"t.did_cents"`
	Channel  money.Cents `json:"channel_cents" sql:"t.channel_cents"`
	Landline money.Rate  `json:"landline_cents_per_min" sql:"t.landline_cents_per_min"`
	Mobile   money.Rate  `json:"mobile_cents_per_min" sql:"t.mobile_cents_per_min"`
}

// ListedPeriod is the period of a dated row of table t.
type ListedPeriod struct {
	From  calendar.Day `json:"from" sql:"t.valid_from"`
	Until calendar.Day `json:"until,omitzero" sql:"t.valid_until"`
}

// ListedTier is one tier of one price version.
type ListedTier struct {
	PriceVersion  calendar.Day `json:"price_version" sql:"t.price_version"`
	Code          string       `json:"code" sql:"t.code"`
	MinCommitment money.Cents  `json:"min_commitment_cents" sql:"t.min_commitment_cents"`
	ListedPrices
}

func tierList(need identity.Permission, where string) identity.List[ListedTier] {
	return identity.List[ListedTier]{Need: need, List: listing.List[ListedTier]{
		From: "pricing.price_tiers t LEFT JOIN pricing.price_versions v ON v.effective_from = t.price_version", Where: where, Key: []string{"t.price_version", "t.code"},
		Filters: []listing.Filter{listing.Equal("price_version", "t.price_version", "A version's effective_from.", listing.Day)},
	}}
}

// The carrier's prices, and its drafts.
var (
	TierList  = tierList(identity.ReadCosts, "v.published")
	DraftList = tierList(identity.ManagePrices, "NOT v.published")
)

// ListedCadence is a row of the timeline of cadences.
type ListedCadence struct {
	Minimum   int32 `json:"minimum_seconds" sql:"t.minimum_seconds"`
	Increment int32 `json:"increment_seconds" sql:"t.increment_seconds"`
	ListedPeriod
}

// CadenceList lists the cadences.
var CadenceList = identity.List[ListedCadence]{Need: identity.ReadSetup, List: listing.List[ListedCadence]{
	From: "pricing.cadences t", Key: []string{"t.valid_from"},
}}

// ListedContract is a contract as lists show it.
type ListedContract struct {
	Reseller     string       `json:"reseller" sql:"r.slug"`
	PriceVersion calendar.Day `json:"price_version" sql:"t.price_version"`
	Tier         string       `json:"tier" sql:"t.tier"`
	Commitment   money.Cents  `json:"commitment_cents" sql:"t.commitment_cents"`
	Mode         tariff.Mode  `json:"billing_mode" sql:"t.billing_mode" enum:"vc1_invoices,reseller_invoices"`
	ListedPeriod
}

// ContractList lists contracts.
var ContractList = identity.List[ListedContract]{Need: identity.ReadCosts, List: listing.List[ListedContract]{
	From: "pricing.reseller_contracts t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.reseller_id", "t.valid_from"},
	Filters: []listing.Filter{identity.OfReseller},
}}

// ListedMode is the part of a contract that says nothing of costs.
type ListedMode struct {
	Mode tariff.Mode `json:"billing_mode" sql:"t.billing_mode"`
}

// ModeList lists who invoices under each contract.
var ModeList = identity.List[ListedMode]{Need: identity.ReadBilling, StaffOnly: true, List: listing.List[ListedMode]{
	From: ContractList.From, Key: ContractList.Key,
	Filters: []listing.Filter{identity.OfReseller, {Name: "on", Where: "daterange(t.valid_from, t.valid_until) @> ?::date", Parse: listing.Day}},
}}

// SellPrices is a reseller's tier table, worked out.
type SellPrices struct {
	TierTable
	Overrides []Override    `json:"overrides"`
	Tiers     []SellTier    `json:"tiers"`
	Cost      tariff.Prices `json:"cost" doc:"What the latest contract costs, whichever tier a plan sells at."`
}

// SellTier is what a reseller sells one tier for.
type SellTier struct {
	Code string `json:"code"`
	tariff.Prices
	BelowCost []tariff.LineKind `json:"below_cost,omitzero"`
}

// SellPricesOf returns a reseller's tier table. Where there is none, the error comes with the cost.
func SellPricesOf(ctx context.Context, db *database.DB, actor identity.Actor, slug string) (SellPrices, error) {
	return identity.Read(ctx, db, actor, identity.ReadCosts, func(ctx context.Context, tx *database.DB) (sell SellPrices, err error) {
		id, err := tenancy.ResellerID(ctx, tx, slug)
		if err != nil {
			return sell, err
		}
		list, err := LoadPriceList(ctx, tx, id)
		if err != nil {
			return sell, err
		}
		cost, err := list.LatestCost(ctx, tx)
		if sell = list.Against(cost); err == nil && list.Table.PriceVersion == 0 {
			err = fault.NotFound.New("%s has no tier table yet", slug)
		}
		return sell, err
	})
}

// Against works the list out beside a cost.
func (l PriceList) Against(cost tariff.Prices) SellPrices {
	sell := SellPrices{TierTable: l.Table, Overrides: []Override{}, Cost: cost}
	for _, tier := range l.Book[l.Table.PriceVersion] {
		prices, _ := l.Sell(tier.Code) // the tier is the table's own
		sell.Tiers = append(sell.Tiers, SellTier{tier.Code, prices, prices.Below(cost)})
		if override, found := l.Overrides[tier.Code]; found {
			sell.Overrides = append(sell.Overrides, override)
		}
	}
	return sell
}
