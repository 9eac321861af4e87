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
	"tronco/internal/value/pix"
	"tronco/internal/value/postal"
	"tronco/internal/value/taxid"
)

// Carrier is the company that runs the installation.
type Carrier struct {
	LegalName string         `json:"legal_name,omitzero"`
	Document  taxid.ID       `json:"document,omitzero"`
	AutoClose bool           `json:"auto_close,omitzero" jsonschema:"Lets the monthly run close each month without waiting for approval."`
	Pix       pix.Receiver   `json:"pix,omitzero" jsonschema:"Gives each of its open invoices a Pix code."`
	Address   postal.Address `json:"address,omitzero" jsonschema:"For its invoices and fiscal notes."`
}

// checkAddress adds the faults of an address that is set.
func checkAddress(faults *fault.List, at string, address postal.Address) {
	if address.Tidy(); address != (postal.Address{}) {
		address.Check(faults, at)
	}
}

// Check returns the carrier's faults.
func (c Carrier) Check() (faults fault.List) {
	faults.RequireText("legal_name", c.LegalName)
	faults.Require(c.Document.Valid(), "document")
	c.Pix.Check(&faults, "pix.")
	checkAddress(&faults, "address.", c.Address)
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
	c.Address.Tidy()
	return actor.Do(ctx, db, identity.ManageResellers, c.Check(), func(tx *database.DB) error {
		return store.New(tx).SaveCarrier(ctx, store.SaveCarrierParams(*c))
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
	DueDay            int32          `json:"due_day,omitzero" jsonschema:"Day of the month on which invoices fall due. Default 10."`
	AlertPercent      int32          `json:"alert_percent,omitzero" jsonschema:"Share of a credit limit that raises an alert. Default 80."`
	BlockPercent      int32          `json:"block_percent,omitzero" jsonschema:"Share of a credit limit that blocks calls. Default 100."`
	DefaultOverage    tariff.Overage `json:"default_overage,omitzero" jsonschema:"For packages that name none. Default charge."`
	Brand             brand.Brand    `json:"brand,omitzero"`
	Pix               pix.Receiver   `json:"pix,omitzero" jsonschema:"Its own key, for the statements that it collects."`
	Dunning           tariff.Dunning `json:"dunning,omitzero"`
	Address           postal.Address `json:"address,omitzero" jsonschema:"Its own, for its statements and for the fiscal notes of its invoices."`
	BillingEmail      string         `json:"billing_email,omitzero" jsonschema:"Where its own invoices are sent."`
	StateRegistration string         `json:"state_registration,omitzero" jsonschema:"Its inscrição estadual, if it pays ICMS."`
	LowBalance        money.Cents    `json:"low_balance_cents,omitzero" jsonschema:"A prepaid customer is told when its wallet has less. Default 1000."`
}

// NewReseller returns a reseller with the default settings.
func NewReseller() Reseller {
	return Reseller{Settings: Settings{
		DueDay: 10, AlertPercent: 80, BlockPercent: 100, DefaultOverage: tariff.ChargeOverage, LowBalance: 10_00,
		Dunning: StandardDunning,
	}}
}

// StandardDunning is a reseller's default, and always applies to what the reseller itself owes.
var StandardDunning = tariff.Dunning{Fine: maxFine, Interest: maxInterest, RemindBefore: 3, RemindAfter: 3, NoticeAfter: 7}

// The law's limits for a consumer.
const (
	maxFine     = 2 * money.HundredPercent / 100
	maxInterest = money.HundredPercent / 100
)

func checkDunning(faults *fault.List, at string, d tariff.Dunning) {
	const mostDays = 365
	fault.Between(faults, at+"fine_pct", d.Fine, 0, maxFine)
	fault.Between(faults, at+"interest_pct", d.Interest, 0, maxInterest)
	fault.Between(faults, at+"remind_before_days", d.RemindBefore, 0, 28)
	fault.Between(faults, at+"remind_after_days", d.RemindAfter, 0, mostDays)
	fault.Between(faults, at+"notice_after_days", d.NoticeAfter, 0, mostDays)
	if d.SuspendAfter != 0 {
		fault.Between(faults, at+"suspend_after_days", d.SuspendAfter, tariff.LeastDaysToSuspend, mostDays)
		faults.Check(d.NoticeAfter != 0, at+"notice_after_days", "calls can be blocked only after a formal notice")
	}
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
	r.Settings.Pix.Check(&faults, "settings.pix.")
	checkDunning(&faults, "settings.dunning.", r.Settings.Dunning)
	checkAddress(&faults, "settings.address.", r.Settings.Address)
	faults.Email("settings.billing_email", r.Settings.BillingEmail)
	taxid.CheckStateRegistration(&faults, "settings.state_registration", r.Settings.StateRegistration)
	fault.Between(&faults, "settings.low_balance_cents", r.Settings.LowBalance, 0, money.MaxCents)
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
			Settings: Settings{row.DueDay, row.AlertPercent, row.BlockPercent, row.DefaultOverage, row.Brand, row.Pix, row.Dunning, row.Address, row.BillingEmail, row.StateRegistration, row.LowBalanceCents},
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
	r.Settings.Address.Tidy()
	return store.New(tx).SaveSettings(ctx, store.SaveSettingsParams{
		ResellerID: r.ID, DueDay: r.Settings.DueDay, AlertPercent: r.Settings.AlertPercent,
		BlockPercent: r.Settings.BlockPercent, DefaultOverage: r.Settings.DefaultOverage, Brand: r.Settings.Brand,
		Pix: r.Settings.Pix, Dunning: r.Settings.Dunning, Address: r.Settings.Address, BillingEmail: r.Settings.BillingEmail,
		StateRegistration: r.Settings.StateRegistration, LowBalanceCents: r.Settings.LowBalance,
	})
}
