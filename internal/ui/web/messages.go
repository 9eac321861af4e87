package web

import (
	"cmp"
	"slices"
	"strings"

	"tronco/internal/domain/messages"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
)

var (
	messageKinds = terms{
		{"invoice", "Invoice issued", ""}, {"receipt", "Payment received", ""}, {"low_balance", "Low balance", ""}, {"limit", "Near a limit", ""}, {"block", "Calls blocked", ""},
		{"unblock", "Calls unblocked", ""}, {"reminder", "Reminder before the due date", ""}, {"overdue", "Reminder after the due date", ""}, {"notice", "Formal notice", ""},
		{"proposal", "Proposal sent", ""}, {"welcome", "Contract signed", ""},
	}
	messageStatuses = terms{{"waiting", "Waiting", ""}, {"sent", "Sent", ""}, {"failed", "Failed", ""}, {"dropped", "Not sent", ""}}
	messageChannels = terms{{"email", "E-mail", ""}, {"sms", "SMS", ""}}
)

func (c *request) messagesPage(actions kit.Buttons, body ...any) kit.Page {
	page := kit.Page{Title: T("Messages"), Actions: actions, Body: body}
	if !c.acrossResellers() {
		page.Tabs = []kit.Link{c.tab("Outbox", "/messages"), c.tab("Templates", "/templates"), c.tab("Opt-outs", "/opt-outs")}
	}
	return page
}

func messageStatus(m messages.Message) kit.Badge {
	return kit.Badge{Label: of(messageStatuses, m.Status), Tone: map[string]kit.Tone{"waiting": kit.Warning, "sent": kit.Good, "failed": kit.Bad}[m.Status]}
}

func outbox(c *request) kit.Page {
	var status, kind string
	filters := c.filters(kit.Select("status", "Status", &status, messageStatuses.orAll()...), kit.Select("kind", "Type", &kind, messageKinds.orAll()...))
	return c.messagesPage(nil, kit.If(!c.HasMail, kit.Notice{Text: T("No mail server is set up, so messages wait here. Open one to deliver it yourself.")}),
		paged(c, filters, messages.Outbox, c.where("status", status, "kind", kind), layout[messages.Message]{
			head: []T{"Message", "Customer", "Reseller", "Recipient", "When", "Status"}, export: "messages",
			empty: kit.Empty{Title: "No messages yet", Note: "Customers are told of invoices, payments, low balances and blocks."},
			row: func(m messages.Message) []any {
				return []any{
					kit.Noted{Value: c.link(of(messageKinds, m.Kind), "/messages/%s", m.ID), Note: m.Number}, c.ownerLink(m.Owner, m.CustomerName), c.resellerCell(m.Reseller),
					kit.Noted{Value: m.Recipient, Note: of(messageChannels, m.Channel)}, m.WrittenAt, messageStatus(m),
				}
			},
		}))
}

func (c *request) message() messages.Message {
	return one(c, messages.Outbox, c.where("id", c.param("message")))
}

func paragraphs(text string) (all []any) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, kit.Paragraph{Text: line})
		}
	}
	return all
}

func messagePage(c *request) kit.Page {
	m := c.message()
	return kit.Page{
		Title: of(messageKinds, m.Kind), Badges: []kit.Badge{messageStatus(m)}, Above: []kit.Link{c.button("Messages", "/messages")},
		Actions: kit.Buttons{
			onlyIf(m.Status == "failed", c.button("Try again", "/messages/%s/retry", m.ID)),
			onlyIf(m.Status == "failed" || m.Status == "waiting", c.button("Mark as delivered", "/messages/%s/delivered", m.ID)),
		},
		Body: []any{
			kit.If(m.Problem != "", kit.Notice{Tone: kit.Warning, Text: m.Problem}),
			kit.Card{Body: kit.Facts{
				{Label: T("Customer"), Value: c.ownerLink(m.Owner, m.CustomerName)}, {Label: of(messageChannels, m.Channel), Value: cmp.Or[any](kit.If(m.Recipient != "", m.Recipient), T("None on record"))},
				{Label: T("Invoice"), Value: kit.If(m.Number != "", c.documentLink(m.Number))}, {Label: T("Written"), Value: m.WrittenAt}, {Label: T("Sent"), Value: m.SentAt}, {Label: T("Delivered by"), Value: m.SentBy},
			}},
			kit.Card{Title: kit.If(m.Subject != "", m.Subject), Body: paragraphs(m.Body)},
		},
	}
}

func markDelivered(c *request) form {
	m := c.message()
	return form{
		title: T("Mark as delivered"), note: locale.List{of(messageKinds, m.Kind), m.CustomerName}, submit: "Mark as delivered", back: c.url("/messages/%s", m.ID), done: T("Saved."),
		before: kit.Paragraph{Text: T("This records, under your name, that you delivered it today. A formal notice's days count from then.")},
		act:    func() { check(messages.MarkSent(c.ctx, c.db, c.actor, c.now, c.param("message"))) },
	}
}

