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

// Hold makes wanted all that a holder has reserved, until an instant. With none wanted, it releases them.
// A number that cannot be had is a fault of the field numbers, and nothing then changes.
// The reseller's team sees the holder's name in the stock.
//
// To give held numbers to a subscription, call Claim and then apply, in one transaction.
func Hold(ctx context.Context, tx *database.DB, now time.Time, resellerID int32, holder string, wanted []phone.DID, until time.Time) error {
	return tx.AsCarrier(ctx, func(tx *database.DB) error {
		held, err := store.New(tx).HeldBy(ctx, resellerID, holder)
		if err != nil {
			return err
		}
		taking := store.ReserveParams{ResellerID: resellerID, HeldBy: holder, Until: until, Numbers: converted[string](wanted)}
		return reserve(ctx, tx, now, taking, slices.DeleteFunc(held, func(number string) bool { return slices.Contains(taking.Numbers, number) }))
	})
}

// Claim releases a holder's numbers and returns them. They stay locked, so only this transaction can take them.
// It locks the books first, as apply does, so that the two never wait for each other.
func Claim(ctx context.Context, tx *database.DB, resellerID int32, holder string) (claimed []phone.DID, err error) {
	err = tx.AsCarrier(ctx, func(tx *database.DB) error {
		if err := tx.LockBooks(ctx); err != nil {
			return err
		}
		held, err := store.New(tx).HeldBy(ctx, resellerID, holder)
		if err != nil {
			return err
		}
		claimed = converted[phone.DID](held)
		_, err = store.New(tx).Release(ctx, resellerID, holder, held)
		return err
	})
	return claimed, err
}

// reserve takes some numbers and lets others go. It locks them all at once and in order, and refuses before it writes.
func reserve(ctx context.Context, tx *database.DB, now time.Time, taking store.ReserveParams, leaving []string) error {
	queries, tooMany := store.New(tx), fault.New("numbers", "a reseller can have at most %d numbers reserved", maxReserved)
	if len(taking.Numbers) > maxReserved {
		return tooMany
	}
	rows, err := queries.LockNumbers(ctx, store.LockNumbersParams{
		Now: now, Today: calendar.DayOf(now), ResellerID: taking.ResellerID, HeldBy: taking.HeldBy, Numbers: slices.Concat(taking.Numbers, leaving),
	})
	if err != nil {
		return err
	}
	var faults fault.List
	for _, number := range taking.Numbers {
		at := slices.IndexFunc(rows, func(row store.LockNumbersRow) bool { return row.Number == number })
		faults.Check(at >= 0, "numbers", "%s is not in the stock", number)
		faults.Check(at < 0 || rows[at].Available, "numbers", "%s is taken; choose another", number)
	}
	others, err := queries.CountReserved(ctx, taking.ResellerID, now, slices.Concat(taking.Numbers, leaving))
	switch {
	case err != nil || faults != nil:
		return cmp.Or(err, faults.Err())
	case len(taking.Numbers) > 0 && int(others)+len(taking.Numbers) > maxReserved:
		return tooMany
	}
	if _, err := queries.Release(ctx, taking.ResellerID, taking.HeldBy, leaving); err != nil {
		return err
	}
	return queries.Reserve(ctx, taking)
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
			return reserve(ctx, tx, now, store.ReserveParams{ResellerID: resellerID, HeldBy: actor.Name, Until: until, Note: r.Note, Numbers: converted[string](r.Numbers)}, nil)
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
			_, err := store.New(tx).Release(ctx, found.ResellerID, found.HeldBy, []string{string(number)})
			return err
		})
	})
}
