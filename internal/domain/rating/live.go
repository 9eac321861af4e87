package rating

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// LiveImportPrefix and a day name the import of the calls that call control ended on it.
const LiveImportPrefix = "calls ended on "

// Live is one goroutine's view for calls in progress. It keeps the terms from one batch to the next.
type Live struct {
	lane    lane
	day     calendar.Day
	imports map[int32]int32 // by source
}

// Open makes sure that a source has today's import for live calls, and returns it. That row also tells
// a later import to look for reservations. It commits by itself, so db must not be a transaction.
func (l *Live) Open(ctx context.Context, db *database.DB, scope database.Scope, sourceID int32, now time.Time) (int32, error) {
	if today := calendar.DayOf(now); today != l.day {
		l.day, l.imports = today, map[int32]int32{}
	}
	if id := l.imports[sourceID]; id != 0 {
		return id, nil
	}
	var ids []int32
	if err := db.Transact(ctx, scope, func(tx *database.DB) (err error) {
		if ids, err = store.New(tx).LiveImport(ctx, sourceID, l.day); err != nil || len(ids) > 0 {
			return err
		}
		if err := store.New(tx).StartLiveImport(ctx, sourceID, l.day, LiveImportPrefix+l.day.String()); err != nil {
			return err
		}
		ids, err = store.New(tx).LiveImport(ctx, sourceID, l.day)
		return err
	}); err != nil {
		return 0, err
	}
	l.imports[sourceID] = ids[0]
	return ids[0], nil
}

// Routes judges calls by the terms that it has, and reads only what it lacks. LockGrants says whether those still hold.
func (l *Live) Routes(ctx context.Context, db *database.DB, scope database.Scope, calls []*Call) (*Terms, []Route, error) {
	if t := l.lane.terms; t != nil && t.lacks(calls) == nil {
		return t, t.route(calls), nil
	}
	if err := db.Transact(ctx, scope, func(tx *database.DB) (err error) {
		if l.lane.terms, err = l.lane.terms.current(ctx, tx); err != nil {
			return err
		}
		// A trip costs more than its rows, so a busy switch has its other accounts read ahead.
		l.lane.terms.boundHolders()
		codes := l.lane.terms.lacks(calls)
		ahead, err := store.New(tx).NeighbouringCodes(ctx, codes[:min(len(codes), 32)])
		if err != nil {
			return err
		}
		return l.lane.terms.loadHolders(ctx, tx, append(codes, ahead...))
	}); err != nil {
		return nil, nil, err
	}
	return l.lane.terms, l.lane.terms.route(calls), nil
}

// LockGrants queues what makes a transaction the only one that grants calls, in any process, and sets stale if the terms
// have changed. It waits for no import, close or change of terms: whatever those commit a moment later comes after the grant.
func (t *Terms) LockGrants(batch *pgx.Batch, stale *bool) {
	database.Collect(batch.Queue(store.StartGranting), func(rows []struct{ Version int64 }) { *stale = rows[0].Version != t.version })
}

// Cadence returns how talk time is rounded on a day.
func (t *Terms) Cadence(day calendar.Day) tariff.Cadence { return tariff.CadenceOn(t.cadences, day) }

// Discard forgets terms that have changed, or that a failed transaction may have left half loaded.
func (l *Live) Discard() { l.lane.terms = nil }

// Ending says that a call is over.
type Ending struct {
	ID      CallID
	Seconds int32
}

// EndOutcome is what became of an ending.
type EndOutcome struct {
	// Repeated means that the call was already ended, or its record imported.
	Repeated bool
	Refusal  error
}

// End rates a source's calls by the import's own path and frees their reservations, all in one transaction.
func (l *Live) End(ctx context.Context, db *database.DB, scope database.Scope, sourceID int32, now time.Time, endings []Ending) ([]EndOutcome, error) {
	importID, err := l.Open(ctx, db, scope, sourceID, now)
	if err != nil {
		return nil, err
	}
	outcomes := make([]EndOutcome, len(endings))
	err = db.Transact(ctx, scope, func(tx *database.DB) error {
		if err := l.lane.enter(ctx, tx, sourceID, importID); err != nil {
			return err
		}
		locked, err := lockReservations(ctx, tx, pluck(endings, func(e *Ending) LiveKey { return LiveKey{sourceID, e.ID} }))
		if err != nil {
			return err
		}
		l.lane.calls = l.lane.calls[:0]
		for i, ending := range endings {
			switch r := locked.Get(LiveKey{sourceID, ending.ID}); {
			case r == nil:
				outcomes[i].Refusal = fault.NotFound.New("no call with this call_id was authorised for this source")
			case r.State == Recorded, r.State == Ended && r.Seconds == ending.Seconds:
				outcomes[i].Repeated = true
			case r.State == Ended && r.Seconds > 0:
				outcomes[i].Refusal = fault.Conflict.New("the call was already ended, with %d seconds", r.Seconds)
			default:
				r.State, r.Seconds = Ended, ending.Seconds
				locked.Put(r)
				l.lane.calls = append(l.lane.calls, &Call{
					ID: r.ID, StartedAt: r.StartedAt, Account: r.Account, Number: r.Number, Seconds: r.Seconds, Outbound: true,
					SourceID: sourceID, ImportID: importID, Line: int32(now.Sub(l.day.Start()).Milliseconds()), // repricing keeps calls in the order of their lines
				})
			}
		}
		if err := tx.Send(ctx, locked.Store); err != nil || len(l.lane.calls) == 0 {
			return err
		}
		_, err = l.lane.post(ctx, tx, importID)
		return err
	})
	if err != nil {
		l.Discard()
	}
	return outcomes, err
}

// MakePartitions prepares the tables of this month and the next two, so that no call waits for one to be made.
func MakePartitions(ctx context.Context, tx *database.DB, now time.Time) error {
	for ahead := range calendar.Month(3) {
		if _, err := store.New(tx).PartitionFor(ctx, (calendar.DayOf(now).Month() + ahead).First()); err != nil {
			return err
		}
	}
	return nil
}
