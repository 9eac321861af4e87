package billing

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/money"
)

// Checked is what Check went through.
type Checked struct {
	Documents int
	Payouts   int
	// Awaiting counts the subscriptions' closed months that have changed and that the next close will adjust.
	Awaiting int
	// Funds is each account's money that no document has used.
	Funds map[customers.Ref]money.Cents
}

// Check reports each document, payment and payout that is not what the recomputed months and the receipts give.
func Check(ctx context.Context, tx *database.DB, terms *rating.Terms, months *rating.Recomputed, report func(customers.Ref, string)) (*Checked, error) {
	c := checker{
		queries: store.New(tx), terms: terms, months: months, report: report,
		Checked: Checked{Funds: map[customers.Ref]money.Cents{}},
	}
	if err := c.load(ctx, tx); err != nil {
		return nil, err
	}
	if err := c.checkSeries(ctx); err != nil {
		return nil, err
	}
	resellers, err := c.queries.ResellerIDs(ctx)
	if err != nil {
		return nil, err
	}
	recomputed := map[int32][]rating.SubscriptionMonth{}
	for month := range months.Totals {
		recomputed[month.ResellerID] = append(recomputed[month.ResellerID], month)
	}
	for _, id := range resellers {
		books, err := c.loadBooks(ctx, id)
		if err != nil {
			return nil, err
		}
		c.checkDocuments(books, recomputed[id])
		c.checkCloses(books)
		c.checkPayments(books)
		c.checkReceipts(books)
		c.checkRevenue(books)
	}
	return &c.Checked, nil
}

type checker struct {
	Checked
	queries *store.Queries
	terms   *rating.Terms
	months  *rating.Recomputed
	report  func(customers.Ref, string)

	cycles     []rating.Cycle
	history    []store.BillingStanding
	payouts    []store.BillingPayout
	wholesale  map[string]tariff.Wholesale
	amendments []store.ResellerAmendmentsRow
}

func (c *checker) differs(ref customers.Ref, format string, args ...any) {
	c.report(ref, fmt.Sprintf(format, args...))
}

func (c *checker) load(ctx context.Context, tx *database.DB) (err error) {
	if c.cycles, err = rating.Cycles(ctx, tx); err != nil {
		return err
	}
	if c.history, err = c.queries.Standings(ctx); err != nil {
		return err
	}
	if c.payouts, err = c.queries.Payouts(ctx); err != nil {
		return err
	}
	if c.wholesale, err = wholesaleByNumber(ctx, c.queries); err != nil {
		return err
	}
	c.Payouts = len(c.payouts)
	c.amendments, err = c.queries.ResellerAmendments(ctx)
	return err
}

func (c *checker) checkSeries(ctx context.Context) error {
	series, err := c.queries.Series(ctx)
	for _, s := range series {
		if s.Documents != s.Last || s.Highest != s.Last {
			c.differs(customers.Ref{}, "the series %s has given out %d numbers, but has %d documents, up to number %d", s.Prefix, s.Last, s.Documents, s.Highest)
		}
	}
	return err
}

// books is all that one reseller has been billed and paid.
type books struct {
	customers.Ref
	documents []store.BillingDocument
	// reissues has the rows of each document that was reissued, oldest first.
	reissues    map[string][]store.BillingDocument
	lines       map[string][]tariff.Line
	receipts    []store.BillingReceipt
	checkpoints []store.BillingCheckpoint
	history     []store.BillingStanding
	payouts     []store.BillingPayout
	amendments  []store.ResellerAmendmentsRow
	payoutLines []store.PayoutLinesOfResellerRow
	revenue     []store.RevenueOfResellerRow
}

func (c *checker) loadBooks(ctx context.Context, resellerID int32) (_ *books, err error) {
	b := &books{
		Ref:        customers.Ref{ResellerID: resellerID},
		history:    only(c.history, func(s store.BillingStanding) bool { return s.ResellerID == resellerID }),
		payouts:    only(c.payouts, func(p store.BillingPayout) bool { return p.ResellerID == resellerID }),
		amendments: only(c.amendments, func(a store.ResellerAmendmentsRow) bool { return a.ResellerID == resellerID }),
	}
	if b.documents, err = c.queries.DocumentsOfReseller(ctx, resellerID); err != nil {
		return nil, err
	}
	if b.receipts, err = c.queries.ReceiptsOfReseller(ctx, resellerID); err != nil {
		return nil, err
	}
	if b.checkpoints, err = c.queries.CheckpointsOfReseller(ctx, resellerID); err != nil {
		return nil, err
	}
	if b.payoutLines, err = c.queries.PayoutLinesOfReseller(ctx, resellerID); err != nil {
		return nil, err
	}
	if b.revenue, err = c.queries.RevenueOfReseller(ctx, resellerID); err != nil {
		return nil, err
	}
	rows, err := c.queries.LinesOfReseller(ctx, resellerID)
	b.lines = linesByNumber(rows)
	c.Documents += len(b.documents)
	b.reissues = map[string][]store.BillingDocument{}
	for _, d := range b.documents {
		if Status(d.Status) == Reissued || d.Number != d.FirstNumber {
			b.reissues[d.FirstNumber] = append(b.reissues[d.FirstNumber], d)
		}
	}
	b.documents = foldReissues(b.documents)
	return b, err
}

