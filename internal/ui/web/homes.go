package web

import (
	"cmp"
	"slices"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/catalog"
	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/notify"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/money"
)

// year returns the last twelve months, and the present one's figures.
func (c *request) year() (year []insight.Total, present insight.Total) {
	year = must(insight.Year(c.ctx, c.db, c.actor, c.slug, c.today.Month()))
	if last := len(year) - 1; last >= 0 && year[last].Month == c.today.Month() {
		present = year[last]
	}
	return year, present
}

const soFar T = "%s, with its whole monthly fees and the calls so far."

func carrierHome(c *request) kit.Page {
	month := c.today.Month()
	traffic := must(insight.TrafficOf(c.ctx, c.db, c.actor, "", month))
	stats, charts := kit.Stats{callStats(traffic)}, kit.Columns{trafficCard(month, traffic)}
	if c.seesCosts() {
		year, present := c.year()
		stats = append(stats,
			kit.Stat{Label: "Your revenue", Value: present.Revenue, Note: T("Each reseller's cost, or its minimum")},
			kit.Stat{Label: "Billed to customers", Value: present.Sell, Note: locale.Count(present.Documents, "%s subscription", "%s subscriptions")},
			kit.Stat{Label: "Resellers' margin", Value: present.Margin(), Note: T("Before any shortfall")})
		charts = append(charts, yearCard("Revenue by month", year, [2]T{"Your revenue", "Resellers' margin"}, func(t insight.Total) [2]money.Cents {
			return [2]money.Cents{t.Revenue, t.Margin()}
		}))
	}
	return kit.Page{
		Title: T("Home"), Note: soFar.With(month), Actions: kit.Buttons{c.button("Upload calls", "/uploads/new")},
		Body: []any{stats, kit.Card{Title: T("Needs attention"), Body: c.carrierTasks()}, charts},
	}
}

func (c *request) carrierTasks() (tasks kit.Tasks) {
	a := must(insight.AttentionOf(c.ctx, c.db, c.actor, c.now))
	add := func(needed bool, tone kit.Tone, title, note any, action kit.Link) {
		if needed {
			tasks = append(tasks, kit.Task{Tone: tone, Title: title, Note: note, Action: action})
		}
	}
	add(!a.HasCarrier, kit.Neutral, T("Name your company"), nil, c.button("Start", "/carrier/edit"))
	add(!a.HasPrices, kit.Neutral, T("Publish your prices"), T("What you charge resellers for numbers, channels and minutes."), c.button("Start", "/prices/new"))
	add(!a.HasResellers, kit.Neutral, T("Add a reseller"), T("It gets a portal of its own, with its own brand."), onlyIf(a.HasPrices, c.button("Start", "/new-reseller")))
	add(!a.HasSources, kit.Neutral, T("Connect a switch"), T("A source says how to read its call records."), c.button("Start", "/new-source"))
	add(a.ToClose != 0, kit.Warning, T("%s is ready to be closed").With(a.ToClose), T("Nothing is invoiced until someone reviews and approves it."), c.button("Review", "/months"))
	add(a.HeldCalls > 0, kit.Warning, locale.Count(a.HeldCalls, "%s call is held", "%s calls are held"), T("They are not billed until the cause is fixed."), c.button("Fix", "/held"))
	add(a.FailedFiles > 0, kit.Bad, locale.Count(a.FailedFiles, "%s watched file could not be read", "%s watched files could not be read"), nil, c.button("See", "/sources"))
	add(a.Unreported > 0, kit.Warning, locale.Count(a.Unreported, "%s authorised call was never reported", "%s authorised calls were never reported"), nil, c.button("See", "/traffic/unended"))
	add(a.NearLimits > 0, kit.Warning, locale.Count(a.NearLimits, "%s account is near its limit", "%s accounts are near their limits"), nil, c.button("See", "/credit/alerts"))
	add(a.Licences > 0, kit.Warning, locale.Count(a.Licences, "%s licence waits to be checked", "%s licences wait to be checked"), nil, asking(c.button("See", "/resellers"), "show", "unchecked"))
	see := func(needed bool, title T, path string, query ...string) {
		add(needed, kit.Warning, title, nil, asking(c.button("See", path), query...))
	}
	see(a.FailedNotes, "Some fiscal notes have failed", "/notes", "status", "failed")
	see(a.WaitingNotes, "Some fiscal notes are waiting", "/notes", "status", "waiting")
	see(a.RefusedReports, "A report in the inbox was refused", "/providers", "status", "refused")
	see(a.StuckCharges, "The payment provider did not take some charges", "/providers/charges", "stuck", "true")
	see(a.Unmatched, "Bank credits wait to be matched", "/bank")
	see(a.ToCheck, "Commission invoices wait to be checked", "/payouts", "status", "commission_invoice_received")
	see(a.ToTransfer, "Approved payouts wait for their transfer", "/payouts", "status", "approved")
	add(len(first(c, notify.Jobs, given("state", "discarded"), 1)) > 0, kit.Bad, T("A background job has failed"), nil, c.button("See", "/jobs"))
	add(a.WantedLinks > 0 && !c.HasMail, kit.Warning, locale.Count(a.WantedLinks, "%s person waits for a password link", "%s people wait for a password link"),
		T("No mail server is set up. On the server, tronco user list names them and tronco user link prints a link."), kit.Link{})
	add(tasks == nil, kit.Good, T("Nothing needs you now"), nil, kit.Link{})
	return tasks
}

