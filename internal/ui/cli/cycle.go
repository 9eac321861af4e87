package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"tronco/internal/domain/billing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/workflow/closing"
	"tronco/internal/workflow/monthly"
)

func (s *session) cycleCommand() *cobra.Command {
	return group("cycle", "Close months, and report on them", s.closeCommand(), s.reportCommand(), s.statusCommand(), s.approveCommand())
}

func (s *session) statusCommand() *cobra.Command {
	return command("status", "Show where the server's monthly run stands", 0, 0, s.migrated(func(ctx context.Context, _ []string) error {
		status, err := monthly.StatusOf(ctx, s.DB, s.actor)
		if err != nil {
			return err
		}
		return s.show(status, func() {
			if status.Month == 0 {
				s.say("No reseller has a contract, so there is no month to run.")
				return
			}
			s.say("The run of %s starts at %s, under tronco serve.", status.Month, localTime(status.StartsAt))
			for _, done := range status.Done {
				s.say("%s: done at %s by %s", done.Phase, localTime(done.At), done.By)
				if d := done.Draft; d != nil {
					s.say("  %s for R$ %s, at a cost of R$ %s; R$ %s in payouts; %s held",
						plural(d.Documents, "document"), d.Charged.Reais(), d.Cost.Reais(), d.Payouts.Reais(), plural(d.HeldCalls, "call"))
				}
			}
			if status.Waiting {
				s.say("It waits for: tronco cycle approve %s", status.Month)
			}
		})
	}))
}

func (s *session) approveCommand() *cobra.Command {
	return command("approve YYYY-MM", "Let the server's monthly run close a month", 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		month, err := calendar.ParseMonth(args[0])
		if err != nil {
			return err
		}
		if err := monthly.Approve(ctx, s.DB, s.actor, month); err != nil {
			return err
		}
		return s.show(map[string]any{"approved": month}, func() { s.say("Approved. The server closes %s in a few seconds.", month) })
	}))
}

func (s *session) closeCommand() *cobra.Command {
	return command("close YYYY-MM", "Issue a month's documents and settle with the resellers", 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		month, err := calendar.ParseMonth(args[0])
		if err != nil {
			return err
		}
		closed, err := closing.Close(ctx, s.DB, s.actor, s.Now(), month)
		if err != nil {
			return err
		}
		report, err := billing.ReportOf(ctx, s.DB, s.actor, month, billing.ReportOptions{Lines: s.asJSON})
		if err != nil {
			return err
		}
		return s.show(report, func() {
			if closed {
				s.say("Closed %s. Amounts are in R$.", month)
			} else {
				s.say("%s was already closed, so nothing changed. Amounts are in R$.", month)
			}
			s.showTotals(report)
			s.showSettlement(report)
			s.say("\nTo see each document: tronco cycle report %s", month)
		})
	}))
}

func (s *session) reportCommand() *cobra.Command {
	var options billing.ReportOptions
	cmd := command("report YYYY-MM", "Show the record of a month's close", 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		month, err := calendar.ParseMonth(args[0])
		if err != nil {
			return err
		}
		options.Lines = options.Lines || s.asJSON
		report, err := billing.ReportOf(ctx, s.DB, s.actor, month, options)
		if err != nil {
			return err
		}
		return s.show(report, func() {
			s.say("%s, closed at %s. Amounts are in R$.", month, localTime(report.ClosedAt))
			for _, documents := range byReseller(report.Documents) {
				s.showDocuments(documents, options.Lines)
			}
			s.showSettlement(report)
		})
	}))
	cmd.Flags().StringVar(&options.Reseller, "reseller", "", "only this reseller")
	cmd.Flags().BoolVar(&options.Lines, "lines", false, "show each document's lines")
	return cmd
}

// byReseller cuts a report's documents, which are in order of name, into those of each reseller.
func byReseller(documents []billing.Document) (groups [][]billing.Document) {
	start := 0
	for i := range documents {
		if i+1 == len(documents) || documents[i+1].Reseller != documents[i].Reseller {
			groups, start = append(groups, documents[start:i+1]), i+1
		}
	}
	return groups
}

var amountHeadings = []string{">Charged", ">Cost", ">Margin", ">Prepaid", ">Due"}

