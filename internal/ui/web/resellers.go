package web

import (
	"cmp"
	"strconv"
	"strings"

	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/sales"
	"tronco/internal/domain/tenancy"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/value/calendar"
	"tronco/internal/value/taxid"
)

func suspension(r tenancy.ListedReseller) []kit.Badge {
	if r.Suspended {
		return []kit.Badge{{Label: T("Suspended"), Tone: kit.Bad}}
	}
	return nil
}

func resellerList(c *request) kit.Page {
	var text, show string
	filters := c.filters(searchFilter(&text), kit.Select("show", "Show", &show, terms{{"suspended", "Suspended", ""}, {"unchecked", "With a licence to check", ""}}.orAll()...))
	where, add, months := given("q", text), c.button("New reseller", "/new-reseller"), map[string]insight.Month{}
	if show != "" {
		where[show] = "true"
	}
	if c.seesCosts() {
		for _, month := range all(c, insight.Months, given("month", c.today.Month().String())) {
			months[month.Reseller] = month
		}
	}
	return kit.Page{Title: T("Resellers"), Note: kit.If(len(months) > 0, soFar.With(c.today.Month())), Actions: kit.Buttons{add.Main()}, Body: paged(c, filters, tenancy.ResellerList, where, layout[tenancy.ListedReseller]{
		head:  []T{"Reseller", "CNPJ", "Subscriptions", "Billed to customers", "Cost", "Minimum", ""},
		empty: kit.Empty{Title: "No resellers yet", Note: "Each gets a portal of its own, with its own brand, plans and customers.", Action: add},
		row: func(r tenancy.ListedReseller) []any {
			m := months[r.Slug]
			return []any{
				kit.Noted{Value: kit.Link{Label: r.LegalName, URL: c.urlIn(r.Slug, "/")}, Note: r.Slug}, taxid.ID(r.Document),
				c.cost(m.Documents), c.cost(m.Sell), c.cost(m.TotalCost()), c.cost(m.Minimum), kit.If(r.Suspended, kit.Badge{Label: T("Suspended"), Tone: kit.Bad}),
			}
		},
	})}
}

func licenceFields(l *tenancy.License) []*kit.Field {
	return []*kit.Field{
		kit.Line("stfc_license.number", "Licence number", &l.Number), kit.Date("stfc_license.verified_on", "Checked on", &l.VerifiedOn).Hint("The day on which you confirmed it with Anatel."),
	}
}

func licenceEntry(l tenancy.License) entry {
	return entry{"number": l.Number, "verified_on": orNull(l.VerifiedOn)}
}

func newReseller(c *request) form {
	var (
		r        tenancy.Reseller
		owner    string
		toSign   bool
		proposal string
		book     = c.book(pricing.TierList)
		contract = contractInput{from: c.today, mode: tariff.CarrierInvoices}
	)
	return form{
		title: T("New reseller"), back: c.url("/resellers"), done: T("The reseller is added."),
		next: func() string {
			if toSign {
				return c.urlIn(r.Slug, "/proposals/%s", proposal)
			}
			return c.urlIn(r.Slug, "/")
		},
		before: kit.If(len(book) == 0, kit.Notice{Tone: kit.Warning, Text: T("A contract needs published prices."), Action: c.button("Price book", "/prices")}),
		groups: []kit.Group{
			{Title: T("Company"), Fields: []*kit.Field{
				kit.Line("legal_name", "Legal name", &r.LegalName).Required(), kit.TaxID("document", "CNPJ", &r.Document).Required(),
				kit.Line("slug", "Short name", &r.Slug).Required().HintOf(T("Its portal will be at %s. This cannot be changed.").With("…." + string(c.Site))),
				kit.Email("email", "Owner's e-mail", &owner).Hint("Optional. They are invited to the portal."),
			}},
			{Title: T("Contract"), Fields: append(contract.fields(book), kit.Check("to_sign", "Have it signed first, as a proposal", &toSign))},
			{Title: T("STFC licence"), Note: T("Needed only if the reseller invoices."), Fields: licenceFields(&r.License)},
		},
		act: func() {
			r.Slug = strings.ToLower(r.Slug)
			requireNew(c, tenancy.ResellerList, "slug", given("slug", r.Slug))
			company := entry{"legal_name": r.LegalName, "document": r.Document, "stfc_license": licenceEntry(r.License)}
			if !toSign {
				company["contracts"] = contract.entry(book)
			}
			if c.put(identity.ManageResellers, company, inReseller(r.Slug)); toSign {
				proposal = must(c.desk().Open(c.ctx, c.actor, r.Slug, sales.Input{Lead: sales.Lead{Email: owner}, Offer: sales.Offer{Wholesale: contract.wholesale(book), Starts: contract.from}}))
			}
			if owner != "" {
				must(identity.Invite(c.ctx, c.db, c.actor, c.now, identity.Invitation{Email: owner, Reseller: r.Slug, Roles: []string{"reseller_owner"}}))
			}
		},
		confirm: func(act func()) any {
			act()
			return []any{kit.Paragraph{Text: T("%s will be billed under this contract, and its portal will be at %s.").With(r.LegalName, c.addressOf(r.Slug))},
				kit.If(toSign, kit.Notice{Text: T("The contract starts only once it is signed.")}), contract.summary(book)}
		},
	}
}

func (c *request) settingsTabs() []kit.Link {
	return []kit.Link{c.tab("Company", "/settings"), c.tab("Getting paid", "/collection"), c.tab("Brand and domains", "/brand"), onlyIf(c.within != nil, c.tab("Audit log", "/audit"))}
}

