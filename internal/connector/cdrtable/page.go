package cdrtable

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	pageRows = 10_000
	// A longer value is cut. It is still too long for a call, so its row is rejected.
	maxCellBytes = 512
)

// page is some rows' cells, end to end in one text.
type page struct {
	text   string
	buffer []byte
	// ends has where each cell ends, after a zero.
	ends   []int
	taken  int
	lastID int64
	full   bool
}

// fetch replaces the page with the first rows above an id that meet a condition.
func (r *reader) fetch(ctx context.Context, after int64, condition string) error {
	p, width := &r.page, len(r.decoder.Used)
	*p = page{buffer: p.buffer[:0], ends: append(p.ends[:0], 0), lastID: after}
	err := r.query(ctx, func(rows *sql.Rows) error { return p.fill(rows, width) },
		fmt.Sprintf("SELECT %s FROM %s WHERE %s > %d AND (%s) ORDER BY %[3]s LIMIT %[6]d", r.columns, r.table, r.id, after, condition, pageRows))
	p.text = string(p.buffer)
	rows := (len(p.ends) - 1) / width
	if err != nil || rows == 0 {
		return err
	}
	idOf := func(row int) string { return p.cell(row*width + slices.Index(r.decoder.Used, r.decoder.ID)) }
	// A view may give an id twice. The next page starts above this one's last id, so that id is left whole for it.
	if p.full = rows == pageRows; p.full {
		for last := idOf(rows - 1); rows > 0 && idOf(rows-1) == last; {
			rows--
		}
		if p.ends = p.ends[:1+rows*width]; rows == 0 {
			return fmt.Errorf("the column %s has the same value in %d rows", r.id, pageRows)
		}
	}
	p.lastID, err = r.rowID(idOf(rows - 1))
	return err
}

func (p *page) fill(rows *sql.Rows, width int) error {
	values, into := make([]sql.RawBytes, width), make([]any, width)
	for i := range values {
		into[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		for _, value := range values {
			// PostgreSQL would refuse the whole batch for one such byte, at every pull.
			if value = value[:min(len(value), maxCellBytes)]; !utf8.Valid(value) || bytes.IndexByte(value, 0) >= 0 {
				value = bytes.ToValidUTF8(bytes.ReplaceAll(value, []byte{0}, nil), []byte("?"))
			}
			p.buffer = append(p.buffer, value...)
			p.ends = append(p.ends, len(p.buffer))
		}
	}
	return nil
}

func (p *page) cell(at int) string { return strings.TrimSpace(p.text[p.ends[at]:p.ends[at+1]]) }

// next puts the next row's cells in their places, if there is one.
func (p *page) next(cells []string, places []int) bool {
	if p.taken+len(places) >= len(p.ends) {
		return false
	}
	for _, at := range places {
		cells[at] = p.cell(p.taken)
		p.taken++
	}
	return true
}
