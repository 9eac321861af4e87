package web

import (
	"cmp"
	"slices"
	"strings"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/network"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/fault"
)

// entryField offers a kind's entries to choose from or, if they are too many, takes a code.
func (c *request) entryField(name string, label T, kind network.Kind, code *string) *kit.Field {
	const most = 200
	entries := first(c, network.Entries, c.where("kind", string(kind)), most+1)
	if len(entries) > most {
		return kit.Line(name, label, code).Hint("Its code or, for a member, their e-mail address.")
	}
	options := []kit.Option{{}}
	for _, e := range entries {
		options = append(options, kit.Option{Value: e.Code, Label: locale.List{e.Name, kit.If(e.Name != e.Code, spelt(kind, e.Code))}})
	}
	return kit.Select(name, label, code, options...)
}

// reorganising gives a form its work on the network.
func (c *request) reorganising(f form, work func(*network.Editor) error) (form, *[]network.Change) {
	changes := new([]network.Change)
	f.apart, f.done = true, T("Saved.")
	f.act = func() { *changes = must(network.Edit(c.ctx, c.db, c.actor, c.slug, false, work)) }
	return f, changes
}

// previewed is reorganising for work that is first shown, row by row.
func (c *request) previewed(f form, work func(*network.Editor) error) form {
	f, changes := c.reorganising(f, work)
	f.confirm = func(act func()) any {
		act()
		actions := terms{{"add", "Begins", ""}, {"change", "Changes", ""}, {"remove", "Is removed", ""}}
		var rows []network.Row
		for _, change := range *changes {
			c.promise(change.Action, change.Row.Fact)
			rows = append(rows, change.Row)
		}
		names := c.namer(rows)
		return kit.NewTable(*changes, []T{"Action", "Record", "Period"}, func(change network.Change) []any {
			what := of(actions, change.Action)
			if was := change.Was; was != nil && was.Link == change.Row.Link && was.Period().End() > change.Row.Period().End() {
				what = T("Ends")
			}
			return []any{what, names.sentence(change.Row), change.Row.Period()}
		}).Or(kit.Empty{Title: "Nothing changes"})
	}
	return f
}

func editEntry(c *request) form {
	kind, title, isNew := network.Kind(c.param("roster")), c.named(rosters, "roster"), c.param("listed") == ""
	var (
		entry network.Entry
		code  = kit.Line("code", "Code", &entry.Code).Hint("For files and the API. Empty to take it from the name.")
		name  = kit.Line("name", "Name", &entry.Name).Required()
		more  []*kit.Field
	)
	switch kind {
	case network.Members:
		stop(errNoPage)
	case network.Companies, network.Persons:
		code = kit.Line("code", "CPF or CNPJ", &entry.Code).Required()
	case network.BankUsers:
		name, more = name.Hint("The login. Its password is never kept here."), []*kit.Field{c.entryField("institution", "Institution", network.Institutions, &entry.Institution).Required()}
	case network.Accounts:
		more = []*kit.Field{c.entryField("company", "Company", network.Companies, &entry.Company).Required(), c.entryField("institution", "Institution", network.Institutions, &entry.Institution).Required()}
	default:
	}
	if !isNew {
		entry, code = c.entry(kind, c.param("listed")).Entry, nil
	}
	f, _ := c.reorganising(form{
		title: title, groups: kit.Fields(append([]*kit.Field{name, code}, more...)...), back: withQuery(c.url("/network/entries"), "kind", string(kind)),
		next: func() string { return c.entryLink(kind, kind.Tidy(entry.Code), nil).URL },
	}, func(e *network.Editor) error {
		entry.Code = cmp.Or(entry.Code, customers.CodeFrom(entry.Name))
		action, err := e.Put(c.ctx, kind, entry)
		if isNew && err == nil && action != "add" {
			return fault.New("code", "is already in use")
		}
		return err
	})
	return f
}

func dropEntry(c *request) form {
	entry := c.entry(network.Kind(c.param("roster")), c.param("listed"))
	f, _ := c.reorganising(form{
		title: T("Remove %s?").With(entry.Name), note: T("Only what no record and no sale names can be removed."), submit: "Remove", danger: true,
		back: withQuery(c.url("/network/entries"), "kind", string(entry.Kind)),
	}, func(e *network.Editor) error { return e.Drop(c.ctx, entry.Kind, entry.Code) })
	return f
}

func (c *request) record() network.Row {
	return brief(c, network.Rows, c.where("table", c.param("table"), "id", c.param("record")))
}

// timelineOf returns the page of the first entry that a row names.
func (c *request) timelineOf(row network.Row) string {
	refs := row.Refs()
	ref := refs[slices.IndexFunc(refs, func(ref network.Ref) bool { return ref.Field == row.Table.Fields()[0] })]
	return c.entryLink(ref.Kind, ref.Kind.Tidy(*ref.Code), nil).URL
}

