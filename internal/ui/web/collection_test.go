package web_test

import (
	"net/url"
	"strings"
	"testing"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
)

// closedSeptember has two invoices of R$ 10.00 and R$ 30.00, and a wallet.
func closedSeptember(t *testing.T, changes ...string) (tronco *Tronco, server *Server, admin Client) {
	t.Helper()
	tronco = New(t)
	tronco.Apply(tronco.Edit(Acme, changes...) + Subscription("a", "pooled") + Subscription("b", "committed") + Subscription("p", "metered", "payment: prepaid"))
	tronco.Apply(operator + "\nresellers: [{slug: acme, customers: [{document: " + customerDocument + ", email: contas@cliente.example}]}]")
	tronco.Close("2026-09")
	server = tronco.Serve(app.Settings{})
	return tronco, server, server.Portal("admin@example.com", "")
}

func TestFinanceCorrectsADocumentAndTheCustomerSeesNoReason(t *testing.T) {
	t.Parallel()
	_, server, admin := closedSeptember(t)
	admin.Open("/documents/INV-000002/credit").Send("amount_cents", "31", "reason", "An outage").Says(422)
	admin.Open("/documents/INV-000002/credit").Send("amount_cents", "5", "reason", "An outage").Shows("afterwards R$ 25.00", "reseller's margin").Confirm().Shows("CRN-000001")
	admin.Open("/documents/INV-000002/pay").Send("amount_cents", "10", "reference", "E1").Confirm().Shows("To be paid R$ 15.00")
	fresh := admin.Open("/documents/INV-000002/cancel").Send("reason", "A wrong name").Shows("12 Jul 2027").Confirm().Shows("INV-000004", "To be paid R$ 15.00", "E1")
	fresh.Follow("INV-000002").Shows("Reissued", "A wrong name").Hides("Record a payment").Follow("See INV-000004")

	admin.Open("/receipts").Follow("Take back").Send("reason", "It bounced").Shows("as if R$ 10.00").Confirm().Shows("Taken back")
	admin.Open("/documents/INV-000004").Shows("To be paid R$ 25.00")
	admin.Open("/documents/INV-000004/cancel").Send("how", "waive", "reason", "A courtesy").Confirm().Shows("Cancelled", "To be paid R$ 0.00")

	ana := server.Portal("ana@cliente.example", "acme", "--customer", customerDocument)
	ana.Open("/app/documents/INV-000004").Shows("Cancelled", "CRN-000002").Hides("An outage", "It bounced", "A courtesy")
	server.Portal("owner@acme.example", "acme").Open("/documents/INV-000001/credit").Send("amount_cents", "1", "reason", "Mine").Says(403)
}

func TestAResellerCollectsWithItsOwnKey(t *testing.T) {
	t.Parallel()
	tronco, server, admin := closedSeptember(t, "vc1_invoices", "reseller_invoices")
	admin.Open("/carrier/pix").Send("pix.key", "carrier@example.com", "pix.name", "Operadora", "pix.city", "Recife").Confirm()
	owner, ana := server.Portal("owner@acme.example", "acme"), server.Portal("ana@cliente.example", "acme", "--customer", customerDocument)
	ana.Open("/app/documents/STM-000001").Shows().Hides("How to pay")
	ana.Open("/app").Follow("Top up").Send("amount_cents", "50").Says(409, "no way to pay")

	owner.Open("/collection/pix").Send("pix.key", "not a key", "pix.name", "Acme", "pix.city", "Natal").Says(422)
	owner.Open("/collection/pix").Send("pix.key", "pix@acme.example", "pix.name", "Acme", "pix.city", "Natal").Confirm()
	ana.Open("/app/documents/STM-000001").Shows("pix@acme.example", "540510.00").Hides("carrier@example.com")
	topUp := ana.Open("/app").Follow("Top up").Send("amount_cents", "50").Shows("pix@acme.example", "540550.00")

	statement := bankStatement("20270615", "50.00", "PIX CLIENTE LTDA") + "\n"
	owner.Open("/bank/import").Send("file", "not a statement").Says(422, "OFX")
	owner.Open("/bank/import").Send("file", statement).Shows("New credits: 1")
	owner.Open("/bank/import").Send("file", statement).Shows("New credits: 0. Already imported: 1")
	admin.Open("/bank").Shows("No entries here")
	owner.Post("/bank/sure", nil).Shows("TOP-", "same amount").Confirm().Shows("No entries here")
	ana.Open(topUp.Path).Shows("To be paid R$ 0.00").Hides("How to pay")
	tronco.Equal(tronco.SQL("SELECT balance_micros FROM billing.credit_wallets"), 50_000_000)

	owner.Open("/documents/STM-000001/pay").Send("amount_cents", "10,50", "fine_cents", "0,20", "interest_cents", "0,30", "reference", "E1").Confirm()
	tronco.Contains(owner.Open("/receipts?format=csv").Body, "STM-000001,10.00,0.00,0.20,0.30,0.00,E1")
}

