// Package network is a reseller's sales organisation on any day: teams, who reports to whom, brokers and what they hold.
package network

import (
	"fmt"
	"slices"

	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Table is one of the eleven dated tables.
type Table string

// The tables.
const (
	Memberships  Table = "membership_teams"
	Hierarchies  Table = "team_hierarchies"
	Portfolios   Table = "membership_portfolios"
	Profiles     Table = "membership_access_profiles"
	BrokerLogins Table = "membership_brokers"
	Enrolments   Table = "tenant_broker_accounts"
	Affiliations Table = "broker_affiliations"
	Ownerships   Table = "company_ownerships"
	StoreCodes   Table = "broker_store_codes"
	Services     Table = "team_financial_institution_accounts"
	Loans        Table = "bank_user_assignments"
)

// Tables lists them, each after those that it depends on.
var Tables = []Table{Memberships, Hierarchies, Portfolios, Profiles, BrokerLogins, Enrolments, Affiliations, Ownerships, StoreCodes, Services, Loans}

// shape is a table's fields, and the sets of columns for which its rows may not overlap.
type shape struct {
	fields []string
	keys   [][]string
}

var shapes = map[Table]shape{
	Memberships:  {[]string{"member", "team"}, [][]string{{"team_id", "member_id"}}},
	Hierarchies:  {[]string{"subordinate", "team", "superior", "superior_team"}, [][]string{{"subordinate_id", "superior_id"}}},
	Portfolios:   {[]string{"broker", "member", "team"}, [][]string{{"broker_id"}}},
	Profiles:     {[]string{"member", "profile"}, [][]string{{"member_id", "profile"}}},
	BrokerLogins: {[]string{"member", "broker"}, [][]string{{"member_id"}, {"broker_id"}}},
	Enrolments:   {[]string{"broker"}, [][]string{{"broker_id"}}},
	Affiliations: {[]string{"broker", "company"}, [][]string{{"broker_id"}}},
	Ownerships:   {[]string{"person", "company", "share_pct"}, [][]string{{"company_id", "person_id"}}},
	StoreCodes:   {[]string{"broker", "institution", "code"}, [][]string{{"broker_id", "institution_id"}}},
	Services:     {[]string{"team", "account"}, [][]string{{"team_id", "account_id"}}},
	Loans:        {[]string{"bank_user", "broker"}, [][]string{{"bank_user_id"}}},
}

// Fields returns the names of the fields of Link that the table has.
func (t Table) Fields() []string { return shapes[t].fields }

// Has reports whether the table has a field.
func (t Table) Has(field string) bool { return slices.Contains(t.Fields(), field) }

// Requires reports whether a field must be given. A team that a row only depends on is by default the member's own.
func (t Table) Requires(field string) bool {
	return t.Has(field) && (t != Hierarchies && t != Portfolios || field != "team" && field != "superior_team")
}

// Link is what a dated row says. Each table has a few of the fields.
type Link struct {
	Member       string `json:"member,omitzero" sql:"coalesce((SELECT email FROM identity.users WHERE reseller_id = t.reseller_id AND id = t.member_id), '')"`
	Subordinate  string `json:"subordinate,omitzero" sql:"coalesce((SELECT email FROM identity.users WHERE reseller_id = t.reseller_id AND id = t.subordinate_id), '')"`
	Team         string `json:"team,omitzero" sql:"coalesce((SELECT code FROM network.teams WHERE reseller_id = t.reseller_id AND id = t.team_id), '')"`
	Superior     string `json:"superior,omitzero" sql:"coalesce((SELECT email FROM identity.users WHERE reseller_id = t.reseller_id AND id = t.superior_id), '')"`
	SuperiorTeam string `json:"superior_team,omitzero" sql:"coalesce((SELECT code FROM network.teams WHERE reseller_id = t.reseller_id AND id = t.superior_team_id), '')"`
	Broker       string `json:"broker,omitzero" sql:"coalesce((SELECT code FROM network.brokers WHERE reseller_id = t.reseller_id AND id = t.broker_id), '')"`
	Company      string `json:"company,omitzero" sql:"coalesce((SELECT code FROM network.companies WHERE reseller_id = t.reseller_id AND id = t.company_id), '')"`
	Person       string `json:"person,omitzero" sql:"coalesce((SELECT code FROM network.persons WHERE reseller_id = t.reseller_id AND id = t.person_id), '')"`
	Institution  string `json:"institution,omitzero" sql:"coalesce((SELECT code FROM network.institutions WHERE reseller_id = t.reseller_id AND id = t.institution_id), '')"`
	Account      string `json:"account,omitzero" sql:"coalesce((SELECT code FROM network.accounts WHERE reseller_id = t.reseller_id AND id = t.account_id), '')"`
	BankUser     string `json:"bank_user,omitzero" sql:"coalesce((SELECT code FROM network.bank_users WHERE reseller_id = t.reseller_id AND id = t.bank_user_id), '')"`
	Values
}

// Values is the fields of a Link that name no entry.
type Values struct {
	Profile string        `json:"profile,omitzero" sql:"coalesce(t.profile, '')"`
	Share   money.Percent `json:"share_pct,omitzero" sql:"coalesce(t.share_pct, 0)"`
	Code    string        `json:"code,omitzero" sql:"coalesce(t.code, '')"`
}

// columns is a Link as it is stored.
type columns struct {
	ResellerID   int32 `json:"reseller_id"`
	Member       int32 `json:"member_id,omitzero"`
	Subordinate  int32 `json:"subordinate_id,omitzero"`
	Team         int32 `json:"team_id,omitzero"`
	Superior     int32 `json:"superior_id,omitzero"`
	SuperiorTeam int32 `json:"superior_team_id,omitzero"`
	Broker       int32 `json:"broker_id,omitzero"`
	Company      int32 `json:"company_id,omitzero"`
	Person       int32 `json:"person_id,omitzero"`
	Institution  int32 `json:"institution_id,omitzero"`
	Account      int32 `json:"account_id,omitzero"`
	BankUser     int32 `json:"bank_user_id,omitzero"`
	Values
}

// Check finds nothing, since the Link that they came from has been checked.
func (columns) Check() fault.List { return nil }

// Ref is a field of a Link that names an entry.
type Ref struct {
	Field string
	Kind  Kind
	Code  *string
	id    *int32
}

// Refs returns all such fields, whichever table has them.
func (l *Link) Refs() []Ref { return l.refs(&columns{}) }

func (l *Link) refs(c *columns) []Ref {
	return []Ref{
		{"member", Members, &l.Member, &c.Member}, {"subordinate", Members, &l.Subordinate, &c.Subordinate}, {"team", Teams, &l.Team, &c.Team},
		{"superior", Members, &l.Superior, &c.Superior}, {"superior_team", Teams, &l.SuperiorTeam, &c.SuperiorTeam}, {"broker", Brokers, &l.Broker, &c.Broker},
		{"company", Companies, &l.Company, &c.Company}, {"person", Persons, &l.Person, &c.Person}, {"institution", Institutions, &l.Institution, &c.Institution},
		{"account", Accounts, &l.Account, &c.Account}, {"bank_user", BankUsers, &l.BankUser, &c.BankUser},
	}
}

// Tidy returns the link with its codes as they are stored.
func (l Link) Tidy() Link {
	for _, ref := range l.Refs() {
		*ref.Code = ref.Kind.Tidy(*ref.Code)
	}
	return l
}

// Fact is a link and its days.
type Fact struct {
	Link
	From  calendar.Day `json:"from" sql:"t.valid_from"`
	Until calendar.Day `json:"until,omitzero" sql:"t.valid_until" doc:"The first day on which it no longer holds."`
}

// Period returns its days.
func (f Fact) Period() calendar.Period { return calendar.Period{From: f.From, Until: f.Until} }

// Identity returns what tells a fact from the table's others: its first day, and the fields for which rows may not overlap.
func (t Table) Identity(f Fact) Fact {
	key := shapes[t].keys[0]
	for _, ref := range f.Refs() {
		if !slices.Contains(key, ref.Field+"_id") {
			*ref.Code = ""
		}
	}
	f.Until, f.Share, f.Code = 0, 0, ""
	return f
}

func (t Table) check(f Fact) (faults fault.List) {
	if fault.OneOf(&faults, "table", t, Tables...); faults != nil {
		return faults
	}
	given := func(field string, present bool) {
		faults.Require(present || !t.Requires(field), field)
		faults.Check(!present || t.Has(field), field, "is not a field of %s", t)
	}
	for _, ref := range f.Refs() {
		given(ref.Field, *ref.Code != "")
		faults.Text(ref.Field, *ref.Code)
	}
	given("profile", f.Profile != "")
	given("share_pct", f.Share != 0)
	given("code", f.Code != "")
	faults.Text("code", f.Code)
	fault.Between(&faults, "share_pct", f.Share, 0, money.HundredPercent)
	faults.Require(f.From != 0, "from")
	faults.Check(t != Hierarchies || f.Superior != f.Subordinate, "superior", "nobody reports to themselves")
	return faults
}

// wording makes the sentences that refusals and timelines are built of. The pages translate them as they do refusals.
type wording struct{}

func (wording) says(format string, args ...any) string { return fmt.Sprintf(format, args...) }

var w wording

// Says returns the row as a sentence, without its days.
func (r Row) Says() string {
	switch r.Table {
	case Memberships:
		return w.says("the member %s is in the team %s", r.Member, r.Team)
	case Hierarchies:
		return w.says("the member %s reports to %s", r.Subordinate, r.Superior)
	case Portfolios:
		return w.says("the broker %s is in the portfolio of %s", r.Broker, r.Member)
	case Profiles:
		return w.says("the member %s holds the role %s", r.Member, r.Profile)
	case BrokerLogins:
		return w.says("the member %s is the login of the broker %s", r.Member, r.Broker)
	case Enrolments:
		return w.says("the broker %s has an account with the reseller", r.Broker)
	case Affiliations:
		return w.says("the broker %s works through the company %s", r.Broker, r.Company)
	case Ownerships:
		return w.says("the person %s owns %s of the company %s", r.Person, r.Share.String()+"%", r.Company)
	case StoreCodes:
		return w.says("the institution %s knows the broker %s as %s", r.Institution, r.Broker, r.Code)
	case Services:
		return w.says("the team %s serves the account %s", r.Team, r.Account)
	default:
		return w.says("the bank login %s is lent to the broker %s", r.BankUser, r.Broker)
	}
}

func during(days calendar.Period) string {
	if days.Until == 0 {
		return w.says("from %s, with no end", days.From)
	}
	return w.says("from %s, and no longer on %s", days.From, days.Until)
}

// named is the row as a refusal names it.
func (r Row) named() string {
	return w.says("“%s” (row %d, %s)", r.Says(), r.ID, during(r.Period()))
}
