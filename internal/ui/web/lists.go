package web

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
	"tronco/internal/platform/table"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

const (
	pageSize = 25
	// glance is how many rows a card has of a list that has a page of its own.
	glance = 6
)

// where is a list's filters. The carrier's pages about a reseller add that one. A tenant's lists need not be told whose they are.
func (c *request) where(pairs ...string) map[string]string { return c.whereIn(c.slug, pairs...) }

func (c *request) whereIn(slug string, pairs ...string) map[string]string {
	if c.portal == carrier {
		pairs = append(pairs, "reseller", slug)
	}
	return given(pairs...)
}

func all[R any](c *request, list identity.List[R], where map[string]string) []R {
	return must(list.All(c.ctx, c.db, c.actor, where))
}

func first[R any](c *request, list identity.List[R], where map[string]string, most int) []R {
	return must(list.Page(c.ctx, c.db, c.actor, listing.Request{Filters: where, Limit: most})).Items
}

// one returns the record that a page's address names.
func one[R any](c *request, list identity.List[R], where map[string]string) R {
	row, err := list.One(c.ctx, c.db, c.actor, "record", where)
	return must(row, missing(err))
}

// brief is one without the record's details, which take longer to plan than a page takes to make.
func brief[R any](c *request, list identity.List[R], where map[string]string) R {
	page, err := list.Page(c.ctx, c.db, c.actor, listing.Request{Filters: where, Limit: 1})
	if check(missing(err)); len(page.Items) == 0 {
		stop(errNoPage)
	}
	return page.Items[0]
}

// An address that could name no record is as missing as any other.
func missing(err error) error {
	if _, malformed := errors.AsType[fault.List](err); malformed {
		return errNoPage
	}
	return err
}

// filters reads the page's address into the fields' variables.
func (c *request) filters(fields ...*kit.Field) kit.Filters {
	f := kit.Filters{Fields: fields}
	f.Read(c.language, c.Request.URL.Query())
	return f
}

// layout is how a list's rows are shown, on a page and in its export.
type layout[R any] struct {
	head  []T
	row   func(R) []any
	empty kit.Empty
	// export names the file, if the page offers one.
	export string
}

func (l layout[R]) table(rows []R) kit.Table { return kit.NewTable(rows, l.head, l.row).Or(l.empty) }

// paged shows the page of a list that the address asks for, under its filters. With a format in the address, it exports the list instead.
func paged[R any](c *request, filters kit.Filters, list identity.List[R], where map[string]string, l layout[R]) []any {
	if format := c.exporting(); l.export != "" && format != "" {
		c.instead = func() error { return export(c, list, where, l, format) }
		return nil
	}
	page := must(list.Page(c.ctx, c.db, c.actor, listing.Request{Filters: where, Cursor: c.query("cursor"), Limit: pageSize}))
	shown := l.table(page.Items)
	if page.Next != "" {
		shown.Next = c.here("cursor", page.Next)
	}
	if c.query("cursor") != "" {
		shown.First = c.here("cursor", "")
	}
	switch {
	case len(page.Items) > 0 && l.export != "":
		filters.Actions = append(filters.Actions, c.exportButtons()...)
	case len(page.Items) > 0:
	case filters.Narrow():
		shown.Empty = kit.Empty{Title: "Nothing matches these filters", Action: kit.Link{Label: T("Clear the filters"), URL: c.Request.URL.EscapedPath()}}
	case !filters.Keep:
		return []any{shown}
	}
	return []any{filters, shown}
}

// exporting returns the format that the address asks for, or nothing.
func (c *request) exporting() string {
	if format := c.query("format"); format == "csv" || format == "xlsx" {
		return format
	}
	return ""
}

func (c *request) exportButtons() kit.Buttons {
	return kit.Buttons{{Label: T("Export to Excel"), URL: c.here("format", "xlsx")}, {Label: T("Export to CSV"), URL: c.here("format", "csv")}}
}

func export[R any](c *request, list identity.List[R], where map[string]string, l layout[R], format string) error {
	return c.LongReads.Run(c.ctx, c.actor, func() error {
		return c.Export(l.export, format, func(writer func() table.Writer) error {
			var columns []int
			write := func(to table.Writer, cell func(at int) any) error {
				values := make([]table.Value, len(columns))
				for i, at := range columns {
					values[i] = c.exported(cell(at))
				}
				return to.Write(values)
			}
			return list.Each(c.ctx, c.db, c.actor, where, func(rows []R) (err error) {
				to := writer()
				if columns == nil {
					for at, cell := range l.row(*new(R)) {
						if cell != nil && l.head[at] != "" {
							columns = append(columns, at)
						}
					}
					err = write(to, func(at int) any { return l.head[at] })
				}
				for i := 0; i < len(rows) && err == nil; i++ {
					cells := l.row(rows[i])
					err = write(to, func(at int) any { return cells[at] })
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
	if noted, ok := cell.(kit.Noted); ok {
		cell = locale.List{kit.Plain(noted.Value), kit.Plain(noted.Note)}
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
	return table.Value{Text: c.language.Say(value)}
}

// cost is a cell that exists only for those who see costs.
func (c *request) cost(value any) any { return kit.If(c.seesCosts(), value) }

// monthFilter offers the last two years.
func (c *request) monthFilter(month *calendar.Month) *kit.Field {
	return kit.Month("month", "Month", month, c.today.Month()-24, c.today.Month())
}

func searchFilter(text *string) *kit.Field { return kit.Line("q", "Search", text) }
