package api_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/platform/dbtest"
)

// scene is the example, with something of every kind for Aurora and for its customer Padaria, who are the victims.
type scene struct {
	*Tronco
	server  *Server
	doc     document
	victim  values
	bodies  values
	webhook string
	more    records
}

// records is what a part of the product adds to the walks: names for its routes and for its pages, values for its bodies,
// answers for its forms' fields, and the operations and the forms' patterns that cannot succeed in the scene.
type records struct {
	names, pageNames, bodies, answers values
	unmet                             []string
}

func (r records) with(more records) records {
	return records{r.names.with(more.names), r.pageNames.with(more.pageNames), r.bodies.with(more.bodies), r.answers.with(more.answers), append(r.unmet, more.unmet...)}
}

// withAPayout returns a copy of the example in which Aurora's minimum is low enough for September's payout to be above zero.
func withAPayout(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	dbtest.Must(t, os.CopyFS(folder, os.DirFS("../../../example")))
	setup, err := os.ReadFile(folder + "/setup.yaml")
	dbtest.Must(t, err)
	dbtest.Must(t, os.WriteFile(folder+"/setup.yaml", bytes.Replace(setup, []byte("commitment_cents: 45000"), []byte("commitment_cents: 20000"), 1), 0o600))
	return folder
}

func newScene(t *testing.T) *scene {
	t.Helper()
	listener := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(listener.Close)
	s := &scene{Tronco: NewExample(t, withAPayout(t)), webhook: listener.URL}
	s.Apply(`resellers: [{slug: aurora, credit_cap_cents: 1000000, customers: [{document: EX.PAD.ARI/0001-07, subscriptions: [
  {code: padaria, credit_limit_cents: 100000},
  {code: padaria-pre, payment: prepaid, plans: [{plan: atacado, from: 2027-06-01}], deposits: [{reference: pix-padaria, amount_cents: 9000}],
   sip_accounts: [{accountcode: padaria-pre, from: 2027-06-01}]}]}]}]`)
	s.Apply("carrier: {pix: {key: pix@carrier.example, name: Operadora, city: Santos}}")
	s.server = s.Serve(app.Settings{WebhookNetworks: "127.0.0.1"})
	s.doc = readDocument(s.server)

	owner := s.server.As(s.User("owner@aurora.example", "aurora"))
	baker := s.server.As(s.User("admin@padaria.example", "aurora", "--customer", "EXPADARI000107"))
	hook := owner.Do("POST /webhooks", `{"url": %q}`, s.webhook+"/aurora").Is(201)
	owner.Do("PUT /resellers/aurora/domains/portal.aurora.example", "").Is(200)
	pulse := s.server.As(s.SourceToken("pulse"))
	pulse.Authorise("padaria-call", "padaria-pre", Mobile)
	owner.Do("POST /resellers/aurora/subscriptions/padaria/blocks", `{"reason": "manual", "note": "padaria's note"}`).Is(204)
	s.Apply(`resellers: [{slug: aurora, customers: [{document: EX.PAD.ARI/0001-07, subscriptions: [{code: padaria, credit_limit_cents: 1}]}]}]`)
	s.Import("9000001,7500002@sip.aurora.example,2027-06-10 10:00:00,9000," + Mobile)
	const extras = "POST /resellers/aurora/subscriptions/padaria-pre"
	charge := owner.Do(extras+"/charges", `{"day": "2027-06-20", "description": "padaria's fee", "amount_cents": 900}`).Is(201)
	discount := owner.Do(extras+"/discounts", `{"from": "2027-06-20", "description": "padaria's discount", "percent": "5"}`).Is(201)
	owner.Do("PUT /resellers/aurora/files/licence?name=aurora.pdf", "%PDF-1.4 aurora").Is(204)
	s.SQL("INSERT INTO pricing.price_versions (effective_from) VALUES ('2027-08-01')")
	collected := s.collect(owner, baker)
	s.more = records{values{}, values{}, values{}, values{}, nil}
	for _, add := range []func(owner, baker Client) records{s.provisioningRecords, s.stockRecords, s.reconciliationRecords, s.legacyRecords, s.salesRecords, s.networkRecords} {
		s.more = s.more.with(add(owner, baker))
	}
	s.Eventually("the background to settle", func() bool {
		return s.SQL(`SELECT (SELECT count(*) FROM billing.cycle_runs WHERE draft IS NOT NULL) = 1 AND NOT EXISTS (SELECT FROM integration.events WHERE NOT published OR NOT told)
			AND NOT EXISTS (SELECT FROM provisioning.changes) AND (SELECT bool_and(status = 'delivered') FROM integration.deliveries)`) == "t"
	})

	s.victim = values{
		"reseller": "aurora", "customer": "EXPADARI000107", "document": "EXPADARI000107", "subscription": "padaria-pre", "plan": "flex",
		"put-own-use.subscription": "sede", "unblock.subscription": "padaria", "reason": "manual", "host": "portal.aurora.example",
		"number": s.SQL("SELECT min(number) FROM billing.documents WHERE payer_document = 'EXPADARI000107'"), "list-calls.number": "", "export-calls.number": "",
		"user": baker.Get("/me").Field("id"), "token": baker.Get("/tokens").Field("items.0.id"),
		"webhook": hook.Field("id"), "delivery": owner.Get("/deliveries").Field("items.0.id"),
		"source": "pulse", "month": "2026-10", "approve-month.month": "2026-11", "effective_from": "2027-07-01", "vouch": "true",
		"charge": charge.Field("id"), "discount": discount.Field("id"), "purpose": "licence", "package": "text", "search.q": "padaria",
		"publish-draft.effective_from": "2027-08-01", "put-draft.effective_from": "2027-09-01", "discard-draft.effective_from": "2027-09-01",
	}.with(collected).with(s.more.names)
	s.bodies = values{
		"reference": `"walk"`, "amount_cents": "5000", "paid_at": `"2027-06-14"`, "from": `"2027-07-01"`, "email": `"walk@example.com"`,
		"started_at": `"2027-06-14T10:00:00Z"`, "import-calls.call_id": `"77"`, "import-calls.accountcode": `"padaria-pre"`, "import-calls.number": `"` + Mobile + `"`,
		"accountcode": `"padaria-pre"`, "number": `"` + Mobile + `"`, "call_id": `"padaria-call"`, "url": fmt.Sprintf("%q", s.webhook),
		"invite-user.reseller": `"aurora"`, "invite-user.customer": `"EXPADARI000107"`, "roles": `["customer_user"]`, "change-user.name": `"Changed"`,
		"create-token.scope": `["customers.read"]`, "change-webhook.enabled": "false", "prefix": `"+551191"`, "tier": `"T1"`,
		"landline_cents_per_min": "1", "mobile_cents_per_min": "1", "put-plan.price_cents": "1", "put-reseller.legal_name": `"Changed"`,
		"put-customer.legal_name": `"Changed"`, "put-carrier.legal_name": `"Changed"`, "put-settings.due_day": "5", "put-tier-table.markup_pct": "1",
		"put-subscription.until": `"2027-09-01"`, "put-own-use.until": `"2027-09-01"`, "resolve-conflicts.ids": "[1]", "record-refund.reference": `"walk-refund"`,
		"adjust-wallet.reference": `"walk-adjustment"`, "record-payment.reference": `"walk-payment"`, "apply-setup.carrier": `{"legal_name": "Changed"}`,
		"day": `"2027-07-01"`, "until": `"2027-08-01"`, "add-discount.monthly_cents": "100", "put-file": "%PDF-1.4", "upload-calls": "id",
		"put-draft.landline_cents_per_min": `"1"`, "put-draft.mobile_cents_per_min": `"1"`, "suggest-package.kind": `"package"`, "quote-plan.kind": `"package"`,
		"import-payments":           "invoice,amount_cents,paid_at,reference\n" + s.victim["number"] + ",1,2027-06-14,walk-file",
		"reverse-receipt.reference": `"pix-padaria"`, "cancel-note.reason": `"a reason of enough length"`, "transferred_on": `"2027-06-14"`, "send-commission-invoice": "%PDF-1.4",
		"import-statement": statement("20270614,1.00,walk"), "match-entry.subject": `"` + s.victim["number"] + `"`,
		"add-taxes": `[{"from": "2027-07-01", "icms_pct": "1", "pis_pct": "1", "cofins_pct": "1", "fust_pct": "1", "funttel_pct": "1", "ibs_state_pct": "1", "ibs_city_pct": "1", "cbs_pct": "1",
			"lines_class": "0100101", "plan_class": "0100101", "calls_class": "0100101", "charges_class": "0100101", "top_up_class": "0100101", "wholesale_class": "0100101"}]`,
	}.with(s.more.bodies)
	return s
}

