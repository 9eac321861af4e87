package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

func (c *request) book(list identity.List[pricing.ListedTier]) pricing.Book {
	book := pricing.Book{}
	if c.actor.Can(list.Need) {
		for _, t := range all(c, list, nil) {
			book[t.PriceVersion] = append(book[t.PriceVersion], pricing.Tier{Code: t.Code, MinCommitment: t.MinCommitment, Prices: tariff.Prices(t.ListedPrices)})
		}
	}
	return book
}

func newestFirst(book pricing.Book) []calendar.Day {
	return slices.SortedFunc(maps.Keys(book), func(a, b calendar.Day) int { return cmp.Compare(b, a) })
}

// latestBy returns the last version that starts on a day or before it, or zero.
func latestBy(book pricing.Book, day calendar.Day) calendar.Day {
	for _, version := range newestFirst(book) {
		if version <= day {
			return version
		}
	}
	return 0
}

func (c *request) priceTabs() []kit.Link {
	return []kit.Link{c.tab("Prices", "/prices"), c.tab("Rounding and prefixes", "/rules")}
}

func (c *request) versionBadge(published pricing.Book, day calendar.Day) kit.Badge {
	switch {
	case published[day] == nil:
		return kit.Badge{Label: T("Draft"), Tone: kit.Warning}
	case day == latestBy(published, c.today):
		return kit.Badge{Label: T("Current"), Tone: kit.Good}
	}
	return kit.Badge{Label: T("Published")}
}

func priceBook(c *request) kit.Page {
	published, versions, draft := c.book(pricing.TierList), c.book(pricing.DraftList), c.button("New draft", "/prices/new")
	maps.Copy(versions, published)
	page := kit.Page{
		Title: T("Price book"), Note: T("What resellers pay you. A contract keeps the version that it was made on."), Tabs: c.priceTabs(), Actions: kit.Buttons{draft.Main()},
	}
	for _, day := range newestFirst(versions) {
		page.Body = append(page.Body, kit.Card{
			Title: []any{T("From %s").With(day), " ", c.versionBadge(published, day)}, Body: tierComparison(versions[day], nil),
			Actions: kit.Buttons{c.button("Compare", "/prices/%s", day), onlyIf(published[day] == nil, c.button("Edit", "/prices/%s/edit", day))},
		})
	}
	if page.Body == nil {
		page.Body = []any{kit.Empty{Title: "No prices yet", Note: "Start with a draft. Resellers do not see it until you publish it.", Action: draft}}
	}
	return page
}

// moved is a price with how far it is from another.
func moved[V money.Cents | money.Rate](now, was V) any {
	switch {
	case now == was:
		return now
	case was == 0:
		return kit.Noted{Value: now, Note: T("was %s").With(was)}
	case now > was:
		return kit.Noted{Value: now, Note: T("up %s from %s").With(share(money.Cents(now-was), money.Cents(was)), was)}
	}
	return kit.Noted{Value: now, Note: T("down %s from %s").With(share(money.Cents(was-now), money.Cents(was)), was)}
}

// tierComparison shows tiers beside those of another version, if there are any.
func tierComparison(tiers, others []pricing.Tier) kit.Table {
	find := func(list []pricing.Tier, code string) int {
		return slices.IndexFunc(list, func(t pricing.Tier) bool { return t.Code == code })
	}
	table := kit.NewTable(tiers, []T{"Tier", "Minimum commitment", "Number, a month", "Channel, a month", "Landline, a minute", "Mobile, a minute"}, func(t pricing.Tier) []any {
		was, name := t, []any{t.Code}
		if at := find(others, t.Code); at >= 0 {
			was = others[at]
		} else if others != nil {
			name = append(name, " ", kit.Badge{Label: T("New"), Tone: kit.Good})
		}
		return []any{name, moved(t.MinCommitment, was.MinCommitment), moved(t.DID, was.DID), moved(t.Channel, was.Channel), moved(t.Landline, was.Landline), moved(t.Mobile, was.Mobile)}
	})
	for _, other := range others {
		if find(tiers, other.Code) < 0 {
			table.Rows = append(table.Rows, []any{[]any{other.Code, " ", kit.Badge{Label: T("Removed"), Tone: kit.Bad}}, nil, nil, nil, nil, nil})
		}
	}
	return table.Or(kit.Empty{Title: "No tiers yet"})
}

func versionOptions(book pricing.Book) (options []kit.Option) {
	for _, day := range newestFirst(book) {
		options = append(options, kit.Option{Value: day.String(), Label: T("From %s").With(day)})
	}
	return options
}

func priceVersion(c *request) kit.Page {
	published, day := c.book(pricing.TierList), c.dayParam()
	tiers, isDraft := published[day], published[day] == nil
	if isDraft {
		tiers = c.draft(day)
	}
	others := maps.Clone(published)
	delete(others, day)
	against := latestBy(others, day).String()
	filters := c.filters(kit.Select("against", "Compare with", &against, append(versionOptions(others), kit.Option{Label: T("Nothing")})...))
	other, _ := calendar.ParseDay(against) // nothing is no day
	page := kit.Page{
		Title: T("Prices from %s").With(day), Above: []kit.Link{c.button("Price book", "/prices")}, Badges: []kit.Badge{c.versionBadge(published, day)},
		Body: []any{kit.If(len(others) > 0, filters), tierComparison(tiers, published[other])},
	}
	if isDraft {
		page.Actions = kit.Buttons{c.button("Discard", "/prices/%s/discard", day), c.button("Edit", "/prices/%s/edit", day), c.button("Publish", "/prices/%s/publish", day).Main().Posting()}
	}
	return page
}

