package customers

import (
	"cmp"
	"context"
	"slices"

	"tronco/internal/domain/customers/store"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Charge is a one-off amount, which is billed with the month of its day.
type Charge struct {
	Day         calendar.Day `json:"day" sql:"t.day"`
	Description string       `json:"description" sql:"t.description" doc:"The customer sees it on the document."`
	Amount      money.Cents  `json:"amount_cents" sql:"t.amount_cents"`
}

// Discount is a percentage, or an amount a month, taken off a period's lines.
type Discount struct {
	Description string        `json:"description" sql:"t.description" doc:"The customer sees it on the document."`
	Percent     money.Percent `json:"percent,omitzero" sql:"t.discount_pct"`
	Monthly     money.Cents   `json:"monthly_cents,omitzero" sql:"t.monthly_cents"`
	From        calendar.Day  `json:"from" sql:"t.valid_from"`
	Until       calendar.Day  `json:"until,omitzero" sql:"t.valid_until"`
}

// ListedCharge is a charge as lists show it.
type ListedCharge struct {
	ID string `json:"id" sql:"t.public_id::text"`
	Owner
	Charge
	Billed bool `json:"billed" sql:"t.day < coalesce((SELECT max(month) FROM rating.cycles) + interval '1 month', '-infinity')"`
}

// ListedDiscount is a discount as lists show it.
type ListedDiscount struct {
	ID string `json:"id" sql:"t.public_id::text"`
	Owner
	Discount
}

func extraList[T any](table string) identity.List[T] {
	return identity.List[T]{Need: identity.ReadCustomers, StaffOnly: true, List: listing.List[T]{
		From: table + " t" + JoinOwner, Key: []string{"t.reseller_id", "t.subscription_id", "t.id"}, NewestFirst: true,
		Filters: slices.Concat(OwnerFilters, []listing.Filter{listing.Equal("id", "t.public_id", "", listing.UUID)}),
	}}
}

// The lists of charges and of discounts.
var (
	Charges   = extraList[ListedCharge]("customers.charges")
	Discounts = extraList[ListedDiscount]("customers.discounts")
)

// inOpenMonths is the frame of an operation on a subscription's charges or discounts. What a closed month had stays
// as it was billed, so work is told the first day that it may change.
func inOpenMonths(ctx context.Context, db *database.DB, actor identity.Actor, need identity.Permission, name Name, faults fault.List,
	work func(tx *database.DB, ref Ref, firstOpen calendar.Day) error,
) error {
	faults.Require(name.Subscription != "", "subscription")
	return actor.Do(ctx, db, need, faults, func(tx *database.DB) error {
		if err := tx.ShareBooks(ctx); err != nil {
			return err
		}
		ref, _, err := Find(ctx, tx, name)
		if err != nil {
			return err
		}
		facts, err := store.New(tx).OpenDays(ctx, ref.ResellerID, ref.SubscriptionID)
		if err != nil || facts.OwnUse {
			return cmp.Or(err, fault.Conflict.New("own use is billed at cost, with no charges or discounts"))
		}
		return work(tx, ref, facts.FirstOpen)
	})
}

func requireOpen(field string, day, firstOpen calendar.Day) error {
	if day < firstOpen {
		return fault.New(field, "must be %s or later; earlier days are closed, or are not billed", firstOpen)
	}
	return nil
}

// AddCharge gives a subscription a one-off charge, and returns its id.
func AddCharge(ctx context.Context, db *database.DB, actor identity.Actor, name Name, c Charge) (id string, err error) {
	var faults fault.List
	faults.Require(c.Day != 0, "day")
	faults.RequireText("description", c.Description)
	fault.Between(&faults, "amount_cents", c.Amount, 1, money.MaxCents)
	err = inOpenMonths(ctx, db, actor, identity.ManageCustomers, name, faults, func(tx *database.DB, ref Ref, firstOpen calendar.Day) error {
		if err := requireOpen("day", c.Day, firstOpen); err != nil {
			return err
		}
		id, err = store.New(tx).AddCharge(ctx, store.AddChargeParams{
			ResellerID: ref.ResellerID, SubscriptionID: ref.SubscriptionID, Day: c.Day, Description: c.Description, AmountCents: c.Amount,
		})
		return err
	})
	return id, err
}

func findExtra[T any](ctx context.Context, tx *database.DB, actor identity.Actor, list identity.List[T], need identity.Permission, what string, name Name, id string) (T, error) {
	list.Need = need
	return list.One(ctx, tx, actor, what, map[string]string{"reseller": name.Reseller, "subscription": name.Subscription, "id": id})
}

// RemoveCharge takes back a charge that has not been billed.
func RemoveCharge(ctx context.Context, db *database.DB, actor identity.Actor, name Name, id string) error {
	return inOpenMonths(ctx, db, actor, identity.ManageCustomers, name, nil, func(tx *database.DB, ref Ref, firstOpen calendar.Day) error {
		charge, err := findExtra(ctx, tx, actor, Charges, identity.ManageCustomers, "charge", name, id)
		if err != nil || charge.Day.Month() < firstOpen.Month() {
			return cmp.Or(err, fault.Conflict.New("this has been billed, so it stays"))
		}
		return store.New(tx).RemoveCharge(ctx, ref.ResellerID, ref.SubscriptionID, id)
	})
}

// AddDiscount gives a subscription a discount, and returns its id.
func AddDiscount(ctx context.Context, db *database.DB, actor identity.Actor, name Name, d Discount) (id string, err error) {
	var faults fault.List
	faults.RequireText("description", d.Description)
	faults.Check((d.Percent != 0) != (d.Monthly != 0), "percent", "give either a percentage or a monthly amount")
	fault.Between(&faults, "percent", d.Percent, 0, money.HundredPercent)
	fault.Between(&faults, "monthly_cents", d.Monthly, 0, money.MaxCents)
	faults.Require(d.From != 0, "from")
	faults.Check(d.Until == 0 || d.Until > d.From, "until", "must be after %s; the day in until belongs to the next period", d.From)
	err = inOpenMonths(ctx, db, actor, identity.ManagePlans, name, faults, func(tx *database.DB, ref Ref, firstOpen calendar.Day) error {
		if err := requireOpen("from", d.From, firstOpen); err != nil {
			return err
		}
		id, err = store.New(tx).AddDiscount(ctx, store.AddDiscountParams{
			ResellerID: ref.ResellerID, SubscriptionID: ref.SubscriptionID, Description: d.Description,
			DiscountPct: d.Percent, MonthlyCents: d.Monthly, ValidFrom: d.From, ValidUntil: d.Until,
		})
		return err
	})
	return id, err
}

// EndDiscount makes until the first day without a discount. One that is left with no days is removed.
func EndDiscount(ctx context.Context, db *database.DB, actor identity.Actor, name Name, id string, until calendar.Day) error {
	var faults fault.List
	faults.Require(until != 0, "until")
	return inOpenMonths(ctx, db, actor, identity.ManagePlans, name, faults, func(tx *database.DB, ref Ref, firstOpen calendar.Day) error {
		d, err := findExtra(ctx, tx, actor, Discounts, identity.ManagePlans, "discount", name, id)
		if err != nil || d.Until != 0 && d.Until < firstOpen {
			return cmp.Or(err, fault.Conflict.New("this has been billed, so it stays"))
		}
		if err := requireOpen("until", max(until, d.From), firstOpen); err != nil {
			return err
		}
		if until <= d.From {
			return store.New(tx).RemoveDiscount(ctx, ref.ResellerID, ref.SubscriptionID, id)
		}
		return store.New(tx).EndDiscount(ctx, ref.ResellerID, ref.SubscriptionID, id, until)
	})
}
