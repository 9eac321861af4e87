// Package asaastest imitates the part of Asaas that tronco calls. It shares no code with the client, so that each checks the other.
package asaastest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tronco/internal/value/calendar"
)

// Server is one account at an imitation of Asaas.
type Server struct {
	URL, Key string

	tb        testing.TB
	mutex     sync.Mutex
	fixedDay  calendar.Day
	customers []object
	payments  []*payment
	statement []statementLine
	planned   []plannedFault
	events    int
}

type object = map[string]any

// Fault is a way for a request to go wrong.
type Fault int

const (
	// Throttle answers 429, with a reset in one second.
	Throttle Fault = iota + 1
	// Error answers 500 and does nothing.
	Error
	// HangAfter does the work, then holds the reply until the client gives up.
	HangAfter
)

type plannedFault struct {
	prefix string
	fault  Fault
}

// New starts a server that ends with the test.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{Key: "imitation-asaas-key", tb: tb}
	routes := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"GET /v3/customers":                         s.listCustomers,
		"POST /v3/customers":                        s.createCustomer,
		"GET /v3/payments":                          s.listPayments,
		"POST /v3/payments":                         s.createPayment,
		"GET /v3/payments/{id}":                     s.withPayment(readPayment),
		"DELETE /v3/payments/{id}":                  s.withPayment(deletePayment),
		"GET /v3/payments/{id}/pixQrCode":           s.withPayment(pixCode),
		"GET /v3/payments/{id}/identificationField": s.withPayment(boletoCodes),
		"GET /v3/financialTransactions":             s.listStatement,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, handle) })
	}
	server := httptest.NewServer(routes)
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Fail makes the next requests that begin with a prefix, such as "POST /v3/payments", go wrong in turn.
func (s *Server) Fail(methodAndPathPrefix string, faults ...Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, fault := range faults {
		s.planned = append(s.planned, plannedFault{methodAndPathPrefix, fault})
	}
}

// SetToday replaces the real day, before which nothing may fall due and on which refunds are made.
func (s *Server) SetToday(day calendar.Day) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fixedDay = day
}

func (s *Server) today() calendar.Day {
	if s.fixedDay != 0 {
		return s.fixedDay
	}
	return calendar.DayOf(time.Now())
}

type reply struct {
	status int
	body   object
}

type handler func(r *http.Request, body []byte) reply

func success(body object) reply { return reply{http.StatusOK, body} }

func failure(status int, code, description string) reply {
	return reply{status, object{"errors": []object{{"code": code, "description": description}}}}
}

func invalid(code, description string) reply {
	return failure(http.StatusBadRequest, code, description)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, handle handler) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	answer, fault := s.answer(r, body, handle)
	if fault == HangAfter {
		<-r.Context().Done()
		return
	}
	if fault == Throttle {
		w.Header().Set("RateLimit-Reset", "1")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	_ = json.NewEncoder(w).Encode(answer.body) // the client may have gone
}

func (s *Server) answer(r *http.Request, body []byte, handle handler) (reply, Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch fault := s.takeFault(r.Method + " " + r.URL.Path); {
	case fault == Throttle:
		return failure(http.StatusTooManyRequests, "too_many_requests", "Limite de requisições atingido."), fault
	case fault == Error:
		return failure(http.StatusInternalServerError, "unknown", "Erro interno."), fault
	case r.Header.Get("access_token") != s.Key:
		return failure(http.StatusUnauthorized, "invalid_access_token", "Chave de API inválida."), fault
	case r.UserAgent() == "" || strings.HasPrefix(r.UserAgent(), "Go-http-client"):
		return invalid("invalid_user_agent", "Identifique a aplicação em User-Agent."), fault
	case r.Method == http.MethodGet && len(body) > 0:
		return failure(http.StatusForbidden, "forbidden", "Um GET não leva corpo."), fault
	default:
		return handle(r, body), fault
	}
}

func (s *Server) takeFault(request string) Fault {
	for at, planned := range s.planned {
		if strings.HasPrefix(request, planned.prefix) {
			s.planned = slices.Delete(s.planned, at, at+1)
			return planned.fault
		}
	}
	return 0
}
