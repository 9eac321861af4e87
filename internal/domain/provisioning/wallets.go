package provisioning

import (
	"context"
	"slices"
	"time"

	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/provisioning/store"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
)

// withMinutesLeft returns those of some subscriptions that have included minutes for both destinations. An empty wallet does not
// stop such calls. The switch can only bar all calls or none, so it bars them once the next one could be charged.
func withMinutesLeft(ctx context.Context, tx *database.DB, now time.Time, refs []customers.Ref) (map[customers.Ref]bool, error) {
	if len(refs) == 0 {
		return map[customers.Ref]bool{}, nil
	}
	terms, err := rating.LoadTerms(ctx, tx)
	if err != nil {
		return nil, err
	}
	refs = customers.Distinct(refs)
	credits, err := control.Credits(ctx, tx, terms, now, refs)
	left := map[customers.Ref]bool{}
	for i, credit := range credits {
		left[refs[i]] = credit.Franchise != nil && min(credit.Franchise.Landline, credit.Franchise.Mobile) > 0
	}
	return left, err
}

// blockEmptyWallets counts an empty wallet as a block, in the accounts that it is to stop.
func blockEmptyWallets(ctx context.Context, tx *database.DB, now time.Time, accounts []store.AccountsInForceRow) error {
	var empty []customers.Ref
	for _, a := range accounts {
		if a.EmptyWallet && !a.Blocked {
			empty = append(empty, refOf(a))
		}
	}
	left, err := withMinutesLeft(ctx, tx, now, empty)
	for i, a := range accounts {
		accounts[i].Blocked = a.Blocked || a.EmptyWallet && !left[refOf(a)]
	}
	return err
}

// WatchIncludedMinutes has the wanted state worked out again where a subscription with an empty wallet has used them up, which no row tells.
func WatchIncludedMinutes(ctx context.Context, tx *database.DB, now time.Time) error {
	rows, err := store.New(tx).OpenWithEmptyWallet(ctx)
	if err != nil || len(rows) == 0 {
		return err
	}
	refs := make([]customers.Ref, len(rows))
	for i, row := range rows {
		refs[i] = customers.Ref(row)
	}
	left, err := withMinutesLeft(ctx, tx, now, refs)
	if err != nil {
		return err
	}
	resellers, subscriptions := customers.Columns(slices.DeleteFunc(refs, func(ref customers.Ref) bool { return left[ref] }))
	return store.New(tx).NoteChanges(ctx, resellers, subscriptions)
}
