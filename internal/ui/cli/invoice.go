package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection"
	"tronco/internal/ui/locale"
	"tronco/internal/ui/paper"
)

func (s *session) invoiceCommand() *cobra.Command {
	return group("invoice", "Show an invoice or a statement, or print it", s.showInvoiceCommand(), s.pdfCommand())
}

func (s *session) printer() paper.Printer {
	return paper.Printer{DB: s.DB, Actor: s.actor, Now: s.Now()}
}

func (s *session) showInvoiceCommand() *cobra.Command {
	return command("show NUMBER", "Show a document, and how to pay it", 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		d, err := collection.DocumentOf(ctx, s.DB, s.actor, s.Now(), args[0])
		if err != nil {
			return err
		}
		parts, err := s.printer().DocumentParts(ctx, d)
		if err != nil {
			return err
		}
		return s.show(d, func() { s.showInvoice(d, parts) })
	}))
}

func (s *session) showInvoice(d collection.Document, parts []paper.Part) {
	say := locale.English.Say
	s.say("%s %s of %s, from %s to %s (%s).", say(paper.TypeName(d.Type)), d.Number, d.Month, d.Issuer.Name, d.PayerName, d.Name())
	s.say("Issued on %s, and due on %s. Amounts are in R$.", d.IssuedOn, d.DueDate)
	if d.Status != billing.Issued {
		s.say("It was %s: %s", d.Status, d.CancelReason)
	}
	g := newGrid("Item", ">Amount")
	for _, part := range parts {
		g.row(say(part.Label), part.Amount.Reais())
	}
	g.AppendSeparator()
	for _, step := range paper.Settlement(d.ListedDocument) {
		g.row(say(step.Label), step.Amount.Reais())
	}
	g.AppendFooter([]any{"Payable", d.Payable.Reais()})
	s.print("", g)
	if d.Fine+d.Interest > 0 {
		s.say("Paying today adds a fine of %s and interest of %s.", d.Fine.Reais(), d.Interest.Reais())
	}
	for _, way := range [][2]string{{"Pix", d.PixCode}, {"Boleto", d.BoletoLine}, {"Link", d.Link}} {
		if way[1] != "" {
			s.say("%s: %s", way[0], way[1])
		}
	}
}

func (s *session) pdfCommand() *cobra.Command {
	var (
		path      string
		withCalls bool
	)
	cmd := command("pdf NUMBER", "Write a document's PDF, in Portuguese", 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		store, err := s.OpenFiles(ctx)
		if err != nil {
			return err
		}
		printer := s.printer()
		printer.Files = store
		file, err := printer.Document(ctx, args[0], withCalls)
		if err = errors.Join(err, store.Close()); err != nil {
			return err
		}
		if err := os.WriteFile(path, file, 0o600); err != nil {
			return err
		}
		return s.show(map[string]any{"file": path, "bytes": len(file)}, func() { s.say("Wrote %s.", path) })
	}))
	cmd.Flags().StringVarP(&path, "output", "o", "", "the file to write")
	cmd.Flags().BoolVar(&withCalls, "calls", false, fmt.Sprintf("list the month's calls after it, up to %d", paper.MaxCalls))
	return required(cmd, "output")
}
