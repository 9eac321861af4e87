package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/domain/billing"
)

func (s *scene) networkRecords(owner, _ Client) records {
	s.Apply(`resellers: [{slug: aurora, network: {
  members: [{email: boss@aurora.example}, {email: second-boss@aurora.example}, {email: rep@aurora.example}, {email: leaver@aurora.example}, {email: free@aurora.example}],
  teams: [{code: aurora-sul, name: padaria}, {code: aurora-norte, name: padaria}, {code: aurora-spare, name: padaria}],
  brokers: [{code: aurora-1, name: padaria}, {code: aurora-2, name: padaria}], institutions: [{code: aurora-bank, name: padaria}],
  bank_users: [{code: aurora-login, name: padaria, institution: aurora-bank}],
  membership_teams: [{member: boss@aurora.example, team: aurora-sul, from: 2027-01-01}, {member: rep@aurora.example, team: aurora-sul, from: 2027-01-01},
    {member: leaver@aurora.example, team: aurora-sul, from: 2027-01-01}, {member: second-boss@aurora.example, team: aurora-sul, from: 2027-01-01}],
  team_hierarchies: [{subordinate: rep@aurora.example, superior: boss@aurora.example, from: 2027-01-01}],
  membership_portfolios: [{broker: aurora-1, member: rep@aurora.example, from: 2027-01-01}],
  tenant_broker_accounts: [{broker: aurora-1, from: 2027-01-01}], bank_user_assignments: [{bank_user: aurora-login, broker: aurora-1, from: 2027-01-01}]}}]`)
	names := values{"roster": "teams", "listed": "aurora-spare", "table": "tenant_broker_accounts", "record": owner.Get("/network-rows?table=tenant_broker_accounts").Field("items.0.id")}
	return records{
		names:     names,
		pageNames: values{"member": "rep@aurora.example", "/leave/.member": "leaver@aurora.example", "/move/.member": "second-boss@aurora.example", "broker": "aurora-1"},
		bodies: values{
			"add-row": `{"broker": "aurora-2", "from": "2027-01-01"}`, "change-row": `{"broker": "aurora-1", "from": "2027-01-02"}`,
			"transfer-portfolio":  `{"on": "2027-07-01", "from": "rep@aurora.example", "to": "boss@aurora.example"}`,
			"transfer-bank-users": `{"on": "2027-07-01", "from": "aurora-1", "to": "aurora-2"}`,
			"move-member":         `{"on": "2027-07-01", "member": "second-boss@aurora.example", "to": "aurora-norte"}`,
			"record-departure":    `{"on": "2027-07-01", "member": "leaver@aurora.example"}`,
		},
		// Their lists start empty, and TestAnOwnerReorganisesInThePages fills them in.
		unmet: patternsOf("/network/new-record/{table}", "/network/portfolios/{member}", "/network/loans/{broker}", "/network/move/{member}"),
	}
}

func patternsOf(paths ...string) (patterns []string) {
	for _, path := range paths {
		patterns = append(patterns, "POST "+path)
	}
	return patterns
}

// organisation has dora over ana and caio, ana over bia, and the broker zeca in bia's portfolio.
const organisation = `resellers: [{slug: acme, network: {
  teams: [{code: board, name: Diretoria}, {code: south, name: Sul}, {code: north, name: Norte}],
  brokers: [{code: zeca, name: Zeca}, {code: yara, name: Yara}],
  membership_teams: [
    {member: dora@acme.example, team: board, from: 2027-01-01}, {member: ana@acme.example, team: south, from: 2027-01-01},
    {member: bia@acme.example, team: south, from: 2027-01-01}, {member: caio@acme.example, team: north, from: 2027-01-01}],
  team_hierarchies: [
    {subordinate: ana@acme.example, superior: dora@acme.example, from: 2027-01-01}, {subordinate: caio@acme.example, superior: dora@acme.example, from: 2027-01-01},
    {subordinate: BIA@acme.example, superior: ana@acme.example, from: 2027-01-01}],
  membership_portfolios: [{broker: zeca, member: bia@acme.example, from: 2027-01-01}, {broker: yara, member: ana@acme.example, from: 2027-01-01}],
  membership_brokers: [{member: zeca@acme.example, broker: zeca, from: 2027-01-01}]}}]`

