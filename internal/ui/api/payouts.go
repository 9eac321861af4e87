package api

import (
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/ui/locale"
	"tronco/internal/ui/paper"
	"tronco/internal/value/calendar"
)

// PayoutPath names a payout.
type PayoutPath struct {
	ResellerPath
	Text  string `path:"payout" doc:"Its month, such as 2026-09."`
	Month calendar.Month
}

// Resolve reads the month, which huma would take for a number.
func (p *PayoutPath) Resolve(huma.Context) []error {
	if err := p.Month.UnmarshalText([]byte(p.Text)); err != nil {
		return []error{&huma.ErrorDetail{Location: "path.payout", Message: err.Error()}}
	}
	return nil
}

type (
	printingPayout struct {
		PayoutPath
		Printing
	}
	sendingCommission struct {
		PayoutPath
		Number string `query:"invoice" doc:"The number of the reseller's own invoice. It is required."`
		Name   string `query:"name" doc:"What to call the file when it is downloaded."`
	}
	checkingCommission struct {
		PayoutPath
		Body struct {
			Objection string `json:"objection,omitzero" doc:"With one, the invoice is sent back. With none, the payout is approved."`
		}
	}
	transferring struct {
		PayoutPath
		Body struct {
			Day       calendar.Day `json:"transferred_on"`
			Reference string       `json:"reference" doc:"The bank's."`
		}
	}
)

func (a *api) payouts() {
	const at = "/resellers/{reseller}/payouts/{payout}"
	list(a, "standings", "List the figures behind payouts and wholesale invoices", billing.StandingList)
	listAndExport(a, "payouts", "List resellers' payouts", billing.PayoutList)
	listAndExport(a, "payout-lines", "List each invoice's and credit note's part in a payout", billing.PayoutLines)
	add(a, route{pattern: "GET " + at, id: "get-payout", summary: "Show a month's payout", need: identity.ReadCosts},
		func(ctx context.Context, c *request, in *PayoutPath) (billing.ListedPayout, error) {
			return billing.PayoutList.One(ctx, c.db, c.actor, "payout", map[string]string{"reseller": in.Reseller, "month": in.Month.String()})
		})
	download(a, route{pattern: "GET " + at + "/pdf", id: "print-payout", summary: "Download a payout as a PDF", need: identity.ReadCosts}, pdfType,
		func(ctx context.Context, c *request, in *printingPayout) (files.File, io.ReadCloser, error) {
			printed, err := a.printer(c).Payout(locale.In(ctx, in.Language), in.Reseller, in.Month)
			file, content := paper.AsFile(in.Reseller+"-"+in.Month.String(), printed)
			return file, content, err
		})
	add(a, route{
		pattern: "POST " + at + "/commission-invoice", id: "send-commission-invoice", summary: "Give a payout the reseller's own invoice for it", need: identity.RecordMoney,
		description: "It is a PDF, a PNG or a JPEG, and takes the place of one that has not been checked.",
		upload:      &upload{files.MaxBytes, map[string]*huma.Schema{anyType: binary}},
	}, func(ctx context.Context, c *request, in *sendingCommission) (none, error) {
		return none{}, billing.SendCommissionInvoice(ctx, c.db, a.Files, c.actor, in.Reseller, in.Month, in.Number, files.Upload{Name: in.Name, Content: c.file.Bytes()})
	})
	download(a, route{pattern: "GET " + at + "/commission-invoice", id: "get-commission-invoice", summary: "Download that invoice", need: identity.ReadCosts}, anyType,
		func(ctx context.Context, c *request, in *PayoutPath) (files.File, io.ReadCloser, error) {
			return billing.OpenCommissionInvoice(ctx, c.db, a.Files, c.actor, in.Reseller, in.Month)
		})
	add(a, route{pattern: "POST " + at + "/review", id: "check-commission-invoice", summary: "Approve a payout, or send its invoice back", need: identity.RecordMoney},
		func(ctx context.Context, c *request, in *checkingCommission) (none, error) {
			return none{}, billing.CheckCommissionInvoice(ctx, c.db, c.actor, in.Reseller, in.Month, in.Body.Objection)
		})
	add(a, route{pattern: "POST " + at + "/transfer", id: "record-transfer", summary: "Record that an approved payout was paid", need: identity.RecordMoney},
		func(ctx context.Context, c *request, in *transferring) (none, error) {
			return none{}, billing.RecordTransfer(ctx, c.db, c.actor, c.now, in.Reseller, in.Month, in.Body.Day, in.Body.Reference)
		})
}
