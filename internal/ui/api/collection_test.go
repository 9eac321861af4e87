package api_test

import (
	"fmt"
	"strings"
	"testing"

	. "tronco/internal/app/apptest"
)

func TestATopUpHasACodeAndItsTaxStaysOutOfTheWallet(t *testing.T) {
	b := newBooks(t, tenPercent+Acme+Subscription("a", "metered", Prepaid("d", 2500))+Subscription("post", "metered"))
	customer := b.server.As(b.User("client@example.com", "acme", "--customer", "52998224725"))
	const ask, wanted = "POST " + ofA + "/top-ups", `{"amount_cents": %d}`
	b.Equal(b.Balance("a"), 100) // a setup's deposit is not taxed
	customer.Do(ask, wanted, 5000).Is(409, "no way to pay")
	b.Apply(carrierPix)
	customer.Do(ask, wanted, 0).Is(422)
	customer.Do("POST /resellers/acme/subscriptions/post/top-ups", wanted, 5000).Is(422, "only a prepaid")
	for range 2 {
		b.Equal(fields(customer.Do(ask, wanted, 5000).Is(201, "pix@carrier.example", "540555.00", "TOP000001"), "code tax_cents payable_cents"), "TOP-000001 500 5500")
	}
	for cents := range 4 {
		customer.Do(ask, wanted, 100+cents).Is(201)
	}
	customer.Do(ask, wanted, 200).Is(409, "waiting to be paid")

	b.post(200, "/bank-statements", statement("20261001,55.00,PIX TOP000001", "20261001,1.20,PIX"))
	b.Equal(fields(b.admin.Get("/bank-entries/1/suggestions"), "sure suggestions.*.subject"), "true TOP-000001")
	b.post(204, "/bank-entries/1/match", `{"subject": "top-000001"}`)
	b.Equal(b.Balance("a"), 5100)
	b.Equal(fields(customer.Get("/top-ups/TOP-000001"), "payable_cents pix_code"), "0 ")
	b.post(204, "/bank-entries/2/match", `{"subject": "TOP-000002", "fine_cents": 10}`)
	b.Equal(b.Balance("a"), 5200)
	b.Equal(b.rows("/bank-entries", "subject"), "TOP-000002, TOP-000001")
	b.reverse(204, "bank:1", 1100)
	b.Equal(b.Balance("a"), 4200)
	b.on("2026-10-07")
	b.Equal(customer.Get("/top-ups/TOP-000003").Field("pix_code"), "")
}

func TestABanksEntryIsSuggestedAndMatchedOnce(t *testing.T) {
	b := newBooks(t, metered+Subscription("b", "committed")+Subscription("c", "committed"))
	b.on("2026-10-29")
	b.post(422, "/bank-statements", "not a statement")
	// The first is 15 days late: 2400 with 2% and 0.5%.
	file := statement("20261028,24.60,PIX RECEBIDO", "20261005,30.00,TED", "20261005,30.00,PIX INV000003", "20261006,7.77,RENDIMENTO", "20261006,-9.00,TARIFA")
	b.Equal(fields(b.post(200, "/bank-statements", file), "new known"), "4 0")
	suggested := func(entry string) string {
		return fields(b.admin.Get("/bank-entries/"+entry+"/suggestions"), "sure suggestions.*.subject suggestions.*.fine_cents suggestions.*.interest_cents")
	}
	b.Equal(suggested("1"), "false INV-000001 48 12") // an amount alone may be chance
	b.Equal(suggested("2"), "false INV-000002 INV-000003  ")
	b.Equal(suggested("3"), "true INV-000003 INV-000002  ")
	b.Equal(suggested("4"), "false   ")
	b.stands(first, 0, 2400)

	const match = `{"subject": "INV-000001", "fine_cents": 48, "interest_cents": 12}`
	owner := b.server.As(b.User("owner@acme.example", "acme"))
	owner.Do("POST /bank-entries/1/match", match).Is(404)
	b.Equal(owner.Get("/bank-entries").Field("items.*.id"), "")
	b.post(404, "/bank-entries/1/match", `{"subject": "INV-000099"}`)
	b.post(204, "/bank-entries/1/match", match)
	b.post(409, "/bank-entries/1/match", match)
	b.post(409, "/bank-entries/1/ignore", "")
	b.post(204, "/bank-entries/4/ignore", "")
	b.Equal(fields(b.post(200, "/bank-statements", file), "new known"), "0 4")
	b.Equal(b.rows("/bank-entries", "status"), "ignored, open, open, matched")
	b.Equal(b.rows("/receipts", "amount_cents fine_cents interest_cents"), "2400 48 12")

	b.post(200, "/documents/INV-000002/payments", `{"reference": "by hand", "amount_cents": 3000, "paid_at": "2026-10-05"}`)
	b.Equal(fields(b.admin.Get("/bank-entries/2/suggestions"), "sure recorded"), "false by hand")
}

