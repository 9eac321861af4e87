package rating

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// CallReader yields a switch's records in order.
type CallReader interface {
	// Read fills call with the next record. It returns a *Rejection for a row that
	// it cannot read, io.EOF at the end, and any other error if it cannot go on.
	Read(call *Call) error
}

// Rejection is a row that could not be read.
type Rejection struct {
	Line  int32
	Cause string
}

func (r *Rejection) Error() string { return fmt.Sprintf("line %d: %s", r.Line, r.Cause) }

// Counts says how the rows read ended. The other counts add up to Read.
type Counts struct {
	Read        int64 `json:"read"`
	Rated       int64 `json:"rated"`
	NotBillable int64 `json:"not_billable"`
	Duplicate   int64 `json:"duplicate"`
	Held        int64 `json:"held"`
	Rejected    int64 `json:"rejected"`
}

// Plus returns the sum of both.
func (c Counts) Plus(o Counts) Counts {
	return Counts{c.Read + o.Read, c.Rated + o.Rated, c.NotBillable + o.NotBillable, c.Duplicate + o.Duplicate, c.Held + o.Held, c.Rejected + o.Rejected}
}

// Input is one file of calls.
type Input struct {
	Source   Source
	FileName string
	Calls    CallReader
	Now      time.Time
	// BatchSize is how many rows a transaction takes. Zero gives the default.
	BatchSize int
	// Stored, if set, hears of each batch once it is committed.
	Stored func(rejected []Rejection)
}

const (
	defaultBatchSize = 50_000
	// A date further off than this is a broken clock, and would make a partition for nothing.
	futureDays = 366
)

var earliestCall = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

type batch struct {
	calls    []Call
	rejected []Rejection
	last     bool
}

// Import rates and stores calls, a batch in each transaction, while the next batch is being read.
// If it stops part-way, the counts are of what was stored, and importing the same file again completes it.
func Import(ctx context.Context, db *database.DB, actor identity.Actor, in Input) (Counts, error) {
	if err := actor.Require(identity.ManageCalls); err != nil {
		return Counts{}, err
	}
	const inFlight = 2
	full, free := make(chan *batch, inFlight), make(chan *batch, inFlight)
	for range inFlight {
		free <- &batch{}
	}
	readCtx, stopReading := context.WithCancel(ctx)
	var reader errgroup.Group
	reader.Go(func() error {
		defer close(full)
		return in.readBatches(readCtx, free, full)
	})

	im := importer{Input: in}
	var err error
	for b := range full {
		var counts Counts
		err = db.Transact(ctx, actor.Scope, func(tx *database.DB) (err error) {
			counts, err = im.store(ctx, tx, b)
			return err
		})
		if err != nil {
			break
		}
		im.counts = counts
		if in.Stored != nil {
			in.Stored(b.rejected)
		}
		free <- b
	}
	stopReading()
	return im.counts, cmp.Or(err, reader.Wait())
}

func (in *Input) readBatches(ctx context.Context, free <-chan *batch, full chan<- *batch) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case b := <-free:
			if err := in.fill(b); err != nil {
				return err
			}
			last := b.last
			full <- b
			if last {
				return nil
			}
		}
	}
}

func (in *Input) fill(b *batch) error {
	b.calls, b.rejected = b.calls[:0], b.rejected[:0]
	latest := in.Now.AddDate(0, 0, futureDays)
	for range cmp.Or(in.BatchSize, defaultBatchSize) {
		b.calls = append(b.calls, Call{})
		call := &b.calls[len(b.calls)-1]
		err := in.Calls.Read(call)
		if err == nil {
			if err = call.check(latest); err == nil {
				continue
			}
		}
		b.calls = b.calls[:len(b.calls)-1]
		var rejection *Rejection
		switch {
		case errors.As(err, &rejection):
			b.rejected = append(b.rejected, *rejection)
		case errors.Is(err, io.EOF):
			b.last = true
			return nil
		default:
			return err
		}
	}
	return nil
}

// MaxSeconds is the longest talk time that a call may have: a week.
const MaxSeconds = 7 * 24 * 60 * 60

func (c *Call) check(latest time.Time) error {
	var cause string
	switch {
	case c.StartedAt.Before(earliestCall) || c.StartedAt.After(latest):
		cause = fmt.Sprintf("the call starts on %s, which is before 2000 or over a year from now", calendar.DayOf(c.StartedAt))
	case c.Seconds < 0 || c.Seconds > MaxSeconds:
		cause = fmt.Sprintf("a talk time of %d s is not between zero and a week", c.Seconds)
	case max(len(c.ID.Text), len(c.Account), len(c.Number), len(c.ServiceType), len(c.SourceIP)) > maxFieldBytes:
		cause = fmt.Sprintf("a field is longer than %d bytes", maxFieldBytes)
	default:
		return nil
	}
	return &Rejection{Line: c.Line, Cause: cause}
}

