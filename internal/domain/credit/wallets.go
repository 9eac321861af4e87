package credit

import (
	"context"
	"slices"
	"time"

	"tronco/internal/domain/credit/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Wallet is a prepaid subscription's balance.
type Wallet struct {
	customers.Name
	Balance money.Micros `json:"balance_cents"`
	// Ledger has the latest entries, oldest first. Only Statement fills it.
	Ledger []Entry `json:"ledger,omitzero"`

	ref customers.Ref
}

// Entry is one movement of a wallet.
type Entry struct {
	Position      int64        `json:"position"`
	CreatedAt     time.Time    `json:"created_at"`
	Kind          Kind         `json:"kind"`
	Reference     string       `json:"reference,omitzero"`
	CallStartedAt time.Time    `json:"call_started_at,omitzero"`
	Amount        money.Micros `json:"amount_cents"`
	Unrecovered   money.Micros `json:"unrecovered_cents"`
	BalanceAfter  money.Micros `json:"balance_after_cents"`
}

// Wallets returns every wallet that the actor may see, by name.
func Wallets(ctx context.Context, db *database.DB, actor identity.Actor) ([]Wallet, error) {
	return identity.Read(ctx, db, actor, identity.ReadBilling, func(ctx context.Context, tx *database.DB) ([]Wallet, error) {
		directory, err := customers.LoadDirectory(ctx, tx)
		if err != nil {
			return nil, err
		}
		return wallets(ctx, tx, directory)
	})
}

func wallets(ctx context.Context, tx *database.DB, directory *customers.Directory) ([]Wallet, error) {
	rows, err := store.New(tx).Balances(ctx)
	list := make([]Wallet, len(rows))
	for i, row := range rows {
		ref := customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID}
		list[i] = Wallet{Name: directory.Payer(ref).Name, Balance: row.BalanceMicros, ref: ref}
	}
	slices.SortFunc(list, func(a, b Wallet) int { return a.Compare(b.Name) })
	return list, err
}

// Statement returns one wallet with its latest entries.
func Statement(ctx context.Context, db *database.DB, actor identity.Actor, name customers.Name, most int32) (Wallet, error) {
	return identity.Read(ctx, db, actor, identity.ReadBilling, func(ctx context.Context, tx *database.DB) (Wallet, error) {
		directory, err := customers.LoadDirectory(ctx, tx)
		if err != nil {
			return Wallet{}, err
		}
		ref, err := directory.Find(name)
		if err != nil {
			return Wallet{}, err
		}
		list, err := wallets(ctx, tx, directory)
		if err != nil {
			return Wallet{}, err
		}
		at := slices.IndexFunc(list, func(wallet Wallet) bool { return wallet.ref == ref })
		if at < 0 {
			return Wallet{}, fault.New("", "%s is not a prepaid subscription, so it has no wallet", name)
		}
		wallet := list[at]
		rows, err := store.New(tx).LastEntries(ctx, ref.ResellerID, ref.SubscriptionID, max(0, most))
		for _, row := range slices.Backward(rows) {
			wallet.Ledger = append(wallet.Ledger, Entry{
				Position: row.Position, CreatedAt: row.CreatedAt.UTC(), Kind: Kind(row.Kind), Reference: row.Reference,
				CallStartedAt: database.ZeroIfNull(row.CallStartedAt).UTC(),
				Amount:        row.AmountMicros, Unrecovered: row.UnrecoveredMicros, BalanceAfter: row.BalanceAfterMicros,
			})
		}
		return wallet, err
	})
}
