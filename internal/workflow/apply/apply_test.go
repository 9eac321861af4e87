package apply_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
	"tronco/internal/workflow/apply"
)

const auditEntries = "SELECT count(*) FROM audit.audit_log"

func TestABadFileGetsAllOfItsFaultsAndChangesNothing(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	file := tronco.File(`sources:
  - {name: pulse, format: sippulse, time_zone: Brasil/Brasilia}
  - {name: other, format: csv, time_zone: UTC, colums: {}}
price_versions:
  - effective_from: 2026-01-01
    tiers:
      - {code: T1, min_commitment_cents: 100, did_cents: "4,90", channel_cents: -1, landline_cents_per_min: 1.23456, mobile_cents_per_min: 2}
resellers:
  - slug: admin
    legal_name: Acme
    document: 11.222.333/0001-80
    contracts:
      - {from: 2026-09-08, price_version: 2026-01-01, tier: T1, commitment_cents: 99, billing_mode: vc1_invoices}
      - {from: 2026-10-08, price_version: 2026-02-01, tier: T1, commitment_cents: 100, billing_mode: reseller_invoices}
    tier_table: {price_version: 2026-01-01}
    plans:
      - {code: p, kind: commitment, tier: T1, commitment_cents: 500, dids: 1}
      - {code: p, kind: package, tier: T1}
    customers:
      - document: 529.982.247-25
        subscriptions:
          - code: a
            payment: prepaid
            plans: [{plan: p, from: 2026-09-08}]
            sip_accounts: [{accountcode: x, from: 2026-09-08}]
            dids: [{number: "3000", from: 2026-09-08}]
            channels: [{quantity: 1, from: 2026-09-01}]
            deposits: [{reference: d, amount_cents: 499}]
          - code: b
            plans: [{plan: q, from: 2026-09-08}, {plan: p, from: 01/10/2026}]
            sip_accounts: [{accountcode: X, from: 2026-09-20}]
`)
	output := tronco.Fails("so nothing was changed", "apply", file)
	want := []string{
		"2: time_zone", "3: colums: is not a known key", "3: columns.id", "3: columns.started_at", "3: columns.seconds", "3: columns.number", "3: columns.accountcode",
		"7: did_cents", "7: landline_cents_per_min: 1.23456 has more than four decimals", "7: channel_cents",
		`9: slug: "admin" is reserved`, "11: document", "13: commitment_cents: tier T1 takes a commitment of at least 100",
		"14: price_version: no price version", "14: from: only the first contract", "14: billing_mode: reseller_invoices needs an stfc_license",
		"17: dids: is only for packages", "18: code: plan admin/p is already listed, at line 17", "20: legal_name: is required",
		"26: number", "27: from: 2026-09-01 is outside the subscription", "28: amount_cents: a deposit must be at least",
		"30: from", `30: plan: reseller admin has no plan "q"`, "31: accountcode: account code x is already taken by admin/a from 2026-09-08",
	}
	for _, fault := range want {
		tronco.Contains(output.Stderr, file+":"+fault)
	}
	tronco.Contains(output.Stderr, fmt.Sprintf("has %d faults", len(want)))
	tronco.Equal(tronco.SQL(auditEntries), 0)
}

func TestAFaultAtTheEndTakesBackWhatCameBefore(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	const deposit = "payment: prepaid, deposits: [{reference: same, amount_cents: 100}]"
	tronco.Fails(":26: reference: same is already recorded with other details", "apply",
		tronco.File(Acme+Subscription("a", "metered", deposit)+Subscription("b", "metered", deposit)))
	tronco.Equal(tronco.SQL(auditEntries), 0)
}

func TestADryRunShowsTheChangesAndMakesNone(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered"))
	tronco.Import("1,extra,2026-09-10 10:00:00,60," + Landline)
	before := tronco.SQL(auditEntries)
	amended := tronco.Edit(setup, "Acme Ltda.", "Acme S.A.", "sip_accounts: [", "sip_accounts: [{accountcode: extra, from: 2026-09-01}, ")
	tronco.Equal(tronco.Apply(amended, "--dry-run"), `~ reseller acme: legal_name: Acme Ltda. → Acme S.A.
+ account code extra: by acme/a from 2026-09-01
Calls: 1 released from hold, 0 repriced.
Would make 2 changes. This was a dry run, so nothing was changed.
`)
	tronco.Equal(tronco.SQL(auditEntries), before)
	tronco.Equal(tronco.Apply(setup), "Nothing to change.\n")
	tronco.Equal(tronco.SQL(auditEntries), before)
}

