package billing

import (
	"context"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Overdraft is money that was paid out by hand and then also taken back, which an account owes on no document.
type Overdraft struct {
	customers.Owner
	customers.OfCustomer
	Payee  tariff.Party `json:"payee" sql:"t.payee" enum:"carrier,reseller"`
	Amount money.Cents  `json:"amount_cents" sql:"t.amount_cents"`
	Since  calendar.Day `json:"since" sql:"t.since"`
}

// Overdrafts lists them, an account at a time.
var Overdrafts = identity.List[Overdraft]{Need: identity.ReadCosts, List: listing.List[Overdraft]{
	From: "billing.overdrafts t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.account", "t.payee"}, Filters: customers.OwnerFilters,
}}

func (all accounts) saveOverdrafts(ctx context.Context, tx *database.DB) error {
	var rows store.SaveOverdraftsParams
	for ref, a := range all {
		rows.Resellers, rows.Accounts = append(rows.Resellers, ref.ResellerID), append(rows.Accounts, ref.SubscriptionID)
		for payee, amount := range map[tariff.Party]money.Cents{tariff.CarrierParty: a.Overdrawn.Carrier, tariff.ResellerParty: a.Overdrawn.Reseller} {
			if amount > 0 {
				rows.OwingResellers, rows.OwingAccounts = append(rows.OwingResellers, ref.ResellerID), append(rows.OwingAccounts, ref.SubscriptionID)
				rows.Payees, rows.Amounts = append(rows.Payees, string(payee)), append(rows.Amounts, int64(amount))
			}
		}
	}
	return store.New(tx).SaveOverdrafts(ctx, rows)
}
