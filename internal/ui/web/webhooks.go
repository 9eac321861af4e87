package web

import (
	"fmt"
	"strings"

	"tronco/internal/domain/notify"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
)

var deliveryStates = map[string]kit.Badge{
	"pending": {Label: T("Pending"), Tone: kit.Warning}, "delivered": {Label: T("Delivered"), Tone: kit.Good}, "failed": {Label: T("Failed"), Tone: kit.Bad},
}

func webhookList(c *request) kit.Page {
	add, hooks := c.button("New webhook", "/webhooks/new"), all(c, notify.Webhooks, nil)
	addresses := map[string]string{}
	page := kit.Page{Title: T("Webhooks"), Note: T("Events are posted to your address, signed as Standard Webhooks describes."), Tabs: c.integrationTabs(), Actions: kit.Buttons{add.Main()}}
	page.Body = []any{kit.NewTable(hooks, []T{"Address", "Events", "Status", ""}, func(w notify.Webhook) []any {
		addresses[w.ID] = w.URL
		status, events := kit.Badge{Label: T("Disabled")}, any(T("All"))
		if w.Enabled {
			status = kit.Badge{Label: T("Active"), Tone: kit.Good}
		}
		if len(w.Events) > 0 {
			events = locale.Count(len(w.Events), "%s type", "%s types")
		}
		return []any{c.link(kit.Code(w.URL), "/webhooks/%s", w.ID), events, status, kit.Buttons{c.button("Remove", "/webhooks/%s/remove", w.ID)}}
	}).Or(kit.Empty{Title: "No webhooks", Note: "Let your own systems know of blocks, invoices and payments as they happen.", Action: add})}
	if len(hooks) > 0 {
		page.Body = append(page.Body, kit.Card{Title: T("Deliveries"), Body: paged(c, kit.Filters{}, notify.Deliveries, nil, layout[notify.Delivery]{
			head: []T{"Event", "When", "Address", "Status"}, empty: kit.Empty{Title: "Nothing has been sent yet"},
			row: func(d notify.Delivery) []any {
				return []any{c.link(of(eventTypes, d.Type), "/deliveries/%s", d.ID), d.CreatedAt, kit.Code(addresses[d.Webhook]), deliveryStates[d.Status]}
			},
		})})
	}
	return page
}

func editWebhook(c *request) form {
	hook := notify.Webhook{Enabled: true}
	if id := c.param("webhook"); id != "" {
		hook = one(c, notify.Webhooks, given("id", id))
	}
	var offered []kit.Option
	for _, event := range eventTypes {
		if c.portal == carrier || !strings.HasPrefix(event.value, "cycle.") && !strings.HasPrefix(event.value, "file.") {
			offered = append(offered, kit.Option{Value: event.value, Label: event.label, Note: kit.Code(event.value)})
		}
	}
	fields := []*kit.Field{
		kit.Line("url", "Address", &hook.URL).Required().Wide().Set("placeholder", "https://"),
		kit.Checks("events", "Events", &hook.Events, offered...).Hint("With none ticked, all are sent."),
	}
	back := c.url("/webhooks")
	if hook.ID == "" {
		var added notify.NewWebhook
		return form{
			title: T("New webhook"), groups: kit.Fields(fields...), back: back,
			act:    func() { added = must(notify.AddWebhook(c.ctx, c.db, c.Key, c.Webhooks, c.actor, hook.Target)) },
			result: func() kit.Page { return secretPage("The webhook's signing secret", added.Secret, back) },
		}
	}
	return form{
		title: T("Webhook"), groups: kit.Fields(append(fields, kit.Check("enabled", "Send events", &hook.Enabled))...), back: back, done: T("Saved."),
		act: func() {
			must(notify.ChangeWebhook(c.ctx, c.db, c.Webhooks, c.actor, hook.ID, notify.WebhookChange{URL: hook.URL, Events: hook.Events, Enabled: &hook.Enabled}))
		},
	}
}

func removeWebhook(c *request) form {
	hook := one(c, notify.Webhooks, given("id", c.param("webhook")))
	return form{
		title: T("Remove this webhook?"), note: kit.Code(hook.URL), submit: "Remove", danger: true, back: c.url("/webhooks"), done: T("Removed."),
		act: func() { check(notify.RemoveWebhook(c.ctx, c.db, c.actor, hook.ID)) },
	}
}

func replayDelivery(c *request) form {
	d := one(c, notify.Deliveries, given("id", c.param("delivery")))
	return form{
		title: of(eventTypes, d.Type), note: kit.Code(d.Event), submit: "Send again", back: c.url("/webhooks"), done: T("It will be sent again."),
		before: kit.Card{Title: T("Attempts"), Body: kit.NewTable(d.Attempts, []T{"When", "Answer"}, func(a notify.Attempt) []any {
			return []any{a.At, locale.List{kit.If(a.Status != 0, fmt.Sprint("HTTP ", a.Status)), locale.Refusal(a.Error)}}
		}).Or(kit.Empty{Title: "Nothing has been sent yet"})},
		act: func() { must(notify.Replay(c.ctx, c.db, c.actor, d.ID)) },
	}
}
