package web

import (
	"cmp"
	"slices"

	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/phone"
	"tronco/internal/value/taxid"
)

// subscription is the one that a page is about.
type subscription struct {
	customers.ListedSubscription
	c *request
}

func (c *request) subscription() subscription {
	return subscription{brief(c, customers.SubscriptionList, c.where("subscription", c.param("subscription"))), c}
}

// subscriptionWithRows also has its plans, channels, accounts and numbers.
func (c *request) subscriptionWithRows() subscription {
	return subscription{one(c, customers.SubscriptionList, c.where("subscription", c.param("subscription"))), c}
}

func (s subscription) name() customers.Name {
	return customers.Name{Reseller: s.Reseller, Subscription: s.Code}
}

func (s subscription) isPrepaid() bool { return s.Payment == customers.Prepaid }

func (s subscription) where(pairs ...string) map[string]string {
	return s.c.where(append(pairs, "subscription", s.Code)...)
}

// button leads to a page under the subscription.
func (s subscription) button(label T, path string, names ...any) kit.Link {
	return s.c.link(label, "/subscriptions/%s"+path, append([]any{s.Code}, names...)...)
}

func (s subscription) url(path string) string { return s.button("", path).URL }

func (s subscription) label() locale.List { return locale.List{s.CustomerName, s.Code} }

func (c *request) status(s customers.ListedSubscription) kit.Badge {
	switch {
	case s.From > c.today:
		return kit.Badge{Label: T("Starts on %s").With(s.From), Tone: kit.Warning}
	case s.Until != 0 && s.Until <= c.today:
		return kit.Badge{Label: T("Finished")}
	case len(s.Blocks) > 0:
		return kit.Badge{Label: of(blockReasons, s.Blocks[0]), Tone: kit.Bad}
	case s.Until != 0:
		return kit.Badge{Label: T("Ends on %s").With(s.Until - 1), Tone: kit.Warning}
	}
	return kit.Badge{Label: T("In service"), Tone: kit.Good}
}

func planName(s customers.ListedSubscription) any {
	if s.OwnUse {
		return T("Own use, at cost")
	}
	return s.PlanName
}

func (c *request) subscriptionLayout(withCustomer bool) layout[customers.ListedSubscription] {
	return layout[customers.ListedSubscription]{
		head: []T{"Subscription", "Plan", "Payment", "Since", "Status"}, export: "subscriptions",
		empty: kit.Empty{Title: "No subscriptions yet", Note: "A subscription is one trunk, with its plan, numbers and channels.", Action: c.button("Choose a customer", "/customers")},
		row: func(s customers.ListedSubscription) []any {
			name := ""
			if withCustomer {
				name = s.CustomerName
			}
			return []any{c.ownerLink(customers.Owner{Reseller: c.slug, Subscription: s.Code}, name), planName(s), of(payments, s.Payment), s.From, c.status(s)}
		},
	}
}

// byNameOrDocument is the filter of subscriptions for what was typed in a search field.
func byNameOrDocument(text string) []string {
	if document, err := taxid.Parse(text); err == nil {
		return []string{"customer", string(document)}
	}
	return []string{"q", text}
}

func subscriptionList(c *request) kit.Page {
	var text, payment, show string
	filters := c.filters(searchFilter(&text), kit.Select("payment", "Payment", &payment, payments.orAll()...),
		kit.Select("show", "Show", &show, terms{{"on", "In force today", ""}, {"blocked", "Blocked", ""}}.orAll()...))
	where := c.where(append(byNameOrDocument(text), "payment", payment)...)
	if show != "" {
		where[show] = map[string]string{"on": c.today.String(), "blocked": "true"}[show]
	}
	return kit.Page{
		Title: T("Subscriptions"), Actions: kit.Buttons{onlyIf(c.within != nil, c.button("Numbers", "/numbers")), onlyIf(c.within != nil, c.button("Switch", "/switch")), c.button("New trunk for own use", "/new-own-use")},
		Body: paged(c, filters, customers.SubscriptionList, where, c.subscriptionLayout(true)),
	}
}

