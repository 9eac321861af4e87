// Package reconciliation sets a source's calls against the switch's own, by day and by account, and keeps the calls that differ.
package reconciliation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/reconciliation/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

const (
	maxDays  = 31
	keptDays = 62
	// A day is compared this long after it ends, by when its last calls have been written and the switch is quiet.
	settling = 3 * time.Hour
)

// Request asks for a source's days to be compared.
type Request struct {
	Source string       `json:"source"`
	From   calendar.Day `json:"from" doc:"The first day, in São Paulo."`
	Until  calendar.Day `json:"until,omitzero" doc:"The first day that is left out. By default, the day after from."`
}

// Job performs a run.
type Job struct {
	Run int32 `json:"run"`
}

// Kind names the job.
func (Job) Kind() string { return "reconcile_calls" }

// InsertOpts gives up on a switch that stays out of reach.
func (Job) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: rating.TablesQueue, MaxAttempts: 5}
}

// Add records a run for the caller to Perform, and returns its ID.
func Add(ctx context.Context, db *database.DB, actor identity.Actor, r Request) (id int32, err error) {
	r.Until = cmp.Or(r.Until, r.From+1)
	var faults fault.List
	faults.Require(r.From != 0, "from")
	faults.Check(r.From == 0 || r.From < r.Until && r.Until-r.From <= maxDays, "until", "must give a period of 1 to %d days", maxDays)
	err = actor.Do(ctx, db, identity.ManageCalls, faults, func(tx *database.DB) error {
		source, err := rating.FindSource(ctx, tx, actor, r.Source)
		if err != nil {
			return err
		}
		ids, err := store.New(tx).AddRun(ctx, store.AddRunParams{SourceID: source.ID, FirstDay: r.From, UntilDay: r.Until, FromTable: source.IsPulled()})
		if err == nil {
			id = ids[0]
		}
		return err
	})
	return id, err
}

// Start is Add for a run that a job performs.
func Start(ctx context.Context, db *database.DB, actor identity.Actor, r Request) (id int32, err error) {
	err = actor.Do(ctx, db, identity.ManageCalls, nil, func(tx *database.DB) error {
		if id, err = Add(ctx, tx, actor, r); err != nil {
			return err
		}
		return tx.Enqueue(ctx, Job{id})
	})
	return id, err
}

// StartNightly starts each source's run of the last day that has settled, once, and forgets old runs.
func StartNightly(ctx context.Context, tx *database.DB, now time.Time) error {
	queries, day := store.New(tx), calendar.DayOf(now.Add(-settling))-1
	sources, err := queries.SourcesWithNoNightlyRun(ctx, day)
	if err != nil || len(sources) == 0 {
		return err
	}
	var jobs []river.JobArgs
	for _, source := range sources {
		ids, err := queries.AddRun(ctx, store.AddRunParams{SourceID: source.ID, FirstDay: day, UntilDay: day + 1, Nightly: true, FromTable: source.FromTable})
		if err != nil {
			return err
		}
		for _, id := range ids {
			jobs = append(jobs, Job{id})
		}
	}
	return cmp.Or(queries.ForgetRuns(ctx, keptDays), tx.Enqueue(ctx, jobs...))
}

// Find returns a run.
func Find(ctx context.Context, db *database.DB, actor identity.Actor, id int32) (Run, error) {
	return Runs.One(ctx, db, actor, "run", map[string]string{"id": fmt.Sprint(id)})
}

// Perform compares a run's days, and records its totals or why it failed.
func Perform(ctx context.Context, db *database.DB, actor identity.Actor, open rating.OpenTable, id int32) error {
	if err := actor.Require(identity.ManageCalls); err != nil {
		return err
	}
	run, err := Find(ctx, db, actor, id)
	if err != nil {
		return err
	}
	status, failure := Done, ""
	totals, err := perform(ctx, db, actor, open, run)
	if err != nil {
		status, failure = Failed, err.Error()
	}
	ctx = context.WithoutCancel(ctx) // or a run that is interrupted would seem to go on
	return errors.Join(err, db.Transact(ctx, actor.Scope, func(tx *database.DB) error {
		return store.New(tx).EndRun(ctx, id, string(status), failure, encode(&totals))
	}))
}

func perform(ctx context.Context, db *database.DB, actor identity.Actor, open rating.OpenTable, run Run) (totals Totals, err error) {
	c := comparison{db: db, scope: actor.Scope, runID: run.ID}
	if c.source, err = rating.FindSource(ctx, db, actor, run.Source); err != nil {
		return totals, err
	}
	if run.FromTable {
		if c.table, err = open(ctx, c.source); err != nil {
			return totals, err
		}
		defer func() { err = errors.Join(err, c.table.Close()) }()
	}
	for day := run.From; day < run.Until; day++ {
		ofDay, err := c.compare(ctx, day)
		if err != nil {
			return totals, err
		}
		totals.add(ofDay)
	}
	return totals, nil
}
