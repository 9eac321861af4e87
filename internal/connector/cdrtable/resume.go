package cdrtable

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strings"
	"time"

	"tronco/internal/domain/rating"
	"tronco/internal/value/calendar"
)

const gapsAtATime = 1000

// Resume chooses the rows in the cursor's gaps and then those above it, without the calls from before firstDay.
// Reading a row again bills nothing, so whenever it is in doubt it starts again.
func (r *reader) Resume(ctx context.Context, from rating.Cursor, firstDay calendar.Day, now time.Time) error {
	r.cursor = from
	if from.LastID > 0 {
		same, err := r.Has(ctx, from.LastID, from.LastStart)
		if err != nil {
			return err
		}
		if !same || from.Table != r.source.Database.Table || firstDay < from.SkippedBefore {
			r.cursor = rating.Cursor{RestartedAt: now}
		}
	}
	if r.cursor.Table = r.source.Database.Table; r.cursor.LastID == 0 {
		if err := r.skipHistory(ctx, firstDay); err != nil {
			return err
		}
	}
	first := firstDay.Start()
	r.wanted = func(id int64, call *rating.Call) bool {
		r.cursor.Pass(id, r.cells[r.decoder.Start], now)
		// Most such calls are of accounts that nobody holds, and would be held for good.
		if call.StartedAt.Before(first) && call.StartedAt.After(rating.EarliestCall) {
			r.cursor.SkippedBefore = firstDay
			return false
		}
		return true
	}
	var after int64
	r.turn = func() (bool, error) {
		if gaps := r.cursor.GapsAfter(after); len(gaps) > 0 {
			gaps = gaps[:min(len(gaps), gapsAtATime)]
			err := r.fetch(ctx, after, r.within(gaps))
			if after = gaps[len(gaps)-1].Last; r.page.full {
				after = r.page.lastID
			}
			return true, err
		}
		if after == math.MaxInt64 && !r.page.full {
			return false, nil
		}
		after = math.MaxInt64
		r.cursor.Expire(now)
		return true, r.fetch(ctx, r.cursor.LastID, "true")
	}
	return nil
}

func (r *reader) within(gaps []rating.Gap) string {
	conditions := make([]string, len(gaps))
	for i, gap := range gaps {
		conditions[i] = fmt.Sprintf("%s BETWEEN %d AND %d", r.id, gap.First, gap.Last)
	}
	return strings.Join(conditions, " OR ")
}

// Has reports whether the table has a row with this id and start.
func (r *reader) Has(ctx context.Context, id int64, start string) (bool, error) {
	err := r.fetch(ctx, id-1, fmt.Sprintf("%s = %d", r.id, id))
	found := false
	for err == nil && r.page.next(r.cells, r.decoder.Used) {
		found = found || r.cells[r.decoder.Start] == start
	}
	return found, err
}

// skipHistory puts a new cursor on the last row of the history, a day short of firstDay, so that years of calls need not be fetched.
func (r *reader) skipHistory(ctx context.Context, firstDay calendar.Day) error {
	var (
		recent sql.NullInt64
		since  = r.wall((firstDay - 1).Start())
	)
	if err := r.queryRow(ctx, []any{&recent}, fmt.Sprintf("SELECT min(%s) FROM %s WHERE %s >= ?", r.id, r.table, r.start), since); err != nil {
		return err
	}
	if !recent.Valid {
		recent.Int64 = math.MaxInt64
	}
	err := r.queryRow(ctx, []any{&r.cursor.LastID, &r.cursor.LastStart},
		fmt.Sprintf("SELECT %[1]s, %[2]s FROM %[3]s WHERE %[1]s < ? AND %[2]s > ? ORDER BY %[1]s DESC LIMIT 1", r.id, r.start, r.table), recent.Int64, r.wall(rating.EarliestCall))
	if r.cursor.LastID > 0 {
		r.cursor.SkippedBefore = firstDay
	}
	return err
}

// Cursor returns where the rows that have been read leave the cursor.
func (r *reader) Cursor() rating.Cursor { return r.cursor.Clone() }
