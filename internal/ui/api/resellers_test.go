package api_test

import (
	"strings"
	"testing"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
)

const atCustomer = "PUT /resellers/acme/customers/52998224725"

func TestAResellerRunsItsOwnSetup(t *testing.T) {
	tronco, server, _ := serveAcme(t)
	owner := server.As(tronco.User("owner@acme.example", "acme"))
	owner.Do("PUT /resellers/acme/settings", `{"alert_percent": 50}`).Is(200, "80 → 50")
	owner.Do("PUT /resellers/acme/tier-table", `{"overrides": [{"tier": "T1", "mobile_cents_per_min": "10"}]}`).Is(200)
	owner.Do("PUT /resellers/acme/plans/novo", `{"kind": "package", "tier": "T1", "price_cents": 5000}`).Is(200, "sells mobile below")
	owner.Do("PUT /resellers/acme/plans/novo", `{"code": "outro", "kind": "package", "tier": "T1", "price_cents": 1}`).Is(422, "code: is given twice")
	owner.Do("PUT /resellers/acme/customers/11144477735/subscriptions/x", `{}`).Is(404, "no customer")
	owner.Do("PUT /resellers/acme/customers/11144477735", `{"legal_name": "Novo", "contacts": [{"role": "legal", "name": "Jurídico"}]}`).Is(200)
	owner.Do("PUT /resellers/acme/customers/11144477735/subscriptions/x", `{"plans": [{"plan": "novo", "from": "2027-06-01"}],
		"sip_accounts": [{"accountcode": "X1", "from": "2027-06-01"}], "dids": [{"number": "(11) 3000-0001", "from": "2027-06-01"}], "channels": [{"quantity": 1, "from": "2027-06-01"}]}`).Is(200)
	owner.Get("/resellers/acme/subscriptions/x").Is(200, `"plans":[{"plan":"novo","plan_name":"novo","version":1,"from":"2027-06-01"}]`, `"accountcode":"x1"`, "+551130000001", `"quantity":1`)
	owner.Get("/resellers/acme/customers/111.444.777-35").Is(200, "Jurídico")
	pulse := server.As(tronco.SourceToken("pulse"))
	tronco.Equal(pulse.Authorise("one", "x1", Mobile), 7200)
	tronco.Equal(pulse.Authorise("two", "x1", Mobile), "no_free_channel")
	owner.Do("PUT /resellers/acme/customers/11144477735/subscriptions/x", `{"channels": [{"quantity": 2, "from": "2027-06-15"}]}`).Is(200)
	tronco.Equal(pulse.Authorise("two", "x1", Mobile), 7200)

	// What it changed, a file no longer overwrites unasked.
	tronco.Fails("owner@acme.example through api", "apply", tronco.File("resellers: [{slug: acme, settings: {alert_percent: 80}}]"))
	owner.Do("PUT /resellers/acme", `{"contracts": []}`).Is(403)
	owner.Do("POST /setup", `{}`).Is(403)
	owner.Do(atCustomer+"/subscriptions/y", `{"plans": [{"plan": "novo", "from": "2027-06-01"}], "opening_debts": [{"reference": "r", "amount_cents": 5}]}`).Is(422, "only the carrier")
}

