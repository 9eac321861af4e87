package pricing

import (
	"context"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing/store"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// TierTable is a reseller's sell prices: one price version, marked up.
type TierTable struct {
	ResellerID   int32         `json:"-"`
	PriceVersion calendar.Day  `json:"price_version,omitzero"`
	Markup       money.Percent `json:"markup_pct,omitzero"`
}

// Check returns the table's faults.
func (t TierTable) Check() (faults fault.List) {
	faults.Require(t.PriceVersion != 0, "price_version")
	fault.Between(&faults, "markup_pct", t.Markup, -money.HundredPercent, 100*money.HundredPercent)
	return faults
}

// Override replaces single prices of one tier of a reseller's table.
type Override struct {
	ResellerID int32  `json:"-"`
	Tier       string `json:"tier"`
	tariff.Override
}

// Check returns the override's faults.
func (o Override) Check() (faults fault.List) {
	faults.RequireText("tier", o.Tier)
	CheckPrices(&faults, "", tariff.Prices{}.MarkedUp(0, o.Override))
	return faults
}

// SaveTierTable creates or changes a reseller's tier table. Plan versions keep the prices that they froze.
func SaveTierTable(ctx context.Context, db *database.DB, actor identity.Actor, t *TierTable) error {
	return actor.Do(ctx, db, identity.ManagePlans, t.Check(), func(tx *database.DB) error {
		return store.New(tx).SaveTierTable(ctx, t.ResellerID, t.PriceVersion, t.Markup)
	})
}

// SaveOverride creates or changes the override of a tier.
func SaveOverride(ctx context.Context, db *database.DB, actor identity.Actor, o *Override) error {
	return actor.Do(ctx, db, identity.ManagePlans, o.Check(), func(tx *database.DB) error {
		return store.New(tx).SaveOverride(ctx, store.SaveOverrideParams{
			ResellerID: o.ResellerID, Tier: o.Tier,
			DidCents: o.DID, ChannelCents: o.Channel, LandlineCentsPerMin: o.Landline, MobileCentsPerMin: o.Mobile,
		})
	})
}

// PriceList is a tier table with its overrides and the version that it copies.
type PriceList struct {
	ResellerID int32
	Book       Book
	Table      TierTable
	Overrides  map[string]Override
}

// Sell returns the sell prices of a tier, or the fault in naming it.
func (l PriceList) Sell(code string) (tariff.Prices, fault.List) {
	if l.Table.PriceVersion == 0 {
		return tariff.Prices{}, fault.List{{Field: "tier", Message: "the reseller has no tier_table to take prices from"}}
	}
	tier, faults := l.Book.Tier(l.Table.PriceVersion, code)
	return tier.MarkedUp(l.Table.Markup, l.Overrides[code].Override), faults
}

// LoadPriceList returns a reseller's price list as it is now. Its table is zero if it has none.
func LoadPriceList(ctx context.Context, tx *database.DB, resellerID int32) (PriceList, error) {
	list := PriceList{ResellerID: resellerID, Overrides: map[string]Override{}}
	rows, err := store.New(tx).TierTable(ctx, resellerID)
	if err != nil {
		return list, err
	}
	for _, row := range rows {
		list.Table = TierTable{ResellerID: resellerID, PriceVersion: row.PriceVersion, Markup: row.MarkupPct}
		if row.Tier != nil {
			list.Overrides[*row.Tier] = Override{ResellerID: resellerID, Tier: *row.Tier, Override: tariff.Override{
				DID: row.DidCents, Channel: row.ChannelCents, Landline: row.LandlineCentsPerMin, Mobile: row.MobileCentsPerMin,
			}}
		}
	}
	list.Book, err = LoadBook(ctx, tx)
	return list, err
}

// LatestCost returns what the reseller's latest contract costs, which is nothing if it has none.
func (l PriceList) LatestCost(ctx context.Context, tx *database.DB) (tariff.Prices, error) {
	rows, err := store.New(tx).LatestContract(ctx, l.ResellerID)
	if len(rows) == 0 {
		return tariff.Prices{}, err
	}
	tier, faults := l.Book.Tier(rows[0].PriceVersion, rows[0].Tier)
	return tier.Prices, faults.Err()
}
