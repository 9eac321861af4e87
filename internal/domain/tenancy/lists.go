package tenancy

import (
	"context"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// ListedReseller is a reseller as lists show it.
type ListedReseller struct {
	ID            int32        `json:"-" sql:"t.id"`
	Slug          string       `json:"slug" sql:"t.slug"`
	LegalName     string       `json:"legal_name" sql:"t.legal_name"`
	Document      string       `json:"document" sql:"t.document"`
	BillingStarts calendar.Day `json:"billing_starts,omitzero" sql:"t.billing_starts"`
	Suspended     bool         `json:"suspended" sql:"t.suspended"`
	CreditCap     *money.Cents `json:"credit_cap_cents,omitzero" sql:"t.credit_cap_cents" only:"costs"`
	License       *License     `json:"stfc_license,omitzero" only:"detail" sql:"(SELECT to_json(l) FROM tenancy.stfc_licenses l WHERE l.reseller_id = t.id)"`
	Settings      *Settings    `json:"settings,omitzero" only:"detail" sql:"(SELECT to_json(s) FROM tenancy.reseller_settings s WHERE s.reseller_id = t.id)"`
}

// ResellerList lists resellers.
var ResellerList = identity.List[ListedReseller]{Need: identity.ReadSetup, List: listing.List[ListedReseller]{
	From: "tenancy.resellers t", Where: "t.deleted_at IS NULL", Key: []string{"t.slug"},
	Filters: []listing.Filter{
		{Name: "slug", Where: "t.slug = lower(?)"}, listing.Whether("suspended", "t.suspended", ""), listing.Search("t.slug || ' ' || t.legal_name", "Part of a name."),
		listing.Whether("unchecked", "t.id IN (SELECT reseller_id FROM files.unchecked_licences)", "Whether it has a licence that the carrier has not checked."),
	},
}}

// TheCarrier returns the carrier.
func TheCarrier(ctx context.Context, db *database.DB, actor identity.Actor) (Carrier, error) {
	return identity.Read(ctx, db, actor, identity.ReadCarrier, LoadCarrier)
}
