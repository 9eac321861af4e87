package web

import (
	"slices"

	"tronco/internal/domain/customers"
	id "tronco/internal/domain/identity"
	"tronco/internal/domain/numbers"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/phone"
	"tronco/internal/value/taxid"
)

func portRoutes() []route {
	const port, both = "/ports/{port}", selling | customer
	return []route{
		page(carrier|both, "/ports", portList, id.ReadCustomers),
		page(both, "/ports/new", choosePortSubscription, id.RequestPorts),
		edit(both, "/subscriptions/{subscription}/port", askPort, id.RequestPorts),
		page(both, port, portPage, id.ReadCustomers),
		edit(both, port+"/correct", amendPort, id.RequestPorts),
		edit(both, port+"/attach", attachToPort, id.RequestPorts),
		page(both, port+"/files/{attachment}", portAttachment, id.RequestPorts),
		edit(both, port+"/files/{attachment}/remove", removeAttachment, id.RequestPorts),
		edit(both, port+"/cancel", cancelPort, id.RequestPorts),
		edit(ofReseller, port+"/submit", submitPort, id.ManageNumbers),
		edit(ofReseller, port+"/schedule", schedulePort, id.ManageNumbers),
		edit(ofReseller, port+"/reject", rejectPort, id.ManageNumbers),
		edit(ofReseller, port+"/complete", completePort, id.ManageNumbers),
	}
}

var (
	portStates = terms{
		{"requested", "Port-in requested", "The carrier will check it, and send it to the present one."},
		{"submitted", "With the present carrier", "It confirms the holder's details. Keep the present service until the numbers have moved."},
		{"scheduled", "Port-in scheduled", "The numbers move on that day. Keep the present service until then."},
		{"completed", "Port-in completed", ""},
		{"rejected", "Port-in rejected", "Correct what is wrong, and ask again."},
		{"cancelled", "Port-in cancelled", ""},
	}
	portEvents = append(terms{{"attached", "A file was attached", ""}, {"detached", "A file was removed", ""}, {"purged", "A file was deleted, its time being up", ""}}, portStates...)
)

func portStatus(p numbers.Port) kit.Badge {
	return kit.Badge{Label: of(portStates, p.State), Tone: map[numbers.Step]kit.Tone{
		numbers.Requested: kit.Warning, numbers.Submitted: kit.Warning, numbers.Scheduled: kit.Warning, numbers.Completed: kit.Good, numbers.Rejected: kit.Bad,
	}[p.State]}
}

func rangesOf(list []phone.DID) (spelt locale.List) {
	for _, r := range phone.Ranges(list) {
		if r.First == r.Last {
			spelt = append(spelt, r.First)
		} else {
			spelt = append(spelt, T("%s to %s").With(r.First, r.Last))
		}
	}
	return spelt
}

func portName(p numbers.Port) any {
	if len(p.Numbers) == 1 {
		return p.Numbers[0]
	}
	return T("%s and %s more").With(p.Numbers[0], len(p.Numbers)-1)
}

func portList(c *request) kit.Page {
	var (
		state  string
		number phone.DID
	)
	filters := c.filters(kit.DID("did", "Number", &number), kit.Select("state", "Status", &state, portStates.orAll()...))
	ask := onlyIf(!c.acrossResellers(), c.button("Ask for a port-in", "/ports/new").Main())
	return kit.Page{Title: T("Numbers"), Tabs: c.numberTabs(), Actions: kit.Buttons{ask}, Body: paged(c, filters, numbers.Ports, c.where("state", state, "did", string(number)), layout[numbers.Port]{
		head: []T{"Numbers", "Reseller", "Subscription", "Present carrier", "Requested on", "Scheduled for", "Ended on", "Status"}, export: "ports",
		empty: kit.Empty{Title: "No port-ins", Note: "A port-in brings numbers from another carrier, so that callers notice no change."},
		row: func(p numbers.Port) []any {
			name := portName(p)
			if c.exporting() != "" {
				name = rangesOf(p.Numbers)
			}
			return []any{
				kit.Link{Label: name, URL: c.urlIn(p.Reseller, "/ports/%s", p.ID)}, c.resellerCell(p.Reseller), c.ownerLink(p.Owner, p.CustomerName), p.Donor,
				p.RequestedOn, orNull(p.ScheduledOn), c.inExport(p.EndedOn), portStatus(p),
			}
		},
	})}
}

func choosePortSubscription(c *request) kit.Page {
	var text string
	filters := c.filters(searchFilter(&text))
	return kit.Page{
		Title: T("Ask for a port-in"), Note: T("Choose the subscription that will have the numbers."), Above: []kit.Link{c.button("Port-ins", "/ports")},
		Body: paged(c, filters, customers.SubscriptionList, c.where(byNameOrDocument(text)...), layout[customers.ListedSubscription]{
			head: []T{"Subscription", ""}, empty: kit.Empty{Title: "No subscriptions"},
			row: func(s customers.ListedSubscription) []any {
				return []any{kit.Noted{Value: s.Code, Note: s.CustomerName}, kit.Buttons{onlyIf(s.Until == 0 || s.Until > c.today, subscription{s, c}.button("Choose", "/port"))}}
			},
		}),
	}
}

