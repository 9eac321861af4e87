package collection

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/platform/remote"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

const (
	// settlingTime is long enough for a request that timed out to have taken effect, if it ever will.
	settlingTime   = 2 * time.Minute
	afterRefusal   = time.Hour
	chargesAtATime = 25
)

// The states of a charge that the job moves it through.
const (
	wanted      = "wanted"
	open        = "open"
	withdrawing = "withdrawing"
	cancelled   = "cancelled"
	paid        = "paid"
)

// Collector keeps a provider's charges and the books in step. Only one may work at a time, so that no old reading can follow a newer one.
type Collector struct {
	DB       *database.DB
	Provider Provider
	Actor    identity.Actor
	Now      func() time.Time
}

func (c Collector) write(ctx context.Context, work func(*store.Queries) error) error {
	return c.DB.Transact(ctx, c.Actor.Scope, func(tx *database.DB) error { return work(store.New(tx)) })
}

// Sync makes some of the charges that are missing, and withdraws those that no longer fit. It stops at the provider's rate limit.
func (c Collector) Sync(ctx context.Context) error {
	var due []store.CollectionCharge
	if err := c.write(ctx, func(q *store.Queries) (err error) {
		today := calendar.DayOf(c.Now())
		if err := cmp.Or(q.WithdrawCharges(ctx, c.Now().Add(settlingTime), today), q.WantCharges(ctx, today, int64(c.Provider.Least()))); err != nil {
			return err
		}
		due, err = q.DueCharges(ctx, c.Now(), chargesAtATime)
		return err
	}); err != nil {
		return err
	}
	for i := range due {
		charge, step := &due[i], c.place
		if charge.Status == withdrawing {
			step = c.withdraw
		}
		err := step(ctx, charge)
		if charge.Problem, charge.NextTryAt = "", c.Now(); err != nil {
			charge.Problem, charge.NextTryAt = err.Error(), c.Now().Add(remote.Pause(err, settlingTime, afterRefusal))
		}
		if saveErr := c.save(ctx, charge); saveErr != nil || err != nil && !remote.IsRefused(err) {
			return errors.Join(saveErr, err)
		}
	}
	return nil
}

func (c Collector) save(ctx context.Context, k *store.CollectionCharge) error {
	return c.write(ctx, func(q *store.Queries) error {
		return q.SaveCharge(ctx, store.SaveChargeParams{
			ID: k.ID, Status: k.Status, ProviderID: k.ProviderID, Link: k.Link, PixCode: k.PixCode, BoletoLine: k.BoletoLine, Barcode: k.Barcode,
			Tries: k.Tries, NextTryAt: k.NextTryAt, Problem: k.Problem,
		})
	})
}

func refOf(charge *store.CollectionCharge) customers.Ref {
	return customers.Ref{ResellerID: charge.ResellerID, SubscriptionID: database.ZeroIfNull(charge.SubscriptionID)}
}

// made returns what earlier tries have made at the provider.
func (c Collector) made(ctx context.Context, charge *store.CollectionCharge) ([]ProviderCharge, error) {
	if charge.Tries == 0 {
		return nil, nil
	}
	return c.Provider.Find(ctx, charge.PublicID)
}

func (c Collector) place(ctx context.Context, charge *store.CollectionCharge) error {
	made, err := c.made(ctx, charge)
	if err != nil {
		return err
	}
	if len(made) == 0 {
		order, err := c.orderOf(ctx, charge)
		if err != nil {
			return err
		}
		// The try is on record before it is made, so that not even a crash can lead to a second charge.
		charge.Tries, charge.NextTryAt = charge.Tries+1, c.Now().Add(settlingTime)
		if err := c.save(ctx, charge); err != nil {
			return err
		}
		created, err := c.Provider.Create(ctx, order)
		if made = append(made, created); err != nil {
			return err
		}
	}
	ways, err := c.Provider.Ways(ctx, made[0].ID)
	if err == nil {
		charge.Status, charge.ProviderID, charge.Link = open, made[0].ID, made[0].Link
		charge.PixCode, charge.BoletoLine, charge.Barcode = ways.PixCode, ways.BoletoLine, ways.Barcode
	}
	return err
}

func (c Collector) orderOf(ctx context.Context, charge *store.CollectionCharge) (order Order, err error) {
	err = c.DB.Snapshot(ctx, c.Actor.Scope, func(tx *database.DB) error {
		p, err := billing.PartiesOf(ctx, tx, refOf(charge))
		order = Order{
			Reference: charge.PublicID, Description: p.Brand.Name + " " + charge.Subject, PayerName: p.Payer.Name, PayerDocument: p.Payer.Document,
			Amount: c.asked(charge), Due: max(charge.DueDate, calendar.DayOf(c.Now()).BankingDay()),
		}
		if !isTopUp(charge.Subject) {
			order.Fine, order.Interest = p.Settings.Dunning.Fine, p.Settings.Dunning.Interest
		}
		return err
	})
	return order, err
}

// asked is what a charge is for. What a small one has above what is payable becomes credit.
func (c Collector) asked(charge *store.CollectionCharge) money.Cents {
	return max(charge.PayableCents, c.Provider.Least())
}

func (c Collector) withdraw(ctx context.Context, charge *store.CollectionCharge) error {
	made, err := c.made(ctx, charge)
	if err != nil {
		return err
	}
	status := cancelled
	for _, at := range made {
		if at.Paid > 0 {
			status, err = paid, c.reconcile(ctx, charge, at)
		} else {
			err = c.Provider.Cancel(ctx, at.ID)
		}
		if err != nil {
			return err
		}
	}
	charge.Status = status
	return nil
}

// Charge is a charge as lists show it.
type Charge struct {
	ID      int64  `json:"id" sql:"t.id"`
	Subject string `json:"subject" sql:"t.subject" doc:"A document's number, or a top-up's code."`
	customers.Owner
	Payable    money.Cents `json:"payable_cents" sql:"t.payable_cents"`
	Status     string      `json:"status" sql:"t.status" enum:"wanted,open,withdrawing,cancelled,paid"`
	ProviderID string      `json:"provider_id,omitzero" sql:"t.provider_id"`
	Kept       money.Cents `json:"kept_cents" sql:"t.kept_cents" doc:"What was paid, less what was taken back."`
	Problem    string      `json:"problem,omitzero" sql:"t.problem"`
}

// Charges lists the charges at the provider.
var Charges = identity.List[Charge]{Need: identity.ReadCarrier, List: listing.List[Charge]{
	From: "collection.charges t" + customers.JoinOwner, Key: []string{"t.id"}, NewestFirst: true,
	Filters: []listing.Filter{
		{Name: "subject", Where: "t.subject = upper(?)"},
		listing.Whether("stuck", "t.problem <> '' AND t.status IN ('wanted', 'withdrawing')", "Whether the provider refused it, or did not answer."),
	},
}}