const acmesNetwork = "/resellers/acme/network"

func serveOrganisation(t *testing.T) (tronco *Tronco, server *Server, people map[string]Client) {
	t.Helper()
	tronco, server, _ = serveAcme(t, Subscription("old", "metered"))
	people = map[string]Client{}
	for name, role := range map[string]string{"owner": "owner", "dora": "seller", "ana": "seller", "bia": "seller", "caio": "seller", "zeca": "broker"} {
		people[name] = server.As(tronco.User(name+"@acme.example", "acme", "--role", "reseller_"+role))
	}
	tronco.Apply(organisation)
	return tronco, server, people
}

func short(text string) string { return strings.ReplaceAll(text, "@acme.example", "") }

func TestEachSeesTheProposalsAndPortfoliosAtOrBelowThem(t *testing.T) {
	tronco, server, people := serveOrganisation(t)
	codes := map[string]string{}
	for _, name := range []string{"dora", "ana", "bia", "caio", "zeca"} {
		codes[name] = people[name].Do("POST /resellers/acme/proposals", `{"lead": {"name": %q}}`, name).Is(201).Field("id")
	}
	sees := func(name string) string {
		c := people[name]
		return fmt.Sprintf("%s; %s; %s", c.Get("/proposals").Field("items.*.for"), c.Get("/network-rows?table=membership_portfolios").Field("items.*.broker"), c.Get("/pipeline").Field("kanban.0.proposals"))
	}
	for name, want := range map[string]string{
		"owner": "zeca caio bia ana dora; yara zeca; 5", "dora": "zeca caio bia ana dora; yara zeca; 5", "ana": "zeca bia ana; yara zeca; 3", "bia": "zeca bia; zeca; 2", "caio": "caio; ; 1", "zeca": "zeca; zeca; 1",
	} {
		tronco.Equal(name+": "+sees(name), name+": "+want)
	}
	people["caio"].Do("GET /proposals/"+codes["bia"], "").Is(404)
	people["caio"].Do("POST /proposals/"+codes["bia"]+"/notes", `{"text": "mine"}`).Is(404)
	tronco.Equal(people["caio"].Get("/proposal-events").Field("items.*.proposal"), codes["caio"])
	people["bia"].Do("GET "+acmesNetwork+"/chart?top=ana@acme.example", "").Is(404)
	people["bia"].Do("POST "+acmesNetwork+"/moves", `{"member": "bia@acme.example", "on": "2027-07-01", "to": "north"}`).Is(403)

	// A broker sees no customer, and cannot add to one's bills or pass a sale on.
	people["zeca"].Do("GET /customers", "").Is(403)
	people["zeca"].Do("POST /resellers/acme/proposals", `{"lead": {"name": "x", "document": "52998224725"}}`).Is(422, "only those who manage customers")
	people["zeca"].Do("PUT /proposals/"+codes["zeca"]+"/assignment", `{"seller": "zeca@acme.example", "broker": "yara"}`).Is(422, "yara is not among")
	people["ana"].Do("PUT /proposals/"+codes["ana"]+"/assignment", `{"seller": "caio@acme.example"}`).Is(422, "caio@acme.example is not among")
	people["ana"].Do("PUT /proposals/"+codes["ana"]+"/assignment", `{"seller": "bia@acme.example"}`).Is(204)
	tronco.Equal(sees("bia"), "zeca bia ana; zeca; 3")
	server.Portal("yara@acme.example", "acme", "--role", "reseller_broker").Open("/").Shows("Leads").Hides("Customers").Follow("New lead").Shows("pooled")
	stranger := server.Portal("eva@acme.example", "acme", "--role", "reseller_seller")
	for _, path := range []string{"/search?q=caio", "/proposals", "/network", "/network/entries", "/network/records?table=team_hierarchies", "/results?by=sellers"} {
		stranger.Open(path).Shows().Hides("caio@acme.example", codes["caio"])
	}

	people["owner"].Do("POST "+acmesNetwork+"/portfolio-transfers", `{"on": "2027-06-16", "codes": ["zeca"], "to": "caio@acme.example"}`).Is(200)
	tronco.Equal(people["caio"].Get("/proposals").Field("items.*.for"), "caio")
	tronco.Wait(24 * time.Hour)
	tronco.Equal([]string{people["caio"].Get("/proposals").Field("items.*.for"), people["bia"].Get("/proposals").Field("items.*.for")}, []string{"zeca caio", "bia ana"})
}