// amounts returns the cells under amountHeadings for the sum of some documents.
func amounts(documents ...billing.Document) []any {
	var charged, cost, prepaid, due money.Cents
	for _, d := range documents {
		charged, cost, prepaid, due = charged+d.Charged, cost+d.Cost, prepaid+d.Prepaid, due+d.Due
	}
	return []any{charged.Reais(), cost.Reais(), (charged - cost).Reais(), prepaid.Reais(), due.Reais()}
}

func (s *session) showTotals(report *billing.Report) {
	g := newGrid(append([]string{"Reseller", ">Documents"}, amountHeadings...)...)
	for _, documents := range byReseller(report.Documents) {
		g.row(append([]any{documents[0].Reseller, count(len(documents))}, amounts(documents...)...)...)
	}
	g.AppendFooter(append([]any{"Total", count(len(report.Documents))}, amounts(report.Documents...)...))
	s.print("Customers' invoices and statements", g)
}

func (s *session) showDocuments(documents []billing.Document, withLines bool) {
	g := newGrid(append([]string{"Number", "Subscription", "Customer"}, amountHeadings...)...)
	for _, d := range documents {
		g.row(append([]any{d.Number, d.Subscription, d.Customer}, amounts(d)...)...)
		for _, line := range d.Lines {
			g.row("", "  "+string(line.Kind), describeLine(line), line.Sell.Reais(), line.Cost.Reais())
		}
		if d.Credit > 0 && withLines {
			g.row("", "  credit", "already pays "+d.Credit.Reais()+" of what is due")
		}
	}
	g.AppendFooter(append([]any{"Total", "", ""}, amounts(documents...)...))
	s.print(documents[0].Reseller, g)
}

func describeLine(line billing.Line) string {
	price := money.Micros(line.UnitPrice).Reais()
	switch line.Kind {
	case tariff.AdjustmentLine:
		return "  for " + line.Month.String()
	case tariff.PackageLine:
		return fmt.Sprintf("  %d/%d of %s", line.Quantity, line.Per, price)
	case tariff.DIDLine, tariff.ChannelLine:
		return fmt.Sprintf("  %s of %s %s-days, at %s a month", count(line.Quantity), count(line.CostQuantity), line.Kind, price)
	case tariff.LandlineLine, tariff.MobileLine:
		return fmt.Sprintf("  %s of %s s, at %s a minute", count(line.Quantity), count(line.CostQuantity), price)
	default:
		return ""
	}
}

func (s *session) showSettlement(report *billing.Report) {
	g := newGrid("Number", "Reseller", ">Cost", ">Minimum", ">Adjustment", ">Charged", ">Paid by credit")
	for _, i := range report.ResellerInvoices {
		g.row(i.Number, i.Reseller, i.Cost.Reais(), i.Minimum.Reais(), i.Adjustment.Reais(), i.Charged.Reais(), i.Credit.Reais())
	}
	s.print("Invoices to resellers that invoice their own customers", g)

	g = newGrid("Reseller", ">Margin", ">Shortfall", ">Adjustment", ">Granted", ">Net", "Outcome")
	for _, p := range report.Payouts {
		outcome := map[tariff.PayoutStatus]string{
			tariff.PendingCommissionInvoice: "to be paid out", tariff.SettledZero: "nothing to pay", tariff.NettedToInvoice: "owes " + p.Number,
		}[p.Status]
		g.row(p.Reseller, p.Margin.Reais(), p.Shortfall.Reais(), p.Adjustment.Reais(), p.Granted.Reais(), p.Net.Reais(), outcome)
	}
	s.print("Payouts for "+(report.Month-1).String(), g)

	g = newGrid("Number", "Reseller", ">Charged")
	for _, d := range report.HeldFunds {
		g.row(d.Number, d.Reseller, d.Charged.Reais())
	}
	s.print("Invoices for customers' money that resellers hold for the carrier", g)

	if report.HeldCalls+report.LeakedCalls > 0 {
		s.say("")
	}
	if report.HeldCalls > 0 {
		s.say("Held at the close, and so not billed: %s. See: tronco cdr held", plural(report.HeldCalls, "call"))
	}
	if report.LeakedCalls > 0 {
		s.say("Leaked to paid destinations that have no price: %s, %s s.", plural(report.LeakedCalls, "call"), count(report.LeakedSeconds))
	}
}
