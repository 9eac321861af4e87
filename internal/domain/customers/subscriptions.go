package customers

import (
	"context"

	"tronco/internal/domain/customers/store"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Payment says when a subscription pays.
type Payment string

// The ways to pay.
const (
	Postpaid Payment = "postpaid"
	Prepaid  Payment = "prepaid"
)

// Subscription is one trunk that a customer pays for. Its code identifies it within the reseller.
type Subscription struct {
	Ref         `json:"-"`
	CustomerID  int32        `json:"-"`
	Code        string       `json:"code"`
	Payment     Payment      `json:"payment,omitzero"`
	CreditLimit *money.Cents `json:"credit_limit_cents,omitzero"`
	From        calendar.Day `json:"from,omitzero" jsonschema:"The first day. A subscription with plans starts with the first of them."`
	Until       calendar.Day `json:"until,omitzero" jsonschema:"The first day on which it is no longer in force."`
}

// Period returns the days on which the subscription is in force.
func (s Subscription) Period() calendar.Period { return calendar.Period{From: s.From, Until: s.Until} }

// Check returns the subscription's faults.
func (s Subscription) Check() (faults fault.List) {
	faults.RequireText("code", s.Code)
	fault.OneOf(&faults, "payment", s.Payment, Postpaid, Prepaid)
	fault.Between(&faults, "credit_limit_cents", database.ZeroIfNull(s.CreditLimit), 0, money.MaxCents)
	faults.Check(s.Payment != Prepaid || s.CreditLimit == nil, "credit_limit_cents", "is only for postpaid subscriptions")
	faults.Require(s.From != 0, "from")
	faults.Check(!s.Period().Empty(), "until", "must be after the subscription starts, on %s", s.From)
	return faults
}

// Subscriptions returns the subscriptions that the transaction may see.
func Subscriptions(ctx context.Context, tx *database.DB) ([]Subscription, error) {
	rows, err := store.New(tx).Subscriptions(ctx)
	list := make([]Subscription, len(rows))
	for i, row := range rows {
		list[i] = Subscription{
			Ref: Ref{row.ResellerID, row.ID}, CustomerID: row.CustomerID, Code: row.Code, Payment: Payment(row.Payment),
			CreditLimit: row.CreditLimitCents, From: row.ValidFrom, Until: row.ValidUntil,
		}
	}
	return list, err
}

// SaveSubscription creates or changes a subscription, and sets its ID. The database gives a prepaid one its wallet.
func SaveSubscription(ctx context.Context, db *database.DB, actor identity.Actor, s *Subscription) error {
	return actor.Do(ctx, db, identity.ManageCustomers, s.Check(), func(tx *database.DB) (err error) {
		s.SubscriptionID, err = store.New(tx).SaveSubscription(ctx, store.SaveSubscriptionParams{
			ResellerID: s.ResellerID, CustomerID: s.CustomerID, Code: s.Code, Payment: string(s.Payment),
			CreditLimitCents: s.CreditLimit, ValidFrom: s.From, ValidUntil: s.Until,
		})
		return err
	})
}

// Ration makes an own-use subscription a trial, whose calls stop after so many minutes.
func Ration(ctx context.Context, tx *database.DB, ref Ref, minutes int32) error {
	return store.New(tx).Ration(ctx, ref.ResellerID, ref.SubscriptionID, &minutes)
}

// OnPlan says that a subscription is on a plan version.
type OnPlan struct {
	Ref
	PlanVersionID int32 `json:"plan_version_id"`
}

// Plans is the table of the plans that subscriptions are on.
const Plans dated.Table[OnPlan] = "customers.subscription_plans"

// Check returns the row's faults.
func (p OnPlan) Check() (faults fault.List) {
	faults.Require(p.PlanVersionID != 0, "plan")
	return faults
}

// SavePlans changes subscriptions' timelines of plans.
func SavePlans(ctx context.Context, db *database.DB, actor identity.Actor, edit dated.Edit[OnPlan]) error {
	return actor.Do(ctx, db, identity.ManageCustomers, nil, func(tx *database.DB) error { return Plans.Write(ctx, tx, edit) })
}
