package messages

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/messages/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

// Message is a message as lists show it.
type Message struct {
	ID int64 `json:"id" sql:"t.id"`
	customers.Owner
	customers.OfCustomer
	Kind      Kind       `json:"kind" sql:"t.kind" enum:"invoice,receipt,low_balance,limit,block,unblock,reminder,overdue,notice"`
	Number    string     `json:"number,omitzero" sql:"coalesce(t.number, '')"`
	Channel   Channel    `json:"channel" sql:"t.channel" enum:"email,sms"`
	Recipient string     `json:"recipient" sql:"t.recipient"`
	Subject   string     `json:"subject,omitzero" sql:"t.subject"`
	Body      string     `json:"body" sql:"t.body"`
	Status    string     `json:"status" sql:"t.status" enum:"waiting,sent,failed,dropped" doc:"One is dropped if it has no recipient, is opted out of, or is out of date."`
	Problem   string     `json:"problem,omitzero" sql:"t.problem"`
	WrittenAt time.Time  `json:"written_at" sql:"t.written_at"`
	SentAt    *time.Time `json:"sent_at,omitzero" sql:"t.sent_at"`
	SentBy    string     `json:"sent_by,omitzero" sql:"t.sent_by" doc:"Who delivered it by hand."`
}

// Outbox lists messages, newest first.
var Outbox = identity.List[Message]{Need: identity.ReadBilling, StaffOnly: true, Narrow: billing.WithoutResellersOwn, List: listing.List[Message]{
	From: "messages.outbox t" + customers.JoinOwner, Key: []string{"t.id"}, NewestFirst: true,
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{
		listing.Equal("id", "t.id", "", listing.Number), listing.OneOf("status", "t.status", "waiting", "sent", "failed", "dropped"),
		listing.OneOf("kind", "t.kind", "invoice", "receipt", "low_balance", "limit", "block", "unblock", "reminder", "overdue", "notice", "proposal", "welcome"),
	}),
}}

// onMessage is the frame of an operation on a message that has not been sent.
func onMessage(ctx context.Context, db *database.DB, actor identity.Actor, id string, work func(*store.Queries, int64) (int64, error)) error {
	return actor.Do(ctx, db, identity.RecordMoney, nil, func(tx *database.DB) error {
		m, err := Outbox.One(ctx, tx, actor, "message", map[string]string{"id": id})
		if err != nil {
			return err
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			if changed, err := work(store.New(tx), m.ID); changed == 0 {
				return cmp.Or(err, fault.Conflict.New("the message is not at that step"))
			}
			return nil
		})
	})
}

// MarkSent records that a person has delivered a message today. A formal notice's days count from then.
func MarkSent(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, id string) error {
	return onMessage(ctx, db, actor, id, func(q *store.Queries, id int64) (int64, error) { return q.MarkSent(ctx, now, id) })
}

// Requeue has a message that was refused sent again.
func Requeue(ctx context.Context, db *database.DB, actor identity.Actor, id string) error {
	return onMessage(ctx, db, actor, id, func(q *store.Queries, id int64) (int64, error) { return q.Requeue(ctx, id) })
}

// OptOut is an address or a number that gets only formal notices.
type OptOut struct {
	Reseller  string    `json:"reseller" sql:"r.slug"`
	Recipient string    `json:"recipient" sql:"t.recipient"`
	Since     time.Time `json:"since" sql:"t.created_at"`
}

// OptOuts lists them.
var OptOuts = identity.List[OptOut]{Need: identity.ReadCustomers, StaffOnly: true, List: listing.List[OptOut]{
	From: "messages.opt_outs t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.reseller_id", "t.recipient"}, Filters: []listing.Filter{identity.OfReseller},
}}

// SetOptOut records what a recipient has asked the reseller for.
func SetOptOut(ctx context.Context, db *database.DB, actor identity.Actor, slug, recipient string, out bool) error {
	var faults fault.List
	if mobile := phone.MobileOf(recipient); mobile != "" {
		recipient = mobile
	} else if faults.Require(recipient != "", "recipient"); faults == nil {
		faults.Email("recipient", recipient)
	}
	return actor.Do(ctx, db, identity.ManageCustomers, faults, func(tx *database.DB) error {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		switch {
		case err != nil:
			return err
		case out:
			return store.New(tx).OptOut(ctx, resellerID, recipient)
		}
		return store.New(tx).OptIn(ctx, resellerID, recipient)
	})
}

// Unsubscribe opts out whoever got a message of a reseller's. Its id is known only to them.
func Unsubscribe(ctx context.Context, db *database.DB, resellerID int32, messageID string) error {
	errUnknown := fault.NotFound.New("there is no such message")
	if _, err := listing.UUID(messageID); err != nil {
		return errUnknown
	}
	return db.Transact(ctx, database.Scope{Role: database.Reseller, ResellerID: resellerID, Name: "the recipient", Via: "portal"}, func(tx *database.DB) error {
		found, err := store.New(tx).Recipient(ctx, messageID)
		if len(found) == 0 {
			return cmp.Or(err, errUnknown)
		}
		return store.New(tx).OptOut(ctx, resellerID, found[0].Recipient)
	})
}
