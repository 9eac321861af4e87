package rating

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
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
	// Exempt breaks NotBillable down by Exemption.
	Exempt [BeforeBilling + 1]int64 `json:"-"`
}

// Plus returns the sum of both.
func (c Counts) Plus(o Counts) Counts {
	c.Read, c.Rated, c.NotBillable = c.Read+o.Read, c.Rated+o.Rated, c.NotBillable+o.NotBillable
	c.Duplicate, c.Held, c.Rejected = c.Duplicate+o.Duplicate, c.Held+o.Held, c.Rejected+o.Rejected
	for why, rows := range o.Exempt {
		c.Exempt[why] += rows
	}
	return c
}

// Input is one file of calls.
type Input struct {
	Source   Source
	FileName string
	Calls    CallReader
	Now      time.Time
	// BatchSize is how many rows are read ahead, and Lanes how many transactions may store them side by side.
	// Zero gives the default. Neither changes any result.
	BatchSize, Lanes int
	// Memory, if set, is what an earlier import left. A server that is sent batch after batch then reads the terms only once.
	Memory *Memory
	// Stored, if set, hears of each batch once it is committed.
	Stored func(rejected []Rejection)

	// rowsByID is set where rows have no lines to be found by, and table where a cursor follows them.
	rowsByID bool
	table    Table
}

const defaultBatchSize = 60_000

type batch struct {
	calls    []Call
	rejected []Rejection
	last     bool
	// cursor is where a pull stands once the batch is stored.
	cursor Cursor
}

// Import rates and stores calls, a batch at a time, while the next batch is being read.
// If it stops part-way, the counts are of what was stored, and importing the same file again completes it.
func Import(ctx context.Context, db *database.DB, actor identity.Actor, in Input) (Counts, error) {
	if err := actor.Require(identity.SendCalls); err != nil {
		return Counts{}, err
	}
	if actor.SourceID != 0 && actor.SourceID != in.Source.ID {
		return Counts{}, fault.Forbidden.New("this token is for another source")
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

	im := newImporter(db, actor, in)
	var err error
	for b := range full {
		if err = im.store(ctx, b); err != nil {
			break
		}
		if in.Stored != nil {
			in.Stored(b.rejected)
		}
		free <- b
	}
	stopReading()
	im.remember(err == nil)
	return im.counts(), cmp.Or(err, reader.Wait())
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
			if in.table != nil {
				b.cursor = in.table.Cursor()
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
	size := cmp.Or(in.BatchSize, defaultBatchSize)
	b.calls, b.rejected = b.calls[:0], b.rejected[:0]
	var texts arena
	latest := in.Now.AddDate(0, 0, futureDays)
	for range size {
		if len(b.calls) == minSharedBatch { // a file this long is likely to fill the batch, and growing by steps leaves garbage
			b.calls = slices.Grow(b.calls, size-len(b.calls))
		}
		b.calls = append(b.calls, Call{})
		call := &b.calls[len(b.calls)-1]
		err := in.Calls.Read(call)
		if err == nil {
			if err = call.Check(latest); err == nil {
				texts.keep(&call.ID.Text, &call.SIPID.Text, &call.Account, &call.Number, &call.ServiceType, &call.SourceIP)
				continue
			}
		}
		b.calls = b.calls[:len(b.calls)-1]
		var rejection *Rejection
		switch {
		case errors.As(err, &rejection):
			if in.rowsByID {
				rejection.Cause = fmt.Sprintf("the row with id %s: %s", call.ID, rejection.Cause)
			}
			b.rejected = append(b.rejected, *rejection)
		case errors.Is(err, io.EOF):
			b.last = true
			return nil
		default:
			return fault.New("", "%s", err) // the file's, and not the database's
		}
	}
	return nil
}

// arena packs the texts of calls together. As read, each is a slice of its line, and would keep all of that in memory.
type arena struct{ block strings.Builder }

func (a *arena) keep(texts ...*string) {
	const blockBytes = 64 << 10
	for _, text := range texts {
		if a.block.Cap()-a.block.Len() < len(*text) {
			a.block.Reset()
			a.block.Grow(blockBytes)
		}
		a.block.WriteString(*text)
		*text = a.block.String()[a.block.Len()-len(*text):]
	}
}
