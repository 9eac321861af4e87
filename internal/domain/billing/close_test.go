package billing_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/billing"
	"tronco/internal/value/calendar"
)

// minutes returns a call of account a to a mobile on the 10th of a month, which sells for 24 cents a minute and costs 12.
func minutes(id int, month string, length int) string {
	return fmt.Sprintf("%d,a,%s-10 10:00:00,%d,%s", id, month, 60*length, Mobile)
}

func payouts(report billing.Report) (text string) {
	for _, p := range report.Payouts {
		text += fmt.Sprintf("%s: %d - %d + %d - %d = %d", p.Month, p.Margin, p.Shortfall, p.Adjustment, p.Granted, p.Net)
	}
	return text
}

const (
	carrierMode  = "      - {from: 2026-09-01, price_version: 2016-01-01, tier: T1, commitment_cents: 0, billing_mode: vc1_invoices}\n"
	resellerMode = "      - {from: 2026-10-01, price_version: 2016-01-01, tier: T1, commitment_cents: 500, billing_mode: reseller_invoices}\n"
)

func TestMonthsCloseInOrderOnceTheyHaveEnded(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	tronco.Fails("no reseller has a contract", "cycle", "close", "2026-09")
	tronco.Apply(Acme + Subscription("a", "committed"))
	tronco.Fails("the next one is 2026-09", "cycle", "close", "2026-10")
	tronco.Fails("the next one is 2026-09", "cycle", "close", "2026-08")
	tronco.Fails("2026-09 has not been closed", "cycle", "report", "2026-09")
	tronco.Now = time.Date(2026, 9, 30, 23, 59, 59, 0, calendar.SaoPaulo)
	tronco.Fails("2026-09 has not ended", "cycle", "close", "2026-09")

	tronco.Now = tronco.Now.Add(time.Second)
	first := tronco.Close("2026-09")
	tronco.Import(minutes(1, "2026-09", 1000))
	tronco.Contains(tronco.OK("cycle", "close", "2026-09"), "already closed")
	tronco.Equal(tronco.Close("2026-09"), first)
}

func TestClosesAtOnceNeitherRepeatNorSkipANumber(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "committed"), Subscription("b", "committed"), Subscription("c", "committed"))
	var closes sync.WaitGroup
	for range 4 {
		closes.Go(func() {
			for _, month := range []string{"2026-09", "2026-10"} {
				if output := tronco.Pipe("", "cycle", "close", month); output.Status != 0 {
					t.Error(output.Stderr)
				}
			}
		})
	}
	closes.Wait()
	tronco.Equal(tronco.SQL("SELECT string_agg(number, ' ' ORDER BY month, subscription_id) FROM billing.documents"),
		"INV-000001 INV-000002 INV-000003 INV-000004 INV-000005 INV-000006")
}

func TestNoLineLandsOnAnotherCustomersInvoice(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	// The account code and the DID pass from one customer to the next in mid-month.
	const holdings = "dids: [{number: '1130001000', from: 2026-09-01}]"
	tronco.Apply(Acme + Subscription("a", "metered", holdings, "until: 2026-09-11") +
		"      - legal_name: Outro\n        document: 11.222.333/0001-81\n        subscriptions:\n" +
		tronco.Edit(Subscription("b", "metered", holdings), "09-01", "09-11", "accountcode: b", "accountcode: a"))
	tronco.Import("1,a,2026-09-10 23:59:59,600,"+Mobile, "2,a,2026-09-11 00:00:00,60,"+Landline)
	report := tronco.Close("2026-09")
	tronco.Equal(Documents(report), "a invoice: did 200/100, mobile 240/120, due 440\nb invoice: did 400/200, landline 12/6, due 412")
	tronco.Equal([]string{report.Documents[0].Customer, report.Documents[1].Customer}, "[Cliente Ltda. Outro]")

	tronco.Import("3,a,2026-09-05 10:00:00,60," + Mobile)
	tronco.Equal(Documents(tronco.Close("2026-10")), "a invoice: adjustment 2026-09 24/12, due 24\nb invoice: did 600/300, due 600")
}

func TestALateCallUsesItsOwnMonthsCommitment(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "committed"))
	tronco.Close("2026-09")
	tronco.Import(minutes(1, "2026-09", 100))
	tronco.Equal(Documents(tronco.Close("2026-10")), "a invoice: adjustment 2026-09 0/1200, commitment_top_up 3000/0, due 3000")
	tronco.Import(minutes(2, "2026-09", 100))
	tronco.Equal(Documents(tronco.Close("2026-11")), "a invoice: adjustment 2026-09 1800/1200, commitment_top_up 3000/0, due 4800")
}

