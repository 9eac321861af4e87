package web

import (
	"slices"
	"strings"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/sales"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/paper"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
	"tronco/internal/value/phone"
	"tronco/internal/value/taxid"
)

var signingMethods = terms{{"code", "A one-time code", ""}, {"docuseal", "DocuSeal", ""}, {"inbox", "The carrier's own signing system", ""}}

// builder is the form of a proposal, new or stored.
type builder struct {
	*request
	sales.Input
	code string
}

func (c *request) builder() *builder {
	if c.param("proposal") == "" {
		return &builder{request: c, Input: sales.Input{Offer: sales.Offer{Payment: customers.Postpaid, ValidDays: sales.DefaultValidDays, Signing: sales.ByCode}}}
	}
	p := c.proposal()
	return &builder{c, sales.Input{Lead: p.Lead, Offer: p.Offer}, p.Code}
}

func (b *builder) contactFields() []*kit.Field {
	return []*kit.Field{
		kit.Line("lead.contact", "Contact", &b.Lead.Contact), kit.Email("lead.email", "E-mail", &b.Lead.Email).Hint("The link is mailed here."),
		kit.Line("lead.phone", "Phone", &b.Lead.Phone).Set("inputmode", "tel"),
	}
}

func (b *builder) closingGroup() kit.Group {
	var signing *kit.Field
	if methods := b.desk().Methods(); len(methods) > 1 || b.Offer.Signing != sales.ByCode {
		options := slices.DeleteFunc(signingMethods.options(), func(o kit.Option) bool { return !slices.Contains(methods, sales.Method(o.Value)) })
		signing = kit.Select("signing", "Signed with", &b.Offer.Signing, options...)
	}
	return kit.Group{Title: T("Sending"), Fields: []*kit.Field{
		kit.Quantity("valid_days", "Valid for", &b.Offer.ValidDays).Unit("days"), signing, kit.Area("note", "Special terms", &b.Offer.Note).Hint("The lead sees them, and they go into the contract."),
	}}
}

// form saves the input, once finish has made it whole.
func (b *builder) form(title T, groups []kit.Group, finish func()) form {
	f := form{title: title, groups: append(groups, b.closingGroup()), back: b.url("/proposals"), next: func() string { return b.url("/proposals/%s", b.code) }, done: T("Saved.")}
	if b.code != "" {
		f.title, f.back, f.note = b.Lead.Name, f.next(), T("The lead sees a change only once it is sent.")
	}
	f.act = func() {
		if finish(); b.code == "" {
			b.code = must(b.desk().Open(b.ctx, b.actor, b.slug, b.Input))
		} else {
			check(b.desk().Edit(b.ctx, b.actor, b.code, b.Input))
		}
	}
	return f
}

func editProposal(c *request) form {
	b := c.builder()
	if b.Offer.Wholesale != nil {
		return editWholesale(c)
	}
	if c.query("customer") != "" && b.code == "" {
		k := one(c, customers.CustomerList, c.where("document", c.query("customer")))
		b.Lead = sales.Lead{Name: k.LegalName, Email: k.Email, Document: taxid.ID(k.Document)}
	}
	o, chosen := &b.Offer, ""
	for _, number := range o.Numbers {
		chosen += c.language.Say(number) + "\n"
	}
	offered := catalog.PlanList
	offered.Need = identity.ManageProposals // a broker sees plans nowhere else
	plans, _ := c.planOptions(offered)
	var discount []*kit.Field
	if c.actor.Can(identity.ManagePlans) || o.Discount != 0 {
		discount = []*kit.Field{kit.Percent("discount_pct", "Discount", &o.Discount), kit.Quantity("discount_months", "Months of discount", &o.DiscountMonths).Hint("Empty for no end.")}
	}
	finish := func() {
		var err error
		if o.Numbers, err = phone.ParseList(chosen, sales.MaxNumbers); err != nil {
			stop(fault.New("numbers", "%v", err))
		}
	}
	f := b.form("New lead", []kit.Group{
		{Title: T("Lead"), Fields: slices.Concat([]*kit.Field{kit.Line("lead.name", "Name", &b.Lead.Name).Required().Wide()}, b.contactFields(), []*kit.Field{
			kit.TaxID("lead.document", "CPF or CNPJ", &b.Lead.Document).Hint("Needed only for one who is a customer already."),
		})},
		{Title: T("The trunk"), Fields: []*kit.Field{
			kit.Select("plan", "Plan", &o.Plan, append([]kit.Option{{Label: T("None yet")}}, plans...)...).Wide(),
			kit.Quantity("use.channels", "Channels", &o.Use.Channels).Hint("Empty for the plan's."), kit.Quantity("use.dids", "Numbers", &o.Use.DIDs),
			kit.Line("area_code", "Area code", &o.AreaCode).Set("inputmode", "numeric").Hint("Free numbers of the stock are then held for this lead."),
			kit.Date("starts", "Starts on", &o.Starts).Hint("Empty for once it is signed."),
			kit.Area("numbers", "Chosen numbers", &chosen).Set("rows", "2").Hint("Of the stock, one on each line."), kit.Check("trial", "Offer the plan's free trial", &o.Trial),
		}},
		{Title: T("Expected calls"), Note: T("Only for the quote."), Fields: []*kit.Field{
			kit.Quantity("use.landline_minutes", "Minutes called to landlines", &o.Use.LandlineMinutes), kit.Quantity("use.mobile_minutes", "Minutes called to mobiles", &o.Use.MobileMinutes),
		}},
		{Fields: append([]*kit.Field{
			kit.Radios("payment", "Payment", &o.Payment, payments.options()...), limitField(&o.CreditLimit).When("payment", string(customers.Postpaid)),
			kit.Money("activation_fee_cents", "Activation fee", &o.Fee).Hint("Billed once, with the first month."),
		}, discount...)},
	}, finish)
	f.live = func() any {
		finish()
		q := must(c.desk().Quote(c.ctx, c.actor, c.slug, *o))
		return kit.Card{Title: T("Quote"), Body: []any{quoteStats(q.Snapshot, q.Cost), belowCost(q.BelowCost), firstMonth(q.Snapshot)}}
	}
	return f
}

