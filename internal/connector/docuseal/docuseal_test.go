package docuseal

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"tronco/internal/domain/sales"
	"tronco/internal/platform/remote"
)

func TestAWebhooksSignature(t *testing.T) {
	const header, body = "1798761600.b45219bd3bcc3b859a12d23dfebb36edac4316bfb88f45d21c48bf4c157016d1", `{"event_type":"submission.completed"}`
	for _, c := range []struct {
		secret, header, body string
		age                  int64
		want                 bool
	}{
		{"whsec_example", header, body, 0, true}, {"whsec_example", header, body, 300, true}, {"whsec_example", header, body, -300, true},
		{"whsec_example", header, body, 301, false}, {"whsec_example", header, body, -301, false},
		{"example", header, body, 0, false}, {"whsec_example", header, body + " ", 0, false},
		{"whsec_example", "1798761601" + header[10:], body, 0, false}, {"whsec_example", header[11:], body, 0, false}, {"whsec_example", header[:11], body, 0, false},
	} {
		if IsSigned(c.secret, c.header, []byte(c.body), time.Unix(1798761600+c.age, 0)) != c.want {
			t.Errorf("wrong for %+v", c)
		}
	}
}

func TestFilesComeOnlyFromDocuSealsHost(t *testing.T) {
	c := New("https://api.seal.example", "token", nil)
	for link, want := range map[string]bool{
		"https://api.seal.example/file/a.pdf": true, "https://seal.example/file/a.pdf": true,
		"http://seal.example/a.pdf": false, "https://seal.example:8443/a.pdf": false, "https://seal.example.other.example/a.pdf": false,
		"https://seal.example@other.example/a.pdf": false, "https://example/a.pdf": false, "/a.pdf": false, "": false,
	} {
		if c.owns(link) != want {
			t.Errorf("%q: want %t", link, want)
		}
	}
}

// answering gives one reply to a read, in which ROOT is its own address, and an empty list of signers.
func answering(t *testing.T, status int, reply string) *Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, fixed := map[string]string{"/submitters": `{"data": []}`, "/pdf": "%PDF-1.7", "/page": "<html>"}[r.URL.Path]
		switch {
		case r.URL.Path == "/large":
			body = "%PDF-" + strings.Repeat(" ", 10<<20)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/pdf", http.StatusFound)
		case !fixed:
			w.WriteHeader(status)
			body = strings.ReplaceAll(reply, "ROOT", "http://"+r.Host)
		}
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return New(server.URL, "s3cret", remote.Client("docuseal", time.Minute, func(context.Context, remote.Call) {}))
}

func TestOnlyAWholeReplyIsASignature(t *testing.T) {
	const completed = `{"status": "completed", "completed_at": "2026-10-01T15:00:00.701Z", "submitters": [{"external_id": "A-1"}], "audit_log_url": "ROOT/pdf", "documents": [{"url": "ROOT/pdf"}]}`
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another host was asked for a file") }))
	t.Cleanup(elsewhere.Close)
	for _, c := range [][3]string{
		{"", "", "signed true"},
		{"A-1", "B-1", "signed false, dropped"}, {`"completed"`, `"expired"`, "signed false, dropped"}, {`"completed"`, `"new"`, "unknown status"},
		{`"ROOT/pdf"`, "null", "lacks"}, {`"2026-10-01T15:00:00.701Z"`, "null", "lacks"}, {`{"url": "ROOT/pdf"}`, "", "lacks"},
		{"ROOT", elsewhere.URL, "own host"}, {"/pdf", "/page", "not a PDF"}, {"/pdf", "/large", "over 10 MiB"}, {"/pdf", "/moved", "was 302"}, {"{", "<", "reading the reply"},
	} {
		answer, err := answering(t, http.StatusOK, strings.Replace(completed, c[0], c[1], 1)).Read(t.Context(), "1", "A-1")
		if got := fmt.Sprintf("signed %t, %s %v", answer.Signature != nil, answer.Ended, err); !strings.Contains(got, c[2]) || err != nil && answer != (sales.Answer{}) {
			t.Errorf("with %s for %s: want %s, got %s", c[1], c[0], c[2], got)
		}
	}
}

func TestFailuresGiveDocuSealsWordsWithoutTheToken(t *testing.T) {
	for _, c := range []struct {
		status      int
		reply, want string
	}{
		{422, `{"error": "email is invalid"}`, "422: email is invalid true"}, {401, `{"error": "s3cret is wrong"}`, "401: [token] is wrong false"},
		{404, `{"message": "Only in the paid edition"}`, "404: Only in the paid edition false"}, {502, "<html>", "502: Bad Gateway false"}, {200, "{}", "names no submission false"},
	} {
		_, err := answering(t, c.status, c.reply).Request(t.Context(), sales.Envelope{})
		if got := fmt.Sprint(err, remote.IsRefused(err)); !strings.HasSuffix(got, c.want) {
			t.Errorf("want %s, got %s", c.want, got)
		}
	}
}

func TestAStrangeListIsNotAnEmptyOne(t *testing.T) {
	for _, reply := range []string{`{}`, `{"data": [{"submission_id": 5, "external_id": "B-1"}]}`, `{"data": [{"external_id": "A-1"}]}`} {
		c := answering(t, http.StatusOK, reply)
		c.address += "/api"
		if id, err := c.Find(t.Context(), "A-1"); err == nil {
			t.Errorf("%s gave %q", reply, id)
		}
	}
}
