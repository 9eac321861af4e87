package pdf

import "strings"

// block is text wrapped to a column of the page.
type block struct {
	x, width float64
	right    bool
	lines    []line
}

type line struct {
	text  glyphs
	style style
}

func fullWidth() block { return block{x: margin, width: contentWidth} }

// with adds paragraphs under what the block has.
func (b block) with(s style, paragraphs ...string) block {
	for _, paragraph := range paragraphs {
		for rest := encode(paragraph); rest != ""; {
			var first glyphs
			first, rest = s.cutLine(rest, b.width)
			b.lines = append(b.lines, line{first, s})
		}
	}
	return b
}

// atMost is for text that cannot go on to the next page.
func (b block) atMost(lines int) block {
	if len(b.lines) > lines {
		b.lines = b.lines[:lines]
		last := &b.lines[lines-1]
		last.text, _ = last.style.cutLine(last.text, b.width-last.style.width(ellipsis))
		last.text += ellipsis
	}
	return b
}

func tallest(blocks ...block) float64 {
	most := 0.0
	for _, b := range blocks {
		height := 0.0
		for _, l := range b.lines {
			height += l.style.leading()
		}
		most = max(most, height)
	}
	return most
}

// cutLine breaks at the last space that fits or, with none, inside the word.
func (s style) cutLine(text glyphs, width float64) (first, rest glyphs) {
	used, space := 0.0, 0
	for i := range len(text) {
		switch text[i] {
		case '\n':
			return text[:i], text[i+1:]
		case ' ':
			space = i
		}
		if used += s.width(text[i : i+1]); used > width && i > 0 {
			if space == 0 {
				return text[:i], text[i:]
			}
			return text[:space], glyphs(strings.TrimLeft(string(text[space:]), " "))
		}
	}
	return text, ""
}