// collect gives the victims a record of each kind that getting paid has, and returns their names. What only a provider would make is inserted.
func (s *scene) collect(owner, baker Client) values {
	finance := s.server.As(s.User("finance@example.com", ""))
	for _, holder := range []Client{owner, finance} {
		holder.Do("POST /bank-statements", statement("20270614,50.00,PIX PADARIA")).Is(200)
	}
	owner.Do("POST /resellers/aurora/payouts/2026-09/commission-invoice?invoice=1", "%PDF-1.4").Is(204)
	owner.Do("PUT /resellers/aurora/templates/receipt", `{"subject": "aurora", "body": "padaria"}`).Is(204)
	owner.Do("PUT /resellers/aurora/opt-outs/out@padaria.example", "").Is(204)
	const invoices = "FROM billing.documents WHERE payer_document = 'EXPADARI000107' ORDER BY number"
	note := func(status, key string, invoice int) string {
		return s.SQL(`INSERT INTO fiscal.notes (reseller_id, subscription_id, number, status, access_key, xml_file, next_try_at)
			SELECT 1, subscription_id, number, '%s', '%s', (SELECT public_id FROM files.objects WHERE purpose = 'licence'), NULL %s OFFSET %d LIMIT 1 RETURNING reference`, status, key, invoices, invoice)
	}
	message := func(status string) string {
		return s.SQL(`INSERT INTO messages.outbox (reseller_id, subscription_id, kind, occasion, channel, recipient, subject, body, status, written_at)
			VALUES (1, 2, 'receipt', '%[1]s', 'sms', '+5511999990000', '', 'padaria', '%[1]s', '2027-06-15') RETURNING id`, status)
	}
	key := strings.Repeat("1", 20) + "62" + strings.Repeat("1", 21)
	names := values{
		"note": note("issued", key+"1", 0), "replace-note.note": note("issued", key+"2", 0), "retry-note.note": note("failed", "", 1), "format": "xml",
		"message": message("waiting"), "requeue-message.message": message("failed"), "template": "receipt", "recipient": "out@padaria.example",
		"top_up": baker.Do("POST /resellers/aurora/subscriptions/padaria-pre/top-ups", `{"amount_cents": 5000}`).Is(201).Field("code"),
		"entry":  owner.Get("/bank-entries").Field("items.0.id"), "carrier's entry": finance.Get("/bank-entries").Field("items.0.id"), "payout": "2026-09", "invoice": "7",
		"received":               s.SQL("INSERT INTO integration.inbox (source, key, subject, body, status) VALUES ('signed', 'padaria', 'aurora', '', 'refused') RETURNING id"),
		"cancel-document.number": s.SQL("SELECT number %s DESC LIMIT 1", invoices),
	}
	s.SQL(`INSERT INTO fiscal.attempts (reseller_id, note_id, action, outcome) SELECT 1, id, 'submit', 'padaria' FROM fiscal.notes;
		INSERT INTO collection.charges (reseller_id, subscription_id, subject, payable_cents, due_date, status) VALUES (1, 2, 'padaria', 1, '2027-06-20', 'cancelled');
		INSERT INTO integration.connector_calls (provider, method, path, status, millis) VALUES ('asaas', 'GET', '/padaria', 200, 1)`)
	return names
}

