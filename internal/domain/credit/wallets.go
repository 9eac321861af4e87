package credit

import (
	"context"
	"errors"
	"slices"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/fault"
)

// Statement returns one wallet with its latest entries.
func Statement(ctx context.Context, db *database.DB, actor identity.Actor, name customers.Name, most int) (Wallet, error) {
	return identity.Read(ctx, db, actor, identity.ReadBilling, func(ctx context.Context, tx *database.DB) (Wallet, error) {
		_, name, err := customers.Find(ctx, tx, name)
		if err != nil {
			return Wallet{}, err
		}
		filters := map[string]string{"reseller": name.Reseller, "subscription": name.Subscription}
		wallet, err := Wallets.One(ctx, tx, actor, "wallet", filters)
		if errors.Is(err, fault.NotFound) || name.Subscription == "" {
			return wallet, fault.NotFound.New("%s is not a prepaid subscription, so it has no wallet", name)
		}
		if err != nil {
			return wallet, err
		}
		page, err := Entries.Page(ctx, tx, actor, listing.Request{Filters: filters, Limit: max(0, most)})
		wallet.Ledger = page.Items
		slices.Reverse(wallet.Ledger)
		return wallet, err
	})
}
