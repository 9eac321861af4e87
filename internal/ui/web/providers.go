package web

import (
	"tronco/internal/domain/collection"
	"tronco/internal/domain/inbox"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
)

var senders = terms{{"asaas", "Asaas", ""}, {"focusnfe", "Focus NFe", ""}, {"twilio", "Twilio", ""}, {"sippulse", "SipPulse", ""}, {"signed", "Signed inbox", ""}}

func (c *request) providersPage(body ...any) kit.Page {
	return kit.Page{Title: T("Providers"), Tabs: []kit.Link{c.tab("Inbox", "/providers"), c.tab("Charges", "/providers/charges"), c.tab("Requests", "/providers/requests")}, Body: body}
}

func inboxList(c *request) kit.Page {
	var status string
	statuses := terms{{"pending", "Waiting", ""}, {"done", "Handled", ""}, {"refused", "Not accepted", ""}}
	filters := c.filters(kit.Select("status", "Status", &status, statuses.orAll()...))
	return c.providersPage(paged(c, filters, inbox.Messages, given("status", status), layout[inbox.Message]{
		head: []T{"Sender", "About", "When", "Status", ""}, empty: kit.Empty{Title: "Nothing has come yet", Note: "Providers' webhooks and in-house systems' reports appear here."},
		row: func(m inbox.Message) []any {
			state := kit.Badge{Label: of(statuses, m.Status), Tone: map[string]kit.Tone{"done": kit.Good, "refused": kit.Bad}[m.Status]}
			return []any{
				of(senders, m.Source), kit.Noted{Value: kit.Code(m.Subject), Note: kit.If(m.Source == inbox.Signed, m.Key)}, m.ReceivedAt, kit.Noted{Value: state, Note: locale.Refusal(m.Problem)},
				kit.Buttons{onlyIf(m.Status == "refused", c.button("Try again", "/providers/inbox/%s", m.ID))},
			}
		},
	}))
}

func retryInbound(c *request) form {
	m := one(c, inbox.Messages, given("id", c.param("inbound")))
	return form{
		title: T("Try again"), note: locale.List{of(senders, m.Source), m.Subject, locale.Refusal(m.Problem)}, submit: "Try again", back: c.url("/providers"), done: T("It is asked for."),
		act: func() { check(inbox.Retry(c.ctx, c.db, c.actor, m.ID)) },
	}
}

func chargeList(c *request) kit.Page {
	var stuck, subject string
	statuses := terms{{"wanted", "Being made", ""}, {"open", "To be paid", ""}, {"withdrawing", "Being cancelled", ""}, {"cancelled", "Cancelled", ""}, {"paid", "Paid", ""}}
	filters := c.filters(kit.Line("subject", "Number or code", &subject), kit.Select("stuck", "Show", &stuck, terms{{"true", "With a problem", ""}}.orAll()...))
	return c.providersPage(paged(c, filters, collection.Charges, given("subject", subject, "stuck", stuck), layout[collection.Charge]{
		head: []T{"For", "Subscription", "Amount", "Paid", "Status"}, export: "charges",
		empty: kit.Empty{Title: "No charges", Note: "With a payment provider, each open invoice and top-up gets one."},
		row: func(k collection.Charge) []any {
			return []any{kit.Noted{Value: k.Subject, Note: k.ProviderID}, c.ownerLink(k.Owner, ""), k.Payable, k.Kept, kit.Noted{Value: kit.Badge{Label: of(statuses, k.Status)}, Note: k.Problem}}
		},
	}))
}

func providerRequests(c *request) kit.Page {
	return c.providersPage(paged(c, kit.Filters{}, inbox.Calls, nil, layout[inbox.Call]{
		head: []T{"Provider", "Request", "When", "Reply", "Milliseconds"}, empty: kit.Empty{Title: "No provider has been called"},
		row: func(k inbox.Call) []any {
			reply := kit.Badge{Label: k.Status, Tone: map[bool]kit.Tone{true: kit.Good, false: kit.Warning}[k.Status < 400]}
			if k.Status == 0 {
				reply = kit.Badge{Label: T("None"), Tone: kit.Bad}
			}
			return []any{of(senders, k.Provider), kit.Code(k.Method + " " + k.Path), k.At, reply, k.Millis}
		},
	}))
}
