// Package tenancy owns the carrier and its resellers, who are the tenants.
package tenancy

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy/store"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/brand"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

// Carrier is the company that runs the installation.
type Carrier struct {
	LegalName string   `json:"legal_name,omitzero"`
	Document  taxid.ID `json:"document,omitzero"`
	AutoClose bool     `json:"auto_close,omitzero" jsonschema:"Lets the monthly run close each month without waiting for approval."`
}

// Check returns the carrier's faults.
func (c Carrier) Check() (faults fault.List) {
	faults.RequireText("legal_name", c.LegalName)
	faults.Require(c.Document.Valid(), "document")
	return faults
}

// LoadCarrier returns the carrier, which is zero until it has been saved.
func LoadCarrier(ctx context.Context, tx *database.DB) (Carrier, error) {
	rows, err := store.New(tx).Carrier(ctx)
	if len(rows) == 0 {
		return Carrier{}, err
	}
	return Carrier(rows[0]), err
}

// SaveCarrier creates or changes the carrier.
func SaveCarrier(ctx context.Context, db *database.DB, actor identity.Actor, c *Carrier) error {
	return actor.Do(ctx, db, identity.ManageResellers, c.Check(), func(tx *database.DB) error {
		return store.New(tx).SaveCarrier(ctx, c.LegalName, c.Document, c.AutoClose)
	})
}

// Reseller is a tenant. Its slug identifies it.
type Reseller struct {
	ID            int32        `json:"-"`
	Slug          string       `json:"slug" jsonschema:"Names the reseller, and becomes its host name."`
	LegalName     string       `json:"legal_name,omitzero"`
	Document      taxid.ID     `json:"document,omitzero"`
	BillingStarts calendar.Day `json:"billing_starts,omitzero" jsonschema:"Nothing before this day is billed. By default, the start of the first contract."`
	Suspended     bool         `json:"suspended,omitzero" jsonschema:"Its users can then only read and pay. Its customers' calls go on."`
	CreditCap     *money.Cents `json:"credit_cap_cents,omitzero" jsonschema:"The most that it and its customers may owe the carrier, with their unbilled calls at cost."`
	License       License      `json:"stfc_license,omitzero"`
	Settings      Settings     `json:"settings,omitzero"`
}

// License is Anatel's grant to run fixed telephony, without which a reseller cannot invoice its customers.
type License struct {
	Number     string       `json:"number,omitzero"`
	VerifiedOn calendar.Day `json:"verified_on,omitzero"`
}

// Settings are a reseller's commercial defaults, and its brand.
type Settings struct {
	DueDay         int32          `json:"due_day,omitzero" jsonschema:"Day of the month on which invoices fall due. Default 10."`
	AlertPercent   int32          `json:"alert_percent,omitzero" jsonschema:"Share of a credit limit that raises an alert. Default 80."`
	BlockPercent   int32          `json:"block_percent,omitzero" jsonschema:"Share of a credit limit that blocks calls. Default 100."`
	DefaultOverage tariff.Overage `json:"default_overage,omitzero" jsonschema:"For packages that name none. Default charge."`
	Brand          brand.Brand    `json:"brand,omitzero"`
}

// NewReseller returns a reseller with the default settings.
func NewReseller() Reseller {
	return Reseller{Settings: Settings{DueDay: 10, AlertPercent: 80, BlockPercent: 100, DefaultOverage: tariff.ChargeOverage}}
}

var (
	slugShape     = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
	reservedSlugs = []string{"admin", "cliente", "api", "sales", "lab", "www", "sip", "mail", "status", "docs", "app", "static"}
)

