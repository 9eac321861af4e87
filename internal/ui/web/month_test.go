package web_test

import (
	"bytes"
	"image"
	"image/png"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/pquerna/otp/totp"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
)

func picture(width, height int) string {
	var file bytes.Buffer
	must(0, png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))))
	return file.String()
}

func TestAWholeMonthInABrowser(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	tronco.User("admin@example.com", "") // the one command that an installation needs
	smtp, mails := MailServer(t)
	b := newBrowser(t, tronco.Serve(app.Settings{SMTPURL: "smtp://" + smtp, MailFrom: "contas@example.com"}))
	invitation := func() string { return regexp.MustCompile(`http://\S+/password#\w+`).FindString(<-mails) }

	b.logIn("admin", "admin@example.com")
	b.fill("Password", Password)
	b.enter()
	secret := b.ask(`document.querySelector(".copyable code").innerText`)
	b.fill("One-time code", must(totp.GenerateCode(secret, tronco.Clock())))
	b.enter()
	b.click("Log out")
	tronco.Wait(time.Minute)
	b.fill("E-mail", "admin@example.com", "Password", Password)
	b.enter()
	b.fill("One-time code", must(totp.GenerateCode(secret, tronco.Clock())))
	b.enter()

	b.sees("Name your company", "Publish your prices")
	b.click("Start")
	b.fill("Legal name", "Operadora S.A.", "CNPJ", "11444777000161")
	b.click("Save", "Price book", "New draft")
	b.fill("In force from", "2027-01-01", "Tier", "T1", "Number, a month", "3", "Channel, a month", "R$ 6", "Landline, a minute", "0,06", "Mobile, a minute", "0.12")
	b.click("Save the draft", "Publish", "Confirm")
	b.sees("The prices are published.", "Current")

	b.click("Sources", "New source")
	b.fill("Name", "pulse")
	b.click("Save", "Resellers", "New reseller")
	b.fill("Legal name", "Acme Ltda.", "CNPJ", "11.222.333/0001-80", "Short name", "acme", "Owner's e-mail", "dona@acme.example", "From", "2027-05-01", "Monthly minimum", "1.234,56")
	b.click("Review")
	b.Equal(b.ask("document.activeElement.name"), "document")
	b.fill("CNPJ", " 11.222.333/0001-81 ")
	b.click("Review")
	b.sees("Nothing has changed yet", "R$ 1,234.56")
	b.click("Confirm")

	b.choosePassword(invitation())
	b.sees("Acme Ltda.", "Entrar")
	b.logIn("acme", "dona@acme.example")
	b.click("Start")
	b.fill("Name", "Fala Acme", "Main colour", "#ffe100", "Support phone", "(11) 3000-0000")
	b.click("Save", "Upload")
	b.fill("File", tronco.File(picture(120, 40)))
	b.click("Upload")
	b.Equal(b.ask(`document.querySelector(".mark img").naturalWidth`), "120")
	b.Equal(b.ask(`(style => [style.backgroundColor, style.color])(getComputedStyle(document.body.appendChild(Object.assign(document.createElement("a"), {className: "button primary"}))))`),
		"rgb(255, 225, 0),rgb(0, 0, 0)")

	b.click("Sell prices", "Set your sell prices")
	b.fill("Markup", "100", "Mobile, a minute", "0,10")
	b.sees("Below cost")
	b.fill("Mobile, a minute", "0,24")
	b.click("Save", "Plans", "New plan")
	b.fill("Name", "Loja", "Monthly price", "49,90", "Numbers", "1", "Channels", "2", "Minutes a month", "10")
	b.sees("The customer pays R$ 49.90", "Margin R$ 33.70") // a number, two channels and ten minutes to mobiles cost R$ 16,20
	b.click("Save", "Customers", "New customer")
	b.fill("Legal name", "Padaria <b>Pão</b>", "CPF or CNPJ", "529.982.247-25")
	b.click("Save", "New subscription")
	b.fill("Loja · R$\u00a049.90", "", "From", "2027-05-01", "Code", "padaria", "Activation fee", "R$ 10", "SIP account", "7500001", "Number", "+55 (11) 3000-0001", "Channels", "3")
	b.click("Review")
	b.sees("That month, pro rata R$ 71.90", "The month after R$ 61.90")
	b.click("Confirm", "Padaria <b>Pão</b>", "Invite someone")
	b.fill("E-mail", "ana@padaria.example", "Administrator", "")
	b.click("Invite")

	b.open("admin", "/")
	b.click("Upload calls")
	// Unanswered calls make the file large enough to be sent with a progress bar.
	calls := strings.Repeat("9,7500001,2027-05-02 09:00:00,0,"+Landline+"\n", 50_000)
	b.fill("File", tronco.Calls(calls+"1,7500001,2027-05-03 10:00:00,600,"+Landline, "2,7500001,2027-05-04 10:00:00,120,"+Mobile, "3,7500002,2027-05-05 10:00:00,60,"+Landline))
	b.click("Upload")
	b.sees("50,003 rows were read", "1 call is held")
	b.click("Fix", "Assign to a subscription")
	b.fill("Padaria <b>Pão</b>", "")
	b.click("Review")
	b.sees("1 held call will be rated", "R$ 0.12 more")
	b.click("Confirm")
	b.sees("No calls are held")

	b.click("Monthly close")
	b.sees("Review of May 2027", "days have no calls", "No calls are held", "No leakage")
	b.click("Approve and close")
	b.sees("Invoices and statements R$ 72.50")
	b.Equal(tronco.SQL("SELECT count(*) FROM billing.documents"), 0)
	b.click("Confirm")
	b.sees("May 2027 is closed")

	b.open("admin", "/")
	b.do(chromedp.KeyEvent("/(11) 3000-0001"))
	b.enter()
	b.Equal(b.ask("location.pathname"), "/resellers/acme/subscriptions/padaria")

	b.choosePassword(invitation())
	b.do(chromedp.EmulateViewport(390, 844))
	b.logIn("cliente", "ana@padaria.example")
	b.sees("Minutes left")
	b.click("Português", "INV-000001")
	b.sees("Padaria <b>Pão</b>", "529.982.247-25", "R$ 49,90", "R$ 12,00", "R$ 0,12", "R$ 0,48", "R$ 10,00", "R$ 72,50", "01/05/2027", "(11) 3000-0000")
	b.Equal(b.ask("[location.hostname, document.title, document.documentElement.scrollWidth]"), "acme.localhost,Fatura · INV-000001 · Fala Acme,390")
}
