package provisioning

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/provisioning/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/phone"
)

// Status is how far a subscriber is from its wanted state.
type Status string

// The statuses.
const (
	Done      Status = "done"
	Pending   Status = "pending"
	Failed    Status = "failed"
	HeldByLab Status = "lab"
	// Found was on the switch already, and waits for the carrier to adopt it.
	Found Status = "found"
	// Taken is a new username that is somebody else's on the switch.
	Taken Status = "taken"
)

// Listed is a subscriber as lists show it.
type Listed struct {
	Code string `json:"accountcode" sql:"t.accountcode"`
	customers.Owner
	customers.OfCustomer
	Status      Status       `json:"status" sql:"t.status" enum:"done,pending,failed,lab,found,taken"`
	Kept        bool         `json:"kept" sql:"t.origin IN ('created', 'adopted')" doc:"Whether tronco created or adopted it on the switch, and so can set its password."`
	Wanted      State        `json:"wanted" sql:"t.wanted"`
	Confirmed   *State       `json:"confirmed,omitzero" sql:"t.confirmed" only:"carrier"`
	Problem     string       `json:"problem,omitzero" sql:"t.problem" only:"carrier"`
	NextTryAt   *time.Time   `json:"next_try_at,omitzero" sql:"CASE t.status WHEN 'failed' THEN t.next_try_at END" only:"staff"`
	CheckedAt   *time.Time   `json:"checked_at,omitzero" sql:"t.checked_at" only:"carrier"`
	Differences []Difference `json:"differences,omitzero" sql:"nullif(t.differences, '[]')" only:"carrier" doc:"What the switch had otherwise when it was last read."`
}

// Subscribers lists the account codes that are this switch's, with their wanted state.
var Subscribers = identity.List[Listed]{Need: identity.ReadCustomers, List: listing.List[Listed]{
	From: "provisioning.subscribers t" + customers.JoinOwner, Key: []string{"t.accountcode"},
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{
		{Name: "accountcode", Where: "t.accountcode = lower(?)"},
		listing.Search("t.accountcode", "Part of an account code."),
		listing.OneOf("status", "t.status", convert[string]([]Status{Done, Pending, Failed, HeldByLab, Found, Taken})...),
		listing.Whether("open", "t.status <> 'done'", "Whether anything is still to be done."),
	}),
}}

// Differing lists the subscribers that a check found otherwise on the switch.
var Differing = identity.List[Listed]{Need: identity.ReadCarrier, List: listing.List[Listed]{
	From: Subscribers.From, Key: Subscribers.Key, Filters: customers.OwnerFilters, Where: "t.differences <> '[]' AND t.status = 'done'",
}}

// Refusal is a write that LAB mode refused.
type Refusal struct {
	At      time.Time `json:"at" sql:"t.created_at"`
	Action  string    `json:"action" sql:"t.action" enum:"create,update,block,unblock,password,remove,add_did,remove_did,reload"`
	Code    string    `json:"accountcode" sql:"t.accountcode"`
	Number  phone.DID `json:"number,omitzero" sql:"t.number"`
	AskedBy string    `json:"asked_by" sql:"t.asked_by"`
}

// Refusals lists the guard's log.
var Refusals = identity.List[Refusal]{Need: identity.ReadCarrier, List: listing.List[Refusal]{From: "provisioning.lab_refusals t", Key: []string{"t.id"}, NewestFirst: true}}

// Summary is where the switch stands, for one reseller or for all.
type Summary struct {
	Mode        Mode  `json:"mode" enum:"manual,lab,live"`
	Confirmed   bool  `json:"confirmed" doc:"Whether the rate plan is, without which a connected switch is not touched."`
	Subscribers int64 `json:"subscribers"`
	Pending     int64 `json:"pending"`
	Failed      int64 `json:"failed" doc:"With those whose username is taken."`
	Lab         int64 `json:"lab"`
	Found       int64 `json:"found"`
	Differing   int64 `json:"differing"`
	ToCheck     int64 `json:"to_check"`
	Unread      int64 `json:"unread" doc:"Those of to_check whose last reading failed."`
	Revision    int64 `json:"revision"`
}

// SummaryOf counts a reseller's subscribers or, with no slug, all that the actor may see.
func SummaryOf(ctx context.Context, db *database.DB, actor identity.Actor, slug string) (Summary, error) {
	return identity.Read(ctx, db, actor, identity.ReadSetup, func(ctx context.Context, tx *database.DB) (s Summary, err error) {
		resellerID, err := resellerOf(ctx, tx, actor, slug)
		if err != nil {
			return s, err
		}
		err = tx.AsCarrier(ctx, func(tx *database.DB) error {
			c, err := store.New(tx).Connection(ctx)
			n, countErr := store.New(tx).Counts(ctx, resellerID)
			s = Summary{modeOf(c), c.ConfirmedBy != "", n.Subscribers, n.Pending, n.Failed, n.Lab, n.Found, n.Differing, n.ToCheck, n.Unread, n.Revision}
			return cmp.Or(err, countErr)
		})
		return s, err
	})
}