func TestAnEntryIsOfferedWhatItNumbersBeforeItsPayersOtherInvoices(t *testing.T) {
	b := newBooks(t, metered+Subscription("b", "committed"))
	b.on("2026-12-12") // sixty days late, so 3000 comes to 3120
	b.post(200, "/bank-statements", statement("20261005,24.00,CLIENTE LTDA INV-000002", "20261005,0.01,Pix Clienté Ltda", "20261212,31.20,PIX", "20261005,0.01,INV 000002", "20261005,0.01,529.982.247-25"))
	for i, want := range []string{"false INV-000002 INV-000001", "false INV-000001 INV-000002", "false INV-000002", "false INV-000002", "false INV-000001 INV-000002"} {
		b.Equal(fields(b.admin.Get(fmt.Sprint("/bank-entries/", i+1, "/suggestions")), "sure suggestions.*.subject"), want)
	}
}

func TestMoneyThatIsRefundedAndAlsoTakenBackIsAReceivable(t *testing.T) {
	for name, setup := range map[string]string{"postpaid": metered, "prepaid": Acme + Subscription("a", "metered", "payment: prepaid")} {
		t.Run(name, func(t *testing.T) {
			b := newBooks(t, setup)
			owed := func() string {
				return b.rows("/overdrafts", "subscription payee amount_cents since") + "; " + b.rows("/receivables", "not_due_cents up_to_30_days_cents")
			}
			b.pay(first, "once", 2400)
			b.pay(first, "twice", 2400)
			b.post(200, ofA+"/refunds", `{"amount_cents": 2400, "reason": "paid twice"}`)
			b.Equal(owed(), "; ")
			b.on("2026-10-05")
			b.reverse(204, "twice", 2400)
			b.Equal(owed(), "a carrier 2400 2026-10-05; 2400 0")
			b.on("2026-11-01")
			b.Close("2026-10")
			b.pay(first, "part", 400)
			b.Equal(owed(), "a carrier 2000 2026-10-05; 0 2000")
			b.pay(first, "rest", 2000)
			b.Equal(owed(), "; ")
		})
	}
}

