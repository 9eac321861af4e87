package selling_test

import (
	"context"
	"fmt"
	"net/netip"
	"regexp"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/files"
	"tronco/internal/domain/messages"
	"tronco/internal/domain/numbers"
	"tronco/internal/domain/sales"
	"tronco/internal/platform/dbtest"
	"tronco/internal/tariff"
	"tronco/internal/ui/paper"
	"tronco/internal/value/postal"
	"tronco/internal/workflow/selling"
)

const (
	day = 24 * time.Hour
	// office is 50.00 a month with a number, two channels and 100 minutes. Its trial is 20 minutes, until the third day after it starts.
	office = `resellers: [{slug: acme, plans: [{code: office, name: Office, kind: package, tier: T1, price_cents: 5000, dids: 1, channels: 2,
  franchise_minutes: {pooled: 100}, trial: {days: 3, minutes: 20}}]}]`
)

var (
	bakery = sales.Registration{
		Customer: customers.Customer{Document: "11444777000161", LegalName: "Padaria Sol Ltda."},
		Address:  postal.Address{Street: "Rua Um", City: "Santos", State: "sp", PostalCode: "11010-000"},
		Signer:   sales.Person{Name: "Ana Sol", Document: "11144477735", Email: "ana@sol.example"},
	}
	signersAddress = netip.MustParseAddr("203.0.113.7")
	sixDigits      = regexp.MustCompile(`(?m)^\d{6}$`)
)

// rig is Acme on 1 October 2026, with the plan office and five numbers in stock.
type rig struct {
	*Tronco
	files   files.Store
	letters []messages.Letter
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("old", "metered"))
	r := &rig{Tronco: tronco, files: tronco.Files()}
	r.Now = time.Date(2026, 10, 1, 15, 0, 0, 0, time.UTC)
	r.Apply("carrier: {legal_name: Operadora S.A., document: 45.723.174/0001-10}\n" + office)
	_, err := numbers.Import(r.Context(), r.DB, Operator, []numbers.Block{{Span: numbers.Span{First: "+551340000001", Last: "+551340000005"}}})
	r.must(err)
	return r
}

func (r *rig) SendLetter(_ context.Context, letter messages.Letter) error {
	r.letters = append(r.letters, letter)
	return nil
}

func (r *rig) desk() selling.Desk {
	return selling.Desk{Desk: sales.Desk{DB: r.DB, Files: r.files, Site: "tel.example", Now: r.Clock(), HasMail: true, Outside: []sales.Method{sales.ByInbox}}}
}

func (r *rig) must(err error) {
	r.Helper()
	dbtest.Must(r, err)
}

func (r *rig) refused(err error, message string) {
	r.Helper()
	r.Contains(fmt.Sprint(err), message)
}

func (r *rig) pass(d time.Duration) {
	r.Helper()
	r.Wait(d)
	r.must(r.desk().Work(r.Context()))
}

// deal is a proposal, as its seller and its lead have it.
type deal struct {
	*rig
	sales.Input
	code, pin string
	key       sales.Pass
}

func officeOffer() sales.Offer {
	return sales.Offer{Plan: "office", AreaCode: "13", Use: tariff.Use{DIDs: 2, Channels: 3, LandlineMinutes: 30, MobileMinutes: 120}, Trial: true}
}

func (r *rig) send(offer sales.Offer) *deal {
	r.Helper()
	d := &deal{rig: r, Input: sales.Input{Lead: sales.Lead{Name: "Padaria", Email: "lead@sol.example"}, Offer: offer}}
	var err error
	d.code, err = r.desk().Open(r.Context(), Operator, "acme", d.Input)
	r.must(err)
	sent, err := r.desk().Send(r.Context(), Operator, d.code)
	r.must(err)
	d.pin, d.Offer = sent.PIN, d.stored().Offer
	d.key, err = r.desk().Unlock(r.Context(), d.code, d.pin)
	r.must(err)
	return d
}

func (d *deal) stored() sales.Proposal {
	d.Helper()
	p, err := sales.Find(d.Context(), d.DB, Operator, d.code)
	d.must(err)
	return p
}

func (d *deal) view() sales.Public {
	d.Helper()
	p, err := d.desk().View(d.Context(), d.key)
	d.must(err)
	return p
}

func (d *deal) resend() error {
	if err := d.desk().Edit(d.Context(), Operator, d.code, d.Input); err != nil {
		return err
	}
	_, err := d.desk().Send(d.Context(), Operator, d.code)
	return err
}

func (d *deal) acceptAs(who sales.Registration) error {
	return d.desk().Accept(d.Context(), d.key, paper.Printer{Files: d.files, Now: d.Clock()}.Contract, d.stored().Revision, who)
}

func (d *deal) accept() *deal {
	d.Helper()
	d.must(d.acceptAs(bakery))
	return d
}

func (d *deal) try() error { return d.desk().BeginTrial(d.Context(), d.key) }

func (d *deal) mailedCode() string {
	d.Helper()
	d.must(d.desk().AskCode(d.Context(), d.key))
	d.must(d.desk().MailCodes(d.Context(), d.rig))
	return sixDigits.FindString(d.letters[len(d.letters)-1].Body)
}

func (d *deal) signWith(code string) error {
	return d.desk().Sign(d.Context(), d.key, code, signersAddress)
}

func (d *deal) sign() sales.Proposal {
	d.Helper()
	d.must(d.signWith(d.mailedCode()))
	return d.stored()
}

func (d *deal) timeline() string {
	return d.SQL("SELECT string_agg(type, ' ' ORDER BY id) FROM sales.proposal_events WHERE proposal_id = %d", d.stored().ID)
}

// another returns six digits that are not these.
func another(digits string) string { return string('0'+(digits[0]-'0'+1)%10) + digits[1:] }
