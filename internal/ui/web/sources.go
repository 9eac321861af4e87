package web

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/apply"
)

func (c *request) sources() []rating.Source { return must(rating.AllSources(c.ctx, c.db, c.actor)) }

func (c *request) source() rating.Source {
	sources := c.sources()
	at := slices.IndexFunc(sources, func(s rating.Source) bool { return s.Name == c.param("source") })
	if at < 0 {
		stop(errNoPage)
	}
	return sources[at]
}

func sourceList(c *request) kit.Page {
	add, failed := c.button("New source", "/new-source"), first(c, rating.FileList, given("failed", "true"), pageSize)
	return kit.Page{Title: T("Sources"), Note: T("Each switch that sends calls, and how its records are read."), Actions: kit.Buttons{add.Main()}, Body: []any{
		kit.NewTable(c.sources(), []T{"Source", "Format", "Time zone", "Watched folder", "Table", ""}, func(s rating.Source) []any {
			return []any{
				c.link(s.Name, "/sources/%s", s.Name), of(formats, s.Format), s.TimeZone, kit.If(s.Watch != "", kit.Code(s.Watch)), kit.If(s.IsPulled(), kit.Code(s.Database.Table)),
				kit.Buttons{c.button("New token", "/sources/%s/token", s.Name)},
			}
		}).Or(kit.Empty{Title: "No sources yet", Note: "Add your switch, and then upload its calls or let it send them.", Action: add}),
		c.pullsCard(""),
		kit.If(len(failed) > 0, kit.Card{Title: T("Watched files that could not be read"), Body: kit.NewTable(failed, []T{"File", "Source", "Cause"}, func(f rating.ListedFile) []any {
			return []any{f.Name, f.Source, locale.Refusal(f.Failure)}
		})}),
	}}
}

// pullsCard shows where the pulling of a source stands, or of every one.
func (c *request) pullsCard(source string) any {
	pulls := all(c, rating.PullList, given("source", source))
	return kit.If(len(pulls) > 0, kit.Card{Title: T("Pulled every minute"), Body: kit.NewTable(pulls, []T{"Source", "Last pulled", "Last id", "State", ""}, func(p rating.ListedPull) []any {
		var state any = kit.Badge{Label: T("Up to date"), Tone: kit.Good}
		switch {
		case p.Failure != "":
			state = kit.Noted{Value: kit.Badge{Label: T("Failed"), Tone: kit.Bad}, Note: locale.Refusal(p.Failure)}
		case p.SucceededAt == nil:
			state = kit.Badge{Label: T("Not pulled yet")}
		case c.now.Sub(*p.SucceededAt) > latePull:
			state = kit.Badge{Label: T("Behind"), Tone: kit.Warning}
		}
		var restarted any
		if p.RestartedAt != nil {
			restarted = T("Read again from the start on %s").With(*p.RestartedAt)
		}
		return []any{p.Source, p.SucceededAt, kit.Noted{Value: kit.Code(fmt.Sprint(p.LastID)), Note: restarted}, state, kit.Buttons{c.button("Pull now", "/sources/%s/pull", p.Source)}}
	})})
}

const latePull = 10 * time.Minute

func pullSource(c *request) form {
	r := rating.PullRequest{Source: c.source().Name}
	day := kit.Date("day", "Day to pull again", &r.Day).Hint("Optional. All of that day's calls are read again, and the day is then reconciled.")
	c.filters(day)
	return form{
		title: T("Pull the calls of %s").With(r.Source), submit: "Pull now", back: c.url("/sources"), done: T("The pull starts in a moment."),
		note:   T("A call that is already stored is not billed again."),
		groups: kit.Fields(day), act: func() { check(rating.QueuePull(c.ctx, c.db, c.actor, r)) },
	}
}

// pairsText and readPairs go between a map and lines of name = value.
func pairsText[V any](pairs map[string]V, spell func(V) string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		lines = append(lines, name+" = "+spell(pairs[name]))
	}
	return strings.Join(lines, "\n")
}

func readPairs(field, text string, read func(string) any) entry {
	pairs := entry{}
	for line := range strings.Lines(text) {
		name, value, found := strings.Cut(line, "=")
		if found {
			pairs[strings.TrimSpace(name)] = read(strings.TrimSpace(value))
		} else if strings.TrimSpace(line) != "" {
			stop(fault.New(field, "each line must be a name, = and a value"))
		}
	}
	return pairs
}

func columnFields(k *rating.Columns) (fields []*kit.Field) {
	for _, column := range []struct {
		key   string
		label T
		into  *string
	}{
		{"id", "The call's id", &k.ID}, {"accountcode", "SIP account", &k.Account}, {"started_at", "Start time", &k.StartedAt}, {"seconds", "Talk time", &k.Seconds},
		{"number", "Number called", &k.Number}, {"channel", "Channel", &k.Channel}, {"service_type", "Service type", &k.ServiceType},
		{"duration_block", "The switch's billed time", &k.DurationBlock}, {"rate", "The switch's rate", &k.Rate}, {"price", "The switch's price", &k.Price}, {"src_ip", "Source address", &k.SourceIP},
	} {
		fields = append(fields, kit.Line("columns."+column.key, column.label, column.into).When("format", string(rating.CSV)))
	}
	return fields
}

