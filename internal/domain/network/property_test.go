package network_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tronco/internal/domain/network"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

var seeds = flag.Uint64("seeds", 4, "how many seeds the property test tries; a failure names its seed")

const steps = 200

// player makes random operations, and does to a model what each should do.
type player struct {
	*rand.Rand
	model
	// rows are the stored ones, which say where the model's days are cut into rows. They are checked against it after every step.
	rows []network.Row
	// codes has each kind's, in the order of their IDs from 1.
	codes map[network.Kind][]string
	// refusal is a reason that no day of the model shows.
	refusal string
}

// operation has either work or SQL.
type operation struct {
	name, about string
	work        func(context.Context, *network.Editor) error
	sql         string
}

func TestRandomOperationsAgreeWithADayByDayModel(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newScene(t)
			p := &player{Rand: rand.New(rand.NewPCG(seed, 0)), codes: map[network.Kind][]string{}, model: model{}.clone()}
			listed, err := network.Entries.All(t.Context(), s.db, operator, map[string]string{"reseller": "r1"})
			dbtest.Must(t, err)
			for _, entry := range listed {
				p.codes[entry.Kind] = append(p.codes[entry.Kind], entry.Code)
			}
			outcomes := map[string]int{}
			for step := range steps {
				before := p.model
				p.model, p.refusal = before.clone(), ""
				op := p.next()
				why, err := cmp.Or(p.refusal, p.broken()), s.perform(t.Context(), op)
				if (why == "") != (err == nil) || err != nil && !isRefusal(op, err) {
					t.Fatalf("step %d, %s %s: got %v, and the model objects to %q\n%+v", step, op.name, op.about, err, why, p.rows)
				}
				if outcomes[op.name+": "+cmp.Or(why, "accepted")]++; why != "" {
					p.model = before
				}
				if difference := p.compare(t, s.db, why == ""); difference != "" {
					t.Fatalf("after step %d, %s %s: %s", step, op.name, op.about, difference)
				}
			}
			t.Log(outcomes)
		})
	}
}

func (s *scene) perform(ctx context.Context, op operation) error {
	if op.work != nil {
		return edit(ctx, s.db, "r1", func(e *network.Editor) error { return op.work(ctx, e) })
	}
	return s.db.Transact(ctx, database.Scope{Role: database.Reseller, ResellerID: 1}, func(tx *database.DB) error {
		_, err := tx.Exec(ctx, op.sql)
		return err
	})
}

// An edit must refuse in its own words, before the database has to.
func isRefusal(op operation, err error) bool {
	if op.work == nil {
		return errors.As(err, new(*database.Refusal))
	}
	return errors.As(err, new(fault.List)) || errors.As(err, new(network.Obstacle))
}

func (p *player) compare(t *testing.T, db *database.DB, withCharts bool) string {
	t.Helper()
	var err error
	p.rows, err = network.Rows.All(t.Context(), db, operator, map[string]string{"reseller": "r1"})
	dbtest.Must(t, err)
	stored := model{}.clone()
	for _, row := range p.rows {
		if stored.say(row.Table, row.Link, daysOf(row.Fact, 0), 1); row.SourceID != 0 {
			stored.transfers[handoverOf(row, row.From)] = true
		}
	}
	for i, want := range p.days {
		if !maps.Equal(stored.days[i], want) {
			return fmt.Sprintf("day %d has\n%v, want\n%v", i, stored.days[i], want)
		}
	}
	if !maps.Equal(stored.transfers, p.transfers) {
		return fmt.Sprintf("the transfers are %v, want %v", stored.transfers, p.transfers)
	}
	if !withCharts {
		return ""
	}
	// Both walks of the database, for everyone on every day.
	var got, want [2][]string
	dbtest.Must(t, db.Snapshot(t.Context(), operator.Scope, func(tx *database.DB) error {
		return tx.QueryRow(t.Context(), `WITH asked AS (SELECT m, $1::date + d AS day FROM generate_series(1, 6) m, generate_series(0, $2 - 1) d) SELECT
			ARRAY(SELECT format('%s m%s@example.com m%s@example.com', day, m, up) FROM asked, unnest(network.above(1, m, day)) up ORDER BY day, m, up),
			ARRAY(SELECT format('%s m%s@example.com m%s@example.com', day, down, m) FROM asked, network.at_or_below(1, m, day) down WHERE down <> m ORDER BY day, down, m)`,
			firstDay, modelDays).Scan(&got[0], &got[1])
	}))
	want[0] = []string{}
	for day := firstDay; day < firstDay+modelDays; day++ {
		for _, member := range p.codes[network.Members] {
			for _, superior := range p.above(member, day) {
				want[0] = append(want[0], fmt.Sprint(day, " ", member, " ", superior))
			}
		}
	}
	if want[1] = want[0]; !reflect.DeepEqual(got, want) {
		return fmt.Sprintf("who reports to whom is\n%v, want\n%v", got, want)
	}
	return ""
}