func TestAResellerCannotUnbillThePastOrTakeOthersCalls(t *testing.T) {
	tronco, server, admin := serveAcme(t, Subscription("a", "metered", Channels(5)))
	admin.Do("PUT /resellers/rival", `{"legal_name": "Rival", "document": "EXBOREAL000106",
		"contracts": [{"from": "2026-09-01", "price_version": "2016-01-01", "tier": "T1", "commitment_cents": 0, "billing_mode": "vc1_invoices"}],
		"own_use": [{"code": "secret-trunk", "from": "2026-09-01", "sip_accounts": [{"accountcode": "theirs", "from": "2026-09-01"}]}]}`).Is(200)
	tronco.Import("1,a,2027-06-15 08:00:00,60,"+Landline, "2,stray,2027-06-10 08:00:00,60,"+Landline)
	tronco.Close("2026-09")
	owner := server.As(tronco.User("owner@acme.example", "acme"))
	trunk := func(from, account string) string {
		return `{"plans": [{"plan": "metered", "from": "` + from + `"}], "sip_accounts": [{"accountcode": "` + account + `", "from": "` + from + `"}]}`
	}
	owner.Do(atCustomer+"/subscriptions/a", `{"channels": [{"quantity": 0, "from": "2027-06-14"}]}`).Is(403, "before today")
	owner.Do(atCustomer+"/subscriptions/a", `{"until": "2027-06-15"}`).Is(403, "from tomorrow")
	owner.Do(atCustomer+"/subscriptions/b", trunk("2026-09-20", "b")).Is(403, "closed")
	owner.Do(atCustomer+"/subscriptions/b", trunk("2027-06-01", "stray")).Is(403, "whose calls")
	if taken := owner.Do(atCustomer+"/subscriptions/b", trunk("2027-06-01", "theirs")).Is(409); strings.Contains(taken.Body, "2026") {
		t.Errorf("the refusal tells of the other tenant's row: %s", taken.Body)
	}
	owner.Do(atCustomer+"/subscriptions/a", `{"until": "2027-06-16"}`).Is(200)
	admin.Do(atCustomer+"/subscriptions/b", trunk("2026-09-20", "stray")).Is(200, `"released":1`)
}

func TestAResellerRecordsOnlyMoneyThatItCollects(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "committed"), Subscription("p", "metered", Prepaid("d", 500)))
	tronco.Close("2026-09")
	owner := tronco.Serve(app.Settings{}).As(tronco.User("owner@acme.example", "acme"))
	const (
		at      = "POST /resellers/acme/subscriptions/p/"
		refusal = "only the carrier records it"
	)
	owner.Do("POST /documents/INV-000001/payments", `{"reference": "x", "amount_cents": 3000, "paid_at": "2026-10-05"}`).Is(422, refusal)
	owner.Do(at+"deposits", `{"reference": "x", "amount_cents": 500}`).Is(422, refusal)
	owner.Do(at+"refunds", `{"amount_cents": 100, "reason": "x"}`).Is(422, refusal)
	owner.Do(at+"adjustments", `{"amount_cents": -100, "reason": "x"}`).Is(422, refusal)
	owner.Do(atCustomer+"/subscriptions/p", `{"deposits": [{"reference": "x", "amount_cents": 500}]}`).Is(422, refusal)
	owner.Do(at+"adjustments", `{"amount_cents": 100, "reason": "goodwill"}`).Is(200)
	tronco.Equal(tronco.SQL("SELECT from_payout FROM billing.receipts WHERE kind = 'adjustment'"), "t")

	tronco.Apply(tronco.Edit(setup, "vc1_invoices}", "vc1_invoices}\n      - {from: 2027-06-01, price_version: 2016-01-01, tier: T1, commitment_cents: 0, billing_mode: reseller_invoices}"))
	owner.Do(at+"deposits", `{"reference": "x", "amount_cents": 500, "paid_at": "2027-05-31"}`).Is(422, refusal)
	owner.Do(at+"deposits", `{"reference": "x", "amount_cents": 500}`).Is(200)
	tronco.Equal(tronco.Balance("p"), 1100)
}

func TestThoseWhoMayNotSeeCostsSeeNone(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	walkers := []Client{s.logIn("seller@aurora.example", "aurora", "--role", "reseller_seller"), s.logIn("support@example.com", "", "--role", "vc1_support")}
	for _, op := range s.doc.operations() {
		for _, walker := range walkers {
			reply, request := s.doc.send(walker, op, s.victim, s.bodies)
			atCost := strings.Contains(reply.Body, "sell_cents") && strings.Contains(reply.Body, "sede") || strings.Contains(reply.Body, "shortfall")
			if field := costField.FindString(reply.Body); reply.Status == 200 && (field != "" || atCost) {
				t.Errorf("%s shows a cost: %s %.200s", request, field, reply.Body)
			}
		}
	}
}
