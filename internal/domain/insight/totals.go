package insight

import (
	"context"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Total is a month of all the resellers that the actor sees, or of one.
type Total struct {
	Month               calendar.Month
	Closed              bool
	Documents           int64
	Sell, Cost, OwnCost money.Cents
	Minimum             money.Cents
	// Revenue is the carrier's: of each reseller, its cost or its minimum, whichever is more.
	Revenue money.Cents
	AsOf    time.Time
}

// Margin returns what resellers keep of their customers' bills.
func (t Total) Margin() money.Cents { return t.Sell - t.Cost }

func onlyReseller(ctx context.Context, tx *database.DB, actor identity.Actor, slug string) (int32, error) {
	if slug == "" || !actor.IsCarrier() {
		return actor.ResellerID, nil
	}
	return tenancy.ResellerID(ctx, tx, slug)
}

// Year returns the twelve months up to one, oldest first, as far as any were billed. The slug is empty for all resellers.
func Year(ctx context.Context, db *database.DB, actor identity.Actor, slug string, through calendar.Month) ([]Total, error) {
	return identity.Read(ctx, db, actor, identity.ReadCosts, func(ctx context.Context, tx *database.DB) (totals []Total, err error) {
		resellerID, err := onlyReseller(ctx, tx, actor, slug)
		if err != nil {
			return nil, err
		}
		rows, err := store.New(tx).Totals(ctx, resellerID, through-11, through)
		for _, row := range rows {
			totals = append(totals, Total{
				row.Month, row.Closed, row.Documents, money.Cents(row.Sell), money.Cents(row.Cost), money.Cents(row.OwnCost),
				money.Cents(row.Minimum), money.Cents(row.Revenue), row.AsOf,
			})
		}
		return totals, err
	})
}

// TrafficOf returns the calls of a month, of a reseller or, with no slug, of all. It has no amounts, so it needs no permission for costs.
func TrafficOf(ctx context.Context, db *database.DB, actor identity.Actor, slug string, month calendar.Month) (Traffic, error) {
	return identity.Read(ctx, db, actor, identity.ReadCalls, func(ctx context.Context, tx *database.DB) (Traffic, error) {
		traffic := newTraffic(month)
		resellerID, err := onlyReseller(ctx, tx, actor, slug)
		if err != nil {
			return traffic, err
		}
		rows, err := store.New(tx).TrafficOfResellers(ctx, resellerID, month)
		for _, row := range rows {
			for day := range traffic.Calls {
				traffic.Calls[day] += row.Calls[day]
				traffic.Landline[day] += row.LandlineSeconds[day]
				traffic.Mobile[day] += row.MobileSeconds[day]
			}
		}
		return traffic, err
	})
}

func readTraffic(ctx context.Context, tx *database.DB, resellerID int32, subscriptions []int32, month calendar.Month) (Month, error) {
	m := Month{Traffic: newTraffic(month)}
	rows, err := store.New(tx).Traffic(ctx, resellerID, subscriptions, month.First(), month.Period().Until)
	for _, row := range rows {
		day := row.Day - month.First()
		m.Calls[day], m.Landline[day], m.Mobile[day] = row.Calls, row.Landline, row.Mobile
		m.LeakedCalls, m.LeakedSeconds = m.LeakedCalls+row.LeakedCalls, m.LeakedSeconds+row.LeakedSeconds
	}
	return m, err
}
