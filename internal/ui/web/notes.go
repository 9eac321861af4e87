package web

import (
	"tronco/internal/domain/fiscal"
	"tronco/internal/domain/identity"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
)

var noteStatuses = terms{
	{"waiting", "Waiting", ""}, {"requested", "Requested", ""}, {"issued", "Issued", ""}, {"failed", "Failed", ""},
	{"cancelling", "Being cancelled", ""}, {"cancelled", "Cancelled", ""}, {"replaced", "Replaced", ""},
}

func noteStatus(n fiscal.Note) kit.Badge {
	return kit.Badge{Label: of(noteStatuses, n.Status), Tone: map[fiscal.Status]kit.Tone{fiscal.Issued: kit.Good, fiscal.Failed: kit.Bad, fiscal.Waiting: kit.Warning}[n.Status]}
}

func (c *request) noteFiles(n fiscal.Note) kit.Buttons {
	return kit.Buttons{
		onlyIf(n.PDFFile != "", kit.Link{Label: "PDF", URL: c.urlIn(n.Reseller, "/notes/%s/files/pdf", n.Reference)}),
		onlyIf(n.XMLFile != "", kit.Link{Label: "XML", URL: c.urlIn(n.Reseller, "/notes/%s/files/xml", n.Reference)}),
	}
}

func noteSubject(n fiscal.Note) any {
	if n.Number == "" {
		return T("Deposit")
	}
	return n.Number
}

func (c *request) noteLayout(withPayer bool) layout[fiscal.Note] {
	return layout[fiscal.Note]{
		head: []T{"For", "Payer", "Reseller", "Access key", "Total", "Status", ""}, export: "notes",
		empty: kit.Empty{Title: "No fiscal notes yet", Note: "The carrier's invoices and top-ups get one, once its tax rates are set."},
		row: func(n fiscal.Note) []any {
			return []any{
				kit.Noted{Value: c.link(noteSubject(n), "/notes/%s", n.Reference), Note: calendar.DayOf(n.CreatedAt)}, kit.If(withPayer, c.ownerLink(n.Owner, n.CustomerName)),
				kit.If(withPayer, c.resellerCell(n.Reseller)), c.inExport(n.AccessKey), orNull(n.Value + n.Tax), kit.Noted{Value: noteStatus(n), Note: locale.Refusal(n.Problem)}, c.noteFiles(n),
			}
		},
	}
}

func noteList(c *request) kit.Page {
	var status string
	filters := c.filters(kit.Select("status", "Status", &status, noteStatuses.orAll()...))
	return kit.Page{Title: T("Invoices"), Tabs: c.documentTabs(), Body: paged(c, filters, fiscal.Notes, c.where("status", status), c.noteLayout(true))}
}

func (c *request) note() fiscal.Note {
	return one(c, fiscal.Notes, c.where("reference", c.param("note")))
}

func notePage(c *request) kit.Page {
	n := c.note()
	button := func(offered bool, label T, action string) kit.Link {
		return onlyIf(offered, c.button(label, "/notes/%s/%s", n.Reference, action))
	}
	page := kit.Page{
		Title: locale.List{T("Fiscal note"), noteSubject(n)}, Badges: []kit.Badge{noteStatus(n)}, Above: []kit.Link{c.button("Fiscal notes", "/notes")},
		Actions: append(kit.Buttons{
			button(n.Status == fiscal.Issued, "Cancel the note", "cancel"), button(n.Status == fiscal.Issued || n.Status == fiscal.Cancelled, "Replace", "replace"),
			button(n.Status == fiscal.Failed || n.Status == fiscal.Waiting, "Try again", "retry"),
		}, c.noteFiles(n)...),
		Body: []any{
			kit.If(n.Problem != "", kit.Notice{Tone: kit.Warning, Text: locale.Refusal(n.Problem)}),
			kit.If(n.Value > 0, kit.Stats{{Label: "Services", Value: n.Value}, {Label: "IBS and CBS", Value: n.Tax}, {Label: "Total", Value: n.Value + n.Tax}}),
			kit.Card{Body: kit.Facts{
				{Label: T("Payer"), Value: c.ownerLink(n.Owner, n.CustomerName)}, {Label: T("Invoice"), Value: kit.If(n.Number != "", c.documentLink(n.Number))},
				{Label: T("Deposit"), Value: n.Deposit}, {Label: T("Reference"), Value: kit.Code(n.Reference)}, {Label: T("Access key"), Value: kit.If(n.AccessKey != "", kit.Copyable(n.AccessKey))},
			}},
		},
	}
	if c.actor.Can(identity.ReadCarrier) {
		actions := terms{{"submit", "Sent", ""}, {"read", "Looked up", ""}, {"cancel", "Cancellation", ""}, {"download", "Download", ""}, {"report", "Reported", ""}}
		page.Body = append(page.Body, kit.Card{Title: T("Attempts"), Body: paged(c, kit.Filters{}, fiscal.Attempts, given("note", n.Reference), layout[fiscal.Attempt]{
			head: []T{"Action", "When", "Outcome"}, empty: kit.Empty{Title: "It has not been sent yet"},
			row: func(a fiscal.Attempt) []any { return []any{of(actions, a.Action), a.At, a.Outcome} },
		})})
	}
	return page
}

