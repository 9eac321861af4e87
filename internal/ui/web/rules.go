package web

import (
	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/rating"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/phone"
	"tronco/internal/workflow/apply"
)

const cadenceText T = "At least %s seconds, then in steps of %s"

func ratingRules(c *request) kit.Page {
	standard := tariff.CadenceOn(nil, c.today)
	cadences := kit.History{Today: c.today, Empty: kit.Empty{Title: "The standard rounding applies"}}
	for _, row := range all(c, pricing.CadenceList, nil) {
		cadences.Entries = append(cadences.Entries, kit.Dated{Period: calendar.Period(row.ListedPeriod), What: cadenceText.With(row.Minimum, row.Increment)})
	}
	return kit.Page{Title: T("Price book"), Tabs: c.priceTabs(), Body: []any{
		kit.Card{
			Title: T("Rounding of talk time"), Note: locale.List{T("The standard"), cadenceText.With(standard.Minimum, standard.Increment)},
			Actions: kit.Buttons{c.button("Change", "/rules/cadence")}, Body: cadences,
		},
		kit.Card{
			Title: T("Prefixes"), Note: T("A number's shape says where it leads, unless a prefix here says otherwise. The longest wins."), Actions: kit.Buttons{c.button("Add a prefix", "/rules/prefix")},
			Body: paged(c, kit.Filters{}, rating.PrefixList, nil, layout[rating.ListedPrefix]{
				head: []T{"Prefix", "Destination", "Period", ""}, empty: kit.Empty{Title: "No prefixes"},
				row: func(p rating.ListedPrefix) []any {
					change := asking(c.button("Edit", "/rules/prefix"), "prefix", p.Prefix, "destination", p.Destination, "from", p.From.String(), "until", lastDay(p.Until).String())
					return []any{kit.Code(p.Prefix), of(destinations, p.Destination), calendar.Period(p.ListedPeriod), kit.Buttons{change}}
				},
			}),
		},
	}}
}

func lastDay(until calendar.Day) calendar.Day { return max(0, until-1) }

// repriced is the confirmation of a change whose only effect on money is through stored calls.
func (c *request) repriced(what func() any) func(act func()) any {
	return func(act func()) any {
		act()
		changed := c.applied.Calls.Changed
		return []any{kit.Paragraph{Text: what()}, kit.If(changed > 0, kit.Paragraph{Text: locale.Count(changed, "%s stored call will be priced again.", "%s stored calls will be priced again.")})}
	}
}

func addCadence(c *request) form {
	cadence, from := tariff.CadenceOn(nil, c.today), c.today.Month().Period().Until
	return form{
		title: T("Change the rounding of talk time"), note: T("It applies to every reseller and every customer."), back: c.url("/rules"), done: T("Saved."),
		groups: kit.Fields(
			kit.Quantity("minimum_seconds", "Minimum billed time", &cadence.Minimum).Unit("seconds").Required(),
			kit.Quantity("increment_seconds", "Step", &cadence.Increment).Unit("seconds").Required(), kit.Date("from", "From", &from).Required()),
		act: func() {
			c.put(identity.ManagePrices, []apply.Cadence{{Step: apply.Step{From: from}, Cadence: cadence}}, apply.Level{Key: "cadences"})
		},
		confirm: c.repriced(func() any {
			return locale.List{T("From %s").With(from), cadenceText.With(cadence.Minimum, cadence.Increment)}
		}),
	}
}

func editPrefix(c *request) form {
	var (
		prefix, destination string
		period              = calendar.Period{From: c.today}
	)
	fields := []*kit.Field{
		kit.Line("prefix", "Prefix", &prefix).Required().Hint("Such as +551191 or 0300."), kit.Select("destination", "Destination", &destination, destinations.options()...).Required(),
		kit.Date("from", "From", &period.From).Required(), kit.LastDay("until", "Last day", &period.Until).Hint("Empty for no end."),
	}
	c.filters(fields...)
	back := c.url("/rules")
	if held := c.query("held"); held != "" {
		prefix, back = phone.Parse(held).String(), c.url("/held")
	}
	return form{
		title: T("Prefix"), groups: kit.Fields(fields...), back: back, done: T("Saved."),
		act: func() {
			c.put(identity.ManagePrices, []entry{{"prefix": prefix, "destination": destination, "from": period.From, "until": orNull(period.Until)}}, apply.Level{Key: "prefixes"})
		},
		confirm: c.repriced(func() any {
			return T("Numbers that start with %s will count as: %s, %s.").With(prefix, of(destinations, destination), period)
		}),
	}
}
