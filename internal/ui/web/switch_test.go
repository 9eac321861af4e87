package web_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/connector/sippulse"
	"tronco/internal/connector/sippulse/sippulsetest"
)

const sipAccount = "7500001@" + SIPDomain

// showsSoon opens a page until a job has made it say something.
func showsSoon(c Client, path, text string) (page Page) {
	c.Tronco.Helper()
	c.Tronco.Eventually(path+" to show "+text, func() bool {
		page = c.Open(path)
		return strings.Contains(page.Text(), text)
	})
	return page
}

func TestASIPPasswordIsShownOnceAndKeptNowhere(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"), `      - {legal_name: Outra Ltda., document: 11.444.777/0001-61}`)
	server, pulse := tronco.ServeWithSwitch(app.Settings{})
	owner, admin := server.Portal("owner@acme.example", "acme"), server.Portal("admin@cliente.example", "acme", "--customer", "52998224725")
	owner.Open("/subscriptions/a/account").Send().Shows(sipAccount).Confirm()
	showsSoon(owner, "/subscriptions/a/terms", "Up to date")
	const countReplies = "SELECT count(*) FROM integration.replies" // they are sealed, so no search would find a password there
	replies := tronco.SQL(countReplies)
	present := func() string { return pulse.Subscriber(sipAccount)["password"] }
	for path, user := range map[string]Client{"/subscriptions/a/terms": owner, "/app/subscriptions/a/terms": admin} {
		old := present()
		user.Open(path).Follow("New password").Send().Shows("7500001", SIPDomain, present()).Hides(old).Follow("Done").Hides(present())
	}

	const ask = "POST /switch/subscribers/" + sipAccount + "/password"
	api := server.As(tronco.User("api@cliente.example", "acme", "--customer", "52998224725")).With("Idempotency-Key", "once")
	for range 2 {
		old := present()
		tronco.Equal(api.Do(ask, "").Is(200).Field("password"), present())
		tronco.Equal(present() == old, false)
	}
	tronco.Equal(tronco.SQL(countReplies), replies)

	old := present()
	server.As(tronco.User("user@cliente.example", "acme", "--customer", "52998224725", "--role", "customer_user")).Do(ask, "").Is(403)
	server.As(tronco.User("admin@outra.example", "acme", "--customer", "11444777000161")).Do(ask, "").Is(404)
	pulse.Refuse("changePassword", "senha fraca")
	api.Do(ask, "").Is(409, "the old one still holds")
	server.As(tronco.User("staff@tel.example", "")).Do(ask, "").Is(409, "senha fraca [password] [password]")
	tronco.Equal(present(), old)
	pulse.Refuse("changePassword", "")
	pulse.DropReply("changePassword")
	api.Do(ask, "").Is(409, "may or may not")

	pulse.Refuse("updateSubscriber", "limite excedido")
	owner.Open("/subscriptions/a/channels").Send("quantity", "90").Confirm()
	showsSoon(owner, "/switch", "Try all again").Hides("limite excedido")
	server.Portal("pages@tel.example", "").Open("/switch").Shows("limite excedido [password]")

	server.Stop()
	kept := server.Log.String()
	for table := range strings.FieldsSeq(tronco.SQL("SELECT oid::regclass FROM pg_class WHERE relkind = 'r' AND relnamespace::regnamespace::text !~ '^(pg_|information|migrations)'")) {
		kept += tronco.SQL("SELECT to_jsonb(t) FROM %s t", table)
	}
	tronco.Contains(kept, "limite excedido", "/SipPulse/SubscriberWS", "password_asked_at\": \"", `"kind": "provision"`, "/password")
	tronco.Equal(len(pulse.Passwords()) > 10, true)
	for _, password := range append(pulse.Passwords(), pulse.Password) {
		if strings.Contains(kept, password) || strings.Contains(kept, hex.EncodeToString([]byte(password))) {
			t.Errorf("the database or the log has the password %s", password)
		}
	}
}

func TestTheCarrierTakesASwitchFromLabToLive(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered", Channels(4)))
	pulse := sippulsetest.New(t)
	server := tronco.Serve(app.Settings{Providers: app.Providers{SipPulse: sippulse.Config{Address: pulse.URL, Login: pulse.Login, Password: pulse.Password}}})
	staff, api := server.Portal("staff@tel.example", ""), server.As(tronco.User("api@tel.example", ""))
	form := staff.Open("/switch").Shows("LAB mode").Follow("Confirm a rate plan")
	form.Send("sip_domain", "sip tel", "confirmed", "yes").Says(422, "is not a SIP domain")
	staff.Open("/switch/settings/mode").Send("mode", "live").Says(409, "must be confirmed first")
	form.Send("sip_domain", "SIP.tel.example", "profile", "trunk", "rate_plan", "7", "confirmed", "yes").Shows("staff@tel.example")
	staff.Open("/switch/settings/domain").Send("sip_domain", "sip.acme.example").Shows("sip.acme.example")
	code := api.Do("POST /resellers/acme/subscriptions/a/sip-accounts", "{}").Is(201).Field("accountcode")
	tronco.Equal(code, "7500001@sip.acme.example")
	showsSoon(staff, "/switch/refusals", "Create the subscriber").Shows(code)

	staff.Open("/switch/settings/allowlist").Send("allowlist", "7500009").Says(422, "neither an account code")
	staff.Open("/switch/settings/allowlist").Send("allowlist", code+"\r\n \r\n(11) 3000-0001").Shows("+551130000001")
	showsSoon(staff, "/switch/subscribers?status=done", code)
	staff.Open("/switch/settings/mode").Send("mode", "live").Shows("Connected")
	tronco.Equal(api.Get("/switch/connection").Field("mode"), "live")

	pulse.Put(code, sippulsetest.Record{"callLimit": "40"})
	staff.Post("/switch/all/check", nil).Shows("That applied to 1 subscriber.")
	showsSoon(staff, "/switch/differences", "The call limit is 40, and should be 4").Follow("Put right").Send().Shows("No differences were found")
	tronco.Eventually("the limit", func() bool { return pulse.Subscriber(code)["callLimit"] == "4" })

	const old = "old@" + SIPDomain
	pulse.Put(old, sippulsetest.Record{"password": "theirs"})
	staff.Open("/resellers/acme/subscriptions/a/account").Send("accountcode", old).Confirm()
	showsSoon(staff, "/switch", "Adopt all").Shows("The rate plan is 0, and should be 7").Follow("Adopt").Send().Shows("That applied to 1 subscriber.")
	showsSoon(staff, "/switch", "The switch is up to date")
	tronco.Equal(api.Get("/switch-subscribers").Field("items.*.wanted.call_limit"), "2 2")
}

func TestWithNoSwitchChangesAreTasks(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered", Channels(4)), Subscription("b", "metered"))
	server := tronco.Serve(app.Settings{})
	staff, owner := server.Portal("staff@tel.example", ""), server.Portal("owner@acme.example", "acme")
	showsSoon(owner, "/switch", "4 channels").Hides("Mark as done", "Mark all as done")
	staff.Open("/switch").Follow("Mark all as done").Send().Shows("That applied to 2 subscribers.", "The switch is up to date")
	owner.Open("/subscriptions/a/channels").Send("quantity", "9").Confirm()
	showsSoon(staff, "/resellers/acme/switch", "9 channels").Shows("It was:", "4 channels")
	staff.Post("/switch/subscribers/a/done?seen=1", nil).Shows("the list has changed", "9 channels")
	staff.Post("/switch/subscribers/a/done", nil).Shows("The switch is up to date")
	owner.Open("/subscriptions/a/terms").Hides("New password")
}
