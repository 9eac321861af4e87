package api

import (
	"context"
	"io"

	"tronco/internal/domain/files"
	"tronco/internal/domain/fiscal"
	"tronco/internal/domain/identity"
)

// NotePath names a fiscal note by its reference.
type NotePath struct {
	Note string `path:"note"`
}

// Replacement is the note that takes another's place.
type Replacement struct {
	Reference string `json:"reference"`
}

type (
	noteFile struct {
		NotePath
		Format string `path:"format" enum:"xml,pdf"`
	}
	cancellingNote struct {
		NotePath
		Body struct {
			Reason string `json:"reason" doc:"The tax authority takes 15 to 255 characters."`
		}
	}
)

func (a *api) notes() {
	const at = "/fiscal-notes/{note}"
	listAndExport(a, "fiscal-notes", "List NFCom notes, newest first", fiscal.Notes)
	list(a, "fiscal-attempts", "List what was asked of the provider about each note", fiscal.Attempts)
	add(a, route{pattern: "GET " + at, id: "get-note", summary: "Show a note with what it says", need: identity.ReadBilling},
		func(ctx context.Context, c *request, in *NotePath) (fiscal.Note, error) {
			return fiscal.Notes.One(ctx, c.db, c.actor, "note", map[string]string{"reference": in.Note})
		})
	download(a, route{pattern: "GET " + at + "/files/{format}", id: "get-note-file", summary: "Download an issued note", need: identity.ReadBilling}, anyType,
		func(ctx context.Context, c *request, in *noteFile) (files.File, io.ReadCloser, error) {
			return fiscal.Open(ctx, c.db, a.Files, c.actor, in.Note, in.Format)
		})
	add(a, route{pattern: "POST " + at + "/retry", id: "retry-note", summary: "Work out again a note that failed or is waiting", need: identity.CloseMonths},
		func(ctx context.Context, c *request, in *NotePath) (none, error) {
			return none{}, fiscal.Retry(ctx, c.db, c.actor, in.Note)
		})
	add(a, route{pattern: "POST " + at + "/cancellation", id: "cancel-note", summary: "Ask for an issued note to be cancelled. Its invoice stands", need: identity.CloseMonths},
		func(ctx context.Context, c *request, in *cancellingNote) (none, error) {
			return none{}, fiscal.Cancel(ctx, c.db, c.actor, in.Note, in.Body.Reason)
		})
	add(a, route{pattern: "POST " + at + "/replacement", id: "replace-note", summary: "Ask for a new note for the same sale", need: identity.CloseMonths, created: true},
		func(ctx context.Context, c *request, in *NotePath) (Replacement, error) {
			reference, err := fiscal.Replace(ctx, c.db, c.actor, in.Note)
			return Replacement{reference}, err
		})
}
