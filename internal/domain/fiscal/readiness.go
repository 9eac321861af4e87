package fiscal

import (
	"context"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/fiscal/store"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/taxid"
)

// Readiness is what a month's notes would lack.
type Readiness struct {
	HasRates  bool  `json:"has_rates" doc:"Without them no note is issued, and nothing else is looked at."`
	HasIssuer bool  `json:"has_issuer" doc:"Whether the carrier has a CNPJ, and an address with its IBGE code."`
	Gaps      []Gap `json:"gaps,omitzero" doc:"The first payers that lack an address with a number, a district and an IBGE code."`
}

// Gap is a payer that lacks something.
type Gap struct {
	Reseller   string   `json:"reseller"`
	Document   taxid.ID `json:"document"`
	Name       string   `json:"name"`
	IsReseller bool     `json:"is_reseller,omitzero"`
}

// MaxGaps is how many a Readiness names.
const MaxGaps = 20

// ReadinessFor needs the carrier's role.
func ReadinessFor(ctx context.Context, tx *database.DB, month calendar.Month) (r Readiness, err error) {
	days := month.Period()
	taxes, err := pricing.LoadTaxes(ctx, tx)
	if _, r.HasRates = taxes.On(days.Until); !r.HasRates {
		return r, err
	}
	carrier, err := tenancy.LoadCarrier(ctx, tx)
	if r.HasIssuer = canIssue(billing.Parties{Carrier: carrier}); err != nil {
		return r, err
	}
	rows, err := store.New(tx).Gaps(ctx, days.Until, days.From, MaxGaps)
	for _, row := range rows {
		r.Gaps = append(r.Gaps, Gap{row.Slug, row.Document, row.LegalName, row.IsReseller})
	}
	return r, err
}
