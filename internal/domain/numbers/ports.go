package numbers

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/numbers/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
	"tronco/internal/value/taxid"
)

// MaxPorted is the most numbers that one request may have.
const MaxPorted = 1000

// PortRequest says which numbers to bring, and from where.
type PortRequest struct {
	Numbers   []phone.DID  `json:"numbers" nullable:"false"`
	Donor     string       `json:"donor" doc:"The carrier that has them now."`
	LegalName string       `json:"legal_name,omitzero" doc:"Whose they are in the donor's records. By default, the customer."`
	Document  taxid.ID     `json:"document,omitzero"`
	WantedOn  calendar.Day `json:"wanted_on,omitzero"`
}

func (r PortRequest) check() (faults fault.List) {
	faults.Require(len(r.Numbers) > 0, "numbers")
	faults.Check(len(r.Numbers) <= MaxPorted, "numbers", "one request takes at most %d numbers", MaxPorted)
	faults.Text("donor", r.Donor)
	faults.Text("legal_name", r.LegalName)
	return faults
}

func (r PortRequest) checkNew(today calendar.Day) fault.List {
	faults := r.check()
	faults.Require(r.Donor != "", "donor")
	faults.Check((r.LegalName == "") == (r.Document == ""), "document", "give both the holder's name and document, or neither")
	faults.Check(r.WantedOn == 0 || r.WantedOn >= today, "wanted_on", "cannot be in the past")
	return faults
}

// row returns the request as it is stored: its numbers in order, and the customer as their holder unless it names one.
func (r PortRequest) row(ref customers.Ref, subscriber store.SubscriberRow) store.AddPortParams {
	return store.AddPortParams{
		ResellerID: ref.ResellerID, SubscriptionID: ref.SubscriptionID, Numbers: slices.Compact(slices.Sorted(slices.Values(converted[string](r.Numbers)))),
		Donor: r.Donor, LegalName: cmp.Or(r.LegalName, subscriber.LegalName), Document: cmp.Or(r.Document, subscriber.Document), WantedOn: r.WantedOn,
	}
}

// vet refuses a request that could never be completed, and otherwise returns its row. The port is the one that it amends, or zero.
func (r PortRequest) vet(ctx context.Context, tx *database.DB, today calendar.Day, ref customers.Ref, portID int32) (row store.AddPortParams, err error) {
	queries := store.New(tx)
	if err := queries.TakeTurnToAsk(ctx, ref.ResellerID); err != nil {
		return row, err
	}
	subscriber, err := queries.Subscriber(ctx, ref.ResellerID, ref.SubscriptionID)
	if err != nil {
		return row, err
	}
	row = r.row(ref, subscriber)
	ours, err := queries.OursAlready(ctx, row.Numbers, today)
	if err != nil {
		return row, err
	}
	asked, err := queries.AskedAlready(ctx, ref.ResellerID, portID, row.Numbers)
	var faults fault.List
	faults.Check(!subscriber.Trial, "subscription", "a trial cannot port numbers in")
	faults.Check(subscriber.ValidUntil == 0 || subscriber.ValidUntil > max(today, r.WantedOn), "subscription", "the subscription will have ended by then")
	for _, number := range ours {
		faults.Add("numbers", "%s is already with this carrier", number)
	}
	for _, number := range asked {
		faults.Add("numbers", "%s is in another request that is under way", number)
	}
	return row, cmp.Or(err, faults.Err())
}

// Ask makes a request for a subscription, and returns its id.
func Ask(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, name customers.Name, r PortRequest) (id string, err error) {
	today := calendar.DayOf(now)
	faults := r.checkNew(today)
	faults.Require(name.Subscription != "", "subscription")
	err = actor.Do(ctx, db, identity.RequestPorts, faults, func(tx *database.DB) error {
		ref, _, err := customers.Find(ctx, tx, name)
		if err != nil {
			return err
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			row, err := r.vet(ctx, tx, today, ref, 0)
			if err != nil {
				return err
			}
			row.State, row.RequestedOn = string(Requested), today
			id, err = addPort(ctx, tx, row, 0, "")
			return err
		})
	})
	return id, err
}

