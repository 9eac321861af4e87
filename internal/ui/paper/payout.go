package paper

import (
	"context"

	"tronco/internal/domain/billing"
	"tronco/internal/platform/pdf"
	"tronco/internal/tariff"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
)

// Payout returns a payout's PDF.
func (p Printer) Payout(ctx context.Context, slug string, month calendar.Month) ([]byte, error) {
	payout, err := billing.PayoutList.One(ctx, p.DB, p.Actor, "payout", map[string]string{"reseller": slug, "month": month.String()})
	if err != nil {
		return nil, err
	}
	parts, err := p.PayoutParts(ctx, payout.Payout)
	if err != nil {
		return nil, err
	}
	lines, err := billing.PayoutLines.All(ctx, p.DB, p.Actor, map[string]string{"reseller": slug, "payout": month.String()})
	if err != nil {
		return nil, err
	}
	parties, err := billing.ResellerParties(ctx, p.DB, p.Actor, slug)
	if err != nil {
		return nil, err
	}
	w := writerOf(ctx)
	carrier, _ := parties.Issuer(tariff.CarrierParty)
	sheet := pdf.Sheet{
		Title: w.Say(text("Payout")), Number: w.Say(month),
		Parties: []pdf.Party{w.party("Carrier", carrier), w.party("Reseller", parties.Reseller)},
		Figures: []pdf.Fact{w.fact("Status", PayoutStatusName(payout.Status)), w.fact("Payout", payout.Net)},
		Tables:  []pdf.Table{w.parts(parts, w.fact("Total", payout.Net))},
		Notes:   w.all(payoutNotes(payout)...),
	}
	if len(lines) > 0 {
		sheet.Tables = append(sheet.Tables, w.payoutLines(lines))
	}
	return p.print(ctx, sheet, parties)
}

func (w writer) payoutLines(lines []billing.PayoutLine) pdf.Table {
	table := pdf.Table{Title: w.Say(text("The invoices that it counts")), Columns: []pdf.Column{
		w.left("Customer", 2.6), w.left("Number", 1), w.left("Month", 1.5), w.right("Total", 1.1), w.right("Cost", 1.1), w.right("Margin", 1.1),
	}}
	for _, l := range lines {
		row, note := w.row(l.CustomerName, l.Number, l.Month, l.Sell, l.Cost, l.Margin), locale.List{l.Subscription}
		if l.TakenBack {
			note = append(note, text("its payment was taken back"))
		} else if l.Month < l.Payout {
			note = append(note, text("counted under adjustments"))
		}
		row.Note = w.Say(note)
		table.Rows = append(table.Rows, row)
	}
	return table
}

func payoutNotes(p billing.ListedPayout) (notes []any) {
	if p.NegativeMargin != 0 {
		notes = append(notes, text("For information: the invoices that sold below cost have a margin of %s, which is already counted above.").With(p.NegativeMargin))
	}
	if p.Number != "" {
		notes = append(notes, text("It came out below zero, so the reseller pays invoice %s.").With(p.Number))
	}
	if p.CommissionNumber != "" {
		notes = append(notes, text("The reseller's commission invoice is %s.").With(p.CommissionNumber))
	}
	if p.Status == tariff.TransferredPayout {
		notes = append(notes, text("Transferred on %s, with the reference %s.").With(p.TransferredOn, p.TransferReference))
	}
	return notes
}
