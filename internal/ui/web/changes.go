package web

import (
	"cmp"
	"fmt"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/provisioning"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/ui/paper"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/workflow/apply"
)

func (s subscription) put(values entry) { s.putAs(identity.ManageCustomers, values) }

func (s subscription) putAs(need identity.Permission, values entry) {
	if s.OwnUse {
		s.c.put(need, values, inReseller(s.Reseller), apply.Level{Key: "own_use", NameKey: "code", Name: s.Code})
	} else {
		s.c.put(need, values, inReseller(s.Reseller), inCustomer(s.Customer), apply.Level{Key: "subscriptions", NameKey: "code", Name: s.Code})
	}
}

// change is the form of a change that starts on a day.
func (s subscription) change(title any, day *calendar.Day, fields []*kit.Field, what func() any, act func()) form {
	return form{title: title, note: s.label(), groups: kit.Fields(fields...), back: s.url("/terms"), done: T("Saved."), act: act, confirm: s.c.priced(&s.Code, what, day)}
}

// moveEnd is the form of a change to something's last day. Its preview starts with the old last day or the new one, whichever is first.
func (s subscription) moveEnd(title any, was calendar.Day, until *calendar.Day, field *kit.Field, what func() any, act func()) form {
	f := s.change(title, until, []*kit.Field{field}, what, act)
	f.confirm = func(act func()) any { return s.c.priced(&s.Code, what, new(lastDay(was)), new(lastDay(*until)))(act) }
	return f
}

func (s subscription) firstDay() *calendar.Day { return new(max(s.c.today, s.From)) }

func fromField(day *calendar.Day) *kit.Field { return kit.Date("from", "From", day).Required() }

// planField offers the current version of each plan, and returns their names.
func (c *request) planOptions(list identity.List[catalog.ListedPlan]) (options []kit.Option, names map[string]any) {
	names = map[string]any{}
	for _, p := range all(c, list, c.where("current", "true")) {
		options, names[p.Code] = append(options, kit.Option{Value: p.Code, Label: locale.List{p.Name, monthlyAmount(p.Plan())}, Note: paper.Includes(p.Plan())}), T("%s, version %s").With(p.Name, p.Version)
	}
	return options, names
}

func (c *request) planField(code *string) (*kit.Field, map[string]any) {
	const mostAsRadios = 6
	options, names := c.planOptions(catalog.PlanList)
	if len(options) == 0 || len(options) > mostAsRadios {
		return kit.Select("plan", "Plan", code, options...).Required().Wide(), names
	}
	return kit.Radios("plan", "Plan", code, options...), names
}

func changePlan(c *request) form {
	s := c.subscriptionWithRows()
	if s.OwnUse {
		stop(errNoPage)
	}
	plan, day := s.Plans[len(s.Plans)-1].Plan, s.firstDay()
	field, names := c.planField(&plan)
	return s.change(T("Change the plan"), day, []*kit.Field{field, fromField(day)}, func() any {
		if *day < s.From {
			return T("From %s, the plan is %s. The subscription will then start on that day, and not on %s.").With(*day, names[plan], s.From)
		}
		return T("From %s, the plan is %s.").With(*day, names[plan])
	}, func() { s.put(entry{"plans": []entry{{"plan": plan, "from": day}}}) })
}

func changeChannels(c *request) form {
	var quantity *int32
	s := c.subscriptionWithRows()
	for _, row := range s.Channels {
		quantity = row.Quantity
	}
	day := s.firstDay()
	return s.change(T("Change the channels"), day, []*kit.Field{kit.Quantity("quantity", "Channels", &quantity).Required().Hint("How many calls can be made at once."), fromField(day)},
		func() any {
			return T("From %s, it has %s.").With(*day, locale.Count(*quantity, "%s channel", "%s channels"))
		},
		func() { s.put(entry{"channels": []entry{{"quantity": quantity, "from": day}}}) })
}

func accountField(code *string) *kit.Field {
	return kit.Line("accountcode", "SIP account", code).Hint("The account code that the switch writes on its calls.")
}