func TestAResellerWordsItsMessagesAndARecipientOptsOut(t *testing.T) {
	t.Parallel()
	tronco, server, _ := closedSeptember(t)
	owner := server.Portal("owner@acme.example", "acme")
	editor := owner.Open("/templates/invoice").Shows("INV-000123")
	editor.Send("subject", "Conta {number} da {brand}", "_live", "yes").Shows("Conta INV-000123 da Acme Ltda.")
	editor.Send("body", "{cost}").Says(422, "{cost}")
	owner.Open("/templates/notice").Send("body", "Pague.").Says(422, "{consequence}")
	editor.Send("subject", "Conta {number}").Shows("Conta {number}", "Your own")
	owner.Open("/templates/invoice").Send("reset", "yes").Shows().Hides("Your own")

	tronco.Eventually("the notices", func() bool { return strings.Contains(owner.Open("/messages?kind=notice").Text(), "INV-000001") })
	owner.Open("/messages?kind=notice").Follow("Formal notice").Follow("Mark as delivered").Send().Shows("Sent", "owner@acme.example")

	link := "/unsubscribe/" + tronco.SQL("SELECT public_id FROM messages.outbox LIMIT 1")
	asked := server.At("acme").Open(link)
	owner.Open("/opt-outs").Shows("Nobody has opted out")
	server.At("admin").Post(link, url.Values{}).Says(404)
	asked.Send().Shows()
	owner.Open("/opt-outs").Shows("contas@cliente.example").Follow("Remove").Send().Shows("Nobody has opted out")
}

func TestReportsAndTheirExports(t *testing.T) {
	t.Parallel()
	tronco, _, admin := closedSeptember(t)
	admin.Open("/documents/INV-000002/credit").Send("amount_cents", "5", "reason", "An outage").Confirm()
	admin.Open("/reports").Shows("September 2026 acme committed R$ 25.00 R$ 0.00 R$ 25.00", "September 2026 · R$ 35.00")
	tronco.Contains(admin.Open("/reports?format=csv").Body, "2026-09,acme,pooled,10.00,0.00,10.00")
	tronco.Contains(admin.Open("/reports/receivables?format=csv").Body, "acme,Carrier,0.00,0.00,0.00,0.00,35.00,35.00")
	admin.Open("/reports/receivables").Follow("See the overdue invoices").Shows("INV-000001", "INV-000002").Hides("INV-000003")
	tronco.Contains(admin.Open("/documents/INV-000001").Follow("PDF").Body, "%PDF")
}

func TestReceivablesNameWhoOwesOnNoInvoice(t *testing.T) {
	t.Parallel()
	tronco, server, admin := closedSeptember(t)
	api := server.As(tronco.User("finance@example.com", ""))
	admin.Open("/reports/receivables").Hides("Owed on no invoice")
	api.Do("POST /documents/INV-000001/payments", `{"reference": "card", "amount_cents": 1700, "paid_at": "2026-10-01"}`).Is(200)
	api.Do("POST /resellers/acme/subscriptions/a/refunds", `{"amount_cents": 700, "reason": "paid too much"}`).Is(200)
	api.Do("POST /resellers/acme/reversals", `{"reference": "card", "amount_cents": 700, "reason": "chargeback"}`).Is(204)
	admin.Open("/reports/receivables").Shows("Owed on no invoice", "Cliente Ltda.", "R$ 7.00", "R$ 37.00")
}

func TestASureMatchIsFoundBehindManyThatAreNot(t *testing.T) {
	t.Parallel()
	tronco, _, admin := closedSeptember(t)
	tronco.SQL(`INSERT INTO collection.bank_entries (reseller_id, fingerprint, day, amount_cents, memo)
		SELECT 0, n, '2026-10-01', 3000, CASE n WHEN 1 THEN 'PIX INV000002' ELSE 'TED' END FROM generate_series(1, 300) n`)
	admin.Open("/bank/sure").Send().Shows("PIX INV000002").Confirm()
	tronco.Equal(tronco.SQL("SELECT payable_cents FROM billing.documents WHERE number = 'INV-000002'"), "0")
}
