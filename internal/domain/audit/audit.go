// Package audit reads the log of changes. The database writes that log itself, in each change's transaction.
package audit

import (
	"context"
	"time"

	"tronco/internal/domain/audit/store"
	"tronco/internal/platform/database"
)

// Change is who last set a column, by what means, and when.
type Change struct {
	Column string
	Actor  string
	Via    string
	At     time.Time
}

// Overwritten runs work and returns the values that it replaced which had last been set by
// other means than the transaction's own.
func Overwritten(ctx context.Context, tx *database.DB, work func() error) ([]Change, error) {
	last, err := store.New(tx).LastEntry(ctx)
	if err != nil {
		return nil, err
	}
	if err := work(); err != nil {
		return nil, err
	}
	rows, err := store.New(tx).Overwritten(ctx, last)
	changes := make([]Change, len(rows))
	for i, row := range rows {
		changes[i] = Change{Column: row.ColumnName, Actor: row.Actor, Via: row.Via, At: row.CreatedAt}
	}
	return changes, err
}

// OthersHaveWritten reports whether anyone but the transaction's actor has ever changed anything.
func OthersHaveWritten(ctx context.Context, tx *database.DB) (bool, error) {
	return store.New(tx).HasEntriesOfOthers(ctx)
}
