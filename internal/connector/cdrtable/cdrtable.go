// Package cdrtable reads a switch's MySQL table of calls. It takes a page at a time, each in a short
// read-only transaction, so that however slowly the calls are stored it holds nothing on the switch.
package cdrtable

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"tronco/internal/connector/cdrfile"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/platform/mysqldb"
	"tronco/internal/value/calendar"
)

// PullAll brings in what is new in every source's table or, with a month, all of that month again. One that fails does not stop the others.
func PullAll(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, month calendar.Month) error {
	sources, err := rating.AllSources(ctx, db, actor)
	for _, source := range sources {
		if source.IsPulled() {
			if _, failure := rating.Pull(ctx, db, actor, Open, rating.PullRequest{Source: source.Name, Month: month}, now, nil); failure != nil {
				err = errors.Join(err, fmt.Errorf("the database of source %s: %w", source.Name, failure))
			}
		}
	}
	return err
}

// reader is a rating.Table.
type reader struct {
	db      *mysqldb.DB
	source  rating.Source
	zone    *time.Location
	decoder *cdrfile.Decoder
	// These are spelt for a statement.
	table, id, start, columns string

	// turn fetches the next page, and reports false if there is none.
	turn func() (bool, error)
	// wanted hears of each row as it is taken from the page. With false, the row is passed over.
	wanted func(id int64, call *rating.Call) bool
	page   page
	cells  []string
	cursor rating.Cursor

	// The row that More found.
	waiting bool
	call    rating.Call
	fault   error
}

// Open is a rating.OpenTable. It refuses a table that lacks a column.
func Open(ctx context.Context, source rating.Source) (_ rating.Table, err error) {
	r := &reader{source: source, table: strings.ReplaceAll(mysqldb.Quote(source.Database.Table), ".", "`.`")}
	if r.zone, err = time.LoadLocation(source.TimeZone); err != nil {
		return nil, err
	}
	if r.db, err = mysqldb.Open(source.Database.DSNEnv); err != nil {
		return nil, err
	}
	if err := r.query(ctx, r.readColumns, "SELECT * FROM "+r.table+" LIMIT 0"); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *reader) readColumns(rows *sql.Rows) error {
	names, namesErr := rows.Columns()
	types, err := rows.ColumnTypes()
	if err := errors.Join(namesErr, err); err != nil {
		return err
	}
	if r.decoder, err = cdrfile.NewDecoder(r.source, r.zone, names); err != nil {
		return err
	}
	r.id, r.start, r.cells = mysqldb.Quote(names[r.decoder.ID]), mysqldb.Quote(names[r.decoder.Start]), make([]string, len(names))
	if kind := types[r.decoder.ID].DatabaseTypeName(); !strings.HasSuffix(kind, "INT") && kind != "DECIMAL" {
		return fmt.Errorf("the column %s must be a whole number that counts the rows, and is %s", r.id, kind)
	}
	var columns []string
	for _, at := range r.decoder.Used {
		columns = append(columns, mysqldb.Quote(names[at]))
	}
	r.columns = strings.Join(columns, ", ")
	return nil
}

func (r *reader) query(ctx context.Context, read func(*sql.Rows) error, statement string, args ...any) error {
	err := r.db.Read(ctx, func(tx *sql.Tx) error {
		rows, err := tx.QueryContext(ctx, statement, args...)
		if err != nil {
			return err
		}
		return errors.Join(read(rows), rows.Err(), rows.Close())
	})
	if err != nil {
		return fmt.Errorf("reading the table %s: %w", r.source.Database.Table, err)
	}
	return nil
}

// queryRow leaves into as it is if there is no row.
func (r *reader) queryRow(ctx context.Context, into []any, statement string, args ...any) error {
	return r.query(ctx, func(rows *sql.Rows) error {
		if !rows.Next() {
			return nil
		}
		return rows.Scan(into...)
	}, statement, args...)
}

// wall spells an instant as the switch's clock showed it.
func (r *reader) wall(instant time.Time) string { return instant.In(r.zone).Format(time.DateTime) }

// Between chooses the calls that start in [from, until).
func (r *reader) Between(ctx context.Context, from, until time.Time) error {
	// The ids come first, so that a table with no index on the start is searched once and not for each page.
	var first, last sql.NullInt64
	during := fmt.Sprintf("%[1]s >= '%[2]s' AND %[1]s < '%[3]s'", r.start, r.wall(from), r.wall(until))
	err := r.queryRow(ctx, []any{&first, &last}, fmt.Sprintf("SELECT min(%[1]s), max(%[1]s) FROM %s WHERE %s", r.id, r.table, during))
	after, more := first.Int64-1, first.Valid
	r.wanted = func(int64, *rating.Call) bool { return true }
	r.turn = func() (bool, error) {
		if !more {
			return false, nil
		}
		err := r.fetch(ctx, after, fmt.Sprintf("%s <= %d AND %s", r.id, last.Int64, during))
		after, more = r.page.lastID, r.page.full
		return true, err
	}
	return err
}

// More reports whether Read has another row.
func (r *reader) More() (bool, error) {
	for !r.waiting {
		if !r.page.next(r.cells, r.decoder.Used) {
			if turned, err := r.turn(); err != nil || !turned {
				return false, err
			}
			continue
		}
		id, err := r.rowID(r.cells[r.decoder.ID])
		if err != nil {
			return false, err
		}
		if r.call, r.fault = (rating.Call{}), nil; id <= math.MaxInt32 {
			r.call.Line = int32(id)
		}
		if err := r.decoder.Decode(r.cells, &r.call); err != nil {
			r.fault = &rating.Rejection{Line: r.call.Line, Cause: err.Error()}
		}
		r.waiting = r.wanted(id, &r.call)
	}
	return true, nil
}

func (r *reader) rowID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the column %s must be a whole number that counts the rows, and is %s", r.id, text)
	}
	return id, nil
}

// Read fills call with the next record. Of a row that it rejects, it fills in what it could read.
func (r *reader) Read(call *rating.Call) error {
	switch more, err := r.More(); {
	case err != nil:
		return err
	case !more:
		return io.EOF
	}
	*call, r.waiting = r.call, false
	return r.fault
}

// Close ends the connection.
func (r *reader) Close() error { return r.db.Close() }