func TestAResellerCollectsItsStatementsWithItsOwnKey(t *testing.T) {
	b := newBooks(t, carrierPix+tenPercent+strings.NewReplacer("vc1_invoices", "reseller_invoices",
		"    stfc_license", "    settings: {pix: {key: pix@acme.example, name: Acme, city: Recife}}\n    stfc_license").Replace(metered))
	const own = "/documents/STM-000001"
	owner := b.server.As(b.User("owner@acme.example", "acme"))
	b.Equal(fields(owner.Get(own).Is(200, "pix@acme.example", "540524.00"), "tax_cents issuer.name"), "0 Acme Ltda.")
	owner.Get(first).Is(200, `"type":"wholesale"`, "pix@carrier.example", "540513.20")

	file := statement("20261001,20.00,CLIENTE LTDA", "20261001,13.20,PIX")
	owner.Do("POST /bank-statements", file).Is(200, `"new":2`)
	b.Equal(owner.Get("/bank-entries/1/suggestions").Field("suggestions.*.subject"), "STM-000001")
	b.Equal(owner.Get("/bank-entries/2/suggestions").Field("suggestions.*.subject"), "")
	owner.Do("POST /bank-entries/2/match", `{"subject": "INV-000001"}`).Is(409)
	owner.Do("POST /bank-entries/1/match", `{"subject": "STM-000001"}`).Is(204)
	b.post(200, "/bank-statements", file).Is(200, `"new":2`)
	b.post(409, "/bank-entries/3/match", `{"subject": "STM-000001"}`) // it would be booked as money that the reseller holds
	b.stands(own, 2000, 400)

	owner.Do("POST "+first+"/cancellation", `{"reason": "mine"}`).Is(403)
	owner.Do("POST "+own+"/credit-notes", `{"amount_cents": 400, "reason": "goodwill"}`).Is(201)
	b.stands(own, 2400, 0)
	owner.Get("/exports/receipts").Is(200, "bank:1", "CRN-000001")
	b.pay(first, "wholesale", 1320)
	owner.Do("POST /resellers/acme/reversals", `{"reference": "wholesale", "reason": "mine"}`).Is(422, "the carrier's money")
	owner.Do("POST /resellers/acme/reversals", `{"reference": "bank:1", "reason": "returned"}`).Is(204)
	b.Equal(owner.Do("POST "+own+"/reissue", `{"reason": "new date"}`).Is(201).Field("number"), "STM-000002")
	b.stands("/documents/STM-000002", 400, 2000)
	b.on("2026-11-01")
	b.Close("2026-10")
	b.Equal(b.rows("/documents?open=true", "number"), "STM-000002")
}

func TestAPayoutGoesThroughItsStepsInOrder(t *testing.T) {
	b := newBooks(t, metered+Subscription("b", "pooled"))
	b.Import("2,b,2026-10-01 10:00:00,600," + Mobile)
	b.pay(first, "a", 2400)
	b.post(201, "/documents/INV-000002/credit-notes", `{"amount_cents": 1000, "reason": "trial"}`)
	b.Equal(b.closes("2026-10"), "1200 0 1200")
	const at, transfer = "/resellers/acme/payouts/2026-09", `{"transferred_on": %q, "reference": "TED 7"}`
	owner := b.server.As(b.User("owner@acme.example", "acme"))
	status := func() string { return fields(owner.Get(at), "status commission_number objection") }

	b.Equal(status(), "pending_commission_invoice  ")
	owner.Do("GET /resellers/acme/payouts/soon", "").Is(422)
	owner.Do("GET "+at+"/commission-invoice", "").Is(404)
	b.post(409, at+"/review", "{}")
	owner.Do("POST "+at+"/commission-invoice?invoice=7", "<script>").Is(422, "must be a PDF")
	owner.Do("POST "+at+"/commission-invoice", "%PDF-1.4").Is(422)
	owner.Do("POST "+at+"/commission-invoice?invoice=7", "%PDF-1.4 wrong").Is(204)
	b.post(409, at+"/transfer", transfer, "2026-11-01")
	b.post(204, at+"/review", `{"objection": "wrong amount"}`)
	b.Equal(status(), "pending_commission_invoice  wrong amount")
	owner.Do("POST "+at+"/commission-invoice?invoice=8", "%PDF-1.4 right").Is(204)
	b.Equal(b.admin.Get(at+"/commission-invoice").Body, "%PDF-1.4 right")
	owner.Do("POST "+at+"/review", "{}").Is(403)
	b.post(204, at+"/review", "{}")
	owner.Do("POST "+at+"/commission-invoice?invoice=9", "%PDF-1.4").Is(409)
	owner.Do("POST "+at+"/transfer", transfer, "2026-11-01").Is(403)
	b.post(422, at+"/transfer", transfer, "2026-11-02")
	b.post(204, at+"/transfer", transfer, "2026-11-01")
	b.post(409, at+"/transfer", transfer, "2026-11-01")
	b.Equal(status(), "transferred 8 ")
	b.Equal(b.rows("/payout-lines?payout=2026-09", "number subscription sell_cents cost_cents"), "CRN-000001 b -1000 0, INV-000001 a 2400 1200, INV-000002 b 1000 0")
}

