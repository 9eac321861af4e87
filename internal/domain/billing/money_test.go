package billing_test

import (
	"testing"
	"time"

	. "tronco/internal/app/apptest"
)

const paid = "SELECT string_agg(paid_cents::text, ' ' ORDER BY id) FROM billing.documents WHERE subscription_id IS NOT NULL"

func TestAnOverpaymentIsUsedOnce(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "committed"))
	tronco.Close("2026-09")
	tronco.Close("2026-10")
	tronco.Pay("a,2026-10,7000,2026-11-05,big")
	tronco.Equal(tronco.SQL(paid), "3000 3000")
	report := tronco.Close("2026-11")
	tronco.Equal(Documents(report), "a invoice: commitment_top_up 3000/0, credit 1000, due 3000")
	tronco.Equal(payouts(report), "2026-10: 3000 - 0 + 3000 - 0 = 6000")
	tronco.Equal(Documents(tronco.Close("2026-12")), "a invoice: commitment_top_up 3000/0, due 3000")
}

func TestANegativeTotalPaysOpenInvoicesAndThenGoesToTheWallet(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered", "payment: prepaid, deposits: [{reference: d, amount_cents: 2000}]"))
	tronco.Import(minutes(1, "2026-09", 100))
	tronco.Equal(Documents(tronco.Close("2026-09")), "a invoice: mobile 2400/1200, prepaid 2000, due 400")
	tronco.Apply(setup + "prefixes: [{prefix: '+551199', destination: landline_br, from: 2026-09-01}]")
	report := tronco.Close("2026-10")
	tronco.Equal([]any{report.Documents[0].Charged, report.Documents[0].Prepaid, report.Documents[0].Due}, "[-1200 0 0]")
	tronco.Equal(tronco.SQL(paid), "400 0")
	tronco.Equal(tronco.Balance("a"), 800)
	tronco.Equal(payouts(tronco.Close("2026-11")), "2026-10: 0 - 0 + 600 - 0 = 600")
}

func TestDatedDeposits(t *testing.T) {
	t.Parallel()
	deposit := func(tronco *Tronco, reference, cents, at string) {
		tronco.OK("wallet", "deposit", "acme/a", "--reference", reference, "--amount-cents", cents, "--paid-at", at)
	}
	tronco, _ := NewAcme(t, Subscription("a", "pooled", "payment: prepaid"))
	deposit(tronco, "in time", "300", "2026-09-30T23:59:59-03:00")
	deposit(tronco, "after the month", "200", "2026-10-01")
	tronco.Equal(tronco.Balance("a"), 500)
	tronco.Equal(Documents(tronco.Close("2026-09")), "a invoice: package 1000/0, prepaid 300, credit 200, due 700")
	tronco.Equal(tronco.Balance("a"), 0)

	deposit(tronco, "entered after the close", "900", "2026-09-15")
	tronco.Equal(tronco.SQL(paid), 700)
	tronco.Equal(tronco.Balance("a"), 400)

	tronco.Import(minutes(1, "2026-11", 15))
	deposit(tronco, "for November", "1000", "2026-11-02")
	report := tronco.Close("2026-10")
	tronco.Equal(Documents(report), "a invoice: package 1000/0, prepaid 400, credit 600, due 600")
	tronco.Equal(payouts(report), "2026-09: 1000 - 0 + 0 - 0 = 1000")
	tronco.Equal(tronco.Balance("a"), 400-120) // less the call that no document has billed yet
}

func TestDepositsThatAreRefused(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "committed", "payment: prepaid"), Subscription("b", "metered"))
	deposit := func(name, cents string) []string {
		return []string{"wallet", "deposit", name, "--reference", "pix", "--amount-cents", cents}
	}
	tronco.Fails("at least the plan's commitment of 3000", deposit("acme/a", "2999")...)
	tronco.Fails("only a prepaid subscription has a wallet", deposit("acme/b", "3000")...)
	tronco.Fails("must be above zero", deposit("acme/a", "-3000")...)
	tronco.Fails("is not a whole number of cents", deposit("acme/a", "30,00")...)
	tronco.OK(deposit("acme/a", "3000")...)
	tronco.Now = tronco.Now.Add(time.Hour)
	tronco.Contains(tronco.OK(deposit("acme/a", "3000")...), "already recorded")
	tronco.Fails("already recorded with other details", deposit("acme/a", "3001")...)
	tronco.Equal(tronco.Balance("a"), 3000)
}

