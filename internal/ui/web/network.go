package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/network"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/taxid"
)

var (
	rosters = terms{
		{"members", "Members", ""}, {"teams", "Teams", ""}, {"brokers", "Brokers", ""}, {"companies", "Companies", ""}, {"persons", "Owners of companies", ""},
		{"institutions", "Financial institutions", ""}, {"accounts", "Accounts at institutions", ""}, {"bank_users", "Bank logins", ""},
	}
	networkTables = terms{
		{"membership_teams", "Member in a team", ""}, {"team_hierarchies", "Who reports to whom", ""}, {"membership_portfolios", "Broker in a portfolio", ""},
		{"membership_access_profiles", "Access profile", ""}, {"membership_brokers", "A broker's login", ""}, {"tenant_broker_accounts", "A broker's account with us", ""},
		{"broker_affiliations", "A broker's company", ""}, {"company_ownerships", "Share of a company", ""}, {"broker_store_codes", "A broker's code at an institution", ""},
		{"team_financial_institution_accounts", "Account that a team serves", ""}, {"bank_user_assignments", "Bank login that is lent", ""},
	}
	linkFields = terms{
		{"member", "Member", ""}, {"subordinate", "Subordinate", ""}, {"team", "Sales team", ""}, {"superior", "Superior", ""}, {"superior_team", "The superior's team", ""},
		{"broker", "Broker", ""}, {"company", "Company", ""}, {"person", "Owner of the company", ""}, {"institution", "Institution", ""}, {"account", "Account at the institution", ""},
		{"bank_user", "Bank login", ""}, {"profile", "Role", ""}, {"share_pct", "Share of the company", ""}, {"code", "Code", ""},
	}
)

func networkRoutes() []route {
	const entries, records, read, write = "/network/entries/{roster}", "/network/records/{table}", identity.ReadProposals, identity.ManageNetwork
	return []route{
		page(selling, "/network", orgChart, read),
		page(selling, "/network/entries", entryList, read),
		page(selling, entries+"/{listed}", entryTimeline, read),
		edit(selling, "/network/new-entry/{roster}", editEntry, write),
		edit(selling, entries+"/{listed}/edit", editEntry, write),
		edit(selling, entries+"/{listed}/remove", dropEntry, write),
		page(selling, "/network/records", recordList, read),
		edit(selling, "/network/new-record/{table}", editRecord, write),
		edit(selling, records+"/{record}", editRecord, write),
		edit(selling, records+"/{record}/remove", removeRecord, write),
		edit(selling, "/network/portfolios/{member}", transferPortfolio, write),
		edit(selling, "/network/loans/{broker}", transferLoans, write),
		edit(selling, "/network/move/{member}", moveMember, write),
		edit(selling, "/network/leave/{member}", recordDeparture, write),
	}
}

func (c *request) networkPage(action kit.Link, body ...any) kit.Page {
	return kit.Page{
		Title: T("Sales network"), Actions: kit.Buttons{action.Main()}, Body: body,
		Tabs: []kit.Link{c.tab("Chart", "/network"), c.tab("Directory", "/network/entries"), c.tab("Dated records", "/network/records")},
	}
}

// spelt returns an entry's code as people write it.
func spelt(kind network.Kind, code string) any {
	if kind == network.Companies || kind == network.Persons {
		return taxid.ID(code)
	}
	return code
}

func (c *request) entryLink(kind network.Kind, code string, label any) kit.Link {
	return c.link(label, "/network/entries/%s/%s", kind, code)
}

