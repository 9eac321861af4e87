package apply

import (
	"fmt"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/table"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/phone"
)

// File is the setup file. These types are its one definition: the reader and the JSON Schema both follow
// their tags, and a key is required unless it is marked omitzero.
type File struct {
	Place         `json:"-"`
	Schema        string         `json:"$schema,omitzero" jsonschema:"For editors. It is ignored."`
	Carrier       *Carrier       `json:"carrier,omitzero"`
	Sources       []Source       `json:"sources,omitzero"`
	PriceVersions []PriceVersion `json:"price_versions,omitzero"`
	Taxes         []Tax          `json:"taxes,omitzero" jsonschema:"Each row lasts until the next. No fiscal note is issued for a day before the first."`
	Cadences      []Cadence      `json:"cadences,omitzero" jsonschema:"Each row lasts until the next. Before the first, the cadence is 30/6."`
	Prefixes      []Prefix       `json:"prefixes,omitzero" jsonschema:"Destinations that override the shape of a number. The longest prefix wins."`
	Resellers     []Reseller     `json:"resellers,omitzero"`
}

// Carrier is the company that runs the installation.
type Carrier struct {
	Place `json:"-"`
	tenancy.Carrier
}

// Source is a switch.
type Source struct {
	Place `json:"-"`
	rating.Source
}

// PriceVersion is the carrier's prices from a day on.
type PriceVersion struct {
	Place         `json:"-"`
	EffectiveFrom calendar.Day   `json:"effective_from"`
	Tiers         []pricing.Tier `json:"tiers"`
}

// Step is the start of a row that lasts until the next one.
type Step struct {
	Place  `json:"-"`
	From   calendar.Day `json:"from"`
	Remove bool         `json:"remove,omitzero" jsonschema:"Takes away the stored row that starts on this day."`
}

// Span is the period of a row that has an end of its own.
type Span struct {
	Step
	Until calendar.Day `json:"until,omitzero" jsonschema:"The first day on which the row no longer holds."`
}

// Tax is the tax rates and item classes from a day on.
type Tax struct {
	Step
	tariff.Taxes
}

// Cadence is how talk time is rounded from a day on.
type Cadence struct {
	Step
	tariff.Cadence
}

// Prefix is a row of the prefix table.
type Prefix struct {
	Span
	Prefix      string             `json:"prefix" jsonschema:"+55 with an area code, + with another country's code, or the start of a number with neither."`
	Destination tariff.Destination `json:"destination"`
}

// Reseller is a tenant with all that it has.
type Reseller struct {
	Place `json:"-"`
	tenancy.Reseller
	Contracts    []Contract `json:"contracts,omitzero" jsonschema:"Each lasts until the next."`
	TierTable    *TierTable `json:"tier_table,omitzero"`
	Plans        []Plan     `json:"plans,omitzero"`
	OwnUse       []OwnUse   `json:"own_use,omitzero" jsonschema:"The reseller's own trunks, billed at cost."`
	Customers    []Customer `json:"customers,omitzero"`
	Network      *Network   `json:"network,omitzero" jsonschema:"Its sales organisation."`
	OpeningDebts []Debt     `json:"opening_debts,omitzero" jsonschema:"What the reseller itself owed the carrier."`
}

// Contract is a reseller's agreement with the carrier from a day on.
type Contract struct {
	Step
	PriceVersion calendar.Day `json:"price_version" jsonschema:"The effective_from of a price version."`
	Tier         string       `json:"tier"`
	Commitment   money.Cents  `json:"commitment_cents" jsonschema:"The monthly minimum."`
	Mode         tariff.Mode  `json:"billing_mode"`
}

// TierTable is a reseller's sell prices.
type TierTable struct {
	Place `json:"-"`
	pricing.TierTable
	Overrides []Override `json:"overrides,omitzero"`
}

// Override replaces single sell prices of a tier.
type Override struct {
	Place `json:"-"`
	pricing.Override
}

// Plan is a whole definition: a key that it leaves out is zero.
type Plan struct {
	Place `json:"-"`
	catalog.Plan
}

// Customer is a reseller's customer.
type Customer struct {
	Place `json:"-"`
	customers.Customer
	Addresses     []Address      `json:"addresses,omitzero"`
	Contacts      []Contact      `json:"contacts,omitzero"`
	Subscriptions []Subscription `json:"subscriptions,omitzero"`
}

// Address is a customer's address.
type Address struct {
	Place `json:"-"`
	customers.Address
}

// Contact is a customer's contact.
type Contact struct {
	Place `json:"-"`
	customers.Contact
}

// Trunk is what a customer's subscription and a reseller's own have in common.
type Trunk struct {
	Place        `json:"-"`
	SIPAccounts  []SIPAccount `json:"sip_accounts,omitzero"`
	DIDs         []DID        `json:"dids,omitzero"`
	Channels     []Channels   `json:"channels,omitzero" jsonschema:"Each row lasts until the next."`
	OpeningDebts []Debt       `json:"opening_debts,omitzero"`
}

// Subscription is a customer's trunk.
type Subscription struct {
	Trunk
	customers.Subscription
	Plans    []OnPlan  `json:"plans,omitzero" jsonschema:"Each row lasts until the next."`
	Deposits []Deposit `json:"deposits,omitzero"`
}

// OwnUse is a reseller's own trunk.
type OwnUse struct {
	Trunk
	Code  string       `json:"code"`
	From  calendar.Day `json:"from,omitzero"`
	Until calendar.Day `json:"until,omitzero"`
}

// OnPlan puts a subscription on a plan's current version.
type OnPlan struct {
	Step
	Plan string `json:"plan" jsonschema:"The code of one of the reseller's plans."`
}

// SIPAccount gives a subscription an account code.
type SIPAccount struct {
	Span
	Code string `json:"accountcode"`
}

// DID gives a subscription a number.
type DID struct {
	Span
	Number phone.DID `json:"number"`
}

// Channels is a subscription's number of channels from a day on.
type Channels struct {
	Step
	Quantity int32 `json:"quantity"`
}

// Deposit is money paid into a wallet.
type Deposit struct {
	Place     `json:"-"`
	Reference string      `json:"reference"`
	Amount    money.Cents `json:"amount_cents"`
	PaidAt    Instant     `json:"paid_at,omitzero" jsonschema:"By default, the start of the subscription."`
}

// Debt is an opening debt.
type Debt struct {
	Place `json:"-"`
	billing.Debt
}

// Instant is a date, or a date and time, written year first. With no offset it is in São Paulo.
type Instant time.Time

// UnmarshalText reads 2026-10-31 or 2026-10-31T10:00:00-03:00.
func (i *Instant) UnmarshalText(text []byte) error {
	stamp, ok := table.ParseStamp(string(text), false)
	instant, exists := stamp.In(calendar.SaoPaulo, false)
	if !ok || !exists || stamp.YearLast {
		return fmt.Errorf("%q is not a date written year first, such as 2026-10-31 or 2026-10-31T10:00:00-03:00", text)
	}
	*i = Instant(instant)
	return nil
}

// MarshalText writes the instant in UTC.
func (i Instant) MarshalText() ([]byte, error) { return time.Time(i).UTC().MarshalText() }
