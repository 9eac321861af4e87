package api_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/platform/dbtest"
)

func serveAcme(t *testing.T, subscriptions ...string) (tronco *Tronco, server *Server, admin Client) {
	t.Helper()
	t.Parallel()
	tronco, _ = NewAcme(t, subscriptions...)
	server = tronco.Serve(app.Settings{})
	return tronco, server, server.As(tronco.User("admin@example.com", ""))
}

const deposits = "POST /resellers/acme/subscriptions/p/deposits"

func TestEveryErrorIsAProblemThatRepeatsNoSecret(t *testing.T) {
	tronco, server, admin := serveAcme(t, Subscription("p", "metered", Prepaid("d", 500)))
	tronco.Equal(readDocument(server).OpenAPI, "3.1.0")
	for _, c := range []struct {
		client        Client
		request, body string
		status        int
		says          string
	}{
		{server.Client, "GET /calls", "", 401, "unauthenticated"},
		{server.As("tronco_WRONG"), "GET /calls", "", 401, "wrong, expired or revoked"},
		{admin, "GET /nothing", "", 404, "no such route"},
		{admin, "DELETE /calls", "", 405, "takes GET"},
		{admin, "GET /calls?limit=1001", "", 422, `"field":"limit"`},
		{admin, "GET /calls?mnth=2026-09", "", 422, "mnth: is not a filter"},
		{admin, "GET /calls?month=13", "", 422, "not a month"},
		{admin, "GET /calls?month=2026-09;reseller=x", "", 422, "cannot be read"},
		{admin, "GET /calls?subscription=p", "", 422, "needs the filter reseller"},
		{admin, "GET /calls?reseller=nobody", "", 404, "no reseller"},
		{admin, "GET /calls?reseller=%00", "", 422, "text"},
		{admin, "GET /calls?cursor=abc", "", 422, "cursor"},
		{admin, "GET /customers?cursor=" + base64.RawURLEncoding.EncodeToString([]byte(`["x","y"]`)), "", 422, "cursor"},
		{admin, "GET /exports/calls?until=never", "", 422, "until"},
		{admin, "GET /resellers/%ff/tier-table", "", 422, "text"},
		{admin, deposits, `{"reference": "x"`, 400, "JSON"},
		{admin, deposits, `{"reference": "x", "amount_cents": 5.5}`, 422, "amount_cents"},
		{admin, deposits, `{"reference": "x", "amount": 5}`, 422, "amount"},
		{admin, deposits, `{"reference": "d", "amount_cents": 5}`, 422, "already recorded with other details"},
		{admin, deposits, strings.Repeat(" ", 1<<20+1), 413, "limit of 1024 KiB"},
		{admin, deposits, strings.Repeat("[", 100_000), 400, "depth"},
		{admin, "PUT /carrier?dryrun=true", `{}`, 422, "dryrun"},
		{admin, "POST /cycles/2027-06/close", "", 409, "has not ended"},
		{admin, "POST /cdrs?source=pulse", "hello", 422, "not in the sippulse format"},
		{admin.With("Host", "admin.localhost"), "POST /sessions", `{"email": 5, "password": "hunter2hunter2", "extra": "hunter2hunter2"}`, 422, "email"},
		{admin.With("Host", "admin.localhost"), "POST /sessions", `{"password": "hunter2hunter2",`, 400, "JSON"},
	} {
		reply := c.client.Do(c.request, c.body).Is(c.status, c.says)
		tronco.Equal([]string{reply.Header.Get("Content-Type"), reply.Field("status"), reply.Field("request_id")},
			[]string{"application/problem+json", fmt.Sprint(c.status), reply.Header.Get("X-Request-Id")})
		if strings.Contains(reply.Body+server.Log.String(), "hunter2") {
			t.Errorf("%s repeats a password: %s", c.request, reply.Body)
		}
	}
}

