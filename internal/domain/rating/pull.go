package rating

import (
	"cmp"
	"context"
	"errors"
	"io"
	"reflect"
	"time"

	"github.com/riverqueue/river"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// These start the names of the import that gathers a day's pulls, and of one that read calls again. The day or the month follows.
const (
	PullImportPrefix  = "calls pulled on "
	AgainImportPrefix = "calls pulled again for "
)

// Table is a switch's table of calls. Read yields what Resume or Between chose, in the order of the ids.
type Table interface {
	CallReader
	// Resume chooses the rows that a cursor has not passed, without the calls from before a day.
	Resume(ctx context.Context, from Cursor, firstDay calendar.Day, now time.Time) error
	// Between chooses the calls that start in [from, until).
	Between(ctx context.Context, from, until time.Time) error
	// Has reports whether there is a row with an id, and a start as a cursor keeps it. It is for before rows are chosen.
	Has(ctx context.Context, id int64, start string) (bool, error)
	// More reports whether Read has another row.
	More() (bool, error)
	// Cursor returns where the rows that have been read leave the cursor.
	Cursor() Cursor
	io.Closer
}

// OpenTable connects to a source's table.
type OpenTable func(ctx context.Context, source Source) (Table, error)

// PullRequest asks for what is new in a source's table or, with a day or a month, for all of its calls again.
type PullRequest struct {
	Source string         `json:"source"`
	Day    calendar.Day   `json:"day,omitzero" doc:"A day to read again, whatever has been pulled. It is then reconciled."`
	Month  calendar.Month `json:"month,omitzero" doc:"In place of a day, a whole month."`
}

// Again returns the days to read again, and their name, which is empty if there are none.
func (r PullRequest) Again() (calendar.Period, string) {
	switch {
	case r.Month != 0:
		return r.Month.Period(), r.Month.String()
	case r.Day != 0:
		return calendar.Period{From: r.Day, Until: r.Day + 1}, r.Day.String()
	}
	return calendar.Period{}, ""
}

// Kind names the job.
func (PullRequest) Kind() string { return "pull_source" }

// TablesQueue is for the jobs that read a switch's table. They are long, and must not hold up links or uploads.
const TablesQueue = "tables"

// InsertOpts names the job's queue.
func (PullRequest) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: TablesQueue} }

func (r PullRequest) source(ctx context.Context, db *database.DB, actor identity.Actor) (Source, error) {
	if r.Day != 0 && r.Month != 0 {
		return Source{}, fault.New("month", "cannot be given with a day")
	}
	source, err := FindSource(ctx, db, actor, r.Source)
	if err == nil && !source.IsPulled() {
		err = fault.Conflict.New("the source %s has no database to pull from", source.Name)
	}
	return source, err
}

// QueuePull has a job pull a source.
func QueuePull(ctx context.Context, db *database.DB, actor identity.Actor, r PullRequest) error {
	return actor.Do(ctx, db, identity.ManageCalls, nil, func(tx *database.DB) error {
		if _, err := r.source(ctx, tx, actor); err != nil {
			return err
		}
		return tx.Enqueue(ctx, r)
	})
}

// Pull imports from a source's table, after any other pull of it has ended, and records how that went. Stored is as in Input.
func Pull(ctx context.Context, db *database.DB, actor identity.Actor, open OpenTable, r PullRequest, now time.Time, stored func([]Rejection)) (counts Counts, err error) {
	source, err := r.source(ctx, db, actor)
	if err != nil {
		return counts, err
	}
	p := pull{db, actor, Input{Source: source, Now: now, Stored: stored, rowsByID: true}}
	// This transaction only holds the lock. The work commits in others, a batch at a time.
	err = actor.Do(ctx, db, identity.SendCalls, nil, func(lock *database.DB) (err error) {
		if err := store.New(lock).LockPull(ctx, source.ID); err != nil {
			return err
		}
		counts, err = p.run(ctx, open, r)
		return errors.Join(err, p.note(ctx, err))
	})
	return counts, err
}

type pull struct {
	db    *database.DB
	actor identity.Actor
	Input
}

func (p pull) transact(ctx context.Context, work func(tx *database.DB) error) error {
	return p.db.Transact(ctx, p.actor.Scope, work)
}

