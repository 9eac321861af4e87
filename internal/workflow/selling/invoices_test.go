package selling_test

import (
	"fmt"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/sales"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

func TestEveryKindOfOfferIsBilledAsItWasSigned(t *testing.T) {
	const half = money.HundredPercent / 2
	use := tariff.Use{Channels: 1, MobileMinutes: 10}
	for name, c := range map[string]struct {
		setup             string
		offer             sales.Offer
		quoted, documents string
	}{
		"prepaid": {offer: sales.Offer{Plan: "office", Payment: customers.Prepaid, Fee: 700}, quoted: "[5700 5000]", documents: "invoice 5700\ninvoice 5000"},
		"a commitment with a lasting discount": {
			setup: "resellers: [{slug: acme, plans: [{code: least, name: Least, kind: commitment, tier: T1, commitment_cents: 3000}]}]",
			offer: sales.Offer{Plan: "least", Fee: 700, Discount: half}, quoted: "[2200 1500]", documents: "invoice 2200\ninvoice 1500",
		},
		"a reseller that invoices": {
			setup: "resellers: [{slug: acme, contracts: [{from: 2026-11-01, price_version: 2016-01-01, tier: T1, commitment_cents: 0, billing_mode: reseller_invoices}]}]",
			offer: sales.Offer{Plan: "office", Discount: half, DiscountMonths: 1}, quoted: "[2500 5000]", documents: "statement 2500\nstatement 5000",
		},
		// Half of November at half price, and the discount for 15 days of December's 31.
		"a start in mid-month": {
			offer:  sales.Offer{Plan: "office", Starts: calendar.Date(2026, 11, 16), Fee: 700, Discount: half, DiscountMonths: 1},
			quoted: "[3200 5000]", documents: "invoice 1950\ninvoice 3790",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if c.setup != "" {
				r.Apply(c.setup)
			}
			c.offer.Use, c.offer.Starts = use, max(c.offer.Starts, calendar.Date(2026, 11, 1))
			p := r.send(c.offer).accept().sign()
			r.Equal([]int64{int64(p.Sent.First.Total), int64(p.Sent.Regular.Total)}, c.quoted)
			r.Wait(93 * day)
			account := r.SQL("SELECT accountcode FROM telco.sip_accounts WHERE accountcode <> 'old'")
			r.Import(fmt.Sprintf("1,%s,2026-11-20 10:00:00,600,%s", account, Mobile), fmt.Sprintf("2,%s,2026-12-20 10:00:00,600,%s", account, Mobile))
			for _, month := range []string{"09", "10", "11", "12"} {
				r.Close("2026-" + month)
			}
			r.Equal(r.SQL("SELECT type, charged_cents FROM billing.documents WHERE payer_document = '%s' ORDER BY month", bakery.Document), c.documents)
		})
	}
}
