package jobs_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/sales"
	"tronco/internal/platform/sealing"
	"tronco/internal/ui/api"
	"tronco/internal/ui/exchange"
	addresses "tronco/internal/ui/inbox"
)

// deal is a proposal of Acme's, valid through the third of October, as its seller and its lead reach it through the API.
type deal struct {
	*rig
	seller, lead Client
	code         string
}

// staff serves the API alone, so that no chore runs unasked.
func (r *rig) staff() Client {
	key, err := sealing.NewKey(strings.Repeat("test", 8))
	r.must(err)
	mux, metrics := http.NewServeMux(), prometheus.NewRegistry()
	api.Register(mux, api.Services{
		DB: r.DB, TokenDB: r.DB, Key: key, Site: r.services.Site, Now: r.Clock, Files: r.services.Files, Metrics: metrics,
		LongReads: exchange.NewLongReads(), Rates: &exchange.Rates{}, Signing: []sales.Method{sales.ByDocuSeal, sales.ByInbox},
	})
	server := httptest.NewServer(exchange.NewHandler(mux, slog.New(slog.DiscardHandler), metrics, nil))
	r.Cleanup(server.Close)
	return Client{Tronco: r.Tronco, URL: server.URL}.As(r.User("admin@tel.example", ""))
}

// accepted returns a new proposal whose first contract is drawn up.
func (r *rig) accepted(seller Client, method sales.Method) deal {
	r.Helper()
	d := deal{rig: r, seller: seller}
	d.code = seller.Do("POST /resellers/acme/proposals", `{"lead": {"name": "Padaria"}, "offer": {"plan": "committed", "use": {"channels": 2}, "valid_days": 2, "signing": %q}}`, method).Is(201).Field("id")
	d.lead = Client{Tronco: r.Tronco, URL: seller.URL}.With("X-Proposal-PIN", d.send().Field("pin"))
	d.accept("Padaria Pão Quente Ltda.").Is(200)
	return d
}

func (d deal) send() Reply {
	d.Helper()
	return d.seller.Do("POST /proposals/"+d.code+"/revisions", "").Is(201)
}

func (d deal) accept(name string) Reply {
	return d.lead.Do("POST /p/"+d.code+"/acceptance", `{"revision": %s, "registration": {"legal_name": %q, "document": "45997418000153",
		"address": {"street": "Rua Dois", "number": "2", "district": "Centro", "city": "São Paulo", "state": "SP", "postal_code": "01001000", "ibge_code": "3550308"},
		"signer": {"name": "Ana Souza", "document": "11144477735", "email": "ana@padaria.example"}}}`, d.proposal("revision"), name)
}

func (d deal) lose() {
	d.Helper()
	d.seller.Do("POST /proposals/"+d.code+"/loss", `{"reason": "price"}`).Is(204)
}

func (d deal) proposal(field string) string {
	d.Helper()
	return d.seller.Get("/proposals/" + d.code).Field(field)
}

// stands checks the stage, the status of each contract from the newest, and how many subscriptions the installation has.
func (d deal) stands(want string) {
	d.Helper()
	contracts := d.seller.Get("/agreements?proposal=" + d.code).Field("items.*.status")
	d.Equal(fmt.Sprintf("%s: %s, %s", d.proposal("stage"), contracts, d.SQL("SELECT count(*) FROM customers.subscriptions")), want)
}

// since checks the timeline after the last acceptance, newest first.
func (d deal) since(want string) {
	d.Helper()
	got, _, _ := strings.Cut(d.seller.Get("/proposal-events?proposal="+d.code).Field("items.*.type"), " accepted")
	d.Equal(got, want)
}

func TestAnInHouseSystemReportsASignature(t *testing.T) {
	r := newRig(t, setupWith())
	seller, inHouse, sent := r.staff(), r.listen(addresses.Secrets{Signed: secret}), 0
	d, byCode, lost := r.accepted(seller, sales.ByInbox), r.accepted(seller, sales.ByCode), r.accepted(seller, sales.ByInbox)
	lost.lose()
	body := func(of deal, hash string, at time.Time) string {
		sent++
		return fmt.Sprintf(`{"id": "%d", "signature": {"contract": "%s-1", "sha256": %q, "signed_at": %q, "address": "203.0.113.7", "pdf": "JVBERi0xLjc="}}`, sent, of.code, hash, at.Format(time.RFC3339))
	}
	report := func(body string) string {
		sendSigned(inHouse, body).Is(200)
		r.run("work_signed_inbox", "sell")
		return r.column("status, problem", fmt.Sprintf("integration.inbox WHERE key = '%d'", sent))
	}
	hash, at := d.proposal("contract.sha256"), r.Clock().Add(time.Minute)
	good := body(d, hash, at)
	inHouse.With(addresses.SignatureHeader, signature("another", good)).Do("POST //inbox/signed", "%s", good).Is(401)
	sendSigned(inHouse, strings.Replace(good, "203.0.113.7", "home", 1)).Is(422, "signature.address")
	r.Contains(report(body(d, lost.proposal("contract.sha256"), at)), "refused", "not the hash")
	r.Contains(report(body(byCode, byCode.proposal("contract.sha256"), at)), "refused", "through the inbox")
	r.Contains(report(body(d, hash, at.Add(time.Hour))), "refused", "signed_at")
	r.Contains(report(body(d, hash, at.Add(-time.Hour))), "refused", "signed_at")
	r.Contains(report(body(lost, lost.proposal("contract.sha256"), at)), "refused", "withdrawn")
	r.Contains(report(body(deal{code: "AAAAAAAAAAAA"}, hash, at)), "refused", "no such contract")
	r.Contains(report(strings.Replace(body(d, hash, at), "JVBERi0xLjc=", "PGh0bWw+", 1)), "refused", "must be a PDF")
	d.stands("accepted: pending, 0")
	lost.stands("lost: void, 0")

	r.wait(3 * day)
	r.Contains(report(body(d, hash, r.Clock())), "refused", "expired")
	good = body(d, strings.ToUpper(hash), at)
	r.Equal([]string{report(good), report(good), report(body(d, hash, at))}, "[done  done  done ]")
	r.Contains(report(body(d, hash, at.Add(time.Minute))), "refused", "signed already")
	d.stands("won: signed, 1")
	d.since("activated signed expired")
	r.Equal([]string{d.proposal("contract.signed_from"), seller.Get("/agreements/" + d.code + "-1/signed").Body}, "[203.0.113.7 %PDF-1.7]")
}