// Check returns the reseller's faults.
func (r Reseller) Check() (faults fault.List) {
	faults.Check(slugShape.MatchString(r.Slug), "slug", "%q must be small letters, digits and hyphens, as in a host name", r.Slug)
	faults.Check(!slices.Contains(reservedSlugs, r.Slug), "slug", "%q is reserved for the carrier's own hosts", r.Slug)
	faults.RequireText("legal_name", r.LegalName)
	faults.Require(r.Document.Valid(), "document")
	if r.License != (License{}) {
		faults.RequireText("stfc_license.number", r.License.Number)
	}
	fault.Between(&faults, "credit_cap_cents", database.ZeroIfNull(r.CreditCap), 0, money.MaxCents)
	fault.Between(&faults, "settings.due_day", r.Settings.DueDay, 1, 28)
	fault.Between(&faults, "settings.block_percent", r.Settings.BlockPercent, 1, 1000)
	fault.Between(&faults, "settings.alert_percent", r.Settings.AlertPercent, 1, max(1, r.Settings.BlockPercent))
	fault.OneOf(&faults, "settings.default_overage", r.Settings.DefaultOverage, tariff.ChargeOverage, tariff.BlockOverage)
	r.Settings.Brand.Check(&faults, "settings.brand.")
	return faults
}

// Resellers returns the resellers that the transaction may see, by slug.
func Resellers(ctx context.Context, tx *database.DB) ([]Reseller, error) {
	rows, err := store.New(tx).Resellers(ctx)
	resellers := make([]Reseller, len(rows))
	for i, row := range rows {
		resellers[i] = Reseller{
			ID: row.ID, Slug: row.Slug, LegalName: row.LegalName, Document: row.Document, BillingStarts: row.BillingStarts,
			Suspended: row.Suspended, CreditCap: row.CreditCapCents,
			License:  License{Number: row.LicenseNumber, VerifiedOn: row.VerifiedOn},
			Settings: Settings{row.DueDay, row.AlertPercent, row.BlockPercent, row.DefaultOverage, row.Brand},
		}
	}
	return resellers, err
}

// ResellerID returns the ID of the reseller with a slug, if the transaction may see it.
func ResellerID(ctx context.Context, tx *database.DB, slug string) (int32, error) {
	ids, err := store.New(tx).ResellerID(ctx, slug)
	if len(ids) == 0 {
		return 0, cmp.Or(err, fault.NotFound.New("there is no reseller %q", slug))
	}
	return ids[0], nil
}

// SaveReseller creates or changes a reseller, and sets its ID. The database gives it its own-use customer.
func SaveReseller(ctx context.Context, db *database.DB, actor identity.Actor, r *Reseller) error {
	return actor.Do(ctx, db, identity.ManageResellers, r.Check(), func(tx *database.DB) (err error) {
		queries := store.New(tx)
		if r.ID, err = queries.SaveReseller(ctx, store.SaveResellerParams{
			Slug: r.Slug, LegalName: r.LegalName, Document: r.Document, BillingStarts: r.BillingStarts, Suspended: r.Suspended, CreditCapCents: r.CreditCap,
		}); err != nil {
			return err
		}
		if r.License != (License{}) {
			if err := queries.SaveLicense(ctx, r.ID, r.License.Number, r.License.VerifiedOn); err != nil {
				return err
			}
		}
		return r.saveSettings(ctx, tx)
	})
}

// SaveSettings changes only a stored reseller's settings, which are its own to choose.
func SaveSettings(ctx context.Context, db *database.DB, actor identity.Actor, r *Reseller) error {
	return actor.Do(ctx, db, identity.ManageSettings, r.Check(), func(tx *database.DB) error { return r.saveSettings(ctx, tx) })
}

func (r Reseller) saveSettings(ctx context.Context, tx *database.DB) error {
	return store.New(tx).SaveSettings(ctx, store.SaveSettingsParams{
		ResellerID: r.ID, DueDay: r.Settings.DueDay, AlertPercent: r.Settings.AlertPercent,
		BlockPercent: r.Settings.BlockPercent, DefaultOverage: r.Settings.DefaultOverage, Brand: r.Settings.Brand,
	})
}
