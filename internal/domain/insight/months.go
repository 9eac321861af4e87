// Package insight answers what people ask of the books before a close: how a month is going, what a plan would earn, and where something is.
// It prices only through tariff, and nothing is billed from what it stores.
package insight

import (
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Traffic is a month's calls by day, from the first.
type Traffic struct {
	Calls    []int64 `json:"calls,omitzero" sql:"t.calls" only:"detail"`
	Landline []int64 `json:"landline_seconds,omitzero" sql:"t.landline_seconds" only:"detail"`
	Mobile   []int64 `json:"mobile_seconds,omitzero" sql:"t.mobile_seconds" only:"detail"`
}

func newTraffic(month calendar.Month) Traffic {
	days := month.Period().Days()
	return Traffic{make([]int64, days), make([]int64, days), make([]int64, days)}
}

// Month is a reseller's month: what its close issued or, while it is open, what a close would issue if no more calls came.
type Month struct {
	Reseller      string         `json:"reseller" sql:"r.slug"`
	ResellerName  string         `json:"reseller_name" sql:"r.legal_name"`
	Month         calendar.Month `json:"month" sql:"t.month"`
	Closed        bool           `json:"closed" sql:"t.closed"`
	Documents     int32          `json:"documents" sql:"t.documents"`
	Sell          money.Cents    `json:"sell_cents" sql:"t.sell_cents" doc:"Billed to its customers."`
	Cost          money.Cents    `json:"cost_cents" sql:"t.cost_cents" doc:"Of its customers."`
	OwnCost       money.Cents    `json:"own_use_cost_cents" sql:"t.own_cost_cents"`
	Minimum       money.Cents    `json:"minimum_cents" sql:"t.minimum_cents"`
	LeakedCalls   int64          `json:"leaked_calls" sql:"t.leaked_calls"`
	LeakedSeconds int64          `json:"leaked_seconds" sql:"t.leaked_seconds"`
	AsOf          time.Time      `json:"as_of" sql:"t.as_of"`
	Traffic
	LargeChanges []Change `json:"large_changes,omitzero" sql:"t.large_changes" only:"changes"`
}

// Change is a subscription whose bill is far from that of the month before.
type Change struct {
	customers.Name
	Customer string      `json:"customer"`
	Was      money.Cents `json:"was_cents"`
	Now      money.Cents `json:"now_cents"`
}

// Size is how far the bill moved.
func (c Change) Size() money.Cents { return max(c.Now-c.Was, c.Was-c.Now) }

// Margin returns what the reseller keeps of its customers' bills.
func (m Month) Margin() money.Cents { return m.Sell - m.Cost }

// TotalCost returns what counts toward the reseller's minimum.
func (m Month) TotalCost() money.Cents { return m.Cost + m.OwnCost }

// Months lists resellers' months, newest first. They follow the books within half a minute.
var Months = identity.List[Month]{Need: identity.ReadCosts, List: listing.List[Month]{
	From: "insight.months t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.month", "t.reseller_id"}, NewestFirst: true,
	Filters: []listing.Filter{identity.OfReseller, listing.Equal("month", "t.month", "", listing.Month)},
}}
