package ofx

import (
	"fmt"
	"html"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// MaxBytes bounds a file, which is held in memory.
const MaxBytes = 32 << 20

func readText(r io.Reader) (string, error) {
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(r, utf.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		return "", fmt.Errorf("reading the statement: %w", err)
	}
	if len(content) > MaxBytes {
		return "", fmt.Errorf("the file is over the limit of %d MiB; export a shorter period", MaxBytes>>20)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), nil
}

// tag has a name in capitals, after a slash if it closes, and the text up to the next tag.
type tag struct {
	name, value string
	line        int
}

func (t tag) fault(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", t.line, fmt.Sprintf(format, args...))
}

var (
	// An XML parser would refuse the open tags and the bare & and < that banks write.
	markup = regexp.MustCompile(`(?s)<!\[CDATA\[(.*?)\]\]>|<!--.*?-->|<(/?[A-Za-z][\w.]*)(?:\s+xmlns[^<>]*)?\s*/?>`)
	// Only with its semicolon, or A&REGINA would gain a ®.
	entity = regexp.MustCompile(`&#?\w+;`)
)

func tags(text string) iter.Seq[tag] {
	return func(yield func(tag) bool) {
		var current tag
		var value strings.Builder
		finish := func() bool {
			current.value = printable(value.String())
			value.Reset()
			return current.name == "" || yield(current)
		}
		for line := 1; ; {
			at := markup.FindStringSubmatchIndex(text)
			if at == nil {
				finish()
				return
			}
			value.WriteString(entity.ReplaceAllStringFunc(decode(text[:at[0]]), html.UnescapeString))
			line += strings.Count(text[:at[1]], "\n")
			if at[2] >= 0 {
				value.WriteString(decode(text[at[2]:at[3]]))
			}
			if at[4] >= 0 {
				if !finish() {
					return
				}
				current = tag{name: strings.ToUpper(text[at[4]:at[5]]), line: line}
			}
			text = text[at[1]:]
		}
	}
}

// decode treats a value as a table does a cell, because the charset in the header is often wrong.
func decode(text string) string {
	if !utf8.ValidString(text) {
		text, _ = charmap.Windows1252.NewDecoder().String(text) // every byte has a meaning in it
	}
	return text
}

func printable(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) })
	return norm.NFC.String(strings.Join(words, " "))
}
