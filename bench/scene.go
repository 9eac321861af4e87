package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// scene is a running server in which every page has a record to show. They are the largest reseller's, and its busiest wallet's.
type scene struct {
	*service
	// names fills in the patterns. A key such as "/prices/ day" is for only those that have its first part.
	names   map[string]string
	cookies map[string]string
}

func (s *service) loadMonths(ctx context.Context) {
	s.run(ctx, "cycle", "close", (s.month - 2).String())
	payments := filepath.Join(s.dir, "payments.csv")
	s.err = cmp.Or(s.err, os.WriteFile(payments, []byte("invoice,amount_cents,paid_at,reference\n"+s.sql(ctx, fmt.Sprintf(
		"SELECT concat_ws(',', number, due_cents, '%s', number) FROM billing.documents WHERE due_cents > 0", (s.month-1).First()+9))), 0o600))
	s.run(ctx, "payment", "import", payments)
	s.run(ctx, "cycle", "close", (s.month - 1).String())
	s.run(ctx, "cdr", "import", "--source", "pulse", filepath.Join(s.dir, "calls.csv"))
}

func (s *scene) learn(ctx context.Context, name, query string) {
	s.names[name] = strings.TrimSpace(s.sql(ctx, query+" LIMIT 1"))
}

func (s *service) newScene(ctx context.Context) (*scene, error) {
	first, next := (s.month - 2).First().String(), (s.month + 1).First().String()
	scene := &scene{service: s, cookies: map[string]string{}, names: map[string]string{
		"$": "", "source": "pulse", "month": (s.month - 2).String(), "/close month": s.month.String(), "kind": "main", "role": "legal", "reason": "manual", "purpose": "licence",
		"rows": "sip_accounts", "day": first, "/prices/ day": next, "/contract/ day": next, "package": "bench", "host": "portal.bench.example", "upload": "1", "import": "1", "template": "notice",
	}}
	const busiest = ` FROM rating.usage_records u JOIN customers.subscriptions s ON s.id = u.subscription_id JOIN customers.customers c ON c.id = s.customer_id
		WHERE u.reseller_id = 1 AND s.payment = 'prepaid' AND s.valid_until IS NULL AND s.valid_from = (SELECT min(valid_from) FROM customers.subscriptions)
		GROUP BY s.id, s.code, c.document ORDER BY sum(u.calls) DESC`
	scene.learn(ctx, "reseller", "SELECT slug FROM tenancy.resellers WHERE id = 1")
	scene.learn(ctx, "subscription", "SELECT s.code"+busiest)
	scene.learn(ctx, "customer", "SELECT c.document"+busiest)
	scene.learn(ctx, "number", "SELECT number FROM billing.documents WHERE subscription_id = (SELECT s.id"+busiest+" LIMIT 1)")
	scene.learn(ctx, "accountcode", "SELECT accountcode FROM telco.sip_accounts WHERE valid_from = '"+first+"' AND subscription_id = (SELECT s.id"+busiest+" LIMIT 1)")
	scene.learn(ctx, "plan", "SELECT code FROM catalog.plans WHERE reseller_id = 1 AND code = 'escritorio'")
	if err := cmp.Or(scene.logIn(ctx), scene.addRecords(ctx)); err != nil {
		return nil, err
	}
	s.sql(ctx, "VACUUM ANALYZE")
	return scene, s.err
}

func (s *scene) logIn(ctx context.Context) error {
	const password = "only for the benchmark"
	reseller := []string{"--reseller", s.names["reseller"]}
	for portal, flags := range map[string][]string{"carrier": nil, "reseller": reseller, "customer": append(reseller, "--customer", s.names["customer"])} {
		email := portal + "@example.com"
		create := s.command(ctx, append([]string{"user", "create", email, "--password-stdin"}, flags...)...)
		create.Stdin = strings.NewReader(password)
		s.round.time(&step{}, create)
		s.sql(ctx, "UPDATE identity.users SET demo = true") // so no one-time code is asked for
		if _, err := s.open(ctx, portal, "/login", url.Values{"email": {email}, "password": {password}}, http.StatusSeeOther); err != nil {
			return errors.Join(s.err, err)
		}
		s.learn(ctx, portal+" user", "SELECT public_id FROM identity.users WHERE email = '"+email+"'")
		s.learn(ctx, portal+" token", "SELECT t.public_id FROM identity.tokens t JOIN identity.users u ON u.id = t.user_id WHERE email = '"+email+"'")
	}
	s.names["/resellers/ user"] = s.names["reseller user"]
	return s.err
}