func pick[T any](p *player, from []T) T { return from[p.IntN(len(from))] }

func (p *player) day() calendar.Day { return firstDay + calendar.Day(p.IntN(modelDays-1)) }

// code draws on few entries, so that rows meet.
func (p *player) code(kind network.Kind) string {
	return pick(p, p.codes[kind][:cmp.Or(map[network.Kind]int{network.Members: 5, network.Brokers: 4, network.Companies: 1}[kind], 3)])
}

func (p *player) where(fits func(network.Row) bool) []network.Row {
	return slices.DeleteFunc(slices.Clone(p.rows), func(row network.Row) bool { return !fits(row) })
}

func (p *player) refuseIf(refused bool, why string) {
	if refused {
		p.refusal = cmp.Or(p.refusal, why)
	}
}

// firstTeam returns, of a member's teams on a day, the one that they joined first.
func (p *player) firstTeam(member string, day calendar.Day) string {
	teams := p.where(func(r network.Row) bool {
		return r.Table == network.Memberships && r.Member == member && r.Period().Contains(day)
	})
	if len(teams) == 0 {
		return p.code(network.Teams) // which cannot cover the day
	}
	return slices.MinFunc(teams, func(a, b network.Row) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.ID, b.ID)) }).Team
}

func (p *player) fact(table network.Table) (f network.Fact) {
	if f.From = min(p.day(), p.day()); p.IntN(2) == 0 {
		f.Until = max(p.day(), p.day())
	}
	for _, ref := range f.Refs() {
		if table.Has(ref.Field) {
			*ref.Code = p.code(ref.Kind)
		}
	}
	switch table {
	case network.Hierarchies:
		f.Team, f.SuperiorTeam = p.firstTeam(f.Subordinate, f.From), p.firstTeam(f.Superior, f.From)
	case network.Portfolios:
		f.Team = p.firstTeam(f.Member, f.From)
	case network.Profiles:
		f.Profile = pick(p, []string{"reseller_seller", "reseller_finance"})
	case network.Ownerships:
		f.Share = money.HundredPercent / 4 * money.Percent(1+p.IntN(4))
	case network.StoreCodes:
		f.Code = pick(p, []string{"x", "y"})
	default:
	}
	return f
}

// assignment spells a fact as columns and their values.
func (p *player) assignment(f network.Fact) (columns, values string) {
	columns, values = "valid_from, valid_until", strings.Replace(fmt.Sprintf("'%s', '%s'", f.From, f.Until), "'"+calendar.Day(0).String()+"'", "NULL", 1)
	for _, ref := range f.Refs() {
		if *ref.Code != "" {
			columns, values = columns+", "+ref.Field+"_id", fmt.Sprint(values, ", ", 1+slices.Index(p.codes[ref.Kind], *ref.Code))
		}
	}
	for column, value := range map[string]string{"profile": f.Profile, "code": f.Code, "share_pct": f.Share.String()} {
		if value != "" && value != "0" {
			columns, values = columns+", "+column, values+", '"+value+"'"
		}
	}
	return columns, values
}

func (p *player) next() operation {
	// Most members are in a team on most days, or little else would be accepted.
	if member := p.code(network.Members); len(p.rows) < 3 || p.IntN(2) == 0 {
		fact := network.Fact{Link: network.Link{Member: member, Team: "t1"}, From: firstDay}
		for _, row := range p.where(func(r network.Row) bool { return r.Table == network.Memberships && r.Member == member }) {
			fact.From = max(fact.From, row.Period().End())
		}
		if fact.From < firstDay+modelDays {
			return p.add(network.Memberships, fact)
		}
	}
	switch n := p.IntN(100); {
	case n < 55 || len(p.rows) == 0:
		table := pick(p, pick(p, [][]network.Table{{network.Hierarchies}, {network.Hierarchies}, {network.Portfolios, network.Portfolios, network.Loans, network.Ownerships}, network.Tables}))
		return p.add(table, p.fact(table))
	case n < 67:
		return p.change(pick(p, p.rows))
	case n < 72:
		return p.remove(pick(p, p.rows))
	case n < 76:
		return p.remove(pick(p, append(p.where(func(r network.Row) bool { return r.SourceID != 0 }), p.rows[0])))
	case n < 87:
		return p.transfer()
	case n < 92:
		return p.move()
	default:
		return p.leave()
	}
}