func TestASaleStaysWithTheNetworkOfTheDayItWasWon(t *testing.T) {
	tronco, server, people := serveOrganisation(t)
	sell := func(seller, document string) string {
		code := people[seller].Do("POST /resellers/acme/proposals", `{"lead": {"name": "x"}, "offer": {"plan": "pooled", "starts": "2027-07-01"}}`).Is(201).Field("id")
		lead := server.With("X-Proposal-PIN", people[seller].Do("POST /proposals/"+code+"/revisions", "").Is(201).Field("pin"))
		lead.Do("POST /p/"+code+"/acceptance", registration, document).Is(200)
		return lead.Do("POST /p/"+code+"/signature", people[seller].Do("POST /proposals/"+code+"/code", "").Is(200).Body).Is(200, `"won"`).Field("code")
	}
	byBroker := sell("zeca", "11444777000161")
	sell("caio", "45723174000110")
	people["owner"].Do("PUT /proposals/"+byBroker+"/assignment", `{}`).Is(409, "until it is signed")
	people["owner"].Do("POST "+acmesNetwork+"/portfolio-transfers", `{"on": "2027-02-01", "from": "bia@acme.example", "to": "caio@acme.example"}`).Is(200)
	credit := people["owner"].Get("/sales-credits?proposal=" + byBroker)
	tronco.Equal(short(credit.Field("items.0.broker")+" "+credit.Field("items.0.team")+" "+credit.Field("items.0.managers.*")), "zeca south bia ana dora")

	server.Stop()
	tronco.Wait(50 * 24 * time.Hour)
	for month := time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC); month.Month() != time.August; month = month.AddDate(0, 1, 0) {
		tronco.Close(month.Format("2006-01"))
	}
	// July bills each 10.00 and a channel of 12.00, which costs 6.00. Only the broker's customer pays.
	tronco.Pay("padaria,2027-07,2200,2027-08-03,pix")
	server = tronco.Serve(app.Settings{})
	results := func(name, by string) string {
		reply := server.With("Authorization", people[name].Header.Get("Authorization")).Get("/resellers/acme/sales-results?from=2027-06&to=2027-07&by=" + by)
		return short(strings.Join([]string{reply.Field("items.*.code"), reply.Field("items.*.sales"), reply.Field("items.*.monthly_cents"), reply.Field("items.*.paid_margin_cents")}, "; "))
	}
	tronco.Equal(results("owner", "teams"), "north south; 1 1; 2200 2200; 0 1600")
	tronco.Equal(results("owner", "managers"), "dora ana bia; 2 1 1; 4400 2200 2200; 1600 1600 1600")
	tronco.Equal(results("owner", "brokers"), "zeca ; 1 1; 2200 2200; 1600 0")
	tronco.Equal(results("ana", "managers"), "ana bia; 1 1; 2200 2200; ")
	tronco.Equal(results("zeca", "teams"), "south; 1; 2200; ")

	// The reseller bears the cost of an invoice that is cancelled.
	unpaid := tronco.SQL("SELECT number FROM billing.documents d JOIN sales.proposals p ON p.subscription_id = d.account WHERE month = '2027-07-01' AND payable_cents > 0")
	_, err := billing.Waive(t.Context(), tronco.DB, Operator, time.Date(2027, 8, 4, 12, 0, 0, 0, time.UTC), unpaid, "never installed")
	tronco.Equal(err, nil)
	tronco.Equal(results("owner", "teams"), "north south; 1 1; 2200 2200; -600 1600")

	// A late call of July's is billed with August. Its 30 minutes cost 3.60, and the 20 over the franchise sell for 4.80.
	server.Stop()
	tronco.Wait(31 * 24 * time.Hour)
	tronco.Import("late," + tronco.SQL("SELECT a.accountcode FROM telco.sip_accounts a JOIN sales.proposals p USING (subscription_id) WHERE p.code = '%s'", byBroker) + ",2027-07-10 10:00:00,1800," + Mobile)
	tronco.Close("2027-08")
	tronco.Pay("padaria,2027-08,2680,2027-09-03,pix-2")
	server = tronco.Serve(app.Settings{})
	tronco.Equal(results("owner", "teams"), "north south; 1 1; 2200 2200; -600 1720")
}

