// Package telco owns what a subscription holds on the switch: account codes, DIDs and channels.
package telco

import (
	"context"
	"strings"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

// The tables. No two subscriptions, of any reseller, hold an account code or a DID on the same day.
const (
	Accounts dated.Table[Account]    = "telco.sip_accounts"
	DIDs     dated.Table[DID]        = "telco.dids"
	Channels dated.Table[Allocation] = "telco.channels"
)

// AccountCode returns a code as it is stored and matched: letter case does not tell two apart.
func AccountCode(text string) string { return strings.ToLower(text) }

// Account says that the calls with an account code are a subscription's.
type Account struct {
	customers.Ref
	Code string `json:"accountcode"`
}

// Check returns the account's faults.
func (a Account) Check() (faults fault.List) {
	faults.RequireText("accountcode", a.Code)
	return faults
}

// DID says that a subscription holds a number.
type DID struct {
	customers.Ref
	Number phone.DID `json:"number"`
}

// Check returns the DID's faults.
func (d DID) Check() (faults fault.List) {
	faults.Require(d.Number != "", "number")
	return faults
}

// Allocation says how many simultaneous calls a subscription pays for.
type Allocation struct {
	customers.Ref
	Quantity int32 `json:"quantity"`
}

// Check returns the allocation's faults.
func (a Allocation) Check() (faults fault.List) {
	fault.Between(&faults, "quantity", a.Quantity, 0, catalog.MaxQuantity)
	return faults
}

// SaveAccounts changes who holds which account codes, and when.
func SaveAccounts(ctx context.Context, db *database.DB, actor identity.Actor, edit dated.Edit[Account]) error {
	return actor.Do(ctx, db, identity.ManageCustomers, nil, func(tx *database.DB) error { return Accounts.Write(ctx, tx, edit) })
}

// SaveDIDs changes who holds which numbers, and when.
func SaveDIDs(ctx context.Context, db *database.DB, actor identity.Actor, edit dated.Edit[DID]) error {
	return actor.Do(ctx, db, identity.ManageCustomers, nil, func(tx *database.DB) error { return DIDs.Write(ctx, tx, edit) })
}

// SaveChannels changes subscriptions' timelines of channels.
func SaveChannels(ctx context.Context, db *database.DB, actor identity.Actor, edit dated.Edit[Allocation]) error {
	return actor.Do(ctx, db, identity.ManageCustomers, nil, func(tx *database.DB) error { return Channels.Write(ctx, tx, edit) })
}