// addRecords makes what the invented carrier lacks.
func (s *scene) addRecords(ctx context.Context) error {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	tokens := map[string]string{
		"carrier":  s.run(ctx, "token", "create", "--user", "carrier@example.com"),
		"reseller": s.run(ctx, "token", "create", "--user", "reseller@example.com", "--reseller", s.names["reseller"]),
	}
	const reseller, subscription = "/resellers/{reseller}", "/resellers/{reseller}/subscriptions/{subscription}"
	today, next := time.Now().Format(time.DateOnly), s.names["/prices/ day"]
	const taxes = `"icms_pct": 18, "pis_pct": 0, "cofins_pct": 0, "fust_pct": 1, "funttel_pct": 0.5, "ibs_state_pct": 0.05, "ibs_city_pct": 0.05, "cbs_pct": 8.8,
		"lines_class": "0100101", "plan_class": "0400101", "calls_class": "0300102", "charges_class": "0200101", "top_up_class": "0500102", "wholesale_class": "0700101"`
	statement := "<OFX><STMTRS><CURDEF>BRL<BANKACCTFROM><BANKID>1<ACCTID>1</BANKACCTFROM><BANKTRANLIST>" +
		strings.Repeat("<STMTTRN><TRNTYPE>CREDIT<DTPOSTED>"+time.Now().Format("20060102")+"<TRNAMT>99.90<MEMO>PIX</STMTTRN>", 100) + "</BANKTRANLIST></STMTRS></OFX>"
	s.sql(ctx, "INSERT INTO integration.inbox (source, key, subject, body) VALUES ('signed', 'bench', 'payment', '{}')")
	held := "id,accountcode,call_start_time,duration,callee\n"
	for i := range 1000 {
		held += fmt.Sprintf("%d,stray-%d,%s 00:00:00,%d,551130001000\n", 1_000_000_000+i/2, i%100, today, 60+i) // every second one is a conflict
	}
	for _, r := range [][4]string{
		{"carrier", "POST", "/webhooks", `{"url": "` + receiver.URL + `"}`},
		{"reseller", "POST", "/webhooks", `{"url": "` + receiver.URL + `"}`},
		{"carrier", "POST", subscription + "/charges", `{"day": "` + today + `", "description": "A", "amount_cents": 100}`},
		{"carrier", "POST", subscription + "/discounts", `{"from": "` + today + `", "description": "A", "percent": "5"}`},
		{"carrier", "POST", subscription + "/blocks", `{"reason": "manual"}`},
		{"carrier", "PUT", reseller + "/domains/{host}", ""},
		{"carrier", "PUT", reseller + "/files/licence?name=licence.pdf", "%PDF-1.4"},
		{"carrier", "PUT", reseller + "/plans/{plan}", `{"kind": "package", "tier": "T1", "price_cents": 10990}`},
		{"carrier", "PUT", reseller, `{"contracts": [{"from": "` + next + `", "price_version": "{day}", "tier": "T1", "commitment_cents": 900000, "billing_mode": "vc1_invoices"}]}`},
		{"carrier", "POST", "/suggested-packages", `{"code": "{package}", "kind": "package", "tier": "T1", "price_cents": 10990}`},
		{"carrier", "PUT", "/price-drafts/" + next, `{"tiers": [{"code": "T1", "min_commitment_cents": 0, "did_cents": 1, "channel_cents": 1, "landline_cents_per_min": "1", "mobile_cents_per_min": "1"}]}`},
		{"carrier", "PUT", "/carrier", `{"pix": {"key": "pix@bench.example", "name": "Bench", "city": "Recife"}}`},
		{"carrier", "POST", "/taxes", `[{"from": "` + today + `", ` + taxes + `}]`},
		{"carrier", "POST", subscription + "/top-ups", `{"amount_cents": 100000}`},
		{"carrier", "POST", subscription + "/deposits", `{"amount_cents": 100000, "reference": "bench"}`},
		{"carrier", "POST", reseller + "/payouts/{month}/commission-invoice?invoice=1", "%PDF-1.4"},
		{"carrier", "POST", "/bank-statements", statement},
		{"reseller", "POST", "/bank-statements", statement},
		{"carrier", "POST", "/uploads?source=pulse&name=held.csv", held},
	} {
		if _, err := s.request(ctx, r[1], "/api/v1"+s.fill("", r[2]), tokens[r[0]], "application/json", strings.NewReader(s.fill("", r[3])), discard); err != nil {
			return err
		}
	}
	s.addSales(ctx, tokens)
	time.Sleep(25 * time.Second) // for the upload, the deliveries and the home pages' figures
	for strings.TrimSpace(s.sql(ctx, "SELECT EXISTS (SELECT FROM integration.events WHERE NOT told)")) == "t" {
		time.Sleep(time.Second)
	}
	own := " WHERE subscription_id = (SELECT id FROM customers.subscriptions WHERE code = '" + s.names["subscription"] + "')"
	s.learn(ctx, "code", "SELECT code FROM collection.top_ups")
	s.learn(ctx, "note", "SELECT reference FROM fiscal.notes"+own)
	s.learn(ctx, "message", "SELECT id FROM messages.outbox"+own)
	s.learn(ctx, "inbound", "SELECT id FROM integration.inbox")
	s.learn(ctx, "carrier entry", "SELECT id FROM collection.bank_entries WHERE reseller_id = 0")
	s.learn(ctx, "reseller entry", "SELECT id FROM collection.bank_entries WHERE reseller_id = 1")
	s.learn(ctx, "charge", "SELECT public_id FROM customers.charges")
	s.learn(ctx, "discount", "SELECT public_id FROM customers.discounts")
	for portal, token := range tokens {
		for name, path := range map[string]string{"webhook": "/webhooks", "delivery": "/deliveries"} {
			var list struct{ Items []struct{ ID any } }
			if _, err := s.get(ctx, "/api/v1"+path, token, &list); len(list.Items) == 0 {
				return cmp.Or(err, errors.New(path+" is empty"))
			}
			s.names[portal+" "+name] = fmt.Sprint(list.Items[0].ID)
		}
	}
	return s.err
}

