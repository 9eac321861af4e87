package api_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/ui/web"
)

// pageScene is the scene with what only pages name. Its records are still Aurora's and Padaria's.
type pageScene struct {
	*scene
	admin, owner, baker Client
	names               values
	// forms has what each form sends once it is filled in, by its address.
	forms map[string]url.Values
}

func newPageScene(t *testing.T) *pageScene {
	t.Helper()
	s := &pageScene{scene: newScene(t), forms: map[string]url.Values{}}
	s.admin, s.owner = s.server.Portal("pages@example.com", ""), s.server.Portal("pages@aurora.example", "aurora")
	s.baker = s.server.Portal("pages@padaria.example", "aurora", "--customer", "EXPADARI000107")
	s.Apply(`resellers: [{slug: aurora, contracts: [{from: 2027-09-01, price_version: 2026-01-01, tier: T1, commitment_cents: 99900, billing_mode: vc1_invoices}]}]`)
	s.admin.Open("/new-package").Send("name", "Walk", "price_cents", "10").Shows("Saved")
	s.admin.Open("/prices/new").Send("effective_from", "2027-10-01").Shows("The draft is saved")
	s.admin.Open("/prices/new").Send("effective_from", "2027-11-01").Shows("The draft is saved")
	conflict := "id,accountcode,call_start_time,duration,callee\n9000001,7500002@sip.aurora.example,2027-06-10 10:00:00,60," + Mobile
	s.admin.Open("/uploads/new").Send("source", "pulse", "file", conflict).Shows()
	s.Eventually("the upload", func() bool { return strings.Contains(s.admin.Open("/uploads/1").Text(), "1 row was read") })
	s.names = s.victim.with(values{
		"kind": "main", "role": "legal", "rows": "sip_accounts", "day": "2027-06-01", "package": "walk", "import": "1", "upload": "1",
		"/prices/.day": "2027-10-01", "/discard.day": "2027-11-01", "/contract/.day": "2027-09-01", "/close.month": "2026-11", "/payouts/.month": "2026-09",
		"/blocks.subscription": "padaria", "/limit.subscription": "padaria",
		"code": s.victim["top_up"], "inbound": s.victim["received"], "/notes/{note}/retry.note": s.victim["retry-note.note"], "/notes/{note}/replace.note": s.victim["replace-note.note"],
		"/retry.message": s.victim["requeue-message.message"], "/cancel.number": s.victim["cancel-document.number"],
	}).with(s.more.pageNames)
	return s
}

var wildcard = regexp.MustCompile(`\{(\w+|\$)\}`)

// address fills a pattern in. A name may be for only the patterns that have a part, as in /close.month.
func address(pattern string, names values) string {
	path := wildcard.ReplaceAllStringFunc(strings.Fields(pattern)[1], func(name string) string {
		name = strings.Trim(name, "{$}")
		value := names[name]
		for _, key := range slices.Sorted(maps.Keys(names)) {
			if part, found := strings.CutSuffix(key, "."+name); found && strings.HasPrefix(part, "/") && strings.Contains(pattern, part) {
				value = names[key]
				break
			}
		}
		return value
	})
	for part, query := range map[string]string{"/rows/": "of=padaria-pre", "/search": "q=padaria", "/held/account": "accountcode=stray&from=2027-06-01", "/receipts/reverse": "reference=pix-padaria"} {
		if strings.Contains(path, part) {
			return path + "?" + query
		}
	}
	return path
}

// filledIn returns what a page's form sends, with an answer for each field that needs one.
func (s *scene) filledIn(page Page) url.Values {
	sent, unique := page.Values(), fmt.Sprintf("walk%x", crc32.ChecksumIEEE([]byte(page.Path)))
	answers := values{
		"amount_cents": "50", "price_cents": "10", "percent": "5", "quantity": "7", "email": unique + "@example.com", "document": "11.444.777/0001-61", "number": "11 3000-9999",
		"host": unique + ".example", "postal_code": "01001-000", "state": "SP", "password": Password, "new_password": Password, "prefix": "+551191",
		"recipient": unique + "@example.com", "reason": "a reason of enough length",
	}.with(s.more.answers)
	for _, control := range page.Find("input", "textarea") {
		name, _ := Attribute(control, "name")
		kind, _ := Attribute(control, "type")
		option, _ := Attribute(control, "value")
		if _, required := Attribute(control, "aria-required"); required && sent.Get(name) == "" {
			if strings.HasSuffix(name, "_class") {
				answers[name] = "0100101"
			}
			sent.Set(name, cmp.Or(map[string]string{"radio": option, "checkbox": option}[kind], answers[name[strings.LastIndexByte(name, '.')+1:]], unique))
		}
	}
	return sent
}

