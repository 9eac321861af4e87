package apptest

import (
	"fmt"
	"strings"
	"testing"

	"tronco/internal/domain/billing"
)

// Acme is a small setup with round prices, so that a test's figures can be worked out by eye.
// It costs 6 cents a minute to a landline, 12 to a mobile, 300 a DID and 600 a channel, and sells at twice that.
const Acme = `
sources:
  - {name: pulse, format: sippulse, time_zone: America/Sao_Paulo}
price_versions:
  - effective_from: 2016-01-01
    tiers:
      - {code: T1, min_commitment_cents: 0, did_cents: 300, channel_cents: 600, landline_cents_per_min: 6, mobile_cents_per_min: 12}
      - {code: T2, min_commitment_cents: 5000, did_cents: 150, channel_cents: 300, landline_cents_per_min: 3, mobile_cents_per_min: 6}
resellers:
  - slug: acme
    legal_name: Acme Ltda.
    document: 11.222.333/0001-81
    stfc_license: {number: "1/2016", verified_on: 2016-01-01}
    contracts:
      - {from: 2026-09-01, price_version: 2016-01-01, tier: T1, commitment_cents: 0, billing_mode: vc1_invoices}
    tier_table: {price_version: 2016-01-01, markup_pct: 100}
    plans:
      - {code: metered, kind: commitment, tier: T1, commitment_cents: 0}
      - {code: committed, kind: commitment, tier: T1, commitment_cents: 3000}
      - {code: pooled, kind: package, tier: T1, price_cents: 1000, franchise_minutes: {pooled: 10}}
    customers:
      - legal_name: Cliente Ltda.
        document: 529.982.247-25
        subscriptions:
`

// Landline and Mobile are numbers to call.
const (
	Landline = "551130001000"
	Mobile   = "5511999991000"
)

// Subscription returns an entry for Acme: on a plan from September 2026, with its code as its account code.
// The keys in more are added as they are.
func Subscription(code, plan string, more ...string) string {
	return fmt.Sprintf("          - {code: %[1]s, plans: [{plan: %s, from: 2026-09-01}], sip_accounts: [{accountcode: %[1]s, from: 2026-09-01}], %[3]s}\n",
		code, plan, strings.Join(more, ", "))
}

// NewAcme returns an installation with Acme and these subscriptions, and the setup that made it.
func NewAcme(tb testing.TB, subscriptions ...string) (*Tronco, string) {
	tb.Helper()
	t, setup := New(tb), Acme+strings.Join(subscriptions, "")
	t.Apply(setup)
	return t, setup
}

// NewExample returns an installation with the example in a folder, and its first two months closed.
// Aurora is reseller 1, with subscriptions 1 to 6, and Boreal is reseller 2.
func NewExample(tb testing.TB, folder string) *Tronco {
	tb.Helper()
	t := New(tb)
	t.OK("apply", folder+"/setup.yaml")
	t.OK("cdr", "import", "--source", "pulse", folder+"/calls-2026-09.csv")
	t.Close("2026-09")
	t.OK("payment", "import", folder+"/payments-2026-10.csv")
	t.Close("2026-10")
	return t
}

// Edit returns a setup with each old text, which it must have, replaced by the new one after it.
func (t *Tronco) Edit(setup string, oldAndNew ...string) string {
	t.Helper()
	for i := 0; i < len(oldAndNew); i += 2 {
		t.Contains(setup, oldAndNew[i])
		setup = strings.ReplaceAll(setup, oldAndNew[i], oldAndNew[i+1])
	}
	return setup
}

// Documents sums up a report's documents, one to a line: subscription, type, each line's sell/cost, and what is prepaid and due.
func Documents(report billing.Report) string {
	var documents []string
	for _, d := range report.Documents {
		text := fmt.Sprintf("%s %s:", d.Subscription, d.Type)
		for _, line := range d.Lines {
			text += fmt.Sprintf(" %s %d/%d,", strings.TrimSpace(string(line.Kind)+" "+line.Month.String()), line.Sell, line.Cost)
		}
		if d.Prepaid != 0 {
			text += fmt.Sprintf(" prepaid %d,", d.Prepaid)
		}
		if d.Credit != 0 {
			text += fmt.Sprintf(" credit %d,", d.Credit)
		}
		documents = append(documents, fmt.Sprintf("%s due %d", text, d.Due))
	}
	return strings.Join(documents, "\n")
}

// Prepaid is the keys of a Subscription with a wallet of so many cents.
func Prepaid(reference string, cents int) string {
	return fmt.Sprintf("payment: prepaid, deposits: [{reference: %s, amount_cents: %d}]", reference, cents)
}

// Channels is the key of a Subscription with so many channels.
func Channels(quantity int) string {
	return fmt.Sprintf("channels: [{quantity: %d, from: 2026-09-01}]", quantity)
}
