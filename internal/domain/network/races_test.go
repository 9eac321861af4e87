package network_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"tronco/internal/domain/network"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
	"tronco/internal/value/calendar"
)

const readCommitted = "READ COMMITTED"

var levels = []string{readCommitted, "REPEATABLE READ", "SERIALIZABLE"}

// begin also takes the transaction's snapshot.
func begin(level string) string { return "BEGIN ISOLATION LEVEL " + level + ";" + actAs(1) }

// race has two writes that are each right alone, at every pair of isolation levels. Both transactions begin before either writes.
// The second must be refused, whether it waits for the first or writes after its commit. Above READ COMMITTED it may fail to serialise instead.
func (s *scene) race(t *testing.T, name, given, first, second, want string) {
	t.Helper()
	refused := func(t *testing.T, level string, err error) {
		t.Helper()
		if level == readCommitted || !strings.Contains(fmt.Sprint(err), unserialised) {
			expect(t, err, want)
		}
	}
	writeSecond := func() error { return exec(t.Context(), s.second, second+"COMMIT") }
	for _, secondLevel := range levels {
		start := func(t *testing.T, firstLevel string) {
			t.Helper()
			must(t, s.second, begin(secondLevel))
			must(t, s.first, begin(firstLevel)+first)
		}
		for _, firstLevel := range levels {
			t.Run(name+"/"+secondLevel+" waits for "+firstLevel, func(t *testing.T) {
				s.startWith(t, given)
				start(t, firstLevel)
				outcome := s.blocked(t, writeSecond)
				must(t, s.first, "COMMIT")
				refused(t, secondLevel, <-outcome)
			})
		}
		t.Run(name+"/"+secondLevel+" writes late", func(t *testing.T) {
			s.startWith(t, given)
			start(t, readCommitted)
			must(t, s.first, "COMMIT")
			refused(t, secondLevel, writeSecond())
		})
		t.Run(name+"/"+secondLevel+" waits for one that gives up", func(t *testing.T) {
			s.startWith(t, given)
			start(t, readCommitted)
			outcome := s.blocked(t, writeSecond)
			must(t, s.first, "ROLLBACK")
			expect(t, <-outcome, accepted)
		})
	}
}

func TestRacingRowsDoNotOverlap(t *testing.T) {
	s := newScene(t)
	for _, d := range datedTables {
		s.race(t, d.constraint, inTwoTeams, insert(d.table, d.columns, d.row+", @3, @5"), insert(d.table, d.columns, d.foe+", @4, NULL"), overlaps+" "+d.constraint)
	}
}

func TestARowAndTheEndOfItsMembershipRace(t *testing.T) {
	s := newScene(t)
	for name, child := range dependants {
		for how, cut := range map[string]string{"shortened": setMembership("valid_until = @6"), "deleted, deferred": deferred + leavesTeam} {
			s.race(t, name+", then "+how, marchToAugust, child("@4, @8"), cut, uncovered)
			s.race(t, how+", then "+name, marchToAugust, cut, child("@4, @8"), uncovered)
		}
	}
}

func TestRacingEdgesMakeNoCycle(t *testing.T) {
	s := newScene(t)
	const always = "@1, NULL"
	s.race(t, "of two", everyoneInTeam, reports(1, 2, always), reports(2, 1, always), circular)
	// The two new edges share no member, so locks on their ends would not do.
	apart := everyoneInTeam + reports(2, 3, always) + reports(3, 4, always) + reports(5, 6, always) + reports(6, 1, always)
	s.race(t, "of six", apart, reports(1, 2, always), reports(4, 5, always), circular)
	s.race(t, "of six, deferred", apart, deferred+reports(1, 2, always), deferred+reports(4, 5, always), circular)
	s.race(t, "after a savepoint", everyoneInTeam, "SAVEPOINT s;"+reports(3, 4, always)+"ROLLBACK TO s;"+reports(1, 2, always), reports(2, 1, always), circular)
	s.race(t, "by longer periods", everyoneInTeam+reports(1, 2, "@1, @2")+reports(2, 1, "@8, @9"),
		"UPDATE network.team_hierarchies SET valid_until = @6 WHERE subordinate_id = 1;", "UPDATE network.team_hierarchies SET valid_from = @5 WHERE subordinate_id = 2;", circular)

	t.Run("in different months", func(t *testing.T) {
		s.startWith(t, everyoneInTeam)
		must(t, s.first, begin(readCommitted)+reports(1, 2, "@3, @4"))
		outcome := s.blocked(t, func() error { return exec(t.Context(), s.second, reports(2, 1, "@4, @5")) })
		must(t, s.first, "COMMIT")
		expect(t, <-outcome, accepted)
	})
	t.Run("an edit names the row that won", func(t *testing.T) {
		s.startWith(t, everyoneInTeam)
		must(t, s.first, begin(readCommitted)+reports(1, 2, always))
		outcome := s.blocked(t, func() error {
			return edit(t.Context(), s.db, "r1", func(e *network.Editor) error {
				_, err := e.Add(t.Context(), network.Hierarchies, network.Fact{Link: network.Link{Subordinate: member(2), Superior: member(1)}, From: firstDay})
				return err
			})
		})
		must(t, s.first, "COMMIT")
		if err := <-outcome; !errors.As(err, new(network.Obstacle)) || !strings.Contains(err.Error(), "circle through “the member m1@example.com reports to m2@example.com”") {
			t.Errorf("got %v", err)
		}
	})
}

func TestRacingSharesDoNotOversell(t *testing.T) {
	s := newScene(t)
	s.race(t, "at once", "", owns(1, 60, "@1, NULL"), owns(2, 60, "@3, @4"), moreThanTheWhole)
	s.race(t, "deferred", "", deferred+owns(1, 60, "@1, NULL"), deferred+owns(2, 60, "@3, @4"), moreThanTheWhole)
}

