package insight

import (
	"context"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// RevenueSum is the Revenues of a month, or of a reseller or a plan.
type RevenueSum struct {
	Month      calendar.Month
	Name       string
	Sell, Cost money.Cents
}

// RevenueSums is those of a chart.
type RevenueSums struct {
	ByMonth []RevenueSum
	// Largest is of resellers or, within one, of its plans.
	Largest []RevenueSum
}

// SumRevenues sums the months from one on. If only is set, Largest is of that month alone.
func SumRevenues(ctx context.Context, db *database.DB, actor identity.Actor, slug string, since, only calendar.Month) (RevenueSums, error) {
	return identity.Read(ctx, db, actor, identity.ReadCosts, func(ctx context.Context, tx *database.DB) (sums RevenueSums, err error) {
		var resellerID int32
		if slug != "" {
			if resellerID, err = tenancy.ResellerID(ctx, tx, slug); err != nil {
				return sums, err
			}
		}
		months, err := store.New(tx).RevenueByMonth(ctx, resellerID, since.First())
		if err != nil {
			return sums, err
		}
		for _, m := range months {
			sums.ByMonth = append(sums.ByMonth, RevenueSum{Month: m.Month, Sell: money.Cents(m.Sell), Cost: money.Cents(m.Cost)})
		}
		days := calendar.Period{From: since.First(), Until: (since + 1200).First()}
		if only != 0 {
			days = only.Period()
		}
		largest, err := store.New(tx).LargestRevenues(ctx, resellerID, days.From, days.Until)
		for _, l := range largest {
			sums.Largest = append(sums.Largest, RevenueSum{Name: l.Name, Sell: money.Cents(l.Sell), Cost: money.Cents(l.Cost)})
		}
		return sums, err
	})
}
