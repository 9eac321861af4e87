package selling_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/sales"
	"tronco/internal/platform/pdf/pdftest"
	"tronco/internal/tariff"
	"tronco/internal/ui/paper"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

func (d *deal) copy(which sales.Copy) (text, hash string) {
	d.Helper()
	_, content, err := paper.Printer{DB: d.DB, Files: d.files, Actor: Operator}.ContractCopy(d.Context(), d.stored().Contract.Number, which)
	d.must(err)
	pdf, err := io.ReadAll(content)
	d.must(err)
	d.must(content.Close())
	return strings.Join(strings.Fields(pdftest.Text(d, pdf)), " "), fmt.Sprintf("%x", sha256.Sum256(pdf))
}

func TestASignatureActivatesOnceAtThePricesThatWereSent(t *testing.T) {
	r := newRig(t)
	offer := officeOffer()
	offer.Fee, offer.Discount, offer.DiscountMonths = 2000, money.HundredPercent/2, 1
	d := r.send(offer).accept()
	r.Apply(strings.NewReplacer("5000", "9900", "plans:", "tier_table: {markup_pct: 300}, plans:").Replace(office))

	code, outcomes := d.mailedCode(), make([]string, 4)
	var signing sync.WaitGroup
	for i := range outcomes {
		signing.Go(func() { outcomes[i] = fmt.Sprint(d.signWith(code)) })
	}
	signing.Wait()
	r.Equal([]int{strings.Count(fmt.Sprint(outcomes), "<nil>"), strings.Count(fmt.Sprint(outcomes), "signed already")}, "[1 3]")
	r.pass(time.Hour)
	p := d.stored()
	r.Equal([]any{p.Stage, p.Subscription, p.StartsOn, p.Contract.SignedFrom, p.Contract.SignedAt.UTC()}, []any{"won", "padaria-sol", "2026-10-01", signersAddress, r.Now})
	r.Equal(d.timeline(), "opened sent accepted code_asked signed activated")
	r.Equal(r.SQL("SELECT u.email, a.state, a.postal_code FROM identity.users u JOIN customers.addresses a USING (customer_id)"), "ana@sol.example SP 11010000")
	r.Equal(r.SQL("SELECT string_agg(number, ' ' ORDER BY number) FROM telco.dids"), "+551340000001 +551340000002")

	contract, hash := d.copy(sales.Original)
	r.Equal(p.Contract.SHA256, hash)
	r.Contains(contract, "Operadora S.A.", "Padaria Sol Ltda.", "R$ 50,00", "Acme Ltda., de CPF ou CNPJ 11.222.333/0001-81, presta o atendimento de primeiro nível (N1) e faz a gestão comercial")
	certificate, _ := d.copy(paper.Certificate)
	r.Contains(strings.ReplaceAll(certificate, " ", ""), hash, "203.0.113.7", "ana@sol.example")

	account := r.SQL("SELECT accountcode FROM telco.sip_accounts WHERE accountcode <> 'old'")
	for i, month := range []string{"10", "11"} { // the pool ends with the second call, and is shared as the quote supposes
		call := func(n, minutes int, to string) string {
			return fmt.Sprintf("%d%d,%s,2026-%s-0%[2]d 10:00:00,%[5]d,%s", i+1, n, account, month, 60*minutes, to)
		}
		r.Wait(31 * day)
		r.Import(call(2, 20, Landline), call(3, 80, Mobile), call(4, 10, Landline), call(5, 40, Mobile))
	}
	r.Close("2026-09")
	r.Close("2026-10")
	r.Close("2026-11")
	r.Equal(r.SQL("SELECT charged_cents FROM billing.documents WHERE payer_document = '11444777000161' ORDER BY month"), fmt.Sprintf("%d\n%d", p.Sent.First.Total, p.Sent.Regular.Total))
}

