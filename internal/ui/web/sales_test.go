package web_test

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/domain/numbers"
)

const officePlan = `resellers: [{slug: acme, plans: [{code: office, name: Office, kind: package, tier: T1, price_cents: 5000, dids: 1, channels: 2,
  franchise_minutes: {landline: 100, mobile: 50}, trial: {days: 3, minutes: 20}}]}]`

var mailedCode = regexp.MustCompile(`(?m)^\d{6}$`)

// copied returns the text of the nth thing that the page offers to copy.
func (b *browser) copied(n int) string {
	return b.ask(`document.querySelectorAll("[data-copy]")[%d].dataset.copy`, n)
}

func (b *browser) fitsAPhone() {
	b.Helper()
	b.Equal(b.ask("document.documentElement.scrollWidth <= innerWidth"), "true")
}

func TestInABrowserALeadBecomesATrunkWhoseFirstInvoiceIsItsQuote(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("old", "metered"))
	tronco.Now = time.Date(2026, 9, 30, 15, 0, 0, 0, time.UTC)
	tronco.Apply(operator + "\n" + officePlan)
	tronco.User("seller@acme.example", "acme", "--role", "reseller_seller")
	smtp, mails := MailServer(t)
	settings := app.Settings{SMTPURL: "smtp://" + smtp, MailFrom: "contas@tel.example"}
	server, pulse := tronco.ServeWithSwitch(settings)
	must(numbers.Import(t.Context(), tronco.DB, Operator, []numbers.Block{{Span: numbers.Span{First: "+551340000001", Last: "+551340000009"}}}))
	b := newBrowser(t, server)

	b.logIn("acme", "seller@acme.example")
	b.click("Sales", "New lead")
	b.fill("Name", "Padaria Sol", "Contact", "Ana Sol", "E-mail", "ana@sol.example")
	b.click("Save", "Build the proposal")
	b.fill("Plan", "office", "Channels", "3", "Numbers", "2", "Area code", "13", "Offer the plan's free trial", "",
		"Minutes called to landlines", "130", "Minutes called to mobiles", "70", "Activation fee", "25")
	// 50.00, a number at 6.00, a channel at 12.00, 30 minutes at 0.12, 20 at 0.24, and the fee.
	const quote = "R$ 101.40"
	b.sees("R$ 76.40", quote)
	b.Equal(strings.Contains(b.text(), "Margin"), false)
	b.click("Save", "Send", "Send")
	pin, link := b.copied(0), b.copied(1)
	path := must(url.Parse(link)).Path
	b.click("Done", "Log out")

	b.do(chromedp.EmulateViewport(375, 720))
	b.open("acme", path)
	b.fill("PIN", string('0'+(pin[0]-'0'+1)%10)+pin[1:])
	b.enter()
	b.sees("The PIN is wrong")
	b.Equal(strings.Contains(b.text(), "Padaria"), false)
	b.fill("PIN", pin)
	b.enter()
	b.sees("Acme Ltda.", "Proposal for Padaria Sol", quote, "(13) 4000-0001")
	b.fitsAPhone()
	b.click("Try it")
	b.fill("CPF or CNPJ", "11.444.777/0001-61", "Street", "Rua Um", "CEP", "11010-000", "City", "Santos", "State", "SP", "CPF", "111.444.777-35")
	b.fitsAPhone()
	b.click("Continue", "Try it first", "Start the trial")
	b.sees("On trial")
	b.fitsAPhone()
	account := tronco.SQL("SELECT accountcode FROM sales.trials")
	tronco.Eventually("the trial's subscriber", func() bool {
		return tronco.SQL("SELECT status FROM provisioning.subscribers WHERE accountcode = '%s'", account) == "done"
	})
	b.click("Get the SIP password", "Show a new password")
	password := b.copied(2)
	tronco.Equal(pulse.Subscriber(account)["password"], password)
	tronco.Import(fmt.Sprintf("1,%s,2026-09-30 11:00:00,300,%s", account, Mobile))

	b.click("Done", "Sign", "Send the code")
	var code string
	tronco.Eventually("the code", func() bool {
		select {
		case mail := <-mails:
			code = mailedCode.FindString(mail)
		case <-time.After(3 * time.Second):
			tronco.Wait(time.Minute) // the mail server turns its first connection away
		}
		return code != ""
	})
	b.fill("Code", code)
	b.enter()
	b.sees("It is signed, and is in force from 1 Oct 2026")

	tronco.Wait(day)
	tronco.Eventually("the trunk", func() bool { return pulse.Subscriber(account)["callLimit"] == "3" && len(pulse.DIDs(account)) == 2 })
	tronco.Equal(pulse.Subscriber(account)["password"], password)
	tronco.Wait(31 * day)
	tronco.Import(fmt.Sprintf("2,%s,2026-10-05 11:00:00,7800,%s", account, Landline), fmt.Sprintf("3,%s,2026-10-20 11:00:00,4200,%s", account, Mobile))
	tronco.Close("2026-09")
	tronco.Close("2026-10")
	tronco.User("contas@sol.example", "acme", "--customer", "11444777000161")
	b.do(chromedp.EmulateViewport(1280, 1600))
	b.open("acme", "/login")
	b.fill("E-mail", "contas@sol.example", "Password", Password)
	b.enter()
	b.click("Invoices")
	b.sees("October 2026", quote)
	tronco.Equal(tronco.SQL("SELECT string_agg(charged_cents::text, ' ') FROM billing.documents WHERE payer_document = '11444777000161'"), "10140")
	b.click("Contracts")
	b.sees("Contract signed")
}