func TestALeaversPlacePortfolioAndProposalsPassOnInOneStep(t *testing.T) {
	tronco, _, people := serveOrganisation(t)
	owner := people["owner"]
	tronco.SQL("UPDATE identity.users SET sees_costs = true WHERE email = 'ana@acme.example'")
	people["ana"].Do("POST /resellers/acme/proposals", `{"lead": {"name": "open"}}`).Is(201)
	chart := func(day string) string {
		reply := owner.Get(acmesNetwork + "/chart?on=" + day)
		return short(reply.Field("tops.*.email") + " > " + reply.Field("tops.*.below.*.email") + " > " + reply.Field("tops.*.below.*.below.*.email"))
	}
	const leaving = `{"member": "ana@acme.example", "on": "2027-06-17", "successor": "bia@acme.example"}`
	preview := owner.Do("POST "+acmesNetwork+"/departures?dry_run=true", leaving).Is(200)
	before := chart("2027-06-17")
	tronco.Contains(before, "ana", " > bia")
	tronco.Equal(owner.Do("POST "+acmesNetwork+"/departures", leaving).Is(200).Field("changes.*.action"), preview.Field("changes.*.action"))
	tronco.Equal(chart("2027-06-16"), before)
	tronco.Equal(slices.Sorted(strings.FieldsSeq(chart("2027-06-17"))), "[> > bia caio dora]")
	taken := owner.Get("/network-rows?brokers=yara&reseller=acme&on=2027-06-17")
	tronco.Equal([]any{short(taken.Field("items.*.member")), taken.Field("items.0.transferred_from") != ""}, "[bia true]")

	people["ana"].Get("/proposals").Is(200, "open")
	tronco.Equal(owner.Get("/users?email=ana@acme.example").Field("items.0.roles.*"), "reseller_seller")
	tronco.Wait(2 * 24 * time.Hour)
	people["ana"].Do("GET /proposals", "").Is(403)
	people["ana"].Do("GET /payouts", "").Is(403)
	tronco.Eventually("the hand-over", func() bool { return people["bia"].Get("/proposals").Field("items.*.for") == "open" })

	owner.Do("POST "+acmesNetwork+"/departures", `{"member": "dora@acme.example", "on": "2027-07-01"}`).Is(422, "successor: is required")
	owner.Do("POST "+acmesNetwork+"/departures", `{"member": "owner@acme.example", "on": "2027-07-01"}`).Is(403, "only someone else")
}

