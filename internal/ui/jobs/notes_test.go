package jobs_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/billing"
	"tronco/internal/domain/fiscal"
	"tronco/internal/platform/remote/remotetest"
	"tronco/internal/value/money"
	"tronco/internal/workflow/monthly"
)

// invoiced is a rig with Focus and one invoice, whose note is still to be issued.
func invoiced(t *testing.T) *rig {
	t.Helper()
	r := newRig(t, rates+setupWith(Subscription("a", "committed")), withFocus)
	r.Close("2026-09")
	return r
}

func (r *rig) notes() string {
	r.Helper()
	return r.column("status", "fiscal.notes")
}

func (r *rig) lastNote() string {
	r.Helper()
	return r.SQL("SELECT reference FROM fiscal.notes ORDER BY id DESC LIMIT 1")
}

func (r *rig) noteFile(reference, format string) string {
	r.Helper()
	_, reader, err := fiscal.Open(r.Context(), r.DB, r.services.Files, Operator, reference, format)
	r.must(err)
	content, err := io.ReadAll(reader)
	r.must(err)
	r.must(reader.Close())
	return string(content)
}

// atFocus returns the status and the total of each note there.
func (r *rig) atFocus() string {
	var notes []string
	for _, note := range r.focus.Notes() {
		notes = append(notes, fmt.Sprint(note.Status, " ", int64(note.Total)))
	}
	return strings.Join(notes, ", ")
}

func TestANoteIsForWhatIsPayableAndKeepsItsFiles(t *testing.T) {
	r := newRig(t, rates+setupWith(Subscription("a", "pooled", Channels(1))), withFocus, withAsaas)
	r.Import("1,a,2026-09-10 10:00:00,4020," + Mobile)
	r.Close("2026-09")
	r.run("issue_notes")
	r.Equal(r.column("status, problem", "fiscal.notes"), "waiting its boleto has not been made yet")
	r.wait(time.Minute)
	r.run("collect", "issue_notes", "issue_notes")
	note := r.focus.Notes()[0]
	r.Equal([]string{r.notes(), r.atFocus(), r.atAsaas()}, []string{"issued", "autorizado " + r.payable(), r.payable()})
	r.Equal(note.Barcode, r.column("barcode", "collection.charges"))
	r.Contains(r.noteFile(r.lastNote(), "xml"), note.Key)
	r.Contains(r.noteFile(r.lastNote(), "pdf"), "%PDF", note.Key)
	r.Equal(r.column("action", "fiscal.attempts"), "submit, read, download")
}

func TestNoNoteIsIssuedUntilRatesAreSet(t *testing.T) {
	setup := setupWith(Subscription("a", "committed"))
	r := newRig(t, setup, withFocus)
	r.Close("2026-09")
	r.run("issue_notes")
	r.Equal(r.notes(), "")
	r.Apply(rates + setup)
	r.run("issue_notes")
	r.Contains(r.column("status, problem", "fiscal.notes"), "waiting", "reissue it")
	_, err := billing.Reissue(r.Context(), r.DB, Operator, r.Clock(), invoice, "rates")
	r.must(err)
	r.run("issue_notes")
	r.Equal([]string{r.notes(), r.atFocus()}, "[cancelled, issued autorizado 3030]")
}

func TestAStatementHasNoNoteButTheWholesaleInvoiceDoes(t *testing.T) {
	setup := withSettings(rates+setupWith(Subscription("a", "committed", Channels(1))), "address: {"+address+"}")
	r := newRig(t, strings.Replace(setup, "vc1_invoices", "reseller_invoices", 1), withFocus)
	r.Close("2026-09")
	r.run("issue_notes")
	r.Equal(r.SQL("SELECT type, n.status FROM billing.documents LEFT JOIN fiscal.notes n USING (number) ORDER BY type"), "statement \nwholesale issued")
	r.Equal(r.atFocus(), "autorizado 606")
}

