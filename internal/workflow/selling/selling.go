// Package selling turns proposals into trunks: a trial's, and the subscription that a signature activates.
// It changes the setup through apply, as any user's form does.
package selling

import (
	"context"
	"errors"
	"net/netip"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/sales"
	"tronco/internal/workflow/apply"
)

// entry is a part of the setup file.
type entry = map[string]any

// Desk adds to sales' own the operations that change the setup.
type Desk struct{ sales.Desk }

// Sign signs with the one-time code, and activates at once.
func (d Desk) Sign(ctx context.Context, pass sales.Pass, code string, from netip.Addr) error {
	if err := d.Desk.Sign(ctx, pass, code, from); err != nil {
		return err
	}
	_ = d.Win(ctx, pass.Code, d.activate) // the signature stands, and Work tries again and logs the cause
	return nil
}

// Work does what the clock and outside signatures call for.
func (d Desk) Work(ctx context.Context) error {
	return errors.Join(d.WinAll(ctx, d.activate), d.Succeed(ctx), d.Expire(ctx),
		d.EndTrials(ctx, func(deal *sales.Deal) error { return d.cutTrial(ctx, deal, d.Today()+1) }))
}

// put changes a part of the deal's reseller. A plan row gets the version that was sent.
func (d Desk) put(ctx context.Context, deal *sales.Deal, value entry, within ...apply.Level) error {
	part := apply.Part{Path: append([]apply.Level{{Key: "resellers", NameKey: "slug", Name: deal.Reseller}}, within...)}
	_, err := part.Put(ctx, deal.Tx, sales.Clerk, value, apply.Options{Literal: true, Overwrite: true, PlanVersionID: deal.PlanVersionID, Now: d.Now})
	return err
}

// newName returns a free code for a subscription, which stays free since the books are locked.
func newName(ctx context.Context, deal *sales.Deal, from string) (name customers.Name, err error) {
	if err := deal.Tx.LockBooks(ctx); err != nil {
		return name, err
	}
	name.Reseller = deal.Reseller
	name.Subscription, err = customers.FreeCode(ctx, deal.Tx, deal.ResellerID, from)
	return name, err
}
