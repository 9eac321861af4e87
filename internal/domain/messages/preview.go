package messages

import (
	"cmp"
	"context"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
)

// Preview checks a wording, and fills it in with a reseller's brand and sample values.
func Preview(ctx context.Context, db *database.DB, actor identity.Actor, site tenancy.Site, slug string, kind Kind, w Wording) (Wording, error) {
	return identity.Read(ctx, db, actor, identity.ReadSetup, func(ctx context.Context, tx *database.DB) (filled Wording, err error) {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err != nil {
			return filled, err
		}
		t, err := standardOf(kind)
		if err != nil {
			return filled, err
		}
		if faults := t.check(w); faults != nil {
			return filled, faults
		}
		err = tx.LookUpAsCarrier(ctx, func(tx *database.DB) error {
			parties, err := billing.PartiesOf(ctx, tx, customers.Ref{ResellerID: resellerID})
			filled = w.Fill(Sample(cmp.Or(parties.Settings.Brand.Name, parties.Reseller.Name), site.Address(slug)+"/app"))
			return err
		})
		return filled, err
	})
}