// orInSQL has one operation in three bypass Go.
func (p *player) orInSQL(op operation, format string, args ...any) operation {
	if p.IntN(3) > 0 {
		return op
	}
	sql := fmt.Sprintf(format, args...)
	return operation{name: op.name + " in SQL", about: sql, sql: sql}
}

func (p *player) add(table network.Table, fact network.Fact) operation {
	p.refuseIf(fact.Period().Empty(), "no day")
	p.say(table, fact.Link, daysOf(fact, 0), 1)
	columns, values := p.assignment(fact)
	return p.orInSQL(operation{name: "add", about: fmt.Sprint(table, fact), work: func(ctx context.Context, e *network.Editor) error {
		_, err := e.Add(ctx, table, fact)
		return err
	}}, "INSERT INTO network.%s (reseller_id, %s) VALUES (1, %s)", table, columns, values)
}

func (p *player) change(row network.Row) operation {
	fact, other := row.Fact, p.fact(row.Table)
	switch p.IntN(3) {
	case 0:
		fact.From = other.From
	case 1:
		fact.Until = other.Until
	default:
		fact.Link = other.Link
	}
	swapped := handoverOf(row, 0) != handoverOf(network.Row{Table: row.Table, Fact: fact}, 0)
	p.refuseIf(fact.Period().Empty(), "no day")
	p.refuseIf(p.transfers[handoverOf(row, row.From)] && (swapped || fact.From != row.From), "transfer")
	p.refuseIf(p.transfers[handoverOf(row, row.Until)] && (swapped || fact.Until != row.Until), "transfer")
	p.end(row, 0)
	p.say(row.Table, fact.Link, daysOf(fact, 0), 1)
	columns, values := p.assignment(fact)
	return p.orInSQL(operation{name: "change", about: fmt.Sprint(row, fact), work: func(ctx context.Context, e *network.Editor) error { return e.Change(ctx, row.Table, row.ID, fact) }},
		"UPDATE network.%s SET (%s) = (%s) WHERE id = %d", row.Table, columns, values, row.ID)
}

func (p *player) remove(row network.Row) operation {
	op := p.orInSQL(operation{name: "remove", about: fmt.Sprint(row), work: func(ctx context.Context, e *network.Editor) error { return e.Remove(ctx, row.Table, row.ID) }},
		"DELETE FROM network.%s WHERE id = %d", row.Table, row.ID)
	p.end(row, 0)
	opening := handoverOf(row, row.From)
	if !p.transfers[opening] || op.work == nil {
		p.refuseIf(p.transfers[opening] || p.transfers[handoverOf(row, row.Until)], "transfer")
		return op
	}
	source := p.where(func(r network.Row) bool { return handoverOf(r, r.Until) == opening })[0]
	p.say(row.Table, source.Link, daysOf(row.Fact, 0), 1)
	delete(p.transfers, opening)
	op.name = "undo"
	return op
}

func (p *player) transfer() operation {
	table, held, holder := network.Portfolios, network.Brokers, network.Members
	if p.IntN(3) == 0 {
		table, held, holder = network.Loans, network.BankUsers, network.Brokers
	}
	t := network.Transfer{Day: p.day(), To: p.code(holder)}
	if p.IntN(2) == 0 {
		t.From = p.code(holder)
	} else {
		t.Codes = []string{p.code(held)}
	}
	if some := p.where(func(r network.Row) bool { return r.Table == table }); t.From != "" && len(some) > 0 {
		row := pick(p, some)
		t.From = cmp.Or(row.Member, row.Broker)
	}
	rows := p.where(func(r network.Row) bool {
		return r.Table == table && (cmp.Or(r.Member, r.Broker) == t.From && r.Period().End() > t.Day || slices.Contains(t.Codes, handoverOf(r, 0).held) && r.Period().Contains(t.Day))
	})
	p.refuseIf(len(rows) == 0, "nothing held")
	for _, row := range rows {
		switch {
		case cmp.Or(row.Member, row.Broker) == t.To:
		case table == network.Portfolios:
			p.givePortfolio(row, t.Day, t.To)
		default:
			p.handOver(row, t.Day, network.Link{BankUser: row.BankUser, Broker: t.To})
		}
	}
	return operation{name: "transfer", about: fmt.Sprint(table, t), work: func(ctx context.Context, e *network.Editor) error { return e.Transfer(ctx, table, t) }}
}

