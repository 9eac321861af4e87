package billing

import (
	"context"
	"fmt"
	"time"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Kind is a kind of receipt.
type Kind string

// The kinds. A transfer is made only by a close.
const (
	Payment    Kind = "payment"
	Deposit    Kind = "deposit"
	Adjustment Kind = "adjustment"
	Refund     Kind = "refund"
	transfer   Kind = "transfer"
)

var ledgerKinds = map[Kind]credit.Kind{Payment: credit.Credit, Deposit: credit.Deposit, Adjustment: credit.Adjustment, Refund: credit.Refund}

// Receipt is money that came in or, below zero, went out. Its reference identifies it within the reseller.
type Receipt struct {
	customers.Ref
	Kind      Kind
	Reference string
	Amount    money.Cents
	PaidAt    time.Time
	// Undated tells that PaidAt is only a default, so a repeat need not agree with it.
	Undated bool
	Reason  string
	// ByReseller marks an adjustment that the reseller grants at its own expense.
	ByReseller bool

	// document is what a payment pays. Only RecordPayments sets it.
	document *store.BillingDocument
}

// Check returns the faults that a receipt has by itself.
func (r Receipt) Check() (faults fault.List) {
	fault.OneOf(&faults, "kind", r.Kind, Payment, Deposit, Adjustment, Refund)
	faults.RequireText("reference", r.Reference)
	faults.Text("reason", r.Reason)
	fault.Between(&faults, "amount_cents", r.Amount, -money.MaxCents, money.MaxCents)
	faults.Check(r.Amount != 0, "amount_cents", "must not be zero")
	faults.Check(r.Amount >= 0 || r.byHand() && !r.ByReseller, "amount_cents", "must be above zero")
	faults.Check(r.Amount <= 0 || r.Kind != Refund, "amount_cents", "must be below zero in a refund")
	faults.Require(r.Reason != "" || !r.byHand(), "reason")
	faults.Require(r.document != nil || r.Kind != Payment, "invoice")
	return faults
}

// CheckFor returns the faults of a new receipt for a subscription, which is nil for a reseller's own account.
func (r Receipt) CheckFor(subscription *tariff.Subscription) (faults fault.List) {
	switch {
	case r.Kind != Deposit && r.Kind != Adjustment:
	case subscription == nil || !subscription.Prepaid:
		faults.Add("", "only a prepaid subscription has a wallet to take this %s", r.Kind)
	case r.Kind == Deposit:
		least := subscription.LeastDeposit(calendar.DayOf(r.PaidAt))
		faults.Check(r.Amount >= least, "amount_cents", "a deposit must be at least the plan's commitment of %d cents", least)
	}
	return faults
}

func (r Receipt) byHand() bool { return r.Kind == Adjustment || r.Kind == Refund }

// Outcome is what became of one receipt. With neither field set, it was recorded.
type Outcome struct {
	// Repeated means that the same receipt was already there.
	Repeated bool
	Refused  fault.List
}

// Record stores receipts and lets them pay what is open. One that is refused does not stop the others.
func Record(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, receipts []Receipt) (outcomes []Outcome, err error) {
	need := identity.RecordMoney
	for _, receipt := range receipts {
		if receipt.byHand() {
			need = identity.AdjustMoney
		}
	}
	err = actor.Do(ctx, db, need, nil, func(tx *database.DB) error {
		r := recorder{now: now}
		if err := r.open(ctx, tx, receipts); err != nil {
			return err
		}
		outcomes = make([]Outcome, len(receipts))
		for i, receipt := range receipts {
			outcomes[i] = r.record(receipt)
		}
		for _, a := range r.accounts {
			a.settle()
		}
		if _, err := store.New(tx).AddReceipts(ctx, r.rows); err != nil {
			return err
		}
		if err := r.accounts.save(ctx, tx); err != nil {
			return err
		}
		return r.ledger.Flush(ctx)
	})
	return outcomes, err
}

// RecordFor is Record for one receipt of the account with a name. It returns a refusal as an error.
func RecordFor(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, name customers.Name, receipt Receipt) (repeated bool, err error) {
	directory, err := identity.Read(ctx, db, actor, identity.ReadBilling, customers.LoadDirectory)
	if err != nil {
		return false, err
	}
	if receipt.Ref, err = directory.Find(name); err != nil {
		return false, err
	}
	outcomes, err := Record(ctx, db, actor, now, []Receipt{receipt})
	if err != nil {
		return false, err
	}
	return outcomes[0].Repeated, outcomes[0].Refused.Err()
}

type reference struct {
	resellerID int32
	text       string
}

type recorder struct {
	now      time.Time
	closed   calendar.Month
	terms    *rating.Terms
	accounts accounts
	ledger   *credit.Ledger
	known    map[reference]store.AddReceiptsParams
	rows     []store.AddReceiptsParams
}

func (r *recorder) open(ctx context.Context, tx *database.DB, receipts []Receipt) (err error) {
	if err := tx.ShareBooks(ctx); err != nil {
		return err
	}
	if r.closed, err = rating.LastClosed(ctx, tx); err != nil {
		return err
	}
	refs, references, additions := make([]customers.Ref, len(receipts)), make([]string, len(receipts)), earliest{}
	for i, receipt := range receipts {
		refs[i], references[i] = receipt.Ref, receipt.Reference
		additions.note(receipt.Ref, r.dateOf(receipt))
	}
	if r.terms, r.accounts, r.ledger, err = openAccounts(ctx, tx, additions); err != nil {
		return err
	}
	resellers, _ := customers.Columns(refs)
	stored, err := store.New(tx).ReceiptsByReference(ctx, resellers, references)
	r.known = map[reference]store.AddReceiptsParams{}
	for _, row := range stored {
		r.known[reference{row.ResellerID, row.Reference}] = store.AddReceiptsParams{
			SubscriptionID: row.SubscriptionID, Kind: row.Kind, Number: row.Number, AmountCents: row.AmountCents, PaidAt: row.PaidAt,
		}
	}
	return err
}

// dateOf returns a receipt's place in its account.
func (r *recorder) dateOf(receipt Receipt) time.Time {
	paidAt := receipt.PaidAt.Truncate(time.Microsecond)
	switch {
	case receipt.Amount < 0:
		// Money that has gone out must not pay a month that has ended but is still to be closed.
		return endOfClosed(r.closed)
	case receipt.document != nil && paidAt.Before(receipt.document.DatedAt):
		return receipt.document.DatedAt
	}
	return paidAt
}

func endOfClosed(last calendar.Month) time.Time {
	if last == 0 {
		return time.Unix(0, 0)
	}
	return last.End()
}

func (r *recorder) record(receipt Receipt) Outcome {
	if faults := receipt.Check(); faults != nil {
		return Outcome{Refused: faults}
	}
	row := r.rowOf(receipt)
	key := reference{receipt.ResellerID, receipt.Reference}
	if known, found := r.known[key]; found {
		return repeatOf(known, row, receipt.Undated)
	}
	if faults := r.refusals(receipt); faults != nil {
		return Outcome{Refused: faults}
	}
	r.known[key], r.rows = row, append(r.rows, row)
	a := r.accounts[receipt.Ref]
	a.move(r.ledger, receipt.Ref, ledgerKinds[receipt.Kind], receipt.Reference, func() { a.receive(row) })
	return Outcome{}
}

func (r *recorder) rowOf(receipt Receipt) store.AddReceiptsParams {
	row := store.AddReceiptsParams{
		ResellerID: receipt.ResellerID, SubscriptionID: database.NullIfZero(receipt.SubscriptionID), Reference: receipt.Reference,
		Kind: string(receipt.Kind), AmountCents: receipt.Amount, Reason: receipt.Reason,
		PaidAt: receipt.PaidAt.Truncate(time.Microsecond), DatedAt: r.dateOf(receipt),
	}
	mode := r.terms.Reseller(receipt.ResellerID).ModeOn(calendar.DayOf(row.PaidAt))
	switch {
	case receipt.document != nil:
		row.Number, row.Holder = &receipt.document.Number, receipt.document.Payee
	case receipt.SubscriptionID == 0, receipt.Kind == Adjustment && !receipt.ByReseller:
		row.Holder = tariff.CarrierParty
	default:
		row.Holder, row.FromPayout = mode.Collector(), receipt.ByReseller && mode == tariff.CarrierInvoices
	}
	return row
}

func repeatOf(known, row store.AddReceiptsParams, anyTime bool) Outcome {
	if known.Kind == row.Kind && known.AmountCents == row.AmountCents && (anyTime || known.PaidAt.Equal(row.PaidAt)) &&
		database.ZeroIfNull(known.SubscriptionID) == database.ZeroIfNull(row.SubscriptionID) &&
		database.ZeroIfNull(known.Number) == database.ZeroIfNull(row.Number) {
		return Outcome{Repeated: true}
	}
	details := fmt.Sprintf("%s of %d cents paid at %s", known.Kind, known.AmountCents, known.PaidAt.UTC().Format(time.RFC3339))
	if known.Number != nil {
		details += " for " + *known.Number
	}
	var faults fault.List
	faults.Add("reference", "%s is already recorded with other details: %s", row.Reference, details)
	return Outcome{Refused: faults}
}

func (r *recorder) refusals(receipt Receipt) (faults fault.List) {
	a, paidAt := r.accounts[receipt.Ref], receipt.PaidAt
	faults.Check(paidAt.Year() >= 1990 && paidAt.Before(r.now.AddDate(1, 0, 0)), "paid_at", "is before 1990 or over a year from now")
	faults = append(faults, receipt.CheckFor(r.terms.Subscription(receipt.Ref))...)
	if receipt.Amount < 0 && faults == nil {
		a.settle()
		available := a.left.Total()
		if a.HasWallet {
			available = min(available, money.Cents(r.ledger.Balance(receipt.Ref)/money.Scale))
		}
		faults.Check(-receipt.Amount <= available, "amount_cents", "only %d cents are there to take out", available)
	}
	return faults
}
