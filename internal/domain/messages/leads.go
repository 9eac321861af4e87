package messages

import (
	"context"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// Lead is whoever a proposal is for: a reseller's future customer, or the reseller itself.
type Lead struct {
	ResellerID         int32
	IsReseller         bool
	Name, Email, Phone string
	// Link is the proposal's public page.
	Link string
}

func (l Lead) among(p billing.Parties) billing.Parties {
	if !l.IsReseller {
		p = p.FacingCustomers()
	}
	p.Payer.Name, p.Payer.Email, p.Payer.Phone = l.Name, l.Email, l.Phone
	return p
}

// TellLead writes a Proposal with its last day, or a Welcome with its first. It does so once for each key.
func (w Writer) TellLead(ctx context.Context, tx *database.DB, lead Lead, kind Kind, key string, day calendar.Day) error {
	values := map[string]string{"link": lead.Link, "last_day": asDate(day), "first_day": asDate(day)}
	return w.write(ctx, tx, []occasion{{Ref: customers.Ref{ResellerID: lead.ResellerID}, kind: kind, key: key, values: values, lead: &lead}})
}