func resellerHome(c *request) kit.Page {
	if !c.actor.Can(identity.ReadCustomers) { // a broker, or someone who has left
		c.instead = func() error {
			c.redirect(cmp.Or(c.url("/proposals"), "/account"))
			return nil
		}
		return kit.Page{}
	}
	month := c.today.Month()
	page := kit.Page{Title: T("Home"), Note: soFar.With(month), Actions: kit.Buttons{c.button("New customer", "/customers/new").Main()}}
	if c.within != nil {
		page.Title, page.Badges = c.within.LegalName, suspension(*c.within)
	}
	var (
		stats  kit.Stats
		charts kit.Columns
	)
	if c.seesCosts() {
		year, present := c.year()
		stats = kit.Stats{
			{Label: "Margin", Value: present.Margin(), Note: T("%s of what is billed").With(share(present.Margin(), present.Sell))},
			{Label: "Billed to customers", Value: present.Sell, Note: locale.Count(present.Documents, "%s subscription", "%s subscriptions")}, minimumStat(present),
		}
		if shortfall := present.Revenue - present.Cost - present.OwnCost; shortfall > 0 {
			stats[0].Note = T("%s after the shortfall so far").With(present.Margin() - shortfall)
		}
		charts = kit.Columns{yearCard("Revenue and margin", year, [2]T{"Billed to customers", "Margin"}, func(t insight.Total) [2]money.Cents {
			return [2]money.Cents{t.Sell, t.Margin()}
		})}
	}
	if c.actor.Can(identity.ReadCalls) {
		traffic := must(insight.TrafficOf(c.ctx, c.db, c.actor, c.slug, month))
		stats, charts = append(stats, callStats(traffic)), append(charts, trafficCard(month, traffic))
	}
	newest := first(c, customers.CustomerList.Ordered(true), c.where(), glance)
	if len(newest) == 0 {
		page.Body = append(page.Body, kit.Card{Title: T("Get started"), Body: c.firstSteps()})
	}
	if stats == nil {
		page.Note, charts = nil, kit.Columns{kit.Card{Title: T("Newest customers"), Body: c.customerLayout().table(newest)}}
	}
	page.Body = append(page.Body, stats, charts, c.creditCards())
	return page
}

func minimumStat(month insight.Total) kit.Stat {
	cost := month.Cost + month.OwnCost
	stat := kit.Stat{
		Label: "Toward the minimum", Value: cost, Meter: &kit.Meter{Label: "Toward the minimum", Part: int64(cost), Of: int64(month.Minimum), Tone: kit.Good},
		Note: T("The minimum of %s is reached").With(month.Minimum),
	}
	switch {
	case month.Minimum == 0:
		stat.Label, stat.Meter, stat.Note = "Cost", nil, nil
	case cost < month.Minimum:
		stat.Meter.Tone, stat.Note = kit.Warning, T("%s short of %s").With(month.Minimum-cost, month.Minimum)
	}
	return stat
}