func TestAWriteWithAKeyHappensOnce(t *testing.T) {
	tronco, server, admin := serveAcme(t, Subscription("p", "metered", Prepaid("d", 500)))
	const adjustments, grant = "POST /resellers/acme/subscriptions/p/adjustments", `{"amount_cents": 100, "reason": "outage"}`
	keyed, replies := admin.With("Idempotency-Key", "k1"), make([]Reply, 10)
	var racing sync.WaitGroup
	for i := range replies {
		racing.Go(func() { replies[i] = keyed.Do(adjustments, grant) })
	}
	racing.Wait()
	replayed := 0
	for _, reply := range replies {
		tronco.Equal(reply.Is(200).Body, replies[0].Body)
		replayed += len(reply.Header.Values("Idempotent-Replayed"))
	}
	tronco.Equal([]any{replayed, tronco.Balance("p")}, "[9 600]")
	keyed.Do(adjustments, `{"amount_cents": 101, "reason": "outage"}`).Is(422, "different request")
	balance := admin.Get("/audit?subject=billing.credit_wallets")
	tronco.Equal([]string{balance.Field("items.0.actor"), balance.Field("items.0.before.balance_cents"), balance.Field("items.0.after.balance_cents")}, "[admin@example.com 500 600]")

	narrow := strings.TrimSpace(tronco.OK("token", "create", "--user", "admin@example.com", "--scope", "money.adjust"))
	keyed.As(narrow).Do(adjustments, grant).Is(422, "another token")

	// A key is its sender's own, a failure does not use it up, and it is forgotten in a week.
	server.As(tronco.User("finance@example.com", "", "--role", "vc1_finance")).With("Idempotency-Key", "k1").Do(adjustments, grant).Is(200)
	admin.With("Idempotency-Key", "k2").Do(adjustments, `{"amount_cents": -9999, "reason": "x"}`).Is(422)
	admin.With("Idempotency-Key", "k2").Do(adjustments, grant).Is(200)
	tronco.Wait(7 * 24 * time.Hour)
	keyed.Do(adjustments, grant).Is(200)
	tronco.Equal(tronco.Balance("p"), 900)

	admin.With("Idempotency-Key", "k3").Do("PUT /resellers/acme/tier-table?dry_run=true", `{"markup_pct": 1}`).Is(200, "100 → 1")
	tronco.Equal(admin.Get("/resellers/acme/tier-table").Field("markup_pct"), 100)
	hook := admin.With("Idempotency-Key", "k4")
	secret := hook.Do("POST /webhooks", `{"url": "https://hooks.invalid/", "events": ["file.failed"]}`).Is(201).Field("secret")
	hook.Do("POST /webhooks", `{"url": "https://hooks.invalid/", "events": ["file.failed"]}`).Is(201, secret)
	tronco.Equal(tronco.SQL("SELECT count(*) FROM integration.replies WHERE position('whsec_' IN sealed_reply) > 0"), 0)
}

func TestTheSameDepositSentTwiceIsCreditedOnce(t *testing.T) {
	tronco, _, admin := serveAcme(t, Subscription("p", "metered", "payment: prepaid"))
	replies := make([]Reply, 8)
	var racing sync.WaitGroup
	for i := range replies {
		racing.Go(func() { replies[i] = admin.Do(deposits, `{"reference": "pix-1", "amount_cents": 500}`) })
	}
	racing.Wait()
	first := slices.DeleteFunc(replies, func(reply Reply) bool { return reply.Is(200).Field("repeated") == "true" })
	tronco.Equal([]any{len(first), tronco.Balance("p"), admin.Get("/blocks?in_force=false").Field("items.*.reason")}, "[1 500 empty_wallet]")
}

func TestATokenThatAsksTooOftenIsSlowedAndOthersAreNot(t *testing.T) {
	tronco, server, admin := serveAcme(t)
	stranger, refused := server.As("tronco_WRONG"), Reply{}
	tronco.Eventually("a refusal", func() bool {
		for range 50 {
			refused = stranger.Do("GET /me", "")
		}
		return refused.Status == 429
	})
	tronco.Equal(refused.Header.Get("Retry-After"), 1)
	admin.Get("/me")
}

func TestPagingThroughAnyListGivesEachRowOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Import("1,nobody,2027-06-10 10:00:00,9,"+Mobile, "2,nobody,2027-06-10 10:00:00,9,"+Mobile, "3,nobody,2027-06-10 10:00:00,9,"+Mobile)
	paged := 0
	for _, client := range []Client{s.logIn("admin@example.com", ""), s.logIn("second@aurora.example", "aurora")} {
		for _, op := range s.doc.operations() {
			if !slices.ContainsFunc(op.Parameters, func(p parameter) bool { return p.Name == "cursor" }) || op.path == "/jobs" ||
				client.Do("GET "+op.path, "").Status == 403 {
				continue
			}
			whole := rowsOf(client, op.path, 1000)
			s.Equal(rowsOf(client, op.path, max(1, len(whole)/7)), whole)
			paged += min(1, len(whole)/2)
		}
	}
	if paged < 30 {
		t.Errorf("only %d lists had rows to page through", paged)
	}
}

func rowsOf(c Client, path string, limit int) (rows []string) {
	c.Tronco.Helper()
	for query := (url.Values{"limit": {fmt.Sprint(limit)}}); ; {
		var page struct {
			Items []json.RawMessage
			Next  string `json:"next_cursor"`
		}
		dbtest.Must(c.Tronco, json.Unmarshal([]byte(c.Get(path+"?"+query.Encode()).Body), &page))
		for _, item := range page.Items {
			rows = append(rows, string(item))
		}
		if query.Set("cursor", page.Next); page.Next == "" {
			return rows
		}
	}
}

func TestEveryFilterOfEveryListRuns(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	admin := s.logIn("admin@example.com", "")
	params := s.victim.with(values{
		"from": "2026-09-01", "until": "2027-01-01", "on": "2026-10-01", "price_version": "2026-01-01", "import": "99999999999", "row": "1", "below_cents": "99999999999",
		"destination": "mobile_br", "id": s.victim["user"], "list-deliveries.id": "1", "list-held-calls.id": "1", "list-uploads.id": "1", "payout": "2026-09", "close": "2026-10", "list-calls.number": "11", "list-blocks.reason": "manual",
		"due_before": "2027-01-01", "since": "2026-09", "list-inbox.id": "1", "list-outbox.id": "1", "list-bank-entries.id": "1",
		"run": "1", "day": "2026-10-01", "list-reconciliations.id": "1", "project": "7", "revision": "1", "list-network-rows.id": "1", "list-network-rows.since": "2026-09-01",
		"area_code": "11", "prefix": "11", "did": "1130000001", "list-stock.number": "1130000001", "list-free-numbers.number": "1130000001",
	})
	for _, op := range s.doc.operations() {
		for _, p := range op.Parameters {
			if !strings.HasPrefix(op.OperationID, "list-") || p.In != "query" || p.Name == "cursor" || p.Name == "limit" {
				continue
			}
			value, known := params.of(op, p.Name)
			if len(p.Schema.Enum) > 0 {
				value = fmt.Sprint(p.Schema.Enum[0])
			} else if !known {
				value = "a'; --%"
			}
			query := url.Values{p.Name: {value}}
			if p.Name == "subscription" || p.Name == "reserved_by" || op.OperationID == "list-network-rows" {
				query.Set("reseller", "aurora")
			}
			if strings.HasPrefix(op.path, "/reconciled-") || op.path == "/differing-calls" {
				query.Set("run", "1")
			}
			if reply := admin.Do("GET "+op.path+"?"+query.Encode(), ""); reply.Status != 200 {
				t.Errorf("%s?%s: status %d: %s", op.path, query.Encode(), reply.Status, reply.Body)
			}
		}
	}
	count := func(query string) int {
		return len(strings.Fields(admin.Get("/calls?limit=1000&" + query).Field("items.*.id")))
	}
	s.Equal(count("reseller=AURORA&subscription=padaria&from=2026-09-10&until=2026-09-20&destination=mobile_br"),
		s.SQL("SELECT count(*) FROM rating.rated_calls WHERE subscription_id = 2 AND day BETWEEN '2026-09-10' AND '2026-09-19' AND destination = 2"))
	s.Equal(admin.Get("/subscriptions?accountcode=8500004@SIP.example&on=2026-10-11").Field("items.*.code"), "hotel")
	s.Equal(admin.Get("/customers?q=PADARIA").Field("items.*.document"), "EXPADARI000107")
}
