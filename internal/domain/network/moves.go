package network

import (
	"cmp"
	"context"
	"slices"

	"tronco/internal/domain/network/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// heldFrom returns the rows that name a member on a day or after it.
func (e *Editor) heldFrom(ctx context.Context, member string, day calendar.Day) ([]Row, error) {
	var faults fault.List
	faults.RequireText("member", member)
	if faults.Require(day != 0, "on"); faults != nil {
		return nil, faults
	}
	if _, err := e.id(ctx, "member", Members, member); err != nil {
		return nil, err
	}
	return e.rows(ctx, 0, string(Members), member, "since", day.String())
}

// Move takes a member to another team, with their portfolio and their place in the hierarchy.
type Move struct {
	Member   string       `json:"member"`
	Day      calendar.Day `json:"on" doc:"The first day in the new team."`
	From     string       `json:"from,omitzero" doc:"By default, the team that they joined first."`
	To       string       `json:"to"`
	Superior string       `json:"superior,omitzero" doc:"Whom they report to there. By default, the same people as before."`
}

// Move makes one.
func (e *Editor) Move(ctx context.Context, m Move) error {
	m.Member, m.From, m.To = Members.Tidy(m.Member), Teams.Tidy(m.From), Teams.Tidy(m.To)
	rows, err := e.heldFrom(ctx, m.Member, m.Day)
	if err == nil && m.From == "" {
		m.From, err = e.teamOf(ctx, "member", m.Member, m.Day)
	}
	if err != nil {
		return err
	}
	if _, err := e.id(ctx, "to", Teams, m.To); err != nil || m.To == "" || m.To == m.From {
		return cmp.Or(err, fault.New("to", "must be another team"))
	}
	if m.Superior = Members.Tidy(m.Superior); m.Superior == m.Member {
		return fault.New("superior", "nobody reports to themselves")
	}
	var stays []calendar.Period
	for _, row := range rows {
		link := row.Link
		switch {
		case m.Superior != "" && link.Subordinate == m.Member && link.Team == m.From:
			if err := e.end(ctx, row, m.Day); err != nil {
				return err
			}
			continue
		case link.Team == m.From && cmp.Or(link.Member, link.Subordinate) == m.Member:
			link.Team = m.To
		case link.SuperiorTeam == m.From && link.Superior == m.Member:
			link.SuperiorTeam = m.To
		default:
			continue
		}
		if err := e.handOver(ctx, row, m.Day, link); err != nil {
			return err
		}
		if row.Table == Memberships {
			stays = append(stays, row.Period().Intersect(calendar.Period{From: m.Day}))
		}
	}
	if stays == nil {
		return fault.New("from", "%s holds nothing from %s on", m.Member, m.Day)
	}
	return e.reportAfter(ctx, m, stays)
}

// reportAfter gives one who has moved their new superior, if any, for their stays in the new team.
func (e *Editor) reportAfter(ctx context.Context, m Move, stays []calendar.Period) (err error) {
	for i := 0; i < len(stays) && m.Superior != "" && err == nil; i++ {
		err = e.report(ctx, Link{Subordinate: m.Member, Team: m.To, Superior: m.Superior}, stays[i])
	}
	return err
}

// Departure is a member's leaving.
type Departure struct {
	Member    string       `json:"member"`
	Day       calendar.Day `json:"on" doc:"The first day without them."`
	Successor string       `json:"successor,omitzero" doc:"Gets their portfolio, their subordinates and their open proposals. By default, their nearest superior."`
}

// Leave ends a member's teams, roles and broker's login, and gives what they held to their successor.
func (e *Editor) Leave(ctx context.Context, d Departure) error {
	d.Member, d.Successor = Members.Tidy(d.Member), Members.Tidy(d.Successor)
	rows, err := e.heldFrom(ctx, d.Member, d.Day)
	if len(rows) == 0 {
		return cmp.Or(err, fault.New("member", "%s holds nothing from %s on", d.Member, d.Day))
	}
	isPromoted, err := e.chooseSuccessor(ctx, &d, rows)
	for i := 0; i < len(rows) && err == nil; i++ {
		switch row := rows[i]; {
		case row.Table == Portfolios:
			err = e.handOver(ctx, row, d.Day, Link{Broker: row.Broker, Member: d.Successor})
		case row.Superior == d.Member:
			err = e.rewire(ctx, row, d.Day, Link{Subordinate: row.Subordinate, Team: row.Team, Superior: d.Successor})
		case row.Subordinate == d.Member && isPromoted:
			err = e.rewire(ctx, row, d.Day, Link{Subordinate: d.Successor, Superior: row.Superior, SuperiorTeam: row.SuperiorTeam})
		default:
			err = e.end(ctx, row, d.Day)
		}
	}
	return err
}

// chooseSuccessor reports whether they come from below the one who leaves. If so they take that place, and stop reporting to those in between.
func (e *Editor) chooseSuccessor(ctx context.Context, d *Departure, held []Row) (isPromoted bool, err error) {
	queries, member := store.New(e.tx), e.ids[named{Members, d.Member}]
	inherited := slices.IndexFunc(held, func(row Row) bool { return row.Table == Portfolios || row.Superior == d.Member })
	if d.Successor == "" {
		superiors, err := queries.Above(ctx, e.resellerID, member, d.Day)
		if len(superiors) == 0 {
			if err == nil && inherited >= 0 {
				err = fault.New("successor", "is required, since they have a portfolio or subordinates and report to nobody")
			}
			return false, err
		}
		d.Successor = superiors[0].Email
	}
	successor, err := e.id(ctx, "successor", Members, d.Successor)
	if err != nil || successor == member {
		return false, cmp.Or(err, fault.New("successor", "must be someone else"))
	}
	if inherited >= 0 {
		if _, err := e.teamOf(ctx, "successor", d.Successor, max(d.Day, held[inherited].From)); err != nil {
			return false, err
		}
	}
	if err := queries.SaveDeparture(ctx, e.resellerID, member, successor, d.Day); err != nil {
		return false, err
	}
	edges, err := e.rows(ctx, 0, "table", string(Hierarchies), string(Members), d.Successor, "on", d.Day.String())
	for i := 0; i < len(edges) && err == nil; i++ {
		if edge := edges[i]; edge.Superior == d.Member {
			isPromoted = true
		} else if edge.Subordinate == d.Successor {
			var isBetween bool
			if isBetween, err = e.reportsTo(ctx, edge.Superior, d.Member, d.Day); isBetween {
				isPromoted, err = true, e.end(ctx, edge, d.Day)
			}
		}
	}
	return isPromoted, err
}

func (e *Editor) reportsTo(ctx context.Context, member, superior string, day calendar.Day) (bool, error) {
	id, err := e.id(ctx, "member", Members, member)
	if err != nil {
		return false, err
	}
	above, err := store.New(e.tx).Above(ctx, e.resellerID, id, day)
	return slices.ContainsFunc(above, func(row store.AboveRow) bool { return row.Email == superior }), err
}

// rewire ends an edge, and has another say the link for the rest of its days.
func (e *Editor) rewire(ctx context.Context, edge Row, day calendar.Day, link Link) error {
	if err := e.end(ctx, edge, day); err != nil || link.Subordinate == link.Superior {
		return err
	}
	return e.report(ctx, link, calendar.Period{From: max(day, edge.From), Until: edge.Until})
}

// report adds an edge for those of some days on which the two have none.
func (e *Editor) report(ctx context.Context, link Link, rest calendar.Period) error {
	add := func(until calendar.Day) error {
		edge, err := e.Add(ctx, Hierarchies, Fact{link, rest.From, until})
		if err != nil {
			return err
		}
		return e.follow(ctx, edge, link)
	}
	others, err := e.rows(ctx, 0, "table", string(Hierarchies), string(Members), link.Subordinate, "since", rest.From.String())
	if err != nil {
		return err
	}
	slices.SortFunc(others, func(a, b Row) int { return cmp.Compare(a.From, b.From) })
	for _, other := range others {
		if other.Superior != link.Superior || !other.Period().Overlaps(rest) {
			continue
		}
		if rest.From < other.From {
			if err := add(other.From); err != nil {
				return err
			}
		}
		if rest.From = other.Period().End(); rest.Empty() {
			return nil
		}
	}
	return add(rest.Until)
}

// Succession is a departure whose day has come.
type Succession struct{ ResellerID, MemberID, SuccessorID int32 }

// TakeSuccessions returns them once, the earliest first.
func TakeSuccessions(ctx context.Context, tx *database.DB, today calendar.Day) ([]Succession, error) {
	rows, err := store.New(tx).TakeDepartures(ctx, today)
	all := make([]Succession, len(rows))
	for i, row := range rows {
		all[i] = Succession(row)
	}
	return all, err
}
