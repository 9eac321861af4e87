package identity_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
)

// serve returns clients with no token, at the carrier's host and at Acme's.
func serve(t *testing.T) (tronco *Tronco, server *Server, admin, acme Client) {
	t.Helper()
	t.Parallel()
	tronco, _ = NewAcme(t, Subscription("a", "metered"))
	server = tronco.Serve(app.Settings{TrustedProxies: "127.0.0.1"})
	return tronco, server, server.With("Host", "admin.localhost"), server.With("Host", "ACME.localhost:8080")
}

func logIn(at Client, email, password, code string) Reply {
	return at.Do("POST /sessions", `{"email": %q, "password": %q, "code": %q}`, email, password, code)
}

func session(at Client, email string) Client {
	at.Tronco.Helper()
	return at.As(logIn(at, email, Password, "").Is(201).Field("token"))
}

func linkCode(tronco *Tronco, args ...string) string {
	tronco.Helper()
	return JSON[map[string]string](tronco, append([]string{"user"}, args...)...)["code"]
}

func TestThePermissionTableIsTheCodes(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	held := func(where string) []string {
		return strings.Fields(tronco.SQL("SELECT DISTINCT permission COLLATE \"C\" FROM identity.role_permissions WHERE %s ORDER BY 1", where))
	}
	tronco.Equal(held("role = 'vc1_admin'"), slices.Sorted(slices.Values(identity.AllPermissions)))
	tronco.Equal(held("role = 'reseller_owner'"), held("role NOT LIKE 'vc1%'"))
	tronco.Equal(held("role LIKE 'customer%'"), "[billing.read calls.read customers.read ports.request users.manage]")
	tronco.Equal(tronco.SQL("SELECT count(*) FROM identity.roles"), 11)
	tronco.Equal(tronco.SQL("SELECT count(*) FROM identity.users"), 0)
}

func TestTheFirstAdministratorSetsAPasswordAndASecondFactor(t *testing.T) {
	tronco, server, admin, acme := serve(t)
	code := linkCode(tronco, "create", "Ana@Example.com")
	logIn(admin, "ana@example.com", Password, "").Is(401)
	admin.Do("POST /passwords", `{"code": %q, "password": "short"}`, code).Is(422, "at least 12")
	admin.Do("POST /passwords", `{"code": %q, "password": %q}`, code, Password).Is(204)
	admin.Do("POST /passwords", `{"code": %q, "password": %q}`, code, Password).Is(422, "wrong, used or expired")
	tronco.Contains(tronco.SQL("SELECT password_hash FROM identity.credentials"), "$argon2id$v=19$m=19456,t=2,p=1$")
	logIn(acme, "ana@example.com", Password, "").Is(401)
	logIn(server.With("Host", "nobody.localhost"), "ana@example.com", Password, "").Is(404)

	ana, elsewhere := session(admin, " ANA@example.com"), session(admin, "ana@example.com")
	ana.Do("GET /resellers", "").Is(403, "second factor")
	ana.Do("POST /tokens", `{"scope": ["setup.read"]}`).Is(403, "second factor")
	ana.Get("/me").Is(200, `"permissions":[],"needs_totp":true`)
	ana.Do("POST /me/totp", `{"password": "not my password"}`).Is(422)
	secret := ana.Do("POST /me/totp", `{"password": %q}`, Password).Is(201, "otpauth://totp/").Field("secret")
	current := func() string {
		code, err := totp.GenerateCode(secret, tronco.Clock())
		dbtest.Must(t, err)
		return code
	}
	ana.Do("POST /me/totp/confirmation", `{"code": "12345"}`).Is(422)
	ana.Do("POST /me/totp/confirmation", `{"code": %q}`, current()).Is(204)
	ana.Get("/resellers")
	elsewhere.Do("GET /me", "").Is(401)

	logIn(admin, "ana@example.com", Password, "").Is(401, "code_required")
	logIn(admin, "ana@example.com", Password, current()).Is(401) // it has been used
	tronco.Wait(30 * time.Second)
	logIn(admin, "ana@example.com", "not my password", current()).Is(401)
	token := logIn(admin, "ana@example.com", Password, current()).Is(201).Field("token")

	// A new password does not get past the second factor. Only someone else can remove that.
	admin.Do("POST /passwords", `{"code": %q, "password": %q}`, linkCode(tronco, "link", "ana@example.com"), Password).Is(204)
	admin.As(token).Do("GET /me", "").Is(401)
	logIn(admin, "ana@example.com", Password, "").Is(401, "code_required")
	tronco.OK("user", "reset-totp", "ana@example.com")
	session(admin, "ana@example.com").Do("GET /resellers", "").Is(403, "second factor")

	stored := tronco.SQL(`SELECT to_jsonb(t)::text FROM identity.credentials t UNION ALL SELECT to_jsonb(t)::text FROM identity.tokens t
		UNION ALL SELECT to_jsonb(t)::text FROM audit.audit_log t UNION ALL SELECT to_jsonb(t)::text FROM river.river_job t`) + server.Log.String()
	for _, secret := range []string{code, secret, fmt.Sprintf("%x", secret), token, Password} {
		if strings.Contains(stored, secret) {
			t.Errorf("%s is stored or logged", secret)
		}
	}
}

