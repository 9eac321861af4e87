// Package docusealtest imitates DocuSeal's API from its OpenAPI document, and plays the people who sign there.
package docusealtest

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"tronco/internal/platform/remote/remotetest"
)

// Server is one account at DocuSeal. Its methods are safe for concurrent use.
type Server struct {
	remotetest.Faults
	// URL is the API's, as on a server of one's own.
	URL, Token, Secret string

	tb          testing.TB
	root        string
	now         func() time.Time
	mutex       sync.Mutex
	submissions []*Submission
}

// Submission is a document and its one signer.
type Submission struct {
	ID                     int
	Reference, Name, Email string
	PDF                    []byte
	Status                 string
	Archived               bool

	reason            string
	ended, archivedAt *time.Time
	fileKey           string
}

// A signer's id is never its submission's, so that a mix-up shows.
func (sub *Submission) signerID() int { return sub.ID + 1000 }

// New starts a server that stops when the test ends.
func New(tb testing.TB, now func() time.Time) *Server {
	tb.Helper()
	s := &Server{Token: rand.Text(), Secret: "whsec_" + rand.Text(), tb: tb, now: now}
	s.root = s.Serve(tb, s.routes(), throttled)
	s.URL = s.root + "/api"
	return s
}

// Submissions returns those that there are, oldest first.
func (s *Server) Submissions() (all []Submission) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, sub := range s.submissions {
		if sub != nil {
			all = append(all, *sub)
		}
	}
	return all
}

// Sign has a submission signed now, and returns the two webhooks' bodies. It returns none if the form is closed.
func (s *Server) Sign(id int) []string {
	return s.end(id, "completed", "", "form.completed", "submission.completed")
}

// Decline is Sign for a signer who says no.
func (s *Server) Decline(id int, reason string) []string {
	return s.end(id, "declined", reason, "form.declined")
}

// Delete removes a submission for good, as a user of DocuSeal can.
func (s *Server) Delete(id int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.submissions[id-1] = nil
}

func (s *Server) end(id int, status, reason string, events ...string) (bodies []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	sub := s.submissions[id-1]
	if sub.Status != "pending" || sub.Archived {
		return nil
	}
	sub.Status, sub.reason, sub.ended = status, reason, new(s.now())
	for _, event := range events {
		data := s.whole(sub)
		if slices.Contains([]string{"form.completed", "form.declined"}, event) {
			data = signer(sub)
			delete(data, "submission_id")
			data["ip"], data["decline_reason"], data["submission"] = "203.0.113.7", reason, object{"id": sub.ID, "status": status}
		}
		body, err := json.Marshal(object{"event_type": event, "timestamp": s.now(), "data": data})
		if err != nil {
			s.tb.Error(err)
		}
		bodies = append(bodies, string(body))
	}
	return bodies
}

// Signature returns the header of a webhook that is sent now.
func (s *Server) Signature(body string) string {
	mac, at := hmac.New(sha256.New, []byte(s.Secret)), s.now().Unix()
	mac.Write(fmt.Appendf(nil, "%d.%s", at, body))
	return fmt.Sprintf("%d.%x", at, mac.Sum(nil))
}
