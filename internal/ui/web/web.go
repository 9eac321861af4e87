// Package web is the pages. The Host header says whose they are, and on any other host there are none.
package web

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/ui/exchange"
	"tronco/internal/value/fault"
)

//go:embed page.html static
var files embed.FS

var page = template.Must(template.ParseFS(files, "page.html"))

type view struct {
	Tenant string
	// Form shows the password form, and Message goes above it or in its place.
	Form      bool
	Message   string
	MinLength int
}

type pages struct {
	db   *database.DB
	site tenancy.Site
	now  func() time.Time
}

// Register adds the pages to a mux, whose handler must be wrapped by exchange.Handler.
func Register(mux *http.ServeMux, db *database.DB, site tenancy.Site, now func() time.Time) {
	p := pages{db, site, now}
	mux.Handle("GET /{$}", p.serve(func(*http.Request) (int, view, error) {
		return http.StatusOK, view{Message: "O serviço está no ar. A API está descrita em /api/v1/openapi.json."}, nil
	}))
	mux.Handle("GET /password", p.serve(func(*http.Request) (int, view, error) { return http.StatusOK, view{Form: true}, nil }))
	mux.Handle("POST /password", http.MaxBytesHandler(http.NewCrossOriginProtection().Handler(p.serve(p.setPassword)), 16<<10))
	mux.Handle("GET /static/{file}", http.FileServerFS(files))
}

func (p pages) setPassword(r *http.Request) (int, view, error) {
	err := identity.SetPassword(r.Context(), p.db, p.now(), r.PostFormValue("code"), r.PostFormValue("password"))
	switch faults, refused := errors.AsType[fault.List](err); {
	case refused && faults[0].Field == "code":
		return http.StatusUnprocessableEntity, view{Message: "Este endereço está errado, já foi usado ou expirou. Peça um novo."}, nil
	case refused:
		return http.StatusUnprocessableEntity, view{Form: true, Message: "Essa senha é curta ou simples demais. Escolha outra."}, nil
	}
	return http.StatusOK, view{Message: "Pronto, sua senha foi definida."}, err
}

func (p pages) serve(show func(*http.Request) (int, view, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		tenant, err := p.site.TenantAt(r.Context(), p.db, r.Host)
		if errors.Is(err, fault.NotFound) {
			http.NotFound(w, r)
			return
		}
		var (
			status int
			v      view
			html   bytes.Buffer
		)
		if err == nil {
			status, v, err = show(r)
		}
		if v.Tenant, v.MinLength = tenant.LegalName, identity.MinPasswordLength; err == nil {
			err = page.Execute(&html, v)
		}
		if err != nil {
			exchange.Of(r.Context()).Failure = err
			http.Error(w, "Algo deu errado. Tente de novo em instantes.", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		w.WriteHeader(status)
		_, _ = html.WriteTo(w) // a client that has gone cannot be told
	}
}
