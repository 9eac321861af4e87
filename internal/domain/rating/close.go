package rating

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
)

// PricedMonth is all that a subscription's month comes to under the terms as they are now.
type PricedMonth struct {
	SubscriptionMonth
	Lines []tariff.Line
}

// Price returns what a month of each subscription comes to, with the calls stored so far.
func (t *Terms) Price(ctx context.Context, tx *database.DB, month calendar.Month, refs []customers.Ref) ([]PricedMonth, error) {
	if err := t.Load(ctx, tx, refs); err != nil {
		return nil, err
	}
	totals, err := storedUsage(ctx, tx, month, refs)
	if err != nil {
		return nil, err
	}
	return t.priceMonth(ctx, tx, month, refs, totals)
}

// loadForLines gives loaded subscriptions what only a month's lines need: their DIDs, charges and discounts.
func (t *Terms) loadForLines(ctx context.Context, tx *database.DB, month calendar.Month, refs []customers.Ref) error {
	for _, ref := range refs {
		s := t.subscriptions[ref]
		s.DIDs, s.Charges, s.Discounts = nil, nil, nil
	}
	of := func(resellerID, id int32) *subscription {
		return t.subscriptions[customers.Ref{ResellerID: resellerID, SubscriptionID: id}]
	}
	resellers, ids := customers.Columns(refs)
	return tx.Send(ctx, func(batch *pgx.Batch) {
		database.Collect(batch.Queue(store.HeldDIDs, resellers, ids), func(rows []store.HeldDIDsRow) {
			for _, row := range rows {
				of(row.ResellerID, row.SubscriptionID).DIDs.Add(row.ValidFrom, row.ValidUntil, 1)
			}
		})
		database.Collect(batch.Queue(store.Charges, resellers, ids, month.First(), month.Period().Until), func(rows []store.ChargesRow) {
			for _, row := range rows {
				s := of(row.ResellerID, row.SubscriptionID)
				s.Charges = append(s.Charges, tariff.Charge{Day: row.Day, Description: row.Description, Amount: row.AmountCents})
			}
		})
		database.Collect(batch.Queue(store.Discounts, resellers, ids), func(rows []store.DiscountsRow) {
			for _, row := range rows {
				s := of(row.ResellerID, row.SubscriptionID)
				s.Discounts = append(s.Discounts, tariff.Discount{
					Period: calendar.Period{From: row.ValidFrom, Until: row.ValidUntil}, Description: row.Description, Percent: row.DiscountPct, Monthly: row.MonthlyCents,
				})
			}
		})
	})
}

// priceMonth makes the lines of loaded subscriptions from daily totals. It reads single calls
// only for the day on which a pooled franchise runs out.
func (t *Terms) priceMonth(ctx context.Context, tx *database.DB, month calendar.Month, refs []customers.Ref, totals usageTotals) ([]PricedMonth, error) {
	if err := t.loadForLines(ctx, tx, month, refs); err != nil {
		return nil, err
	}
	usages := make(map[customers.Ref]*tariff.Usage, len(refs))
	for _, ref := range refs {
		usages[ref] = &tariff.Usage{}
	}
	first := month.First()
	for key, total := range totals {
		usages[key.Ref].Days[key.day-first] = total.Seconds
	}

	crossings := store.CallsInOrderParams{MonthStart: first.Start(), MonthEnd: month.End()}
	for _, ref := range refs {
		for _, term := range t.subscriptions[ref].Terms(month) {
			if day, matters := term.CrossingDay(usages[ref]); matters {
				usages[ref].InOrder = map[calendar.Day][]tariff.BilledCall{}
				crossings.Resellers, crossings.Subscriptions = append(crossings.Resellers, ref.ResellerID), append(crossings.Subscriptions, ref.SubscriptionID)
				crossings.Days = append(crossings.Days, day)
			}
		}
	}
	var calls []store.CallsInOrderRow
	if len(crossings.Days) > 0 {
		var err error
		if calls, err = store.New(tx).CallsInOrder(ctx, crossings); err != nil {
			return nil, err
		}
	}
	for _, call := range calls {
		inOrder := usages[customers.Ref{ResellerID: call.ResellerID, SubscriptionID: call.SubscriptionID}].InOrder
		inOrder[call.Day] = append(inOrder[call.Day], tariff.BilledCall{To: call.Destination, Seconds: call.BilledSeconds})
	}

	priced := make([]PricedMonth, len(refs))
	for i, ref := range refs {
		priced[i] = PricedMonth{SubscriptionMonth{ref, month}, t.subscriptions[ref].Lines(month, usages[ref])}
	}
	return priced, nil
}

// CloseCycle records that a month is closed. It returns, oldest month first, the lines of each earlier month
// that something has touched, and of this month for each subscription that is billed in it.
// The transaction must have locked the books.
func CloseCycle(ctx context.Context, tx *database.DB, terms *Terms, closing calendar.Month) ([]PricedMonth, error) {
	toPrice, err := revisedMonths(ctx, tx)
	if err != nil {
		return nil, err
	}
	if toPrice[closing], err = inForce(ctx, tx, closing.Period()); err != nil {
		return nil, err
	}
	if err := terms.Load(ctx, tx, slices.Concat(slices.Collect(maps.Values(toPrice))...)); err != nil {
		return nil, err
	}

	var all []PricedMonth
	cycle := store.CloseCycleParams{Month: closing, Causes: waitingCauses, MonthEnd: closing.End()}
	for _, month := range slices.Sorted(maps.Keys(toPrice)) {
		totals, err := storedUsage(ctx, tx, month, toPrice[month])
		if err != nil {
			return nil, err
		}
		priced, err := terms.priceMonth(ctx, tx, month, toPrice[month], totals)
		if err != nil {
			return nil, err
		}
		if month == closing {
			priced = slices.DeleteFunc(priced, func(p PricedMonth) bool { return !terms.subscriptions[p.Ref].IsBilledIn(closing) })
			for _, total := range totals {
				cycle.LeakedCalls += total.leakedCalls
				cycle.LeakedSeconds += total.leakedSeconds
			}
		}
		all = append(all, priced...)
	}
	if err := store.New(tx).ClearRevisedMonths(ctx); err != nil {
		return nil, err
	}
	return all, store.New(tx).CloseCycle(ctx, cycle)
}
