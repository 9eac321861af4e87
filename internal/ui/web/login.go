package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/fault"
)

const (
	loginPath   = "/login"
	arrivalPath = "/arrive"
)

// pendingLogin is a right password that waits for its one-time code. It travels sealed, so no page holds a password.
type pendingLogin struct {
	identity.Login
	Until time.Time
}

// loginForm asks for a password and then, if try says so, for a one-time code.
func (c *request) loginForm(try func(identity.Login) error) form {
	var (
		login   identity.Login
		pending string
	)
	codeForm := form{
		title: T("Enter your code"), note: T("Open your authenticator app, and type the six digits that it shows."), submit: "Log in", back: loginPath, alone: true,
		groups: kit.Fields(codeField(&login.Code), kit.Hidden("pending", &pending)),
		act: func() {
			var p pendingLogin
			if c.unseal(pending, &p); c.now.After(p.Until) {
				stop(fault.New("", "this took too long; cancel, and log in again"))
			}
			p.Code = login.Code
			check(try(p.Login))
		},
	}
	if c.sent("pending") != "" {
		return codeForm
	}
	return form{
		title: T("Log in"), submit: "Log in", alone: true, after: kit.Paragraph{Text: kit.Link{Label: T("Forgot your password?"), URL: "/forgot"}},
		groups: kit.Fields(emailField(&login.Email), kit.Password("password", "Password", &login.Password, "current-password")),
		act: func() {
			err := try(login)
			if !errors.Is(err, fault.NeedsCode) {
				check(err)
				return
			}
			pending = c.seal(pendingLogin{login, c.now.Add(5 * time.Minute)})
			c.instead = c.showing(codeForm.page(codeForm.view(false)))
		},
	}
}

// showing returns what shows a page in place of going on.
func (c *request) showing(page kit.Page) func() error {
	return func() error {
		c.render(http.StatusOK, page)
		return nil
	}
}

func emailField(email *string) *kit.Field {
	return kit.Email("email", "E-mail", email).Required().Wide().Set("autocomplete", "username").Set("autofocus", true)
}

func codeField(code *string) *kit.Field {
	return kit.Line("code", "One-time code", code).Required().Wide().Set("autocomplete", "one-time-code").Set("inputmode", "numeric").Set("autofocus", true)
}

func (c *request) startSession(session identity.Secret) {
	c.setCookie(sessionCookie, session.Token, session.ExpiresAt.Sub(c.now))
}

func logIn(c *request) form {
	f := c.loginForm(func(login identity.Login) error {
		session, err := identity.LogIn(c.ctx, c.db, c.Key, c.visit(), c.tenant.ResellerID, login)
		if err == nil {
			c.startSession(session)
		}
		return err
	})
	f.next = func() string { return c.query("next") }
	return f
}

func logInAtGateway(c *request) form {
	return c.loginForm(func(login identity.Login) error {
		passages, err := identity.LogInAsCustomer(c.ctx, c.db, c.Key, c.visit(), login)
		if err == nil {
			c.instead = c.showing(c.passagePage(passages...))
		}
		return err
	})
}

// passagePage takes a session to a reseller's host. Its code goes in a form, and so in no address and no log.
func (c *request) passagePage(passages ...identity.Passage) kit.Page {
	page := kit.Page{Title: T("Continue to your portal")}
	for _, p := range passages {
		address := c.addressOf(p.Slug)
		c.elsewhere = append(c.elsewhere, address)
		page.Body = append(page.Body, &kit.Form{
			Action: address + arrivalPath, Groups: kit.Fields(kit.Hidden("code", &p.Code)), Submit: p.ResellerName, Automatic: len(passages) == 1,
		})
	}
	return page
}

// addressOf returns the start of a tenant's addresses. On this machine's own hosts, the port is whichever the browser came by.
func (c *request) addressOf(slug string) string {
	address := must(url.Parse(c.Site.Address(slug)))
	if port := (&url.URL{Host: c.Request.Host}).Port(); c.Site.IsLocal() && port != "" {
		address.Host = address.Hostname() + ":" + port
	}
	return address.String()
}

// arrive takes a session that was handed over. Only the carrier's own hosts may send one, or any site could log a visitor in as someone else.
func arrive(c *request) {
	if !slices.Contains([]string{c.addressOf(""), c.addressOf(tenancy.GatewayLabel)}, c.Request.Header.Get("Origin")) {
		stop(fault.Forbidden.New("this form was sent from another site"))
	}
	session, err := identity.Claim(c.ctx, c.db, c.now, c.tenant.ResellerID, c.sent("code"))
	if !errors.Is(err, fault.Unauthenticated) {
		c.startSession(must(session, err))
	}
	c.redirect("/")
}

func logOut(c *request) {
	check(identity.LogOut(c.ctx, c.db, c.actor))
	c.setCookie(sessionCookie, "", -time.Second)
	c.redirect(loginPath)
}

func chooseLanguage(c *request) {
	language := locale.Portuguese
	if c.sent("language") == string(locale.English) {
		language = locale.English
	}
	c.setCookie(languageCookie, string(language), 365*24*time.Hour)
	c.redirect(cmp.Or(localPath(c.sent("next")), "/"))
}

func forgotPassword(c *request) form {
	var email string
	done := T("If that address has a login, a link to set a new password is on its way.")
	if !c.HasMail {
		done = "Your request is noted. Ask support for the link that sets a new password."
	}
	return form{
		title: T("Reset your password"), groups: kit.Fields(emailField(&email)), submit: "Ask for a link", back: loginPath, alone: true, done: done,
		act: func() {
			if c.portal == gateway {
				check(identity.RequestCustomersReset(c.ctx, c.db, c.visit(), email))
			} else {
				check(identity.RequestReset(c.ctx, c.db, c.visit(), c.tenant.ResellerID, email))
			}
		},
	}
}

func newPasswordField(name string, password *string) *kit.Field {
	return kit.Password(name, "New password", password, "new-password").HintOf(T("At least %s characters. A few words make a good one.").With(identity.MinPasswordLength))
}

func setPassword(c *request) form {
	var code, password string
	return form{
		title: T("Choose your password"), submit: "Set the password", alone: true, done: T("Your password is set. Log in with it."), next: func() string { return loginPath },
		groups: kit.Fields(newPasswordField("password", &password).Set("autofocus", true), kit.Hidden("link_code", &code).Secret()),
		act:    func() { check(identity.SetPassword(c.ctx, c.db, c.now, code, password)) },
	}
}
