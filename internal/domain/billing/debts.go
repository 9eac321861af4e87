package billing

import (
	"context"
	"slices"
	"time"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Debt is what an account still owed when it moved from another system. It can be paid like
// an invoice, but it has no cost and no margin. Its reference identifies it within the account.
type Debt struct {
	customers.Ref `json:"-"`
	Reference     string         `json:"reference" jsonschema:"Its name in the other system, such as an invoice number."`
	Amount        money.Cents    `json:"amount_cents"`
	Month         calendar.Month `json:"month,omitzero" jsonschema:"The month that it was for. By default, the one before billing starts."`
}

// Check returns the debt's faults.
func (d Debt) Check() (faults fault.List) {
	faults.RequireText("reference", d.Reference)
	fault.Between(&faults, "amount_cents", d.Amount, 1, money.MaxCents)
	faults.Require(d.Month != 0, "month")
	return faults
}

// Debts returns the opening debts that the transaction may see.
func Debts(ctx context.Context, tx *database.DB) ([]Debt, error) {
	rows, err := store.New(tx).OpeningDebts(ctx)
	debts := make([]Debt, len(rows))
	for i := range rows {
		debts[i] = Debt{Ref: accountOf(&rows[i]), Reference: rows[i].Reference, Amount: rows[i].ChargedCents, Month: rows[i].Month}
	}
	return debts, err
}

// AddDebts stores opening debts, and returns the number that each gets.
func AddDebts(ctx context.Context, db *database.DB, actor identity.Actor, debts []Debt) (numbers []string, err error) {
	var faults fault.List
	for _, debt := range debts {
		faults = append(faults, debt.Check()...)
	}
	faults.Check(actor.IsCarrier(), "", "only the carrier records opening debts")
	err = actor.Do(ctx, db, identity.AdjustMoney, faults, func(tx *database.DB) error {
		if err := tx.ShareBooks(ctx); err != nil {
			return err
		}
		closed, err := rating.LastClosed(ctx, tx)
		if err != nil {
			return err
		}
		drafts, added := make([]*draft, len(debts)), additions{}
		for i, debt := range debts {
			// It takes its place after the closed months, whose documents have already used the wallet's money.
			drafts[i] = newDraft(debt.Ref, OpeningDebt, debt.Month, debt.Amount)
			drafts[i].At = slices.MaxFunc([]time.Time{debt.Month.End(), endOfClosed(closed)}, time.Time.Compare)
			drafts[i].reference, drafts[i].Unissued = debt.Reference, false
			added.note(debt.Ref, drafts[i].At, false)
		}
		if err := storeDebts(ctx, tx, drafts, added); err != nil {
			return err
		}
		for _, d := range drafts {
			numbers = append(numbers, d.Number)
		}
		return nil
	})
	return numbers, err
}

func storeDebts(ctx context.Context, tx *database.DB, drafts []*draft, added additions) error {
	terms, all, ledger, err := openAccounts(ctx, tx, added)
	if err != nil {
		return err
	}
	if err := number(ctx, tx, drafts); err != nil {
		return err
	}
	for _, d := range drafts {
		if d.SubscriptionID != 0 {
			d.Payee = terms.Reseller(d.ResellerID).ModeOn(d.month.First()).Collector()
		}
		a := all[d.Ref]
		a.settle()
		before := a.left.Total()
		a.Bills = append(a.Bills, &d.Bill)
		if a.settle(); a.HasWallet && a.left.Total() != before {
			ledger.Post(d.Ref, credit.Adjustment, a.left.Total()-before, d.Number)
		}
	}
	directory, err := customers.LoadDirectory(ctx, tx)
	if err != nil {
		return err
	}
	if err := storeDrafts(ctx, tx, directory, drafts); err != nil {
		return err
	}
	if err := all.save(ctx, tx); err != nil {
		return err
	}
	return ledger.Flush(ctx)
}
