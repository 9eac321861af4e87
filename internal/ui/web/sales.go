package web

import (
	"cmp"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/sales"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	desks "tronco/internal/workflow/selling"
)

var (
	kanbanColumns = terms{{"lead", "Leads", ""}, {"negotiating", "Negotiating", ""}, {"won", "Won deals", ""}, {"lost", "Lost deals", ""}}
	stages        = terms{
		{"draft", "Not sent yet", ""}, {"sent", "Sent to the lead", ""}, {"viewed", "Opened by the lead", ""}, {"accepted", "Awaiting the signature", ""},
		{"signed", "Signed, not active yet", ""}, {"won", "Signed and active", ""}, {"lost", "Lost", ""}, {"expired", "Expired", ""},
	}
	funnelSteps = terms{{"draft", "Leads", ""}, {"sent", "Sent out", ""}, {"viewed", "Seen", ""}, {"accepted", "Accepted", ""}, {"signed", "Signed", ""}}
	lossReasons = terms{
		{"price", "The price", ""}, {"competitor", "Another provider", ""}, {"coverage", "A number or a feature is missing", ""}, {"timing", "Not now", ""},
		{"no_answer", "No answer", ""}, {"other", "Another reason", ""},
	}
	trialStatuses = terms{{"running", "On trial", ""}, {"converted", "Became a subscription", ""}, {"ended", "Ended", ""}}
)

func salesRoutes() []route {
	const at, read, write = "/proposals/{proposal}", identity.ReadProposals, identity.ManageProposals
	return append(leadRoutes(),
		page(carrier|selling, "/proposals", proposalBoard, read),
		page(carrier|selling, "/proposals/all", proposalList, read),
		page(carrier|selling, "/funnel", funnel, read),
		page(selling, "/results", salesResults, read),
		page(carrier|selling, "/trials", trialList, read),
		edit(selling, "/new-proposal", editProposal, write),
		edit(ofReseller, "/settings/proposal", editWholesale, identity.ManageResellers),
		page(selling, at, proposalPage, read),
		page(selling, at+"/revisions/{revision}", revisionPage, read),
		edit(selling, at+"/edit", editProposal, write),
		edit(selling, at+"/send", sendProposal, write),
		edit(selling, at+"/pin", newPIN, write),
		edit(selling, at+"/code", handCode, write),
		edit(selling, at+"/assign", assignProposal, write),
		edit(selling, at+"/note", noteProposal, write),
		edit(selling, at+"/lose", loseProposal, write),
		page(carrier|selling|customer, "/agreements", agreementList),
		page(carrier|selling|customer, "/agreements/{agreement}", agreementPage),
		page(carrier|selling|customer, "/agreements/{agreement}/{copy}", agreementCopy),
	)
}

func (c *request) desk() desks.Desk {
	return desks.Desk{Desk: sales.Desk{DB: c.db, Files: c.Files, Site: c.Site, Now: c.now, Outside: c.Signing, HasMail: c.HasMail}}
}

func (c *request) salesPage(body ...any) kit.Page {
	return kit.Page{
		Title: T("Sales"), Actions: kit.Buttons{c.button("New lead", "/new-proposal").Main()}, Body: body,
		Tabs: []kit.Link{c.tab("Board", "/proposals"), c.tab("Proposals", "/proposals/all"), c.tab("Funnel", "/funnel"), c.tab("Results", "/results"), c.tab("Trials", "/trials"), c.tab("Contracts", "/agreements")},
	}
}

func stageBadge(p sales.ListedProposal) kit.Badge {
	if p.Stage == sales.Lost {
		return kit.Badge{Label: of(lossReasons, p.LossReason)}
	}
	return kit.Badge{Label: of(stages, p.Stage), Tone: map[sales.Stage]kit.Tone{sales.Accepted: kit.Warning, sales.Signed: kit.Bad, sales.Won: kit.Good}[p.Stage]}
}

func (c *request) proposalLink(reseller, code string, label any) kit.Link {
	return kit.Link{Label: label, URL: c.urlIn(reseller, "/proposals/%s", code)}
}

func proposalBoard(c *request) kit.Page {
	const inALane = 12
	var board kit.Board
	for _, column := range must(sales.PipelineOf(c.ctx, c.db, c.actor, c.slug, 0)).Kanban {
		lane := kit.Lane{
			Title: of(kanbanColumns, column.Name), Note: locale.List{column.Proposals, T("%s a month").With(column.Monthly)},
			More: onlyIf(column.Proposals > inALane, asking(c.button("See all", "/proposals/all"), "kanban", column.Name)),
		}
		for _, p := range first(c, sales.Proposals, c.where("kanban", column.Name, "wholesale", "false"), inALane) {
			lane.Tickets = append(lane.Tickets, kit.Ticket{
				Link: c.proposalLink(p.Reseller, p.Code, p.For), Note: locale.List{c.resellerCell(p.Reseller), cmp.Or(p.Broker, p.Seller), p.OpenedOn}, Value: orNull(p.Monthly), Badge: stageBadge(p),
			})
		}
		board = append(board, lane)
	}
	return c.salesPage(board)
}

