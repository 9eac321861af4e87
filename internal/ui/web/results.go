package web

import (
	"cmp"
	"strings"

	"tronco/internal/domain/network"
	"tronco/internal/domain/sales"
	"tronco/internal/ui/kit"
)

var groupings = terms{{"teams", "By team", ""}, {"managers", "By manager", ""}, {"brokers", "By broker", ""}, {"sellers", "By seller", ""}}

func salesResults(c *request) kit.Page {
	const months, bars = 36, 12
	present := c.today.Month()
	by, from, to := sales.Groupings[0], present-2, present
	filters := c.filters(kit.Select("by", "Show", &by, groupings.options()...).Required(),
		kit.Month("from", "From", &from, present-months, present).Required(), kit.Month("to", "To", &to, present-months, present).Required())
	by, to = cmp.Or(by, sales.Groupings[0]), cmp.Or(to, present)
	results := must(sales.ResultsOf(c.ctx, c.db, c.actor, c.slug, by, min(from, to), to))
	name := func(r sales.Result) any {
		if r.Code == "" {
			return T("Credited to nobody")
		}
		return r.Name
	}
	shown := layout[sales.Result]{
		head: []T{"Name", "Sales made", "A month", "Paid margin"}, export: "results", empty: kit.Empty{Title: "No sales in these months"},
		row: func(r sales.Result) []any {
			return []any{kit.Noted{Value: name(r), Note: r.Code}, r.Sales, r.Monthly, c.cost(r.Margin)}
		},
	}
	chart := moneyChart("Results", "Sold, a month", "Paid margin")
	if !c.seesCosts() {
		chart.Series = chart.Series[:1]
	}
	if format := c.exporting(); format != "" {
		c.instead = func() error {
			return export(c, func(write func([]sales.Result) error) error { return write(results) }, shown, format)
		}
		return kit.Page{}
	}
	for _, r := range results[:min(bars, len(results))] {
		if r.Code == "" {
			continue
		}
		short, _, _ := strings.Cut(strings.ReplaceAll(r.Name, "@", " "), " ")
		chart.Labels, chart.Names, chart.Series[0].Values = append(chart.Labels, short), append(chart.Names, r.Name), append(chart.Series[0].Values, int64(r.Monthly))
		if r.Margin != nil {
			chart.Series[1].Values = append(chart.Series[1].Values, int64(*r.Margin))
		}
	}
	filters.Actions = c.exportButtons()
	return c.salesPage(filters, kit.If(len(chart.Labels) > 0, kit.Card{Title: chart.Title, Note: T("Each sale counts for the network of the day on which it was signed."), Body: chart}), shown.table(results))
}

func (c *request) creditCard(p sales.Proposal) any {
	if p.Stage != sales.Won {
		return nil
	}
	for _, credit := range first(c, sales.Credits, c.where("proposal", p.Code), 1) {
		return kit.Card{Title: T("Credited to"), Note: credit.WonOn, Body: kit.Facts{
			{Label: T("Seller"), Value: credit.Seller}, {Label: T("Broker"), Value: credit.Broker}, {Label: T("Sales team"), Value: credit.Team}, {Label: T("Managers"), Value: strings.Join(credit.Managers, ", ")},
		}}
	}
	return nil
}

func assignProposal(c *request) form {
	p, f := c.aboutProposal("Assign", "Save", T("The sale will count for them, and for their team and managers on the day that it is signed."))
	to := p.Assignment
	field := func(name string, label T, kind network.Kind, code *string) *kit.Field {
		if *code != "" && len(first(c, network.Entries, c.where("kind", string(kind), "code", *code), 1)) == 0 { // it is out of reach, and so stays
			return nil
		}
		return c.entryField(name, label, kind, code)
	}
	f.groups = kit.Fields(field("seller", "Seller", network.Members, &to.Seller), field("broker", "Broker", network.Brokers, &to.Broker))
	f.act, f.done = func() { check(c.desk().Assign(c.ctx, c.actor, p.Code, to)) }, T("Saved.")
	f.next = func() string { return c.url("/proposals") } // it may be out of their reach now
	return f
}
