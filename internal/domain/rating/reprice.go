package rating

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// Repriced is what a change of terms did to calls.
type Repriced struct {
	// Changed calls got another price or another subscription, or are no longer rated.
	Changed int64 `json:"changed"`
	// Released calls were held, and are now rated.
	Released int64 `json:"released"`
	// RevisedMonths counts, by subscription, the closed months that the next close will recompute.
	RevisedMonths int `json:"revised_months"`
	// Reassigned is how many of the changed calls left their subscription.
	Reassigned int64 `json:"-"`
}

const repricingBatch = 20_000

// Reprice brings stored and held calls into line with every change of terms that it has not yet seen,
// and marks the closed months that those touch. The transaction must have locked the books.
func Reprice(ctx context.Context, tx *database.DB) (Repriced, error) {
	return reprice(ctx, tx, false)
}

// ChangedBefore returns the subscriptions whose terms before a day have changed and await Reprice. Zero stands for more than one.
func ChangedBefore(ctx context.Context, tx *database.DB, day calendar.Day) ([]int32, error) {
	return store.New(tx).SubscriptionsChangedBefore(ctx, day)
}

// reprice looks at held calls of unknown account codes only if anyAccount is set, or a change concerns all tenants.
func reprice(ctx context.Context, tx *database.DB, anyAccount bool) (done Repriced, err error) {
	changes, err := store.New(tx).TakeTermChanges(ctx)
	if err != nil || len(changes) == 0 && !anyAccount {
		return done, err
	}
	terms, err := LoadTerms(ctx, tx)
	if err != nil {
		return done, err
	}
	touched, err := findTouched(ctx, tx, terms, changes)
	if err != nil {
		return done, err
	}
	r := repricer{tx: tx, terms: terms, Repriced: Repriced{RevisedMonths: len(touched.closed)}}
	if err := revise(ctx, tx, touched.closed); err != nil {
		return done, err
	}
	for _, month := range slices.Sorted(maps.Keys(touched.calls)) {
		if err := r.repriceMonth(ctx, month, touched.calls[month]); err != nil {
			return done, fmt.Errorf("repricing %s: %w", month, err)
		}
	}
	forAll := slices.ContainsFunc(changes, func(change store.TakeTermChangesRow) bool { return change.ResellerID == nil })
	err = r.releaseHeld(ctx, anyAccount || forAll)
	r.Released -= r.moving
	return r.Repriced, err
}

// touched is the reach of some changes of terms.
type touched struct {
	calls  map[calendar.Month][]customers.Ref
	closed []SubscriptionMonth
}

func findTouched(ctx context.Context, tx *database.DB, terms *Terms, changes []store.TakeTermChangesRow) (touched, error) {
	found := touched{calls: map[calendar.Month][]customers.Ref{}}
	months, err := monthsInUse(ctx, tx, terms)
	if err != nil {
		return found, err
	}
	for _, month := range months {
		// Whether calls are touched, by subscription, by reseller with no subscription, or for all with neither.
		reach := map[customers.Ref]bool{}
		for _, change := range changes {
			if month.Period().Overlaps(calendar.Period{From: change.ValidFrom, Until: change.ValidUntil}) {
				ref := customers.Ref{ResellerID: database.ZeroIfNull(change.ResellerID), SubscriptionID: database.ZeroIfNull(change.SubscriptionID)}
				reach[ref] = reach[ref] || change.TouchesCalls
			}
		}
		if len(reach) == 0 {
			continue
		}
		running, err := inForce(ctx, tx, month.Period())
		if err != nil {
			return found, err
		}
		for _, ref := range running {
			if reach[customers.Ref{}] || reach[customers.Ref{ResellerID: ref.ResellerID}] {
				reach[ref] = true
			}
		}
		for ref, touchesCalls := range reach {
			if ref.SubscriptionID != 0 && touchesCalls && month.hasCalls {
				found.calls[month.Month] = append(found.calls[month.Month], ref)
			}
			if ref.SubscriptionID != 0 && month.closed {
				found.closed = append(found.closed, SubscriptionMonth{ref, month.Month})
			}
		}
	}
	return found, nil
}

type repricer struct {
	tx    *database.DB
	terms *Terms
	Repriced
	// moving counts the calls that only pass through the held ones, and so were not released.
	moving int64
}

