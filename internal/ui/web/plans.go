package web

import (
	"cmp"
	"slices"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/pricing"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/ui/paper"
	"tronco/internal/value/money"
	"tronco/internal/workflow/apply"
)

func monthlyAmount(p catalog.Plan) money.Cents { return p.Price + p.Commitment }

func planList(c *request) kit.Page {
	build := c.button("New plan", "/new-plan")
	page := kit.Page{Title: T("Plans"), Tabs: c.catalogueTabs(), Actions: kit.Buttons{build.Main()}}
	page.Body = paged(c, kit.Filters{}, catalog.PlanList, c.where("current", "true"), layout[catalog.ListedPlan]{
		head:  []T{"Plan", "Kind", "A month", "Landline, a minute", "Mobile, a minute", "Subscriptions"},
		empty: kit.Empty{Title: "No plans yet", Note: "A plan is what a customer subscribes to: a package, or a monthly minimum.", Action: build},
		row: func(p catalog.ListedPlan) []any {
			return []any{kit.Noted{Value: c.link(p.Name, "/plans/%s", p.Code), Note: paper.Includes(p.Plan())}, of(planKinds, p.Kind), monthlyAmount(p.Plan()), p.Landline, p.Mobile, p.PlanSubscriptions}
		},
	})
	if suggested := first(c, catalog.Suggestions, nil, pageSize); len(suggested) > 0 && build.URL != "" {
		page.Body = append(page.Body, kit.Card{
			Title: T("Suggested packages"), Note: T("A copy is yours to change, and takes your own sell prices."),
			Body: kit.NewTable(suggested, []T{"Package", "Suggested price", ""}, func(s catalog.Suggestion) []any {
				return []any{kit.Noted{Value: s.Plan.Name, Note: paper.Includes(s.Plan)}, monthlyAmount(s.Plan), kit.Buttons{asking(c.button("Make a copy", "/new-plan"), "package", s.Plan.Code)}}
			}),
		})
	}
	return page
}

// planVersions returns those of the plan that the address names, the current one first.
func (c *request) planVersions() []catalog.ListedPlan {
	versions := all(c, catalog.PlanList.Ordered(true), c.where("code", c.param("plan")))
	if len(versions) == 0 {
		stop(errNoPage)
	}
	return versions
}

func priceFacts(p tariff.Prices) kit.Facts { return factsOf(paper.UnitPrices(p)) }

func planPage(c *request) kit.Page {
	versions := c.planVersions()
	current := versions[0]
	behind := current.PlanSubscriptions - current.Subscriptions
	return kit.Page{
		Title: current.Name, Note: paper.Includes(current.Plan()), Above: []kit.Link{c.button("Plans", "/plans")}, Badges: []kit.Badge{{Label: of(planKinds, current.Kind)}},
		Actions: kit.Buttons{c.button("Edit", "/plans/%s/edit", current.Code).Main()},
		Body: []any{
			kit.If(behind > 0, kit.Notice{
				Text: locale.Count(behind, "%s subscription is on an older version.", "%s subscriptions are on older versions."), Action: c.button("Move them", "/plans/%s/move", current.Code),
			}),
			kit.Card{Title: T("Prices"), Body: append(kit.Facts{{Label: T("A month"), Value: monthlyAmount(current.Plan())}, {Label: T("Tier"), Value: current.Tier}, {Label: T("Free trial"), Value: paper.TrialTerms(current.Trial)}}, priceFacts(tariff.Prices(current.ListedPrices))...)},
			kit.Card{Title: T("Versions"), Note: T("Each change makes a version. A subscription keeps its own until it is moved."), Body: kit.NewTable(versions,
				[]T{"Version", "A month", "Number, a month", "Channel, a month", "Landline, a minute", "Mobile, a minute", "Subscriptions"}, func(v catalog.ListedPlan) []any {
					return []any{kit.Noted{Value: T("Version %s").With(v.Version), Note: paper.Includes(v.Plan())}, monthlyAmount(v.Plan()), v.DID, v.Channel, v.Landline, v.Mobile, v.Subscriptions}
				})},
		},
	}
}

// planInput is a plan being typed.
type planInput struct {
	catalog.Plan
	minutes string
}

func newPlanInput(p catalog.Plan) *planInput {
	if p.Franchise.Landline+p.Franchise.Mobile > 0 {
		return &planInput{p, "apart"}
	}
	return &planInput{p, "pooled"}
}

