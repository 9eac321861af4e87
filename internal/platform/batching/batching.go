// Package batching lets concurrent requests share one transaction, and so one wait for the disk.
package batching

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"tronco/internal/value/fault"
)

const (
	maxBatch   = 1000
	maxWaiting = 10_000
)

// Queue runs one batch at a time. Whatever arrives meanwhile makes the next, so a lone request waits for nothing.
type Queue[In, Out any] struct {
	run      func(context.Context, []In) ([]Out, error)
	patience time.Duration
	waiting  chan *request[In, Out]
}

type request[In, Out any] struct {
	in        In
	abandoned <-chan struct{}
	out       Out
	done      chan error
}

// NewQueue returns a queue whose batches go to run, which gives a result for each item and may take as long as patience.
func NewQueue[In, Out any](patience time.Duration, run func(context.Context, []In) ([]Out, error)) *Queue[In, Out] {
	return &Queue[In, Out]{run: run, patience: patience, waiting: make(chan *request[In, Out], maxWaiting)}
}

// Do returns an item's result, once its batch has run. An item whose context ends before its batch starts is dropped.
func (q *Queue[In, Out]) Do(ctx context.Context, in In) (none Out, err error) {
	r := &request[In, Out]{in: in, abandoned: ctx.Done(), done: make(chan error, 1)}
	select {
	case q.waiting <- r:
	default:
		return none, fault.Throttled.New("%d requests are already waiting", maxWaiting)
	}
	select {
	case err := <-r.done:
		return r.out, err
	case <-r.abandoned:
		return none, ctx.Err()
	}
}

// Run works until ctx ends. It must outlast every call of Do.
func (q *Queue[In, Out]) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-q.waiting:
			q.answer(ctx, q.gather(first))
		}
	}
}

func (q *Queue[In, Out]) gather(r *request[In, Out]) (batch []*request[In, Out]) {
	for {
		select {
		case <-r.abandoned:
		default:
			batch = append(batch, r)
		}
		if len(batch) == maxBatch || len(q.waiting) == 0 {
			return batch
		}
		r = <-q.waiting
	}
}

func (q *Queue[In, Out]) answer(ctx context.Context, batch []*request[In, Out]) {
	if len(batch) == 0 {
		return
	}
	items := make([]In, len(batch))
	for i, r := range batch {
		items[i] = r.in
	}
	results, err := q.runSafely(ctx, items)
	for i, r := range batch {
		if err == nil {
			r.out = results[i]
		}
		r.done <- err
	}
}

// runSafely lets a bug fail one batch, as it would fail one request of a web server.
func (q *Queue[In, Out]) runSafely(ctx context.Context, items []In) (results []Out, err error) {
	ctx, cancel := context.WithTimeout(ctx, q.patience)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return q.run(ctx, items)
}
