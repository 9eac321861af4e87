package focusnfe

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"tronco/internal/value/money"
)

var (
	decimalPoint = strings.NewReplacer(".", "", ",", ".")
	punctuation  = strings.NewReplacer(".", "", "-", "", "/", "", " ", "")
)

func reais(amount money.Cents) string { return decimalPoint.Replace(amount.Reais()) }

// percent has two decimals, or four if it needs them. A rate is never rounded to fit.
func percent(rate money.Percent) string {
	return strings.TrimSuffix(decimalPoint.Replace(money.Brazilian(int64(rate), 4)), "00")
}

func bare(code string) string { return punctuation.Replace(code) }

// latin1 returns text as the schema takes it: Latin-1 on one line, with no outer spaces and at most that many characters.
func latin1(text string, most int) string {
	words := strings.Fields(strings.Map(nearestLatin1, norm.NFC.String(text)))
	characters := []rune(strings.Join(words, " "))
	return strings.TrimSpace(string(characters[:min(len(characters), most)]))
}

func nearestLatin1(character rune) rune {
	switch {
	case unicode.IsSpace(character), unicode.IsControl(character):
		return ' '
	case character <= unicode.MaxLatin1:
		return character
	case unicode.Is(unicode.Dash, character):
		return '-'
	case character == '‘', character == '’':
		return '\''
	case character == '“', character == '”':
		return '"'
	}
	if base := []rune(norm.NFKD.String(string(character)))[0]; base <= unicode.MaxLatin1 {
		return base
	}
	if unicode.IsLetter(character) {
		return '?'
	}
	return -1
}
