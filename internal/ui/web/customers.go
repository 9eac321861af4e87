package web

import (
	"slices"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/taxid"
	"tronco/internal/workflow/apply"
)

func (c *request) customerLayout() layout[customers.ListedCustomer] {
	return layout[customers.ListedCustomer]{
		head: []T{"Customer", "CPF or CNPJ", "E-mail", "Subscriptions"}, export: "customers",
		empty: kit.Empty{Title: "No customers yet", Note: "Add one, and then give it a subscription.", Action: c.button("New customer", "/customers/new")},
		row: func(k customers.ListedCustomer) []any {
			return []any{kit.Noted{Value: c.link(k.LegalName, "/customers/%s", k.Document), Note: k.TradeName}, taxid.ID(k.Document), orNull(k.Email), k.Subscriptions}
		},
	}
}

func customerList(c *request) kit.Page {
	var text string
	filters, where := c.filters(searchFilter(&text)), c.where("q", text)
	if document, err := taxid.Parse(text); err == nil {
		where = c.where("document", string(document))
	}
	return kit.Page{
		Title: T("Customers"), Actions: kit.Buttons{c.button("New customer", "/customers/new").Main()},
		Body: paged(c, filters, customers.CustomersByName, where, c.customerLayout()),
	}
}

func (c *request) customer() customers.ListedCustomer {
	return one(c, customers.CustomerList, c.where("document", c.param("customer")))
}

func customerPage(c *request) kit.Page {
	k := c.customer()
	subscribe := c.button("New subscription", "/customers/%s/subscribe", k.Document)
	subscriptions := c.subscriptionLayout(false)
	subscriptions.export, subscriptions.empty = "", kit.Empty{Title: "No subscriptions yet", Note: "A subscription is one trunk, with its plan, numbers and channels.", Action: subscribe}
	var cards kit.Columns
	if c.actor.Can(identity.ReadBilling) {
		cards = append(cards, kit.Card{
			Title: T("Latest invoices"), Actions: kit.Buttons{asking(c.button("See all", "/documents"), "customer", k.Document)},
			Body: c.briefDocuments(first(c, billing.NewestDocuments, c.where("customer", k.Document), glance)),
		})
	}
	if c.actor.Can(identity.ManageUsers) || c.actor.Can(identity.ActAsUsers) {
		cards = append(cards, kit.Card{
			Title: T("Logins"), Actions: kit.Buttons{c.button("Invite someone", "/customers/%s/invite", k.Document)},
			Body: c.userLayout(kit.Link{}).table(all(c, identity.Users, c.where("customer", k.Document))),
		})
	}
	return kit.Page{
		Title: k.LegalName, Note: locale.List{k.TradeName, taxid.ID(k.Document), k.Email}, Above: []kit.Link{c.button("Customers", "/customers")},
		Actions: kit.Buttons{c.button("Edit", "/customers/%s/edit", k.Document), asking(c.button("New proposal", "/new-proposal"), "customer", k.Document), subscribe.Main()},
		Body: []any{
			kit.Card{Title: T("Subscriptions"), Body: paged(c, kit.Filters{}, customers.SubscriptionList, c.where("customer", k.Document), subscriptions)}, cards,
			kit.Columns{c.addressesCard(k), c.contactsCard(k)},
		},
	}
}

// slot is a row for something that a record may have one of.
func (c *request) slot(label T, value locale.List, address string) []any {
	if c.language.Say(value) == "" {
		return []any{kit.Noted{Value: label, Note: T("None on record")}, kit.Buttons{{Label: T("Add"), URL: address}}}
	}
	return []any{kit.Noted{Value: label, Note: value}, kit.Buttons{{Label: T("Edit"), URL: address}}}
}

func addressOfKind(k customers.ListedCustomer, kind string) customers.Address {
	if at := slices.IndexFunc(k.Addresses, func(a customers.Address) bool { return a.Kind == kind }); at >= 0 {
		return k.Addresses[at]
	}
	return customers.Address{Kind: kind}
}

