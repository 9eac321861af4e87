// Package dated reads and writes rows that hold for a period. It is the Go side of platform.dated in SQL.
package dated

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Value is what a dated row says. Its JSON names are its table's columns.
type Value interface {
	comparable
	Check() fault.List
}

// Row is a value with its period. ID is zero until the row is stored.
type Row[V Value] struct {
	ID int32
	calendar.Period
	Value V
}

// Check returns the faults of the row's period and value.
func (r Row[V]) Check() fault.List {
	faults := r.Value.Check()
	faults.Require(r.From != 0, "from")
	faults.Check(!r.Empty(), "until", "must be after %s; the day in until belongs to the next period", r.From)
	return faults
}

// Edit is a set of changes to one table.
type Edit[V Value] struct {
	Add    []Row[V]
	Change []Row[V]
	Remove []Row[V]
}

// Table names a table of dated rows.
type Table[V Value] string

// All returns every row that the transaction may see, in order of start.
func (t Table[V]) All(ctx context.Context, tx *database.DB) ([]Row[V], error) {
	rows, _ := tx.Query(ctx, fmt.Sprintf( // the error comes back from the rows
		`SELECT id, valid_from, valid_until, to_json(t) FROM %s t ORDER BY valid_from, id`, t))
	return pgx.CollectRows(rows, func(from pgx.CollectableRow) (row Row[V], err error) {
		return row, from.Scan(&row.ID, &row.From, &row.Until, &row.Value)
	})
}

// Write checks and makes the changes, with one statement for each kind of change, and sets the IDs in edit.Add.
// The database refuses a result in which rows overlap or leave their parent's period.
func (t Table[V]) Write(ctx context.Context, tx *database.DB, edit Edit[V]) error {
	for _, row := range slices.Concat(edit.Add, edit.Change) {
		if err := row.Check().Err(); err != nil {
			return err
		}
	}
	rows := slices.Concat(edit.Add, edit.Change, edit.Remove)
	if len(rows) == 0 {
		return nil
	}
	names, err := columns(rows[0].Value)
	if err != nil {
		return err
	}
	targets := strings.Join(names, ", ") + ", valid_from, valid_until"
	values := "v." + strings.Join(names, ", v.") + ", given.valid_from, given.valid_until"
	given := fmt.Sprintf(`unnest($1::integer[], $2::date[], $3::date[], $4::jsonb[]) AS given (id, valid_from, valid_until, value),
		jsonb_populate_record(NULL::%s, given.value) AS v`, t)
	same := "t.id = given.id"
	if slices.Contains(names, "reseller_id") {
		same += " AND t.reseller_id = v.reseller_id"
	}
	if err := run(ctx, tx, edit.Remove, `DELETE FROM %s t USING %s WHERE %s RETURNING t.id`, t, given, same); err != nil {
		return err
	}
	if err := run(ctx, tx, edit.Change, `UPDATE %s t SET (%s) = (%s) FROM %s WHERE %s RETURNING t.id`, t, targets, values, given, same); err != nil {
		return err
	}
	return run(ctx, tx, edit.Add, `INSERT INTO %s (%s) SELECT %s FROM %s RETURNING id`, t, targets, values, given)
}

func run[V Value](ctx context.Context, tx *database.DB, rows []Row[V], format string, args ...any) error {
	if len(rows) == 0 {
		return nil
	}
	var (
		ids          []int32
		froms, until []calendar.Day
		values       []V
	)
	for _, row := range rows {
		ids, froms, until, values = append(ids, row.ID), append(froms, row.From), append(until, row.Until), append(values, row.Value)
	}
	result, _ := tx.Query(ctx, fmt.Sprintf(format, args...), ids, froms, until, values) // the error comes back from the rows
	written, err := pgx.CollectRows(result, pgx.RowTo[int32])
	if len(written) != len(rows) {
		return cmp.Or(err, fault.New("", "a row to be changed no longer exists"))
	}
	for i := range rows {
		rows[i].ID = cmp.Or(rows[i].ID, written[i])
	}
	return nil
}

func columns[V Value](value V) ([]string, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	err = json.Unmarshal(encoded, &fields)
	return slices.Sorted(maps.Keys(fields)), err
}
