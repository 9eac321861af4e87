package web

import (
	"cmp"
	"slices"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/rating"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/monthly"
	"tronco/internal/workflow/verify"
)

func monthReview(c *request) kit.Page {
	r := must(monthly.ReviewOf(c.ctx, c.db, c.actor, c.now))
	page := kit.Page{Title: T("Monthly close"), Actions: kit.Buttons{c.button("Verify the books", "/verify")}}
	if r.Month == 0 {
		page.Body = []any{kit.Empty{Title: "Nothing to close yet", Note: "The first month starts with the first reseller's contract.", Action: c.button("Resellers", "/resellers")}}
		return page
	}
	page.Body = []any{kit.Card{Title: T("Review of %s").With(r.Month), Note: T("None of these stops a close. Whatever comes later is billed with the next one."), Body: kit.Tasks{
		c.missingDaysStep(r), c.heldStep(r), c.leakageStep(r), c.changesStep(r), c.fiscalStep(r.Fiscal), c.totalsStep(r), c.approvalStep(r),
	}}}
	if closed := first(c, rating.CycleList, nil, pageSize); len(closed) > 0 {
		page.Body = append(page.Body, kit.Card{Title: T("Closed months"), Body: kit.NewTable(closed, []T{"Month", "Closed on", "Held calls", "Calls with no price"}, func(y rating.Cycle) []any {
			return []any{c.link(y.Month, "/months/%s", y.Month), y.ClosedAt, y.HeldCalls, y.LeakedCalls}
		})})
	}
	return page
}

func (c *request) missingDaysStep(r monthly.Review) kit.Task {
	if len(r.MissingDays) == 0 {
		return kit.Task{Tone: kit.Good, Title: T("Every day has calls")}
	}
	var runs locale.List
	for i, day := range r.MissingDays {
		if i > 0 && r.MissingDays[i-1] == day-1 {
			runs[len(runs)-1] = calendar.Period{From: runs[len(runs)-1].(calendar.Period).From, Until: day + 1}
		} else {
			runs = append(runs, calendar.Period{From: day, Until: day + 1})
		}
	}
	return kit.Task{Tone: kit.Warning, Title: locale.Count(len(r.MissingDays), "%s day has no calls", "%s days have no calls"), Note: runs, Action: c.button("Upload calls", "/uploads/new")}
}

func (c *request) heldStep(r monthly.Review) kit.Task {
	if r.HeldCalls == 0 {
		return kit.Task{Tone: kit.Good, Title: T("No calls are held")}
	}
	return kit.Task{Tone: kit.Warning, Title: locale.Count(r.HeldCalls, "%s call is held", "%s calls are held"), Note: T("They are not billed until the cause is fixed."), Action: c.button("Fix", "/held")}
}

func (c *request) leakageStep(r monthly.Review) kit.Task {
	if r.LeakedCalls == 0 {
		return kit.Task{Tone: kit.Good, Title: T("No leakage")}
	}
	return kit.Task{
		Tone: kit.Warning, Title: locale.Count(r.LeakedCalls, "%s call went to a paid destination with no price", "%s calls went to paid destinations with no price"),
		Note:   T("%s that nobody is billed for, such as calls abroad. Bar them on the switch.").With(locale.Minutes(r.LeakedSeconds)),
		Action: asking(c.button("Export to Excel", "/traffic"), "month", r.Month.String(), "destination", "other", "format", "xlsx"),
	}
}

func (c *request) changesStep(r monthly.Review) kit.Task {
	if c.now.Before(r.Month.End()) {
		return kit.Task{Title: T("Large changes"), Note: T("Bills are compared with the month before once this one is over.")}
	}
	if len(r.LargeChanges) == 0 {
		return kit.Task{Tone: kit.Good, Title: T("No bill is far from the month before")}
	}
	return kit.Task{
		Tone: kit.Warning, Title: T("Some bills are far from the month before"), Note: T("The largest of those that moved by half or more."),
		Body: kit.NewTable(r.LargeChanges, []T{"Customer", "Reseller", "The month before", "This one"}, func(k insight.Change) []any {
			return []any{c.ownerLink(customers.Owner(k.Name), k.Customer), k.Reseller, k.Was, k.Now}
		}),
	}
}

// resellersTable shows resellers' months, the largest first.
func (c *request) resellersTable(months []insight.Month, most int) kit.Table {
	var total insight.Month
	for _, m := range months {
		total.Documents, total.Sell, total.Cost, total.Minimum = total.Documents+m.Documents, total.Sell+m.Sell, total.Cost+m.TotalCost(), total.Minimum+m.Minimum
		total.OwnCost += m.OwnCost
	}
	slices.SortStableFunc(months, func(a, b insight.Month) int { return cmp.Compare(b.Sell, a.Sell) })
	table := kit.NewTable(months[:min(most, len(months))], []T{"Reseller", "Documents", "Billed to customers", "Own use", "Cost", "Minimum"}, func(m insight.Month) []any {
		return []any{kit.Link{Label: m.ResellerName, URL: c.urlIn(m.Reseller, "/")}, m.Documents, m.Sell, m.OwnCost, m.TotalCost(), m.Minimum}
	})
	table.Total = []any{locale.Count(len(months), "%s reseller", "All %s resellers"), total.Documents, total.Sell, total.OwnCost, total.Cost, total.Minimum}
	return table.Or(kit.Empty{Title: "The figures are being worked out"})
}

