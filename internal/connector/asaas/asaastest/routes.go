package asaastest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

func (s *Server) createCustomer(_ *http.Request, body []byte) reply {
	var input struct {
		Name, CpfCnpj        string
		NotificationDisabled bool
	}
	if json.Unmarshal(body, &input) != nil || strings.TrimSpace(input.Name) == "" {
		return invalid("invalid_name", "Informe o nome do cliente.")
	}
	document, err := taxid.Parse(input.CpfCnpj)
	if err != nil {
		return invalid("invalid_object", "CPF ou CNPJ inválido.")
	}
	customer := object{
		"object": "customer", "id": fmt.Sprintf("cus_%012d", len(s.customers)+1), "name": input.Name,
		"cpfCnpj": string(document), "notificationDisabled": input.NotificationDisabled, "deleted": false,
	}
	s.customers = append(s.customers, customer)
	return success(customer)
}

func (s *Server) listCustomers(r *http.Request, _ []byte) reply {
	var found []object
	for _, customer := range s.customers {
		if passes(r, "cpfCnpj", customer["cpfCnpj"]) {
			found = append(found, customer)
		}
	}
	return page(r, found)
}

func (s *Server) createPayment(_ *http.Request, body []byte) reply {
	var input struct {
		Customer, BillingType, DueDate, Description, ExternalReference string
		Value                                                          json.RawMessage
		Fine, Interest                                                 json.RawMessage
	}
	if json.Unmarshal(body, &input) != nil {
		return invalid("invalid_object", "Corpo ilegível.")
	}
	amount, amountErr := money.ParseTyped(string(input.Value), 2, false)
	due, dueErr := calendar.ParseDay(input.DueDate)
	switch {
	case !slices.ContainsFunc(s.customers, func(customer object) bool { return customer["id"] == input.Customer }):
		return invalid("invalid_customer", "Cliente desconhecido.")
	case !slices.Contains([]string{"UNDEFINED", "BOLETO", "PIX", "CREDIT_CARD"}, input.BillingType):
		return invalid("invalid_billingType", "Forma de pagamento inválida.")
	case amountErr != nil || amount < 500:
		return invalid("invalid_value", "O valor mínimo é R$ 5,00.")
	case dueErr != nil:
		return invalid("invalid_dueDate", "Vencimento inválido.")
	case due < s.today():
		return invalid("invalid_dueDate", "O vencimento não pode ser anterior a hoje.")
	case utf8.RuneCountInString(input.Description) > 500:
		return invalid("invalid_description", "A descrição passa de 500 caracteres.")
	}
	serial := len(s.payments) + 1
	p := &payment{
		Charge: Charge{ID: fmt.Sprintf("pay_%012d", serial), Reference: input.ExternalReference, Description: input.Description, Amount: money.Cents(amount)},
		serial: serial, link: fmt.Sprintf("%s/i/%d", s.URL, serial), customer: input.Customer, billingType: input.BillingType,
		status: "PENDING", created: s.today(), due: due, fine: input.Fine, interest: input.Interest,
	}
	s.payments = append(s.payments, p)
	return success(p.object())
}

func (s *Server) listPayments(r *http.Request, _ []byte) reply {
	since, ok := dayFilter(r, "paymentDate[ge]")
	if !ok {
		return invalid("invalid_paymentDate", "Data inválida.")
	}
	var found []object
	for _, p := range slices.Backward(s.payments) {
		if !p.Deleted && p.paidOn >= since && passes(r, "status", p.status) && passes(r, "externalReference", p.Reference) {
			found = append(found, p.object())
		}
	}
	return page(r, found)
}

func (s *Server) listStatement(r *http.Request, _ []byte) reply {
	since, ok := dayFilter(r, "startDate")
	if !ok {
		return invalid("invalid_startDate", "Data inválida.")
	}
	var found []object
	for _, line := range s.statement {
		if line.day >= since {
			found = append(found, object{"object": "financialTransaction", "type": line.kind, "paymentId": line.paymentID, "date": line.day, "value": reais(line.amount)})
		}
	}
	return page(r, found)
}

func (s *Server) withPayment(handle func(*payment) reply) handler {
	return func(r *http.Request, _ []byte) reply {
		if p := s.find(r.PathValue("id")); p != nil {
			return handle(p)
		}
		return reply{status: http.StatusNotFound}
	}
}

func readPayment(p *payment) reply { return success(p.object()) }

func deletePayment(p *payment) reply {
	if !p.payable() {
		return invalid("invalid_action", "Só uma cobrança em aberto pode ser removida.")
	}
	p.Deleted = true
	return success(object{"id": p.ID, "deleted": true})
}

func passes(r *http.Request, filter string, value any) bool {
	wanted := r.URL.Query().Get(filter)
	return wanted == "" || wanted == value
}

func dayFilter(r *http.Request, filter string) (_ calendar.Day, ok bool) {
	text := r.URL.Query().Get(filter)
	day, err := calendar.ParseDay(text)
	return day, text == "" || err == nil
}

func page(r *http.Request, all []object) reply {
	offset, offsetErr := strconv.Atoi(cmp.Or(r.URL.Query().Get("offset"), "0"))
	limit, limitErr := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), "10"))
	if offsetErr != nil || limitErr != nil || offset < 0 || limit < 1 || limit > 100 {
		return invalid("invalid_action", "Paginação inválida.")
	}
	rest := all[min(offset, len(all)):]
	return success(object{
		"object": "list", "totalCount": len(all), "offset": offset, "limit": limit,
		"hasMore": len(rest) > limit, "data": append([]object{}, rest[:min(limit, len(rest))]...),
	})
}