func editSource(c *request) form {
	s, isNew := rating.Source{Format: rating.SipPulse, TimeZone: "America/Sao_Paulo"}, c.param("source") == ""
	f, name := form{title: T("New source"), back: c.url("/sources"), done: T("Saved.")}, kit.Line("name", "Name", &s.Name).Required()
	if !isNew {
		s = c.source()
		f.title, f.before, name = s.Name, c.pullsCard(s.Name), nil
		f.confirm = c.repriced(func() any { return T("Calls of %s will be read this way.").With(s.Name) })
	}
	serviceTypes := pairsText(s.ServiceTypes, func(to tariff.Destination) string { return to.String() })
	billableIf := pairsText(s.Columns.BillableIf, func(values []string) string { return strings.Join(values, ", ") })
	orders := terms{{"", "As the file shows", ""}, {"day_first", "Day first", ""}, {"month_first", "Month first", ""}}
	f.groups = []kit.Group{
		{Fields: []*kit.Field{
			name, kit.Select("format", "Format", &s.Format, formats.options()...).Required(),
			kit.Line("time_zone", "Time zone", &s.TimeZone).Required().Hint("Of the switch's clock, such as America/Sao_Paulo or UTC."), kit.Select("date_order", "Dates", &s.DateOrder, orders.options()...),
			kit.Line("watch", "Watched folder", &s.Watch).Hint("Optional. A folder on the server whose files are imported by themselves."),
			kit.Line("call_id_column", "Call-ID column", &s.CallIDColumn).Hint("Needed if the switch also authorises calls through the API."),
		}},
		{Title: T("The switch's database"), Note: T("Optional. Calls are pulled from this MySQL table every minute. Nothing is written to it."), Fields: []*kit.Field{
			kit.Line("database.dsn_env", "Environment variable with the DSN", &s.Database.DSNEnv).Hint("Its name, such as SIPPULSE_DSN. The password stays on the server."),
			kit.Line("database.table", "Table or view", &s.Database.Table).Hint("Such as cdrs_report or vi_cdrs."),
		}},
		{Title: T("Columns"), Note: T("Each one's name in the header, or its position from 1."), Fields: columnFields(&s.Columns)},
		{Title: T("Whose call it is"), Note: T("Only if the format's own account code will not do. Fill in at most one."), Fields: []*kit.Field{
			kit.Line("account.column", "Another column", &s.Account.Column), kit.Line("account.fixed", "One account for every call", &s.Account.Fixed),
			kit.Check("account.peer", "The peer in the channel's name", &s.Account.Peer),
		}},
		{Title: T("Numbers"), Fields: []*kit.Field{
			kit.Words("strip_prefixes", "Prefixes to take off", &s.StripPrefixes).Hint("Digits that the trunk puts before the number."),
			kit.Words("internal_numbers", "Internal numbers", &s.InternalNumbers).Hint("Not billed. Such as 2XXX or 99*."),
			kit.Area("service_types", "Destinations of calls with no number", &serviceTypes).Hint("One to a line, such as: VC1 = mobile_br"),
			kit.Area("billable_if", "Bill a row only if", &billableIf).Hint("One column to a line, such as: disposition = ANSWERED"),
		}},
	}
	f.act = func() {
		if isNew && slices.ContainsFunc(c.sources(), func(other rating.Source) bool { return other.Name == s.Name }) {
			stop(fault.New("name", "is already in use"))
		}
		s.Columns.BillableIf = nil
		for column, values := range readPairs("billable_if", billableIf, func(text string) any { return strings.Split(text, ",") }) {
			if s.Columns.BillableIf == nil {
				s.Columns.BillableIf = map[string][]string{}
			}
			s.Columns.BillableIf[column] = values.([]string)
		}
		c.put(identity.ManageCalls, entry{
			"format": s.Format, "time_zone": s.TimeZone, "date_order": s.DateOrder, "watch": s.Watch, "call_id_column": s.CallIDColumn, "account": s.Account, "columns": s.Columns,
			"database":       entry{"dsn_env": s.Database.DSNEnv, "table": s.Database.Table},
			"strip_prefixes": s.StripPrefixes, "internal_numbers": s.InternalNumbers, "service_types": readPairs("service_types", serviceTypes, func(text string) any { return text }),
		}, apply.Level{Key: "sources", NameKey: "name", Name: s.Name})
	}
	return f
}

func newSourceToken(c *request) form {
	name := c.source().Name
	f := c.tokenForm(&identity.TokenRequest{Source: name, Name: name}, c.url("/sources"))
	f.note = T("It can authorise, end and send the calls of %s, and nothing else.").With(name)
	return f
}

