package web

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/provisioning"
	"tronco/internal/platform/database"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
)

func switchRoutes() []route {
	const password = "/subscriptions/{subscription}/sip/{sip}/password"
	routes := []route{
		edit(selling, password, newSIPPassword, identity.ManageCustomers),
		edit(customer, password, newSIPPassword, identity.ManageUsers),
		page(carrier|selling, "/switch", switchTasks, identity.ReadSetup, identity.ReadCustomers),
		page(carrier|selling, "/switch/subscribers", subscriberList, identity.ReadSetup, identity.ReadCustomers),
		page(carrier, "/switch/differences", switchDifferences, identity.ReadCarrier),
		page(carrier, "/switch/refusals", labRefusals, identity.ReadCarrier),
	}
	for _, a := range []switchAction{markDone, retry, adopt, compareNow, putRight} {
		routes = append(routes, edit(a.places, "/switch/subscribers/{sip}/"+a.path, a.form, a.need), edit(a.places, "/switch/all/"+a.path, a.form, a.need))
	}
	return append(routes,
		page(carrier, "/switch/settings", switchSettings, identity.ReadCarrier),
		edit(carrier, "/switch/settings/edit", editSwitchSettings, identity.ManageCalls),
		edit(carrier, "/switch/settings/domain", editSIPDomain, identity.ManageCalls),
		edit(carrier, "/switch/settings/allowlist", editAllowlist, identity.ManageCalls),
		edit(carrier, "/switch/settings/mode", editSwitchMode, identity.ManageResellers))
}

// switchAction is done to one subscriber, or to all that it applies to.
type switchAction struct {
	path, back            string
	places                place
	need                  identity.Permission
	label, forAll, effect T
	run                   func(context.Context, *database.DB, identity.Actor, provisioning.Selection) (int64, error)
}

var (
	markDone = switchAction{
		"done", "/switch", carrier | ofReseller, identity.ManageCalls, "Mark as done", "Mark all as done",
		"This records that the switch has what the list asked for, on all of its pages. Whatever has changed since you opened it stays open.", provisioning.MarkDone,
	}
	retry = switchAction{
		"retry", "/switch", carrier | selling, identity.ManageCustomers, "Try again", "Try all again",
		"What failed or is held up is tried at once.", provisioning.Retry,
	}
	adopt = switchAction{
		"adopt", "/switch", carrier | ofReseller, identity.ManageCalls, "Adopt", "Adopt all",
		"From then on tronco sets the call limit, the rate plan, the block and the numbers, and the subscription's users can ask for a new password. The present password stays, and the subscriber is never removed.", provisioning.Adopt,
	}
	compareNow = switchAction{
		"check", "/switch/differences", carrier, identity.ManageCalls, "Compare now", "Compare all now",
		"The switch is only read.", provisioning.Check,
	}
	putRight = switchAction{
		"put-right", "/switch/differences", carrier, identity.ManageCalls, "Put right", "Put all right",
		"The switch is set to what tronco has. Numbers that are listed as extra are taken off, and a missing subscriber is created and needs a new password.", provisioning.PutRight,
	}
)

func (a switchAction) form(c *request) form {
	f := form{title: a.forAll, submit: a.forAll, before: kit.Paragraph{Text: a.effect}, back: c.url(a.back)}
	chosen := provisioning.Selection{All: true, Reseller: c.slug}
	if c.param("sip") != "" {
		s := brief(c, provisioning.Subscribers, c.where("accountcode", c.param("sip")))
		f.title, f.submit, f.note, chosen = a.label, a.label, kit.Code(s.Code), provisioning.Selection{Accounts: []string{s.Code}}
	}
	chosen.Revision, _ = strconv.ParseInt(c.query("seen"), 10, 64) // an address that came from no list has none
	var count int64
	f.act = func() { count = must(a.run(c.ctx, c.db, c.actor, chosen)) }
	f.next = func() string {
		if count == 0 {
			c.announce(T("Nothing was done, since the list has changed. Look at it again."))
		} else {
			c.announce(locale.Count(count, "That applied to %s subscriber.", "That applied to %s subscribers."))
		}
		return c.url(a.back)
	}
	return f
}

// switchView is the switch as it stood when a page was read.
type switchView struct {
	provisioning.Summary
	c *request
}

func (c *request) switchView() switchView {
	return switchView{must(provisioning.SummaryOf(c.ctx, c.db, c.actor, c.slug)), c}
}

func (v switchView) one(a switchAction, s provisioning.Listed) kit.Link {
	return asking(v.c.button(a.label, "/switch/subscribers/%s/"+a.path, s.Code), "seen", fmt.Sprint(v.Revision))
}

func (v switchView) all(a switchAction, offered bool) kit.Link {
	return onlyIf(offered, asking(v.c.button(a.forAll, "/switch/all/"+a.path), "seen", fmt.Sprint(v.Revision)))
}

