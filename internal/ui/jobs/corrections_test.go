package jobs_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/fiscal"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// withATenthOnTop has one subscription, p, that costs 1200 a month and 120 of tax.
func withATenthOnTop(t *testing.T, payment string) *rig {
	t.Helper()
	setup := strings.Replace(rates, "cbs_pct: 0.9", "cbs_pct: 9.9", 1) + setupWith(Subscription("p", "metered", "payment: "+payment, Channels(1)))
	return newRig(t, withSettings(withPix(setup), "dunning: {suspend_after_days: 15}"), withFocus)
}

// settleNotes gives the notes time for a cancellation and the note that waits for it.
func (r *rig) settleNotes() {
	r.Helper()
	for range 2 {
		r.connect(withFocus)
		r.run("issue_notes")
		r.wait(time.Minute)
	}
}

// act does one thing, written as a verb, a subject and perhaps an amount. A payment's reference is its step's.
func (r *rig) act(reference, step string) (err error) {
	r.Helper()
	var (
		verb, subject string
		amount        money.Cents
	)
	_, _ = fmt.Sscan(step, &verb, &subject, (*int64)(&amount))
	switch ctx, now := r.Context(), r.Clock(); verb {
	case "close":
		month, _ := calendar.ParseMonth(subject)
		r.wait(max(0, month.End().Add(time.Hour).Sub(now)))
		r.Close(subject)
	case "pay":
		r.receive(subject, reference, amount)
	case "top":
		r.receive(r.topUp(100), reference, amount)
	case "early":
		r.wait(-day)
		r.receive(r.topUp(100), reference, amount)
	case "back":
		err = billing.Reverse(ctx, r.DB, Operator, now, 1, subject, amount, "chargeback")
	case "credit":
		_, err = billing.GiveCreditNote(ctx, r.DB, Operator, now, subject, amount, "outage")
	case "waive":
		_, err = billing.Waive(ctx, r.DB, Operator, now, subject, "outage")
	case "reissue":
		_, err = billing.Reissue(ctx, r.DB, Operator, now, subject, "another name")
	case "cbs":
		r.wait(day)
		r.Apply(strings.NewReplacer("2026-09-01", r.today().String(), "cbs_pct: 0.9", "cbs_pct: "+subject).Replace(rates))
	case "late":
		r.wait(40 * day)
		_, err = collection.Receive(ctx, r.DB, Operator, r.Clock(), collection.Money{
			Subject: subject, Reference: reference, Amount: amount + 38, Late: tariff.LateFees{Fine: 26, Interest: 12}, PaidAt: r.Clock(),
		})
	case "refund":
		_, err = billing.RecordFor(ctx, r.DB, Operator, now, customers.Name{Reseller: "acme", Subscription: subject}, &billing.Receipt{Kind: billing.Refund, Amount: amount, Reason: "asked"})
	default:
		r.Fatal(step)
	}
	r.settleNotes()
	return err
}

func TestAWalletGetsNoTaxAndItsNotesFollowEachCorrection(t *testing.T) {
	const closed = "close 2026-09, "
	for steps, want := range map[string]string{ // the wallet; what is payable; the notes that stand
		closed + "top up 2200, waive INV-000001":                                         "2000; 0; 2200",
		closed + "top up 1320, credit INV-000001 600":                                    "600; 0; 660, 660",
		closed + "top up 2200, pay INV-000001 1320":                                      "2000; 0; 1320, 880, 1320",
		closed + "top up 2200, top up 3300, back 1":                                      "1800; 0; 1320, 1980",
		closed + "pay INV-000001 1320, waive INV-000001":                                 "1200; 0; 1320",
		closed + "pay INV-000001 1320, top up 2200, back 1":                              "800; 0; 1320, 880",
		closed + "pay INV-000001 1320, pay INV-000001 1320, refund p 1200":               "0; 0; 1320, 1320",
		closed + "pay INV-000001 1320, pay INV-000001 1320, pay INV-000001 1320, back 3": "1200; 0; 1320, 1320",
		closed + "top up 503":                                                            "0; 816; 1320",
		closed + "credit INV-000001 1200":                                                "0; 0; ",
		closed + "close 2026-10, pay INV-000002 2640":                                    "0; 0, 0; 1320, 1320",
		"top up 2200, " + closed + "back 0":                                              "0; 1320; 1320",
		"top up 2200, back 0 1100":                                                       "1000; ; 1100",
		closed + "top up 2640, close 2026-10, back 1 1320":                               "0; 0, 1320; 1320",
		closed + "top up 2640, close 2026-10, back 1 1320, pay INV-000002 1320":          "0; 0, 0; 1320, 1320",
		closed + "top up 2640, close 2026-10, back 1 1320, waive INV-000002":             "0; 0, 0; 1320",
		closed + "top up 2640, close 2026-10, close 2026-11, waive INV-000002":           "0; 0, 0, 0; 1320, 1320",
		"early up 660, " + closed + "pay INV-000001 660, back 0, credit INV-000001 300":  "0; 330; 330, 330",
	} {
		t.Run(steps, func(t *testing.T) {
			r := withATenthOnTop(t, "prepaid")
			for i, step := range strings.Split(steps, ", ") {
				r.must(r.act(fmt.Sprint(i), step))
			}
			r.Equal(strings.Join([]string{
				r.SQL("SELECT balance_micros / 10000 FROM billing.credit_wallets"), r.column("payable_cents", "billing.documents WHERE account <> 0"),
				r.column("value_cents + tax_cents", "fiscal.notes WHERE status = 'issued'"),
			}, "; "), want)
		})
	}
}