func TestACodeIsShortLivedAndTakesFewGuesses(t *testing.T) {
	r := newRig(t)
	d := r.send(officeOffer()).accept()
	r.refused(d.signWith("000000"), "no longer works")
	code := d.mailedCode()
	r.Equal([]any{r.letters[0].To, r.letters[0].Brand.Name}, "[ana@sol.example Acme Ltda.]")
	for range 5 {
		r.refused(d.signWith(another(code)), "is wrong")
	}
	r.refused(d.signWith(code), "no longer works")
	code = d.mailedCode()
	r.Wait(sales.CodeLife)
	r.refused(d.signWith(code), "no longer works")
	for range 8 {
		r.must(r.desk().AskCode(r.Context(), d.key))
	}
	r.refused(r.desk().AskCode(r.Context(), d.key), "too many codes")

	desk := r.desk()
	_, err := desk.HandCode(r.Context(), seller(), d.code)
	r.refused(err, "only to the signer's e-mail")
	desk.HasMail = false
	code, err = desk.HandCode(r.Context(), seller(), d.code)
	r.must(err)
	r.must(d.signWith(code))
	r.Equal(d.stored().Contract.CodeHandedBy, "seller")
}

func TestAVisitorCannotUseOrChangeACustomerThatExists(t *testing.T) {
	r := newRig(t)
	d, existing := r.send(sales.Offer{Plan: "office", Payment: customers.Prepaid}), bakery
	existing.Document = "52998224725"
	r.refused(d.acceptAs(existing), "cannot be accepted with this CPF or CNPJ")
	d.Lead.Document = existing.Document
	r.must(d.resend())
	r.refused(d.acceptAs(bakery), "cannot be accepted with this CPF or CNPJ")
	r.must(d.acceptAs(existing))
	r.Equal(d.sign().Stage, sales.Won)
	r.Equal(r.SQL(`SELECT legal_name, (SELECT count(*) FROM customers.addresses), (SELECT count(*) FROM identity.users),
		(SELECT string_agg(payment, ' ' ORDER BY id) FROM customers.subscriptions) FROM customers.customers WHERE kind = 'end_customer'`), "Cliente Ltda. 0 0 postpaid prepaid")
}

func TestAResellerThatInvoicesIssuesItsOwnContracts(t *testing.T) {
	r := newRig(t)
	r.Apply("resellers: [{slug: acme, contracts: [{from: 2026-11-01, price_version: 2016-01-01, tier: T1, commitment_cents: 0, billing_mode: reseller_invoices}]}]")
	d := r.send(sales.Offer{Plan: "office", Starts: calendar.Date(2026, 11, 3)}).accept()
	contract, _ := d.copy(sales.Original)
	r.Equal([]any{d.stored().Contract.Issuer, strings.Contains(contract, "Operadora"), strings.Contains(contract, "Acme Ltda.")}, "[reseller false true]")
	r.Equal(d.sign().StartsOn, "2026-11-03")
}

func TestTheSameFlowSignsAResellersContract(t *testing.T) {
	r := newRig(t)
	r.Wait(day)
	offer := sales.Offer{Wholesale: &sales.Wholesale{PriceVersion: calendar.Date(2016, 1, 1), Tier: "T2", Commitment: 4999, Mode: tariff.CarrierInvoices}}
	_, err := r.desk().Open(r.Context(), Operator, "acme", sales.Input{Offer: offer})
	r.refused(err, "at least 5000")
	offer.Wholesale.Commitment = 6000
	_, err = r.desk().Open(r.Context(), seller(), "acme", sales.Input{Offer: offer})
	r.refused(err, "resellers.manage")

	d, acme := r.send(offer), bakery
	r.Equal([]any{r.desk().Link(d.stored()), d.key.Host}, []any{"https://admin.tel.example/p/" + d.code, 0})
	acme.Document, acme.LegalName = "11222333000181", "Acme Ltda."
	r.must(d.acceptAs(acme))
	p := d.sign()
	r.Equal([]any{p.Stage, p.StartsOn, p.Subscription}, "[won 2026-11-01 ]")
	r.Equal(r.SQL("SELECT valid_from, valid_until, tier, commitment_cents FROM pricing.reseller_contracts ORDER BY 1"), "2026-09-01 2026-11-01 T1 0\n2026-11-01  T2 6000")
	contract, _ := d.copy(sales.Original)
	r.Contains(contract, "Operadora S.A.", "R$ 60,00", "R$ 0,06")

	_, err = sales.Find(r.Context(), r.DB, seller(), d.code)
	r.refused(err, "no such proposal")
	_, err = sales.FindContract(r.Context(), r.DB, seller(), p.Contract.Number)
	r.refused(err, "no such contract")
	revisions, err := sales.Revisions.All(r.Context(), r.DB, seller(), nil)
	r.Equal([]any{len(revisions), err}, "[0 <nil>]")
}

