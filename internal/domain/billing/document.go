// Package billing owns documents, the money that pays them, and what the carrier and each reseller owe one another.
package billing

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/pricing"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Type is a kind of document.
type Type string

// The types. The first two go to a subscription, the next three to a reseller, and the last to either.
const (
	Invoice     Type = "invoice"
	Statement   Type = "statement"
	Wholesale   Type = "wholesale"
	Shortfall   Type = "shortfall"
	HeldFunds   Type = "held_funds"
	OpeningDebt Type = "opening_debt"
)

func typeIn(mode tariff.Mode) Type {
	if mode == tariff.ResellerInvoices {
		return Statement
	}
	return Invoice
}

// series returns the prefix of the type's numbers. All of the carrier's invoices share one.
func (t Type) series() string {
	switch t {
	case Statement:
		return "STM"
	case OpeningDebt:
		return "OPN"
	default:
		return "INV"
	}
}

// IsTaxed reports whether documents of the type are sales of the carrier's, with tax and a fiscal note.
func (t Type) IsTaxed() bool { return t == Invoice || t == Wholesale || t == Shortfall }

// issuing is what decides a new document's due date and tax.
type issuing struct {
	dueDays map[int32]int32
	taxes   calendar.Timeline[tariff.Taxes]
}

func loadIssuing(ctx context.Context, tx *database.DB) (i issuing, err error) {
	rows, err := store.New(tx).DueDays(ctx)
	if err != nil {
		return i, err
	}
	i.dueDays = map[int32]int32{}
	for _, row := range rows {
		i.dueDays[row.ResellerID] = row.DueDay
	}
	i.taxes, err = pricing.LoadTaxes(ctx, tx)
	return i, err
}

// taxOn returns the tax that goes on top of some amount of a document.
func (i issuing) taxOn(kind Type, issued calendar.Day, lines []tariff.Line, amount money.Cents) money.Cents {
	if taxes, found := i.taxes.On(issued); found && kind.IsTaxed() {
		return taxes.OnTop(tariff.Sales(lines, amount)...)
	}
	return 0
}

// revenue gathers lines for the table that reports read.
type revenue struct{ store.AddRevenueParams }

func (r *revenue) add(ref customers.Ref, line tariff.Line) {
	r.Resellers, r.Subscriptions, r.Months = append(r.Resellers, ref.ResellerID), append(r.Subscriptions, ref.SubscriptionID), append(r.Months, line.Month.First())
	r.Versions, r.Sells, r.Costs = append(r.Versions, line.PlanVersionID), append(r.Sells, int64(line.Sell)), append(r.Costs, int64(line.Cost))
}

// draft is a document about to be issued.
type draft struct {
	customers.Ref
	tariff.Bill
	kind      Type
	month     calendar.Month
	cost      money.Cents
	reference string
	lines     []tariff.Line
	dueDate   calendar.Day
}

func (d *draft) issuedOn() calendar.Day { return (d.month + 1).First() }

func newDraft(ref customers.Ref, kind Type, month calendar.Month, charged money.Cents) *draft {
	payee := tariff.CarrierParty
	if kind == Statement {
		payee = tariff.ResellerParty
	}
	return &draft{Ref: ref, kind: kind, month: month, Bill: tariff.Bill{At: month.End(), Payee: payee, Charged: charged, Unissued: true}}
}

// number gives the drafts their due dates, their tax rates and the next numbers of their series. The series stays locked until the transaction ends.
func number(ctx context.Context, tx *database.DB, drafts []*draft) error {
	rules, err := loadIssuing(ctx, tx)
	if err != nil {
		return err
	}
	bySeries := map[string][]*draft{}
	for _, d := range drafts {
		d.dueDate = tariff.DueDate(d.issuedOn(), rules.dueDays[d.ResellerID])
		d.TaxOn = func(due money.Cents) money.Cents { return rules.taxOn(d.kind, d.issuedOn(), d.lines, due) }
		bySeries[d.kind.series()] = append(bySeries[d.kind.series()], d)
	}
	for _, prefix := range slices.Sorted(maps.Keys(bySeries)) {
		numbers, err := takeNumbers(ctx, tx, prefix, len(bySeries[prefix]))
		if err != nil {
			return err
		}
		for i, d := range bySeries[prefix] {
			d.Number = numbers[i]
		}
	}
	return nil
}

