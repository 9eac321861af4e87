package sales

import (
	"cmp"
	"context"
	"slices"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/catalog"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/sales/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Snapshot is all that a lead is shown. It has none of the reseller's costs.
type Snapshot struct {
	Lead    Lead          `json:"lead"`
	Offer   Offer         `json:"offer"`
	Plan    catalog.Plan  `json:"plan,omitzero"`
	Prices  tariff.Prices `json:"prices"`
	First   Bill          `json:"first_month" doc:"A whole month of that use, with the fee and the discount."`
	Regular Bill          `json:"regular_month" doc:"One after the fee, and after any discount that ends."`
}

// Bill is what a month comes to.
type Bill struct {
	Lines []billing.ShownLine `json:"lines,omitzero"`
	Total money.Cents         `json:"total_cents"`
	Tax   money.Cents         `json:"tax_cents" doc:"IBS and CBS, which go on top."`
}

// Quote is what an offer would be frozen as today.
type Quote struct {
	Snapshot
	Cost      *money.Cents      `json:"cost_cents,omitzero" doc:"Of a regular month."`
	BelowCost []tariff.LineKind `json:"below_cost,omitzero"`

	planVersionID int32
}

// Quote prices an offer that need not have been saved.
func (d Desk) Quote(ctx context.Context, actor identity.Actor, slug string, offer Offer) (Quote, error) {
	var faults fault.List
	offer = offer.tidy()
	offer.check(&faults)
	return identity.Read(ctx, d.DB, actor, needToChange(offer.Wholesale != nil), func(ctx context.Context, tx *database.DB) (q Quote, err error) {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err != nil || faults != nil {
			return q, cmp.Or(err, faults.Err())
		}
		err = tx.AsCarrier(ctx, func(tx *database.DB) error {
			q, err = d.price(ctx, tx, resellerID, offer)
			return err
		})
		if !actor.Can(identity.ReadCosts) {
			q.Cost, q.BelowCost = nil, nil
		}
		return q, err
	})
}

func (d Desk) price(ctx context.Context, tx *database.DB, resellerID int32, offer Offer) (q Quote, err error) {
	if offer.Wholesale != nil {
		return d.priceWholesale(ctx, tx, resellerID, offer)
	}
	version, err := currentVersion(ctx, tx, resellerID, offer.Plan)
	if err != nil {
		return q, err
	}
	if offer.Trial && version.Trial.Days == 0 {
		return q, fault.New("trial", "this plan has no free trial")
	}
	terms, err := termsFrom(ctx, tx, resellerID, max(offer.Starts, d.Today()))
	if err != nil {
		return q, err
	}
	book, err := pricing.LoadBook(ctx, tx)
	if err != nil {
		return q, err
	}
	taxTimeline, err := pricing.LoadTaxes(ctx, tx)
	if err != nil {
		return q, err
	}
	var taxes tariff.Taxes
	if terms.BillingMode == tariff.CarrierInvoices {
		taxes, _ = taxTimeline.On(terms.BilledFrom)
	}
	cost, faults := book.Tier(terms.PriceVersion, terms.Tier)
	offer.Use.Channels = cmp.Or(offer.Use.Channels, version.Channels, 1)
	month := terms.BilledFrom.Month()
	extras := offer.Extras(month.First())
	first := version.Terms().Quote(month, cost.Prices, offer.Use, extras)
	if extras.Charges = nil; offer.DiscountMonths > 0 {
		extras.Discounts = nil
	}
	regular := version.Terms().Quote(month, cost.Prices, offer.Use, extras)
	version.Tier = "" // it is the reseller's own business
	return Quote{
		Snapshot: Snapshot{Offer: offer, Plan: version.Plan, Prices: version.Prices, First: billOf(first, taxes), Regular: billOf(regular, taxes)},
		Cost:     new(tariff.Total(regular).Cost), BelowCost: version.Below(cost.Prices), planVersionID: version.ID,
	}, faults.Err()
}

func billOf(lines []tariff.Line, taxes tariff.Taxes) Bill {
	bill := Bill{Total: tariff.Total(lines).Sell}
	bill.Tax = taxes.OnTop(tariff.Sales(lines, bill.Total)...)
	for _, line := range lines {
		if line.Sell != 0 { // the others are there for their cost
			bill.Lines = append(bill.Lines, billing.Shown(line, false))
		}
	}
	return bill
}

func currentVersion(ctx context.Context, tx *database.DB, resellerID int32, code string) (found catalog.Version, err error) {
	if code == "" {
		return found, fault.New("plan", "is required")
	}
	err = tx.AsReseller(ctx, resellerID, func(tx *database.DB) error {
		versions, err := catalog.Versions(ctx, tx)
		at := slices.IndexFunc(versions, func(v catalog.Version) bool { return v.Current && v.Code == code })
		if at < 0 {
			return cmp.Or(err, fault.New("plan", "there is no plan %q", code))
		}
		found = versions[at]
		return nil
	})
	return found, err
}

// termsFrom returns the first day that the reseller can bill, of those from one on, and its contract then.
func termsFrom(ctx context.Context, tx *database.DB, resellerID int32, day calendar.Day) (store.WholesaleOnRow, error) {
	rows, err := store.New(tx).WholesaleOn(ctx, resellerID, day)
	if len(rows) == 0 {
		return store.WholesaleOnRow{}, cmp.Or(err, fault.Conflict.New("the reseller has no contract with the carrier yet"))
	}
	rows[0].BilledFrom = max(day, rows[0].BilledFrom)
	return rows[0], nil
}

func (d Desk) priceWholesale(ctx context.Context, tx *database.DB, resellerID int32, offer Offer) (q Quote, err error) {
	rules, err := pricing.LoadContractRules(ctx, tx)
	if err != nil {
		return q, err
	}
	resellers, err := tenancy.Resellers(ctx, tx)
	if err != nil {
		return q, err
	}
	from, err := FirstDay(ctx, tx, resellerID, offer, d.Today())
	if err != nil {
		return q, err
	}
	w := offer.Wholesale
	contract := pricing.Contract{ResellerID: resellerID, PriceVersion: w.PriceVersion, Tier: w.Tier, Commitment: w.Commitment, Mode: w.Mode}
	reseller := resellers[slices.IndexFunc(resellers, func(r tenancy.Reseller) bool { return r.ID == resellerID })]
	faults := slices.Concat(contract.Check(), rules.Check(reseller, dated.Row[pricing.Contract]{Period: calendar.Period{From: from}, Value: contract}, true))
	tier, _ := rules.Book.Tier(w.PriceVersion, w.Tier) // the rules have checked it
	least := Bill{Total: w.Commitment}
	return Quote{Snapshot: Snapshot{Offer: offer, Prices: tier.Prices, First: least, Regular: least}}, faults.Err()
}

// FirstDay returns when an offer starts, if that can be no earlier than some day. Only a reseller's first contract may start in mid-month.
func FirstDay(ctx context.Context, tx *database.DB, resellerID int32, offer Offer, earliest calendar.Day) (calendar.Day, error) {
	day := max(offer.Starts, earliest)
	terms, err := termsFrom(ctx, tx, resellerID, day)
	switch {
	case offer.Wholesale == nil:
		return terms.BilledFrom, err
	case fault.KindOf(err) == fault.Conflict:
		return day, nil
	}
	return (terms.BilledFrom - 1).Month().Period().Until, err
}