func TestLinksAndSessionsRunOut(t *testing.T) {
	tronco, _, _, acme := serve(t)
	tronco.User("bia@acme.example", "acme")
	bia := session(acme, "bia@acme.example")
	for _, email := range []string{"bia@acme.example", "nobody@acme.example"} {
		tronco.Equal(acme.Do("POST /password-resets", `{"email": %q}`, email).Is(204).Body, "")
	}
	tronco.Equal(JSON[[]identity.User](tronco, "user", "list")[0].LinkWanted, true)
	replaced, code := linkCode(tronco, "link", "bia@acme.example", "--reseller", "acme"), linkCode(tronco, "link", "bia@acme.example", "--reseller", "acme")
	acme.Do("POST /passwords", `{"code": %q, "password": %q}`, replaced, Password).Is(422)
	tronco.Wait(2 * time.Hour)
	acme.Do("POST /passwords", `{"code": %q, "password": %q}`, code, Password).Is(422)
	bia.Get("/me")
	tronco.Wait(10 * time.Hour)
	bia.Do("GET /me", "").Is(401)

	first, second, third := session(acme, "bia@acme.example"), session(acme, "bia@acme.example"), session(acme, "bia@acme.example")
	first.Do("DELETE /tokens/"+first.Get("/tokens?kind=session").Field("items.0.id"), "").Is(204)
	third.Do("GET /me", "").Is(401)
	first.Do("PUT /me/password", `{"password": %q, "new_password": "uma senha bem diferente"}`, Password).Is(204)
	second.Do("GET /me", "").Is(401)
	first.Do("DELETE /sessions/current", "").Is(204)
	first.Do("GET /me", "").Is(401)
	logIn(acme, "bia@acme.example", "uma senha bem diferente", "").Is(201)
}

func TestGuessingIsThrottledWithoutLockingTheOwnerOut(t *testing.T) {
	tronco, _, _, acme := serve(t)
	tronco.User("bia@acme.example", "acme")
	from := func(n int) Client { return acme.With("X-Forwarded-For", fmt.Sprintf("203.0.113.99, 192.0.2.%d", n)) }
	statuses := func(c Client, email string, tries int) (all []int) {
		for range tries {
			all = append(all, logIn(c, email, "a wrong guess", "").Status)
		}
		return slices.Compact(all)
	}
	tronco.Equal(statuses(from(1), "bia@acme.example", 40), "[401 429]")
	tronco.Equal(statuses(from(1), "nobody@acme.example", 11), "[401 429]")
	tronco.Equal(logIn(from(1), "bia@acme.example", Password, "").Is(429).Header.Get("Retry-After"), 900)
	for range 12 {
		session(from(2), "bia@acme.example")
	}
	tronco.Equal([]any{statuses(from(3), "bia@acme.example", 10), statuses(from(4), "bia@acme.example", 10), statuses(from(5), "bia@acme.example", 1)}, "[[401] [401] [429]]")
	tronco.Wait(identity.ThrottleWindow)
	session(from(1), "bia@acme.example")
}