// acts sends a form and confirms it.
func acts(c Client, path string, sent url.Values) Page {
	page := c.Post(path, sent)
	if page.ConfirmKey() != "" {
		return page.Confirm()
	}
	return page
}

// learnForms opens each page as one who may, which shows that the walks' addresses are sound.
func (s *pageScene) learnForms() {
	for portal, c := range map[string]Client{"carrier": s.admin, "reseller": s.owner, "customer": s.baker} {
		for _, pattern := range web.Patterns()[portal] {
			if strings.HasPrefix(pattern, "GET ") {
				path := address(pattern, s.namesIn(portal))
				page := c.Open(path)
				if page.Status != 200 {
					s.Errorf("%s, %s: status %d: %s", portal, path, page.Status, page.Text())
				}
				s.checkLabels(page)
				s.forms[path] = s.filledIn(page)
			}
		}
	}
}

// checkLabels fails on a field that a screen reader could not name.
func (s *pageScene) checkLabels(page Page) {
	for _, control := range page.Find("input", "select", "textarea") {
		id, _ := Attribute(control, "id")
		if kind, _ := Attribute(control, "type"); kind != "hidden" && control.Parent.Data != "label" && strings.Count(page.Body, `<label for="`+id+`">`) != 1 {
			s.Errorf("%s: the field %q needs one label", page.Path, id)
		}
	}
}

// namesIn has the names for a portal's own users. The carrier's own pages are not about a tenant's user or webhook.
func (s *pageScene) namesIn(portal string) values {
	if portal != "carrier" {
		return s.names
	}
	if s.names["staff"] == "" {
		staff := s.server.As(s.User("staff@example.com", ""))
		s.names["staff"], s.names["staff's webhook"] = staff.Get("/me").Field("id"), staff.Do("POST /webhooks", `{"url": %q}`, s.webhook+"/carrier").Is(201).Field("id")
		staff.Do("POST /resellers/aurora/subscriptions/padaria-pre/deposits", `{"reference": "pix-to-deliver", "amount_cents": 5000}`).Is(200)
		s.Eventually("a delivery", func() bool {
			s.names["staff's delivery"] = staff.Get("/deliveries").Field("items.0.id")
			return s.names["staff's delivery"] != "" && s.SQL("SELECT bool_and(status = 'delivered') FROM integration.deliveries") == "t" &&
				s.SQL("SELECT bool_and(told) FROM integration.events") == "t"
		})
	}
	return s.names.with(values{
		"/resellers/.user": s.names["user"], "/users/.user": s.names["staff"], "webhook": s.names["staff's webhook"], "delivery": s.names["staff's delivery"],
		"entry": s.names["carrier's entry"],
	})
}

// walkPages gets and posts to every page of every portal as each walker. It fails on a secret that the request did not have, and returns the pages that opened.
func (s *pageScene) walkPages(walkers []Client, names []values, secrets []string) (opened []Page) {
	for _, pattern := range slices.Concat(slices.Collect(maps.Values(web.Patterns()))...) {
		if strings.HasSuffix(pattern, "/logout") || strings.HasSuffix(pattern, "/account/password") {
			continue
		}
		sent := s.forms[address(pattern, s.names)]
		for _, walker := range walkers {
			for i, params := range names {
				path := address(pattern, params)
				if i > 0 && path == address(pattern, names[0]) {
					continue
				}
				pages := []Page{acts(walker, path, sent)}
				if strings.HasPrefix(pattern, "GET ") {
					pages = []Page{walker.Open(path)}
					if pages[0].Status == 200 && !strings.Contains(path, "?") {
						pages = append(pages, walker.Open(path+"?format=csv"), walker.Open(path+"?reseller=aurora&subscription=padaria-pre&customer=EXPADARI000107&q=padaria"))
					}
				}
				for _, page := range pages {
					s.checkPage(page, path+" "+page.Path+" "+sent.Encode(), secrets)
					if page.Status == 200 {
						opened = append(opened, page)
					}
					if i == 0 && page.Status/100 == 2 && victimsRecord.MatchString(pattern) {
						s.Errorf("%s: want a refusal, got: %s", pattern, page.Text())
					}
				}
			}
		}
	}
	return opened
}

var victimsRecord = regexp.MustCompile(`\{(reseller|customer|subscription|number|user|token|webhook|delivery|host|source|upload|note|entry|code|inbound|proposal|agreement|port|attachment|record|listed|member|broker|sip)\}`)

