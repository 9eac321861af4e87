package web

import (
	"slices"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/fiscal"
	"tronco/internal/domain/insight"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/ui/paper"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

// billTable shows lines and their total. Whoever may not see costs is spared the lines that sell for nothing.
func billTable(bill insight.Bill, month calendar.Month) kit.Table {
	lines := slices.DeleteFunc(slices.Clone(bill.Lines), func(l billing.ShownLine) bool { return l.Sell == 0 && l.Cost == nil })
	table := kit.NewTable(lines, []T{"Item", "Cost", "Amount"}, func(l billing.ShownLine) []any {
		part := paper.LinePart(l, month)
		return []any{kit.Noted{Value: part.Label, Note: part.Note}, l.Cost, l.Sell}
	})
	table.Total = []any{T("Total"), bill.Cost, bill.Sell}
	return table.Or(kit.Empty{Title: "Nothing to bill"})
}

func (c *request) documentStatus(d billing.ListedDocument) kit.Badge {
	switch {
	case d.Status == billing.Cancelled:
		return kit.Badge{Label: T("Cancelled")}
	case d.Status == billing.Reissued:
		return kit.Badge{Label: T("Reissued")}
	case d.Charged < 0:
		return kit.Badge{Label: T("Credit")}
	case d.Payable <= 0:
		return kit.Badge{Label: T("Paid"), Tone: kit.Good}
	case d.DueDate < c.today:
		return kit.Badge{Label: T("Past due"), Tone: kit.Bad}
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
		return []any{kit.Noted{Value: c.documentLink(d.Number), Note: d.Month}, d.Charged, c.documentStatus(d)}
	}).Or(noDocuments)
}

func (c *request) moneyTabs() []kit.Link {
	if c.within == nil {
		return nil
	}
	return []kit.Link{c.tab("Invoices", "/documents"), c.tab("Fiscal notes", "/notes"), c.tab("Payments", "/receipts"), c.tab("Wallets", "/credit"), c.tab("Near a limit", "/credit/alerts"), c.tab("Blocks", "/credit/blocks")}
}

func (c *request) documentTabs() []kit.Link {
	if c.within != nil {
		return c.moneyTabs()
	}
	return []kit.Link{c.tab("Invoices", "/documents"), c.tab("Fiscal notes", "/notes"), c.tab("Taxes", "/taxes")}
}

