// Package inbox is the addresses that providers and in-house systems post to. It only authenticates and stores; jobs do the rest.
package inbox

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"tronco/internal/connector/asaas"
	"tronco/internal/connector/docuseal"
	"tronco/internal/connector/focusnfe"
	"tronco/internal/domain/inbox"
	"tronco/internal/platform/database"
	"tronco/internal/ui/exchange"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/inbound"
)

// SignatureHeader has the HMAC-SHA256 of a signed body, in hexadecimal.
const SignatureHeader = "X-Paco-Signature"

const (
	maxEvent = 1 << 20
	// A signed body may carry a note's XML and PDF.
	maxSigned = 8 << 20
)

// Secrets are what senders prove themselves with. A sender that has none here is always refused.
type Secrets struct{ Asaas, FocusNFe, DocuSeal, Signed string }

type sender struct {
	source inbox.Source
	limit  int64
	proves func(header http.Header, body []byte) bool
	// read returns the key by which a body is stored once, and what it is about.
	read func(body []byte) (key, subject string, err error)
}

// Register adds the addresses.
func Register(mux *http.ServeMux, db *database.DB, now func() time.Time, secrets Secrets) {
	fromDocuSeal := func(header http.Header, body []byte) bool {
		return docuseal.IsSigned(secrets.DocuSeal, header.Get(docuseal.SignatureHeader), body, now())
	}
	for _, s := range []sender{
		{inbox.Asaas, maxEvent, carries(asaas.TokenHeader, secrets.Asaas), asaas.ParseEvent},
		{inbox.FocusNFe, maxEvent, carries("Authorization", secrets.FocusNFe), keyedByBody(focusnfe.ParseEvent)},
		{inbox.DocuSeal, maxEvent, fromDocuSeal, keyedByBody(docuseal.ParseEvent)},
		{inbox.Signed, maxSigned, signedWith(secrets.Signed), readSigned},
	} {
		mux.HandleFunc("POST /inbox/"+string(s.source), func(w http.ResponseWriter, r *http.Request) {
			status, text := s.take(db, w, r)
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			w.WriteHeader(status)
			_, _ = fmt.Fprintln(w, text)
		})
	}
}

// take answers exactly 200 once a body is stored, since Asaas counts any other status as a failure.
func (s sender) take(db *database.DB, w http.ResponseWriter, r *http.Request) (status int, text string) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, s.limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d MiB", s.limit>>20)
	}
	if err != nil || !s.proves(r.Header, body) {
		return http.StatusUnauthorized, "the token or the signature is missing or wrong"
	}
	key, subject, err := s.read(body)
	if err != nil {
		return http.StatusUnprocessableEntity, err.Error()
	}
	agrees, err := inbox.Put(r.Context(), db, s.source, key, subject, body)
	if _, invalid := errors.AsType[fault.List](err); invalid {
		return http.StatusUnprocessableEntity, err.Error()
	}
	if err != nil {
		exchange.Of(r.Context()).Failure = err
		return http.StatusServiceUnavailable, "it was not stored; send it again"
	}
	if !agrees && s.source == inbox.Signed {
		return http.StatusConflict, "this id came before with another body"
	}
	return http.StatusOK, "stored"
}

func carries(name, token string) func(http.Header, []byte) bool {
	return func(header http.Header, _ []byte) bool {
		return token != "" && hmac.Equal([]byte(header.Get(name)), []byte(token))
	}
}

func signedWith(secret string) func(http.Header, []byte) bool {
	return func(header http.Header, body []byte) bool {
		given, err := hex.DecodeString(strings.TrimPrefix(header.Get(SignatureHeader), "sha256="))
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write(body)
		return secret != "" && err == nil && hmac.Equal(given, mac.Sum(nil))
	}
}

// keyedByBody is for a provider that gives its events no id.
func keyedByBody(parse func(body []byte) (subject string, err error)) func([]byte) (key, subject string, err error) {
	return func(body []byte) (key, subject string, err error) {
		subject, err = parse(body)
		return fmt.Sprintf("%x", sha256.Sum256(body)), subject, err
	}
}

func readSigned(body []byte) (key, kind string, err error) {
	report, kind, err := inbound.Parse(body)
	return report.ID, kind, err
}
