package inbox

import (
	"context"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/inbox/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/platform/remote"
)

// NoteCall logs a call to a provider.
func NoteCall(ctx context.Context, db *database.DB, call remote.Call) error {
	return db.Transact(ctx, scope, func(tx *database.DB) error {
		return store.New(tx).NoteCall(ctx, store.NoteCallParams{
			Provider: call.Provider, Method: call.Method, Path: call.Path, Status: int32(call.Status), Millis: call.Took.Milliseconds(),
		})
	})
}

// Call is a logged call.
type Call struct {
	At       time.Time `json:"at" sql:"t.created_at"`
	Provider string    `json:"provider" sql:"t.provider"`
	Method   string    `json:"method" sql:"t.method"`
	Path     string    `json:"path" sql:"t.path"`
	Status   int32     `json:"status" sql:"t.status" doc:"Zero if there was no reply."`
	Millis   int64     `json:"milliseconds" sql:"t.millis"`
}

// Calls lists the log.
var Calls = identity.List[Call]{Need: identity.ReadCarrier, List: listing.List[Call]{From: "integration.connector_calls t", Key: []string{"t.id"}, NewestFirst: true}}
