package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/connector/mail"
	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/messages"
	"tronco/internal/platform/remote/remotetest"
	"tronco/internal/value/money"
)

// post is a courier with a mail server, and PDFs that a test can break.
type post struct {
	*rig
	courier messages.Courier
	mails   chan string
	broken  string
}

func (r *rig) withMail() *post {
	r.Helper()
	server, mails := MailServer(r.TB)
	mailer, err := mail.New("smtp://"+server, "contas@tel.example")
	r.must(err)
	r.Contains(fmt.Sprint(mailer.SendLetter(r.Context(), messages.Letter{To: "first@tel.example"})), "421")
	p := &post{rig: r, mails: mails}
	p.courier = messages.Courier{DB: r.DB, Mailer: mailer, Site: r.services.Site, Attach: p.attach, Actor: Operator, Now: r.Clock}
	return p
}

func (p *post) attach(ctx context.Context, number string) (string, []byte, error) {
	if number == p.broken {
		return "", nil, errors.New("out of order")
	}
	d, err := collection.DocumentOf(ctx, p.DB, Operator, p.Clock(), number)
	return d.PixCode, []byte("%PDF-1"), err
}

// deliver writes and mails all that is due, and returns the mails.
func (p *post) deliver() (mails []string) {
	p.Helper()
	p.run("dun", "publish_events", "write_messages")
	p.must(p.courier.Send(p.Context(), messages.Email))
	for len(p.mails) > 0 {
		mails = append(mails, <-p.mails)
	}
	return mails
}

// one is deliver for exactly one mail, which has some parts.
func (p *post) one(parts ...string) string {
	p.Helper()
	mails := p.deliver()
	if len(mails) != 1 {
		p.Fatalf("want one mail, got %d; the outbox has: %s", len(mails), p.outbox(messages.Email))
	}
	p.Contains(mails[0], parts...)
	return mails[0]
}

func (r *rig) outbox(channel messages.Channel) string {
	r.Helper()
	return r.column("kind, status", "messages.outbox WHERE channel = '"+string(channel)+"'")
}

func (r *rig) blocks() string {
	r.Helper()
	r.run("publish_events")
	return r.column("reason", "control.blocks WHERE lifted_at IS NULL")
}

func TestAnUnpaidInvoiceGoesFromLetterToBlockAndBack(t *testing.T) {
	setup := withSettings(setupWith(Subscription("a", "committed")), "brand: {name: Acme Fone, colour: '#0f766e', support_email: ajuda@acme.example}, dunning: {suspend_after_days: 15}")
	r := newRig(t, withPix(rates+setup), withTwilio).withMail()
	r.Close("2026-09")
	r.one(`From: "Acme Fone" <contas@tel.example>`, "To: <contas@cliente.example>", "Reply-To: <ajuda@acme.example>", "#0f766e", "R$ 30,30", "13/10/2026",
		`filename="INV-000001.pdf"`, "JVBERi0x", "pix@tel.example", "List-Unsubscribe:", "https://acme.tel.example/unsubscribe/")
	r.wait(9 * day)
	r.one("Lembramos")
	r.Equal(len(r.deliver()), 0)
	r.wait(6 * day)
	r.one("Ainda não recebemos")
	r.wait(4 * day)
	r.Equal(strings.Contains(r.one("notificação formal", "15 dias"), "unsubscribe"), false)
	r.run("send_sms")
	r.wait(15 * day)
	r.Equal([]any{len(r.deliver()), r.blocks()}, "[0 ]")
	r.wait(day)
	r.one("há fatura em atraso")
	r.run("send_sms")
	r.Close("2026-10")
	r.one("INV-000002")

	r.receive(invoice, "part", 1000)
	r.one("pagamento de R$ 10,00")
	r.Equal(r.blocks(), "overdue")
	r.receive(invoice, "rest", 2030)
	r.Equal(r.blocks(), "")
	r.Contains(strings.Join(r.deliver(), ""), "pagamento de R$ 20,30", "voltaram ao normal")
	r.run("send_sms")
	r.Equal(r.outbox(messages.SMS), "notice sent, block sent, unblock sent")
	r.Equal(r.twilio.Texts()[2], "{To:+5511999990000 Body:Acme Fone: as chamadas de a voltaram ao normal.}")
}

