package billing

import (
	"context"
	"maps"
	"slices"
	"time"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/money"
)

// account is a tariff.Account with what the database has of it, so that only changes are written.
type account struct {
	tariff.Account
	stored     []tariff.Payment // of the first bills, which are those already issued
	numbers    []string         // that those have now
	checkpoint tariff.Checkpoint
	left       tariff.Funds
}

func newAccount(terms *rating.Terms, ref customers.Ref) *account {
	subscription := terms.Subscription(ref)
	return &account{Account: tariff.Account{HasWallet: subscription != nil && subscription.Prepaid}}
}

func (a *account) settle() { a.left, a.checkpoint = a.Settle() }

type accounts map[customers.Ref]*account

// additions is what is about to be added to each account.
type additions map[customers.Ref]addition

type addition struct {
	earliest time.Time
	// onlyCharges tells that all of it is a close's documents, and none of them a credit.
	onlyCharges bool
}

func (all additions) note(ref customers.Ref, at time.Time, isCharge bool) {
	known, found := all[ref]
	if !found || at.Before(known.earliest) {
		known.earliest = at
	}
	known.onlyCharges = isCharge && (known.onlyCharges || !found)
	all[ref] = known
}

// loadAccounts reads accounts from their checkpoints, or from the start where something is to be added before that.
// The terms must have loaded the subscriptions.
func loadAccounts(ctx context.Context, tx *database.DB, terms *rating.Terms, added additions) (accounts, error) {
	refs := slices.SortedFunc(maps.Keys(added), customers.Ref.Compare)
	all := make(accounts, len(refs))
	for _, ref := range refs {
		all[ref] = newAccount(terms, ref)
	}
	resellers, ids := customers.Columns(refs)
	checkpoints, err := store.New(tx).Checkpoints(ctx, resellers, ids)
	if err != nil {
		return nil, err
	}
	for _, row := range checkpoints {
		if ref := (customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.Account}); !added[ref].earliest.Before(row.DatedAt) {
			all[ref].Since = checkpointOf(row)
		}
	}
	since := make([]time.Time, len(refs))
	for i, ref := range refs {
		since[i] = all[ref].Since.At
	}
	receipts, err := store.New(tx).ReceiptsSince(ctx, resellers, ids, since)
	if err != nil {
		return nil, err
	}
	for i := range receipts {
		a := all[customers.Ref{ResellerID: receipts[i].ResellerID, SubscriptionID: receipts[i].Account}]
		a.Receipts = append(a.Receipts, receiptOf(&receipts[i]))
	}
	// An account that no money reaches, as when a reseller collects its statements elsewhere, only piles up
	// open documents. The first of them hold its checkpoint in place, and the others need not be read.
	idle := make([]bool, len(refs))
	for i, ref := range refs {
		a := all[ref]
		idle[i] = added[ref].onlyCharges && len(a.Receipts) == 0 && a.Since.Funds.Total() == 0 && !a.Since.At.IsZero()
	}
	documents, err := store.New(tx).DocumentsSince(ctx, resellers, ids, since, idle)
	for i := range documents {
		a, bill := all[accountOf(&documents[i])], billOf(&documents[i])
		a.Bills, a.stored, a.numbers = append(a.Bills, bill), append(a.stored, bill.Payment), append(a.numbers, documents[i].Number)
	}
	return all, err
}

func checkpointOf(row store.BillingCheckpoint) tariff.Checkpoint {
	return tariff.Checkpoint{At: row.DatedAt, Funds: tariff.Funds{Carrier: row.CarrierCents, Reseller: row.ResellerCents}}
}

func receiptOf(row *store.BillingReceipt) tariff.Receipt {
	var tax money.Cents
	if row.Number != nil {
		tax = row.TaxCents
	}
	return tariff.Receipt{
		At: row.DatedAt, Amount: row.AmountCents + tax, Tax: tax, Holder: row.Holder, For: database.ZeroIfNull(row.Number),
		Granted: Kind(row.Kind) == Adjustment, Taxed: row.Taxed || Kind(row.Kind) == CreditNote,
		Reference: row.Reference, Reverses: database.ZeroIfNull(row.Reverses),
	}
}

