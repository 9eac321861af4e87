package legacyimport

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"tronco/internal/value/calendar"
	"tronco/internal/value/taxid"
)

// cells is a row of the ERP, by role.
type cells map[string]string

// tidy makes a cell one line of UTF-8. Programs that wrote through a latin1 connection left both raw latin1, and UTF-8 encoded twice.
func tidy(cell string) string {
	switch {
	case cell == "\x00" || cell == "\x01": // a BIT(1)
		return string('0' + cell[0])
	case !utf8.ValidString(cell):
		cell, _ = charmap.Windows1252.NewDecoder().String(cell) // every byte has a character
	}
	if once, ok := asLatin1(cell); ok && utf8.Valid(once) {
		cell = string(once)
	}
	return norm.NFC.String(strings.Join(strings.FieldsFunc(cell, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
}

// asLatin1 encodes as MySQL's latin1 does, which is Windows-1252 with no holes.
func asLatin1(text string) (encoded []byte, ok bool) {
	for _, r := range text {
		b, known := charmap.Windows1252.EncodeRune(r)
		if r <= unicode.MaxLatin1 {
			b, known = byte(r), true
		}
		if !known {
			return nil, false
		}
		encoded = append(encoded, b)
	}
	return encoded, true
}

// isSet reads a flag, which may be a number, a word or a date.
func (c cells) isSet(role string) bool {
	text := strings.ToLower(c[role])
	return strings.Trim(text, "0-/:. ") != "" && !slices.Contains([]string{"n", "nao", "não", "no", "f", "false", "null"}, text)
}

// flagRoles are those that block a customer or end a line.
var flagRoles = []string{"blocked", "deleted", "active"}

// tidyFlag reports whether a flag can be understood. It clears a date that is still to come, or that stands for none, such as 1970-01-01.
func (c cells) tidyFlag(role string, today calendar.Day) bool {
	if _, isDate := c.date(role); isDate {
		if day := c.day(role); day == 0 || day > today+1 { // the ERP's clock may be in UTC
			c[role] = ""
		}
		return true
	}
	_, err := strconv.ParseFloat(c[role], 64)
	return err == nil || !c.isSet(role) || slices.Contains([]string{"s", "sim", "y", "yes", "t", "true"}, strings.ToLower(c[role]))
}

func (c cells) date(role string) (time.Time, bool) {
	for _, spelling := range []string{time.DateOnly, "02/01/2006"} {
		if at, err := time.Parse(spelling, c[role][:min(len(spelling), len(c[role]))]); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// day is zero unless the cell has a date that can be meant.
func (c cells) day(role string) calendar.Day {
	const earliestYear = 1990
	if at, _ := c.date(role); at.Year() >= earliestYear {
		return calendar.Date(at.Date())
	}
	return 0
}

// isDeleted is also true of a row that is not there.
func (c cells) isDeleted() bool {
	return c == nil || c.isSet("deleted") || c["active"] != "" && !c.isSet("active")
}

func padded(digits string, width int) string {
	return strings.Repeat("0", max(0, width-len(digits))) + digits
}

// document also reads one that lost its leading zeros, if only one of a CPF and a CNPJ then fits.
func (c cells) document() (taxid.ID, error) {
	id, err := taxid.Parse(c["document"])
	if err == nil {
		return id, nil
	}
	cpf, cnpj := taxid.ID(padded(c["document"], 11)), taxid.ID(padded(c["document"], 14))
	switch {
	case cpf.Valid() == cnpj.Valid():
		return "", err
	case cpf.Valid():
		return cpf, nil
	}
	return cnpj, nil
}
