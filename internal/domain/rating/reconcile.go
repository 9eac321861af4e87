package rating

import (
	"context"
	"slices"
	"strings"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// A switch's record and its request to end the call may round the talk time differently, by up to this many seconds.
const talkTolerance = 5

// reconcile ties a source's records to the calls that it had authorised. The record of a call that was ended here
// takes that call's id and start, and so is a duplicate of it or, if they disagree, a conflict. Any other frees its reservation.
func reconcile(ctx context.Context, tx *database.DB, terms *Terms, source *Source, calls []*Call) error {
	sourceID := source.ID
	if source.CallIDColumn == "" {
		if err := refuseUnnamed(ctx, tx, terms, source, calls); err != nil {
			return err
		}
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
			if plan.account(call) == plan.account(&Call{Account: r.Account}) && sameNumber(call.Number, r.Number) &&
				max(call.Seconds-r.Seconds, r.Seconds-call.Seconds) <= talkTolerance {
				call.Account, call.Number, call.Seconds = r.Account, r.Number, r.Seconds
			}
		}
	}
	return tx.Send(ctx, locked.Store)
}

// sameNumber allows for a record that has the number with other prefixes than it was dialled with, or has none.
func sameNumber(recorded, dialled string) bool {
	const localDigits = 8
	return recorded == "" || strings.HasSuffix(recorded, dialled[max(0, len(dialled)-localDigits):])
}

// refuseUnnamed stops at records with no Call-ID, of a subscription that had calls authorised about then. They could be billed twice.
func refuseUnnamed(ctx context.Context, tx *database.DB, terms *Terms, source *Source, calls []*Call) error {
	if len(calls) == 0 {
		return nil
	}
	byStart := func(a, b *Call) int { return a.StartedAt.Compare(b.StartedAt) }
	first, last := calendar.DayOf(slices.MinFunc(calls, byStart).StartedAt), calendar.DayOf(slices.MaxFunc(calls, byStart).StartedAt)
	if live, err := store.New(tx).WasLive(ctx, source.ID, first-1, last+1); err != nil || !live {
		return err
	}
	unnamed := slices.DeleteFunc(slices.Clone(calls), func(call *Call) bool { return call.SIPID != (CallID{}) || !call.Outbound || call.Seconds == 0 })
	if err := terms.loadHolders(ctx, tx, terms.lacks(unnamed)); err != nil {
		return err
	}
	var (
		refs []customers.Ref
		days []calendar.Day
		seen = map[usageKey]bool{}
	)
	for _, route := range terms.route(unnamed) {
		if key := (usageKey{route.Ref, route.Day}); route.SubscriptionID != 0 && !seen[key] {
			seen[key], refs, days = true, append(refs, key.Ref), append(days, key.day)
		}
	}
	resellers, subscriptions := customers.Columns(refs)
	if authorised, err := store.New(tx).WasAuthorised(ctx, resellers, subscriptions, days, source.ID); err != nil || !authorised {
		return err
	}
	return fault.New("", "source %s authorises calls through the API, and without their Call-IDs these records could be billed twice; give it a call_id_column", source.Name)
}
