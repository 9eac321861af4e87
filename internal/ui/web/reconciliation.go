package web

import (
	"fmt"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/reconciliation"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

func reconciliationRoutes() []route {
	return []route{
		edit(carrier, "/sources/{source}/pull", pullSource, identity.ManageCalls),
		page(carrier, "/reconciliation", reconciliationList, identity.ReadCarrier),
		edit(carrier, "/reconciliation/new", startReconciliation, identity.ManageCalls),
		page(carrier, "/reconciliation/{run}", reconciledDays, identity.ReadCarrier),
		page(carrier, "/reconciliation/{run}/{date}", reconciledAccounts, identity.ReadCarrier),
		page(carrier, "/reconciliation/{run}/{date}/calls", differingCalls, identity.ReadCarrier),
	}
}

var differenceReasons = terms{
	{"missing_here", "Missing here", ""}, {"missing_there", "Missing on the switch", ""}, {"unreadable", "Unreadable row", ""}, {"held", "Held here", ""},
	{"other_duration", "Other duration", ""}, {"other_details", "Other account, number or direction", ""}, {"other_billed_seconds", "Other billed time", ""}, {"other_price", "Other price", ""},
}

// Each figure has a column for the switch and one for us, so that an export has both.
var totalsHead = []T{"Switch's calls", "Our calls", "Switch's seconds", "Our seconds", "Switch's billed seconds", "Our billed seconds", "Switch's price", "Our price", "Calls that differ"}

// totalsRow has the cells under totalsHead, after a first. The count of the calls that differ leads to them.
func totalsRow(first any, t reconciliation.Totals, calls kit.Link) []any {
	calls.Label = t.Differing
	return []any{
		first, t.Switch.Calls, t.Ours.Calls, t.Switch.Seconds, t.Ours.Seconds, t.Switch.Billed, t.Ours.Billed,
		roundedPrice(t.Switch), roundedPrice(t.Ours), kit.Noted{Value: onlyIf(t.Differing > 0, calls), Note: gravestReason(t)},
	}
}

func roundedPrice(sum reconciliation.Sum) money.Cents {
	return (money.Micros(sum.Price) + money.Scale/2).Cents()
}

func gravestReason(t reconciliation.Totals) any {
	for _, reason := range reconciliation.Reasons {
		if t.Reasons[reason] > 0 {
			return locale.List{of(differenceReasons, reason), t.Reasons[reason]}
		}
	}
	return nil
}

func reasonStats(t reconciliation.Totals) (stats kit.Stats) {
	stats = kit.Stats{{Label: "Switch's calls", Value: t.Switch.Calls}, {Label: "Our calls", Value: t.Ours.Calls}}
	for _, reason := range differenceReasons {
		if calls := t.Reasons[reconciliation.Reason(reason.value)]; calls > 0 {
			stats = append(stats, kit.Stat{Label: reason.label, Value: calls})
		}
	}
	return stats
}

func runPeriod(r reconciliation.Run) calendar.Period {
	return calendar.Period{From: r.From, Until: r.Until}
}

func runState(r reconciliation.Run) any {
	switch {
	case r.Status == reconciliation.Running:
		return kit.Badge{Label: T("Comparing…")}
	case r.Status == reconciliation.Failed:
		return kit.Badge{Label: T("Failed"), Tone: kit.Bad}
	case r.Totals.Differing > 0:
		return kit.Noted{Value: kit.Badge{Label: locale.Count(r.Totals.Differing, "%s call differs", "%s calls differ"), Tone: kit.Warning}, Note: gravestReason(r.Totals)}
	}
	return kit.Badge{Label: T("No call differs"), Tone: kit.Good}
}

func (c *request) sourceOptions() (options []kit.Option) {
	for _, s := range c.sources() {
		options = append(options, kit.Option{Value: s.Name, Label: locale.List{s.Name, of(formats, s.Format)}})
	}
	return options
}

func reconciliationList(c *request) kit.Page {
	start := c.button("Compare a period", "/reconciliation/new")
	return kit.Page{
		Title: T("Reconciliation"), Note: T("Calls, seconds and prices against the switch's own. Each night, the day before is compared."), Actions: kit.Buttons{start.Main()},
		Body: paged(c, kit.Filters{}, reconciliation.Runs, nil, layout[reconciliation.Run]{
			head: []T{"Days", "When", "Switch's calls", "Our calls", "State"}, empty: kit.Empty{Title: "Nothing has been compared yet", Action: start},
			row: func(r reconciliation.Run) []any {
				return []any{kit.Noted{Value: c.link(runPeriod(r), "/reconciliation/%s", r.ID), Note: r.Source}, r.At, r.Totals.Switch.Calls, r.Totals.Ours.Calls, runState(r)}
			},
		}),
	}
}

func startReconciliation(c *request) form {
	var id int32
	r := reconciliation.Request{From: c.today - 1, Until: c.today}
	return form{
		title: T("Compare a period"), submit: "Compare", back: c.url("/reconciliation"), next: func() string { return c.url("/reconciliation/%s", id) },
		note: T("Nothing is billed or changed. A long period reads much of the switch's table, so it is best compared off-peak."),
		groups: kit.Fields(kit.Select("source", "Source", &r.Source, c.sourceOptions()...).Required(),
			kit.Date("from", "First day", &r.From).Required(), kit.LastDay("until", "Last day", &r.Until).Required()),
		act: func() { id = must(reconciliation.Start(c.ctx, c.db, c.actor, r)) },
	}
}

func (c *request) reconciliationRun() reconciliation.Run {
	return brief(c, reconciliation.Runs, given("id", c.param("run")))
}

func reconciledDays(c *request) kit.Page {
	r := c.reconciliationRun()
	page := kit.Page{Title: runPeriod(r), Note: locale.List{r.Source, r.At}, Above: []kit.Link{c.button("Reconciliation", "/reconciliation")}}
	if r.Status == reconciliation.Running {
		done := len(all(c, reconciliation.Days, given("run", fmt.Sprint(r.ID))))
		page.Body = []any{kit.Refreshing{Body: kit.Card{Title: T("Comparing…"), Body: kit.Meter{Label: "Progress", Part: int64(done), Of: runPeriod(r).Days()}}}}
		return page
	}
	page.Body = append([]any{
		kit.If(r.Failure != "", kit.Notice{Tone: kit.Bad, Text: locale.Refusal(r.Failure)}),
		kit.If(!r.FromTable, kit.Notice{Text: T("This source has no database, so the switch's figures are those of its files. A call that is in no file cannot be found.")}),
		kit.If(r.Totals.PricesLookLikeCents(), kit.Notice{Tone: kit.Warning, Text: T("The switch's prices are read as reais, and are so far above ours that they may be centavos.")}),
		reasonStats(r.Totals),
	}, paged(c, kit.Filters{}, reconciliation.Days, given("run", fmt.Sprint(r.ID)), layout[reconciliation.ComparedDay]{
		head: append([]T{"Day"}, totalsHead...), export: "reconciled-days", empty: kit.Empty{Title: "Nothing has been compared yet"},
		row: func(d reconciliation.ComparedDay) []any {
			return totalsRow(c.link(d.Day, "/reconciliation/%s/%s", r.ID, d.Day), d.Totals, c.link(nil, "/reconciliation/%s/%s/calls", r.ID, d.Day))
		},
	})...)
	return page
}

// reconciledDay is the frame of a day's pages. It also returns the filters that pick the day's rows.
func (c *request) reconciledDay() (page kit.Page, where []string) {
	r, where := c.reconciliationRun(), []string{"run", c.param("run"), "day", c.param("date")}
	d := brief(c, reconciliation.Days, given(where...))
	missing := d.Totals.Reasons[reconciliation.MissingHere]
	return kit.Page{
		Title: d.Day, Note: locale.List{r.Source, r.At}, Above: []kit.Link{c.button("Reconciliation", "/reconciliation"), c.link(runPeriod(r), "/reconciliation/%s", r.ID)},
		Tabs: []kit.Link{c.tab("By account", "/reconciliation/%s/%s", r.ID, d.Day), c.tab("Calls that differ", "/reconciliation/%s/%s/calls", r.ID, d.Day)},
		Body: []any{
			kit.If(missing > 0, kit.Notice{
				Tone: kit.Warning, Text: locale.Count(missing, "%s call of the switch was never pulled.", "%s calls of the switch were never pulled."),
				Action: asking(c.button("Pull this day again", "/sources/%s/pull", r.Source), "day", d.Day.String()),
			}),
			reasonStats(d.Totals),
		},
	}, where
}

func reconciledAccounts(c *request) kit.Page {
	var account string
	page, where := c.reconciledDay()
	filters := c.filters(kit.Line("accountcode", "SIP account", &account))
	page.Body = append(page.Body, paged(c, filters, reconciliation.Accounts, given(append(where, "accountcode", account)...), layout[reconciliation.ComparedAccount]{
		head: append([]T{"SIP account"}, totalsHead...), export: "reconciled-accounts", empty: kit.Empty{Title: "Neither side has a call on this day"},
		row: func(a reconciliation.ComparedAccount) []any {
			return totalsRow(kit.Code(a.Account), a.Totals, asking(c.link(nil, "/reconciliation/%s/%s/calls", a.Run, a.Day), "accountcode", a.Account))
		},
	})...)
	return page
}

func differingCalls(c *request) kit.Page {
	var account, reason string
	page, where := c.reconciledDay()
	page.Note = locale.List{page.Note, T("Up to %s calls are kept for each account and reason.").With(reconciliation.MaxListed)}
	filters := c.filters(kit.Line("accountcode", "SIP account", &account), kit.Select("reason", "Why", &reason, differenceReasons.orAll()...))
	page.Body = append(page.Body, paged(c, filters, reconciliation.Differences, given(append(where, "accountcode", account, "reason", reason)...), layout[reconciliation.DifferingCall]{
		head: []T{"The call's id", "When", "SIP account", "Why", "On the switch", "Here"}, export: "differing-calls", empty: kit.Empty{Title: "No call differs"},
		row: func(d reconciliation.DifferingCall) []any {
			why := kit.Noted{Value: of(differenceReasons, d.Reason), Note: locale.Refusal(d.Note)}
			if d.Reason == reconciliation.Held {
				why = kit.Noted{Value: c.link(why.Value, "/held"), Note: of(heldCauses, d.Note)}
			}
			return []any{kit.Code(d.CallID), d.StartedAt, kit.Code(d.Account), why, callVersion(d.Switch), callVersion(d.Ours)}
		},
	})...)
	return page
}

func callVersion(v *reconciliation.CallVersion) any {
	if v == nil {
		return ""
	}
	figures := locale.List{locale.Seconds(v.Seconds)}
	if v.Billed != nil {
		figures = append(figures, T("billed as %s").With(locale.Seconds(*v.Billed)))
	}
	if v.Price != nil {
		figures = append(figures, money.Micros(*v.Price))
	}
	return kit.Noted{Value: figures, Note: locale.List{v.Account, locale.Phone(v.Number)}}
}
