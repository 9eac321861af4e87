package network

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tronco/internal/domain/network/store"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// transferTables has, for each table whose rows are transferred, the table of its links and the column of what passes.
var transferTables = map[Table][2]string{Portfolios: {"portfolio_transfers", "broker_id"}, Loans: {"bank_user_transfers", "bank_user_id"}}

// handOver makes a row say something else from a day on. A portfolio or a loan that is split in two gets its transfer.
func (e *Editor) handOver(ctx context.Context, row Row, day calendar.Day, link Link) error {
	if row.From >= day {
		was := row.Fact
		row.Link = link
		changed, err := e.write(ctx, "change", row, &was)
		if err != nil {
			return err
		}
		return e.follow(ctx, changed, link)
	}
	if err := e.end(ctx, row, day); err != nil {
		return err
	}
	target, err := e.Add(ctx, row.Table, Fact{link, day, row.Until})
	if err == nil {
		err = e.tie(ctx, row, target)
	}
	if err != nil {
		return err
	}
	return e.follow(ctx, target, link)
}

// follow keeps a row with those whose team the link left out, if they are to move to another while it holds.
func (e *Editor) follow(ctx context.Context, row Row, link Link) error {
	var days []calendar.Day
	for _, side := range []struct{ member, team, given string }{{cmp.Or(row.Subordinate, row.Member), row.Team, link.Team}, {row.Superior, row.SuperiorTeam, link.SuperiorTeam}} {
		if side.team == side.given {
			continue
		}
		found, err := store.New(e.tx).ChangesTeam(ctx, store.ChangesTeamParams{
			ResellerID: e.resellerID, TeamID: e.ids[named{Teams, side.team}], MemberID: e.ids[named{Members, side.member}], FirstDay: row.From, Until: row.Until,
		})
		if days = append(days, found...); err != nil {
			return err
		}
	}
	if days == nil {
		return nil
	}
	return e.handOver(ctx, row, slices.Min(days), link)
}

// tie records a transfer, in the tables that have them.
func (e *Editor) tie(ctx context.Context, row, target Row) error {
	tables, isTransferred := transferTables[row.Table]
	if !isTransferred {
		return nil
	}
	if err := e.passOn(ctx, row, target.ID); err != nil {
		return err
	}
	_, err := e.tx.Exec(ctx, fmt.Sprintf(`INSERT INTO network.%s (reseller_id, %s, transferred_on, source_id, target_id)
		SELECT reseller_id, %[2]s, valid_from, $2, id FROM network.%s WHERE reseller_id = $1 AND id = $3`, tables[0], tables[1], row.Table), e.resellerID, row.ID, target.ID)
	return err
}

// passOn gives a later transfer, out of a row, the row that now ends on its day as its source.
func (e *Editor) passOn(ctx context.Context, row Row, sourceID int32) error {
	_, err := e.tx.Exec(ctx, fmt.Sprintf(`UPDATE network.%s SET source_id = $3 WHERE reseller_id = $1 AND source_id = $2`, transferTables[row.Table][0]), e.resellerID, row.ID, sourceID)
	return err
}

func (e *Editor) undoTransfer(ctx context.Context, target Row) error {
	source, err := e.row(ctx, target.Table, target.SourceID)
	if err != nil {
		return err
	}
	if _, err := e.tx.Exec(ctx, fmt.Sprintf(`DELETE FROM network.%s WHERE reseller_id = $1 AND target_id = $2`, transferTables[target.Table][0]), e.resellerID, target.ID); err != nil {
		return err
	}
	if err := cmp.Or(e.passOn(ctx, target, source.ID), e.end(ctx, target, target.From)); err != nil {
		return err
	}
	return e.change(ctx, source, Fact{source.Link, source.From, target.Until})
}

// Transfer passes brokers from one portfolio to another, or bank users from one broker to another.
type Transfer struct {
	Day   calendar.Day `json:"on" doc:"The first day with the new holder."`
	From  string       `json:"from,omitzero" doc:"Whose they are. What they are to get later goes too. With no codes, all of theirs go."`
	Codes []string     `json:"codes,omitzero" maxItems:"10000" doc:"The brokers, or the bank users."`
	To    string       `json:"to" doc:"A member's e-mail address, or a broker's code."`
	Team  string       `json:"team,omitzero" doc:"The member's. By default, the one that they joined first."`
}

// Transfer takes Portfolios or Loans. What is with the new holder on that day already is left as it is.
func (e *Editor) Transfer(ctx context.Context, table Table, t Transfer) error {
	var faults fault.List
	fault.OneOf(&faults, "table", table, Portfolios, Loans)
	faults.Require(t.Day != 0, "on")
	faults.RequireText("to", t.To)
	faults.Require(t.From != "" || len(t.Codes) > 0, "from")
	if faults.Check(t.Team == "" || table == Portfolios, "team", "is not a field of %s", table); faults != nil {
		return faults
	}
	held, holder := Brokers, Members
	if table == Loans {
		held, holder = BankUsers, Brokers
	}
	t.From, t.To, t.Team = holder.Tidy(t.From), holder.Tidy(t.To), Teams.Tidy(t.Team)
	if _, err := e.id(ctx, "to", holder, t.To); err != nil {
		return err
	}
	rows, err := e.toTransfer(ctx, table, held, holder, t)
	for i := 0; i < len(rows) && err == nil; i++ {
		link := Link{Broker: rows[i].Broker, Member: t.To, Team: t.Team}
		if table == Loans {
			link = Link{BankUser: rows[i].BankUser, Broker: t.To}
		}
		if holderOf(rows[i]) != t.To || t.Team != "" && t.Team != rows[i].Team {
			err = e.handOver(ctx, rows[i], t.Day, link)
		}
	}
	return err
}

func holderOf(row Row) string { return cmp.Or(row.Member, row.Broker) }

func (e *Editor) toTransfer(ctx context.Context, table Table, held, holder Kind, t Transfer) (all []Row, err error) {
	if len(t.Codes) == 0 {
		if all, err = e.rows(ctx, 0, "table", string(table), string(holder), t.From, "since", t.Day.String()); len(all) == 0 {
			err = cmp.Or(err, fault.New("from", "%s holds nothing from %s on", t.From, t.Day))
		}
		return all, err
	}
	codes := make([]string, len(t.Codes))
	for i, code := range t.Codes {
		codes[i] = held.Tidy(code)
	}
	for _, code := range slices.Compact(slices.Sorted(slices.Values(codes))) {
		rows, err := e.rows(ctx, 0, "table", string(table), string(held), code, "since", t.Day.String())
		if theirs := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return holderOf(row) != t.From }); len(theirs) > 0 {
			all = append(all, theirs...)
			continue
		}
		if rows = slices.DeleteFunc(rows, func(row Row) bool { return row.From > t.Day }); len(rows) == 0 {
			return nil, cmp.Or(err, fault.New("codes", "nobody holds %s on %s", code, t.Day))
		}
		if t.From != "" {
			return nil, fault.New("codes", "%s is not with %s, because of %s", code, t.From, rows[0].named())
		}
		all = append(all, rows[0])
	}
	return all, nil
}
