package rating

import (
	"context"
	"time"

	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// StoredCall is a call that is rated or, with a cause, held.
type StoredCall struct {
	Call
	Cause  Cause
	Billed int32
	Sell   money.Micros
}

// StoredCalls returns a source's calls that start in [from, until), the rated ones first.
func StoredCalls(ctx context.Context, tx *database.DB, sourceID int32, from, until time.Time) (calls []StoredCall, err error) {
	rows, _ := tx.Query(ctx, `SELECT `+callColumns+` FROM rating.rated_calls
		WHERE reseller_id = ANY (ARRAY(SELECT id FROM tenancy.resellers)) AND day BETWEEN $1 AND $2 AND source_id = $3 AND started_at >= $4 AND started_at < $5`,
		calendar.DayOf(from), calendar.DayOf(until), sourceID, from, until)
	if err := forEachRatedCall(rows, func(c *ratedCall) { calls = append(calls, StoredCall{Call: *c.Call, Billed: c.billed, Sell: c.Sell}) }); err != nil {
		return nil, err
	}
	held, err := store.New(tx).HeldBetween(ctx, sourceID, from, until)
	for i := range held {
		calls = append(calls, StoredCall{Call: *fromHeld(&held[i]), Cause: Cause(held[i].Cause)})
	}
	return calls, err
}

// Billable tells, for each of a source's records, whether a pull would rate or hold it.
func Billable(ctx context.Context, tx *database.DB, sourceID int32, calls []Call) ([]bool, error) {
	firstDay, err := store.New(tx).FirstBilledDay(ctx)
	if err != nil {
		return nil, err
	}
	terms, err := LoadTerms(ctx, tx)
	if err != nil {
		return nil, err
	}
	verdicts, err := terms.judgeAll(ctx, tx, pluck(calls, func(call *Call) *Call {
		call.SourceID = sourceID
		return call
	}), nil)
	return pluck(verdicts, func(v *verdict) bool { return v.cause != NotBillable && v.day >= firstDay }), err
}
