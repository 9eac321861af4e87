package rating

import (
	"context"
	"fmt"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating/store"
	"tronco/internal/domain/telco"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Recomputed is what the stored calls and the terms come to, with no use of any total.
type Recomputed struct {
	Calls int64
	// Sell is the sum of the calls' sell amounts.
	Sell map[SubscriptionMonth]money.Micros
	// Totals has what the lines of each closed month come to.
	Totals map[SubscriptionMonth]tariff.Amounts
	// Revised marks the closed months that the next close will adjust.
	Revised map[SubscriptionMonth]bool
}

// Check prices every stored call again. It reports each call, franchise and usage total that is not as the terms say.
func Check(ctx context.Context, tx *database.DB, terms *Terms, report func(customers.Ref, string)) (*Recomputed, error) {
	c := checker{terms: terms, report: report, rated: map[int32]int64{}, months: monthTotals{}, Recomputed: Recomputed{
		Sell: map[SubscriptionMonth]money.Micros{}, Totals: map[SubscriptionMonth]tariff.Amounts{}, Revised: map[SubscriptionMonth]bool{},
	}}
	if err := c.load(ctx, tx); err != nil {
		return nil, err
	}
	months, err := monthsInUse(ctx, tx, terms)
	if err != nil {
		return nil, err
	}
	for _, inUse := range months {
		month := inUse.Month
		totals, err := c.checkCalls(ctx, tx, month)
		if err != nil {
			return nil, err
		}
		if err := c.checkUsage(ctx, tx, month, totals); err != nil {
			return nil, err
		}
		if !inUse.closed {
			continue
		}
		priced, err := terms.priceMonth(ctx, tx, month, c.all, totals)
		if err != nil {
			return nil, err
		}
		for _, p := range priced {
			if len(p.Lines) > 0 {
				c.Totals[p.SubscriptionMonth] = tariff.Total(p.Lines)
			}
		}
	}
	if err := c.checkMonths(ctx, tx); err != nil {
		return nil, err
	}
	return &c.Recomputed, c.checkImports(ctx, tx)
}

type checker struct {
	Recomputed
	terms *Terms
	all   []customers.Ref
	// rated counts the rated calls of each import.
	rated  map[int32]int64
	months monthTotals
	report func(customers.Ref, string)
}

func (c *checker) load(ctx context.Context, tx *database.DB) (err error) {
	if c.all, err = inForce(ctx, tx, calendar.Period{From: 1, Until: calendar.Date(9999, 1, 1)}); err != nil {
		return err
	}
	if err := c.terms.Load(ctx, tx, c.all); err != nil {
		return err
	}
	accounts, err := telco.Accounts.All(ctx, tx)
	if err != nil {
		return err
	}
	if err := c.terms.loadHolders(ctx, tx, pluck(accounts, func(row *dated.Row[telco.Account]) string { return row.Value.Code })); err != nil {
		return err
	}
	revised, err := revisedMonths(ctx, tx)
	for month, refs := range revised {
		for _, ref := range refs {
			c.Revised[SubscriptionMonth{ref, month}] = true
		}
	}
	return err
}

// checkCalls returns the month's usage as its calls give it.
func (c *checker) checkCalls(ctx context.Context, tx *database.DB, month calendar.Month) (usageTotals, error) {
	type franchise struct {
		used     tariff.Seconds
		included int64
	}
	totals, terms := usageTotals{}, map[*term]*franchise{}
	rows, _ := tx.Query(ctx, `SELECT `+callColumns+` FROM rating.rated_calls WHERE started_at >= $1 AND started_at < $2`,
		month.First().Start(), month.End())
	err := forEachRatedCall(rows, func(call *ratedCall) {
		c.Calls++
		c.rated[call.ImportID]++
		v := c.terms.judge(call.Call)
		if v.cause != "" {
			c.report(call.Ref, fmt.Sprintf("call %s of %s is rated, but the terms make it %s", call.ID, call.day, v.cause))
			return
		}
		// Which calls got the franchise depends on their order of arrival, so it is checked for the term as a whole.
		right := v.priced(v.term.PriceWithIncluded(v.to, v.billed, call.Included))
		if right != *call {
			c.report(call.Ref, fmt.Sprintf("call %s of %s is stored as %s, but the terms give %s", call.ID, call.day, call.summary(), right.summary()))
		}
		totals.count(&right, 1)
		if v.term.HasFranchise() || call.Included != 0 {
			if terms[v.term] == nil {
				terms[v.term] = &franchise{}
			}
			terms[v.term].used.Add(v.to, int64(v.billed))
			terms[v.term].included += int64(call.Included)
		}
	})
	for t, f := range terms {
		if right := t.Included(f.used); right != f.included {
			c.report(t.subscription.ref, fmt.Sprintf("the calls %s took %d s of franchise, but the terms give %d s", t.Period, f.included, right))
		}
	}
	return totals, err
}

func (c *checker) checkMonths(ctx context.Context, tx *database.DB) error {
	// The month in which a call is owed depends on when it came, so only each account's sum can be checked.
	excess := map[customers.Ref]money.Micros{}
	compare := func(of SubscriptionMonth, found Total, owed money.Micros) {
		excess[of.Ref] += owed - c.months[of].owed
		if right := c.months[of].Total; found != right {
			c.report(of.Ref, fmt.Sprintf("the usage total of %s is %+v, but its calls give %+v", of.Month, found, right))
		}
		delete(c.months, of)
	}
	rows, err := store.New(tx).MonthTotals(ctx)
	for _, row := range rows {
		of := SubscriptionMonth{customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID}, row.Month}
		compare(of, Total{tariff.Seconds{Landline: row.LandlineSeconds, Mobile: row.MobileSeconds}, row.SellMicros}, row.OwedMicros)
	}
	for of := range c.months {
		compare(of, Total{}, 0)
	}
	for ref, amount := range excess {
		if amount != 0 {
			c.report(ref, fmt.Sprintf("the totals count R$ %s more against its limit than its calls give", amount.Reais()))
		}
	}
	return err
}