func (s *scene) logIn(email, reseller string, flags ...string) Client {
	s.Helper()
	s.User(email, reseller, flags...)
	at := s.server.With("Host", strings.TrimPrefix(reseller+".localhost", "."))
	if reseller == "" {
		s.SQL("UPDATE identity.users SET demo = true WHERE email = '%s'", email)
		at = s.server.With("Host", "admin.localhost")
	}
	return at.As(at.Do("POST /sessions", `{"email": %q, "password": %q}`, email, Password).Is(201).Field("token"))
}

// fingerprints returns a hash of each table's rows, but for those that a condition on the table's columns calls the walker's own.
func (s *scene) fingerprints(own func(table string, columns []string) string) (all []string) {
	for line := range strings.Lines(s.SQL(`SELECT c.oid::regclass, string_agg(attname, ' ') FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
		WHERE relkind IN ('r', 'p') AND NOT relispartition AND relnamespace::regnamespace::text !~ '^(pg_|information|river|migrations)'
		AND c.oid <> 'identity.attempts'::regclass AND relname NOT IN ('changed_accounts', 'replies') AND relnamespace <> 'insight'::regnamespace GROUP BY 1 ORDER BY 1`)) {
		fields := strings.Fields(line)
		all = append(all, fields[0]+" "+s.SQL(`SELECT count(*), md5(string_agg(row, '' ORDER BY row))
			FROM (SELECT (to_jsonb(t) - 'last_used_at')::text AS row FROM %s t WHERE (%s) IS NOT TRUE) rows`, fields[0], own(fields[0], fields[1:])))
	}
	return all
}

