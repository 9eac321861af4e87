package pdf

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"codeberg.org/go-pdf/fpdf"
)

// Write lays the sheet out. It may be called from several goroutines.
// A Pix code or a barcode that cannot be drawn is an error, and then nothing is written.
func (s Sheet) Write(w io.Writer) error {
	footer := block{x: margin, width: contentWidth - 60}.with(smallStyle, s.Footer).atMost(4)
	footerTop := pageHeight - 10*mm - max(tallest(footer), smallStyle.leading())
	c := &canvas{doc: s.newDocument(), accent: brandColour(s.Brand.Colour), bottom: footerTop - sectionGap}

	c.newPage()
	c.brand(s.Brand)
	c.title(s.Title, s.Number, s.Stamp)
	c.parties(s.Parties)
	c.figures(s.Figures)
	for _, t := range s.Tables {
		c.table(t, bodyStyle, 5)
	}
	for i, clause := range s.Clauses {
		c.need(4 * bodyStyle.leading())
		c.flow(fullWidth().with(strongStyle, fmt.Sprintf("%d. %s", i+1, clause.Label)).with(bodyStyle, strings.Split(clause.Value, "\n")...))
		c.y += 8
	}
	if s.Payment != nil {
		c.payment(*s.Payment)
	}
	for _, note := range s.Notes {
		c.flow(fullWidth().with(labelStyle, note))
		c.y += 4
	}
	if s.Annex != nil {
		c.newPage()
		c.table(*s.Annex, annexStyle, 2)
	}
	c.footers(footer, footerTop)
	// Setting up the compressor is much of the work of a short document, and saves it only some ten kilobytes.
	c.doc.SetCompression(c.doc.PageCount() > 2)

	if err := c.doc.Output(w); err != nil {
		return fmt.Errorf("writing a PDF: %w", err)
	}
	return nil
}

func (s Sheet) newDocument() *fpdf.Fpdf {
	made := s.Made.UTC()
	if made.IsZero() {
		// fpdf would read the clock.
		made = time.Unix(0, 0).UTC()
	}
	doc := fpdf.New("P", "pt", "A4", "")
	doc.SetCreationDate(made)
	doc.SetModificationDate(made)
	doc.SetCatalogSort(true)
	doc.SetTitle(utf16(strings.TrimSpace(s.Title+" "+s.Number)), false)
	doc.SetAutoPageBreak(false, 0)
	doc.SetDrawColor(hairline.r, hairline.g, hairline.b)
	doc.SetLineWidth(0.6)
	return doc
}

func (c *canvas) brand(b Brand) {
	if logo := preparedLogo(b.Logo); logo != nil {
		c.logo(logo)
	} else if b.Name != "" {
		c.flow(fullWidth().with(brandStyle.in(c.accent), b.Name))
	} else {
		return
	}
	c.y += 14
}

func (c *canvas) title(title, number, stamp string) {
	const padding = 9
	heading := fullWidth()
	stampStyle := strongStyle.in(c.accent)
	label := block{width: contentWidth / 3}.with(stampStyle, stamp).atMost(1)
	c.need(2 * titleStyle.leading())
	top := c.y
	if len(label.lines) > 0 {
		width := stampStyle.width(label.lines[0].text) + 2*padding
		c.fillWith(c.accent.pale())
		c.doc.RoundedRect(rightEdge-width, top+4, width, stampStyle.leading()+7, 4, "1234", "F")
		label.x = rightEdge - width + padding
		c.place(label, top+7.5)
		heading.width -= width + gutter
	}
	titleWidth := titleStyle.width(encode(title + " "))
	if title != "" && titleWidth+numberStyle.width(encode(number)) < heading.width && !strings.Contains(title+number, "\n") {
		c.text(margin+titleWidth, top+titleStyle.baseline(), numberStyle, encode(number))
		number = ""
	}
	heading = heading.with(titleStyle, title).with(numberStyle, number)
	c.flow(heading)
	if stamp != "" && tallest(heading) < titleStyle.leading() {
		c.y = top + titleStyle.leading()
	}
	c.y += 12
}

func (c *canvas) parties(parties []Party) {
	for row := range slices.Chunk(parties, 2) {
		blocks := columns(make([]Column, 2), 2*gutter)
		for i, p := range row {
			blocks[i] = blocks[i].with(labelStyle, p.Role).with(strongStyle, p.Name).with(quietStyle, p.Lines...)
		}
		c.flow(blocks...)
		c.y += sectionGap
	}
}

func (c *canvas) figures(figures []Fact) {
	const perRow, padding = 4, 10
	for start := 0; start < len(figures); start += perRow {
		row := figures[start:min(start+perRow, len(figures))]
		largest := len(figures) - 1 - start
		shares := slices.Repeat([]Column{{Weight: 1}}, len(row))
		if largest < perRow {
			shares[largest] = Column{Weight: 1.5, Right: largest > 0}
		}
		blocks := columns(shares, gutter)
		for i, f := range row {
			value := headingStyle
			if i == largest {
				value = largestStyle.in(c.accent)
			}
			blocks[i] = blocks[i].with(labelStyle, f.Label).with(value, f.Value)
		}
		c.keepTogether(tallest(blocks...) + 2*padding)
		c.rule(margin)
		c.y += padding
		c.flow(blocks...)
		c.y += padding
	}
	if len(figures) > 0 {
		c.y += padding
	}
}

// footers come last, when the count of pages is known.
func (c *canvas) footers(footer block, top float64) {
	pages := c.doc.PageCount()
	for page := 1; page <= pages; page++ {
		c.doc.SetPage(page)
		c.pen = style{}
		c.place(footer, top)
		c.place(block{x: margin, width: contentWidth, right: true}.with(smallStyle, fmt.Sprintf("%d/%d", page, pages)), top)
	}
}
