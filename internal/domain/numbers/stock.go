// Package numbers keeps the carrier's stock of numbers, and the requests that bring numbers from other carriers.
// A number is given to a subscription as any DID is. The database then refuses one that is reserved or in quarantine.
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
)

// The limits of the stock.
const (
	DefaultQuarantineDays = 180
	maxQuarantineDays     = 730
	// MaxAtOnce bounds an import, which is one transaction.
	MaxAtOnce = 1_000_000
)

// Span names some consecutive numbers.
type Span struct {
	First phone.DID `json:"first"`
	Last  phone.DID `json:"last,omitzero" doc:"With none, it is one number."`
}

func (s Span) check() (numbers phone.Range, faults fault.List) {
	if faults.Require(s.First != "", "first"); faults != nil {
		return numbers, faults
	}
	numbers, err := phone.NewRange(s.First, s.Last)
	faults.Check(err == nil, "last", "%v", err)
	return numbers, faults
}

// Block is numbers for the stock.
type Block struct {
	Span
	City           string `json:"city,omitzero"`
	QuarantineDays *int32 `json:"quarantine_days,omitzero" doc:"How long a number rests between two customers. It is 180 by default."`
}

// Check returns the block's faults.
func (b Block) Check() fault.List {
	_, faults := b.check()
	faults.Text("city", b.City)
	fault.Between(&faults, "quarantine_days", database.ZeroIfNull(b.QuarantineDays), 0, maxQuarantineDays)
	return faults
}

// Imported is the outcome of an import.
type Imported struct {
	Added int64 `json:"added"`
	Known int64 `json:"known" doc:"Those that were in the stock already, or were given twice. They stay as they were."`
}

// Import adds numbers to the stock, all or nothing. Those that a subscription has come in as its own.
func Import(ctx context.Context, db *database.DB, actor identity.Actor, blocks []Block) (result Imported, err error) {
	var (
		faults        fault.List
		firsts, lasts []int64
		cities        []string
		days          []int32
		total         int64
	)
	// In order, so that two imports of the same numbers wait for each other and do not deadlock.
	for _, block := range slices.SortedStableFunc(slices.Values(blocks), func(a, b Block) int { return cmp.Compare(a.First, b.First) }) {
		faults = append(faults, block.Check()...)
		numbers, _ := block.check()
		firsts, lasts = append(firsts, numbers.First.Integer()), append(lasts, numbers.Last.Integer())
		cities, days = append(cities, block.City), append(days, *cmp.Or(block.QuarantineDays, new(int32(DefaultQuarantineDays))))
		total += numbers.Size()
	}
	faults.Check(total > 0, "", "there are no numbers to add")
	faults.Check(total <= MaxAtOnce, "", "these are %d numbers, and at most %d are taken at once", total, MaxAtOnce)
	err = actor.Do(ctx, db, identity.ManageNumbers, faults, func(tx *database.DB) (err error) {
		result.Added, err = store.New(tx).AddRanges(ctx, firsts, lasts, cities, days)
		result.Known = total - result.Added
		return err
	})
	return result, err
}

// Removed is the outcome of a removal.
type Removed struct {
	Removed int64 `json:"removed"`
	Kept    int64 `json:"kept" doc:"Those that are reserved or assigned."`
}

// Remove takes numbers out of the stock, but for those that are reserved or assigned.
func Remove(ctx context.Context, db *database.DB, actor identity.Actor, span Span) (result Removed, err error) {
	numbers, faults := span.check()
	err = actor.Do(ctx, db, identity.ManageNumbers, faults, func(tx *database.DB) (err error) {
		if err := takeTurn(ctx, tx); err != nil {
			return err
		}
		if result.Removed, err = store.New(tx).RemoveRange(ctx, string(numbers.First), string(numbers.Last)); err != nil {
			return err
		}
		if result.Kept, err = store.New(tx).CountRange(ctx, string(numbers.First), string(numbers.Last)); err == nil && result == (Removed{}) {
			return fault.New("first", "none of these numbers is in the stock")
		}
		return err
	})
	return result, err
}

// WaiveQuarantine lets any customer have a number from the day that it leaves, or left, its subscription.
func WaiveQuarantine(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, number phone.DID) error {
	return actor.Do(ctx, db, identity.ManageNumbers, nil, func(tx *database.DB) error {
		if waived, err := store.New(tx).Waive(ctx, string(number)); waived == 0 {
			return cmp.Or(err, fault.Conflict.New("%s has no quarantine, now or to come", number))
		}
		return CatchUp(ctx, tx, now)
	})
}

// CatchUp ends the reservations that have expired, and starts and ends the quarantines whose day has come.
func CatchUp(ctx context.Context, tx *database.DB, now time.Time) error {
	if err := store.New(tx).FreeLapsed(ctx, now, calendar.DayOf(now)); err != nil {
		return err
	}
	return store.New(tx).StartQuarantines(ctx, calendar.DayOf(now))
}

// Free returns the first free numbers of an area code, or of any if it is empty.
func Free(ctx context.Context, tx *database.DB, now time.Time, areaCode string, most int) (free []phone.DID, err error) {
	prefix := "+55"
	if areaCode != "" {
		if prefix, err = phone.Prefix(areaCode); err != nil {
			return nil, fault.New("area_code", "%v", err)
		}
	}
	err = tx.AsCarrier(ctx, func(tx *database.DB) error {
		if err := takeTurn(ctx, tx); err != nil { // so they are still free when they are held
			return err
		}
		found, err := store.New(tx).Free(ctx, prefix, int32(most), now, calendar.DayOf(now))
		free = converted[phone.DID](found)
		return err
	})
	return free, err
}

// converted goes between numbers and the texts that queries take and give.
func converted[To, From ~string](values []From) []To {
	all := make([]To, len(values))
	for i, value := range values {
		all[i] = To(value)
	}
	return all
}
