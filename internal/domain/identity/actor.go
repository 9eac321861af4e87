// Package identity says who is acting and what they may do: users, their roles, and the tokens that requests carry.
package identity

import (
	"context"
	"slices"

	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Actor is whoever runs an operation.
type Actor struct {
	database.Scope
	Permissions []Permission
	// UserID is zero for the operator, a job and a switch. SourceID is set only for a switch.
	UserID   int32
	SourceID int32
	TokenID  int64
	// Today is the day for which a user's permissions were looked up. It is zero for the operator and a job.
	Today calendar.Day
	// IsSession tells a login, or staff acting as a user, from an API token.
	IsSession bool
	// InPerson tells a user's own login from an API token, and from staff acting as that user.
	InPerson bool
	// Suspended is set on the users of a suspended reseller.
	Suspended bool
	// NeedsTOTP is set on the carrier's staff until they have a second factor. Until then they may do nothing else.
	NeedsTOTP bool
}

// Operator returns the carrier's operator, who may do everything.
func Operator(name, via string) Actor {
	return Actor{Scope: database.Scope{Role: database.Carrier, Name: name, Via: via}, Permissions: AllPermissions}
}

// IsCarrier reports whether the actor reaches every tenant.
func (a Actor) IsCarrier() bool { return a.Role == database.Carrier }

// Can reports whether the actor may use a permission now.
func (a Actor) Can(need Permission) bool { return a.Require(need) == nil }

// Usable returns the permissions that the actor may use now.
func (a Actor) Usable() []Permission {
	return slices.DeleteFunc(append([]Permission{}, a.Permissions...), func(p Permission) bool { return !a.Can(p) })
}

// Require returns an error unless the actor may use a permission now.
func (a Actor) Require(need Permission) error {
	switch {
	case need == Anyone && a.SourceID == 0:
		return nil
	case a.NeedsTOTP:
		return fault.Forbidden.New("the carrier's staff must set up a second factor first")
	case need == Anyone:
		return fault.Forbidden.New("a source's token can only authorise, end and send its calls")
	case !slices.Contains(a.Permissions, need):
		return fault.Forbidden.New("%s does not have the permission %s", a.Name, need)
	case a.Suspended && !slices.Contains(whileSuspended, need):
		return ErrSuspended
	}
	return nil
}

// ErrSuspended refuses what a suspended reseller may not do.
var ErrSuspended = fault.Forbidden.New("the reseller is suspended, so it can only read and pay")

// holdsAll returns an error unless the actor holds each of the permissions. Nobody grants, or governs, more than they hold.
func (a Actor) holdsAll(names []string, what string) error {
	for _, name := range names {
		if !slices.Contains(a.Permissions, Permission(name)) {
			return fault.Forbidden.New("%s has the permission %s, which %s does not hold", what, name, a.Name)
		}
	}
	return nil
}

// requireOperator refuses whoever came with a token, for what would let them take over an account.
func (a Actor) requireOperator() error {
	if a.TokenID != 0 {
		return fault.Forbidden.New("only the operator can do this, on the command line")
	}
	return nil
}

func (a Actor) requireInPerson() error {
	if !a.InPerson {
		return fault.Forbidden.New("only the user can do this, from a login of their own")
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
