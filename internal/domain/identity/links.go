package identity

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"tronco/internal/domain/identity/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
)

// How long a link works.
const (
	invitationLife = 7 * 24 * time.Hour
	resetLife      = 2 * time.Hour
)

// Link lets one user set a password, once. Only its hash is stored, so it is made at the moment it is handed over.
type Link struct {
	Code      string
	ExpiresAt time.Time
	Email     string
	// Invitation is set where the user has no password yet.
	Invitation bool
	// Tenant is the legal name of whose portal it is. Slug is empty for the carrier's.
	Tenant, Slug string
}

// RequestReset asks for a link to be sent to an address, if a tenant has such a user. Its outcome is the same if it has not.
func RequestReset(ctx context.Context, db *database.DB, visit Visit, resellerID int32, email string) error {
	var faults fault.List
	email = tidyEmail(email)
	if faults.RequireText("email", email); faults != nil {
		return faults
	}
	err := visit.spend(ctx, db,
		allowance{"reset from " + visit.Network(), guessesPerAddress}, allowance{fmt.Sprintf("reset %d %s", resellerID, email), resetsPerAccount})
	if err != nil {
		return err
	}
	return db.Transact(ctx, anonymous, func(tx *database.DB) error { return store.New(tx).WantLink(ctx, resellerID, email) })
}

// ResendLink asks for a new link to be sent to a user.
func ResendLink(ctx context.Context, db *database.DB, actor Actor, id string) error {
	return govern(ctx, db, actor, id, nil, func(tx *database.DB, person store.LockUserRow) error {
		return tx.AsCarrier(ctx, func(tx *database.DB) error { return store.New(tx).WantLink(ctx, person.ResellerID, person.Email) })
	})
}

// WantedLinks returns the ids of users who are waiting for a link.
func WantedLinks(ctx context.Context, tx *database.DB) ([]string, error) {
	return store.New(tx).WantedLinks(ctx)
}

// IssueLink makes a user's link, in place of any earlier one, and gives it to hand. If hand fails, the link is still wanted.
func IssueLink(ctx context.Context, db *database.DB, actor Actor, now time.Time, id string, hand func(Link) error) error {
	if err := actor.requireOperator(); err != nil {
		return err
	}
	return govern(ctx, db, actor, id, nil, func(tx *database.DB, person store.LockUserRow) error {
		if person.Disabled {
			return fault.Conflict.New("%s is disabled", person.Email)
		}
		to, err := store.New(tx).LinkRecipient(ctx, id)
		if err != nil {
			return err
		}
		link := Link{
			Code: rand.Text(), ExpiresAt: now.Add(resetLife), Email: person.Email, Invitation: !to.HasPassword,
			Tenant: to.Sender, Slug: to.Slug,
		}
		if link.Invitation {
			link.ExpiresAt = now.Add(invitationLife)
		}
		if err := store.New(tx).SaveLink(ctx, person.ResellerID, person.ID, hashOf(link.Code), &link.ExpiresAt); err != nil {
			return err
		}
		return hand(link)
	})
}

// IssueWantedLink is IssueLink unless the user has had a link, or been disabled, since one was asked for.
func IssueWantedLink(ctx context.Context, db *database.DB, actor Actor, now time.Time, id string, hand func(Link) error) error {
	return govern(ctx, db, actor, id, nil, func(tx *database.DB, person store.LockUserRow) error {
		if user, err := FindUser(ctx, tx, actor, id); err != nil || !user.LinkWanted || person.Disabled {
			return err
		}
		return IssueLink(ctx, tx, actor, now, id, hand)
	})
}

// SetPassword uses up a link, and ends its user's sessions. A second factor stays.
func SetPassword(ctx context.Context, db *database.DB, now time.Time, code, password string) error {
	if err := CheckPassword("password", password).Err(); err != nil {
		return err
	}
	return db.Transact(ctx, anonymous, func(tx *database.DB) error {
		holders, err := store.New(tx).LinkHolder(ctx, hashOf(strings.ToUpper(strings.TrimSpace(code))), now)
		if len(holders) == 0 {
			return cmp.Or(err, fault.New("code", "is wrong, used or expired; ask for a new link"))
		}
		hash, err := HashSecret(ctx, password)
		if err != nil {
			return err
		}
		holder := holders[0]
		return tx.Transact(ctx, database.Scope{Role: database.Carrier, Name: holder.Email, Via: "link"}, func(tx *database.DB) error {
			return savePassword(ctx, tx, holder.ResellerID, holder.ID, hash, 0)
		})
	})
}
