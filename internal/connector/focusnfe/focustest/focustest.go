// Package focustest imitates Focus NFe, and the tax authority behind it, from their documents.
package focustest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"
	"testing"

	"tronco/internal/platform/remote/remotetest"
	"tronco/internal/value/money"
)

// The statuses of a Note, in Focus's words.
const (
	Authorised = "autorizado"
	Rejected   = "erro_autorizacao"
	Cancelled  = "cancelado"
)

// Note is what the server holds for a reference. Total is Value with IBS and CBS.
type Note struct {
	Reference, Status, Key, Replaces, Barcode string
	Prepaid                                   bool
	Value, Total                              money.Cents
}

// Server is one account at Focus. Its methods are safe for concurrent use.
type Server struct {
	remotetest.Faults
	URL, Token string

	mutex            sync.Mutex
	notes            []*record
	lastNumber       int
	rejections       []string
	keysToSpoil      int
	refuseCancelling bool
}

type record struct {
	Note
	issuer, recipient string
	number            int
	verdict           verdict
}

// New starts a server that stops when the test ends.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{Token: rand.Text()}
	s.URL = s.Serve(tb, s.routes(), func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Rate-Limit-Limit", "100")
		w.Header().Set("Rate-Limit-Remaining", "0")
		w.Header().Set("Rate-Limit-Reset", "1")
		refuse(w, http.StatusTooManyRequests, "limite_excedido", "Limite de requisições excedido")
	})
	return s
}

// Notes returns one note for each reference, in the order that they first came.
func (s *Server) Notes() []Note {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	notes := make([]Note, len(s.notes))
	for i, held := range s.notes {
		notes[i] = held.Note
	}
	return notes
}

// RejectNext has the authority reject the next note, with code 999 and these words. Calls queue up.
func (s *Server) RejectNext(message string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.rejections = append(s.rejections, message)
}

// SpoilNextKey gives the next note that is authorised a wrong check digit.
func (s *Server) SpoilNextKey() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.keysToSpoil++
}

// RefuseCancelling makes every cancellation from now on too late.
func (s *Server) RefuseCancelling() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.refuseCancelling = true
}

// Event returns the body of the webhook about a note. For an unknown reference, it has nothing but that.
func (s *Server) Event(reference string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	event := map[string]string{"ref": reference}
	if held := s.find(reference); held != nil {
		event = s.describe(held)
	}
	body, _ := json.Marshal(event) // strings always encode
	return string(body)
}

func (s *Server) find(reference string) *record {
	for _, held := range s.notes {
		if held.Reference == reference {
			return held
		}
	}
	return nil
}