func addAccount(c *request) form {
	var code, issued string
	s := c.subscription()
	day, field := s.firstDay(), accountField(&code).Hint("The account code that the switch writes on its calls. Empty for the next free username.")
	return s.change(T("Add a SIP account"), day, []*kit.Field{field, fromField(day)},
		func() any {
			return T("From %s, the calls of %s are billed to this subscription.").With(*day, cmp.Or(code, issued))
		},
		func() {
			if code == "" {
				issued = must(provisioning.AddAccount(c.ctx, c.db, c.actor, c.now, s.name(), *day))
			} else {
				s.put(entry{"sip_accounts": []entry{{"accountcode": code, "from": day}}})
			}
		})
}

func addNumber(c *request) form {
	var n numberChoice
	s := c.subscription()
	day := s.firstDay()
	return s.change(T("Add a number"), day, append(n.fields(c, true), fromField(day)),
		func() any { return T("From %s, it has %s.").With(*day, n.number()) }, func() { s.put(entry{"dids": []entry{{"number": n.number(), "from": day}}}) })
}

// endRow ends a number or an account, or withdraws any row that has not started.
func endRow(c *request) form {
	s := c.subscriptionWithRows()
	kind, row := s.row()
	values := entry{"from": row.From}
	for key, value := range map[string]any{"plan": orNull(row.Plan), "quantity": row.Quantity, "accountcode": orNull(row.AccountCode), "number": orNull(row.Number)} {
		if _, present := locale.Present(value); present {
			values[key] = value
		}
	}
	what := kit.Plain(kind.what(row))
	if row.From > c.today {
		values["remove"] = true
		return s.change(T("Remove this scheduled change?"), &row.From, nil,
			func() any { return T("This will not start on %s: %s.").With(row.From, what) }, func() { s.put(entry{kind.key: []entry{values}}) })
	}
	if !kind.hasOwnEnd {
		stop(errNoPage)
	}
	until := cmp.Or(row.Until, c.today+1)
	values["until"] = &until
	return s.moveEnd(T("End %s").With(what), row.Until, &until, kit.LastDay("until", "Last day", &until).Required(),
		func() any { return T("The last day of %s is %s.").With(what, until-1) }, func() { s.put(entry{kind.key: []entry{values}}) })
}

func endSubscription(c *request) form {
	s := c.subscription()
	until := cmp.Or(s.Until, max(c.today, s.From).Month().Period().Until)
	f := s.moveEnd(T("End the subscription"), s.Until, &until, kit.LastDay("until", "Last day", &until).Hint("Empty for no end."), func() any {
		if until == 0 {
			return T("The subscription has no end.")
		}
		return T("After %s its calls stop, and its numbers and SIP accounts are freed.").With(until - 1)
	}, func() { s.put(entry{"until": orNull(until)}) })
	f.danger = true
	return f
}

func limitField(limit **money.Cents) *kit.Field {
	return kit.Money("credit_limit_cents", "Credit limit", limit).Hint("Covers calls that are not billed yet and unpaid invoices. Empty for none.")
}

func changeLimit(c *request) form {
	s := c.subscription()
	return form{
		title: T("Change the limit"), note: s.label(), groups: kit.Fields(limitField(&s.CreditLimit)), back: s.url(""), done: T("Saved."),
		act: func() { s.put(entry{"credit_limit_cents": s.CreditLimit}) },
		confirm: func(act func()) any {
			if act(); s.CreditLimit == nil {
				return kit.Paragraph{Text: T("%s will have no credit limit.").With(s.CustomerName)}
			}
			return limitPreview(c.overview(c.today.Month(), s.Code).Outlooks[0].Credit, *s.CreditLimit)
		},
	}
}

// limitPreview sets a new limit or cap beside what is owed under it, if the user may see that.
func limitPreview(credit control.Credit, limit money.Cents) any {
	return []any{
		kit.Stats{{Label: "Limit", Value: limit}, {Label: "Owed now", Value: inCents(credit.Owed)}},
		kit.If(credit.Owed != nil && credit.Owed.Cents() >= limit, kit.Notice{Tone: kit.Warning, Text: T("What is owed has already reached this limit, so calls may stop at once.")}),
	}
}

