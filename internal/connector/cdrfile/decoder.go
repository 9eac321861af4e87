package cdrfile

import (
	"cmp"
	"slices"
	"time"

	"tronco/internal/domain/rating"
	"tronco/internal/platform/table"
)

// Decoder reads the rows of a database's table exactly as those of a file that was exported from it.
type Decoder struct {
	// ID and Start are positions among the columns, and Used those of all that a call is made from, in order.
	ID, Start int
	Used      []int

	format *mapped
}

// NewDecoder returns a decoder for a table with these columns, or says which it lacks. The source's format must be sippulse or csv.
func NewDecoder(source rating.Source, zone *time.Location, columns []string) (*Decoder, error) {
	// No spreadsheet has been at these values, so none is in doubt.
	values := &values{zone: zone, dateOrder: cmp.Or(source.DateOrder, rating.DayFirst), threeDecimals: new(true)}
	m := newFormat(values, source).(*mapped)
	if m.headerFault = nil; !m.readHeader(table.NewHeader(columns)) {
		return nil, m.headerFault
	}
	if m.at.width > len(columns) {
		return nil, tooNarrow(len(columns), m.at.width)
	}
	return &Decoder{ID: m.at.id, Start: m.at.start, Used: slices.Compact(slices.Sorted(slices.Values(m.at.used))), format: m}, nil
}

// Decode fills call from a cell for each column. An error is that row's fault.
func (d *Decoder) Decode(cells []string, call *rating.Call) error {
	return d.format.decodeCall(cells, call)
}