func noteFile(c *request) kit.Page {
	n := c.note()
	return c.sending(func() (file, error) {
		return opened(fiscal.Open(c.ctx, c.db, c.Files, c.actor, n.Reference, c.param("format")))
	})
}

func (c *request) noteForm(title, note T, act func(reference string)) form {
	n := c.note()
	return form{
		title: title, note: note, submit: title, back: c.url("/notes/%s", n.Reference), done: T("It is asked for."),
		before: kit.Paragraph{Text: locale.List{noteSubject(n), n.CustomerName, n.Value + n.Tax}}, act: func() { act(n.Reference) },
	}
}

func retryNote(c *request) form {
	return c.noteForm("Try again", "The note is worked out again from what is stored now.", func(reference string) { check(fiscal.Retry(c.ctx, c.db, c.actor, reference)) })
}

func cancelNote(c *request) form {
	var reason string
	f := c.noteForm("Cancel the note", "Its invoice stands. The tax authority accepts this only for a short time; after that, replace it.", func(reference string) {
		check(fiscal.Cancel(c.ctx, c.db, c.actor, reference, reason))
	})
	f.danger, f.groups = true, kit.Fields(kit.Line("reason", "Reason", &reason).Required().Wide().Hint("It goes to the tax authority, in 15 characters or more."))
	return f
}

func replaceNote(c *request) form {
	var fresh string
	f := c.noteForm("Replace", "A new note is issued for the same sale, with the payer's present details and any credit notes.", func(reference string) {
		fresh = must(fiscal.Replace(c.ctx, c.db, c.actor, reference))
	})
	f.next = func() string { return c.url("/notes/%s", fresh) }
	return f
}

// fiscalStep is the part of a month's review that says what its notes would lack.
func (c *request) fiscalStep(r fiscal.Readiness) kit.Task {
	switch {
	case !r.HasRates:
		return kit.Task{Title: T("No fiscal notes will be issued"), Note: T("The tax rates are not set."), Action: c.button("Taxes", "/taxes")}
	case !r.HasIssuer:
		return kit.Task{Tone: kit.Warning, Title: T("Fiscal notes need your CNPJ and your address, with its IBGE code"), Action: c.button("Fix", "/carrier")}
	case len(r.Gaps) == 0:
		return kit.Task{Tone: kit.Good, Title: T("Fiscal notes have all that they need")}
	}
	return kit.Task{
		Tone: kit.Warning, Title: T("Some fiscal notes would have to wait"),
		Note: locale.List{T("These payers lack an address with a number, a district and an IBGE code."), kit.If(len(r.Gaps) == fiscal.MaxGaps, T("There may be more."))},
		Body: kit.NewTable(r.Gaps, []T{"Payer", "Reseller"}, func(g fiscal.Gap) []any {
			address := c.urlIn(g.Reseller, "/customers/%s", g.Document)
			if g.IsReseller {
				address = c.urlIn(g.Reseller, "/collection")
			}
			return []any{kit.Link{Label: g.Name, URL: address}, g.Reseller}
		}),
	}
}