func TestTheOrdinaryCourseOfThingsLeavesOtherSalesNotesAlone(t *testing.T) {
	const closed = "close 2026-09, "
	for steps, want := range map[string]string{
		closed + "pay INV-000001 1320, close 2026-10, late INV-000002 1320":      "INV-000001 issued 1320, INV-000002 issued 1320",
		"early up 2200, " + closed + "close 2026-10, top up 2200, close 2026-11": "0 issued 2200, INV-000002 issued 440, 3 issued 1760",
		"early up 1320, " + closed + "close 2026-10, cbs 19.9, top up 2400":      "0 issued 1320, INV-000002 issued 1320, 4 issued 1080",
		// The payer pays 1212 for the second invoice, which is no matter for the first top-up.
		"early up 1320, " + closed + "close 2026-10, cbs 0.9, top up 1212":  "0 issued 1320, INV-000002 replaced 1320, INV-000002 issued 1212",
		"early up 1320, " + closed + "close 2026-10, credit INV-000001 600": "0 issued 1320, INV-000002 replaced 1320, INV-000002 issued 660",
	} {
		t.Run(steps, func(t *testing.T) {
			r := withATenthOnTop(t, "prepaid")
			for i, step := range strings.Split(steps, ", ") {
				r.must(r.act(fmt.Sprint(i), step))
			}
			r.settleNotes()
			r.Equal(r.column("number, deposit, status, value_cents + tax_cents", "fiscal.notes"), want)
		})
	}
}

func TestAnOverpaymentKeepsItsNoteWhenLaterMoneyComesTogether(t *testing.T) {
	r := withATenthOnTop(t, "prepaid")
	for i, step := range []string{"close 2026-09", "pay INV-000001 1320", "pay INV-000001 660", "close 2026-10"} {
		r.must(r.act(fmt.Sprint(i), step))
	}
	r.wait(time.Minute)
	r.receive(r.topUp(2000), "top-up", 2200)
	r.wait(-time.Minute)
	r.must(r.act("exact", "pay INV-000002 660"))
	r.Equal(r.column("number, deposit, value_cents + tax_cents", "fiscal.notes"), "INV-000001 1320, 2 660, INV-000002 660, top-up 2200")
}

