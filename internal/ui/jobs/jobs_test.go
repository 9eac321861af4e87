package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/platform/dbtest"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/monthly"
)

func TestTheMonthlyRunResumesAndWaitsForApproval(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "committed"))
	tronco.Now = time.Date(2026, 10, 1, 5, 59, 0, 0, time.UTC)
	imports := 0
	run := func(failure error) error {
		return monthly.Run(t.Context(), tronco.DB, Operator, tronco.Clock(), func(context.Context, calendar.Month) error { imports++; return failure })
	}
	phases := func() string {
		return tronco.SQL("SELECT string_agg(phase, ' ' ORDER BY created_at) FROM billing.cycle_runs WHERE month = '2026-09-01'")
	}
	dbtest.Must(t, run(nil))
	tronco.Fails("no draft", "cycle", "approve", "2026-09")
	tronco.Wait(time.Minute)
	tronco.Equal([]any{run(errors.New("no folder")), phases()}, "[no folder ]")

	tronco.SQL("CREATE TRIGGER broken BEFORE INSERT ON billing.documents EXECUTE FUNCTION platform.refuse('out of order')")
	tronco.Contains(fmt.Sprint(run(nil)), "out of order")
	tronco.Equal(phases(), "import rate")
	tronco.SQL("DROP TRIGGER broken ON billing.documents")
	dbtest.Must(t, errors.Join(run(nil), run(nil)))
	tronco.Equal([]any{imports, phases(), tronco.SQL("SELECT count(*) FROM billing.documents")}, "[2 import rate aggregate 0]")
	tronco.Contains(tronco.OK("cycle", "status"), "1 document for R$ 30,00", "tronco cycle approve 2026-09")

	server := tronco.Serve(app.Settings{})
	server.As(tronco.User("ops@example.com", "", "--role", "vc1_ops")).Do("POST /cycles/2026-09/approval", "").Is(403)
	finance := server.As(tronco.User("finance@example.com", "", "--role", "vc1_finance"))
	finance.Get("/monthly-run").Is(200, `"waiting_for_approval":true`, `"charged_cents":3000`)
	finance.Do("POST /cycles/2026-09/approval", "").Is(204)
	tronco.Eventually("the close", func() bool { return phases() == "import rate aggregate approval invoice payout" })
	tronco.Equal(finance.Get("/documents").Field("items.*.number"), "INV-000001")
	tronco.Equal(finance.Get("/audit?subject=billing.cycle_runs").Field("items.*.actor"), "finance@example.com")
	tronco.Eventually("the partitions", func() bool { return tronco.SQL("SELECT to_regclass('rating.rated_calls_2026_12') IS NOT NULL") == "t" })
	server.Stop()

	tronco.Apply("carrier: {legal_name: Operadora, document: 11.222.333/0001-81, auto_close: true}\n" + setup)
	tronco.Wait(62 * 24 * time.Hour)
	dbtest.Must(t, run(nil))
	tronco.Equal(tronco.SQL("SELECT max(month) FROM rating.cycles"), "2026-11-01")
}

type posted struct {
	header http.Header
	body   []byte
}

// listen starts a receiver that answers with status.
func listen(t *testing.T, status *atomic.Int32) (*httptest.Server, chan posted) {
	t.Helper()
	received := make(chan posted, 100)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(int(status.Load()))
		received <- posted{r.Header, body}
	}))
	t.Cleanup(listener.Close)
	return listener, received
}

