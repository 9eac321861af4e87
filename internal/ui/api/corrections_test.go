package api_test

import (
	"testing"

	. "tronco/internal/app/apptest"
)

var metered = Acme + Subscription("a", "metered")

func TestACreditNotePaysWhatIsOpenAndTheRestIsCredit(t *testing.T) {
	b := newBooks(t, metered)
	b.post(422, first+"/credit-notes", `{"amount_cents": 400, "reason": ""}`)
	b.post(422, first+"/credit-notes", `{"amount_cents": 2401, "reason": "outage"}`)
	b.Equal(b.post(201, first+"/credit-notes", `{"amount_cents": 400, "reason": "outage"}`).Field("number"), "CRN-000001")
	b.stands(first, 400, 2000)
	b.pay(first, "p", 1700)
	b.post(201, first+"/credit-notes", `{"amount_cents": 500, "reason": "another"}`)
	b.stands(first, 2400, 0)
	b.post(422, first+"/credit-notes", `{"amount_cents": 1501, "reason": "too much"}`)

	b.Import("2,a,2026-10-01 10:00:00,600," + Mobile)
	b.Equal(b.closes("2026-10"), "300 0 300")
	b.stands("/documents/INV-000002", 200, 40)
	b.Equal(b.rows("/payout-lines", "number margin_cents"), "CRN-000001 -400, CRN-000002 -500, INV-000001 1200")
	b.post(201, first+"/credit-notes", `{"amount_cents": 100, "reason": "after its payout"}`)
	b.Equal(b.closes("2026-11"), "120 -100 20")
	b.Equal(b.closes("2026-12"), "0 0 0")
	b.Equal(b.rows("/revenue", "month plan sell_cents cost_cents margin_cents"), "2026-10 metered 240 120 120, 2026-09 metered 1400 1200 200")
}

func TestAWaivedInvoiceLeavesItsCostToTheResellerAsAPayableInvoice(t *testing.T) {
	b := newBooks(t, carrierPix+tenPercent+metered)
	b.post(201, first+"/cancellation", `{"reason": "fraud"}`)
	b.Equal(fields(b.admin.Get(first), "status cancel_reason charged_cents payable_cents pix_code"), "cancelled fraud 2400 0 ")
	b.post(409, first+"/cancellation", `{"reason": "again"}`)
	b.post(409, first+"/reissue", `{"reason": "again"}`)

	b.Equal(b.closes("2026-10"), "-1200 0 -1200")
	payout := b.admin.Get("/resellers/acme/payouts/2026-09")
	b.Equal(payout.Field("status"), "netted_to_invoice")
	owed := "/documents/" + payout.Field("number")
	b.admin.Get(owed).Is(200, `"type":"shortfall"`, "pix@carrier.example", "540513.20")
	b.post(409, "/resellers/acme/payouts/2026-09/commission-invoice?invoice=1", "%PDF-1.4")
	b.pay(owed, "p", 1320)
	b.stands(owed, 1200, 0)
}

func TestPaymentsFollowAReissue(t *testing.T) {
	b := newBooks(t, tenPercent+metered)
	b.Equal(b.admin.Get(first).Field("due_date"), "2026-10-13") // the 10th is a Saturday, and the 12th a holiday
	b.pay(first, "before", 1100)
	b.on("2026-10-20")
	b.Apply(b.Edit(metered, "Cliente Ltda.", "Cliente Novo Ltda."))
	const second, third = "/documents/INV-000002", "/documents/INV-000003"
	b.Equal(b.post(201, first+"/reissue", `{"reason": "new name"}`).Field("number"), "INV-000002")
	b.Equal(fields(b.admin.Get(first), "status payable_cents payer_name"), "reissued 0 Cliente Ltda.")
	b.Equal(fields(b.admin.Get(second), "status due_date payer_name lines.*.sell_cents"), "issued 2026-11-10 Cliente Novo Ltda. 2400")
	b.stands(second, 1000, 1540)
	b.post(409, first+"/credit-notes", `{"amount_cents": 1, "reason": "the old one"}`)
	b.pay(first, "with the old code", 440)
	b.stands(second, 1400, 1100)
	b.pay(second, "the rest", 1100)
	b.Equal(b.rows("/receipts?number=INV-000002", "amount_cents tax_cents"), "1000 100, 400 40, 1000 100")
	b.post(201, second+"/reissue", `{"reason": "once more"}`)
	b.stands(third, 2400, 0)
	b.Equal(b.closes("2026-10"), "1200 0 1200")

	b.post(201, third+"/reissue", `{"reason": "after its payout"}`)
	b.Equal(b.closes("2026-11"), "0 0 0")
	b.reverse(204, "before", 0)
	b.Equal(b.rows("/documents?open=true", "first_number payable_cents"), "INV-000001 1100")
	b.Equal(b.closes("2026-12"), "0 -1200 -1200")
}

