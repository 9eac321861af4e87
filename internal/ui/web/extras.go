package web

import (
	"cmp"
	"slices"

	"tronco/internal/domain/customers"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
)

func discountText(d customers.Discount) any {
	if d.Percent != 0 {
		return T("%s off").With(d.Percent)
	}
	return T("%s off a month").With(d.Monthly)
}

func (s subscription) extrasCards() any {
	c := s.c
	if c.portal == customer || s.OwnUse {
		return nil
	}
	discounts := kit.History{Today: c.today, Empty: kit.Empty{Title: "No discounts"}}
	for _, d := range slices.Backward(first(c, customers.Discounts, s.where(), pageSize)) {
		period := calendar.Period{From: d.From, Until: d.Until}
		discounts.Entries = append(discounts.Entries, kit.Dated{
			Period: period, What: locale.List{d.Description, discountText(d.Discount)}, Actions: kit.Buttons{onlyIf(period.End() > c.today, s.button("End", "/discounts/%s", d.ID))},
		})
	}
	return kit.Columns{
		kit.Card{Title: T("One-off charges"), Actions: kit.Buttons{s.button("Add", "/charge")}, Body: kit.NewTable(first(c, customers.Charges, s.where(), pageSize),
			[]T{"Charge", "Amount", ""}, func(k customers.ListedCharge) []any {
				return []any{kit.Noted{Value: k.Description, Note: k.Day}, k.Amount, kit.Buttons{onlyIf(!k.Billed, s.button("Remove", "/charges/%s", k.ID).Posting())}}
			}).Or(kit.Empty{Title: "No one-off charges"})},
		kit.Card{Title: T("Discounts"), Actions: kit.Buttons{s.button("Add", "/discount")}, Body: discounts},
	}
}

func descriptionField(description *string) *kit.Field {
	return kit.Line("description", "Description", description).Required().Wide().Hint("The customer sees it on the invoice.")
}

func addCharge(c *request) form {
	s, charge := c.subscription(), customers.Charge{Day: c.today}
	return s.change(T("One-off charge"), &charge.Day,
		[]*kit.Field{descriptionField(&charge.Description), kit.Money("amount_cents", "Amount", &charge.Amount).Required(), kit.Date("day", "Date", &charge.Day).Required()},
		func() any { return T("%s is billed with %s.").With(charge.Amount, charge.Day.Month()) },
		func() { must(customers.AddCharge(c.ctx, c.db, c.actor, s.name(), charge)) })
}

func removeCharge(c *request) form {
	s := c.subscription()
	charge := one(c, customers.Charges, s.where("id", c.param("charge")))
	return s.change(T("Remove %s?").With(charge.Description), &charge.Day, nil, func() any { return T("%s is not billed.").With(charge.Amount) },
		func() { check(customers.RemoveCharge(c.ctx, c.db, c.actor, s.name(), charge.ID)) })
}

func addDiscount(c *request) form {
	s, kind := c.subscription(), "percent"
	d := customers.Discount{From: *s.firstDay()}
	kinds := terms{{"percent", "A percentage", "Of all that the plan bills, calls included."}, {"monthly", "An amount a month", "Pro rata, and never more than the plan bills."}}
	return s.change(T("Discount"), &d.From, []*kit.Field{
		descriptionField(&d.Description), kit.Radios("kind", "Kind", &kind, kinds.options()...),
		kit.Percent("percent", "Percentage", &d.Percent).Required().Wide().When("kind", "percent"), kit.Money("monthly_cents", "Amount", &d.Monthly).Required().Wide().When("kind", "monthly"),
		fromField(&d.From), kit.LastDay("until", "Last day", &d.Until).Hint("Empty for no end."),
	}, func() any { return locale.List{discountText(d), calendar.Period{From: d.From, Until: d.Until}} }, func() { must(customers.AddDiscount(c.ctx, c.db, c.actor, s.name(), d)) })
}

func endDiscount(c *request) form {
	s := c.subscription()
	d := one(c, customers.Discounts, s.where("id", c.param("discount")))
	until := cmp.Or(d.Until, max(c.today+1, d.From))
	return s.moveEnd(T("End %s").With(d.Description), d.Until, &until, kit.LastDay("until", "Last day", &until).Required().Hint("A day before its start removes it."),
		func() any { return T("The last day of %s is %s.").With(d.Description, until-1) },
		func() { check(customers.EndDiscount(c.ctx, c.db, c.actor, s.name(), d.ID, until)) })
}
