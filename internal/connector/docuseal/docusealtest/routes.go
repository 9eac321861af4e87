package docusealtest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/mail"
	"regexp"
	"slices"
	"strconv"

	"tronco/internal/platform/pdf/pdftest"
	"tronco/internal/platform/remote/remotetest"
)

type object = map[string]any

// A tag must be on one line.
var signatureTag = regexp.MustCompile(`\{\{[^;{}\n]+;role=([^;{}\n]+);type=signature[^{}\n]*\}\}`)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(*http.Request) (int, object){
		"POST /api/submissions/pdf": s.create, "GET /api/submitters": s.list, "GET /api/submissions/{id}": s.onSubmission(s.whole), "DELETE /api/submissions/{id}": s.onSubmission(s.archive),
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			status, body := http.StatusUnauthorized, object{"error": "Not authenticated"}
			if r.Header.Get("X-Auth-Token") == s.Token {
				status, body = handle(r)
			}
			remotetest.Reply(w, status, body)
		})
	}
	mux.HandleFunc("GET /file/{key}/{name}", s.file)
	return mux
}

func throttled(w http.ResponseWriter, _ *http.Request) {
	remotetest.Reply(w, http.StatusTooManyRequests, object{"error": "Too many requests"})
}

func (s *Server) create(r *http.Request) (int, object) {
	var in struct {
		Name      string
		SendEmail bool `json:"send_email"`
		Documents []struct {
			Name string
			File []byte
		}
		Submitters []struct {
			Role, Name, Email string
			Reference         string `json:"external_id"`
		}
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if decoder.Decode(&in) != nil || len(in.Documents) != 1 || len(in.Submitters) != 1 || in.Documents[0].Name == "" || !bytes.HasPrefix(in.Documents[0].File, []byte("%PDF-")) {
		return http.StatusUnprocessableEntity, object{"error": "documents and submitters are required"}
	}
	who, file := in.Submitters[0], in.Documents[0].File
	if _, err := mail.ParseAddress(who.Email); err != nil {
		return http.StatusUnprocessableEntity, object{"error": "email is invalid"}
	}
	if tag := signatureTag.FindStringSubmatch(pdftest.Text(s.tb, file)); tag == nil || tag[1] != who.Role {
		return http.StatusUnprocessableEntity, object{"error": "the document has no field for " + who.Role}
	}
	sub := &Submission{ID: len(s.submissions) + 1, Reference: who.Reference, Name: who.Name, Email: who.Email, PDF: file, Status: "pending", fileKey: rand.Text()}
	s.submissions = append(s.submissions, sub)
	return http.StatusOK, object{"id": sub.ID, "name": in.Name, "status": sub.Status, "source": "api", "submitters": []object{signer(sub)}}
}

func (s *Server) list(r *http.Request) (int, object) {
	data, wanted := []object{}, r.URL.Query().Get("external_id")
	for _, sub := range slices.Backward(s.submissions) {
		if sub != nil && (wanted == "" || wanted == sub.Reference) {
			data = append(data, signer(sub))
		}
	}
	return http.StatusOK, object{"data": data, "pagination": object{"count": len(data)}}
}

func (s *Server) onSubmission(handle func(*Submission) object) func(*http.Request) (int, object) {
	return func(r *http.Request) (int, object) {
		id, _ := strconv.Atoi(r.PathValue("id")) // what is no number is not found
		if id < 1 || id > len(s.submissions) || s.submissions[id-1] == nil {
			return http.StatusNotFound, object{"status": http.StatusNotFound, "error": "Not Found"}
		}
		return http.StatusOK, handle(s.submissions[id-1])
	}
}

func (s *Server) archive(sub *Submission) object {
	sub.Archived, sub.archivedAt = true, new(s.now())
	return object{"id": sub.ID, "archived_at": sub.archivedAt}
}

func signer(sub *Submission) object {
	status := sub.Status
	if status == "pending" {
		status = "sent"
	}
	return object{"id": sub.signerID(), "submission_id": sub.ID, "external_id": sub.Reference, "name": sub.Name, "email": sub.Email, "status": status}
}

func (s *Server) whole(sub *Submission) object {
	whole := object{
		"id": sub.ID, "status": sub.Status, "archived_at": sub.archivedAt, "completed_at": nil, "audit_log_url": nil,
		"submitters": []object{signer(sub)}, "documents": []object{}, "submission_events": []object{},
	}
	switch files := s.root + "/file/" + sub.fileKey; sub.Status {
	case "completed":
		whole["completed_at"], whole["audit_log_url"], whole["documents"] = sub.ended, files+"/audit.pdf", []object{{"name": "signed", "url": files + "/signed.pdf"}}
	case "declined":
		whole["submission_events"] = []object{{"submitter_id": sub.signerID(), "event_type": "decline_form", "event_timestamp": sub.ended, "data": object{"reason": sub.reason}}}
	}
	return whole
}

// file serves the original, with a last line that names the copy.
func (s *Server) file(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("X-Auth-Token") != "" {
		s.tb.Error("the token was sent to a file's link")
	}
	for _, sub := range s.Submissions() {
		if sub.fileKey == r.PathValue("key") {
			_, _ = fmt.Fprintf(w, "%s%% %s\n", sub.PDF, r.PathValue("name"))
			return
		}
	}
	http.NotFound(w, r)
}
