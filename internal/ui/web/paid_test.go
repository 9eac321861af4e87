package web_test

import (
	"strings"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/connector/focusnfe/focustest"
)

const (
	operator = "carrier: {legal_name: Operadora S.A., document: 45.723.174/0001-10}"
	day      = 24 * time.Hour
)

// season is a browser on a server that outlasts a session: days pass, and people come back.
type season struct {
	*browser
	server   *Server
	settings app.Settings
}

// newSeason starts on 1 October 2026, with a month of Acme's in which shop owes R$ 10.00 that cost R$ 1.20.
func newSeason(t *testing.T, settings app.Settings) *season {
	t.Helper()
	tronco, _ := NewAcme(t, Subscription("shop", "pooled"))
	tronco.Now = time.Date(2026, 10, 1, 15, 0, 0, 0, time.UTC)
	tronco.Apply(operator)
	tronco.Import("1,shop,2026-09-03 10:00:00,600," + Mobile)
	tronco.User("admin@example.com", "")
	tronco.User("owner@acme.example", "acme")
	tronco.User("ana@cliente.example", "acme", "--customer", customerDocument)
	tronco.SQL("UPDATE identity.users SET demo = true") // so no one-time code is asked for
	s := &season{server: tronco.Serve(settings), settings: settings}
	s.browser = newBrowser(t, s.server)
	s.logIn("acme", "owner@acme.example")
	s.logIn("admin", "admin@example.com")
	return s
}

// pass starts the server anew, which runs each of its chores at once.
func (s *season) pass(d time.Duration) {
	s.Helper()
	s.server.Stop()
	s.Wait(d)
	s.server = s.Serve(s.settings)
	s.port = s.server.URL[strings.LastIndex(s.server.URL, ":"):]
}

func (s *season) comeBack(host, email string) {
	s.Helper()
	s.open(host, "/login")
	s.fill("E-mail", email, "Password", Password)
	s.enter()
}

// awaits opens a page again until a job has put a text on it.
func (s *season) awaits(host, path, text string) {
	s.Helper()
	s.waitFor(text, func() bool {
		time.Sleep(500 * time.Millisecond)
		s.open(host, path)
		return strings.Contains(s.text(), text)
	})
}

func (s *season) fillAddress() {
	s.Helper()
	s.fill("Street", "Praça da Sé", "Number", "1", "District", "Sé", "CEP", "01001-000", "City", "São Paulo", "State", "SP", "The city's IBGE code", "3550308")
	s.click("Save")
}

func bankStatement(day, amount, memo string) string {
	return `<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>BRL<BANKACCTFROM><BANKID>001<ACCTID>1-9</BANKACCTFROM><BANKTRANLIST>
<STMTTRN><TRNTYPE>CREDIT<DTPOSTED>` + day + `<TRNAMT>` + amount + `<FITID>1<MEMO>` + memo + `</STMTTRN></BANKTRANLIST></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>`
}

