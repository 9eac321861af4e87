// Package porting moves a port-in request on, and on its completion gives the subscription its numbers.
package porting

import (
	"context"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/numbers"
	"tronco/internal/platform/database"
	"tronco/internal/workflow/apply"
)

// Advance takes a request a step. A completion starts its numbers on the move's day, or fails as a whole.
func Advance(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, id string, move numbers.Move) (result apply.Result, err error) {
	err = actor.Do(ctx, db, identity.RequestPorts, nil, func(tx *database.DB) error {
		port, err := numbers.FindPort(ctx, tx, actor, identity.RequestPorts, id)
		if err != nil {
			return err
		}
		// The books come before the request's own lock, as they come before every other.
		if move.To == numbers.Completed && actor.Can(identity.ManageNumbers) {
			if err := tx.LockBooks(ctx); err != nil {
				return err
			}
		}
		return numbers.Advance(ctx, tx, actor, now, id, move, func(tx *database.DB, arrival numbers.Arrival) error {
			path := []apply.Level{
				{Key: "resellers", NameKey: "slug", Name: port.Reseller},
				{Key: "customers", NameKey: "document", Name: string(arrival.Customer)}, {Key: "subscriptions", NameKey: "code", Name: port.Subscription},
			}
			if arrival.OwnUse {
				path = []apply.Level{path[0], {Key: "own_use", NameKey: "code", Name: port.Subscription}}
			}
			rows := []map[string]any{}
			for _, number := range arrival.Numbers {
				rows = append(rows, map[string]any{"number": number, "from": move.Day})
			}
			applied, err := apply.Part{Need: identity.ManageCustomers, Path: path}.Put(ctx, tx, actor, map[string]any{"dids": rows}, apply.Options{Overwrite: true, Literal: true, Now: now})
			result = database.ZeroIfNull(applied)
			return err
		})
	})
	return result, err
}