func TestAnInvoicesNoteLeavesOutWhatTopUpsCovered(t *testing.T) {
	r := newRig(t, withPix(rates+setupWith(Subscription("p", "metered", "payment: prepaid", Channels(2)))), withFocus)
	r.wait(-10 * day)
	r.receive(r.topUp(1000), "pix-1", 1010)
	r.run("issue_notes")
	r.wait(10 * day)
	r.Close("2026-09")
	r.run("issue_notes")
	r.Equal([]any{r.column("charged_cents", "billing.documents"), r.atFocus(), r.focus.Notes()[0].Prepaid}, "[2400 autorizado 1010, autorizado 1414 true]")
	r.Equal(r.payable(), "1414")
}

func TestWhatATopUpPaysOfAnInvoiceIsTaxedAndNotedOnce(t *testing.T) {
	setup := withPix(rates + setupWith(Subscription("p", "metered", "payment: prepaid", Channels(1))))
	t.Run("after the invoice's note", func(t *testing.T) {
		r := newRig(t, setup, withFocus)
		r.Close("2026-09")
		r.run("issue_notes")
		r.receive(r.topUp(2000), "pix-1", 2020)
		r.run("issue_notes")
		r.Equal([]string{r.atFocus(), r.payable(), r.SQL("SELECT balance_micros FROM billing.credit_wallets")}, "[autorizado 1212, autorizado 808 0 8000000]")
		r.receive(r.topUp(4000), "pix-2", 4040)
		r.run("issue_notes")
		r.Equal(r.atFocus(), "autorizado 1212, autorizado 808, autorizado 4040")
	})
	t.Run("between the month's end and its close", func(t *testing.T) {
		r := newRig(t, setup, withFocus)
		r.receive(r.topUp(1000), "pix-1", 1010)
		r.run("issue_notes")
		r.Close("2026-09")
		r.run("issue_notes")
		r.Equal([]string{r.atFocus(), r.payable()}, "[autorizado 1010, autorizado 202 202]")
		r.must(billing.Reverse(r.Context(), r.DB, Operator, r.Clock(), 1, "pix-1", 0, "returned"))
		r.Equal(r.payable(), "1212")
	})
}

func TestATopUpThatIsTakenBackLosesItsNote(t *testing.T) {
	r := newRig(t, withPix(rates+setupWith(Subscription("p", "metered", "payment: prepaid"))), withFocus)
	r.receive(r.topUp(1000), "pix-1", 1010)
	r.run("issue_notes")
	r.must(billing.Reverse(r.Context(), r.DB, Operator, r.Clock(), 1, "pix-1", 0, "returned"))
	r.run("issue_notes")
	r.Equal([]string{r.notes(), r.atFocus()}, "[cancelled cancelado 1010]")
}

func TestAMissingAddressShowsInTheReviewAndHoldsTheNote(t *testing.T) {
	setup := rates + setupWith(Subscription("a", "committed"))
	r := newRig(t, strings.Replace(setup, payerAddress, "", 1), withFocus)
	r.run("monthly_run")
	review, err := monthly.ReviewOf(r.Context(), r.DB, Operator, r.Clock())
	r.must(err)
	r.Contains(fmt.Sprintf("%+v", review.Fiscal), "HasRates:true HasIssuer:true", "Cliente Ltda.")
	r.Close("2026-09")
	r.run("issue_notes")
	r.Contains(r.column("status, problem", "fiscal.notes"), "waiting the payer needs an address")
	r.Apply(setup)
	r.wait(10 * time.Minute)
	r.run("issue_notes")
	r.Equal(r.atFocus(), "autorizado 3030")
}

