package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tronco/internal/domain/network"
	"tronco/internal/workflow/demo"
)

// loadNetwork takes the members and the depth. Under one top are levels of the same width, in which one member in five has reports.
// Each member has ten dated rows: a team and a superior for each of three years, a role, and a broker who has an account and has changed hands.
const loadNetwork = `SET session_replication_role = replica;
	CREATE TEMP TABLE size AS SELECT %d AS members, %[1]d / %d AS width;
	CREATE TEMP TABLE m AS SELECT i, 100000 + i AS id, (i - 1) / width AS level, (i - 1) %% width AS place, width FROM size, generate_series(0, members) i;
	CREATE TEMP TABLE years (year, valid_from, valid_until) AS VALUES (0, '2024-01-01'::date, '2025-01-01'::date), (1, '2025-01-01', '2026-01-01'), (2, '2026-01-01', NULL);
	INSERT INTO identity.users (reseller_id, id, email, name, updated_at) OVERRIDING SYSTEM VALUE SELECT 1, id, 'm' || i || '@example.com', 'Member ' || i, now() FROM m;
	INSERT INTO network.teams OVERRIDING SYSTEM VALUE SELECT 1, t, 't' || t, 'Team ' || t FROM size, generate_series(10000, 10002 + members / 10) t;
	INSERT INTO network.brokers OVERRIDING SYSTEM VALUE SELECT 1, id, 'b' || i, 'Broker ' || i FROM m;
	INSERT INTO network.membership_teams (reseller_id, team_id, member_id, valid_from, valid_until) SELECT 1, id / 10 + year, id, valid_from, valid_until FROM years, m;
	INSERT INTO network.team_hierarchies (reseller_id, subordinate_id, team_id, superior_id, superior_team_id, valid_from, valid_until)
	SELECT 1, id, id / 10 + year, up, up / 10 + year, valid_from, valid_until
	FROM years, m, LATERAL (SELECT CASE level WHEN 0 THEN 100000 ELSE id - width - place %% 5 + 2 - year END AS up) u WHERE i > 0;
	INSERT INTO network.membership_portfolios (reseller_id, team_id, member_id, broker_id, valid_from, valid_until)
	SELECT 1, id / 10 + year, id, 100000 + (i + year) %% (members + 1), valid_from, valid_until FROM size, years, m WHERE year > 0;
	INSERT INTO network.portfolio_transfers SELECT 1, a.broker_id, a.valid_until, a.id, b.id
	FROM network.membership_portfolios a JOIN network.membership_portfolios b ON b.broker_id = a.broker_id AND b.valid_from = a.valid_until;
	INSERT INTO network.membership_access_profiles (reseller_id, member_id, profile, valid_from) SELECT 1, id, 'reseller_seller', '2024-01-01' FROM m;
	INSERT INTO network.tenant_broker_accounts (reseller_id, broker_id, valid_from) SELECT 1, id, '2024-01-01' FROM m;
	INSERT INTO sales.proposals (reseller_id, code, wholesale, seller_id, lead, offer, monthly_cents, opened_on)
	SELECT 1, translate(lpad((id * 10 + n)::text, 12, '0'), '0189', 'ABCD'), false, id, '{}', '{}', 0, '2026-01-01' FROM generate_series(1, 3) n, m`

const networkRequests = 41

var networkSteps = []struct {
	name      string
	hasTarget bool
}{
	{"Adding an edge at the deepest level", true}, {"Ending it", true}, {"A deepest member's chart of a day, with their superiors", true}, {"Their rows on a day", true},
	{"The chart from the top", false}, {"Their own proposals", false}, {"The top manager's proposals", false},
}

// organisation is an installation with one sales network.
type organisation struct {
	*service
	members, depth int
	slug, rows     string
	tokens         map[string]string
	// times has those of each of networkSteps.
	times [][]time.Duration
}

