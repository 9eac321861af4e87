package credit

import (
	"slices"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
	"tronco/internal/value/money"
)

// Wallet is a prepaid subscription's balance.
type Wallet struct {
	customers.Owner
	customers.OfCustomer
	Balance money.Micros `json:"balance_cents" sql:"t.balance_micros"`
	// Ledger has the latest entries, oldest first. Only Statement fills it.
	Ledger []Entry `json:"ledger,omitzero" hidden:"true"`
}

// Wallets lists wallets.
var Wallets = identity.List[Wallet]{Need: identity.ReadBilling, List: listing.List[Wallet]{
	From: "billing.credit_wallets t" + customers.JoinOwner, Where: "s.payment IS DISTINCT FROM 'postpaid'", Key: []string{"t.reseller_id", "t.subscription_id"},
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{
		{Name: "below_cents", Doc: "Only balances below this.", Where: "t.balance_micros / 10000 < ?", Parse: listing.Number},
	}),
}}

// Entry is one movement of a wallet.
type Entry struct {
	customers.Owner
	Position      int64        `json:"position" sql:"t.position"`
	CreatedAt     time.Time    `json:"created_at" sql:"t.created_at"`
	Kind          Kind         `json:"kind" sql:"t.kind" enum:"call,reversal,close,deposit,credit,adjustment,refund,taken_back"`
	Reference     string       `json:"reference,omitzero" sql:"t.reference"`
	CallStartedAt *time.Time   `json:"call_started_at,omitzero" sql:"t.call_started_at"`
	Amount        money.Micros `json:"amount_cents" sql:"t.amount_micros"`
	Unrecovered   money.Micros `json:"unrecovered_cents" sql:"t.unrecovered_micros"`
	BalanceAfter  money.Micros `json:"balance_after_cents" sql:"t.balance_after_micros"`
}

// Entries lists ledgers, a wallet at a time and newest first.
var Entries = identity.List[Entry]{Need: identity.ReadBilling, Narrow: customers.OwnSubscriptions, List: listing.List[Entry]{
	From: "billing.credit_ledger t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.subscription_id", "t.position"}, NewestFirst: true,
	Filters: slices.Concat(customers.OwnerFilters, listing.During("t.created_at", ""), []listing.Filter{
		listing.OneOf("kind", "t.kind", string(CallDebit), string(Reversal), string(Close), string(Deposit), string(Credit), string(Adjustment), string(Refund), string(TakenBack)),
	}),
}}
