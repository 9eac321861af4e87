package web

import (
	"fmt"
	"strconv"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

func (c *request) heldPage(body ...any) kit.Page {
	return kit.Page{
		Title: T("Held calls"), Note: T("They are kept, and not billed until their cause is fixed. They are then rated by themselves."), Body: body,
		Tabs: []kit.Link{c.tab("By cause", "/held"), c.tab("One by one", "/held/calls")},
	}
}

func heldGroups(c *request) kit.Page {
	byCause := map[rating.Cause][]rating.HeldGroup{}
	for _, group := range must(rating.ListHeld(c.ctx, c.db, c.actor, "", 0)).Groups {
		byCause[group.Cause] = append(byCause[group.Cause], group)
	}
	var cards []any
	card := func(cause rating.Cause, note, subject T, fix func(rating.HeldGroup) kit.Buttons) {
		groups := byCause[cause]
		if groups == nil {
			return
		}
		shown := kit.Card{Title: of(heldCauses, cause), Note: note}
		if len(groups) > pageSize {
			groups, shown.Note = groups[:pageSize], locale.List{note, T("These are the %s largest of %s.").With(pageSize, len(groups))}
		}
		shown.Body = kit.NewTable(groups, []T{subject, "Calls", "Days", ""}, func(g rating.HeldGroup) []any {
			var name any = kit.Code(g.Subject)
			if cause == rating.Conflict {
				name = T("Import %s").With(g.Import)
			} else if g.Subject == "" {
				name = T("Empty")
			}
			return []any{kit.Noted{Value: name, Note: g.Source}, g.Calls, calendar.Period{From: calendar.DayOf(g.First), Until: calendar.DayOf(g.Last) + 1}, fix(g)}
		})
		cards = append(cards, shown)
	}
	card(rating.UnknownAccount, "No subscription held this account code on those days.", "SIP account", func(g rating.HeldGroup) kit.Buttons {
		if g.Subject == "" {
			return kit.Buttons{c.button("Change the source", "/sources/%s", g.Source)}
		}
		return kit.Buttons{asking(c.button("Assign to a subscription", "/held/account"), "accountcode", g.Subject, "from", calendar.DayOf(g.First).String())}
	})
	card(rating.UnknownDestination, "The number has no known shape. It may start with a trunk's prefix, or be internal.", "Number called", func(g rating.HeldGroup) kit.Buttons {
		return kit.Buttons{
			c.button("Change the source", "/sources/%s", g.Source),
			onlyIf(g.Subject != "", asking(c.button("Name its destination", "/rules/prefix"), "held", g.Subject, "from", calendar.DayOf(g.First).String())),
		}
	})
	card(rating.Conflict, "A file has other details for a call that is already stored.", "Import", func(g rating.HeldGroup) kit.Buttons {
		return kit.Buttons{asking(c.button("Compare and choose", "/held/conflicts"), "import", fmt.Sprint(g.Import))}
	})
	if cards == nil {
		return c.heldPage(kit.Empty{Title: "No calls are held", Note: "Every call that came in has been accounted for."})
	}
	return c.heldPage(cards...)
}

func heldCalls(c *request) kit.Page {
	var cause, imported string
	filters := c.filters(kit.Select("cause", "Cause", &cause, heldCauses.orAll()...), kit.Line("import", "Import", &imported))
	return c.heldPage(paged(c, filters, rating.HeldList, given("cause", cause, "import", imported), layout[rating.HeldCall]{
		head: []T{"Cause", "When", "SIP account", "Number called", "Length", "File", ""}, export: "held", empty: kit.Empty{Title: "No calls are held"},
		row: func(h rating.HeldCall) []any {
			return []any{
				of(heldCauses, h.Cause), h.StartedAt, kit.Code(h.Account), locale.Phone(h.Number), locale.Seconds(h.Seconds), kit.Noted{Value: h.File, Note: T("line %s").With(h.Line)},
				kit.Buttons{onlyIf(h.Cause == rating.Conflict, asking(c.button("Choose", "/held/conflicts"), "id", fmt.Sprint(h.ID)))},
			}
		},
	}))
}

func assignAccount(c *request) form {
	var (
		code, text, chosen string
		day                = c.today
		options            []kit.Option
		byName             = map[string]customers.ListedSubscription{}
	)
	account, from := accountField(&code).Required(), fromField(&day).Hint("The day of its first held call.")
	c.filters(account, from)
	finder := c.filters(kit.Line("q", "Find the subscription", &text), kit.Hidden("accountcode", &code), kit.Hidden("from", new(day.String())))
	const most = 6
	for _, s := range first(c, customers.SubscriptionList.Ordered(true), given(append(byNameOrDocument(text), "on", day.String())...), most) {
		name := customers.Name{Reseller: s.Reseller, Subscription: s.Code}.String()
		options, byName[name] = append(options, kit.Option{Value: name, Label: s.CustomerName, Note: locale.List{name, calendar.Period{From: s.From, Until: s.Until}}}), s
	}
	return form{
		title: T("Assign %s to a subscription").With(code), back: c.url("/held"), done: T("The account is assigned, and its held calls are rated."),
		before: []any{finder, kit.If(options == nil, kit.Empty{Title: "Nothing was found", Note: "Only subscriptions that were in force on the day of the first held call can take it."})},
		groups: kit.Fields(kit.Radios("subscription", "Subscription", &chosen, options...), account, from),
		act: func() {
			s, found := byName[chosen]
			if !found {
				stop(fault.New("subscription", "is required"))
			}
			subscription{s, c}.put(entry{"sip_accounts": []entry{{"accountcode": code, "from": day}}})
		},
		confirm: func(act func()) any {
			s := byName[chosen]
			c.slug = s.Reseller
			defer func() { c.slug = "" }()
			return c.priced(&s.Code, func() any { return T("From %s, the calls of %s are billed to %s.").With(day, code, s.CustomerName) }, &day)(act)
		},
	}
}

func settleConflicts(c *request) form {
	r, settled := rating.Resolution{Keep: rating.KeepFirst}, 0
	conflicts := first(c, rating.HeldList, given("cause", string(rating.Conflict), "import", c.query("import"), "id", c.query("id")), pageSize)
	if len(conflicts) == 0 {
		stop(errNoPage)
	}
	if id, err := strconv.ParseInt(c.query("id"), 10, 64); err == nil {
		r.IDs = []int64{id}
	} else {
		r.ImportID = conflicts[0].Import
	}
	choices := terms{
		{"first", "Keep what was stored", "The new version is set aside, and nothing is billed differently."},
		{"second", "Take the new version", "The stored call is replaced, and priced again."},
		{"both", "Keep both", "For two real calls that only look like one in the wrong time zone."},
	}
	version := func(v *rating.Version) any {
		if v == nil {
			return ""
		}
		return kit.Noted{Value: locale.List{v.StartedAt, locale.Seconds(v.Seconds)}, Note: locale.List{v.Account, locale.Phone(v.Number)}}
	}
	return form{
		title: T("Compare and choose"), back: c.url("/held"), done: T("The conflicts are settled."), groups: kit.Fields(kit.Radios("keep", "What to do", &r.Keep, choices.options()...)),
		before: kit.NewTable(conflicts, []T{"The call's id", "Stored", "New"}, func(h rating.HeldCall) []any {
			return []any{kit.Code(h.CallID), version(h.First), version(&rating.Version{StartedAt: h.StartedAt, Account: h.Account, Number: h.Number, Seconds: h.Seconds})}
		}),
		act: func() { settled = must(rating.Resolve(c.ctx, c.db, c.actor, r)) },
		confirm: func(act func()) any {
			act()
			c.promise(settled)
			return []any{
				kit.Paragraph{Text: locale.List{locale.Count(settled, "%s conflict", "%s conflicts"), of(choices, r.Keep)}},
				kit.If(r.Keep != rating.KeepFirst, kit.Notice{Tone: kit.Warning, Text: T("This changes what is billed. For a month that is closed, the next close bills or credits the difference.")}),
			}
		},
	}
}
