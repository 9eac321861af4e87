package pdf

import (
	"slices"

	"codeberg.org/go-pdf/fpdf"
)

// Lengths are in points.
const (
	mm           = 72 / 25.4
	pageWidth    = 210 * mm
	pageHeight   = 297 * mm
	margin       = 16 * mm
	contentWidth = pageWidth - 2*margin
	rightEdge    = pageWidth - margin
	sectionGap   = 20.0
	gutter       = 12.0
)

// canvas fills pages from the top down.
type canvas struct {
	doc       *fpdf.Fpdf
	accent    colour
	y, bottom float64
	// pen is the style in force, kept so that a long table does not repeat it for each cell.
	pen style
	// pageHead, if set, draws the top of each new page.
	pageHead func()
}

func (c *canvas) newPage() {
	c.doc.AddPage()
	c.y = margin
	if c.pageHead != nil {
		c.pageHead()
	}
}

// keepTogether turns the page unless the height fits. What is taller than half a page
// may be split instead, so as not to leave a page nearly empty.
func (c *canvas) keepTogether(height float64) {
	const fewLines = 100
	if height > pageHeight/2 {
		height = fewLines
	}
	c.need(height)
}

func (c *canvas) need(height float64) {
	if c.y+height > c.bottom {
		c.newPage()
	}
}

// flow draws blocks side by side, over as many pages as they take, and moves below them.
func (c *canvas) flow(blocks ...block) {
	c.keepTogether(tallest(blocks...))
	blocks = slices.Clone(blocks)
	for {
		top, unfinished := c.y, false
		for i := range blocks {
			b, y := &blocks[i], top
			for len(b.lines) > 0 && y+b.lines[0].style.leading() <= c.bottom+0.01 {
				y = c.drawLine(*b, b.lines[0], y)
				b.lines = b.lines[1:]
			}
			c.y, unfinished = max(c.y, y), unfinished || len(b.lines) > 0
		}
		if !unfinished {
			return
		}
		c.newPage()
	}
}

// place draws a block at a fixed height.
func (c *canvas) place(b block, y float64) {
	for _, l := range b.lines {
		y = c.drawLine(b, l, y)
	}
}

func (c *canvas) drawLine(b block, l line, y float64) float64 {
	x := b.x
	if b.right {
		x += b.width - l.style.width(l.text)
	}
	c.text(x, y+l.style.baseline(), l.style, l.text)
	return y + l.style.leading()
}

func (c *canvas) text(x, baseline float64, s style, text glyphs) {
	for text != "" {
		c.use(s)
		n := 0
		for n < len(text) && !isSymbol(text[n]) {
			n++
		}
		if n > 0 {
			c.doc.Text(x, baseline, string(text[:n]))
		} else {
			n = 1
			c.doc.AddFontFromBytes(symbolFamily, "", []byte(symbolDefinition), nil)
			c.doc.SetFont(symbolFamily, "", s.size)
			c.doc.Text(x, baseline, symbols[text[0]].code)
			c.pen = style{}
		}
		x, text = x+s.width(text[:n]), text[n:]
	}
}

func (c *canvas) use(s style) {
	if s != c.pen {
		c.fillWith(s.colour)
		c.doc.SetTextColor(s.colour.r, s.colour.g, s.colour.b)
		c.doc.SetFont(textFamily, s.weight.fontStyle(), s.size)
		c.pen = s
	}
}

func (c *canvas) fillWith(fill colour) {
	c.doc.SetFillColor(fill.r, fill.g, fill.b)
	c.pen = style{}
}

// rule runs from x to the right margin.
func (c *canvas) rule(x float64) { c.doc.Line(x, c.y, rightEdge, c.y) }
