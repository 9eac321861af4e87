package collection

import (
	"context"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// HowToPay is the ways to pay something that is open.
type HowToPay struct {
	PixCode    string `json:"pix_code,omitzero" doc:"The provider's if it has a charge for this, and else the issuer's own static code."`
	Link       string `json:"payment_link,omitzero" doc:"The provider's page, which takes cards too."`
	BoletoLine string `json:"boleto_line,omitzero"`
	Barcode    string `json:"barcode,omitzero"`
}

// howToPay also returns who the account is between. The caller has found the subject under the actor's own role.
func howToPay(ctx context.Context, tx *database.DB, ref customers.Ref, payee tariff.Party, subject string, payable money.Cents) (how HowToPay, parties billing.Parties, err error) {
	err = tx.AsCarrier(ctx, func(tx *database.DB) error {
		if parties, err = billing.PartiesOf(ctx, tx, ref); err != nil || payable == 0 {
			return err
		}
		charges, err := store.New(tx).OpenCharge(ctx, subject, payable)
		for _, c := range charges {
			how = HowToPay{c.PixCode, c.Link, c.BoletoLine, c.Barcode}
		}
		if _, account := parties.Issuer(payee); how.PixCode == "" {
			how.PixCode = account.Code(payable, subject)
		}
		return err
	})
	return how, parties, err
}

// Document is a document whole.
type Document struct {
	billing.ListedDocument
	HowToPay
	Fine     money.Cents          `json:"fine_cents,omitzero" doc:"What paying today adds, with the interest. A static Pix code has neither."`
	Interest money.Cents          `json:"interest_cents,omitzero"`
	Issuer   billing.Company      `json:"issuer"`
	Lines    []billing.ListedLine `json:"lines" nullable:"false"`
	Parties  billing.Parties      `json:"-"`
}

// DocumentOf returns the document with a number.
func DocumentOf(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, number string) (Document, error) {
	return identity.Read(ctx, db, actor, identity.ReadBilling, func(ctx context.Context, tx *database.DB) (d Document, err error) {
		filters := map[string]string{"number": number}
		if d.ListedDocument, err = billing.DocumentList.One(ctx, tx, actor, "document", filters); err != nil {
			return d, err
		}
		if d.Lines, err = billing.LineList.All(ctx, tx, actor, filters); err != nil {
			return d, err
		}
		d.HowToPay, d.Parties, err = howToPay(ctx, tx, d.Ref(), d.Payee, d.Number, d.Payable)
		d.Issuer, _ = d.Parties.Issuer(d.Payee)
		late := tariff.LateFeesOf(d.Payable, d.DueDate, calendar.DayOf(now), d.Parties.Settings.Dunning.Fine, d.Parties.Settings.Dunning.Interest)
		d.Fine, d.Interest = late.Fine, late.Interest
		return d, err
	})
}
