// Package api is the REST API. Each route reads its input, calls one operation as whoever the token stands for, and writes the result.
package api

import (
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"tronco/internal/connector/cdrfile"
	"tronco/internal/domain/files"
	"tronco/internal/domain/notify"
	"tronco/internal/domain/provisioning"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/sales"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/sealing"
	"tronco/internal/ui/exchange"
	"tronco/internal/value/money"
	"tronco/internal/workflow/switchboard"
)

// Prefix is where the API is.
const Prefix = "/api/v1"

// One server process runs this many imports at once.
const maxImports = 2

// Services is what the routes call.
type Services struct {
	// TokenDB is for looking tokens up, so that no request waits for that behind writers.
	DB, TokenDB *database.DB
	Key         *sealing.Key
	Site        tenancy.Site
	Now         func() time.Time
	DNS         tenancy.Resolver
	Webhooks    notify.Sender
	Switchboard *switchboard.Switchboard
	Files       files.Store
	LongReads   *exchange.LongReads
	Rates       *exchange.Rates
	Metrics     prometheus.Registerer
	// HasPayments is whether there is a payment provider.
	HasPayments bool
	// Switch is nil where none is connected.
	Switch provisioning.Switch
	// Signing is the outside services at which a contract can be signed.
	Signing []sales.Method
	HasMail bool
}

type api struct {
	Services
	huma    huma.API
	tag     string // of the routes being registered
	gate    gate
	imports exchange.Slots[rating.Memory]
	answers *prometheus.CounterVec
}

// Register adds the API's routes to a mux, whose handler must be wrapped by exchange.Handler.
func Register(mux *http.ServeMux, services Services) {
	a := &api{
		Services: services, huma: humago.New(mux, config()), imports: exchange.NewSlots[rating.Memory](maxImports),
		answers: promauto.With(services.Metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "tronco_authorisations_total", Help: "Answers to requests for leave to call, by reason.",
		}, []string{"reason"}),
	}
	for _, group := range []struct {
		tag      string
		register func()
	}{
		{"Call control", a.callControl}, {"Calls", a.calls}, {"Logins", a.logins}, {"Users and tokens", a.users},
		{"Carrier setup", a.carrierSetup}, {"Resellers", a.resellers}, {"Customers", a.customers}, {"Credit control", a.credit},
		{"Money", a.money}, {"Months", a.months}, {"Events and audit", a.events},
		{"Drafts and quotes", a.drafts}, {"Charges and discounts", a.extras}, {"Files", a.files}, {"Insight", a.insight},
		{"Documents", a.documents}, {"Collection", a.collection}, {"Fiscal notes", a.notes}, {"Payouts", a.payouts}, {"Messages", a.messages}, {"Reports", a.reports},
		{"Proposals", a.proposals}, {"A proposal's lead", a.leads}, {"Sales network", a.network}, {"Switch", a.provisioning}, {"Numbers", a.stock}, {"Reconciliation", a.reconciliation},
		{"Legacy import", a.legacy},
	} {
		a.tag = group.tag
		group.register()
	}
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) { noRoute(mux, w, r) })
}

// noRoute answers a path or a method that the API does not have.
func noRoute(mux *http.ServeMux, w http.ResponseWriter, r *http.Request) {
	allowed := slices.DeleteFunc([]string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, func(method string) bool {
		_, pattern := mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL})
		return pattern == r.Pattern
	})
	p := newProblem(r.Context(), http.StatusNotFound, "there is no such route; "+Prefix+"/openapi.json lists them")
	if len(allowed) > 0 {
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		p = newProblem(r.Context(), http.StatusMethodNotAllowed, "this route takes "+strings.Join(allowed, ", "))
	}
	p.write(w)
}

func config() huma.Config {
	c := huma.DefaultConfig("tronco", "1")
	// The built-in reference page loads its script from a CDN, and the links to schemas would name whatever Host was sent.
	c.OpenAPIPath, c.DocsPath, c.SchemasPath, c.CreateHooks = Prefix+"/openapi", "", "", nil
	c.Info.Description = "Amounts are in cents of a real. Days are São Paulo's, and instants are in UTC."
	c.Servers = []*huma.Server{{URL: "/"}}
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	c.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	c.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[money.Micros](), reflect.TypeFor[float64]())
	c.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[cdrfile.Text](), reflect.TypeFor[string]())
	return c
}

// schemaName puts a type's package before its name, since several packages have a Result. A page takes that of its rows.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	qualified := t.PkgPath() + "." + t.Name()
	from, _, _ := strings.Cut(qualified[strings.LastIndexByte(qualified, '/')+1:], ".")
	name := huma.DefaultSchemaNamer(t, hint)
	if from == "" || from == "api" {
		return name
	}
	return strings.ToUpper(from[:1]) + from[1:] + name
}