func TestANoteIsIssuedOnceWhateverFails(t *testing.T) {
	r := invoiced(t)
	r.focus.Fail("POST", remotetest.Throttle, remotetest.Error, remotetest.HangAfter)
	r.focus.Fail("GET /arquivos", remotetest.Error)
	for _, failure := range []string{"asks to wait", "500", "Timeout", "500"} {
		r.fails("issue_notes", failure)
	}
	r.run("issue_notes")
	r.Equal([]string{r.notes(), r.atFocus()}, "[issued autorizado 3030]")
	r.Equal(r.column("action", "fiscal.attempts"), "submit, submit, submit, read, download, download")
	r.Contains(r.noteFile(r.lastNote(), "pdf"), "%PDF")
}

func TestAWrongTokenFailsNoNote(t *testing.T) {
	r := invoiced(t)
	token := r.focus.Token
	r.focus.Token = "another"
	r.fails("issue_notes", "403")
	r.focus.Token = token
	r.run("issue_notes")
	r.wait(time.Minute)
	r.run("issue_notes")
	r.Equal(r.notes(), "issued")
}

func TestABadKeyIssuesNothingEvenOnARetry(t *testing.T) {
	r := invoiced(t)
	r.focus.SpoilNextKey()
	r.run("issue_notes")
	r.must(fiscal.Retry(r.Context(), r.DB, Operator, r.lastNote()))
	r.run("issue_notes")
	r.Contains(r.column("status, problem", "fiscal.notes"), "failed", "access key")
	r.Equal(len(r.focus.Notes()), 1)
}

func TestARejectedNoteIsRetriedUnderAnotherReference(t *testing.T) {
	r := invoiced(t)
	r.focus.RejectNext("Uso denegado")
	r.run("issue_notes", "issue_notes")
	r.Equal(r.column("status, problem", "fiscal.notes"), "failed 999 Uso denegado")
	r.must(fiscal.Retry(r.Context(), r.DB, Operator, r.lastNote()))
	r.run("issue_notes")
	r.Equal([]string{r.notes(), r.atFocus()}, "[issued erro_autorizacao 3030, autorizado 3030]")
	r.Contains(fmt.Sprint(fiscal.Retry(r.Context(), r.DB, Operator, r.lastNote())), "not at that step")

	r.must(fiscal.Cancel(r.Context(), r.DB, Operator, r.lastNote(), "Emitida por engano"))
	r.focus.Fail("DELETE", remotetest.HangAfter)
	r.fails("issue_notes", "Timeout")
	r.run("issue_notes")
	r.Equal([]string{r.notes(), r.atFocus()}, "[cancelled erro_autorizacao 3030, cancelado 3030]")
}

func TestANoteIsReplacedAfterACreditNote(t *testing.T) {
	r := invoiced(t)
	r.run("issue_notes")
	_, err := billing.GiveCreditNote(r.Context(), r.DB, Operator, r.Clock(), invoice, 1000, "outage")
	r.must(err)
	r.run("issue_notes")
	notes := r.focus.Notes()
	r.Equal([]any{r.notes(), notes[1].Replaces, int64(notes[1].Total)}, []any{"replaced, issued", notes[0].Key, r.payable()})
}

func TestAReissueCancelsTheNoteOrElseReplacesIt(t *testing.T) {
	r := invoiced(t)
	reissue := func(number string) string {
		r.run("issue_notes")
		fresh, err := billing.Reissue(r.Context(), r.DB, Operator, r.Clock(), number, "another due date")
		r.must(err)
		r.connect(withFocus)
		r.run("issue_notes")
		r.wait(time.Minute)
		r.run("issue_notes")
		return fresh
	}
	second := reissue(invoice)
	r.Equal(r.atFocus(), "cancelado 3030, autorizado 3030")
	r.focus.RefuseCancelling()
	reissue(second)
	notes := r.focus.Notes()
	r.Equal([]string{r.notes(), notes[2].Replaces}, []string{"cancelled, replaced, issued", notes[1].Key})
}