// receive adds a receipt that is about to be stored, and returns what it brings to the account.
func (a *account) receive(row store.AddReceiptsParams) money.Cents {
	a.Receipts = append(a.Receipts, receiptOf(&store.BillingReceipt{
		Kind: row.Kind, Number: row.Number, AmountCents: row.AmountCents, Holder: row.Holder, DatedAt: row.DatedAt, Reference: row.Reference, Reverses: row.Reverses, Taxed: row.Taxed, TaxCents: row.TaxCents,
	}))
	return a.Receipts[len(a.Receipts)-1].Amount
}

// openAccounts locks accounts, and reads their terms, their books and their wallets.
func openAccounts(ctx context.Context, tx *database.DB, added additions) (*rating.Terms, accounts, *credit.Ledger, error) {
	refs := slices.Collect(maps.Keys(added))
	if err := customers.Lock(ctx, tx, refs); err != nil {
		return nil, nil, nil, err
	}
	terms, err := rating.LoadTerms(ctx, tx)
	if err != nil {
		return nil, nil, nil, err
	}
	if err := terms.Load(ctx, tx, refs); err != nil {
		return nil, nil, nil, err
	}
	all, err := loadAccounts(ctx, tx, terms, added)
	if err != nil {
		return nil, nil, nil, err
	}
	ledger, err := credit.Open(ctx, tx, refs)
	return terms, all, ledger, err
}

func samePayment(a, b tariff.Payment) bool {
	return a.Paid == b.Paid && a.TaxPaid == b.TaxPaid && a.Crossed == b.Crossed && a.Covered == b.Covered && a.Unfunded == b.Unfunded && a.PaidAt.Equal(b.PaidAt)
}

// save writes what settling has changed: how far issued documents are paid, the overdrafts and the checkpoints.
func (all accounts) save(ctx context.Context, tx *database.DB) error {
	var (
		paid   store.SavePaymentsParams
		points store.SaveCheckpointsParams
	)
	for _, ref := range slices.SortedFunc(maps.Keys(all), customers.Ref.Compare) {
		a := all[ref]
		for i, stored := range a.stored {
			if bill := a.Bills[i]; !samePayment(bill.Payment, stored) {
				paid.Numbers, paid.PaidAt, paid.Paid = append(paid.Numbers, a.numbers[i]), append(paid.PaidAt, bill.PaidAt), append(paid.Paid, int64(bill.Paid))
				paid.Crossed, paid.Covered = append(paid.Crossed, int64(bill.Crossed)), append(paid.Covered, int64(bill.Covered))
				paid.TaxPaid, paid.Unfunded = append(paid.TaxPaid, int64(bill.TaxPaid)), append(paid.Unfunded, int64(bill.Unfunded))
			}
		}
		if a.Since.At.IsZero() || !a.checkpoint.At.Equal(a.Since.At) {
			points.Resellers, points.Accounts = append(points.Resellers, ref.ResellerID), append(points.Accounts, ref.SubscriptionID)
			points.Dates = append(points.Dates, a.checkpoint.At)
			points.Carrier = append(points.Carrier, int64(a.checkpoint.Funds.Carrier))
			points.Reseller = append(points.Reseller, int64(a.checkpoint.Funds.Reseller))
		}
	}
	if err := store.New(tx).SavePayments(ctx, paid); err != nil {
		return err
	}
	if err := all.saveOverdrafts(ctx, tx); err != nil {
		return err
	}
	return store.New(tx).SaveCheckpoints(ctx, points)
}

// CreditLeft returns what a postpaid subscription, or a reseller itself, has paid beyond its documents. It is below zero if money that was refunded has also been taken back.
func CreditLeft(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, name customers.Name) (money.Cents, error) {
	return identity.Read(ctx, db, actor, identity.ReadBilling, func(ctx context.Context, tx *database.DB) (left money.Cents, err error) {
		ref, _, err := customers.Find(ctx, tx, name)
		if err != nil {
			return 0, err
		}
		err = tx.LookUpAsCarrier(ctx, func(tx *database.DB) error {
			all, err := loadAccounts(ctx, tx, &rating.Terms{}, additions{ref: {earliest: now}}) // terms only say who has a wallet
			if err == nil {
				all[ref].settle()
				left = all[ref].left.Total() - all[ref].Overdrawn.Total()
			}
			return err
		})
		return left, err
	})
}
