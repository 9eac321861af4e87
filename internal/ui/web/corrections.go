package web

import (
	"tronco/internal/domain/billing"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/money"
)

func payableStats(before, after money.Cents) kit.Stats {
	return kit.Stats{{Label: "To be paid now", Value: before}, {Label: "To be paid afterwards", Value: after}}
}

// marginNotice says who bears a credit. Only a customer's document has a margin.
func (c *request) marginNotice(d billing.ListedDocument) any {
	return kit.If(d.Subscription != "" && d.Type != billing.OpeningDebt && c.seesCosts(), kit.Notice{Tone: kit.Warning, Text: T("It comes out of the reseller's margin, since the cost stays.")})
}

func giveCreditNote(c *request) form {
	var (
		d            = c.document()
		amount       money.Cents
		reason, note string
	)
	return form{
		title: T("Give a credit note"), note: locale.List{d.Number, d.PayerName}, back: c.url("/documents/%s", d.Number), done: T("It is recorded."),
		groups: kit.Fields(kit.Money("amount_cents", "Amount", &amount).Required(), reasonField(&reason)),
		act:    func() { note = must(billing.GiveCreditNote(c.ctx, c.db, c.actor, c.now, d.Number, amount, reason)) },
		confirm: func(act func()) any {
			act()
			after := c.document()
			over := one(c, billing.ReceiptList, c.whereIn(d.Reseller, "reference", note)).Whole() - (d.Payable - after.Payable)
			c.promise(over)
			return []any{
				kit.Paragraph{Text: T("%s is taken off %s, whose lines stay as they are. It cannot be undone.").With(amount, d.Number)},
				payableStats(d.Payable, after.Payable), leftOver(over), c.marginNotice(d),
			}
		},
	}
}

func leftOver(over money.Cents) any {
	return kit.If(over > 0, kit.Notice{Tone: kit.Warning, Text: T("%s is left over, and becomes the payer's credit.").With(over)})
}

func cancelDocument(c *request) form {
	var (
		d              = c.document()
		how            = "reissue"
		reason, result string
	)
	ways := terms{
		{"reissue", "Cancel and reissue", "The same lines and payments under a new number, with the payer's present name and the next due date."},
		{"waive", "Cancel and waive the amount", "Nothing is owed for it, and what was paid becomes credit."},
	}
	return form{
		title: T("Cancel %s").With(d.Number), note: d.PayerName, back: c.url("/documents/%s", d.Number), done: T("%s is cancelled.").With(d.Number),
		groups: kit.Fields(kit.Radios("how", "What to do", &how, ways.options()...), reasonField(&reason)),
		next:   func() string { return c.url("/documents/%s", result) },
		act: func() {
			if result = d.Number; how == "waive" {
				must(billing.Waive(c.ctx, c.db, c.actor, c.now, d.Number, reason))
			} else {
				result = must(billing.Reissue(c.ctx, c.db, c.actor, c.now, d.Number, reason))
			}
		},
		confirm: func(act func()) any {
			act()
			after := one(c, billing.DocumentList, c.where("number", result))
			c.promise(d.Payable, after.Payable)
			if how == "waive" {
				return []any{kit.Paragraph{Text: T("All of %s is waived, and its fiscal note is cancelled. It cannot be undone.").With(d.Number)}, payableStats(d.Payable, after.Payable), c.marginNotice(d)}
			}
			return []any{kit.Paragraph{Text: T("A new document takes the place of %s, due on %s. It cannot be undone.").With(d.Number, after.DueDate)}, payableStats(d.Payable, after.Payable)}
		},
	}
}

func (c *request) reverseButton(r billing.ListedReceipt) kit.Buttons {
	link := asking(kit.Link{Label: T("Take back"), URL: c.urlIn(r.Reseller, "/receipts/reverse")}, "reference", r.Reference)
	return kit.Buttons{onlyIf(r.Kind == billing.Payment || r.Kind == billing.Deposit, link)}
}

func reverseReceipt(c *request) form {
	if c.query("reference") == "" {
		stop(errNoPage)
	}
	var (
		r      = one(c, billing.ReceiptList, c.where("reference", c.query("reference")))
		amount money.Cents
		reason string
	)
	return form{
		title: T("Take back a payment"), note: locale.List{r.Reference, r.CustomerName, r.Whole()}, back: c.url("/receipts"), done: T("It is recorded."),
		groups: kit.Fields(kit.Money("amount_cents", "Amount", &amount).Hint("Empty for all that is left of it."), reasonField(&reason)),
		act: func() {
			check(billing.Reverse(c.ctx, c.db, c.actor, c.now, c.resellerID(), r.Reference, amount, reason))
		},
		confirm: func(act func()) any {
			act()
			taken := -first(c, billing.NewestReceipts, c.where("subscription", r.Subscription, "kind", string(billing.Reversal)), 1)[0].Whole()
			c.promise(taken)
			return kit.Paragraph{Text: T("The account will be as if %s of it had never been paid. What it paid is owed again, and the next payout takes back any margin. No money is sent.").With(taken)}
		},
	}
}
