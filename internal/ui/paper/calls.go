package paper

import (
	"context"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/listing"
	"tronco/internal/platform/pdf"
	"tronco/internal/ui/locale"
)

// MaxCalls is the most that a listing has. It comes to some four hundred pages, which are laid out in memory.
const MaxCalls = 20_000

// addCalls lists the month's calls after the document.
func (p Printer) addCalls(ctx context.Context, sheet *pdf.Sheet, d billing.ListedDocument) error {
	calls, err := rating.CallList.Page(ctx, p.DB, p.Actor, listing.Request{
		Filters: map[string]string{"reseller": d.Reseller, "subscription": d.Subscription, "month": d.Month.String()}, Limit: MaxCalls,
	})
	if err != nil {
		return err
	}
	w := writerOf(ctx)
	if len(calls.Items) == 0 {
		sheet.Notes = append(sheet.Notes, w.Say(text("There were no calls in %s.").With(d.Month)))
		return nil
	}
	sheet.Notes = append(sheet.Notes, w.Say(text("The listing has the month's calls as they stand today. Any that came in or changed after the close are billed later, as an adjustment.")))
	sheet.Annex = &pdf.Table{Title: w.Say(text("Calls of %s").With(d.Month)), Columns: []pdf.Column{
		w.left("When", 1.3), w.left("Number called", 1.4), w.left("Destination", 1.3), w.right("Length", 0.8), w.right("Billed", 1.1), w.right("Included", 0.8), w.right("Amount", 1.1),
	}}
	if calls.Next != "" {
		cut := w.Say(text("Only the first %s calls are listed. The portal exports them all.").With(MaxCalls))
		sheet.Notes, sheet.Annex.Title = append(sheet.Notes, cut), sheet.Annex.Title+"\n"+cut
	}
	for _, c := range calls.Items {
		sheet.Annex.Rows = append(sheet.Annex.Rows, w.row(
			c.StartedAt, locale.Phone(c.Number), DestinationName(c.Destination), locale.Seconds(c.Seconds), locale.Seconds(c.Billed), locale.Seconds(c.Included), c.Sell))
	}
	return nil
}
