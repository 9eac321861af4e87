package identity

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/identity/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/taxid"
)

// Invitation describes a new user, who sets a password through a link.
type Invitation struct {
	Email    string   `json:"email"`
	Name     string   `json:"name,omitzero"`
	Roles    []string `json:"roles" maxItems:"10"`
	Reseller string   `json:"reseller,omitzero" doc:"A reseller's slug. By default, the inviter's own tenant."`
	Customer taxid.ID `json:"customer,omitzero" doc:"A CPF or CNPJ, for a user of that customer."`
	// RolesFollow lets Roles be empty, for a caller that goes on to give dated ones.
	RolesFollow bool `json:"-"`
}

func tidyEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

// Invite adds a user, and asks for their link to be sent.
func Invite(ctx context.Context, db *database.DB, actor Actor, now time.Time, in Invitation) (user User, err error) {
	var faults fault.List
	in.Email = tidyEmail(in.Email)
	faults.Require(in.Email != "", "email")
	faults.Email("email", in.Email)
	faults.Text("name", in.Name)
	faults.Text("reseller", in.Reseller)
	faults.Require(len(in.Roles) > 0 || in.RolesFollow, "roles")
	err = actor.Do(ctx, db, ManageUsers, faults, func(tx *database.DB) error {
		tenant, err := findTenant(ctx, tx, actor, in.Reseller, in.Customer)
		if err != nil {
			return err
		}
		added, err := store.New(tx).AddUser(ctx, tenant.ResellerID, database.NullIfZero(tenant.CustomerID), in.Email, in.Name)
		if err != nil {
			return err
		}
		if len(added) == 0 {
			return fault.Conflict.New("%s already has a login here", in.Email)
		}
		person := store.LockUserRow{ResellerID: tenant.ResellerID, ID: added[0].ID, Scope: added[0].Scope}
		if err := setRoles(ctx, tx, actor, now, person, in.Roles); err != nil {
			return err
		}
		if err := tx.AsCarrier(ctx, func(tx *database.DB) error { return store.New(tx).AddCredentials(ctx, person.ResellerID, person.ID) }); err != nil {
			return err
		}
		actor.Today = calendar.DayOf(now)
		user, err = FindUser(ctx, tx, actor, added[0].PublicID)
		return err
	})
	return user, err
}

// FindUser returns the user with an id.
func FindUser(ctx context.Context, db *database.DB, actor Actor, id string) (User, error) {
	return Users.One(ctx, db, actor, "user", map[string]string{"id": id})
}

// Me returns the actor's own user.
func Me(ctx context.Context, db *database.DB, actor Actor) (User, error) {
	return Read(ctx, db, actor, Anyone, func(ctx context.Context, tx *database.DB) (User, error) {
		id, err := store.New(tx).PublicID(ctx, actor.ResellerID, actor.UserID)
		if err != nil {
			return User{}, err
		}
		return FindUser(ctx, tx, actor, id)
	})
}

// UserID returns the id of the user with an e-mail address, at a reseller or, with none, at the actor's own tenant.
func UserID(ctx context.Context, db *database.DB, actor Actor, reseller, email string) (string, error) {
	return Read(ctx, db, actor, ManageUsers, func(ctx context.Context, tx *database.DB) (string, error) {
		tenant, err := findTenant(ctx, tx, actor, reseller, "")
		if err != nil {
			return "", err
		}
		ids, err := store.New(tx).UserByEmail(ctx, tenant.ResellerID, tidyEmail(email))
		if len(ids) == 0 {
			return "", cmp.Or(err, fault.NotFound.New("%s has no user %s", cmp.Or(reseller, "the carrier"), email))
		}
		return ids[0], nil
	})
}

func findTenant(ctx context.Context, tx *database.DB, actor Actor, slug string, customer taxid.ID) (tenant store.FindTenantRow, err error) {
	if slug == "" && actor.IsCarrier() {
		if customer != "" {
			err = fault.New("reseller", "is required for a customer's user")
		}
		return tenant, err
	}
	found, err := store.New(tx).FindTenant(ctx, string(customer), slug, actor.ResellerID)
	switch {
	case len(found) == 0:
		return tenant, cmp.Or(err, fault.NotFound.New("there is no reseller %q", slug))
	case customer != "" && found[0].CustomerID == 0:
		return tenant, fault.NotFound.New("there is no customer %s", customer)
	}
	found[0].CustomerID = cmp.Or(found[0].CustomerID, actor.CustomerID)
	return found[0], nil
}

func checkRoles(ctx context.Context, tx *database.DB, actor Actor, field string, person store.LockUserRow, wanted []string) error {
	roles, err := store.New(tx).RolesOfScope(ctx, person.Scope)
	if err != nil {
		return err
	}
	var (
		faults fault.List
		names  []string
	)
	for _, role := range roles {
		names = append(names, role.Slug)
		if err := actor.holdsAll(role.Permissions, "the role "+role.Slug); err != nil && slices.Contains(wanted, role.Slug) {
			return err
		}
	}
	for _, name := range wanted {
		fault.OneOf(&faults, field, name, names...)
	}
	return faults.Err()
}

