package web

import (
	"fmt"

	"tronco/internal/domain/control"
	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

func (c *request) creditPage(body ...any) kit.Page {
	tabs := c.moneyTabs()
	if tabs == nil {
		tabs = []kit.Link{c.tab("Wallets", "/credit"), c.tab("Near a limit", "/credit/alerts"), c.tab("Blocks", "/credit/blocks")}
	}
	return kit.Page{Title: T("Credit and blocks"), Tabs: tabs, Body: body}
}

func walletList(c *request) kit.Page {
	var below *money.Cents
	filters, where, collects := c.filters(kit.Money("below", "Balance under", &below)), c.where(), c.collects()
	if below != nil {
		where["below_cents"] = fmt.Sprint(int64(*below))
	}
	return c.creditPage(paged(c, filters, credit.Wallets, where, layout[credit.Wallet]{
		head: []T{"Customer", "Reseller", "Balance", ""}, export: "wallets", empty: kit.Empty{Title: "No wallets", Note: "Each prepaid subscription has one."},
		row: func(w credit.Wallet) []any {
			add := kit.Link{Label: T("Record a deposit"), URL: c.urlIn(w.Reseller, "/subscriptions/%s/deposit", w.Subscription)}
			return []any{c.ownerLink(w.Owner, w.CustomerName), c.resellerCell(w.Reseller), w.Balance.Cents(), kit.Buttons{onlyIf(collects, add)}}
		},
	}))
}

func walletLedger(c *request) kit.Page {
	var (
		s     = c.subscription()
		month calendar.Month
		kind  string
	)
	if !s.isPrepaid() {
		stop(errNoPage)
	}
	filters := c.filters(c.monthFilter(&month), kit.Select("kind", "Type", &kind, ledgerKinds.orAll()...))
	return s.page(kit.Buttons{onlyIf(c.collects(), s.button("Record a refund", "/refund")), s.button("Adjust the wallet", "/adjust"), s.topUpButton(), s.depositButton().Main()},
		paged(c, filters, credit.Entries, s.where("month", month.String(), "kind", kind), layout[credit.Entry]{
			head: []T{"What", "When", "Amount", "Balance"}, export: "wallet", empty: kit.Empty{Title: "Nothing has moved yet", Note: "Deposits and calls appear here."},
			row: func(e credit.Entry) []any {
				note := locale.List{ownReference(e.Kind, e.Reference), e.CallStartedAt, kit.If(e.Unrecovered > 0, T("%s was not covered").With(e.Unrecovered))}
				return []any{kit.Noted{Value: of(ledgerKinds, e.Kind), Note: note}, e.CreatedAt, e.Amount, e.BalanceAfter.Cents()}
			},
		}))
}

func (c *request) alertLayout() layout[control.Alert] {
	return layout[control.Alert]{
		head: []T{"Customer", "Reseller", "Owed at the alert", "Limit"}, empty: kit.Empty{Title: "Nobody is near a limit"},
		row: func(a control.Alert) []any {
			return []any{c.ownerLink(a.Owner, a.CustomerName), c.resellerCell(a.Reseller), kit.Noted{Value: a.Owed, Note: calendar.DayOf(a.RaisedAt)}, a.Limit}
		},
	}
}

func alertList(c *request) kit.Page {
	var underCap any
	if !c.acrossResellers() && c.seesCosts() {
		if own := must(control.CreditOf(c.ctx, c.db, c.actor, c.now, customers.Name{Reseller: c.slug})); own.Limit != nil {
			owed := own.Owed.Cents()
			underCap = kit.Stats{{
				Label: "Owed under the reseller's cap", Value: owed, Note: T("of %s").With(own.Limit), Meter: &kit.Meter{Label: "Credit cap", Part: int64(owed), Of: int64(*own.Limit)},
			}}
		}
	}
	return c.creditPage(underCap, paged(c, kit.Filters{}, control.Alerts, c.where("in_force", "true"), c.alertLayout()))
}

func (c *request) blockLayout(withCustomer bool) layout[control.Block] {
	return layout[control.Block]{
		head: []T{"Customer", "Reseller", "Reason", "Since", "Until", ""}, export: "blocks", empty: kit.Empty{Title: "No blocks"},
		row: func(b control.Block) []any {
			var until any = kit.Badge{Label: T("In force"), Tone: kit.Bad}
			if b.LiftedAt != nil {
				until = *b.LiftedAt
			}
			byHand := b.Reason == control.Manual || b.Reason == control.Overdue
			lift := kit.Link{Label: T("Unblock"), URL: c.urlIn(b.Reseller, "/subscriptions/%s/blocks/%s", b.Subscription, b.Reason)}
			return []any{
				kit.If(withCustomer, c.ownerLink(b.Owner, b.CustomerName)), c.resellerCell(b.Reseller),
				kit.Noted{Value: of(blockReasons, b.Reason), Note: kit.If(byHand, locale.List{b.Note, b.BlockedBy})}, b.BlockedAt, until, kit.Buttons{onlyIf(byHand && b.LiftedAt == nil, lift)},
			}
		},
	}
}

func blockList(c *request) kit.Page {
	var inForce, reason string
	filters := c.filters(kit.Select("in_force", "Status", &inForce, terms{{"true", "In force", ""}, {"false", "Ended", ""}}.orAll()...), kit.Select("reason", "Reason", &reason, blockReasons.orAll()...))
	return c.creditPage(paged(c, filters, control.Blocks, c.where("in_force", inForce, "reason", reason), c.blockLayout(true)))
}

func subscriptionBlocks(c *request) kit.Page {
	s, history := c.subscription(), c.blockLayout(false)
	history.export = ""
	return s.page(kit.Buttons{s.button("Block calls", "/block")}, paged(c, kit.Filters{}, control.Blocks, s.where(), history))
}

func block(c *request) form {
	var note string
	s, reason := c.subscription(), control.Manual
	return form{
		title: T("Block calls"), note: s.label(), submit: "Block calls", danger: true, back: s.url("/blocks"), done: T("Calls are blocked."),
		groups: kit.Fields(kit.Radios("reason", "Reason", &reason, blockReasons[:2].options()...), kit.Line("note", "Note", &note).Wide().Hint("The customer does not see it.")),
		act:    func() { check(control.Impose(c.ctx, c.db, c.actor, c.now, s.name(), reason, note)) },
	}
}

func unblock(c *request) form {
	s := c.subscription()
	return form{
		title: T("Lift this block?"), note: append(s.label(), c.named(blockReasons[:2], "reason")), submit: "Unblock", back: s.url("/blocks"), done: T("The block is lifted."),
		act: func() { check(control.Lift(c.ctx, c.db, c.actor, s.name(), control.Reason(c.param("reason")))) },
	}
}
