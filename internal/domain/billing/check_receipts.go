package billing

import (
	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/customers"
	"tronco/internal/platform/keys"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// checkReceipts checks what reversals take back, and each document's credit notes.
func (c *checker) checkReceipts(b *books) {
	left, credited := map[string]store.BillingReceipt{}, map[string]money.Cents{}
	for _, r := range b.receipts {
		if left[r.Reference] = r; Kind(r.Kind) == CreditNote {
			credited[*r.Number] += r.AmountCents
		}
		if r.Reverses == nil {
			continue
		}
		paid := left[*r.Reverses]
		paid.AmountCents, paid.TaxCents = paid.AmountCents+r.AmountCents, paid.TaxCents+r.TaxCents
		paid.FineCents, paid.InterestCents = paid.FineCents+r.FineCents, paid.InterestCents+r.InterestCents
		if left[*r.Reverses] = paid; min(paid.AmountCents, paid.TaxCents, paid.FineCents, paid.InterestCents) < 0 || paid.Account != r.Account || !paid.DatedAt.Equal(r.DatedAt) {
			c.differs(customers.Ref{ResellerID: r.ResellerID, SubscriptionID: r.Account}, "%s takes back what %s did not pay", r.Reference, *r.Reverses)
		}
	}
	for i := range b.documents {
		d := &b.documents[i]
		if Status(d.Status) == Cancelled && d.PayableCents != 0 {
			c.differs(accountOf(d), "%s is cancelled, but has %d cents to pay", d.Number, d.PayableCents)
		}
		if credited[d.Number] > max(0, d.ChargedCents) || Status(d.Status) == Cancelled && credited[d.Number] != d.ChargedCents {
			c.differs(accountOf(d), "%s is %s and charges %d cents, but its credit notes give %d", d.Number, d.Status, d.ChargedCents, credited[d.Number])
		}
	}
}

// checkRevenue compares the reports' table with the lines and the credit notes.
func (c *checker) checkRevenue(b *books) {
	stored, right := map[calendar.Month]tariff.Amounts{}, map[calendar.Month]tariff.Amounts{}
	for _, row := range b.revenue {
		stored[row.Month] = tariff.Amounts{Sell: money.Cents(row.Sell), Cost: money.Cents(row.Cost)}
	}
	for _, lines := range b.lines {
		for _, line := range lines {
			right[line.Month] = right[line.Month].Plus(line.Amounts)
		}
	}
	for _, r := range b.receipts {
		if Kind(r.Kind) == CreditNote && b.lines[*r.Number] != nil {
			month := lastMonthOf(b.lines[*r.Number])
			right[month] = right[month].Plus(tariff.Amounts{Sell: -r.AmountCents})
		}
	}
	for _, month := range keys.Union(stored, right) {
		if stored[month] != right[month] {
			c.differs(b.Ref, "the reports have %+v for %s, but its lines and credit notes give %+v", stored[month], month, right[month])
		}
	}
}
