package locale

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Refusal is a message of an operation, a file reader or the database. Those are written in English for the command line,
// and some are stored, so they are known here by their shape.
type Refusal string

// refusals.yaml has each message's format, with its Portuguese and, where the command line's words would not do for a page, its English.
// In those, {1} is the format's first value, {1$} the same as an amount in cents, and {1:} as another message.
//
//go:embed refusals.yaml
var refusalsFile []byte

type wording struct {
	format  string
	shape   *regexp.Regexp
	wording map[Language]string
}

var (
	verb  = regexp.MustCompile(`%(\.\d+)?[sqdvw]`)
	place = regexp.MustCompile(`\{(\d)([$:]?)\}`)
)

var wordings = sync.OnceValue(func() (all []wording) {
	for format, texts := range decode[map[string][]string](refusalsFile) {
		literals := verb.Split(format, -1)
		for i := range literals {
			literals[i] = regexp.QuoteMeta(literals[i])
		}
		texts = append(texts, "")
		all = append(all, wording{format, regexp.MustCompile("(?s)^" + strings.Join(literals, "(.*?)") + "$"), map[Language]string{Portuguese: texts[0], English: texts[1]}})
	}
	slices.SortFunc(all, func(a, b wording) int {
		return cmp.Or(cmp.Compare(len(b.format), len(a.format)), cmp.Compare(a.format, b.format))
	})
	return all
})

func (l Language) refusal(message string) string {
	for _, w := range wordings() {
		values := w.shape.FindStringSubmatch(message)
		if values == nil {
			continue
		}
		return place.ReplaceAllStringFunc(cmp.Or(w.wording[l], message), func(at string) string {
			parts := place.FindStringSubmatch(at)
			if position, _ := strconv.Atoi(parts[1]); position < len(values) && w.wording[l] != "" {
				return l.quoted(values[position], parts[2])
			}
			return at
		})
	}
	return message
}

func (l Language) quoted(value, kind string) string {
	if cents, err := strconv.ParseInt(value, 10, 64); err == nil && kind == "$" {
		return l.Say(money.Cents(cents))
	}
	if day, err := calendar.ParseDay(value); err == nil {
		return l.Say(day)
	}
	if month, err := calendar.ParseMonth(value); err == nil && month.String() == value {
		return l.inSentence(month)
	}
	if kind == ":" {
		return l.refusal(value)
	}
	return value
}
