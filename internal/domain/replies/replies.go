// Package replies makes a write safe to repeat: the same key again gets the first reply, and changes nothing.
package replies

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/replies/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/sealing"
	"tronco/internal/value/fault"
)

// Kept is how long a key is remembered.
const Kept = 7 * 24 * time.Hour

// Request is a write with an idempotency key.
type Request struct {
	Actor identity.Actor
	At    time.Time
	Key   string
	// Hash stands for all that the request says.
	Hash []byte
	// ByItself is for work that makes its own transactions, and can be repeated without harm, as an import can.
	ByItself bool
}

// Once returns the reply that a request got before or, the first time, runs work and keeps its reply in the
// same transaction. A request that fails keeps nothing, and can be sent again.
func Once(ctx context.Context, db *database.DB, key *sealing.Key, r Request, work func(db *database.DB) ([]byte, error)) (reply []byte, repeated bool, err error) {
	var faults fault.List
	if faults.Text("Idempotency-Key", r.Key); faults != nil {
		return nil, false, faults
	}
	// The key is the actor's own, so nobody can be given another's reply.
	hash := sha256.Sum256(fmt.Appendf(nil, "%d %d %d %q %s", r.Actor.ResellerID, r.Actor.UserID, r.Actor.SourceID, r.Actor.Name, r.Key))
	// A token with a narrower scope must not be given the reply to one with a wider.
	r.Hash = fmt.Appendf(r.Hash, " %d", r.Actor.TokenID)
	books := database.Scope{Role: database.Carrier}
	run := func(db *database.DB) error {
		var stored []store.ReplyRow
		if err := db.Transact(ctx, books, func(tx *database.DB) (err error) {
			if err := store.New(tx).LockKey(ctx, hash[:]); err != nil {
				return err
			}
			stored, err = store.New(tx).Reply(ctx, hash[:], r.At)
			return err
		}); err != nil {
			return err
		}
		if repeated = len(stored) > 0; repeated {
			if !bytes.Equal(stored[0].RequestHash, r.Hash) {
				return fault.New("Idempotency-Key", "was already used for a different request, or with another token")
			}
			reply, err = key.Open(stored[0].SealedReply)
			return err
		}
		if reply, err = work(db); err != nil {
			return err
		}
		return db.Transact(ctx, books, func(tx *database.DB) error {
			return store.New(tx).SaveReply(ctx, hash[:], r.Hash, key.Seal(reply), r.At.Add(Kept))
		})
	}
	if r.ByItself {
		err = run(db)
	} else {
		err = db.Transact(ctx, r.Actor.Scope, run)
	}
	return reply, repeated, err
}

// Forget drops the replies whose time is up.
func Forget(ctx context.Context, tx *database.DB, now time.Time) error {
	return store.New(tx).Forget(ctx, now)
}