func TestAPaymentThatIsTakenBackLeavesThePayoutOnce(t *testing.T) {
	b := newBooks(t, metered)
	b.pay(first, "p", 2400)
	b.Equal(b.closes("2026-10"), "1200 0 1200")
	b.reverse(404, "unknown", 0)
	b.reverse(422, "p", 2401)
	b.reverse(422, "p", -1)
	b.reverse(204, "p", 400)
	b.stands(first, 2000, 400)
	b.Equal(b.closes("2026-11"), "0 -1200 -1200")
	b.Equal(b.rows("/payout-lines?payout=2026-10", "number month margin_cents taken_back"), "INV-000001 2026-09 -1200 true")
	b.reverse(204, "p", 0)
	b.reverse(409, "p", 0)
	b.stands(first, 0, 2400)
	b.Equal(b.closes("2026-12"), "0 0 0")
	b.pay(first, "again", 2400)
	b.Equal(b.closes("2027-01"), "0 1200 1200")

	b.reverse(204, "again", 0)
	b.pay(first, "before the close", 2400)
	b.Equal(b.closes("2027-02"), "0 0 0")
}

func TestADepositThatIsTakenBackLeavesTheWalletAndThePayout(t *testing.T) {
	b := newBooks(t, Acme+Subscription("a", "metered", Prepaid("d", 5000)))
	b.Equal(b.Balance("a"), 2600)
	b.reverse(204, "d", 600)
	b.Equal(b.Balance("a"), 2000)
	b.Equal(b.closes("2026-10"), "1200 0 1200")

	b.reverse(204, "d", 0) // of which September has used 2400
	b.Equal(b.Balance("a"), 0)
	b.Equal(b.closes("2026-11"), "0 -1200 -1200")
	b.post(200, ofA+"/deposits", `{"reference": "too little", "amount_cents": 1000}`)
	b.Equal(b.Balance("a"), 0)
	b.Equal(b.closes("2026-12"), "0 0 0")
	b.post(200, ofA+"/deposits", `{"reference": "enough", "amount_cents": 2000}`)
	b.Equal(b.Balance("a"), 600)
	b.Equal(b.closes("2027-01"), "0 1200 1200")
	b.Equal(b.Balance("a"), 600)
}

func TestADepositThatCallsHaveSpentIsOwedOnceTakenBack(t *testing.T) {
	b := newBooks(t, Acme+Subscription("a", "metered", Prepaid("d", 2400)))
	b.post(200, ofA+"/deposits", `{"reference": "card", "amount_cents": 1000}`)
	b.Import("2,a,2026-10-01 11:00:00,600," + Mobile)
	b.Equal(b.Balance("a"), 760)
	b.reverse(204, "card", 0)
	b.Equal(b.Balance("a"), 0)
	b.closes("2026-10")
	b.stands("/documents/INV-000002", 0, 240)
}

