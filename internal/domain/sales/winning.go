package sales

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tronco/internal/domain/messages"
	"tronco/internal/domain/sales/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// Activator brings a signed contract into force. It returns the first day, and the subscription unless the contract is a reseller's.
type Activator func(ctx context.Context, deal *Deal) (first calendar.Day, subscriptionID int32, err error)

// Win activates a signed proposal, exactly once. If the setup refuses, the signature stands, and the proposal says why and is tried again.
func (d Desk) Win(ctx context.Context, code string, activate Activator) error {
	failure := d.Work(ctx, code, func(deal *Deal) error {
		if deal.Stage != Signed {
			return nil
		}
		first, subscriptionID, err := activate(ctx, deal)
		if err != nil {
			return err
		}
		if err := deal.store().Win(ctx, first, database.NullIfZero(subscriptionID), deal.ID, deal.ResellerID); err != nil {
			return err
		}
		if err := deal.store().Credit(ctx, calendar.DayOf(*deal.Contract.SignedAt), deal.ID); err != nil {
			return err
		}
		who := deal.Contract.Registration.Signer
		return cmp.Or(deal.Record(ctx, WasActivated, first.String()), deal.tell(ctx, who.Name, who.Email, messages.Welcome, deal.Code, first))
	})
	if failure == nil {
		return nil
	}
	problem, pause := "", time.Minute
	if database.IsRefusal(failure) {
		problem, pause, failure = failure.Error(), 5*time.Minute, nil
	}
	return errors.Join(failure, d.DB.Transact(ctx, Clerk.Scope, func(tx *database.DB) error { return store.New(tx).Postpone(ctx, code, problem, d.Now.Add(pause)) }))
}

// WinAll is Win for each signed proposal that is due.
func (d Desk) WinAll(ctx context.Context, activate Activator) error {
	codes, err := d.due(ctx, func(q *store.Queries) ([]string, error) { return q.Unactivated(ctx, d.Now) })
	for _, code := range codes {
		err = errors.Join(err, d.Win(ctx, code, activate))
	}
	return err
}
