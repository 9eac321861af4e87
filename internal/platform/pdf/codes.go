package pdf

import (
	"fmt"
	"image/color"
	"strconv"

	"github.com/boombuler/barcode/twooffive"
	goqr "github.com/piglig/go-qr"
)

const (
	// qrSide includes the quiet zone, and qrInset keeps that clear of the box's corner.
	qrSide  = 44 * mm
	qrInset = 3.0
	// FEBRABAN sets the barcode's digits and size.
	barcodeDigits = 44
	barcodeWidth  = 103 * mm
	barcodeHeight = 13 * mm
)

// qrCode does not use boombuler/barcode's encoder, which takes longer than all the rest of an invoice.
func (c *canvas) qrCode(content string, x, y float64) {
	const quietModules = 4
	code, err := goqr.EncodeText(content, goqr.Medium)
	if err != nil {
		c.doc.SetErrorf("the Pix code: %w", err)
		return
	}
	module := qrSide / float64(code.Size()+2*quietModules)
	c.grid(x+quietModules*module, y+quietModules*module, module, module, code.Size(), code.Size(), code.Module)
}

func (c *canvas) barcode(digits string, x, y float64) {
	code, err := twooffive.Encode(digits, true)
	if err != nil || len(digits) != barcodeDigits {
		c.doc.SetErrorf("the barcode %q is not %d digits", digits, barcodeDigits)
		return
	}
	modules := code.Bounds().Dx()
	c.grid(x, y, barcodeWidth/float64(modules), barcodeHeight, modules, 1, func(column, row int) bool {
		return color.GrayModel.Convert(code.At(column, row)) == color.Gray{}
	})
}

// grid fills the dark cells as one path, so that no seams show between them.
// It counts in cells, because whole numbers are short and exact.
func (c *canvas) grid(x, y, cellWidth, cellHeight float64, columns, rows int, dark func(column, row int) bool) {
	path := fmt.Appendf(nil, "q 0 g %.4f 0 0 %.4f %.2f %.2f cm\n", cellWidth, -cellHeight, x, pageHeight-y)
	for row := range rows {
		for column := 0; column < columns; column++ {
			start := column
			for column < columns && dark(column, row) {
				column++
			}
			if column > start {
				for _, n := range [...]int{start, row, column - start} {
					path = append(strconv.AppendInt(path, int64(n), 10), ' ')
				}
				path = append(path, "1 re\n"...)
			}
		}
	}
	c.doc.RawWriteStr(string(path) + "f Q")
}
