package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// A cell is a slice of its line and keeps all of it in memory. That is fine up to this length.
const maxSharedLine = 512

// clean trims the cells of a line, and makes each of them valid, printable NFC text.
func clean(cells []string, line string) {
	plain := len(line) <= maxSharedLine && isPlain(line)
	for i, cell := range cells {
		if !plain {
			cell = printable(cell)
		}
		cells[i] = strings.TrimSpace(cell)
	}
}

func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; (c < ' ' || c > '~') && c != '\t' {
			return false
		}
	}
	return true
}

// A switch copies caller names as they arrive, so one row may have both Latin-1 and UTF-8.
func printable(cell string) string {
	if !utf8.ValidString(cell) {
		cell, _ = charmap.Windows1252.NewDecoder().String(cell) // every byte has a meaning in it
	}
	return strings.Clone(norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf):
			return -1
		}
		return r
	}, cell)))
}

// Keyword reduces a column's name or a fixed word to its small letters and digits,
// so that "Call Start Time" is call_start_time.
func Keyword(text string) string {
	if !isPlain(text) {
		text = norm.NFKD.String(text)
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

var exponent = regexp.MustCompile(`^\d([.,]\d+)?[Ee]\+\d+$`)

// LostDigits reports whether an identifier has been saved by a spreadsheet as a rounded number, such as 5.51197E+12.
func LostDigits(text string) bool { return exponent.MatchString(text) }

// HeaderSearchRows is how far down a file its header may be.
const HeaderSearchRows = 100

// Header is where each named column is.
type Header struct {
	positions map[string]int
	// Width is the number of columns, up to the last with a name.
	Width int
}

// Positions that are no column.
const (
	Missing  = -1
	Repeated = -2
)

// NewHeader reads a row as a header.
func NewHeader(cells []string) Header {
	if line := strings.Join(cells, ","); isLabelList(line) {
		cells = strings.Split(line, ",")
	}
	header := Header{positions: map[string]int{}, Width: Width(cells)}
	for at, cell := range cells {
		name := Keyword(cell)
		if _, seen := header.positions[name]; seen {
			at = Repeated
		}
		header.positions[name] = at
	}
	return header
}

// Find returns the position of a column given by name, or by its number from 1.
func (h Header) Find(column string) int {
	if number, err := strconv.Atoi(column); err == nil && number > 0 {
		return number - 1
	}
	if at, found := h.positions[Keyword(column)]; found && column != "" {
		return at
	}
	return Missing
}

// Misfit says why a row's cells do not line up with the header, if they do not.
func (h Header) Misfit(cells []string, workbook bool) string {
	if !workbook && (Width(cells) > h.Width || len(cells) < h.Width) {
		return fmt.Sprintf("the row has %d columns, and the header has %d", len(cells), h.Width)
	}
	return ""
}