// port is a request, on a page about it.
type port struct {
	numbers.Port
	c *request
}

func (c *request) port() port { return port{one(c, numbers.Ports, c.where("id", c.param("port"))), c} }

// step is a button that is shown only if the user can take the request to that step.
func (p port) step(label T, path string, next numbers.Step) kit.Link {
	return onlyIf(p.State.Refuses(p.c.actor, next) == nil, p.c.button(label, "/ports/%s/"+path, p.ID))
}

func portPage(c *request) kit.Page {
	p := c.port()
	history := all(c, numbers.Events, given("port", p.ID))
	var notice kit.Notice
	for _, state := range portStates {
		if state.value == string(p.State) && state.note != "" {
			notice.Text = state.note
		}
	}
	correct := p.step("Correct", "correct", numbers.Requested)
	if at := slices.IndexFunc(history, func(e numbers.PortEvent) bool { return e.Kind == p.State }); p.State == numbers.Rejected && at >= 0 {
		notice.Tone, notice.Text, correct = kit.Bad, locale.List{history[at].Note, notice.Text}, p.step("Correct and ask again", "correct", numbers.Requested).Main()
	}
	steps := kit.Buttons{p.step("Mark as sent", "submit", numbers.Submitted), p.step("Set the day", "schedule", numbers.Scheduled), p.step("Complete", "complete", numbers.Completed)}
	if at := slices.Index([]numbers.Step{numbers.Requested, numbers.Submitted, numbers.Scheduled}, p.State); at >= 0 {
		steps[at].Primary = true
	}
	return kit.Page{
		Title: T("Port-in of %s").With(portName(p.Port)), Badges: []kit.Badge{portStatus(p.Port)}, Above: []kit.Link{c.button("Port-ins", "/ports")},
		Actions: append(steps, p.step("Reject", "reject", numbers.Rejected), correct, p.step("Cancel the request", "cancel", numbers.Cancelled)),
		Body: []any{
			kit.If(notice.Text != nil, notice),
			kit.Columns{kit.Card{Title: T("Details"), Body: kit.Facts{
				{Label: T("Numbers"), Value: rangesOf(p.Numbers)}, {Label: T("Subscription"), Value: c.ownerLink(p.Owner, p.CustomerName)}, {Label: T("Present carrier"), Value: orNull(p.Donor)},
				{Label: T("Holder"), Value: kit.Noted{Value: p.LegalName, Note: taxid.ID(p.Document)}}, {Label: T("Ticket"), Value: orNull(p.Ticket)},
				{Label: T("Requested on"), Value: p.RequestedOn}, {Label: T("Preferred day"), Value: orNull(p.WantedOn)},
				{Label: T("Scheduled for"), Value: orNull(p.ScheduledOn)}, {Label: T("Ended on"), Value: orNull(p.EndedOn)},
			}}, p.attachments()},
			kit.Card{Title: T("History"), Body: kit.NewTable(history, []T{"When", "What happened", "Who"}, func(e numbers.PortEvent) []any {
				return []any{e.At, kit.Noted{Value: locale.List{of(portEvents, e.Kind), e.Day}, Note: orNull(e.Note)}, orNull(e.Actor)}
			})},
		},
	}
}

func (p port) attachments() any {
	c := p.c
	if !c.actor.Can(id.RequestPorts) {
		return nil
	}
	return kit.Card{
		Title: T("Attachments"), Note: T("They are private, and are deleted %s months after the request ends.").With(numbers.RetentionMonths),
		Actions: kit.Buttons{onlyIf(!p.State.IsFinal(), c.button("Attach", "/ports/%s/attach", p.ID))},
		Body: kit.NewTable(all(c, numbers.Attachments, given("port", p.ID)), []T{"File", ""}, func(a numbers.Attachment) []any {
			return []any{
				kit.Noted{Value: c.link(a.Name, "/ports/%s/files/%s", p.ID, a.ID), Note: locale.List{locale.Bytes(a.Size), a.AddedOn}},
				kit.Buttons{onlyIf(p.State.MayDetach(c.actor), c.button("Remove", "/ports/%s/files/%s/remove", p.ID, a.ID))},
			}
		}).Or(kit.Empty{Title: "No attachments"}),
	}
}

func portAttachment(c *request) kit.Page {
	p := c.port()
	return c.sending(func() (file, error) {
		return opened(numbers.Open(c.ctx, c.db, c.Files, c.actor, p.ID, c.param("attachment")))
	})
}
