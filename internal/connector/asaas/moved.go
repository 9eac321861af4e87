package asaas

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"tronco/internal/domain/collection"
	"tronco/internal/value/calendar"
)

// These are listed whatever their day. A card payment has no payment date while it is CONFIRMED, and money goes back long after it came.
var watchedStatuses = []string{"CONFIRMED", "REFUNDED", "CHARGEBACK_REQUESTED", "CHARGEBACK_DISPUTE", "AWAITING_CHARGEBACK_REVERSAL"}

// Moved returns the charges that were paid since a day or have had money taken back, and may add older paid ones.
// With an error it still returns those that it could read, so that one odd charge does not hold up the rest.
func (c *Client) Moved(ctx context.Context, since calendar.Day) ([]collection.ProviderCharge, error) {
	payments := map[string]payment{}
	err := c.addListed(ctx, since, payments)
	if err == nil {
		err = c.addFromStatement(ctx, since, payments)
	}
	var moved []collection.ProviderCharge
	for _, id := range slices.Sorted(maps.Keys(payments)) {
		charge, unreadable := payments[id].charge()
		err = errors.Join(err, unreadable)
		if charge.Paid > 0 {
			moved = append(moved, charge)
		}
	}
	return moved, err
}

func (c *Client) addListed(ctx context.Context, since calendar.Day, payments map[string]payment) error {
	filters := []url.Values{{"paymentDate[ge]": {since.String()}}}
	for _, status := range watchedStatuses {
		filters = append(filters, url.Values{"status": {status}})
	}
	for _, filter := range filters {
		listed, err := list[payment](ctx, c, "/payments", filter)
		if err != nil {
			return err
		}
		for _, p := range listed {
			payments[p.ID] = p
		}
	}
	return nil
}

// A partial refund or an overturned chargeback leaves a charge RECEIVED, so only the account's statement shows it.
func (c *Client) addFromStatement(ctx context.Context, since calendar.Day, payments map[string]payment) error {
	lines, err := list[struct{ PaymentID string }](ctx, c, "/financialTransactions", url.Values{"startDate": {since.String()}})
	if err != nil {
		return err
	}
	for _, line := range lines {
		if _, known := payments[line.PaymentID]; known || line.PaymentID == "" {
			continue
		}
		var p payment
		if err := c.callPayment(ctx, http.MethodGet, line.PaymentID, "", &p); err != nil {
			return err
		}
		payments[line.PaymentID] = p
	}
	return nil
}