func orgChart(c *request) kit.Page {
	q := network.ChartQuery{Day: c.today}
	filters := c.filters(kit.Date("on", "Date", &q.Day).Required(), kit.Hidden("top", &q.Top))
	q.Day = cmp.Or(q.Day, c.today)
	if after, err := strconv.ParseInt(c.query("after"), 10, 32); err == nil {
		q.After = int32(after)
	}
	chart, err := network.ChartOf(c.ctx, c.db, c.actor, c.slug, q)
	check(missing(err))
	from := func(label any, pairs ...string) kit.Link {
		return asking(c.link(label, "/network"), append(pairs, "on", q.Day.String())...)
	}
	var grow func([]*network.Position) kit.Tree
	grow = func(positions []*network.Position) (tree kit.Tree) {
		for _, p := range positions {
			tree = append(tree, kit.Branch{
				Label: c.entryLink(network.Members, p.Email, p.Name), Below: grow(p.Below),
				Note: locale.List{strings.Join(p.Teams, ", "), kit.If(p.Brokers > 0, locale.Count(p.Brokers, "%s broker", "%s brokers"))},
				More: onlyIf(len(p.Below) < p.Reports, from(locale.Count(p.Reports, "%s subordinate", "%s subordinates"), "top", p.Email)),
			})
		}
		return tree
	}
	above := kit.Buttons{onlyIf(q.Top != "" || q.After != 0, from(T("From the top")))}
	for _, superior := range slices.Backward(chart.Above) {
		above = append(above, from(superior.Name, "top", superior.Email))
	}
	var shown any = grow(chart.Tops)
	if len(chart.Tops) == 0 {
		shown = kit.Empty{Title: "Nobody is in a team on this day", Note: "Make a team, and put your sellers in it.", Action: c.button("New team", "/network/new-entry/teams")}
	}
	return c.networkPage(c.button("Put a member in a team", "/network/new-record/membership_teams"),
		filters, above, shown, kit.Buttons{onlyIf(chart.Next != 0, from(T("Next"), "after", strconv.Itoa(int(chart.Next))))})
}

func entryList(c *request) kit.Page {
	var text string
	kind := network.Members
	filters := c.filters(kit.Select("kind", "Show", &kind, rosters.options()...).Required(), searchFilter(&text))
	kind, filters.Keep = cmp.Or(kind, network.Members), true
	add := c.button("Add", "/network/new-entry/%s", kind)
	if kind == network.Members {
		add = c.button("Invite someone", "/users/new")
	}
	return c.networkPage(add, paged(c, filters, network.Entries, c.where("kind", string(kind), "q", text), layout[network.ListedEntry]{
		head: []T{"Name", "Code", "Company", "Institution"}, empty: kit.Empty{Title: "Nothing here yet", Action: add}, export: string(kind),
		row: func(e network.ListedEntry) []any {
			return []any{c.entryLink(kind, e.Code, e.Name), spelt(kind, e.Code), kit.If(e.Company != "", taxid.ID(e.Company)), kit.If(e.Institution != "", e.Institution)}
		},
	}))
}

func (c *request) entry(kind network.Kind, code string) network.ListedEntry {
	return brief(c, network.Entries, c.where("kind", string(kind), "code", kind.Tidy(code)))
}

func (c *request) recordActions(row network.Row) kit.Buttons {
	remove := c.button("Remove", "/network/records/%s/%s/remove", row.Table, row.ID).Posting()
	if row.SourceID != 0 {
		remove.Label = T("Undo the transfer")
	}
	return kit.Buttons{c.button("Edit", "/network/records/%s/%s", row.Table, row.ID), remove}
}

// entryTimeline has all that has been, is and will be true of one entry.
func entryTimeline(c *request) kit.Page {
	const most = 200
	e := c.entry(network.Kind(c.param("roster")), c.param("listed"))
	isMember := e.Kind == network.Members
	page := kit.Page{
		Title: e.Name, Note: locale.List{of(rosters, e.Kind), spelt(e.Kind, e.Code)}, Above: []kit.Link{c.button("Sales network", "/network")},
		Actions: kit.Buttons{
			onlyIf(isMember, asking(c.button("See in the chart", "/network"), "top", e.Code)), onlyIf(isMember, c.button("Transfer brokers", "/network/portfolios/%s", e.Code)),
			onlyIf(isMember, c.button("Move to another team", "/network/move/%s", e.Code)), onlyIf(isMember, c.button("Record their leaving", "/network/leave/%s", e.Code)),
			onlyIf(e.Kind == network.Brokers, c.button("Transfer bank logins", "/network/loans/%s", e.Code)),
			onlyIf(!isMember, c.button("Edit", "/network/entries/%s/%s/edit", e.Kind, e.Code)), onlyIf(!isMember, c.button("Remove", "/network/entries/%s/%s/remove", e.Kind, e.Code)),
		},
	}
	rows := first(c, network.Rows, c.where(string(e.Kind), e.Code), most+1)
	if len(rows) > most {
		page.Body = []any{kit.Notice{Text: T("Only some of its records fit here."), Action: asking(c.button("See all", "/network/records"), "kind", string(e.Kind), "about", e.Code)}}
	}
	slices.SortStableFunc(rows, func(a, b network.Row) int { return cmp.Compare(a.From, b.From) })
	names := c.namer(rows)
	history := kit.History{Today: c.today, Empty: kit.Empty{Title: "Nothing here yet"}}
	for _, row := range rows {
		history.Entries = append(history.Entries, kit.Dated{Period: row.Period(), What: names.timelineLine(row, e), Actions: c.recordActions(row)})
	}
	var add kit.Buttons
	for _, table := range network.Tables {
		refs := new(network.Link).Refs()
		if at := slices.IndexFunc(refs, func(ref network.Ref) bool { return ref.Kind == e.Kind && table.Requires(ref.Field) }); at >= 0 {
			add = append(add, asking(c.link(of(networkTables, table), "/network/new-record/%s", table), refs[at].Field, e.Code))
		}
	}
	page.Body = append(page.Body, kit.Card{Title: T("Timeline"), Body: history}, kit.If(c.actor.Can(identity.ManageNetwork), kit.Card{Title: T("Add a record"), Body: add}))
	return page
}

