// Package verify recomputes the books from the stored calls, terms and receipts, and names each difference.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/value/money"
)

// MaxListed is how many differences a Result names. The rest are only counted.
const MaxListed = 10_000

// Result is what was checked and what was found.
type Result struct {
	Calls     int64 `json:"calls"`
	Wallets   int   `json:"wallets"`
	Documents int   `json:"documents"`
	Payouts   int   `json:"payouts"`
	// Awaiting counts closed months of subscriptions that have changed since. The next close adjusts them.
	Awaiting    int          `json:"awaiting_adjustment"`
	Found       int          `json:"found"`
	Differences []Difference `json:"differences"`
}

// Difference is one thing that is not as it should be, and whose account it is in.
type Difference struct {
	customers.Name
	Message string `json:"message"`
}

// Verify checks the whole database as of one moment. Imports may go on meanwhile.
func Verify(ctx context.Context, db *database.DB, actor identity.Actor) (*Result, error) {
	return identity.Read(ctx, db, actor, identity.CloseMonths, verify)
}

func verify(ctx context.Context, tx *database.DB) (*Result, error) {
	directory, err := customers.LoadDirectory(ctx, tx)
	if err != nil {
		return nil, err
	}
	result := &Result{Differences: []Difference{}}
	report := func(ref customers.Ref, message string) {
		if result.Found++; result.Found <= MaxListed {
			result.Differences = append(result.Differences, Difference{directory.Payer(ref).Name, message})
		}
	}
	terms, err := rating.LoadTerms(ctx, tx)
	if err != nil {
		return nil, err
	}
	months, err := rating.Check(ctx, tx, terms, report)
	if err != nil {
		return nil, err
	}
	billed, err := billing.Check(ctx, tx, terms, months, report)
	if err != nil {
		return nil, err
	}
	wallets, err := credit.Check(ctx, tx, report)
	if err != nil {
		return nil, err
	}
	checkDebits(terms, months, wallets, report)
	for ref, books := range wallets {
		// A close leaves the unused money less the unbilled calls. Money put in since then is on top of that.
		if right := max(0, billed.Funds[ref].Micros()-books.PutIn-books.Unbilled); terms.Subscription(ref).Prepaid && right != books.AtClose {
			report(ref, fmt.Sprintf("the ledger has R$ %s at the last close and R$ %s put in since, but receipts and documents give R$ %s at that close",
				books.AtClose.Reais(), books.PutIn.Reais(), right.Reais()))
		}
	}

	result.Calls, result.Wallets = months.Calls, len(wallets)
	result.Documents, result.Payouts, result.Awaiting = billed.Documents, billed.Payouts, billed.Awaiting
	slices.SortFunc(result.Differences, func(a, b Difference) int { return cmp.Or(a.Compare(b.Name), cmp.Compare(a.Message, b.Message)) })
	return result, nil
}

// checkDebits compares, month by month, what each ledger was debited with what the calls sell for.
func checkDebits(terms *rating.Terms, months *rating.Recomputed, wallets map[customers.Ref]*credit.Books, report func(customers.Ref, string)) {
	debited := map[rating.SubscriptionMonth]money.Micros{}
	for month := range months.Sell {
		if terms.Subscription(month.Ref).Prepaid {
			debited[month] = 0
		}
	}
	for ref, books := range wallets {
		for month, amount := range books.Debited {
			debited[rating.SubscriptionMonth{Ref: ref, Month: month}] = amount
		}
	}
	for month, amount := range debited {
		if sell := months.Sell[month]; amount != sell {
			report(month.Ref, fmt.Sprintf("the ledger debited R$ %s for the calls of %s, but they sell for R$ %s", amount.Reais(), month.Month, sell.Reais()))
		}
	}
}