func TestAnotherDayShowsASellerNobodyOutOfTheirReach(t *testing.T) {
	tronco, _, people := serveOrganisation(t)
	tronco.Apply(`resellers: [{slug: acme, network: {team_hierarchies: [{subordinate: caio@acme.example, superior: bia@acme.example, from: 2027-09-01}],
  portfolio_transfers: [{on: 2027-09-01, codes: [zeca], to: caio@acme.example}]}}]`)
	const chart = acmesNetwork + "/chart?on=2027-09-01&top=bia@acme.example"
	people["owner"].Get(chart).Is(200, "caio@", "dora@")
	for _, name := range []string{"ana", "bia"} {
		reply := people[name].Get(chart).Is(200, `"reports":0`)
		tronco.Equal(strings.Count(reply.Body, "@"), 2)
	}
	for _, name := range []string{"bia", "zeca"} {
		tronco.Equal(people[name].Get("/network-rows?table=membership_portfolios").Field("items.*.member"), "bia@acme.example")
	}
}

func TestChangesThatAreScheduledDoNotStandInEachOthersWay(t *testing.T) {
	tronco, _, people := serveOrganisation(t)
	owner := people["owner"]
	people["ana"].Do("POST /resellers/acme/proposals", `{"lead": {"name": "open"}}`).Is(201)
	owner.Do("POST "+acmesNetwork+"/moves", `{"member": "caio@acme.example", "on": "2027-09-01", "to": "board"}`).Is(200)
	owner.Do("POST "+acmesNetwork+"/departures", `{"member": "ana@acme.example", "on": "2027-06-18", "successor": "owner@acme.example"}`).Is(422, "successor: owner@acme.example is in no team")
	owner.Do("POST "+acmesNetwork+"/departures", `{"member": "ana@acme.example", "on": "2027-06-18", "successor": "caio@acme.example"}`).Is(200)
	on := func(day, query, field string) string {
		return short(owner.Get("/network-rows?reseller=acme&on=" + day + "&" + query).Field("items.*." + field))
	}
	const yara, bia = "brokers=yara", "table=team_hierarchies&members=bia@acme.example"
	tronco.Equal([]string{on("2027-08-31", yara, "team"), on("2027-09-01", yara, "team"), on("2027-09-01", bia, "superior_team")}, "[north board board]")

	owner.Do("POST "+acmesNetwork+"/moves", `{"member": "bia@acme.example", "on": "2027-08-01", "to": "board", "superior": "Dora@acme.example"}`).Is(200)
	tronco.Equal([]string{on("2027-07-31", bia, "superior"), on("2027-08-01", bia, "superior"), on("2027-09-01", bia, "superior")}, "[caio dora dora]")

	// The successor leaves first, and the leaver's role is changed in her last days.
	owner.Do("POST "+acmesNetwork+"/departures", `{"member": "caio@acme.example", "on": "2027-06-17"}`).Is(200)
	owner.Do("PATCH /users/"+people["ana"].Get("/me").Field("id"), `{"roles": ["reseller_finance"]}`).Is(200)
	tronco.Wait(3 * 24 * time.Hour)
	people["ana"].Do("GET /proposals", "").Is(403)
	tronco.Eventually("the hand-over", func() bool { return people["dora"].Get("/proposals").Field("items.*.for") == "open" })
}

func TestTheSetupFileGivesANewMemberNoRoleBeyondItsOwnAndCanBeRepeated(t *testing.T) {
	tronco, _, _ := serveOrganisation(t)
	const more = `resellers: [{slug: acme, network: {
  members: [{email: new-agent@acme.example}, {email: new-gone@acme.example}, {email: New-Old@acme.example}, {email: new-rep@acme.example}], brokers: [{code: xis, name: Xis}],
  membership_brokers: [{member: new-agent@acme.example, broker: yara, from: 2027-01-01}],
  membership_access_profiles: [{member: new-old@acme.example, profile: reseller_seller, from: 2027-01-01}, {member: new-gone@acme.example, profile: reseller_finance, from: 2027-01-01, until: 2027-02-01}],
  membership_portfolios: [{broker: xis, member: bia@acme.example, from: 2027-01-01, until: 2028-01-01}],
  portfolio_transfers: [{on: 2027-07-01, codes: [xis], to: ana@acme.example}, {on: 2027-08-01, codes: [xis], to: caio@acme.example}]}}]`
	tronco.Apply(more)
	tronco.Equal(tronco.SQL(`SELECT string_agg(concat_ws(' ', role, valid_until), ', ' ORDER BY email) FROM identity.users u JOIN identity.user_roles r ON r.user_id = u.id WHERE email LIKE 'new-%%'`),
		"reseller_broker, reseller_finance 2027-02-01, reseller_seller, reseller_seller")
	tronco.Equal(len(JSON[struct{ Changes []any }](tronco, "apply", tronco.File(more)).Changes), 0)
}

