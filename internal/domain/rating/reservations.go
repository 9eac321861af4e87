package rating

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/money"
)

// State is where a reservation stands.
type State string

// The states.
const (
	Open State = "open"
	// Ended means that the switch said so, and Recorded that its record of the call came first.
	Ended    State = "ended"
	Recorded State = "recorded"
	// Expired means that neither came in time, and Unreported that a day later they still had not.
	Expired    State = "expired"
	Unreported State = "unreported"
)

const reportAfter = 24 * time.Hour

// LiveKey names a call in progress: its source, and its SIP Call-ID.
type LiveKey struct {
	SourceID int32
	ID       CallID
}

func (k LiveKey) compare(other LiveKey) int {
	return cmp.Or(cmp.Compare(k.ID.Number, other.ID.Number), cmp.Compare(k.SourceID, other.SourceID), cmp.Compare(k.ID.Text, other.ID.Text))
}

// Reservation is a call that was authorised, with what was set aside for it.
type Reservation struct {
	LiveKey
	customers.Ref
	Account, Number      string
	To                   tariff.Destination
	TakesChannel         bool
	State                State
	StartedAt, ExpiresAt time.Time
	tariff.Hold
	// Seconds is the talk time that it ended with.
	Seconds int32
	// Busy means that an ending or an import is at work on it, so it must not be put.
	Busy bool
}

// Holds reports whether the reservation still keeps its channel, franchise and money from other calls.
func (r *Reservation) Holds(now time.Time) bool { return r.State == Open && r.ExpiresAt.After(now) }

// IsOver reports whether the switch has said that the call ended.
func (r *Reservation) IsOver() bool { return r.State == Ended || r.State == Recorded || r.Granted == 0 }

// Reservations are some that a transaction has locked, and those that it adds.
type Reservations struct {
	byKey map[LiveKey]*Reservation
	// added and changed are what was put, by whether it is stored already.
	added, changed map[LiveKey]*Reservation
}

// PeekReservations queues the locking of those of the keys that exist and are not busy, and so waits for nobody.
// The result has them once the batch has been sent.
func PeekReservations(batch *pgx.Batch, keys []LiveKey) *Reservations {
	found := newReservations(len(keys))
	database.Collect(queueByKeys(batch, store.PeekReservations, keys), func(rows []struct {
		store.RatingReservation
		Busy bool
	},
	) {
		for _, row := range rows {
			found.keep(row.RatingReservation).Busy = row.Busy
		}
	})
	return found
}

func lockReservations(ctx context.Context, tx *database.DB, keys []LiveKey) (*Reservations, error) {
	locked := newReservations(len(keys))
	return locked, tx.Send(ctx, func(batch *pgx.Batch) {
		database.Collect(queueByKeys(batch, store.LockReservations, keys), func(rows []store.RatingReservation) {
			for _, row := range rows {
				locked.keep(row)
			}
		})
	})
}

func newReservations(size int) *Reservations {
	return &Reservations{byKey: make(map[LiveKey]*Reservation, size), added: make(map[LiveKey]*Reservation, size), changed: map[LiveKey]*Reservation{}}
}

func queueByKeys(batch *pgx.Batch, statement string, keys []LiveKey) *pgx.QueuedQuery {
	keys = slices.Compact(slices.SortedFunc(slices.Values(keys), LiveKey.compare)) // one order for all, or two could deadlock
	return batch.Queue(statement,
		pluck(keys, func(k *LiveKey) int32 { return k.SourceID }),
		pluck(keys, func(k *LiveKey) int64 { return k.ID.Number }),
		pluck(keys, func(k *LiveKey) string { return k.ID.Text }))
}

func (l *Reservations) keep(row store.RatingReservation) *Reservation {
	r := &Reservation{
		LiveKey: LiveKey{row.SourceID, CallID{row.IDNumber, row.IDText}}, Ref: customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID},
		Account: row.Accountcode, Number: row.Number, To: row.Destination, TakesChannel: row.TakesChannel,
		State: State(row.State), StartedAt: row.StartedAt, ExpiresAt: row.ExpiresAt, Seconds: row.Seconds,
		Hold: tariff.Hold{Granted: row.GrantedSeconds, Included: row.IncludedSeconds, Sell: row.SellMicros, Cost: row.CostMicros},
	}
	l.byKey[r.LiveKey] = r
	return r
}

// Get returns a call's reservation, or nil.
func (l *Reservations) Get(key LiveKey) *Reservation { return l.byKey[key] }

// Put adds a reservation, or notes that one has changed.
func (l *Reservations) Put(r *Reservation) {
	into := l.changed
	if l.byKey[r.LiveKey] == nil || l.added[r.LiveKey] != nil {
		into = l.added
	}
	l.byKey[r.LiveKey], into[r.LiveKey] = r, r
}

// Store queues the writing of what was put.
func (l *Reservations) Store(batch *pgx.Batch) {
	queueReservations(batch, store.AddReservations, l.added)
	queueReservations(batch, store.SaveReservations, l.changed)
}

func queueReservations(batch *pgx.Batch, statement string, all map[LiveKey]*Reservation) {
	if len(all) == 0 {
		return
	}
	var p store.SaveReservationsParams
	for _, r := range all {
		p.Sources, p.IDNumbers, p.IDTexts = append(p.Sources, r.SourceID), append(p.IDNumbers, r.ID.Number), append(p.IDTexts, r.ID.Text)
		p.Resellers, p.Subscriptions = append(p.Resellers, r.ResellerID), append(p.Subscriptions, r.SubscriptionID)
		p.Accounts, p.Numbers, p.States = append(p.Accounts, r.Account), append(p.Numbers, r.Number), append(p.States, string(r.State))
		p.Destinations, p.Channels, p.Cost = append(p.Destinations, int16(r.To)), append(p.Channels, r.TakesChannel), append(p.Cost, int64(r.Cost))
		p.Starts, p.Expiries, p.Seconds = append(p.Starts, r.StartedAt), append(p.Expiries, r.ExpiresAt), append(p.Seconds, r.Seconds)
		p.Granted, p.Included, p.Sell = append(p.Granted, r.Granted), append(p.Included, r.Included), append(p.Sell, int64(r.Sell))
	}
	batch.Queue(statement, p.Sources, p.IDNumbers, p.IDTexts, p.Resellers, p.Subscriptions, p.Accounts, p.Numbers,
		p.Destinations, p.Channels, p.Cost, p.States, p.Starts, p.Expiries, p.Granted, p.Included, p.Sell, p.Seconds)
}

// Reserved returns what a subscription's calls in progress hold. No more is granted until the transaction ends.
func Reserved(ctx context.Context, tx *database.DB, ref customers.Ref, now time.Time) (money.Micros, error) {
	if err := store.New(tx).LockGrants(ctx); err != nil {
		return 0, err
	}
	reserved, err := store.New(tx).Reserved(ctx, ref.ResellerID, ref.SubscriptionID, now)
	return money.Micros(reserved), err
}

// ExpireReservations marks those whose time is up, and reports those for which no record has come a day later.
// They stop holding anything at their expiry, whether or not this has run.
func ExpireReservations(ctx context.Context, tx *database.DB, now time.Time) error {
	if err := store.New(tx).Lapse(ctx, now); err != nil {
		return err
	}
	return store.New(tx).ReportLapsed(ctx, now.Add(-reportAfter))
}