// A request's id or a new token may spell a short secret by chance.
var randomText = regexp.MustCompile(`[A-Z2-7]{16,}|(tronco|whsec)_[\w+/]+`)

// walk sends every route as each walker, once for each set of names, and fails on any reply with a secret that its request did not have.
func (s *scene) walk(walkers []Client, names []values, secrets []string, check func(op *operation, reply Reply)) (answered int) {
	s.Helper()
	for _, op := range s.doc.operations() {
		for _, walker := range walkers {
			for _, params := range names {
				for _, filters := range [][]string{nil, {"reseller"}, {"reseller", "subscription", "customer", "document", "number", "user", "webhook", "source", "vouch", "q"}} {
					reply, request := s.doc.send(walker, op, params, s.bodies, filters...)
					shown := strings.ToLower(randomText.ReplaceAllString(reply.Body, ""))
					for _, secret := range secrets {
						if strings.Contains(shown, secret) && !strings.Contains(strings.ToLower(request), secret) {
							s.Errorf("%s shows %q: %.500s", request, secret, reply.Body)
						}
					}
					if reply.Status/100 == 2 {
						answered++
						check(op, reply)
					}
					if len(op.Parameters) == 0 {
						break
					}
				}
			}
		}
	}
	return answered
}

func (s *scene) secrets(query string) []string {
	return strings.Split(strings.ToLower(s.SQL("%s", query)), "\n")
}

func (s *scene) rolesOf(scope string) []string {
	return strings.Fields(s.SQL("SELECT slug FROM identity.roles WHERE scope = '%s'", scope))
}

func (s *scene) unchanged(before, after []string) {
	s.Helper()
	for i := range before {
		if before[i] != after[i] {
			s.Errorf("foreign rows changed: %s became %s", before[i], after[i])
		}
	}
}

// refusesNamed fails if a route whose path names one of the victim's records succeeds.
func (s *scene) refusesNamed(walkers []Client) {
	for _, op := range s.doc.operations() {
		for _, walker := range walkers {
			if !pathParameter.MatchString(op.path) {
				continue
			}
			if reply, request := s.doc.send(walker, op, s.victim, s.bodies, "invoice"); reply.Status != 403 && reply.Status != 404 {
				s.Errorf("%s: want a refusal, got %d: %.300s", request, reply.Status, reply.Body)
			}
		}
	}
}

