package kit

import (
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"tronco/internal/domain/files"
	"tronco/internal/ui/locale"
	"tronco/internal/value/brand"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/phone"
	"tronco/internal/value/taxid"
)

// Field is one input, bound to a variable. It shows the variable until something is typed, and from then on what was typed.
// Its name is that of the operation's own field, so that a fault finds its place.
type Field struct {
	name     string
	label    Text
	control  string
	options  []Option
	hint     any
	prefix   string
	suffix   Text
	attrs    map[string]any
	required bool
	wide     bool
	secret   bool
	when     [][2]string

	// spell gives the variable as text. read sets it, and returns what is wrong or nil.
	spell func(locale.Language) []string
	read  func(locale.Language, []string) any
	file  *files.Upload

	typed    []string
	wasTyped bool
	problems []any
	// garbled tells that what was typed could not be read, which is worse than its being missing.
	garbled bool
}

// Option is one of a field's choices.
type Option struct {
	Value       string
	Label, Note any
}

// Required makes the field one that may not be left empty.
func (f *Field) Required() *Field {
	f.required = true
	return f
}

// Wide gives the field a whole row.
func (f *Field) Wide() *Field {
	f.wide = true
	return f
}

// Hint adds a line of help.
func (f *Field) Hint(hint Text) *Field { return f.HintOf(hint) }

// HintOf is Hint for a phrase.
func (f *Field) HintOf(hint any) *Field {
	f.hint = hint
	return f
}

// Unit says what a number counts.
func (f *Field) Unit(unit Text) *Field {
	f.suffix = unit
	return f
}

// Secret keeps what was typed out of the page, if that comes back.
func (f *Field) Secret() *Field {
	f.secret = true
	return f
}

// When shows the field only while another has a value, and likewise for each further call. Otherwise it counts as empty.
func (f *Field) When(name, value string) *Field {
	f.when = append(f.when, [2]string{name, value})
	return f
}

// Set gives the input an attribute, such as autocomplete.
func (f *Field) Set(attribute string, value any) *Field {
	f.attrs[attribute] = value
	return f
}

// bind makes a field for a value that is one text. The zero value is shown as, and read from, nothing.
func bind[T comparable](name string, label Text, control string, into *T, spell func(locale.Language, T) string, parse func(locale.Language, string) (T, any)) *Field {
	var zero T
	return &Field{
		name: name, label: label, control: control, attrs: map[string]any{},
		spell: func(l locale.Language) []string {
			if *into == zero {
				return nil
			}
			return []string{spell(l, *into)}
		},
		read: func(l locale.Language, typed []string) (problem any) {
			if *into = zero; len(typed) > 0 {
				*into, problem = parse(l, typed[0])
			}
			return problem
		},
	}
}

func textual[T ~string](name string, label Text, control string, into *T) *Field {
	return bind(name, label, control, into, func(_ locale.Language, v T) string { return string(v) }, func(_ locale.Language, text string) (T, any) { return T(text), nil })
}

// Line is a line of text.
func Line(name string, label Text, into *string) *Field { return textual(name, label, "text", into) }

// Email is an e-mail address.
func Email(name string, label Text, into *string) *Field { return textual(name, label, "email", into) }

// Password is never shown again. Its purpose is what a password manager is told: current-password or new-password.
func Password(name string, label Text, into *string, purpose string) *Field {
	return textual(name, label, "password", into).Set("autocomplete", purpose).Required().Wide().Secret()
}

// Hidden travels with the form unseen.
func Hidden(name string, into *string) *Field { return textual(name, "", "hidden", into) }

// Area is lines of text.
func Area(name string, label Text, into *string) *Field {
	return textual(name, label, "area", into).Wide()
}

// Select is one of a list of options, which Radios lays out with their notes.
func Select[T ~string](name string, label Text, into *T, options ...Option) *Field {
	f := textual(name, label, "select", into)
	f.options = options
	return f
}

// Radios is one of a few options.
func Radios[T ~string](name string, label Text, into *T, options ...Option) *Field {
	f := Select(name, label, into, options...)
	f.control = "radio"
	return f.Required().Wide()
}

