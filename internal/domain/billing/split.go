package billing

import (
	"context"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/pricing"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// loadTaxes reads the named documents again, now that their accounts are locked.
func (r *recorder) loadTaxes(ctx context.Context, tx *database.DB, receipts []Receipt) (err error) {
	if r.taxes, err = pricing.LoadTaxes(ctx, tx); err != nil {
		return err
	}
	var numbers []string
	for _, receipt := range receipts {
		if number := r.rowOf(receipt).Number; number != nil {
			numbers = append(numbers, *number)
		}
	}
	documents, err := store.New(tx).InPlace(ctx, numbers)
	r.named = map[string]*store.BillingDocument{}
	for i, d := range documents {
		if d.TaxCents+d.TaxSettledCents > 0 {
			r.named[d.FirstNumber] = &documents[i]
		}
	}
	return err
}

func taxLeft(d *store.BillingDocument) money.Cents {
	return d.PayableCents - (d.DueCents - d.PaidCents)
}

// split takes the tax, the fine and the interest out of a row's amount, so that they never become credit.
func (r *recorder) split(receipt Receipt, row *store.AddReceiptsParams) {
	row.TaxCents, row.FineCents, row.InterestCents, row.FeeCents = receipt.tax, receipt.Late.Fine, receipt.Late.Interest, receipt.Fee
	row.AmountCents -= row.FineCents + row.InterestCents
	d := r.named[database.ZeroIfNull(row.Number)]
	switch taxes, found := r.taxes.On(calendar.DayOf(receipt.PaidAt)); {
	case receipt.Kind == Payment && d != nil:
		row.TaxCents = tariff.TaxPart(row.AmountCents, d.DueCents-d.PaidCents, taxLeft(d))
	case receipt.Kind == Deposit && found && !receipt.Untaxed && row.Holder == tariff.CarrierParty:
		row.TaxCents, row.Taxed = taxes.InTopUp(row.AmountCents), true
	}
	if receipt.Kind != CreditNote { // whose tax is waived, on top of its amount
		row.AmountCents -= row.TaxCents
	}
	if d != nil {
		left := taxLeft(d) - row.TaxCents
		d.PaidCents, d.TaxSettledCents = min(d.DueCents, d.PaidCents+row.AmountCents), d.TaxSettledCents+row.TaxCents
		d.PayableCents = d.DueCents - d.PaidCents + max(0, left)
	}
}

func (r *recorder) saveTaxes(ctx context.Context, tx *database.DB) error {
	var (
		numbers []string
		settled []int64
	)
	for _, d := range r.named {
		numbers, settled = append(numbers, d.Number), append(settled, int64(d.TaxSettledCents))
	}
	return store.New(tx).SettleTaxes(ctx, numbers, settled)
}
