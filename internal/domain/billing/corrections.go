package billing

import (
	"cmp"
	"context"
	"fmt"
	"strings"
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

const creditNoteSeries = "CRN"

// correction is a document that is locked for a credit note, a cancellation or a reissue.
type correction struct {
	*store.BillingDocument
	tx    *database.DB
	rules issuing
	lines []tariff.Line
	// credited is what its credit notes have given so far, and waived the tax that went with that.
	credited, waived money.Cents
}

// correct is the frame of those operations. A document is corrected by whoever collects it.
func correct(ctx context.Context, db *database.DB, actor identity.Actor, number, reason string, work func(*correction) error) error {
	var faults fault.List
	faults.RequireText("reason", reason)
	return actor.Do(ctx, db, identity.AdjustMoney, faults, func(tx *database.DB) error {
		found, err := store.New(tx).DocumentsByNumber(ctx, []string{strings.ToUpper(number)})
		if len(found) == 0 {
			return cmp.Or(err, fault.NotFound.New("there is no document %q", number))
		}
		if !actor.IsCarrier() && found[0].Payee != tariff.ResellerParty {
			return errCarriersStep
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			c, err := lockDocument(ctx, tx, &found[0])
			if err != nil {
				return err
			}
			return work(c)
		})
	})
}

func lockDocument(ctx context.Context, tx *database.DB, d *store.BillingDocument) (*correction, error) {
	if err := cmp.Or(tx.ShareBooks(ctx), customers.Lock(ctx, tx, []customers.Ref{accountOf(d)})); err != nil {
		return nil, err
	}
	found, err := store.New(tx).DocumentsByNumber(ctx, []string{d.Number})
	if err != nil || found[0].Status != string(Issued) {
		return nil, cmp.Or(err, fault.Conflict.New("%s has been cancelled", d.Number))
	}
	c := &correction{BillingDocument: &found[0], tx: tx}
	notes, err := store.New(tx).Corrections(ctx, string(CreditNote), d.ResellerID, d.Account)
	if err != nil {
		return nil, err
	}
	for _, note := range notes {
		if *note.Number == d.FirstNumber {
			c.credited, c.waived = c.credited+note.AmountCents, c.waived+note.TaxCents
		}
	}
	if c.lines, err = LinesOf(ctx, tx, accountOf(d), d.FirstNumber); err != nil {
		return nil, err
	}
	c.rules, err = loadIssuing(ctx, tx)
	return c, err
}

// LinesOf returns the lines of the document that was first issued under a number.
func LinesOf(ctx context.Context, tx *database.DB, ref customers.Ref, firstNumber string) ([]tariff.Line, error) {
	rows, err := store.New(tx).LinesOf(ctx, ref.ResellerID, ref.SubscriptionID, firstNumber)
	return linesByNumber(rows)[firstNumber], err
}

// taxAfter returns the document's tax once so much has been credited, by the rates of a day.
func (c *correction) taxAfter(credited money.Cents, issued calendar.Day) money.Cents {
	return c.rules.taxOn(Type(c.Type), issued, c.lines, max(0, c.DueCents-credited))
}

func (c *correction) credit(ctx context.Context, actor identity.Actor, now time.Time, amount money.Cents, reason string) (string, error) {
	var faults fault.List
	if fault.Between(&faults, "amount_cents", amount, 1, c.ChargedCents-c.credited); c.ChargedCents <= c.credited {
		return "", fault.Conflict.New("%s has nothing left to credit", c.Number)
	} else if faults != nil {
		return "", faults
	}
	numbers, err := takeNumbers(ctx, c.tx, creditNoteSeries, 1)
	if err != nil {
		return "", err
	}
	// The tax goes with the sale, so what was paid of it is the payer's again.
	waived := c.TaxCents - c.waived
	if c.credited+amount < c.DueCents {
		waived = min(waived, c.taxAfter(c.credited, c.IssuedOn)-c.taxAfter(c.credited+amount, c.IssuedOn))
	}
	note := Receipt{Ref: accountOf(c.BillingDocument), Kind: CreditNote, Reference: numbers[0], Ours: true, Amount: amount, PaidAt: now, Reason: reason, document: c.BillingDocument, tax: max(0, waived)}
	if _, err := recordOne(ctx, c.tx, actor, now, note); err != nil || c.lines == nil {
		return note.Reference, err
	}
	var lost revenue
	lost.add(note.Ref, tariff.Line{Month: lastMonthOf(c.lines), Amounts: tariff.Amounts{Sell: -amount}})
	return note.Reference, store.New(c.tx).AddRevenue(ctx, lost.AddRevenueParams)
}

// lastMonthOf returns the month that a document's credit notes are for.
func lastMonthOf(lines []tariff.Line) (last calendar.Month) {
	for _, line := range lines {
		last = max(last, line.Month)
	}
	return last
}