func TestTheDaysCountFromWhenTheNoticeWasSent(t *testing.T) {
	r := newRig(t, withSettings(setupWith(Subscription("a", "committed")), "dunning: {suspend_after_days: 15}"))
	r.Close("2026-09")
	for range 3 {
		r.run("write_messages", "dun", "send_mail")
		r.wait(20 * day)
	}
	r.Equal([]string{r.outbox(messages.Email), r.outbox(messages.SMS), r.blocks()}, "[invoice waiting, notice waiting notice waiting ]")
	r.must(messages.MarkSent(r.Context(), r.DB, Operator, r.Clock(), r.column("id", "messages.outbox WHERE kind = 'notice' AND channel = 'email'")))
	r.wait(15 * day)
	r.run("dun")
	r.Equal(r.blocks(), "")
	r.wait(day)
	r.run("dun")
	r.OK("block", "add", "acme/a")
	r.Equal(r.blocks(), "overdue, manual")

	r.receive(invoice, "all", 3000)
	r.Equal(r.blocks(), "manual")
	r.run("write_messages", "dun")
	r.Equal(r.outbox(messages.SMS), "notice dropped, block waiting, block waiting")
	r.must(billing.Reverse(r.Context(), r.DB, Operator, r.Clock(), 1, "all", 0, "returned"))
	r.run("dun")
	r.Equal([]string{r.blocks(), r.column("status", "messages.outbox WHERE kind = 'notice' AND channel = 'email'")}, "[manual sent, waiting]")
}

func TestAnOptOutSparesOnlyTheNoticeAndNothingBlocksByDefault(t *testing.T) {
	r := newRig(t, setupWith(Subscription("a", "committed")), withTwilio).withMail()
	r.Close("2026-09")
	_, rest, _ := strings.Cut(r.one(), messages.OptOutPath)
	r.Contains(fmt.Sprint(messages.Unsubscribe(r.Context(), r.DB, 2, rest[:36])), "no such message")
	r.must(messages.Unsubscribe(r.Context(), r.DB, 1, rest[:36]))
	r.must(messages.SetOptOut(r.Context(), r.DB, Operator, "acme", "(11) 99999-0000", true))
	r.OK("block", "add", "acme/a")
	r.OK("block", "lift", "acme/a")
	r.wait(10 * day)
	r.Equal(len(r.deliver()), 0)
	r.wait(10 * day)
	r.one("notificação formal")
	r.run("send_sms")
	r.Equal(r.outbox(messages.SMS), "block dropped, unblock dropped, notice sent")
	r.wait(90 * day)
	r.Equal([]any{len(r.deliver()), r.blocks()}, "[0 ]")
}

func TestALowBalanceAndANearLimitAreToldOnce(t *testing.T) {
	r := newRig(t, withPix(setupWith(Subscription("p", "metered", Prepaid("first", 1100)), Subscription("a", "metered", "credit_limit_cents: 1000"))), withTwilio).withMail()
	r.deliver()
	r.Import("1,p,2026-10-01 09:00:00,600," + Mobile)
	r.one("O saldo de p é de R$ 8,60")
	r.Import("2,p,2026-10-01 09:30:00,60,"+Mobile, "3,a,2026-10-01 10:00:00,2100,"+Mobile)
	r.one("chegou a R$ 8,40, de um limite de R$ 10,00")
	r.run("send_sms")
	r.Equal([]any{r.outbox(messages.SMS), len(r.twilio.Texts())}, "[low_balance sent, limit sent 2]")
}