// Checks is any of some options.
func Checks(name string, label Text, into *[]string, options ...Option) *Field {
	return &Field{
		name: name, label: label, control: "checkbox", options: options, wide: true,
		spell: func(locale.Language) []string { return *into },
		read:  func(_ locale.Language, typed []string) any { *into = append([]string{}, typed...); return nil },
	}
}

// Check is yes or no.
func Check(name string, label Text, into *bool) *Field {
	f := bind(name, "", "checkbox", into, func(locale.Language, bool) string { return "yes" }, func(locale.Language, string) (bool, any) { return true, nil })
	f.options = []Option{{Value: "yes", Label: label}}
	return f.Wide()
}

// Words is a list, typed with commas or spaces between its items.
func Words(name string, label Text, into *[]string) *Field {
	f := Checks(name, label, into)
	f.control, f.wide = "text", false
	f.spell = func(locale.Language) []string { return []string{strings.Join(*into, ", ")} }
	f.read = func(_ locale.Language, typed []string) any {
		*into = nil
		for word := range strings.FieldsSeq(strings.NewReplacer(",", " ", ";", " ").Replace(strings.Join(typed, " "))) {
			*into = append(*into, word)
		}
		return nil
	}
	return f
}

type scaled interface{ ~int32 | ~int64 }

// number binds a value that is held times ten to the decimals, and may be typed with its unit. With a pointer to a pointer, empty differs from zero.
func number[N scaled, P *N | **N](name string, label Text, into P, decimals, shown int, unit string) *Field {
	parse := func(l locale.Language, text string) (N, any) {
		value, err := money.ParseTyped(strings.Replace(strings.ToUpper(text), unit, "", 1), decimals, l == locale.Portuguese)
		switch {
		case errors.Is(err, money.ErrAmbiguous):
			return 0, Text("This could be read in two ways. Write it without a thousands separator, as in %s.").With(l.Decimal(15, 1, 1))
		case decimals == 0 && (err != nil || value > math.MaxInt32 || value < 0):
			return 0, Text("Enter a whole number.")
		case errors.Is(err, money.ErrTooPrecise):
			return 0, Text("Use at most %s decimals.").With(decimals)
		case err != nil:
			return 0, Text("Enter a number, such as %s.").With(l.Decimal(123456, 2, 2))
		}
		return N(value), nil
	}
	spell := func(l locale.Language, value N) string {
		if decimals > 2 { // with a thousands separator, it could be read back in two ways
			return strings.ReplaceAll(l.Decimal(int64(value), decimals, shown), l.Decimal(1000, 0, 0)[1:2], "")
		}
		return l.Decimal(int64(value), decimals, shown)
	}
	if plain, ok := any(into).(*N); ok {
		return bind(name, label, "text", plain, spell, parse).Set("inputmode", "decimal").Set("placeholder", "0")
	}
	return bind(name, label, "text", any(into).(**N), func(l locale.Language, value *N) string { return spell(l, *value) },
		func(l locale.Language, text string) (*N, any) {
			value, problem := parse(l, text)
			return &value, problem
		}).Set("inputmode", "decimal")
}

func inReais(f *Field) *Field {
	f.prefix = "R$"
	return f
}

// Money is an amount in reais.
func Money[P *money.Cents | **money.Cents](name string, label Text, into P) *Field {
	return inReais(number[money.Cents](name, label, into, 2, 2, "R$"))
}

// Rate is the price of a minute, in reais.
func Rate[P *money.Rate | **money.Rate](name string, label Text, into P) *Field {
	return inReais(number[money.Rate](name, label, into, 6, 2, "R$"))
}

// Percent is a percentage.
func Percent(name string, label Text, into *money.Percent) *Field {
	return number[money.Percent](name, label, into, 4, 0, "%").Unit("%")
}

// Quantity is a whole number.
func Quantity[P *int32 | **int32](name string, label Text, into P) *Field {
	return number[int32](name, label, into, 0, 0, "").Set("inputmode", "numeric")
}

