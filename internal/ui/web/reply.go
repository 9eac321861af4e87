package web

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"tronco/internal/platform/database"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/fault"
)

// T is the pages' own wording.
type T = locale.Text

const (
	sessionCookie  = "session"
	languageCookie = "language"
	noticeCookie   = "notice"
)

// With this prefix a browser takes a cookie only over HTTPS and from the host itself, so no tenant's host can set another's.
func (c *request) cookieName(name string) string {
	if c.Site.IsLocal() {
		return name
	}
	return "__Host-" + name
}

func (c *request) cookie(name string) string {
	if cookie, err := c.Request.Cookie(c.cookieName(name)); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie sets a cookie or, with a life below zero, removes it.
func (c *request) setCookie(name, value string, life time.Duration) {
	http.SetCookie(c, &http.Cookie{
		Name: c.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, Secure: !c.Site.IsLocal(), SameSite: http.SameSiteLaxMode,
	})
}

func (c *request) seal(value any) string {
	return base64.RawURLEncoding.EncodeToString(c.Key.Seal(must(json.Marshal(value))))
}

// unseal leaves into as it is unless the text is one that seal made.
func (c *request) unseal(text string, into any) {
	sealed, _ := base64.RawURLEncoding.DecodeString(text)
	if plain, err := c.Key.Open(sealed); err == nil {
		_ = json.Unmarshal(plain, into)
	}
}

// notices is what the next page will say was done.
type notices struct {
	Done     string
	Warnings []string
}

func (c *request) announce(done any) {
	const most = 4 // a cookie holds little
	n := notices{Done: c.language.Say(done)}
	for _, warning := range c.applied.Warnings[:min(most, len(c.applied.Warnings))] {
		n.Warnings = append(n.Warnings, c.language.Say(locale.Refusal(warning.Message)))
	}
	c.setCookie(noticeCookie, c.seal(n), time.Minute)
}

func (c *request) announced() (banners []kit.Notice) {
	var n notices
	if sealed := c.cookie(noticeCookie); sealed != "" {
		c.unseal(sealed, &n)
		c.setCookie(noticeCookie, "", -time.Second)
	}
	if n.Done != "" {
		banners = append(banners, kit.Notice{Tone: kit.Good, Text: n.Done})
	}
	for _, warning := range n.Warnings {
		banners = append(banners, kit.Notice{Tone: kit.Warning, Text: warning})
	}
	return banners
}

func (c *request) redirect(path string) {
	c.Header().Set("Location", cmp.Or(localPath(path), "/"))
	c.WriteHeader(http.StatusSeeOther)
}

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"

func (c *request) render(status int, page kit.Page) {
	var html bytes.Buffer
	if err := c.frame(page).Document().Render(c.ctx, &html); err != nil {
		c.Failure = cmp.Or(c.ctx.Err(), err)
		c.WriteHeader(http.StatusInternalServerError)
		return
	}
	c.Header().Set("Content-Type", "text/html; charset=utf-8")
	c.Header().Set("Content-Security-Policy", strings.Join(append([]string{policy}, c.elsewhere...), " "))
	c.Header().Set("Referrer-Policy", "strict-origin")
	c.AllowWriting()
	c.WriteHeader(status)
	_, _ = html.WriteTo(c) // a client that has gone cannot be told
}

// refusalOf returns what a person may be told of an error, and its status. Any other error has no faults.
func refusalOf(err error) (fault.List, int) {
	if tooLong, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = fault.TooLarge.New("is over the limit of %d MiB", tooLong.Limit>>20)
	}
	if faults, ok := errors.AsType[fault.List](err); ok {
		const most = 50
		return faults[:min(most, len(faults))], http.StatusUnprocessableEntity
	}
	if refusal, ok := errors.AsType[*database.Refusal](err); ok {
		return fault.List{{Message: refusal.Message}}, http.StatusConflict
	}
	if kind := fault.KindOf(err); kind != "" {
		return fault.List{{Message: err.Error()}}, kind.Status()
	}
	return nil, http.StatusInternalServerError
}

func (c *request) fail(err error) {
	faults, status := refusalOf(err)
	page := kit.Page{Title: T("That could not be done"), Body: []any{kit.Buttons{{Label: T("Go to the home page"), URL: c.home()}}}}
	switch {
	case faults == nil:
		if c.ctx.Err() == nil {
			c.Failure = err
		}
		page.Title, page.Note = T("Something went wrong"), T("Try again in a moment. If it goes on, give support this code: %s").With(c.ID)
	case status == http.StatusNotFound:
		page.Title, page.Note = T("Page not found"), T("The address may be mistyped, or what it led to is gone.")
	default:
		page.Body = append([]any{kit.Notice{Tone: kit.Bad, Text: locale.Refusal(faults[0].Message)}}, page.Body...)
	}
	c.render(status, page)
}
