package web

import (
	"encoding/json"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/apply"
)

func taxSummary(t tariff.Taxes) locale.List {
	return locale.List{T("ICMS %s").With(t.ICMS), T("IBS %s").With(t.IBSState + t.IBSCity), T("CBS %s").With(t.CBS)}
}

func taxList(c *request) kit.Page {
	history := kit.History{Today: c.today, Empty: kit.Empty{Title: "The tax rates are not set.", Note: "No fiscal note is issued until they are. Your accountant has the figures."}}
	for _, row := range all(c, pricing.TaxList, nil) {
		history.Entries = append(history.Entries, kit.Dated{
			Period: calendar.Period(row.ListedPeriod), What: taxSummary(row.Taxes), Actions: kit.Buttons{asking(c.button("Edit", "/taxes/edit"), "from", row.From.String())},
		})
	}
	return kit.Page{Title: T("Invoices"), Tabs: c.documentTabs(), Body: []any{
		kit.Card{Title: T("Tax rates and item classes"), Note: T("A document keeps the rates of the day on which it was issued."), Actions: kit.Buttons{c.button("New rates", "/taxes/edit")}, Body: history},
	}}
}

func editTaxes(c *request) form {
	var (
		t            tariff.Taxes
		from, stored = c.today, calendar.Day(0)
		remove       bool
		removal      *kit.Field
	)
	for _, row := range all(c, pricing.TaxList, nil) {
		if t = row.Taxes; row.From.String() == c.query("from") {
			from, stored, removal = row.From, row.From, kit.Check("remove", "Remove this row", &remove)
			break
		}
	}
	class := func(name string, label T, into *string, example string) *kit.Field {
		return kit.Line(name, label, into).Required().Set("placeholder", example).Set("inputmode", "numeric")
	}
	return form{
		title: T("Tax rates and item classes"), back: c.url("/taxes"), done: T("Saved."),
		groups: []kit.Group{
			{Fields: []*kit.Field{fromField(&from), removal}},
			{Title: T("Inside the prices"), Dense: true, Fields: []*kit.Field{
				kit.Percent("icms_pct", "ICMS", &t.ICMS), kit.Percent("pis_pct", "PIS", &t.PIS), kit.Percent("cofins_pct", "COFINS", &t.COFINS),
				kit.Percent("fust_pct", "FUST", &t.FUST), kit.Percent("funttel_pct", "FUNTTEL", &t.FUNTTEL),
			}},
			{Title: T("On top of the prices"), Note: T("Customers pay these besides what is due."), Dense: true, Fields: []*kit.Field{
				kit.Percent("ibs_state_pct", "IBS, state", &t.IBSState), kit.Percent("ibs_city_pct", "IBS, city", &t.IBSCity), kit.Percent("cbs_pct", "CBS", &t.CBS),
			}},
			{Title: T("Item classes"), Note: T("The cClass that a note gives each kind of item."), Fields: []*kit.Field{
				class("lines_class", "Numbers and channels", &t.LinesClass, "0100101"), class("plan_class", "Plans", &t.PlanClass, "0400101"), class("calls_class", "Calls", &t.CallsClass, "0300102"),
				class("charges_class", "One-off charges", &t.ChargesClass, "0200101"), class("top_up_class", "Top-ups", &t.TopUpClass, "0500102"),
				class("wholesale_class", "Wholesale invoices", &t.WholesaleClass, "0700101"),
			}},
		},
		act: func() {
			var rows []entry
			if wanted := (entry{"from": from}); !remove {
				check(json.Unmarshal(must(json.Marshal(t)), &wanted))
				rows = append(rows, wanted)
			}
			if stored != 0 && (remove || stored != from) {
				rows = append(rows, entry{"from": stored, "remove": true})
			}
			c.put(identity.ManagePrices, rows, apply.Level{Key: "taxes"})
		},
		confirm: func(act func()) any {
			if act(); remove {
				return kit.Paragraph{Text: T("This row will no longer apply.")}
			}
			return []any{
				kit.Paragraph{Text: append(locale.List{T("From %s").With(from)}, taxSummary(t)...)},
				kit.If(from < c.today, kit.Notice{Tone: kit.Warning, Text: T("Invoices that were issued since that day and have no fiscal note will get one. Those that had other rates of IBS or CBS must be reissued first.")}),
			}
		},
	}
}