// namer words some rows with their entries' names.
type namer struct {
	*request
	names network.Names
}

func (c *request) namer(rows []network.Row) namer {
	return namer{c, must(network.NamesIn(c.ctx, c.db, c.actor, c.resellerID(), rows))}
}

// sentence says a row with names for its codes.
func (c namer) sentence(row network.Row) locale.Refusal {
	for _, ref := range row.Refs() {
		*ref.Code = c.names.Of(ref.Kind, *ref.Code)
	}
	row.Profile = c.language.Say(of(roles, row.Profile))
	return locale.Refusal(row.Says())
}

// rowCells returns some of a row's fields. An export keeps the codes, which files and the API go by.
func (c namer) rowCells(row network.Row, fields []string) (cells []any) {
	values := map[string]any{"profile": of(roles, row.Profile), "share_pct": row.Share, "code": kit.Code(row.Code)}
	for _, ref := range row.Refs() {
		label := spelt(ref.Kind, *ref.Code)
		if c.exporting() == "" {
			label = c.names.Of(ref.Kind, *ref.Code)
		}
		values[ref.Field] = onlyIf(c.actor.Can(identity.ReadNetwork) || ref.Kind == network.Brokers, c.entryLink(ref.Kind, *ref.Code, label))
	}
	for _, field := range fields {
		cells = append(cells, values[field])
	}
	return cells
}

// timelineLine says a row on one line, with a link to each other entry that it names.
func (c namer) timelineLine(row network.Row, e network.ListedEntry) []any {
	title, fields := of(networkTables, row.Table), slices.Clone(row.Table.Fields())
	switch {
	case row.Superior == e.Code:
		title, fields = T("Manages"), []string{"subordinate"}
	case row.Subordinate == e.Code:
		title, fields = T("Reports to"), []string{"superior"}
	case row.Table == network.Hierarchies:
		fields = []string{"subordinate", "superior"}
	}
	for _, ref := range row.Refs() {
		if ref.Kind == e.Kind && *ref.Code == e.Code {
			fields = slices.DeleteFunc(fields, func(field string) bool { return field == ref.Field })
		}
	}
	line := []any{title}
	for i, cell := range c.rowCells(row, fields) {
		between := " · "
		if i == 0 {
			between = ": "
		} else if fields[i] == "superior" {
			between = " → "
		}
		line = append(line, between, cell)
	}
	return line
}

func recordList(c *request) kit.Page {
	var (
		table       = network.Memberships
		day         calendar.Day
		kind, about string
	)
	filters := c.filters(kit.Select("table", "Show", &table, networkTables.options()...).Required(), kit.Date("on", "Date", &day), kit.Hidden("kind", &kind), kit.Hidden("about", &about))
	table, filters.Keep = cmp.Or(table, network.Memberships), true
	where := c.where("table", string(table))
	if day != 0 {
		where["on"] = day.String()
	}
	if about != "" && slices.ContainsFunc(rosters, func(t term) bool { return t.value == kind }) {
		where[kind] = about
	}
	var head []T
	for _, field := range table.Fields() {
		head = append(head, of(linkFields, field).(T))
	}
	add, names := c.button("Add", "/network/new-record/%s", table), namer{request: c}
	return c.networkPage(add, paged(c, filters, network.Rows, where, layout[network.Row]{
		head: append(head, "From", "Last day", ""), empty: kit.Empty{Title: "Nothing here yet", Action: add}, export: string(table),
		prepare: func(rows []network.Row) { names = c.namer(rows) },
		row: func(row network.Row) []any {
			row.Table = table // an export takes its columns from an empty row
			return append(names.rowCells(row, table.Fields()), row.From, max(0, row.Until-1), kit.If(c.exporting() == "", c.recordActions(row)))
		},
	}))
}
