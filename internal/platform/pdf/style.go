package pdf

import (
	"encoding/hex"
	"strings"
)

type colour struct{ r, g, b int }

var (
	ink      = colour{0x1a, 0x1f, 0x36}
	grey     = colour{0x5f, 0x68, 0x7a}
	hairline = colour{0xdf, 0xe3, 0xe9}
)

func brandColour(rrggbb string) colour {
	rgb, err := hex.DecodeString(strings.TrimPrefix(rrggbb, "#"))
	if err != nil || len(rgb) != 3 {
		return ink
	}
	return colour{int(rgb[0]), int(rgb[1]), int(rgb[2])}
}

func (c colour) pale() colour {
	tint := func(v int) int { return 255 - (255-v)/10 }
	return colour{tint(c.r), tint(c.g), tint(c.b)}
}

type style struct {
	size   float64
	weight weight
	colour colour
}

var (
	titleStyle   = style{20, bold, ink}
	largestStyle = style{18, bold, ink}
	brandStyle   = style{15, bold, ink}
	headingStyle = style{11, bold, ink}
	numberStyle  = style{11, regular, grey}
	strongStyle  = style{9.5, bold, ink}
	bodyStyle    = style{9, regular, ink}
	quietStyle   = style{9, regular, grey}
	annexStyle   = style{8, regular, ink}
	labelStyle   = style{8, regular, grey}
	smallStyle   = style{7.5, regular, grey}
)

func (s style) in(c colour) style {
	s.colour = c
	return s
}

func (s style) leading() float64 { return s.size * 1.4 }

// baseline is how far below the top of its line the text stands.
func (s style) baseline() float64 { return s.size * 1.05 }

func (s style) width(text glyphs) float64 {
	widths, sum := &glyphWidths()[s.weight], 0.0
	for i := range len(text) {
		sum += widths[text[i]]
	}
	return sum * s.size / 1000
}
