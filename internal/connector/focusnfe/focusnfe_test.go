package focusnfe

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"tronco/internal/connector/focusnfe/focustest"
	"tronco/internal/domain/fiscal"
	"tronco/internal/platform/remote"
	"tronco/internal/platform/remote/remotetest"
	"tronco/internal/value/accesskey"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/taxid"
)

func sample() fiscal.Content {
	today := calendar.DayOf(time.Now())
	return fiscal.Content{
		IssuedAt: time.Now(), Issuer: "12ABC34501DE35", IssuerCity: "3550308",
		Recipient: fiscal.Recipient{
			Name: "Padaria São João", Document: "11222333000181", Street: "Rua das Flores", Number: "7", District: "Sé",
			City: "São Paulo", State: "SP", PostalCode: "01001-000", IBGECode: "3550308",
		},
		Subscriber: "C42", Contract: "K42", ContractStart: today - 90, Month: today.Month(), Due: today + 10, Barcode: strings.Repeat("1", 47),
		Items: []fiscal.Item{{
			Code: "plan", Description: "Assinatura – plano", Class: "0100101", CFOP: "5307", Amount: 123456,
			ICMS: fiscal.Tax{Rate: 18_0000, Amount: 22222}, PIS: fiscal.Tax{Rate: 6500, Amount: 802}, COFINS: fiscal.Tax{Rate: 3_0000, Amount: 3704},
			FUST: fiscal.Tax{Rate: 1_0000, Amount: 1235}, FUNTTEL: fiscal.Tax{Rate: 5000, Amount: 617},
			IBSState: fiscal.Tax{Rate: 500, Amount: 62}, IBSCity: fiscal.Tax{Rate: 500, Amount: 62}, CBS: fiscal.Tax{Rate: 9000, Amount: 1111},
		}},
	}
}

func start(t *testing.T) (*focustest.Server, *Client) {
	t.Helper()
	server := focustest.New(t)
	return server, New(server.URL, server.Token, &http.Client{Timeout: remote.Timeout})
}

