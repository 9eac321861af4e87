package audit

import (
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
)

// Record is one change of one row.
type Record struct {
	ID       int64          `json:"id" sql:"t.id"`
	At       time.Time      `json:"at" sql:"t.created_at"`
	Reseller string         `json:"reseller,omitzero" sql:"coalesce(r.slug, '')"`
	Actor    string         `json:"actor" sql:"t.actor"`
	Via      string         `json:"via" sql:"t.via"`
	Action   string         `json:"action" sql:"t.action" enum:"insert,update,delete"`
	Subject  string         `json:"subject" sql:"t.subject" doc:"The table."`
	Row      int64          `json:"row" sql:"t.row_id"`
	Label    string         `json:"label,omitzero" sql:"concat_ws(' · ', (SELECT s.code FROM customers.subscriptions s WHERE s.reseller_id = t.reseller_id AND s.id = t.subscription_id), t.label)" doc:"The row's subscription and its own name, where it has them."`
	Before   listing.Object `json:"before,omitzero" sql:"t.before" doc:"Of an update, only the columns that it changed."`
	After    listing.Object `json:"after,omitzero" sql:"t.after"`
}

// Log lists the changes, newest first.
var Log = identity.List[Record]{Need: identity.ReadAudit, List: listing.List[Record]{
	From: "audit.audit_log t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.id"}, NewestFirst: true,
	Filters: append(listing.During("t.created_at", ""), identity.OfReseller,
		listing.Equal("subject", "t.subject", "A table, such as pricing.reseller_contracts.", nil),
		listing.Equal("row", "t.row_id", "", listing.Number), listing.Equal("actor", "t.actor", "", nil)),
}}
