// Package pdf lays out a business document on A4. All of its text comes already worded.
package pdf

import "time"

// Sheet is a document. Whatever is empty is left out.
type Sheet struct {
	Brand Brand
	// Title is such as "Fatura", and Number stands beside it.
	Title, Number string
	// Stamp is such as "Paga" or "Cancelada".
	Stamp   string
	Parties []Party
	// Figures are the few that a reader looks for first. The last is the largest.
	Figures []Fact
	Tables  []Table
	// Clauses are numbered paragraphs under their headings.
	Clauses []Fact
	Payment *Payment
	Notes   []string
	// Annex starts on a new page, and may have a hundred thousand rows.
	Annex *Table
	// Footer is on every page, beside its number.
	Footer string
	// Made is the file's date, so that the same sheet always gives the same bytes.
	Made time.Time
}

// Brand is whose document it is.
type Brand struct {
	Name string
	// Colour is #rrggbb, and dark enough for text on white.
	Colour string
	// Logo is a PNG, a JPEG or a WebP. With none, or one that cannot be read, the name stands in its place.
	Logo []byte
}

// Party is an issuer or a payer.
type Party struct {
	Role, Name string
	Lines      []string
}

// Fact is a value under its label.
type Fact struct{ Label, Value string }

// Table has its head again on each page.
type Table struct {
	Title   string
	Columns []Column
	Rows    []Row
	// Totals are under the rows, on the right. The last is in bold.
	Totals []Fact
}

// Column takes a share of the width in proportion to its Weight.
type Column struct {
	Head   string
	Weight float64
	Right  bool
}

// Row has a cell for each column, and a smaller line under the first.
type Row struct {
	Cells []string
	Note  string
}

// Payment says how to pay. It is never split between pages.
type Payment struct {
	Title string
	// Pix is shown as a QR code, and as text that can be copied.
	Pix Fact
	// Boleto is the linha digitável, and Barcode its 44 digits, drawn as interleaved 2 of 5.
	Boleto  Fact
	Barcode string
	// Link is a web address.
	Link Fact
}
