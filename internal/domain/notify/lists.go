package notify

import (
	"fmt"
	"slices"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
)

// Event is something that happened.
type Event struct {
	ID   string    `json:"id" sql:"t.public_id::text" doc:"The webhook-id of its deliveries."`
	Type string    `json:"type" sql:"t.type"`
	At   time.Time `json:"at" sql:"t.created_at"`
	customers.Owner
	Data listing.Object `json:"data" sql:"t.data"`
}

// Events lists events, newest first.
var Events = identity.List[Event]{Need: identity.ReadAudit, List: listing.List[Event]{
	From: "integration.events t" + customers.JoinOwner, Key: []string{"t.id"}, NewestFirst: true,
	Filters: slices.Concat(customers.OwnerFilters, listing.During("t.created_at", ""), []listing.Filter{listing.Equal("type", "t.type", "", nil)}),
}}

// EventType is a kind of event.
type EventType struct {
	Type        string   `json:"type" sql:"t.type"`
	Description string   `json:"description" sql:"t.description"`
	Fields      []string `json:"fields" sql:"t.fields" doc:"The keys of its data."`
}

// EventTypes lists the kinds of event.
var EventTypes = identity.List[EventType]{Need: identity.ReadSetup, List: listing.List[EventType]{From: "integration.event_types t", Key: []string{"t.type"}}}

// A webhook's address may hold a secret, so even the carrier's staff see only the carrier's own.
func ownTenant(actor identity.Actor) string {
	return fmt.Sprintf("t.reseller_id = %d", actor.ResellerID)
}

// Webhook is an address that events are posted to.
type Webhook struct {
	ID string `json:"id" sql:"t.public_id::text"`
	Target
	Enabled   bool      `json:"enabled" sql:"t.enabled"`
	CreatedAt time.Time `json:"created_at" sql:"t.created_at"`
}

// Webhooks lists the actor's tenant's webhooks.
var Webhooks = identity.List[Webhook]{Need: identity.ManageWebhooks, Narrow: ownTenant, List: listing.List[Webhook]{
	From: "integration.webhooks t", Where: "t.deleted_at IS NULL", Key: []string{"t.id"},
	Filters: []listing.Filter{listing.Equal("id", "t.public_id", "", listing.UUID)},
}}

// Delivery is one event on its way to one webhook.
type Delivery struct {
	ID        int64     `json:"id" sql:"t.id"`
	Webhook   string    `json:"webhook" sql:"w.public_id::text"`
	Event     string    `json:"event" sql:"e.public_id::text"`
	Type      string    `json:"type" sql:"e.type"`
	Status    string    `json:"status" sql:"t.status" enum:"pending,delivered,failed"`
	CreatedAt time.Time `json:"created_at" sql:"t.created_at"`
	Attempts  []Attempt `json:"attempts" sql:"t.attempts"`
}

// Deliveries is the log of the actor's tenant's webhooks, newest first.
var Deliveries = identity.List[Delivery]{Need: identity.ManageWebhooks, Narrow: ownTenant, List: listing.List[Delivery]{
	From: `integration.deliveries t LEFT JOIN integration.webhooks w ON w.reseller_id = t.reseller_id AND w.id = t.webhook_id
		LEFT JOIN integration.events e ON e.id = t.event_id`,
	Key: []string{"t.id"}, NewestFirst: true,
	Filters: []listing.Filter{
		listing.Equal("id", "t.id", "", listing.Number), listing.Equal("webhook", "w.public_id", "", listing.UUID),
		listing.OneOf("status", "t.status", "pending", "delivered", "failed"),
	},
}}

// Job is work that is waiting, running or has failed.
type Job struct {
	ID          int64     `json:"id" sql:"t.id"`
	Kind        string    `json:"kind" sql:"t.kind"`
	State       string    `json:"state" sql:"t.state::text"`
	Attempts    int32     `json:"attempts" sql:"t.attempt"`
	ScheduledAt time.Time `json:"scheduled_at" sql:"t.scheduled_at"`
	LastError   string    `json:"last_error,omitzero" sql:"coalesce(t.errors[cardinality(t.errors)] ->> 'error', '')"`
}

// Jobs lists the jobs that have not succeeded, newest first.
var Jobs = identity.List[Job]{Need: identity.ReadCarrier, List: listing.List[Job]{
	From: "river.river_job t", Where: "t.state <> 'completed'", Key: []string{"t.id"}, NewestFirst: true,
	Filters: []listing.Filter{
		listing.Equal("kind", "t.kind", "", nil), listing.OneOf("state", "t.state", "available", "running", "retryable", "scheduled", "discarded", "cancelled"),
	},
}}
