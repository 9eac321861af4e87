package reconciliation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"tronco/internal/domain/rating"
	"tronco/internal/domain/reconciliation/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// MaxListed is how many calls are kept for each day, account and reason. Where the switch has another tariff, every call differs.
const MaxListed = 100

// comparison is a run at work. It has one day's calls in memory at a time.
type comparison struct {
	db     *database.DB
	scope  database.Scope
	runID  int32
	source rating.Source
	// table is nil for a source that has only files.
	table rating.Table
}

func (c comparison) compare(ctx context.Context, day calendar.Day) (Totals, error) {
	from, until := day.Start().Add(-startTolerance), (day + 1).Start().Add(startTolerance)
	calls, records, err := c.readTable(ctx, from, until)
	if err != nil {
		return Totals{}, err
	}
	var stored []rating.StoredCall
	if err := c.db.Snapshot(ctx, c.scope, func(tx *database.DB) (err error) {
		if stored, err = rating.StoredCalls(ctx, tx, c.source.ID, from, until); err != nil || c.table == nil {
			records = storedRecords(stored)
			return err
		}
		billable, err := rating.Billable(ctx, tx, c.source.ID, calls)
		for i := range billable {
			records = append(records, record{Call: &calls[i], billable: billable[i]})
		}
		return err
	}); err != nil {
		return Totals{}, err
	}
	return c.store(ctx, day, slices.DeleteFunc(pairUp(records, stored), func(p pair) bool { return p.day() != day }))
}

func (c comparison) readTable(ctx context.Context, from, until time.Time) (calls []rating.Call, unreadable []record, err error) {
	if c.table == nil {
		return nil, nil, nil
	}
	for err = c.table.Between(ctx, from, until); err == nil; {
		var call rating.Call
		if err = c.table.Read(&call); err == nil {
			err = call.Check(until.Add(startTolerance))
		}
		if rejection, rejected := errors.AsType[*rating.Rejection](err); rejected {
			unreadable, err = append(unreadable, record{Call: new(call), fault: rejection.Cause}), nil
		} else if err == nil {
			calls = append(calls, call)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return calls, unreadable, err
}

// store replaces the day's figures, so a run that was cut short can be run again.
func (c comparison) store(ctx context.Context, day calendar.Day, pairs []pair) (total Totals, err error) {
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(a.call().StartedAt.Compare(b.call().StartedAt), cmp.Compare(a.call().ID.Number, b.call().ID.Number))
	})
	byAccount, byReason := map[string]Totals{}, map[Reason][]store.AddDifferencesParams{}
	for _, p := range pairs {
		account := p.account(c.source)
		totals := byAccount[account]
		totals.add(p.totals())
		if reason, note := p.reason(); reason != "" {
			if totals.count(reason, 1); totals.Reasons[reason] <= MaxListed {
				theirs, ours := p.versions()
				byReason[reason] = append(byReason[reason], store.AddDifferencesParams{
					RunID: c.runID, Day: day, Accountcode: account, CallID: p.call().ID.String(), StartedAt: p.call().StartedAt,
					Reason: string(reason), Note: note, Switch: encode(theirs), Ours: encode(ours),
				})
			}
		}
		byAccount[account] = totals
	}
	var (
		accounts    []store.AddAccountsParams
		differences []store.AddDifferencesParams
	)
	for i, account := range slices.SortedFunc(maps.Keys(byAccount), func(a, b string) int { return cmp.Or(graver(byAccount[a], byAccount[b]), cmp.Compare(a, b)) }) {
		total.add(byAccount[account])
		accounts = append(accounts, store.AddAccountsParams{RunID: c.runID, Day: day, Place: int32(i), Accountcode: account, Totals: encode(new(byAccount[account]))})
	}
	for _, reason := range Reasons {
		for _, row := range byReason[reason] {
			row.Place = int32(len(differences))
			differences = append(differences, row)
		}
	}
	return total, c.db.Transact(ctx, c.scope, func(tx *database.DB) error {
		queries := store.New(tx)
		if err := cmp.Or(queries.ForgetDay(ctx, c.runID, day), queries.AddDay(ctx, c.runID, day, encode(&total))); err != nil {
			return err
		}
		if _, err := queries.AddAccounts(ctx, accounts); err != nil {
			return err
		}
		_, err := queries.AddDifferences(ctx, differences)
		return err
	})
}

// graver puts first the totals with more calls of the gravest reason in which they are not alike.
func graver(a, b Totals) int {
	for _, reason := range Reasons {
		if order := cmp.Compare(b.Reasons[reason], a.Reasons[reason]); order != 0 {
			return order
		}
	}
	return 0
}

// encode returns a column of JSON, which is NULL for nil.
func encode[T Totals | CallVersion](value *T) []byte {
	if value == nil {
		return nil
	}
	text, _ := json.Marshal(value) // neither type has a value that can fail
	return text
}
