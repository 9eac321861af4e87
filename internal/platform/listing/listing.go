// Package listing reads long lists a page at a time. A page starts from the key of the row before it,
// so the last page costs what the first does.
package listing

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// List is a query whose rows are of type T. Each field of T has its expression in a sql tag. A field with
// an only tag is read only for a request that has that label, and is otherwise left zero.
type List[T any] struct {
	// From is the tables, of which the first is named t. The others are left joins, so t's index gives the order.
	From  string
	Where string
	// Key is the columns that give the order, and together tell any two rows apart.
	Key         []string
	NewestFirst bool
	Filters     []Filter
}

// Request asks for one page.
type Request struct {
	Filters map[string]string
	Cursor  string
	Limit   int
	Labels  []string
	// Where is one more condition, or empty.
	Where string
	// Today is what TODAY stands for in the list's SQL. With none, it is the database's.
	Today calendar.Day
}

// Page is some rows, and where the rest begin.
type Page[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next_cursor,omitzero" doc:"Pass it as cursor for the next page. The last page has none."`
}

// Column is one field of a list's rows.
type Column struct {
	Name  string
	Index []int
	sql   string
}

// Columns returns the fields that a request with these labels gets.
func Columns[T any](labels []string) []Column { return tagged[T]("sql", labels) }

// tagged returns the fields that have a tag, and that the labels allow.
func tagged[T any](tag string, labels []string) (columns []Column) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		value, only := field.Tag.Get(tag), field.Tag.Get("only")
		if value != "" && value != "-" && (only == "" || slices.Contains(labels, only)) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			columns = append(columns, Column{name, field.Index, field.Tag.Get("sql")})
		}
	}
	return columns
}

var errCursor = fault.New("cursor", "is not one that this list gave for these filters")

// Page reads a page.
func (l List[T]) Page(ctx context.Context, tx *database.DB, r Request) (page Page[T], err error) {
	err = tx.WalkIndexes(ctx, func() error {
		page, err = l.read(ctx, tx, r)
		return err
	})
	return page, err
}

func (l List[T]) read(ctx context.Context, tx *database.DB, r Request) (page Page[T], err error) {
	columns := Columns[T](r.Labels)
	sql, args, err := l.statement(r, columns)
	if err != nil {
		return page, err
	}
	var key string
	into := make([]any, len(columns)+1)
	into[len(columns)] = &key
	page.Items = make([]T, 0, min(r.Limit, 128))
	// Planned anew each time, since which index serves depends on the filters' values.
	rows, _ := tx.Query(ctx, sql, append([]any{pgx.QueryExecModeCacheDescribe}, args...)...)
	defer rows.Close()
	for rows.Next() {
		if len(page.Items) == r.Limit {
			page.Next = base64.RawURLEncoding.EncodeToString([]byte(key))
			continue
		}
		page.Items = append(page.Items, *new(T))
		item := reflect.ValueOf(&page.Items[len(page.Items)-1]).Elem()
		for i, column := range columns {
			into[i] = item.FieldByIndex(column.Index).Addr().Interface()
		}
		if err := rows.Scan(into...); err != nil {
			return page, err
		}
	}
	// Filters have been checked, so a value that the database cannot read came from the cursor.
	if refused, ok := errors.AsType[*pgconn.PgError](rows.Err()); ok && strings.HasPrefix(refused.Code, "22") && r.Cursor != "" {
		return page, errCursor
	}
	return page, rows.Err()
}

func (l List[T]) statement(r Request, columns []Column) (sql string, args []any, err error) {
	conditions, fixed, args, err := l.filter(r.Filters)
	if err != nil {
		return "", nil, err
	}
	conditions = append(conditions, cmp.Or(l.Where, "true"), cmp.Or(r.Where, "true"))
	// An index cannot start at a key whose first columns are also held equal, so those are left out of it.
	key := l.Key
	for len(key) > 1 && slices.Contains(fixed, key[0]) {
		key = key[1:]
	}
	after, direction := ">", ""
	if l.NewestFirst {
		after, direction = "<", " DESC"
	}
	if r.Cursor != "" {
		values, ok := decodeCursor(r.Cursor, len(key))
		if !ok {
			return "", nil, errCursor
		}
		places := make([]string, len(values))
		for i, value := range values {
			args = append(args, value)
			places[i] = fmt.Sprintf("$%d", len(args))
		}
		compare := func(operator string, length int) string {
			return fmt.Sprintf("(%s) %s (%s)", strings.Join(key[:length], ", "), operator, strings.Join(places[:length], ", "))
		}
		conditions = append(conditions, compare(after, len(key)))
		// Where the key goes on into another table, t's index needs its own part of it.
		if own := slices.IndexFunc(key, func(column string) bool { return !strings.HasPrefix(column, "t.") }); own > 0 {
			conditions = append(conditions, compare(after+"=", own))
		}
	}
	expressions := make([]string, len(columns))
	for i, column := range columns {
		expressions[i] = column.sql
	}
	today := "(now() AT TIME ZONE 'America/Sao_Paulo')::date"
	if r.Today != 0 {
		today = "'" + r.Today.String() + "'::date"
	}
	return strings.ReplaceAll(fmt.Sprintf("SELECT %s, json_build_array(%s)::text FROM %s WHERE (%s) ORDER BY %s LIMIT %d",
		strings.Join(expressions, ", "), strings.Join(key, ", "), l.From, strings.Join(conditions, ") AND ("),
		strings.Join(key, direction+", ")+direction, r.Limit+1), "TODAY", today), args, nil
}

func decodeCursor(cursor string, length int) ([]string, bool) {
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	var parts []json.RawMessage
	if err != nil || json.Unmarshal(text, &parts) != nil || len(parts) != length {
		return nil, false
	}
	values := make([]string, length)
	for i, part := range parts {
		if json.Unmarshal(part, &values[i]) != nil {
			values[i] = string(part)
		}
	}
	return values, true
}

// Object is a column of JSON. Its values are kept as they were written, so that no amount passes through a float.
type Object map[string]json.RawMessage
