package network_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tronco/internal/domain/network"
)

// datedTables has, for each table, a row, one that may not share a day with it, and one for each part of the key that may.
var datedTables = []struct {
	table                         network.Table
	constraint, columns, row, foe string
	friends                       []string
}{
	{network.Memberships, "membership_team_no_overlap", "team_id, member_id", "2, 1", "2, 1", []string{"3, 1", "2, 2"}},
	{network.Hierarchies, "team_hierarchy_edge_no_overlap", "subordinate_id, team_id, superior_id, superior_team_id", "1, 1, 2, 1", "1, 6, 2, 6", []string{"3, 1, 2, 1", "1, 1, 3, 1"}},
	{network.Portfolios, "membership_portfolios_no_overlap", "broker_id, member_id, team_id", "1, 1, 1", "1, 2, 6", []string{"2, 1, 1"}},
	{network.Profiles, "user_roles_no_overlap", "member_id, profile", "1, 'reseller_seller'", "1, 'reseller_seller'", []string{"2, 'reseller_seller'", "1, 'reseller_admin'"}},
	{network.BrokerLogins, "membership_brokers_no_overlap", "member_id, broker_id", "1, 1", "1, 2", []string{"2, 2"}},
	{network.BrokerLogins, "membership_brokers_one_login", "member_id, broker_id", "1, 1", "2, 1", nil},
	{network.Enrolments, "tenant_broker_accounts_no_overlap", "broker_id", "1", "1", []string{"2"}},
	{network.Affiliations, "broker_affiliations_no_overlap", "broker_id, company_id", "1, 1", "1, 2", []string{"2, 1"}},
	{network.Ownerships, "company_ownerships_no_overlap", "company_id, person_id, share_pct", "1, 1, 10", "1, 1, 20", []string{"2, 1, 10", "1, 2, 10"}},
	{network.StoreCodes, "broker_store_codes_no_overlap", "broker_id, institution_id, code", "1, 1, 'x'", "1, 1, 'y'", []string{"2, 1, 'y'", "1, 2, 'x'"}},
	{network.Services, "team_fi_service_no_overlap", "team_id, account_id", "1, 1", "1, 1", []string{"2, 1", "1, 2"}},
	{network.Loans, "bank_user_assignments_no_overlap", "bank_user_id, broker_id", "1, 1", "1, 2", []string{"2, 1"}},
}

var inTwoTeams = everyoneInTeam + joins(1, 6, "@1, NULL") + joins(2, 6, "@1, NULL")

func TestEveryTableHasItsPeriodAndItsKey(t *testing.T) {
	s := newScene(t)
	untested := slices.Clone(network.Tables)
	for _, d := range datedTables {
		untested = slices.DeleteFunc(untested, func(table network.Table) bool { return table == d.table })
		row := func(values, days string) string { return insert(d.table, d.columns, values+", "+days) }
		update := func(set string) string {
			return fmt.Sprintf("UPDATE network.%s SET %s WHERE valid_from = @3;", d.table, set)
		}
		const period = breaksRule + " _period"
		overlap := overlaps + ` "` + d.constraint + `"`
		cases := []statement{
			{"no day", row(d.row, "@8, @8"), period},
			{"backwards", row(d.row, "@9, @8"), period},
			{"ended before its start", update("valid_until = @2"), period},
			{"sharing the last day", row(d.foe, "@5 - 1, NULL"), overlap},
			{"sharing the first day", row(d.foe, "@1, @3 + 1"), overlap},
			{"stretched over the next", row(d.foe, "@5, NULL") + update("valid_until = @6"), overlap},
			{"overlapping at the commit", deferred + row(d.foe, "@4, NULL"), overlap},
			{"adjoining", row(d.foe, "@1, @3") + row(d.foe, "@5, NULL"), accepted},
			{"a boundary moved in two steps", deferred + row(d.foe, "@4, NULL") + update("valid_until = @4"), accepted},
		}
		for _, friend := range d.friends {
			cases = append(cases, statement{"beside " + friend, row(friend, "@3, @5"), accepted})
		}
		for i, column := range strings.Split(d.columns, ", ") {
			if values := strings.Split(d.row, ", "); strings.HasSuffix(column, "_id") {
				values[i] = "101"
				want := noSuchKey
				if d.table == network.Hierarchies || d.table == network.Portfolios && column != "broker_id" {
					want = breaksRule + " needs member" // through the membership, which has the keys
				}
				cases = append(cases, statement{"another tenant's " + column, row(strings.Join(values, ", "), "@8, @9"), want})
			}
		}
		t.Run(d.constraint, func(t *testing.T) {
			const neighbours = "INSERT INTO network.membership_teams (reseller_id, member_id, team_id, valid_from) VALUES (2, 101, 101, @1);"
			s.try(t, inTwoTeams+neighbours+row(d.row, "@3, @5"), cases)
			t.Run("written by another tenant", func(t *testing.T) {
				s.startWith(t, inTwoTeams)
				expect(t, exec(t.Context(), s.first, actAs(2)+row(d.row, "@3, @5")), forbidden)
			})
		})
	}
	if len(untested) > 0 {
		t.Errorf("no case for %v", untested)
	}
}

