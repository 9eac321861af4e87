package control

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tronco/internal/domain/control/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// byHand is the frame of an operation on a block that a person sets.
func byHand(ctx context.Context, db *database.DB, actor identity.Actor, name customers.Name, reason Reason, faults fault.List,
	work func(tx *database.DB, ref customers.Ref) error,
) error {
	faults.Check(reason == Manual || reason == Overdue, "reason", "must be manual or overdue; the other blocks come and go by themselves")
	faults.Require(name.Subscription != "", "subscription")
	return actor.Do(ctx, db, identity.ManageBlocks, faults, func(tx *database.DB) error {
		ref, _, err := customers.Find(ctx, tx, name)
		if err != nil {
			return err
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error { return work(tx, ref) })
	})
}

// Impose blocks a subscription. An overdue block needs a document that is past due, and lifts itself once there is none.
func Impose(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, name customers.Name, reason Reason, note string) error {
	var faults fault.List
	faults.Text("note", note)
	return byHand(ctx, db, actor, name, reason, faults, func(tx *database.DB, ref customers.Ref) error {
		if reason == Overdue {
			// A payment that is being recorded goes first, or its review could miss this block.
			if err := cmp.Or(tx.ShareBooks(ctx), customers.Lock(ctx, tx, []customers.Ref{ref})); err != nil {
				return err
			}
			if late, err := stillOverdue(ctx, tx, calendar.DayOf(now), []customers.Ref{ref}); !late[ref] {
				return cmp.Or(err, fault.Conflict.New("%s has no document that is past its due day", name))
			}
		}
		return store.New(tx).BlockByHand(ctx, store.BlockByHandParams{
			ResellerID: ref.ResellerID, SubscriptionID: &ref.SubscriptionID, Reason: string(reason), Note: note, ByCarrier: actor.IsCarrier(),
		})
	})
}

// Suspend blocks a subscription for a document whose formal notice has run out, unless that has been paid meanwhile.
func Suspend(ctx context.Context, tx *database.DB, ref customers.Ref, number string, noticeID int64) error {
	if err := cmp.Or(tx.ShareBooks(ctx), customers.Lock(ctx, tx, []customers.Ref{ref})); err != nil {
		return err
	}
	return store.New(tx).Suspend(ctx, noticeID, number)
}

// Lift ends a block that a person set. A reseller cannot lift the carrier's.
func Lift(ctx context.Context, db *database.DB, actor identity.Actor, name customers.Name, reason Reason) error {
	return byHand(ctx, db, actor, name, reason, nil, func(tx *database.DB, ref customers.Ref) error {
		if err := store.New(tx).LiftByHand(ctx, ref.ResellerID, ref.SubscriptionID, string(reason), actor.IsCarrier()); err != nil || actor.IsCarrier() {
			return err
		}
		if stays, err := store.New(tx).IsBlocked(ctx, ref.ResellerID, ref.SubscriptionID, string(reason)); err != nil || stays {
			return cmp.Or(err, fault.Forbidden.New("the carrier set this block, so only the carrier can lift it"))
		}
		return nil
	})
}

// BlockedByCarrier returns the subscriptions that the carrier's staff have blocked.
func BlockedByCarrier(ctx context.Context, tx *database.DB) (map[customers.Ref]bool, error) {
	rows, err := store.New(tx).BlockedByCarrier(ctx)
	blocked := map[customers.Ref]bool{}
	for _, row := range rows {
		blocked[customers.Ref(row)] = true
	}
	return blocked, err
}

// Block is one time that calls were blocked for a reason. A reseller's cap has no subscription.
type Block struct {
	ID int64 `json:"id" sql:"t.id"`
	customers.Owner
	customers.OfCustomer
	Reason    Reason     `json:"reason" sql:"t.reason" enum:"empty_wallet,credit_limit,reseller_cap,franchise_used_up,overdue,manual"`
	Note      string     `json:"note,omitzero" sql:"t.note" only:"staff"`
	BlockedAt time.Time  `json:"blocked_at" sql:"t.created_at"`
	BlockedBy string     `json:"blocked_by,omitzero" sql:"t.blocked_by" only:"staff"`
	LiftedAt  *time.Time `json:"lifted_at,omitzero" sql:"t.lifted_at"`
	LiftedBy  string     `json:"lifted_by,omitzero" sql:"coalesce(t.lifted_by, '')" only:"staff"`
}

// Blocks lists the history of blocks.
var Blocks = identity.List[Block]{Need: identity.ReadCustomers, List: listing.List[Block]{
	From: "control.blocks t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.id"}, NewestFirst: true,
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{
		listing.Whether("in_force", "t.lifted_at IS NULL", "Whether it still blocks."),
		listing.OneOf("reason", "t.reason", string(EmptyWallet), string(CreditLimit), string(ResellerCap), string(FranchiseUsedUp), string(Overdue), string(Manual)),
	}),
}}

// Alert is one time that what was owed came near a limit.
type Alert struct {
	ID int64 `json:"id" sql:"t.id"`
	customers.Owner
	customers.OfCustomer
	Limit     money.Cents `json:"limit_cents" sql:"t.limit_cents"`
	Owed      money.Cents `json:"owed_cents" sql:"t.owed_cents" doc:"When the alert was raised."`
	RaisedAt  time.Time   `json:"raised_at" sql:"t.created_at"`
	ClearedAt *time.Time  `json:"cleared_at,omitzero" sql:"t.cleared_at"`
}

// Alerts lists the history of alerts, to the reseller and the carrier.
var Alerts = identity.List[Alert]{Need: identity.ReadBilling, StaffOnly: true, List: listing.List[Alert]{
	From: "control.limit_alerts t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.id"}, NewestFirst: true,
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{listing.Whether("in_force", "t.cleared_at IS NULL", "Whether it has not cleared yet.")}),
}}
