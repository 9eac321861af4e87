package insight

import (
	"cmp"
	"context"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/catalog"
	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight/store"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Bill is lines that have been priced and not issued.
type Bill struct {
	Lines []billing.ShownLine `json:"lines" nullable:"false"`
	Sell  money.Cents         `json:"sell_cents"`
	Cost  *money.Cents        `json:"cost_cents,omitzero"`
}

func billOf(lines []tariff.Line, actor identity.Actor) *Bill {
	total := tariff.Total(lines)
	bill := &Bill{Lines: []billing.ShownLine{}, Sell: total.Sell}
	if actor.Can(identity.ReadCosts) {
		bill.Cost = &total.Cost
	}
	for _, line := range lines {
		bill.Lines = append(bill.Lines, billing.Shown(line, bill.Cost != nil))
	}
	return bill
}

// Outlook is where a subscription stands.
type Outlook struct {
	Subscription string         `json:"subscription"`
	Bill         *Bill          `json:"bill,omitzero" doc:"What the month comes to if no more calls are made."`
	Credit       control.Credit `json:"credit"`
}

// Overview is some subscriptions' outlooks and, for whoever reads calls, their traffic together.
type Overview struct {
	Outlooks []Outlook
	Traffic  Traffic
}

// OverviewOf takes some of a reseller's subscriptions, by code, and a month. Whoever may change a subscription sees
// its bill, since that is the price of the change. Only those who read billing see a balance or a debt.
func OverviewOf(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, slug string, codes []string, month calendar.Month) (Overview, error) {
	return identity.Read(ctx, db, actor, identity.ReadCustomers, func(ctx context.Context, tx *database.DB) (v Overview, err error) {
		found, err := store.New(tx).Subscriptions(ctx, slug, codes)
		if err != nil || len(found) == 0 {
			return v, err
		}
		refs := make([]customers.Ref, len(found))
		for i, row := range found {
			refs[i] = customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.ID}
		}
		var (
			priced  []rating.PricedMonth
			credits []control.Credit
		)
		if err := tx.LookUpAsCarrier(ctx, func(tx *database.DB) error {
			terms, err := rating.LoadTermsOf(ctx, tx, refs[0].ResellerID)
			if err != nil {
				return err
			}
			if priced, err = terms.Price(ctx, tx, month, refs); err != nil {
				return err
			}
			if credits, err = control.Credits(ctx, tx, terms, now, refs); err != nil || !actor.Can(identity.ReadCalls) {
				return err
			}
			_, ids := customers.Columns(refs)
			figures, err := readTraffic(ctx, tx, refs[0].ResellerID, ids, month)
			v.Traffic = figures.Traffic
			return err
		}); err != nil {
			return v, err
		}
		for i, row := range found {
			o, hidden := Outlook{Subscription: row.Code, Credit: credits[i]}, row.OwnUse && !actor.Can(identity.ReadCosts)
			if !hidden && (actor.Can(identity.ReadBilling) || actor.Can(identity.ManageCustomers)) {
				o.Bill = billOf(priced[i].Lines, actor)
			}
			if hidden || !actor.Can(identity.ReadBilling) {
				o.Credit = control.Credit{Calls: o.Credit.Calls, Channels: o.Credit.Channels, Franchise: o.Credit.Franchise}
			}
			v.Outlooks = append(v.Outlooks, o)
		}
		return v, nil
	})
}

// OutlookOf returns one subscription's outlook.
func OutlookOf(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, name customers.Name, month calendar.Month) (Outlook, error) {
	v, err := OverviewOf(ctx, db, actor, now, name.Reseller, []string{name.Subscription}, month)
	if len(v.Outlooks) == 0 {
		return Outlook{}, cmp.Or(err, fault.NotFound.New("there is no such subscription"))
	}
	return v.Outlooks[0], nil
}

// Quote is what a plan would bill for a month of some use, if it were saved now.
type Quote struct {
	Bill
	Prices    tariff.Prices     `json:"prices"`
	BelowCost []tariff.LineKind `json:"below_cost,omitzero" doc:"What it sells for less than the reseller's latest contract costs."`
}

// QuotePlan prices a plan that need not have been saved.
func QuotePlan(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, slug string, plan catalog.Plan, use tariff.Use) (Quote, error) {
	plan.Code, plan.Name, plan.Overage = "quote", "quote", cmp.Or(plan.Overage, tariff.ChargeOverage)
	faults := plan.Check()
	catalog.CheckUse(&faults, "use.", use)
	return identity.Read(ctx, db, actor, identity.ReadSetup, func(ctx context.Context, tx *database.DB) (q Quote, err error) {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err != nil || faults != nil {
			return q, cmp.Or(err, faults.Err())
		}
		list, err := pricing.LoadPriceList(ctx, tx, resellerID)
		if err != nil {
			return q, err
		}
		if q.Prices, faults = list.Sell(plan.Tier); faults != nil {
			return q, faults
		}
		cost, err := list.LatestCost(ctx, tx)
		q.Bill = *billOf(catalog.Version{Plan: plan, Prices: q.Prices}.Terms().Quote(calendar.DayOf(now).Month(), cost, use, tariff.Extras{}), actor)
		if q.Cost != nil {
			q.BelowCost = q.Prices.Below(cost)
		}
		return q, err
	})
}
