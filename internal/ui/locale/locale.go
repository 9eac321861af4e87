// Package locale words the pages in Portuguese or English, and spells their numbers and dates.
package locale

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"tronco/internal/value/calendar"
)

// Language is one that the pages come in.
type Language string

// The languages.
const (
	Portuguese Language = "pt-BR"
	English    Language = "en"
)

type contextKey struct{}

// In returns a context whose pages are in a language.
func In(ctx context.Context, l Language) context.Context {
	return context.WithValue(ctx, contextKey{}, l)
}

// Of returns a context's language, which is Portuguese unless it was set.
func Of(ctx context.Context) Language {
	l, _ := ctx.Value(contextKey{}).(Language)
	return cmp.Or(l, Portuguese)
}

// Text is the pages' own wording, written in English. A plain string is a user's, and is never translated.
// A test finds every constant of this type, and fails unless pt.yaml has it.
type Text string

// Phrase is a Text with a value for each %s in it.
type Phrase struct {
	Text   Text
	Values []any
}

// With fills a text in.
func (t Text) With(values ...any) Phrase { return Phrase{t, values} }

// Count returns one or many, filled in with n.
func Count[N ~int | ~int32 | ~int64](n N, one, many Text) Phrase {
	if n == 1 {
		return one.With(n)
	}
	return many.With(n)
}

//go:embed pt.yaml
var portugueseFile []byte

var portuguese = sync.OnceValue(func() map[Text]string { return decode[map[Text]string](portugueseFile) })

func decode[T any](file []byte) (value T) {
	if err := yaml.Unmarshal(file, &value); err != nil {
		panic(err) // the files are embedded, so any test finds this
	}
	return value
}

func (l Language) translate(t Text) string {
	if l == Portuguese {
		return cmp.Or(portuguese()[t], string(t))
	}
	return string(t)
}

func (l Language) phrase(p Phrase) string {
	format, values := l.translate(p.Text), make([]any, len(p.Values))
	after := strings.Split(format, "%s")
	for i, value := range p.Values {
		if values[i] = l.inSentence(value); i == 0 && strings.HasPrefix(format, "%s") {
			values[i] = l.Say(value)
		}
		if strings.HasPrefix(after[min(i+1, len(after)-1)], ".") { // Ltda. ends a sentence with its own stop
			values[i] = strings.TrimSuffix(values[i].(string), ".")
		}
	}
	return fmt.Sprintf(format, values...)
}

// inSentence is Say after a sentence's first word, where a Portuguese month has no capital.
func (l Language) inSentence(value any) string {
	if _, isMonth := value.(calendar.Month); isMonth && l == Portuguese {
		return strings.ToLower(l.Say(value))
	}
	return l.Say(value)
}
