package legacyimport

import (
	"cmp"
	"fmt"
	"strings"

	"tronco/internal/domain/legacy"
	"tronco/internal/platform/database"
	"tronco/internal/value/postal"
)

const mainAddress = "main"

func (d *draft) draftCustomers() {
	// speakers has the organisation whose details each customer has. The ERP may have several with one document.
	speakers := map[string]*row{}
	for _, r := range d.rowsOf(organisations, func(c cells) bool { return c["project"] == fmt.Sprint(d.Project) }) {
		d.organisations[r.ID], r.Name = r, cmp.Or(r.cells["legal_name"], r.cells["trade_name"])
		document, err := r.cells.document()
		switch {
		case r.cells.isDeleted():
			r.leaveOutDeleted()
			continue
		case r.Record != "" && r.Record != string(document):
			r.differs = true
			r.warn("the ERP's document is now %q, and a customer's never changes", r.cells["document"])
			continue
		case err != nil:
			r.leaveOutFor(err.Error())
			continue
		case r.isRefused():
			continue
		}
		r.Record = string(document)
		if first := speakers[r.Record]; first != nil {
			r.warn("it has the document of row %s, so the two are one customer, with that row's details", first.ID)
			if r.was.Record == "" {
				r.Changes = []Change{{Field: "customer", Now: r.Record}}
			}
			continue
		}
		speakers[r.Record] = r
		d.draftCustomer(r)
	}
}

func (d *draft) draftCustomer(r *row) {
	ours, e := database.ZeroIfNull(d.stored.customers[r.Record]), d.customerEntry(r.Record)
	if e.row = r; ours.ID == 0 {
		r.Outcome = Made
	}
	emails := append(strings.FieldsFunc(r.cells["email"], func(c rune) bool { return c == ';' || c == ',' }), "")
	if len(emails) > 2 {
		r.warn("only the first of its e-mail addresses is taken: %s", r.cells["email"])
	}
	r.merge(e.values, "legal_name", r.Name, ours.LegalName)
	r.merge(e.values, "trade_name", r.cells["trade_name"], ours.TradeName)
	r.merge(e.values, "email", strings.TrimSpace(emails[0]), ours.Email)
	if r.cells["street"]+r.cells["postal_code"] != "" {
		d.draftAddress(e, d.newRow(legacy.Key{Table: addresses, ID: r.ID}, r.cells), ours.address)
	}
}

// draftAddress takes an address whole, so that parts of two are never mixed.
func (d *draft) draftAddress(customer *entry, r *row, ours postal.Address) {
	c := r.cells
	city, state := d.erp.byID[cities][c["city"]], d.erp.byID[states][c["state"]]
	theirs := postal.Address{
		Street: c["street"], Number: c["number"], Complement: c["complement"], District: c["district"],
		City: city["name"], State: state["code"], PostalCode: strings.ReplaceAll(c["postal_code"], " ", ""), IbgeCode: city["ibge_code"],
	}
	if theirs.Tidy(); len(theirs.PostalCode) == 7 { // São Paulo's start with a zero
		theirs.PostalCode = "0" + theirs.PostalCode
	}
	if r.Name = spellAddress(theirs); city == nil || state == nil {
		r.warn("the city %q or the state %q is not in the ERP's tables of those", c["city"], c["state"])
		r.leaveOut()
		return
	}
	if r.isRefused() {
		return
	}
	if r.Record = customer.row.Record; ours == (postal.Address{}) {
		r.Outcome = Made
	}
	if !r.takes("address", r.Name, spellAddress(ours)) {
		return
	}
	if theirs.City == ours.City && theirs.State == ours.State {
		theirs.IbgeCode = cmp.Or(ours.IbgeCode, theirs.IbgeCode)
	}
	customer.add("addresses", r, values{
		"kind": mainAddress, "street": theirs.Street, "number": theirs.Number, "complement": theirs.Complement, "district": theirs.District,
		"city": theirs.City, "state": theirs.State, "postal_code": theirs.PostalCode, "ibge_code": theirs.IbgeCode,
	})
}

// spellAddress leaves out the IBGE code, which people add to an address without changing it.
func spellAddress(a postal.Address) string {
	var parts []string
	for _, part := range []string{a.Street, a.Number, a.Complement, a.District, a.City, a.State, a.PostalCode} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", ")
}
