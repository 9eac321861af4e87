package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/apply"
)

// sellPrices returns the reseller's tier table, which has no version if there is none.
func (c *request) sellPrices() pricing.SellPrices {
	prices, err := pricing.SellPricesOf(c.ctx, c.db, c.actor, c.slug)
	if errors.Is(err, fault.NotFound) {
		return prices
	}
	return must(prices, err)
}

func (c *request) catalogueTabs() []kit.Link {
	if c.within == nil {
		return nil
	}
	return []kit.Link{c.tab("Plans", "/plans"), c.tab("Sell prices", "/tiers")}
}

func sellTable(sell pricing.SellPrices) any {
	var anyBelow bool
	table := kit.NewTable(sell.Tiers, []T{"Tier", "Number, a month", "Channel, a month", "Landline, a minute", "Mobile, a minute"}, func(t pricing.SellTier) []any {
		var own tariff.Override
		if at := slices.IndexFunc(sell.Overrides, func(o pricing.Override) bool { return o.Tier == t.Code }); at >= 0 {
			own = sell.Overrides[at].Override
		}
		cell := func(price any, kind tariff.LineKind, isOwn bool) any {
			if slices.Contains(t.BelowCost, kind) {
				anyBelow = true
				return kit.Noted{Value: price, Note: kit.Badge{Label: T("Below cost"), Tone: kit.Warning}}
			}
			return kit.Noted{Value: price, Note: kit.If(isOwn, T("set by hand"))}
		}
		return []any{
			t.Code, cell(t.DID, tariff.DIDLine, own.DID != nil), cell(t.Channel, tariff.ChannelLine, own.Channel != nil),
			cell(t.Landline, tariff.LandlineLine, own.Landline != nil), cell(t.Mobile, tariff.MobileLine, own.Mobile != nil),
		}
	})
	table.Total = []any{T("Your cost"), sell.Cost.DID, sell.Cost.Channel, sell.Cost.Landline, sell.Cost.Mobile}
	return []any{table, kit.If(anyBelow, kit.Notice{Tone: kit.Warning, Text: T("Some prices are below your cost. That is allowed, and you lose money on each unit sold.")})}
}

func tierTable(c *request) kit.Page {
	sell, change := c.sellPrices(), c.button("Change the prices", "/tiers/edit")
	page := kit.Page{Title: T("Sell prices"), Note: T("A plan takes its prices from one of these tiers, and keeps them until you save it again."), Tabs: c.catalogueTabs()}
	if sell.PriceVersion == 0 {
		change.Label = T("Set your sell prices")
		page.Body = []any{kit.Empty{Title: "No sell prices yet", Note: "Choose a markup over the carrier's prices. You can then set any single price by hand.", Action: change}}
		return page
	}
	page.Actions = kit.Buttons{change.Main()}
	page.Body = []any{kit.Card{Title: T("The prices from %s, plus %s").With(sell.PriceVersion, sell.Markup), Body: sellTable(sell)}}
	return page
}

func editTierTable(c *request) form {
	book, stored := c.book(pricing.TierList), c.sellPrices()
	version, markup := cmp.Or(stored.PriceVersion, latestBy(book, c.today)).String(), stored.Markup
	groups := []kit.Group{{Fields: []*kit.Field{
		kit.Select("price_version", "The carrier's prices", &version, versionOptions(book)...).Required(), kit.Percent("markup_pct", "Markup", &markup),
	}}}
	// Every version's tiers have their fields, of which those of the version chosen are shown.
	overrides := map[string][]pricing.Override{}
	for _, day := range newestFirst(book) {
		overrides[day.String()] = make([]pricing.Override, len(book[day]))
		for i, tier := range book[day] {
			own := &overrides[day.String()][i]
			if at := slices.IndexFunc(stored.Overrides, func(o pricing.Override) bool { return o.Tier == tier.Code }); at >= 0 {
				*own = stored.Overrides[at]
			}
			own.Tier = tier.Code
			fields := priceFields(fmt.Sprintf("%s.%d.", day, i), &own.Override)
			for _, field := range fields {
				field.When("price_version", day.String()).Set("placeholder", c.language.Say(T("by the markup")))
			}
			groups = append(groups, kit.Group{Title: T("Your own prices for %s").With(tier.Code), Fields: fields})
		}
	}
	return form{
		title: T("Sell prices"), note: T("Plans and subscriptions keep the prices that they have."), groups: groups, back: c.url("/tiers"), done: T("The prices are saved."),
		live: func() any {
			day, _ := calendar.ParseDay(version) // with none there are no tiers
			list := pricing.PriceList{Book: book, Table: pricing.TierTable{PriceVersion: day, Markup: markup}, Overrides: map[string]pricing.Override{}}
			check(list.Table.Check().Err())
			for _, own := range overrides[version] {
				list.Overrides[own.Tier] = own
			}
			return kit.Card{Title: T("What you will sell for"), Body: sellTable(list.Against(stored.Cost))}
		},
		act: func() {
			var rows []entry
			for _, o := range overrides[version] {
				if o.Override != (tariff.Override{}) || slices.ContainsFunc(stored.Overrides, func(was pricing.Override) bool { return was.Tier == o.Tier }) {
					rows = append(rows, entry{"tier": o.Tier, "did_cents": o.DID, "channel_cents": o.Channel, "landline_cents_per_min": o.Landline, "mobile_cents_per_min": o.Mobile})
				}
			}
			c.put(identity.ManagePlans, entry{"price_version": version, "markup_pct": markup, "overrides": rows}, inReseller(c.slug), apply.Level{Key: "tier_table"})
		},
	}
}
