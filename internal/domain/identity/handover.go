package identity

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tronco/internal/domain/identity/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/sealing"
	"tronco/internal/value/fault"
)

const (
	handOverLife = 2 * time.Minute
	// refusalTime is longer than checking the most passwords that an address can have, so it does not tell how many there were.
	refusalTime = 750 * time.Millisecond
)

// HandOver turns a new session into a code that only Claim takes. A cookie cannot be set for another host, so the code travels instead.
func HandOver(ctx context.Context, db *database.DB, now time.Time, session Secret) (code string, err error) {
	return session.Token, db.Transact(ctx, anonymous, func(tx *database.DB) error {
		return store.New(tx).HandOver(ctx, session.ID, new(now.Add(handOverLife)))
	})
}

// Claim returns the session that a code stands for, once, and only to the reseller that it is of.
func Claim(ctx context.Context, db *database.DB, now time.Time, resellerID int32, code string) (session Secret, err error) {
	err = db.Transact(ctx, anonymous, func(tx *database.DB) error {
		token := newToken()
		rows, err := store.New(tx).Claim(ctx, store.ClaimParams{
			NewHash: hashOf(token), Hint: token[:hintLength], CodeHash: hashOf(code), ResellerID: resellerID, Now: now,
		})
		if len(rows) == 0 {
			return cmp.Or(err, fault.Unauthenticated.New("the token is wrong, expired or revoked"))
		}
		session = Secret{rows[0].PublicID, token, rows[0].ExpiresAt}
		return nil
	})
	return session, err
}

// Passage is a way into one reseller's portal.
type Passage struct{ Slug, ResellerName, Code string }

// anyReseller is whose guesses are counted where a customer does not say which reseller is theirs.
const anyReseller = -1

func customersCredentials(ctx context.Context, db *database.DB, email string) (rows []store.CustomersCredentialsRow, err error) {
	err = db.Transact(ctx, anonymous, func(tx *database.DB) (err error) {
		rows, err = store.New(tx).CustomersCredentials(ctx, email)
		return err
	})
	return rows, err
}

// LogInAsCustomer finds the resellers at which a login is a customer's. An address that none knows is refused as a wrong password is, and as slowly.
func LogInAsCustomer(ctx context.Context, db *database.DB, key *sealing.Key, visit Visit, login Login) (passages []Passage, err error) {
	if faults := login.check(); faults != nil {
		return nil, faults
	}
	refusalDue := time.After(refusalTime)
	err = visit.guessing(ctx, db, anyReseller, login.Email, func() error {
		rows, err := customersCredentials(ctx, db, login.Email)
		if err != nil {
			return err
		}
		// Those with a second factor go first. Unless one of them takes the code, the guess is wrong whatever the others say.
		codeRefused := false
		for _, row := range rows {
			own := store.CredentialsRow{ID: row.ID, Email: row.Email, HasTotp: row.HasTotp, PasswordHash: row.PasswordHash, SealedTotp: row.SealedTotp}
			if matches, err := SecretMatches(ctx, login.Password, own.PasswordHash); err != nil {
				return err
			} else if !matches || !own.HasTotp && codeRefused && passages == nil {
				continue
			}
			session, err := login.admit(ctx, db, key, visit, row.ResellerID, own)
			if errors.Is(err, errWrongLogin) {
				codeRefused = true
				continue
			}
			if err != nil {
				return err
			}
			code, err := HandOver(ctx, db, visit.At, session)
			if passages = append(passages, Passage{row.Slug, row.ResellerName, code}); err != nil {
				return err
			}
		}
		if passages == nil {
			return errWrongLogin
		}
		return nil
	})
	if errors.Is(err, errWrongLogin) {
		<-refusalDue
	}
	return passages, err
}

// RequestCustomersReset is RequestReset at each reseller where an address is a customer's.
func RequestCustomersReset(ctx context.Context, db *database.DB, visit Visit, email string) error {
	if err := RequestReset(ctx, db, visit, anyReseller, email); err != nil {
		return err
	}
	rows, err := customersCredentials(ctx, db, tidyEmail(email))
	for _, row := range rows {
		err = errors.Join(err, db.Transact(ctx, anonymous, func(tx *database.DB) error { return store.New(tx).WantLink(ctx, row.ResellerID, row.Email) }))
	}
	return err
}
