package pdf

import (
	"sync"
	"unicode"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/text/encoding/charmap"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

// Every viewer has Helvetica and Symbol, so no font is embedded and files stay small.
// fpdf takes the family "symbol" for ZapfDingbats, hence a definition under another name.
const (
	textFamily       = "helvetica"
	symbolFamily     = "signs"
	symbolDefinition = `{"Tp":"Core","Name":"Symbol"}`
)

// symbols are what Windows-1252 lacks and the Symbol font has.
var symbols = [...]struct {
	char  rune
	code  string
	width float64
}{
	{'−', "\x2d", 549}, {'→', "\xae", 987}, {'←', "\xac", 987},
	{'≤', "\xa3", 549}, {'≥', "\xb3", 549}, {'≈', "\xbb", 549},
}

// glyphs is text in Windows-1252, where the lowest control codes index symbols.
type glyphs string

const ellipsis glyphs = "\x85"

func isSymbol(glyph byte) bool { return int(glyph) < len(symbols) }

func encode(text string) glyphs {
	out := make([]byte, 0, len(text))
	for _, r := range norm.NFC.String(text) {
		switch {
		case r == '\n' || ' ' <= r && r <= '~':
			out = append(out, byte(r))
		case r == '\u00a0' || r == '\u202f':
			out = append(out, 0xa0)
		case unicode.IsSpace(r):
			out = append(out, ' ')
		case !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Mn):
			out = append(out, nearestGlyph(r))
		}
	}
	return glyphs(out)
}

func nearestGlyph(r rune) byte {
	if glyph, ok := charmap.Windows1252.EncodeRune(r); ok {
		return glyph
	}
	for i, symbol := range symbols {
		if symbol.char == r {
			return byte(i)
		}
	}
	if unaccented := norm.NFD.String(string(r))[0]; unaccented <= unicode.MaxASCII {
		return unaccented
	}
	return '?'
}

// utf16 is how PDF holds text that is not drawn.
func utf16(text string) string {
	// The encoder replaces what is not UTF-8, and so never fails.
	out, _ := xunicode.UTF16(xunicode.BigEndian, xunicode.UseBOM).NewEncoder().String(text)
	return out
}

type weight int

const (
	regular weight = iota
	bold
)

func (w weight) fontStyle() string { return [...]string{regular: "", bold: "B"}[w] }

// glyphWidths are in thousandths of the size. fpdf measures only in the current font,
// and writes each change of font to the page.
var glyphWidths = sync.OnceValue(func() *[2][256]float64 {
	var widths [2][256]float64
	doc := fpdf.New("P", "pt", "A4", "")
	for _, w := range []weight{regular, bold} {
		doc.SetFont(textFamily, w.fontStyle(), 1)
		for glyph := range 256 {
			widths[w][glyph] = float64(doc.GetStringSymbolWidth(string([]byte{byte(glyph)})))
		}
		for i, symbol := range symbols {
			widths[w][i] = symbol.width
		}
	}
	return &widths
})