func TestTheReportsAndTheirExports(t *testing.T) {
	b := newBooks(t, tenPercent+metered+Subscription("b", "pooled"))
	b.closes("2026-10")
	b.pay("/documents/INV-000002", "p", 550)
	// September's 2640 and 550 fell due on 13 October, and October's 1100 on 10 November.
	for _, c := range [][2]string{
		{"2026-11-10", "1100 3190 0 0 0"}, {"2026-11-12", "0 4290 0 0 0"}, {"2026-11-13", "0 1100 3190 0 0"}, {"2027-01-11", "0 0 0 4290 0"}, {"2027-01-12", "0 0 0 1100 3190"},
	} {
		b.on(c[0])
		b.Equal(b.rows("/receivables?reseller=acme", "not_due_cents up_to_30_days_cents up_to_60_days_cents up_to_90_days_cents over_90_days_cents"), c[1])
	}
	b.admin.Get("/exports/receivables").Is(200, "reseller,payee,not_due_cents,", "acme,carrier,0,0,0,1100,3190")
	b.admin.Get("/exports/revenue?month=2026-09").Is(200, "month,reseller,plan,sell_cents,cost_cents,margin_cents", "2026-09,acme,metered,2400,1200,1200", "2026-09,acme,pooled,1000,0,1000")
	b.Equal(b.rows("/revenue?since=2026-10", "plan sell_cents"), "pooled 1000")

	b.post(201, first+"/credit-notes", `{"amount_cents": 400, "reason": "outage"}`)
	b.post(201, first+"/reissue", `{"reason": "new date"}`)
	b.post(201, "/documents/INV-000004/cancellation", `{"reason": "trial"}`)
	b.admin.Get("/exports/receivables").Is(200, "acme,carrier,2200,0,0,0,550")
	b.Equal(b.rows("/documents?open=true", "payable_cents"), "2200, 550")
	b.Equal(b.rows("/revenue", "month plan sell_cents cost_cents"), "2026-10 pooled 0 0, 2026-09 pooled 1000 0, 2026-09 metered 2000 1200")
}

func TestATemplateIsPreviewedChangedAndReset(t *testing.T) {
	b := newBooks(t, metered)
	owner := b.server.As(b.User("owner@acme.example", "acme"))
	const at, wording = "/resellers/acme/templates/receipt", `{"subject": "{brand} agradece", "body": %q}`
	owner.Do("POST "+at+"/preview", wording, "{due_date}").Is(422, "has no field {due_date}")
	b.Equal(fields(owner.Do("POST "+at+"/preview", wording, "{amount}").Is(200), "subject body"), "Acme Ltda. agradece R$ 149,90")
	owner.Do("PUT "+at, wording, "{amount}").Is(204)
	b.Equal(fields(owner.Get("/resellers/acme/templates"), "items.1.own items.1.body"), "true {amount}")
	owner.Do("DELETE "+at, "").Is(204)
	b.Equal(owner.Get("/resellers/acme/templates").Field("items.1.own"), false)

	owner.Do("PUT /resellers/acme/opt-outs/Ana@Example.com", "").Is(204)
	b.Equal(b.rows("/opt-outs", "recipient"), "ana@example.com")
	owner.Do("DELETE /resellers/acme/opt-outs/ANA@example.com", "").Is(204)
	b.Equal(b.rows("/opt-outs", "recipient"), "")
}