func editRecord(c *request) form {
	title, row := c.named(networkTables, "table"), network.Row{Table: network.Table(c.param("table")), Fact: network.Fact{From: c.today}}
	if c.param("record") != "" {
		row = c.record()
	}
	reseller := slices.DeleteFunc(roles.options(), func(o kit.Option) bool { return !strings.HasPrefix(o.Value, "reseller_") })
	byName := map[string]*kit.Field{
		"profile": kit.Select("profile", "Role", &row.Profile, reseller...), "share_pct": kit.Percent("share_pct", "Share of the company", &row.Share), "code": kit.Line("code", "Code", &row.Code),
	}
	for _, ref := range row.Refs() {
		if row.Table.Has(ref.Field) {
			*ref.Code = cmp.Or(*ref.Code, c.query(ref.Field))
			byName[ref.Field] = c.entryField(ref.Field, of(linkFields, ref.Field).(T), ref.Kind, ref.Code)
		}
	}
	var fields []*kit.Field
	for _, name := range row.Table.Fields() {
		if fields = append(fields, byName[name]); row.Table.Requires(name) {
			byName[name].Required()
		} else {
			byName[name].Hint("Empty for the one that they joined first.")
		}
	}
	f, _ := c.reorganising(form{
		title: title, back: withQuery(c.url("/network/records"), "table", string(row.Table)), next: func() string { return c.timelineOf(row) },
		groups: []kit.Group{{Fields: fields}, {Fields: []*kit.Field{
			kit.Date("from", "From", &row.From).Required().Hint("It may be in the past or the future."), kit.LastDay("until", "Last day", &row.Until).Hint("Empty for no end."),
		}}},
	}, func(e *network.Editor) (err error) {
		if row.ID != 0 {
			return e.Change(c.ctx, row.Table, row.ID, row.Fact)
		}
		_, err = e.Add(c.ctx, row.Table, row.Fact)
		return err
	})
	return f
}

func removeRecord(c *request) form {
	row := c.record()
	return c.previewed(form{title: of(networkTables, row.Table), note: T("Removing makes it as if it had never held. To end it, give it a last day."), danger: true, back: c.timelineOf(row)},
		func(e *network.Editor) error { return e.Remove(c.ctx, row.Table, row.ID) })
}

// aboutEntry starts a form that goes back to an entry's timeline.
func (c *request) aboutEntry(title T, kind network.Kind, param string) (network.ListedEntry, form) {
	e := c.entry(kind, c.param(param))
	return e, form{title: title, note: e.Name, back: c.entryLink(kind, e.Code, nil).URL}
}

// transferForm offers what a holder has today or later, to be ticked.
func (c *request) transferForm(title T, table network.Table, kind network.Kind, param string) form {
	from, f := c.aboutEntry(title, kind, param)
	t := network.Transfer{Day: c.today, From: from.Code}
	var options []kit.Option
	rows := all(c, network.Rows, c.where("table", string(table), string(kind), from.Code, "since", c.today.String()))
	held, names := network.Brokers, c.namer(rows).names
	if table == network.Loans {
		held = network.BankUsers
	}
	for _, row := range rows {
		code := cmp.Or(row.BankUser, row.Broker)
		options = append(options, kit.Option{Value: code, Label: names.Of(held, code)})
	}
	slices.SortFunc(options, func(a, b kit.Option) int { return cmp.Compare(a.Value, b.Value) })
	var team *kit.Field
	if table == network.Portfolios {
		team = c.entryField("team", "Sales team", network.Teams, &t.Team).Hint("Empty for the one that they joined first.")
	}
	f.groups = kit.Fields(c.entryField("to", "New holder", kind, &t.To).Required(), team, kit.Date("on", "From", &t.Day).Required(),
		kit.Checks("codes", "Which ones", &t.Codes, slices.Compact(options)...).Hint("With none ticked, all of them go."))
	return c.previewed(f, func(e *network.Editor) error { return e.Transfer(c.ctx, table, t) })
}

func transferPortfolio(c *request) form {
	return c.transferForm("Transfer brokers", network.Portfolios, network.Members, "member")
}

func transferLoans(c *request) form {
	return c.transferForm("Transfer bank logins", network.Loans, network.Brokers, "broker")
}

func moveMember(c *request) form {
	member, f := c.aboutEntry("Move to another team", network.Members, "member")
	m := network.Move{Member: member.Code, Day: c.today}
	f.groups = kit.Fields(c.entryField("to", "New team", network.Teams, &m.To).Required(), kit.Date("on", "From", &m.Day).Required(),
		c.entryField("superior", "Superior", network.Members, &m.Superior).Hint("Empty to keep the one that they have."),
		c.entryField("from", "The team that they leave", network.Teams, &m.From).Hint("Empty for the one that they joined first."))
	return c.previewed(f, func(e *network.Editor) error { return e.Move(c.ctx, m) })
}

func recordDeparture(c *request) form {
	member, f := c.aboutEntry("Record their leaving", network.Members, "member")
	d := network.Departure{Member: member.Code, Day: c.today + 1}
	f.before, f.danger = kit.Paragraph{Text: T("Their teams and their access end. Their portfolio, their subordinates and their open proposals go to their successor.")}, true
	f.groups = kit.Fields(kit.LastDay("on", "Last day", &d.Day).Required(), c.entryField("successor", "Successor", network.Members, &d.Successor).Hint("Empty for their superior."))
	return c.previewed(f, func(e *network.Editor) error { return e.Leave(c.ctx, d) })
}
