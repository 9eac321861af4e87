// Package identity says who is acting and what they may do.
package identity

import (
	"context"
	"slices"

	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
)

// Permission is the right to run a group of operations.
type Permission string

// The permissions.
const (
	ReadSetup       Permission = "setup.read"
	ManageResellers Permission = "resellers.manage"
	ManagePrices    Permission = "prices.manage"
	ManagePlans     Permission = "plans.manage"
	ManageCustomers Permission = "customers.manage"
	ManageCalls     Permission = "calls.manage"
	ReadBilling     Permission = "billing.read"
	RecordMoney     Permission = "money.record"
	AdjustMoney     Permission = "money.adjust"
	CloseMonths     Permission = "months.close"
)

// Actor is whoever runs an operation.
type Actor struct {
	database.Scope
	Permissions []Permission
}

// Operator returns the carrier's operator, who may do everything.
func Operator(name, via string) Actor {
	return Actor{
		Scope: database.Scope{Role: database.Carrier, Name: name, Via: via},
		Permissions: []Permission{
			ReadSetup, ManageResellers, ManagePrices, ManagePlans, ManageCustomers,
			ManageCalls, ReadBilling, RecordMoney, AdjustMoney, CloseMonths,
		},
	}
}

// Require returns an error unless the actor holds the permission.
func (a Actor) Require(need Permission) error {
	if !slices.Contains(a.Permissions, need) {
		return fault.New("", "%s does not have the permission %s", a.Name, need)
	}
	return nil
}

// Do is the frame of an operation. It checks the permission, then the faults found in the input,
// and runs work in one transaction, which is the caller's if db is one.
func (a Actor) Do(ctx context.Context, db *database.DB, need Permission, faults fault.List, work func(tx *database.DB) error) error {
	if err := a.Require(need); err != nil {
		return err
	}
	if err := faults.Err(); err != nil {
		return err
	}
	return db.Transact(ctx, a.Scope, work)
}

// Read is the frame of an operation that only reads. It sees one moment throughout.
func Read[T any](ctx context.Context, db *database.DB, a Actor, need Permission,
	read func(ctx context.Context, tx *database.DB) (T, error),
) (result T, err error) {
	if err := a.Require(need); err != nil {
		return result, err
	}
	err = db.Snapshot(ctx, a.Scope, func(tx *database.DB) (err error) {
		result, err = read(ctx, tx)
		return err
	})
	return result, err
}
