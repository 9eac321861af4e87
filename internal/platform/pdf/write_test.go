package pdf_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tronco/internal/platform/pdf"
	"tronco/internal/platform/pdf/pdftest"
)

const (
	pix     = "00020101021226830014br.gov.bcb.pix2561pix.example.com/qr/v2/cobv/9d36b84fc70b478fb95c12729b90ca255204000053039865802BR5919AURORA  TELECOM (SP)6009SAO PAULO62070503***6304A1B2"
	boleto  = "00190.50095 40144.816069 06809.350314 3 37370000000100"
	barcode = "00193373700000001000500940144816060680935031"
	link    = "https://aurora.example.com/pagar/9d36b84fc70b"
)

func facts(pairs ...string) (all []pdf.Fact) {
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, pdf.Fact{Label: pair[0], Value: pair[1]})
	}
	return all
}

func invoice() pdf.Sheet {
	return pdf.Sheet{
		Brand: pdf.Brand{Name: "Aurora Telecom", Colour: "#3b3fb8"},
		Title: "Fatura", Number: "2026-000123",
		Parties: []pdf.Party{
			{Role: "Emitente", Name: "Aurora Telecomunicações Ltda.", Lines: []string{"CNPJ 11.222.333/0001-81", "Av. Paulista, 1000 · São Paulo, SP"}},
			{Role: "Cliente", Name: "Padaria Pão & Açúcar (Matriz)", Lines: []string{"CNPJ 11.444.777/0001-61", "Rua da Conceição, 12 · Niterói, RJ"}},
		},
		Figures: facts("Período", "Março de 2026", "Emissão", "01/04/2026", "Vencimento", "10/04/2026", "Total a pagar", "R$\u00a01.234,56"),
		Tables: []pdf.Table{{
			Title:   "Serviços",
			Columns: []pdf.Column{{Head: "Descrição", Weight: 4}, {Head: "Quantidade", Weight: 2, Right: true}, {Head: "Valor", Weight: 1.5, Right: true}},
			Rows: []pdf.Row{
				{Cells: []string{"Tronco SIP", "30 × R$\u00a030,00", "R$\u00a0900,00"}, Note: "01/03 → 31/03"},
				{Cells: []string{"Chamadas para móvel, fixo…", "3.845 min", "R$\u00a0384,56"}},
				{Cells: []string{"Desconto", "", "−R$\u00a050,00"}},
			},
			Totals: facts("Subtotal", "R$\u00a01.234,56", "Total", "R$\u00a01.234,56"),
		}},
		Payment: &pdf.Payment{
			Title: "Como pagar", Pix: pdf.Fact{Label: "Pix copia e cola", Value: pix},
			Boleto: pdf.Fact{Label: "Boleto", Value: boleto}, Barcode: barcode, Link: pdf.Fact{Label: "Pela internet", Value: link},
		},
		Notes:  []string{"Após o vencimento, multa de 2% e juros de 1% ao mês."},
		Footer: "Aurora Telecom · Anatel 1331",
		Made:   time.Date(2026, 4, 1, 12, 0, 0, 0, time.UTC),
	}
}

func calls(n int) *pdf.Table {
	t := &pdf.Table{Title: "Chamadas", Columns: []pdf.Column{{Head: "Chamada"}, {Head: "Início"}, {Head: "Destino"}, {Head: "Duração", Right: true}, {Head: "Valor", Right: true}}}
	for i := range n {
		t.Rows = append(t.Rows, pdf.Row{Cells: []string{fmt.Sprintf("call-%06d", i), "12/03/2026 14:05:09", "+55 11 98765-4321", "2:30", "R$\u00a00,25"}})
	}
	return t
}

func disc(side int) image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		if x, y := i%side-side/2, i/side-side/2; x*x+y*y < side*side/4 {
			picture.Set(i%side, i/side, color.NRGBA{0x3b, 0x3f, 0xb8, 0xff})
		}
	}
	return picture
}

