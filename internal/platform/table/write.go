package table

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Value is one cell to write. Whatever is not a number stays text in a spreadsheet, and never becomes a formula.
type Value struct {
	Text   string
	Number bool
}

// Writer streams rows, of which the first is the header.
type Writer interface {
	Write(row []Value) error
	// Close ends the table, but does not close what it is written to.
	Close() error
}

type csvWriter struct {
	to    *csv.Writer
	cells []string
}

// NewCSV returns a writer of RFC 4180 text. A text that a spreadsheet would compute gets an apostrophe before it.
func NewCSV(to io.Writer) Writer {
	return &csvWriter{to: csv.NewWriter(bufio.NewWriterSize(to, 64<<10))}
}

func (w *csvWriter) Write(row []Value) error {
	w.cells = w.cells[:0]
	for _, value := range row {
		if start := strings.TrimLeft(value.Text, " "); !value.Number && start != "" && strings.IndexByte("=+-@\t\r\n", start[0]) >= 0 {
			value.Text = "'" + value.Text
		}
		w.cells = append(w.cells, value.Text)
	}
	return w.to.Write(w.cells)
}

func (w *csvWriter) Close() error {
	w.to.Flush()
	return w.to.Error()
}

// SheetRows is the most rows that a spreadsheet takes in a sheet. A longer table goes on in the next, under its header.
const SheetRows = 1 << 20

// xlsxWriter is not excelize, which builds the whole file in memory before it writes a byte.
type xlsxWriter struct {
	archive      *zip.Writer
	sheet        *bufio.Writer // it keeps its first error for Flush
	header       []Value
	sheets, rows int
}

// NewXLSX returns a writer of a workbook.
func NewXLSX(to io.Writer) Writer {
	archive := zip.NewWriter(to)
	archive.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.BestSpeed) })
	return &xlsxWriter{archive: archive}
}

const openXML = "http://schemas.openxmlformats.org/"

func (w *xlsxWriter) Write(row []Value) error {
	if w.sheets == 0 {
		w.header = append(w.header, row...)
		return w.nextSheet()
	}
	if w.rows == SheetRows {
		if err := errors.Join(w.endSheet(), w.nextSheet()); err != nil {
			return err
		}
	}
	return w.put(row)
}

func (w *xlsxWriter) nextSheet() error {
	w.sheets, w.rows = w.sheets+1, 0
	part, err := w.archive.Create(fmt.Sprintf("xl/worksheets/sheet%d.xml", w.sheets))
	if err != nil {
		return err
	}
	w.sheet = bufio.NewWriterSize(part, 64<<10)
	w.text(xml.Header + `<worksheet xmlns="` + openXML + `spreadsheetml/2006/main"><sheetFormatPr defaultColWidth="20" defaultRowHeight="15"/><sheetData>`)
	return w.put(w.header)
}

func (w *xlsxWriter) text(text string) { _, _ = w.sheet.WriteString(text) }

func (w *xlsxWriter) put(row []Value) error {
	w.rows++
	w.text("<row>")
	for _, value := range row {
		if value.Number {
			w.text("<c><v>" + value.Text + "</v></c>")
			continue
		}
		w.text(`<c t="inlineStr"><is><t>`)
		_ = xml.EscapeText(w.sheet, []byte(value.Text))
		w.text("</t></is></c>")
	}
	_, err := w.sheet.WriteString("</row>")
	return err
}

func (w *xlsxWriter) endSheet() error {
	w.text("</sheetData></worksheet>")
	return w.sheet.Flush()
}

func (w *xlsxWriter) Close() error {
	if err := w.endSheet(); err != nil {
		return err
	}
	const (
		kind     = "application/vnd.openxmlformats-officedocument.spreadsheetml."
		relation = openXML + "officeDocument/2006/relationships"
		opening  = `<Relationships xmlns="` + openXML + `package/2006/relationships">`
	)
	var types, sheets, relations string
	for n := 1; n <= w.sheets; n++ {
		types += fmt.Sprintf(`<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="%sworksheet+xml"/>`, n, kind)
		sheets += fmt.Sprintf(`<sheet name="Sheet%d" sheetId="%[1]d" r:id="rId%[1]d"/>`, n)
		relations += fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`, n, relation)
	}
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + openXML + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + kind + `sheet.main+xml"/>` + types + `</Types>`},
		{"_rels/.rels", opening + `<Relationship Id="rId1" Type="` + relation + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook xmlns="` + openXML + `spreadsheetml/2006/main" xmlns:r="` + relation + `"><sheets>` + sheets + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", opening + relations + `</Relationships>`},
	} {
		file, err := w.archive.Create(part[0])
		if err == nil {
			_, err = io.WriteString(file, xml.Header+part[1])
		}
		if err != nil {
			return err
		}
	}
	return w.archive.Close()
}
