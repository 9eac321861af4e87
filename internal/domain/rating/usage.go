package rating

import (
	"context"
	"maps"
	"slices"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

type usageKey struct {
	customers.Ref
	day calendar.Day
}

// usage is a row of rating.usage_records, or a change to one.
type usage struct {
	tariff.Seconds
	calls, leakedCalls, leakedSeconds int64
	sell, cost                        money.Micros
}

type usageTotals map[usageKey]*usage

// count adds a call to its day, or with a sign of -1 takes it off.
func (totals usageTotals) count(call *ratedCall, sign int64) {
	key := usageKey{call.Ref, call.day}
	u := totals[key]
	if u == nil {
		u = &usage{}
		totals[key] = u
	}
	u.calls += sign
	u.Add(call.to, sign*int64(call.billed))
	u.sell += money.Micros(sign) * call.Sell
	u.cost += money.Micros(sign) * call.Cost
	if call.to == tariff.Other {
		u.leakedCalls += sign
		u.leakedSeconds += sign * int64(call.billed)
	}
}

// Span is some days of a subscription.
type Span struct {
	customers.Ref
	calendar.Period
}

// Total is what the calls of a span add up to.
type Total struct {
	tariff.Seconds
	Sell money.Micros
}

// Totals returns the total of each span.
func Totals(ctx context.Context, tx *database.DB, spans []Span) ([]Total, error) {
	if len(spans) == 0 {
		return nil, nil
	}
	refs, froms, untils := make([]customers.Ref, len(spans)), make([]calendar.Day, len(spans)), make([]calendar.Day, len(spans))
	for i, span := range spans {
		refs[i], froms[i], untils[i] = span.Ref, span.From, span.Until
	}
	resellers, subscriptions := customers.Columns(refs)
	rows, err := store.New(tx).UsageOfPeriods(ctx, resellers, subscriptions, froms, untils)
	totals := make([]Total, len(rows))
	for i, row := range rows {
		totals[i] = Total{tariff.Seconds{Landline: row.Landline, Mobile: row.Mobile}, money.Micros(row.Sell)}
	}
	return totals, err
}

func storedUsage(ctx context.Context, tx *database.DB, month calendar.Month, refs []customers.Ref) (usageTotals, error) {
	resellers, subscriptions := customers.Columns(refs)
	rows, err := store.New(tx).UsageOfMonth(ctx, resellers, subscriptions, month.First(), month.Period().Until)
	totals := make(usageTotals, len(rows))
	for _, row := range rows {
		totals[usageKey{customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID}, row.Day}] = &usage{
			Seconds: tariff.Seconds{Landline: row.LandlineSeconds, Mobile: row.MobileSeconds}, calls: row.Calls,
			leakedCalls: row.LeakedCalls, leakedSeconds: row.LeakedSeconds, sell: row.SellMicros, cost: row.CostMicros,
		}
	}
	return totals, err
}

// monthTotals are rows of rating.month_totals, or changes to them.
type monthTotals map[SubscriptionMonth]monthTotal

type monthTotal struct {
	Total
	owed money.Micros
}

// count adds a day's usage to its month. It is owed in that month or, if that is closed, in the first that is not.
func (totals monthTotals) count(key usageKey, u *usage, closed calendar.Month) {
	add := func(of SubscriptionMonth, more Total, owed money.Micros) {
		was := totals[of]
		totals[of] = monthTotal{Total{was.Plus(more.Seconds), was.Sell + more.Sell}, was.owed + owed}
	}
	month := key.day.Month()
	billedIn := max(month, closed+1)
	add(SubscriptionMonth{key.Ref, month}, Total{u.Seconds, u.sell}, 0)
	add(SubscriptionMonth{key.Ref, billedIn}, Total{}, u.sell)
	add(SubscriptionMonth{customers.Ref{ResellerID: key.ResellerID}, billedIn}, Total{}, u.cost)
}

func (totals monthTotals) store(ctx context.Context, tx *database.DB) error {
	keys := slices.Collect(maps.Keys(totals))
	var p store.AddMonthTotalsParams
	p.Resellers, p.Subscriptions, p.Months = MonthColumns(keys)
	for _, key := range keys {
		total := totals[key]
		p.Landline, p.Mobile, p.Sell = append(p.Landline, total.Landline), append(p.Mobile, total.Mobile), append(p.Sell, int64(total.Sell))
		p.Owed = append(p.Owed, int64(total.owed))
	}
	return store.New(tx).AddMonthTotals(ctx, p)
}
