package rating

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// Cycle is a closed month, with what was left over when it closed.
type Cycle struct {
	Month    calendar.Month `json:"month" sql:"t.month"`
	ClosedAt time.Time      `json:"closed_at" sql:"t.created_at"`
	// HeldCalls counts the calls of this month and earlier ones that were still held.
	HeldCalls int64 `json:"held_calls" sql:"t.held_calls"`
	// Leaked calls went to paid destinations that have no price.
	LeakedCalls   int64 `json:"leaked_calls" sql:"t.leaked_calls"`
	LeakedSeconds int64 `json:"leaked_seconds" sql:"t.leaked_seconds"`
}

// Cycles returns the closed months in order.
func Cycles(ctx context.Context, tx *database.DB) ([]Cycle, error) {
	rows, err := store.New(tx).Cycles(ctx)
	cycles := make([]Cycle, len(rows))
	for i, row := range rows {
		cycles[i] = Cycle{row.Month, row.CreatedAt.UTC(), row.HeldCalls, row.LeakedCalls, row.LeakedSeconds}
	}
	return cycles, err
}

// LastClosed returns the latest closed month, or zero.
func LastClosed(ctx context.Context, tx *database.DB) (calendar.Month, error) {
	day, err := store.New(tx).LastClosed(ctx)
	if day == 0 {
		return 0, err
	}
	return day.Month(), err
}

type monthInUse struct {
	calendar.Month
	hasCalls bool
	// closed is also set on a month before the first close that an amendment has since brought under a contract.
	closed bool
}

// monthsInUse returns, in order, the months that have a partition of calls or that can only be billed by adjustment.
func monthsInUse(ctx context.Context, tx *database.DB, terms *Terms) ([]monthInUse, error) {
	last, err := LastClosed(ctx, tx)
	if err != nil {
		return nil, err
	}
	starts, err := store.New(tx).FirstBilledMonth(ctx)
	if err != nil {
		return nil, err
	}
	months := map[calendar.Month]monthInUse{}
	for _, start := range append(starts, terms.BillingStarts(), last) {
		for month := start; start != 0 && month <= last; month++ {
			months[month] = monthInUse{Month: month, closed: true}
		}
	}
	firstDays, err := store.New(tx).StoredMonths(ctx)
	for _, day := range firstDays {
		months[day.Month()] = monthInUse{Month: day.Month(), hasCalls: true, closed: day.Month() <= last}
	}
	return slices.SortedFunc(maps.Values(months), func(a, b monthInUse) int { return cmp.Compare(a.Month, b.Month) }), err
}

func inForce(ctx context.Context, tx *database.DB, days calendar.Period) ([]customers.Ref, error) {
	rows, err := store.New(tx).SubscriptionsInForce(ctx, days.End(), days.From)
	refs := make([]customers.Ref, len(rows))
	for i, row := range rows {
		refs[i] = customers.Ref(row)
	}
	return refs, err
}

// SubscriptionMonth is one month of one subscription.
type SubscriptionMonth struct {
	customers.Ref
	Month calendar.Month
}

// MonthColumns splits months into the three arrays that queries take.
func MonthColumns(months []SubscriptionMonth) (resellers, subscriptions []int32, firstDays []calendar.Day) {
	for _, m := range months {
		resellers, subscriptions = append(resellers, m.ResellerID), append(subscriptions, m.SubscriptionID)
		firstDays = append(firstDays, m.Month.First())
	}
	return resellers, subscriptions, firstDays
}

// revise marks closed months for the next close to recompute.
func revise(ctx context.Context, tx *database.DB, months []SubscriptionMonth) error {
	if len(months) == 0 {
		return nil
	}
	resellers, subscriptions, firstDays := MonthColumns(months)
	return store.New(tx).ReviseMonths(ctx, resellers, subscriptions, firstDays)
}

// revisedMonths returns the subscriptions that are marked, by month.
func revisedMonths(ctx context.Context, tx *database.DB) (map[calendar.Month][]customers.Ref, error) {
	rows, err := store.New(tx).RevisedMonths(ctx)
	revised := map[calendar.Month][]customers.Ref{}
	for _, row := range rows {
		revised[row.Month] = append(revised[row.Month], customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID})
	}
	return revised, err
}