var wildcard = regexp.MustCompile(`\{(\w+|\$)\}`)

func (s *scene) fill(portal, pattern string) string {
	return wildcard.ReplaceAllStringFunc(pattern, func(name string) string {
		name = strings.Trim(name, "{}")
		for key, value := range s.names {
			if part, found := strings.CutSuffix(key, " "+name); found && strings.HasPrefix(part, "/") && strings.Contains(pattern, part) {
				return value
			}
		}
		return cmp.Or(s.names[portal+" "+name], s.names[name])
	})
}

var browser = http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// open gets a page or posts a form to it, and returns the request's id. It waits out the rate limit.
func (s *scene) open(ctx context.Context, portal, pattern string, form url.Values, status int) (string, error) {
	path, method := s.fill(portal, pattern), http.MethodGet
	for part, query := range map[string]string{"/search": "?q=tronco-01", "/held/account": "?accountcode=stray-0", "/rows/": "?of=" + s.names["accountcode"], "/reverse": "?reference=bench"} {
		if strings.Contains(path, part) {
			path += query
		}
	}
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+path, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	request.Host = cmp.Or(map[string]string{"carrier": "admin"}[portal], s.names["reseller"]) + ".localhost"
	request.Header = http.Header{"Cookie": {s.cookies[portal]}, "Content-Type": {"application/x-www-form-urlencoded"}}
	response, err := browser.Do(request)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); response.StatusCode == http.StatusTooManyRequests {
		time.Sleep(5 * time.Second)
		return s.open(ctx, portal, pattern, form, status)
	} else if _, main, _ := bytes.Cut(body, []byte("<main")); response.StatusCode != status {
		return "", errors.Join(err, fmt.Errorf("%s as the %s: status %d: %s", path, portal, response.StatusCode, main))
	}
	for _, cookie := range response.Cookies() {
		s.cookies[portal] = cookie.Name + "=" + cookie.Value
	}
	return response.Header.Get("X-Request-Id"), err
}