func (p pull) run(ctx context.Context, open OpenTable, r PullRequest) (_ Counts, err error) {
	var (
		firstDay calendar.Day
		from     Cursor
	)
	if err := p.transact(ctx, func(tx *database.DB) (err error) {
		if from, err = openCursor(ctx, tx, p.Source.ID); err == nil {
			firstDay, err = store.New(tx).FirstBilledDay(ctx)
		}
		return err
	}); err != nil {
		return Counts{}, err
	}
	days, again := r.Again()
	switch {
	case firstDay == 0:
		return Counts{}, fault.Conflict.New("no reseller has a contract yet, so there is no day to pull from")
	case again != "" && days.Until <= firstDay:
		return Counts{}, fault.New("day", "is before %s, when billing starts", firstDay)
	}
	table, err := open(ctx, p.Source)
	if err != nil {
		return Counts{}, err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	if err := p.refuseShared(ctx, table); err != nil {
		return Counts{}, err
	}
	if p.Calls = table; again != "" {
		p.FileName, err = AgainImportPrefix+again, table.Between(ctx, max(days.From, firstDay).Start(), days.Until.Start())
	} else {
		p.table, err = table, table.Resume(ctx, from.Clone(), firstDay, p.Now)
	}
	if err != nil {
		return Counts{}, err
	}
	switch more, err := table.More(); {
	case more:
		return Import(ctx, p.db, p.actor, p.Input)
	case err != nil || again != "" || reflect.DeepEqual(table.Cursor(), from):
		return Counts{}, err
	}
	return Counts{}, p.transact(ctx, func(tx *database.DB) error { return new(table.Cursor()).save(ctx, tx, p.Source.ID) })
}

// refuseShared knows a table that another source has pulled, under whatever name, by the row at which that one stands.
// A call is one call only within its source.
func (p pull) refuseShared(ctx context.Context, table Table) error {
	var others []store.OtherCursorsRow
	if err := p.transact(ctx, func(tx *database.DB) (err error) {
		others, err = store.New(tx).OtherCursors(ctx, p.Source.ID)
		return err
	}); err != nil {
		return err
	}
	for _, other := range others {
		if shared, err := table.Has(ctx, other.LastID, other.LastStart); err != nil || shared {
			return cmp.Or(err, fault.Conflict.New("the source %s has pulled these calls, which would be billed twice; give the database to that source alone", other.Name))
		}
	}
	return nil
}

// note records how a pull ended, unless it was interrupted.
func (p pull) note(ctx context.Context, failure error) error {
	select {
	case <-ctx.Done():
		return nil
	default:
	}
	return p.transact(ctx, func(tx *database.DB) error {
		if failure != nil {
			return store.New(tx).NotePull(ctx, p.Source.ID, failure.Error(), nil)
		}
		return store.New(tx).NotePull(ctx, p.Source.ID, "", &p.Now)
	})
}

// ListedPull is where the pulling of a source stands.
type ListedPull struct {
	Source      string     `json:"source" sql:"t.name"`
	Table       string     `json:"table" sql:"t.table_name"`
	LastID      int64      `json:"last_id" sql:"coalesce(p.last_id, 0)"`
	Gaps        int32      `json:"gaps" sql:"coalesce(jsonb_array_length(p.gaps), 0)" doc:"Runs of lower ids that had no row, and are still asked for."`
	SucceededAt *time.Time `json:"succeeded_at,omitzero" sql:"p.succeeded_at"`
	RestartedAt *time.Time `json:"restarted_at,omitzero" sql:"p.restarted_at" doc:"When the table last had to be read again from its start."`
	Failure     string     `json:"failure,omitzero" sql:"coalesce(p.failure, '')" doc:"Why the last pull failed."`
}

// PullList lists the sources that have a database.
var PullList = identity.List[ListedPull]{Need: identity.ReadCarrier, List: listing.List[ListedPull]{
	From: "rating.sources t LEFT JOIN rating.pulls p ON p.source_id = t.id", Where: "t.table_name <> ''", Key: []string{"t.name"},
	Filters: []listing.Filter{listing.Equal("source", "t.name", "", nil)},
}}
