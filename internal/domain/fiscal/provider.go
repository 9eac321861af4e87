// Package fiscal issues an NFCom, model 62, for each of the carrier's invoices and each top-up that it receives.
package fiscal

import (
	"context"
	"time"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

// Provider signs notes and has them authorised. It knows each by our reference, which is letters and digits. Its errors are those of remote.
type Provider interface {
	// Submit sends a note. For a reference that is being processed or is authorised, it sends nothing new and returns where that one stands.
	Submit(ctx context.Context, reference string, content Content) (Result, error)
	// Read returns where a note stands. A reference that the provider does not know is a fault.NotFound.
	Read(ctx context.Context, reference string) (Result, error)
	// Cancel succeeds if the note is cancelled already.
	Cancel(ctx context.Context, reference, reason string) error
	// Download returns a file that a Result names.
	Download(ctx context.Context, path string) ([]byte, error)
}

// Verdict is the tax authority's answer so far.
type Verdict string

// The verdicts.
const (
	Processing Verdict = "processing"
	Authorised Verdict = "authorised"
	Rejected   Verdict = "rejected"
	Annulled   Verdict = "cancelled"
)

// Result is where a note stands at the provider.
type Result struct {
	Verdict Verdict
	// Message is the authority's code and words.
	Message string
	// Key is as the provider gave it, less any prefix. It has not been checked.
	Key              string
	Series, Number   string
	XMLPath, PDFPath string
}

// Content is what a note says. Its value is the sum of its items, and its total is that with their IBS and CBS on top.
type Content struct {
	IssuedAt time.Time `json:"issued_at"`
	Issuer   taxid.ID  `json:"issuer"`
	// IssuerCity is an IBGE code.
	IssuerCity string    `json:"issuer_ibge_code"`
	Recipient  Recipient `json:"recipient"`
	// Subscriber has at most 15 characters, and Contract 20.
	Subscriber    string       `json:"subscriber"`
	Contract      string       `json:"contract"`
	ContractStart calendar.Day `json:"contract_start"`
	// Prepaid marks a top-up's note, which has no Month, Due or Barcode.
	Prepaid bool           `json:"prepaid,omitzero"`
	Month   calendar.Month `json:"month,omitzero"`
	Due     calendar.Day   `json:"due_date,omitzero"`
	Barcode string         `json:"barcode,omitzero"`
	// Replaces is the access key of the note that this one replaces.
	Replaces string `json:"replaces,omitzero"`
	Items    []Item `json:"items"`
}

// Recipient is who a note is to. It is an ICMS taxpayer only if it has a state registration.
type Recipient struct {
	Name              string   `json:"name"`
	Document          taxid.ID `json:"document"`
	StateRegistration string   `json:"state_registration,omitzero"`
	// IsCarrier marks a reseller that buys the service to sell it again.
	IsCarrier  bool   `json:"is_carrier,omitzero"`
	Street     string `json:"street"`
	Number     string `json:"number"`
	Complement string `json:"complement,omitzero"`
	District   string `json:"district"`
	City       string `json:"city"`
	State      string `json:"state"`
	PostalCode string `json:"postal_code"`
	IBGECode   string `json:"ibge_code"`
}

// Item is one unit of a class of service. Each tax is on its whole amount.
type Item struct {
	Code        string      `json:"code"`
	Description string      `json:"description"`
	Class       string      `json:"class"`
	CFOP        string      `json:"cfop"`
	Amount      money.Cents `json:"amount_cents"`
	// These are inside the amount.
	ICMS    Tax `json:"icms"`
	PIS     Tax `json:"pis"`
	COFINS  Tax `json:"cofins"`
	FUST    Tax `json:"fust"`
	FUNTTEL Tax `json:"funttel"`
	// These go on top of it.
	IBSState Tax `json:"ibs_state"`
	IBSCity  Tax `json:"ibs_city"`
	CBS      Tax `json:"cbs"`
}

// Tax is a rate and what it comes to.
type Tax struct {
	Rate   money.Percent `json:"pct"`
	Amount money.Cents   `json:"cents"`
}