func TestTaxesFinesAndInterestAreNeverCreditOrMargin(t *testing.T) {
	b := newBooks(t, carrierPix+tenPercent+metered)
	b.Equal(fields(b.admin.Get(first).Is(200, "540526.40"), "due_cents tax_cents payable_cents"), "2400 240 2640")
	b.pay(first, "part", 660)
	b.stands(first, 600, 1980)
	b.admin.Get(first).Is(200, "540519.80")

	b.on("2026-10-28") // 15 days late: 2% and 0.5% of 1980
	b.Equal(fields(b.admin.Get(first), "fine_cents interest_cents"), "40 10")
	const late = `{"reference": "late", "amount_cents": 2030, "fine_cents": %d, "interest_cents": 10, "fee_cents": 99, "paid_at": "2026-10-28"}`
	b.post(422, first+"/payments", late, 2031)
	b.post(200, first+"/payments", late, 40)
	b.Equal(b.post(200, first+"/payments", late, 40).Field("repeated"), true)
	b.stands(first, 2400, 0)
	b.post(200, "/payment-imports", "invoice,amount_cents,fine_cents,interest_cents,paid_at,reference\nINV-000001,2030,40,10,2026-10-28,twice")
	b.Equal(b.rows("/receipts", "amount_cents tax_cents fine_cents interest_cents fee_cents"), "600 60 0 0 , 1800 180 40 10 99, 1980 0 40 10 ")

	b.Import("2,a,2026-10-10 10:00:00,6000," + Mobile)
	b.Equal(b.closes("2026-10"), "1200 0 1200")
	b.stands("/documents/INV-000002", 1800, 660)
	b.reverse(204, "twice", 0)
	b.stands("/documents/INV-000002", 0, 2640)
	b.reverse(204, "late", 0)
	b.stands(first, 600, 1980)
}

func TestMoneyPaysTheTaxHoweverItReachesAnInvoice(t *testing.T) {
	const second = "/documents/INV-000002"
	b := newBooks(t, tenPercent+metered)
	b.Import("2,a,2026-10-10 10:00:00,6000," + Mobile)
	b.closes("2026-10")
	b.pay(first, "both", 5280)
	b.stands(second, 2400, 0)
	b.pay(first, "again", 2640)
	b.reverse(204, "both", 0)
	b.stands(first, 2400, 0)
	b.stands(second, 0, 2640)

	b.pay(second, "last", 2640)
	b.post(201, second+"/cancellation", `{"reason": "a mistake"}`)
	b.post(422, ofA+"/refunds", `{"amount_cents": 2641, "reason": "cancelled"}`)
	b.post(200, ofA+"/refunds", `{"amount_cents": 2640, "reason": "cancelled"}`)
}

func TestNobodyTakesAReferenceThatTroncoWillNeed(t *testing.T) {
	b := newBooks(t, metered)
	for _, reference := range []string{"tronco:transfer:2026-12", "CRN-000001", "bank:1", "provider:x:1"} {
		b.post(422, first+"/payments", `{"reference": %q, "amount_cents": 1, "paid_at": "2026-10-01"}`, reference)
	}
}

func TestAWrongMatchIsTakenBackAndMadeAgain(t *testing.T) {
	b := newBooks(t, metered+Subscription("b", "committed"))
	b.post(200, "/bank-statements", statement("20261001,24.00,PIX"))
	b.post(204, "/bank-entries/1/match", `{"subject": "INV-000002"}`)
	b.post(409, "/bank-entries/1/match", `{"subject": "INV-000001"}`)
	b.reverse(204, "bank:1", 0)
	b.post(204, "/bank-entries/1/match", `{"subject": "INV-000001"}`)
	b.post(409, "/bank-entries/1/match", `{"subject": "INV-000002"}`)
	b.stands(first, 2400, 0)
	b.stands("/documents/INV-000002", 0, 3000)
}

func TestTaxThatIsWaivedStaysSoWhenAPaymentIsTakenBack(t *testing.T) {
	b := newBooks(t, tenPercent+metered)
	b.post(201, first+"/credit-notes", `{"amount_cents": 400, "reason": "outage"}`)
	b.stands(first, 400, 2200)
	b.pay(first, "p", 2200)
	b.post(201, first+"/credit-notes", `{"amount_cents": 1000, "reason": "another"}`)
	b.reverse(204, "p", 0)
	b.stands(first, 1400, 1100)
	b.pay(first, "q", 1100)
	b.post(201, first+"/cancellation", `{"reason": "fraud"}`)
	b.reverse(204, "q", 0)
	b.stands(first, 2400, 0)
}