func (v switchView) isManual() bool { return v.Mode == provisioning.Manual }

var switchModes = map[provisioning.Mode]kit.Badge{
	provisioning.Manual: {Label: T("Not connected")}, provisioning.Lab: {Label: T("LAB mode"), Tone: kit.Warning}, provisioning.Live: {Label: T("Connected"), Tone: kit.Good},
}

func (v switchView) page(actions kit.Buttons, body ...any) kit.Page {
	c := v.c
	whole := c.acrossResellers()
	unconfirmed := kit.Notice{Tone: kit.Warning, Text: T("Nothing is sent to the switch until the carrier has confirmed a rate plan."), Action: c.button("Confirm a rate plan", "/switch/settings/edit")}
	return kit.Page{
		Title: T("Switch"), Badges: []kit.Badge{switchModes[v.Mode]}, Actions: actions, Body: []any{kit.If(!v.isManual() && !v.Confirmed, unconfirmed), body},
		Tabs: []kit.Link{
			c.tab("To do", "/switch"), c.tab("Subscribers", "/switch/subscribers"), onlyIf(whole, c.tab("Differences", "/switch/differences")),
			onlyIf(whole, c.tab("Refused writes", "/switch/refusals")), onlyIf(whole, c.tab("Settings", "/switch/settings")),
		},
	}
}

var subscriberStatuses = terms{
	{"pending", "Pending", ""}, {"failed", "Failed", ""}, {"lab", "Held by LAB mode", ""},
	{"found", "Already on the switch", "tronco did not create it, and leaves it alone until the carrier adopts it."},
	{"taken", "Username taken", "The switch has another subscriber of this name. End this SIP account, and add another."},
	{"done", "Up to date", ""},
}

func subscriberBadge(s provisioning.Listed) kit.Badge {
	tones := map[provisioning.Status]kit.Tone{provisioning.Done: kit.Good, provisioning.Failed: kit.Bad, provisioning.Taken: kit.Bad, provisioning.HeldByLab: kit.Warning, provisioning.Found: kit.Warning}
	return kit.Badge{Label: of(subscriberStatuses, s.Status), Tone: tones[s.Status]}
}

func subscriberStatus(s provisioning.Listed) any {
	at := slices.IndexFunc(subscriberStatuses, func(t term) bool { return t.value == string(s.Status) })
	return kit.Noted{Value: subscriberBadge(s), Note: locale.List{
		kit.If(subscriberStatuses[at].note != "", subscriberStatuses[at].note), locale.Refusal(s.Problem), kit.If(s.NextTryAt != nil, T("Next try: %s").With(s.NextTryAt)),
	}}
}

// wantedState says all that a subscriber should be, so that a person can set it without knowing what it was.
func wantedState(state provisioning.State) any {
	switch state.Phase {
	case provisioning.Gone:
		return T("Removed from the switch")
	case provisioning.Ended:
		return T("Ended: blocked, with no numbers")
	case provisioning.InService:
	}
	said := kit.Noted{Value: locale.List{
		map[bool]T{false: "May call", true: "Outgoing calls blocked"}[state.Blocked], kit.If(state.CallLimit != 0, locale.Count(state.CallLimit, "%s channel", "%s channels")),
	}, Note: T("No numbers")}
	if len(state.DIDs) > 0 {
		numbers := locale.List{}
		for _, number := range state.DIDs {
			numbers = append(numbers, number)
		}
		said.Note = numbers
	}
	return said
}

func (v switchView) subscribers(filters kit.Filters, where map[string]string, empty kit.Empty) []any {
	c := v.c
	return paged(c, filters, provisioning.Subscribers, where, layout[provisioning.Listed]{
		head: []T{"SIP account", "Subscription", "Should be", "Status", ""}, empty: empty,
		row: func(s provisioning.Listed) []any {
			wanted, action := wantedState(s.Wanted), kit.Link{}
			switch {
			case s.Status == provisioning.Done:
			case v.isManual():
				action = v.one(markDone, s).Posting()
			case s.Status == provisioning.Found:
				action, wanted = v.one(adopt, s), kit.Noted{Value: wanted, Note: differences(s)}
			case s.Status != provisioning.Pending:
				action = v.one(retry, s).Posting()
			}
			if v.isManual() && s.Status != provisioning.Done && s.Confirmed != nil {
				wanted = []any{wanted, kit.Paragraph{Text: kit.Noted{Value: T("It was:"), Note: wantedState(*s.Confirmed)}}}
			}
			return []any{kit.Noted{Value: s.Code, Note: c.resellerCell(s.Reseller)}, c.ownerLink(s.Owner, s.CustomerName), wanted, subscriberStatus(s), kit.If(action.URL != "", kit.Buttons{action})}
		},
	})
}