func (in *planInput) groups(isNew bool, tiers []kit.Option) []kit.Group {
	packaged := func(f *kit.Field) *kit.Field { return f.When("kind", string(tariff.Package)) }
	var code *kit.Field
	if isNew {
		code = kit.Line("code", "Code", &in.Code).Hint("For files and the API. Empty to take it from the name.")
	}
	return []kit.Group{
		{Fields: []*kit.Field{
			kit.Line("name", "Name", &in.Name).Required(), code, kit.Radios("kind", "Kind", &in.Kind, planKinds.options()...),
			packaged(kit.Money("price_cents", "Monthly price", &in.Price).Required()), kit.Money("commitment_cents", "Monthly minimum", &in.Commitment).When("kind", string(tariff.Commitment)),
			kit.Select("tier", "Tier", &in.Tier, tiers...).Required().Hint("Prices whatever is not included."),
		}},
		{Title: T("Included"), Fields: []*kit.Field{
			packaged(kit.Quantity("dids", "Numbers", &in.DIDs)), packaged(kit.Quantity("channels", "Channels", &in.Channels)),
			packaged(kit.Select("minutes", "Minutes", &in.minutes, terms{{"pooled", "Shared by all destinations", ""}, {"apart", "For each destination", ""}}.options()...).Wide()),
			packaged(kit.Select("overage", "When they end", &in.Overage, overages.options()...).Wide()),
			packaged(kit.Quantity("franchise_minutes.pooled", "Minutes a month", &in.Franchise.Pooled)).When("minutes", "pooled"),
			packaged(kit.Quantity("franchise_minutes.landline", "Minutes to landlines", &in.Franchise.Landline)).When("minutes", "apart"),
			packaged(kit.Quantity("franchise_minutes.mobile", "Minutes to mobiles", &in.Franchise.Mobile)).When("minutes", "apart"),
		}},
		{Title: T("Free trial"), Note: T("A proposal may offer it, once for each customer. Its calls are billed to you, at cost."), Fields: []*kit.Field{
			kit.Quantity("trial.days", "Days", &in.Trial.Days), kit.Quantity("trial.minutes", "Minutes", &in.Trial.Minutes),
		}},
	}
}

func tierOptions(codes []string) (options []kit.Option) {
	for _, code := range slices.Compact(slices.Sorted(slices.Values(codes))) {
		options = append(options, kit.Option{Value: code, Label: code})
	}
	return options
}

func editPlan(c *request) form {
	plan, isNew := catalog.Plan{Kind: tariff.Package, Overage: c.reseller().Settings.DefaultOverage}, c.param("plan") == ""
	f := form{title: T("New plan"), back: c.url("/plans"), done: T("The plan is saved.")}
	if !isNew {
		plan = c.planVersions()[0].Plan()
		f.title, f.note, f.back = plan.Name, T("Saving makes a new version, at today's sell prices. Subscriptions keep the one that they have."), c.url("/plans/%s", plan.Code)
	} else if suggested := c.query("package"); suggested != "" {
		plan = one(c, catalog.Suggestions, given("code", suggested)).Plan
	}
	var codes []string
	for _, tier := range c.sellPrices().Tiers {
		codes = append(codes, tier.Code)
	}
	if codes == nil {
		f.before = kit.Notice{Tone: kit.Warning, Text: T("A plan takes its prices from your sell prices."), Action: c.button("Set your sell prices", "/tiers/edit")}
	} else if !slices.Contains(codes, plan.Tier) {
		plan.Tier = codes[0]
	}
	var use struct{ dids, channels, landline, mobile *int32 }
	in := newPlanInput(plan)
	f.groups = append(in.groups(isNew, tierOptions(codes)), kit.Group{
		Title: T("Try a month"), Note: T("Only for the quote. Left empty, a customer uses all that is included."), Fields: []*kit.Field{
			kit.Quantity("use.dids", "Numbers in use", &use.dids), kit.Quantity("use.channels", "Channels in use", &use.channels),
			kit.Quantity("use.landline_minutes", "Minutes called to landlines", &use.landline), kit.Quantity("use.mobile_minutes", "Minutes called to mobiles", &use.mobile),
		},
	})
	f.live = func() any {
		// A pool is taken to go to mobiles, where it costs most.
		landline := *cmp.Or(use.landline, &in.Franchise.Landline)
		mobile := *cmp.Or(use.mobile, new(in.Franchise.Mobile+max(0, in.Franchise.Pooled-landline)))
		return quoteCard(must(insight.QuotePlan(c.ctx, c.db, c.actor, c.now, c.slug, in.Plan,
			tariff.Use{DIDs: *cmp.Or(use.dids, &in.DIDs), Channels: *cmp.Or(use.channels, &in.Channels), LandlineMinutes: landline, MobileMinutes: mobile})))
	}
	f.next = func() string { return c.url("/plans/%s", in.Code) }
	f.act = func() {
		if in.Code = cmp.Or(in.Code, customers.CodeFrom(in.Name)); isNew {
			requireNew(c, catalog.PlanList, "code", c.where("code", in.Code))
		}
		c.put(identity.ManagePlans, entry{
			"name": in.Name, "kind": in.Kind, "tier": in.Tier, "price_cents": in.Price, "commitment_cents": in.Commitment,
			"dids": in.DIDs, "channels": in.Channels, "franchise_minutes": in.Franchise, "overage": orNull(in.Overage), "trial": in.Trial,
		}, inReseller(c.slug), apply.Level{Key: "plans", NameKey: "code", Name: in.Code})
	}
	return f
}