func (s *pageScene) checkPage(page Page, request string, secrets []string) {
	if page.Status/100 == 5 || page.Status == 429 || page.Path == "/login" {
		s.Errorf("%s: status %d at %s", request, page.Status, page.Path)
	}
	request, _ = url.QueryUnescape(strings.ToLower(request))
	shown := strings.ToLower(randomText.ReplaceAllString(page.Body, ""))
	for _, secret := range secrets {
		if strings.Contains(shown, secret) && !strings.Contains(request, secret) {
			s.Errorf("%s shows %q: %.500s", request, secret, page.Text())
		}
	}
}

var costWords = regexp.MustCompile(`(?i)\b(costs?|margins?|markup|payouts?)\b`)

func (s *pageScene) noCostsIn(pages []Page) {
	for _, page := range pages {
		// These name roles, or say how own use is billed.
		text := strings.NewReplacer("Sees no cost unless", "", "Own use, at cost", "").Replace(page.Text())
		if word := costWords.FindString(text); word != "" {
			s.Errorf("%s shows %q: %s", page.Path, word, text)
		}
	}
}

func TestASellerSeesNoCostUnlessGivenThat(t *testing.T) {
	t.Parallel()
	s := newPageScene(t)
	seller := s.server.Portal("seller@aurora.example", "aurora", "--role", "reseller_seller")
	var opened []Page
	for _, pattern := range web.Patterns()["reseller"] {
		if path := address(pattern, s.names); strings.HasPrefix(pattern, "GET ") {
			opened = append(opened, seller.Open(path), seller.Open(path+"?format=csv"))
		}
	}
	opened = append(opened, seller.Open("/subscriptions/padaria-pre/channels").Send("quantity", "9").Shows("pro rata"))
	opened = slices.DeleteFunc(opened, func(p Page) bool { return p.Status != 200 })
	s.noCostsIn(opened)
	s.Equal(len(opened) > 40, true)
	seller.Open("/tiers").Says(403)
	s.owner.Open("/users").Follow("seller@aurora.example").Send("sees_costs", "yes").Shows("Sees costs")
	seller.Open("/tiers").Shows("Your cost")
	seller.Open("/").Shows("Margin")
	seller.Open("/tiers/edit").Says(403)
}

// The walks would pass on forms that nobody could send. This shows that those who may, can.
func TestEveryFormActs(t *testing.T) {
	t.Parallel()
	for portal, only := range map[string]*regexp.Regexp{
		"carrier": regexp.MustCompile(`^POST /([^r]|ru|rec|resellers/\{reseller\}/(settings|debt|receipts/reverse|payouts/.*/(check|transfer)|users/.*/act|.*/(debt|deposit|refund)))`), "reseller": regexp.MustCompile(`^POST`), "customer": regexp.MustCompile(`^POST`),
	} {
		t.Run(portal, func(t *testing.T) {
			t.Parallel()
			s := newPageScene(t)
			c, names := map[string]Client{"carrier": s.admin, "reseller": s.owner, "customer": s.baker}[portal], s.namesIn(portal)
			special := map[string][]string{
				"/receipts/import": {"file", s.bodies["import-payments"]}, "/carrier/setup": {"file", "carrier: {auto_close: false}"}, "/edit": {"file", "%PDF-1.4"},
				"/webhooks/new": {"url", s.webhook}, "/bank/import": {"file", s.bodies["import-statement"]}, "/invoice": {"file", "%PDF-1.4"},
				"/stock/import": {"file", s.bodies["import-numbers"]}, "/port": {"file", "%PDF-1.4"}, "/attach": {"file", "%PDF-1.4"},
			}
			// Aurora's customers pay the carrier, and the DNS has no such record.
			unmet := map[string]string{"reseller": `/(pay|deposit|refund|verify|credit|cancel|reverse\?.*|entries/\d+)$`}[portal]
			patterns := slices.DeleteFunc(web.Patterns()[portal], func(p string) bool { return !only.MatchString(p) || strings.HasSuffix(p, "/logout") })
			// What takes away a record that others need goes last.
			slices.SortStableFunc(patterns, func(a, b string) int { return strings.Count(a, "/remove") - strings.Count(b, "/remove") })
			for _, pattern := range patterns {
				path := address(pattern, names)
				sent := s.filledIn(c.Open(path))
				for suffix, pair := range special {
					if strings.HasSuffix(path, suffix) && sent.Has(pair[0]) {
						sent.Set(pair[0], pair[1])
					}
				}
				if page := acts(c, path, sent); (page.Status == 200) == (unmet != "" && regexp.MustCompile(unmet).MatchString(path) || slices.Contains(s.more.unmet, pattern)) {
					t.Errorf("%s: status %d: %s", path, page.Status, page.Text())
				}
			}
		})
	}
}
