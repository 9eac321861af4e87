package web_test

import (
	"testing"

	. "tronco/internal/app/apptest"
)

func TestADepositIsConfirmedFirstAndRecordedOnce(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "metered", Prepaid("first", 1000)))
	admin := server.Portal("admin@example.com", "")
	form := admin.Open("/resellers/acme/subscriptions/shop/wallet").Follow("Record a deposit")

	refused := form.Send("amount_cents", "1.2.3", "reference", "pix <1>").Says(422)
	tronco.Equal([]string{refused.Values().Get("amount_cents"), refused.Values().Get("reference")}, []string{"1.2.3", "pix <1>"})
	form.Send("amount_cents", "90.000.000.000", "reference", "pix").Says(422, "R$ 1,000,000,000.00")

	review := form.Send("amount_cents", "R$ 1.234,56", "reference", "pix").Shows("Balance now R$ 10.00", "Balance afterwards R$ 1,244.56")
	tronco.Equal(tronco.Balance("shop"), 1000)
	review.Confirm().Shows("It is recorded")
	form.Send("amount_cents", "1.234,56", "reference", "pix").Says(422, "already recorded")
	tronco.Equal(tronco.Balance("shop"), 124456)

	// An adjustment has no reference of its own, so only the confirmation's key keeps a second click from doubling it.
	review = admin.Open("/resellers/acme/subscriptions/shop/adjust").Send("amount_cents", "5", "reason", "Goodwill")
	review.Confirm().Shows("It is recorded")
	review.Confirm().Shows("It is recorded")
	tronco.Equal(tronco.Balance("shop"), 124956)
}

func TestAnOverpaymentIsWarnedOfAndShowsAsCredit(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "pooled"))
	tronco.Close("2026-09")
	admin := server.Portal("admin@example.com", "")
	form := admin.Open("/documents/INV-000001/pay")
	form.Send("reference", "one", "paid_at", "2027-06-16").Says(422, "cannot be in the future")
	one, two := form.Send("reference", "one"), form.Send("reference", "two")
	one.Confirm()
	two = two.Send("_confirm", two.ConfirmKey()).Says(409, "R$ 10.00 is left over")
	two.Send("_confirm", two.ConfirmKey()).Shows("The payment is recorded")

	tronco.Equal(admin.Open("/receipts?format=csv&reference=two").Body, "What,What · Details,Payer,Payer · Details,Reseller,Date,Invoice,Amount,IBS and CBS,Fine,Interest,Provider's fee,Reference\nPayment,,Cliente Ltda.,shop,acme,2027-06-15,INV-000001,10.00,0.00,0.00,0.00,0.00,two")
	admin.Open("/resellers/acme/subscriptions/shop/billing").Shows("R$ 10.00 of credit").Follow("Refund credit").
		Send("amount_cents", "4", "reason", "Paid twice").Shows("paid back to Cliente Ltda. It", "Balance afterwards R$ 6.00").Confirm().Shows("R$ 6.00 of credit")
}

func TestAResellerIsOfferedOnlyTheMoneyThatItCollects(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "metered", Prepaid("first", 1000)))
	owner, pages := server.Portal("owner@acme.example", "acme"), []string{"/credit", "/subscriptions/shop", "/subscriptions/shop/wallet"}
	for _, path := range pages {
		owner.Open(path).Shows().Hides("Record a deposit", "Record a refund")
	}
	tronco.Apply(`resellers: [{slug: acme, contracts: [{from: 2027-06-01, price_version: 2016-01-01, tier: T1, commitment_cents: 0, billing_mode: reseller_invoices}]}]`)
	for _, path := range pages {
		owner.Open(path).Follow("Record a deposit").Send("amount_cents", "1", "reference", path).Confirm().Shows("It is recorded")
	}
	tronco.Equal(tronco.Balance("shop"), 1300)
}

