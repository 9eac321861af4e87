package paper_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/dbtest"
	"tronco/internal/platform/pdf/pdftest"
	"tronco/internal/ui/locale"
	"tronco/internal/ui/paper"
	"tronco/internal/value/calendar"
)

const (
	carrier = `
carrier:
  legal_name: Operadora S.A.
  document: EX.AUR.ORA/0001-16
  pix: {key: pix@operadora.example, name: Operadora, city: Recife}
  address: {street: Rua da Aurora, number: "10", city: Recife, state: PE, postal_code: 50050-000}
taxes:
  - {from: 2026-01-01, icms_pct: 0, pis_pct: 0, cofins_pct: 0, fust_pct: 0, funttel_pct: 0, ibs_state_pct: 1, ibs_city_pct: 0, cbs_pct: 9,
     lines_class: "0100101", plan_class: "0400101", calls_class: "0300102", charges_class: "0200101", top_up_class: "0500102", wholesale_class: "0700101"}`
	settings = `    settings:
      brand: {name: Acme Fone, colour: "#0f766e", support_email: ajuda@acme.example, support_phone: "+551130001234"}
      pix: {key: pix@acme.example, name: Acme, city: Santos}
      address: {street: Rua do Porto, number: "7", city: Santos, state: SP, postal_code: 11010-000}
`
	address = `        addresses: [{kind: main, street: Avenida São João, number: "300", district: Centro, city: São Paulo, state: SP, postal_code: 01035-000}]
`
)

var september = calendar.Date(2026, time.September, 1).Month()

type shop struct{ *Tronco }

// open closes September, in which subscription a has a channel and talks for a hundred minutes: R$ 36,00 at a cost of R$ 18,00.
func open(t *testing.T, more string, edits ...string) shop {
	t.Helper()
	t.Parallel()
	s := shop{New(t)}
	s.Now = time.Date(2026, 10, 5, 12, 0, 0, 0, time.UTC)
	setup := s.Edit(Acme, "    contracts:\n", settings+"    contracts:\n", "        subscriptions:\n", address+"        subscriptions:\n")
	s.Apply(s.Edit(carrier+setup+Subscription("a", "metered", Channels(1))+more, edits...))
	s.Import("1,a,2026-09-02 10:00:00,6000," + Mobile)
	s.Close("2026-09")
	return s
}

func (s shop) printer() paper.Printer { return paper.Printer{DB: s.DB, Actor: Operator, Now: s.Now} }

func (s shop) as(flags ...string) paper.Printer {
	s.Helper()
	actor, err := identity.Authenticate(s.Context(), s.DB, s.Now, s.User(fmt.Sprintf("user%d@example.com", len(flags)), "acme", flags...), "test")
	dbtest.Must(s, err)
	return paper.Printer{DB: s.DB, Actor: actor, Now: s.Now}
}

func (s shop) must(file []byte, err error) []byte {
	s.Helper()
	dbtest.Must(s, err)
	return file
}

func (s shop) print(number string) []byte {
	s.Helper()
	return s.must(s.printer().Document(s.Context(), number, false))
}

// says ends the test unless a file has each part, or lacks one that starts with !.
func (s shop) says(file []byte, parts ...string) {
	s.Helper()
	text := strings.Join(strings.Fields(pdftest.Text(s, file)), " ")
	for _, part := range parts {
		if wanted, lacks := strings.CutPrefix(part, "!"); strings.Contains(text, wanted) == lacks {
			s.Fatalf("want %q of:\n%s", part, text)
		}
	}
}

// code returns the Pix code that a scanner reads, which must be the one that the command line shows.
func (s shop) code(number string, file []byte) string {
	s.Helper()
	code := JSON[collection.Document](s.Tronco, "invoice", "show", number).PixCode
	s.Equal(pdftest.Codes(s, file), []string{code})
	return code
}

func TestAnInvoiceAsksForWhatItsPixCodeDoes(t *testing.T) {
	s := open(t, "")
	file := s.print("inv-000001")
	s.says(file, "Acme Fone", "Fatura INV-000001", "Operadora S.A.", "EX.AUR.ORA/0001-16", "Rua da Aurora, 10", "Cliente Ltda.", "529.982.247-25", "São Paulo/SP, CEP 01035-000",
		"01/10/2026", "13/10/2026", "1 × R$ 12,00", "100 min a R$ 0,24", "Total R$ 36,00 IBS e CBS R$ 3,60 Valor a pagar R$ 39,60",
		"multa de 2% e juros de 1% ao mês", "ajuda@acme.example · (11) 3000-1234", "sem valor fiscal", "!Pago", "!a multa é de")
	s.Contains(s.code("INV-000001", file), "pix@operadora.example", "540539.60")
	s.says(s.must(s.printer().Document(locale.In(s.Context(), locale.English), "INV-000001", false)), "Invoice INV-000001", "Amount payable R$ 39.60")

	s.Pay("a,2026-09,1100,2026-10-04,part")
	s.Now = time.Date(2026, 11, 12, 12, 0, 0, 0, time.UTC)
	file = s.print("INV-000001")
	s.says(file, "Pagamentos e créditos −R$ 11,00 Valor a pagar R$ 28,60", "Em 12/11/2026, a multa é de R$ 0,57 e os juros são de R$ 0,29")
	s.Contains(s.code("INV-000001", file), "540528.60")

	s.Pay("a,2026-09,2860,2026-10-05,rest")
	file = s.print("INV-000001")
	s.says(file, "Pago", "Valor a pagar R$ 0,00", "!Como pagar", "!multa")
	s.Equal(pdftest.Codes(t, file), []string{})
}

