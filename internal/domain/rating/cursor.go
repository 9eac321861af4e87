package rating

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sort"
	"time"

	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// Most gaps never fill: their rows were rolled back, or a view leaves them out. These bound what asking for them costs.
const (
	maxGaps = 10_000
	gapLife = 24 * time.Hour
)

// Cursor is how far a table has been read: every id up to LastID, but for the gaps.
type Cursor struct {
	Table  string
	LastID int64
	// LastStart is that row's start as the table spells it, which tells a table that has grown from one that was replaced.
	LastStart string
	// SkippedBefore is set once calls have been passed over for being from before that day.
	SkippedBefore calendar.Day
	// Gaps are in order.
	Gaps []Gap
	// RestartedAt is when the table last had to be read again from its start.
	RestartedAt time.Time
}

// Gap is ids that had no row when a higher one did. A transaction that was still open may yet bring them.
type Gap struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
	// Seen is in seconds since 1970.
	Seen int64 `json:"seen"`
}

// GapsAfter returns the gaps that have ids above one.
func (c *Cursor) GapsAfter(id int64) []Gap {
	return c.Gaps[sort.Search(len(c.Gaps), func(i int) bool { return c.Gaps[i].Last > id }):]
}

// Pass notes that a row has been read.
func (c *Cursor) Pass(id int64, start string, now time.Time) {
	if id > c.LastID {
		if id > c.LastID+1 {
			c.Gaps = append(c.Gaps, Gap{c.LastID + 1, id - 1, now.Unix()})
		}
		c.LastID, c.LastStart = id, start
	} else if later := c.GapsAfter(id - 1); len(later) > 0 && later[0].First <= id {
		gap, at := later[0], len(c.Gaps)-len(later)
		sides := []Gap{{gap.First, id - 1, gap.Seen}, {id + 1, gap.Last, gap.Seen}}
		c.Gaps = slices.Replace(c.Gaps, at, at+1, slices.DeleteFunc(sides, func(g Gap) bool { return g.First > g.Last })...)
	}
	if len(c.Gaps) > 2*maxGaps {
		c.trim()
	}
}

// Expire forgets the old gaps. It is for when they have just been asked for, so that a long stop loses none.
func (c *Cursor) Expire(now time.Time) {
	c.Gaps = slices.DeleteFunc(c.Gaps, func(g Gap) bool { return now.Sub(time.Unix(g.Seen, 0)) > gapLife })
}

// trim drops the oldest gaps of the commonest widths. Where ids go up in steps, those are the steps, and a missing row leaves a wider one.
func (c *Cursor) trim() {
	if len(c.Gaps) <= maxGaps {
		return
	}
	ofWidth, excess := map[int64]int{}, len(c.Gaps)-maxGaps
	for _, g := range c.Gaps {
		ofWidth[g.Last-g.First]++
	}
	for _, width := range slices.SortedFunc(maps.Keys(ofWidth), func(a, b int64) int { return cmp.Or(ofWidth[b]-ofWidth[a], cmp.Compare(a, b)) }) {
		ofWidth[width] = min(ofWidth[width], excess)
		excess -= ofWidth[width]
	}
	c.Gaps = slices.DeleteFunc(c.Gaps, func(g Gap) bool {
		ofWidth[g.Last-g.First]--
		return ofWidth[g.Last-g.First] >= 0
	})
}

// Clone returns a cursor that stays where this one is now.
func (c *Cursor) Clone() Cursor {
	clone := *c
	clone.Gaps = append([]Gap{}, c.Gaps...)
	return clone
}

func openCursor(ctx context.Context, tx *database.DB, sourceID int32) (Cursor, error) {
	row, err := store.New(tx).OpenCursor(ctx, sourceID)
	c := Cursor{Table: row.TableName, LastID: row.LastID, LastStart: row.LastStart, SkippedBefore: row.SkippedBefore, RestartedAt: database.ZeroIfNull(row.RestartedAt)}
	err = cmp.Or(err, json.Unmarshal(row.Gaps, &c.Gaps))
	return c, err
}

func (c *Cursor) save(ctx context.Context, tx *database.DB, sourceID int32) error {
	c.trim()
	gaps, err := json.Marshal(c.Gaps)
	if err != nil {
		return err
	}
	return store.New(tx).SaveCursor(ctx, store.SaveCursorParams{
		SourceID: sourceID, TableName: c.Table, LastID: c.LastID, LastStart: c.LastStart, SkippedBefore: c.SkippedBefore, Gaps: gaps,
		RestartedAt: database.NullIfZero(c.RestartedAt),
	})
}