func TestWebhooksAreSignedRetriedLoggedAndReplayed(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	var status atomic.Int32
	status.Store(http.StatusFound)
	listener, received := listen(t, &status)
	owner := tronco.Serve(app.Settings{WebhookNetworks: "127.0.0.1/32"}).As(tronco.User("owner@acme.example", "acme"))
	owner.Do("POST /webhooks", `{"url": %q, "events": ["blocked"]}`, listener.URL).Is(422, "block.started")
	hook := owner.Do("POST /webhooks", `{"url": %q, "events": ["block.started", "cycle.closed"]}`, listener.URL).Is(201)
	verifier, err := standardwebhooks.NewWebhook(hook.Field("secret"))
	dbtest.Must(t, err)
	tronco.Close("2026-09") // the carrier's own event, which no reseller gets
	tronco.OK("block", "add", "acme/a")
	tronco.OK("block", "lift", "acme/a")

	first := <-received
	status.Store(http.StatusNoContent)
	dbtest.Must(t, verifier.VerifyIgnoringTimestamp(first.body, first.header))
	tronco.Equal(first.header.Get("webhook-timestamp"), tronco.Clock().Unix())
	tronco.Contains(string(first.body), `"type":"block.started"`, `"reason":"manual"`, `"reseller":"acme"`, `"subscription":"a"`, `"timestamp":"20`)
	tronco.Equal(<-received, first)
	tronco.Eventually("the log", func() bool { return owner.Get("/deliveries").Field("items.*.status") == "delivered" })
	log := owner.Get("/deliveries")
	tronco.Equal([]string{log.Field("items.0.attempts.*.status"), log.Field("items.0.event")}, []string{"302 204", first.header.Get("webhook-id")})

	status.Store(http.StatusGone)
	owner.Do("POST /deliveries/"+log.Field("items.0.id")+"/replays", "").Is(201, `"status":"pending"`)
	tronco.Equal(<-received, first)
	tronco.Eventually("the webhook to be disabled", func() bool { return owner.Get("/webhooks").Field("items.0.enabled") == "false" })
	tronco.Equal(owner.Get("/deliveries").Field("items.*.status"), "failed delivered")
}

func TestWebhooksRefuseThisMachineByDefault(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	listener, received := listen(t, &atomic.Int32{})
	owner := tronco.Serve(app.Settings{}).As(tronco.User("owner@acme.example", "acme"))
	secure := strings.Replace(listener.URL, "http:", "https:", 1)
	byName := strings.Replace(listener.URL, "127.0.0.1", "localhost", 1)
	for _, address := range []string{listener.URL, secure, byName, strings.Replace(secure, "127.0.0.1", "[::ffff:127.0.0.1]", 1)} {
		owner.Do("POST /webhooks", `{"url": %q}`, address).Is(422, "private or on this machine")
	}

	// A name that comes to lead here later is stopped as it is dialled.
	id := owner.Do("POST /webhooks", `{"url": "https://hooks.invalid/"}`).Is(201).Field("id")
	tronco.SQL("UPDATE integration.webhooks SET url = '%s' WHERE public_id = '%s'", byName, id)
	tronco.OK("block", "add", "acme/a")
	tronco.Eventually("an attempt", func() bool { return owner.Get("/deliveries").Field("items.0.attempts.0.error") != "" })
	tronco.Contains(owner.Get("/deliveries").Body, "private or on this machine")
	tronco.Equal(len(received), 0)
}

func TestALinkIsMailedAndIsInNoJobEventOrLog(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t)
	address, mails := MailServer(t)
	server := tronco.Serve(app.Settings{Domain: "tel.example", SMTPURL: "smtp://" + address, MailFrom: "contas@tel.example"})
	invited := server.As(tronco.User("owner@acme.example", "acme")).With("Host", "evil.example").
		Do("POST /users", `{"email": "bia@acme.example", "roles": ["reseller_seller"]}`).Is(201)
	mail := <-mails
	tronco.Contains(mail, "To: <bia@acme.example>", `"Acme Ltda." <contas@tel.example>`, "Foi criado um acesso")
	code := regexp.MustCompile(`https://acme\.tel\.example/password#(\w+)`).FindStringSubmatch(mail)[1]
	tronco.Eventually("the link to be stored", func() bool { return tronco.SQL("SELECT count(link_hash) FROM identity.credentials") == "1" })
	server.Do("POST /passwords", `{"code": %q, "password": %q}`, code, Password).Is(204)
	elsewhere := invited.Body + server.Log.String() + tronco.SQL(`SELECT to_jsonb(t)::text FROM river.river_job t
		UNION ALL SELECT to_jsonb(t)::text FROM integration.events t UNION ALL SELECT to_jsonb(t)::text FROM audit.audit_log t`)
	tronco.Contains(elsewhere, "mail_link", "421")
	tronco.Equal(strings.Contains(elsewhere, code), false)
}
