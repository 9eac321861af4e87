package identity

import (
	"cmp"
	"context"
	"time"

	"tronco/internal/domain/identity/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/sealing"
	"tronco/internal/value/fault"
)

// How long a session lasts.
const (
	sessionLife = 12 * time.Hour
	actingLife  = time.Hour
)

// Login is what a person types to log in.
type Login struct {
	Email    string `json:"email"`
	Password string `json:"password"`
	Code     string `json:"code,omitzero" doc:"The one-time code, for a user with a second factor."`
}

var errWrongLogin = fault.Unauthenticated.New("the e-mail address, the password or the code is wrong")

func (l *Login) check() (faults fault.List) {
	l.Email = tidyEmail(l.Email)
	faults.RequireText("email", l.Email)
	faults.RequireText("password", l.Password)
	return faults
}

// LogIn opens a session for a user of a reseller or of its customers, or with reseller 0 of the carrier.
func LogIn(ctx context.Context, db *database.DB, key *sealing.Key, visit Visit, resellerID int32, login Login) (session Secret, err error) {
	if faults := login.check(); faults != nil {
		return session, faults
	}
	err = visit.guessing(ctx, db, resellerID, login.Email, func() error {
		own, err := credentials(ctx, db, resellerID, login.Email, 0)
		if err == nil {
			session, err = login.open(ctx, db, key, visit, resellerID, own)
		}
		return err
	})
	return session, err
}

func (l *Login) open(ctx context.Context, db *database.DB, key *sealing.Key, visit Visit, resellerID int32, own store.CredentialsRow) (session Secret, err error) {
	if matches, err := SecretMatches(ctx, l.Password, own.PasswordHash); !matches {
		return session, cmp.Or(err, errWrongLogin)
	}
	return l.admit(ctx, db, key, visit, resellerID, own)
}

// admit opens a session for a right password, if its code is right too.
func (l *Login) admit(ctx context.Context, db *database.DB, key *sealing.Key, visit Visit, resellerID int32, own store.CredentialsRow) (session Secret, err error) {
	if own.HasTotp && l.Code == "" {
		return session, fault.NeedsCode.New("send the one-time code too")
	}
	err = db.Transact(ctx, anonymous, func(tx *database.DB) error {
		if own.HasTotp {
			if right, err := useCode(ctx, tx, key, visit.At, resellerID, own, l.Code); !right {
				return cmp.Or(err, errWrongLogin)
			}
		}
		session, err = issue(ctx, tx, visit.At, sessionLife, store.AddTokenParams{
			ResellerID: resellerID, Kind: sessionKind, UserID: &own.ID, Name: "from " + visit.From.String(),
		})
		return err
	})
	return session, err
}

// LogOut revokes the session or token that the actor came with.
func LogOut(ctx context.Context, db *database.DB, actor Actor) error {
	return actor.Do(ctx, db, Anyone, nil, func(tx *database.DB) error { return revoke(ctx, tx, actor.TokenID) })
}

// ActAs opens a session as a tenant's user, with only what both that user and the actor hold. Its start is audited
// with the reason, each change made in it names both people, and it ends with the actor's own session.
func ActAs(ctx context.Context, db *database.DB, actor Actor, now time.Time, id, reason string) (session Secret, err error) {
	var faults fault.List
	faults.RequireText("reason", reason)
	err = actor.Do(ctx, db, ActAsUsers, faults, func(tx *database.DB) error {
		if err := actor.requireInPerson(); err != nil {
			return err
		}
		person, err := lockUser(ctx, tx, actor.Today, id)
		if err != nil {
			return err
		}
		if person.ResellerID == 0 || person.Disabled {
			return fault.Forbidden.New("staff can act only as a tenant's user who is not disabled")
		}
		session, err = issue(ctx, tx, now, actingLife, store.AddTokenParams{
			ResellerID: person.ResellerID, Kind: sessionKind, UserID: &person.ID, StaffTokenID: &actor.TokenID,
			Name: actor.Name + " as " + person.Email + ": " + reason,
		})
		return err
	})
	return session, err
}
