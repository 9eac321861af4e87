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

// storedVersions selects the calls of source $1 that meet a condition on their id and start.
func storedVersions(condition string) string {
	return `SELECT id_number, id_text, started_at, accountcode, number, raw_seconds, '', 0::bigint, 0::bigint, 0
		FROM rating.rated_calls WHERE source_id = $1 AND ` + condition + `
		UNION ALL
		SELECT id_number, id_text, started_at, accountcode, number, raw_seconds,
			cause, coalesce(extract(epoch FROM rival_started_at)::bigint, 0), id, import_id
		FROM rating.held_calls WHERE source_id = $1 AND ` + condition
}

var (
	inRange = storedVersions(`id_number BETWEEN $2 AND $3 AND started_at BETWEEN $4 AND $5`)
	inList  = storedVersions(`id_number = ANY ($2) AND started_at BETWEEN $3 AND $4`)
)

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
	var (
		queries   pgx.Batch
		startedAt time.Time
		v         known
	)
	into := []any{&v.id.Number, &v.id.Text, &startedAt, &v.account, &v.number, &v.seconds, (*string)(&v.cause), &v.rivalStart, &v.heldID, &v.importID}
	collect := func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, into, func() error {
			v.start = startedAt.Unix()
			k.add(v)
			return nil
		})
		return err
	}
	runs, scattered := probes(calls)
	for _, run := range runs {
		first, last := window(run)
		queries.Queue(inRange, calls[0].SourceID, run[0].id, run[len(run)-1].id, first, last).Query(collect)
	}
	for _, points := range scattered {
		first, last := window(points)
		queries.Queue(inList, calls[0].SourceID, pluck(points, func(p *point) int64 { return p.id }), first, last).Query(collect)
	}
	return tx.SendBatch(ctx, &queries).Close()
}

type point struct{ id, start int64 }

// window returns the times between which a version of any of the points could start.
func window(points []point) (first, last time.Time) {
	byStart := func(a, b point) int { return cmp.Compare(a.start, b.start) }
	return time.Unix(slices.MinFunc(points, byStart).start-maxZoneShift, 0), time.Unix(slices.MaxFunc(points, byStart).start+maxZoneShift, 0)
}

const (
	// Within a run, ids are this close, so that reading their neighbours costs less than descending the index for each.
	maxIDGap = 16
	// A shorter run is not worth a statement of its own.
	minRun = 200
	// Scattered ids are asked for by week, so that few of them are looked for in two months' partitions.
	week = 7 * 24 * 60 * 60
)

// probes splits the calls' ids into long runs of near neighbours, and the rest. A switch that counts
// its calls gives a batch a run or two, so finding which are already stored takes a probe or two.
func probes(calls []*Call) (runs [][]point, scattered map[int64][]point) {
	points := pluck(calls, func(c **Call) point { return point{(*c).ID.Number, (*c).StartedAt.Unix()} })
	slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.id, b.id) })
	scattered = map[int64][]point{}
	for len(points) > 0 {
		length := 1
		for length < len(points) && uint64(points[length].id-points[length-1].id) <= maxIDGap {
			length++
		}
		if length >= minRun {
			runs = append(runs, points[:length])
		} else {
			for _, p := range points[:length] {
				scattered[p.start/week] = append(scattered[p.start/week], p)
			}
		}
		points = points[length:]
	}
	return runs, scattered
}