func TestAdjustmentsAreAuditedAndAResellersComeOutOfItsPayout(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "pooled", "payment: prepaid"))
	tronco.Close("2026-09")
	tronco.Now = time.Date(2026, 10, 20, 12, 0, 0, 0, time.UTC)
	tronco.Fails(`"reason" not set`, "wallet", "adjust", "acme/a", "--amount-cents", "700")
	tronco.OK("wallet", "adjust", "acme/a", "--amount-cents", "700", "--reason", "goodwill", "--by-reseller")
	tronco.OK("wallet", "adjust", "acme/a", "--amount-cents", "100", "--reason", "outage")
	tronco.Fails("only 800 cents are there", "wallet", "adjust", "acme/a", "--amount-cents", "-801", "--reason", "typo")
	tronco.OK("wallet", "adjust", "acme/a", "--amount-cents", "-50", "--reason", "typo")
	tronco.Equal(tronco.Balance("a"), 750)
	tronco.Equal(tronco.SQL("SELECT via, after ->> 'amount_cents', after ->> 'reason' FROM audit.audit_log WHERE subject = 'billing.receipts' ORDER BY id"),
		"cli 700 goodwill\ncli 100 outage\ncli -50 typo")

	tronco.Now = tronco.Now.AddDate(0, 2, 0)
	report := tronco.Close("2026-10")
	tronco.Equal(Documents(report), "a invoice: package 1000/0, prepaid 750, due 250")
	tronco.Equal(payouts(report), "2026-09: 0 - 0 + 0 - 700 = -700")
	tronco.Equal(payouts(tronco.Close("2026-11")), "2026-10: 0 - 0 + 0 - 0 = 0")
}

func TestRefundedCreditPaysNothingMore(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "committed"))
	tronco.Close("2026-09")
	tronco.Pay("a,2026-09,3500,2026-10-05,over")
	tronco.Fails("only 500 cents are there", "payment", "refund", "acme/a", "--amount-cents", "501", "--reason", "asked")
	tronco.OK("payment", "refund", "acme/a", "--amount-cents", "400", "--reason", "asked")
	tronco.Equal(Documents(tronco.Close("2026-10")), "a invoice: commitment_top_up 3000/0, credit 100, due 3000")
}

func TestPaymentImport(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "committed"), Subscription("b", "committed"))
	tronco.Close("2026-09")
	file := tronco.File("Recebimentos de outubro\n\nInvoice;Reseller;Subscription;Month;Amount cents;Paid at;Reference\r\n" +
		"inv-000001;;;;1.000;05/10/2026;one\r\n" +
		";ACME;A;09/2026;500;2026-10-06 10:00;two\r\n" +
		";acme;a;2026-09;500;2026-10-06T13:00:00Z;two\r\n" +
		";acme;a;2026-09;501;2026-10-06T13:00:00Z;two\r\n" +
		";acme;b;2026-09;500;2026-10-06T13:00:00Z;two\r\n" +
		"INV-000001;acme;b;;500;2026-10-06;three\r\n" +
		";acme;a;2026-10;500;2026-10-06;four\r\n" +
		";acme;c;2026-09;500;2026-10-06;five\r\n" +
		";acme;a;2026-09;5,00;2026-10-06;six\r\n" +
		";acme;a;2026-09;500;2026-10-06;\r\n")
	output := tronco.Fails("7 rows could not be recorded", "payment", "import", "--json", file)
	tronco.Contains(output.Stdout, `{"read":10,"recorded":2,"recorded_cents":1500,"duplicate":1,"rejected":7,`)
	tronco.Contains(output.Stderr, ":7: reference: two is already recorded with other details", ":8: reference: two is", ":9: invoice: INV-000001 is for acme/a",
		":10: acme/a has no invoice for 2026-10", `:11: reseller acme has no subscription "c"`, ":12: amount_cents:", ":13: reference: is required")
	tronco.Equal(tronco.SQL(paid), "1500 0")
	tronco.Fails(`"10/13/2026" has its month first`, "payment", "import", tronco.Payments("b,2026-09,1,10/05/2026,x", "b,2026-09,1,10/13/2026,y"))
	tronco.Fails("this is not a payments file", "payment", "import", tronco.Calls())
	tronco.Equal(tronco.SQL(paid), "1500 0")
}

