package asaastest

import (
	"encoding/json"
	"fmt"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Charges returns every charge, oldest first.
func (s *Server) Charges() []Charge {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var charges []Charge
	for _, p := range s.payments {
		charges = append(charges, p.Charge)
	}
	return charges
}

// Pay pays a charge and returns the webhook's body. What is over its amount is fine and interest.
// A deleted charge is restored, as when a boleto was paid just before its removal.
func (s *Server) Pay(id string, paid money.Cents, on calendar.Day) string {
	s.tb.Helper()
	return s.change("pay", id, func(p *payment) string {
		if p.status != "PENDING" || paid <= 0 {
			return ""
		}
		p.status, p.paid, p.paidOn, p.Deleted = "RECEIVED", paid, on, false
		s.statement = append(s.statement, statementLine{"PAYMENT_RECEIVED", id, on, paid}, statementLine{"PAYMENT_FEE", id, on, -min(fee, paid)})
		return "PAYMENT_RECEIVED"
	})
}

// Refund gives back some or all of a payment and returns the webhook's body.
func (s *Server) Refund(id string, amount money.Cents) string {
	s.tb.Helper()
	return s.change("refund", id, func(p *payment) string {
		if p.status != "RECEIVED" || amount <= 0 || amount > p.unrefunded() {
			return ""
		}
		p.refunds = append(p.refunds, amount)
		s.statement = append(s.statement, statementLine{"PAYMENT_REVERSAL", id, s.today(), -amount})
		if p.unrefunded() > 0 {
			return "PAYMENT_PARTIALLY_REFUNDED"
		}
		p.status = "REFUNDED"
		return "PAYMENT_REFUNDED"
	})
}

// Chargeback takes back all that has not been refunded and returns the webhook's body.
func (s *Server) Chargeback(id string) string {
	s.tb.Helper()
	return s.change("charge back", id, func(p *payment) string {
		if p.status != "RECEIVED" {
			return ""
		}
		p.status, p.chargebackStatus, p.chargedBack = "CHARGEBACK_REQUESTED", "REQUESTED", p.unrefunded()
		s.statement = append(s.statement, statementLine{"CHARGEBACK", id, s.today(), -p.chargedBack})
		return "PAYMENT_CHARGEBACK_REQUESTED"
	})
}

// Overturn ends a chargeback with the money back in the account, and returns the webhook's body.
func (s *Server) Overturn(id string) string {
	s.tb.Helper()
	return s.change("overturn", id, func(p *payment) string {
		if p.status != "CHARGEBACK_REQUESTED" {
			return ""
		}
		p.status, p.chargebackStatus = "RECEIVED", "REVERSED"
		s.statement = append(s.statement, statementLine{"CHARGEBACK_REVERSAL", id, s.today(), p.chargedBack})
		return "PAYMENT_RECEIVED"
	})
}

// change fails the test if apply names no event, which means that Asaas would not allow it.
func (s *Server) change(verb, id string, apply func(*payment) (event string)) string {
	s.tb.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	p := s.find(id)
	if p == nil {
		s.tb.Errorf("cannot %s %q: there is no such charge", verb, id)
		return ""
	}
	event := apply(p)
	if event == "" {
		s.tb.Errorf("cannot %s %s, which is %s with R$ %s held", verb, id, p.status, p.unrefunded().Reais())
		return ""
	}
	s.events++
	body, err := json.Marshal(object{
		"id": fmt.Sprintf("evt_%032x&%d", s.events, s.events), "event": event, "dateCreated": s.today().String() + " 12:00:00", "payment": p.object(),
	})
	if err != nil {
		s.tb.Error(err)
	}
	return string(body)
}
