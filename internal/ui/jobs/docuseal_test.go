package jobs_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/connector/docuseal"
	"tronco/internal/connector/docuseal/docusealtest"
	"tronco/internal/domain/sales"
	"tronco/internal/platform/remote/remotetest"
	addresses "tronco/internal/ui/inbox"
)

const (
	follow = "follow_signatures"
	poll   = 16 * time.Minute
)

// sealed is a deal that is signed at DocuSeal.
type sealed struct {
	deal
	there *docusealtest.Server
	hooks Client
}

func drawn(t *testing.T) sealed {
	t.Helper()
	r := newRig(t, setupWith())
	s := sealed{there: docusealtest.New(t, r.Clock)}
	s.deal, s.hooks = r.accepted(r.staff(), sales.ByDocuSeal), r.listen(addresses.Secrets{DocuSeal: s.there.Secret})
	s.use(s.there.URL, s.there.Token)
	return s
}

func requested(t *testing.T) sealed {
	t.Helper()
	s := drawn(t)
	s.run(follow)
	s.holds("pending")
	return s
}

func (s sealed) use(address, token string) {
	s.connect(func(r *rig) { r.services.Signer = docuseal.New(address, token, &http.Client{Timeout: patience}) })
}

func (s sealed) post(bodies ...string) {
	s.Helper()
	for _, body := range bodies {
		s.hooks.With(docuseal.SignatureHeader, s.there.Signature(body)).Do("POST //inbox/docuseal", "%s", body).Is(200)
	}
}

// after gives the chores their turns once some time has passed.
func (s sealed) after(d time.Duration) {
	s.Helper()
	s.wait(d)
	s.run("sell", follow, "sell")
}

// holds checks the submissions at DocuSeal, oldest first.
func (s sealed) holds(want string) {
	s.Helper()
	var got []string
	for _, sub := range s.there.Submissions() {
		if got = append(got, sub.Status); sub.Archived {
			got = append(got, "(archived)")
		}
	}
	s.Equal(strings.Join(got, " "), want)
}

// rests checks that DocuSeal is asked nothing more, by taking its token away.
func (s sealed) rests() {
	s.Helper()
	s.use(s.there.URL, "none")
	s.after(2 * time.Hour)
}

func TestASignatureAtDocuSealActivatesOnce(t *testing.T) {
	s := requested(t)
	sent := s.there.Submissions()[0]
	s.Equal([]string{sent.Reference, sent.Name, sent.Email, fmt.Sprintf("%x", sha256.Sum256(sent.PDF))}, []string{s.code + "-1", "Ana Souza", "ana@padaria.example", s.proposal("contract.sha256")})
	s.after(poll)
	s.stands("accepted: pending, 0")

	at, events := s.Clock(), s.there.Sign(1)
	s.after(time.Minute)
	s.stands("accepted: pending, 0")
	s.post(events[0], events[0])
	s.after(0)
	s.stands("won: signed, 1")
	s.post(events[1], events[0], `{"event_type": "form.declined", "data": {"id": 1001, "submission": {"id": 1}}}`, `{"event_type": "template.created", "data": {"id": 1}}`)
	s.rests()
	s.stands("won: signed, 1")
	s.since("activated signed")
	s.holds("completed")
	s.Equal(s.column("subject, status", "integration.inbox"), "1 done, 1 done, 1 done,  done")
	s.Equal(s.proposal("contract.signed_at"), at.Format(time.RFC3339))
	for _, name := range []string{"signed", "audit"} {
		s.Equal(s.lead.Get("/p/"+s.code+"/contract/"+name).Body == string(sent.PDF)+"% "+name+".pdf", true)
	}
}

