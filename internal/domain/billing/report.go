package billing

import (
	"context"
	"slices"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Report is the record of a close. Later events do not change it.
type Report struct {
	rating.Cycle
	Documents        []Document        `json:"documents"`
	ResellerInvoices []ResellerInvoice `json:"reseller_invoices"`
	Payouts          []Payout          `json:"payouts"`
	// HeldFunds are invoices for money that a reseller collected and that paid the carrier's invoices.
	HeldFunds []Document `json:"held_funds,omitzero"`
}

// Document is an invoice or a statement.
type Document struct {
	Number string `json:"number"`
	customers.Name
	Customer string      `json:"customer"`
	Type     Type        `json:"type"`
	Lines    []Line      `json:"lines"`
	Charged  money.Cents `json:"charged_cents"`
	Cost     money.Cents `json:"cost_cents"`
	Prepaid  money.Cents `json:"prepaid_cents"`
	Due      money.Cents `json:"due_cents"`
	// Credit is the part of Due that was already paid when the document was issued.
	Credit money.Cents `json:"credit_cents"`
}

// Line is a document's line. Each amount is its unit price × its quantity ÷ Per.
type Line struct {
	Kind        tariff.LineKind `json:"kind"`
	Description string          `json:"description,omitzero"`
	// Month is set on a line that is for another month than its document.
	Month         calendar.Month `json:"month,omitzero"`
	From          calendar.Day   `json:"from"`
	Until         calendar.Day   `json:"until"`
	Sell          money.Cents    `json:"sell_cents"`
	Cost          money.Cents    `json:"cost_cents"`
	Quantity      int64          `json:"quantity"`
	UnitPrice     money.Rate     `json:"unit_price_cents"`
	CostQuantity  int64          `json:"cost_quantity"`
	CostUnitPrice money.Rate     `json:"cost_unit_price_cents"`
	Per           int64          `json:"per"`
}

// ResellerInvoice is what a reseller that invoices its own customers owes for a close.
type ResellerInvoice struct {
	Number     string      `json:"number"`
	Reseller   string      `json:"reseller"`
	Cost       money.Cents `json:"cost_cents"`
	Minimum    money.Cents `json:"minimum_cents"`
	Adjustment money.Cents `json:"adjustment_cents"`
	Charged    money.Cents `json:"charged_cents"`
	Credit     money.Cents `json:"credit_cents"`
}

// Payout is a reseller's margin for the month before the close.
type Payout struct {
	Reseller   string              `json:"reseller" sql:"r.slug"`
	Month      calendar.Month      `json:"month" sql:"t.month"`
	Margin     money.Cents         `json:"margin_cents" sql:"t.margin_cents"`
	Shortfall  money.Cents         `json:"shortfall_cents" sql:"t.shortfall_cents"`
	Adjustment money.Cents         `json:"adjustment_cents" sql:"t.adjustment_cents"`
	Granted    money.Cents         `json:"granted_cents" sql:"t.granted_cents"`
	Net        money.Cents         `json:"net_cents" sql:"t.net_cents"`
	Status     tariff.PayoutStatus `json:"status" sql:"t.status"`
	// Number is the invoice to the reseller, where the net is below zero.
	Number string `json:"number,omitzero" sql:"coalesce(t.number, '')"`
}

// ReportOptions say how much of a report is wanted.
type ReportOptions struct {
	// Reseller is a slug, or empty for all.
	Reseller string
	Lines    bool
}

// ReportOf returns the record of a month's close.
func ReportOf(ctx context.Context, db *database.DB, actor identity.Actor, month calendar.Month, options ReportOptions) (*Report, error) {
	if err := actor.Require(identity.ReadCosts); err != nil {
		return nil, err
	}
	return identity.Read(ctx, db, actor, identity.ReadCarrier, func(ctx context.Context, tx *database.DB) (*Report, error) {
		cycles, err := rating.Cycles(ctx, tx)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(cycles, func(cycle rating.Cycle) bool { return cycle.Month == month })
		if at < 0 {
			return nil, fault.NotFound.New("%s has not been closed", month)
		}
		r := reporter{Report: Report{Cycle: cycles[at], Documents: []Document{}, ResellerInvoices: []ResellerInvoice{}}}
		if r.directory, err = customers.LoadDirectory(ctx, tx); err != nil {
			return nil, err
		}
		if options.Reseller != "" {
			if r.only, err = r.directory.Find(customers.Name{Reseller: options.Reseller}); err != nil {
				return nil, err
			}
		}
		if err := r.addDocuments(ctx, store.New(tx), options.Lines); err != nil {
			return nil, err
		}
		filters := map[string]string{"month": (month - 1).String()}
		if options.Reseller != "" {
			filters["reseller"] = options.Reseller
		}
		payouts, err := PayoutList.All(ctx, tx, actor, filters)
		r.Payouts = make([]Payout, len(payouts))
		for i, p := range payouts {
			r.Payouts[i] = p.Payout
			r.Payouts[i].Status = tariff.Payout{Margin: p.Net}.Status() // as the close left it
		}
		return &r.Report, err
	})
}

type reporter struct {
	Report
	directory *customers.Directory
	only      customers.Ref
}

func (r *reporter) skips(resellerID int32) bool {
	return r.only.ResellerID != 0 && r.only.ResellerID != resellerID
}

func (r *reporter) addDocuments(ctx context.Context, queries *store.Queries, withLines bool) error {
	documents, err := queries.DocumentsOfClose(ctx, r.Month)
	if err != nil {
		return err
	}
	var rows []store.BillingDocumentLine
	if withLines {
		if rows, err = queries.LinesOfClose(ctx, r.Month); err != nil {
			return err
		}
	}
	wholesale, err := wholesaleByNumber(ctx, queries)
	if err != nil {
		return err
	}
	lines := linesByNumber(rows)
	for i := range documents {
		row := &documents[i]
		if r.skips(row.ResellerID) {
			continue
		}
		d := Document{
			Number: row.Number, Name: r.directory.Payer(accountOf(row)).Name, Customer: row.PayerName, Type: Type(row.Type),
			Lines: r.linesOf(lines[row.Number]), Charged: row.ChargedCents, Cost: row.CostCents,
			Prepaid: row.PrepaidCents, Due: row.DueCents, Credit: row.CreditCents,
		}
		switch d.Type {
		case Invoice, Statement:
			r.Documents = append(r.Documents, d)
		case Wholesale:
			w := wholesale[row.Number]
			r.ResellerInvoices = append(r.ResellerInvoices, ResellerInvoice{d.Number, d.Reseller, w.Cost, w.Minimum, w.Adjustment, d.Charged, d.Credit})
		case HeldFunds:
			r.HeldFunds = append(r.HeldFunds, d)
		default: // a shortfall is shown with its payout
		}
	}
	slices.SortStableFunc(r.Documents, func(a, b Document) int { return a.Compare(b.Name) })
	return nil
}

func (r *reporter) linesOf(lines []tariff.Line) []Line {
	shown := make([]Line, len(lines))
	for i, line := range lines {
		shown[i] = Line{
			Kind: line.Kind, Description: line.Description, From: line.Period.From, Until: line.Period.Until, Sell: line.Sell, Cost: line.Cost, Per: line.Per,
			Quantity: line.SellQuantity, UnitPrice: line.SellUnitPrice, CostQuantity: line.CostQuantity, CostUnitPrice: line.CostUnitPrice,
		}
		if line.Month != r.Month {
			shown[i].Month = line.Month
		}
	}
	return shown
}

func wholesaleByNumber(ctx context.Context, queries *store.Queries) (map[string]tariff.Wholesale, error) {
	rows, err := queries.WholesaleInvoices(ctx)
	byNumber := make(map[string]tariff.Wholesale, len(rows))
	for _, row := range rows {
		byNumber[row.Number] = tariff.Wholesale{Cost: row.CostCents, Minimum: row.MinimumCents, Adjustment: row.AdjustmentCents}
	}
	return byNumber, err
}

func payoutOf(row *store.BillingPayout) tariff.Payout {
	return tariff.Payout{Margin: row.MarginCents, Shortfall: row.ShortfallCents, Adjustment: row.AdjustmentCents, Granted: row.GrantedCents}
}
