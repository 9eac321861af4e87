package sippulse_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tronco/internal/connector/sippulse"
	"tronco/internal/connector/sippulse/sippulsetest"
	"tronco/internal/domain/provisioning"
	"tronco/internal/platform/dbtest"
	"tronco/internal/platform/remote"
	"tronco/internal/value/phone"
)

var account = provisioning.Account{Username: "7500001", Domain: "sip.example"}

func connect(t *testing.T, options ...string) (*sippulse.Client, *sippulsetest.Server) {
	t.Helper()
	server := sippulsetest.New(t)
	return sippulse.New(sippulse.Config{Address: server.URL + "/SipPulse/", Login: server.Login, Password: server.Password, Options: options}, http.DefaultClient), server
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnUpdateKeepsWhatAnOperatorHasSet(t *testing.T) {
	client, server := connect(t)
	server.Put(account.String(), sippulsetest.Record{"password": "<old&>", "firstName": "Ótica </firstName> & Cia", "callFwd": "1130001000", "callLimit": "3"})
	want := server.Subscriber(account.String())
	want["ratePlanId"] = "7"
	dbtest.Must(t, client.Update(t.Context(), account, 0, 7))
	if got := server.Subscriber(account.String()); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	dbtest.Must(t, client.SetPassword(t.Context(), account, "new"))
	equal(t, server.Subscriber(account.String())["password"], "new")
}

func TestOnlyAMissingSubscriberIsTakenForMissing(t *testing.T) {
	client, server := connect(t)
	read := func() string { return fmt.Sprint(client.Subscriber(t.Context(), account)) }
	equal(t, read(), "<nil> <nil>")
	server.EmptyIfMissing = true
	equal(t, read(), "<nil> <nil>")

	server.Put(account.String(), sippulsetest.Record{"password": "old"})
	server.Refuse("retrieveSubscriber", "erro interno")
	equal(t, read(), "<nil> erro interno")

	client = sippulse.New(sippulse.Config{Address: server.URL, Login: "admin", Password: "mistyped"}, http.DefaultClient)
	equal(t, read(), "<nil> acesso negado a admin com a senha [password]")
}

func TestNumbersAreKnownHoweverTheyWereWritten(t *testing.T) {
	for option, want := range map[string]string{"": "[08007771234 40041234 551130000001]", sippulse.NationalDIDs: "[08007771234 1130000001 40041234]"} {
		client, server := connect(t, option)
		server.Put(account.String(), nil)
		for _, number := range []phone.DID{"+551130000001", "+558007771234", "+5540041234"} {
			_, err := client.AddDID(t.Context(), account, number)
			dbtest.Must(t, err)
		}
		equal(t, server.DIDs(account.String()), want)
		equal(t, fmt.Sprint(client.DIDs(t.Context(), account)), "[{2 +551130000001} {3 +558007771234} {4 +5540041234}] <nil>")
	}
}

func TestAReplyThatIsNotTheSwitchsOwnNoIsNoRefusal(t *testing.T) {
	const envelope = `<S:Envelope xmlns:S="http://schemas.xmlsoap.org/soap/envelope/"><S:Body>%s</S:Body></S:Envelope>`
	for _, body := range []string{
		"", "<html><body>Bad gateway</body></html>", fmt.Sprintf(envelope, ""), fmt.Sprintf(envelope, "<S:Fault><faultstring>NullPointerException secret</faultstring></S:Fault>"),
		strings.TrimSuffix(fmt.Sprintf(envelope, `<n:removeSubscriberResponse xmlns:n="http://service.ws.sippulse.voffice.com.br/"/>`), "</S:Envelope>"),
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			login, password, _ := r.BasicAuth()
			equal(t, login+":"+password, "admin:secret")
			_, _ = io.WriteString(w, body)
		}))
		client := sippulse.New(sippulse.Config{Address: server.URL, Login: "admin", Password: "secret", Options: []string{sippulse.BasicAuth}}, server.Client())
		if err := client.Remove(t.Context(), account); err == nil || remote.IsRefused(err) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v", body, err)
		}
		server.Close()
	}
}

// The other tests would prove little if the imitation took anything.
func TestTheImitationHoldsARequestToItsShape(t *testing.T) {
	server := sippulsetest.New(t)
	server.Lenient = true
	server.Put(account.String(), nil)
	const (
		space     = `="http://service.ws.sippulse.voffice.com.br/">`
		named     = "<username>7500001</username><domain>sip.example</domain>"
		principal = "<principal><login>admin</login><password>imitation&lt;&amp;&gt;secret</password></principal>"
	)
	prefixed := func(operation, children string) string {
		return "<w:" + operation + " xmlns:w" + space + children + "</w:" + operation + ">"
	}
	for call, want := range map[string]int{
		prefixed("retrieveSubscriber", named+principal):                                                 200,
		prefixed("retrieveSubscriber", principal+named):                                                 500,
		prefixed("retrieveSubscriber", named):                                                           500,
		prefixed("addCredit", named+principal):                                                          500,
		prefixed("insertSubscriber", "<subscriber><domain>sip.example</domain></subscriber>"+principal): 500,
		"<retrieveSubscriber xmlns" + space + named + principal + "</retrieveSubscriber>":               500,
	} {
		body := `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>` + call + "</s:Body></s:Envelope>"
		request, reply := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/SipPulse/SubscriberWS", strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Content-Type", "text/xml")
		if server.ServeHTTP(reply, request); reply.Code != want || strings.Contains(reply.Body.String(), "S:Client") != (want == 500) {
			t.Errorf("%s: got %d: %s", call, reply.Code, reply.Body)
		}
	}
}
