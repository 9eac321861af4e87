// Package billing owns documents, the money that pays them, and what the carrier and each reseller owe one another.
package billing

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/customers"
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

// draft is a document about to be issued.
type draft struct {
	customers.Ref
	tariff.Bill
	kind      Type
	month     calendar.Month
	cost      money.Cents
	reference string
	lines     []tariff.Line
}

func newDraft(ref customers.Ref, kind Type, month calendar.Month, charged money.Cents) *draft {
	payee := tariff.CarrierParty
	if kind == Statement {
		payee = tariff.ResellerParty
	}
	return &draft{Ref: ref, kind: kind, month: month, Bill: tariff.Bill{At: month.End(), Payee: payee, Charged: charged, Unissued: true}}
}

// number gives the drafts the next numbers of their series. The series stays locked until the transaction ends.
func number(ctx context.Context, tx *database.DB, drafts []*draft) error {
	bySeries := map[string][]*draft{}
	for _, d := range drafts {
		bySeries[d.kind.series()] = append(bySeries[d.kind.series()], d)
	}
	for _, prefix := range slices.Sorted(maps.Keys(bySeries)) {
		count := int64(len(bySeries[prefix]))
		last, err := store.New(tx).TakeNumbers(ctx, prefix, count)
		if err != nil {
			return err
		}
		for i, d := range bySeries[prefix] {
			d.Number = fmt.Sprintf("%s-%06d", prefix, last-count+1+int64(i))
		}
	}
	return nil
}

// storeDrafts stores drafts that have been numbered and settled.
func storeDrafts(ctx context.Context, tx *database.DB, directory *customers.Directory, drafts []*draft) error {
	var (
		documents []store.AddDocumentsParams
		lines     []store.AddLinesParams
	)
	for _, d := range drafts {
		payer := directory.Payer(d.Ref)
		documents = append(documents, store.AddDocumentsParams{
			ResellerID: d.ResellerID, SubscriptionID: database.NullIfZero(d.SubscriptionID), Number: d.Number, Type: string(d.kind),
			Payee: d.Payee, Month: d.month, DatedAt: d.At, PayerName: payer.LegalName, PayerDocument: payer.Document, Reference: d.reference,
			ChargedCents: d.Charged, CostCents: d.cost, PrepaidCents: d.Prepaid,
			CreditCents: d.Paid, PaidCents: d.Paid, PaidAt: database.NullIfZero(d.PaidAt), CrossedCents: d.Crossed,
		})
		for i, line := range d.lines {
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
	return nil
}

func accountOf(document *store.BillingDocument) customers.Ref {
	return customers.Ref{ResellerID: document.ResellerID, SubscriptionID: document.Account}
}

func billOf(document *store.BillingDocument) *tariff.Bill {
	return &tariff.Bill{
		Number: document.Number, At: document.DatedAt, Payee: document.Payee, Charged: document.ChargedCents, Prepaid: document.PrepaidCents,
		Payment: tariff.Payment{Paid: document.PaidCents, PaidAt: database.ZeroIfNull(document.PaidAt), Crossed: document.CrossedCents},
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