func TestAccessProfilesAreTheRolesThemselves(t *testing.T) {
	const role = "INSERT INTO identity.user_roles (reseller_id, user_id, scope, role, valid_from) VALUES (1, 1, 'reseller', 'reseller_seller', @1);"
	profile := func(values string) string { return insert(network.Profiles, "member_id, profile", values) }
	newScene(t).try(t, role, []statement{
		{"the same role twice", profile("1, 'reseller_seller', @2, @3"), overlaps},
		{"after it was ended through the view", "UPDATE network.membership_access_profiles SET valid_until = @2;" + strings.Replace(role, "@1", "@2", 1), accepted},
		{"a role of the carrier", profile("1, 'vc1_admin', @2, @3"), noSuchKey},
	})
}

func setMembership(set string) string {
	return fmt.Sprintf("UPDATE network.membership_teams SET %s WHERE member_id = 1 AND valid_from = @3;", set)
}

const (
	uncovered        = breaksRule + " needs member"
	leavesTeam       = "DELETE FROM network.membership_teams WHERE member_id = 1 AND valid_from = @3;"
	circular         = breaksRule + " in a cycle"
	moreThanTheWhole = breaksRule + " over 100%"
)

// dependants are the three ways in which a row needs member 1 to be in team 1.
var dependants = map[string]func(days string) string{
	"portfolio":   func(days string) string { return holds(1, 1, days) },
	"subordinate": func(days string) string { return reports(1, 2, days) },
	"superior":    func(days string) string { return reports(2, 1, days) },
}

var marchToAugust = joins(1, 1, "@3, @9") + joins(2, 1, "@1, NULL") + joins(1, 2, "@1, NULL")

func TestRowsLieInsideTheirMemberships(t *testing.T) {
	s := newScene(t)
	for name, child := range dependants {
		setChild := func(set string) string {
			return fmt.Sprintf("UPDATE network.membership_portfolios SET %s; UPDATE network.team_hierarchies SET %[1]s;", set)
		}
		t.Run(name, func(t *testing.T) {
			s.try(t, marchToAugust, []statement{
				{"all of it", child("@3, @9"), accepted},
				{"a day early", child("@3 - 1, @9"), uncovered + " 1 in team 1 during [2027-02-28,2027-03-01)"},
				{"a day late", child("@3, @9 + 1"), uncovered + " 1 in team 1 during [2027-09-01,2027-09-02)"},
				{"with no end", child("@3, NULL"), uncovered},
				{"over adjoining memberships", joins(1, 1, "@9, @10") + joins(1, 1, "@10, NULL") + child("@3, NULL"), accepted},
				{"over a day's gap", joins(1, 1, "@9 + 1, NULL") + child("@3, NULL"), uncovered},
				{"before its membership", deferred + child("@3, NULL") + joins(1, 1, "@9, NULL"), accepted},
				{"never covered", deferred + child("@3, NULL"), uncovered},
				{"put right before the commit", deferred + child("@3, NULL") + setChild("valid_until = @9"), accepted},
				{"written as its membership is cut", "WITH cut AS (" + strings.TrimSuffix(setMembership("valid_until = @5"), ";") + ") " + child("@4, @8"), uncovered},
			})
			s.try(t, marchToAugust+child("@4, @8"), []statement{
				{"stretched", setChild("valid_until = @10"), uncovered},
				{"put in another team", setChild("team_id = 3"), uncovered},
				{"membership cut to fit", setMembership("valid_from = @4, valid_until = @8"), accepted},
				{"membership ended early", setMembership("valid_until = @8 - 1"), uncovered},
				{"membership started late", setMembership("valid_from = @4 + 1"), uncovered},
				{"membership given to another member", setMembership("member_id = 3"), uncovered},
				{"membership given to another team", setMembership("team_id = 3"), uncovered},
				{"membership deleted", leavesTeam, uncovered},
				{"membership deleted, deferred", deferred + leavesTeam, uncovered},
				{"membership cut in two steps", deferred + setMembership("valid_until = @6") + setMembership("valid_until = @7"), uncovered},
				{"membership split", deferred + setMembership("valid_until = @6") + joins(1, 1, "@6, @9"), accepted},
				{"both cut", deferred + setMembership("valid_until = @6") + setChild("valid_until = @6"), accepted},
				{"both cut, unequally", deferred + setMembership("valid_until = @6") + setChild("valid_until = @7"), uncovered},
			})
		})
	}
	t.Run("truncated", func(t *testing.T) {
		s.startWith(t, marchToAugust)
		expect(t, exec(t.Context(), s.first, "TRUNCATE network.membership_teams"), restricted)
	})
	t.Run("given to another tenant", func(t *testing.T) {
		s.startWith(t, marchToAugust+holds(1, 1, "@4, @8"))
		expect(t, exec(t.Context(), s.first, setMembership("reseller_id = 2, member_id = 101, team_id = 101")), breaksRule+" stays with its reseller")
	})
}

