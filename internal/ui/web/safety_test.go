package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/ui/web"
)

const (
	customerDocument = "52998224725"
	rival            = `resellers: [{slug: rival, legal_name: Rival S.A., document: 11.444.777/0001-61,
  contracts: [{from: 2026-09-01, price_version: 2016-01-01, tier: T1, commitment_cents: 0, billing_mode: vc1_invoices}],
  customers: [{legal_name: Cliente Ltda., document: 529.982.247-25}]}]`
)

func serveAcme(t *testing.T, subscriptions ...string) (*Tronco, *Server) {
	t.Helper()
	tronco, _ := NewAcme(t, subscriptions...)
	return tronco, tronco.Serve(app.Settings{})
}

func TestAFormFromAnotherSiteIsRefused(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "metered"))
	owner := server.Portal("owner@acme.example", "acme")
	sent := owner.Open("/subscriptions/shop/block").Values()
	for _, header := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://rival.localhost"}, {"Origin", "null"}} {
		owner.With(header[0], header[1]).Post("/subscriptions/shop/block", sent).Says(403, "from another site")
		server.At("acme").With(header[0], header[1]).Post("/login", url.Values{"email": {"owner@acme.example"}, "password": {Password}}).Says(403)
	}
	owner.Open("/subscriptions/shop/block?" + sent.Encode()).Shows()
	tronco.Equal(tronco.SQL("SELECT count(*) FROM control.blocks"), 0)
	owner.With("Origin", "http://acme.localhost").Post("/subscriptions/shop/block", sent).Shows("Calls are blocked")
}

func TestCookiesStayOnTheirHostAndPagesRunNoForeignCode(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t)
	tronco.User("seller@acme.example", "acme", "--role", "reseller_seller")
	visitor := tronco.Serve(app.Settings{Domain: "tronco.example"}).With("Host", "acme.tronco.example")
	reply := visitor.With("Content-Type", "application/x-www-form-urlencoded").Do("POST //login", "email=seller@acme.example&password="+url.QueryEscape(Password)).Is(303)
	cookie := must(http.ParseSetCookie(reply.Header.Get("Set-Cookie")))
	tronco.Equal([]any{cookie.Name, cookie.Domain, cookie.Path, cookie.Secure, cookie.HttpOnly, cookie.SameSite}, []any{"__Host-session", "", "/", true, true, http.SameSiteLaxMode})

	tronco.Equal(visitor.With("Cookie", "session="+cookie.Value).Open("/").Path, "/login")
	home := visitor.With("Cookie", "__Host-session="+cookie.Value).Open("/").Shows("Sair")
	tronco.Equal(home.Header.Get("Content-Security-Policy"),
		"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'")
	home.Client.Post("/logout", nil)
	tronco.Equal(home.Client.Open("/").Path, "/login")
}

func TestNothingRedirectsToAnotherSite(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t)
	tronco.User("seller@acme.example", "acme", "--role", "reseller_seller")
	visitor := server.At("acme").With("Content-Type", "application/x-www-form-urlencoded")
	for next, want := range map[string]string{
		"/customers?q=a": "/customers?q=a", "https://other.example": "/", "//other.example": "/", `/\other.example`: "/", "/\t/other.example": "/", "javascript:alert(1)": "/",
	} {
		query := "next=" + url.QueryEscape(next)
		tronco.Equal(visitor.Do("POST //login?"+query, "email=seller@acme.example&password="+url.QueryEscape(Password)).Header.Get("Location"), want)
		tronco.Equal(visitor.Do("POST //language", query).Header.Get("Location"), want)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	const text = `"><x-planted>`
	tronco, server := serveAcme(t, Subscription("shop", "metered"))
	owner := server.Portal("owner@acme.example", "acme")
	owner.Open("/settings/brand").Send("brand.support_url", "javascript:alert(1)").Says(422, "https://")
	owner.Open("/settings/brand").Send("brand.name", text).Shows(text)
	owner.Open("/customers/"+customerDocument+"/edit").Send("legal_name", "="+text).Shows(text)
	owner.Open("/plans/metered/edit").Send("name", text).Shows(text)
	owner.Open("/subscriptions/shop/charge").Send("description", text, "amount_cents", "1").Confirm().Shows(text)
	owner.Open("/subscriptions/shop/block").Send("note", text).Shows(text)
	names := strings.NewReplacer("{$}", "", "{reseller}", "acme", "{customer}", customerDocument, "{subscription}", "shop", "{plan}", "metered")
	shown := 0
	for portal, c := range map[string]Client{
		"carrier": server.Portal("admin@example.com", ""), "reseller": owner, "customer": server.Portal("ana@cliente.example", "acme", "--customer", customerDocument),
	} {
		for _, pattern := range web.Patterns()[portal] {
			if path, found := strings.CutPrefix(names.Replace(pattern), "GET "); found && !strings.Contains(path, "{") {
				page := c.Open(path + "?" + url.Values{"q": {text}, "number": {text}, "accountcode": {text}}.Encode())
				tronco.Equal(strings.Contains(page.Body, "<x-planted"), false)
				shown += strings.Count(c.Open(path).Text(), text)
			}
		}
	}
	tronco.Equal(shown > 100, true)
	tronco.Contains(owner.Open("/customers?format=csv").Body, `'=`)
}

