// Package pricing owns the carrier's price versions and cadence, and each reseller's contracts and tier table.
package pricing

import (
	"context"
	"fmt"
	"slices"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Tier is one band of a price version.
type Tier struct {
	Code          string      `json:"code"`
	MinCommitment money.Cents `json:"min_commitment_cents" jsonschema:"The least that a contract on this tier may commit to."`
	tariff.Prices
}

// Version is the carrier's prices from a day on. Once published it never changes.
type Version struct {
	EffectiveFrom calendar.Day
	Tiers         []Tier
}

// Check returns the version's faults.
func (v Version) Check() (faults fault.List) {
	faults.Require(v.EffectiveFrom != 0, "effective_from")
	faults.Require(len(v.Tiers) > 0, "tiers")
	seen := map[string]bool{}
	for i, tier := range v.Tiers {
		at := fmt.Sprintf("tiers.%d.", i)
		faults.RequireText(at+"code", tier.Code)
		faults.Check(!seen[tier.Code], at+"code", "tier %s is listed twice", tier.Code)
		seen[tier.Code] = true
		fault.Between(&faults, at+"min_commitment_cents", tier.MinCommitment, 0, money.MaxCents)
		CheckPrices(&faults, at, tier.Prices)
	}
	return faults
}

// The price of one DID or channel is bounded so that quantities times days cannot overflow.
const maxUnitPrice money.Cents = 100_000_000

// CheckPrices adds the faults of unit prices, whose field names start with at.
func CheckPrices(faults *fault.List, at string, prices tariff.Prices) {
	fault.Between(faults, at+"did_cents", prices.DID, 0, maxUnitPrice)
	fault.Between(faults, at+"channel_cents", prices.Channel, 0, maxUnitPrice)
	fault.Between(faults, at+"landline_cents_per_min", prices.Landline, 0, money.MaxRate)
	fault.Between(faults, at+"mobile_cents_per_min", prices.Mobile, 0, money.MaxRate)
}

// Book is the published price versions, by their first day.
type Book map[calendar.Day][]Tier

// Tier returns a tier of a version, or the fault in naming it.
func (b Book) Tier(version calendar.Day, code string) (Tier, fault.List) {
	var faults fault.List
	at := slices.IndexFunc(b[version], func(tier Tier) bool { return tier.Code == code })
	switch {
	case at >= 0:
		return b[version][at], nil
	case len(b[version]) == 0:
		faults.Add("price_version", "no price version is effective from %s", version)
	default:
		faults.Add("tier", "price version %s has no tier %q", version, code)
	}
	return Tier{}, faults
}

// LoadBook returns the published price versions.
func LoadBook(ctx context.Context, tx *database.DB) (Book, error) {
	rows, err := store.New(tx).PublishedTiers(ctx)
	book := Book{}
	for _, row := range rows {
		book[row.PriceVersion] = append(book[row.PriceVersion], Tier{
			Code: row.Code, MinCommitment: row.MinCommitmentCents,
			Prices: tariff.Prices{DID: row.DidCents, Channel: row.ChannelCents, Landline: row.LandlineCentsPerMin, Mobile: row.MobileCentsPerMin},
		})
	}
	return book, err
}

// Cadence is how talk time is rounded for a period.
type Cadence tariff.Cadence

// Cadences is the table of cadences.
const Cadences dated.Table[Cadence] = "pricing.cadences"

// Check returns the cadence's faults.
func (c Cadence) Check() (faults fault.List) {
	fault.Between(&faults, "minimum_seconds", c.Minimum, 1, 3600)
	fault.Between(&faults, "increment_seconds", c.Increment, 1, 3600)
	faults.Check(c.Increment < 1 || c.Minimum%c.Increment == 0, "minimum_seconds", "must be a multiple of increment_seconds")
	return faults
}

// SaveCadences changes the timeline of cadences.
func SaveCadences(ctx context.Context, db *database.DB, actor identity.Actor, edit dated.Edit[Cadence]) error {
	return actor.Do(ctx, db, identity.ManagePrices, nil, func(tx *database.DB) error { return Cadences.Write(ctx, tx, edit) })
}