func addPort(ctx context.Context, tx *database.DB, row store.AddPortParams, day calendar.Day, note string) (string, error) {
	id, err := store.New(tx).AddPort(ctx, row)
	if err != nil {
		return "", err
	}
	return id, store.New(tx).AddEvent(ctx, row.State, day, note, id)
}

// Amend corrects a request that has not been submitted, or asks again for one that was rejected.
func Amend(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, id string, r PortRequest) error {
	today := calendar.DayOf(now)
	return onPort(ctx, db, actor, identity.RequestPorts, r.checkNew(today), id, func(tx *database.DB, port store.NumbersPort) error {
		row, err := r.vet(ctx, tx, today, customers.Ref{ResellerID: port.ResellerID, SubscriptionID: port.SubscriptionID}, port.ID)
		if err := cmp.Or(Step(port.State).Refuses(actor, Requested), err); err != nil {
			return err
		}
		if err := store.New(tx).AmendPort(ctx, store.AmendPortParams{
			PublicID: id, Numbers: row.Numbers, Donor: row.Donor, LegalName: row.LegalName, Document: row.Document, WantedOn: row.WantedOn,
		}); err != nil {
			return err
		}
		return move(ctx, tx, today, port, Move{To: Requested})
	})
}

// FindPort returns a request that the actor may see. Another tenant's, and a malformed id, are as missing as one that never was.
func FindPort(ctx context.Context, db *database.DB, actor identity.Actor, need identity.Permission, id string) (Port, error) {
	return find(ctx, db, actor, Ports, need, "port-in request", map[string]string{"id": id})
}

// onPort is the frame of a change to a request. It finds it under the actor's role, and runs work under the carrier's with the request locked.
func onPort(ctx context.Context, db *database.DB, actor identity.Actor, need identity.Permission, faults fault.List, id string,
	work func(*database.DB, store.NumbersPort) error,
) error {
	return actor.Do(ctx, db, need, nil, func(tx *database.DB) error {
		if _, err := FindPort(ctx, tx, actor, need, id); err != nil || faults != nil {
			return cmp.Or(err, faults.Err())
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			port, err := store.New(tx).LockPort(ctx, id)
			if err != nil {
				return err
			}
			return work(tx, port)
		})
	})
}

// Past is a request that was made in another system.
type Past struct {
	PortRequest
	State        Step
	Ticket, Note string
	// EndedOn is required of one that was completed, rejected or cancelled, and ScheduledOn of one that is scheduled.
	RequestedOn, ScheduledOn, EndedOn calendar.Day
}

// Record stores a past request in any state, and returns its id. It gives the subscription no number.
func Record(ctx context.Context, tx *database.DB, ref customers.Ref, past Past) (id string, err error) {
	faults := past.check()
	fault.OneOf(&faults, "state", past.State, steps...)
	faults.Text("ticket", past.Ticket)
	faults.Text("note", past.Note)
	faults.Require(past.RequestedOn != 0, "requested_on")
	faults.Require(past.State != Scheduled || past.ScheduledOn != 0, "scheduled_on")
	faults.Require(!past.State.ends() || past.EndedOn != 0, "ended_on")
	if faults != nil {
		return "", faults
	}
	err = tx.AsCarrier(ctx, func(tx *database.DB) error {
		subscriber, err := store.New(tx).Subscriber(ctx, ref.ResellerID, ref.SubscriptionID)
		if err != nil {
			return err
		}
		row := past.row(ref, subscriber)
		row.State, row.Ticket, row.RequestedOn, row.ScheduledOn = string(past.State), past.Ticket, past.RequestedOn, past.ScheduledOn
		if past.State.ends() {
			row.EndedOn = past.EndedOn
		}
		id, err = addPort(ctx, tx, row, map[Step]calendar.Day{Scheduled: row.ScheduledOn, Completed: row.EndedOn}[past.State], past.Note)
		return err
	})
	return id, err
}
