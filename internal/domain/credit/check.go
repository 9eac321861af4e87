package credit

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"tronco/internal/domain/credit/store"
	"tronco/internal/domain/customers"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Books is what a wallet's ledger adds up to, for other domains to check against their own facts.
type Books struct {
	// Debited is the sell amount of the calls, paid or unrecovered, by month.
	Debited map[calendar.Month]money.Micros
	// AtClose is the balance that the last close left, and Unbilled the calls of later months debited before it.
	AtClose  money.Micros
	Unbilled money.Micros
	// PutIn is the money that came in or went out since that close.
	PutIn money.Micros

	balance money.Micros
	entries int64
}

// Check reads every ledger. It reports each wallet whose entries do not follow one another or add up to its balance.
func Check(ctx context.Context, tx *database.DB, report func(customers.Ref, string)) (map[customers.Ref]*Books, error) {
	wallets, err := store.New(tx).WalletsToCheck(ctx)
	if err != nil {
		return nil, err
	}
	all := map[customers.Ref]*Books{}
	booksOf := func(ref customers.Ref) *Books {
		if all[ref] == nil {
			all[ref] = &Books{Debited: map[calendar.Month]money.Micros{}}
		}
		return all[ref]
	}

	var (
		ref   customers.Ref
		entry Entry
	)
	rows, _ := tx.Query(ctx, `SELECT reseller_id, subscription_id, position, kind, reference, call_started_at,
		amount_micros, unrecovered_micros, balance_after_micros FROM billing.credit_ledger ORDER BY 1, 2, 3`)
	_, err = pgx.ForEachRow(rows, []any{
		&ref.ResellerID, &ref.SubscriptionID, &entry.Position, &entry.Kind, &entry.Reference, &entry.CallStartedAt,
		&entry.Amount, &entry.Unrecovered, &entry.BalanceAfter,
	}, func() error {
		books := booksOf(ref)
		if entry.Position != books.entries+1 || entry.BalanceAfter != books.balance+entry.Amount {
			report(ref, fmt.Sprintf("ledger entry %d does not follow from the one before it", entry.Position))
		}
		books.balance, books.entries = entry.BalanceAfter, entry.Position
		return books.count(entry)
	})

	for _, wallet := range wallets {
		ref := customers.Ref{ResellerID: wallet.ResellerID, SubscriptionID: wallet.SubscriptionID}
		if books := booksOf(ref); books.balance != wallet.BalanceMicros || books.entries != wallet.Entries {
			report(ref, fmt.Sprintf("the wallet holds R$ %s after %d entries, but its ledger gives R$ %s after %d",
				wallet.BalanceMicros.Reais(), wallet.Entries, books.balance.Reais(), books.entries))
		}
	}
	return all, err
}

func (b *Books) count(entry Entry) error {
	switch entry.Kind {
	case CallDebit, Reversal:
		b.Debited[calendar.DayOf(*entry.CallStartedAt).Month()] += entry.Unrecovered - entry.Amount
	case Close:
		closed, err := calendar.ParseMonth(entry.Reference)
		b.AtClose, b.Unbilled, b.PutIn = entry.BalanceAfter, 0, 0
		for month, debited := range b.Debited {
			if month > closed {
				b.Unbilled += debited
			}
		}
		return err
	default:
		b.PutIn += entry.Amount - entry.Unrecovered
	}
	return nil
}
