package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"tronco/internal/connector/paymentfile"
	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/platform/table"
	"tronco/internal/value/money"
	"tronco/internal/workflow/apply"
)

func (s *session) paymentCommand() *cobra.Command {
	importing := command("import [FILE...]", "Record a table of payments", 0, -1, s.migrated(func(ctx context.Context, paths []string) error {
		return s.withFiles(paths, func(files []*table.File) error { return s.importPayments(ctx, files) })
	}))
	importing.Long = `Record a table of payments with the columns amount_cents, paid_at and reference. An invoice is named by
reseller, subscription and month, or by its number in a column invoice. A payment that is already recorded
changes nothing. Rows that are refused are listed, the others go on, and the exit status is then 1.`
	refund := s.receiptCommand("refund RESELLER[/SUBSCRIPTION]", "Record that credit, or a wallet's money, was paid back", &billing.Receipt{Kind: billing.Refund})
	return group("payment", "Record payments and refunds, and see what is unpaid", importing, s.openCommand(), refund)
}

func (s *session) openCommand() *cobra.Command {
	return command("open", "List the documents that are not paid in full", 0, 0, s.migrated(func(ctx context.Context, _ []string) error {
		open, err := billing.DocumentList.All(ctx, s.DB, s.actor, map[string]string{"open": "true"})
		if err != nil {
			return err
		}
		slices.SortStableFunc(open, func(a, b billing.ListedDocument) int {
			return cmp.Or(cmp.Compare(a.Month, b.Month), a.IssuedAt.Compare(b.IssuedAt))
		})
		return s.show(open, func() {
			var total money.Cents
			g := newGrid("Number", "Account", "Type", "Month", "Due on", ">Due", ">Tax", ">Paid", ">Payable")
			for _, d := range open {
				total += d.Payable
				g.row(d.Number, d.Name(), d.Type, d.Month, d.DueDate, d.Due.Reais(), d.Tax.Reais(), (d.Due + d.Tax - d.Payable).Reais(), d.Payable.Reais())
			}
			s.print("", g)
			s.say("R$ %s is open, in %s.", total.Reais(), plural(len(open), "document"))
		})
	}))
}

type paymentResult struct {
	paymentfile.Counts
	Rejections []rejection `json:"rejections,omitzero"`
}

func (s *session) importPayments(ctx context.Context, files []*table.File) error {
	read := make([]*paymentfile.File, len(files))
	for i, file := range files {
		var err error
		if read[i], err = paymentfile.Read(file); err != nil {
			return fmt.Errorf("%s: %w; nothing was stored", file.Name, err)
		}
	}
	var result paymentResult
	for i, file := range read {
		recorded, err := file.Record(ctx, s.DB, s.actor, s.Now())
		if err != nil {
			return fmt.Errorf("%s: %w", files[i].Name, err)
		}
		result.Counts = result.Plus(recorded.Counts)
		for _, f := range recorded.Rejections {
			result.Rejections = s.reject(result.Rejections, files[i].Name, f)
		}
	}
	err := s.show(result, func() {
		g := newGrid(">Read", ">Recorded", ">Duplicate", ">Rejected", ">Recorded in R$")
		g.row(count(result.Read), count(result.Recorded), count(result.Duplicate), count(result.Rejected), result.Amount.Reais())
		s.print("", g)
	})
	if err != nil || result.Rejected == 0 {
		return err
	}
	return fmt.Errorf("%s could not be recorded; the others were", plural(result.Rejected, "row"))
}

// receiptCommand records one receipt, which starts as given and takes the rest from the flags.
func (s *session) receiptCommand(usage, summary string, receipt *billing.Receipt) *cobra.Command {
	var (
		amount string
		paidAt apply.Instant
	)
	cmd := command(usage, summary, 1, 1, s.migrated(func(ctx context.Context, args []string) (err error) {
		if receipt.Amount, err = money.ParseCents(amount); err != nil {
			return err
		}
		receipt.PaidAt = time.Time(paidAt)
		repeated, err := billing.RecordFor(ctx, s.DB, s.actor, s.Now(), customers.ParseName(args[0]), receipt)
		if err != nil {
			return err
		}
		return s.show(map[string]any{"reference": receipt.Reference, "recorded": !repeated}, func() {
			if repeated {
				s.say("%s was already recorded, so nothing changed.", receipt.Reference)
			} else {
				s.say("Recorded %s: R$ %s for %s.", receipt.Reference, receipt.Amount.Reais(), args[0])
			}
		})
	}))
	cmd.Flags().StringVar(&amount, "amount-cents", "", "the amount, in cents")
	cmd.Flags().StringVar(&receipt.Reference, "reference", "", "identifies it, so that the same command again changes nothing")
	if receipt.Kind == billing.Deposit {
		cmd.Flags().Func("paid-at", "when it was paid, such as 2026-10-31 or 2026-10-31T10:00:00-03:00 (default now)",
			func(text string) error { return paidAt.UnmarshalText([]byte(text)) })
		return required(cmd, "amount-cents", "reference")
	}
	cmd.Flags().StringVar(&receipt.Reason, "reason", "", "why, for the audit log")
	return required(cmd, "amount-cents", "reason")
}
