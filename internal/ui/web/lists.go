package web

import (
	"errors"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
	"tronco/internal/ui/kit"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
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
	// prepare, if set, reads what a page's rows need, all at once.
	prepare func([]R)
}

func (l layout[R]) table(rows []R) kit.Table { return kit.NewTable(rows, l.head, l.row).Or(l.empty) }

// paged shows the page of a list that the address asks for, under its filters. With a format in the address, it exports the list instead.
func paged[R any](c *request, filters kit.Filters, list identity.List[R], where map[string]string, l layout[R]) []any {
	if format := c.exporting(); l.export != "" && format != "" {
		each := func(write func([]R) error) error { return list.Each(c.ctx, c.db, c.actor, where, write) }
		c.instead = func() error { return export(c, each, l, format) }
		return nil
	}
	page := must(list.Page(c.ctx, c.db, c.actor, listing.Request{Filters: where, Cursor: c.query("cursor"), Limit: pageSize}))
	if l.prepare != nil {
		l.prepare(page.Items)
	}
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

// cost is a cell that exists only for those who see costs.
func (c *request) cost(value any) any { return kit.If(c.seesCosts(), value) }

// monthFilter offers the last two years.
func (c *request) monthFilter(month *calendar.Month) *kit.Field {
	return kit.Month("month", "Month", month, c.today.Month()-24, c.today.Month())
}

func searchFilter(text *string) *kit.Field { return kit.Line("q", "Search", text) }
