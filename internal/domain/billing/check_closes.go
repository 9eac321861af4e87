package billing

import (
	"maps"
	"slices"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/keys"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// replay is what earlier closes have left for the next one to start from.
type replay struct {
	standings tariff.Standings
	countedIn map[string]calendar.Month
	granted   money.Cents
	crossed   money.Cents
}

// checkCloses runs each close of a reseller again, with the money that had been entered by then,
// and compares prepaid amounts, standings, the reseller's invoices and its payout.
func (c *checker) checkCloses(b *books) {
	state := replay{countedIn: map[string]calendar.Month{}}
	for _, cycle := range c.cycles {
		bills := c.checkPrepaid(b, cycle)
		after := c.replayStandings(b, cycle, bills, &state)

		var granted, crossed money.Cents
		for _, receipt := range b.receipts {
			if receipt.FromPayout && receipt.CreatedAt.Before(cycle.ClosedAt) {
				granted += receipt.AmountCents
			}
		}
		for _, bill := range bills {
			crossed += bill.Crossed
		}
		c.compareClose(b, cycle.Month, newResellerClose(b.ResellerID, cycle.Month, state.standings, after, granted-state.granted, crossed-state.crossed))
		state.standings, state.granted, state.crossed = after, granted, crossed
	}
	for _, p := range b.payouts {
		if !slices.ContainsFunc(c.cycles, func(cycle rating.Cycle) bool { return cycle.Month == p.Month+1 }) {
			c.differs(b.Ref, "no close settled the payout of %s", p.Month)
		}
	}
	for i := range b.documents {
		if d := &b.documents[i]; d.CountedInMonth != state.countedIn[d.Number] {
			c.differs(accountOf(d), "%s is marked as counted by the close of %q, but its payments give %q", d.Number, d.CountedInMonth, state.countedIn[d.Number])
		}
	}
}

// checkPrepaid settles the subscriptions' accounts as a close found them, and returns their bills by number.
func (c *checker) checkPrepaid(b *books, cycle rating.Cycle) map[string]*tariff.Bill {
	issuedNow := func(d *store.BillingDocument) bool {
		return d.Account != 0 && d.Month == cycle.Month && Type(d.Type) != OpeningDebt
	}
	all, bills := c.accountsOf(b, func(d *store.BillingDocument) bool {
		return issuedNow(d) || d.Account != 0 && d.CreatedAt.Before(cycle.ClosedAt)
	}, cycle.ClosedAt)
	for i := range b.documents {
		if d := &b.documents[i]; issuedNow(d) {
			bills[d.Number].Unissued, bills[d.Number].Prepaid = true, 0
		}
	}
	for _, a := range all {
		a.settle()
	}
	for i := range b.documents {
		if d := &b.documents[i]; issuedNow(d) && (bills[d.Number].Prepaid != d.PrepaidCents || bills[d.Number].Paid != d.CreditCents) {
			c.differs(accountOf(d), "%s was issued with %d cents prepaid and %d of credit, but its account gives %d and %d",
				d.Number, d.PrepaidCents, d.CreditCents, bills[d.Number].Prepaid, bills[d.Number].Paid)
		}
	}
	return bills
}

// invoicesAt returns the invoices and the credit notes that there were at a close.
func (c *checker) invoicesAt(b *books, cycle rating.Cycle, bills map[string]*tariff.Bill, state *replay) (all []tariff.Invoice) {
	places := map[string]int{}
	for i := range b.documents {
		if d := &b.documents[i]; Type(d.Type) == Invoice && d.Month < cycle.Month && bills[d.Number] != nil {
			places[d.Number], all = len(all), append(all, tariff.Invoice{
				Number: d.Number, SubscriptionID: d.Account, OwnUse: c.terms.Subscription(accountOf(d)).OwnUse, PaidAt: bills[d.Number].PaidAt, Lines: b.lines[d.Number],
			})
		}
	}
	for _, r := range b.receipts {
		if Kind(r.Kind) != CreditNote || !r.CreatedAt.Before(cycle.ClosedAt) {
			continue
		}
		if at, found := places[*r.Number]; found && !all[at].OwnUse {
			all = append(all, tariff.CreditNote(r.Reference, all[at], r.DatedAt, lastMonthOf(all[at].Lines), r.AmountCents))
		}
	}
	for i := range all {
		all[i].Counted = state.countedIn[all[i].Number] != 0
	}
	return all
}

func (c *checker) comparePayoutLines(b *books, month calendar.Month, right map[string]tariff.Amounts) {
	stored := map[string]tariff.Amounts{}
	for _, row := range b.payoutLines {
		if row.PayoutMonth == month {
			stored[row.Number] = tariff.Amounts{Sell: money.Cents(row.Sell), Cost: money.Cents(row.Cost)}
		}
	}
	for _, number := range keys.Union(stored, right) {
		if stored[number] != right[number] {
			c.differs(b.Ref, "the payout of %s has %+v for %s, but the payments give %+v", month, stored[number], number, right[number])
		}
	}
}

func (c *checker) replayStandings(b *books, cycle rating.Cycle, bills map[string]*tariff.Bill, state *replay) tariff.Standings {
	var counted []tariff.Line
	for i := range b.documents {
		if d := &b.documents[i]; Type(d.Type) == Statement && d.Month == cycle.Month {
			counted = append(counted, b.lines[d.Number]...)
		}
	}
	parts := map[string]tariff.Amounts{}
	for _, invoice := range tariff.Recount(cycle.Month, c.invoicesAt(b, cycle, bills, state)) {
		if delete(state.countedIn, invoice.Number); invoice.Counted {
			state.countedIn[invoice.Number] = cycle.Month
		}
		counted, parts[invoice.Number] = append(counted, invoice.Lines...), tariff.Total(invoice.Lines)
	}
	c.comparePayoutLines(b, cycle.Month-1, parts)

	stored := standingsAfter(b.history, cycle.Month)[b.ResellerID]
	after := state.standings.Advance(cycle.Month, c.terms.Reseller(b.ResellerID), counted)
	if slices.ContainsFunc(b.amendments, func(a store.ResellerAmendmentsRow) bool {
		return a.CreatedAt.After(cycle.ClosedAt) && a.ValidFrom < cycle.Month.Period().Until
	}) {
		// The contracts are no longer those that this close saw, so its months and minimums are taken as it left them.
		after = tariff.Standings{}
		for month, s := range stored {
			after[month] = tariff.Standing{Mode: s.Mode, Margin: state.standings[month].Margin, Cost: state.standings[month].Cost, Minimum: s.Minimum}
		}
		after.Count(counted)
	}
	for _, month := range keys.Union(stored, after) {
		if stored[month] != after[month] {
			c.differs(b.Ref, "the close of %s left %s at %+v, but the documents and contracts give %+v", cycle.Month, month, stored[month], after[month])
		}
	}
	return after
}

func (c *checker) compareClose(b *books, month calendar.Month, right *resellerClose) {
	charged, wholesale := map[Type]money.Cents{}, tariff.Wholesale{}
	for i := range b.documents {
		if d := &b.documents[i]; d.Account == 0 && d.Month == month && Type(d.Type) != OpeningDebt {
			charged[Type(d.Type)] = d.ChargedCents
			if Type(d.Type) == Wholesale {
				wholesale = c.wholesale[d.Number]
			}
		}
	}
	rightCharged := map[Type]money.Cents{}
	for _, d := range right.drafts() {
		rightCharged[d.kind] = d.Charged
	}
	if !maps.Equal(charged, rightCharged) || wholesale != right.wholesale {
		c.differs(b.Ref, "the close of %s invoiced the reseller %v from %+v, but its documents give %v from %+v",
			month, charged, wholesale, rightCharged, right.wholesale)
	}

	var transferred money.Cents
	for _, receipt := range b.receipts {
		if Kind(receipt.Kind) == transfer && receipt.DatedAt.Equal(month.End()) {
			transferred += receipt.AmountCents
		}
	}
	if transferred != max(0, right.crossed) {
		c.differs(b.Ref, "the close of %s credited the reseller %d cents, but its statements give %d", month, transferred, max(0, right.crossed))
	}

	var payout tariff.Payout
	at := slices.IndexFunc(b.payouts, func(p store.BillingPayout) bool { return p.Month == month-1 })
	if at >= 0 {
		payout = payoutOf(&b.payouts[at])
	}
	if payout != right.payout || (at >= 0) != right.hasPayout {
		c.differs(b.Ref, "the payout of %s is %+v, but the paid invoices give %+v", month-1, payout, right.payout)
	}
}