// timeNetwork asks the same of a network and of one a tenth its size, in turns, so that both meet the same machine.
func timeNetwork(ctx context.Context, dir string, _ demo.Size) (err error) {
	small, large := &organisation{members: 1000, depth: 2}, &organisation{members: 10_000, depth: 20}
	for _, o := range []*organisation{small, large} {
		log.Printf("loading a network of %d members", o.members)
		own := filepath.Join(dir, fmt.Sprint("network-", o.members))
		if err := os.Mkdir(own, 0o711); err != nil {
			return err
		}
		if o.service, err = newService(ctx, own, demo.Size{Resellers: 1, Subscriptions: 5, Calls: 100}, 0); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, o.server.Close()) }()
		o.load(ctx)
	}
	if err := small.serving(ctx, func() error {
		return large.serving(ctx, func() error {
			for i := range networkRequests {
				if err := cmp.Or(small.ask(ctx, i), large.ask(ctx, i)); err != nil {
					return err
				}
			}
			return nil
		})
	}); err != nil {
		return err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\nMembers, dated rows and depth\t%s, ms\t%s, ms\tTimes\tAt most\t\n", small.size(), large.size())
	for i, step := range networkSteps {
		few, many := median(small.times[i]).Seconds()*1000, median(large.times[i]).Seconds()*1000
		target := "\t"
		if step.hasTarget {
			target = "3\t" + verdict(many <= 3*few)
		}
		fmt.Fprintf(&text, "%s\t%.1f\t%.1f\t%.2f\t%s\n", step.name, few, many, many/few, target)
	}
	return printTable(text.String())
}

func (o *organisation) size() string { return fmt.Sprintf("%d, %s and %d", o.members, o.rows, o.depth) }

func member(number int) string { return fmt.Sprintf("m%d@example.com", number) }

func (o *organisation) load(ctx context.Context) {
	o.psql(ctx, &step{}, fmt.Sprintf(loadNetwork, o.members, o.depth), "VACUUM ANALYZE", "CHECKPOINT")
	o.slug = strings.TrimSpace(o.psql(ctx, &step{}, "SELECT slug FROM tenancy.resellers WHERE id = 1"))
	o.rows = strings.TrimSpace(o.psql(ctx, &step{}, "SELECT count(*) FROM network.rows"))
	o.run(ctx, "user", "create", "owner@example.com", "--reseller", o.slug)
	o.tokens, o.times = map[string]string{}, make([][]time.Duration, len(networkSteps))
	for who, email := range map[string]string{"owner": "owner@example.com", "top": member(0), "deepest": member(o.members)} {
		o.tokens[who] = o.run(ctx, "token", "create", "--user", email, "--reseller", o.slug)
	}
}

// ask takes each of networkSteps once, about another member each time, and checks the replies.
func (o *organisation) ask(ctx context.Context, turn int) (err error) {
	next := 0
	send := func(who, method, path, body string, reply any) {
		if err != nil {
			return
		}
		var took time.Duration
		took, err = o.request(ctx, method, "/api/v1"+path, o.tokens[who], "application/json", strings.NewReader(body), func(r io.Reader) error { return json.NewDecoder(r).Decode(reply) })
		o.times[next], next = append(o.times[next], took), next+1
	}
	var (
		written          struct{ Changes [1]network.Change }
		chart, whole     network.Chart
		rows, own, below struct{ Items []struct{} }
	)
	at, deepest := "/resellers/"+o.slug+"/network", o.members-turn
	edge := fmt.Sprintf(`{"subordinate": %q, "superior": %q, "from": "2026-06-01"`, member(deepest), member(deepest-o.members/o.depth-100))
	send("owner", http.MethodPost, at+"/rows/team_hierarchies", edge+"}", &written)
	send("owner", http.MethodPut, fmt.Sprint(at, "/rows/team_hierarchies/", written.Changes[0].Row.ID), edge+`, "until": "2026-09-01"}`, &written)
	send("owner", http.MethodGet, at+"/chart?on=2026-03-01&top="+member(deepest), "", &chart)
	send("owner", http.MethodGet, "/network-rows?on=2026-03-01&members="+member(deepest), "", &rows)
	send("owner", http.MethodGet, at+"/chart?on=2026-03-01", "", &whole)
	send("deepest", http.MethodGet, "/proposals?limit=100", "", &own)
	send("top", http.MethodGet, "/proposals?limit=100", "", &below)
	if err == nil && (len(chart.Above) != o.depth || len(rows.Items) != 4 || len(whole.Tops) != 1 || len(own.Items) != 3 || len(below.Items) != 100) {
		return fmt.Errorf("got %d superiors, %d rows, %d tops, and %d and %d proposals", len(chart.Above), len(rows.Items), len(whole.Tops), len(own.Items), len(below.Items))
	}
	return err
}
