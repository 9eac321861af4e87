// Package inbound is the body that in-house systems send to the signed inbox, and what each type of it does.
package inbound

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/fiscal"
	"tronco/internal/domain/sales"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Report has an id, by which it is taken only once, and exactly one thing to tell.
type Report struct {
	ID        string     `json:"id"`
	Payment   *Payment   `json:"payment"`
	Reversal  *Reversal  `json:"reversal"`
	Fiscal    *Fiscal    `json:"fiscal_result"`
	Signature *Signature `json:"signature"`
}

// Payment is money that came for a document or a top-up.
type Payment struct {
	Subject   string      `json:"subject"`
	Reference string      `json:"reference"`
	Amount    money.Cents `json:"amount_cents"`
	Fine      money.Cents `json:"fine_cents"`
	Interest  money.Cents `json:"interest_cents"`
	Fee       money.Cents `json:"fee_cents"`
	PaidAt    time.Time   `json:"paid_at"`
}

// Reversal takes back all of a payment.
type Reversal struct {
	Reseller  string `json:"reseller"`
	Reference string `json:"reference"`
	Reason    string `json:"reason"`
}

// Fiscal is the answer to a note that was requested.
type Fiscal struct {
	Note      string         `json:"note"`
	Status    fiscal.Verdict `json:"status"`
	AccessKey string         `json:"access_key"`
	Message   string         `json:"message"`
	XML       []byte         `json:"xml"`
	PDF       []byte         `json:"pdf"`
}

// Signature says that a contract was signed.
type Signature struct {
	Contract string    `json:"contract"`
	SHA256   string    `json:"sha256"`
	SignedAt time.Time `json:"signed_at"`
	Address  string    `json:"address"`
	PDF      []byte    `json:"pdf"`
	Audit    []byte    `json:"audit_pdf"`
}

// Parse reads a body, and returns its type too.
func Parse(body []byte) (r Report, kind string, err error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return r, "", fault.New("", "%s", err)
	}
	var (
		faults fault.List
		kinds  []string
	)
	faults.RequireText("id", r.ID)
	faults.Check(len(bytes.TrimSpace(body[decoder.InputOffset():])) == 0, "", "send one object at a time")
	if p := r.Payment; p != nil {
		kinds = append(kinds, "payment")
		faults.RequireText("payment.subject", p.Subject)
		faults.RequireText("payment.reference", p.Reference)
		fault.Between(&faults, "payment.amount_cents", p.Amount, 1, money.MaxCents)
		faults.Require(!p.PaidAt.IsZero(), "payment.paid_at")
	}
	if v := r.Reversal; v != nil {
		kinds = append(kinds, "reversal")
		faults.RequireText("reversal.reseller", v.Reseller)
		faults.RequireText("reversal.reference", v.Reference)
		faults.RequireText("reversal.reason", v.Reason)
	}
	if f := r.Fiscal; f != nil {
		kinds = append(kinds, "fiscal_result")
		faults.RequireText("fiscal_result.note", f.Note)
		faults.Text("fiscal_result.message", f.Message)
		fault.OneOf(&faults, "fiscal_result.status", f.Status, fiscal.Authorised, fiscal.Rejected, fiscal.Annulled)
	}
	if s := r.Signature; s != nil {
		kinds = append(kinds, "signature")
		faults.RequireText("signature.contract", s.Contract)
		faults.RequireText("signature.sha256", s.SHA256)
		faults.Require(!s.SignedAt.IsZero(), "signature.signed_at")
		faults.Text("signature.address", s.Address)
	}
	if faults.Check(len(kinds) == 1, "", "give exactly one of payment, reversal, fiscal_result and signature"); faults != nil {
		return r, "", faults
	}
	return r, kinds[0], nil
}

// Apply does what a stored body says, as the issuer's actor.
func Apply(ctx context.Context, issuer fiscal.Issuer, desk sales.Desk, body []byte) error {
	r, _, err := Parse(body)
	switch {
	case err != nil:
		return err
	case r.Payment != nil:
		p := r.Payment
		_, err = collection.Receive(ctx, issuer.DB, issuer.Actor, issuer.Now(), collection.Money{
			Subject: p.Subject, Reference: p.Reference, Amount: p.Amount, Late: tariff.LateFees{Fine: p.Fine, Interest: p.Interest}, Fee: p.Fee, PaidAt: p.PaidAt,
		})
		return err
	case r.Signature != nil:
		s := r.Signature
		return desk.Report(ctx, s.Contract, s.SHA256, sales.Signature{At: s.SignedAt, Address: s.Address, PDF: s.PDF, Audit: s.Audit})
	case r.Reversal != nil:
		return issuer.DB.Transact(ctx, issuer.Actor.Scope, func(tx *database.DB) error {
			resellerID, err := tenancy.ResellerID(ctx, tx, r.Reversal.Reseller)
			if err != nil {
				return err
			}
			return billing.Reverse(ctx, tx, issuer.Actor, issuer.Now(), resellerID, r.Reversal.Reference, 0, r.Reversal.Reason)
		})
	}
	f := r.Fiscal
	return issuer.Report(ctx, f.Note, fiscal.Result{Verdict: f.Status, Key: f.AccessKey, Message: f.Message}, fiscal.Files{XML: f.XML, PDF: f.PDF})
}
