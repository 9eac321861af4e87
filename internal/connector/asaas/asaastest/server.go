// Package asaastest imitates the part of Asaas that tronco calls. It shares no code with the client, so that each checks the other.
package asaastest

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"tronco/internal/platform/remote/remotetest"
	"tronco/internal/value/calendar"
)

// Server is one account at an imitation of Asaas.
type Server struct {
	remotetest.Faults
	URL, Key string

	tb        testing.TB
	mutex     sync.Mutex
	fixedDay  calendar.Day
	customers []object
	payments  []*payment
	statement []statementLine
	events    int
}

type object = map[string]any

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
	s.URL = s.Serve(tb, routes, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("RateLimit-Reset", "1")
		answer := failure(http.StatusTooManyRequests, "too_many_requests", "Limite de requisições atingido.")
		remotetest.Reply(w, answer.status, answer.body)
	})
	return s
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
	answer := s.answer(r, body, handle)
	remotetest.Reply(w, answer.status, answer.body)
}

func (s *Server) answer(r *http.Request, body []byte, handle handler) reply {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case r.Header.Get("access_token") != s.Key:
		return failure(http.StatusUnauthorized, "invalid_access_token", "Chave de API inválida.")
	case r.UserAgent() == "" || strings.HasPrefix(r.UserAgent(), "Go-http-client"):
		return invalid("invalid_user_agent", "Identifique a aplicação em User-Agent.")
	case r.Method == http.MethodGet && len(body) > 0:
		return failure(http.StatusForbidden, "forbidden", "Um GET não leva corpo.")
	default:
		return handle(r, body)
	}
}
