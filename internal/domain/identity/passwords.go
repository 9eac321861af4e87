package identity

import (
	"context"
	"crypto/rand"
	"runtime"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"tronco/internal/domain/identity/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
)

// MinPasswordLength is the fewest characters that a password may have.
const MinPasswordLength = 12

var (
	hashing = &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}
	// A flood of logins takes half of the cores at most, and leaves the rest to calls.
	hashers = semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/2)))
	// decoy is checked for a user who does not exist, so that the answer takes as long.
	decoy = sync.OnceValues(func() (string, error) { return argon2id.CreateHash(rand.Text(), hashing) })
)

// CheckPassword returns the faults of a new password.
func CheckPassword(field, password string) (faults fault.List) {
	faults.Text(field, password)
	faults.Check(utf8.RuneCountInString(password) >= MinPasswordLength, field, "must have at least %d characters", MinPasswordLength)
	if first, _ := utf8.DecodeRuneInString(password); faults == nil {
		faults.Check(strings.Trim(password, string(first)) != "", field, "must not be one character repeated")
	}
	return faults
}

// HashSecret hashes a password or a PIN. Keyboards differ in how they compose accents, so it is normalised first.
func HashSecret(ctx context.Context, password string) (string, error) {
	if err := hashers.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer hashers.Release(1)
	return argon2id.CreateHash(norm.NFKC.String(password), hashing)
}

// SecretMatches checks a secret against its hash. With no hash it takes as long, and fails.
func SecretMatches(ctx context.Context, password, hash string) (matches bool, err error) {
	if err := hashers.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer hashers.Release(1)
	if hash == "" {
		if hash, err = decoy(); err != nil {
			return false, err
		}
	}
	return argon2id.ComparePasswordAndHash(norm.NFKC.String(password), hash)
}

// savePassword also ends the user's sessions, but for one.
func savePassword(ctx context.Context, tx *database.DB, resellerID, userID int32, hash string, keptSession int64) error {
	if err := store.New(tx).SavePassword(ctx, resellerID, userID, hash); err != nil {
		return err
	}
	return store.New(tx).RevokeOfUser(ctx, resellerID, userID, keptSession, false)
}

// GivePassword sets a user's password without a link.
func GivePassword(ctx context.Context, db *database.DB, actor Actor, id, password string) error {
	if err := actor.requireOperator(); err != nil {
		return err
	}
	return govern(ctx, db, actor, id, CheckPassword("password", password), func(tx *database.DB, person store.LockUserRow) error {
		hash, err := HashSecret(ctx, password)
		if err != nil {
			return err
		}
		return savePassword(ctx, tx, person.ResellerID, person.ID, hash, 0)
	})
}

// ChangePassword sets the actor's own password, and ends their other sessions. It cannot join a transaction, since a wrong guess must stay counted.
func ChangePassword(ctx context.Context, db *database.DB, actor Actor, visit Visit, current, next string) error {
	if err := CheckPassword("new_password", next).Err(); err != nil {
		return err
	}
	if _, err := confirmPassword(ctx, db, actor, visit, current); err != nil {
		return err
	}
	hash, err := HashSecret(ctx, next)
	if err != nil {
		return err
	}
	return db.Transact(ctx, actor.unconfined(), func(tx *database.DB) error {
		return savePassword(ctx, tx, actor.ResellerID, actor.UserID, hash, actor.TokenID)
	})
}

// unconfined is the scope in which an actor's own credentials are read and written, which no tenant's role can reach.
func (a Actor) unconfined() database.Scope {
	return database.Scope{Role: database.Carrier, Name: a.Name, Via: a.Via}
}

// confirmPassword makes sure that it is the user, and not someone who found their session open.
func confirmPassword(ctx context.Context, db *database.DB, actor Actor, visit Visit, password string) (own store.CredentialsRow, err error) {
	if err := actor.requireInPerson(); err != nil {
		return own, err
	}
	err = visit.guessing(ctx, db, actor.ResellerID, actor.Name, func() (err error) {
		if own, err = credentials(ctx, db, actor.ResellerID, "", actor.UserID); err != nil {
			return err
		}
		if matches, err := SecretMatches(ctx, password, own.PasswordHash); err != nil || matches {
			return err
		}
		return fault.New("password", "is not your password")
	})
	return own, err
}

// credentials returns those of the user with an e-mail address or an ID. They are zero if there is no such user.
func credentials(ctx context.Context, db *database.DB, resellerID int32, email string, id int32) (found store.CredentialsRow, err error) {
	err = db.Transact(ctx, anonymous, func(tx *database.DB) error {
		rows, err := store.New(tx).Credentials(ctx, resellerID, email, id)
		if len(rows) > 0 {
			found = rows[0]
		}
		return err
	})
	return found, err
}