func quoteCard(q insight.Quote) kit.Card {
	stats := kit.Stats{{Label: "The customer pays", Value: q.Sell}}
	var warnings []any
	if q.Cost != nil {
		margin := q.Sell - *q.Cost
		stats = append(stats, kit.Stat{Label: "Margin", Value: margin, Note: T("%s of what is billed").With(share(margin, q.Sell))})
		warnings = append(warnings, kit.If(margin < 0, kit.Notice{Tone: kit.Warning, Text: T("Such a month would cost you more than it bills.")}))
	}
	return kit.Card{Title: T("A month on this plan"), Body: []any{stats, warnings, belowCost(q.BelowCost), billTable(q.Bill, 0), priceFacts(q.Prices)}}
}

func belowCost(kinds []tariff.LineKind) (warnings []any) {
	for _, kind := range kinds {
		warnings = append(warnings, kit.Notice{Tone: kit.Warning, Text: T("%s: the price is below your cost.").With(paper.LineName(kind))})
	}
	return warnings
}

func movePlan(c *request) form {
	current := c.planVersions()[0]
	var moved []apply.Moved
	move := apply.Move{From: c.today.Month().Period().Until}
	return form{
		title: T("Move subscriptions to version %s of %s").With(current.Version, current.Name), back: c.url("/plans/%s", current.Code), done: T("The subscriptions are moved."),
		note:   T("For a yearly increase: change your sell prices, save the plan, and move its subscriptions from the day that it applies."),
		groups: kit.Fields(kit.Date("from", "From", &move.From).Required(), kit.Check("after_year", "Only those that will have had their prices for twelve months", &move.AfterYear)),
		act: func() {
			rows, result, err := apply.MovePlan(c.ctx, c.db, c.actor, c.slug, current.Code, move, apply.Options{Now: c.now})
			moved, c.applied = rows, applied{*must(result, err), true}
		},
		confirm: func(act func()) any {
			act()
			var before, after money.Cents
			table := kit.NewTable(moved, []T{"Customer", "Version", "Month", "Before", "After"}, func(m apply.Moved) []any {
				before, after = before+m.Before, after+m.After
				return []any{kit.Noted{Value: m.Customer, Note: m.Subscription}, m.Version, m.Month, m.Before, m.After}
			}).Or(kit.Empty{Title: "No subscription would move"})
			table.Total = []any{T("Total"), nil, nil, before, after}
			return []any{
				kit.Paragraph{Text: locale.List{locale.Count(len(moved), "%s subscription", "%s subscriptions"), T("from %s").With(move.From)}},
				kit.Card{Title: T("New prices"), Body: append(kit.Facts{{Label: T("A month"), Value: monthlyAmount(current.Plan())}}, priceFacts(tariff.Prices(current.ListedPrices))...)},
				kit.Card{Title: T("The first whole month of each, with its calls so far"), Body: table},
			}
		},
	}
}

func suggestedPackages(c *request) kit.Page {
	add := c.button("New package", "/new-package")
	return kit.Page{
		Title: T("Suggested packages"), Note: T("Starting points that any reseller can copy and change."), Actions: kit.Buttons{add.Main()},
		Body: paged(c, kit.Filters{}, catalog.Suggestions, nil, layout[catalog.Suggestion]{
			head: []T{"Package", "Tier", "Suggested price", ""}, empty: kit.Empty{Title: "No suggested packages", Note: "A new reseller starts selling sooner with a few to copy.", Action: add},
			row: func(s catalog.Suggestion) []any {
				p := s.Plan
				return []any{kit.Noted{Value: c.link(p.Name, "/packages/%s", p.Code), Note: paper.Includes(p)}, p.Tier, monthlyAmount(p), kit.Buttons{c.button("Remove", "/packages/%s/remove", p.Code)}}
			},
		}),
	}
}

func editPackage(c *request) form {
	plan, isNew := catalog.Plan{Kind: tariff.Package}, c.param("package") == ""
	if !isNew {
		plan = one(c, catalog.Suggestions, given("code", c.param("package"))).Plan
	}
	var codes []string
	for _, tier := range all(c, pricing.TierList, nil) {
		codes = append(codes, tier.Code)
	}
	in := newPlanInput(plan)
	return form{
		title: T("Suggested package"), note: T("Plans that were copied from it do not change."), groups: in.groups(isNew, tierOptions(codes)), back: c.url("/packages"), done: T("Saved."),
		before: kit.If(codes == nil, kit.Notice{Tone: kit.Warning, Text: T("A package needs published prices."), Action: c.button("Price book", "/prices")}),
		act: func() {
			if in.Code = cmp.Or(in.Code, customers.CodeFrom(in.Name)); isNew {
				requireNew(c, catalog.Suggestions, "code", given("code", in.Code))
			}
			check(catalog.Suggest(c.ctx, c.db, c.actor, in.Plan))
		},
	}
}

func removePackage(c *request) form {
	plan := one(c, catalog.Suggestions, given("code", c.param("package"))).Plan
	return form{
		title: T("Remove %s?").With(plan.Name), note: T("Plans that were copied from it do not change."), submit: "Remove", danger: true, back: c.url("/packages"), done: T("Removed."),
		act: func() { check(catalog.RemoveSuggestion(c.ctx, c.db, c.actor, plan.Code)) },
	}
}
