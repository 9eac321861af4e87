package web

import (
	"slices"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/insight"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

// working says how a line came to its amount.
func working(l billing.ShownLine) any {
	switch l.Kind {
	case tariff.LandlineLine, tariff.MobileLine:
		if l.Quantity == 0 {
			return T("included in the plan")
		}
		return T("%s at %s").With(locale.Minutes(l.Quantity), l.UnitPrice)
	case tariff.DIDLine, tariff.ChannelLine, tariff.PackageLine:
		switch {
		case l.Quantity == 0:
			return T("included in the plan")
		case l.Quantity%l.Per == 0:
			return T("%s × %s").With(l.Quantity/l.Per, l.UnitPrice)
		}
		return T("%s days' worth, at %s for %s days").With(l.Quantity, l.UnitPrice, l.Per)
	default:
		return nil
	}
}

// billTable shows lines and their total. A line that is not for the whole of month says which days it is for.
// Whoever may not see costs is spared the lines that sell for nothing.
func billTable(bill insight.Bill, month calendar.Month) kit.Table {
	lines := slices.DeleteFunc(slices.Clone(bill.Lines), func(l billing.ShownLine) bool { return l.Sell == 0 && l.Cost == nil })
	table := kit.NewTable(lines, []T{"Item", "Cost", "Amount"}, func(l billing.ShownLine) []any {
		name, days := of(lineKinds, l.Kind), calendar.Period{From: l.From, Until: l.Until}
		note := locale.List{working(l), kit.If(month != 0 && days != month.Period(), days)}
		switch {
		case l.Description != "":
			name, note[0] = l.Description, name
		case l.Kind == tariff.AdjustmentLine:
			note = locale.List{T("Late calls or corrections for %s").With(l.Month)}
		}
		return []any{kit.Noted{Value: name, Note: note}, l.Cost, l.Sell}
	})
	table.Total = []any{T("Total"), bill.Cost, bill.Sell}
	return table.Or(kit.Empty{Title: "Nothing to bill"})
}

func documentStatus(d billing.ListedDocument) kit.Badge {
	switch {
	case d.Charged < 0:
		return kit.Badge{Label: T("Credit")}
	case d.PaidAt != nil:
		return kit.Badge{Label: T("Paid"), Tone: kit.Good}
	case d.Paid > 0:
		return kit.Badge{Label: T("Partly paid"), Tone: kit.Warning}
	}
	return kit.Badge{Label: T("To be paid"), Tone: kit.Warning}
}

func (c *request) documentLink(number string) kit.Link {
	return c.link(number, "/documents/%s", number)
}

var noDocuments = kit.Empty{Title: "No invoices yet", Note: "They are issued when a month is closed."}

func (c *request) briefDocuments(documents []billing.ListedDocument) kit.Table {
	return kit.NewTable(documents, []T{"Number", "Total", "Status"}, func(d billing.ListedDocument) []any {
		return []any{kit.Noted{Value: c.documentLink(d.Number), Note: d.Month}, d.Charged, documentStatus(d)}
	}).Or(noDocuments)
}

func (c *request) moneyTabs() []kit.Link {
	if c.within == nil {
		return nil
	}
	return []kit.Link{c.tab("Invoices", "/documents"), c.tab("Payments", "/receipts"), c.tab("Wallets", "/credit"), c.tab("Near a limit", "/credit/alerts"), c.tab("Blocks", "/credit/blocks")}
}

func documentList(c *request) kit.Page {
	var (
		month      calendar.Month
		open, kind string
		payer      taxid.ID
	)
	filters := kit.Filters{Fields: []*kit.Field{c.monthFilter(&month), kit.Select("open", "Status", &open, terms{{"true", "To be paid", ""}, {"false", "Paid", ""}}.orAll()...)}}
	if c.portal != customer {
		filters.Fields = append(filters.Fields, kit.Select("type", "Type", &kind, documentTypes.orAll()...), kit.TaxID("customer", "CPF or CNPJ", &payer))
	}
	filters = c.filters(filters.Fields...)
	return kit.Page{
		Title: T("Invoices"), Tabs: c.moneyTabs(), Actions: kit.Buttons{c.button("Add an opening debt", "/debt"), c.button("Refund the reseller", "/refund")},
		Body: paged(c, filters, billing.NewestDocuments, c.where("month", month.String(), "open", open, "type", kind, "customer", string(payer)), layout[billing.ListedDocument]{
			head: []T{"Number", "Payer", "Subscription", "Reseller", "Month", "Total", "To be paid", "Status"}, export: "invoices", empty: noDocuments,
			row: func(d billing.ListedDocument) []any {
				return []any{
					kit.Noted{Value: c.documentLink(d.Number), Note: of(documentTypes, d.Type)}, kit.If(c.portal != customer, kit.Noted{Value: d.PayerName, Note: d.Subscription}),
					kit.If(c.portal == customer, d.Subscription), c.resellerCell(d.Reseller), d.Month, d.Charged, d.Due - d.Paid, documentStatus(d),
				}
			},
		}),
	}
}

func (c *request) document() billing.ListedDocument {
	return one(c, billing.DocumentList, c.where("number", c.param("number")))
}

// mayCollect reports whether a payment of the document is the user's to record.
func (c *request) mayCollect(d billing.ListedDocument) bool {
	return c.portal == carrier || d.Type == billing.Statement
}

func documentPage(c *request) kit.Page {
	d := c.document()
	pay := onlyIf(d.PaidAt == nil && c.mayCollect(d), c.button("Record a payment", "/documents/%s/pay", d.Number))
	receipts := first(c, billing.ReceiptList, c.whereIn(d.Reseller, "subscription", d.Subscription, "number", d.Number), pageSize)
	return kit.Page{
		Title: locale.List{of(documentTypes, d.Type), d.Number}, Badges: []kit.Badge{documentStatus(d)}, Above: []kit.Link{c.button("Invoices", "/documents")},
		Actions: kit.Buttons{
			onlyIf(d.Subscription != "", kit.Link{Label: T("See the calls"), URL: withQuery(c.urlIn(d.Reseller, "/subscriptions/%s/calls", d.Subscription), "month", d.Month.String())}), pay.Main(),
		},
		Body: []any{
			kit.Stats{
				{Label: "Total", Value: d.Charged}, {Label: "Paid from the wallet", Value: orNull(d.Prepaid)},
				{Label: "Paid", Value: orNull(d.Paid), Note: d.PaidAt}, {Label: "To be paid", Value: d.Due - d.Paid},
			},
			kit.Card{Body: kit.Facts{
				{Label: T("Payer"), Value: d.PayerName}, {Label: T("CPF or CNPJ"), Value: taxid.ID(d.PayerDocument)},
				{Label: T("Subscription"), Value: kit.If(d.Subscription != "", c.ownerLink(d.Owner, ""))}, {Label: T("Month"), Value: d.Month},
				{Label: T("Issued on"), Value: calendar.DayOf(d.IssuedAt)},
			}},
			c.documentBody(d), kit.If(len(receipts) > 0, kit.Card{Title: T("Payments"), Body: c.receiptLayout(false).table(receipts)}),
		},
	}
}

func (c *request) documentBody(d billing.ListedDocument) any {
	switch d.Type {
	case billing.Invoice, billing.Statement:
		bill := insight.Bill{Sell: d.Charged, Cost: d.Cost}
		for _, line := range all(c, billing.LineList, given("number", d.Number)) {
			bill.Lines = append(bill.Lines, line.ShownLine)
		}
		return kit.Card{Body: billTable(bill, d.Month)}
	case billing.Wholesale:
		var own billing.Standing
		for _, standing := range all(c, billing.StandingList, c.whereIn(d.Reseller, "month", d.Month.String(), "close", d.Month.String(), "mode", string(tariff.ResellerInvoices))) {
			own = standing
		}
		owed := tariff.Standing{Cost: own.Cost, Minimum: own.Minimum}.Owed()
		return kit.Card{Body: amounts(d.Charged,
			amount{T("Cost of the month's statements"), nil, own.Cost}, amount{T("Top-up to the monthly minimum"), T("The minimum is %s.").With(own.Minimum), owed - own.Cost},
			amount{T("Adjustments for earlier months"), nil, d.Charged - owed})}
	case billing.Shortfall:
		return kit.Notice{Text: T("The payout of %s came out below zero.").With(d.Month - 1), Action: kit.Link{Label: T("See the payout"), URL: c.urlIn(d.Reseller, "/payouts/%s", d.Month-1)}}
	case billing.HeldFunds:
		return kit.Notice{Text: T("Customers' money that the reseller collected, and that paid the carrier's invoices.")}
	default:
		return kit.Notice{Text: T("What was still owed in the system that was used before.")}
	}
}

type amount struct {
	label, note any
	cents       money.Cents
}

// amounts shows how a total is made up. Past the first, a part that is zero is left out.
func amounts(total money.Cents, parts ...amount) kit.Table {
	parts = append(parts[:1], slices.DeleteFunc(parts[1:], func(a amount) bool { return a.cents == 0 })...)
	table := kit.NewTable(parts, []T{"Item", "Amount"}, func(a amount) []any { return []any{kit.Noted{Value: a.label, Note: a.note}, a.cents} })
	table.Total = []any{T("Total"), total}
	return table
}

func subscriptionBilling(c *request) kit.Page {
	s := c.subscription()
	var credit money.Cents
	if !s.isPrepaid() {
		credit = s.creditLeft()
	}
	return s.page(kit.Buttons{s.button("Add an opening debt", "/debt"), onlyIf(credit > 0 && c.collects(), s.button("Refund credit", "/refund"))},
		kit.If(credit > 0, kit.Notice{Tone: kit.Good, Text: T("There is %s of credit, which will pay the next invoices.").With(credit)}),
		kit.Card{Title: T("Invoices"), Body: paged(c, kit.Filters{}, billing.NewestDocuments, s.where(), layout[billing.ListedDocument]{
			head: []T{"Number", "Month", "Total", "To be paid", "Status"}, empty: noDocuments,
			row: func(d billing.ListedDocument) []any {
				return []any{c.documentLink(d.Number), d.Month, d.Charged, d.Due - d.Paid, documentStatus(d)}
			},
		})},
		kit.Card{Title: T("Latest payments"), Body: c.receiptLayout(false).table(first(c, billing.ReceiptList.Ordered(true), s.where(), pageSize))})
}

func (c *request) payoutLayout() layout[billing.ListedPayout] {
	return layout[billing.ListedPayout]{
		head: []T{"Month", "Reseller", "Margin", "Shortfall", "Adjustments", "Payout", "Status"}, export: "payouts",
		empty: kit.Empty{Title: "No payouts yet", Note: "Where the carrier invoices, a month's margin is paid out when the next month is closed."},
		row: func(p billing.ListedPayout) []any {
			return []any{
				kit.Link{Label: p.Month, URL: c.urlIn(p.Reseller, "/payouts/%s", p.Month)}, c.resellerCell(p.Reseller), p.Margin, -p.Shortfall, p.Adjustment - p.Granted, p.Net, payoutStatus(p.Payout),
			}
		},
	}
}

func payoutStatus(p billing.Payout) kit.Badge {
	return kit.Badge{Label: of(payoutStatuses, p.Status), Tone: map[tariff.PayoutStatus]kit.Tone{tariff.PendingCommissionInvoice: kit.Good, tariff.NettedToInvoice: kit.Warning}[p.Status]}
}

func payoutList(c *request) kit.Page {
	var month calendar.Month
	filters := c.filters(c.monthFilter(&month))
	return kit.Page{Title: T("Payouts"), Body: paged(c, filters, billing.NewestPayouts, c.where("month", month.String()), c.payoutLayout())}
}

func payoutPage(c *request) kit.Page {
	month := c.monthParam()
	p := one(c, billing.PayoutList, c.where("month", month.String()))
	var counted billing.Standing
	for _, standing := range all(c, billing.StandingList, c.where("month", month.String())) {
		if standing.Close <= month+1 {
			counted = standing
		}
	}
	return kit.Page{
		Title: T("Payout of %s").With(month), Badges: []kit.Badge{payoutStatus(p.Payout)}, Above: []kit.Link{c.button("Payouts", "/payouts")},
		Actions: kit.Buttons{
			asking(c.button("Invoices still unpaid", "/documents"), "month", month.String(), "open", "true"), onlyIf(p.Number != "", c.button("See the invoice", "/documents/%s", p.Number)),
		},
		Body: []any{
			kit.Card{Body: amounts(p.Net,
				amount{T("Margin"), T("On the month's invoices that were paid by the end of %s.").With(month + 1), p.Margin},
				amount{T("Shortfall"), T("Those invoices and own use cost %s, under the minimum of %s.").With(counted.Cost, counted.Minimum), -p.Shortfall},
				amount{T("Adjustments for earlier months"), T("Invoices that were paid late, and the shortfall that they give back."), p.Adjustment},
				amount{T("Credit that the reseller gave to wallets"), nil, -p.Granted})},
			kit.Card{Title: T("The invoices that it counts"), Note: T("What an invoice bills for an earlier month is under adjustments above, and not under margin."), Body: paged(c, kit.Filters{}, billing.DocumentList, c.where("payout", month.String()), layout[billing.ListedDocument]{
				head: []T{"Number", "Payer", "Month", "Paid on", "Total", "Cost", "Margin"}, export: "payout", empty: kit.Empty{Title: "No invoice was paid in time for this payout"},
				row: func(d billing.ListedDocument) []any {
					var (
						paidOn calendar.Day
						cost   money.Cents
					)
					if d.PaidAt != nil {
						paidOn = calendar.DayOf(*d.PaidAt)
					}
					if d.Cost != nil {
						cost = *d.Cost
					}
					return []any{c.documentLink(d.Number), kit.Noted{Value: d.PayerName, Note: d.Subscription}, d.Month, paidOn, d.Charged, cost, d.Charged - cost}
				},
			})},
		},
	}
}