const maxFieldBytes = 2 * fault.MaxText

type importer struct {
	Input
	id     int32
	counts Counts
	terms  *Terms
	// These two keep their memory from batch to batch.
	known  knownCalls
	toRate []verdict
}

// store is one batch's transaction. It returns the import's counts with the batch in them.
func (im *importer) store(ctx context.Context, tx *database.DB, b *batch) (counts Counts, err error) {
	queries := store.New(tx)
	if err := im.prepare(ctx, tx, b.calls); err != nil {
		return counts, err
	}
	sorted := im.sort(b.calls)
	if len(sorted.completed) > 0 {
		if err := queries.DropHeld(ctx, sorted.completed); err != nil {
			return counts, err
		}
	}
	if err := rate(ctx, tx, im.terms, im.toRate); err != nil {
		return counts, err
	}
	if err := hold(ctx, tx, sorted.toHold); err != nil {
		return counts, err
	}
	if len(b.rejected) > 0 {
		rows := make([]store.AddRejectionsParams, len(b.rejected))
		for i, rejection := range b.rejected {
			rows[i] = store.AddRejectionsParams{ImportID: im.id, Line: rejection.Line, Cause: rejection.Cause}
		}
		if _, err := queries.AddRejections(ctx, rows); err != nil {
			return counts, err
		}
	}
	sorted.Read, sorted.Rejected = int64(len(b.calls)+len(b.rejected)), int64(len(b.rejected))
	counts = im.counts.Plus(sorted.Counts)
	return counts, queries.SaveProgress(ctx, store.SaveProgressParams{
		ID: im.id, Rated: counts.Rated, NotBillable: counts.NotBillable, Duplicate: counts.Duplicate,
		Held: counts.Held, Rejected: counts.Rejected, Finished: b.last,
	})
}

// prepare takes the locks under which the terms and the source's stored calls hold still, and reads both.
func (im *importer) prepare(ctx context.Context, tx *database.DB, calls []Call) (err error) {
	if err := tx.ShareBooks(ctx); err != nil {
		return err
	}
	if err := store.New(tx).LockSource(ctx, im.Source.ID); err != nil {
		return err
	}
	if im.id == 0 {
		if im.id, err = store.New(tx).StartImport(ctx, im.Source.ID, im.FileName); err != nil {
			return err
		}
	}
	if im.terms, err = im.terms.current(ctx, tx); err != nil {
		return err
	}
	fixedAccount := im.terms.sources[im.Source.ID].fixedAccount
	for i := range calls {
		calls[i].SourceID, calls[i].ImportID, calls[i].Account = im.Source.ID, im.id, cmp.Or(fixedAccount, calls[i].Account)
	}
	if err := im.terms.loadHolders(ctx, tx, each(calls, func(c *Call) string { return c.Account })); err != nil {
		return err
	}
	return im.known.load(ctx, tx, calls)
}

type sortedBatch struct {
	Counts
	toHold    []store.HoldParams
	completed []int64
}

// sort puts each call in its one class. The order of the cases is the order of the billing rules.
func (im *importer) sort(calls []Call) (sorted sortedBatch) {
	im.toRate = im.toRate[:0]
	for i := range calls {
		call := &calls[i]
		m, v := im.known.match(call), im.terms.judge(call)
		if m.completes != nil && v.cause != NotBillable {
			sorted.completed = append(sorted.completed, m.completes.heldID)
			m.completes.cause = Discarded
		}
		switch {
		case m.same != nil && m.same.cause == Conflict:
			sorted.Held++
		case m.rival != nil:
			sorted.Held++
			sorted.toHold = append(sorted.toHold, call.asHeld(Conflict, v.resellerID, time.Unix(m.rival.start, 0)))
			im.known.remember(call, Conflict)
		case v.cause == NotBillable:
			sorted.NotBillable++
		case m.same != nil:
			sorted.Duplicate++
		case v.cause != "":
			sorted.Held++
			sorted.toHold = append(sorted.toHold, call.asHeld(v.cause, v.resellerID, time.Time{}))
			im.known.remember(call, v.cause)
		default:
			sorted.Rated++
			im.toRate = append(im.toRate, v)
			im.known.remember(call, "")
		}
	}
	return sorted
}

func hold(ctx context.Context, tx *database.DB, calls []store.HoldParams) error {
	if len(calls) == 0 {
		return nil
	}
	_, err := store.New(tx).Hold(ctx, calls)
	return err
}
