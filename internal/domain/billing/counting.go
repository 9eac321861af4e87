package billing

import (
	"context"
	"slices"

	"tronco/internal/domain/billing/store"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/money"
)

// candidates is the invoices and credit notes whose part in the payouts a close may change.
type candidates struct {
	invoices   []tariff.Invoice
	resellerOf map[int32]int32
	// inPlace is the number that each invoice has now.
	inPlace map[string]string
}

func (c *closer) loadCandidates(ctx context.Context) (*candidates, error) {
	rows, err := store.New(c.tx).WaitingInvoices(ctx, c.month)
	if err != nil {
		return nil, err
	}
	all := &candidates{resellerOf: map[int32]int32{}, inPlace: map[string]string{}}
	for _, row := range rows {
		if all.inPlace[row.FirstNumber] == "" {
			all.resellerOf[row.Account], all.inPlace[row.FirstNumber] = row.ResellerID, row.Number
			all.invoices = append(all.invoices, tariff.Invoice{
				Number: row.FirstNumber, SubscriptionID: row.Account, OwnUse: row.OwnUse, PaidAt: database.ZeroIfNull(row.PaidAt), Counted: row.Counted,
			})
		}
		if invoice := &all.invoices[len(all.invoices)-1]; row.FirstDay != 0 {
			invoice.Lines = append(invoice.Lines, tariff.Line{
				Kind: tariff.LineKind(row.Kind), Month: row.FirstDay.Month(), Amounts: tariff.Amounts{Sell: money.Cents(row.Sell), Cost: money.Cents(row.Cost)},
			})
		}
	}
	notes, err := store.New(c.tx).CreditNotes(ctx, c.month)
	for _, row := range notes {
		note := tariff.CreditNote(row.Reference, tariff.Invoice{Number: row.Number, SubscriptionID: row.Account}, row.DatedAt, row.FirstDay.Month(), row.AmountCents)
		note.Counted, all.resellerOf[row.Account] = row.Counted, row.ResellerID
		all.invoices = append(all.invoices, note)
	}
	return all, err
}

// countInvoices records what counts toward the payouts from this close on, and what no longer does. It returns those lines by reseller.
func (c *closer) countInvoices(ctx context.Context) (map[int32][]tariff.Line, error) {
	all, err := c.loadCandidates(ctx)
	if err != nil {
		return nil, err
	}
	var (
		numbers []string
		parts   []store.AddPayoutLinesParams
	)
	lines := map[int32][]tariff.Line{}
	for _, invoice := range tariff.Recount(c.month, all.invoices) {
		resellerID, first := all.resellerOf[invoice.SubscriptionID], len(parts)
		numbers, lines[resellerID] = append(numbers, all.inPlace[invoice.Number]), append(lines[resellerID], invoice.Lines...)
		for _, line := range invoice.Lines {
			at := first + slices.IndexFunc(parts[first:], func(p store.AddPayoutLinesParams) bool { return p.Month == line.Month })
			if at < first {
				at, parts = len(parts), append(parts, store.AddPayoutLinesParams{
					ResellerID: resellerID, PayoutMonth: c.month - 1, Number: invoice.Number, Month: line.Month, SubscriptionID: invoice.SubscriptionID, TakenBack: !invoice.Counted,
				})
			}
			parts[at].SellCents, parts[at].CostCents = parts[at].SellCents+line.Sell, parts[at].CostCents+line.Cost
		}
	}
	if _, err := store.New(c.tx).AddPayoutLines(ctx, parts); err != nil {
		return nil, err
	}
	return lines, store.New(c.tx).MarkCounted(ctx, c.month.First(), numbers)
}
