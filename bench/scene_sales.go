package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// sent makes a request of the API, and keeps one field of its reply under a name.
func (s *scene) sent(ctx context.Context, token, path, body, field, name string) {
	_, err := s.request(ctx, http.MethodPost, "/api/v1"+s.fill("", path), token, "application/json", strings.NewReader(body), func(reply io.Reader) error {
		var fields map[string]any
		err := json.NewDecoder(reply).Decode(&fields)
		s.names[name] = fmt.Sprint(fields[field])
		return err
	})
	s.err = cmp.Or(s.err, err)
}

// addSales gives the reseller a signed proposal among 2,000, a network of 200 members, a stock of 100,000 numbers and a port-in.
func (s *scene) addSales(ctx context.Context, tokens map[string]string) {
	carrier, reseller, first := tokens["carrier"], tokens["reseller"], s.names["day"]
	s.sent(ctx, carrier, "/stock", `[{"first": "+551141000000", "last": "+551141099999"}]`, "", "")
	s.sent(ctx, reseller, "/resellers/{reseller}/subscriptions/{subscription}/ports", `{"numbers": ["1125550000"], "donor": "Bench"}`, "id", "port")
	s.sent(ctx, reseller, "/ports/{port}/attachments?name=bill.pdf", "%PDF-1.4", "id", "attachment")
	s.sql(ctx, fmt.Sprintf(`
		INSERT INTO identity.users (reseller_id, email, name) SELECT 1, 'member' || n || '@example.com', 'Member ' || n FROM generate_series(1, 200) n;
		CREATE TEMPORARY VIEW member AS SELECT id, substr(name, 8)::integer AS n FROM identity.users WHERE name LIKE 'Member %%';
		INSERT INTO identity.credentials (reseller_id, user_id, link_wanted) SELECT 1, id, false FROM member;
		INSERT INTO network.teams (reseller_id, code, name) VALUES (1, 'bench', 'Bench');
		INSERT INTO network.brokers (reseller_id, code, name) SELECT 1, 'broker' || n, 'Broker ' || n FROM member;
		INSERT INTO network.membership_teams (reseller_id, team_id, member_id, valid_from) SELECT 1, t.id, m.id, '%[1]s' FROM member m, network.teams t;
		INSERT INTO network.team_hierarchies (reseller_id, subordinate_id, team_id, superior_id, superior_team_id, valid_from)
			SELECT 1, m.id, t.id, boss.id, t.id, '%[1]s' FROM member m JOIN member boss ON boss.n = (m.n + 3) / 5 AND m.n > 1, network.teams t;
		INSERT INTO network.membership_portfolios (reseller_id, team_id, member_id, broker_id, valid_from)
			SELECT 1, t.id, m.id, b.id, '%[1]s' FROM member m JOIN network.brokers b ON b.code = 'broker' || m.n, network.teams t;
		INSERT INTO sales.proposals (reseller_id, code, wholesale, stage, seller_id, lead, offer, monthly_cents, opened_on)
			SELECT 1, translate(lpad((m.n * 10 + i)::text, 12, '0'), '0189', 'ABCD'), false, CASE WHEN i < 3 THEN 'draft' ELSE 'expired' END, m.id, '{"name": "Lead"}', '{}', 9990, '%[1]s'
			FROM member m, generate_series(0, 9) i;
		INSERT INTO integration.legacy_projects VALUES (1, 7, '{"dsn_env": "ERP_DSN"}', '%[1]s')`, first))
	s.learn(ctx, "record", "SELECT id FROM network.membership_portfolios")
	s.run(ctx, "cdr", "reconcile", "--source", "pulse", "--from", s.month.First().String())
	s.learn(ctx, "run", "SELECT max(id) FROM rating.reconciliation_runs")
	for name, value := range map[string]string{
		"sip": s.names["accountcode"], "project": "7", "date": s.month.First().String(), "revision": "1", "copy": "original",
		"member": "member2@example.com", "broker": "broker2", "roster": "brokers", "listed": "broker2", "table": "membership_portfolios",
	} {
		s.names[name] = value
	}

	s.sent(ctx, reseller, "/resellers/{reseller}/proposals", fmt.Sprintf(`{"lead": {"name": "Bench", "document": %q},
		"offer": {"plan": %q, "area_code": "11", "use": {"dids": 2, "mobile_minutes": 500}, "starts": %q}}`, s.names["customer"], s.names["plan"], time.Now().Format(time.DateOnly)), "id", "proposal")
	s.sent(ctx, reseller, "/proposals/{proposal}/revisions", "", "pin", "pin")
	s.asLead(ctx, "/pin", url.Values{"pin": {s.names["pin"]}})
	s.asLead(ctx, "/accept", url.Values{
		"revision": {"1"}, "legal_name": {"Bench"}, "document": {s.names["customer"]}, "signer.name": {"Bench"}, "signer.document": {"11144477735"}, "signer.email": {"lead@example.com"},
		"address.street": {"Rua Um"}, "address.city": {"Recife"}, "address.state": {"PE"}, "address.postal_code": {"50010000"},
	})
	s.sent(ctx, reseller, "/proposals/{proposal}/code", "", "code", "one-time code")
	s.asLead(ctx, "/sign", url.Values{"code": {s.names["one-time code"]}})
	s.names["agreement"] = s.names["proposal"] + "-1"
}

func (s *scene) asLead(ctx context.Context, path string, form url.Values) {
	_, err := s.open(ctx, "lead", "/p/{proposal}"+path, form, http.StatusSeeOther)
	s.err = cmp.Or(s.err, err)
}
