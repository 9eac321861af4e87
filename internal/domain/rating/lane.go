package rating

import (
	"context"
	"time"

	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
)

// lane stores its share of each batch in one transaction: calls, usage, wallet entries and progress, or none of them.
type lane struct {
	calls     []*Call
	rejected  []Rejection
	committed Counts

	// These keep their contents, or their memory, from batch to batch.
	terms    *Terms
	known    knownCalls
	verdicts []verdict
}

func (l *lane) store(ctx context.Context, tx *database.DB, source *Source, importID int32) (Counts, error) {
	if err := l.enter(ctx, tx, source.ID, importID); err != nil {
		return Counts{}, err
	}
	if err := reconcile(ctx, tx, l.terms, source, l.calls); err != nil {
		return Counts{}, err
	}
	return l.post(ctx, tx, importID)
}

// enter takes the locks under which the terms and the source's stored calls hold still.
func (l *lane) enter(ctx context.Context, tx *database.DB, sourceID, importID int32) (err error) {
	if err := tx.ShareBooks(ctx); err != nil {
		return err
	}
	if err := store.New(tx).TakeTurn(ctx, sourceID, importID); err != nil {
		return err
	}
	l.terms, err = l.terms.current(ctx, tx)
	return err
}

func (l *lane) post(ctx context.Context, tx *database.DB, importID int32) (_ Counts, err error) {
	queries := store.New(tx)
	if l.verdicts, err = l.terms.judgeAll(ctx, tx, l.calls, l.verdicts[:0]); err != nil {
		return Counts{}, err
	}
	if err := l.known.load(ctx, tx, l.calls); err != nil {
		return Counts{}, err
	}
	sorted := l.sort()
	if err := sorted.completed.store(ctx, tx); err != nil {
		return Counts{}, err
	}
	if err := rate(ctx, tx, l.terms, sorted.toRate); err != nil {
		return Counts{}, err
	}
	if err := hold(ctx, tx, sorted.toHold); err != nil {
		return Counts{}, err
	}
	if err := reject(ctx, tx, importID, l.rejected); err != nil {
		return Counts{}, err
	}
	counts := sorted.Counts
	counts.Read, counts.Rejected = int64(len(l.calls)+len(l.rejected)), int64(len(l.rejected))
	return counts, queries.AddProgress(ctx, store.AddProgressParams{
		ID: importID, Rated: counts.Rated, NotBillable: counts.NotBillable, Duplicate: counts.Duplicate, Held: counts.Held, Rejected: counts.Rejected,
		Stored: int64(len(sorted.toRate) + len(sorted.toHold)),
	})
}

type sortedCalls struct {
	Counts
	toRate    []verdict
	toHold    []store.HoldParams
	completed heldUpdates
}

// sort puts each call in its one class. The order of the cases is the order of the billing rules.
func (l *lane) sort() (sorted sortedCalls) {
	sorted.toRate = l.verdicts[:0] // it never overtakes the verdicts that it is written over
	for _, v := range l.verdicts {
		call := v.call
		m := l.known.match(call)
		if m.completes != nil && v.cause != NotBillable {
			sorted.completed.add(m.completes.heldID, Discarded, 0)
			m.completes.cause = Discarded
		}
		switch {
		case m.same != nil && m.same.cause == Conflict:
			sorted.Held++
		case m.rivalStart != 0:
			sorted.Held++
			sorted.toHold = append(sorted.toHold, call.asHeld(Conflict, v.resellerID, time.Unix(m.rivalStart, 0)))
			l.known.remember(call, Conflict, m.rivalStart)
		case v.cause == NotBillable:
			sorted.NotBillable++
			sorted.Exempt[v.exemption]++
		case m.same != nil:
			sorted.Duplicate++
		case v.cause != "":
			sorted.Held++
			sorted.toHold = append(sorted.toHold, call.asHeld(v.cause, v.resellerID, time.Time{}))
			l.known.remember(call, v.cause, 0)
		default:
			sorted.Rated++
			sorted.toRate = append(sorted.toRate, v)
			l.known.remember(call, "", 0)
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

func reject(ctx context.Context, tx *database.DB, importID int32, rejected []Rejection) error {
	if len(rejected) == 0 {
		return nil
	}
	_, err := store.New(tx).AddRejections(ctx, pluck(rejected, func(r *Rejection) store.AddRejectionsParams {
		return store.AddRejectionsParams{ImportID: importID, Line: r.Line, Cause: r.Cause}
	}))
	return err
}