func resellerSettings(c *request) kit.Page {
	r := c.reseller()
	suspend := c.button("Suspend", "/settings/suspension")
	if r.Suspended {
		suspend.Label = T("Restore")
	}
	return kit.Page{Title: T("Settings"), Tabs: c.settingsTabs(), Body: []any{
		kit.Card{Title: T("Company"), Actions: kit.Buttons{suspend, c.button("Edit", "/settings/company")}, Body: kit.Facts{
			{Label: T("Legal name"), Value: r.LegalName}, {Label: T("CNPJ"), Value: taxid.ID(r.Document)}, {Label: T("Portal"), Value: kit.Link{Label: c.addressOf(r.Slug), URL: c.addressOf(r.Slug)}},
			{Label: T("Billing starts"), Value: r.BillingStarts}, {Label: T("Credit cap"), Value: r.CreditCap},
		}},
		c.contractsCard(), kit.Columns{c.licenceCard(r), kit.Card{Title: T("Billing and limits"), Actions: kit.Buttons{c.button("Edit", "/settings/defaults")}, Body: kit.Facts{
			{Label: T("Due day"), Value: r.Settings.DueDay}, {Label: T("When a package's minutes end"), Value: of(overages, r.Settings.DefaultOverage)},
			{Label: T("Alert at"), Value: T("%s%% of a limit").With(r.Settings.AlertPercent)}, {Label: T("Block at"), Value: T("%s%% of a limit").With(r.Settings.BlockPercent)},
		}}},
	}}
}

func (c *request) licenceCard(r tenancy.ListedReseller) kit.Card {
	licence, status := cmp.Or(r.License, &tenancy.License{}), kit.Badge{Label: T("None on record")}
	var document any
	for _, file := range all(c, files.List, c.where("purpose", string(files.Licence))) {
		document = c.link(cmp.Or(file.Name, "PDF"), "/files/licence")
	}
	switch {
	case licence.VerifiedOn != 0:
		status = kit.Badge{Label: T("Checked on %s").With(licence.VerifiedOn), Tone: kit.Good}
	case licence.Number != "" || document != nil:
		status = kit.Badge{Label: T("Not checked yet"), Tone: kit.Warning}
	}
	return kit.Card{
		Title: T("STFC licence"), Actions: kit.Buttons{c.button("Attach the document", "/files/licence/edit"), c.button("Check", "/settings/licence")},
		Body: kit.Facts{{Label: T("Status"), Value: status}, {Label: T("Licence number"), Value: licence.Number}, {Label: T("Document"), Value: document}},
	}
}

func editReseller(c *request) form {
	r := c.reseller()
	document, started, hadCap := taxid.ID(r.Document), r.BillingStarts, r.CreditCap != nil
	start := func(day calendar.Day) any {
		return cmp.Or[any](kit.If(day != 0, day), T("its first contract's first day"))
	}
	return form{
		title: T("Company"), back: c.url("/settings"), done: T("Saved."),
		groups: kit.Fields(
			kit.Line("legal_name", "Legal name", &r.LegalName).Required(), kit.TaxID("document", "CNPJ", &document).Required(),
			kit.Date("billing_starts", "Billing starts", &r.BillingStarts).Hint("Empty to start with the first contract."),
			kit.Money("credit_cap_cents", "Credit cap", &r.CreditCap).Hint("The most that it and its customers may owe you. Empty for none.")),
		act: func() {
			c.put(identity.ManageResellers, entry{
				"legal_name": r.LegalName, "document": document, "billing_starts": orNull(r.BillingStarts), "credit_cap_cents": r.CreditCap,
			}, inReseller(c.slug))
		},
		confirm: func(act func()) any {
			shown := []any{c.repriced(func() any {
				if r.BillingStarts == started {
					return T("The company's details will be saved.")
				}
				return T("Billing will start on %s, and not on %s. The months between will be billed or credited.").With(start(r.BillingStarts), start(started))
			})(act)}
			switch {
			case r.CreditCap != nil:
				credit := must(control.CreditOf(c.ctx, c.db, c.actor, c.now, customers.Name{Reseller: c.slug}))
				return append(shown, kit.Paragraph{Text: T("All calls of %s will stop once it owes %s.").With(r.LegalName, r.CreditCap)}, limitPreview(credit, *r.CreditCap))
			case hadCap:
				return append(shown, kit.Paragraph{Text: T("%s will have no credit cap.").With(r.LegalName)})
			}
			return shown
		},
	}
}

func suspendReseller(c *request) form {
	r := c.reseller()
	wanted := strconv.FormatBool(!r.Suspended) // sent with the form, so that sending it twice does not undo it
	f := form{
		title: T("Restore %s?").With(r.LegalName), note: T("Its team can make changes again."), submit: "Restore", back: c.url("/settings"), done: T("Saved."),
		groups: kit.Fields(kit.Hidden("suspended", &wanted)),
	}
	if !r.Suspended {
		f.title, f.note, f.submit, f.danger = T("Suspend %s?").With(r.LegalName), T("Its team can then only read and record payments. Its customers' calls go on."), "Suspend", true
	}
	f.act = func() {
		c.put(identity.ManageResellers, entry{"suspended": wanted}, inReseller(c.slug))
	}
	return f
}

func editLicence(c *request) form {
	licence := cmp.Or(c.reseller().License, &tenancy.License{})
	return form{
		title: T("STFC licence"), note: T("A reseller can invoice its own customers only from the day on which its licence was checked."),
		groups: kit.Fields(licenceFields(licence)...), back: c.url("/settings"), done: T("Saved."),
		act: func() {
			c.put(identity.ManageResellers, entry{"stfc_license": licenceEntry(*licence)}, inReseller(c.slug))
		},
	}
}

func (c *request) reseller() tenancy.ListedReseller {
	return must(tenancy.ResellerList.One(c.ctx, c.db, c.actor, "reseller", given("slug", c.slug)))
}
