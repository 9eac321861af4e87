// Package web is the three portals. The Host header says whose they are, and a user's role which one they get.
// A page reads its address or its form, calls operations as that user, and returns components of the kit.
package web

import (
	"context"
	"errors"
	"net/http"
	"time"

	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/notify"
	"tronco/internal/domain/provisioning"
	"tronco/internal/domain/sales"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/sealing"
	"tronco/internal/ui/exchange"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Services is what the pages call.
type Services struct {
	DB        *database.DB
	Key       *sealing.Key
	Site      tenancy.Site
	Now       func() time.Time
	DNS       tenancy.Resolver
	Webhooks  notify.Sender
	Files     files.Store
	LongReads *exchange.LongReads
	Rates     *exchange.Rates
	// HasMail tells whether links are mailed, or wait for the operator.
	HasMail bool
	// HasPayments is whether there is a payment provider.
	HasPayments bool
	// Switch is nil where none is connected.
	Switch provisioning.Switch
	// Signing is the outside services at which a contract can be signed.
	Signing []sales.Method
}

type server struct {
	Services
	portals map[place]*http.ServeMux
	origins *http.CrossOriginProtection
}

// Register adds the pages to a mux, whose handler must be wrapped by exchange.Handler.
func Register(mux *http.ServeMux, services Services) {
	s := &server{Services: services, portals: map[place]*http.ServeMux{}, origins: http.NewCrossOriginProtection()}
	s.origins.AddInsecureBypassPattern("POST " + arrivalPath) // it checks the origin itself
	eachRoute(func(portal place, pattern string, r *route) {
		if s.portals[portal] == nil {
			s.portals[portal] = http.NewServeMux()
		}
		s.portals[portal].Handle(pattern, r)
	})
	kit.RegisterAssets(mux)
	mux.Handle("/", s)
}

func (s *server) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	c := &request{Exchange: exchange.Of(r.Context()), server: s, db: s.DB, now: s.Now(), language: locale.Portuguese, portal: visitor}
	if c.cookie(languageCookie) == string(locale.English) {
		c.language = locale.English
	}
	c.ctx, c.today = locale.In(r.Context(), c.language), calendar.DayOf(c.now)
	var err error
	if s.Site.IsGateway(r.Host) {
		c.portal = gateway
	} else if c.tenant, err = s.Site.TenantAt(c.ctx, s.DB, r.Host); errors.Is(err, fault.NotFound) {
		http.NotFound(c, r)
		return
	}
	if err == nil {
		err = attempt(c.dispatch)
	}
	if err != nil {
		c.fail(err)
	}
}

var errNoPage = fault.NotFound.New("there is no such page")

// dispatch finds the request's portal, and runs its page.
func (c *request) dispatch() {
	if c.origins.Check(c.Request) != nil {
		stop(fault.Forbidden.New("this form was sent from another site"))
	}
	if c.routeOf(c.Request) == nil && c.portal == visitor && !c.enter() {
		return
	}
	if c.actor.UserID == 0 && c.Request.Method == http.MethodPost {
		check(c.Rates.AdmitStranger(c.Exchange))
	}
	switch {
	case c.routeOf(c.Request) != nil:
		c.portals[c.portal].ServeHTTP(c, c.Request)
	case c.Request.URL.Path == "/" || c.Request.URL.Path == customerRoot:
		c.redirect(c.home())
	default:
		stop(errNoPage)
	}
}

func (c *request) routeOf(r *http.Request) *route {
	handler, _ := c.portals[c.portal].Handler(r)
	found, _ := handler.(*route)
	return found
}

// enter lets in whoever has a session at this host, and sends anyone else to log in.
func (c *request) enter() bool {
	actor, err := identity.Authenticate(c.ctx, c.db, c.now, c.cookie(sessionCookie), "portal")
	if errors.Is(err, fault.Unauthenticated) || err == nil && (!actor.IsSession || actor.ResellerID != c.tenant.ResellerID) {
		check(c.Rates.AdmitStranger(c.Exchange))
		c.redirect(withQuery(loginPath, "next", localPath(c.Request.URL.RequestURI())))
		return false
	}
	check(err)
	c.actor, c.Actor, c.slug = actor, actor.Name, c.tenant.Slug
	c.portal = map[database.Role]place{database.Carrier: carrier, database.Reseller: reseller, database.Customer: customer}[actor.Role]
	check(c.Rates.AdmitUser(actor))
	if actor.NeedsTOTP && c.Request.URL.Path != secondFactorPath && c.Request.URL.Path != "/logout" {
		c.redirect(secondFactorPath)
		return false
	}
	return true
}

// request is what a page works with.
type request struct {
	*exchange.Exchange
	*server
	ctx context.Context
	// db is a snapshot while a page is read, and a transaction while a form acts.
	db       *database.DB
	now      time.Time
	today    calendar.Day
	language locale.Language
	tenant   tenancy.Tenant
	actor    identity.Actor
	portal   place
	// slug is the reseller that the page is about. On the carrier's own pages it is empty.
	slug   string
	within *tenancy.ListedReseller

	// instead, if a page sets it, writes the reply in the page's place, once the snapshot has ended.
	instead func() error
	// applied is what the last change of the setup did.
	applied  applied
	promised []any
	// elsewhere is the other hosts that the page's forms go to.
	elsewhere []string
}

// on runs work with a transaction as the request's database.
func (c *request) on(work func()) func(*database.DB) error {
	return func(tx *database.DB) error {
		outer := c.db
		defer func() { c.db = outer }()
		c.db = tx
		return attempt(work)
	}
}

// resellerID is that of the slug.
func (c *request) resellerID() int32 {
	if c.within != nil {
		return c.within.ID
	}
	return c.actor.ResellerID
}

func (c *request) visit() identity.Visit { return identity.Visit{At: c.now, From: c.From} }

func (c *request) param(name string) string { return c.Request.PathValue(name) }

func (c *request) query(name string) string { return c.Request.URL.Query().Get(name) }

// sent returns a value of a small form, for a page whose fields depend on it.
func (c *request) sent(name string) string {
	c.Request.Body = http.MaxBytesReader(c, c.Request.Body, maxFormBytes)
	return c.Request.PostFormValue(name)
}

func (c *request) dayParam() calendar.Day {
	day, err := calendar.ParseDay(c.param("day"))
	if err != nil {
		stop(errNoPage)
	}
	return day
}

func (c *request) monthParam() calendar.Month {
	month, err := calendar.ParseMonth(c.param("month"))
	if err != nil {
		stop(errNoPage)
	}
	return month
}

func (c *request) seesCosts() bool { return c.actor.Can(identity.ReadCosts) }

// acrossResellers reports whether the page is of all resellers at once.
func (c *request) acrossResellers() bool { return c.slug == "" }