func editWholesale(c *request) form {
	check(c.actor.Require(identity.ManageResellers))
	b, book := c.builder(), c.book(pricing.TierList)
	in, was := c.nextContract(book)
	if w := b.Offer.Wholesale; w != nil {
		in = contractInput{b.Offer.Starts, w.PriceVersion.String() + " " + w.Tier, &w.Commitment, w.Mode}
	} else {
		b.Lead.Email = c.reseller().Settings.BillingEmail
	}
	f := b.form("A contract to be signed", []kit.Group{{Fields: in.fields(book)}, {Title: T("Who signs"), Fields: b.contactFields()}}, func() {
		b.Offer.Wholesale, b.Offer.Starts = in.wholesale(book), in.from
	})
	f.after = was
	return f
}

// quoteStats has the margin too, if there is a cost.
func quoteStats(s sales.Snapshot, cost *money.Cents) kit.Stats {
	if s.Offer.Wholesale != nil {
		return nil
	}
	stat := func(label T, bill sales.Bill) kit.Stat {
		return kit.Stat{Label: label, Value: bill.Total, Note: kit.If(bill.Tax > 0, T("and %s of IBS and CBS").With(bill.Tax))}
	}
	stats := kit.Stats{stat("A month", s.Regular)}
	if s.First.Total != s.Regular.Total {
		stats = append(stats, stat("The first month", s.First))
	}
	if cost != nil {
		stats = append(stats, kit.Stat{Label: "Margin", Value: s.Regular.Total - *cost, Note: T("on a cost of %s").With(*cost)})
	}
	return stats
}

func firstMonth(s sales.Snapshot) any {
	return kit.If(len(s.First.Lines) > 0, []any{
		kit.Paragraph{Text: T("A first whole month, with %s:").With(paper.Supposed(s.Offer.Use))}, partsTable(s.First.Total, paper.BillParts(s.First)),
	})
}

func factsOf(details []paper.Detail) (facts kit.Facts) {
	for _, detail := range details {
		facts = append(facts, kit.Fact(detail))
	}
	return facts
}

// offerCards is a snapshot, the same for its lead and its seller.
func offerCards(s sales.Snapshot) []any {
	var (
		title any = T("Terms")
		note  []any
	)
	if s.Offer.Wholesale == nil {
		title = s.Plan.Name
	}
	for line := range strings.Lines(s.Offer.Note) {
		note = append(note, kit.Paragraph{Text: line})
	}
	terms := append(factsOf(paper.OfferTerms(s)), kit.Fact{Label: T("Free trial"), Value: kit.If(s.Offer.Trial, paper.TrialTerms(s.Plan.Trial))})
	return []any{
		kit.Card{Title: title, Body: terms},
		kit.Card{Title: T("Prices"), Note: kit.If(s.Offer.Wholesale == nil, T("For whatever the plan does not include.")), Body: []any{priceFacts(s.Prices), firstMonth(s)}},
		kit.If(note != nil, kit.Card{Title: T("Special terms"), Body: note}),
	}
}
