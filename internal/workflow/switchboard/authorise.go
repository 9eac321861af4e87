package switchboard

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"tronco/internal/domain/control"
	"tronco/internal/domain/rating"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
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

// errAgain means that the calls were routed by terms that have changed, or by the wrong day.
var errAgain = errors.New("the calls must be routed again")

// authoriseAll decides calls in the order of their arrival.
func (s *Switchboard) authoriseAll(ctx context.Context, calls []*rating.Call) ([]Answer, error) {
	b := batch{now: s.now(), calls: calls}
	for _, call := range calls {
		if _, err := s.forAuthorising.Open(ctx, s.db, scope, call.SourceID, b.now); err != nil {
			return nil, err
		}
		call.StartedAt, b.keys = b.now.Truncate(time.Second), append(b.keys, rating.LiveKey{SourceID: call.SourceID, ID: call.ID})
	}
	for {
		var err error
		if b.terms, b.routes, err = s.forAuthorising.Routes(ctx, s.db, scope, calls); err == nil {
			err = s.db.InTwoTrips(ctx, scope, b.read, b.write)
		}
		again := errors.Is(err, errAgain)
		if b.stale || err != nil && !again {
			s.forAuthorising.Discard()
		}
		if !again {
			return b.answers, err
		}
	}
}

type batch struct {
	now    time.Time
	calls  []*rating.Call
	keys   []rating.LiveKey
	terms  *rating.Terms
	routes []rating.Route

	stale        bool
	reservations *rating.Reservations
	standings    control.Standings
	answers      []Answer
}

func (b *batch) read(queries *pgx.Batch) {
	footings := make([]rating.Footing, 0, len(b.routes))
	for _, route := range b.routes {
		if route.SubscriptionID != 0 {
			footings = append(footings, route.Footing)
		}
	}
	b.terms.LockGrants(queries, &b.stale)
	b.reservations = rating.LockReservations(queries, b.keys)
	b.standings = control.ReadStandings(queries, b.terms, b.now, footings)
}

func (b *batch) write(queries *pgx.Batch) error {
	again := b.stale
	for i, call := range b.calls {
		// A call in progress belongs, whole, to the day that it started.
		if earlier := b.reservations.Get(b.keys[i]); earlier != nil && earlier.Holds(b.now) {
			again = again || calendar.DayOf(earlier.StartedAt) != calendar.DayOf(call.StartedAt)
			call.StartedAt = earlier.StartedAt
		}
	}
	if again {
		return errAgain
	}
	for i, call := range b.calls {
		b.answers = append(b.answers, b.decide(b.keys[i], call, b.routes[i]))
	}
	b.reservations.Store(queries)
	return nil
}

func (b *batch) decide(key rating.LiveKey, call *rating.Call, route rating.Route) Answer {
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
