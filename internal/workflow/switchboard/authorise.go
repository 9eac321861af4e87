package switchboard

import (
	"context"
	"time"

	"tronco/internal/domain/control"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
)

// Reason is why a call got its answer: one of these, or a control.Reason.
type Reason string

// The reasons that do not come from a subscription's standing.
const (
	OK                 Reason = "ok"
	Emergency          Reason = "emergency"
	UnknownAccount     Reason = "unknown_account"
	UnknownDestination Reason = "unknown_destination"
	DestinationBarred  Reason = "destination_barred"
	CallIDReused       Reason = "call_id_reused"
)

// A reservation outlasts its talk time by this, which covers ringing and a late ending.
const grace = 3 * time.Minute

// authoriseAll decides calls in the order of their arrival.
func (s *Switchboard) authoriseAll(ctx context.Context, calls []*rating.Call) (answers []Answer, err error) {
	for _, call := range calls {
		if _, err := s.forAuthorising.Open(ctx, s.db, scope, call.SourceID, s.now()); err != nil {
			return nil, err
		}
	}
	err = s.db.Transact(ctx, scope, func(tx *database.DB) error {
		b, err := s.openBatch(ctx, tx, calls)
		if err != nil {
			return err
		}
		answers = make([]Answer, len(calls))
		for i, call := range calls {
			answers[i] = b.decide(call, b.routes[i])
		}
		return b.reservations.Store(ctx, tx)
	})
	if err != nil {
		s.forAuthorising.Discard()
	}
	return answers, err
}

type batch struct {
	now          time.Time
	reservations *rating.Reservations
	routes       []rating.Route
	standings    control.Standings
}

func (s *Switchboard) openBatch(ctx context.Context, tx *database.DB, calls []*rating.Call) (b batch, err error) {
	terms, err := s.forAuthorising.LockGrants(ctx, tx)
	if err != nil {
		return b, err
	}
	b.now = s.now()
	keys := make([]rating.LiveKey, len(calls))
	for i, call := range calls {
		keys[i] = rating.LiveKey{SourceID: call.SourceID, ID: call.ID}
	}
	if b.reservations, err = rating.LockReservations(ctx, tx, keys); err != nil {
		return b, err
	}
	for i, call := range calls {
		// A call belongs, whole, to the day that it started.
		call.StartedAt = b.now.Truncate(time.Second)
		if earlier := b.reservations.Get(keys[i]); earlier != nil && earlier.Holds(b.now) {
			call.StartedAt = earlier.StartedAt
		}
	}
	if b.routes, err = terms.Routes(ctx, tx, calls); err != nil {
		return b, err
	}
	footings := make([]rating.Footing, 0, len(calls))
	for _, route := range b.routes {
		if route.SubscriptionID != 0 {
			footings = append(footings, route.Footing)
		}
	}
	b.standings, err = control.LoadStandings(ctx, tx, terms, b.now, footings)
	return b, err
}

func (b *batch) decide(call *rating.Call, route rating.Route) Answer {
	key := rating.LiveKey{SourceID: call.SourceID, ID: call.ID}
	earlier := b.reservations.Get(key)
	refusal := b.refusal(call, route, earlier)
	switch {
	case route.Emergency && (refusal == UnknownAccount || refusal == CallIDReused):
		return emergency
	case route.Emergency:
		b.reserve(key, call, route, tariff.Hold{Granted: emergency.MaxSeconds})
		return emergency
	case refusal != "":
		return Answer{Reason: refusal}
	}

	standing := b.standings.Of(route.Footing)
	var kept, spoken int32
	if earlier != nil && earlier.Holds(b.now) {
		standing.Count(earlier, -1)
		defer func() { standing.Count(b.reservations.Get(key), 1) }()
		// Early on, asking again is only a retry. Past half of its time, the call is asking for more.
		if kept = earlier.Granted; 2*b.now.Sub(earlier.StartedAt) >= time.Duration(kept)*time.Second {
			spoken = kept
		}
	}
	hold, blocked := standing.Grant(route, spoken)
	switch {
	case kept > 0 && (blocked == control.Manual || blocked == control.Overdue), kept == 0 && blocked != "":
		return Answer{Reason: Reason(blocked)}
	case hold.Granted <= kept:
		return Answer{Allowed: true, MaxSeconds: kept, Reason: OK}
	}
	if reservation := b.reserve(key, call, route, hold); kept == 0 {
		standing.Count(reservation, 1)
	}
	return Answer{Allowed: true, MaxSeconds: hold.Granted, Reason: OK}
}

// refusal returns what is wrong with a call, whatever its subscription has left. A call that lapsed, or
// that ended unanswered, can start again under its id, as after a redirect or a challenge.
func (b *batch) refusal(call *rating.Call, route rating.Route, earlier *rating.Reservation) Reason {
	switch {
	case route.SubscriptionID == 0 || route.Term == nil && !route.Unbilled:
		return UnknownAccount
	case earlier != nil && (earlier.Seconds > 0 || earlier.Ref != route.Ref || earlier.Account != call.Account),
		earlier != nil && earlier.Holds(b.now) && earlier.Number != call.Number:
		return CallIDReused
	case route.Unbilled:
		return ""
	case route.To == tariff.Unknown:
		return UnknownDestination
	case route.To == tariff.Other:
		return DestinationBarred
	}
	return ""
}

func (b *batch) reserve(key rating.LiveKey, call *rating.Call, route rating.Route, hold tariff.Hold) *rating.Reservation {
	reservation := &rating.Reservation{
		LiveKey: key, Ref: route.Ref, Account: call.Account, Number: call.Number, To: route.To,
		TakesChannel: !route.Emergency && !route.Unbilled, Prepaid: route.Prepaid,
		State: rating.Open, StartedAt: call.StartedAt, ExpiresAt: call.StartedAt.Add(time.Duration(hold.Granted)*time.Second + grace), Hold: hold,
	}
	b.reservations.Put(reservation)
	return reservation
}