func switchTasks(c *request) kit.Page {
	v := c.switchView()
	tasks := v.subscribers(kit.Filters{}, c.where("open", "true"), kit.Empty{Title: "The switch is up to date", Note: "New trunks, channels, numbers and blocks appear here until the switch has them."})
	if v.isManual() {
		return v.page(kit.Buttons{v.all(markDone, v.Pending+v.Failed+v.Lab+v.Found > 0)},
			kit.Notice{Text: T("No switch is connected, so the carrier's staff make these changes by hand and tick them off.")}, tasks)
	}
	return v.page(kit.Buttons{v.all(retry, v.Failed+v.Lab > 0), v.all(adopt, v.Found > 0)}, kit.Stats{
		{Label: "Pending", Value: v.Pending}, {Label: "Failed", Value: v.Failed}, {Label: "Held by LAB mode", Value: kit.If(v.Mode == provisioning.Lab, v.Lab)},
		{Label: "Already on the switch", Value: kit.If(v.Found > 0, v.Found)}, {Label: "Subscribers", Value: v.Subscribers},
	}, tasks)
}

func subscriberList(c *request) kit.Page {
	var text, status string
	v := c.switchView()
	filters := c.filters(searchFilter(&text), kit.Select("status", "Status", &status, subscriberStatuses.orAll()...))
	return v.page(nil, v.subscribers(filters, c.where("q", text, "status", status), kit.Empty{Title: "No subscribers", Note: "Each SIP account on one of the switch's SIP domains is a subscriber."}))
}

func differences(s provisioning.Listed) (said locale.List) {
	for _, d := range s.Differences {
		said = append(said, map[provisioning.DifferenceKind]any{
			provisioning.Missing:       T("It is not on the switch"),
			provisioning.OtherLimit:    T("The call limit is %s, and should be %s").With(d.Found, d.Wanted),
			provisioning.OtherRatePlan: T("The rate plan is %s, and should be %s").With(fmt.Sprint(d.Found), fmt.Sprint(d.Wanted)),
			provisioning.NotBlocked:    T("It can call, and should be blocked"),
			provisioning.StillBlocked:  T("It is blocked, and should not be"),
			provisioning.MissingDID:    T("It lacks %s").With(d.Number),
			provisioning.ExtraDID:      T("It has the extra number %s").With(d.Number),
		}[d.Kind])
	}
	return said
}

func switchDifferences(c *request) kit.Page {
	v := c.switchView()
	empty := kit.Empty{Title: "No differences were found", Note: "Each night the switch's subscribers, limits, blocks and numbers are compared with tronco's."}
	if v.isManual() {
		empty.Title = "There is no switch to compare with"
	}
	return v.page(kit.Buttons{v.all(compareNow, !v.isManual()).Posting(), v.all(putRight, !v.isManual() && v.Differing > 0)},
		kit.If(v.ToCheck > 0, kit.Notice{Text: locale.Count(v.ToCheck, "%s subscriber is still to be read.", "%s subscribers are still to be read.")}),
		kit.If(v.Unread > 0, kit.Notice{Tone: kit.Warning, Text: locale.Count(v.Unread, "%s subscriber could not be read.", "%s subscribers could not be read.")}),
		paged(c, kit.Filters{}, provisioning.Differing, nil, layout[provisioning.Listed]{
			head: []T{"SIP account", "Subscription", "On the switch", "When", ""}, empty: empty,
			row: func(s provisioning.Listed) []any {
				return []any{
					kit.Noted{Value: s.Code, Note: s.Reseller}, c.ownerLink(s.Owner, s.CustomerName), differences(s), s.CheckedAt,
					kit.Buttons{v.one(compareNow, s).Posting(), v.one(putRight, s)},
				}
			},
		}))
}

func labRefusals(c *request) kit.Page {
	writes := terms{
		{"create", "Create the subscriber", ""}, {"update", "Set the limit and the rate plan", ""}, {"block", "Block outgoing calls", ""}, {"unblock", "Unblock", ""},
		{"password", "New password", ""}, {"remove", "Remove the subscriber", ""}, {"add_did", "Add a number", ""}, {"remove_did", "Take a number off", ""}, {"reload", "Reload", ""},
	}
	return c.switchView().page(nil, paged(c, kit.Filters{}, provisioning.Refusals, nil, layout[provisioning.Refusal]{
		head: []T{"SIP account", "What", "When", "Who"}, export: "refused-writes",
		empty: kit.Empty{Title: "No write has been refused", Note: "In LAB mode, each write outside the allowlist is refused and listed here."},
		row: func(r provisioning.Refusal) []any {
			return []any{kit.Code(r.Code), locale.List{of(writes, r.Action), kit.If(r.Number != "", r.Number)}, r.At, r.AskedBy}
		},
	}))
}
