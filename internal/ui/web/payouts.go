package web

import (
	"tronco/internal/domain/billing"
	"tronco/internal/domain/files"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

func payoutStatus(p billing.Payout) kit.Badge {
	return kit.Badge{Label: of(payoutStatuses, p.Status), Tone: map[tariff.PayoutStatus]kit.Tone{
		tariff.PendingCommissionInvoice: kit.Warning, tariff.CommissionInvoiceReceived: kit.Warning, tariff.ApprovedPayout: kit.Warning, tariff.TransferredPayout: kit.Good,
	}[p.Status]}
}

func payoutList(c *request) kit.Page {
	var (
		month  calendar.Month
		status string
	)
	filters := c.filters(c.monthFilter(&month), kit.Select("status", "Status", &status, payoutStatuses.orAll()...))
	return kit.Page{Title: T("Payouts"), Body: paged(c, filters, billing.NewestPayouts, c.where("month", month.String(), "status", status), layout[billing.ListedPayout]{
		head: []T{"Month", "Reseller", "Margin", "Shortfall", "Adjustments", "Payout", "Status", "Commission invoice", "Transferred on"}, export: "payouts",
		empty: kit.Empty{Title: "No payouts yet", Note: "Where the carrier invoices, a month's margin is paid out when the next month is closed."},
		row: func(p billing.ListedPayout) []any {
			return []any{
				kit.Link{Label: p.Month, URL: c.urlIn(p.Reseller, "/payouts/%s", p.Month)}, c.resellerCell(p.Reseller), p.Margin, -p.Shortfall, p.Adjustment - p.Granted, p.Net, payoutStatus(p.Payout),
				c.inExport(p.CommissionNumber), c.inExport(p.TransferredOn),
			}
		},
	})}
}

func (c *request) payout() billing.ListedPayout {
	return one(c, billing.PayoutList, c.where("month", c.monthParam().String()))
}

// payoutSteps is the way from a positive net to the money.
func (c *request) payoutSteps(p billing.ListedPayout) kit.Tasks {
	button := func(label T, action string) kit.Link { return c.button(label, "/payouts/%s/%s", p.Month, action) }
	sent := kit.Task{Tone: kit.Good, Title: T("Commission invoice"), Note: c.link(p.CommissionNumber, "/payouts/%s/file", p.Month)}
	checked, transferred := kit.Task{Title: T("The carrier's check")}, kit.Task{Title: T("Transfer")}
	switch p.Status {
	case tariff.PendingCommissionInvoice:
		sent.Tone, sent.Note, sent.Action = kit.Warning, T("The reseller issues one to the carrier for %s.").With(p.Net), button("Send the invoice", "invoice").Main()
		sent.Body = kit.If(p.Objection != "", kit.Notice{Tone: kit.Bad, Text: T("The last one was sent back: %s").With(p.Objection)})
	case tariff.CommissionInvoiceReceived:
		sent.Action, checked.Tone, checked.Action = button("Replace", "invoice"), kit.Warning, button("Check", "check").Main()
	case tariff.ApprovedPayout:
		checked.Tone, checked.Action, transferred.Tone, transferred.Action = kit.Good, button("Send back", "check"), kit.Warning, button("Record the transfer", "transfer").Main()
	default:
		checked.Tone, transferred.Tone, transferred.Note = kit.Good, kit.Good, locale.List{p.TransferredOn, p.TransferReference}
	}
	return kit.Tasks{sent, checked, transferred}
}

func payoutPage(c *request) kit.Page {
	p := c.payout()
	month := p.Month
	return kit.Page{
		Title: T("Payout of %s").With(month), Badges: []kit.Badge{payoutStatus(p.Payout)}, Above: []kit.Link{c.button("Payouts", "/payouts")},
		Actions: kit.Buttons{
			asking(c.button("Invoices still unpaid", "/documents"), "month", month.String(), "open", "true"), onlyIf(p.Number != "", c.button("See the invoice", "/documents/%s", p.Number)),
			c.link("PDF", "/payouts/%s/pdf", month),
		},
		Body: []any{
			kit.If(p.Net > 0, kit.Card{Body: c.payoutSteps(p)}),
			kit.Card{Body: partsTable(p.Net, must(c.printer().PayoutParts(c.ctx, p.Payout)))},
			kit.If(p.NegativeMargin < 0, kit.Notice{Text: T("For information: invoices that sold below cost lost %s, which the figures above already have.").With(-p.NegativeMargin)}),
			kit.Card{Title: T("The invoices that it counts"), Note: T("What an invoice bills for an earlier month is under adjustments above, and not under margin."), Body: paged(c, kit.Filters{}, billing.PayoutLines, c.where("payout", month.String()), layout[billing.PayoutLine]{
				head: []T{"Number", "Payer", "Month", "Total", "Cost", "Margin"}, export: "payout", empty: kit.Empty{Title: "No invoice was paid in time for this payout"},
				row: func(l billing.PayoutLine) []any {
					var number any = c.documentLink(l.Number)
					if l.IsCreditNote() {
						number = l.Number
					}
					return []any{kit.Noted{Value: number, Note: kit.If(l.TakenBack, T("Taken back"))}, kit.Noted{Value: l.CustomerName, Note: l.Subscription}, l.Month, l.Sell, l.Cost, l.Margin}
				},
			})},
		},
	}
}

func commissionInvoiceFile(c *request) kit.Page {
	month := c.monthParam()
	return c.sending(func() (file, error) {
		return opened(billing.OpenCommissionInvoice(c.ctx, c.db, c.Files, c.actor, c.slug, month))
	})
}

func (c *request) payoutForm(title T, p billing.ListedPayout, fields ...*kit.Field) form {
	return form{title: title, note: locale.List{T("Payout of %s").With(p.Month), p.Net}, groups: kit.Fields(fields...), back: c.url("/payouts/%s", p.Month), done: T("Saved.")}
}

func sendCommissionInvoice(c *request) form {
	var (
		p      = c.payout()
		number string
		upload files.Upload
	)
	f := c.payoutForm("Commission invoice", p, kit.Line("number", "Its number", &number).Required(),
		kit.File("file", "File", &upload, "application/pdf,image/png,image/jpeg").Required().Hint("A PDF or a picture of up to 10 MB. Only the reseller's team and the carrier can open it."))
	f.submit, f.maxBytes = "Upload", files.MaxBytes
	f.act = func() {
		check(billing.SendCommissionInvoice(c.ctx, c.db, c.Files, c.actor, c.slug, p.Month, number, upload))
	}
	return f
}

func checkCommissionInvoice(c *request) form {
	p, verdict, objection := c.payout(), "", ""
	verdicts := terms{{"approve", "Approve", "It is the reseller's, made out to the carrier, for this amount."}, {"object", "Send back", ""}}
	if p.Status == tariff.ApprovedPayout {
		verdicts = verdicts[1:]
	}
	seen := p.CommissionFile // so that nobody approves a file that was replaced while they looked
	f := c.payoutForm("Check the commission invoice", p, kit.Hidden("seen", &seen), kit.Radios("verdict", "What to do", &verdict, verdicts.options()...).Required(),
		kit.Line("objection", "Reason", &objection).Required().Wide().When("verdict", "object").Hint("The reseller sees it."))
	f.before = kit.Buttons{onlyIf(p.CommissionFile != "", c.link(T("Open invoice %s").With(p.CommissionNumber), "/payouts/%s/file", p.Month))}
	f.act = func() {
		if seen != c.payout().CommissionFile {
			stop(fault.Conflict.New("the payout is not at that step"))
		}
		check(billing.CheckCommissionInvoice(c.ctx, c.db, c.actor, c.slug, p.Month, objection))
	}
	return f
}

func recordTransfer(c *request) form {
	p, day, reference := c.payout(), c.today, ""
	f := c.payoutForm("Record the transfer", p, kit.Date("transferred_on", "Transferred on", &day).Required(), kit.Line("reference", "Reference", &reference).Required().Hint("The bank's own id."))
	f.act = func() { check(billing.RecordTransfer(c.ctx, c.db, c.actor, c.now, c.slug, p.Month, day, reference)) }
	f.confirm = func(act func()) any {
		act()
		return kit.Paragraph{Text: T("This records that %s was paid to %s on %s. It does not send the money, and cannot be undone.").With(p.Net, c.within.LegalName, day)}
	}
	return f
}