func TestNoRouteShowsOrChangesAnotherResellersRows(t *testing.T) {
	t.Parallel()
	s := newPageScene(t)
	s.learnForms()
	var walkers []Client
	for _, role := range s.rolesOf("reseller") {
		walkers = append(walkers, s.logIn(role+"@boreal.example", "boreal", "--role", role))
	}
	for _, role := range s.rolesOf("customer") {
		walkers = append(walkers, s.logIn(role+"@hotel.example", "boreal", "--customer", "EXHOTELM000120", "--role", role))
	}
	secrets := s.secrets(`SELECT 'aurora' UNION SELECT 'padaria' UNION SELECT document FROM customers.customers WHERE reseller_id = 1
		UNION SELECT legal_name FROM customers.customers WHERE reseller_id = 1 UNION SELECT number FROM billing.documents WHERE reseller_id = 1
		UNION SELECT code FROM customers.subscriptions WHERE reseller_id = 1 AND code <> 'sede' UNION SELECT reference FROM billing.receipts WHERE reseller_id = 1
		UNION SELECT public_id::text FROM identity.tokens WHERE reseller_id <> 2 UNION SELECT public_id::text FROM integration.events WHERE reseller_id <> 2
		UNION SELECT public_id::text FROM integration.webhooks UNION SELECT reference FROM fiscal.notes WHERE reseller_id = 1`)
	own := func(table string, columns []string) string {
		switch {
		case table == "tenancy.resellers":
			return "id = 2"
		case table == "numbers.stock":
			return "state = 'free' OR reseller_id = 2" // any reseller may take a free number
		case slices.Contains(columns, "reseller_id"):
			return "reseller_id = 2"
		}
		return "false"
	}
	browsers := []Client{s.server.Portal("pages@boreal.example", "boreal"), s.server.Portal("pages@hotel.example", "boreal", "--customer", "EXHOTELM000120")}
	before := s.fingerprints(own)
	s.refusesNamed(walkers)
	opened := s.walkPages(browsers, []values{s.names, s.names.with(values{"reseller": "boreal"})}, secrets)
	for _, browser := range browsers {
		s.Equal(browser.With("Host", "aurora.localhost").Open("/customers").Path, "/login?next=%2Fcustomers")
		s.Equal(browser.With("Host", "admin.localhost").Open("/").Path, "/login")
	}
	answered := s.walk(walkers, []values{s.victim, s.victim.with(values{"reseller": "boreal"})}, secrets, func(*operation, Reply) {})
	s.unchanged(before, s.fingerprints(own))
	if answered < 500 || len(opened) < 200 {
		t.Errorf("only %d requests were answered and %d pages opened, so the walk saw little", answered, len(opened))
	}
}

var costField = regexp.MustCompile(`"\w*(cost|margin|markup)\w*":|^[\w,]*(cost|margin|markup)`)

func TestNoRouteShowsACustomerAnothersRowsOrACost(t *testing.T) {
	t.Parallel()
	s := newPageScene(t)
	s.learnForms()
	browser := s.server.Portal("pages@rapidas.example", "aurora", "--customer", "EXCOBRAN000137")
	var walkers []Client
	for _, role := range s.rolesOf("customer") {
		walkers = append(walkers, s.logIn(role+"@rapidas.example", "aurora", "--customer", "EXCOBRAN000137", "--role", role))
	}
	customer := s.SQL("SELECT id FROM customers.customers WHERE document = 'EXCOBRAN000137'")
	others := "(SELECT id FROM customers.subscriptions WHERE customer_id <> " + customer + ")"
	secrets := s.secrets(`SELECT 'boreal' UNION SELECT 'padaria' UNION SELECT 'owner@' UNION SELECT document FROM customers.customers WHERE id <> ` + customer + `
		UNION SELECT code FROM customers.subscriptions WHERE id IN ` + others + ` UNION SELECT accountcode FROM telco.sip_accounts WHERE subscription_id IN ` + others + `
		UNION SELECT number FROM billing.documents WHERE account = 0 OR account IN ` + others + ` UNION SELECT 'escritorio'`)
	own := func(table string, columns []string) string {
		switch {
		case table == "identity.users":
			return "customer_id = " + customer
		case table == "collection.top_ups", table == "integration.events", strings.HasPrefix(table, "numbers.port"):
			return "subscription_id NOT IN " + others
		case table == "integration.deliveries":
			return "event_id IN (SELECT id FROM integration.events WHERE subscription_id NOT IN " + others + ")"
		case table == "audit.audit_log":
			return "subject LIKE 'identity.%' OR subject = 'numbers.ports'" // the rows themselves are checked
		case slices.Contains(columns, "user_id"):
			return "user_id IN (SELECT id FROM identity.users WHERE customer_id = " + customer + ")"
		}
		return "false"
	}
	before := s.fingerprints(own)
	s.refusesNamed(walkers)
	itsOwn := s.victim.with(values{
		"customer": "EXCOBRAN000137", "document": "EXCOBRAN000137", "subscription": "recepcao", "/blocks.subscription": "recepcao",
		"number": s.SQL("SELECT min(number) FROM billing.documents WHERE payer_document = 'EXCOBRAN000137'"),
	})
	opened := s.walkPages([]Client{browser}, []values{s.names, s.names.with(itsOwn)}, secrets)
	s.noCostsIn(opened)
	s.Equal(slices.ContainsFunc(opened, func(p Page) bool { return strings.Contains(p.Text(), "Invoice · "+itsOwn["number"]) }), true)
	withRows := map[string]bool{}
	s.walk(walkers, []values{s.victim, itsOwn}, secrets, func(op *operation, reply Reply) {
		withRows[op.OperationID] = withRows[op.OperationID] || strings.Contains(reply.Body, "recepcao") || strings.Contains(reply.Body, "discador")
		if field := costField.FindString(reply.Body); field != "" {
			t.Errorf("%s shows a customer %s", op.path, field)
		}
	})
	s.unchanged(before, s.fingerprints(own))
	for _, id := range []string{"list-calls", "export-calls", "list-usage", "list-documents", "get-document", "list-document-lines", "list-ledger", "get-subscription"} {
		if !withRows[id] {
			t.Errorf("%s showed the customer none of its own rows, so the walk proves little of it", id)
		}
	}
}

