package locale

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/phone"
	"tronco/internal/value/taxid"
)

// Values that are spelt in a way of their own.
type (
	// Seconds is a call's length, as 1:05.
	Seconds int64
	// Minutes is an amount of talk time in seconds, as 1.234,5 min.
	Minutes int64
	// Bytes is a file's size.
	Bytes int64
	// ShortMonth is a month as a chart's axis has it.
	ShortMonth calendar.Month
	// Short is an amount as a chart's axis has it.
	Short money.Cents
	// Phone is a number as it was dialled.
	Phone string
	// List is values with dots between them. Empty ones are left out.
	List []any
)

var months = [...]Text{"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}

// Present returns what a pointer points to, and false for nil.
func Present(value any) (any, bool) {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer {
		if v.IsNil() {
			return nil, false
		}
		return v.Elem().Interface(), true
	}
	return value, value != nil
}

// Say spells a value for a reader. Instants are in São Paulo's time.
func (l Language) Say(value any) string {
	value, _ = Present(value)
	switch v := value.(type) {
	case nil:
		return ""
	case Text:
		return l.translate(v)
	case Phrase:
		return l.phrase(v)
	case Refusal:
		return l.refusal(string(v))
	case List:
		var parts []string
		for _, item := range v {
			if text := l.Say(item); text != "" {
				parts = append(parts, text)
			}
		}
		return strings.Join(parts, " · ")
	case taxid.ID:
		return punctuated(string(v))
	case phone.DID:
		return phoneNumber(string(v))
	case Phone:
		return phoneNumber(string(v))
	}
	if text, isNumber := l.number(value); isNumber {
		return text
	}
	return l.date(value)
}

// IsNumber reports whether a value is one that a table aligns on the right.
func IsNumber(value any) bool {
	value, _ = Present(value)
	_, isNumber := English.number(value)
	return isNumber
}

func (l Language) number(value any) (string, bool) {
	switch v := value.(type) {
	case money.Cents:
		return l.reais(int64(v), 2, 2), true
	case money.Micros:
		return l.reais(int64(v), 6, 2), true
	case money.Rate:
		return l.reais(int64(v), 6, 2), true
	case Short:
		if max(v, -v) >= 1000_00 {
			return l.phrase(Text("%sk").With(l.reais(int64(v)/100_00, 1, 0))), true
		}
		return l.reais(int64(v), 2, 0), true
	case money.Percent:
		return l.Decimal(int64(v), 4, 0) + "%", true
	case Seconds:
		return fmt.Sprintf("%s:%02d", l.Decimal(int64(v/60), 0, 0), v%60), true
	case Minutes:
		return l.Decimal(money.MulDiv(int64(v), 10, 60), 1, 0) + "\u00a0min", true
	case Bytes:
		if v >= 1e6 {
			return l.Decimal(int64(v)/1e5, 1, 0) + "\u00a0MB", true
		}
		return l.Decimal(int64(v+999)/1000, 0, 0) + "\u00a0kB", true
	case int, int32, int64:
		return l.Decimal(reflect.ValueOf(v).Int(), 0, 0), true
	}
	return "", false
}

func (l Language) date(value any) string {
	layout := "02/01/2006"
	if l == English {
		layout = "2\u00a0Jan\u00a02006"
	}
	switch v := value.(type) {
	case calendar.Day:
		if v == 0 {
			return ""
		}
		return v.Start().In(calendar.SaoPaulo).Format(layout)
	case time.Time:
		return v.In(calendar.SaoPaulo).Format(layout + "\u00a015:04")
	case calendar.Month:
		return l.phrase(Text("%s %s").With(months[v%12], fmt.Sprint(int(v/12))))
	case ShortMonth:
		return string([]rune(l.translate(months[v%12]))[:3])
	case calendar.Period: // people name the last day, and not the one after it
		switch v.Until {
		case 0:
			return l.phrase(Text("from %s").With(v.From))
		case v.From + 1:
			return l.date(v.From)
		}
		return l.phrase(Text("%s to %s").With(v.From, v.Until-1))
	}
	return fmt.Sprint(value)
}

func (l Language) reais(scaled int64, decimals, shown int) string {
	if scaled < 0 {
		return "−" + l.reais(-scaled, decimals, shown)
	}
	return "R$\u00a0" + l.Decimal(scaled, decimals, shown)
}

var swapMarks = strings.NewReplacer(".", ",", ",", ".")

// Decimal spells a number that is held times ten to the decimals. Zeros at its end are dropped, down to shown decimals.
func (l Language) Decimal(scaled int64, decimals, shown int) string {
	text := money.Brazilian(scaled, decimals)
	optional := len(text) - (decimals - shown)
	text = strings.TrimSuffix(text[:optional]+strings.TrimRight(text[optional:], "0"), ",")
	if l == English {
		return swapMarks.Replace(text)
	}
	return text
}

// masked puts each character of text in the place of a # of the mask, if it fits.
func masked(text string, masks ...string) string {
	for _, mask := range masks {
		if strings.Count(mask, "#") == len(text) {
			for _, character := range []byte(text) {
				mask = strings.Replace(mask, "#", string(character), 1)
			}
			return mask
		}
	}
	return text
}

func punctuated(id string) string { return masked(id, "###.###.###-##", "##.###.###/####-##") }

func phoneNumber(text string) string {
	switch number, national := phone.Parse(text), strings.TrimPrefix(text, "+55"); {
	case number.Country == "+55":
		return masked(number.Digits, "(##)\u00a0####-####", "(##)\u00a0#####-####")
	case national != text && len(national) == 10 && national[1:3] == "00":
		return masked("0"+national, "####\u00a0###\u00a0####")
	}
	return text
}