func TestATextIsSentOnceWhateverFails(t *testing.T) {
	r := newRig(t, setupWith(Subscription("a", "metered")), withTwilio)
	r.OK("block", "add", "acme/a")
	r.run("write_messages")
	token := r.twilio.Token
	r.twilio.Token = "another"
	r.fails("send_sms", "401")
	r.twilio.Token = token
	r.twilio.Fail("POST", remotetest.Throttle, remotetest.Error, remotetest.HangAfter)
	for _, failure := range []string{"asks to wait", "500", "Timeout"} {
		r.fails("send_sms", failure)
	}
	r.run("send_sms")
	r.Equal([]any{r.outbox(messages.SMS), len(r.twilio.Texts())}, "[block sent 1]")
}

func TestABlockIsNotToldAfterItsEnd(t *testing.T) {
	r := newRig(t, setupWith(Subscription("a", "metered")), withTwilio)
	r.OK("block", "add", "acme/a")
	r.OK("block", "lift", "acme/a")
	r.run("write_messages")
	r.twilio.Fail("POST", remotetest.Error)
	r.fails("send_sms", "500")
	r.run("send_sms")
	r.Equal(r.outbox(messages.SMS), "block dropped, unblock sent")
}

func TestABrokenPDFHoldsUpOnlyItsOwnLetterAndOnlyForAnHour(t *testing.T) {
	r := newRig(t, setupWith(Subscription("a", "committed"), Subscription("b", "committed"))).withMail()
	r.Close("2026-09")
	r.broken = invoice
	r.one("INV-000002.pdf")
	r.Equal(r.column("problem", "messages.outbox WHERE status = 'waiting'"), "its PDF could not be made: out of order")
	r.wait(time.Hour)
	r.Equal(strings.Contains(r.one("/documents/"+invoice), ".pdf"), false)
}

func TestALetterThatIsRefusedWaitsForAPerson(t *testing.T) {
	r := newRig(t, strings.Replace(setupWith(Subscription("a", "committed")), "contas@cliente", "nobody@cliente", 1)).withMail()
	r.Close("2026-09")
	r.Equal([]any{len(r.deliver()), r.outbox(messages.Email)}, "[0 invoice failed]")
	r.Contains(r.column("problem", "messages.outbox"), "no such user")
	r.must(messages.Requeue(r.Context(), r.DB, Operator, r.column("id", "messages.outbox")))
	r.Equal(r.outbox(messages.Email), "invoice waiting")
}

func TestOfTwoNoticesThatWaitOnlyTheLaterIsSent(t *testing.T) {
	r := newRig(t, setupWith(Subscription("a", "committed")))
	r.Close("2026-09")
	r.receive("INV-000001", "pix-1", 1000)
	r.run("write_messages")
	r.wait(20 * day)
	r.run("dun")
	r.must(billing.Reverse(r.Context(), r.DB, Operator, r.Clock(), 1, "pix-1", 0, "returned"))
	r.withMail().one("R$ 30,00")
	r.Equal(r.column("status", "messages.outbox WHERE kind = 'notice' AND channel = 'email'"), "dropped, sent")
}

func TestAResellerCannotSoftenTheTermsOfItsOwnDebts(t *testing.T) {
	const lenient = "billing_email: contas@acme.example, dunning: {fine_pct: 0, interest_pct: 0, remind_before_days: 0, remind_after_days: 0, notice_after_days: 0}"
	r := newRig(t, withSettings(setupWith(Subscription("a", "committed")), lenient))
	r.Apply("resellers: [{slug: acme, own_use: [{code: office, from: 2026-09-01, channels: [{from: 2026-09-01, quantity: 5}]}]}]")
	r.Close("2026-09")
	r.wait(25 * day)
	r.run("dun")
	r.Equal(r.column("kind, recipient", "messages.outbox"), "notice contas@acme.example")
	var fines []money.Cents
	for number := range strings.Lines(r.SQL("SELECT number FROM billing.documents ORDER BY payer_document")) {
		document, err := collection.DocumentOf(r.Context(), r.DB, Operator, r.Clock(), strings.TrimSpace(number))
		r.must(err)
		fines = append(fines, document.Fine)
	}
	r.Equal(fines, []money.Cents{60, 0})
}