func retryMessage(c *request) form {
	m := c.message()
	return form{
		title: T("Try again"), note: locale.List{of(messageKinds, m.Kind), m.Recipient}, submit: "Try again", back: c.url("/messages/%s", m.ID), done: T("It is asked for."),
		act: func() { check(messages.Requeue(c.ctx, c.db, c.actor, c.param("message"))) },
	}
}

func templateList(c *request) kit.Page {
	return c.messagesPage(nil, kit.NewTable(must(messages.TemplatesOf(c.ctx, c.db, c.actor, c.slug)), []T{"Message", "Sent by", "Wording", ""}, func(t messages.Template) []any {
		wording := kit.Badge{Label: T("The standard")}
		if t.Own {
			wording = kit.Badge{Label: T("Your own"), Tone: kit.Good}
		}
		return []any{kit.Noted{Value: of(messageKinds, t.Kind), Note: t.Subject}, locale.List{T("E-mail"), kit.If(t.SMS != "", T("SMS"))}, wording, kit.Buttons{c.button("Edit", "/templates/%s", t.Kind)}}
	}))
}

func editTemplate(c *request) form {
	var (
		title     = c.named(messageKinds, "template")
		templates = must(messages.TemplatesOf(c.ctx, c.db, c.actor, c.slug))
		t         = templates[slices.IndexFunc(templates, func(t messages.Template) bool { return string(t.Kind) == c.param("template") })]
		r         = c.reseller()
		reset     bool
	)
	fields := []*kit.Field{
		kit.Line("subject", "Subject", &t.Subject).Required().Wide(), kit.Area("body", "Text", &t.Body).Required().Set("rows", "9").HintOf(T("These are filled in: %s").With("{" + strings.Join(t.Fields, "} {") + "}")),
		kit.Line("sms", "SMS", &t.SMS).Wide().Hint("Empty to send none."),
	}
	if t.Own {
		fields = append(fields, kit.Check("reset", "Go back to the standard wording", &reset))
	}
	return form{
		title: title, groups: kit.Fields(fields...), back: c.url("/templates"), done: T("Saved."),
		live: func() any {
			shown := t.Fill(messages.Sample(cmp.Or(r.Settings.Brand.Name, r.LegalName), c.addressOf(r.Slug)+customerRoot))
			return []any{kit.Card{Title: shown.Subject, Note: T("A preview, with invented values."), Body: paragraphs(shown.Body)}, kit.If(shown.SMS != "", kit.Card{Title: T("SMS"), Body: paragraphs(shown.SMS)})}
		},
		act: func() {
			wording := &t.Wording
			if reset {
				wording = nil
			}
			check(messages.SaveTemplate(c.ctx, c.db, c.actor, c.slug, t.Kind, wording))
		},
	}
}

func optOutList(c *request) kit.Page {
	return c.messagesPage(kit.Buttons{c.button("Add", "/opt-outs/edit")}, paged(c, kit.Filters{}, messages.OptOuts, c.where(), layout[messages.OptOut]{
		head: []T{"Recipient", "Since", ""}, empty: kit.Empty{Title: "Nobody has opted out", Note: "Those who do get only formal notices."},
		row: func(o messages.OptOut) []any {
			return []any{o.Recipient, o.Since, kit.Buttons{asking(c.button("Remove", "/opt-outs/edit"), "recipient", o.Recipient, "wish", "all")}}
		},
	}))
}

func editOptOut(c *request) form {
	recipient, wish := "", "notices"
	fields := []*kit.Field{
		kit.Line("recipient", "E-mail or mobile number", &recipient).Required().Wide(),
		kit.Radios("wish", "They asked for", &wish, terms{{"notices", "Only formal notices", ""}, {"all", "All messages", ""}}.options()...),
	}
	c.filters(fields...)
	return form{
		title: T("Opt-outs"), groups: kit.Fields(fields...), back: c.url("/opt-outs"), done: T("Saved."),
		act: func() { check(messages.SetOptOut(c.ctx, c.db, c.actor, c.slug, recipient, wish == "notices")) },
	}
}

// unsubscribe asks first, since mail filters open every link.
func unsubscribe(c *request) form {
	return form{
		title: T("Stop these messages?"), note: T("You will still get formal notices, and your invoices stay in the portal."), submit: "Stop them", alone: true,
		act:    func() { check(messages.Unsubscribe(c.ctx, c.db, c.tenant.ResellerID, c.param("message"))) },
		result: func() kit.Page { return kit.Page{Title: T("You will get no more of these messages")} },
	}
}