func proposalList(c *request) kit.Page {
	var text, kanban string
	filters := c.filters(searchFilter(&text), kit.Select("kanban", "Column", &kanban, kanbanColumns.orAll()...))
	return c.salesPage(paged(c, filters, sales.Proposals, c.where("q", text, "kanban", kanban), layout[sales.ListedProposal]{
		head: []T{"For", "Reseller", "Seller", "Opened on", "Valid until", "A month", "Stage"}, export: "proposals",
		empty: kit.Empty{Title: "No proposals yet", Note: "A lead needs only a name.", Action: c.button("New lead", "/new-proposal")},
		row: func(p sales.ListedProposal) []any {
			note := locale.List{p.Code, kit.If(p.Wholesale, T("The reseller itself"))}
			return []any{kit.Noted{Value: c.proposalLink(p.Reseller, p.Code, p.For), Note: note}, c.resellerCell(p.Reseller), locale.List{p.Seller, p.Broker}, p.OpenedOn, p.LastDay, p.Monthly, stageBadge(p)}
		},
	}))
}

func funnel(c *request) kit.Page {
	var (
		month calendar.Month
		since calendar.Day
	)
	filters := c.filters(kit.Month("month", "Opened since", &month, c.today.Month()-24, c.today.Month()))
	if month != 0 {
		since = month.First()
	}
	p := must(sales.PipelineOf(c.ctx, c.db, c.actor, c.slug, since))
	count := func(n int64) any { return n }
	chart := kit.Chart{Title: "Funnel", Unit: 1, Tick: count, Value: count, Series: []kit.Series{{Name: "Proposals"}}, Empty: kit.Empty{Title: "No proposals yet"}}
	for _, step := range p.Funnel {
		chart.Labels, chart.Series[0].Values = append(chart.Labels, of(funnelSteps, step.Name)), append(chart.Series[0].Values, step.Proposals)
	}
	chart.Names = chart.Labels
	tallies := func(head T, names terms, all []sales.Tally) kit.Table {
		return kit.NewTable(all, []T{head, "Proposals", "Of all leads", "A month"}, func(t sales.Tally) []any {
			return []any{of(names, t.Name), t.Proposals, share(money.Cents(t.Proposals), money.Cents(p.Funnel[0].Proposals)), t.Monthly}
		})
	}
	return c.salesPage(filters, kit.Card{Title: chart.Title, Note: T("How many came at least as far as each step."), Body: chart}, kit.Columns{
		kit.Card{Title: T("Steps"), Body: tallies("Stage", funnelSteps, p.Funnel)},
		kit.Card{Title: T("Why they were lost"), Body: tallies("Reason", append(terms{{"expired", "Expired", ""}}, lossReasons...), p.Losses)},
	})
}

func trialBadge(t sales.TrialTerms) kit.Badge {
	return kit.Badge{Label: of(trialStatuses, t.Status), Tone: map[sales.TrialStatus]kit.Tone{sales.Running: kit.Warning, sales.Converted: kit.Good}[t.Status]}
}

func trialUse(t sales.TrialTerms) any {
	return T("%s of %s").With(locale.Minutes(t.Used), locale.Minutes(60*int64(t.Minutes)))
}

func trialFacts(t sales.TrialTerms) kit.Facts {
	return kit.Facts{
		{Label: T("Status"), Value: trialBadge(t)}, {Label: T("SIP account"), Value: kit.Code(t.AccountCode)}, {Label: T("Last day"), Value: t.Until - 1}, {Label: T("Used"), Value: trialUse(t)},
	}
}

// trialLink leads to a trial's trunk, which is own use, and so only for those who see costs.
func (c *request) trialLink(t sales.Trial, label any) kit.Link {
	return onlyIf(c.actor.Can(identity.ReadCosts), kit.Link{Label: label, URL: c.urlIn(t.Reseller, "/subscriptions/%s", t.Subscription)})
}

func trialList(c *request) kit.Page {
	var status string
	filters := c.filters(kit.Select("status", "Status", &status, trialStatuses.orAll()...))
	return c.salesPage(paged(c, filters, sales.Trials, c.where("status", status), layout[sales.Trial]{
		head: []T{"For", "Reseller", "SIP account", "Last day", "Used", "Status"}, export: "trials",
		empty: kit.Empty{Title: "No trials yet", Note: "Give a plan a free trial, and offer it in a proposal."},
		row: func(t sales.Trial) []any {
			account := c.trialLink(t, t.AccountCode)
			return []any{kit.Noted{Value: c.proposalLink(t.Reseller, t.Proposal, t.For), Note: t.Document}, c.resellerCell(t.Reseller), account, t.Until - 1, trialUse(t.TrialTerms), trialBadge(t.TrialTerms)}
		},
	}))
}
