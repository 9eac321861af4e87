package listing

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"

	"tronco/internal/platform/table"
)

// Export writes a list's rows as a table, with the names and values that their JSON has.
type Export[T any] struct {
	to      table.Writer
	columns []Column
}

// NewExport writes the header.
func NewExport[T any](to table.Writer, labels []string) (*Export[T], error) {
	e := &Export[T]{to, tagged[T]("json", labels)}
	header := make([]table.Value, len(e.columns))
	for i, column := range e.columns {
		header[i].Text = column.Name
	}
	return e, to.Write(header)
}

// Write adds rows.
func (e *Export[T]) Write(items []T) (err error) {
	row := make([]table.Value, len(e.columns))
	for i := range items {
		item := reflect.ValueOf(&items[i]).Elem()
		for at, column := range e.columns {
			if row[at], err = cell(reflect.Indirect(item.FieldByIndex(column.Index))); err != nil {
				return err
			}
		}
		if err := e.to.Write(row); err != nil {
			return err
		}
	}
	return nil
}

// decimal is an amount whose text is a plain number.
type decimal interface{ Decimal() string }

func cell(field reflect.Value) (table.Value, error) {
	if !field.IsValid() || field.Kind() == reflect.Map && field.IsNil() {
		return table.Value{}, nil
	}
	if field.Kind() == reflect.String {
		return table.Value{Text: field.String()}, nil
	}
	switch value := field.Addr().Interface().(type) {
	case *time.Time:
		return table.Value{Text: value.Format(time.RFC3339)}, nil
	case *[]string:
		return table.Value{Text: strings.Join(*value, " ")}, nil
	case decimal:
		return table.Value{Text: value.Decimal(), Number: true}, nil
	case encoding.TextMarshaler:
		text, err := value.MarshalText()
		return table.Value{Text: string(text)}, err
	}
	if field.CanInt() {
		return table.Value{Text: strconv.FormatInt(field.Int(), 10), Number: true}, nil
	}
	text, err := json.Marshal(field.Interface())
	return table.Value{Text: string(text)}, err
}
