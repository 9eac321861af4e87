package asaas

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"tronco/internal/domain/collection"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// payment is a charge as Asaas writes it.
type payment struct {
	ID, ExternalReference, Status string
	InvoiceURL, InvoiceNumber     string
	Deleted                       bool
	// Value becomes what was paid. If that differs from what was asked, OriginalValue has the latter.
	Value, OriginalValue, NetValue                             json.Number
	DateCreated, ClientPaymentDate, ConfirmedDate, PaymentDate string
	Refunds                                                    []movement
	Chargeback                                                 movement
}

type movement struct {
	Status string
	Value  json.Number
}

func (p payment) charge() (collection.ProviderCharge, error) {
	if p.ID == "" {
		return collection.ProviderCharge{}, errors.New("a charge from Asaas has no id")
	}
	charge := collection.ProviderCharge{ID: p.ID, Reference: p.ExternalReference, Link: p.InvoiceURL, Cancelled: p.Deleted}
	var err error
	switch p.Status {
	case "PENDING", "OVERDUE", "AWAITING_RISK_ANALYSIS", "DUNNING_REQUESTED":
	case "RECEIVED_IN_CASH":
		// It can no longer be paid, and no money went through Asaas. Counting it would double the receipt in the bank's statement.
		charge.Cancelled = true
	case "CONFIRMED", "RECEIVED", "DUNNING_RECEIVED", "REFUND_REQUESTED", "REFUND_IN_PROGRESS":
		err = p.fillPaid(&charge, "0")
	case "CHARGEBACK_REQUESTED", "CHARGEBACK_DISPUTE", "AWAITING_CHARGEBACK_REVERSAL":
		// In the last of these the dispute is won, but the money has yet to come back.
		err = p.fillPaid(&charge, cmp.Or(p.Chargeback.Value, p.Value))
	case "REFUNDED":
		err = p.fillPaid(&charge, p.unlistedRefund())
	default:
		err = fmt.Errorf("the status %q is unknown", p.Status)
	}
	if err != nil {
		return collection.ProviderCharge{}, fmt.Errorf("charge %s at Asaas: %w", p.ID, err)
	}
	return charge, nil
}

// unlistedRefund is what a REFUNDED charge has lost beyond its list of refunds. A lost chargeback ends in that status too.
func (p payment) unlistedRefund() json.Number {
	switch {
	case p.Chargeback.Status != "" && p.Chargeback.Status != "REVERSED":
		return cmp.Or(p.Chargeback.Value, p.Value)
	case len(p.Refunds) == 0:
		return p.Value
	}
	return "0"
}

// fillPaid sets the amounts and the day. What has been returned is takenBack and the completed refunds.
func (p payment) fillPaid(charge *collection.ProviderCharge, takenBack json.Number) (err error) {
	cents := func(reais json.Number) money.Cents {
		amount, unreadable := toCents(reais)
		err = cmp.Or(err, unreadable)
		return amount
	}
	paid, asked, net, returned := cents(p.Value), cents(cmp.Or(p.OriginalValue, p.Value)), cents(p.NetValue), cents(takenBack)
	for _, refund := range p.Refunds {
		if refund.Status == "DONE" {
			returned += cents(refund.Value)
		}
	}
	if err != nil {
		return err
	}
	if paid == 0 || net > paid {
		return fmt.Errorf("a payment of R$ %s cannot leave R$ %s after the fee", paid.Reais(), net.Reais())
	}
	charge.Paid, charge.Fee, charge.Returned = paid, paid-net, min(returned, paid)
	if asked > 0 {
		charge.Late = max(paid-asked, 0)
	}
	// The payer's own day comes first: a boleto clears after it, and a card a month later.
	if charge.PaidOn, err = calendar.ParseDay(cmp.Or(p.ClientPaymentDate, p.ConfirmedDate, p.PaymentDate)); err != nil {
		return fmt.Errorf("the day of payment: %w", err)
	}
	return nil
}