func setRoles(ctx context.Context, tx *database.DB, actor Actor, now time.Time, person store.LockUserRow, wanted []string) error {
	if err := checkRoles(ctx, tx, actor, "roles", person, wanted); err != nil {
		return err
	}
	queries, today := store.New(tx), calendar.DayOf(now)
	if err := queries.GrantRoles(ctx, store.GrantRolesParams{ResellerID: person.ResellerID, UserID: person.ID, Scope: person.Scope, Today: today, Roles: wanted}); err != nil {
		return err
	}
	return queries.EndRoles(ctx, today, person.ResellerID, person.ID, wanted)
}

func lockUser(ctx context.Context, tx *database.DB, today calendar.Day, id string) (store.LockUserRow, error) {
	missing := fault.NotFound.New("there is no such user")
	if _, err := listing.UUID(id); err != nil {
		return store.LockUserRow{}, missing
	}
	found, err := store.New(tx).LockUser(ctx, today, id)
	if len(found) == 0 {
		return store.LockUserRow{}, cmp.Or(err, missing)
	}
	return found[0], nil
}

// govern is the frame of an operation on another user, who must hold nothing that the actor does not.
func govern(ctx context.Context, db *database.DB, actor Actor, id string, faults fault.List, work func(*database.DB, store.LockUserRow) error) error {
	return actor.Do(ctx, db, ManageUsers, faults, func(tx *database.DB) error {
		person, err := lockUser(ctx, tx, actor.Today, id)
		if err != nil {
			return err
		}
		if err := actor.holdsAll(person.Permissions, person.Email); err != nil {
			return err
		}
		return work(tx, person)
	})
}

// MayDateRole returns an error unless the actor may say when another user of a reseller holds a role.
func MayDateRole(ctx context.Context, db *database.DB, actor Actor, id, role string) error {
	return govern(ctx, db, actor, id, nil, func(tx *database.DB, person store.LockUserRow) error {
		if actor.is(person) {
			return errOwnRoles
		}
		return checkRoles(ctx, tx, actor, "profile", person, []string{role})
	})
}

var errOwnRoles = fault.Forbidden.New("only someone else can change your roles, disable you or reset your second factor")

func (a Actor) is(person store.LockUserRow) bool {
	return a.ResellerID == person.ResellerID && a.UserID == person.ID
}

// UserChange is what to change in a user. What it leaves out stays.
type UserChange struct {
	Name      *string  `json:"name,omitzero"`
	Roles     []string `json:"roles,omitzero" maxItems:"10" doc:"These replace the user's roles."`
	Disabled  *bool    `json:"disabled,omitzero" doc:"Disabling also revokes the user's sessions and tokens."`
	SeesCosts *bool    `json:"sees_costs,omitzero" doc:"Gives costs.read to a member of staff whose roles do not."`
	ResetTOTP bool     `json:"reset_totp,omitzero" doc:"Removes a lost second factor, and ends the user's sessions."`
}

// ChangeUser changes a user.
func ChangeUser(ctx context.Context, db *database.DB, actor Actor, now time.Time, id string, change UserChange) (user User, err error) {
	var faults fault.List
	faults.Text("name", database.ZeroIfNull(change.Name))
	faults.Check(change.Roles == nil || len(change.Roles) > 0, "roles", "must not be empty; disable the user instead")
	err = govern(ctx, db, actor, id, faults, func(tx *database.DB, person store.LockUserRow) error {
		disabled := *cmp.Or(change.Disabled, &person.Disabled)
		if actor.is(person) && (change.Roles != nil || disabled || change.ResetTOTP) {
			return errOwnRoles
		}
		seesCosts := *cmp.Or(change.SeesCosts, &person.SeesCosts)
		if seesCosts && (!actor.Can(ReadCosts) || person.Scope == string(database.Customer)) {
			return fault.Forbidden.New("only staff can be shown costs, and only by someone who sees them")
		}
		if err := store.New(tx).ChangeUser(ctx, store.ChangeUserParams{
			ResellerID: person.ResellerID, ID: person.ID, Name: *cmp.Or(change.Name, &person.Name), Disabled: disabled, SeesCosts: seesCosts,
		}); err != nil {
			return err
		}
		if change.Roles != nil {
			if err := setRoles(ctx, tx, actor, now, person, change.Roles); err != nil {
				return err
			}
		}
		if disabled || change.ResetTOTP {
			if err := tx.AsCarrier(ctx, func(tx *database.DB) error { return shutOut(ctx, tx, person, disabled, change.ResetTOTP) }); err != nil {
				return err
			}
		}
		actor.Today = calendar.DayOf(now)
		user, err = FindUser(ctx, tx, actor, id)
		return err
	})
	return user, err
}

func shutOut(ctx context.Context, tx *database.DB, person store.LockUserRow, tokensToo, resetTOTP bool) error {
	if resetTOTP {
		if err := store.New(tx).SaveTOTP(ctx, nil, person.ResellerID, person.ID, false); err != nil {
			return err
		}
	}
	return store.New(tx).RevokeOfUser(ctx, person.ResellerID, person.ID, 0, tokensToo)
}

// ExemptFromTOTP lets one of the demo's staff work with a password alone.
func ExemptFromTOTP(ctx context.Context, db *database.DB, actor Actor, id string) error {
	return govern(ctx, db, actor, id, nil, func(tx *database.DB, _ store.LockUserRow) error { return store.New(tx).MarkDemo(ctx, id) })
}