func TestWhateverIsCorrectedTheNotesTotalWhatIsPaidOrAskedFor(t *testing.T) {
	const (
		paid   = "(SELECT coalesce(sum(amount_cents + tax_cents), 0) FROM billing.receipts WHERE kind IN ('payment', 'deposit', 'reversal'))"
		asked  = "(SELECT sum(payable_cents - unfunded_cents) FROM billing.documents WHERE account <> 0)"
		billed = `(SELECT sum(due_cents + tax_cents) FROM billing.documents WHERE account <> 0 AND status <> 'reissued')
			- (SELECT coalesce(sum(amount_cents + tax_cents), 0) FROM billing.receipts WHERE kind = 'credit_note')`
		// What the payer has had or still holds, less what it has paid or owes without the tenth.
		taxInWallet = `(SELECT sum(charged_cents - payable_cents / 1.1) FROM billing.documents WHERE account <> 0 AND status <> 'reissued')
			- (SELECT coalesce(sum(amount_cents), 0) FROM billing.receipts WHERE kind = 'credit_note')
			+ (SELECT coalesce(sum(balance_micros), 0) / 10000 FROM billing.credit_wallets) - ` + paid + " / 1.1"
	)
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			payment, right, verbs := "prepaid", paid+" + "+asked, strings.Fields("pay pay back back credit waive reissue close top top")
			if seed%4 == 3 {
				payment, right, verbs = "postpaid", billed, verbs[:len(verbs)-2]
			}
			r, random := withATenthOnTop(t, payment), rand.New(rand.NewPCG(seed, 0))
			pick := func(query string) string {
				all := strings.Fields(r.SQL("%s", query) + " none")
				return all[random.IntN(max(1, len(all)-1))]
			}
			r.Close("2026-09")
			for i := range 20 {
				verb, amount := verbs[random.IntN(len(verbs))], 1+random.IntN(1500)
				subject := pick("SELECT number FROM billing.documents WHERE account <> 0 ORDER BY id")
				switch verb {
				case "back":
					subject, amount = pick("SELECT reference FROM billing.receipts WHERE kind IN ('payment', 'deposit') ORDER BY id"), amount/3*random.IntN(2)
				case "close":
					subject = r.today().Month().String()
				}
				step := fmt.Sprint(verb, " ", subject, " ", amount)
				err := r.act(fmt.Sprint(i), step)
				if t.Log(i, step, err); !errors.As(err, new(fault.List)) && !errors.Is(err, fault.Conflict) && !errors.Is(err, fault.NotFound) {
					r.must(err)
				}
				// A note that the authority will not cancel is left to the accountant.
				const noted = "SELECT coalesce(sum(value_cents + tax_cents), 0) FROM fiscal.notes WHERE status = 'issued' AND cancel_reason = ''"
				if r.SQL("SELECT abs((%s) - (%s)) <= 5", noted, right) != "t" {
					t.Fatal("the notes total", r.SQL(noted), "and not", r.SQL("SELECT %s", right))
				}
				if off := r.SQL("SELECT round(%s)", taxInWallet); payment == "prepaid" && r.SQL("SELECT abs(%s) <= 10", off) != "t" {
					t.Fatal("the payer has had", off, "cents more than it paid for")
				}
			}
		})
	}
}

func TestANoteThatAPersonCancelledComesBackOnlyWhenAskedFor(t *testing.T) {
	r := withATenthOnTop(t, "postpaid")
	r.must(r.act("", "close 2026-09"))
	r.must(fiscal.Cancel(r.Context(), r.DB, Operator, r.lastNote(), "Emitida por engano"))
	r.must(r.act("", "credit INV-000001 200"))
	r.Equal(r.atFocus(), "cancelado 1320")
	_, err := fiscal.Replace(r.Context(), r.DB, Operator, r.lastNote())
	r.must(err)
	r.settleNotes()
	r.Equal(r.atFocus(), "cancelado 1320, autorizado 1100")
}

func TestAnInvoiceThatIsPayableAgainGetsANewNoticeBeforeAnyBlock(t *testing.T) {
	for name, daysBeforePaying := range map[string]time.Duration{"paid after its notice": 0, "paid after its block": 17} {
		t.Run(name, func(t *testing.T) {
			r := withATenthOnTop(t, "prepaid")
			r.Close("2026-09")
			post := r.withMail()
			after := func(days time.Duration) string {
				r.wait(days * day)
				post.deliver()
				return r.SQL(`SELECT count(*), EXISTS (SELECT FROM control.blocks WHERE reason = 'overdue' AND lifted_at IS NULL)
					FROM messages.outbox WHERE kind = 'notice' AND channel = 'email'`)
			}
			r.Equal(after(20), "1 f")
			after(daysBeforePaying)
			r.receive(r.topUp(2000), "card", 2200)
			r.Equal(after(40), "1 f")
			r.must(r.act("", "back card"))
			r.Equal([]string{after(0), after(15), after(1)}, "[2 f 2 f 2 t]")
		})
	}
}

func TestAnEarlierBlocksInvoiceDoesNotKeepAnothersBlock(t *testing.T) {
	for _, name := range []string{"paid and taken back", "lifted by hand"} {
		t.Run(name, func(t *testing.T) {
			r := withATenthOnTop(t, "postpaid")
			r.Close("2026-09")
			post := r.withMail()
			blockedAfter := func(days time.Duration) string {
				r.wait(days * day)
				post.deliver()
				return r.SQL("SELECT EXISTS (SELECT FROM control.blocks WHERE reason = 'overdue' AND lifted_at IS NULL)")
			}
			r.Equal([]string{blockedAfter(20), blockedAfter(17)}, "[f t]")
			r.Close("2026-10")
			if name == "lifted by hand" {
				r.must(control.Lift(r.Context(), r.DB, Operator, customers.Name{Reseller: "acme", Subscription: "p"}, control.Overdue))
			}
			r.Equal([]bool{blockedAfter(12) == "f", blockedAfter(17) == "t"}, []bool{name == "lifted by hand", true})
			if name != "lifted by hand" {
				r.receive(invoice, "card", 1320)
				r.must(r.act("", "back card"))
			}
			r.Equal(blockedAfter(0), "t")
			r.receive("INV-000002", "pix", 1320)
			r.Equal(blockedAfter(0), "f")
		})
	}
}