func TestAnAccessProfileIsTheUsersRoleAndGrantsNoMoreThanItsGiverHolds(t *testing.T) {
	tronco, server, people := serveOrganisation(t)
	admin := server.As(tronco.User("admin@acme.example", "acme", "--role", "reseller_admin"))
	const profiles = "POST " + acmesNetwork + "/rows/membership_access_profiles"
	admin.Do(profiles, `{"member": "bia@acme.example", "profile": "reseller_owner", "from": "2027-07-01"}`).Is(403, "money.adjust")
	admin.Do(profiles, `{"member": "bia@acme.example", "profile": "vc1_admin", "from": "2027-07-01"}`).Is(422, "profile: must be one of")
	admin.Do(profiles, `{"member": "admin@acme.example", "profile": "reseller_seller", "from": "2027-07-01"}`).Is(403, "only someone else")
	people["owner"].Do(profiles, `{"member": "bia@acme.example", "profile": "reseller_owner", "from": "2027-06-16", "until": "2027-06-17"}`).Is(200)

	// One who is to be an owner is already beyond an administrator, and an edit of today's roles keeps what is scheduled.
	bia := "PATCH /users/" + people["bia"].Get("/me").Field("id")
	admin.Do(bia, `{"disabled": true}`).Is(403)
	people["owner"].Do(bia, `{"roles": ["reseller_finance"]}`).Is(200, `"roles":["reseller_finance"]`)
	var roles []string
	for range 3 {
		roles = append(roles, people["bia"].Get("/me").Field("roles.*"))
		tronco.Wait(24 * time.Hour)
	}
	tronco.Equal(strings.Join(roles, ", "), "reseller_finance, reseller_finance reseller_owner, reseller_finance")
}

func TestARefusalNamesTheRowAndTheDatesInTheWay(t *testing.T) {
	tronco, _, people := serveOrganisation(t)
	owner, rows := people["owner"], acmesNetwork+"/rows/"
	idOf := func(query string) string {
		return owner.Get("/network-rows?reseller=acme&" + query).Field("items.0.id")
	}
	refusal := func(request, body string) string { return short(owner.Do(request, body).Is(409).Field("detail")) }
	zeca := idOf("table=membership_portfolios&brokers=zeca")
	tronco.Equal(refusal("POST "+rows+"membership_portfolios", `{"broker": "zeca", "member": "caio@acme.example", "from": "2027-03-01", "until": "2027-04-01"}`),
		"“the broker zeca is in the portfolio of caio” would overlap “the broker zeca is in the portfolio of bia” (row "+zeca+", from 2027-01-01, with no end); "+
			"both would hold from 2027-03-01, and no longer on 2027-04-01")
	tronco.Contains(refusal("PUT "+rows+"membership_teams/"+idOf("table=membership_teams&members=caio@acme.example"), `{"member": "caio@acme.example", "team": "north", "from": "2027-02-01"}`),
		"“the member caio reports to dora” (row ", "needs caio to be in the team north, which would not be so from 2027-01-01, and no longer on 2027-02-01")
	tronco.Contains(refusal("POST "+rows+"team_hierarchies", `{"subordinate": "dora@acme.example", "superior": "bia@acme.example", "from": "2027-05-01"}`),
		"“the member dora reports to bia” would close a circle through “the member ana reports to dora”", "it would last from 2027-05-01, with no end")

	// A transfer between two others keeps the chain, and undoing each gives back what there was.
	for _, transfer := range []string{`"2027-09-01", "to": "caio@acme.example"`, `"2027-08-01", "to": "ana@acme.example"`} {
		owner.Do("POST "+acmesNetwork+"/portfolio-transfers", `{"codes": ["Zeca"], "on": `+transfer+`}`).Is(200)
	}
	tronco.Contains(refusal("PUT "+rows+"membership_portfolios/"+zeca, `{"broker": "zeca", "member": "bia@acme.example", "from": "2027-01-01", "until": "2027-07-01"}`),
		"the transfer of 2027-08-01 ties this to “the broker zeca is in the portfolio of ana”")
	const held = "SELECT string_agg(concat_ws(' ', valid_from, valid_until), ', ' ORDER BY valid_from) FROM network.membership_portfolios WHERE broker_id = (SELECT id FROM network.brokers WHERE code = 'zeca')"
	tronco.Equal(tronco.SQL(held), "2027-01-01 2027-08-01, 2027-08-01 2027-09-01, 2027-09-01")
	for _, day := range []string{"2027-08-01", "2027-09-01"} {
		owner.Do("DELETE "+rows+"membership_portfolios/"+idOf("table=membership_portfolios&brokers=zeca&on="+day), "").Is(200)
	}
	tronco.Equal([]string{tronco.SQL(held), tronco.SQL("SELECT count(*) FROM network.transfers")}, "[2027-01-01 0]")
	tronco.Contains(refusal("DELETE "+acmesNetwork+"/entries/teams/north", ""), "it is in use by “the member caio")
}