func (s subscription) page(actions kit.Buttons, body ...any) kit.Page {
	c := s.c
	tab := func(label T, path string) kit.Link { return c.tab(label, "/subscriptions/%s"+path, s.Code) }
	open := !s.OwnUse || c.seesCosts() // own use sells at cost
	return kit.Page{
		Title: s.Code, Note: locale.List{planName(s.ListedSubscription), of(payments, s.Payment)}, Badges: []kit.Badge{c.status(s.ListedSubscription)}, Actions: actions, Body: body,
		Above: []kit.Link{c.button("Subscriptions", "/subscriptions"), onlyIf(!s.OwnUse, c.link(s.CustomerName, "/customers/%s", s.Customer))},
		Tabs: []kit.Link{
			tab("Overview", ""), onlyIf(open, tab("Calls", "/calls")), tab("Plan and lines", "/terms"), onlyIf(open, tab("Invoices", "/billing")),
			onlyIf(s.isPrepaid(), tab("Wallet", "/wallet")), tab("Blocks", "/blocks"),
		},
	}
}

func (c *request) blockNotices(listed customers.ListedSubscription) (notices []any) {
	s := subscription{listed, c}
	for _, reason := range s.Blocks {
		notice := kit.Notice{Tone: kit.Bad, Text: T("Calls are blocked: %s. Emergency calls always pass.").With(of(blockReasons, reason))}
		switch control.Reason(reason) {
		case control.EmptyWallet:
			notice.Text, notice.Action = T("The wallet is empty, so only included minutes and free calls pass."), s.depositButton()
		case control.CreditLimit:
			notice.Action = s.button("Change the limit", "/limit")
		case control.Manual, control.Overdue:
			notice.Action = s.button("Unblock", "/blocks/%s", reason)
		default:
		}
		notices = append(notices, notice)
	}
	return notices
}

// inCents drops the fractions of a cent that single calls leave in a wallet.
func inCents(amount *money.Micros) any {
	if amount == nil {
		return nil
	}
	return amount.Cents()
}

func outlookStats(o insight.Outlook) kit.Stats {
	credit := o.Credit
	stats := kit.Stats{{Label: "Balance", Value: inCents(credit.Balance), Note: kit.If(credit.Reserved > 0, T("%s held by calls in progress").With(credit.Reserved.Cents()))}}
	if credit.Limit != nil {
		owed := credit.Owed.Cents()
		stats = append(stats, kit.Stat{
			Label: "Credit left", Value: max(0, *credit.Limit-owed), Note: T("of a limit of %s").With(credit.Limit), Meter: remaining("Credit left", int64(*credit.Limit-owed), int64(*credit.Limit)),
		})
	}
	minutes := func(label T, left, whole int64) {
		if whole > 0 {
			stats = append(stats, kit.Stat{Label: label, Value: locale.Minutes(left), Note: T("of %s").With(locale.Minutes(whole)), Meter: remaining(label, left, whole)})
		}
	}
	if f := credit.Franchise; f != nil && f.Pooled {
		minutes("Minutes left", f.Landline, f.OfLandline)
	} else if f != nil {
		minutes("Landline minutes left", f.Landline, f.OfLandline)
		minutes("Mobile minutes left", f.Mobile, f.OfMobile)
	}
	if o.Bill != nil {
		stats = append(stats, kit.Stat{Label: "This month so far", Value: o.Bill.Sell})
		if o.Bill.Cost != nil {
			stats[len(stats)-1].Note = T("with a margin of %s").With(o.Bill.Sell - *o.Bill.Cost)
		}
	}
	return append(stats, kit.Stat{Label: "Calls in progress", Value: credit.Calls, Note: kit.If(credit.Channels != nil, T("of %s at once").With(credit.Channels))})
}

func remaining(label T, left, whole int64) *kit.Meter {
	meter := &kit.Meter{Label: label, Part: left, Of: whole}
	if 5*left <= whole {
		meter.Tone = kit.Warning
	}
	return meter
}

func (c *request) overview(month calendar.Month, codes ...string) insight.Overview {
	return must(insight.OverviewOf(c.ctx, c.db, c.actor, c.now, c.slug, codes, month))
}

func subscriptionOverview(c *request) kit.Page {
	s, month := c.subscription(), c.today.Month()
	overview := c.overview(month, s.Code)
	outlook := overview.Outlooks[0]
	body := []any{c.blockNotices(s.ListedSubscription), outlookStats(outlook)}
	if outlook.Bill != nil {
		body = append(body, kit.Card{Title: T("This month so far"), Note: soFar.With(month), Body: billTable(*outlook.Bill, month)})
	}
	if c.actor.Can(identity.ReadCalls) {
		body = append(body, trafficCard(month, overview.Traffic))
	}
	return s.page(kit.Buttons{
		s.topUpButton(), s.depositButton(), onlyIf(!s.isPrepaid() && !s.OwnUse, s.button("Change the limit", "/limit")),
		onlyIf(!s.OwnUse, s.button("Change the plan", "/plan")),
	}, body...)
}