func contactInRole(k customers.ListedCustomer, role string) customers.Contact {
	if at := slices.IndexFunc(k.Contacts, func(p customers.Contact) bool { return p.Role == role }); at >= 0 {
		return k.Contacts[at]
	}
	return customers.Contact{Role: role}
}

func (c *request) addressesCard(k customers.ListedCustomer) kit.Card {
	return kit.Card{Title: T("Addresses"), Body: kit.NewTable(addressKinds, []T{"", ""}, func(kind term) []any {
		a := addressOfKind(k, kind.value)
		return c.slot(kind.label, spellAddress(a.Address), c.url("/customers/%s/addresses/%s", k.Document, kind.value))
	})}
}

func (c *request) contactsCard(k customers.ListedCustomer) kit.Card {
	return kit.Card{Title: T("Contacts"), Body: kit.NewTable(contactRoles, []T{"", ""}, func(role term) []any {
		p := contactInRole(k, role.value)
		return c.slot(role.label, locale.List{p.Name, p.Email, locale.Phone(p.Phone)}, c.url("/customers/%s/contacts/%s", k.Document, role.value))
	})}
}

func inCustomer(document string) apply.Level {
	return apply.Level{Key: "customers", NameKey: "document", Name: document}
}

func (c *request) putCustomer(document string, values entry) {
	c.put(identity.ManageCustomers, values, inReseller(c.slug), inCustomer(document))
}

func editCustomer(c *request) form {
	var (
		k        customers.ListedCustomer
		document taxid.ID
		isNew    = c.param("customer") == ""
	)
	f, documentField := form{title: T("New customer"), back: c.url("/customers"), done: T("Saved.")}, kit.TaxID("document", "CPF or CNPJ", &document).Required()
	if !isNew {
		k = c.customer()
		document, documentField, f.title, f.back = taxid.ID(k.Document), nil, k.LegalName, c.url("/customers/%s", k.Document)
	}
	f.groups = kit.Fields(
		kit.Line("legal_name", "Legal name", &k.LegalName).Required(), documentField, kit.Line("trade_name", "Trade name", &k.TradeName), kit.Email("email", "E-mail", &k.Email),
		stateRegistrationField(&k.StateRegistration))
	f.next = func() string { return c.url("/customers/%s", document) }
	f.act = func() {
		if isNew {
			requireNew(c, customers.CustomerList, "document", c.where("document", string(document)))
		}
		c.putCustomer(string(document), entry{"legal_name": k.LegalName, "trade_name": k.TradeName, "email": k.Email, "state_registration": k.StateRegistration})
	}
	return f
}

// named returns what a word of the address is called, if the set has it.
func (c *request) named(set terms, param string) T {
	label, known := of(set, c.param(param)).(T)
	if !known {
		stop(errNoPage)
	}
	return label
}

func editAddress(c *request) form {
	k := c.customer()
	a := addressOfKind(k, c.param("kind"))
	fields, typed := addressFields("", &a.Address)
	return form{
		title: c.named(addressKinds, "kind"), note: k.LegalName, groups: kit.Fields(fields...), back: c.url("/customers/%s", k.Document), done: T("Saved."),
		act: func() {
			address := typed()
			address["kind"] = a.Kind
			c.putCustomer(k.Document, entry{"addresses": []entry{address}})
		},
	}
}

func editContact(c *request) form {
	k := c.customer()
	p := contactInRole(k, c.param("role"))
	return form{
		title: c.named(contactRoles, "role"), note: k.LegalName, back: c.url("/customers/%s", k.Document), done: T("Saved."),
		groups: kit.Fields(kit.Line("name", "Name", &p.Name).Required().Wide(), kit.Email("email", "E-mail", &p.Email), kit.Line("phone", "Phone", &p.Phone).Set("inputmode", "tel")),
		act: func() {
			c.putCustomer(k.Document, entry{"contacts": []entry{{"role": p.Role, "name": p.Name, "email": p.Email, "phone": p.Phone}}})
		},
	}
}