func TestNoDayHasACycle(t *testing.T) {
	const always = "@1, NULL"
	chain := reports(1, 2, "@1, @7") + reports(2, 3, "@2, @8") + reports(3, 4, "@3, @9") + reports(4, 5, "@4, NULL")
	newScene(t).try(t, inTwoTeams, []statement{
		{"of one", reports(1, 1, always), circular},
		{"of two", reports(1, 2, always) + reports(2, 1, always), circular},
		{"through other teams", reports(1, 2, always) + insert(network.Hierarchies, "subordinate_id, team_id, superior_id, superior_team_id", "2, 6, 1, 6, "+always), circular},
		{"opposite in March and April", reports(1, 2, "@3, @4") + reports(2, 1, "@4, @5"), accepted},
		{"opposite on one day", reports(1, 2, "@3, @4 + 1") + reports(2, 1, "@4, @5"), circular + " during [2027-04-01,2027-04-02)"},
		{"of five", chain + reports(5, 1, always), circular + " during [2027-04-01,2027-07-01)"},
		{"of five, once the first has ended", chain + reports(5, 1, "@7, NULL"), accepted},
		{"whose edges meet in pairs only", reports(1, 2, "@1, @3") + reports(2, 3, "@2, @5") + reports(3, 4, "@4, @7") + reports(4, 1, "@1, @7"), accepted},
		{"by the second of two superiors", reports(1, 2, always) + reports(1, 3, always) + reports(3, 4, always) + reports(4, 1, always), circular},
		{"by the later of two ways", reports(1, 2, "@1, @3") + reports(1, 3, "@5, @7") + reports(3, 2, always) + reports(2, 4, "@4, NULL") + reports(4, 1, always), circular},
		{"a diamond", reports(1, 2, always) + reports(1, 3, always) + reports(2, 4, always) + reports(3, 4, always), accepted},
		{"by a longer period", reports(1, 2, "@3, @4") + reports(2, 1, "@4, @5") + "UPDATE network.team_hierarchies SET valid_until = NULL;", circular},
		{"by another superior", chain + "UPDATE network.team_hierarchies SET superior_id = 1 WHERE subordinate_id = 4;", circular},
		{"in one statement", reports(1, 2, always+"), (1, 1, 1, 2, 1, "+always), circular},
		{"at the commit, under an edge that is outside it", deferred + reports(6, 1, always) + chain + reports(5, 1, always), circular},
		{"broken before the commit", deferred + reports(1, 2, always) + reports(2, 1, "@4, NULL") + "UPDATE network.team_hierarchies SET valid_until = @4 WHERE subordinate_id = 1;", accepted},
	})
}

func TestACompanyIsNeverOwnedMoreThanWholly(t *testing.T) {
	newScene(t).try(t, owns(1, 60, "@3, @6"), []statement{
		{"the rest", owns(2, 40, "@1, NULL"), accepted},
		{"more", owns(2, 41, "@1, NULL"), moreThanTheWhole + " on 2027-03-01"},
		{"more, on one day", owns(2, 41, "@6 - 1, NULL"), moreThanTheWhole + " on 2027-05-31"},
		{"all, afterwards", owns(2, 100, "@6, NULL"), accepted},
		{"two who never meet", owns(2, 40, "@1, @4") + owns(3, 40, "@4, NULL"), accepted},
		{"two who do", owns(2, 30, "@1, @5") + owns(3, 30, "@4, NULL"), moreThanTheWhole},
		{"raised", owns(2, 40, "@1, NULL") + "UPDATE network.company_ownerships SET share_pct = 60.0001 WHERE person_id = 1;", moreThanTheWhole},
		{"sold in two steps", deferred + owns(2, 100, "@4, NULL") + "UPDATE network.company_ownerships SET valid_until = @4 WHERE person_id = 1;", accepted},
		{"no share", owns(2, 0, "@1, NULL"), breaksRule + " share_pct"},
	})
}

// transferred is a table whose rows pass from one holder to another. Tests tell its rows by their holders.
type transferred struct {
	table               network.Table
	links, held, holder string
	row                 func(holder, held int, days string) string
}

