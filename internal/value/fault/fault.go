// Package fault describes bad input in words that a person can act on.
package fault

import (
	"cmp"
	"fmt"
	"net/mail"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Fault is one thing wrong with an input. Field and Line are set where known.
type Fault struct {
	Line    int    `json:"line,omitzero"`
	Field   string `json:"field,omitzero"`
	Message string `json:"message"`
}

func (f Fault) String() string {
	text := f.Message
	if f.Field != "" {
		text = f.Field + ": " + text
	}
	if f.Line > 0 {
		text = fmt.Sprintf("line %d: %s", f.Line, text)
	}
	return text
}

// List gathers every fault of one input, so that they are all fixed in one go.
type List []Fault

// New returns an error with a single fault.
func New(field, format string, args ...any) error {
	var list List
	list.Add(field, format, args...)
	return list
}

// Add notes a fault in field.
func (l *List) Add(field, format string, args ...any) {
	*l = append(*l, Fault{Field: field, Message: fmt.Sprintf(format, args...)})
}

// Check notes a fault unless ok.
func (l *List) Check(ok bool, field, format string, args ...any) {
	if !ok {
		l.Add(field, format, args...)
	}
}

// Require notes a fault if a field has no value.
func (l *List) Require(present bool, field string) {
	l.Check(present, field, "is required")
}

// MaxText is the most characters that a name, a code or a reason may have.
const MaxText = 200

// Text notes a fault if value, which may be empty, is not one printable line of at most MaxText characters.
func (l *List) Text(field, value string) {
	l.Check(utf8.RuneCountInString(value) <= MaxText, field, "is longer than %d characters", MaxText)
	l.Check(utf8.ValidString(value) && !strings.ContainsFunc(value, unicode.IsControl), field, "must be plain text on one line")
}

// RequireText is Text for a field that may not be empty.
func (l *List) RequireText(field, value string) {
	l.Require(value != "", field)
	l.Text(field, value)
}

// Email notes a fault if value, which may be empty, is not a bare e-mail address.
func (l *List) Email(field, value string) {
	l.Text(field, value)
	parsed, err := mail.ParseAddress(value)
	l.Check(value == "" || err == nil && parsed.Address == value, field, "%q is not an e-mail address", value)
}

// OneOf notes a fault unless value is among the choices.
func OneOf[T ~string](l *List, field string, value T, choices ...T) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	l.Check(slices.Contains(choices, value), field, "must be one of %s, not %q", strings.Join(names, ", "), value)
}

// Between notes a fault if value is outside [least, most].
func Between[T ~int32 | ~int64](l *List, field string, value, least, most T) {
	l.Check(least <= value && value <= most, field, "must be between %v and %v", least, most)
}

// Err returns the list as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, f := range l {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

// ByLine returns the faults in the order of their lines. Those of one line keep their order.
func (l List) ByLine() List {
	return slices.SortedStableFunc(slices.Values(l), func(a, b Fault) int { return cmp.Compare(a.Line, b.Line) })
}
