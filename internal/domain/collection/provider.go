// Package collection gets documents and top-ups paid: by Pix code, through a payment provider, and from bank statements.
package collection

import (
	"context"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

// Provider takes payments by Pix, boleto and card. Its errors are those of remote.
type Provider interface {
	// Create makes a charge, whether or not there is one with that reference already.
	Create(ctx context.Context, order Order) (ProviderCharge, error)
	// Find returns the charges with a reference that have not been cancelled, oldest first.
	Find(ctx context.Context, reference string) ([]ProviderCharge, error)
	// Read returns a charge as it is now. One that the provider does not know is a fault.NotFound.
	Read(ctx context.Context, id string) (ProviderCharge, error)
	// Ways returns how a charge can be paid.
	Ways(ctx context.Context, id string) (Ways, error)
	// Cancel succeeds if the charge is cancelled already. One that has been paid is refused.
	Cancel(ctx context.Context, id string) error
	// Moved returns the charges that were paid on a day or after it, and those that have had money taken back.
	Moved(ctx context.Context, since calendar.Day) ([]ProviderCharge, error)
	// Least is the smallest amount that it charges.
	Least() money.Cents
}

// Order asks for a charge that the payer may pay in any of the provider's ways.
type Order struct {
	Reference, Description string
	PayerName              string
	PayerDocument          taxid.ID
	Amount                 money.Cents
	Due                    calendar.Day
	// Interest is for a month.
	Fine, Interest money.Percent
}

// ProviderCharge is where a charge stands at the provider.
type ProviderCharge struct {
	ID, Reference string
	Link          string
	Cancelled     bool
	// Paid is all that the payer paid, and zero until then. Late is the part of it that was fine and interest, and Fee the part that the provider keeps.
	Paid, Late, Fee money.Cents
	PaidOn          calendar.Day
	// Returned is how much of Paid has gone back, by refund or chargeback. It falls again if a chargeback is overturned.
	Returned money.Cents
}

// Ways is a charge's codes. One that the provider does not give is empty.
type Ways struct {
	PixCode string
	// BoletoLine is the linha digitável, and Barcode the 44 digits.
	BoletoLine, Barcode string
}