func TestAPaymentEnteredAfterACloseCountsInTheNext(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	tronco.Apply(tronco.Edit(Acme, "commitment_cents: 0, billing", "commitment_cents: 1000, billing") + Subscription("a", "metered"))
	tronco.Import(minutes(1, "2026-09", 50))
	tronco.Close("2026-09")
	report := tronco.Close("2026-10")
	tronco.Equal(payouts(report), "2026-09: 0 - 1000 + 0 - 0 = -1000")
	tronco.Equal(report.Payouts[0].Number, "INV-000003")

	tronco.Pay("a,2026-09,1200,2026-10-05,late", ",2026-10,1000,2026-11-05,shortfall")
	tronco.Equal(payouts(tronco.Close("2026-11")), "2026-10: 0 - 1000 + 1200 - 0 = 200")
	tronco.Equal(tronco.SQL("SELECT paid_cents FROM billing.documents WHERE type = 'shortfall'"), 1000)
}

func TestACorrectionDoesNotCountUntilWhatItCorrectsIsPaid(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered"))
	tronco.Import(minutes(1, "2026-09", 100))
	tronco.Close("2026-09")
	tronco.Apply(setup + "prefixes: [{prefix: '+551199', destination: landline_br, from: 2026-09-01}]")
	tronco.Equal(Documents(tronco.Close("2026-10")), "a invoice: adjustment 2026-09 -1200/-600, due 0")
	tronco.Equal(payouts(tronco.Close("2026-11")), "2026-10: 0 - 0 + 0 - 0 = 0")
	tronco.Pay("a,2026-09,1200,2026-12-01,rest")
	tronco.Equal(payouts(tronco.Close("2026-12")), "2026-11: 0 - 0 + 600 - 0 = 600")
}

func TestMoneyHeldFromBeforeAChangeOfMode(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	const back = "      - {from: 2026-11-01, price_version: 2016-01-01, tier: T1, commitment_cents: 0, billing_mode: vc1_invoices}\n"
	tronco.Apply(tronco.Edit(Acme, carrierMode, carrierMode+resellerMode+back) + Subscription("a", "pooled",
		"payment: prepaid, deposits: [{reference: carrier, amount_cents: 1700}, {reference: reseller, amount_cents: 900, paid_at: 2026-10-05}]"))
	tronco.Equal(Documents(tronco.Close("2026-09")), "a invoice: package 1000/0, prepaid 1000, due 0")

	// The carrier still holds 700 of the wallet. That pays the reseller's statement, so it pays the reseller's invoice.
	report := tronco.Close("2026-10")
	tronco.Equal(Documents(report), "a statement: package 1000/0, prepaid 1000, due 0")
	tronco.Equal(report.ResellerInvoices, []billing.ResellerInvoice{{Number: "INV-000002", Reseller: "acme", Minimum: 500, Charged: 500, Credit: 500}})

	// Now the reseller holds 600 that pay the carrier's invoice. The 200 left of its credit go toward them.
	report = tronco.Close("2026-11")
	tronco.Equal(Documents(report), "a invoice: package 1000/0, prepaid 600, due 400")
	tronco.Equal([]any{report.HeldFunds[0].Charged, report.HeldFunds[0].Credit}, "[600 200]")
}

func TestAnAdjustmentGoesOnADocumentOfItsOwnMonthsType(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	setup := tronco.Edit(Acme, carrierMode, carrierMode+resellerMode) + Subscription("a", "metered", "payment: prepaid, deposits: [{reference: d, amount_cents: 300}]")
	tronco.Apply(setup)
	tronco.Close("2026-09")
	tronco.Import(minutes(1, "2026-10", 10), minutes(2, "2026-09", 10))
	tronco.Equal(Documents(tronco.Close("2026-10")), "a invoice: adjustment 2026-09 240/120, prepaid 240, due 0\na statement: mobile 240/120, prepaid 60, due 180")

	tronco.Import(minutes(3, "2026-10", 40))
	invoice := tronco.Close("2026-11").ResellerInvoices[0]
	tronco.Equal([]any{invoice.Cost, invoice.Minimum, invoice.Adjustment, invoice.Charged}, "[0 500 100 600]")
	tronco.Fails("2026-10 was closed as reseller_invoices, and a closed month's mode is fixed",
		"apply", tronco.File(tronco.Edit(setup, "billing_mode: reseller_invoices", "billing_mode: vc1_invoices")))
}

func TestAContractMovedIntoThePastIsBilledByAdjustment(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "committed"))
	tronco.Close("2026-09")
	tronco.Apply(tronco.Edit(setup, "2026-09-01", "2026-08-01"))
	tronco.Equal(Documents(tronco.Close("2026-10")), "a invoice: adjustment 2026-08 3000/0, commitment_top_up 3000/0, due 6000")
}
