package web

import (
	"cmp"
	"strings"

	"tronco/internal/domain/files"
	"tronco/internal/domain/numbers"
	"tronco/internal/ui/kit"
	"tronco/internal/value/taxid"
	"tronco/internal/workflow/porting"
)

func requestGroups(r *numbers.PortRequest, typed *string) []kit.Group {
	return []kit.Group{
		{Fields: []*kit.Field{numbersField(typed), kit.Line("donor", "Present carrier", &r.Donor).Required(), kit.Date("wanted_on", "Preferred day", &r.WantedOn).Hint("Empty for as soon as possible.")}},
		{Title: T("Holder"), Note: T("Exactly as on the present carrier's bill, or it will reject the request."), Fields: []*kit.Field{
			kit.Line("legal_name", "Name", &r.LegalName).Required(), kit.TaxID("document", "CPF or CNPJ", &r.Document).Required(),
		}},
	}
}

func attachmentField(upload *files.Upload) *kit.Field {
	return kit.File("file", "File", upload, "application/pdf,image/png,image/jpeg").
		Hint("A recent bill of the present carrier, or the holder's authorisation. A PDF or a picture of up to 10 MB.")
}

func askPort(c *request) form {
	var (
		s             = c.subscription()
		r             = numbers.PortRequest{LegalName: s.CustomerName, Document: taxid.ID(s.Customer)}
		typed, portID string
		upload        files.Upload
	)
	return form{
		title: T("Ask for a port-in"), note: s.label(), submit: "Send the request", maxBytes: files.MaxBytes,
		groups: append(requestGroups(&r, &typed), kit.Group{Title: T("Attachments"), Note: T("Optional. More can be added later."), Fields: []*kit.Field{attachmentField(&upload)}}),
		back:   c.url("/ports"), next: func() string { return c.url("/ports/%s", portID) }, done: T("The request was sent."),
		act: func() {
			r.Numbers = readNumbers(typed)
			if portID = must(numbers.Ask(c.ctx, c.db, c.actor, c.now, s.name(), r)); upload.Content != nil {
				must(numbers.Attach(c.ctx, c.db, c.Files, c.actor, c.now, portID, upload))
			}
		},
	}
}

func (p port) form(title T, act func(), fields ...*kit.Field) form {
	return form{title: title, note: T("Port-in of %s").With(portName(p.Port)), groups: kit.Fields(fields...), back: p.c.url("/ports/%s", p.ID), done: T("Saved."), act: act}
}

func amendPort(c *request) form {
	p := c.port()
	r := numbers.PortRequest{Donor: p.Donor, LegalName: p.LegalName, Document: taxid.ID(p.Document)}
	if p.WantedOn >= c.today {
		r.WantedOn = p.WantedOn
	}
	var lines []string
	for _, spelt := range rangesOf(p.Numbers) {
		lines = append(lines, c.language.Say(spelt))
	}
	typed := strings.Join(lines, "\n")
	f := p.form("Correct the request", func() {
		r.Numbers = readNumbers(typed)
		check(numbers.Amend(c.ctx, c.db, c.actor, c.now, p.ID, r))
	})
	f.groups, f.submit = requestGroups(&r, &typed), "Send the request"
	return f
}

func attachToPort(c *request) form {
	var upload files.Upload
	p := c.port()
	f := p.form("Attach", func() { must(numbers.Attach(c.ctx, c.db, c.Files, c.actor, c.now, p.ID, upload)) }, attachmentField(&upload).Required())
	f.submit, f.maxBytes = "Upload", files.MaxBytes
	return f
}

func removeAttachment(c *request) form {
	p := c.port()
	attachment := one(c, numbers.Attachments, given("port", p.ID, "id", c.param("attachment")))
	f := p.form("", func() { check(numbers.Detach(c.ctx, c.db, c.actor, p.ID, attachment.ID)) })
	f.title, f.submit, f.danger = T("Remove %s?").With(attachment.Name), "Remove", true
	return f
}

// moving is the form of a step. Its fields are bound to the move.
func (p port) moving(title T, move *numbers.Move, fields ...*kit.Field) form {
	c := p.c
	f := p.form(title, func() { c.applied = applied{must(porting.Advance(c.ctx, c.db, c.actor, c.now, p.ID, *move)), true} }, fields...)
	f.submit = title
	return f
}

func noteField(label T, move *numbers.Move) *kit.Field {
	return kit.Line("note", label, &move.Note).Wide().Hint("The customer sees it.")
}

func ticketField(move *numbers.Move) *kit.Field {
	return kit.Line("ticket", "Ticket", &move.Ticket).Hint("The request's number at the portability clearing house.")
}

func submitPort(c *request) form {
	p := c.port()
	move := &numbers.Move{To: numbers.Submitted, Ticket: p.Ticket}
	return p.moving("Mark as sent", move, ticketField(move), noteField("Remark", move))
}

func schedulePort(c *request) form {
	p := c.port()
	move := &numbers.Move{To: numbers.Scheduled, Ticket: p.Ticket, Day: max(c.today, cmp.Or(p.ScheduledOn, p.WantedOn))}
	return p.moving("Set the day", move, kit.Date("day", "Scheduled for", &move.Day).Required(), ticketField(move), noteField("Remark", move))
}

func rejectPort(c *request) form {
	move := &numbers.Move{To: numbers.Rejected}
	return c.port().moving("Reject", move, noteField("Reason", move).Required())
}

func cancelPort(c *request) form {
	move := &numbers.Move{To: numbers.Cancelled}
	f := c.port().moving("Cancel the request", move, kit.Line("note", "Reason", &move.Note).Wide())
	f.danger = true
	return f
}

func completePort(c *request) form {
	p := c.port()
	move := &numbers.Move{To: numbers.Completed, Day: min(c.today, cmp.Or(p.ScheduledOn, c.today))}
	f := p.moving("Complete", move, kit.Date("day", "The numbers came on", &move.Day).Required().Hint("They are billed from this day."), noteField("Remark", move))
	f.confirm = c.priced(&p.Subscription, func() any { return T("From %s, it has %s.").With(move.Day, rangesOf(p.Numbers)) }, &move.Day)
	return f
}