func TestAWebhookFromDocuSealProvesNothing(t *testing.T) {
	s := requested(t)
	const claim = `{"event_type": "submission.completed", "data": {"id": 1, "status": "completed", "completed_at": "2026-10-01T15:00:00Z"}}`
	stale := s.there.Signature(claim)
	s.wait(6 * time.Minute)
	for _, forged := range []string{"", stale, s.there.Signature(claim + " "), docusealtest.New(t, s.Clock).Signature(claim)} {
		s.hooks.With(docuseal.SignatureHeader, forged).Do("POST //inbox/docuseal", "%s", claim).Is(401)
	}
	s.hooks.With(docuseal.SignatureHeader, s.there.Signature("[]")).Do("POST //inbox/docuseal", "[]").Is(422)
	s.Equal(s.column("id", "integration.inbox"), "")
	s.post(claim, strings.Replace(claim, `"id": 1`, `"id": 77`, 1))
	s.after(0)
	s.stands("accepted: pending, 0")

	s.there.Sign(1) // and no webhook comes
	s.after(poll)
	s.stands("won: signed, 1")
}

func TestDocuSealsFailuresMakeNoSecondSubmission(t *testing.T) {
	s := drawn(t)
	s.there.Fail("POST /api/submissions/pdf", remotetest.Throttle, remotetest.Error, remotetest.HangAfter)
	s.fails(follow, "asks to wait")
	s.fails(follow, "was 500")
	s.Contains(s.proposal("contract.problem"), "was 500")
	s.holds("")
	s.fails(follow, "Timeout")
	s.there.Fail("GET /api/submitters", remotetest.Error, remotetest.Throttle)
	s.fails(follow, "was 500")
	s.fails(follow, "asks to wait")
	s.after(0)
	s.holds("pending")
	s.Equal(s.proposal("contract.problem"), "")

	s.post(s.there.Sign(1)...)
	s.there.Fail("GET /file/", remotetest.Error)
	s.fails(follow, "was 500")
	s.stands("accepted: pending, 0")
	s.after(0)
	s.stands("won: signed, 1")
	s.holds("completed")
}

func TestWrongSettingsLoseNoRequest(t *testing.T) {
	s := requested(t)
	s.wait(poll)
	s.use(s.there.URL, "wrong")
	s.fails(follow, "401: Not authenticated")
	s.use(strings.TrimSuffix(s.there.URL, "/api"), s.there.Token)
	s.fails(follow, "404")
	s.there.Sign(1)
	s.use(s.there.URL, s.there.Token)
	s.after(0)
	s.stands("won: signed, 1")
}

func TestARequestThatEndsAtDocuSealCanBeMadeAgain(t *testing.T) {
	s := requested(t)
	s.post(s.there.Decline(1, "Falta um canal\x00")...)
	s.after(0)
	s.stands("viewed: void, 0")
	s.since("signing_declined")
	s.Equal(s.seller.Get("/proposal-events?proposal="+s.code).Field("items.0.detail"), "Falta um canal")

	for _, drop := range []func(){func() { s.there.Delete(2) }, func() { s.must(s.services.Signer.Withdraw(s.Context(), "3")) }} {
		s.accept("Padaria").Is(200)
		s.after(0)
		drop()
		s.after(poll)
		s.since("signing_ended")
	}
	s.accept("Padaria").Is(200)
	s.after(0)
	s.post(s.there.Sign(4)...)
	s.after(0)
	s.stands("won: signed void void void, 1")
}

func TestAContractThatNoLongerHoldsIsWithdrawnFromDocuSeal(t *testing.T) {
	for want, end := range map[string]func(sealed){
		"sent: void, 0":    func(s sealed) { s.wait(day); s.send() },
		"lost: void, 0":    sealed.lose,
		"expired: void, 0": func(s sealed) { s.wait(3 * day) },
	} {
		t.Run(want, func(t *testing.T) {
			s := requested(t)
			end(s)
			s.there.Fail("DELETE /api/submissions", remotetest.Error)
			s.fails(follow, "was 500")
			s.after(0)
			s.holds("pending (archived)")
			s.rests()
			s.stands(want)
		})
	}
}