func asPNG(tb testing.TB, picture image.Image) []byte {
	tb.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

func write(tb testing.TB, s pdf.Sheet) []byte {
	tb.Helper()
	var file bytes.Buffer
	if err := s.Write(&file); err != nil {
		tb.Error(err)
	}
	return file.Bytes()
}

func pages(t *testing.T, s pdf.Sheet) []string {
	t.Helper()
	return strings.Split(strings.TrimSuffix(pdftest.Text(t, write(t, s)), "\f"), "\f")
}

func wantText(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestAnInvoiceReadsBack(t *testing.T) {
	s := invoice()
	s.Stamp = "Vencida"
	file := write(t, s)
	wantText(t, pdftest.Text(t, file), "Aurora Telecomunicações", "Fatura", "2026-000123", "Vencida", "Pão & Açúcar (Matriz)",
		"R$ 1.234,56", "30 × R$ 30,00", "01/03 → 31/03", "fixo…", "−R$ 50,00", pix, boleto, link, "ao mês.", "· Anatel", "1/1")
	wantText(t, string(file), "/URI ("+link+")")
	if got := pdftest.Codes(t, file); !slices.Equal(slices.Sorted(slices.Values(got)), []string{pix, barcode}) {
		t.Errorf("scanned %q", got)
	}
}

func TestOnlyATitle(t *testing.T) {
	file := write(t, pdf.Sheet{Title: "Extrato"})
	if got := strings.Join(strings.Fields(pdftest.Text(t, file)), " "); got != "Extrato 1/1" {
		t.Errorf("read %q", got)
	}
	if got := pdftest.Codes(t, file); len(got) > 0 {
		t.Errorf("scanned %q", got)
	}
}

func TestOtherCharactersDegrade(t *testing.T) {
	const odd = "Dvořák Jose\u0301 \\)( 漢😀\xff a\x00\u200bb\tc"
	wantText(t, pages(t, pdf.Sheet{Title: odd})[0], "Dvorák José \\)( ??? ab c")
}

func TestAnAnnexRepeatsItsHead(t *testing.T) {
	s := invoice()
	s.Annex = calls(80)
	got := pages(t, s)
	if len(got) != 3 || strings.Contains(got[0], "call-") {
		t.Fatalf("pages: %q", got)
	}
	wantText(t, got[1], "Duração", "Anatel", "2/3")
	wantText(t, got[2], "Duração", "Anatel", "3/3")
	for _, row := range s.Annex.Rows {
		wantText(t, got[1]+got[2], row.Cells[0])
	}
}

func TestPagesBreakAroundThePaymentAndTheTotals(t *testing.T) {
	for rows := 6; rows < 26; rows++ {
		s := invoice()
		s.Tables[0].Rows = calls(rows).Rows
		for _, page := range pages(t, s) {
			if strings.Contains(page, "Como pagar") {
				wantText(t, page, pix, boleto)
			}
			if strings.Contains(page, "Subtotal") {
				wantText(t, page, fmt.Sprintf("call-%06d", rows-1))
			}
		}
	}
}

// pdftotext leaves out what is off the page, so a full count shows that nothing is.
func TestLongTextLosesNothing(t *testing.T) {
	const count = 3000
	for name, set := range map[string]func(*pdf.Sheet, string){
		"brand":  func(s *pdf.Sheet, text string) { s.Brand.Name = text },
		"number": func(s *pdf.Sheet, text string) { s.Number = text },
		"party":  func(s *pdf.Sheet, text string) { s.Parties[1].Name = text },
		"figure": func(s *pdf.Sheet, text string) { s.Figures[3].Value = text },
		"cell":   func(s *pdf.Sheet, text string) { s.Tables[0].Rows[1].Cells[2] = text },
		"total":  func(s *pdf.Sheet, text string) { s.Tables[0].Totals[0].Label = text },
		"note":   func(s *pdf.Sheet, text string) { s.Notes[0] = text },
	} {
		s := invoice()
		set(&s, strings.Repeat("WWWWW ", count/10)+strings.Repeat("W", count/2))
		if got := strings.Count(pdftest.Text(t, write(t, s)), "W"); got != count {
			t.Errorf("%s: %d of %d letters", name, got, count)
		}
	}
}

func TestTheNameStandsInForABadLogo(t *testing.T) {
	good := asPNG(t, disc(300))
	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, disc(300), nil); err != nil {
		t.Fatal(err)
	}
	const webp = "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"
	for name, c := range map[string]struct {
		file  []byte
		drawn bool
	}{
		"png": {good, true}, "jpeg": {photo.Bytes(), true}, "webp": {[]byte(webp), true},
		"cut short": {good[:len(good)/2], false}, "no picture": {[]byte("<svg/>"), false},
		"huge": {asPNG(t, image.NewGray(image.Rect(0, 0, 2500, 2500))), false},
	} {
		file := write(t, pdf.Sheet{Brand: pdf.Brand{Name: "Aurora", Logo: c.file}})
		drawn, named := bytes.Contains(file, []byte("/Subtype /Image")), strings.Contains(pdftest.Text(t, file), "Aurora")
		if drawn != c.drawn || named == c.drawn {
			t.Errorf("%s: drawn %v, named %v", name, drawn, named)
		}
	}
}

func TestACodeThatCannotBeDrawnIsAnError(t *testing.T) {
	for _, p := range []pdf.Payment{{Barcode: "1234"}, {Barcode: barcode[1:] + "x"}, {Pix: pdf.Fact{Value: strings.Repeat(pix, 30)}}} {
		var file bytes.Buffer
		if err := (pdf.Sheet{Payment: &p}).Write(&file); err == nil || file.Len() > 0 {
			t.Errorf("%.60v: error %v, %d bytes", p, err, file.Len())
		}
	}
}

func TestEqualSheetsGiveEqualBytes(t *testing.T) {
	s := invoice()
	s.Brand.Logo, s.Annex = asPNG(t, disc(200)), calls(80)
	files := make([][]byte, 16)
	var writers sync.WaitGroup
	for i := range files {
		writers.Go(func() { files[i] = write(t, s) })
	}
	writers.Wait()
	if different := len(slices.CompactFunc(files, bytes.Equal)); different != 1 {
		t.Errorf("%d different files", different)
	}
	wantText(t, string(files[0]), "/CreationDate (D:20260401120000", "/ModDate (D:20260401120000")
	wantText(t, string(write(t, pdf.Sheet{})), "/CreationDate (D:1970")
}

func BenchmarkInvoice(b *testing.B) {
	s := invoice()
	s.Brand.Logo = asPNG(b, disc(300))
	benchmark(b, s)
}

func BenchmarkAnnex(b *testing.B) { benchmark(b, pdf.Sheet{Annex: calls(100_000)}) }

func benchmark(b *testing.B, s pdf.Sheet) {
	b.Helper()
	b.ReportAllocs()
	for b.Loop() {
		if err := s.Write(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
