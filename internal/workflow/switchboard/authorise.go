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

// request is a call that asks leave or, if it is over, one whose rating has to wait. That has its talk time in Seconds.
type request struct {
	*rating.Call
	over bool
}

// authoriseAll decides calls in the order of their arrival.
func (s *Switchboard) authoriseAll(ctx context.Context, requests []request) ([]Answer, error) {
	b := batch{now: s.now(), requests: requests}
	calls := make([]*rating.Call, len(requests))
	for i, r := range requests {
		call := r.Call
		calls[i] = call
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
	now      time.Time
	requests []request
	keys     []rating.LiveKey
	terms    *rating.Terms
	routes   []rating.Route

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
	b.reservations = rating.PeekReservations(queries, b.keys)
	b.standings = control.ReadStandings(queries, b.terms, b.now, footings)
}

func (b *batch) write(queries *pgx.Batch) error {
	again := b.stale
	for i, call := range b.requests {
		// A call in progress belongs, whole, to the day that it started.
		if earlier := b.reservations.Get(b.keys[i]); earlier != nil && earlier.Holds(b.now) {
			again = again || calendar.DayOf(earlier.StartedAt) != calendar.DayOf(call.StartedAt)
			call.StartedAt = earlier.StartedAt
		}
	}
	if again {
		return errAgain
	}
	b.answers = make([]Answer, len(b.requests))
	for i, r := range b.requests {
		if r.over {
			b.release(b.reservations.Get(b.keys[i]), r.Seconds)
		} else {
			b.answers[i] = b.decide(b.keys[i], r.Call, b.routes[i])
		}
	}
	b.reservations.Store(queries)
	return nil
}

// release frees an ended call's channel, and what it did not use. The rest stays held until it is rated.
func (b *batch) release(r *rating.Reservation, talk int32) {
	if r != nil && !r.Busy && r.Holds(b.now) && !r.IsOver() {
		r.TakesChannel, r.ExpiresAt, r.Hold = false, b.now.Add(endPatience), r.Over(b.terms.Cadence(calendar.DayOf(r.StartedAt)), talk)
		b.reservations.Put(r)
	}
}

func (b *batch) decide(key rating.LiveKey, call *rating.Call, route rating.Route) Answer {
	earlier := b.reservations.Get(key)
	refusal := b.refusal(call, route, earlier)
	switch {
	case route.Emergency && (refusal == UnknownAccount || refusal == CallIDReused || earlier != nil && earlier.Busy):
		return emergency
	case route.Emergency:
		b.reserve(key, call, route, tariff.Hold{Granted: emergency.MaxSeconds})
		return emergency
	case refusal != "":
		return Answer{Reason: refusal}
	case earlier != nil && earlier.Busy:
		return Answer{Allowed: true, MaxSeconds: earlier.Granted, Reason: OK}
	}

	standing := b.standings.Of(route.Footing)
	var kept, spoken int32
	if earlier != nil && earlier.Holds(b.now) {
		standing.Count(earlier, -1)
		defer func() { standing.Count(b.reservations.Get(key), 1) }()
		// Early on, asking again is only a retry. Later the call gets its share of what is left from now, so a retry of that adds nothing either.
		elapsed := int32(b.now.Sub(earlier.StartedAt) / time.Second)
		if kept = earlier.Granted; 2*elapsed >= kept {
			spoken = min(kept, route.Cadence.Billed(elapsed))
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

// refusal returns what is wrong with a call, whatever its subscription has left. Only a call that lapsed can start
// again under its id: a repeat of an ending would free the money of the call that came after it.
func (b *batch) refusal(call *rating.Call, route rating.Route, earlier *rating.Reservation) Reason {
	switch {
	case route.SubscriptionID == 0 || route.Term == nil && !route.Unbilled:
		return UnknownAccount
	case earlier != nil && (earlier.IsOver() || earlier.Busy && !earlier.Holds(b.now) || earlier.Ref != route.Ref || earlier.Account != call.Account),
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
		TakesChannel: !route.Emergency && !route.Unbilled,
		State:        rating.Open, StartedAt: call.StartedAt, ExpiresAt: call.StartedAt.Add(time.Duration(hold.Granted)*time.Second + grace), Hold: hold,
	}
	b.reservations.Put(reservation)
	return reservation
}
