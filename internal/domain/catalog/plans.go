// Package catalog owns the plans that resellers sell, and their frozen versions.
package catalog

import (
	"context"

	"tronco/internal/domain/catalog/store"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// MaxQuantity bounds the DIDs or channels of a plan or a subscription.
const MaxQuantity = 1_000_000

// MaxMinutes bounds a franchise.
const MaxMinutes = 1_000_000_000

// Plan is what a reseller offers. Its code identifies it within the reseller.
type Plan struct {
	Code       string           `json:"code"`
	Name       string           `json:"name,omitzero" jsonschema:"By default, the code."`
	Kind       tariff.PlanKind  `json:"kind"`
	Tier       string           `json:"tier" jsonschema:"The tier of the reseller's table whose prices the plan freezes."`
	Price      money.Cents      `json:"price_cents,omitzero" jsonschema:"A package's monthly price."`
	Commitment money.Cents      `json:"commitment_cents,omitzero" jsonschema:"The least that a commitment plan bills in a month."`
	DIDs       int32            `json:"dids,omitzero" jsonschema:"DIDs that a package includes."`
	Channels   int32            `json:"channels,omitzero" jsonschema:"Channels that a package includes."`
	Franchise  tariff.Franchise `json:"franchise_minutes,omitzero"`
	Overage    tariff.Overage   `json:"overage,omitzero"`
	Trial      Trial            `json:"trial,omitzero" jsonschema:"The free trial that a proposal may offer."`
}

// Trial is how long, and for how many minutes, a customer may try a plan. The zero one is no trial.
type Trial struct {
	Days    int32 `json:"days,omitzero" jsonschema:"Whole days, after the one on which it starts."`
	Minutes int32 `json:"minutes,omitzero" jsonschema:"For landline and mobile calls together."`
}

const maxTrialDays, maxTrialMinutes = 90, 10_000

// CheckUse adds the faults of a month's use, whose field names start with at.
func CheckUse(faults *fault.List, at string, use tariff.Use) {
	fault.Between(faults, at+"dids", use.DIDs, 0, MaxQuantity)
	fault.Between(faults, at+"channels", use.Channels, 0, MaxQuantity)
	fault.Between(faults, at+"landline_minutes", use.LandlineMinutes, 0, MaxMinutes)
	fault.Between(faults, at+"mobile_minutes", use.MobileMinutes, 0, MaxMinutes)
}

// Check returns the plan's faults.
func (p Plan) Check() (faults fault.List) {
	faults.RequireText("code", p.Code)
	faults.RequireText("name", p.Name)
	fault.OneOf(&faults, "kind", p.Kind, tariff.Package, tariff.Commitment)
	fault.OneOf(&faults, "overage", p.Overage, tariff.ChargeOverage, tariff.BlockOverage)
	fault.Between(&faults, "price_cents", p.Price, 0, money.MaxCents)
	fault.Between(&faults, "commitment_cents", p.Commitment, 0, money.MaxCents)
	fault.Between(&faults, "dids", p.DIDs, 0, MaxQuantity)
	fault.Between(&faults, "channels", p.Channels, 0, MaxQuantity)
	fault.Between(&faults, "franchise_minutes.landline", p.Franchise.Landline, 0, MaxMinutes)
	fault.Between(&faults, "franchise_minutes.mobile", p.Franchise.Mobile, 0, MaxMinutes)
	fault.Between(&faults, "franchise_minutes.pooled", p.Franchise.Pooled, 0, MaxMinutes)
	faults.Check(p.Franchise.Pooled == 0 || p.Franchise == tariff.Franchise{Pooled: p.Franchise.Pooled},
		"franchise_minutes", "is either pooled or per destination, not both")
	faults.Check(p.Kind != tariff.Package || p.Commitment == 0, "commitment_cents", "is only for commitment plans")
	if p.Trial != (Trial{}) {
		fault.Between(&faults, "trial.days", p.Trial.Days, 1, maxTrialDays)
		fault.Between(&faults, "trial.minutes", p.Trial.Minutes, 1, maxTrialMinutes)
	}
	if p.Kind == tariff.Commitment {
		const only = "is only for packages"
		faults.Check(p.Price == 0, "price_cents", only)
		faults.Check(p.DIDs == 0, "dids", only)
		faults.Check(p.Channels == 0, "channels", only)
		faults.Check(p.Franchise == tariff.Franchise{}, "franchise_minutes", only)
		faults.Check(p.Overage != tariff.BlockOverage, "overage", only)
	}
	return faults
}

// Version is a plan as it once was, with the sell prices of its tier at the time. It never changes.
type Version struct {
	ResellerID int32 `json:"-"`
	ID         int32 `json:"-"`
	Number     int32 `json:"-"`
	// Current marks the version that new subscriptions and plan changes get.
	Current bool `json:"-"`
	Plan
	tariff.Prices
}

// Terms returns the version as the money rules take it.
func (v Version) Terms() *tariff.Plan {
	return &tariff.Plan{
		VersionID: v.ID, Price: v.Price, Commitment: v.Commitment, DIDs: v.DIDs, Channels: v.Channels,
		Franchise: v.Franchise, Overage: v.Overage, Sell: v.Prices,
	}
}

// Versions returns every plan version that the transaction may see.
func Versions(ctx context.Context, tx *database.DB) ([]Version, error) {
	rows, err := store.New(tx).Versions(ctx)
	versions := make([]Version, len(rows))
	for i, row := range rows {
		versions[i] = Version{
			ResellerID: row.ResellerID, ID: row.ID, Number: row.Version, Current: row.Current,
			Plan: Plan{
				Code: row.Code, Name: row.Name, Kind: row.Kind, Tier: row.Tier, Price: row.PriceCents,
				Commitment: row.CommitmentCents, DIDs: row.Dids, Channels: row.Channels, Overage: row.Overage, Trial: Trial{row.TrialDays, row.TrialMinutes},
				Franchise: tariff.Franchise{Landline: row.LandlineMinutes, Mobile: row.MobileMinutes, Pooled: row.PooledMinutes},
			},
			Prices: tariff.Prices{DID: row.DidCents, Channel: row.ChannelCents, Landline: row.LandlineCentsPerMin, Mobile: row.MobileCentsPerMin},
		}
	}
	return versions, err
}

// AddVersion makes v.Plan the plan's current version, creating the plan if it is new, and fills in the rest of v.
// The prices are those of the reseller's tier table now. Subscriptions keep the version that they have.
func AddVersion(ctx context.Context, db *database.DB, actor identity.Actor, v *Version) error {
	return actor.Do(ctx, db, identity.ManagePlans, v.Check(), func(tx *database.DB) error {
		list, err := pricing.LoadPriceList(ctx, tx, v.ResellerID)
		if err != nil {
			return err
		}
		sell, faults := list.Sell(v.Tier)
		if err := faults.Err(); err != nil {
			return err
		}
		plan, err := store.New(tx).NextVersion(ctx, v.ResellerID, v.Code)
		if err != nil {
			return err
		}
		v.Prices, v.Number, v.Current = sell, plan.CurrentVersion, true
		v.ID, err = store.New(tx).AddVersion(ctx, store.AddVersionParams{
			ResellerID: v.ResellerID, PlanID: plan.ID, Version: v.Number, Name: v.Name, Kind: v.Kind, Tier: v.Tier,
			PriceCents: v.Price, CommitmentCents: v.Commitment, Dids: v.DIDs, Channels: v.Channels, Overage: v.Overage,
			LandlineMinutes: v.Franchise.Landline, MobileMinutes: v.Franchise.Mobile, PooledMinutes: v.Franchise.Pooled,
			DidCents: sell.DID, ChannelCents: sell.Channel, LandlineCentsPerMin: sell.Landline, MobileCentsPerMin: sell.Mobile,
			TrialDays: v.Trial.Days, TrialMinutes: v.Trial.Minutes,
		})
		return err
	})
}