// teamOn returns the team in which a member holds something on a day: that of the day before, for as long as they are in it.
func (p *player) teamOn(member string, day calendar.Day, before string) string {
	if p.on(day)[saying{network.Memberships, network.Link{Member: member, Team: before}}] > 0 {
		return before
	}
	return p.firstTeam(member, day)
}

func (p *player) givePortfolio(row network.Row, since calendar.Day, member string) {
	before := ""
	for _, day := range daysOf(row.Fact, since) {
		if team := p.teamOn(member, day, before); team != before {
			link := network.Link{Broker: row.Broker, Member: member, Team: team}
			p.handOver(row, day, link)
			row.Link, row.From, before = link, day, team
		}
	}
}

func (p *player) heldFrom(member string, day calendar.Day) []network.Row {
	return p.where(func(r network.Row) bool {
		return r.Period().End() > day && slices.Contains([]string{r.Member, r.Subordinate, r.Superior}, member)
	})
}

func (p *player) move() operation {
	m := network.Move{Member: p.code(network.Members), Day: p.day(), To: p.code(network.Teams)}
	m.From = p.firstTeam(m.Member, m.Day)
	moved := false
	for _, row := range p.heldFrom(m.Member, m.Day) {
		link := row.Link
		team := &link.Team
		if link.Superior == m.Member {
			team = &link.SuperiorTeam
		}
		if *team == m.From {
			*team, moved = m.To, true
			p.handOver(row, m.Day, link)
		}
	}
	p.refuseIf(!moved || m.From == m.To, "nothing to move")
	return operation{name: "move", about: fmt.Sprint(m), work: func(ctx context.Context, e *network.Editor) error { return e.Move(ctx, m) }}
}

func (p *player) leave() operation {
	d := network.Departure{Member: p.code(network.Members), Day: p.day(), Successor: p.code(network.Members)}
	successor, held := d.Successor, p.heldFrom(d.Member, d.Day)
	if nearest := p.superiors(d.Member, d.Day); len(nearest) == 1 && p.IntN(2) == 0 {
		d.Successor, successor = "", nearest[0]
	}
	p.refuseIf(len(held) == 0 || successor == d.Member, "nothing to leave")
	isPromoted := slices.Contains(p.above(successor, d.Day), d.Member)
	for _, edge := range p.where(func(r network.Row) bool {
		return r.Subordinate == successor && r.Period().Contains(d.Day) && slices.Contains(p.above(r.Superior, d.Day), d.Member)
	}) {
		p.end(edge, d.Day)
	}
	for _, row := range held {
		switch {
		case row.Table == network.Portfolios:
			p.givePortfolio(row, d.Day, successor)
			continue
		case row.Superior == d.Member && row.Subordinate != successor:
			p.inherit(daysOf(row.Fact, d.Day), network.Link{Subordinate: row.Subordinate, Team: row.Team, Superior: successor})
		case row.Subordinate == d.Member && isPromoted && row.Superior != successor:
			p.inherit(daysOf(row.Fact, d.Day), network.Link{Subordinate: successor, Superior: row.Superior, SuperiorTeam: row.SuperiorTeam})
		}
		p.end(row, d.Day)
	}
	return operation{name: "leave", about: fmt.Sprint(d), work: func(ctx context.Context, e *network.Editor) error { return e.Leave(ctx, d) }}
}

// inherit says an edge on those of the days that lack it.
func (p *player) inherit(days []calendar.Day, edge network.Link) {
	link := edge
	for _, day := range days {
		if slices.Contains(p.superiors(edge.Subordinate, day), edge.Superior) {
			link = edge
			continue
		}
		link.Team, link.SuperiorTeam = cmp.Or(edge.Team, p.teamOn(edge.Subordinate, day, link.Team)), cmp.Or(edge.SuperiorTeam, p.teamOn(edge.Superior, day, link.SuperiorTeam))
		p.say(network.Hierarchies, link, []calendar.Day{day}, 1)
	}
}
