package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tronco/internal/connector/erp"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/legacy"
	"tronco/internal/domain/tenancy"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/legacyimport"
)

func legacyRoutes() []route {
	return []route{
		page(carrier, "/legacy", legacyProjects, identity.ReadCarrier),
		edit(carrier, "/legacy/new", importProject, identity.ManageResellers),
		page(carrier, "/legacy/{project}", legacyRows, identity.ReadCarrier),
		edit(carrier, "/legacy/{project}/again", importProject, identity.ManageResellers),
	}
}

var (
	legacyOutcomes = terms{{"left_out", "Left out", ""}, {"kept", "Kept as set here", ""}, {"changed", "Updated", ""}, {"made", "Made", ""}, {"unchanged", "Unchanged", ""}}
	legacyStatuses = terms{legacyOutcomes[0], legacyOutcomes[1], {"imported", "Imported", ""}}
	legacyFields   = terms{
		{"billing_starts", "Billing starts", ""}, {"legal_name", "Legal name", ""}, {"trade_name", "Trade name", ""}, {"email", "E-mail", ""}, {"address", "Address", ""},
		{"suspended", "Suspended", ""}, {"due_day", "Due day", ""}, {"sip_domain", "SIP domain", ""}, {"customer", "Customer", ""}, {"subscription", "Subscription", ""},
		{"plan", "Plan", ""}, {"quantity", "Channels", ""}, {"blocked", "Blocked", ""}, {"accountcode", "SIP account", ""}, {"number", "Number", ""},
		{"from", "From", ""}, {"until", "Last day", ""}, {"state", "State", ""},
	}
)

func legacyProjects(c *request) kit.Page {
	start := c.button("Import a project", "/legacy/new")
	return kit.Page{
		Title: T("ERP import"), Note: T("Brings a project's customers, trunks, logins and numbers from the old ERP, which is only read."), Actions: kit.Buttons{start.Main()},
		Body: paged(c, kit.Filters{}, legacy.Projects, nil, layout[legacy.Project]{
			head:  []T{"Project", "Reseller", "Billing starts", "Last import", "Rows", "Left out"},
			empty: kit.Empty{Title: "No project has been imported", Note: "First add its reseller, with a contract and plans.", Action: start},
			row: func(p legacy.Project) []any {
				rows := c.link(T("Project %s").With(fmt.Sprint(p.ID)), "/legacy/%s", p.ID)
				return []any{rows, p.Reseller, p.BillingStarts, p.ReadOn, p.Rows, onlyIf(p.LeftOut > 0, asking(c.link(p.LeftOut, "/legacy/%s", p.ID), "status", string(legacy.LeftOut)))}
			},
		}),
	}
}

func (c *request) legacyProject() legacy.Project {
	return brief(c, legacy.Projects, given("project", c.param("project")))
}

func legacyNotes(notes []string) (said locale.List) {
	for _, note := range notes {
		said = append(said, locale.Refusal(note))
	}
	return said
}

func legacyRows(c *request) kit.Page {
	var status, id string
	p := c.legacyProject()
	filters := c.filters(kit.Select("status", "State", &status, legacyStatuses.orAll()...), kit.Line("legacy_id", "Id in the ERP", &id))
	return kit.Page{
		Title: T("Project %s").With(fmt.Sprint(p.ID)), Note: locale.List{p.Reseller, T("Last imported on %s").With(p.ReadOn)},
		Above: []kit.Link{c.button("ERP import", "/legacy")}, Actions: kit.Buttons{c.button("Import again", "/legacy/%s/again", p.ID).Main()},
		Body: paged(c, filters, legacy.Rows, given("reseller", p.Reseller, "status", status, "legacy_id", id), layout[legacy.ListedRow]{
			head: []T{"Table", "Id in the ERP", "Here", "State", "Why"}, export: "legacy-rows",
			row: func(r legacy.ListedRow) []any {
				state := kit.Badge{Label: of(legacyStatuses, r.Status), Tone: map[legacy.Status]kit.Tone{legacy.Imported: kit.Good, legacy.LeftOut: kit.Warning}[r.Status]}
				return []any{r.Table, r.ID, r.Record, state, legacyNotes(r.Notes)}
			},
		}),
	}
}

func textPairs(field, text string) map[string]string {
	pairs := map[string]string{}
	for name, value := range readPairs(field, text, func(value string) any { return value }) {
		pairs[name] = value.(string)
	}
	return pairs
}