func TestTheSetupFileAmendsTheNetworkAndNamesTheLineInTheWay(t *testing.T) {
	tronco, _, people := serveOrganisation(t)
	const more = `resellers:
  - slug: acme
    network:
      members: [{email: Eva@acme.example, name: Eva}]
      companies: [{code: 11.444.777/0001-61, name: Zeca Ltda.}]
      persons: [{code: 111.444.777-35, name: Zeca}]
      institutions: [{code: banco, name: Banco}]
      accounts: [{code: zeca-banco, name: Conta, company: 11.444.777/0001-61, institution: banco}]
      bank_users: [{code: z1, name: ZECA01, institution: banco}]
      membership_teams: [{member: eva@acme.example, team: north, from: 2027-01-01}]
      membership_access_profiles: [{member: eva@acme.example, profile: reseller_finance, from: 2027-08-01}]
      tenant_broker_accounts: [{broker: zeca, from: 2027-01-01}]
      broker_affiliations: [{broker: zeca, company: 11.444.777/0001-61, from: 2027-01-01}]
      company_ownerships: [{person: 111.444.777-35, company: 11.444.777/0001-61, share_pct: 60, from: 2027-01-01}]
      broker_store_codes: [{broker: zeca, institution: banco, code: A17, from: 2027-01-01}]
      team_financial_institution_accounts: [{team: south, account: zeca-banco, from: 2027-01-01}]
      bank_user_assignments: [{bank_user: z1, broker: zeca, from: 2027-01-01}]
      portfolio_transfers: [{on: 2027-07-01, codes: [zeca], to: eva@acme.example}]
      bank_user_transfers: [{on: 2027-07-01, codes: [z1], to: yara}]
      team_hierarchies:
        - {subordinate: ana@acme.example, superior: bia@acme.example, from: 2027-04-01}
        - {subordinate: bia@acme.example, superior: ana@acme.example, from: 2027-01-01, until: 2027-04-01}
`
	tronco.Fails("input:21: “the member ana@acme.example reports to bia@acme.example” would close a circle", "apply", tronco.File(tronco.Edit(more, "bia@acme.example, from: 2027-04-01", "bia@acme.example, from: 2027-03-31")))
	tronco.Fails("input:12: broker: nobody is not among the reseller's brokers", "apply", tronco.File(tronco.Edit(more, "accounts: [{broker: zeca", "accounts: [{broker: nobody")))
	tronco.Fails("input:12: team: is not a field of tenant_broker_accounts", "apply", tronco.File(tronco.Edit(more, "accounts: [{broker: zeca", "accounts: [{team: south, broker: zeca")))
	tronco.Contains(tronco.Apply(more), "the person 11144477735 owns 60% of the company 11444777000161")
	tronco.Equal(tronco.SQL("SELECT count(DISTINCT table_name), (SELECT count(*) FROM network.transfers) FROM network.rows"), "11 2")
	for _, again := range []string{more, organisation} {
		tronco.Equal(len(JSON[struct{ Changes []any }](tronco, "apply", tronco.File(again)).Changes), 0)
	}

	id := people["owner"].Get("/network-rows?table=broker_store_codes").Field("items.0.id")
	people["owner"].Do("PUT "+acmesNetwork+"/rows/broker_store_codes/"+id, `{"broker": "zeca", "institution": "banco", "code": "B1", "from": "2027-01-01"}`).Is(200)
	tronco.Fails("was last changed by owner@acme.example", "apply", tronco.File(more))
	tronco.Apply(tronco.Edit(more, "code: A17, from: 2027-01-01", "from: 2027-01-01, remove: true"), "--overwrite")
	tronco.Equal(tronco.SQL("SELECT count(*) FROM network.broker_store_codes"), 0)
}