// history lays out one kind of a subscription's dated rows. A row that has not started can be withdrawn, and one with an end of its own can be ended.
func (s subscription) history(kind rowKind, empty T) kit.History {
	h := kit.History{Today: s.c.today, Empty: kit.Empty{Title: empty}}
	for i, row := range kind.rows(s.ListedSubscription) {
		action := asking(s.button("End", "/rows/%s/%s", kind.key, row.From), "of", row.AccountCode+row.Number)
		period := calendar.Period{From: row.From, Until: row.Until}
		if row.From > s.c.today {
			action.Label, action.Posts = T("Remove"), true
		}
		offered := row.From > s.c.today && (i > 0 || kind.key != planRows.key) || kind.hasOwnEnd && period.Contains(s.c.today)
		h.Entries = append(h.Entries, kit.Dated{Period: period, What: kind.what(row), Actions: kit.Buttons{onlyIf(offered, action)}})
	}
	return h
}

func subscriptionTerms(c *request) kit.Page {
	s := c.subscriptionWithRows()
	card := func(title T, kind rowKind, empty T, actions ...kit.Link) kit.Card {
		return kit.Card{Title: title, Actions: actions, Body: s.history(kind, empty)}
	}
	end := s.button("End the subscription", "/end")
	if s.Until != 0 {
		end.Label = T("Change the last day")
	}
	return s.page(kit.Buttons{onlyIf(!s.OwnUse, s.button("Change how it pays", "/payment")), end},
		kit.Columns{
			kit.If(!s.OwnUse, card("Plan", planRows, "No plan", s.button("Change", "/plan"))), card("Channels", channelRows, "No channels on record", s.button("Change", "/channels")),
		},
		kit.Columns{
			kit.Card{Title: T("SIP accounts"), Actions: kit.Buttons{s.button("Add", "/account")}, Body: s.accountHistory()}, card("Numbers", numberRows, "No numbers", s.button("Add", "/number"), s.button("Port in", "/port")),
		},
		s.extrasCards())
}

func numberList(c *request) kit.Page {
	return kit.Page{Title: T("Numbers"), Tabs: c.numberTabs(), Body: paged(c, kit.Filters{}, customers.DIDList, c.where(), layout[customers.ListedDID]{
		head: []T{"Number", "Subscription", "Period", "Status"}, export: "numbers", empty: kit.Empty{Title: "No numbers", Note: "A number is added to a subscription."},
		row: func(d customers.ListedDID) []any {
			held := customers.ListedSubscription{From: d.From, Until: d.Until}
			return []any{d.Number, c.ownerLink(d.Owner, d.CustomerName), calendar.Period{From: d.From, Until: d.Until}, c.status(held)}
		},
	})}
}

// rowKind is one of a subscription's lists of dated rows.
type rowKind struct {
	// key is the list's key in the setup.
	key       string
	hasOwnEnd bool
	rows      func(customers.ListedSubscription) []customers.Holding
	what      func(customers.Holding) any
}

var (
	planRows = rowKind{"plans", false, func(s customers.ListedSubscription) []customers.Holding { return s.Plans }, func(h customers.Holding) any {
		return T("%s, version %s").With(cmp.Or(h.PlanName, h.Plan), h.Version)
	}}
	channelRows = rowKind{"channels", false, func(s customers.ListedSubscription) []customers.Holding { return s.Channels }, func(h customers.Holding) any {
		return locale.Count(*h.Quantity, "%s channel", "%s channels")
	}}
	accountRows = rowKind{"sip_accounts", true, func(s customers.ListedSubscription) []customers.Holding { return s.SIPAccounts }, func(h customers.Holding) any {
		return kit.Code(h.AccountCode)
	}}
	numberRows = rowKind{"dids", true, func(s customers.ListedSubscription) []customers.Holding { return s.DIDs }, func(h customers.Holding) any {
		return phone.DID(h.Number)
	}}
)

// row returns the dated row that the address names.
func (s subscription) row() (rowKind, customers.Holding) {
	for _, kind := range []rowKind{planRows, channelRows, accountRows, numberRows} {
		rows := kind.rows(s.ListedSubscription)
		if at := slices.IndexFunc(rows, func(h customers.Holding) bool {
			return h.From.String() == s.c.param("day") && h.AccountCode+h.Number == s.c.query("of")
		}); at >= 0 && kind.key == s.c.param("rows") {
			return kind, rows[at]
		}
	}
	panic(halt{errNoPage})
}
