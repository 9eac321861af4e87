package listing

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Filter narrows a list by a value that a person gives.
type Filter struct {
	Name, Doc string
	// Where is the condition, with ? for the value.
	Where string
	// Fixes names a column that the condition holds to one value.
	Fixes string
	// Parse turns the text into the value. With none, the value is the text.
	Parse func(text string) (any, error)
	// Choices, if set, are the only texts allowed.
	Choices []string
	// Needs names a filter without which this one makes no sense.
	Needs string
}

// Equal is a filter on a column's value.
func Equal(name, column, doc string, parse func(string) (any, error)) Filter {
	return Filter{Name: name, Doc: doc, Where: column + " = ?", Fixes: column, Parse: parse}
}

// OneOf is a filter on a column that has one of a few words.
func OneOf(name, column string, choices ...string) Filter {
	return Filter{Name: name, Where: column + " = ?", Choices: choices}
}

// Whether is a filter on a condition being true or false.
func Whether(name, condition, doc string) Filter {
	return Filter{Name: name, Doc: doc, Where: "(" + condition + ") = ?", Choices: []string{"true", "false"}}
}

// Search is a filter on part of a text, in any letter case, with or without accents.
func Search(expression, doc string) Filter {
	return Filter{Name: "q", Doc: doc, Where: "strpos(platform.folded(" + expression + "), platform.folded(?)) > 0"}
}

// During gives the filters from, until and month on an instant. A day, if given, is a column with the instant's date.
func During(instant, day string) []Filter {
	bound := func(operator, date string) string {
		var conditions []string
		if instant != "" {
			conditions = append(conditions, fmt.Sprintf("%s %s (%s::timestamp AT TIME ZONE 'America/Sao_Paulo')", instant, operator, date))
		}
		if day != "" {
			conditions = append(conditions, fmt.Sprintf("%s %s %s", day, operator, date))
		}
		return strings.Join(conditions, " AND ")
	}
	return []Filter{
		{Name: "from", Doc: "The first day, in São Paulo, such as 2026-09-01.", Where: bound(">=", "?::date"), Parse: Day},
		{Name: "until", Doc: "The first day that is left out.", Where: bound("<", "?::date"), Parse: Day},
		{Name: "month", Doc: "A month, such as 2026-09.", Where: bound(">=", "?::date") + " AND " + bound("<", "(?::date + interval '1 month')::date"), Parse: Month},
	}
}

// Day reads a filter's day.
func Day(text string) (any, error) { return calendar.ParseDay(text) }

// Month reads a filter's month.
func Month(text string) (any, error) { return calendar.ParseMonth(text) }

// Number reads a filter's whole number, for a column of type bigint.
func Number(text string) (any, error) { return wholeNumber(text, 64) }

// Int32 is Number for a column of type integer.
func Int32(text string) (any, error) { return wholeNumber(text, 32) }

func wholeNumber(text string, bits int) (any, error) {
	number, err := strconv.ParseInt(text, 10, bits)
	if err != nil {
		return nil, fmt.Errorf("%q is not a whole number", text)
	}
	return number, nil
}

var uuidShape = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// UUID reads a record's public id.
func UUID(text string) (any, error) {
	if !uuidShape.MatchString(text) {
		return nil, fmt.Errorf("%q is not an id", text)
	}
	return text, nil
}

func (l List[T]) filter(given map[string]string) (conditions, fixed []string, args []any, err error) {
	var faults fault.List
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.IndexFunc(l.Filters, func(f Filter) bool { return f.Name == name })
		if at < 0 {
			faults.Add(name, "is not a filter of this list")
			continue
		}
		f := l.Filters[at]
		var value any = given[name]
		faults.RequireText(name, given[name])
		if f.Choices != nil {
			fault.OneOf(&faults, name, given[name], f.Choices...)
		}
		if f.Parse != nil {
			value, err = f.Parse(given[name])
			faults.Check(err == nil, name, "%v", err)
		}
		faults.Check(f.Needs == "" || given[f.Needs] != "", name, "needs the filter %s too", f.Needs)
		args, fixed = append(args, value), append(fixed, f.Fixes)
		conditions = append(conditions, strings.ReplaceAll(f.Where, "?", fmt.Sprintf("$%d", len(args))))
	}
	return conditions, fixed, args, faults.Err()
}