// checkImports finds calls that have gone missing. A stored call may move between rated and held, but never away.
func (c *checker) checkImports(ctx context.Context, tx *database.DB) error {
	imports, err := store.New(tx).StoredByImport(ctx)
	for _, row := range imports {
		if found := c.rated[row.ID] + row.Held; found != row.Stored {
			c.report(customers.Ref{}, fmt.Sprintf("import %d (%s) stored %d calls, but %d are there", row.ID, row.FileName, row.Stored, found))
		}
	}
	return err
}

func (c *ratedCall) summary() string {
	return fmt.Sprintf("%d s to %s for R$ %s at a cost of R$ %s on subscription %d and day %s",
		c.billed, c.to, c.Sell.Reais(), c.Cost.Reais(), c.SubscriptionID, c.day)
}

func (c *checker) checkUsage(ctx context.Context, tx *database.DB, month calendar.Month, totals usageTotals) error {
	stored, err := storedUsage(ctx, tx, month, c.all)
	if err != nil {
		return err
	}
	compare := func(key usageKey) {
		if found, right := database.ZeroIfNull(stored[key]), database.ZeroIfNull(totals[key]); found != right {
			c.report(key.Ref, fmt.Sprintf("the usage total of %s is %s, but its calls give %s", key.day, found, right))
		}
	}
	for key, total := range totals {
		compare(key)
		c.months.count(key, total, 0)
		c.Sell[SubscriptionMonth{key.Ref, month}] += total.sell
	}
	for key := range stored {
		if totals[key] == nil {
			compare(key)
		}
	}
	return nil
}

func (u usage) String() string {
	return fmt.Sprintf("%d calls (%d s landline, %d s mobile, %d s leaked in %d) for R$ %s at a cost of R$ %s",
		u.calls, u.Landline, u.Mobile, u.leakedSeconds, u.leakedCalls, u.sell.Reais(), u.cost.Reais())
}
