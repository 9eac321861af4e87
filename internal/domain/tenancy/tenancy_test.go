package tenancy_test

import (
	"context"
	"net/url"
	"strings"
	"sync"
	"testing"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
)

type records struct{ sync.Map }

func (r *records) LookupTXT(_ context.Context, name string) ([]string, error) {
	value, _ := r.LoadOrStore(name, "something else")
	return []string{value.(string)}, nil
}

func TestTheHostPicksTheTenant(t *testing.T) {
	t.Parallel()
	tronco, dns := New(t), &records{}
	tronco.OK("apply", "../../../example/setup.yaml")
	server := tronco.Serve(app.Settings{Domain: "tel.example", DNS: dns})
	page := func(host string) Reply { return server.With("Host", host).Do("GET //login", "") }
	page("admin.tel.example").Is(200, "Operadora Exemplo")
	if home := page("Aurora.tel.example.:443").Is(200, "Aurora Telecom"); strings.Contains(home.Body, "Operadora") {
		t.Error("a reseller's page names the carrier")
	}
	aurora, boreal := server.As(tronco.User("owner@aurora.example", "aurora")), server.As(tronco.User("owner@boreal.example", "boreal"))
	const own = "/domains/Portal.Aurora.example"
	claim := aurora.Do("PUT /resellers/aurora"+own, "").Is(200, `"verified":false`)
	boreal.Do("PUT /resellers/boreal"+own, "").Is(200)
	for _, host := range []string{"tel.example", "aurora.localhost", "x.aurora.tel.example", "aurora", "www.tel.example", "portal.aurora.example"} {
		page(host).Is(404)
		server.With("Host", host).Do("GET //healthz", "").Is(200)
		tronco.Equal(aurora.With("Host", host).Get("/resellers").Field("items.*.slug"), "aurora")
	}
	tronco.Equal(aurora.With("Host", "boreal.tel.example").Get("/resellers").Field("items.*.slug"), "aurora")

	aurora.Do("POST /resellers/aurora"+own+"/verification", "").Is(409, "_tronco.portal.aurora.example")
	aurora.Do("POST /resellers/aurora"+own+"/verification?vouch=true", "").Is(403)
	dns.Store(claim.Field("txt_name")+".", claim.Field("txt_value"))
	boreal.Do("POST /resellers/boreal"+own+"/verification", "").Is(409)
	aurora.Do("POST /resellers/aurora"+own+"/verification", "").Is(200, `"verified":true`)
	page("portal.aurora.example").Is(200, "Aurora Telecom")
	server.With("Host", "portal.aurora.example").Do("POST /sessions", `{"email": "owner@aurora.example", "password": %q}`, Password).Is(201)
	tronco.Contains(tronco.OK("user", "link", "owner@aurora.example", "--reseller", "aurora"), "http://aurora.localhost:8080/password#")
	for _, host := range []string{"boreal.tel.example", "tel.example", "10.0.0.1", "no_dots", "a b.example"} {
		aurora.Do("PUT /resellers/aurora/domains/"+url.PathEscape(host), "").Is(422)
	}
	aurora.Do("DELETE /resellers/aurora"+own, "").Is(204)
	page("portal.aurora.example").Is(404)
}

func TestALinkSetsAPasswordOnItsPage(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t)
	tronco.Apply(tronco.Edit(setup, "Acme Ltda.", "Acme <b>"))
	link := JSON[map[string]string](tronco, "user", "create", "bia@acme.example", "--reseller", "acme")
	tronco.Equal(link["link"], "http://acme.localhost:8080/password#"+link["code"])
	acme := tronco.Serve(app.Settings{}).With("Host", "acme.localhost").With("Content-Type", "application/x-www-form-urlencoded")
	acme.Do("GET //password", "").Is(200, "Acme &lt;b&gt;", "<form")
	form := func(password string) string {
		return url.Values{"link_code": {link["code"]}, "password": {password}}.Encode()
	}
	for _, wrong := range []string{"", "short"} {
		if again := acme.Do("POST //password", form(wrong)).Is(422, "<form"); strings.Contains(again.Body, link["code"]) {
			t.Error("the page holds the link's code")
		}
	}
	acme.With("Sec-Fetch-Site", "cross-site").Do("POST //password", form(Password)).Is(403)
	acme.Do("POST //password", form(Password)).Is(303)
	acme.Do("POST /sessions", `{"email": "bia@acme.example", "password": %q}`, Password).Is(201)
}

func TestASuspendedResellerCanOnlyReadAndPay(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	tronco.Apply(tronco.Edit(Acme, "vc1_invoices", "reseller_invoices") + Subscription("a", "committed") + Subscription("p", "metered", Prepaid("d", 500)))
	tronco.Close("2026-09")
	server := tronco.Serve(app.Settings{})
	admin, owner := server.As(tronco.User("admin@example.com", "")), server.As(tronco.User("owner@acme.example", "acme"))
	admin.Do("PUT /resellers/acme", `{"suspended": true}`).Is(200)
	owner.Get("/resellers/acme").Is(200, `"suspended":true`)
	owner.Get("/exports/documents")
	owner.Do("POST /documents/STM-000001/payments", `{"reference": "pix", "amount_cents": 3000, "paid_at": "2026-10-05"}`).Is(200)
	const deposit = `{"reference": "x", "amount_cents": 500}`
	owner.Do("POST /resellers/acme/subscriptions/p/deposits", deposit).Is(422, "suspended")
	owner.Do("PUT /resellers/acme/settings", `{"due_day": 5}`).Is(403, "suspended")
	owner.Do("POST /users", `{"email": "x@acme.example", "roles": ["reseller_seller"]}`).Is(403, "suspended")
	owner.Do("PUT /resellers/acme", `{"suspended": false}`).Is(403)
	tronco.Equal(server.As(tronco.SourceToken("pulse")).Authorise("call", "a", Landline), 7200)
	admin.Do("PUT /resellers/acme", `{"suspended": false}`).Is(200)
	owner.Do("POST /resellers/acme/subscriptions/p/deposits", deposit).Is(200)
}
