// Package closing closes a month, in one transaction.
package closing

import (
	"context"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Close issues a month's documents and settles with the resellers. Months close in order, once they have ended.
// Closing one again changes nothing, and reports false.
func Close(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, month calendar.Month) (closed bool, err error) {
	err = actor.Do(ctx, db, identity.CloseMonths, nil, func(tx *database.DB) error {
		if err := tx.LockBooks(ctx); err != nil {
			return err
		}
		last, err := rating.LastClosed(ctx, tx)
		if err != nil || month <= last {
			return err
		}
		next, err := Next(ctx, tx)
		if err != nil {
			return err
		}
		if err := mayClose(month, next, now); err != nil {
			return err
		}
		terms, err := rating.LoadTerms(ctx, tx)
		if err != nil {
			return err
		}
		if _, err := rating.Reprice(ctx, tx); err != nil {
			return err
		}
		priced, err := rating.CloseCycle(ctx, tx, terms, month)
		if err != nil {
			return err
		}
		if err := customers.NoteAllChanged(ctx, tx, 0); err != nil {
			return err
		}
		closed = true
		return billing.Issue(ctx, tx, terms, month, priced)
	})
	return closed && err == nil, err
}

// Next returns the first month that is not closed, or zero if no reseller has a contract.
func Next(ctx context.Context, tx *database.DB) (calendar.Month, error) {
	if last, err := rating.LastClosed(ctx, tx); err != nil || last != 0 {
		return last + 1, err
	}
	terms, err := rating.LoadTerms(ctx, tx)
	if err != nil {
		return 0, err
	}
	return terms.BillingStarts(), nil
}

func mayClose(month, next calendar.Month, now time.Time) error {
	switch {
	case next == 0:
		return fault.Conflict.New("no reseller has a contract, so there is nothing to close")
	case now.Before(month.End()):
		return fault.Conflict.New("%s has not ended; it can be closed from %s, São Paulo time", month, (month + 1).First())
	case month != next:
		return fault.Conflict.New("months close in order, and the next one is %s", next)
	}
	return nil
}