func TestAProvidersChargeIsOnTheInvoice(t *testing.T) {
	s := open(t, "")
	const barcode = "46191100000000039601110000000000000000000001"
	s.SQL(`INSERT INTO collection.charges (reseller_id, subscription_id, subject, payable_cents, due_date, status, link, pix_code, boleto_line, barcode)
		VALUES (1, 1, 'INV-000001', 3960, '2026-10-13', 'open', 'https://pay.example/1', 'the-providers-code', '46191.11000 00000.000000', '%s')`, barcode)
	file := s.print("INV-000001")
	s.says(file, "https://pay.example/1", "46191.11000 00000.000000")
	s.Equal(slices.Sorted(slices.Values(pdftest.Codes(t, file))), []string{barcode, "the-providers-code"})
}

func TestAStatementIsTheResellersOwn(t *testing.T) {
	s := open(t, "", "commitment_cents: 0, billing_mode: vc1_invoices", "commitment_cents: 2000, billing_mode: reseller_invoices")
	file := s.print("STM-000001")
	s.says(file, "Demonstrativo STM-000001", "Acme Ltda.", "Rua do Porto, 7", "Valor a pagar R$ 36,00", "!Operadora", "!IBS") //nolint:misspell // Portuguese
	s.Contains(s.code("STM-000001", file), "pix@acme.example", "540536.00")

	file = s.print("INV-000001")
	s.says(file, "Fatura de atacado INV-000001", "R$ 18,00", "R$ 2,00", "Total R$ 20,00 IBS e CBS R$ 2,00 Valor a pagar R$ 22,00", "!Acme Fone")
	s.Contains(s.code("INV-000001", file), "pix@operadora.example", "540522.00")
}

func TestACustomersDocumentHasNoCostWhoeverPrintsIt(t *testing.T) {
	s := open(t, Subscription("b", "pooled", "opening_debts: [{reference: F-1, amount_cents: 400}]"))
	file := s.must(s.printer().Document(s.Context(), "INV-000001", true))
	s.says(file, "02/09/2026 10:00 (11) 99999-1000 Móvel 100:00 100:00 0:00 R$ 24,00", "!Custo", "!18,00", "!R$ 6,00", "!0,12")
	customer := s.as("--customer", "52998224725")
	s.Equal(bytes.Equal(s.must(customer.Document(s.Context(), "INV-000001", true)), file), true)
	s.says(s.must(customer.Document(s.Context(), "INV-000002", true)), "Não houve chamadas em setembro de 2026")
	s.says(s.must(customer.Document(s.Context(), "OPN-000001", true)), "Débito anterior OPN-000001", "Valor a pagar R$ 4,00", "!chamadas")

	customer.Actor.Permissions = []identity.Permission{identity.ReadBilling}
	_, err := customer.Document(s.Context(), "INV-000001", true)
	s.Contains(fmt.Sprint(err), "calls.read")
	customer.Actor.CustomerID++
	_, err = customer.Document(s.Context(), "INV-000001", false)
	s.Equal(err, "there is no such document")
}

func TestALongListingSaysThatItIsCut(t *testing.T) {
	s := open(t, "")
	rows := []string{"2,a,2026-09-30 23:00:00,30,551130009999"}
	for i := range paper.MaxCalls - 1 {
		rows = append(rows, fmt.Sprintf("%d,a,2026-09-10 10:00:00,30,%s", 3+i, Landline))
	}
	s.Import(rows...)
	text := pdftest.Text(t, s.must(s.printer().Document(s.Context(), "INV-000001", true)))
	s.Contains(text, "apenas as primeiras 20.000 chamadas")
	s.Equal([]int{strings.Count(text, "3000-1000"), strings.Count(text, "3000-9999")}, []int{paper.MaxCalls - 1, 0})
}