func takeNumbers(ctx context.Context, tx *database.DB, prefix string, count int) ([]string, error) {
	last, err := store.New(tx).TakeNumbers(ctx, prefix, int64(count))
	numbers := make([]string, count)
	for i := range numbers {
		numbers[i] = fmt.Sprintf("%s-%06d", prefix, int(last)-count+1+i)
	}
	return numbers, err
}

// storeDrafts stores drafts that have been numbered and settled.
func storeDrafts(ctx context.Context, tx *database.DB, directory *customers.Directory, drafts []*draft) error {
	var (
		documents []store.AddDocumentsParams
		lines     []store.AddLinesParams
		billed    revenue
	)
	for _, d := range drafts {
		payer := directory.Payer(d.Ref)
		documents = append(documents, store.AddDocumentsParams{
			ResellerID: d.ResellerID, SubscriptionID: database.NullIfZero(d.SubscriptionID), Number: d.Number, Type: string(d.kind),
			Payee: d.Payee, Month: d.month, DatedAt: d.At, PayerName: payer.LegalName, PayerDocument: payer.Document, Reference: d.reference,
			ChargedCents: d.Charged, CostCents: d.cost, PrepaidCents: d.Prepaid,
			CreditCents: d.Paid, PaidCents: d.Paid, CoveredCents: d.Covered, PaidAt: database.NullIfZero(d.PaidAt), CrossedCents: d.Crossed,
			IssuedOn: d.issuedOn(), DueDate: d.dueDate, TaxCents: d.Tax, PrepaidTaxCents: d.PrepaidTax, TaxSettledCents: d.TaxPaid, FirstNumber: d.Number,
		})
		for i, line := range d.lines {
			billed.add(d.Ref, line)
			lines = append(lines, store.AddLinesParams{
				ResellerID: d.ResellerID, SubscriptionID: d.SubscriptionID, Number: d.Number, Position: int32(i + 1),
				Kind: line.Kind, Month: line.Month, ValidFrom: line.Period.From, ValidUntil: line.Period.Until,
				PlanVersionID: database.NullIfZero(line.PlanVersionID), SellCents: line.Sell, CostCents: line.Cost,
				SellQuantity: line.SellQuantity, SellUnitPrice: line.SellUnitPrice,
				CostQuantity: line.CostQuantity, CostUnitPrice: line.CostUnitPrice, Per: line.Per, Description: line.Description,
			})
		}
	}
	if _, err := store.New(tx).AddDocuments(ctx, documents); err != nil {
		return fmt.Errorf("storing documents: %w", err)
	}
	if _, err := store.New(tx).AddLines(ctx, lines); err != nil {
		return fmt.Errorf("storing lines: %w", err)
	}
	return store.New(tx).AddRevenue(ctx, billed.AddRevenueParams)
}

func accountOf(document *store.BillingDocument) customers.Ref {
	return customers.Ref{ResellerID: document.ResellerID, SubscriptionID: document.Account}
}

func billOf(document *store.BillingDocument) *tariff.Bill {
	return &tariff.Bill{
		Number: document.FirstNumber, At: document.DatedAt, Payee: document.Payee, Charged: document.ChargedCents, Prepaid: document.PrepaidCents, Tax: document.TaxCents, PrepaidTax: document.PrepaidTaxCents,
		Payment: tariff.Payment{Paid: document.PaidCents, TaxPaid: document.TaxSettledCents, PaidAt: database.ZeroIfNull(document.PaidAt), Crossed: document.CrossedCents, Covered: document.CoveredCents, Unfunded: document.UnfundedCents},
	}
}

func lineOf(row *store.BillingDocumentLine) tariff.Line {
	return tariff.Line{
		Kind: row.Kind, Month: row.Month, Period: calendar.Period{From: row.ValidFrom, Until: row.ValidUntil},
		PlanVersionID: database.ZeroIfNull(row.PlanVersionID), Amounts: tariff.Amounts{Sell: row.SellCents, Cost: row.CostCents},
		SellQuantity: row.SellQuantity, SellUnitPrice: row.SellUnitPrice,
		CostQuantity: row.CostQuantity, CostUnitPrice: row.CostUnitPrice, Per: row.Per, Description: row.Description,
	}
}

func linesByNumber(rows []store.BillingDocumentLine) map[string][]tariff.Line {
	lines := map[string][]tariff.Line{}
	for i := range rows {
		lines[rows[i].Number] = append(lines[rows[i].Number], lineOf(&rows[i]))
	}
	return lines
}
