package identity

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"tronco/internal/domain/identity/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
)

// Visit is when and from where someone is trying to prove who they are.
type Visit struct {
	At   time.Time
	From netip.Addr
}

// anonymous is the scope of work done for someone who is not known yet.
var anonymous = database.Scope{Role: database.Carrier, Name: "anonymous", Via: "api"}

// ThrottleWindow is how long wrong guesses count.
const ThrottleWindow = 15 * time.Minute

// The guesses allowed in that time. One address cannot use up an account's, so it cannot lock the owner out.
const (
	guessesPerAccountAndAddress = 10
	guessesPerAddress           = 100
	guessesPerAccount           = 30
	resetsPerAccount            = 3
)

type allowance struct {
	key  string
	most int32
}

var errThrottled = fault.Throttled.New("too many attempts; try again in %d minutes", int(ThrottleWindow.Minutes()))

// Network returns the address, or for IPv6 the /64 that one subscriber has.
func (v Visit) Network() string {
	if v.From.Is6() {
		return netip.PrefixFrom(v.From, 64).Masked().String()
	}
	return v.From.String()
}

// spend counts an attempt against each allowance in turn, up to the first that is used up.
func (v Visit) spend(ctx context.Context, db *database.DB, allowances ...allowance) error {
	var refusal error
	err := db.Transact(ctx, anonymous, func(tx *database.DB) error {
		for _, a := range allowances {
			count, err := store.New(tx).CountAttempt(ctx, hashOf(a.key), v.At, v.At.Add(-ThrottleWindow))
			if err != nil || count > a.most {
				refusal = errThrottled
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return refusal
}

// guessing runs a check of an account's secret. The attempt is counted first, so that guesses
// made side by side are bounded too, and is forgiven if the secret was right.
func (v Visit) guessing(ctx context.Context, db *database.DB, resellerID int32, email string, check func() error) error {
	account := fmt.Sprintf("account %d %s", resellerID, email)
	allowances := []allowance{
		{account + " from " + v.Network(), guessesPerAccountAndAddress}, {"from " + v.Network(), guessesPerAddress}, {account, guessesPerAccount},
	}
	if err := v.spend(ctx, db, allowances...); err != nil {
		return err
	}
	outcome := check()
	if outcome != nil && !errors.Is(outcome, fault.NeedsCode) {
		return outcome
	}
	if err := db.Transact(ctx, anonymous, func(tx *database.DB) error {
		for _, a := range allowances {
			if err := store.New(tx).ForgiveAttempt(ctx, hashOf(a.key)); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return err
	}
	return outcome
}

// Forget removes attempts that no longer count, and sessions that have expired.
func Forget(ctx context.Context, tx *database.DB, now time.Time) error {
	if err := store.New(tx).ForgetAttempts(ctx, now.Add(-ThrottleWindow)); err != nil {
		return err
	}
	return store.New(tx).ForgetSessions(ctx, now)
}