func TestRacingTransfersStayWhole(t *testing.T) {
	s := newScene(t)
	for _, x := range transferables {
		open, adjoining := everyoneInTeam+x.row(1, 1, "@1, NULL"), everyoneInTeam+x.row(1, 1, "@1, @5")+x.row(2, 1, "@5, NULL")
		s.race(t, x.links+" to two holders", open, x.whole(2, "@5"), x.whole(3, "@5"), overlaps)
		s.race(t, x.links+" on two days", open, x.whole(2, "@5"), x.whole(3, "@4"), sourceOpen)
		for _, c := range []statement{
			{"a shorter source", x.set(1, "valid_until = @4"), sourceOpen},
			{"a later target", x.set(2, "valid_from = @6"), targetShut},
			{"no target", x.remove(2), targetShut},
		} {
			s.race(t, x.links+", then "+c.name, adjoining, x.link(1, 2, "@5"), c.sql, c.want)
			s.race(t, c.name+", then "+x.links, adjoining, c.sql, x.link(1, 2, "@5"), c.want)
		}
	}
}

var firstDay = calendar.Date(2027, 1, 1)

func member(number int) string { return fmt.Sprintf("m%d@example.com", number) }

// r1 keeps its transaction open throughout, so a write of r2's that waited for it would never end.
func TestOneTenantNeverWaitsForAnother(t *testing.T) {
	s := newScene(t)
	everyTable := inTwoTeams
	for _, d := range datedTables {
		if d.friends != nil {
			everyTable += insert(d.table, d.columns, d.row+", @3, @5")
		}
	}
	for _, x := range transferables {
		everyTable += x.row(2, 1, "@5, NULL") + x.link(1, 2, "@5")
	}
	for name, held := range map[string]string{"its turn": actAs(1) + everyTable, "the books": "SELECT platform.lock_books(true);" + actAs(1) + everyTable} {
		t.Run(name+"/SQL", func(t *testing.T) {
			s.startWith(t, "")
			must(t, s.first, "BEGIN;"+held)
			must(t, s.second, "SET LOCAL lock_timeout = 1;"+actAs(2)+`
				INSERT INTO network.membership_teams (reseller_id, member_id, team_id, valid_from) VALUES (2, 101, 101, @1), (2, 102, 101, @1);
				INSERT INTO network.team_hierarchies (reseller_id, subordinate_id, team_id, superior_id, superior_team_id, valid_from) VALUES (2, 101, 101, 102, 101, @1);
				INSERT INTO network.membership_portfolios (reseller_id, member_id, team_id, broker_id, valid_from) VALUES (2, 101, 101, 101, @1);
				INSERT INTO network.company_ownerships (reseller_id, company_id, person_id, share_pct, valid_from) VALUES (2, 101, 101, 100, @1);
				INSERT INTO network.membership_access_profiles (reseller_id, member_id, profile, valid_from) VALUES (2, 101, 'reseller_seller', @1)`)
		})
		t.Run(name+"/Edit", func(t *testing.T) {
			s.startWith(t, "")
			must(t, s.first, "BEGIN;"+held)
			own := s.blocked(t, func() error { return edit(t.Context(), s.db, "r1", func(*network.Editor) error { return nil }) })
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			dbtest.Must(t, edit(ctx, s.db, "r2", func(e *network.Editor) error { return reorganise(ctx, e) }))
			must(t, s.first, "ROLLBACK")
			dbtest.Must(t, <-own)
		})
	}
	t.Run("nor can it take another's turn", func(t *testing.T) {
		s.startWith(t, "")
		expect(t, exec(t.Context(), s.first, actAs(1)+"SELECT network.take_turn(2)"), forbidden)
	})
	t.Run("nor does an edit hold the books", func(t *testing.T) {
		s.startWith(t, "")
		dbtest.Must(t, s.db.Transact(t.Context(), operator.Scope, func(tx *database.DB) error {
			err := edit(t.Context(), tx, "r2", func(e *network.Editor) error { return reorganise(t.Context(), e) })
			return cmp.Or(err, exec(t.Context(), s.first, "SET LOCAL lock_timeout = 1; SELECT platform.lock_books(true)"))
		}))
	})
}

// reorganise takes every sort of step.
func reorganise(ctx context.Context, e *network.Editor) error {
	add := func(table network.Table, link network.Link) error {
		_, err := e.Add(ctx, table, network.Fact{Link: link, From: firstDay})
		return err
	}
	_, err := e.Put(ctx, network.Teams, network.Entry{Code: "t1", Name: "Renamed"})
	return errors.Join(err,
		add(network.Memberships, network.Link{Member: member(1), Team: "t1"}), add(network.Memberships, network.Link{Member: member(2), Team: "t1"}),
		add(network.Hierarchies, network.Link{Subordinate: member(1), Superior: member(2)}), add(network.Portfolios, network.Link{Member: member(2), Broker: "b1"}),
		add(network.Profiles, network.Link{Member: member(1), Values: network.Values{Profile: "reseller_seller"}}), add(network.Loans, network.Link{BankUser: "u1", Broker: "b1"}),
		e.Transfer(ctx, network.Portfolios, network.Transfer{Day: firstDay + 1, From: member(2), To: member(1)}),
		e.Transfer(ctx, network.Loans, network.Transfer{Day: firstDay + 1, From: "b1", To: "b2"}),
		e.Move(ctx, network.Move{Member: member(1), Day: firstDay + 2, To: "t2"}), e.Leave(ctx, network.Departure{Member: member(1), Day: firstDay + 3}))
}
