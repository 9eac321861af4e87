package pdf

import "slices"

// columns shares the width out into empty blocks. A column with no weight counts as 1.
func columns(shares []Column, gap float64) []block {
	weightOf := func(c Column) float64 {
		if c.Weight > 0 {
			return c.Weight
		}
		return 1
	}
	total := 0.0
	for _, share := range shares {
		total += weightOf(share)
	}
	blocks, x := make([]block, len(shares)), margin
	for i, share := range shares {
		width := (contentWidth - gap*float64(len(shares)-1)) * weightOf(share) / total
		blocks[i] = block{x: x, width: width, right: share.Right}
		x += width + gap
	}
	return blocks
}

func (c *canvas) table(t Table, text style, padding float64) {
	empty := columns(t.Columns, 8)
	head := slices.Clone(empty)
	for i, column := range t.Columns {
		head[i] = head[i].with(labelStyle, column.Head).atMost(4)
	}
	drawHead := func() {
		if height := tallest(head...); height > 0 {
			for _, b := range head {
				c.place(b, c.y)
			}
			c.y += height + 4
			c.rule(margin)
			c.y += padding
		}
	}
	totals, totalsHeight := totalRows(t.Totals)
	// room is what a row needs on its page. The last takes the totals along, so that they do not stand alone.
	room := func(i int, cells []block) float64 {
		height := tallest(cells...) + padding
		if i == len(t.Rows)-1 && height+padding+totalsHeight < pageHeight/3 {
			height += padding + totalsHeight
		}
		return height
	}

	title := fullWidth().with(headingStyle, t.Title)
	opening := tallest(title) + tallest(head...) + 10 + padding
	if len(t.Rows) > 0 {
		opening += room(0, t.Rows[0].cells(empty, text))
	}
	c.keepTogether(opening)
	if t.Title != "" {
		c.flow(title)
		c.y += 6
	}
	c.need(tallest(head...))
	drawHead()

	c.pageHead = drawHead
	for i, row := range t.Rows {
		cells := row.cells(empty, text)
		c.keepTogether(room(i, cells))
		c.flow(cells...)
		c.y += padding
		c.rule(margin)
		c.y += padding
	}
	c.pageHead = nil

	c.keepTogether(totalsHeight)
	for _, total := range totals {
		c.y += totalGap
		c.flow(total...)
	}
	c.y += sectionGap
}

func (r Row) cells(empty []block, text style) []block {
	cells := slices.Clone(empty)
	for i := range min(len(cells), len(r.Cells)) {
		cells[i] = cells[i].with(text, r.Cells[i])
	}
	if len(cells) > 0 {
		cells[0] = cells[0].with(smallStyle, r.Note)
	}
	return cells
}

const totalGap = 3

func totalRows(totals []Fact) (rows [][]block, height float64) {
	const left, valueWidth = pageWidth/2 + gutter, 100
	for i, total := range totals {
		label, value := quietStyle, bodyStyle
		if i == len(totals)-1 {
			label, value = strongStyle, strongStyle
		}
		row := []block{
			block{x: left, width: rightEdge - left - valueWidth - gutter}.with(label, total.Label),
			block{x: rightEdge - valueWidth, width: valueWidth, right: true}.with(value, total.Value),
		}
		rows, height = append(rows, row), height+tallest(row...)+totalGap
	}
	return rows, height
}
