// Package paper words invoices, statements and payouts as PDFs, in the language of its context.
// The pages that show the same things take their words from here.
package paper

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/pdf"
	"tronco/internal/ui/locale"
)

type text = locale.Text

// Printer makes PDFs of what an actor may see.
type Printer struct {
	DB *database.DB
	// Files has the logos. With none, the brand's name stands in their place.
	Files files.Store
	Actor identity.Actor
	Now   time.Time
}

// print gives a sheet what all have, and lays it out.
func (p Printer) print(ctx context.Context, sheet pdf.Sheet, parties billing.Parties) ([]byte, error) {
	logo, err := p.logo(ctx, parties.Logo)
	if err != nil {
		return nil, fmt.Errorf("reading the logo of %s: %w", parties.Brand.Name, err)
	}
	w, brand := writerOf(ctx), parties.Brand
	sheet.Brand, sheet.Made = pdf.Brand{Name: brand.Name, Logo: logo}, p.Now
	if brand.Colour != "" {
		sheet.Brand.Colour = string(brand.Colour.AsText())
	}
	footer := locale.List{brand.Name, sheet.Title + " " + sheet.Number, text("Not a fiscal document")}
	sheet.Footer = w.Say(footer)
	if contacts := w.Say(locale.List{brand.SupportEmail, locale.Phone(brand.SupportPhone), brand.SupportURL}); contacts != "" {
		sheet.Footer += "\n" + w.Say(text("Support: %s").With(contacts))
	}
	var file bytes.Buffer
	if err := sheet.Write(&file); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

func (p Printer) logo(ctx context.Context, id string) ([]byte, error) {
	if p.Files == nil || id == "" {
		return nil, nil
	}
	_, content, err := files.OpenFound(ctx, p.DB, p.Files, id)
	if err != nil {
		return nil, err
	}
	logo, err := io.ReadAll(content)
	return logo, errors.Join(err, content.Close())
}

// writer words the pieces of a sheet.
type writer struct{ locale.Language }

func writerOf(ctx context.Context) writer { return writer{locale.Of(ctx)} }

// all says each value, and leaves out those that are empty.
func (w writer) all(values ...any) []string {
	return slices.DeleteFunc(w.row(values...).Cells, func(said string) bool { return said == "" })
}

func (w writer) row(values ...any) pdf.Row {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = w.Say(value)
	}
	return pdf.Row{Cells: cells}
}

func (w writer) fact(label text, value any) pdf.Fact {
	return pdf.Fact{Label: w.Say(label), Value: w.Say(value)}
}

func (w writer) left(head text, weight float64) pdf.Column {
	return pdf.Column{Head: w.Say(head), Weight: weight}
}

func (w writer) right(head text, weight float64) pdf.Column {
	return pdf.Column{Head: w.Say(head), Weight: weight, Right: true}
}

func (w writer) party(role text, c billing.Company, more ...any) pdf.Party {
	var document any
	if c.Document != "" {
		document = text("CPF or CNPJ: %s").With(c.Document)
	}
	return pdf.Party{Role: w.Say(role), Name: c.Name, Lines: slices.Concat(w.all(document), c.Address.Lines(), w.all(more...))}
}

func (w writer) parts(parts []Part, totals ...pdf.Fact) pdf.Table {
	table := pdf.Table{Columns: []pdf.Column{w.left("Item", 4), w.right("Amount", 1)}, Totals: totals}
	for _, part := range parts {
		row := w.row(part.Label, part.Amount)
		row.Note = w.Say(part.Note)
		table.Rows = append(table.Rows, row)
	}
	return table
}

// AsFile returns a PDF as a download with a name.
func AsFile(name string, printed []byte) (files.File, io.ReadCloser) {
	return files.File{Name: name + ".pdf", ContentType: "application/pdf", Size: int64(len(printed))}, io.NopCloser(bytes.NewReader(printed))
}
