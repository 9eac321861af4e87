package pdf

import (
	"fmt"
	"strings"
)

const (
	// boxPadding is also the barcode's quiet zone.
	boxPadding = 5 * mm
	boxLeft    = margin + boxPadding
	boxWidth   = contentWidth - 2*boxPadding
	partGap    = 8.0
)

// part is a piece of the payment box, which is measured before any of it is drawn.
type part struct {
	height float64
	draw   func(y float64)
}

func (c *canvas) payment(p Payment) {
	beside := block{x: boxLeft, width: boxWidth}
	if p.Pix.Value != "" {
		beside.width -= qrSide
	}
	parts := c.paymentParts(p, beside)
	height := 0.0
	for _, part := range parts {
		height += part.height + partGap
	}
	pixLabel := beside.with(labelStyle, p.Pix.Label).atMost(2)
	if p.Pix.Value != "" {
		// The label ends level with the QR code's quiet zone, and the text runs under both.
		height = max(height+tallest(pixLabel), qrSide-boxPadding+qrInset) + labelStyle.leading()
	} else if height -= partGap; height <= 0 {
		return
	}

	c.need(height + 2*boxPadding)
	c.doc.RoundedRect(margin, c.y, contentWidth, height+2*boxPadding, 6, "1234", "D")
	y := c.y + boxPadding
	for _, part := range parts {
		part.draw(y)
		y += part.height + partGap
	}
	if p.Pix.Value != "" {
		c.qrCode(p.Pix.Value, rightEdge-qrInset-qrSide, c.y+qrInset)
		y = c.y + boxPadding + height - labelStyle.leading()
		c.place(pixLabel, y-tallest(pixLabel))
		c.copyable(p.Pix.Value, y)
	}
	c.y += height + 2*boxPadding + gutter
}

func (c *canvas) paymentParts(p Payment, column block) []part {
	var parts []part
	addText := func(b block, link string) {
		if height := tallest(b); height > 0 {
			parts = append(parts, part{height, func(y float64) {
				c.place(b, y)
				if strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://") {
					c.doc.LinkString(b.x, y, b.width, height, link)
				}
			}})
		}
	}
	labelled := func(f Fact, s style) block {
		return column.with(labelStyle, f.Label).atMost(2).with(s, f.Value).atMost(6)
	}
	addText(column.with(headingStyle, p.Title).atMost(3), "")
	if p.Link.Value != "" {
		addText(labelled(p.Link, bodyStyle.in(c.accent)), p.Link.Value)
	}
	if p.Boleto.Value != "" {
		addText(labelled(p.Boleto, strongStyle), "")
	}
	if p.Barcode != "" {
		parts = append(parts, part{barcodeHeight, func(y float64) { c.barcode(p.Barcode, boxLeft, y) }})
	}
	return parts
}

// copyable keeps a code on one line, however small, because a viewer copies a line break
// where text wraps. ActualText gives the exact spaces to the viewers that honour it.
func (c *canvas) copyable(code string, y float64) {
	text, s := encode(code), annexStyle
	s.size *= min(1, boxWidth/s.width(text))
	c.use(s)
	c.doc.RawWriteStr(fmt.Sprintf("/Span <</ActualText <%x>>> BDC", utf16(code)))
	c.text(boxLeft, y+labelStyle.baseline(), s, text)
	c.doc.RawWriteStr("EMC")
}
