package api

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
	"tronco/internal/platform/table"
	"tronco/internal/ui/exchange"
	"tronco/internal/value/fault"
)

type paging struct {
	Cursor string `query:"cursor" doc:"The next_cursor of the page before, with the same filters."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// list registers a list at /name.
func list[T any](a *api, name, summary string, l identity.List[T]) {
	r := route{pattern: "GET /" + name, id: "list-" + name, summary: summary, need: l.Need, filters: filterParams(l.Filters)}
	add(a, r, func(ctx context.Context, c *request, in *paging) (listing.Page[T], error) {
		filters, err := c.filters("cursor", "limit")
		if err != nil {
			return listing.Page[T]{}, err
		}
		return l.Page(ctx, c.db, c.actor, listing.Request{Filters: filters, Cursor: in.Cursor, Limit: in.Limit})
	})
}

func filterParams(filters []listing.Filter) []*huma.Param {
	params := []*huma.Param{}
	for _, f := range filters {
		schema := &huma.Schema{Type: huma.TypeString}
		for _, choice := range f.Choices {
			schema.Enum = append(schema.Enum, choice)
		}
		params = append(params, &huma.Param{Name: f.Name, In: "query", Description: f.Doc, Schema: schema})
	}
	return params
}

// filters returns the query's parameters but for the route's own. One that cannot be read is refused, since dropping it would widen the list.
func (r *request) filters(own ...string) (map[string]string, error) {
	query, err := url.ParseQuery(r.Request.URL.RawQuery)
	var faults fault.List
	faults.Check(err == nil, "", "the query cannot be read: %v", err)
	filters := map[string]string{}
	for name, values := range query {
		if faults.Check(len(values) == 1, name, "is given more than once"); !slices.Contains(own, name) {
			filters[name] = values[0]
		}
	}
	return filters, faults.Err()
}

// Exporting is the format of an export.
type Exporting struct {
	Format string `query:"format" enum:"csv,xlsx" default:"csv"`
}

const csvType, xlsxType = exchange.CSVType, exchange.XLSXType

var binary = &huma.Schema{Type: huma.TypeString, Format: "binary"}

// listAndExport registers a list at /name, and the whole of it as a file at /exports/name.
func listAndExport[T any](a *api, name, summary string, l identity.List[T]) {
	list(a, name, summary, l)
	r := route{
		pattern: "GET /exports/" + name, id: "export-" + name, summary: "Export " + strings.ReplaceAll(name, "-", " "),
		need: l.Need, filters: filterParams(l.Filters),
	}
	register(a, r, http.StatusOK, exported(), func(ctx context.Context, c *request, in *Exporting) error {
		filters, err := c.filters("format")
		if err != nil {
			return err
		}
		return a.LongReads.Run(ctx, c.actor, func() error {
			return export(c, name, in.Format, func(visit func([]T) error) error { return l.Each(ctx, c.db, c.actor, filters, visit) })
		})
	})
}

func exported() *huma.Response {
	return &huma.Response{Description: "Every row of the list.", Content: map[string]*huma.MediaType{csvType: {Schema: binary}, xlsxType: {Schema: binary}}}
}

// export replies with the rows that each gives, as a file.
func export[T any](c *request, name, format string, each func(visit func([]T) error) error) error {
	return c.Export(name, format, func(writer func() table.Writer) error {
		var file *listing.Export[T]
		return each(func(rows []T) (err error) {
			if to := writer(); file == nil {
				file, err = listing.NewExport[T](to, c.actor.Labels())
			}
			return cmp.Or(err, file.Write(rows))
		})
	})
}

// whole is a list that is always short enough for one page.
type whole[T any] struct {
	Items []T `json:"items" nullable:"false"`
}