func TestANoteThatHasNotBeenSentFollowsACreditNote(t *testing.T) {
	r := newRig(t, rates+setupWith(Subscription("a", "committed")))
	r.Close("2026-09")
	r.run("issue_notes")
	r.Equal(r.notes(), "requested")
	_, err := billing.GiveCreditNote(r.Context(), r.DB, Operator, r.Clock(), "INV-000001", 1000, "an outage")
	r.must(err)
	r.connect(withFocus)
	r.run("issue_notes")
	r.Equal([]string{r.atFocus(), r.payable()}, "[autorizado 2020 2020]")
}

// The odd amounts make each way of rounding give another total.
func TestANoteIsForWhatIsPayableAfterATopUpPaidPartOfItsInvoice(t *testing.T) {
	setup := strings.NewReplacer("cbs_pct: 0.9", "cbs_pct: 8.8", "ibs_city_pct: 0,", "ibs_city_pct: 0.05,").Replace(rates)
	for _, paid := range []money.Cents{333, 617, 1009} {
		t.Run(fmt.Sprint(int64(paid)), func(t *testing.T) {
			r := newRig(t, withPix(setup+setupWith(Subscription("p", "pooled", "payment: prepaid", Channels(3)))), withFocus)
			r.Import("1,p,2026-09-10 10:00:00,4020," + Mobile)
			r.receive(r.topUp(100), "pix-1", paid)
			r.receive(r.topUp(100), "pix-2", 211)
			r.run("issue_notes")
			r.Close("2026-09")
			r.run("issue_notes")
			r.Equal(r.atFocus(), fmt.Sprintf("autorizado %d, autorizado 211, autorizado %s", paid, r.payable()))
		})
	}
}

func TestRatesThatAreSetAfterAnInvoiceWasPaidComeOutOfWhatWasPaid(t *testing.T) {
	setup := setupWith(Subscription("a", "committed"))
	r := newRig(t, setup, withFocus)
	r.Close("2026-09")
	r.receive(invoice, "pix-1", 3000)
	r.Apply(rates + setup)
	r.run("issue_notes")
	r.Equal([]string{r.atFocus(), r.column("value_cents, tax_cents", "fiscal.notes")}, "[autorizado 3000 2970 30]")
}

func TestAnOverpaymentThatReachesAWalletHasANoteUntilEitherPaymentGoesBack(t *testing.T) {
	r := newRig(t, rates+setupWith(Subscription("p", "metered", "payment: prepaid", Channels(1))), withFocus)
	r.Close("2026-09")
	r.receive(invoice, "pix-1", 1212)
	r.run("issue_notes")
	r.receive(invoice, "pix-2", 1212)
	r.run("issue_notes")
	r.Equal([]any{r.atFocus(), r.focus.Notes()[1].Prepaid}, "[autorizado 1212, autorizado 1212 true]")
	r.must(billing.Reverse(r.Context(), r.DB, Operator, r.Clock(), 1, "pix-1", 0, "paid twice"))
	r.run("issue_notes")
	r.Equal([]string{r.atFocus(), r.payable()}, "[autorizado 1212, cancelado 1212 0]")
}

func TestADepositThatIsTakenBackLeavesItsInvoicePayable(t *testing.T) {
	r := newRig(t, withPix(rates+setupWith(Subscription("p", "metered", "payment: prepaid", Channels(1)))), withFocus)
	r.wait(-10 * day)
	r.receive(r.topUp(2000), "card-1", 2020)
	r.run("issue_notes")
	r.wait(10 * day)
	r.Close("2026-09")
	r.Equal(r.payable(), "0")
	r.must(billing.Reverse(r.Context(), r.DB, Operator, r.Clock(), 1, "card-1", 0, "chargeback"))
	r.wait(25 * day)
	r.run("issue_notes", "dun")
	r.Equal([]string{r.payable(), r.SQL("SELECT DISTINCT kind FROM messages.outbox")}, "[1212 notice]")
	r.receive(invoice, "pix-1", 1212)
	r.run("issue_notes")
	r.Equal([]string{r.column("payable_cents, paid_at IS NOT NULL", "billing.documents"), r.atFocus()}, "[0 t cancelado 2020, autorizado 1212]")
}
