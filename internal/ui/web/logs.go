package web

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"tronco/internal/domain/audit"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/notify"
	"tronco/internal/platform/listing"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

// details spells a row's columns, each with what it was if it changed. Keys that only tie rows together say nothing to a person.
func (c *request) details(before, after listing.Object) string {
	spell := func(column string, raw json.RawMessage) string {
		var (
			text  string
			cents money.Cents
		)
		switch {
		case string(raw) == "null":
			return "—"
		case strings.HasSuffix(column, "_cents") && json.Unmarshal(raw, &cents) == nil:
			return c.language.Say(cents)
		case json.Unmarshal(raw, &text) == nil:
			return text
		}
		return string(raw)
	}
	if after == nil {
		before, after = nil, before
	}
	var parts locale.List
	for _, column := range slices.Sorted(maps.Keys(after)) {
		value := spell(column, after[column])
		if before[column] != nil {
			value = spell(column, before[column]) + " → " + value
		}
		if value != "" && column != "id" && !strings.HasSuffix(column, "_id") {
			parts = append(parts, strings.TrimSuffix(column, "_cents")+": "+value)
		}
	}
	return c.language.Say(parts)
}

func auditLog(c *request) kit.Page {
	var (
		subject, who string
		from, until  calendar.Day
	)
	subjects := slices.SortedFunc(slices.Values(auditSubjects), func(a, b term) int { return cmp.Compare(c.language.Say(a.label), c.language.Say(b.label)) })
	filters := c.filters(kit.Select("subject", "What", &subject, terms(subjects).orAll()...), kit.Line("actor", "Who", &who), kit.Date("from", "From", &from), kit.LastDay("to", "To", &until))
	actions := terms{{"insert", "Added", ""}, {"update", "Changed", ""}, {"delete", "Removed", ""}}
	return kit.Page{Title: T("Audit log"), Body: paged(c, filters, audit.Log, c.where("subject", subject, "actor", who, "from", from.String(), "until", until.String()), layout[audit.Record]{
		head: []T{"What", "When", "Who", "Reseller", "Details"}, export: "audit", empty: kit.Empty{Title: "Nothing has changed yet"},
		row: func(r audit.Record) []any {
			return []any{
				kit.Noted{Value: of(auditSubjects, r.Subject), Note: locale.List{of(actions, r.Action), r.Label}}, r.At, kit.Noted{Value: r.Actor, Note: r.Via}, c.resellerCell(r.Reseller),
				kit.Code(c.details(r.Before, r.After)),
			}
		},
	})}
}

func eventList(c *request) kit.Page {
	var kind string
	filters := c.filters(kit.Select("type", "Type", &kind, eventTypes.orAll()...))
	return kit.Page{Title: T("Events"), Tabs: c.integrationTabs(), Body: paged(c, filters, notify.Events, given("type", kind), layout[notify.Event]{
		head: []T{"Event", "When", "Reseller", "Subscription", "Details"}, empty: kit.Empty{Title: "Nothing has happened yet", Note: "Blocks, invoices and payments appear here."},
		row: func(e notify.Event) []any {
			return []any{of(eventTypes, e.Type), e.At, c.resellerCell(e.Reseller), kit.If(e.Subscription != "", c.ownerLink(e.Owner, "")), kit.Code(c.details(nil, e.Data))}
		},
	})}
}

func jobList(c *request) kit.Page {
	states := map[string]kit.Badge{
		"running": {Label: T("Running"), Tone: kit.Good}, "retryable": {Label: T("Will try again"), Tone: kit.Warning},
		"discarded": {Label: T("Failed"), Tone: kit.Bad}, "cancelled": {Label: T("Cancelled")},
	}
	return kit.Page{
		Title: T("Jobs"), Note: T("Background work that is waiting, running or has failed. What succeeds is not listed."),
		Body: paged(c, kit.Filters{}, notify.Jobs, nil, layout[notify.Job]{
			head: []T{"Job", "Status", "Due", "Attempts", "Last error"}, empty: kit.Empty{Title: "All caught up", Note: "No job is waiting, and none has failed."},
			row: func(j notify.Job) []any {
				return []any{kit.Code(j.Kind), cmp.Or(states[j.State], kit.Badge{Label: T("Waiting")}), j.ScheduledAt, j.Attempts, kit.If(j.LastError != "", j.LastError)}
			},
		}),
	}
}

func search(c *request) kit.Page {
	text := strings.TrimSpace(c.query("q"))
	page := kit.Page{Title: T("Search")}
	if text == "" {
		page.Body = []any{kit.Empty{Title: "What are you looking for?", Note: "Type a name, a phone number, a CPF or CNPJ, an account code or an invoice's number."}}
		return page
	}
	kinds := terms{{"reseller", "Reseller", ""}, {"customer", "Customer", ""}, {"subscription", "Subscription", ""}, {"document", "Invoice", ""}}
	address := func(f insight.Found) string {
		if f.Kind == "reseller" {
			return c.urlIn(f.Reseller, "/")
		}
		return c.urlIn(f.Reseller, "/%ss/%s", f.Kind, f.Key)
	}
	found := slices.DeleteFunc(must(insight.Search(c.ctx, c.db, c.actor, text)), func(f insight.Found) bool { return address(f) == "" })
	if len(found) == 1 {
		c.instead = func() error {
			c.redirect(address(found[0]))
			return nil
		}
	}
	page.Body = []any{kit.NewTable(found, []T{"Name", "What", "Details", "Reseller"}, func(f insight.Found) []any {
		details := locale.List{kit.If(f.Kind != "customer", f.Key), taxid.ID(f.Detail)}
		if f.Kind == "subscription" {
			details[1] = locale.Phone(f.Detail)
		}
		return []any{kit.Link{Label: f.Name, URL: address(f)}, of(kinds, f.Kind), details, c.resellerCell(f.Reseller)}
	}).Or(kit.Empty{Title: "Nothing was found", Note: "Type a name, a phone number, a CPF or CNPJ, an account code or an invoice's number."})}
	return page
}