func day(name string, label Text, into *calendar.Day, after calendar.Day) *Field {
	return bind(name, label, "date", into, func(_ locale.Language, d calendar.Day) string { return (d - after).String() },
		func(_ locale.Language, text string) (calendar.Day, any) {
			if date, err := time.Parse("2/1/2006", text); err == nil {
				text = date.Format(time.DateOnly)
			}
			parsed, err := calendar.ParseDay(text)
			return parsed + after, If(err != nil, Text("Enter a date, such as 31/01/2027."))
		})
}

// Date is a day.
func Date(name string, label Text, into *calendar.Day) *Field { return day(name, label, into, 0) }

// LastDay is the end of a period. People type its last day, and the variable has the one after.
func LastDay(name string, label Text, into *calendar.Day) *Field { return day(name, label, into, 1) }

// Month is one of the months from first to last.
func Month(name string, label Text, into *calendar.Month, first, last calendar.Month) *Field {
	f := parsed(name, label, into, "Choose a month.")
	f.control, f.spell = "select", func(locale.Language) []string { return []string{into.String()} }
	if *into == 0 {
		f.options = []Option{{Label: Text("Any month")}}
	}
	for month := last; month >= first; month-- {
		f.options = append(f.options, Option{Value: month.String(), Label: month})
	}
	return f
}

func parsed[T comparable, P interface {
	*T
	UnmarshalText([]byte) error
}](name string, label Text, into P, wrong Text) *Field {
	return bind(name, label, "text", into, func(l locale.Language, value T) string { return l.Say(value) }, func(_ locale.Language, text string) (value T, problem any) {
		err := P(&value).UnmarshalText([]byte(text))
		return value, If(err != nil, wrong)
	})
}

// TaxID is a CPF or a CNPJ, with or without punctuation.
func TaxID(name string, label Text, into *taxid.ID) *Field {
	return parsed(name, label, into, "This is not a valid CPF or CNPJ. Check its digits.")
}

// DID is a Brazilian phone number, however it is punctuated.
func DID(name string, label Text, into *phone.DID) *Field {
	return parsed(name, label, into, "Enter a Brazilian number with its area code, such as (11) 3000-0001.").Set("inputmode", "tel")
}

// Colour is picked from a palette.
func Colour(name string, label Text, into *brand.Colour) *Field {
	f := parsed(name, label, into, "Choose a colour.")
	f.control = "color"
	return f
}

// File is an upload of one of the types that accept lists.
func File(name string, label Text, into *files.Upload, accept string) *Field {
	return &Field{name: name, label: label, control: "file", file: into, attrs: map[string]any{"accept": accept}, wide: true}
}

var invisible = strings.NewReplacer("\u00a0", " ", "\u200b", "", "\u200e", "", "\u202a", "", "\u202c", "", "\ufeff", "")

// take reads what was typed. Text that is pasted from elsewhere brings spaces and marks that nobody can see.
func (f *Field) take(l locale.Language, typed []string, shown bool) {
	f.typed, f.wasTyped = typed, true
	var values []string
	for _, text := range typed {
		if !f.secret {
			text = norm.NFC.String(strings.TrimSpace(invisible.Replace(text)))
		}
		if text != "" && shown {
			values = append(values, text)
		}
	}
	problem := f.read(l, values)
	switch {
	case len(values) == 0:
		problem = If(f.required && shown, Text("This is required."))
	case f.options != nil && slices.ContainsFunc(values, func(value string) bool { return !f.offers(value) }):
		problem = Text("Choose one of the options.")
		f.read(l, nil)
	}
	if problem != nil {
		f.problems, f.garbled = append(f.problems, problem), len(values) > 0
	}
}

func (f *Field) offers(value string) bool {
	return slices.ContainsFunc(f.options, func(o Option) bool { return o.Value == value })
}

func (f *Field) values(l locale.Language) []string {
	switch {
	case f.secret || f.file != nil:
		return nil
	case f.wasTyped && f.control != "hidden":
		return f.typed
	}
	return f.spell(l)
}
