package jobs_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/connector/asaas"
	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/inbox"
	"tronco/internal/platform/remote/remotetest"
)

// charged is a rig whose one invoice has its charge, and that charge's id.
func charged(t *testing.T) (*rig, string) {
	t.Helper()
	r := newRig(t, rates+setupWith(Subscription("a", "committed")), withAsaas)
	r.Close("2026-09")
	r.run("collect")
	return r, r.asaas.Charges()[0].ID
}

// hear works webhooks that have been stored.
func (r *rig) hear(events ...string) {
	r.Helper()
	for _, event := range events {
		key, charge, err := asaas.ParseEvent([]byte(event))
		r.must(err)
		_, err = inbox.Put(r.Context(), r.DB, inbox.Asaas, key, charge, []byte(event))
		r.must(err)
	}
	r.run("collect")
	r.Equal(r.column("problem", "integration.inbox WHERE status <> 'done'"), "")
}

// atAsaas returns the amounts of the charges there, with a minus before one that was removed.
func (r *rig) atAsaas() string {
	var amounts []string
	for _, c := range r.asaas.Charges() {
		amounts = append(amounts, fmt.Sprint(map[bool]string{true: "-"}[c.Deleted], int64(c.Amount)))
	}
	return strings.Join(amounts, " ")
}

func (r *rig) receipts() string {
	r.Helper()
	return r.column("kind, amount_cents, tax_cents, fine_cents, interest_cents, fee_cents", "billing.receipts")
}

// margins closes a month, and returns the margin of each payout so far.
func (r *rig) margins(month string) string {
	r.Helper()
	r.wait(32 * day)
	r.Close(month)
	return r.column("margin_cents", "billing.payouts WHERE margin_cents <> 0")
}

func TestAnInvoiceGetsOneChargeWhateverFails(t *testing.T) {
	r := newRig(t, rates+setupWith(Subscription("a", "committed")), withAsaas)
	r.Close("2026-09")
	r.asaas.Fail("POST /v3/payments", remotetest.Throttle, remotetest.Error, remotetest.HangAfter)
	r.asaas.Fail("GET /v3/payments/", remotetest.Error)
	for _, failure := range []string{"asks to wait", "500", "Timeout", "500"} {
		r.fails("collect", failure)
	}
	r.run("collect", "collect")
	r.Equal([]string{r.atAsaas(), r.column("status, problem", "collection.charges")}, "[3030 open ]")
	d, err := collection.DocumentOf(r.Context(), r.DB, Operator, r.Clock(), invoice)
	r.must(err)
	r.Equal([]any{d.PixCode[:6], len(d.BoletoLine), d.Barcode[9:19], d.Link != ""}, "[000201 47 0000003030 true]")
}

func TestARateLimitRestsAllCharges(t *testing.T) {
	r := newRig(t, setupWith(Subscription("a", "committed"), Subscription("b", "committed")), withAsaas)
	r.Close("2026-09")
	r.asaas.Fail("POST /v3/payments", remotetest.Throttle)
	r.Contains(fmt.Sprint(r.chores["collect"](r.Context())), "asks to wait")
	r.run("collect")
	r.Equal(r.atAsaas(), "")
	r.wait(time.Second)
	r.run("collect")
	r.Equal(r.atAsaas(), "3000 3000")
}

func TestATopUpIsChargedAndCreditedOnce(t *testing.T) {
	r := newRig(t, rates+setupWith(Subscription("p", "metered", "payment: prepaid")), withAsaas)
	r.Equal(r.topUp(2000), r.topUp(2000))
	r.topUp(5000)
	r.asaas.Fail("POST /v3/payments", remotetest.HangAfter)
	r.fails("collect", "Timeout")
	id := r.asaas.Charges()[0].ID
	r.hear(r.asaas.Pay(id, 2020, r.today())) // before tronco knows that it was made
	r.Equal([]string{r.atAsaas(), r.Balance("p"), r.receipts()}, "[2020 5050 2000 deposit 2000 20 0 0 99]")

	r.wait(6 * day)
	r.run("collect")
	r.Equal([]string{r.atAsaas(), r.Balance("p")}, "[2020 -5050 2000]")
	r.hear(r.asaas.Chargeback(id))
	r.Equal(r.Balance("p"), "0")
	r.hear(r.asaas.Overturn(id))
	r.Equal(r.Balance("p"), "2000")
}

func TestWebhooksMayRepeatAndCross(t *testing.T) {
	r, id := charged(t)
	paid, refunded := r.asaas.Pay(id, 3030, r.today()), r.asaas.Refund(id, 1010)
	r.hear(refunded, paid, refunded)
	r.hear(paid)
	r.Equal([]string{r.receipts(), r.payable(), r.atAsaas()}, "[payment 2000 20 0 0 99 1010 3030 1010]")
}

func TestAChargeRefundedUnseenIsMadeAgain(t *testing.T) {
	r, id := charged(t)
	r.hear(r.asaas.Pay(id, 3030, r.today()), r.asaas.Refund(id, 3030))
	r.Equal([]string{r.receipts(), r.column("status", "collection.charges")}, "[ paid, open]")
}

