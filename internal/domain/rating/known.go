package rating

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"tronco/internal/platform/database"
)

// A wrong time zone moves a call by whole hours, fewer than a day's.
const maxZoneShift = 23 * 60 * 60

// known is a version of a call that is stored, or that came earlier in the batch.
type known struct {
	id      CallID
	account string
	number  string
	start   int64
	seconds int32
	// next is the position, from 1, of another version under the same key.
	next int32
	// The rest is zero for a rated call.
	cause      Cause
	rivalStart int64
	heldID     int64
	importID   int32
}

// knownCalls finds the versions of a call.
type knownCalls struct {
	first    map[int64]int32
	versions []known
}

// Versions of a call start at the same second of the hour. With that in the key, a switch that reuses its ids makes no long lists.
func knownKey(id CallID, start int64) int64 { return id.Number*3600 + start%3600 }

func (k *knownCalls) add(version known) {
	key := knownKey(version.id, version.start)
	version.next = k.first[key]
	k.versions = append(k.versions, version)
	k.first[key] = int32(len(k.versions))
}

func (k *knownCalls) remember(call *Call, cause Cause, rivalStart int64) {
	k.add(known{
		id: call.ID, account: call.Account, number: call.Number, start: call.StartedAt.Unix(), seconds: call.Seconds,
		cause: cause, rivalStart: rivalStart, importID: call.ImportID,
	})
}

// match is how a row relates to the versions of its call that are known.
type match struct {
	// same is a version that the row repeats.
	same *known
	// rivalStart is the start of the standing call that it contradicts.
	rivalStart int64
	// completes is a call that an earlier import held with no account code, and that the row now gives one.
	completes *known
}

func (k *knownCalls) match(call *Call) (m match) {
	if call.NoCall {
		return m
	}
	start := call.StartedAt.Unix()
	for at := k.first[knownKey(call.ID, start)]; at != 0; at = k.versions[at-1].next {
		version := &k.versions[at-1]
		if version.id != call.ID {
			continue
		}
		alikeButAccount := version.seconds == call.Seconds && strings.TrimPrefix(version.number, "+") == strings.TrimPrefix(call.Number, "+")
		alike := alikeButAccount && version.account == call.Account
		shift := max(start-version.start, version.start-start)
		switch {
		case shift == 0 && alike:
			return match{same: version}
		case shift == 0 && version.cause == Conflict:
			m.rivalStart = cmp.Or(m.rivalStart, version.rivalStart)
		case version.cause == Conflict || version.cause == Discarded:
		case shift == 0 && alikeButAccount && version.awaitsAccount(call.ImportID):
			m.completes = version
		case shift == 0, m.rivalStart == 0 && alike && shift <= maxZoneShift:
			m.rivalStart = version.start
		}
	}
	if m.rivalStart != 0 {
		m.completes = nil
	}
	return m
}

func (v *known) awaitsAccount(importID int32) bool {
	return v.cause != "" && v.account == "" && v.importID != importID
}

const knownQuery = `
SELECT found.* FROM unnest($2::bigint[], $3::bigint[], $4::timestamptz[], $5::timestamptz[]) AS run (low, high, first, last)
CROSS JOIN LATERAL (
    SELECT id_number, id_text, started_at, accountcode, number, raw_seconds, '', 0::bigint, 0::bigint, 0 FROM rating.rated_calls
    WHERE source_id = $1 AND id_number BETWEEN run.low AND run.high AND started_at BETWEEN run.first AND run.last
    UNION ALL
    SELECT id_number, id_text, started_at, accountcode, number, raw_seconds,
           cause, coalesce(extract(epoch FROM rival_started_at)::bigint, 0), id, import_id FROM rating.held_calls
    WHERE source_id = $1 AND id_number BETWEEN run.low AND run.high AND started_at BETWEEN run.first AND run.last
    OFFSET 0
) found`

// load replaces what is known with the stored calls that could be versions of these, which are of one source.
func (k *knownCalls) load(ctx context.Context, tx *database.DB, calls []*Call) error {
	if k.first == nil {
		k.first = make(map[int64]int32, len(calls))
	}
	clear(k.first)
	k.versions = k.versions[:0]
	if len(calls) == 0 {
		return nil
	}
	r := idRuns(calls)
	rows, _ := tx.Query(ctx, knownQuery, calls[0].SourceID, r.low, r.high, r.first, r.last)
	var (
		startedAt time.Time
		v         known
	)
	_, err := pgx.ForEachRow(rows,
		[]any{&v.id.Number, &v.id.Text, &startedAt, &v.account, &v.number, &v.seconds, (*string)(&v.cause), &v.rivalStart, &v.heldID, &v.importID},
		func() error {
			v.start = startedAt.Unix()
			k.add(v)
			return nil
		})
	return err
}

type runs struct {
	low, high   []int64
	first, last []time.Time
}

// Reading a few calls that were not asked for costs less than descending the index again.
const maxIDGap = 4

// idRuns groups the calls' ids into runs of near neighbours. A switch that counts its calls
// gives a batch a handful of runs, so asking which calls are already stored takes a handful of probes.
func idRuns(calls []*Call) (r runs) {
	type point struct{ id, start int64 }
	points := make([]point, len(calls))
	for i := range calls {
		points[i] = point{calls[i].ID.Number, calls[i].StartedAt.Unix()}
	}
	slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.id, b.id) })
	for len(points) > 0 {
		length, first, last := 1, points[0].start, points[0].start
		for ; length < len(points) && uint64(points[length].id-points[length-1].id) <= maxIDGap; length++ {
			first, last = min(first, points[length].start), max(last, points[length].start)
		}
		r.low, r.high = append(r.low, points[0].id), append(r.high, points[length-1].id)
		r.first, r.last = append(r.first, time.Unix(first-maxZoneShift, 0)), append(r.last, time.Unix(last+maxZoneShift, 0))
		points = points[length:]
	}
	return r
}