func changePayment(c *request) form {
	s := c.subscription()
	return form{
		title: T("Change how it pays"), note: s.label(), back: s.url(""), done: T("Saved."),
		groups: kit.Fields(kit.Radios("payment", "Payment", &s.Payment, payments.options()...).Hint("It can change only while the subscription has no calls, documents or money.")),
		act: func() {
			values := entry{"payment": s.Payment}
			if s.isPrepaid() {
				values["credit_limit_cents"] = nil
			}
			s.put(values)
		},
	}
}

// lines is what a new trunk starts with.
type lines struct {
	account  string
	did      numberChoice
	channels *int32
}

func (l *lines) group(c *request) kit.Group {
	return kit.Group{Title: T("Lines"), Note: T("Optional. More can be added later."), Fields: append([]*kit.Field{
		accountField(&l.account), kit.Quantity("quantity", "Channels", &l.channels).Hint("How many calls can be made at once."),
	}, l.did.fields(c, false)...)}
}

func (l *lines) addTo(values entry, from calendar.Day) entry {
	if l.account != "" {
		values["sip_accounts"] = []entry{{"accountcode": l.account, "from": from}}
	}
	if number := l.did.number(); number != "" {
		values["dids"] = []entry{{"number": number, "from": from}}
	}
	if l.channels != nil {
		values["channels"] = []entry{{"quantity": l.channels, "from": from}}
	}
	return values
}

// newTrunk is the form of a subscription that does not exist yet.
func (s *subscription) newTrunk(title T, back string, groups []kit.Group, what func() any, act func()) form {
	c := s.c
	return form{
		title: title, note: s.CustomerName, groups: groups, back: back, next: func() string { return s.url("") }, done: T("The subscription is added."),
		confirm: c.priced(&s.Code, what, &s.From),
		act: func() {
			requireNew(c, customers.SubscriptionList, "code", s.where())
			act()
		},
	}
}

func newSubscription(c *request) form {
	var (
		k    = c.customer()
		plan string
		fee  money.Cents
		l    lines
	)
	s := &subscription{customers.ListedSubscription{
		Reseller: c.slug, Code: customers.CodeFrom(cmp.Or(k.TradeName, k.LegalName)), Customer: k.Document, CustomerName: k.LegalName, Payment: customers.Postpaid, From: c.today,
	}, c}
	if k.Subscriptions > 0 {
		s.Code += fmt.Sprint("-", k.Subscriptions+1)
	}
	planField, names := c.planField(&plan)
	f := s.newTrunk("New subscription", c.url("/customers/%s", k.Document), []kit.Group{
		{Fields: []*kit.Field{planField, fromField(&s.From), kit.Line("code", "Code", &s.Code).Required().Hint("Names it on invoices and in files.")}},
		{Fields: []*kit.Field{
			kit.Radios("payment", "Payment", &s.Payment, payments.options()...), limitField(&s.CreditLimit).When("payment", string(customers.Postpaid)),
			kit.Money("amount_cents", "Activation fee", &fee).Hint("Billed once, with the first month."),
		}},
		l.group(c),
	}, func() any { return T("From %s, the plan is %s.").With(s.From, names[plan]) }, func() {
		s.put(l.addTo(entry{"payment": s.Payment, "credit_limit_cents": s.CreditLimit, "plans": []entry{{"plan": plan, "from": s.From}}}, s.From))
		if fee != 0 {
			must(customers.AddCharge(c.ctx, c.db, c.actor, s.name(), customers.Charge{Day: s.From, Description: locale.Portuguese.Say(T("Activation fee")), Amount: fee}))
		}
	})
	f.before = kit.If(len(names) == 0, kit.Notice{Tone: kit.Warning, Text: T("A subscription needs a plan."), Action: c.button("Build a plan", "/new-plan")})
	return f
}

func newOwnUse(c *request) form {
	var l lines
	s := &subscription{customers.ListedSubscription{Reseller: c.slug, OwnUse: true, From: c.today}, c}
	f := s.newTrunk("New trunk for own use", c.url("/subscriptions"), []kit.Group{{Fields: []*kit.Field{kit.Line("code", "Code", &s.Code).Required(), fromField(&s.From)}}, l.group(c)},
		func() any { return T("From %s, it is billed to the reseller at cost.").With(s.From) }, func() { s.put(l.addTo(entry{"from": s.From}, s.From)) })
	f.note = T("The reseller's own calls. They are billed at cost, and count toward its minimum.")
	return f
}