func TestALoginPageShowsOnlyItsReseller(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t)
	tronco.Apply(rival + "\ncarrier: {legal_name: Operadora S.A., document: 45.723.174/0001-10}")
	others := []string{"Operadora", "Rival", "tronco", "Tronco"}
	server.At("acme").Open("/login").Shows("Acme Ltda.").Hides(others...)

	owner := server.Portal("owner@acme.example", "acme")
	owner.Open("/settings/brand").Send("brand.name", "Fala Acme", "brand.support_email", "ajuda@acme.example").Shows("The brand is saved")
	owner.Open("/files/favicon/edit").Send("file", picture(32, 32)).Shows("Saved")
	login := server.At("acme").Open("/login").Shows("Fala Acme", "ajuda@acme.example").Hides(append(others, "Acme Ltda.")...)
	tronco.Equal(server.At("acme").Open(regexp.MustCompile(`/brand/favicon[^"]+`).FindString(login.Body)).Header.Get("Content-Type"), "image/png")

	server.At("rival").Open("/login").Shows("Rival S.A.").Hides("Acme", "Operadora", "/brand/")
	server.At("rival").Open("/brand/favicon").Says(404)
	server.At("cliente").Open("/login").Shows().Hides("Acme", "Rival", "Operadora")
	server.At("nobody").Open("/login").Says(404)
}

// pass sends a passage page's form to a reseller's host, as a browser at another host would.
func pass(server *Server, from, slug, code string) Page {
	return server.At(slug).With("Host", slug+".localhost:8080").With("Origin", "http://"+from+".localhost:8080").Post("/arrive", url.Values{"code": {code}})
}

func TestTheGatewaySendsACustomerOnAndRevealsNobody(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "metered"))
	tronco.Apply(rival)
	tronco.User("ana@cliente.example", "acme", "--customer", customerDocument)
	tronco.User("seller@acme.example", "acme", "--role", "reseller_seller")
	gateway := server.At("cliente")
	answer := func(path, email, password string) string {
		page := gateway.Open(path).Send("email", email, "password", password)
		return strings.ReplaceAll(http.StatusText(page.Status)+page.Body, email, "")
	}
	for _, path := range []string{"/login", "/forgot"} {
		tronco.Equal(answer(path, "ana@cliente.example", "a wrong password"), answer(path, "nobody@cliente.example", Password))
		tronco.Equal(answer(path, "seller@acme.example", Password), answer(path, "nobody@cliente.example", Password))
	}

	logIn := func() Page { return gateway.Open("/login").Send("email", "ana@cliente.example", "password", Password) }
	code := logIn().Shows("Acme Ltda.").Hides("Rival").Values().Get("code")
	pass(server, "rival", "acme", code).Says(403)
	tronco.Equal(pass(server, "cliente", "rival", code).Path, "/login")
	tronco.Equal(server.As(code).Do("GET /me", "").Status, 401)
	tronco.Equal(pass(server, "cliente", "acme", code).Shows("Cliente Ltda.").Path, "/app")
	tronco.Equal(pass(server, "cliente", "acme", code).Path, "/login")

	tronco.User("ana@cliente.example", "rival", "--customer", customerDocument)
	logIn().Shows("Acme Ltda.", "Rival S.A.")
}

func TestTheGatewayAsksForASecondFactorAndCountsWrongCodes(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "metered"))
	tronco.Apply(rival)
	tronco.User("ana@cliente.example", "rival", "--customer", customerDocument)
	enrolling := server.Portal("ana@cliente.example", "acme", "--customer", customerDocument).Open("/app/account/second-factor").Send("password", Password)
	secret := regexp.MustCompile(`[A-Z2-7]{32}`).FindString(enrolling.Text())
	code := func() string { return must(totp.GenerateCode(secret, tronco.Clock())) }
	enrolling.Send("code", code()).Shows()
	tronco.Wait(time.Minute)

	asked := server.At("cliente").Open("/login").Send("email", "ana@cliente.example", "password", Password).Shows("Enter your code")
	asked.Send("code", code()).Shows("Acme Ltda.", "Rival S.A.")
	for range 10 {
		asked.Send("code", "000000").Says(401)
	}
	tronco.Wait(time.Minute)
	asked.Send("code", code()).Says(429)
}

func TestStaffActAsAUserUnderBothNames(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "metered"))
	tronco.User("owner@acme.example", "acme")
	passage := server.Portal("admin@example.com", "").Open("/resellers/acme/users").Follow("Act as").Send("reason", "Ticket 12").Shows()
	acting := pass(server, "admin", "acme", passage.Values().Get("code")).Shows("You are acting as this user").Client.With("Origin", "")
	acting.Open("/subscriptions/shop/block").Send().Shows("Calls are blocked")
	tronco.Contains(tronco.SQL("SELECT blocked_by FROM control.blocks"), "admin@example.com", "owner@acme.example")
}
