// Package paymentfile reads a table of receipts.
package paymentfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/platform/table"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// MaxRows bounds a file, which is recorded in one transaction.
const MaxRows = 500_000

// File is the payments that could be read, each with its line, and the faults of the other rows.
type File struct {
	Payments []billing.PaymentInput
	Lines    []int
	Rejected fault.List
}

// Read reads a whole file. It refuses one whose header or dates cannot be made out.
func Read(file *table.File) (_ *File, err error) {
	rows, err := file.Rows()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	r := reader{file: file, workbook: rows.Workbook}
	if err := r.findHeader(rows); err != nil {
		return nil, err
	}
	var row table.Row
	for count := 0; ; count++ {
		if err := rows.Next(&row); errors.Is(err, io.EOF) {
			return &r.File, nil
		} else if err != nil {
			return nil, err
		}
		if count == MaxRows {
			return nil, fmt.Errorf("the file is over the limit of %d payments; split it", MaxRows)
		}
		if err := r.readRow(&row); err != nil {
			return nil, err
		}
	}
}

// In a sheet with no header of its own, a row this narrow is a note.
const maxNoteCells = 3

type reader struct {
	File
	file      *table.File
	workbook  bool
	header    table.Header
	sheet     string // that the header is in
	confirmed bool   // that dates are day first
}

// lateColumns are optional, and say how much of an amount was for paying late.
var lateColumns = []string{"fine_cents", "interest_cents"}

// lacks returns what a row would need to be the header.
func lacks(header table.Header) (missing []string) {
	needed := []string{"amount_cents", "paid_at", "reference"}
	if header.Find("invoice") == table.Missing {
		needed = append(needed, "reseller", "subscription", "month")
	}
	for _, column := range needed {
		if header.Find(column) < 0 {
			missing = append(missing, column)
		}
	}
	for _, column := range lateColumns {
		if at := header.Find(column); at < 0 && at != table.Missing { // it is there twice
			missing = append(missing, column)
		}
	}
	return missing
}

func (r *reader) findHeader(rows *table.Rows) error {
	var row table.Row
	fewest := lacks(table.Header{})
	for count := range table.HeaderSearchRows {
		if err := rows.Next(&row); errors.Is(err, io.EOF) && count == 0 {
			return errors.New("the file is empty")
		} else if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		r.header = table.NewHeader(row.Cells)
		missing := lacks(r.header)
		if r.sheet = row.Sheet; len(missing) == 0 {
			return nil
		}
		if len(missing) < len(fewest) {
			fewest = missing
		}
	}
	return fmt.Errorf("this is not a payments file: its header needs one column each of %s (a column invoice can stand for reseller, subscription and month)",
		strings.Join(fewest, ", "))
}

func (r *reader) readRow(row *table.Row) error {
	cell := func(column string) string { return table.Cell(row.Cells, r.header.Find(column)) }
	reject := func(field string, cause any) {
		r.Rejected = append(r.Rejected, fault.Fault{Line: row.Line, Field: field, Message: row.Cause(cause)})
	}
	if misfit := cmp.Or(row.Fault, r.header.Misfit(row.Cells, r.workbook)); misfit != "" {
		reject("", misfit)
		return nil
	}
	amount, err := money.ParseCents(cell("amount_cents"))
	if err != nil {
		// Files that were joined end to end have a header again further down.
		if header := table.NewHeader(row.Cells); len(lacks(header)) == 0 {
			r.header, r.sheet = header, row.Sheet
		} else if row.Sheet == r.sheet || table.Width(row.Cells) > maxNoteCells {
			reject("amount_cents", err)
		}
		return nil
	}
	stamp, ok := table.ParseStamp(cell("paid_at"), r.workbook)
	if ok && stamp.YearLast && !r.confirmed {
		if err := r.file.ConfirmDayFirst(r.header.Find("paid_at"), false); err != nil {
			return fmt.Errorf("%w; write dates as 31/10/2026 or 2026-10-31", err)
		}
		r.confirmed = true
	}
	paidAt, exists := stamp.In(calendar.SaoPaulo, false)
	if !ok || !exists {
		reject("paid_at", fmt.Sprintf("%.60q is not a date such as 2026-10-31 or 2026-10-31T10:00:00-03:00", cell("paid_at")))
		return nil
	}
	if table.LostDigits(cell("reference")) {
		reject("reference", fmt.Sprintf("%q has lost digits to a spreadsheet; format the column as text", cell("reference")))
		return nil
	}
	month, err := r.month(cell("month"))
	if err != nil {
		reject("month", err)
		return nil
	}
	var late tariff.LateFees
	for i, into := range []*money.Cents{&late.Fine, &late.Interest} {
		column := lateColumns[i]
		if *into, err = money.ParseCents(cmp.Or(cell(column), "0")); err != nil {
			reject(column, err)
			return nil
		}
	}
	r.Lines = append(r.Lines, row.Line)
	r.Payments = append(r.Payments, billing.PaymentInput{
		Number: cell("invoice"), Name: customers.Name{Reseller: cell("reseller"), Subscription: cell("subscription")},
		Month: month, Amount: amount, Late: late, PaidAt: paidAt, Reference: cell("reference"),
	})
	return nil
}

func (r *reader) month(text string) (calendar.Month, error) {
	if text == "" {
		return 0, nil
	}
	if stamp, ok := table.ParseStamp(text, r.workbook); ok && r.workbook { // a workbook turns 2026-09 into a date
		if first, exists := stamp.In(calendar.SaoPaulo, false); exists {
			text = calendar.DayOf(first).String()
		}
	}
	return calendar.ParseMonth(text)
}
