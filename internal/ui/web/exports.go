package web

import (
	"fmt"
	"strings"
	"time"

	"tronco/internal/platform/table"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// exporting returns the format that the address asks for, or nothing.
func (c *request) exporting() string {
	if format := c.query("format"); format == "csv" || format == "xlsx" {
		return format
	}
	return ""
}

// inExport is a cell that a page has no room for.
func (c *request) inExport(value any) any { return kit.If(c.exporting() != "", value) }

func (c *request) exportButtons() kit.Buttons {
	return kit.Buttons{{Label: T("Export to Excel"), URL: c.here("format", "xlsx")}, {Label: T("Export to CSV"), URL: c.here("format", "csv")}}
}

// exportColumn is a cell's value or, beside it, its note.
type exportColumn struct {
	at     int
	isNote bool
}

// exportColumns are those that the user may see, and one more for each that has notes in the first rows.
func (l layout[R]) exportColumns(rows []R) (columns []exportColumn) {
	noted := map[int]bool{}
	for _, row := range rows {
		for at, cell := range l.row(row) {
			_, hasNote := cell.(kit.Noted)
			noted[at] = noted[at] || hasNote
		}
	}
	for at, cell := range l.row(*new(R)) {
		if cell != nil && l.head[at] != "" {
			if columns = append(columns, exportColumn{at, false}); noted[at] {
				columns = append(columns, exportColumn{at, true})
			}
		}
	}
	return columns
}

func (k exportColumn) of(cells []any) any {
	noted, hasNote := cells[k.at].(kit.Noted)
	switch {
	case k.isNote:
		return noted.Note
	case hasNote:
		return noted.Value
	}
	return cells[k.at]
}

// export writes the rows that each gives it, a batch at a time.
func export[R any](c *request, each func(write func([]R) error) error, l layout[R], format string) error {
	return c.LongReads.Run(c.ctx, c.actor, func() error {
		return c.Export(l.export, format, func(writer func() table.Writer) error {
			var columns []exportColumn
			write := func(to table.Writer, cells []any) error {
				values := make([]table.Value, len(columns))
				for i, column := range columns {
					values[i] = c.exported(column.of(cells))
				}
				return to.Write(values)
			}
			return each(func(rows []R) (err error) {
				to := writer()
				if columns == nil {
					var head []any
					for _, name := range l.head {
						head = append(head, kit.Noted{Value: name, Note: locale.List{name, T("Details")}})
					}
					columns = l.exportColumns(rows)
					err = write(to, head)
				}
				for i := 0; i < len(rows) && err == nil; i++ {
					err = write(to, l.row(rows[i]))
				}
				return err
			})
		})
	})
}

// exported gives amounts in reais and lengths in seconds, as numbers that a spreadsheet can add up.
func (c *request) exported(cell any) table.Value {
	number := func(scaled int64, decimals int) table.Value {
		return table.Value{Text: strings.ReplaceAll(locale.English.Decimal(scaled, decimals, min(2, decimals)), ",", ""), Number: true}
	}
	value, _ := locale.Present(kit.Plain(cell))
	switch v := value.(type) {
	case money.Cents:
		return number(int64(v), 2)
	case money.Micros:
		return number(int64(v), 6)
	case locale.Seconds, int32, int64:
		return table.Value{Text: fmt.Sprint(v), Number: true}
	case time.Time:
		return table.Value{Text: v.In(calendar.SaoPaulo).Format(time.DateTime)}
	case calendar.Day, calendar.Month:
		return table.Value{Text: fmt.Sprint(v)}
	}
	return table.Value{Text: strings.ReplaceAll(c.language.Say(value), "\u00a0", " ")}
}