var namedColumns = regexp.MustCompile(`^\x{FEFF}?\w+(,\w+)*\r?$`)

// The walks above would pass on requests that nobody could make. This one shows that the carrier can.
func TestTheWalksRequestsAreSound(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	admin, pulse := s.logIn("admin@example.com", ""), s.server.As(s.SourceToken("pulse"))
	owner := s.logIn("second@aurora.example", "aurora")
	// These need a secret, a conflict or credit, which the scene does not have.
	unmet := append(strings.Fields("log-in set-password change-password start-totp confirm-totp resolve-conflicts record-reseller-refund"), s.more.unmet...)
	names := s.victim.with(values{"entry": s.victim["carrier's entry"]})
	for _, op := range s.doc.operations() {
		caller := admin
		switch {
		case strings.HasPrefix(op.path, "/calls/"):
			caller = pulse
		case strings.HasPrefix(op.path, "/webhooks"), strings.HasPrefix(op.path, "/deliveries"):
			caller = owner
		}
		reply, request := s.doc.send(caller, op, names, s.bodies, "source", "vouch", "q", "invoice")
		if succeeded := reply.Status/100 == 2; succeeded == slices.Contains(unmet, op.OperationID) {
			t.Errorf("%s: %s: status %d: %.300s", op.OperationID, request, reply.Status, reply.Body)
		}
		if header, _, _ := strings.Cut(reply.Body, "\n"); strings.HasPrefix(op.path, "/exports/") && !namedColumns.MatchString(header) {
			t.Errorf("%s has a column that its list does not: %s", op.path, header)
		}
		if (op.OperationID == "list-calls" || op.OperationID == "export-calls") && !costField.MatchString(reply.Body) {
			t.Errorf("%s: the check for costs finds none where there are some", op.OperationID)
		}
	}
}

func TestASourcesTokenOrNoneOpensNoOtherRoute(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	pulse := s.server.As(s.SourceToken("pulse"))
	var ofSource, ofNobody []string
	for _, op := range s.doc.operations() {
		if reply, _ := s.doc.send(s.server.Client, op, s.victim, s.bodies); reply.Status != 401 {
			ofNobody = append(ofNobody, op.OperationID)
		} else if reply, _ := s.doc.send(pulse, op, s.victim, s.bodies); reply.Status != 403 {
			ofSource = append(ofSource, op.OperationID)
		}
	}
	s.Equal(ofSource, "[authorize-call end-call import-calls]")
	s.Equal(ofNobody, "["+leadsOperations+" request-reset set-password log-in]")
}