// importName is a file's name, or says that the calls came from call control or from a table.
func importName(file string) any {
	for prefix, name := range map[string]T{rating.LiveImportPrefix: "Calls ended on %s", rating.PullImportPrefix: "Calls pulled on %s", rating.AgainImportPrefix: "Calls of %s, pulled again"} {
		when, found := strings.CutPrefix(file, prefix)
		if day, err := calendar.ParseDay(when); found && err == nil {
			return name.With(day)
		}
		if month, err := calendar.ParseMonth(when); found && err == nil {
			return name.With(month)
		}
	}
	return file
}

func importList(c *request) kit.Page {
	upload := c.button("Upload calls", "/uploads/new")
	var running []any
	for _, u := range first(c, rating.Uploads, given("running", "true"), glance) {
		running = append(running, kit.Notice{Text: T("%s is being imported.").With(u.Name), Action: c.button("See", "/uploads/%s", u.ID)})
	}
	return kit.Page{Title: T("Imports"), Actions: kit.Buttons{upload.Main()}, Body: append(running, paged(c, kit.Filters{}, rating.ImportList, nil, layout[rating.ListedImport]{
		head:  []T{"File", "When", "Rated", "Not billable", "Repeated", "Held", "Unreadable", ""},
		empty: kit.Empty{Title: "No calls have been imported", Note: "Upload a switch's file, or give its source a folder to watch.", Action: upload},
		row: func(i rating.ListedImport) []any {
			return []any{
				kit.Noted{Value: importName(i.File), Note: i.Source}, i.StartedAt, i.Rated, i.NotBillable, i.Duplicate,
				onlyIf(i.Held > 0, asking(c.link(i.Held, "/held/calls"), "import", fmt.Sprint(i.ID))), onlyIf(i.Rejected > 0, c.link(i.Rejected, "/imports/%s", i.ID)),
				kit.If(!i.Finished, kit.Badge{Label: T("Not finished"), Tone: kit.Warning}),
			}
		},
	}))}
}

func rejectedRows(c *request) kit.Page {
	return kit.Page{
		Title: T("Rows not imported"),
		Note:  locale.List{T("Fix them in the file, and upload it again. Calls that are already stored are not billed twice."), T("For a table, fix them there and pull their day again.")},
		Above: []kit.Link{c.button("Imports", "/imports")},
		Body: paged(c, kit.Filters{}, rating.RejectedList, given("import", c.param("import")), layout[rating.RejectedRow]{
			head: []T{"Cause", "Line"}, export: "rejected", empty: kit.Empty{Title: "Every row was read"},
			row: func(r rating.RejectedRow) []any { return []any{locale.Refusal(r.Cause), r.Line} },
		}),
	}
}

func uploadCalls(c *request) form {
	var (
		upload  files.Upload
		source  string
		options = c.sourceOptions()
		id      int32
	)
	return form{
		title: T("Upload calls"), submit: "Upload", back: c.url("/imports"), next: func() string { return c.url("/uploads/%s", id) }, maxBytes: rating.MaxUploadBytes,
		note:   T("The calls are rated at once, and prepaid ones come out of their wallets. A call that is already stored is not billed again."),
		before: kit.If(options == nil, kit.Notice{Tone: kit.Warning, Text: T("Calls need a source, which says how to read them."), Action: c.button("New source", "/new-source")}),
		groups: kit.Fields(kit.Select("source", "Source", &source, options...).Required(), kit.File("file", "File", &upload, "").Required().Hint("CSV, gzip or xlsx, of up to 1 GB.")),
		act:    func() { id = must(rating.StartUpload(c.ctx, c.db, c.Files, c.actor, source, upload)) },
	}
}

func uploadPage(c *request) kit.Page {
	u := one(c, rating.Uploads, given("id", c.param("upload")))
	page := kit.Page{Title: u.Name, Note: locale.List{u.Source, locale.Bytes(u.Size), u.By}, Above: []kit.Link{c.button("Imports", "/imports")}}
	o := u.Outcome
	if o == nil {
		page.Body = []any{kit.Refreshing{Body: kit.Card{
			Title: T("Rating the calls…"), Note: T("You can leave this page. The import goes on."), Body: kit.Meter{Label: "Progress", Part: u.ReadBytes, Of: u.Size},
		}}}
		return page
	}
	verdict := kit.Notice{Tone: kit.Good, Text: locale.Count(o.Read, "%s row was read.", "%s rows were read.")}
	if o.Rejected > 0 {
		verdict.Tone = kit.Warning
	}
	if o.Failure != "" {
		verdict = kit.Notice{Tone: kit.Bad, Text: locale.Refusal(o.Failure), Action: c.button("Upload calls", "/uploads/new")}
	}
	page.Body = []any{
		verdict,
		kit.Stats{
			{Label: "Rated", Value: o.Rated}, {Label: "Not billable", Value: o.NotBillable, Note: T("Unanswered, inbound or internal")},
			{Label: "Repeated", Value: o.Duplicate}, {Label: "Held", Value: o.Held}, {Label: "Unreadable", Value: o.Rejected},
		},
		kit.If(o.Held > 0, kit.Notice{Tone: kit.Warning, Text: locale.Count(o.Held, "%s call is held", "%s calls are held"), Action: c.button("Fix", "/held")}),
		faultsCard(o.Rejections),
	}
	return page
}
