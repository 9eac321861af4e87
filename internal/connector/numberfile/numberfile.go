// Package numberfile reads a table of numbers and ranges for the stock.
package numberfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"tronco/internal/domain/numbers"
	"tronco/internal/platform/table"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

// MaxBytes bounds a file.
const MaxBytes = 32 << 20

const maxFaults = 50

type column int

const (
	number column = iota
	first
	last
	areaCode
	quantity
	city
	quarantineDays
)

// names has what each column may be called. Faults use the first name.
var names = [...][]string{
	number:         {"number", "numbers", "número", "números", "did", "telefone", "range", "faixa"},
	first:          {"first", "from", "start", "first number", "início", "inicial", "de", "número inicial", "faixa inicial", "primeiro"},
	last:           {"last", "to", "end", "last number", "fim", "final", "até", "número final", "faixa final", "último"},
	areaCode:       {"area_code", "ddd", "cn"},
	quantity:       {"quantity", "count", "quantidade", "qtd", "qtde"},
	city:           {"city", "cidade", "município", "localidade"},
	quarantineDays: {"quarantine_days", "quarentena"},
}

// layout is a header, and where it has each column.
type layout struct {
	table.Header
	at [len(names)]int
}

// layoutOf reads a row as a header. It returns nil if the row is none.
func layoutOf(cells []string) (*layout, error) {
	l, twice := &layout{Header: table.NewHeader(cells)}, ""
	for c, aliases := range names {
		l.at[c] = table.Missing
		for _, alias := range aliases {
			if at := l.Find(alias); at != table.Missing {
				if at == table.Repeated || l.at[c] != table.Missing {
					twice = aliases[0]
				}
				l.at[c] = at
			}
		}
	}
	switch has := func(c column) bool { return l.at[c] != table.Missing }; {
	case !has(number) && !has(first):
		return nil, nil
	case twice != "":
		return nil, fmt.Errorf("the header has more than one column for %s", twice)
	case has(number) == has(first) || has(first) && !has(last) && !has(quantity):
		return nil, errNoHeader
	}
	l.at[first] = max(l.at[first], l.at[number])
	return l, nil
}

var errNoHeader = errors.New("the header needs a column number, or the columns first and last")

// Read reads a whole file. Any row that cannot be read refuses it, with a fault.List that has the lines.
func Read(file *table.File) ([]numbers.Block, error) {
	blocks, faults, err := read(file)
	if err != nil {
		return nil, fault.New("file", "%s", err)
	}
	return blocks, faults.Err()
}

func read(file *table.File) (blocks []numbers.Block, faults fault.List, err error) {
	rows, err := file.Rows()
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	var (
		row   table.Row
		l     *layout
		sheet string
	)
	for len(faults) < maxFaults {
		if err := rows.Next(&row); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		if len(blocks) > numbers.MaxAtOnce {
			return nil, nil, fmt.Errorf("the file is over the limit of %d numbers; split it", numbers.MaxAtOnce)
		}
		if row.Sheet != sheet {
			l, sheet = nil, row.Sheet
		}
		if !slices.ContainsFunc(row.Cells, isNumber) {
			header, err := layoutOf(row.Cells) // files that were joined end to end have one again further down
			if err != nil {
				return nil, nil, err
			}
			if header != nil || l == nil { // what is above a header is a title
				l = header
				continue
			}
		}
		if l == nil {
			return nil, nil, errNoHeader
		}
		block, wrong := l.block(&row, rows.Workbook)
		for _, f := range wrong {
			faults = append(faults, fault.Fault{Line: row.Line, Field: f.Field, Message: row.Cause(f.Message)})
		}
		blocks = append(blocks, block)
	}
	if l == nil && blocks == nil {
		err = errNoHeader
	}
	return blocks, faults, err
}

func isNumber(cell string) bool {
	_, err := phone.ParseRange(cell)
	return err == nil
}

func (l *layout) block(row *table.Row, workbook bool) (block numbers.Block, faults fault.List) {
	cell := func(c column) string { return table.Cell(row.Cells, l.at[c]) }
	if misfit := cmp.Or(row.Fault, l.Misfit(row.Cells, workbook)); misfit != "" {
		return block, fault.List{{Message: misfit}}
	}
	for at, text := range row.Cells {
		faults.Check(!table.LostDigits(text), "", "%q has lost digits to a spreadsheet; format the column as text", text)
		// It may be the end of a range, which would otherwise be lost.
		faults.Check(slices.Contains(l.at[:], at) || l.at[last] >= 0 || !isNumber(text), "", "%q is in a column that is not read; if it ends a range, name the column last", text)
	}
	if faults != nil {
		return block, faults
	}
	span, err := readRange(cell(areaCode), cell(first), cell(last), cell(quantity))
	if err != nil {
		return block, fault.List{{Message: err.Error()}}
	}
	block = numbers.Block{Span: numbers.Span(span), City: cell(city)}
	if text := cell(quarantineDays); text != "" {
		days, err := strconv.ParseInt(text, 10, 32)
		faults.Check(err == nil, names[quarantineDays][0], "%q is not a whole number", text)
		block.QuarantineDays = new(int32(days))
	}
	return block, append(faults, block.Check()...)
}

// readRange takes the numbers with or without their area code, where that has a column of its own.
func readRange(area, from, to, count string) (r phone.Range, err error) {
	whole := func(text string) string {
		if local := phone.Parse(phone.Dialled(text)); local.Country == "" && (local.Kind == phone.Landline || local.Kind == phone.Mobile) {
			return area + " " + text
		}
		return text
	}
	if to != "" {
		r, err = phone.ParseEnds(whole(from), whole(to))
	} else if r, err = phone.ParseRange(whole(from)); err != nil && area != "" {
		r, err = phone.ParseRange(area + " " + from)
	}
	if err != nil || count == "" {
		return r, err
	}
	size, err := strconv.ParseInt(count, 10, 32)
	switch {
	case err != nil || size < 1:
		return r, fmt.Errorf("%q is not a whole number", count)
	case to == "" && r.Size() == 1:
		return phone.ParseEnds(string(r.First), fmt.Sprint("+", r.First.Integer()+size-1))
	case size != r.Size():
		return r, fmt.Errorf("the range has %d numbers, and its quantity says %d", r.Size(), size)
	}
	return r, nil
}