func TestOpeningDebtsArePaidFirstAndHaveNoMargin(t *testing.T) {
	t.Parallel()
	const debt = "opening_debts: [{reference: F-77, amount_cents: 400}]"
	tronco, setup := NewAcme(t, Subscription("a", "pooled", debt), Subscription("b", "pooled", debt, "payment: prepaid, deposits: [{reference: d, amount_cents: 1000}]"))
	tronco.Contains(tronco.Apply(setup), "Nothing to change")
	tronco.Fails("is already recorded, as 400 cents for 2026-08", "apply", tronco.File(tronco.Edit(setup, "400", "401")))
	tronco.Equal(tronco.Balance("b"), 600)
	tronco.Equal(Documents(tronco.Close("2026-09")), "a invoice: package 1000/0, due 1000\nb invoice: package 1000/0, prepaid 600, due 400")
	tronco.Pay("a,2026-08,100,2026-10-05,old", "a,2026-09,1200,2026-10-05,new")
	tronco.Equal(tronco.SQL("SELECT number, paid_cents FROM billing.documents WHERE type = 'opening_debt' ORDER BY 1"), "OPN-000001 300\nOPN-000002 400")
	tronco.Equal(payouts(tronco.Close("2026-10")), "2026-09: 1000 - 0 + 0 - 0 = 1000")
}

func TestAMistypedDateIsRefused(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "committed"))
	tronco.Close("2026-09")
	output := tronco.Fails("2 rows", "payment", "import", tronco.Payments("a,2026-09,1,2016-10-05,x", "a,2026-09,1,2027-10-05,y", "a,2026-09,1000,2026-09-05,z"))
	tronco.Contains(output.Stderr, "2016-10-05 is before 2026-09", "over 60 days from now")
	tronco.Contains(tronco.OK("payment", "open"), "INV-000001", "R$ 20,00 is open, in 1 document.")
}

func TestCreditReachesTheOldestOfManyUnpaidDocuments(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered"))
	tronco.Import(minutes(1, "2026-09", 10), minutes(2, "2026-10", 10), minutes(3, "2026-11", 100))
	for _, month := range []string{"2026-09", "2026-10", "2026-11"} {
		tronco.Close(month)
	}
	tronco.Apply(setup + "prefixes: [{prefix: '+551199', destination: free, from: 2026-11-01}]")
	tronco.Close("2026-12")
	tronco.Close("2027-01")
	tronco.Equal(tronco.SQL(paid), "240 240 1920 0 0")
}

func TestARefundIsPaidByWhoeverHoldsTheMoney(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	tronco.Apply(tronco.Edit(Acme, carrierMode, carrierMode+resellerMode) + Subscription("a", "metered",
		"payment: prepaid, deposits: [{reference: before, amount_cents: 200}, {reference: after, amount_cents: 300, paid_at: 2026-10-05}]"))
	tronco.OK("payment", "refund", "acme/a", "--amount-cents", "200", "--reason", "asked")
	tronco.OK("payment", "refund", "acme/a", "--amount-cents", "300", "--reason", "asked")
	tronco.Equal(tronco.SQL("SELECT amount_cents, holder FROM billing.receipts ORDER BY id"), "200 carrier\n300 reseller\n-200 carrier\n-300 reseller")
}