func (c *request) totalsStep(r monthly.Review) kit.Task {
	return kit.Task{Title: T("Draft totals"), Note: T("Without adjustments for earlier months, which the next step adds."), Body: c.resellersTable(r.Resellers, 10)}
}

func (c *request) approvalStep(r monthly.Review) kit.Task {
	task := kit.Task{Title: T("Approval"), Note: T("You see the exact totals before anything is issued."), Action: c.button("Approve and close", "/months/%s/close", r.Month).Main().Posting()}
	switch {
	case c.now.Before(r.Month.End()):
		task.Note, task.Action = T("The month can be closed from %s.").With(r.Month.Period().Until), kit.Link{}
	case r.Automatic:
		task.Note = T("Months close by themselves, this one from %s.").With(r.StartsAt)
	}
	return task
}

func closeMonth(c *request) form {
	month := c.monthParam()
	return form{
		title: T("Close %s").With(month), note: T("Closing issues the month's invoices and statements, and works out the payouts of the month before."),
		back: c.url("/months"), next: func() string { return c.url("/months/%s", month) }, done: T("%s is closed.").With(month),
		act: func() {
			check(monthly.ApproveAndClose(c.ctx, c.db, c.actor, c.now, month))
			c.applied.changedBooks = true
		},
		confirm: func(act func()) any {
			act()
			report := must(billing.ReportOf(c.ctx, c.db, c.actor, month, billing.ReportOptions{}))
			d := report.Draft()
			c.promise(d.Documents, d.Charged, d.Wholesale, report.Payouts)
			return []any{
				kit.Stats{
					{Label: "Invoices and statements", Value: d.Charged, Note: locale.List{locale.Count(d.Documents, "%s document", "%s documents"), T("with own use and adjustments")}},
					{Label: "Wholesale invoices", Value: d.Wholesale}, {Label: "Payouts", Value: d.Payouts, Note: month - 1},
				},
				kit.If(len(report.Payouts) > 0, kit.NewTable(report.Payouts, []T{"Reseller", "Payout", "Status"}, func(p billing.Payout) []any { return []any{p.Reseller, p.Net, payoutStatus(p)} })),
				kit.If(d.HeldCalls > 0, kit.Notice{Tone: kit.Warning, Text: locale.Count(d.HeldCalls, "%s call is held", "%s calls are held")}),
				kit.Notice{Tone: kit.Warning, Text: T("What is issued never changes. Late calls and corrections become adjustments in the next close.")},
			}
		},
	}
}

func closedMonth(c *request) kit.Page {
	month := c.monthParam()
	cycle := one(c, rating.CycleList, given("month", month.String()))
	return kit.Page{
		Title: month, Note: T("Closed on %s").With(cycle.ClosedAt), Above: []kit.Link{c.button("Monthly close", "/months")},
		Actions: kit.Buttons{
			asking(c.button("Payouts", "/payouts"), "month", (month - 1).String()), asking(c.button("See the invoices", "/documents"), "month", month.String()).Main(),
		},
		Body: []any{
			kit.Stats{{Label: "Held calls", Value: cycle.HeldCalls}, {Label: "Calls with no price", Value: cycle.LeakedCalls, Note: locale.Minutes(cycle.LeakedSeconds)}},
			c.resellersTable(all(c, insight.Months, given("month", month.String())), 1000),
		},
	}
}

func verifyBooks(c *request) form {
	var result *verify.Result
	return form{
		title: T("Verify the books"), note: T("Prices every stored call again, and checks each wallet, document and payout against it. It changes nothing, and can take a minute."),
		submit: "Verify", back: c.url("/months"), alone: true,
		act: func() {
			check(c.LongReads.Run(c.ctx, c.actor, func() (err error) {
				result, err = verify.Verify(c.ctx, c.db, c.actor)
				return err
			}))
		},
		result: func() kit.Page {
			page := kit.Page{Title: T("Verify the books"), Body: []any{
				kit.Notice{Tone: kit.Good, Text: T("Everything adds up.")},
				kit.Stats{{Label: "Calls", Value: result.Calls}, {Label: "Wallets", Value: result.Wallets}, {Label: "Documents", Value: result.Documents}, {Label: "Payouts", Value: result.Payouts}},
			}}
			if result.Found > 0 {
				page.Body[0] = kit.Notice{Tone: kit.Bad, Text: locale.Count(result.Found, "%s difference was found.", "%s differences were found.")}
				page.Body = append(page.Body, kit.NewTable(result.Differences, []T{"Subscription", "Details"}, func(d verify.Difference) []any { return []any{d.String(), d.Message} }))
			}
			return page
		},
	}
}
