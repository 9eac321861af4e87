package customers

import (
	"context"

	"tronco/internal/domain/customers/store"
	"tronco/internal/platform/database"
)

// Changed is the accounts whose calls, money or terms have changed since their blocks were last reviewed.
type Changed struct {
	Everyone bool
	// Resellers have had all of their accounts changed.
	Resellers []int32
	Accounts  []Ref
}

// NoteAllChanged notes that any account of a reseller, or with zero of all resellers, may have changed.
func NoteAllChanged(ctx context.Context, tx *database.DB, resellerID int32) error {
	return tx.AsCarrier(ctx, func(tx *database.DB) error { return store.New(tx).NoteAllChanged(ctx, database.NullIfZero(resellerID)) })
}

// AnyChanged reports whether TakeChanged would find anything.
func AnyChanged(ctx context.Context, tx *database.DB) (bool, error) {
	return store.New(tx).AnyChanged(ctx)
}

// TakeChanged returns what has been noted, and clears it.
func TakeChanged(ctx context.Context, tx *database.DB) (changed Changed, err error) {
	rows, err := store.New(tx).TakeChanged(ctx)
	for _, row := range rows {
		switch {
		case row.ResellerID == nil:
			changed.Everyone = true
		case row.SubscriptionIds == nil:
			changed.Resellers = append(changed.Resellers, *row.ResellerID)
		}
		for _, id := range row.SubscriptionIds {
			changed.Accounts = append(changed.Accounts, Ref{*row.ResellerID, id})
		}
	}
	changed.Accounts = Distinct(changed.Accounts)
	return changed, err
}
