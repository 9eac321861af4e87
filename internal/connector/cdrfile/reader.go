// Package cdrfile reads the call files of SipPulse, Asterisk and FreeSWITCH, and any other through a column map.
package cdrfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"tronco/internal/domain/rating"
	"tronco/internal/platform/table"
)

// format turns a row into a call. What it returns as an error is that row's fault, unless it is a fileError.
type format interface {
	decode(cells []string, call *rating.Call) error
}

// fileError is a fault of the whole file.
type fileError struct{ error }

// errHeader marks a row that names the columns.
var errHeader = errors.New("header")

// Reader is a rating.CallReader over one file.
type Reader struct {
	rows   *table.Rows
	row    table.Row
	format format
	// started is set at the header or the first call. Titles and notes can only come before it, in each sheet.
	started bool
	sheet   string
	// width is that of the last row that was a call.
	width int
}

// Open starts reading a file as the source's format. It refuses a file that is of another.
func Open(file *table.File, source rating.Source) (*Reader, error) {
	zone, err := time.LoadLocation(source.TimeZone)
	if err != nil {
		return nil, err
	}
	values := &values{file: file, zone: zone, dateOrder: source.DateOrder}
	trial, err := newReader(values, source)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(trial.checkFormat(source.Format), trial.Close()); err != nil {
		return nil, err
	}
	return newReader(values, source)
}

func newReader(values *values, source rating.Source) (*Reader, error) {
	rows, err := values.file.Rows()
	if err != nil {
		return nil, err
	}
	values.workbook = rows.Workbook
	return &Reader{rows: rows, format: newFormat(values, source)}, nil
}

func newFormat(values *values, source rating.Source) format {
	rules := rules{source.Account, source.CallIDColumn, conditionsOf(source.Columns.BillableIf)}
	switch source.Format {
	case rating.Asterisk:
		return &asterisk{values: values, rules: rules}
	case rating.FreeSWITCH:
		return &freeswitch{values: values, rules: rules}
	case rating.SipPulse:
		return newSipPulse(values, rules)
	default:
		return newMapped(values, source.Columns, rules)
	}
}

// checkFormat accepts a file that has a readable call near its top, or a header and nothing else.
func (r *Reader) checkFormat(name rating.Format) error {
	var (
		call  rating.Call
		first *rating.Rejection
		rows  int
	)
	for ; rows < 2*table.HeaderSearchRows; rows++ {
		if err := r.rows.Next(&r.row); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		var rejection *rating.Rejection
		switch skip, err := r.decode(&call); {
		case errors.As(err, &rejection):
			first = cmp.Or(first, rejection)
		case err != nil || !skip:
			return err
		}
	}
	headed, hasColumns := r.format.(*mapped)
	switch {
	case rows == 0:
		return errors.New("the file is empty")
	case hasColumns && !headed.ready:
		return fmt.Errorf("this is not in the %s format: %w", name, headed.headerFault)
	case hasColumns && headed.header.Width > 0:
		return nil // the header is right, so any unreadable rows are reported one by one
	case first != nil:
		return fmt.Errorf("this is not in the %s format: no row at its top can be read; line %d: %s", name, first.Line, first.Cause)
	}
	return fmt.Errorf("this is not in the %s format: no row at its top looks like a call", name)
}

// Read fills call with the next record.
func (r *Reader) Read(call *rating.Call) error {
	for {
		if err := r.rows.Next(&r.row); err != nil {
			return err
		}
		if skip, err := r.decode(call); !skip {
			return err
		}
	}
}

func (r *Reader) decode(call *rating.Call) (skip bool, err error) {
	*call = rating.Call{Line: int32(r.row.Line)}
	if r.row.Sheet != r.sheet {
		r.sheet, r.started = r.row.Sheet, false
	}
	if r.row.Fault != "" {
		return false, &rating.Rejection{Line: call.Line, Cause: r.row.Fault}
	}
	if r.row.Unended && len(r.row.Cells) < r.width {
		// A switch may be writing this line right now. Cut at a column, it would pass for another call.
		return false, &rating.Rejection{Line: call.Line, Cause: "the last line is cut short; import the file again once it is complete"}
	}
	err = r.format.decode(r.row.Cells, call)
	if err == nil {
		r.started, r.width = true, table.Width(r.row.Cells)
		return false, nil
	}
	var fatal fileError
	switch {
	case errors.As(err, &fatal):
		return false, fatal.error
	case errors.Is(err, errHeader):
		r.started = true
		return true, nil
	case !r.started && !r.looksLikeCall():
		return true, nil
	}
	return false, &rating.Rejection{Line: call.Line, Cause: r.row.Cause(err)}
}

// looksLikeCall tells a damaged record from a title or a note above the table.
func (r *Reader) looksLikeCall() bool {
	numbers := 0
	for _, cell := range r.row.Cells {
		if stamp, ok := table.ParseStamp(cell, r.rows.Workbook); ok && stamp.HasTime {
			numbers += 2
		} else if cell != "" && isDigits(cell[len(cell)-1:]) {
			numbers++
		}
	}
	return table.Width(r.row.Cells) > 3 && numbers >= 2
}

// Resume skips to a line end of a plain text file, after so many lines. It first reads as far as the header, which the rest needs.
func (r *Reader) Resume(offset int64, lines int) error {
	for call := new(rating.Call); !r.started; {
		if err := r.rows.Next(&r.row); err != nil {
			return fmt.Errorf("looking for the header again: %w", err)
		}
		_, _ = r.decode(call) // these rows were dealt with when they were first read
	}
	if r.row.Line <= lines {
		r.rows.SkipTo(offset, lines)
	}
	return nil
}

// Lines returns how many lines of a text file have been read.
func (r *Reader) Lines() int { return r.rows.Lines() }

// Consumed returns how many bytes of the file have been read.
func (r *Reader) Consumed() int64 { return r.rows.Consumed() }

// Close ends the reading, but does not close the file.
func (r *Reader) Close() error { return r.rows.Close() }
