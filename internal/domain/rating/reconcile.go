package rating

import (
	"context"
	"slices"

	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// A switch's record and its request to end the call may round the talk time differently, by up to this many seconds.
const talkTolerance = 5

// reconcile ties a source's records to the calls that it had authorised. The record of a call that was ended here
// takes that call's id and start, and so is a duplicate of it or, if they disagree, a conflict. Any other frees its reservation.
func reconcile(ctx context.Context, tx *database.DB, terms *Terms, sourceID int32, calls []*Call) error {
	if err := nameLookalikes(ctx, tx, terms, sourceID, calls); err != nil {
		return err
	}
	var keys []LiveKey
	for _, call := range calls {
		if call.SIPID != (CallID{}) {
			keys = append(keys, LiveKey{sourceID, call.SIPID})
		}
	}
	if len(keys) == 0 {
		return nil
	}
	locked, err := lockReservations(ctx, tx, keys)
	if err != nil {
		return err
	}
	plan := terms.sources[sourceID]
	for _, call := range calls {
		r := locked.Get(LiveKey{sourceID, call.SIPID})
		switch {
		case r == nil || r.State == Recorded || call.SIPID == (CallID{}) || !call.Outbound:
		case call.Seconds == 0:
			// This may be one failed attempt of a call that goes on, so it settles only what has lapsed.
			if r.State == Expired || r.State == Unreported {
				r.State = Ended
				locked.Put(r)
			}
		case r.State != Ended || r.Seconds == 0:
			r.State, r.Seconds = Recorded, call.Seconds
			locked.Put(r)
		default:
			call.ID, call.StartedAt = r.ID, r.StartedAt
			if plan.account(call) == plan.account(&Call{Account: r.Account}) && max(call.Seconds-r.Seconds, r.Seconds-call.Seconds) <= talkTolerance {
				call.Account, call.Number, call.Seconds = r.Account, r.Number, r.Seconds
			}
		}
	}
	return tx.Send(ctx, locked.Store)
}

// nameLookalikes gives a record with no Call-ID that of the nearest call which its subscription made to the same
// number within two minutes. Without it, a source that names no Call-ID column would have every call billed twice.
func nameLookalikes(ctx context.Context, tx *database.DB, terms *Terms, sourceID int32, calls []*Call) error {
	if len(calls) == 0 {
		return nil
	}
	byStart := func(a, b *Call) int { return a.StartedAt.Compare(b.StartedAt) }
	first, last := calendar.DayOf(slices.MinFunc(calls, byStart).StartedAt), calendar.DayOf(slices.MaxFunc(calls, byStart).StartedAt)
	if live, err := store.New(tx).WasLive(ctx, sourceID, first-1, last+1); err != nil || !live {
		return err
	}
	unnamed := slices.DeleteFunc(slices.Clone(calls), func(call *Call) bool { return call.SIPID != (CallID{}) || !call.Outbound })
	if err := terms.loadHolders(ctx, tx, terms.lacks(unnamed)); err != nil {
		return err
	}
	routes, params := terms.route(unnamed), store.LookalikesParams{SourceID: sourceID}
	for i, call := range unnamed {
		params.Resellers, params.Subscriptions = append(params.Resellers, routes[i].ResellerID), append(params.Subscriptions, routes[i].SubscriptionID)
		params.Starts, params.Numbers = append(params.Starts, call.StartedAt), append(params.Numbers, call.Number)
	}
	found, err := store.New(tx).Lookalikes(ctx, params)
	for _, row := range found {
		unnamed[row.Position-1].SIPID = CallID{row.IDNumber, row.IDText}
	}
	return err
}
