package asaastest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

const fee money.Cents = 99

// Charge is what was asked for.
type Charge struct {
	ID, Reference, Description string
	Amount                     money.Cents
	Deleted                    bool
}

type payment struct {
	Charge
	serial                              int
	link, customer, billingType, status string
	created, due, paidOn                calendar.Day
	fine, interest                      json.RawMessage
	paid                                money.Cents
	refunds                             []money.Cents
	chargebackStatus                    string
	chargedBack                         money.Cents
}

type statementLine struct {
	kind, paymentID string
	day             calendar.Day
	amount          money.Cents
}

func (s *Server) find(id string) *payment {
	for _, p := range s.payments {
		if p.ID == id {
			return p
		}
	}
	return nil
}

func (p *payment) payable() bool { return p.status == "PENDING" && !p.Deleted }

func (p *payment) unrefunded() money.Cents {
	left := p.paid
	for _, refund := range p.refunds {
		left -= refund
	}
	return left
}

func (p *payment) object() object {
	value := cmp.Or(p.paid, p.Amount)
	fields := object{
		"object": "payment", "id": p.ID, "customer": p.customer, "billingType": p.billingType, "status": p.status, "deleted": p.Deleted,
		"externalReference": p.Reference, "description": p.Description, "invoiceUrl": p.link, "invoiceNumber": fmt.Sprintf("%08d", p.serial),
		"dateCreated": p.created, "dueDate": p.due, "fine": p.fine, "interest": p.interest,
		"value": reais(value), "netValue": reais(max(value-fee, 0)),
		"originalValue": nil, "interestValue": nil, "paymentDate": nil, "clientPaymentDate": nil,
	}
	if p.paid > 0 {
		fields["paymentDate"], fields["clientPaymentDate"] = p.paidOn, p.paidOn
	}
	if value != p.Amount {
		fields["originalValue"] = reais(p.Amount)
	}
	if value > p.Amount {
		fields["interestValue"] = reais(value - p.Amount)
	}
	var refunds []object
	for _, refund := range p.refunds {
		refunds = append(refunds, object{"status": "DONE", "value": reais(refund)})
	}
	fields["refunds"] = refunds
	if p.chargebackStatus != "" {
		fields["chargeback"] = object{"status": p.chargebackStatus, "reason": "COMMERCIAL_DISAGREEMENT", "value": reais(p.chargedBack)}
	}
	return fields
}

// reais drops the last zeros, as Asaas does: 129.9.
func reais(amount money.Cents) json.Number {
	text := strings.NewReplacer(".", "", ",", ".").Replace(amount.Reais())
	return json.Number(strings.TrimSuffix(strings.TrimRight(text, "0"), "."))
}
