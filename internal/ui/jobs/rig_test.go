package jobs_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/connector/asaas"
	"tronco/internal/connector/asaas/asaastest"
	"tronco/internal/connector/focusnfe"
	"tronco/internal/connector/focusnfe/focustest"
	"tronco/internal/connector/sippulse/sippulsetest"
	"tronco/internal/connector/storage"
	"tronco/internal/connector/twilio"
	"tronco/internal/connector/twilio/twiliotest"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/customers"
	"tronco/internal/platform/dbtest"
	"tronco/internal/ui/jobs"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

const (
	day = 24 * time.Hour
	// A call that hangs is given up after this.
	patience = 2 * time.Second

	address = `street: Rua Um, number: "1", district: Centro, city: São Paulo, state: SP, postal_code: "01001000", ibge_code: "3550308"`
	carrier = "carrier: {legal_name: Operadora, document: 11.444.777/0001-61, address: {" + address + "}}\n"
	// rates put 1% on top, so an invoice on the committed plan is for 3030.
	rates = `taxes: [{from: 2026-09-01, icms_pct: 18, pis_pct: 0.65, cofins_pct: 3, fust_pct: 1, funttel_pct: 0.5, ibs_state_pct: 0.1, ibs_city_pct: 0, cbs_pct: 0.9,
  lines_class: "0100101", plan_class: "0400101", calls_class: "0300102", charges_class: "0200101", top_up_class: "0500102", wholesale_class: "0700101"}]
`
	payerAddress = "        addresses: [{kind: main, " + address + "}]\n"
	payerContact = `        contacts: [{role: financial, name: Contas, email: contas@cliente.example, phone: "11999990000"}]` + "\n"
	invoice      = "INV-000001"
)

// setupWith is Acme with all that notes and messages need but the rates.
func setupWith(subscriptions ...string) string {
	return carrier + strings.Replace(Acme, "        subscriptions:\n", payerAddress+payerContact+"        subscriptions:\n", 1) + strings.Join(subscriptions, "")
}

func withPix(setup string) string {
	return strings.Replace(setup, "carrier: {", "carrier: {pix: {key: pix@tel.example, name: Operadora, city: Sao Paulo}, ", 1)
}

func withSettings(setup, settings string) string {
	return strings.Replace(setup, "    contracts:\n", "    settings: {"+settings+"}\n    contracts:\n", 1)
}

// rig is an installation on the first of October, whose chores run only when a test says. September's invoices fall due on the 13th.
type rig struct {
	*Tronco
	services jobs.Services
	chores   map[string]func(context.Context) error
	asaas    *asaastest.Server
	focus    *focustest.Server
	twilio   *twiliotest.Server
	pulse    *sippulsetest.Server
}

func newRig(t *testing.T, setup string, providers ...func(*rig)) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{Tronco: New(t)}
	r.Now = time.Date(2026, 10, 1, 15, 0, 0, 0, time.UTC)
	r.Apply(setup)
	bucket, err := storage.Open(t.Context(), t.TempDir())
	r.must(err)
	t.Cleanup(func() { _ = bucket.Close() })
	r.services = jobs.Services{DB: r.DB, Site: "tel.example", Now: r.Clock, Files: bucket}
	r.connect(providers...)
	return r
}

func (r *rig) connect(providers ...func(*rig)) {
	for _, add := range providers {
		add(r)
	}
	r.chores = r.services.Chores()
}

func withAsaas(r *rig) {
	r.asaas = asaastest.New(r.TB)
	r.asaas.SetToday(r.today())
	r.services.Payments = asaas.New(r.asaas.URL, r.asaas.Key, &http.Client{Timeout: patience})
}

// withFocus makes a new client each time, which has its own allowance of requests.
func withFocus(r *rig) {
	if r.focus == nil {
		r.focus = focustest.New(r.TB)
	}
	r.services.Notes = focusnfe.New(r.focus.URL, r.focus.Token, &http.Client{Timeout: patience})
}

func withTwilio(r *rig) {
	r.twilio = twiliotest.New(r.TB)
	r.services.SMS = twilio.New(r.twilio.URL, r.twilio.AccountSID, r.twilio.Token, "+15005550006", &http.Client{Timeout: patience})
}

func (r *rig) must(err error) {
	r.Helper()
	dbtest.Must(r, err)
}

func (r *rig) today() calendar.Day { return calendar.DayOf(r.Clock()) }

func (r *rig) wait(d time.Duration) {
	if r.Wait(d); r.asaas != nil {
		r.asaas.SetToday(r.today())
	}
}

// run gives chores a turn each.
func (r *rig) run(chores ...string) {
	r.Helper()
	for _, name := range chores {
		r.must(r.chores[name](r.Context()))
	}
}

// fails gives a chore a turn that must fail, and waits until it would try again.
func (r *rig) fails(chore, message string) {
	r.Helper()
	r.Contains(fmt.Sprint(r.chores[chore](r.Context())), message)
	r.wait(3 * time.Minute)
}

// topUp asks for one for the subscription p.
func (r *rig) topUp(amount money.Cents) string {
	r.Helper()
	code, err := collection.AskTopUp(r.Context(), r.DB, Operator, r.Clock(), r.asaas != nil, customers.Name{Reseller: "acme", Subscription: "p"}, amount)
	r.must(err)
	return code
}

func (r *rig) receive(subject, reference string, amount money.Cents) {
	r.Helper()
	_, err := collection.Receive(r.Context(), r.DB, Operator, r.Clock(), collection.Money{Subject: subject, Reference: reference, Amount: amount, PaidAt: r.Clock()})
	r.must(err)
}

// column returns an expression for each row of a table, oldest first.
func (r *rig) column(expression, from string) string {
	r.Helper()
	return r.SQL("SELECT string_agg(concat_ws(' ', %s), ', ' ORDER BY id) FROM %s", expression, from)
}

func (r *rig) payable() string {
	r.Helper()
	return r.column("payable_cents", "billing.documents")
}