func (c *request) firstSteps() kit.Tasks {
	step := func(done bool, title, note T, action kit.Link) kit.Task {
		if done {
			return kit.Task{Tone: kit.Good, Title: title}
		}
		return kit.Task{Title: title, Note: note, Action: action}
	}
	hasPlans := len(first(c, catalog.PlanList, c.where(), 1)) > 0
	hasPrices := hasPlans || c.seesCosts() && c.sellPrices().PriceVersion != 0
	return kit.Tasks{
		step(c.reseller().Settings.Brand.Name != "", "Set your brand", "Your customers see your name, logo and colours.", c.button("Start", "/settings/brand")),
		step(hasPrices, "Set your sell prices", "A markup over what you pay.", c.button("Start", "/tiers/edit")),
		step(hasPlans, "Build a plan", "From a suggested package, or from nothing.", onlyIf(hasPrices, c.button("Start", "/plans"))),
		step(false, "Add a customer", "Then give it a subscription.", c.button("Start", "/customers/new")),
	}
}

func (c *request) creditCards() any {
	if !c.actor.Can(identity.ReadBilling) {
		return nil
	}
	inForce := c.where("in_force", "true")
	return kit.Columns{
		kit.Card{Title: T("Near a limit"), Actions: kit.Buttons{c.button("See all", "/credit/alerts")}, Body: c.alertLayout().table(first(c, control.Alerts, inForce, glance))},
		kit.Card{Title: T("Blocked"), Actions: kit.Buttons{c.button("See all", "/credit/blocks")}, Body: kit.NewTable(first(c, control.Blocks, inForce, glance),
			[]T{"Customer", "Reason"}, func(b control.Block) []any {
				return []any{c.ownerLink(b.Owner, b.CustomerName), kit.Badge{Label: of(blockReasons, b.Reason), Tone: kit.Bad}}
			}).Or(kit.Empty{Title: "Nobody is blocked"})},
	}
}

// A customer with more subscriptions than this finds the rest in their list.
const subscriptionsAtHome = 12

func customerHome(c *request) kit.Page {
	month := c.today.Month()
	subscriptions := first(c, customers.SubscriptionList, given("on", c.today.String()), subscriptionsAtHome+1)
	page := kit.Page{Title: T("Home"), Note: soFar.With(month)}
	if len(subscriptions) > subscriptionsAtHome {
		subscriptions, page.Actions = subscriptions[:subscriptionsAtHome], kit.Buttons{c.button("All subscriptions", "/subscriptions")}
	}
	var codes []string
	for _, s := range subscriptions {
		codes, page.Title = append(codes, s.Code), s.CustomerName
	}
	overview := c.overview(month, codes...)
	for _, outlook := range overview.Outlooks {
		s := subscriptions[slices.Index(codes, outlook.Subscription)]
		page.Body = append(page.Body, kit.Card{
			Title: s.PlanName, Note: locale.List{s.Code, of(payments, s.Payment)}, Actions: kit.Buttons{c.button("Details", "/subscriptions/%s", s.Code), subscription{s, c}.topUpButton().Main()},
			Body: []any{c.blockNotices(s), outlookStats(outlook)},
		})
	}
	var cards kit.Columns
	if codes == nil {
		page.Note, page.Body = nil, []any{kit.Empty{Title: "You have no active subscription", Note: "Once you have one, its balance, minutes and calls appear here."}}
	} else {
		cards = append(cards, trafficCard(month, overview.Traffic, c.button("See the calls", "/calls")))
	}
	if c.actor.Can(identity.ReadBilling) {
		cards = append(cards, kit.Card{Title: T("Latest invoices"), Actions: kit.Buttons{c.button("See all", "/documents")}, Body: c.briefDocuments(first(c, billing.NewestDocuments, nil, glance))})
	}
	page.Body = append(page.Body, cards)
	return page
}
