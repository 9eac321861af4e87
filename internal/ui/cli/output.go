package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// say prints a line. A failure to write surfaces when the output is flushed.
func (s *session) say(format string, args ...any) { _, _ = fmt.Fprintf(s.out, format+"\n", args...) }

// warn prints a line on standard error, of which a failure could be told nowhere.
func (s *session) warn(format string, args ...any) {
	_, _ = fmt.Fprintf(s.Stderr, format+"\n", args...)
}

// show prints a result as JSON if that was asked for, and otherwise lets forPeople print it.
func (s *session) show(result any, forPeople func()) error {
	if !s.asJSON {
		forPeople()
		return nil
	}
	encoder := json.NewEncoder(s.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// listFaults prints each fault as compilers do, so that an editor can jump to it.
func (s *session) listFaults(file, label string, faults fault.List) {
	for _, f := range faults {
		where := file
		if f.Line > 0 {
			where = fmt.Sprintf("%s:%d", file, f.Line)
		}
		f.Line = 0
		s.warn("%s: %s%s", where, label, f)
	}
}

// grid is a table for a person to read.
type grid struct{ table.Writer }

// newGrid starts a table. A heading that starts with > is of a column of numbers.
func newGrid(headings ...string) grid {
	g := grid{table.NewWriter()}
	style := table.StyleLight
	style.Options = table.Options{SeparateHeader: true, SeparateFooter: true}
	style.Format.Header, style.Format.Footer = text.FormatDefault, text.FormatDefault
	g.SetStyle(style)
	g.SuppressTrailingSpaces()
	var (
		header  table.Row
		numbers []table.ColumnConfig
	)
	for i, heading := range headings {
		name, numeric := strings.CutPrefix(heading, ">")
		if header = append(header, name); numeric {
			numbers = append(numbers, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight, AlignFooter: text.AlignRight})
		}
	}
	g.AppendHeader(header)
	g.SetColumnConfigs(numbers)
	return g
}

func (g grid) row(cells ...any) { g.AppendRow(cells) }

// print prints a table that has rows, under a title if it has one.
func (s *session) print(title string, g grid) {
	if g.Length() == 0 {
		return
	}
	if title != "" {
		s.say("\n%s", title)
	}
	s.say("%s", g.Render())
}

// Counts are grouped as amounts are, so that a point means the same throughout.
var brazilian = message.NewPrinter(language.BrazilianPortuguese)

func count[T int | int64](n T) string { return brazilian.Sprint(n) }

// plural spells a count with its noun.
func plural[T int | int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

func localTime(instant time.Time) string { return instant.In(calendar.SaoPaulo).Format(time.DateTime) }
