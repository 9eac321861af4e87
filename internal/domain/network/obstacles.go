package network

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"tronco/internal/domain/network/store"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Obstacle is a refusal of an edit as a whole.
type Obstacle struct {
	error
	// Row is the one that breaks the rule.
	Row Row
}

func (o Obstacle) Unwrap() error { return o.error }

// check asks what the database is about to ask, by the same functions, so as to name the rows in people's words.
func (e *Editor) check(ctx context.Context) error {
	written := map[Table][]int32{}
	for _, change := range e.changes {
		written[change.Row.Table] = append(written[change.Row.Table], change.Row.ID)
	}
	for _, table := range Tables {
		if err := e.checkOverlaps(ctx, table, written[table]); err != nil {
			return err
		}
	}
	for _, rule := range []func(context.Context, map[Table][]int32) error{e.checkCoverage, e.checkCycles, e.checkShares} {
		if err := rule(ctx, written); err != nil {
			return err
		}
	}
	return nil
}

// refuse words a refusal from a row and the one in its way, which may be the same.
func (e *Editor) refuse(ctx context.Context, table Table, id, otherID int32, word func(row, other Row) error) error {
	row, rowErr := e.row(ctx, table, id)
	other, err := e.row(ctx, table, otherID)
	if err := cmp.Or(rowErr, err); err != nil {
		return err
	}
	return Obstacle{word(row, other), row}
}

func (e *Editor) checkOverlaps(ctx context.Context, table Table, ids []int32) error {
	for i := 0; i < len(shapes[table].keys) && ids != nil; i++ {
		key := shapes[table].keys[i]
		rows, _ := e.tx.Query(ctx, fmt.Sprintf( // the error comes back from the rows
			`SELECT ARRAY[a.id, b.id] FROM network.%[1]s a, LATERAL (
				SELECT b.id FROM network.%[1]s b WHERE b.reseller_id = a.reseller_id AND (b.%[2]s) = (a.%[3]s) AND b.id <> a.id
				AND daterange(b.valid_from, b.valid_until) && daterange(a.valid_from, a.valid_until) LIMIT 1) b
			WHERE a.reseller_id = $1 AND a.id = ANY ($2) ORDER BY a.id DESC LIMIT 1`, table, strings.Join(key, ", b."), strings.Join(key, ", a.")), e.resellerID, ids)
		pairs, err := pgx.CollectRows(rows, pgx.RowTo[[]int32])
		if err != nil {
			return err
		}
		for _, pair := range pairs {
			return e.refuse(ctx, table, pair[0], pair[1], func(row, other Row) error {
				return fault.Conflict.New("“%s” would overlap %s; both would hold %s", row.Says(), other.named(), during(row.Period().Intersect(other.Period())))
			})
		}
	}
	return nil
}

func (e *Editor) checkCoverage(ctx context.Context, written map[Table][]int32) error {
	if written[Portfolios] == nil && written[Hierarchies] == nil && e.shrunk == nil {
		return nil
	}
	found, err := store.New(e.tx).Uncovered(ctx, e.resellerID, written[Portfolios], written[Hierarchies], e.shrunk)
	if len(found) == 0 {
		return err
	}
	bare := found[0]
	return e.refuse(ctx, Table(bare.TableName), bare.ID, bare.ID, func(row, _ Row) error {
		return fault.Conflict.New("%s needs %s to be in the team %s, which would not be so %s", row.named(), bare.Email, bare.Team, during(calendar.Period{From: bare.GapFrom, Until: bare.GapUntil}))
	})
}

func (e *Editor) checkCycles(ctx context.Context, written map[Table][]int32) error {
	if written[Hierarchies] == nil {
		return nil
	}
	found, err := store.New(e.tx).Cycle(ctx, written[Hierarchies], e.resellerID)
	if len(found) == 0 {
		return err
	}
	cycle := found[0]
	return e.refuse(ctx, Hierarchies, cycle.ID, cycle.ClosingID, func(row, other Row) error {
		return fault.Conflict.New("“%s” would close a circle through %s; it would last %s", row.Says(), other.named(), during(calendar.Period{From: cycle.CycleFrom, Until: cycle.CycleUntil}))
	})
}

func (e *Editor) checkShares(ctx context.Context, written map[Table][]int32) error {
	if written[Ownerships] == nil {
		return nil
	}
	found, err := store.New(e.tx).Oversold(ctx, e.resellerID, written[Ownerships])
	if len(found) == 0 {
		return err
	}
	return e.refuse(ctx, Ownerships, found[0].ID, found[0].ID, func(row, _ Row) error {
		return fault.Conflict.New("with %s, the company's shares would be more than all of it on %s", row.named(), found[0].Day)
	})
}

// keepsTransfers refuses to move an end of a row that a transfer holds in place.
func (e *Editor) keepsTransfers(ctx context.Context, row Row, movesStart, movesEnd bool) error {
	otherID, day := row.SourceID, row.From
	if !movesStart || otherID == 0 {
		if otherID, day = row.TargetID, row.Until; !movesEnd || otherID == 0 {
			return nil
		}
	}
	return e.refuse(ctx, row.Table, row.ID, otherID, func(_, other Row) error {
		return fault.Conflict.New("the transfer of %s ties this to %s; undo the transfer first", day, other.named())
	})
}
