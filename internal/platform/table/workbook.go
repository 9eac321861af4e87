package table

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A full sheet of a million calls unzips to under 1 GiB.
const maxUnzippedWorkbook = 2 << 30

// A workbook stores a long number, such as a phone's, as 5.511970324091E+12 with every digit.
var storedExponent = regexp.MustCompile(`^-?\d(\.\d+E[+-]?|E[+-])\d{1,2}$`)

// readWorkbook reads every sheet, one after another. Line is the row's number in its sheet.
func (r *Rows) readWorkbook(content io.Reader) error {
	book, err := excelize.OpenReader(content, excelize.Options{RawCellValue: true, UnzipSizeLimit: maxUnzippedWorkbook})
	if err != nil {
		return fmt.Errorf("this zip file is not an xlsx workbook (%w); if it holds a CSV file, unpack it", err)
	}
	w := &workbook{book: book, sheets: book.GetSheetList()}
	properties, err := book.GetWorkbookProps()
	if err == nil && properties.Date1904 != nil && *properties.Date1904 {
		err = errors.New("the workbook counts dates from 1904; turn that option off, or save it as CSV")
	}
	if len(w.sheets) == 0 {
		err = errors.New("this zip file has no xlsx sheet; if it holds a CSV file, unpack it")
	}
	if err != nil {
		return errors.Join(err, book.Close())
	}
	r.Workbook, r.next, r.close = true, w.next, w.close
	return nil
}

type workbook struct {
	book   *excelize.File
	sheets []string // still to read
	rows   *excelize.Rows
	sheet  string
	line   int
}

func (w *workbook) next(row *Row) (err error) {
	for w.rows == nil || !w.rows.Next() {
		if err := w.endSheet(); err != nil {
			return err
		}
		if len(w.sheets) == 0 {
			return io.EOF
		}
		if w.rows, err = w.book.Rows(w.sheets[0]); err != nil {
			return err
		}
		if w.book.SheetCount > 1 {
			w.sheet = w.sheets[0]
		}
		w.sheets, w.line = w.sheets[1:], 0
	}
	w.line++
	row.Sheet, row.Line, row.Fault = w.sheet, w.line, ""
	if row.Cells, err = w.rows.Columns(excelize.Options{RawCellValue: true}); err != nil {
		return fmt.Errorf("row %d of the workbook: %w", w.line, err)
	}
	for i, cell := range row.Cells {
		if strings.Contains(cell, "E") && storedExponent.MatchString(cell) {
			number, _ := strconv.ParseFloat(cell, 64) // the pattern admits only numbers
			cell = strconv.FormatFloat(number, 'f', -1, 64)
		}
		row.Cells[i] = cell
		clean(row.Cells[i:i+1], cell)
	}
	return nil
}

func (w *workbook) endSheet() error {
	rows := w.rows
	if w.rows = nil; rows == nil {
		return nil
	}
	return errors.Join(rows.Error(), rows.Close())
}

func (w *workbook) close() error { return errors.Join(w.endSheet(), w.book.Close()) }
