package billing

import (
	"context"
	"crypto/rand"
	"regexp"
	"slices"
	"time"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Kind is a kind of receipt.
type Kind string

// The kinds. A transfer is made only by a close, and the last two only by their own operations.
const (
	Payment    Kind = "payment"
	Deposit    Kind = "deposit"
	Adjustment Kind = "adjustment"
	Refund     Kind = "refund"
	transfer   Kind = "transfer"
	CreditNote Kind = "credit_note"
	Reversal   Kind = "reversal"
)

// Receipt is money that came in or, below zero, went out. Its reference identifies it within the reseller.
type Receipt struct {
	customers.Ref
	Kind      Kind
	Reference string
	// Amount is all that was paid. Any tax is found in it, and Late is its part that was for paying late. Fee is what a provider kept.
	Amount money.Cents
	Late   tariff.LateFees
	Fee    money.Cents
	PaidAt time.Time
	// Undated tells that PaidAt is only a default, so a repeat need not agree with it.
	Undated bool
	Reason  string
	// ByReseller marks an adjustment that the reseller grants at its own expense.
	ByReseller bool
	// Untaxed marks a deposit that is no new sale, such as a balance from another system.
	Untaxed bool
	// Arrived marks a deposit that a bank or a provider already holds, so that no amount is too small.
	Arrived bool

	// Ours marks a reference that tronco made.
	Ours bool

	// document is what a payment or a credit note pays, and reversed what a reversal takes back.
	document *store.BillingDocument
	reversed *store.BillingReceipt
	// tax is given only with those two kinds, which work it out themselves.
	tax money.Cents
}

// One of these that a user had taken would stop the close, the credit note or the payment that needs it.
var ourReference = regexp.MustCompile(`^(tronco:|bank:|provider:|` + creditNoteSeries + `-)`)

// Check returns the faults that a receipt has by itself.
func (r Receipt) Check() (faults fault.List) {
	if r.reversed == nil && (r.Kind != CreditNote || r.document == nil) {
		fault.OneOf(&faults, "kind", r.Kind, Payment, Deposit, Adjustment, Refund)
	}
	faults.RequireText("reference", r.Reference)
	faults.Check(r.Ours || !ourReference.MatchString(r.Reference), "reference", "cannot start with %s", ourReference.FindString(r.Reference))
	faults.Text("reason", r.Reason)
	fault.Between(&faults, "amount_cents", r.Amount, -money.MaxCents, money.MaxCents)
	faults.Check(r.Amount != 0, "amount_cents", "must not be zero")
	faults.Check(r.Amount >= 0 || r.byHand() && !r.ByReseller || r.reversed != nil, "amount_cents", "must be above zero")
	faults.Check(r.Amount <= 0 || r.Kind != Refund, "amount_cents", "must be below zero in a refund")
	faults.Require(r.Reason != "" || r.need() == identity.RecordMoney, "reason")
	if r.reversed == nil {
		fault.Between(&faults, "fine_cents", r.Late.Fine, 0, max(0, r.Amount))
		fault.Between(&faults, "interest_cents", r.Late.Interest, 0, max(0, r.Amount-r.Late.Fine))
		fault.Between(&faults, "fee_cents", r.Fee, 0, money.MaxCents)
	}
	faults.Require(r.document != nil || r.Kind != Payment, "invoice")
	return faults
}

// CheckFor returns the faults of a new receipt for a subscription, which is nil for a reseller's own account.
func (r Receipt) CheckFor(subscription *tariff.Subscription) (faults fault.List) {
	switch {
	case r.Kind != Deposit && r.Kind != Adjustment:
	case subscription == nil || !subscription.Prepaid:
		faults.Add("", "only a prepaid subscription has a wallet to take this %s", r.Kind)
	case r.Kind == Deposit && !r.Arrived:
		least := subscription.LeastDeposit(calendar.DayOf(r.PaidAt))
		faults.Check(r.Amount >= least, "amount_cents", "a deposit must be at least the plan's commitment of %d cents", least)
	}
	return faults
}

func (r Receipt) byHand() bool { return r.Kind == Adjustment || r.Kind == Refund }

func (r Receipt) need() identity.Permission {
	if r.Kind != Payment && r.Kind != Deposit {
		return identity.AdjustMoney
	}
	return identity.RecordMoney
}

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
		need = receipt.need()
		if err := actor.Require(need); err != nil {
			return nil, err
		}
	}
	record := func(tx *database.DB) error {
		r := recorder{now: now, actor: actor}
		if err := r.open(ctx, tx, receipts); err != nil {
			return err
		}
		outcomes = make([]Outcome, len(receipts))
		for i, receipt := range receipts {
			outcomes[i] = r.record(receipt)
		}
		r.settle()
		if _, err := store.New(tx).AddReceipts(ctx, r.rows); err != nil {
			return err
		}
		if err := r.accounts.save(ctx, tx); err != nil {
			return err
		}
		return r.ledger.Flush(ctx)
	}
	err = actor.Do(ctx, db, need, nil, func(tx *database.DB) error {
		if !actor.IsCarrier() && slices.ContainsFunc(receipts, func(r Receipt) bool { return r.ResellerID != actor.ResellerID }) {
			return fault.Forbidden.New("a reseller records money only for its own customers")
		}
		return tx.AsCarrier(ctx, record)
	})
	return outcomes, err
}

// RecordFor is Record for one receipt of the account with a name. It returns a refusal as an error.
// A receipt with no time is of now, one with no reference gets a new one, and a refund's amount may have either sign.
func RecordFor(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, name customers.Name, receipt *Receipt) (repeated bool, err error) {
	if receipt.Kind == Refund {
		receipt.Amount = -max(receipt.Amount, -receipt.Amount)
	}
	if receipt.Reference == "" && receipt.byHand() {
		receipt.Reference = string(receipt.Kind) + "-" + rand.Text()[:10]
	}
	if receipt.Undated = receipt.PaidAt.IsZero(); receipt.Undated {
		receipt.PaidAt = now
	}
	err = actor.Do(ctx, db, receipt.need(), nil, func(tx *database.DB) error {
		if receipt.Ref, _, err = customers.Find(ctx, tx, name); err != nil {
			return err
		}
		repeated, err = recordOne(ctx, tx, actor, now, *receipt)
		return err
	})
	return repeated, err
}

func recordOne(ctx context.Context, tx *database.DB, actor identity.Actor, now time.Time, receipt Receipt) (repeated bool, err error) {
	outcomes, err := Record(ctx, tx, actor, now, []Receipt{receipt})
	if err != nil {
		return false, err
	}
	return outcomes[0].Repeated, outcomes[0].Refused.Err()
}
