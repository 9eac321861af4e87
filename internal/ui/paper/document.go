package paper

import (
	"context"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/pdf"
	"tronco/internal/value/calendar"
	"tronco/internal/value/taxid"
)

// Document returns an invoice's or a statement's PDF, which is the same whoever prints it.
// One that bills no calls has no listing of them.
func (p Printer) Document(ctx context.Context, number string, withCalls bool) ([]byte, error) {
	_, file, err := p.DocumentAndPDF(ctx, number, withCalls)
	return file, err
}

// DocumentAndPDF also returns what was printed, so that a message about it says the same.
func (p Printer) DocumentAndPDF(ctx context.Context, number string, withCalls bool) (d collection.Document, file []byte, err error) {
	sheet, err := identity.Read(ctx, p.DB, p.Actor, identity.ReadBilling, func(ctx context.Context, tx *database.DB) (sheet pdf.Sheet, err error) {
		p := p
		p.DB = tx
		if d, err = collection.DocumentOf(ctx, tx, p.Actor, p.Now, number); err != nil {
			return sheet, err
		}
		if sheet, err = p.documentSheet(ctx, d); err == nil && withCalls && hasLines(d) {
			err = p.addCalls(ctx, &sheet, d.ListedDocument)
		}
		return sheet, err
	})
	if err == nil {
		file, err = p.print(ctx, sheet, d.Parties)
	}
	return d, file, err
}

func hasLines(d collection.Document) bool {
	return d.Type == billing.Invoice || d.Type == billing.Statement
}

func (p Printer) documentSheet(ctx context.Context, d collection.Document) (pdf.Sheet, error) {
	parts, err := p.DocumentParts(ctx, d)
	if err != nil {
		return pdf.Sheet{}, err
	}
	corrections, err := p.corrections(ctx, d.ListedDocument)
	w, payer := writerOf(ctx), d.Parties.Payer.Company
	payer.Name, payer.Document = d.PayerName, taxid.ID(d.PayerDocument)
	var subscription any
	if d.Subscription != "" {
		subscription = text("Subscription: %s").With(d.Subscription)
	}
	return pdf.Sheet{
		Title: w.Say(TypeName(d.Type)), Number: d.Number, Stamp: w.Say(stamp(d.ListedDocument)),
		Parties: []pdf.Party{w.party("Issuer", d.Issuer), w.party("Payer", payer, subscription)},
		Figures: []pdf.Fact{w.fact("Month", d.Month), w.fact("Issued on", d.IssuedOn), w.fact("Due date", d.DueDate), w.fact("Amount payable", d.Payable)},
		Tables:  []pdf.Table{w.parts(parts, w.totals(d.ListedDocument)...)},
		Payment: w.payment(d.HowToPay),
		Notes:   w.all(append(corrections, lateTerms(d, calendar.DayOf(p.Now))...)...),
	}, err
}

// DocumentParts returns what a document charges for, as its payer is shown it.
func (p Printer) DocumentParts(ctx context.Context, d collection.Document) (parts []Part, err error) {
	if d.Type == billing.Wholesale {
		return p.WholesaleParts(ctx, d.ListedDocument)
	}
	if !hasLines(d) {
		return []Part{{TypeName(d.Type), Explanation(d.ListedDocument), d.Charged}}, nil
	}
	for _, line := range d.Lines {
		if line.Sell != 0 { // the others are there for their cost
			parts = append(parts, LinePart(line.ShownLine, d.Month))
		}
	}
	return parts, nil
}

// Settlement returns the steps from a document's total to what is payable, which is their sum.
func Settlement(d billing.ListedDocument) []Part {
	settled := text("Payments and credits")
	if d.Status == billing.Reissued {
		settled = "Moved to the new document"
	}
	return withoutZeros(
		Part{text("Total"), nil, d.Charged},
		Part{text("Paid from the wallet"), nil, -d.Prepaid},
		Part{text("Left as credit"), nil, d.Due - (d.Charged - d.Prepaid)},
		Part{text("IBS and CBS"), nil, d.Tax},
		Part{text("Deposit taken back, with any tax"), nil, d.Unfunded},
		Part{settled, nil, d.Payable - d.Due - d.Tax - d.Unfunded})
}

func (w writer) totals(d billing.ListedDocument) (totals []pdf.Fact) {
	for _, step := range Settlement(d) {
		totals = append(totals, pdf.Fact{Label: w.Say(step.Label), Value: w.Say(step.Amount)})
	}
	return append(totals, w.fact("Amount payable", d.Payable))
}

func stamp(d billing.ListedDocument) any {
	switch {
	case d.Status == billing.Cancelled:
		return text("Document cancelled")
	case d.Status == billing.Reissued:
		return text("Document reissued")
	case d.Charged <= 0:
		return text("Nothing to pay")
	case d.Payable == 0:
		return text("Paid")
	}
	return nil
}

// corrections tells of a document's reissue and its credit notes. Their reasons are for staff, and are left out.
func (p Printer) corrections(ctx context.Context, d billing.ListedDocument) (notes []any, err error) {
	if d.Status == billing.Reissued {
		fresh, err := billing.DocumentList.One(ctx, p.DB, p.Actor, "document", map[string]string{"replaces": d.Number})
		return []any{text("Do not pay this document: %s takes its place.").With(fresh.Number)}, err
	}
	if d.FirstNumber != d.Number {
		notes = append(notes, text("This document takes the place of %s.").With(d.FirstNumber))
	}
	if d.Payable > 0 && d.Payable == d.Due+d.Tax { // a credit note would have taken something off
		return notes, nil
	}
	credits, err := billing.ReceiptList.All(ctx, p.DB, p.Actor, map[string]string{"number": d.Number, "kind": string(billing.CreditNote)})
	for _, credit := range credits {
		notes = append(notes, text("Credit note %s, of %s: %s.").With(credit.Reference, calendar.DayOf(credit.PaidAt), credit.Whole()))
	}
	return notes, err
}

func (w writer) payment(how collection.HowToPay) *pdf.Payment {
	if how == (collection.HowToPay{}) {
		return nil
	}
	return &pdf.Payment{
		Title: w.Say(text("How to pay")), Pix: w.fact("Scan the QR code in your bank's app, or copy this Pix code:", how.PixCode),
		Boleto: w.fact("Boleto", how.BoletoLine), Barcode: how.Barcode, Link: w.fact("Payment page", how.Link),
	}
}

func lateTerms(d collection.Document, today calendar.Day) (notes []any) {
	if terms := d.Parties.Settings.Dunning; d.Payable > 0 && terms.Fine+terms.Interest > 0 {
		notes = append(notes, text("After the due date there is a fine of %s, and interest of %s a month, counted by the day.").With(terms.Fine, terms.Interest))
	}
	if d.Fine+d.Interest > 0 {
		notes = append(notes, text("On %s the fine is %s and the interest %s. The amount payable above has neither.").With(today, d.Fine, d.Interest))
	}
	return notes
}