func TestChargesAndDiscountsReachTheInvoiceAndThenStay(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "pooled"))
	owner := server.Portal("owner@acme.example", "acme")
	charge, discount := owner.Open("/subscriptions/shop/charge"), owner.Open("/subscriptions/shop/discount")
	charge.Send("description", "Activation", "amount_cents", "50", "day", "2026-09-02").Shows("That month, pro rata R$ 60.00", "The month after R$ 10.00").Confirm()
	discount.Send("description", "Welcome", "percent", "20", "from", "2026-09-16", "until", "2026-10-31").Shows("That month, pro rata R$ 59.00", "The month after R$ 8.00").Confirm()
	discount.Send("description", "Loyalty", "kind", "monthly", "monthly_cents", "30", "from", "2026-10-01").Shows("That month, pro rata R$ 0.00").Confirm()

	tronco.Equal(Documents(tronco.Close("2026-09")), "shop invoice: package 1000/0, discount -100/0, charge 5000/0, due 5900")
	tronco.Equal(Documents(tronco.Close("2026-10")), "shop invoice: package 1000/0, discount -200/0, discount -800/0, due 0")
	server.Portal("ana@cliente.example", "acme", "--customer", customerDocument).Open("/app/documents/INV-000001").Shows("Activation", "Welcome", "R$ 59.00")

	charge.Send("description", "Late", "amount_cents", "1", "day", "2026-10-31").Says(422, "earlier days are closed")
	owner.Open("/subscriptions/shop/charges/"+tronco.SQL("SELECT public_id FROM customers.charges")).Send().Says(409, "has been billed")
	end := owner.Open("/subscriptions/shop/discounts/" + tronco.SQL("SELECT public_id FROM customers.discounts WHERE description = 'Loyalty'"))
	end.Send("until", "2026-10-15").Says(422, "earlier days are closed")
	end.Send("until", "2026-10-31").Confirm()
	tronco.Equal(Documents(tronco.Close("2026-11")), "shop invoice: package 1000/0, due 1000")
}

func TestTheYearlyIncreaseIsPreviewedAndMovesOnlyThoseDue(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("old", "pooled"), Subscription("other", "metered"), "          - {code: new, plans: [{plan: pooled, from: 2027-02-01}]}\n")
	owner := server.Portal("owner@acme.example", "acme")
	owner.Open("/plans/pooled/edit").Send("price_cents", "11,50").Shows()
	versions := func() string {
		return tronco.SQL(`SELECT string_agg(s.code || ' ' || v.version || ' ' || h.valid_from, ', ' ORDER BY s.code) FROM customers.subscription_plans h
			JOIN customers.subscriptions s ON s.id = h.subscription_id JOIN catalog.plan_versions v ON v.id = h.plan_version_id WHERE h.valid_until IS NULL`)
	}
	move := owner.Open("/plans/pooled/move")
	move.Send("from", "2027-09-01").Shows("2 subscriptions", "Total R$ 20.00 R$ 23.00")
	review := move.Send("from", "2027-09-01", "after_year", "yes").Shows("1 subscription", "Total R$ 10.00 R$ 11.50")
	tronco.Equal(versions(), "new 1 2027-02-01, old 1 2026-09-01, other 1 2026-09-01")
	review.Confirm().Shows("The subscriptions are moved")
	tronco.Equal(versions(), "new 1 2027-02-01, old 2 2027-09-01, other 1 2026-09-01")
}

func TestAFutureRowIsWithdrawnAndTheOneBeforeGoesOn(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "metered", Channels(2)))
	owner := server.Portal("owner@acme.example", "acme")
	channels := func() string {
		return tronco.SQL("SELECT quantity, valid_until FROM telco.channels ORDER BY valid_from")
	}
	owner.Open("/subscriptions/shop/channels").Send("quantity", "5", "from", "2027-09-16").Shows("pro rata R$ 42.00", "The month after R$ 60.00").Confirm()
	tronco.Equal(channels(), "2 2027-09-16\n5 ")
	owner.Open("/subscriptions/shop/rows/channels/2027-09-16").Send().Shows("R$ 18.00 less").Confirm()
	tronco.Equal(channels(), "2 ")
}

func TestADraftIsTheCarriersOwnUntilItIsPublished(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t)
	admin, owner := server.Portal("admin@example.com", ""), server.Portal("owner@acme.example", "acme")
	draft := admin.Open("/prices/new").Send("effective_from", "2028-01-01", "tiers.0.did_cents", "3,30").Shows("Draft", "R$ 3.30", "10%")
	owner.Open("/tiers/edit").Shows().Hides("2028")
	tronco.Fails("2028-01-01", "apply", tronco.File(`resellers: [{slug: acme, tier_table: {price_version: 2028-01-01}}]`))

	admin.Open(draft.Path + "/publish").Send().Confirm().Shows("The prices are published")
	owner.Open("/tiers/edit").Shows("2028")
	admin.Open("/prices/2028-01-01/edit").Says(404)
	admin.Open("/prices/new").Send("effective_from", "2028-01-01").Says(422, "already published")
}