func TestNewDataReplacesTheRequest(t *testing.T) {
	s := requested(t)
	s.accept("Padaria {{x;role=Contratante;type=text;width=500;height=500}}").Is(422, "braces")
	s.accept("Padaria Nova Ltda.").Is(200)
	s.after(0)
	s.holds("pending (archived) pending")
	s.stands("accepted: pending void, 0")
}

func TestALostProposalIsNeverSentToDocuSeal(t *testing.T) {
	s := drawn(t)
	s.lose()
	s.after(0)
	s.holds("")
	s.rests()
}

// meddling does something just before a request is withdrawn, or makes a request only when it is told to.
type meddling struct {
	sales.Signer
	beforeWithdrawal func()
	held             chan sales.Envelope
}

func (m meddling) Withdraw(ctx context.Context, id string) error {
	m.beforeWithdrawal()
	return m.Signer.Withdraw(ctx, id)
}

func (m meddling) Request(_ context.Context, e sales.Envelope) (string, error) {
	m.held <- e
	return "", context.DeadlineExceeded
}

func TestARequestThatAppearsLateIsWithdrawnToo(t *testing.T) {
	s := drawn(t)
	slow := meddling{s.services.Signer, func() {}, make(chan sales.Envelope, 2)}
	s.connect(func(r *rig) { r.services.Signer = slow })
	s.Contains(fmt.Sprint(s.chores[follow](s.Context())), "deadline")
	s.after(90 * time.Second)
	s.lose()
	s.after(0)
	_, err := slow.Signer.Request(s.Context(), <-slow.held)
	s.must(err)
	s.after(poll)
	s.holds("pending (archived)")
}

func TestASignatureCountsByWhenItWasGiven(t *testing.T) {
	const justInTime = 2*day + 11*time.Hour + 59*time.Minute // 23:59 of the last day, in São Paulo
	for name, c := range map[string]struct {
		happen          func(sealed)
		stands, history string
	}{
		"in time, and heard of after expiry": {func(s sealed) { s.wait(justInTime); s.there.Sign(1); s.wait(day) }, "won: signed, 1", "activated signed expired"},
		"after the last day":                 {func(s sealed) { s.wait(justInTime + time.Minute); s.there.Sign(1) }, "expired: void, 0", "signed_too_late expired"},
		"after a loss":                       {func(s sealed) { s.lose(); s.post(s.there.Sign(1)...) }, "lost: void, 0", "signed_too_late lost"},
		"after a new revision":               {func(s sealed) { s.wait(day); s.send(); s.there.Sign(1) }, "sent: void, 0", "signed_too_late sent"},
		"while it is being withdrawn": {func(s sealed) {
			s.lose()
			s.connect(func(r *rig) { r.services.Signer = meddling{r.services.Signer, func() { s.there.Sign(1) }, nil} })
		}, "lost: void, 0", "signed_too_late lost"},
	} {
		t.Run(name, func(t *testing.T) {
			s := requested(t)
			c.happen(s)
			s.after(0)
			s.rests()
			s.stands(c.stands)
			s.since(c.history)
		})
	}
}

func TestAServerHasContractsSignedAtDocuSeal(t *testing.T) {
	r := newRig(t, setupWith())
	there := docusealtest.New(t, r.Clock)
	r.Equal(r.chores[follow] == nil, true)
	server := r.Serve(app.Settings{Providers: app.Providers{DocuSealURL: there.URL, DocuSealToken: there.Token, DocuSealWebhookSecret: there.Secret}})
	s := sealed{r.accepted(server.As(r.User("admin@tel.example", "")), sales.ByDocuSeal), there, server.Client}
	r.Eventually("the request", func() bool { return r.column("outside_id", "sales.contracts") == "1" })
	s.post(there.Sign(1)...)
	r.Eventually("the activation", func() bool { return r.column("stage", "sales.proposals") == "won" })
	s.stands("won: signed, 1")
	r.Equal(r.SQL("SELECT string_agg(DISTINCT path, ' ') FROM integration.connector_calls WHERE provider = 'docuseal'"), "/api/submissions/1 /api/submissions/pdf /api/submitters /file")
}
