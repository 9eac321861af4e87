// Package paper words invoices, statements and payouts as PDFs, in the language of its context.
package paper

import (
	"context"
	"errors"
	"time"

	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// Printer makes PDFs of what an actor may see.
type Printer struct {
	DB    *database.DB
	Files files.Store
	Actor identity.Actor
	Now   time.Time
}

// Document returns an invoice's or a statement's PDF.
func (p Printer) Document(ctx context.Context, number string, withCalls bool) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

// Payout returns a payout's PDF.
func (p Printer) Payout(ctx context.Context, slug string, month calendar.Month) ([]byte, error) {
	return nil, errors.ErrUnsupported
}
