package asaas

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"tronco/internal/domain/collection"
	"tronco/internal/platform/remote"
	"tronco/internal/value/money"
)

const maxDescription = 500

// Least is R$ 5.
func (c *Client) Least() money.Cents { return 500 }

// Create makes a charge, and its payer if Asaas has none with that document.
func (c *Client) Create(ctx context.Context, order collection.Order) (collection.ProviderCharge, error) {
	payer, err := c.payerID(ctx, order)
	if err != nil {
		return collection.ProviderCharge{}, err
	}
	description := []rune(order.Description)
	var made payment
	err = c.call(ctx, http.MethodPost, "/payments", map[string]any{
		"customer":          payer,
		"billingType":       "UNDEFINED",
		"value":             toReais(order.Amount),
		"dueDate":           order.Due,
		"description":       string(description[:min(len(description), maxDescription)]),
		"externalReference": order.Reference,
		// Zeros are sent too, or the account's own settings would apply.
		"fine":     map[string]any{"value": json.Number(order.Fine.String()), "type": "PERCENTAGE"},
		"interest": map[string]any{"value": json.Number(order.Interest.String())},
	}, &made)
	if err != nil {
		return collection.ProviderCharge{}, err
	}
	return made.charge()
}

func (c *Client) payerID(ctx context.Context, order collection.Order) (string, error) {
	type customer struct {
		ID, CpfCnpj string
		Deleted     bool
	}
	document := string(order.PayerDocument)
	if document == "" {
		return "", &remote.Refused{Message: "Asaas needs the payer's CPF or CNPJ"}
	}
	known, err := list[customer](ctx, c, "/customers", url.Values{"cpfCnpj": {document}})
	if err != nil {
		return "", err
	}
	for _, candidate := range known {
		if candidate.CpfCnpj == document && !candidate.Deleted {
			return candidate.ID, nil
		}
	}
	var made customer
	err = c.call(ctx, http.MethodPost, "/customers", map[string]any{"name": order.PayerName, "cpfCnpj": document, "notificationDisabled": true}, &made)
	return made.ID, err
}

// Find returns the charges with a reference that have not been cancelled, oldest first.
func (c *Client) Find(ctx context.Context, reference string) ([]collection.ProviderCharge, error) {
	payments, err := list[payment](ctx, c, "/payments", url.Values{"externalReference": {reference}})
	if err != nil {
		return nil, err
	}
	// The time of creation is only a day, within which the serial number gives the order.
	slices.SortFunc(payments, func(a, b payment) int {
		return cmp.Or(
			cmp.Compare(a.DateCreated, b.DateCreated),
			cmp.Compare(len(a.InvoiceNumber), len(b.InvoiceNumber)),
			cmp.Compare(a.InvoiceNumber, b.InvoiceNumber),
		)
	})
	var found []collection.ProviderCharge
	for _, p := range payments {
		if p.ExternalReference != reference {
			continue
		}
		charge, err := p.charge()
		if err != nil {
			return nil, err
		}
		if !charge.Cancelled {
			found = append(found, charge)
		}
	}
	return found, nil
}

// Read returns a charge as it is now.
func (c *Client) Read(ctx context.Context, id string) (collection.ProviderCharge, error) {
	var p payment
	if err := c.callPayment(ctx, http.MethodGet, id, "", &p); err != nil {
		return collection.ProviderCharge{}, err
	}
	return p.charge()
}

// Ways leaves out a code that Asaas declines to give, as it does for Pix when the account has no key.
func (c *Client) Ways(ctx context.Context, id string) (collection.Ways, error) {
	var codes struct{ Payload, IdentificationField, BarCode string }
	for _, part := range []string{"/pixQrCode", "/identificationField"} {
		err := c.callPayment(ctx, http.MethodGet, id, part, &codes)
		if err != nil && !errors.As(err, new(invalidRequest)) {
			return collection.Ways{}, err
		}
	}
	return collection.Ways{PixCode: codes.Payload, BoletoLine: codes.IdentificationField, Barcode: codes.BarCode}, nil
}

// Cancel removes a charge that has not been paid.
func (c *Client) Cancel(ctx context.Context, id string) error {
	switch charge, err := c.Read(ctx, id); {
	case err != nil:
		return err
	case charge.Paid > 0:
		return &remote.Refused{Message: "the charge has been paid"}
	case charge.Cancelled:
		return nil
	}
	var reply struct{ Deleted bool }
	if err := c.callPayment(ctx, http.MethodDelete, id, "", &reply); err != nil {
		return err
	}
	if !reply.Deleted {
		return errors.New("the reply of Asaas does not confirm the cancellation")
	}
	return nil
}

func (c *Client) callPayment(ctx context.Context, method, id, part string, output any) error {
	if id == "" { // the path would be that of the list
		return errNotFound
	}
	return c.call(ctx, method, "/payments/"+url.PathEscape(id)+part, nil, output)
}
