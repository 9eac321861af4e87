package web_test

import (
	"sync"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/platform/database"
)

func TestAPreviewThatNoLongerHoldsIsShownAgain(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "metered"))
	admin, owner := server.Portal("admin@example.com", ""), server.Portal("owner@acme.example", "acme")
	again := func(stale Page, now string) {
		t.Helper()
		fresh := stale.Send("_confirm", stale.ConfirmKey()).Says(409, "Something changed", now)
		fresh.Send("_confirm", fresh.ConfirmKey()).Shows().Hides("Something changed")
	}

	closing := admin.Open("/months/2026-09/close").Send().Shows("statements R$ 0.00")
	owner.Open("/subscriptions/shop/charge").Send("description", "Visit", "amount_cents", "50", "day", "2026-09-02").Confirm()
	again(closing, "statements R$ 50.00")

	changing := owner.Open("/subscriptions/shop/plan").Send("plan", "pooled", "from", "2027-07-01").Shows("pro rata R$ 10.00")
	owner.Open("/plans/pooled/edit").Send("price_cents", "999").Shows()
	again(changing, "pro rata R$ 999.00")

	admin.Open("/prices/new").Send("effective_from", "2028-01-01").Shows()
	publishing := admin.Open("/prices/2028-01-01/publish").Send()
	admin.Open("/prices/2028-01-01/edit").Send("tiers.0.did_cents", "330").Shows()
	again(publishing, "R$ 330.00")

	// Calls go on meanwhile, and are no reason to ask again.
	adding := owner.Open("/subscriptions/shop/channels").Send("quantity", "3")
	tronco.Import("1,shop,2027-06-15 08:00:00,600," + Mobile)
	adding.Confirm().Shows("Saved")
}

func TestAPreviewSaysAllThatAChangeDoes(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("ended", "pooled", "until: 2026-10-01"), Subscription("shop", "metered"), "          - {code: late, plans: [{plan: pooled, from: 2027-06-01}]}\n")
	admin := server.Portal("admin@example.com", "")
	open := func(path string) Page { return admin.Open("/resellers/acme" + path) }
	open("/subscriptions/ended/end").Send("until", "2027-06-30").Shows("September 2026 · no change", "October 2026 · R$ 10.00 more", "From then to this month R$ 100.00 R$ 90.00 more")
	open("/subscriptions/late/plan").Send("from", "2027-03-01").Shows("start on that day, and not on 1 Jun 2027", "R$ 30.00 more")
	open("/settings/company").Send("billing_starts", "2026-12-01").Shows("Billing will start on 1 Dec 2026")

	open("/subscriptions/shop/number").Send("number", "11 3000-0001", "from", "2027-09-01").Confirm()
	open("/subscriptions/shop/end").Send("until", "2027-07-31").Shows("This removes, for good", "1130000001")

	tronco.Import("1,shop,2027-06-15 08:00:00,600," + Mobile)
	open("/subscriptions/shop/limit").Send("credit_limit_cents", "1").Shows("Owed now R$ 2.40", "calls may stop at once")

	tronco.Apply("resellers: [{slug: acme, own_use: [{code: office, from: 2026-09-01}]}]")
	server.Portal("seller@acme.example", "acme", "--role", "reseller_seller").Open("/subscriptions/office/channels").Send("quantity", "100").Shows("pays for this itself").Hides("R$")

	open("/subscriptions/shop/discount").Send("description", "Slip", "percent", "R$ 50").Says(422, "Enter a number")
	open("/subscriptions/shop/refund").Send("amount_cents", "-5", "reason", "Slip").Says(422, "above zero")
}

func TestAnOldTabKeepsWhatOthersHaveChanged(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t)
	tronco.User("seller@acme.example", "acme", "--role", "reseller_seller")
	owner := server.Portal("owner@acme.example", "acme")
	user, customer := owner.Open("/users").Follow("seller@acme.example"), owner.Open("/customers/"+customerDocument+"/edit")
	tronco.OK("user", "disable", "seller@acme.example", "--reseller", "acme")
	customer.Send("email", "new@cliente.example").Shows()

	user.Send("name", "Bia").Shows()
	customer.Send("trade_name", "Padaria").Shows()
	tronco.Equal(tronco.SQL("SELECT name, disabled FROM identity.users WHERE email LIKE 'seller%%'"), "Bia t")
	tronco.Equal(tronco.SQL("SELECT trade_name, email FROM customers.customers WHERE kind = 'end_customer'"), "Padaria new@cliente.example")
}