// foldReissues leaves one row for each document, as its close issued it and with the payments of its last reissue.
func foldReissues(documents []store.BillingDocument) (folded []store.BillingDocument) {
	places := map[string]int{}
	for _, d := range documents {
		if at, isReissue := places[d.FirstNumber]; isReissue {
			d.Number, d.CreatedAt = d.FirstNumber, folded[at].CreatedAt
			folded[at] = d
		} else {
			places[d.Number], folded = len(folded), append(folded, d)
		}
	}
	return folded
}

func only[T any](rows []T, wanted func(T) bool) (kept []T) {
	for _, row := range rows {
		if wanted(row) {
			kept = append(kept, row)
		}
	}
	return kept
}

// checkDocuments checks each document's arithmetic, and that all lines for a month add up to what it now comes to.
func (c *checker) checkDocuments(b *books, months []rating.SubscriptionMonth) {
	billed := map[rating.SubscriptionMonth]tariff.Amounts{}
	for _, month := range months {
		billed[month] = tariff.Amounts{}
	}
	for i := range b.documents {
		d := &b.documents[i]
		if !slices.Contains([]Type{Invoice, Statement}, Type(d.Type)) {
			continue
		}
		ref, lines := accountOf(d), b.lines[d.Number]
		if total := tariff.Total(lines); total != (tariff.Amounts{Sell: d.ChargedCents, Cost: d.CostCents}) {
			c.differs(ref, "%s charges %d cents at a cost of %d, but its lines add up to %d and %d", d.Number, d.ChargedCents, d.CostCents, total.Sell, total.Cost)
		}
		for _, line := range lines {
			if right := line.Priced(); right != line.Amounts {
				c.differs(ref, "the %s line of %s is %d cents at a cost of %d, but its quantities give %d and %d",
					line.Kind, d.Number, line.Sell, line.Cost, right.Sell, right.Cost)
			}
			month := rating.SubscriptionMonth{Ref: ref, Month: line.Month}
			billed[month] = billed[month].Plus(line.Amounts)
		}
	}
	for month, amounts := range billed {
		switch right := c.months.Totals[month]; {
		case right == amounts:
		case c.months.Revised[month]:
			c.Awaiting++
		default:
			c.differs(month.Ref, "%s was billed %d cents at a cost of %d, but its calls and terms give %d and %d",
				month.Month, amounts.Sell, amounts.Cost, right.Sell, right.Cost)
		}
	}
}

// accountsOf returns a reseller's accounts with the documents and receipts that pass the filters, and the bills by number.
func (c *checker) accountsOf(b *books, document func(*store.BillingDocument) bool, enteredBefore time.Time) (accounts, map[string]*tariff.Bill) {
	all, bills := accounts{}, map[string]*tariff.Bill{}
	get := func(ref customers.Ref) *account {
		if all[ref] == nil {
			all[ref] = newAccount(c.terms, ref)
		}
		return all[ref]
	}
	for i := range b.documents {
		if d := &b.documents[i]; document(d) {
			a, bill := get(accountOf(d)), billOf(d)
			for at, issue := range b.reissues[d.Number] { // each may have its own tax
				if at == 0 || enteredBefore.IsZero() || issue.CreatedAt.Before(enteredBefore) {
					bill.Tax = issue.TaxCents
				}
			}
			a.Bills, bills[d.Number] = append(a.Bills, bill), bill
		}
	}
	for i := range b.receipts {
		if r := &b.receipts[i]; enteredBefore.IsZero() || r.CreatedAt.Before(enteredBefore) {
			a := get(customers.Ref{ResellerID: r.ResellerID, SubscriptionID: r.Account})
			a.Receipts = append(a.Receipts, receiptOf(r))
		}
	}
	return all, bills
}

// checkPayments settles every account from its start, and again from its checkpoint.
func (c *checker) checkPayments(b *books) {
	all, bills := c.accountsOf(b, func(*store.BillingDocument) bool { return true }, time.Time{})
	for ref, a := range all {
		a.settle()
		c.Funds[ref] = a.left.Total()
	}
	for i := range b.documents {
		d := &b.documents[i]
		if stored, right := billOf(d).Payment, bills[d.Number].Payment; !samePayment(stored, right) {
			c.differs(accountOf(d), "%s is stored as %s, but its account gives %s", d.Number, describe(stored), describe(right))
		}
	}
	for _, row := range b.checkpoints {
		ref := customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.Account}
		var right tariff.Checkpoint
		if all[ref] != nil {
			right = all[ref].checkpoint
		}
		if stored := checkpointOf(row); stored.Funds != right.Funds || !stored.At.Equal(right.At) {
			c.differs(ref, "its checkpoint holds %d cents on %s, but its account gives %d on %s",
				stored.Funds.Total(), stored.At.UTC().Format(time.DateOnly), right.Funds.Total(), right.At.UTC().Format(time.DateOnly))
		}
	}
}

func describe(payment tariff.Payment) string {
	text := fmt.Sprintf("%d cents paid", payment.Paid)
	if payment.TaxPaid != 0 {
		text += fmt.Sprintf(" with %d of tax", payment.TaxPaid)
	}
	if !payment.PaidAt.IsZero() {
		text += " in full at " + payment.PaidAt.UTC().Format(time.RFC3339)
	}
	if payment.Unfunded != 0 {
		text += fmt.Sprintf(", with %d of the prepaid part owed again", payment.Unfunded)
	}
	if payment.Covered != 0 {
		text += fmt.Sprintf(", %d of it from the wallet", payment.Covered)
	}
	if payment.Crossed != 0 {
		text += fmt.Sprintf(", with %d owed to the reseller", payment.Crossed)
	}
	return text
}
