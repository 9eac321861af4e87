package rating

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"tronco/internal/platform/database"
)

// A wrong time zone moves a call by whole hours, fewer than a day's.
const maxZoneShift = 23 * 60 * 60

// known is a version of a call that is stored, or that came earlier in the batch.
type known struct {
	idText  string
	account string
	number  string
	start   int64
	seconds int32
	// next is the position, from 1, of another version with the same id number.
	next int32
	// cause and heldID are zero for a rated call.
	cause  Cause
	heldID int64
}

// knownCalls finds the versions of a call by its id.
type knownCalls struct {
	first    map[int64]int32
	versions []known
}

func (k *knownCalls) add(idNumber int64, version known) {
	version.next = k.first[idNumber]
	k.versions = append(k.versions, version)
	k.first[idNumber] = int32(len(k.versions))
}

func (k *knownCalls) remember(call *Call, cause Cause) {
	k.add(call.ID.Number, known{
		idText: call.ID.Text, account: call.Account, number: call.Number, start: call.StartedAt.Unix(), seconds: call.Seconds, cause: cause,
	})
}

// match is how a row relates to the versions of its call that are known.
type match struct {
	// same is a version that the row repeats.
	same *known
	// rival is the standing call that it contradicts.
	rival *known
	// completes is a held call that came with no account code and that the row now gives one.
	completes *known
}

func (k *knownCalls) match(call *Call) (m match) {
	start := call.StartedAt.Unix()
	for at := k.first[call.ID.Number]; at != 0; at = k.versions[at-1].next {
		version := &k.versions[at-1]
		if version.idText != call.ID.Text {
			continue
		}
		alikeButAccount := version.seconds == call.Seconds && version.number == call.Number
		alike := alikeButAccount && version.account == call.Account
		shift := max(start-version.start, version.start-start)
		switch {
		case shift == 0 && alike:
			return match{same: version}
		case version.cause == Conflict || version.cause == Discarded:
		case shift == 0 && alikeButAccount && version.account == "" && version.heldID != 0:
			m.completes = version
		case shift == 0, m.rival == nil && alike && shift%3600 == 0 && shift <= maxZoneShift:
			m.rival = version
		}
	}
	return m
}

const knownQuery = `
SELECT found.* FROM unnest($2::bigint[], $3::bigint[], $4::timestamptz[], $5::timestamptz[]) AS run (low, high, first, last)
CROSS JOIN LATERAL (
    SELECT id_number, id_text, started_at, accountcode, number, raw_seconds, '', 0::bigint FROM rating.rated_calls
    WHERE source_id = $1 AND id_number BETWEEN run.low AND run.high AND started_at BETWEEN run.first AND run.last
    UNION ALL
    SELECT id_number, id_text, started_at, accountcode, number, raw_seconds, cause, id FROM rating.held_calls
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
		idNumber  int64
		startedAt time.Time
		v         known
	)
	_, err := pgx.ForEachRow(rows,
		[]any{&idNumber, &v.idText, &startedAt, &v.account, &v.number, &v.seconds, (*string)(&v.cause), &v.heldID},
		func() error {
			v.start = startedAt.Unix()
			k.add(idNumber, v)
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