func TestAMoveTakesInRowsThatStartLaterOrEndSoon(t *testing.T) {
	t.Parallel()
	_, server := serveAcme(t,
		"          - {code: leaves, plans: [{plan: pooled, from: 2026-09-01}, {plan: metered, from: 2027-08-01}, {plan: pooled, from: 2027-10-01}]}\n",
		"          - {code: starts, plans: [{plan: pooled, from: 2027-09-01}]}\n")
	owner := server.Portal("owner@acme.example", "acme")
	owner.Open("/plans/pooled/edit").Send("price_cents", "41").Shows()
	owner.Open("/plans/pooled/move").Send("from", "2027-07-17").
		Shows("leaves 1 July 2027 R$ 10.00 R$ 25.00", "leaves 1 October 2027 R$ 10.00 R$ 41.00", "starts 1 September 2027 R$ 10.00 R$ 41.00").Confirm()
	owner.Open("/plans/pooled/move").Send("from", "2027-07-17").Shows("No subscription would move")
}

func TestAPrefixOrACadenceIsCorrectedAndRemoved(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t)
	admin := server.Portal("admin@example.com", "")
	edit := func() Page { return admin.Open("/rules").Follow("Edit") }
	admin.Open("/rules/prefix").Send("prefix", "+551191").Confirm()
	edit().Send("prefix", "+551192").Confirm()
	edit().Send("from", "2027-06-01").Confirm()
	edit().Send("destination", "mobile_br").Confirm()
	tronco.Equal(tronco.SQL("SELECT prefix, valid_from FROM rating.destination_prefixes"), "+551192 2027-06-01")
	edit().Send("remove", "yes").Confirm().Shows("No prefixes")

	admin.Open("/rules/cadence").Send("minimum_seconds", "60").Confirm()
	edit().Send("from", "2027-08-01").Confirm()
	tronco.Equal(tronco.SQL("SELECT minimum_seconds, valid_from FROM pricing.cadences"), "60 2027-08-01")
	edit().Send("remove", "yes").Confirm().Shows("The standard rounding applies")
	tronco.Contains(tronco.Pipe("", "apply", tronco.File("cadences: [{from: 2027-08-01, minimum_seconds: 60, increment_seconds: 6, remove: true}]")).Stderr, "none is removed")
}

func TestTwoFormsCannotTakeOneName(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t)
	form := server.Portal("owner@acme.example", "acme").Open("/new-plan")
	var (
		sending  sync.WaitGroup
		statuses [2]int
	)
	must(0, tronco.DB.Transact(t.Context(), Operator.Scope, func(tx *database.DB) error {
		must(0, tx.ShareBooks(t.Context()))
		for i, price := range []string{"10", "20"} {
			sending.Go(func() { statuses[i] = form.Send("name", "Gold", "price_cents", price).Status })
		}
		tronco.Eventually("both to wait", func() bool {
			return tronco.SQL("SELECT count(*) >= 2 FROM pg_locks WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())") == "t"
		})
		return nil
	}))
	sending.Wait()
	tronco.Equal(statuses[0]+statuses[1], 200+422)
}

func TestAListLeavesAWritersPlannerAsItWas(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	must(0, tronco.DB.Transact(t.Context(), Operator.Scope, func(tx *database.DB) error {
		must(0, tx.WalkIndexes(t.Context(), func() error { return nil }))
		must(0, tx.LookUpAsCarrier(t.Context(), func(*database.DB) error { return nil }))
		var settings string
		must(0, tx.QueryRow(t.Context(), "SELECT concat_ws(' ', current_setting('enable_hashjoin'), current_setting('enable_sort'), current_setting('plan_cache_mode'))").Scan(&settings))
		tronco.Equal(settings, "on on auto")
		return nil
	}))
}
