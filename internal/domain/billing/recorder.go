package billing

import (
	"context"
	"fmt"
	"time"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

var ledgerKinds = map[Kind]credit.Kind{Payment: credit.Credit, CreditNote: credit.Credit, Deposit: credit.Deposit, Adjustment: credit.Adjustment, Refund: credit.Refund}

// A payment may be scheduled this far ahead. A later date is a mistyped year or month.
const maxDaysAhead = 60

type reference struct {
	resellerID int32
	text       string
}

type recorder struct {
	now      time.Time
	actor    identity.Actor
	closed   calendar.Month
	terms    *rating.Terms
	accounts accounts
	ledger   *credit.Ledger
	// known has all that was paid as each amount.
	known map[reference]store.AddReceiptsParams
	rows  []store.AddReceiptsParams
	// inLedger is each account's funds as far as its ledger has been told.
	inLedger map[customers.Ref]money.Cents
	paidIn   []Receipt
	// reserved is what calls in progress hold, in the wallets that money is to be taken out of.
	reserved map[customers.Ref]money.Micros
	taxes    calendar.Timeline[tariff.Taxes]
}

func (r *recorder) open(ctx context.Context, tx *database.DB, receipts []Receipt) (err error) {
	if err := tx.ShareBooks(ctx); err != nil {
		return err
	}
	if r.closed, err = rating.LastClosed(ctx, tx); err != nil {
		return err
	}
	refs, references, added := make([]customers.Ref, len(receipts)), make([]string, len(receipts)), additions{}
	for i, receipt := range receipts {
		refs[i], references[i] = receipt.Ref, receipt.Reference
		added.note(receipt.Ref, r.dateOf(receipt), false)
	}
	if r.terms, r.accounts, r.ledger, err = openAccounts(ctx, tx, added); err != nil {
		return err
	}
	// This stops every authorisation until the commit, so it comes after all that may have to wait.
	r.reserved = map[customers.Ref]money.Micros{}
	for _, receipt := range receipts {
		if receipt.Amount < 0 && receipt.byHand() && r.accounts[receipt.Ref].HasWallet {
			if r.reserved[receipt.Ref], err = rating.Reserved(ctx, tx, receipt.Ref, r.now); err != nil {
				return err
			}
		}
	}
	r.inLedger = map[customers.Ref]money.Cents{}
	for ref, a := range r.accounts {
		a.settle()
		r.inLedger[ref] = a.left.Total()
	}
	if r.taxes, err = pricing.LoadTaxes(ctx, tx); err != nil {
		return err
	}
	resellers, _ := customers.Columns(refs)
	stored, err := store.New(tx).ReceiptsByReference(ctx, resellers, references)
	r.known = map[reference]store.AddReceiptsParams{}
	for _, row := range stored {
		r.known[reference{row.ResellerID, row.Reference}] = store.AddReceiptsParams{
			SubscriptionID: row.SubscriptionID, Kind: row.Kind, Number: row.Number, AmountCents: row.AmountCents + row.TaxCents + row.FineCents + row.InterestCents, PaidAt: row.PaidAt,
		}
	}
	return err
}

// dateOf returns a receipt's place in its account.
func (r *recorder) dateOf(receipt Receipt) time.Time {
	paidAt := receipt.PaidAt.Truncate(time.Microsecond)
	switch {
	case receipt.reversed != nil:
		return receipt.reversed.DatedAt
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
	if !r.actor.IsCarrier() {
		receipt.ByReseller = receipt.Kind == Adjustment && receipt.Amount > 0
	}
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
	a := r.accounts[receipt.Ref]
	row.Holder, row.FromPayout = r.holderOf(receipt)
	r.known[key] = row
	r.split(receipt, &row)
	r.rows, receipt.Amount = append(r.rows, row), a.receive(row)
	switch {
	case !a.HasWallet:
	case receipt.reversed != nil:
		if a.settle(); a.left.Total() != r.inLedger[receipt.Ref] {
			r.ledger.Post(receipt.Ref, credit.TakenBack, a.left.Total()-r.inLedger[receipt.Ref], receipt.Reference)
			r.inLedger[receipt.Ref] = a.left.Total()
		}
	case receipt.byHand():
		r.ledger.Post(receipt.Ref, ledgerKinds[receipt.Kind], receipt.Amount, receipt.Reference)
		r.inLedger[receipt.Ref] += receipt.Amount
	default:
		r.paidIn = append(r.paidIn, receipt)
	}
	return Outcome{}
}

// split takes the tax, the fine and the interest out of a row's amount.
func (r *recorder) split(receipt Receipt, row *store.AddReceiptsParams) {
	row.TaxCents, row.FineCents, row.InterestCents, row.FeeCents = receipt.tax, receipt.Late.Fine, receipt.Late.Interest, receipt.Fee
	row.AmountCents -= row.FineCents + row.InterestCents
	a := r.accounts[receipt.Ref]
	taxes, found := r.taxes.On(calendar.DayOf(receipt.PaidAt))
	switch taxesTopUps := found && a.HasWallet && row.Holder == tariff.CarrierParty; {
	case receipt.Kind == Payment:
		tax, over := a.TaxIn(*row.Number, row.AmountCents)
		if row.TaxCents = tax; taxesTopUps {
			row.TaxCents += taxes.InTopUp(over)
		}
	case receipt.Kind == Deposit && taxesTopUps && !receipt.Untaxed:
		row.TaxCents, row.Taxed = taxes.InTopUp(row.AmountCents), true
	}
	if receipt.Kind != CreditNote { // whose tax is waived, on top of its amount
		row.AmountCents -= row.TaxCents
	}
}

// settle lets the receipts pay what is open, and gives each wallet what is over. The first receipts are those that paid.
func (r *recorder) settle() {
	spent := map[customers.Ref]money.Cents{}
	for ref, a := range r.accounts {
		a.settle()
		spent[ref] = r.inLedger[ref] - a.left.Total()
	}
	for _, receipt := range r.paidIn {
		spent[receipt.Ref] += receipt.Amount
	}
	for _, receipt := range r.paidIn {
		paid := min(spent[receipt.Ref], receipt.Amount)
		if spent[receipt.Ref] -= paid; paid < receipt.Amount {
			r.ledger.Post(receipt.Ref, ledgerKinds[receipt.Kind], receipt.Amount-paid, receipt.Reference)
		}
	}
}

func (r *recorder) rowOf(receipt Receipt) store.AddReceiptsParams {
	row := store.AddReceiptsParams{
		ResellerID: receipt.ResellerID, SubscriptionID: database.NullIfZero(receipt.SubscriptionID), Reference: receipt.Reference,
		Kind: string(receipt.Kind), AmountCents: receipt.Amount, Reason: receipt.Reason,
		PaidAt: receipt.PaidAt.Truncate(time.Microsecond), DatedAt: r.dateOf(receipt),
	}
	if receipt.document != nil {
		row.Number = &receipt.document.FirstNumber
	}
	if receipt.reversed != nil {
		row.Number, row.Reverses = receipt.reversed.Number, &receipt.reversed.Reference
	}
	return row
}

// holderOf returns whose money a receipt moves, and whether it comes out of the reseller's payout.
func (r *recorder) holderOf(receipt Receipt) (holder tariff.Party, fromPayout bool) {
	switch {
	case receipt.reversed != nil:
		return receipt.reversed.Holder, false
	case receipt.document != nil:
		return receipt.document.Payee, false
	case receipt.Amount < 0 && r.accounts[receipt.Ref].left.Carrier == 0:
		return tariff.ResellerParty, false // money is paid back by whoever holds it, and the carrier's goes first
	case receipt.byHand() && !receipt.ByReseller:
		return tariff.CarrierParty, false
	}
	mode := r.terms.Reseller(receipt.ResellerID).ModeOn(calendar.DayOf(receipt.PaidAt))
	return mode.Collector(), receipt.ByReseller && mode == tariff.CarrierInvoices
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
	faults.Check(receipt.Undated || paidAt.Year() >= 1990 && paidAt.Before(r.now.AddDate(0, 0, maxDaysAhead)),
		"paid_at", "%s is before 1990 or over %d days from now", calendar.DayOf(paidAt), maxDaysAhead)
	if d := receipt.document; d != nil {
		faults.Check(calendar.DayOf(paidAt) >= d.Month.First(), "paid_at", "%s is before %s, the month that %s is for", calendar.DayOf(paidAt), d.Month, d.Number)
	}
	faults = append(faults, receipt.CheckFor(r.terms.Subscription(receipt.Ref))...)
	if receipt.Amount < 0 && receipt.byHand() && faults == nil {
		a.settle()
		available := a.left.Total()
		if a.HasWallet {
			available = min(available, max(0, r.ledger.Balance(receipt.Ref)-r.reserved[receipt.Ref]).Cents())
		}
		faults.Check(-receipt.Amount <= available, "amount_cents", "only %d cents are there to take out", available)
	}
	if faults == nil && !r.actor.IsCarrier() {
		return r.resellersRefusals(receipt)
	}
	return faults
}

// resellersRefusals keeps a reseller to the money that it collects or holds itself, and to credit at its own expense.
func (r *recorder) resellersRefusals(receipt Receipt) (faults fault.List) {
	holder, _ := r.holderOf(receipt)
	if receipt.Kind == Deposit && r.terms.Reseller(receipt.ResellerID).ModeOn(calendar.DayOf(r.now)) == tariff.CarrierInvoices {
		holder = tariff.CarrierParty // or an old date would fund today's calls
	}
	faults.Check(receipt.ByReseller || holder == tariff.ResellerParty && receipt.SubscriptionID != 0, "", "this is the carrier's money, so only the carrier records it")
	faults.Check(!r.actor.Suspended || receipt.Kind == Payment, "", "%s", identity.ErrSuspended)
	return faults
}
