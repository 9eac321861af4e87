package twilio_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"tronco/internal/connector/twilio"
	"tronco/internal/connector/twilio/twiliotest"
	"tronco/internal/platform/remote"
	"tronco/internal/platform/remote/remotetest"
	"tronco/internal/value/fault"
)

const carrier, customer, text = "+551130000000", "+5511999990000", "Fatura de R$ 10,00 & juros + multa: é já"

func start(t *testing.T) (*twiliotest.Server, *twilio.Client) {
	t.Helper()
	server := twiliotest.New(t)
	return server, twilio.New(server.URL, server.AccountSID, server.Token, carrier, http.DefaultClient)
}

func TestSentFindsATextWhoseReplyWasLost(t *testing.T) {
	server, client := start(t)
	server.Fail("POST /", remotetest.HangAfter)
	before := time.Now()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if err := client.Send(ctx, customer, text); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	if texts := server.Texts(); !slices.Equal(texts, []twiliotest.Text{{To: customer, Body: text}}) {
		t.Fatalf("got %v", texts)
	}
	// These push it to the third page.
	for i := range 11 {
		if err := client.Send(t.Context(), customer, fmt.Sprint("Aviso ", i)); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		to, text string
		since    time.Time
		want     bool
	}{
		{customer, text, before, true},
		{customer, "Outro", before, false},
		{"+5511999990001", text, before, false},
		{customer, text, time.Now().Add(time.Second), false},
	} {
		if sent, err := client.Sent(t.Context(), c.to, c.text, c.since); err != nil || sent != c.want {
			t.Errorf("%+v: got %v, %v", c, sent, err)
		}
	}
}

func TestSentReadsWhatTwilioLists(t *testing.T) {
	const listed = `{"messages":[{"body":"Oi","status":%q,"date_sent":null,"date_created":"Sat, 02 Jan 2027 12:00:00 +0000"}]}`
	for body, want := range map[string]string{
		fmt.Sprintf(listed, "failed"):         "true <nil>",
		fmt.Sprintf(listed, "undelivered"):    "true <nil>",
		`{}`:                                  "not a list",
		`{"messages":[],"next_page_uri":"x"}`: "not at Twilio",
	} {
		address := new(remotetest.Faults).Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, body) }), nil)
		sent, err := twilio.New(address, "AC1", "secret", carrier, http.DefaultClient).Sent(t.Context(), customer, "Oi", time.Date(2027, 1, 2, 12, 0, 0, 5, time.UTC))
		if got := fmt.Sprint(sent, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", body, got)
		}
	}
}

func TestFailuresThatSendNothing(t *testing.T) {
	server, client := start(t)
	send := func(client *twilio.Client, to string) error { return client.Send(t.Context(), to, text) }
	server.Fail("POST /", remotetest.Throttle, remotetest.Error)
	if busy, ok := errors.AsType[*remote.Busy](send(client, customer)); !ok || busy.Wait != time.Second {
		t.Errorf("429: %v", busy)
	}
	err := send(client, customer)
	if _, refused := errors.AsType[*remote.Refused](err); err == nil || refused {
		t.Errorf("500: %v", err)
	}
	if err := send(client, "123"); !remote.IsRefused(err) || err.Error() != "21211 The To number is not valid" {
		t.Errorf("400: %v", err)
	}
	// The second token is the word that the reply has.
	for token, words := range map[string]string{"wrong": "20003 Authenticate", "Authenticate": "20003 [token]"} {
		err := send(twilio.New(server.URL, server.AccountSID, token, carrier, http.DefaultClient), customer)
		if err == nil || remote.IsRefused(err) || err.Error() != "the reply from Twilio was 401: "+words {
			t.Errorf("got %v, want %s", err, words)
		}
	}
	if err := send(twilio.New(server.URL, "AC0", server.Token, carrier, http.DefaultClient), customer); !errors.Is(err, fault.NotFound) {
		t.Errorf("404: %v", err)
	}
	if texts := server.Texts(); len(texts) != 0 {
		t.Errorf("got %v", texts)
	}
}
