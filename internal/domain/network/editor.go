package network

import (
	"cmp"
	"context"
	"fmt"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/network/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Change is a row that an edit added, changed or removed.
type Change struct {
	Action string `json:"action" enum:"add,change,remove"`
	Row    Row    `json:"row"`
	Was    *Fact  `json:"was,omitzero" doc:"Of a row that was changed."`
}

// Editor changes one reseller's network. The rules that span rows are checked when its work ends, so its steps may come in any order.
type Editor struct {
	tx         *database.DB
	actor      identity.Actor
	slug       string
	resellerID int32
	ids        map[named]int32
	changes    []Change
	// shrunk has the members of the memberships that were changed or removed.
	shrunk []int32
}

// Edit is the frame of every change. It waits only for the same reseller's other edits, and never for the books.
func Edit(ctx context.Context, db *database.DB, actor identity.Actor, slug string, dryRun bool, work func(*Editor) error) ([]Change, error) {
	e := &Editor{actor: actor, slug: slug, ids: map[named]int32{}, changes: []Change{}}
	err := actor.Do(ctx, db, identity.ManageNetwork, nil, func(tx *database.DB) (err error) {
		if e.resellerID, err = tenancy.ResellerID(ctx, tx, slug); err != nil {
			return err
		}
		e.tx = tx
		run := func() error {
			return tx.Deferring(ctx, func() error {
				if err := store.New(tx).TakeTurn(ctx, e.resellerID); err != nil {
					return err
				}
				if err := work(e); err != nil {
					return err
				}
				return e.check(ctx)
			})
		}
		if dryRun {
			return tx.Rehearse(ctx, run)
		}
		return run()
	})
	return e.changes, err
}

// rows returns some of the reseller's rows, or with zero for most, all that the filters pick.
func (e *Editor) rows(ctx context.Context, most int, filters ...string) ([]Row, error) {
	where, reader := map[string]string{"reseller": e.slug}, e.actor
	for i := 0; i < len(filters); i += 2 {
		where[filters[i]] = filters[i+1]
	}
	reader.Permissions = []identity.Permission{identity.ReadProposals, identity.ReadNetwork}
	if most == 0 {
		return Rows.All(ctx, e.tx, reader, where)
	}
	page, err := Rows.Page(ctx, e.tx, reader, listing.Request{Filters: where, Limit: most})
	return page.Items, err
}

// All returns a table's rows.
func (e *Editor) All(ctx context.Context, table Table) ([]Row, error) {
	return e.rows(ctx, 0, "table", string(table))
}

func (e *Editor) row(ctx context.Context, table Table, id int32) (Row, error) {
	rows, err := e.rows(ctx, 1, "table", string(table), "id", fmt.Sprint(id))
	if len(rows) == 0 {
		return Row{}, cmp.Or(err, fault.NotFound.New("there is no such record"))
	}
	return rows[0], nil
}

// Add stores a fact.
func (e *Editor) Add(ctx context.Context, table Table, fact Fact) (Row, error) {
	return e.write(ctx, "add", Row{Reseller: e.slug, Table: table, Fact: fact}, nil)
}

// Change replaces what a row says, or its days.
func (e *Editor) Change(ctx context.Context, table Table, id int32, fact Fact) error {
	row, err := e.row(ctx, table, id)
	if err != nil {
		return err
	}
	fact.Link = fact.Tidy()
	moves := fact.Broker != row.Broker && row.Table == Portfolios || fact.BankUser != row.BankUser
	if err := e.keepsTransfers(ctx, row, moves || fact.From != row.From, moves || fact.Until != row.Until); err != nil {
		return err
	}
	return e.change(ctx, row, fact)
}

func (e *Editor) change(ctx context.Context, row Row, fact Fact) error {
	was := row.Fact
	row.Fact = fact
	_, err := e.write(ctx, "change", row, &was)
	return err
}

// Remove takes a row away, as if it had never held. One that a transfer opened takes the transfer with it, and its source goes on.
func (e *Editor) Remove(ctx context.Context, table Table, id int32) error {
	row, err := e.row(ctx, table, id)
	if err != nil {
		return err
	}
	if row.SourceID != 0 {
		return e.undoTransfer(ctx, row)
	}
	if err := e.keepsTransfers(ctx, row, false, true); err != nil {
		return err
	}
	return e.end(ctx, row, row.From)
}

// end makes a day the first on which a row no longer holds.
func (e *Editor) end(ctx context.Context, row Row, day calendar.Day) error {
	if row.From < day {
		return e.change(ctx, row, Fact{row.Link, row.From, day})
	}
	_, err := e.write(ctx, "remove", row, nil)
	return err
}

func (e *Editor) write(ctx context.Context, action string, row Row, was *Fact) (Row, error) {
	stored, err := e.columnsOf(ctx, &row)
	if err != nil {
		return row, err
	}
	if action != "add" {
		before := cmp.Or(was, &row.Fact)
		if err := e.release(ctx, row.Table, before.Link); err != nil {
			return row, err
		}
	}
	if row.Table == Profiles && action != "remove" {
		if err := e.mayDateRole(ctx, stored.Member, row.Profile); err != nil {
			return row, err
		}
	}
	rows := []dated.Row[columns]{{ID: row.ID, Period: row.Period(), Value: stored}}
	edit := map[string]dated.Edit[columns]{"add": {Add: rows}, "change": {Change: rows}, "remove": {Remove: rows}}[action]
	if err := dated.Table[columns]("network."+row.Table).Write(ctx, e.tx, edit); err != nil {
		return row, err
	}
	if row.ID = rows[0].ID; was == nil || *was != row.Fact {
		e.changes = append(e.changes, Change{action, row, was})
	}
	return row, nil
}

// release comes before a row stops saying what it said.
func (e *Editor) release(ctx context.Context, table Table, link Link) error {
	member, err := e.id(ctx, "member", Members, link.Member)
	if table == Memberships {
		e.shrunk = append(e.shrunk, member)
	}
	if err != nil || table != Profiles {
		return err
	}
	return e.mayDateRole(ctx, member, link.Profile)
}

func (e *Editor) mayDateRole(ctx context.Context, member int32, role string) error {
	user, err := store.New(e.tx).UserID(ctx, e.resellerID, member)
	if err != nil {
		return err
	}
	return identity.MayDateRole(ctx, e.tx, e.actor, user, role)
}

// columnsOf checks a row, fills in the teams that it leaves out, and finds what it names.
func (e *Editor) columnsOf(ctx context.Context, row *Row) (c columns, err error) {
	row.Link = row.Tidy()
	if faults := row.Table.check(row.Fact); faults != nil {
		return c, faults
	}
	if row.Team == "" && row.Table.Has("team") {
		row.Team, err = e.teamOf(ctx, map[Table]string{Hierarchies: "subordinate", Portfolios: "member"}[row.Table], cmp.Or(row.Subordinate, row.Member), row.From)
	}
	if err == nil && row.SuperiorTeam == "" && row.Table == Hierarchies {
		row.SuperiorTeam, err = e.teamOf(ctx, "superior", row.Superior, row.From)
	}
	c = columns{ResellerID: e.resellerID, Values: row.Values}
	for _, ref := range row.refs(&c) {
		if err == nil {
			*ref.id, err = e.id(ctx, ref.Field, ref.Kind, *ref.Code)
		}
	}
	return c, err
}

func (e *Editor) teamOf(ctx context.Context, field, email string, day calendar.Day) (string, error) {
	member, err := e.id(ctx, field, Members, email)
	if err != nil {
		return "", err
	}
	teams, err := store.New(e.tx).TeamOf(ctx, e.resellerID, member, day)
	if len(teams) == 0 {
		return "", cmp.Or(err, fault.New(field, "%s is in no team on %s", email, day))
	}
	return teams[0], nil
}