func TestNobodyGrantsMoreThanTheyHold(t *testing.T) {
	tronco, server, _, acme := serve(t)
	owner := server.As(tronco.User("owner@acme.example", "acme"))
	tronco.User("admin@acme.example", "acme", "--role", "reseller_admin")
	admin := session(acme, "admin@acme.example")
	invite := func(by Client, role, more string) Reply {
		return by.Do("POST /users", `{"email": "%s@acme.example", "roles": [%[1]q]%s}`, role, more)
	}
	invite(owner, "vc1_support", "").Is(422, "must be one of reseller_admin")
	invite(owner, "customer_user", "").Is(422)
	invite(admin, "reseller_owner", "").Is(403, "money.adjust")
	invite(admin, "reseller_finance", "").Is(403, "money.adjust")
	invite(admin, "customer_admin", `, "customer": "529.982.247-25"`).Is(201, `"customer":"52998224725"`, `"status":"invited"`)
	seller := invite(admin, "reseller_seller", "").Is(201).Field("id")
	invite(admin, "reseller_seller", "").Is(409)
	admin.Do("PATCH /users/"+seller, `{"roles": ["reseller_owner"]}`).Is(403)
	admin.Do("PATCH /users/"+admin.Get("/me").Field("id"), `{"roles": ["reseller_seller"]}`).Is(403, "someone else")
	admin.Do("PATCH /users/"+owner.Get("/me").Field("id"), `{"disabled": true}`).Is(403)
	admin.Do("DELETE /tokens/"+owner.Get("/tokens?user="+owner.Get("/me").Field("id")).Field("items.0.id"), "").Is(403)
	admin.Do("POST /tokens", `{"scope": ["money.adjust"]}`).Is(403)
	admin.Do("POST /tokens", `{"source": "pulse"}`).Is(403)
	tronco.Fails("does not hold", "token", "create", "--user", "admin@acme.example", "--reseller", "acme", "--scope", "money.adjust")
	tronco.Fails("must be one of", "user", "create", "x@acme.example", "--reseller", "acme", "--role", "vc1_admin")
	for _, scope := range []string{"carrier", "reseller"} {
		_, err := tronco.Query(Operator.Scope, "INSERT INTO identity.user_roles (reseller_id, user_id, scope, role, valid_from) VALUES (1, 1, '"+scope+"', 'vc1_admin', '2027-01-01')")
		if refusal, refused := err.(*database.Refusal); !refused || refusal.Code != "23503" { //nolint:errorlint // it is not wrapped
			t.Errorf("the database gave a reseller's user vc1_admin: %v", err)
		}
	}

	// A token has its scope, for its days, and no more than its user still holds.
	token := server.As(admin.Do("POST /tokens", `{"scope": ["billing.read", "customers.read"], "days": 3}`).Is(201).Field("token"))
	token.Get("/wallets")
	token.Do("GET /calls", "").Is(403, "calls.read")
	token.Do("POST /tokens", `{"scope": ["billing.read"]}`).Is(403)
	adminID := admin.Get("/me").Field("id")
	tronco.Wait(24 * time.Hour)
	owner.Do("PATCH /users/"+adminID, `{"roles": ["reseller_seller"]}`).Is(200, `"roles":["reseller_seller"]`)
	token.Do("GET /wallets", "").Is(403)
	token.Get("/customers")
	changes := owner.Get("/audit?subject=identity.user_roles&limit=2")
	tronco.Equal([]string{changes.Field("items.*.actor"), changes.Field("items.1.after.role"), changes.Field("items.0.after.valid_until")},
		"[owner@acme.example owner@acme.example reseller_seller 2027-06-16]")
	tronco.Wait(48 * time.Hour)
	token.Do("GET /customers", "").Is(401)

	admin = session(acme, "admin@acme.example")
	owner.Do("PATCH /users/"+adminID, `{"disabled": true}`).Is(200)
	logIn(acme, "admin@acme.example", Password, "").Is(401)
	tronco.OK("user", "enable", "admin@acme.example", "--reseller", "acme")
	admin.Do("GET /me", "").Is(401)
}

func TestStaffActAsAUserWithNoMoreThanBothHoldAndAreAudited(t *testing.T) {
	tronco, server, admin, _ := serve(t)
	owner := server.As(tronco.User("owner@acme.example", "acme"))
	ownerID := owner.Get("/me").Field("id")
	byToken := server.As(tronco.User("ana@example.com", ""))
	tronco.User("support@example.com", "", "--role", "vc1_support")
	tronco.SQL("UPDATE identity.users SET demo = true")
	actAs := func(staff Client, id string) Reply {
		return staff.Do("POST /users/"+id+"/sessions", `{"reason": "ticket 12"}`)
	}
	actAs(byToken, ownerID).Is(403)
	support, ana := session(admin, "support@example.com"), session(admin, "ana@example.com")
	actAs(support, ana.Get("/me").Field("id")).Is(403)
	limited := server.As(actAs(support, ownerID).Is(201).Field("token"))
	tronco.Equal(limited.Get("/me").Field("permissions.*"), "customers.read calls.read billing.read setup.read proposals.read network.read")

	acting := server.As(actAs(ana, ownerID).Is(201).Field("token"))
	acting.Do("PUT /resellers/acme/tier-table", `{"markup_pct": 50}`).Is(200)
	acting.Do("GET /sources", "").Is(403)
	acting.Do("POST /tokens", `{"scope": ["setup.read"]}`).Is(403)
	acting.Do("POST /me/totp", `{"password": %q}`, Password).Is(403)
	log := owner.Get("/audit?limit=2")
	tronco.Equal([]string{log.Field("items.0.actor"), log.Field("items.0.before.markup_pct"), log.Field("items.0.after.markup_pct"), log.Field("items.1.after.name")},
		"[ana@example.com as owner@acme.example 100.0000 50.0000 ana@example.com as owner@acme.example: ticket 12]")
	ana.Do("DELETE /sessions/current", "").Is(204)
	acting.Do("GET /me", "").Is(401)
}

func TestASourcesTokenIsAllThatIsPrintedAndCanBeRevoked(t *testing.T) {
	tronco, server, _, _ := serve(t)
	tronco.Apply("sources: [{name: other, format: asterisk, time_zone: UTC}]")
	output := tronco.Pipe("", "token", "create", "--source", "pulse")
	tronco.Equal([]any{len(strings.Fields(output.Stdout)), output.Stderr}, "[1 ]")
	pulse := server.As(strings.TrimSpace(output.Stdout))
	tronco.Equal(pulse.Authorise("one", "a", Landline), 7200)
	pulse.Do("POST /cdrs?source=other", "").Is(403, "for the source pulse")
	server.As(tronco.SourceToken("other")).End("one", 60).Is(404)
	tronco.OK("token", "revoke", JSON[[]identity.Token](tronco, "token", "list")[1].ID)
	tronco.Eventually("the token to be refused", func() bool { return pulse.End("none", 0).Status == 401 })
	tronco.Fails("no source", "token", "create", "--source", "nowhere")
}
