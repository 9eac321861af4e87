// Package twiliotest imitates Twilio's Messages API from its documents.
package twiliotest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"tronco/internal/platform/remote/remotetest"
)

// pageSize is small whatever is asked, so that tests meet paging.
const pageSize = 5

var e164 = regexp.MustCompile(`^\+[1-9]\d{7,14}$`)

// Text is one SMS.
type Text struct{ To, Body string }

// Server is one account at Twilio. Its methods are safe for concurrent use.
type Server struct {
	remotetest.Faults
	URL, AccountSID, Token string

	mutex    sync.Mutex
	messages []message
}

type message struct {
	SID     string `json:"sid"`
	To      string `json:"to"`
	From    string `json:"from"`
	Body    string `json:"body"`
	Status  string `json:"status"`
	Created string `json:"date_created"`
}

// New starts a server that stops when the test ends.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{AccountSID: fmt.Sprintf("AC%032x", 1), Token: rand.Text()}
	path := "/2010-04-01/Accounts/" + s.AccountSID + "/Messages.json"
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+path, s.signedIn(s.create))
	mux.HandleFunc("GET "+path, s.signedIn(s.list))
	s.URL = s.Serve(tb, mux, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusTooManyRequests, 20429, "Too many requests")
	})
	return s
}

// Texts returns what has been sent, oldest first.
func (s *Server) Texts() []Text {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	texts := make([]Text, len(s.messages))
	for i, sent := range s.messages {
		texts[i] = Text{To: sent.To, Body: sent.Body}
	}
	return texts
}

func (s *Server) signedIn(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if account, token, _ := r.BasicAuth(); account != s.AccountSID || token != s.Token {
			refuse(w, http.StatusUnauthorized, 20003, "Authenticate")
			return
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		handle(w, r)
	}
}

func (s *Server) create(w http.ResponseWriter, r *http.Request) {
	sent := message{
		SID: fmt.Sprintf("SM%032x", len(s.messages)+1), Status: "queued", Created: time.Now().UTC().Format(time.RFC1123Z),
		To: r.PostFormValue("To"), From: r.PostFormValue("From"), Body: r.PostFormValue("Body"),
	}
	switch {
	case !e164.MatchString(sent.To):
		refuse(w, http.StatusBadRequest, 21211, "The To number is not valid")
	case sent.From == "":
		refuse(w, http.StatusBadRequest, 21603, "A From number is required")
	case sent.Body == "":
		refuse(w, http.StatusBadRequest, 21602, "A body is required")
	case utf8.RuneCountInString(sent.Body) > 1600:
		refuse(w, http.StatusBadRequest, 21617, "The body is over 1600 characters")
	default:
		s.messages = append(s.messages, sent)
		remotetest.Reply(w, http.StatusCreated, sent)
	}
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	query, matching := r.URL.Query(), []message{}
	for _, sent := range slices.Backward(s.messages) {
		if !query.Has("To") || query.Get("To") == sent.To {
			matching = append(matching, sent)
		}
	}
	page, _ := strconv.Atoi(query.Get("Page")) // none is the first
	rest := matching[min(max(page, 0)*pageSize, len(matching)):]
	var next any
	if len(rest) > pageSize {
		query.Set("Page", strconv.Itoa(page+1))
		rest, next = rest[:pageSize], r.URL.Path+"?"+query.Encode()
	}
	remotetest.Reply(w, http.StatusOK, map[string]any{"messages": rest, "page": page, "page_size": pageSize, "next_page_uri": next})
}

func refuse(w http.ResponseWriter, status, code int, words string) {
	remotetest.Reply(w, status, map[string]any{"code": code, "message": words, "status": status})
}