// GiveCreditNote takes an amount off a document, and returns the note's number. What the document does not need becomes credit.
func GiveCreditNote(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, number string, amount money.Cents, reason string) (note string, err error) {
	err = correct(ctx, db, actor, number, reason, func(c *correction) error {
		note, err = c.credit(ctx, actor, now, amount, reason)
		return err
	})
	return note, err
}

// Waive cancels a document with a credit note for all that is left of it, and returns the note's number.
func Waive(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, number, reason string) (note string, err error) {
	err = correct(ctx, db, actor, number, reason, func(c *correction) error {
		if err := store.New(c.tx).Cancel(ctx, c.Number, reason); err != nil {
			return err
		}
		note, err = c.credit(ctx, actor, now, c.ChargedCents-c.credited, reason)
		return err
	})
	return note, err
}

// Reissue cancels a document, and returns the number of one that takes its place: with the same lines and payments, the
// payer's present name, the next due date and, if nothing of it is paid, today's tax rates.
func Reissue(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, number, reason string) (fresh string, err error) {
	err = correct(ctx, db, actor, number, reason, func(c *correction) error {
		if Type(c.Type) == OpeningDebt {
			return fault.Conflict.New("an opening debt is not reissued")
		}
		directory, err := customers.LoadDirectory(ctx, c.tx)
		if err != nil {
			return err
		}
		numbers, err := takeNumbers(ctx, c.tx, Type(c.Type).series(), 1)
		if err != nil {
			return err
		}
		payer, today := directory.Payer(accountOf(c.BillingDocument)), calendar.DayOf(now)
		issued, tax := today, c.taxAfter(0, today)
		if fresh = numbers[0]; c.PaidCents+c.TaxSettledCents > 0 {
			issued, tax = c.IssuedOn, c.TaxCents
		}
		return store.New(c.tx).Reissue(ctx, store.ReissueParams{
			OldNumber: c.Number, NewNumber: fresh, Reason: reason, PayerName: payer.LegalName, PayerDocument: payer.Document,
			IssuedOn: issued, DueDate: tariff.DueDate(today, c.rules.dueDays[c.ResellerID]), TaxCents: tax,
		})
	})
	return fresh, err
}

// Reverse takes back some of a payment or a deposit, or with no amount all that is left of it. The account is then as if that had never been paid.
func Reverse(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, resellerID int32, reference string, amount money.Cents, reason string) error {
	return actor.Do(ctx, db, identity.AdjustMoney, nil, func(tx *database.DB) error {
		found, err := store.New(tx).ReceiptsByReference(ctx, []int32{resellerID}, []string{reference})
		if len(found) == 0 {
			return cmp.Or(err, fault.NotFound.New("there is no such payment"))
		}
		paid, ref := &found[0], customers.Ref{ResellerID: resellerID, SubscriptionID: found[0].Account}
		if Kind(paid.Kind) != Payment && Kind(paid.Kind) != Deposit {
			return fault.Conflict.New("only a payment or a deposit can be taken back")
		}
		if err := tx.AsCarrier(ctx, func(tx *database.DB) error {
			return cmp.Or(tx.ShareBooks(ctx), customers.Lock(ctx, tx, []customers.Ref{ref}))
		}); err != nil {
			return err
		}
		earlier, err := store.New(tx).Corrections(ctx, string(Reversal), resellerID, paid.Account)
		if err != nil {
			return err
		}
		reversal, err := reversalOf(paid, earlier, amount)
		if err == nil {
			reversal.Ref, reversal.PaidAt, reversal.Reason = ref, now, reason
			_, err = recordOne(ctx, tx, actor, now, reversal)
		}
		return err
	})
}

// reversalOf takes from the amount and its tax together, and from the fine and the interest last.
func reversalOf(paid *store.BillingReceipt, earlier []store.BillingReceipt, amount money.Cents) (Receipt, error) {
	left, count := *paid, 1
	for _, r := range earlier {
		if *r.Reverses == paid.Reference {
			left.AmountCents, left.TaxCents, count = left.AmountCents+r.AmountCents, left.TaxCents+r.TaxCents, count+1
			left.FineCents, left.InterestCents = left.FineCents+r.FineCents, left.InterestCents+r.InterestCents
		}
	}
	whole := left.AmountCents + left.TaxCents + left.FineCents + left.InterestCents
	if whole == 0 {
		return Receipt{}, fault.Conflict.New("all of it has been taken back already")
	}
	var faults fault.List
	amount = cmp.Or(amount, whole)
	fault.Between(&faults, "amount_cents", amount, 1, whole)
	late := max(0, amount-left.AmountCents-left.TaxCents)
	fine := min(late, left.FineCents)
	return Receipt{
		Kind: Reversal, Reference: fmt.Sprintf("tronco:reversal:%d:%d", paid.ID, count), Ours: true, Amount: -amount, Late: tariff.LateFees{Fine: -fine, Interest: fine - late},
		reversed: paid, tax: -tariff.TaxPart(max(0, amount), left.AmountCents, left.TaxCents),
	}, faults.Err()
}