func importProject(c *request) form {
	var (
		r         = legacyimport.Request{Settings: legacy.Settings{DSNEnv: legacyimport.DefaultDSNEnv}}
		report    *legacyimport.Report
		project   *int32
		resellers []kit.Option
		fields    []*kit.Field
	)
	f := form{
		title: T("Import a project"), submit: "Import", back: c.url("/legacy"), next: func() string { return c.url("/legacy/%s", r.Project) }, done: T("The project is imported."),
		note: T("You will see what becomes of each row before anything changes."),
	}
	if c.param("project") == "" {
		for _, reseller := range all(c, tenancy.ResellerList, nil) {
			resellers = append(resellers, kit.Option{Value: reseller.Slug, Label: reseller.LegalName})
		}
		fields = []*kit.Field{kit.Quantity("project", "Project", &project).Required().Hint("Its id in projetos_clientes."), kit.Select("reseller", "Reseller", &r.Reseller, resellers...).Required()}
	} else {
		p := c.legacyProject()
		r, project = legacyimport.Request{Reseller: p.Reseller, BillingStarts: p.BillingStarts, Settings: p.Settings}, &p.ID
		f.title, f.back = T("Import project %s again").With(fmt.Sprint(p.ID)), c.url("/legacy/%s", p.ID)
	}
	same := func(text string) string { return text }
	plans, columns := pairsText(r.Plans, same), pairsText(r.Columns, same)
	f.groups = []kit.Group{
		{Fields: append(fields,
			kit.Date("billing_starts", "Billing starts", &r.BillingStarts).Required().Hint("The first day that the ERP does not bill. Nothing before it is billed here."),
			kit.Line("dsn_env", "Environment variable with the DSN", &r.DSNEnv).Required().Hint("Its name, such as ERP_DSN. The password stays on the server."))},
		{Title: T("Plans"), Note: T("The ERP's plans are not copied. Each trunk gets one of the reseller's."), Fields: []*kit.Field{
			kit.Line("plan", "Code of the usual plan", &r.Plan), kit.Area("plans", "Plan for each ERP plan", &plans).Hint("One to a line, such as: 3 = flex"),
		}},
		{Title: T("Only if needed"), Fields: []*kit.Field{
			kit.Area("columns", "Columns with unusual names", &columns).Hint("One to a line, such as: projetos_tronco_numeros.trunk = tronco_id"),
			kit.Check("overwrite", "Take the ERP's values even where people have set others here", &r.Overwrite),
		}},
	}
	f.act = func() {
		r.Project, r.Plans, r.Columns = *project, textPairs("plans", plans), textPairs("columns", columns)
		report = must(legacyimport.Import(c.ctx, c.db, c.actor, erp.Read, r, c.now))
		c.applied.Calls, c.applied.changedBooks = report.Calls, true
	}
	f.confirm = func(act func()) any {
		act()
		for _, row := range report.Rows {
			c.promise(row.Key, row.Outcome, row.Changes)
		}
		return legacyReport(report)
	}
	return f
}

// mostPreviewed bounds a preview's rows of each outcome. The command and the API list them all.
const mostPreviewed = 500

func legacyReport(report *legacyimport.Report) []any {
	var (
		stats kit.Stats
		body  []any
	)
	for _, warning := range report.Warnings {
		body = append(body, kit.Notice{Tone: kit.Warning, Text: locale.Refusal(warning)})
	}
	for _, outcome := range legacyOutcomes {
		stats = append(stats, kit.Stat{Label: outcome.label, Value: report.Counts[legacyimport.Outcome(outcome.value)]})
		rows := slices.DeleteFunc(slices.Clone(report.Rows), func(r legacyimport.Row) bool {
			return string(r.Outcome) != outcome.value || r.Outcome == legacyimport.Unchanged && r.Notes == nil
		})
		body = append(body, kit.If(len(rows) > 0, kit.Card{
			Title: outcome.label, Note: kit.If(len(rows) > mostPreviewed, T("The first %s rows. The command line lists them all.").With(mostPreviewed)),
			Body: kit.NewTable(rows[:min(len(rows), mostPreviewed)], []T{"In the ERP", "What happens"}, legacyPreviewRow),
		}))
	}
	return append([]any{stats}, append(body, kit.Card{
		Title: T("Columns"), Note: T("Check that none of those not read marks a row as cancelled."),
		Body: kit.NewTable(report.Tables, []T{"Table", "Columns read", "Not read"}, func(t legacyimport.Reading) []any {
			return []any{t.Table, strings.Join(slices.Sorted(maps.Values(t.Columns)), ", "), strings.Join(t.Unread, ", ")}
		}),
	})...)
}

func legacyPreviewRow(r legacyimport.Row) []any {
	var changes locale.List
	for _, change := range r.Changes {
		changes = append(changes, describeChange(change))
	}
	what := kit.Noted{Value: legacyNotes(r.Notes), Note: changes}
	if r.Notes == nil {
		what = kit.Noted{Value: changes}
	}
	return []any{kit.Noted{Value: cmp.Or(r.Name, r.ID), Note: r.Table + " " + r.ID}, what}
}

func describeChange(change legacyimport.Change) any {
	spell := func(value string) any {
		switch day, err := calendar.ParseDay(value); {
		case value == "":
			return "—"
		case value == "true":
			return T("Yes")
		case err != nil:
			return value
		case change.Field == "until":
			return lastDay(day)
		default:
			return day
		}
	}
	if change.Was == "" {
		return T("%s: %s").With(of(legacyFields, change.Field), spell(change.Now))
	}
	return T("%s: from %s to %s").With(of(legacyFields, change.Field), spell(change.Was), spell(change.Now))
}
