package web_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/ui/web"
	"tronco/internal/value/taxid"
)

// statementsWith returns how many statements each page runs, where every list has so many rows.
func statementsWith(t *testing.T, rows int) map[string]string {
	t.Helper()
	var subscriptions, calls, payments []string
	for i := range rows {
		code := fmt.Sprint("s", i)
		number := fmt.Sprintf("dids: [{number: '113000%04d', from: 2026-09-01}]", i)
		subscriptions = append(subscriptions, Subscription(code, "pooled", number, "credit_limit_cents: 1"), Subscription(code+"-pre", "metered", "payment: prepaid"))
		for _, account := range []string{code, "s0", code + "-stray"} {
			calls = append(calls, fmt.Sprintf("%d,%s,2026-09-02 10:00:%02d,60,%s", len(calls)+1, account, i, Mobile), fmt.Sprintf("%d,%s,2027-06-02 10:00:%02d,60,%s", len(calls)+2, account, i, Mobile))
		}
		payments = append(payments, fmt.Sprintf("%s,2026-09,1000,2026-10-05,pix-%d", code, i))
	}
	tronco, server := serveAcme(t, subscriptions...)
	tronco.Import(calls...)
	tronco.Close("2026-09")
	tronco.Pay(payments...)
	tronco.Close("2026-10")
	for i := range rows {
		tronco.Apply(strings.NewReplacer("rival", fmt.Sprint("rival", i), "11.444.777/0001-61", string(taxid.Complete(fmt.Sprintf("RIVAL%03d0001", i)))).Replace(rival))
		tronco.Apply(fmt.Sprintf(`resellers: [{slug: acme, network: {members: [{email: s%[1]d@acme.example}], teams: [{code: s%[1]d, name: S}],
  membership_teams: [{member: s%[1]d@acme.example, team: s%[1]d, from: 2026-09-01}]}}]`, i))
	}
	clients := map[string]Client{
		"carrier": server.Portal("admin@example.com", ""), "reseller": server.Portal("owner@acme.example", "acme"),
		"customer": server.Portal("ana@cliente.example", "acme", "--customer", customerDocument),
	}
	names := strings.NewReplacer("{$}", "", "{reseller}", "acme", "{customer}", customerDocument, "{subscription}", "s0", "{plan}", "pooled", "{month}", "2026-09", "{number}", "INV-000001")
	counts := map[string]string{}
	for portal, c := range clients {
		for _, pattern := range web.Patterns()[portal] {
			if path, found := strings.CutPrefix(names.Replace(pattern), "GET "); found && !strings.Contains(path, "{") {
				line := regexp.MustCompile(c.Open(path+"?q=s").Header.Get("X-Request-Id") + `.*"statements":(\d+)`)
				tronco.Eventually("the log", func() bool { return line.MatchString(server.Log.String()) })
				counts[portal+" "+path] = line.FindStringSubmatch(server.Log.String())[1]
			}
		}
	}
	return counts
}

func TestNoPageMakesAQueryForEachRow(t *testing.T) {
	t.Parallel()
	few, many := statementsWith(t, 2), statementsWith(t, 9)
	for page, count := range few {
		if many[page] != count || count == "0" {
			t.Errorf("%s runs %s statements with few rows, and %s with many", page, count, many[page])
		}
	}
	if len(few) < 150 {
		t.Errorf("only %d pages were opened", len(few))
	}
}
