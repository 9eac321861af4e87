package web

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/ui/kit"
	"tronco/internal/value/fault"
)

const secondFactorPath = "/account/second-factor"

func account(c *request) kit.Page {
	me := must(identity.Me(c.ctx, c.db, c.actor))
	factor := kit.Badge{Label: T("Off"), Tone: kit.Warning}
	if me.HasTOTP {
		factor = kit.Badge{Label: T("On"), Tone: kit.Good}
	}
	sessions := layout[identity.Token]{head: []T{"Opened", "From where", "Last used", ""}, row: func(t identity.Token) []any {
		return []any{t.CreatedAt, strings.TrimPrefix(t.Name, "from "), t.LastUsedAt, kit.Buttons{c.button("End", "/tokens/%s", t.ID)}}
	}}
	return kit.Page{Title: T("Your account"), Actions: kit.Buttons{c.button("API tokens", "/tokens")}, Body: []any{
		kit.Card{
			Title: T("Login"), Actions: kit.Buttons{
				onlyIf(c.actor.InPerson, c.button("Change the password", "/account/password")),
				onlyIf(c.actor.InPerson && !me.HasTOTP, c.button("Set up a second factor", secondFactorPath)),
			},
			Body: kit.Facts{{Label: T("Name"), Value: me.Name}, {Label: T("E-mail"), Value: me.Email}, {Label: T("Roles"), Value: roleNames(me)}, {Label: T("Second factor"), Value: factor}},
		},
		kit.Card{Title: T("Sessions"), Body: sessions.table(first(c, identity.Tokens, given("kind", "session", "user", me.ID), pageSize))},
	}}
}

func changePassword(c *request) form {
	var current, next string
	return form{
		title: T("Change the password"), note: T("Your other sessions will end."), back: c.url("/account"), alone: true, done: T("Your password is changed."),
		groups: kit.Fields(kit.Password("password", "Current password", &current, "current-password"), newPasswordField("new_password", &next)),
		act:    func() { check(identity.ChangePassword(c.ctx, c.db, c.actor, c.visit(), current, next)) },
	}
}

// secondFactor asks for the password, shows the new secret, and then takes a code of it.
func secondFactor(c *request) form {
	var password, code, sealed string
	scan := func(e identity.Enrolment) form {
		sealed = c.seal(e)
		return form{
			title: T("Set up a second factor"), note: T("Scan this with an authenticator app, or type the key into it. Then enter the code that it shows."),
			before: []any{kit.QR(e.URI), kit.Copyable(e.Secret)}, groups: kit.Fields(codeField(&code), kit.Hidden("enrolment", &sealed)),
			submit: "Turn it on", alone: true, done: T("Your second factor is on."), next: c.home,
			act: func() { check(identity.ConfirmTOTP(c.ctx, c.db, c.Key, c.actor, c.visit(), code)) },
		}
	}
	if c.sent("enrolment") != "" {
		var e identity.Enrolment
		c.unseal(c.sent("enrolment"), &e)
		return scan(e)
	}
	f := form{
		title: T("Set up a second factor"), note: T("You will log in with your password and a code from an app on your phone. Confirm your password to start."),
		groups: kit.Fields(kit.Password("password", "Password", &password, "current-password").Set("autofocus", true)), submit: "Continue", alone: true,
		act: func() {
			next := scan(must(identity.StartTOTP(c.ctx, c.db, c.Key, c.actor, c.visit(), password)))
			c.instead = c.showing(next.page(next.view(false)))
		},
	}
	if c.actor.NeedsTOTP {
		f.before = kit.Notice{Text: T("The carrier's staff need a second factor before anything else.")}
	} else {
		f.back = c.url("/account")
	}
	return f
}

func (c *request) integrationTabs() []kit.Link {
	return []kit.Link{c.tab("API tokens", "/tokens"), c.tab("Webhooks", "/webhooks"), c.tab("Events", "/events")}
}

func tokenList(c *request) kit.Page {
	create := onlyIf(c.actor.InPerson, c.button("New token", "/tokens/new"))
	where := given("api", "true")
	if c.portal == carrier {
		where["own"] = "true"
	}
	return kit.Page{
		Title: T("API tokens"), Tabs: c.integrationTabs(), Actions: kit.Buttons{create.Main()},
		Note: T("A token lets a program use the API, which is described at %s.").With("/api/v1/openapi.json"),
		Body: paged(c, kit.Filters{}, identity.Tokens, where, layout[identity.Token]{
			head:  []T{"Token", "Belongs to", "Permissions", "Last used", "Expires", ""},
			empty: kit.Empty{Title: "No API tokens", Note: "A token can do only what you choose for it, and never more than you can.", Action: create},
			row: func(t identity.Token) []any {
				return []any{
					kit.Noted{Value: cmp.Or[any](kit.If(t.Name != "", t.Name), T("No name")), Note: kit.Code(t.Hint + "…")}, t.User + t.Source, len(t.Scope), t.LastUsedAt, c.expiry(t.ExpiresAt),
					kit.Buttons{c.button("Revoke", "/tokens/%s", t.ID)},
				}
			},
		}),
	}
}

func (c *request) expiry(at time.Time) any {
	if at.Before(c.now) {
		return kit.Badge{Label: T("Expired")}
	}
	return at
}

func (c *request) tokenForm(request *identity.TokenRequest, back string, fields ...*kit.Field) form {
	var secret identity.Secret
	request.Days = identity.DefaultTokenDays
	return form{
		title: T("New token"), submit: "Create the token", back: back,
		groups: kit.Fields(append([]*kit.Field{
			kit.Line("name", "What it is for", &request.Name).Required(), kit.Quantity("days", "Valid for", &request.Days).Unit("days").Required(),
		}, fields...)...),
		act:    func() { secret = must(identity.CreateToken(c.ctx, c.db, c.actor, c.now, *request)) },
		result: func() kit.Page { return secretPage("Your new token", secret.Token, back) },
	}
}

func secretPage(title T, secret, back string) kit.Page {
	return shownOnce(title, kit.Copyable(secret), back)
}

func shownOnce(title T, secret any, back string) kit.Page {
	return kit.Page{Title: title, Body: []any{
		kit.Notice{Tone: kit.Warning, Text: T("Copy it now. It is shown only this once.")}, secret, kit.Buttons{{Label: T("Done"), URL: back, Primary: true}},
	}}
}

func newToken(c *request) form {
	var (
		request identity.TokenRequest
		held    terms
	)
	for _, p := range permissions {
		if c.actor.Can(identity.Permission(p.value)) {
			held = append(held, p)
		}
	}
	return c.tokenForm(&request, c.url("/tokens"), kit.Checks("scope", "What it may do", &request.Scope, held.options()...).Required())
}

func revokeToken(c *request) form {
	token := one(c, identity.Tokens, given("id", c.param("token")))
	f := form{
		title: T("Revoke %s?").With(cmp.Or(token.Name, token.Hint+"…")), note: T("Whatever uses it stops working at once."), submit: "Revoke", danger: true, back: c.url("/tokens"), done: T("Revoked."),
		act: func() {
			if err := identity.Revoke(c.ctx, c.db, c.actor, token.ID); !errors.Is(err, fault.NotFound) {
				check(err)
			}
		},
	}
	if token.Kind == "session" {
		f.title, f.note, f.submit, f.back = T("End this session?"), T("Whoever is using it must log in again."), "End", c.url("/account")
	}
	return f
}
