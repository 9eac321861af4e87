package numbers

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/numbers/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

// The limits of reservations. The last keeps one reseller from emptying the stock.
const (
	DefaultReservationDays = 7
	maxReservationDays     = 30
	maxReserved            = 1000
)

// Holding is all that a holder is to have reserved. The reseller's team sees the holder's name in the stock.
type Holding struct {
	ResellerID int32
	Holder     string
	Until      time.Time
	// A number of Needed that cannot be had is a fault of the field numbers. One of IfFree is left out.
	Needed, IfFree []phone.DID

	note string
}

// Hold replaces a holder's reservations, or changes nothing. With no numbers, it releases them.
func Hold(ctx context.Context, tx *database.DB, now time.Time, h Holding) error {
	return tx.AsCarrier(ctx, func(tx *database.DB) error {
		held, err := store.New(tx).HeldBy(ctx, h.ResellerID, h.Holder)
		if err != nil {
			return err
		}
		return reserve(ctx, tx, now, h, held)
	})
}

// Claim releases a holder's numbers, and returns those of wanted that it had or are free. They stay locked, so only this transaction can take them.
func Claim(ctx context.Context, tx *database.DB, now time.Time, resellerID int32, holder string, wanted []phone.DID) (claimed []phone.DID, err error) {
	err = tx.AsCarrier(ctx, func(tx *database.DB) error {
		if err := tx.LockBooks(ctx); err != nil { // as giving them out will, which it could not do while sharing them
			return err
		}
		if err := Hold(ctx, tx, now, Holding{ResellerID: resellerID, Holder: holder, Until: now, IfFree: wanted}); err != nil {
			return err
		}
		held, err := store.New(tx).HeldBy(ctx, resellerID, holder)
		if err != nil {
			return err
		}
		claimed = converted[phone.DID](held)
		return store.New(tx).Release(ctx, resellerID, holder, held)
	})
	return claimed, err
}

// takeTurn comes before locking several numbers. A change of the setup locks its own in any order, but has the books alone.
func takeTurn(ctx context.Context, tx *database.DB) error {
	if err := tx.ShareBooks(ctx); err != nil {
		return err
	}
	return store.New(tx).TakeTurnAtStock(ctx)
}

// reserve takes a holding's numbers in place of some others. It refuses before it writes.
func reserve(ctx context.Context, tx *database.DB, now time.Time, h Holding, replaced []string) error {
	queries, tooMany := store.New(tx), fault.New("numbers", "a reseller can have at most %d numbers reserved", maxReserved)
	wanted := converted[string](slices.Concat(h.Needed, h.IfFree))
	touched := slices.Concat(wanted, replaced)
	switch {
	case len(touched) == 0:
		return nil
	case len(h.Needed) > maxReserved:
		return tooMany
	}
	if err := takeTurn(ctx, tx); err != nil {
		return err
	}
	rows, err := queries.LockNumbers(ctx, store.LockNumbersParams{Now: now, Today: calendar.DayOf(now), ResellerID: h.ResellerID, HeldBy: h.Holder, Numbers: touched})
	if err != nil {
		return err
	}
	available := map[string]bool{}
	for _, row := range rows {
		available[row.Number] = row.Available
	}
	var faults fault.List
	for _, number := range h.Needed {
		isAvailable, isStocked := available[string(number)]
		faults.Check(isStocked, "numbers", "%s is not in the stock", number)
		faults.Check(!isStocked || isAvailable, "numbers", "%s is taken; choose another", number)
	}
	others, err := queries.CountReserved(ctx, h.ResellerID, now, touched)
	switch {
	case err != nil || faults != nil:
		return cmp.Or(err, faults.Err())
	case len(h.Needed) > 0 && int(others)+len(h.Needed) > maxReserved:
		return tooMany
	}
	taken := slices.DeleteFunc(wanted, func(number string) bool { return !available[number] })
	if err := queries.Release(ctx, h.ResellerID, h.Holder, slices.DeleteFunc(replaced, func(number string) bool { return slices.Contains(taken, number) })); err != nil {
		return err
	}
	return queries.Reserve(ctx, store.ReserveParams{ResellerID: h.ResellerID, HeldBy: h.Holder, Until: h.Until, Note: h.note, Numbers: taken})
}

// Reservation asks that numbers be kept for whoever makes it.
type Reservation struct {
	Numbers []phone.DID `json:"numbers" nullable:"false"`
	Days    int32       `json:"days,omitzero" doc:"It is 7 by default, and 30 at most."`
	Note    string      `json:"note,omitzero" doc:"Whom they are for."`
}

// Reserve keeps numbers for the actor, who alone can then give them to one of the reseller's subscriptions. Reserving again renews.
func Reserve(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, slug string, r Reservation) (until time.Time, err error) {
	var faults fault.List
	faults.Require(len(r.Numbers) > 0, "numbers")
	r.Days = cmp.Or(r.Days, DefaultReservationDays)
	fault.Between(&faults, "days", r.Days, 1, maxReservationDays)
	faults.Text("note", r.Note)
	until = now.AddDate(0, 0, int(r.Days)).Truncate(time.Second).UTC()
	return until, actor.Do(ctx, db, identity.ManageCustomers, faults, func(tx *database.DB) error {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err != nil {
			return err
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			return reserve(ctx, tx, now, Holding{ResellerID: resellerID, Holder: actor.Name, Until: until, Needed: r.Numbers, note: r.Note}, nil)
		})
	})
}

// MayRelease reports whether the actor can end this reservation: their own or, for those who run the reseller, anyone's.
func (n Stocked) MayRelease(actor identity.Actor) bool {
	return n.State == Reserved && (n.HeldBy == actor.Name || actor.Can(identity.ManageSettings))
}

// Release ends the reservation of a number.
func Release(ctx context.Context, db *database.DB, actor identity.Actor, slug string, number phone.DID) error {
	return actor.Do(ctx, db, identity.ManageCustomers, nil, func(tx *database.DB) error {
		list := Stock
		list.Need = identity.ManageCustomers
		found, err := list.One(ctx, tx, actor, "reservation", map[string]string{"reseller": slug, "number": string(number), "state": string(Reserved)})
		if err != nil || !found.MayRelease(actor) {
			return cmp.Or(err, fault.Forbidden.New("only whoever reserved a number, or an administrator, can release it"))
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			return store.New(tx).Release(ctx, found.ResellerID, found.HeldBy, []string{string(number)})
		})
	})
}