// repriceMonth prices the subscriptions' calls of a month afresh, a subscription at a time and each one's in order
// of arrival. A cursor keeps memory flat, and does not see the calls that are put back while it is open.
func (r *repricer) repriceMonth(ctx context.Context, month calendar.Month, refs []customers.Ref) error {
	if err := r.terms.Load(ctx, r.tx, refs); err != nil {
		return err
	}
	resellers, subscriptions := customers.Columns(customers.Distinct(refs))
	_, err := r.tx.Exec(ctx, `DECLARE repricing NO SCROLL CURSOR FOR SELECT c.*
		FROM unnest($1::integer[], $2::integer[]) AS k (reseller, subscription) CROSS JOIN LATERAL (
			SELECT `+callColumns+` FROM generate_series(0, 30) AS days JOIN rating.rated_calls
				ON reseller_id = k.reseller AND day = $3::date + days AND subscription_id = k.subscription
			WHERE started_at >= $4 AND started_at < $5 ORDER BY import_id, line
		) c`,
		resellers, subscriptions, month.First(), month.First().Start(), month.End())
	if err != nil {
		return err
	}
	used := franchises{}
	for {
		rows, _ := r.tx.Query(ctx, fmt.Sprintf(`FETCH %d FROM repricing`, repricingBatch))
		calls, err := collectRatedCalls(rows)
		if err != nil {
			return err
		}
		if len(calls) == 0 {
			_, err := r.tx.Exec(ctx, `CLOSE repricing`)
			return err
		}
		if err := r.repriceCalls(ctx, calls, used); err != nil {
			return err
		}
	}
}

func (r *repricer) repriceCalls(ctx context.Context, calls []ratedCall, used franchises) error {
	verdicts, err := r.terms.judgeAll(ctx, r.tx, pluck(calls, func(c *ratedCall) *Call { return c.Call }), nil)
	if err != nil {
		return err
	}
	var (
		out, back, reversed, debited []ratedCall
		leaving                      []store.HoldParams
	)
	for i, was := range calls {
		v := verdicts[i]
		if v.cause != "" || v.term.subscription.ref != was.Ref {
			// A call that goes to another subscription does so by way of the held calls, and joins that one's franchise last.
			leaving = append(leaving, was.asHeld(cmp.Or(v.cause, UnknownAccount), v.resellerID, time.Time{}))
			out, reversed = append(out, was), append(reversed, was)
			if r.Reassigned++; v.cause == "" {
				r.moving++
			}
			continue
		}
		now := used.price(&v)
		if now != was {
			out, back = append(out, was), append(back, now)
		}
		if now.Sell != was.Sell && v.term.subscription.Prepaid {
			reversed, debited = append(reversed, was), append(debited, now)
		}
	}
	if len(out) == 0 {
		return nil
	}
	r.Changed += int64(len(out))
	p, err := withdraw(ctx, r.tx, r.terms, "terms", out, reversed)
	if err != nil {
		return err
	}
	for i := range back {
		p.add(&back[i])
	}
	for i := range debited {
		p.ledger.Debit(debited[i].ledgerKey(), debited[i].Sell)
	}
	if err := p.flush(ctx); err != nil {
		return err
	}
	return hold(ctx, r.tx, leaving)
}

// withdraw opens a posting that takes calls out and reverses the debits of some of them.
func withdraw(ctx context.Context, tx *database.DB, terms *Terms, reason string, out, reversed []ratedCall) (*posting, error) {
	refs := customers.Distinct(pluck(out, func(c *ratedCall) customers.Ref { return c.Ref }))
	if err := terms.Load(ctx, tx, refs); err != nil {
		return nil, err
	}
	p, err := openPosting(ctx, tx, terms, refs)
	if err != nil {
		return nil, err
	}
	if err := p.remove(ctx, reason, out); err != nil {
		return nil, err
	}
	return p, p.reverse(ctx, reversed)
}

// releaseHeld rates the held calls that the terms now explain.
func (r *repricer) releaseHeld(ctx context.Context, anyAccount bool) error {
	queries := store.New(r.tx)
	for after := int64(0); ; {
		rows, err := queries.HeldForSetup(ctx, after, anyAccount, repricingBatch)
		if err != nil || len(rows) == 0 {
			return err
		}
		after = rows[len(rows)-1].ID
		verdicts, err := r.terms.judgeAll(ctx, r.tx, pluck(rows, fromHeld), nil)
		if err != nil {
			return err
		}
		var (
			toRate   []verdict
			released []int64
			recaused heldUpdates
		)
		for i, v := range verdicts {
			switch {
			case v.cause == "":
				toRate, released = append(toRate, v), append(released, rows[i].ID)
			case string(v.cause) != rows[i].Cause:
				recaused.add(rows[i].ID, v.cause, v.resellerID)
			}
		}
		r.Released += int64(len(released))
		if err := queries.DropHeld(ctx, released); err != nil {
			return err
		}
		if err := recaused.store(ctx, r.tx); err != nil {
			return err
		}
		if err := rate(ctx, r.tx, r.terms, toRate); err != nil {
			return err
		}
	}
}
