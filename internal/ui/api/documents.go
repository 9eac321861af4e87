package api

import (
	"context"
	"io"
	"strings"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/ui/locale"
	"tronco/internal/ui/paper"
	"tronco/internal/value/money"
)

// DocumentPath names a document.
type DocumentPath struct {
	Number string `path:"number"`
}

// Printing is the language of a PDF.
type Printing struct {
	Language locale.Language `query:"language" enum:"pt-BR,en" default:"pt-BR"`
}

// Numbered is the reply to a correction.
type Numbered struct {
	Number string `json:"number" doc:"Of the credit note, or of the new document."`
}

type (
	printingDocument struct {
		DocumentPath
		Printing
		Calls bool `query:"calls" doc:"Adds a listing of the calls."`
	}
	crediting struct {
		DocumentPath
		Body struct {
			Amount money.Cents `json:"amount_cents" doc:"Without the tax on top, which is waived with it."`
			Reason string      `json:"reason"`
		}
	}
	withdrawing struct {
		DocumentPath
		Body struct {
			Reason string `json:"reason"`
		}
	}
)

const pdfType = "application/pdf"

func (a *api) printer(c *request) paper.Printer {
	return paper.Printer{DB: c.db, Files: a.Files, Actor: c.actor, Now: c.now}
}

func (a *api) documents() {
	const at = "/documents/{number}"
	listAndExport(a, "documents", "List invoices and statements", billing.DocumentList)
	listAndExport(a, "document-lines", "List documents' lines", billing.LineList)
	add(a, route{pattern: "GET " + at, id: "get-document", summary: "Show a document, with its lines and how to pay it", need: identity.ReadBilling},
		func(ctx context.Context, c *request, in *DocumentPath) (collection.Document, error) {
			return collection.DocumentOf(ctx, c.db, c.actor, c.now, in.Number)
		})
	download(a, route{pattern: "GET " + at + "/pdf", id: "print-document", summary: "Download a document as a PDF", need: identity.ReadBilling}, pdfType,
		func(ctx context.Context, c *request, in *printingDocument) (files.File, io.ReadCloser, error) {
			printed, err := a.printer(c).Document(locale.In(ctx, in.Language), in.Number, in.Calls)
			file, content := paper.AsFile(strings.ToUpper(in.Number), printed)
			return file, content, err
		})
	add(a, route{
		pattern: "POST " + at + "/credit-notes", id: "give-credit-note", summary: "Take an amount off a document", need: identity.AdjustMoney, created: true,
		description: "What the document does not need becomes credit.",
	}, func(ctx context.Context, c *request, in *crediting) (Numbered, error) {
		number, err := billing.GiveCreditNote(ctx, c.db, c.actor, c.now, in.Number, in.Body.Amount, in.Body.Reason)
		return Numbered{number}, err
	})
	add(a, route{
		pattern: "POST " + at + "/cancellation", id: "cancel-document", summary: "Cancel a document, and waive it", need: identity.AdjustMoney, created: true,
		description: "It gets a credit note for all that is left of it. The reseller still bears its cost.",
	}, func(ctx context.Context, c *request, in *withdrawing) (Numbered, error) {
		number, err := billing.Waive(ctx, c.db, c.actor, c.now, in.Number, in.Body.Reason)
		return Numbered{number}, err
	})
	add(a, route{
		pattern: "POST " + at + "/reissue", id: "reissue-document", summary: "Cancel a document, and issue another in its place", need: identity.AdjustMoney, created: true,
		description: "The new one has the same lines and payments, the payer's present name, the next due date and today's tax rates.",
	}, func(ctx context.Context, c *request, in *withdrawing) (Numbered, error) {
		number, err := billing.Reissue(ctx, c.db, c.actor, c.now, in.Number, in.Body.Reason)
		return Numbered{number}, err
	})
}