var transferables = []transferred{
	{network.Portfolios, "portfolio_transfers", "broker_id", "member_id", holds},
	{network.Loans, "bank_user_transfers", "bank_user_id", "broker_id", func(broker, user int, days string) string {
		return insert(network.Loans, "broker_id, bank_user_id", fmt.Sprintf("%d, %d, %s", broker, user, days))
	}},
}

func (x transferred) id(holder int) string {
	return fmt.Sprintf("coalesce((SELECT id FROM network.%s WHERE %s = %d), 0)", x.table, x.holder, holder)
}

func (x transferred) link(from, to int, day string) string {
	return fmt.Sprintf("INSERT INTO network.%s (reseller_id, %s, transferred_on, source_id, target_id) VALUES (1, 1, %s, %s, %s);", x.links, x.held, day, x.id(from), x.id(to))
}

func (x transferred) set(holder int, set string) string {
	return fmt.Sprintf("UPDATE network.%s SET %s WHERE %s = %d;", x.table, set, x.holder, holder)
}

func (x transferred) remove(holder int) string {
	return fmt.Sprintf("DELETE FROM network.%s WHERE %s = %d;", x.table, x.holder, holder)
}

// whole passes what holder 1 has on a day.
func (x transferred) whole(to int, day string) string {
	return x.set(1, "valid_until = "+day) + x.row(to, 1, day+", NULL") + x.link(1, to, day)
}

const (
	sourceOpen = noSuchKey + " close_their_source"
	targetShut = noSuchKey + " open_their_target"
)

func TestATransferIsWholeAndStaysSo(t *testing.T) {
	s := newScene(t)
	for _, x := range transferables {
		given, ends, unlink := everyoneInTeam+x.row(1, 1, "@1, NULL"), x.set(1, "valid_until = @5"), "DELETE FROM network."+x.links+";"
		t.Run(x.links, func(t *testing.T) {
			s.try(t, given, []statement{
				{"whole", x.whole(2, "@5"), accepted},
				{"the source last", deferred + x.row(2, 1, "@5, NULL") + x.link(1, 2, "@5") + ends, accepted},
				{"with no target", deferred + ends + x.link(1, 2, "@5"), targetShut},
				{"with no source", deferred + ends + x.row(2, 1, "@5, NULL") + x.link(3, 2, "@5"), sourceOpen},
				{"with the source left open", deferred + x.row(2, 1, "@5, NULL") + x.link(1, 2, "@5"), overlaps},
				{"a gap after the day", ends + x.row(2, 1, "@5 + 1, NULL") + x.link(1, 2, "@5"), targetShut},
				{"a gap before the day", ends + x.row(2, 1, "@5 + 1, NULL") + x.link(1, 2, "@5 + 1"), sourceOpen},
				{"an overlap", deferred + ends + x.row(2, 1, "@5 - 1, NULL") + x.link(1, 2, "@5"), overlaps},
				{"of something else", ends + x.row(2, 2, "@5, NULL") + x.link(1, 2, "@5"), targetShut},
				{"to itself", ends + x.link(1, 1, "@5"), targetShut},
				{"twice", x.whole(2, "@5") + x.link(1, 2, "@5"), repeated},
			})
			s.try(t, given+x.whole(2, "@5"), []statement{
				{"source ended sooner", x.set(1, "valid_until = @4"), sourceOpen},
				{"target started later", x.set(2, "valid_from = @6"), targetShut},
				{"both moved without the link", deferred + x.set(1, "valid_until = @4") + x.set(2, "valid_from = @4"), sourceOpen},
				{"link moved alone", "UPDATE network." + x.links + " SET transferred_on = @4;", sourceOpen},
				{"all three moved", deferred + x.set(1, "valid_until = @4") + x.set(2, "valid_from = @4") + "UPDATE network." + x.links + " SET transferred_on = @4;", accepted},
				{"target made about something else", x.set(2, x.held+" = 2"), targetShut},
				{"source deleted", x.remove(1), sourceOpen},
				{"target deleted", x.remove(2), targetShut},
				{"link deleted", unlink, breaksRule + " undone only together"},
				{"link deleted, and a gap made", deferred + unlink + x.set(2, "valid_from = @6"), breaksRule + " undone only together"},
				{"undone", deferred + unlink + x.remove(2) + x.set(1, "valid_until = NULL"), accepted},
				{"their far ends moved", x.set(1, "valid_from = @2") + x.set(2, "valid_until = @9"), accepted},
			})
			for _, table := range []string{x.links, string(x.table)} {
				t.Run(table+" truncated", func(t *testing.T) {
					s.startWith(t, given+x.whole(2, "@5"))
					expect(t, exec(t.Context(), s.first, "TRUNCATE network."+table+" CASCADE"), restricted)
				})
			}
		})
	}
}
