package web

import (
	"fmt"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/insight"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

func (c *request) reportsPage(body ...any) kit.Page {
	return kit.Page{Title: T("Reports"), Tabs: []kit.Link{c.tab("Revenue and margin", "/reports"), c.tab("Receivables", "/reports/receivables")}, Body: body}
}

func revenueCard(title T, sums []insight.RevenueSum, label func(insight.RevenueSum) (short, long any)) kit.Card {
	chart := moneyChart(title, "Cost", "Margin")
	chart.Stacked = true
	for _, s := range sums {
		short, long := label(s)
		chart.Labels, chart.Names = append(chart.Labels, short), append(chart.Names, locale.List{long, s.Sell})
		chart.Series[0].Values, chart.Series[1].Values = append(chart.Series[0].Values, int64(s.Cost)), append(chart.Series[1].Values, int64(s.Sell-s.Cost))
	}
	return kit.Card{Title: title, Body: chart}
}

func planOrOwnUse(plan string) any {
	if plan == "" {
		return T("Own use")
	}
	return plan
}

func revenueReport(c *request) kit.Page {
	var month calendar.Month
	filters := c.filters(c.monthFilter(&month))
	sums := must(insight.SumRevenues(c.ctx, c.db, c.actor, c.slug, c.today.Month()-12, month))
	parts := T("The largest plans")
	if c.acrossResellers() {
		parts = "The largest resellers"
	}
	return c.reportsPage(
		kit.Columns{
			revenueCard("Billed by month", sums.ByMonth, func(s insight.RevenueSum) (any, any) { return locale.ShortMonth(s.Month), s.Month }),
			revenueCard(parts, sums.Largest, func(s insight.RevenueSum) (any, any) {
				return fmt.Sprintf("%.8s", c.language.Say(planOrOwnUse(s.Name))), planOrOwnUse(s.Name)
			}),
		},
		paged(c, filters, insight.Revenues, c.where("month", month.String()), layout[insight.Revenue]{
			head: []T{"Month", "Reseller", "Plan", "Billed to customers", "Cost", "Margin"}, export: "revenue", empty: kit.Empty{Title: "Nothing has been billed yet"},
			row: func(r insight.Revenue) []any {
				return []any{r.Month, c.resellerCell(r.Reseller), planOrOwnUse(r.Plan), r.Sell, r.Cost, r.Margin}
			},
		}))
}

var (
	ages     = []T{"Not yet due", "1 to 30 days", "31 to 60 days", "61 to 90 days", "Over 90 days"}
	ageTicks = []string{"0", "1–30", "31–60", "61–90", "> 90"}
)

func receivablesReport(c *request) kit.Page {
	rows, payees := must(insight.Receivables(c.ctx, c.db, c.actor, c.now, c.slug)), terms{{"carrier", "Carrier", ""}, {"reseller", "Reseller", ""}}
	l := layout[insight.Ageing]{head: append(append([]T{"Reseller", "Payable to"}, ages...), "Total"), export: "receivables", empty: kit.Empty{Title: "Nothing is owed"}}
	l.row = func(a insight.Ageing) []any {
		cells, total := []any{c.resellerCell(a.Reseller), of(payees, a.Payee)}, money.Cents(0)
		for _, bucket := range a.Buckets() {
			cells, total = append(cells, bucket), total+bucket
		}
		return append(cells, total)
	}
	if format := c.exporting(); format != "" {
		c.instead = func() error {
			return export(c, func(write func([]insight.Ageing) error) error { return write(rows) }, l, format)
		}
	}
	chart := moneyChart("Receivables by age", "Payable to the carrier", "Payable to the reseller")
	chart.Stacked, chart.Empty = true, l.empty
	for i, age := range ages {
		owed := map[bool]int64{}
		for _, a := range rows {
			owed[a.Payee == tariff.CarrierParty] += int64(a.Buckets()[i])
		}
		chart.Labels, chart.Names = append(chart.Labels, ageTicks[i]), append(chart.Names, age)
		chart.Series[0].Values, chart.Series[1].Values = append(chart.Series[0].Values, owed[true]), append(chart.Series[1].Values, owed[false])
	}
	overdue := asking(c.button("See the overdue invoices", "/documents"), "open", "overdue")
	return c.reportsPage(kit.Card{Title: chart.Title, Note: T("With tax, by the days since the due date."), Body: chart},
		kit.If(len(rows) > 0, []any{kit.Filters{Actions: append(kit.Buttons{overdue}, c.exportButtons()...)}, l.table(rows)}), c.overdraftsCard())
}

func (c *request) overdraftsCard() any {
	overdrafts := first(c, billing.Overdrafts, c.where(), pageSize)
	return kit.If(len(overdrafts) > 0, kit.Card{
		Title: T("Owed on no invoice"), Note: T("Money that was refunded and then also taken back. It is in the totals above, and nobody is sent a reminder of it."),
		Body: kit.NewTable(overdrafts, []T{"Payer", "Reseller", "Date", "Amount"}, func(o billing.Overdraft) []any {
			return []any{c.ownerLink(o.Owner, o.CustomerName), c.resellerCell(o.Reseller), o.Since, o.Amount}
		}),
	})
}