func TestAnOwnerReorganisesInThePages(t *testing.T) {
	tronco, server, _ := serveOrganisation(t)
	owner := server.Portal("pages@acme.example", "acme")
	owner.Open("/network/new-entry/institutions").Send("name", "Banco São João").Shows("banco-sao-joao")
	owner.Open("/network/new-entry/institutions").Send("name", "Banco Sao Joao").Says(422, "already in use")
	owner.Open("/network/new-entry/bank_users").Send("name", "ZECA01", "institution", "banco-sao-joao").Shows().
		Follow("Bank login that is lent").Send("broker", "zeca").Shows("Bank login that is lent: Zeca")
	owner.Open("/network/loans/zeca").Send("to", "yara", "on", "2027-07-01").Shows("the bank login ZECA01 is lent to the broker Yara").Confirm().Shows("Saved")

	owner.Open("/network/records?table=membership_portfolios&format=csv").Shows("Broker,Member,Sales team,From,Last day", "zeca,bia@acme.example,south,")
	bia := owner.Open("/network").Follow("bia@acme.example")
	preview := bia.Follow("Transfer brokers").Send("to", "caio@acme.example", "on", "2027-07-01").Shows("Nothing has changed yet", "Ends the broker Zeca is in the portfolio of bia@acme.example")
	tronco.Equal(tronco.SQL("SELECT count(*) FROM network.portfolio_transfers"), 0)
	preview.Confirm().Shows("Saved")
	owner.Open("/network/entries/brokers/zeca").Shows("Scheduled", "Undo the transfer")
	owner.Open("/network/portfolios/caio@acme.example").Send("to", "dora@acme.example", "codes", "zeca").Shows("Changes the broker Zeca is in the portfolio of dora@acme.example")
	bia.Follow("Move to another team").Send("to", "north", "on", "2027-08-01").Confirm().Shows("Member in a team: Norte", "Reports to: ana@acme.example")
	owner.Open("/network?on=2027-06-30&top=bia@acme.example").Shows("Sul · 1 broker")
	owner.Open("/network?on=2027-08-01&top=bia@acme.example").Shows("Norte").Hides("1 broker")

	owner.With("Cookie", strings.Replace(owner.Header.Get("Cookie"), "language=en", "language=pt", 1)).Open("/network/new-record/team_hierarchies").
		Send("subordinate", "dora@acme.example", "superior", "ana@acme.example", "from", "2027-05-01", "until", "2027-05-31").
		Says(409, "“dora@acme.example responde a ana@acme.example” fecharia um ciclo com “ana@acme.example responde a dora@acme.example” (registro ", "a partir de 01/01/2027), de 01/05/2027 até a véspera de 01/06/2027.")
}
