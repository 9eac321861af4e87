package rating

import (
	"tronco/internal/domain/customers"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/phone"
)

// Footing is a subscription's terms on one day.
type Footing struct {
	customers.Ref
	Day     calendar.Day
	Prepaid bool
	// Term is nil on a day for which the subscription is not billed.
	Term    *tariff.Term
	Cadence tariff.Cadence
	// Limit is nil where there is none, and Channels where none are held or included.
	Limit    *Limit
	Channels *int32

	term *term
}

// FranchiseDays returns the days whose usage says how much of the franchise is left. There are none
// where the term has no franchise, or where NoteUsage has seen it spent.
func (f Footing) FranchiseDays() calendar.Period {
	if f.Term == nil || !f.Term.HasFranchise() || f.term.spent != nil {
		return calendar.Period{}
	}
	return f.Term.Period
}

// NoteUsage takes what was read for FranchiseDays, and returns the usage to go by.
func (f Footing) NoteUsage(read tariff.Seconds) tariff.Seconds {
	if f.term == nil {
		return read
	}
	return f.term.noteUsage(read)
}

// CanRunOut reports whether the subscription's own calls can get it blocked.
func (f Footing) CanRunOut() bool {
	return f.Term != nil && (f.Prepaid || f.Limit != nil || f.Term.Plan.Overage == tariff.BlockOverage)
}

// Footing returns the terms of a subscription that Load has brought in.
func (t *Terms) Footing(ref customers.Ref, day calendar.Day) Footing {
	s := t.subscriptions[ref]
	f := Footing{Ref: ref, Day: day, Prepaid: s.Prepaid, Limit: s.limit, Cadence: t.Cadence(day)}
	if f.term = s.termOn(day); f.term != nil {
		if s.trialMinutes != nil {
			f.term = &term{Term: f.term.Rationed(s.Period, *s.trialMinutes), subscription: s}
		}
		f.Term, f.Channels = &f.term.Term, database.NullIfZero(f.term.Plan.Channels)
	}
	if held, found := s.Channels.On(day); found {
		f.Channels = &held
	}
	return f
}

// Route is what the terms make of a call that is about to start. Its footing is zero if nobody holds the account code.
type Route struct {
	Footing
	To        tariff.Destination
	Emergency bool
	// Unbilled is set for an internal number, and before the reseller's billing starts.
	Unbilled bool
}

// lacks returns the account codes of the calls whose holders the view does not have. A source that it does not know has an empty one.
func (t *Terms) lacks(calls []*Call) (codes []string) {
	for _, call := range calls {
		if plan := t.sources[call.SourceID]; plan == nil {
			codes = append(codes, "")
		} else if _, known := t.holders[plan.account(call)]; !known {
			codes = append(codes, plan.account(call))
		}
	}
	return codes
}

// route judges calls as an import would once they had talk time.
func (t *Terms) route(calls []*Call) []Route {
	routes := make([]Route, len(calls))
	for i, call := range calls {
		answered, plan, day := *call, t.sources[call.SourceID], calendar.DayOf(call.StartedAt)
		answered.Seconds, answered.Outbound = 1, true
		v := t.judge(&answered)
		routes[i] = Route{To: v.to, Unbilled: v.cause == NotBillable, Emergency: phone.IsEmergency(call.Number) || phone.IsEmergency(plan.strip(call.Number))}
		if holder, held := t.holders[plan.account(call)].On(day); held {
			routes[i].Footing = t.Footing(holder.ref, day)
		}
	}
	return routes
}
