package insight

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/insight/store"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

const (
	oldAfter = 10 * time.Minute
	// A bill's change is large from half of the bill before, and from this much.
	leastLargeChange money.Cents = 100_00
)

const maxChanges = 10

var scope = database.Scope{Role: database.Carrier, Name: "tronco", Via: "insight"}

// Refresh works out again the months whose books have changed, of one reseller or, with zero, of all. It locks no books.
func Refresh(ctx context.Context, db *database.DB, now time.Time, resellerID int32) error {
	var stale []store.StaleMonthsRow
	if err := db.Snapshot(ctx, scope, func(tx *database.DB) (err error) {
		stale, err = store.New(tx).StaleMonths(ctx, now.Add(-oldAfter), resellerID, calendar.DayOf(now))
		return err
	}); err != nil {
		return err
	}
	// A stamp is older than the figures stored with it, so a change in between only has them worked out once more.
	for _, month := range stale {
		var row store.SaveMonthParams
		if err := db.Snapshot(ctx, scope, func(tx *database.DB) (err error) {
			row, err = workOut(ctx, tx, month)
			return err
		}); err != nil {
			return err
		}
		row.AsOf = now
		if err := db.Transact(ctx, scope, func(tx *database.DB) error { return store.New(tx).SaveMonth(ctx, row) }); err != nil {
			return err
		}
	}
	return nil
}

func workOut(ctx context.Context, tx *database.DB, stale store.StaleMonthsRow) (row store.SaveMonthParams, err error) {
	month := stale.FirstDay.Month()
	bills, err := store.New(tx).Bills(ctx, stale.FirstDay, stale.ResellerID)
	if err != nil {
		return row, err
	}
	refs := make([]customers.Ref, len(bills))
	for i, bill := range bills {
		refs[i] = customers.Ref{ResellerID: stale.ResellerID, SubscriptionID: bill.ID}
	}
	terms, err := rating.LoadTermsOf(ctx, tx, stale.ResellerID)
	if err != nil {
		return row, err
	}
	if !stale.Closed {
		priced, err := terms.Price(ctx, tx, month, refs)
		if err != nil {
			return row, err
		}
		for i, p := range priced {
			if total := tariff.Total(p.Lines); terms.Subscription(p.Ref).IsBilledIn(month) {
				bills[i].Documents, bills[i].Sell, bills[i].Cost = 1, int64(total.Sell), int64(total.Cost)
			}
		}
	}
	_, ids := customers.Columns(refs)
	m, err := readTraffic(ctx, tx, stale.ResellerID, ids, month)
	if err != nil {
		return row, err
	}
	m.addUp(bills)
	changes, err := json.Marshal(m.LargeChanges)
	return store.SaveMonthParams{
		ResellerID: stale.ResellerID, Month: month, Closed: stale.Closed, Stamp: stale.Stamp, Documents: m.Documents,
		SellCents: m.Sell, CostCents: m.Cost, OwnCostCents: m.OwnCost, MinimumCents: terms.Reseller(stale.ResellerID).Minimum(month),
		Calls: m.Calls, LandlineSeconds: m.Landline, MobileSeconds: m.Mobile, LeakedCalls: m.LeakedCalls, LeakedSeconds: m.LeakedSeconds, LargeChanges: changes,
	}, err
}

func (m *Month) addUp(bills []store.BillsRow) {
	for _, bill := range bills {
		if m.Documents += bill.Documents; bill.OwnUse {
			m.OwnCost += money.Cents(bill.Cost)
		} else {
			m.Sell, m.Cost = m.Sell+money.Cents(bill.Sell), m.Cost+money.Cents(bill.Cost)
		}
		change := Change{customers.Name{Subscription: bill.Code}, bill.LegalName, money.Cents(bill.SellBefore), money.Cents(bill.Sell)}
		if bill.Documents > 0 && bill.DocumentsBefore > 0 && change.Size() >= max(leastLargeChange, change.Was/2) {
			m.LargeChanges = append(m.LargeChanges, change)
		}
	}
	m.LargeChanges = Largest(m.LargeChanges)
}

// Largest returns the ten largest changes, in order.
func Largest(changes []Change) []Change {
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Size(), a.Size()) })
	return changes[:min(len(changes), maxChanges)]
}