func TestFromAClosedMonthToTheTransferInABrowser(t *testing.T) {
	t.Parallel()
	focus := focustest.New(t)
	s := newSeason(t, app.Settings{Providers: app.Providers{FocusURL: focus.URL, FocusToken: focus.Token}})

	s.open("admin", "/carrier/pix")
	s.fill("Key", "45.723.174/0001-10", "Name", "Operadora", "City", "São Paulo")
	s.click("Review", "Confirm", "Monthly close")
	s.sees("No fiscal notes will be issued")
	s.click("Taxes", "New rates")
	s.fill("ICMS", "18", "IBS, state", "0,1", "CBS", "0,9", "Numbers and channels", "0100101", "Plans", "0400101", "Calls", "0300102",
		"One-off charges", "0200101", "Top-ups", "0500102", "Wholesale invoices", "0700101")
	s.click("Review", "Confirm", "Monthly close")
	s.sees("Fiscal notes need your CNPJ and your address")
	s.open("admin", "/carrier/address")
	s.fillAddress()
	s.click("Monthly close")
	s.sees("Some fiscal notes would have to wait")
	s.click("Cliente Ltda.", "Add")
	s.fillAddress()
	s.open("admin", "/months")
	s.click("Acme Ltda.")
	s.Equal(s.ask("location.pathname"), "/resellers/acme/collection")
	s.open("admin", "/resellers/acme/collection/details")
	s.fillAddress()
	s.open("admin", "/months")
	s.sees("Fiscal notes have all that they need")
	s.click("Approve and close", "Confirm", "See the invoices", "INV-000001")
	// The 10th is a Saturday, and the 12th a holiday.
	s.sees("IBS and CBS R$ 0.10", "To be paid R$ 10.10", "540510.10", "13 Oct 2026")
	s.awaits("admin", "/documents/INV-000001", "XML")
	s.Equal([]any{len(focus.Notes()), focus.Notes()[0].Total}, []any{1, 1010})

	s.click("Payments", "Bank statement", "Import a statement")
	s.fill("File", s.File(bankStatement("20261001", "10.10", "PIX RECEBIDO CLIENTE LTDA")))
	s.click("Upload")
	s.sees("New credits: 1")
	s.click("Match")
	s.sees("INV-000001 · Cliente Ltda.", "same amount", "named in the description")
	s.click("Review", "Confirm")
	s.comeBack("acme", "ana@cliente.example")
	s.click("INV-000001")
	s.sees("Paid", "To be paid R$ 0.00", "Issued")

	s.pass(32 * day)
	s.comeBack("admin", "admin@example.com")
	s.click("Monthly close", "Approve and close", "Confirm")
	s.comeBack("acme", "owner@acme.example")
	s.click("Payouts", "September 2026")
	s.sees("The reseller issues one to the carrier for R$ 8.80", "INV-000001")
	send := func(number string) {
		s.open("acme", "/payouts/2026-09")
		s.click("Send the invoice")
		s.fill("Its number", number, "File", s.File("%PDF-1.4 "+number))
		s.click("Upload")
		s.sees("Awaiting the check")
		s.open("admin", "/")
		s.sees("Commission invoices wait to be checked")
		s.open("admin", "/resellers/acme/payouts/2026-09")
		s.click("Check")
	}
	send("41")
	s.fill("Send back", "", "Reason", "Wrong amount")
	s.click("Save")
	s.sees("The last one was sent back: Wrong amount")
	send("42")
	s.fill("Approve", "")
	s.click("Save", "Record the transfer")
	s.fill("Reference", "E123")
	s.click("Review")
	s.sees("R$ 8.80 was paid to Acme Ltda.")
	s.click("Confirm")
	s.open("acme", "/payouts/2026-09")
	s.sees("Transferred", "E123")
}

func TestFromOverdueToAWorkingLineInABrowser(t *testing.T) {
	t.Parallel()
	smtp, mails := MailServer(t)
	s := newSeason(t, app.Settings{SMTPURL: "smtp://" + smtp, MailFrom: "contas@example.com"})
	call := func(number string) string {
		id := s.Clock().String() + number
		defer s.server.As(s.SourceToken("pulse")).End(id, 0)
		return s.server.As(s.SourceToken("pulse")).Authorise(id, "shop", number)
	}
	s.open("acme", "/customers/"+customerDocument+"/edit")
	s.fill("E-mail", "contas@cliente.example")
	s.click("Save", "Settings", "Getting paid", "Edit")
	s.fill("Block calls", "14")
	s.click("Save")
	s.Equal(s.ask("document.activeElement.name"), "dunning.suspend_after_days")
	s.fill("Block calls", "15")
	s.click("Save")
	s.sees("15 days after the notice")
	granted := call(Landline)
	s.Equal(granted, 7200)
	s.Close("2026-09")
	s.Eventually("the mail server's first refusal", func() bool { return s.SQL("SELECT count(*) FROM messages.outbox WHERE problem <> ''") == "1" })

	s.pass(19 * day) // 20 October, a week after the due date
	s.comeBack("acme", "owner@acme.example")
	s.awaits("acme", "/messages?kind=notice&status=sent", "contas@cliente.example")
	s.Contains(<-mails, "INV-000001", "15 dias")
	s.click("Formal notice")
	s.sees("notificação formal", "R$ 10,00", "13/10/2026")

	s.pass(14 * day)
	s.Eventually("the chore", func() bool {
		return s.SQL("SELECT count(*) FROM river.river_job WHERE kind = 'dun' AND state = 'completed'") == "3"
	})
	s.Equal(call(Landline), granted)
	s.pass(2 * day)
	s.comeBack("acme", "ana@cliente.example")
	s.awaits("acme", "/app", "Overdue")
	s.click("INV-000001")
	s.sees("Past due", "and R$ 0.28 of fine and interest today") // 2%, and 23 days of 1% a month
	s.Eventually("the block", func() bool { return call(Landline) == "blocked" })
	s.Equal(call("190") != "blocked", true)

	s.comeBack("admin", "admin@example.com")
	s.open("admin", "/documents?open=overdue")
	s.click("INV-000001", "Record a payment")
	s.fill("Amount", "10,28", "Of which, fine", "0,20", "Of which, interest", "0,08", "Reference", "E1")
	s.click("Review", "Confirm")
	s.sees("To be paid R$ 0.00", "and R$ 0.28 of tax, fine and interest")
	s.Wait(time.Second)
	s.Equal(call(Landline), granted)
	s.awaits("admin", "/messages?kind=unblock&status=sent", "contas@cliente.example")
}
