package cli_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/files"
	"tronco/internal/platform/dbtest"
	"tronco/internal/platform/pdf/pdftest"
)

func TestAnInvoiceIsShownAndPrinted(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	tronco.Apply(`carrier: {legal_name: Operadora S.A., document: EX.AUR.ORA/0001-16, pix: {key: pix@operadora.example, name: Operadora, city: Recife}}
taxes:
  - {from: 2026-01-01, icms_pct: 0, pis_pct: 0, cofins_pct: 0, fust_pct: 0, funttel_pct: 0, ibs_state_pct: 1, ibs_city_pct: 0, cbs_pct: 9,
     lines_class: "0100101", plan_class: "0400101", calls_class: "0300102", charges_class: "0200101", top_up_class: "0500102", wholesale_class: "0700101"}` +
		Acme + Subscription("a", "pooled"))
	tronco.Import("1,a,2026-09-02 10:00:00,60," + Mobile)
	tronco.Close("2026-09")
	shown := JSON[map[string]any](tronco, "invoice", "show", "inv-000001")
	tronco.Equal([]any{shown["due_date"], shown["due_cents"], shown["payable_cents"]}, "[2026-10-13 1000 1100]")
	code, _ := shown["pix_code"].(string)
	tronco.Contains(tronco.OK("invoice", "show", "INV-000001"), "Cliente Ltda. (acme/a)", "due on 2026-10-13", "Package", "11,00", "a fine of 0,22", "Pix: "+code)
	tronco.Contains(tronco.OK("payment", "open"), "2026-10-13", "R$ 11,00 is open")

	path := filepath.Join(t.TempDir(), "invoice.pdf")
	printed := func(flags ...string) (file []byte, hasLogo, hasCalls bool) {
		tronco.OK(append([]string{"invoice", "pdf", "INV-000001", "-o", path}, flags...)...)
		file, err := os.ReadFile(path)
		dbtest.Must(t, err)
		return file, bytes.Contains(file, []byte("/Subtype /Image")), strings.Contains(pdftest.Text(t, file), "99999-1000")
	}
	file, hasLogo, hasCalls := printed()
	tronco.Equal([]any{pdftest.Codes(t, file), hasLogo, hasCalls}, []any{[]string{code}, false, false})

	var logo bytes.Buffer
	dbtest.Must(t, png.Encode(&logo, image.NewGray(image.Rect(0, 0, 80, 20))))
	dbtest.Must(t, files.Put(t.Context(), tronco.DB, tronco.Files(), Operator, "acme", files.Logo, files.InMemory("logo.png", logo.Bytes())))
	file, hasLogo, hasCalls = printed("--calls")
	tronco.Equal([]bool{hasLogo, hasCalls}, []bool{true, true})

	tronco.Fails("there is no such document", "invoice", "show", "INV-9")
	tronco.Fails(`"output" not set`, "invoice", "pdf", "INV-000001")
	tronco.Fails("there is no such document", "invoice", "pdf", "INV-9", "-o", path)
	kept, err := os.ReadFile(path)
	tronco.Equal([]any{bytes.Equal(kept, file), err}, "[true <nil>]")
}