func TestAValueChangedByOtherMeansNeedsOverwrite(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered", "channels: [{quantity: 2, from: 2026-09-01}]"))
	customer := customers.Customer{ResellerID: 1, Document: "52998224725", LegalName: "Novo Nome", Email: "novo@example.com"}
	dbtest.Must(t, customers.SaveCustomer(t.Context(), tronco.DB, Operator, &customer))
	tronco.SQL("UPDATE telco.channels SET quantity = 9")

	output := tronco.Fails("has 2 faults", "apply", tronco.File(setup))
	tronco.Contains(output.Stderr, ":22: legal_name: customer acme/52998224725 was last changed by tester through test", ":25: quantity: channels acme/a was last changed")

	// Other values of the same records are still the file's, and those that it leaves out are kept.
	tronco.Apply(tronco.Edit(setup, "legal_name: Cliente Ltda.", "trade_name: Loja", "quantity: 2", "quantity: 9"))
	tronco.Apply(setup, "--overwrite")
	tronco.Apply(tronco.Edit(setup, "Cliente Ltda.", "Cliente S.A."))
	tronco.Equal(tronco.SQL("SELECT legal_name, trade_name, email FROM customers.customers WHERE kind = 'end_customer'"), "Cliente S.A. Loja novo@example.com")
}

func TestTimelinesAreAmendedAndNothingLeftOutIsLost(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered", "channels: [{quantity: 2, from: 2026-09-01}, {quantity: 5, from: 2026-10-20}]"))
	amend := func(keys string) {
		t.Helper()
		tronco.Apply("resellers: [{slug: acme, customers: [{document: '52998224725', subscriptions: [{code: a, " + keys + "}]}]}]")
	}
	const (
		channels = "SELECT string_agg(concat_ws(' ', quantity, valid_from, valid_until), ', ' ORDER BY valid_from) FROM telco.channels"
		account  = "SELECT concat_ws(' ', valid_from, valid_until) FROM telco.sip_accounts"
	)
	amend("channels: [{quantity: 2, from: 2026-12-01}]")
	tronco.Equal(tronco.SQL(channels), "2 2026-09-01 2026-10-20, 5 2026-10-20 2026-12-01, 2 2026-12-01")
	amend("channels: [{quantity: 3, from: 2026-09-01}, {quantity: 5, from: 2026-10-25}, {quantity: 2, from: 2026-12-01}]")
	tronco.Equal(tronco.SQL(channels), "3 2026-09-01 2026-10-25, 5 2026-10-25 2026-12-01, 2 2026-12-01")

	amend("until: 2026-11-15")
	amend("credit_limit_cents: 100")
	tronco.Equal(tronco.SQL(channels), "3 2026-09-01 2026-10-25, 5 2026-10-25 2026-11-15")
	tronco.Equal(tronco.SQL(account), "2026-09-01 2026-11-15")
	amend("until: null, plans: [{plan: metered, from: 2026-09-05}]")
	tronco.Equal(tronco.SQL(channels), "3 2026-09-05 2026-10-25, 5 2026-10-25")
	tronco.Equal(tronco.SQL(account), "2026-09-05")
}

func TestAMistypedAccountCodeTakesNobodysCalls(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	tronco.Fails("account code a is already taken by acme/a", "apply", tronco.File(Acme+tronco.Edit(Subscription("b", "metered"), "accountcode: b", "accountcode: a")))
}

func TestASubscriptionKeepsItsPlanVersionUntilAPlanChange(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "pooled"), Subscription("b", "pooled"))
	setup = tronco.Edit(setup, "price_cents: 1000", "price_cents: 1500")
	tronco.Contains(tronco.Apply(setup), "~ plan acme/pooled: price_cents: 1000 → 1500")
	tronco.Apply(tronco.Edit(setup, "code: b, plans: [", "code: b, plans: [{plan: pooled, from: 2026-09-16}, ") + Subscription("c", "pooled"))
	tronco.Equal(Documents(tronco.Close("2026-09")),
		"a invoice: package 1000/0, due 1000\nb invoice: package 500/0, package 750/0, due 1250\nc invoice: package 1500/0, due 1500")
}

func TestWhatCannotBeAmended(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered"))
	tronco.Fails("price version 2016-01-01 is published and never changes", "apply", tronco.File(tronco.Edit(setup, "did_cents: 300", "did_cents: 301")))
	tronco.Apply(tronco.Edit(setup, "{code: a,", "{code: a, payment: prepaid,"))
	tronco.Import("1,a,2026-09-10 10:00:00,60," + Landline)
	tronco.Fails(":25: subscription a has calls or money", "apply", tronco.File(tronco.Edit(setup, "{code: a,", "{code: a, payment: postpaid,")))
}

