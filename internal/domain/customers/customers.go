// Package customers owns resellers' customers, their subscriptions, and the plans that those are on.
package customers

import (
	"context"

	"tronco/internal/domain/customers/store"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
	"tronco/internal/value/postal"
	"tronco/internal/value/taxid"
)

// Customer is a person or a company that a reseller sells to. Its document identifies it within the reseller.
type Customer struct {
	ResellerID int32 `json:"-"`
	ID         int32 `json:"-"`
	// OwnUse marks the one customer that stands for the reseller itself.
	OwnUse            bool     `json:"-"`
	Document          taxid.ID `json:"document"`
	LegalName         string   `json:"legal_name,omitzero"`
	TradeName         string   `json:"trade_name,omitzero"`
	Email             string   `json:"email,omitzero"`
	StateRegistration string   `json:"state_registration,omitzero" jsonschema:"Its inscrição estadual, if it pays ICMS."`
}

// Check returns the customer's faults.
func (c Customer) Check() (faults fault.List) {
	faults.Require(c.Document.Valid(), "document")
	faults.RequireText("legal_name", c.LegalName)
	faults.Text("trade_name", c.TradeName)
	faults.Email("email", c.Email)
	taxid.CheckStateRegistration(&faults, "state_registration", c.StateRegistration)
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
			ResellerID: c.ResellerID, Document: c.Document, LegalName: c.LegalName, TradeName: c.TradeName, Email: c.Email, StateRegistration: c.StateRegistration,
		})
		return err
	})
}

// Address is where a customer is, or is billed. A customer has one of each kind.
type Address struct {
	ResellerID int32  `json:"-"`
	CustomerID int32  `json:"-"`
	Kind       string `json:"kind" jsonschema:"main or billing."`
	postal.Address
}

// Check returns the address's faults.
func (a Address) Check() (faults fault.List) {
	fault.OneOf(&faults, "kind", a.Kind, "main", "billing")
	a.Address.Check(&faults, "")
	return faults
}

// Addresses returns the addresses that the transaction may see.
func Addresses(ctx context.Context, tx *database.DB) ([]Address, error) {
	rows, err := store.New(tx).Addresses(ctx)
	list := make([]Address, len(rows))
	for i, row := range rows {
		list[i] = Address{row.ResellerID, row.CustomerID, row.Kind, postal.Address{
			Street: row.Street, Number: row.Number, Complement: row.Complement, District: row.District, City: row.City, State: row.State, PostalCode: row.PostalCode, IbgeCode: row.IbgeCode,
		}}
	}
	return list, err
}

// SaveAddress creates or changes a customer's address of one kind.
func SaveAddress(ctx context.Context, db *database.DB, actor identity.Actor, a *Address) error {
	a.Tidy()
	return actor.Do(ctx, db, identity.ManageCustomers, a.Check(), func(tx *database.DB) error {
		return store.New(tx).SaveAddress(ctx, store.SaveAddressParams{
			ResellerID: a.ResellerID, CustomerID: a.CustomerID, Kind: a.Kind,
			Street: a.Street, Number: a.Number, Complement: a.Complement, District: a.District, City: a.City, State: a.State, PostalCode: a.PostalCode, IbgeCode: a.IbgeCode,
		})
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
