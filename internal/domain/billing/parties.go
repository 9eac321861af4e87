package billing

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/brand"
	"tronco/internal/value/calendar"
	"tronco/internal/value/pix"
	"tronco/internal/value/postal"
	"tronco/internal/value/taxid"
)

// Company is an issuer or a payer.
type Company struct {
	Name     string         `json:"name"`
	Document taxid.ID       `json:"document,omitzero"`
	Address  postal.Address `json:"address,omitzero"`
}

// Payer is who pays an account, as it is today. Its address is the billing one if it has two, and its e-mail and phone are its finance contact's.
type Payer struct {
	Company
	Reseller          string       `json:"reseller"`
	Subscription      string       `json:"subscription"`
	Since             calendar.Day `json:"since"`
	StateRegistration string       `json:"state_registration"`
	Email             string       `json:"email"`
	Phone             string       `json:"phone"`
	IsReseller        bool         `json:"is_reseller"`
}

// Parties is who an account is between.
type Parties struct {
	Payer    Payer
	Carrier  tenancy.Carrier
	Reseller Company
	Settings tenancy.Settings
	// Brand and Logo are what the payer is shown: its reseller's or, if it is the reseller, the carrier's.
	Brand brand.Brand
	Logo  string

	resellersLogo    string
	resellersDunning tariff.Dunning
}

// PartiesOf needs the carrier's role.
func PartiesOf(ctx context.Context, tx *database.DB, ref customers.Ref) (p Parties, err error) {
	row, err := store.New(tx).Parties(ctx, ref.SubscriptionID, ref.ResellerID)
	if err != nil {
		return p, err
	}
	err = errors.Join(json.Unmarshal(row.Payer, &p.Payer), json.Unmarshal(row.Settings, &p.Settings), json.Unmarshal(row.Carrier, &p.Carrier))
	p.Reseller, p.Brand.Name = Company{row.LegalName, row.Document, p.Settings.Address}, p.Carrier.LegalName
	p.resellersLogo, p.resellersDunning, p.Settings.Dunning = row.Logo, p.Settings.Dunning, tenancy.StandardDunning
	if !p.Payer.IsReseller {
		p = p.FacingCustomers()
	}
	return p, err
}

// FacingCustomers returns the parties under the reseller's brand, and its terms for late payment.
func (p Parties) FacingCustomers() Parties {
	p.Brand, p.Logo, p.Settings.Dunning, p.Payer.IsReseller = p.Settings.Brand, p.resellersLogo, p.resellersDunning, false
	p.Brand.Name = cmp.Or(p.Brand.Name, p.Reseller.Name)
	return p
}

// ResellerParties returns who a reseller's own account is between.
func ResellerParties(ctx context.Context, db *database.DB, actor identity.Actor, slug string) (Parties, error) {
	return identity.Read(ctx, db, actor, identity.ReadCosts, func(ctx context.Context, tx *database.DB) (p Parties, err error) {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err != nil {
			return p, err
		}
		err = tx.AsCarrier(ctx, func(tx *database.DB) error {
			p, err = PartiesOf(ctx, tx, customers.Ref{ResellerID: resellerID})
			return err
		})
		return p, err
	})
}

// Issuer returns one of the two that collect, and its Pix account.
func (p Parties) Issuer(payee tariff.Party) (Company, pix.Receiver) {
	if payee == tariff.ResellerParty {
		return p.Reseller, p.Settings.Pix
	}
	return Company{p.Carrier.LegalName, p.Carrier.Document, p.Carrier.Address}, p.Carrier.Pix
}