func TestAResellerGetsItsDefaultsAndItsOwnUseCustomer(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t)
	tronco.Apply(tronco.Edit(setup, "    contracts:", "    settings: {due_day: 5}\n    contracts:", "Acme Ltda.", "Acme S.A.", "        subscriptions:", `
        addresses: [{kind: billing, street: Rua A, number: 10, city: Santos, state: sp, postal_code: 11010-000}]
        contacts: [{role: financial, name: Financeiro, email: contas@example.com}]`))
	tronco.Equal(tronco.SQL("SELECT due_day, alert_percent, block_percent, default_overage FROM tenancy.reseller_settings"), "5 80 100 charge")
	tronco.Equal(tronco.SQL("SELECT legal_name, document FROM customers.customers WHERE kind = 'reseller_self'"), "Acme S.A. 11222333000181")
	tronco.Equal(tronco.SQL("SELECT state, postal_code, email FROM customers.addresses JOIN customers.contacts USING (customer_id)"), "SP 11010000 contas@example.com")
}

func TestOperationsCheckTheActor(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t)
	seller := identity.Actor{Scope: database.Scope{Role: database.Carrier, Name: "seller"}, Permissions: []identity.Permission{identity.ReadSetup, identity.ManageCustomers}}
	_, err := apply.Part{Need: identity.ManageCustomers}.Apply(t.Context(), tronco.DB, seller, strings.NewReader(tronco.Edit(setup, "markup_pct: 100", "markup_pct: 0")), apply.Options{})
	tronco.Contains(fmt.Sprint(err), "seller does not have the permission plans.manage")
}

func TestTheExampleAsJSONFitsTheSchemaAndMeansTheSame(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile("../../../example/setup.yaml")
	dbtest.Must(t, err)
	var setup any
	dbtest.Must(t, yaml.Unmarshal(content, &setup))
	encoded, err := json.MarshalIndent(setup, "", "\t")
	dbtest.Must(t, err)
	asJSON := strings.ReplaceAll(string(encoded), "T00:00:00Z", "")

	tronco := New(t)
	schema := JSON[jsonschema.Schema](tronco, "schema")
	resolved, err := schema.Resolve(nil)
	dbtest.Must(t, err)
	for text, fits := range map[string]bool{asJSON: true, tronco.Edit(asJSON, `"markup_pct"`, `"markup"`): false, tronco.Edit(asJSON, "postpaid", "later"): false} {
		var instance any
		dbtest.Must(t, json.Unmarshal([]byte(text), &instance))
		if err := resolved.Validate(instance); (err == nil) != fits {
			t.Errorf("fits: %t, but got %v", fits, err)
		}
	}
	tronco.Apply(asJSON)
	tronco.Equal(tronco.Apply("\ufeff"+strings.ReplaceAll(string(content), "\n", "\r\n")), "Nothing to change.\n")
}

func TestFilesThatAreNotASetup(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	bomb := "sources: [&s {name: a, strip_prefixes: [" + strings.Repeat("1,", 2000) + "1]}" + strings.Repeat(",*s", 2000) + "]"
	for content, message := range map[string]string{
		"":                                 "the file is empty",
		"#\ncarrier: {legal_name: S\xe3o}": ":2: this is not UTF-8 text",
		"- a":                              "must be a set of keys and values",
		"resellers:\n\t- slug: a":          "line 2",
		"sources: []\n---\nresellers: []":  "goes on after its first document",
		"sources: []\nsources: []":         ":2: sources: is given twice",
		"carrier: &a {<<: *a}":             "<<: is not a known key",
		bomb:                               "aliases expand to too many values",
		strings.Repeat("[", 100_000):       "exceeded max depth",
		strings.Repeat("#", 64<<20) + "\n": "over the limit of 64 MiB",
	} {
		tronco.Fails(message, "apply", tronco.File(content))
	}
}

func TestSayingThePresentTermsAgainUnbillsNothing(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "committed", "channels: [{quantity: 1, from: 2026-09-01}]"))
	renewal := tronco.File(tronco.Edit(setup, "2026-09-01", "2026-11-01"))
	output := tronco.Pipe("", "apply", renewal)
	tronco.Equal(output.Stdout, "Nothing to change.\n")
	tronco.Equal(strings.Count(output.Stderr, "this has held since 2026-09-01, which is kept"), 4)

	tronco.Close("2026-09")
	tronco.Equal(tronco.Apply(tronco.Edit(setup, "2026-09-01", "2026-09-02")), "Nothing to change.\n")
	tronco.OK("apply", renewal, "--move-starts")
	tronco.Equal(Documents(tronco.Close("2026-10")), "a invoice: adjustment 2026-09 -3000/-600, due 0")
}

func TestAChangeThatStoredCallsCannotFollowSaysSo(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t)
	tronco.Apply("sources: [{name: pulse, internal_numbers: ['55*']}]\nresellers: [{slug: acme, billing_starts: 2026-10-01}]")
	output := tronco.Pipe("sources: [{name: pulse, internal_numbers: [], time_zone: UTC}]\nresellers: [{slug: acme, billing_starts: null}]", "apply", "-")
	tronco.Contains(output.Stderr, "fewer numbers are internal", "stored calls keep their times", "billing now starts earlier")
}
