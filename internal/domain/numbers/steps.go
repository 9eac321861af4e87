package numbers

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/numbers/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
	"tronco/internal/value/taxid"
)

// Step is where a request stands. The last three are only lines of its history.
type Step string

// The steps.
const (
	Requested Step = "requested"
	Submitted Step = "submitted"
	Scheduled Step = "scheduled"
	Completed Step = "completed"
	Rejected  Step = "rejected"
	Cancelled Step = "cancelled"

	attached Step = "attached"
	detached Step = "detached"
	purged   Step = "purged"
)

var steps = []Step{Requested, Submitted, Scheduled, Completed, Rejected, Cancelled}

// moves has, for each step, those that can follow it: by whoever may ask for ports, and by the carrier, who deals with the donor.
var moves = map[Step]struct{ anyone, carrier []Step }{
	Requested: {[]Step{Requested, Cancelled}, []Step{Submitted, Scheduled, Completed, Rejected}},
	Submitted: {nil, []Step{Scheduled, Completed, Rejected, Cancelled}},
	Scheduled: {nil, []Step{Scheduled, Completed, Rejected, Cancelled}},
	Rejected:  {[]Step{Requested, Cancelled}, nil},
}

// Refuses returns why the actor cannot take a request from this step to the next, or nil.
func (s Step) Refuses(actor identity.Actor, next Step) error {
	switch {
	case slices.Contains(moves[s].anyone, next):
		return nil
	case !slices.Contains(moves[s].carrier, next):
		return fault.Conflict.New("the request is not at that step")
	case !actor.Can(identity.ManageNumbers):
		return fault.Forbidden.New("only the carrier's operations team can do this to the request now")
	}
	return nil
}

// IsFinal reports whether nothing can follow the step.
func (s Step) IsFinal() bool { return s == Completed || s == Cancelled }

func (s Step) ends() bool { return s.IsFinal() || s == Rejected }

// Move is a request's next step.
type Move struct {
	To     Step         `json:"state" enum:"submitted,scheduled,completed,rejected,cancelled"`
	Day    calendar.Day `json:"day,omitzero" doc:"The day that is scheduled, or on which the numbers came. Those two steps require it."`
	Ticket string       `json:"ticket,omitzero" doc:"The request's number at the portability clearing house."`
	Note   string       `json:"note,omitzero" doc:"The customer sees it. A rejection requires one."`
}

func (m Move) check(today calendar.Day) (faults fault.List) {
	fault.OneOf(&faults, "state", m.To, steps[1:]...)
	faults.Text("ticket", m.Ticket)
	faults.Text("note", m.Note)
	faults.Require(m.To != Rejected || m.Note != "", "note")
	dated := m.To == Scheduled || m.To == Completed
	faults.Require(!dated || m.Day != 0, "day")
	faults.Check(dated || m.Day == 0, "day", "is only for scheduling and completing")
	faults.Check(m.To != Scheduled || m.Day == 0 || m.Day >= today, "day", "cannot be in the past")
	faults.Check(m.To != Completed || m.Day <= today, "day", "cannot be in the future; schedule the request instead")
	return faults
}

// Arrival is the numbers that a completion gives to a subscription.
type Arrival struct {
	Customer taxid.ID
	OwnUse   bool
	Numbers  []phone.DID
}

// Advance moves a request a step. For a completion it calls activate, in the same transaction, with the numbers that the subscription lacks on that day.
func Advance(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, id string, m Move, activate func(*database.DB, Arrival) error) error {
	today := calendar.DayOf(now)
	return onPort(ctx, db, actor, identity.RequestPorts, m.check(today), id, func(tx *database.DB, port store.NumbersPort) error {
		if err := Step(port.State).Refuses(actor, m.To); err != nil {
			return err
		}
		if m.Ticket != "" {
			if err := actor.Require(identity.ManageNumbers); err != nil {
				return err
			}
		}
		if m.To == Completed && m.Day < port.RequestedOn {
			return fault.New("day", "cannot be before the request, which was made on %s", port.RequestedOn)
		}
		if err := move(ctx, tx, today, port, m); err != nil || m.To != Completed {
			return err
		}
		subscriber, err := store.New(tx).Subscriber(ctx, port.ResellerID, port.SubscriptionID)
		if err != nil {
			return err
		}
		held, err := store.New(tx).HeldOn(ctx, port.ResellerID, port.SubscriptionID, m.Day)
		if err != nil {
			return err
		}
		lacking := slices.DeleteFunc(port.Numbers, func(number string) bool { return slices.Contains(held, number) })
		return activate(tx, Arrival{subscriber.Document, subscriber.OwnUse, converted[phone.DID](lacking)})
	})
}

func move(ctx context.Context, tx *database.DB, today calendar.Day, port store.NumbersPort, m Move) error {
	next := store.MovePortParams{PublicID: port.PublicID, State: string(m.To), Ticket: cmp.Or(m.Ticket, port.Ticket)}
	switch {
	case m.To == Scheduled:
		next.ScheduledOn = m.Day
	case m.To == Completed:
		next.ScheduledOn, next.EndedOn = port.ScheduledOn, m.Day
	case m.To.ends():
		next.EndedOn = today
	}
	if err := store.New(tx).MovePort(ctx, next); err != nil {
		return err
	}
	return store.New(tx).AddEvent(ctx, string(m.To), m.Day, m.Note, port.PublicID)
}
