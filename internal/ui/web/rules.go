package web

import (
	"fmt"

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
		cadences.Entries = append(cadences.Entries, kit.Dated{Period: calendar.Period(row.ListedPeriod), What: cadenceText.With(row.Minimum, row.Increment), Actions: kit.Buttons{
			asking(c.button("Edit", "/rules/cadence"), "from", row.From.String(), "minimum_seconds", fmt.Sprint(row.Minimum), "increment_seconds", fmt.Sprint(row.Increment)),
		}})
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

// ruleForm adds a cadence or a prefix. If its address names a stored one, it replaces or removes that.
func (c *request) ruleForm(title T, list string, fields []*kit.Field, row func() entry, what func() any) form {
	var remove bool
	c.filters(fields...)
	stored := row()
	if stored["remove"] = true; c.query("from") != "" && c.query("held") == "" {
		fields = append(fields, kit.Check("remove", "Remove this row", &remove))
	} else {
		stored = nil
	}
	return form{
		title: title, groups: kit.Fields(fields...), back: c.url("/rules"), done: T("Saved."),
		act: func() {
			var rows []entry
			if wanted := row(); !remove {
				rows = append(rows, wanted)
			}
			if stored != nil && (remove || stored["from"] != rows[0]["from"] || stored["prefix"] != rows[0]["prefix"]) {
				rows = append(rows, stored)
			}
			c.put(identity.ManagePrices, rows, apply.Level{Key: list})
		},
		confirm: c.repriced(func() any {
			if remove {
				return T("This row will no longer apply.")
			}
			return what()
		}),
	}
}

func editCadence(c *request) form {
	cadence, from := tariff.CadenceOn(nil, c.today), c.today.Month().Period().Until
	f := c.ruleForm("Change the rounding of talk time", "cadences", []*kit.Field{
		kit.Quantity("minimum_seconds", "Minimum billed time", &cadence.Minimum).Unit("seconds").Required(),
		kit.Quantity("increment_seconds", "Step", &cadence.Increment).Unit("seconds").Required(), fromField(&from),
	}, func() entry {
		return entry{"from": from, "minimum_seconds": cadence.Minimum, "increment_seconds": cadence.Increment}
	}, func() any {
		return locale.List{T("From %s").With(from), cadenceText.With(cadence.Minimum, cadence.Increment)}
	})
	f.note = T("It applies to every reseller and every customer.")
	return f
}

func editPrefix(c *request) form {
	var (
		prefix, destination string
		period              = calendar.Period{From: c.today}
	)
	f := c.ruleForm("Prefix", "prefixes", []*kit.Field{
		kit.Line("prefix", "Prefix", &prefix).Required().Hint("Such as +551191 or 0300."), kit.Select("destination", "Destination", &destination, destinations.options()...).Required(),
		fromField(&period.From), kit.LastDay("until", "Last day", &period.Until).Hint("Empty for no end."),
	}, func() entry {
		return entry{"prefix": prefix, "destination": destination, "from": period.From, "until": orNull(period.Until)}
	}, func() any {
		return T("Numbers that start with %s will count as: %s, %s.").With(prefix, of(destinations, destination), period)
	})
	if held := c.query("held"); held != "" {
		prefix, f.back = phone.Parse(held).String(), c.url("/held")
	}
	return f
}