func TestPollingFindsWhatNoWebhookTold(t *testing.T) {
	r, id := charged(t)
	r.asaas.Pay(id, 3030, r.today())
	r.run("collect")
	r.Equal(r.payable(), "3030")
	r.wait(time.Hour)
	r.asaas.Fail("GET /v3/payments", remotetest.Error)
	r.fails("collect", "500")
	r.run("collect")
	r.Equal(r.payable(), "3030") // a poll that failed rests
	r.wait(3 * time.Minute)
	r.run("collect")
	r.Equal(r.payable(), "0")

	r.wait(40 * day)
	r.run("collect")
	r.asaas.Refund(id, 1010)
	r.wait(time.Hour)
	r.run("collect")
	r.Equal([]string{r.receipts(), r.payable()}, "[payment 3000 30 0 0 99, reversal -1000 -10 0 0 0 1010]")
}

func TestAPartialPaymentLeavesAChargeForTheRest(t *testing.T) {
	r, id := charged(t)
	r.hear(r.asaas.Pay(id, 2020, r.today()))
	r.Equal([]string{r.payable(), r.atAsaas()}, "[1010 3030 1010]")
	r.hear(r.asaas.Pay(r.asaas.Charges()[1].ID, 1010, r.today()))
	r.Equal([]string{r.payable(), r.margins("2026-10")}, "[0 3000]")
}

func TestADoublePaymentBecomesCredit(t *testing.T) {
	r, id := charged(t)
	r.receive(invoice, "bank", 3030)
	r.run("collect")
	r.Equal(r.atAsaas(), "-3030")
	r.hear(r.asaas.Pay(id, 3030, r.today()))
	r.Equal(r.receipts(), "payment 3000 30 0 0 0, payment 3030 0 0 0 99")
	r.margins("2026-10")
	r.Equal(r.column("paid_cents", "billing.documents"), "3000, 3000")
}

func TestALatePaymentKeepsItsFineApart(t *testing.T) {
	r, id := charged(t)
	r.wait(22 * day)
	r.hear(r.asaas.Pay(id, 3101, r.today()))
	r.Equal([]string{r.receipts(), r.payable()}, "[payment 3000 30 61 10 99 0]")
	r.Equal([]string{r.margins("2026-10"), r.payable()}, "[3000 0, 3030]")
}

func TestAChargebackIsTakenFromThePayoutUntilItIsOverturned(t *testing.T) {
	r, id := charged(t)
	r.hear(r.asaas.Pay(id, 3030, r.today()))
	r.Equal(r.margins("2026-10"), "3000")
	counted := func() string {
		return r.SQL("SELECT sum(sell_cents) FROM billing.payout_lines WHERE number = '%s'", invoice)
	}
	r.hear(r.asaas.Chargeback(id))
	r.Equal([]string{r.payable(), r.atAsaas()}, "[3030, 3030 3030 3030 3030]")
	r.margins("2026-11")
	r.Equal(counted(), "0")
	r.hear(r.asaas.Overturn(id))
	r.Equal(r.column("status", "collection.charges WHERE subject = 'INV-000001'"), "paid, cancelled")
	r.margins("2026-12")
	r.Equal(counted(), "3000")
}

func TestAChargeFollowsItsInvoice(t *testing.T) {
	r, first := charged(t)
	fresh, err := billing.Reissue(r.Context(), r.DB, Operator, r.Clock(), invoice, "another name")
	r.must(err)
	r.asaas.Fail("DELETE", remotetest.HangAfter)
	r.fails("collect", "Timeout")
	r.run("collect")
	r.Equal(r.atAsaas(), "-3030 3030")
	_, err = billing.Waive(r.Context(), r.DB, Operator, r.Clock(), fresh, "goodwill")
	r.must(err)
	r.run("collect")
	r.Equal(r.atAsaas(), "-3030 -3030")
	r.hear(r.asaas.Pay(first, 3030, r.today()))
	r.Equal(r.receipts(), "credit_note 3000 30 0 0 0, payment 3030 0 0 0 99")
}

func TestASmallAmountStaysCollectable(t *testing.T) {
	setup := setupWith(Subscription("a", "metered"))
	small := func(t *testing.T, setup string) *rig {
		t.Helper()
		r := newRig(t, setup, withAsaas)
		r.Import("1,a,2026-09-10 10:00:00,600," + Landline)
		r.Close("2026-09")
		r.run("collect")
		return r
	}
	t.Run("by the carrier's key", func(t *testing.T) {
		r := small(t, withPix(setup))
		d, err := collection.DocumentOf(r.Context(), r.DB, Operator, r.Clock(), invoice)
		r.must(err)
		r.Contains(d.PixCode, "pix@tel.example", "54041.20")
		r.Equal(r.atAsaas(), "")
	})
	t.Run("with the rest as credit", func(t *testing.T) {
		r := small(t, setup)
		r.hear(r.asaas.Pay(r.asaas.Charges()[0].ID, 500, r.today()))
		r.Equal([]string{r.atAsaas(), r.receipts(), r.payable()}, "[500 payment 500 0 0 0 99 0]")
	})
}