func TestCorrectionsShowWithoutTheirReasons(t *testing.T) {
	s := open(t, "")
	_, err := billing.GiveCreditNote(s.Context(), s.DB, Operator, s.Now, "INV-000001", 1000, "secret")
	dbtest.Must(t, err)
	s.says(s.print("INV-000001"), "CRN-000001, de 05/10/2026: R$ 11,00", "Valor a pagar R$ 28,60", "!secret")

	_, err = billing.Reissue(s.Context(), s.DB, Operator, s.Now, "INV-000001", "secret")
	dbtest.Must(t, err)
	s.says(s.print("INV-000001"), "Documento substituído", "substituído por INV-000002", "Valor a pagar R$ 0,00", "!Pago", "!Como pagar", "!secret")
	s.says(s.print("INV-000002"), "substitui INV-000001", "100 min", "CRN-000001", "Valor a pagar R$ 28,60")

	_, err = billing.Waive(s.Context(), s.DB, Operator, s.Now, "INV-000002", "secret")
	dbtest.Must(t, err)
	s.says(s.print("INV-000002"), "Documento cancelado", "CRN-000002", "Valor a pagar R$ 0,00", "!Pago", "!Como pagar", "!secret")
}

func TestAWalletAndACreditAddUp(t *testing.T) {
	s := open(t, Subscription("b", "pooled", Prepaid("d", 600)))
	s.says(s.print("INV-000002"), "Total R$ 10,00 Pago com a carteira −R$ 6,00 IBS e CBS R$ 0,40 Valor a pagar R$ 4,40")
	s.Apply("prefixes: [{prefix: '+551199', destination: free, from: 2026-09-01}]")
	s.Now = s.Now.AddDate(0, 1, 0)
	s.Close("2026-10")
	s.says(s.print("INV-000003"), "Nada a pagar", "Total −R$ 12,00 Fica como crédito R$ 12,00 Valor a pagar R$ 0,00")
}

func TestAPayoutHasItsPartsAndItsLines(t *testing.T) {
	s := open(t, Subscription("b", "pooled", Channels(3)), "commitment_cents: 0, billing_mode", "commitment_cents: 4000, billing_mode", "price_cents: 1000,", "price_cents: 1000, channels: 3,")
	s.Pay("a,2026-09,3960,2026-10-04,a", "b,2026-09,1100,2026-10-04,b")
	s.Now = time.Date(2026, 12, 5, 12, 0, 0, 0, time.UTC)
	s.Close("2026-10")
	reseller := s.as()
	dbtest.Must(t, billing.SendCommissionInvoice(s.Context(), s.DB, s.Files(), Operator, "acme", september, "NF-77", files.InMemory("a.pdf", []byte("%PDF-1.4"))))
	dbtest.Must(t, billing.CheckCommissionInvoice(s.Context(), s.DB, Operator, "acme", september, ""))
	dbtest.Must(t, billing.RecordTransfer(s.Context(), s.DB, Operator, s.Now, "acme", september, calendar.DayOf(s.Now), "TED-9"))
	s.says(s.must(reseller.Payout(s.Context(), "acme", september)), "Repasse Setembro de 2026", "Operadora S.A.", "Acme Ltda.", "−R$ 4,00", "Total R$ 6,00",
		"INV-000001 Setembro de 2026 R$ 36,00 R$ 18,00 R$ 18,00", "INV-000002 Setembro de 2026 R$ 10,00 R$ 18,00 −R$ 8,00", "margem de −R$ 8,00", "NF-77", "em 05/12/2026, com a referência TED-9")
	_, err := s.as("--customer", "52998224725").Payout(s.Context(), "acme", september)
	s.Contains(fmt.Sprint(err), "costs.read")

	owed := s.Close("2026-11").Payouts[0].Number
	s.says(s.must(reseller.Payout(s.Context(), "acme", september+1)), "Total −R$ 40,00", "paga a fatura "+owed)
	s.says(s.print(owed), "Fatura de complemento do mínimo", "outubro de 2026", "Valor a pagar R$ 44,00")
}

func TestAnInvoiceForMoneyCollectedHasNoTax(t *testing.T) {
	const first = "      - {from: 2026-09-01, price_version: 2016-01-01, tier: T1, commitment_cents: 0, billing_mode: vc1_invoices}\n"
	later := strings.NewReplacer("2026-09", "2026-10", "vc1_", "reseller_").Replace(first) + strings.Replace(first, "2026-09", "2026-11", 1)
	s := open(t, Subscription("b", "pooled", "payment: prepaid, deposits: [{reference: d, amount_cents: 1000}, {reference: e, amount_cents: 1700, paid_at: 2026-10-04}]"), first, first+later)
	s.Now = s.Now.AddDate(0, 2, 0)
	s.Close("2026-10")
	s.says(s.print(s.Close("2026-11").HeldFunds[0].Number), "Fatura de valores recebidos pela revenda", "Valor a pagar R$ 7,00", "!IBS")
}