func issue(t *testing.T, client *Client, reference string, content fiscal.Content) fiscal.Result {
	t.Helper()
	result, err := client.Submit(t.Context(), reference, content)
	for reads := 0; err == nil && result.Verdict == fiscal.Processing && reads < 30; reads++ {
		time.Sleep(time.Duration(reads) * 200 * time.Millisecond)
		result, err = client.Read(t.Context(), reference)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantRefused(t *testing.T, err error, words string) {
	t.Helper()
	if !remote.IsRefused(err) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal with %q", err, words)
	}
}

func TestTheLifeOfANote(t *testing.T) {
	_, client := start(t)
	ctx, content, reference := t.Context(), sample(), rand.Text()
	token, cnpj, city := os.Getenv("TRONCO_TEST_FOCUS_TOKEN"), os.Getenv("TRONCO_TEST_FOCUS_CNPJ"), os.Getenv("TRONCO_TEST_FOCUS_IBGE")
	if token != "" && cnpj != "" && city != "" {
		client = New("https://homologacao.focusnfe.com.br", token, &http.Client{Timeout: remote.Timeout})
		content.Issuer, content.IssuerCity = taxid.ID(bare(cnpj)), city
		content.Recipient.IBGECode, content.Recipient.State = city, focustest.StateOf(city)
	}
	if _, err := client.Read(ctx, reference); !errors.Is(err, fault.NotFound) {
		t.Fatalf("before it is sent: %v", err)
	}
	result := issue(t, client, reference, content)
	key, err := accesskey.Parse(result.Key)
	if err != nil || result.Verdict != fiscal.Authorised || key.Issuer() != content.Issuer || result.Series == "" || result.Number == "" {
		t.Fatalf("got %+v, %v", result, err)
	}
	if again := issue(t, client, reference, content); again.Key != result.Key {
		t.Errorf("a repeat gave %+v", again)
	}
	for path, want := range map[string]string{result.XMLPath: result.Key, result.PDFPath: "%PDF-"} {
		if file, err := client.Download(ctx, path); err != nil || !bytes.Contains(file, []byte(want)) {
			t.Errorf("%s lacks %s: %v", path, want, err)
		}
	}
	for range 2 {
		if err := client.Cancel(ctx, reference, "Teste"); err != nil {
			t.Fatal(err)
		}
	}
	if result, err := client.Read(ctx, reference); err != nil || result.Verdict != fiscal.Annulled {
		t.Errorf("after cancelling: %+v, %v", result, err)
	}
}

func TestATimeoutAfterSuccessMakesOneNote(t *testing.T) {
	server, client := start(t)
	server.Fail("POST /v2/nfcom", remotetest.HangAfter)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := client.Submit(ctx, "a", sample()); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	first := server.Notes()[0]
	server.Fail("GET /v2/nfcom", remotetest.Error)
	if _, err := client.Submit(t.Context(), "a", sample()); err == nil || remote.IsRefused(err) {
		t.Errorf("a repeat that cannot be read must stay in doubt: %v", err)
	}
	result := issue(t, client, "a", sample())
	want := focustest.Note{Reference: "a", Status: focustest.Authorised, Key: result.Key, Barcode: sample().Barcode, Value: 123456, Total: 124691}
	if notes := server.Notes(); len(notes) != 1 || notes[0] != want || first != want {
		t.Errorf("got %+v, then %+v", first, notes)
	}
}

func TestFailuresThatDoNothing(t *testing.T) {
	server, client := start(t)
	server.Fail("POST /v2/nfcom", remotetest.Throttle, remotetest.Error)
	_, err := client.Submit(t.Context(), "a", sample())
	if busy, ok := errors.AsType[*remote.Busy](err); !ok || busy.Wait != time.Second {
		t.Errorf("429: %v", err)
	}
	if _, err = client.Submit(t.Context(), "a", sample()); err == nil || remote.IsRefused(err) || !strings.Contains(err.Error(), "500") {
		t.Errorf("500: %v", err)
	}
	content := sample()
	content.Recipient.District = ""
	_, err = client.Submit(t.Context(), "a", content)
	wantRefused(t, err, "bairro_destinatario")
	_, err = New(server.URL, "secret", http.DefaultClient).Submit(t.Context(), "a", sample())
	if err == nil || remote.IsRefused(err) || !strings.HasSuffix(err.Error(), "Token inválido: [token]") {
		t.Errorf("a wrong token: %v", err)
	}
	if notes := server.Notes(); len(notes) != 0 {
		t.Errorf("got %+v", notes)
	}
}

func TestRejectedNotesCanBeSentAgain(t *testing.T) {
	for words, spoil := range map[string]func(*focustest.Server, *fiscal.Content){
		"999 Emitente inativo": func(s *focustest.Server, _ *fiscal.Content) { s.RejectNext("Emitente inativo") },
		"405":                  func(_ *focustest.Server, c *fiscal.Content) { c.Recipient.State = "RJ" },
		"270":                  func(_ *focustest.Server, c *fiscal.Content) { c.Barcode = "" },
		"537":                  func(_ *focustest.Server, c *fiscal.Content) { c.Contract = "" },
		"522":                  func(_ *focustest.Server, c *fiscal.Content) { c.Items[0].Class = "0500102" },
		"icms_valor":           func(_ *focustest.Server, c *fiscal.Content) { c.Items[0].ICMS.Amount += 2 },
		"cbs_valor":            func(_ *focustest.Server, c *fiscal.Content) { c.Items[0].CBS.Amount -= 2 },
		"substituída":          func(_ *focustest.Server, c *fiscal.Content) { c.Replaces = strings.Repeat("1", 44) },
	} {
		server, client := start(t)
		content := sample()
		spoil(server, &content)
		if result := issue(t, client, "a", content); result.Verdict != fiscal.Rejected || !strings.Contains(result.Message, words) {
			t.Errorf("%s: got %+v", words, result)
		}
		if result := issue(t, client, "a", sample()); result.Verdict != fiscal.Authorised {
			t.Errorf("%s, once mended: got %+v", words, result)
		}
	}
}

func TestAPrepaidNoteNeedsNoBarcode(t *testing.T) {
	server, client := start(t)
	content := sample()
	content.Prepaid, content.Month, content.Due, content.Barcode = true, 0, 0, ""
	content.Items = append(content.Items, fiscal.Item{Code: "top-up", Description: "Recarga", Class: "0500102", CFOP: "5307", Amount: 5})
	result := issue(t, client, "a", content)
	if note := server.Notes()[0]; result.Verdict != fiscal.Authorised || !note.Prepaid || note.Total != 124696 {
		t.Errorf("got %+v, %+v", result, note)
	}
}

func TestANoteTooOldToCancelIsReplaced(t *testing.T) {
	server, client := start(t)
	content := sample()
	content.Replaces = issue(t, client, "a", content).Key
	server.RefuseCancelling()
	wantRefused(t, client.Cancel(t.Context(), "a", strings.Repeat("longo ", 60)), "220")
	if result := issue(t, client, "b", content); result.Verdict != fiscal.Authorised || server.Notes()[1].Replaces != content.Replaces {
		t.Errorf("got %+v, %+v", result, server.Notes())
	}
}

func TestABadKeyIsPassedOn(t *testing.T) {
	server, client := start(t)
	server.SpoilNextKey()
	result := issue(t, client, "a", sample())
	if _, err := accesskey.Parse(result.Key); err == nil || len(result.Key) != 44 {
		t.Errorf("got %+v", result)
	}
}

func TestParseEvent(t *testing.T) {
	server, client := start(t)
	issue(t, client, "a", sample())
	if reference, err := ParseEvent([]byte(server.Event("a"))); reference != "a" || err != nil {
		t.Errorf("got %q, %v", reference, err)
	}
	for _, body := range []string{"", "{}", `{"ref":1}`} {
		if _, err := ParseEvent([]byte(body)); err == nil {
			t.Errorf("%q was accepted", body)
		}
	}
}

func TestDownloadFromAnotherHost(t *testing.T) {
	files := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token went to another host")
		}
		_, _ = w.Write(make([]byte, map[string]int{"/full": 10 << 20, "/over": 10<<20 + 1}[r.URL.Path]))
	})
	secure, plain := httptest.NewTLSServer(files), httptest.NewServer(files)
	defer secure.Close()
	defer plain.Close()
	// This address is a prefix of the other host's.
	client := New(secure.URL[:len(secure.URL)-1], "secret", secure.Client())
	if file, err := client.Download(t.Context(), secure.URL+"/full"); err != nil || len(file) != 10<<20 {
		t.Errorf("got %d bytes, %v", len(file), err)
	}
	for _, address := range []string{secure.URL + "/over", plain.URL + "/full"} {
		if _, err := client.Download(t.Context(), address); err == nil {
			t.Errorf("%s was accepted", address)
		}
	}
}

func TestRequestsArePaced(t *testing.T) {
	_, client := start(t)
	now, allowed := time.Now(), 0
	for client.pace.ReserveN(now, 1).DelayFrom(now) <= time.Minute {
		allowed++
	}
	if allowed < 90 || allowed >= 100 {
		t.Errorf("%d requests fit in a minute", allowed)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	if _, err := client.Read(ctx, "a"); err == nil || errors.Is(err, fault.NotFound) {
		t.Errorf("a request went out of turn: %v", err)
	}
}
