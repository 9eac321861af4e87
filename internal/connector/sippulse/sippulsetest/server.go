// Package sippulsetest imitates the part of SipPulse that tronco calls. It shares no code with the client, so that each checks the other.
// Where the documents are silent it takes the harsher reading: an update clears what it leaves out, and a repeated write is a fault.
package sippulsetest

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// Server is an imitation of a switch. A request that is not of the documented shape fails the test, unless it is Lenient.
type Server struct {
	URL, Login, Password string
	// Lenient only answers such a request with a fault. EmptyIfMissing answers with nothing for an unknown subscriber, and not with a fault.
	Lenient, EmptyIfMissing bool

	tb          testing.TB
	mutex       sync.Mutex
	subscribers map[string]Record
	dids        []Record
	lastID      int
	writes      []string
	passwords   []string
	dropping    map[string]int
	refusing    map[string]string
}

// New starts a server that ends with the test.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{Login: "admin", Password: "imitation<&>secret", tb: tb, subscribers: map[string]Record{}, dropping: map[string]int{}, refusing: map[string]string{}}
	server := httptest.NewServer(s)
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *Server) read(r *http.Request) (name string, asked Record, err error) {
	var root node
	if err := xml.NewDecoder(r.Body).Decode(&root); err != nil {
		return "", nil, err
	}
	if r.Method != http.MethodPost || !strings.HasPrefix(r.Header.Get("Content-Type"), "text/xml") || root.XMLName != (xml.Name{Space: envelopeSpace, Local: "Envelope"}) ||
		len(root.Nodes) != 1 || root.Nodes[0].XMLName != (xml.Name{Space: envelopeSpace, Local: "Body"}) || len(root.Nodes[0].Nodes) != 1 {
		return "", nil, errors.New("not a POST of one SOAP 1.1 operation")
	}
	call := root.Nodes[0].Nodes[0]
	op, known := operations[call.XMLName.Local]
	if !known || call.XMLName.Space != serviceSpace || r.URL.Path != "/SipPulse/"+op.service {
		return "", nil, fmt.Errorf("%s has no operation %v that tronco may call", r.URL.Path, call.XMLName)
	}
	asked, err = call.fields(op.parameters + " principal!")
	return call.XMLName.Local, asked, err
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	status, body := http.StatusInternalServerError, ""
	if name, asked, err := s.read(r); err != nil {
		if body = fault("Client", err.Error(), ""); !s.Lenient {
			s.tb.Errorf("SipPulse was sent a wrong request: %v", err)
		}
	} else if result, err := s.run(name, asked); err != nil {
		body = exception(err.Error())
	} else if s.dropping[name] > 0 {
		s.dropping[name]--
		panic(http.ErrAbortHandler)
	} else {
		status, body = http.StatusOK, envelope(fmt.Sprintf(`<ns2:%[1]sResponse xmlns:ns2="%s">%s</ns2:%[1]sResponse>`, name, serviceSpace, result))
	}
	w.Header().Set("Content-Type", "text/xml; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // it fails only if the client has left
}

func (s *Server) run(name string, asked Record) (string, error) {
	if asked["principal.login"] != s.Login || asked["principal.password"] != s.Password {
		return "", fmt.Errorf("acesso negado a %s com a senha %s", asked["principal.login"], asked["principal.password"])
	}
	for _, field := range []string{"password", "passwordPortal", "actualPassword", "newPassword"} {
		if asked[field] != "" {
			s.passwords = append(s.passwords, asked[field])
		}
	}
	if message := s.refusing[name]; message != "" {
		return "", errors.New(strings.TrimSpace(strings.Join([]string{message, asked["password"], asked["actualPassword"], asked["newPassword"]}, " ")))
	}
	result, err := operations[name].run(s, asked)
	if err == nil && !strings.HasPrefix(name, "retrieve") && !strings.HasPrefix(name, "list") {
		s.writes = append(s.writes, name)
	}
	return result, err
}
