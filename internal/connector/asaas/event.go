package asaas

import (
	"encoding/json"
	"errors"
	"fmt"
)

// TokenHeader carries the fixed token of a webhook.
const TokenHeader = "asaas-access-token"

// ParseEvent reads a webhook's body. The chargeID is empty if the event is not about a payment.
// Nothing else is taken from it, because it is unsigned and may come out of order.
func ParseEvent(body []byte) (eventID, chargeID string, err error) {
	var event struct {
		ID      string
		Payment struct{ ID string }
	}
	if err := json.Unmarshal(body, &event); err != nil {
		return "", "", fmt.Errorf("reading an event of Asaas: %w", err)
	}
	if event.ID == "" {
		return "", "", errors.New("the event of Asaas has no id")
	}
	return event.ID, event.Payment.ID, nil
}
