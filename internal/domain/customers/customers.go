// Package customers owns resellers' customers, their subscriptions, and the plans that those are on.
package customers

import (
	"context"
	"regexp"
	"strings"

	"tronco/internal/domain/customers/store"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
	"tronco/internal/value/taxid"
)

// Customer is a person or a company that a reseller sells to. Its document identifies it within the reseller.
type Customer struct {
	ResellerID int32 `json:"-"`
	ID         int32 `json:"-"`
	// OwnUse marks the one customer that stands for the reseller itself.
	OwnUse    bool     `json:"-"`
	Document  taxid.ID `json:"document"`
	LegalName string   `json:"legal_name,omitzero"`
	TradeName string   `json:"trade_name,omitzero"`
	Email     string   `json:"email,omitzero"`
}

// Check returns the customer's faults.
func (c Customer) Check() (faults fault.List) {
	faults.Require(c.Document.Valid(), "document")
	faults.RequireText("legal_name", c.LegalName)
	faults.Text("trade_name", c.TradeName)
	faults.Email("email", c.Email)
	return faults
}

// Customers returns the customers that the transaction may see.
func Customers(ctx context.Context, tx *database.DB) ([]Customer, error) {
	rows, err := store.New(tx).Customers(ctx)
	list := make([]Customer, len(rows))
	for i, row := range rows {
		list[i] = Customer(row)
	}
	return list, err
}

// OwnUseID returns the ID of a reseller's own-use customer.
func OwnUseID(ctx context.Context, tx *database.DB, resellerID int32) (int32, error) {
	return store.New(tx).OwnUseCustomer(ctx, resellerID)
}

// SaveCustomer creates or changes a customer, and sets its ID.
func SaveCustomer(ctx context.Context, db *database.DB, actor identity.Actor, c *Customer) error {
	return actor.Do(ctx, db, identity.ManageCustomers, c.Check(), func(tx *database.DB) (err error) {
		c.ID, err = store.New(tx).SaveCustomer(ctx, store.SaveCustomerParams{
			ResellerID: c.ResellerID, Document: c.Document, LegalName: c.LegalName, TradeName: c.TradeName, Email: c.Email,
		})
		return err
	})
}

// Address is where a customer is, or is billed. A customer has one of each kind.
type Address struct {
	ResellerID int32  `json:"-"`
	CustomerID int32  `json:"-"`
	Kind       string `json:"kind" jsonschema:"main or billing."`
	Street     string `json:"street,omitzero"`
	Number     string `json:"number,omitzero"`
	Complement string `json:"complement,omitzero"`
	District   string `json:"district,omitzero"`
	City       string `json:"city,omitzero"`
	State      string `json:"state,omitzero" jsonschema:"Two letters, such as SP."`
	PostalCode string `json:"postal_code,omitzero" jsonschema:"The CEP."`
	IbgeCode   string `json:"ibge_code,omitzero" jsonschema:"The city's seven-digit code, which a fiscal note needs."`
}

var (
	states     = strings.Fields("AC AL AM AP BA CE DF ES GO MA MG MS MT PA PB PE PI PR RJ RN RO RR RS SC SE SP TO")
	postalCode = regexp.MustCompile(`^\d{8}$`)
	ibgeCode   = regexp.MustCompile(`^(\d{7})?$`)
)

// Tidy puts the state and the postal code as they are stored.
func (a *Address) Tidy() {
	a.State = strings.ToUpper(a.State)
	a.PostalCode = strings.NewReplacer("-", "", ".", "").Replace(a.PostalCode)
}

// Check returns the address's faults.
func (a Address) Check() (faults fault.List) {
	fault.OneOf(&faults, "kind", a.Kind, "main", "billing")
	faults.RequireText("street", a.Street)
	faults.Text("number", a.Number)
	faults.Text("complement", a.Complement)
	faults.Text("district", a.District)
	faults.RequireText("city", a.City)
	fault.OneOf(&faults, "state", a.State, states...)
	faults.Check(postalCode.MatchString(a.PostalCode), "postal_code", "must have eight digits")
	faults.Check(ibgeCode.MatchString(a.IbgeCode), "ibge_code", "must have seven digits")
	return faults
}

// Addresses returns the addresses that the transaction may see.
func Addresses(ctx context.Context, tx *database.DB) ([]Address, error) {
	rows, err := store.New(tx).Addresses(ctx)
	list := make([]Address, len(rows))
	for i, row := range rows {
		list[i] = Address(row)
	}
	return list, err
}

// SaveAddress creates or changes a customer's address of one kind.
func SaveAddress(ctx context.Context, db *database.DB, actor identity.Actor, a *Address) error {
	a.Tidy()
	return actor.Do(ctx, db, identity.ManageCustomers, a.Check(), func(tx *database.DB) error {
		return store.New(tx).SaveAddress(ctx, store.SaveAddressParams(*a))
	})
}

// Contact is the person who answers for a customer in one role.
type Contact struct {
	ResellerID int32  `json:"-"`
	CustomerID int32  `json:"-"`
	Role       string `json:"role" jsonschema:"legal, financial, technical or commercial."`
	Name       string `json:"name,omitzero"`
	Email      string `json:"email,omitzero"`
	Phone      string `json:"phone,omitzero"`
}

// Check returns the contact's faults.
func (c Contact) Check() (faults fault.List) {
	fault.OneOf(&faults, "role", c.Role, "legal", "financial", "technical", "commercial")
	faults.RequireText("name", c.Name)
	faults.Text("phone", c.Phone)
	faults.Email("email", c.Email)
	return faults
}

// Contacts returns the contacts that the transaction may see.
func Contacts(ctx context.Context, tx *database.DB) ([]Contact, error) {
	rows, err := store.New(tx).Contacts(ctx)
	list := make([]Contact, len(rows))
	for i, row := range rows {
		list[i] = Contact(row)
	}
	return list, err
}

// SaveContact creates or changes a customer's contact in one role.
func SaveContact(ctx context.Context, db *database.DB, actor identity.Actor, c *Contact) error {
	return actor.Do(ctx, db, identity.ManageCustomers, c.Check(), func(tx *database.DB) error {
		return store.New(tx).SaveContact(ctx, store.SaveContactParams(*c))
	})
}