func TestASignatureStandsWhileTheSetupRefusesIt(t *testing.T) {
	r := newRig(t)
	d, acme := r.send(sales.Offer{Starts: calendar.Date(2026, 11, 1), Wholesale: &sales.Wholesale{PriceVersion: calendar.Date(2016, 1, 1), Tier: "T1", Mode: tariff.ResellerInvoices}}), bakery
	acme.Document = "11222333000181"
	r.must(d.acceptAs(acme))
	r.Apply("resellers: [{slug: acme, stfc_license: {verified_on: null}}]")
	p := d.sign()
	r.Equal(p.Stage, sales.Signed)
	r.Contains(p.Problem, "needs an stfc_license")
	r.Apply("resellers: [{slug: acme, stfc_license: {verified_on: 2026-10-01}}]")
	r.pass(5 * time.Minute)
	r.Equal([]any{d.stored().Stage, d.stored().Problem}, "[won ]")
}

func TestASignatureHeardOfAfterExpiryActivatesWithTheNumbersThatAreLeft(t *testing.T) {
	r := newRig(t)
	offer := officeOffer()
	offer.Signing = sales.ByInbox
	d := r.send(offer).accept()
	c := d.stored().Contract
	r.refused(r.desk().AskCode(r.Context(), d.key), "signed at another service")
	r.pass(20 * day)
	r.send(sales.Offer{Plan: "office", Numbers: d.Offer.Numbers[:1]})
	r.refused(r.desk().Report(r.Context(), c.Number, c.SHA256, sales.Signature{At: r.Clock()}), "has expired")
	r.must(r.desk().Report(r.Context(), c.Number, c.SHA256, sales.Signature{At: r.Now.Add(15 * day)}))
	r.pass(0)
	r.Equal(d.timeline(), "opened sent accepted expired signed number_gone activated")
	r.Equal(r.SQL("SELECT number, valid_from FROM telco.dids"), "+551340000002 2026-10-21")
}

func TestASuspendedResellersProposalsWait(t *testing.T) {
	r := newRig(t)
	d := r.send(officeOffer()).accept()
	r.Apply("resellers: [{slug: acme, suspended: true}]")
	r.refused(d.try(), "cannot go on")
	r.refused(r.desk().AskCode(r.Context(), d.key), "cannot go on")
}

func TestAVisitorCannotSignForWhoeverHasBecomeACustomerSince(t *testing.T) {
	r := newRig(t)
	early := r.send(sales.Offer{Plan: "office"}).accept()
	r.send(sales.Offer{Plan: "office"}).accept().sign()
	r.refused(early.signWith(early.mailedCode()), "cannot be accepted with this CPF or CNPJ")
}

func TestWhateverIsAcceptedCanBeActivated(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		document taxid.ID
		name     string
		offer    sales.Offer
	}{
		{"11444777000161", "***", sales.Offer{Use: tariff.Use{Channels: catalog.MaxQuantity}, Discount: money.HundredPercent}},
		{"11222333000181", "2024", sales.Offer{Fee: money.MaxCents, CreditLimit: new(money.Cents(0))}},
		{"45723174000110", "寿司", sales.Offer{Payment: customers.Prepaid, Discount: 1, DiscountMonths: 120}},
		{"11144477735", "null", sales.Offer{Starts: calendar.Date(2099, 12, 31), Discount: 1, DiscountMonths: 120}},
		{"12ABC34501DE35", strings.Repeat("ã", 200), sales.Offer{Starts: calendar.Date(2001, 1, 1)}},
	} {
		who := bakery
		who.Document, who.LegalName, c.offer.Plan, c.offer.Trial = c.document, c.name, "office", true
		d := r.send(c.offer)
		r.must(d.acceptAs(who))
		r.must(d.try())
		p := d.sign()
		r.Equal([]any{c.name, p.Stage, p.Problem}, []any{c.name, sales.Won, ""})
	}
}