func TestAProposalsPageLeaksNothingWithoutItsPINOrAfterItsLastDay(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("old", "metered"))
	tronco.Apply(operator + "\nresellers: [{slug: other, legal_name: Outra, document: 11.444.777/0001-61}]")
	server := tronco.Serve(app.Settings{})
	owner := server.As(tronco.User("owner@acme.example", "acme"))
	code := owner.Do("POST /resellers/acme/proposals", `{"lead": {"name": "<b>Padaria</b>"}, "offer": {"plan": "pooled", "valid_days": 1}}`).Is(201).Field("id")
	pin, at := owner.Do("POST /proposals/"+code+"/revisions", "").Is(201).Field("pin"), "/p/"+code

	for _, path := range []string{"", "/accept", "/contract/original"} {
		tronco.Equal(server.At("acme").Open(at+path).Hides("Padaria").Text(), server.At("acme").Open("/p/AAAAAAAAAAAA"+path).Text())
	}
	server.At("other").Open(at).Send("pin", pin).Says(403, "The PIN is wrong").Hides("Padaria")
	page := server.At("acme").Open(at).Send("pin", pin).Shows("Proposal for <b>Padaria</b>", "R$ 10.00").Hides("cost", "Margin", "T1", pin)
	page.Client.With("Host", "other.localhost").Open(at).Shows("PIN").Hides("Padaria")

	tronco.Wait(2 * day)
	expired := server.At("acme").Open(at).Send("pin", pin).Shows("This proposal has expired").Hides("Padaria", "R$")
	expired.Client.Open(at+"/trial").Send().Says(409, "has expired").Hides("Padaria")
	page.Client.Open(at).Shows("Type the six-digit PIN")
}

func TestANewResellersContractCanBeSignedBeforeItCounts(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("old", "metered"))
	tronco.Apply(operator)
	server := tronco.Serve(app.Settings{})
	admin := server.Portal("admin@example.com", "")
	proposal := admin.Open("/new-reseller").Send("legal_name", "Nova Ltda.", "document", "11.444.777/0001-61", "slug", "nova", "tier", "2016-01-01 T2", "to_sign", "yes").
		Shows("only once it is signed").Confirm().Shows("Not sent yet", "R$ 50.00")
	const contracts = "SELECT valid_from, tier FROM pricing.reseller_contracts WHERE reseller_id <> 1"
	tronco.Equal(tronco.SQL(contracts), "")
	digits := regexp.MustCompile(`\b\d{6}\b`)
	pin := digits.FindString(proposal.Follow("Send").Send().Shows("The PIN is shown only now").Text())

	accepted := server.At("").Open("/p/"+tronco.SQL("SELECT code FROM sales.proposals")).Send("pin", pin).Shows("Tier T2").Follow("Accept").Send(
		"address.street", "Rua Um", "address.postal_code", "11010-000", "address.city", "Santos", "address.state", "SP",
		"signer.name", "Ana", "signer.document", "111.444.777-35", "signer.email", "ana@nova.example").Shows("Your contract")
	code := digits.FindString(admin.Open(proposal.Path).Follow("Make a code").Send().Shows().Text())
	accepted.Follow("Sign").Send("code", code).Shows("is in force from")
	tronco.Equal(tronco.SQL(contracts), "2027-06-15 T2")
}

func TestASellerFollowsATrialWithoutItsCost(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("old", "metered"))
	tronco.Apply(operator + "\n" + officePlan)
	server := tronco.Serve(app.Settings{})
	seller := server.As(tronco.User("seller@acme.example", "acme", "--role", "reseller_seller"))
	code := seller.Do("POST /resellers/acme/proposals", `{"lead": {"name": "Padaria"}, "offer": {"plan": "office", "trial": true}}`).Is(201).Field("id")
	pin := seller.Do("POST /proposals/"+code+"/revisions", "").Is(201).Field("pin")
	server.At("acme").Open("/p/"+code).Send("pin", pin).Follow("Accept").Send(
		"document", "11.444.777/0001-61", "address.street", "Rua Um", "address.postal_code", "11010-000", "address.city", "Santos", "address.state", "SP",
		"signer.name", "Ana", "signer.document", "111.444.777-35", "signer.email", "ana@sol.example").Follow("Try it first").Send().Shows("On trial")

	portal := server.At("acme").Open("/login").Send("email", "seller@acme.example", "password", Password).Client
	for _, path := range []string{"/proposals/" + code, "/trials"} {
		portal.Open(path).Shows("On trial", tronco.SQL("SELECT accountcode FROM sales.trials")).Hides("/subscriptions/teste", "Margin")
	}
}