func documentList(c *request) kit.Page {
	var (
		month      calendar.Month
		open, kind string
		payer      taxid.ID
	)
	filters := kit.Filters{Fields: []*kit.Field{c.monthFilter(&month), kit.Select("open", "Status", &open, terms{{"true", "To be paid", ""}, {"overdue", "Past due", ""}, {"false", "Paid", ""}}.orAll()...)}}
	if c.portal != customer {
		filters.Fields = append(filters.Fields, kit.Select("type", "Type", &kind, documentTypes.orAll()...), kit.TaxID("customer", "CPF or CNPJ", &payer))
	}
	filters = c.filters(filters.Fields...)
	var dueBefore calendar.Day
	if open == "overdue" {
		open, dueBefore = "", c.today
	}
	return kit.Page{
		Title: T("Invoices"), Tabs: c.documentTabs(), Actions: kit.Buttons{c.button("Add an opening debt", "/debt"), c.button("Refund the reseller", "/refund")},
		Body: paged(c, filters, billing.NewestDocuments, c.where("month", month.String(), "open", open, "due_before", dueBefore.String(), "type", kind, "customer", string(payer)), layout[billing.ListedDocument]{
			head: []T{"Number", "Payer", "CPF or CNPJ", "Subscription", "Reseller", "Month", "Due on", "Total", "IBS and CBS", "To be paid", "Status"}, export: "invoices", empty: noDocuments,
			row: func(d billing.ListedDocument) []any {
				if d.Status == billing.Reissued && c.exporting() != "" { // or a sum would have it twice
					d.Charged, d.Tax = 0, 0
				}
				return []any{
					kit.Noted{Value: c.documentLink(d.Number), Note: locale.List{of(documentTypes, d.Type), kit.If(c.exporting() == "", d.Month)}}, kit.If(c.portal != customer, kit.Noted{Value: d.PayerName, Note: d.Subscription}),
					c.inExport(taxid.ID(d.PayerDocument)), kit.If(c.portal == customer, d.Subscription), c.resellerCell(d.Reseller), c.inExport(d.Month), d.DueDate, d.Charged, c.inExport(d.Tax), d.Payable, c.documentStatus(d),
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
	return c.portal == carrier || d.Payee == tariff.ResellerParty
}

func documentPage(c *request) kit.Page {
	d, err := collection.DocumentOf(c.ctx, c.db, c.actor, c.now, c.param("number"))
	if check(missing(err)); c.within != nil && d.Reseller != c.slug {
		stop(errNoPage)
	}
	action := func(offered bool, label T, path string) kit.Link {
		return onlyIf(offered && d.Status == billing.Issued && c.mayCollect(d.ListedDocument), c.button(label, "/documents/%s/%s", d.Number, path))
	}
	receipts := first(c, billing.ReceiptList, c.whereIn(d.Reseller, "subscription", d.Subscription, "number", d.Number), pageSize)
	notes, pdf := first(c, fiscal.Notes, given("number", d.Number), glance), c.link("PDF", "/documents/%s/pdf", d.Number)
	calls := c.urlIn(d.Reseller, "/subscriptions/%s/calls", d.Subscription)
	hasCalls := d.Subscription != "" && calls != "" && d.Type != billing.OpeningDebt
	return kit.Page{
		Title: locale.List{of(documentTypes, d.Type), d.Number}, Badges: []kit.Badge{c.documentStatus(d.ListedDocument)}, Above: []kit.Link{c.button("Invoices", "/documents")},
		Actions: kit.Buttons{action(d.Charged > 0, "Cancel", "cancel"), action(d.Charged > 0, "Give a credit note", "credit"), pdf, action(d.Payable > 0, "Record a payment", "pay").Main()},
		Body: []any{
			c.cancelNotice(d.ListedDocument),
			kit.Stats{
				{Label: "Total", Value: d.Charged}, {Label: "Paid from the wallet", Value: orNull(d.Prepaid)}, {Label: "Deposit taken back, with any tax", Value: orNull(d.Unfunded)},
				{Label: "IBS and CBS", Value: orNull(d.Tax)},
				{Label: "Paid or credited", Value: orNull(d.Paid), Note: d.PaidAt},
				{Label: "To be paid", Value: d.Payable, Note: kit.If(d.Fine+d.Interest > 0, T("and %s of fine and interest today").With(d.Fine+d.Interest))},
			},
			payCard(d.HowToPay),
			kit.Card{Body: kit.Facts{
				{Label: T("Payer"), Value: d.PayerName}, {Label: T("CPF or CNPJ"), Value: taxid.ID(d.PayerDocument)},
				{Label: T("Subscription"), Value: kit.If(d.Subscription != "", c.ownerLink(d.Owner, ""))}, {Label: T("Month"), Value: d.Month},
				{Label: T("Issued on"), Value: d.IssuedOn}, {Label: T("Due on"), Value: d.DueDate},
				{Label: T("In place of"), Value: kit.If(d.FirstNumber != d.Number, c.documentLink(d.FirstNumber))},
			}},
			c.documentBody(d),
			kit.If(hasCalls, kit.Buttons{
				{Label: T("See the calls"), URL: withQuery(calls, "month", d.Month.String())}, {Label: T("PDF with the calls"), URL: withQuery(pdf.URL, "calls", "yes")},
			}),
			kit.If(len(receipts) > 0, kit.Card{Title: T("Payments"), Body: c.receiptLayout(false).table(receipts)}),
			kit.If(len(notes) > 0, kit.Card{Title: T("Fiscal notes"), Body: c.noteLayout(false).table(notes)}),
		},
	}
}

func (c *request) cancelNotice(d billing.ListedDocument) any {
	if d.Status == billing.Issued {
		return nil
	}
	notice := kit.Notice{Text: locale.List{T("This document was cancelled."), d.CancelReason}}
	for _, fresh := range first(c, billing.DocumentList, given("replaces", d.Number), 1) {
		notice.Action = c.link(T("See %s").With(fresh.Number), "/documents/%s", fresh.Number)
	}
	return notice
}

func (c *request) documentBody(d collection.Document) any {
	switch d.Type {
	case billing.Invoice, billing.Statement:
		bill := insight.Bill{Sell: d.Charged, Cost: d.Cost}
		for _, line := range d.Lines {
			bill.Lines = append(bill.Lines, line.ShownLine)
		}
		return kit.Card{Body: billTable(bill, d.Month)}
	case billing.Wholesale:
		return kit.Card{Body: partsTable(d.Charged, must(c.printer().WholesaleParts(c.ctx, d.ListedDocument)))}
	default:
		payout := kit.Link{Label: T("See the payout"), URL: c.urlIn(d.Reseller, "/payouts/%s", d.Month-1)}
		return kit.Notice{Text: paper.Explanation(d.ListedDocument), Action: onlyIf(d.Type == billing.Shortfall, payout)}
	}
}

func partsTable(total money.Cents, parts []paper.Part) kit.Table {
	table := kit.NewTable(parts, []T{"Item", "Amount"}, func(p paper.Part) []any { return []any{kit.Noted{Value: p.Label, Note: p.Note}, p.Amount} })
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
				return []any{c.documentLink(d.Number), d.Month, d.Charged, d.Payable, c.documentStatus(d)}
			},
		})},
		kit.Card{Title: T("Latest payments"), Body: c.receiptLayout(false).table(first(c, billing.ReceiptList.Ordered(true), s.where(), pageSize))})
}
