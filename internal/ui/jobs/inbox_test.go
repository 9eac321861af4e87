package jobs_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/connector/asaas"
	"tronco/internal/domain/fiscal"
	"tronco/internal/domain/inbox"
	"tronco/internal/domain/messages"
	addresses "tronco/internal/ui/inbox"
	"tronco/internal/value/accesskey"
)

const secret = "a secret of thirty-two characters"

func signature(key, body string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func sendSigned(c Client, body string) Reply {
	return c.With(addresses.SignatureHeader, signature(secret, body)).Do("POST //inbox/signed", "%s", body)
}

// listen serves the inbox alone, so that no chore runs unasked.
func (r *rig) listen(secrets addresses.Secrets) Client {
	mux := http.NewServeMux()
	addresses.Register(mux, r.DB, r.Clock, secrets)
	server := httptest.NewServer(mux)
	r.Cleanup(server.Close)
	return Client{Tronco: r.Tronco, URL: server.URL}
}

func payment(id, subject string, cents int) string {
	return fmt.Sprintf(`{"id": %q, "payment": {"subject": %q, "reference": "pay-1", "amount_cents": %d, "fine_cents": 60, "fee_cents": 5, "paid_at": "2026-10-01T10:00:00-03:00"}}`, id, subject, cents)
}

func TestTheSignedInboxTakesEachReportOnce(t *testing.T) {
	r := newRig(t, setupWith(Subscription("a", "committed")))
	c, body := r.listen(addresses.Secrets{Signed: secret}), payment("1", invoice, 3060)
	for _, forged := range []string{"", "zz", signature("another", body), signature(secret, body+" ")} {
		c.With(addresses.SignatureHeader, forged).Do("POST //inbox/signed", "%s", body).Is(401)
	}
	unset := r.listen(addresses.Secrets{}).With(addresses.SignatureHeader, signature("", body))
	for _, source := range []string{"signed", "asaas", "focusnfe", "docuseal"} {
		unset.Do("POST //inbox/"+source, "%s", body).Is(401)
	}
	for bad, why := range map[string]string{
		"{": "EOF", `{"id": "2"}`: "exactly one", `{"id": "2", "payments": {}}`: "unknown field", body + body: "one object", payment("2", invoice, 0): "amount_cents",
	} {
		sendSigned(c, bad).Is(422, why)
	}
	sendSigned(c, body).Is(200)
	sendSigned(c, body).Is(200)
	sendSigned(c, payment("1", invoice, 9999)).Is(409)
	r.run("work_signed_inbox")
	r.Contains(r.column("status, problem", "integration.inbox"), "refused", invoice)

	r.Close("2026-09")
	id, err := strconv.ParseInt(r.column("id", "integration.inbox"), 10, 64)
	r.must(err)
	r.must(inbox.Retry(r.Context(), r.DB, Operator, id))
	sendSigned(c, payment("2", invoice, 3060)).Is(200)
	sendSigned(c, payment("3", invoice, 9999)).Is(200)
	r.run("work_signed_inbox")
	r.Equal([]string{r.column("status", "integration.inbox"), r.receipts(), r.payable()}, "[done, done, refused payment 3000 0 60 0 5 0]")

	for _, id := range []string{"4", "4", "5"} {
		sendSigned(c, `{"id": "`+id+`", "reversal": {"reseller": "acme", "reference": "pay-1", "reason": "returned"}}`).Is(200)
	}
	r.run("work_signed_inbox")
	r.Equal([]string{r.column("status", "integration.inbox WHERE subject = 'reversal'"), r.payable()}, "[done, refused 3000]")
}

func TestAnInHouseSystemReportsNotes(t *testing.T) {
	r := newRig(t, rates+setupWith(Subscription("a", "committed"), Subscription("b", "committed")))
	r.Close("2026-09")
	r.run("issue_notes")
	c, notes, sent := r.listen(addresses.Secrets{Signed: secret}), strings.Split(r.column("reference", "fiscal.notes"), ", "), 0
	keyOf := func(issuer string, number int) string {
		first := fmt.Sprintf("352610%s62001%09d107654321", issuer, number)
		return first + string(accesskey.CheckDigit(first))
	}
	report := func(note, status, key string) []string {
		sent++
		sendSigned(c, fmt.Sprintf(`{"id": "%d", "fiscal_result": {"note": %q, "status": %q, "access_key": %q, "xml": "PE5GQ29tLz4="}}`, sent, note, status, key)).Is(200)
		r.run("work_signed_inbox")
		return []string{r.column("status", fmt.Sprintf("integration.inbox WHERE key = '%d'", sent)), r.notes()}
	}
	key := keyOf("11444777000161", 1)
	r.Equal(report("none", "authorised", key), "[refused requested, requested]")
	r.Equal(report(notes[0], "authorised", keyOf("11222333000181", 1)), "[done failed, requested]")
	r.Equal(report(notes[0], "authorised", key), "[done issued, requested]")
	r.Equal(report(notes[0], "rejected", ""), "[done issued, requested]")
	r.Equal(report(notes[0], "authorised", keyOf("11444777000161", 2)), "[refused issued, requested]")
	r.Equal(report(notes[1], "authorised", key), "[refused issued, requested]")
	r.Equal(report(notes[1], "rejected", ""), "[done issued, failed]")
	r.Equal(r.noteFile(notes[0], "xml"), "<NFCom/>")
	r.must(fiscal.Cancel(r.Context(), r.DB, Operator, notes[0], "Emitida por engano"))
	r.run("issue_notes")
	r.Equal(report(notes[0], "cancelled", ""), "[done cancelled, failed]")
	r.Equal(report(notes[0], "authorised", key), "[done cancelled, failed]")
}

func TestAServerWorksWithEveryProvider(t *testing.T) {
	r := newRig(t, rates+setupWith(Subscription("a", "committed")), withAsaas, withFocus, withTwilio)
	r.Close("2026-09")
	r.OK("block", "add", "acme/a")
	r.run("collect", "write_messages")
	mailServer, mails := MailServer(t)
	server := r.Serve(app.Settings{SMTPURL: "smtp://" + mailServer, MailFrom: "contas@tel.example", Providers: app.Providers{
		AsaasURL: r.asaas.URL, AsaasKey: r.asaas.Key, AsaasWebhookToken: secret + "a", FocusURL: r.focus.URL, FocusToken: r.focus.Token, FocusWebhookToken: secret + "f",
		TwilioURL: r.twilio.URL, TwilioAccount: r.twilio.AccountSID, TwilioToken: r.twilio.Token, TwilioFrom: "+15005550006", InboxSecret: secret,
	}})
	worked := func() {
		r.Eventually("the inbox", func() bool { return r.column("id", "integration.inbox WHERE status = 'pending'") == "" })
	}
	id, fromAsaas, fromFocus := r.asaas.Charges()[0].ID, server.With(asaas.TokenHeader, secret+"a"), server.With("Authorization", secret+"f")
	for i, charge := range []string{id, "pay_unknown"} {
		fromAsaas.Do("POST //inbox/asaas", `{"id": "evt_%d", "event": "PAYMENT_RECEIVED", "payment": {"id": %q, "status": "RECEIVED", "value": 30.3}}`, i, charge).Is(200)
	}
	worked()
	r.Equal([]string{r.column("status", "integration.inbox"), r.payable()}, "[done, refused 3030]")

	r.Eventually("the note", func() bool { return r.notes() == "issued" })
	paid, issued := r.asaas.Pay(id, 3030, r.today()), r.focus.Event(r.lastNote())
	server.With(asaas.TokenHeader, secret+"f").Do("POST //inbox/asaas", "%s", paid).Is(401)
	server.With("Authorization", secret+"a").Do("POST //inbox/focusnfe", "%s", issued).Is(401)
	for range 2 {
		fromAsaas.Do("POST //inbox/asaas", "%s", paid).Is(200)
		fromFocus.Do("POST //inbox/focusnfe", "%s", issued).Is(200)
	}
	fromFocus.Do("POST //inbox/focusnfe", `{"ref": %q, "status": "cancelado"}`, r.lastNote()).Is(200)
	sendSigned(server.Client, payment("1", "INV-000009", 100)).Is(200)
	worked()
	r.Eventually("a mail to be turned away", func() bool { return strings.Contains(r.column("problem", "messages.outbox"), "421") })
	r.wait(3 * time.Minute)
	r.Eventually("the mail", func() bool { return r.outbox(messages.Email) == "invoice sent, block sent, receipt sent" })
	r.Contains(<-mails+<-mails+<-mails, `filename="INV-000001.pdf"`, "JVBERi0")
	r.Eventually("the text", func() bool { return r.outbox(messages.SMS) == "block sent" })
	r.Equal([]any{r.receipts(), r.notes(), r.atFocus(), len(r.twilio.Texts())}, "[payment 3000 30 0 0 99 issued autorizado 3030 1]")
	r.Equal(r.SQL("SELECT string_agg(DISTINCT provider, ' ') FROM integration.connector_calls"), "asaas focusnfe twilio")
}
