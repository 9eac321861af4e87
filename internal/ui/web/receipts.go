package web

import (
	"slices"
	"strings"
	"time"

	"tronco/internal/connector/paymentfile"
	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/platform/table"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

func (c *request) receiptLayout(withPayer bool) layout[billing.ListedReceipt] {
	return layout[billing.ListedReceipt]{
		head: []T{"What", "Payer", "Reseller", "Date", "Invoice", "Amount", "IBS and CBS", "Fine", "Interest", "Provider's fee", "Reference", ""}, export: "payments", empty: kit.Empty{Title: "No payments yet"},
		row: func(r billing.ListedReceipt) []any {
			return []any{
				kit.Noted{Value: of(receiptKinds, r.Kind), Note: locale.List{kit.If(c.exporting() == "", ownReference(r.Kind, r.Reference)), r.Reason}}, kit.If(withPayer, c.ownerLink(r.Owner, r.CustomerName)),
				kit.If(withPayer, c.resellerCell(r.Reseller)), calendar.DayOf(r.PaidAt), kit.If(withPayer || r.Number != "", c.documentLink(r.Number)), c.receiptAmount(r),
				c.inExport(r.Tax), c.inExport(r.Fine), c.inExport(r.Interest), c.inExport(r.Fee), c.inExport(r.Reference), kit.If(withPayer, c.reverseButton(r)),
			}
		},
	}
}

func (c *request) receiptAmount(r billing.ListedReceipt) any {
	if onTop := r.Whole() - r.Amount; onTop != 0 && c.exporting() == "" {
		return kit.Noted{Value: r.Amount, Note: T("and %s of tax, fine and interest").With(onTop)}
	}
	return r.Amount
}

// ownReference leaves out the reference that billing makes up for an entry that was given none.
func ownReference[K ~string](kind K, reference string) any {
	return kit.If(!strings.HasPrefix(reference, string(kind)+"-") && !strings.HasPrefix(reference, "tronco:"), reference)
}

func receiptList(c *request) kit.Page {
	var (
		month           calendar.Month
		kind, reference string
	)
	filters := c.filters(c.monthFilter(&month), kit.Select("kind", "Type", &kind, receiptKinds.orAll()...), kit.Line("reference", "Reference", &reference))
	return kit.Page{
		Title: T("Payments"), Tabs: c.receiptTabs(), Actions: kit.Buttons{onlyIf(c.collects(), c.button("Import a file", "/receipts/import"))},
		Body: paged(c, filters, billing.NewestReceipts, c.where("month", month.String(), "kind", kind, "reference", reference), c.receiptLayout(true)),
	}
}

// collects reports whether deposits and refunds are the user's to record. Where the carrier invoices, they are the carrier's.
func (c *request) collects() bool {
	if c.portal != reseller || !c.actor.Can(identity.ReadBilling) {
		return c.portal == carrier
	}
	return slices.Contains(first(c, pricing.ModeList, c.where("on", c.today.String()), 1), pricing.ListedMode{Mode: tariff.ResellerInvoices})
}

func (s subscription) depositButton() kit.Link {
	return onlyIf(s.isPrepaid() && s.c.collects(), s.button("Record a deposit", "/deposit"))
}

// paidAt refuses a day that has not come.
func (c *request) paidAt(day calendar.Day) time.Time {
	if day > c.today {
		stop(fault.New("paid_at", "cannot be in the future"))
	}
	return collection.OnDay(day, c.now)
}

func moneyInFields(amount *money.Cents, day *calendar.Day, reference *string) []kit.Group {
	return kit.Fields(
		kit.Money("amount_cents", "Amount", amount).Required(), kit.Date("paid_at", "Paid on", day).Required(),
		kit.Line("reference", "Reference", reference).Required().Wide().Hint("The bank's or the Pix's own id. The same one is never recorded twice."))
}

// once refuses what was recorded before, which a person at a form should hear of.
func once(repeated bool, err error) {
	if check(err); repeated {
		stop(fault.New("reference", "is already recorded"))
	}
}

func recordPayment(c *request) form {
	d, day := c.document(), c.today
	payment := billing.PaymentInput{Number: d.Number, Amount: d.Payable}
	groups := moneyInFields(&payment.Amount, &day, &payment.Reference)
	if d.DueDate < c.today {
		groups[0].Fields = append(groups[0].Fields, kit.Money("fine_cents", "Of which, fine", &payment.Late.Fine), kit.Money("interest_cents", "Of which, interest", &payment.Late.Interest))
	}
	return form{
		title: T("Record a payment"), note: locale.List{d.Number, d.PayerName}, groups: groups,
		back: c.url("/documents/%s", d.Number), done: T("The payment is recorded."),
		act: func() {
			payment.PaidAt = c.paidAt(day)
			once(billing.RecordPayment(c.ctx, c.db, c.actor, c.now, payment))
		},
		confirm: func(act func()) any {
			act()
			after := c.document()
			over := max(0, payment.Amount-payment.Late.Fine-payment.Late.Interest-(d.Payable-after.Payable))
			c.promise(over)
			return []any{
				kit.Paragraph{Text: T("%s from %s, paid on %s, goes to %s.").With(payment.Amount, d.PayerName, day, d.Number)},
				payableStats(d.Payable, after.Payable), leftOver(over),
			}
		},
	}
}

func importPayments(c *request) form {
	var (
		upload files.Upload
		result paymentfile.Result
	)
	outcome := func() any {
		return []any{
			kit.Stats{
				{Label: "New payments", Value: result.Recorded, Note: result.Amount}, {Label: "Already recorded", Value: result.Duplicate}, {Label: "Refused", Value: result.Rejected},
			},
			faultsCard(result.Rejections),
		}
	}
	return form{
		title: T("Import payments"), back: c.url("/receipts"), maxBytes: maxConfirmedFile,
		groups: kit.Fields(kit.File("file", "File", &upload, ".csv,.xlsx,.txt").Required().
			Hint("A CSV or xlsx with the columns invoice, amount_cents, paid_at and reference. Amounts are whole cents, so 14990 is R$ 149.90. Sending it again changes nothing.")),
		act: func() {
			spooled := must(table.Spool("the file", upload.Reader()))
			defer func() { c.Failure = spooled.Close() }()
			file, err := paymentfile.Read(spooled)
			if err != nil {
				stop(fault.New("file", "%s", err))
			}
			result = must(file.Record(c.ctx, c.db, c.actor, c.now))
		},
		confirm: func(act func()) any {
			act()
			c.promise(result.Recorded, result.Amount)
			if result.Recorded == 0 {
				return outcome()
			}
			return []any{outcome(), kit.Card{Title: T("Latest payments"), Body: c.receiptLayout(true).table(first(c, billing.NewestReceipts, c.where(), min(result.Recorded, pageSize)))}}
		},
		result: func() kit.Page {
			return kit.Page{Title: T("The payments are recorded."), Body: []any{outcome(), kit.Buttons{c.button("Done", "/receipts").Main()}}}
		},
	}
}

func faultsCard(faults fault.List) any {
	const most = 100
	return kit.If(len(faults) > 0, kit.Card{Title: T("Rows not imported"), Body: kit.NewTable(faults[:min(most, len(faults))], []T{"Cause", "Line"}, func(f fault.Fault) []any {
		return []any{locale.List{f.Field, locale.Refusal(f.Message)}, f.Line}
	})})
}

func (s subscription) creditLeft() money.Cents {
	return must(billing.CreditLeft(s.c.ctx, s.c.db, s.c.actor, s.c.now, s.name()))
}

// moveMoney is the form of a receipt that names no document. Its confirmation has the wallet's balance, or the credit, before and after.
func (s subscription) moveMoney(title T, receipt *billing.Receipt, groups []kit.Group, prepare func(), what func() any) form {
	c := s.c
	balance := func() money.Cents {
		if !s.isPrepaid() {
			return s.creditLeft()
		}
		return one(c, credit.Wallets, s.where()).Balance.Cents()
	}
	f := form{
		title: title, note: s.label(), groups: groups, before: kit.Stats{{Label: "Balance now", Value: balance()}}, back: s.url("/billing"), done: T("It is recorded."),
		act: func() {
			prepare()
			once(billing.RecordFor(c.ctx, c.db, c.actor, c.now, s.name(), receipt))
		},
		confirm: func(act func()) any {
			before := balance()
			act()
			return []any{kit.Paragraph{Text: what()}, kit.Stats{{Label: "Balance now", Value: before}, {Label: "Balance afterwards", Value: balance()}}}
		},
	}
	switch {
	case s.Code == "":
		f.back = c.url("/documents")
	case s.isPrepaid():
		f.back = s.url("/wallet")
	}
	return f
}

// payer is the subscription that the address names or, with none, the reseller's own account.
func (c *request) payer() subscription {
	if c.param("subscription") != "" {
		return c.subscription()
	}
	return subscription{customers.ListedSubscription{Reseller: c.slug, CustomerName: c.reseller().LegalName}, c}
}

func deposit(c *request) form {
	s, receipt, day := c.subscription(), &billing.Receipt{Kind: billing.Deposit}, c.today
	return s.moveMoney("Record a deposit", receipt, moneyInFields(&receipt.Amount, &day, &receipt.Reference), func() { receipt.PaidAt = c.paidAt(day) }, func() any {
		return T("%s from %s, paid on %s, goes to the wallet. It first pays any invoice that is open.").With(receipt.Amount, s.CustomerName, day)
	})
}

func reasonField(reason *string) *kit.Field {
	return kit.Line("reason", "Reason", reason).Required().Wide().Hint("The customer does not see it.")
}

// requireAboveZero is for a form that gives the amount its sign itself.
func requireAboveZero(amount money.Cents) {
	if amount <= 0 {
		stop(fault.New("amount_cents", "must be above zero"))
	}
}

func adjustWallet(c *request) form {
	s, receipt, direction := c.subscription(), &billing.Receipt{Kind: billing.Adjustment}, "give"
	directions := terms{{"give", "Give credit", "At your own expense."}, {"take", "Take credit away", ""}}
	if c.portal == carrier {
		directions = append(directions, term{"resellers", "Give credit at the reseller's expense", "Where the carrier invoices, it comes out of the next payout."})
	}
	var size money.Cents
	return s.moveMoney("Adjust the wallet", receipt, kit.Fields(
		kit.Radios("direction", "What to do", &direction, directions.options()...), kit.Money("amount_cents", "Amount", &size).Required(), reasonField(&receipt.Reason)),
		func() {
			requireAboveZero(size)
			if receipt.Amount, receipt.ByReseller = size, direction == "resellers"; direction == "take" {
				receipt.Amount = -size
			}
		}, func() any {
			return T("%s: %s. It cannot be undone, only adjusted again.").With(of(directions, direction), size)
		})
}

func refund(c *request) form {
	s, receipt := c.payer(), &billing.Receipt{Kind: billing.Refund}
	return s.moveMoney("Record a refund", receipt, kit.Fields(kit.Money("amount_cents", "Amount", &receipt.Amount).Required(), reasonField(&receipt.Reason)), func() { requireAboveZero(receipt.Amount) }, func() any {
		return T("This records that %s was paid back to %s. It does not send the money.").With(-receipt.Amount, s.CustomerName)
	})
}

func addDebt(c *request) form {
	s, debt := c.payer(), billing.Debt{}
	return form{
		title: T("Add an opening debt"), note: s.label(), back: c.url("/documents"), done: T("It is recorded."),
		groups: kit.Fields(kit.Money("amount_cents", "Amount", &debt.Amount).Required(), kit.Line("reference", "Reference", &debt.Reference).Required().Hint("Its number in the system that was used before.")),
		act: func() {
			debts := entry{"opening_debts": []billing.Debt{debt}}
			if s.Code == "" {
				c.put(identity.AdjustMoney, debts, inReseller(c.slug))
			} else {
				s.putAs(identity.AdjustMoney, debts)
			}
			once(len(c.applied.Changes) == 0, nil)
		},
		confirm: func(act func()) any {
			act()
			return kit.Paragraph{Text: T("%s will owe %s more, from before billing started. It cannot be undone.").With(s.CustomerName, debt.Amount)}
		},
	}
}
