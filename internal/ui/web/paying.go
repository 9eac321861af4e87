package web

import (
	"tronco/internal/domain/collection"
	"tronco/internal/ui/kit"
	"tronco/internal/value/money"
)

// payCard has the ways to pay something, if there are any.
func payCard(how collection.HowToPay) any {
	if how == (collection.HowToPay{}) {
		return nil
	}
	return kit.Card{Title: T("How to pay"), Actions: kit.Buttons{{Label: T("Pay by card or boleto"), URL: how.Link}}, Body: []any{
		kit.If(how.PixCode != "", kit.QR(how.PixCode)),
		kit.Facts{
			{Label: T("Pix copy and paste"), Value: kit.If(how.PixCode != "", kit.Copyable(how.PixCode))},
			{Label: T("Boleto"), Value: kit.If(how.BoletoLine != "", kit.Copyable(how.BoletoLine))},
		},
	}}
}

func (s subscription) topUpButton() kit.Link {
	return onlyIf(s.isPrepaid(), s.button("Top up", "/top-up"))
}

func (c *request) topUpStatus(t collection.ListedTopUp) kit.Badge {
	switch {
	case t.Payable == 0:
		return kit.Badge{Label: T("Paid"), Tone: kit.Good}
	case t.LastDay < c.today:
		return kit.Badge{Label: T("Expired")}
	}
	return kit.Badge{Label: T("To be paid"), Tone: kit.Warning}
}

func askTopUp(c *request) form {
	var (
		s      = c.subscription()
		amount money.Cents
		code   string
	)
	earlier := first(c, collection.TopUps, s.where(), glance)
	return form{
		title: T("Top up"), note: s.label(), submit: "Continue", back: s.url("/wallet"), next: func() string { return c.url("/top-ups/%s", code) },
		groups: kit.Fields(kit.Money("amount_cents", "Amount", &amount).Required().Hint("What the wallet gets. Any tax goes on top.")),
		after: kit.If(len(earlier) > 0, kit.Card{Title: T("Latest top-ups"), Body: kit.NewTable(earlier, []T{"Code", "Amount", "Status"}, func(t collection.ListedTopUp) []any {
			return []any{c.link(t.Code, "/top-ups/%s", t.Code), t.Amount, c.topUpStatus(t)}
		})}),
		act: func() { code = must(collection.AskTopUp(c.ctx, c.db, c.actor, c.now, c.HasPayments, s.name(), amount)) },
	}
}

func topUpPage(c *request) kit.Page {
	t, err := collection.TopUpOf(c.ctx, c.db, c.actor, c.now, c.param("code"))
	check(missing(err))
	if t.Reseller != c.slug && c.portal == carrier {
		stop(errNoPage)
	}
	isOpen, how := t.Payable > 0 && t.LastDay >= c.today, payCard(t.HowToPay)
	if isOpen && how == nil {
		how = kit.Refreshing{Body: kit.Notice{Text: T("The ways to pay are being prepared.")}}
	}
	return kit.Page{
		Title: T("Top-up %s").With(t.Code), Badges: []kit.Badge{c.topUpStatus(t.ListedTopUp)}, Above: []kit.Link{c.link(t.Subscription, "/subscriptions/%s/wallet", t.Subscription)},
		Body: []any{
			kit.Stats{{Label: "The wallet gets", Value: t.Amount}, {Label: "IBS and CBS", Value: orNull(t.Tax)}, {Label: "To be paid", Value: t.Payable, Note: kit.If(isOpen, T("by %s").With(t.LastDay))}},
			how, kit.If(isOpen, kit.Paragraph{Text: T("The balance rises once the payment is confirmed.")}),
		},
	}
}