func (c *request) draft(day calendar.Day) []pricing.Tier {
	tiers := c.book(pricing.DraftList)[day]
	if tiers == nil {
		stop(errNoPage)
	}
	return tiers
}

// tierRow is a tier being typed, in which an empty price is not yet zero.
type tierRow struct {
	code  string
	least money.Cents
	tariff.Override
}

func priceFields(at string, o *tariff.Override) []*kit.Field {
	return []*kit.Field{
		kit.Money(at+"did_cents", "Number, a month", &o.DID), kit.Money(at+"channel_cents", "Channel, a month", &o.Channel),
		kit.Rate(at+"landline_cents_per_min", "Landline, a minute", &o.Landline), kit.Rate(at+"mobile_cents_per_min", "Mobile, a minute", &o.Mobile),
	}
}

// typedTiers returns the rows that were filled in, and each fault under its own row's name.
func typedTiers(rows []tierRow) (tiers []pricing.Tier, faults fault.List) {
	for i, row := range rows {
		if row == (tierRow{}) {
			continue
		}
		at := fmt.Sprintf("tiers.%d.", i)
		for field, typed := range map[string]bool{
			"code": row.code != "", "did_cents": row.DID != nil, "channel_cents": row.Channel != nil,
			"landline_cents_per_min": row.Landline != nil, "mobile_cents_per_min": row.Mobile != nil,
		} {
			faults.Require(typed, at+field)
		}
		tier := pricing.Tier{Code: row.code, MinCommitment: row.least, Prices: tariff.Prices{}.MarkedUp(0, row.Override)}
		pricing.CheckPrices(&faults, at, tier.Prices)
		tiers = append(tiers, tier)
	}
	return tiers, faults
}

func editDraft(c *request) form {
	published := c.book(pricing.TierList)
	latest := published[latestBy(published, calendar.Date(9999, 1, 1))]
	was, day, start := calendar.Day(0), c.today.Month().Period().Until, latest
	if c.param("day") != "" {
		was = c.dayParam()
		day, start = was, c.draft(was)
	}
	const spareRows = 2
	rows := make([]tierRow, len(start)+spareRows)
	for i, t := range start {
		rows[i] = tierRow{t.Code, t.MinCommitment, tariff.Override{DID: &t.DID, Channel: &t.Channel, Landline: &t.Landline, Mobile: &t.Mobile}}
	}
	groups := []kit.Group{{Dense: true, Fields: []*kit.Field{kit.Date("effective_from", "In force from", &day).Required()}}}
	for i := range rows {
		at := fmt.Sprintf("tiers.%d.", i)
		groups = append(groups, kit.Group{Dense: true, Fields: append(
			[]*kit.Field{kit.Line(at+"code", "Tier", &rows[i].code), kit.Money(at+"min_commitment_cents", "Minimum commitment", &rows[i].least)}, priceFields(at, &rows[i].Override)...)})
	}
	f := form{
		title: T("Draft of prices"), note: T("One row for each tier. Empty a row to remove it, and save to get more rows."), groups: groups,
		submit: "Save the draft", back: c.url("/prices"), done: T("The draft is saved. Publish it when it is right."), next: func() string { return c.url("/prices/%s", day) },
		act: func() {
			tiers, faults := typedTiers(rows)
			check(faults.Err())
			if day != was {
				requireNew(c, pricing.DraftList, "effective_from", given("price_version", day.String()))
			}
			check(pricing.SaveDraft(c.ctx, c.db, c.actor, pricing.Version{EffectiveFrom: day, Tiers: tiers}))
			if was != 0 && was != day {
				check(pricing.DiscardDraft(c.ctx, c.db, c.actor, was))
			}
		},
	}
	if latest != nil {
		f.live = func() any {
			tiers, _ := typedTiers(rows)
			return kit.Card{Title: T("Beside the latest published prices"), Body: tierComparison(tiers, latest)}
		}
	}
	return f
}

func publishDraft(c *request) form {
	day, published := c.dayParam(), c.book(pricing.TierList)
	return form{
		title: T("Publish the prices from %s?").With(day), back: c.url("/prices/%s", day), done: T("The prices are published."),
		note: T("Resellers will see them, and they can never be changed. No contract moves to them by itself."),
		act:  func() { check(pricing.PublishDraft(c.ctx, c.db, c.actor, day)) },
		confirm: func(act func()) any {
			act()
			tiers := c.book(pricing.TierList)[day]
			c.promise(tiers)
			return tierComparison(tiers, published[latestBy(published, day)])
		},
	}
}

func discardDraft(c *request) form {
	day := c.dayParam()
	return form{
		title: T("Discard this draft?"), before: tierComparison(c.draft(day), nil), submit: "Discard", danger: true, back: c.url("/prices"), done: T("Removed."),
		act: func() { check(pricing.DiscardDraft(c.ctx, c.db, c.actor, day)) },
	}
}
