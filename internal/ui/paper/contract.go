package paper

import (
	"context"
	"io"
	"strings"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/files"
	"tronco/internal/domain/sales"
	"tronco/internal/platform/database"
	"tronco/internal/platform/pdf"
	"tronco/internal/tariff"
	"tronco/internal/ui/locale"
)

// Contract is a sales.Printer. A contract is in Portuguese, whatever its reader's language.
func (p Printer) Contract(ctx context.Context, tx *database.DB, c sales.Paper) ([]byte, error) {
	p.DB, ctx = tx, locale.In(ctx, locale.Portuguese)
	w := writerOf(ctx)
	sheet := pdf.Sheet{
		Title: w.Say(text("Contract")), Number: c.Number, Parties: w.contractParties(c.Parties, c.Issuer, c.Registration),
		Figures: []pdf.Fact{w.fact("Drawn up on", c.DrawnOn)}, Tables: []pdf.Table{w.details("Terms", OfferTerms(c.Snapshot)), w.details("Prices", UnitPrices(c.Prices))},
	}
	clauses := wholesaleClauses
	if c.Offer.Wholesale == nil {
		clauses = serviceClauses
		sheet.Figures = append(sheet.Figures, w.fact("Plan", c.Plan.Name))
		estimate := w.parts(BillParts(c.First), w.fact("Total", c.First.Total))
		estimate.Title = w.Say(text("Estimate of a first whole month, with %s").With(Supposed(c.Offer.Use)))
		sheet.Tables = append(sheet.Tables, estimate)
	}
	for _, clause := range append(clauses(c), closingClauses(c)...) {
		if said := w.all(clause.paragraphs...); len(said) > 0 {
			sheet.Clauses = append(sheet.Clauses, pdf.Fact{Label: w.Say(clause.title), Value: strings.Join(said, "\n")})
		}
	}
	return p.print(ctx, sheet, c.Parties)
}

func (w writer) contractParties(parties billing.Parties, issuer tariff.Party, r sales.Registration) []pdf.Party {
	provider, _ := parties.Issuer(issuer)
	return []pdf.Party{
		w.party("Contracted party", provider),
		w.party("Contracting party", billing.Company{Name: r.LegalName, Document: r.Document, Address: r.Address}, text("Represented by %s, CPF %s").With(r.Signer.Name, r.Signer.Document)),
	}
}

func (w writer) details(title text, details []Detail) pdf.Table {
	table := pdf.Table{Columns: []pdf.Column{w.left(title, 1), {Weight: 2}}}
	for _, d := range details {
		if row := w.row(d.Label, d.Value); row.Cells[1] != "" {
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}

// BillParts words a quoted month.
func BillParts(bill sales.Bill) (parts []Part) {
	for _, line := range bill.Lines {
		parts = append(parts, LinePart(line, 0))
	}
	return parts
}

// Supposed says what calls a quote supposes.
func Supposed(use tariff.Use) any {
	return text("%s min to landlines and %s min to mobiles").With(use.LandlineMinutes, use.MobileMinutes)
}

var modeNames = map[tariff.Mode]text{tariff.CarrierInvoices: "The carrier invoices", tariff.ResellerInvoices: "The reseller invoices"}

// OfferTerms returns what a proposal and its contract agree on, but for the unit prices.
func OfferTerms(s sales.Snapshot) []Detail {
	o := s.Offer
	start := Detail{text("Starts"), text("Once it is signed")}
	if o.Starts != 0 {
		start.Value = text("On %s, or once it is signed if that is later").With(o.Starts)
	}
	if w := o.Wholesale; w != nil {
		return []Detail{{text("Tier"), text("Tier %s of %s").With(w.Tier, w.PriceVersion)}, {text("Monthly minimum"), w.Commitment}, {text("Who invoices the customers"), modeNames[w.Mode]}, start}
	}
	var numbers locale.List
	for _, number := range o.Numbers {
		numbers = append(numbers, number)
	}
	if lacking := o.Use.DIDs - int32(len(o.Numbers)); lacking > 0 {
		numbers = append(numbers, text("%s to be chosen or ported").With(lacking))
	}
	var discount any = o.Discount
	if o.DiscountMonths > 0 {
		discount = text("%s, for %s").With(o.Discount, locale.Count(o.DiscountMonths, "%s month", "%s months"))
	}
	return []Detail{
		{text("Package"), when(s.Plan.Kind == tariff.Package, s.Plan.Price)}, {text("Monthly minimum"), when(s.Plan.Commitment > 0, s.Plan.Commitment)}, {text("Includes"), Includes(s.Plan)},
		{text("Channels"), o.Use.Channels}, {text("Numbers"), numbers},
		{text("Payment"), map[customers.Payment]text{customers.Postpaid: "Postpaid", customers.Prepaid: "Prepaid"}[o.Payment]}, {text("Credit limit"), o.CreditLimit},
		{text("Activation fee"), when(o.Fee > 0, o.Fee)}, {text("Discount"), when(o.Discount > 0, discount)}, start,
	}
}

// Certificate is not a stored copy: it is made from the signature's record, so that the original keeps its hash.
const Certificate sales.Copy = "certificate"

// ContractCopy returns one of a contract's files, or its Certificate.
func (p Printer) ContractCopy(ctx context.Context, number string, which sales.Copy) (files.File, io.ReadCloser, error) {
	if which != Certificate {
		return sales.Desk{DB: p.DB, Files: p.Files}.OpenCopy(ctx, p.Actor, number, which)
	}
	c, parties, err := sales.SignedContract(ctx, p.DB, p.Actor, number)
	if err != nil {
		return files.File{}, nil, err
	}
	w := writerOf(ctx)
	printed, err := p.print(ctx, pdf.Sheet{
		Title: w.Say(text("Certificate of signature")), Number: c.Number, Parties: w.contractParties(parties, c.Issuer, c.Registration),
		Tables: []pdf.Table{w.details("Signature", Evidence(c.Agreement, c.Registration.Signer))},
	}, parties)
	file, content := AsFile(c.Number+"-certificado", printed)
	return file, content, err
}

// Evidence returns what is known of a signature.
func Evidence(c sales.Agreement, signer sales.Person) []Detail {
	how := map[sales.Method]any{
		sales.ByCode: text("A one-time code, mailed to %s").With(signer.Email), sales.ByDocuSeal: "DocuSeal", sales.ByInbox: text("The carrier's own signing system"),
	}[c.Method]
	if c.CodeHandedBy != "" {
		how = text("A one-time code, handed over by %s").With(c.CodeHandedBy)
	}
	return []Detail{
		{text("Signer"), locale.List{signer.Name, signer.Document, signer.Email}}, {text("Signed at"), c.SignedAt}, {text("From the address"), c.SignedFrom},
		{text("Signed with"), how}, {text("SHA-256 of the original"), c.SHA256},
	}
}
