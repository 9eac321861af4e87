package sales

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/sales/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
)

// A proposal takes this many wrong PINs in all, whoever sends them, and then needs a new one.
const maxPINGuesses = 10

// ErrWrongPIN is also the answer for a code that names no proposal.
var ErrWrongPIN = fault.Forbidden.New("the PIN is wrong, or there is no such proposal")

var errPINLocked = fault.Throttled.New("too many wrong PINs were tried; ask whoever sent you the proposal for a new one")

// sixDigits returns a secret and its hash.
func sixDigits(ctx context.Context) (secret, hash string, err error) {
	n, err := rand.Int(rand.Reader, big.NewInt(1_000_000))
	if err != nil {
		return "", "", err
	}
	secret = fmt.Sprintf("%06d", n)
	hash, err = identity.HashSecret(ctx, secret)
	return secret, hash, err
}

var (
	codeShape = regexp.MustCompile(`^[A-Z2-7]{12}$`)
	pinShape  = regexp.MustCompile(`^\d{6}$`)
	spacing   = strings.NewReplacer(" ", "", "-", "", ".", "")
)

func (deal *Deal) newPIN(ctx context.Context) (string, error) {
	pin, hash, err := sixDigits(ctx)
	if err != nil {
		return "", err
	}
	return pin, deal.store().SetPIN(ctx, deal.ResellerID, deal.ID, hash)
}

// NewPIN replaces a PIN that was lost or guessed at. Whoever came in with the old one must give the new.
func (d Desk) NewPIN(ctx context.Context, actor identity.Actor, code string) (pin string, err error) {
	err = d.change(ctx, actor, code, func(deal *Deal) error {
		if deal.Revision == 0 {
			return fault.Conflict.New("this proposal has not been sent yet")
		}
		if pin, err = deal.newPIN(ctx); err != nil {
			return err
		}
		return deal.Record(ctx, GotNewPIN, "")
	})
	return pin, err
}

// Pass is what the right PIN gives. Whoever keeps it for a visitor must keep it from being forged.
type Pass struct {
	Code   string
	Serial int32
	// Host is the reseller at whose host the proposal is shown, or zero for the carrier's.
	Host int32
}

// Unlock checks a PIN. The guess is counted first, so that guesses made side by side are bounded too.
func (d Desk) Unlock(ctx context.Context, code, pin string) (Pass, error) {
	code, pin = strings.ToUpper(code), spacing.Replace(pin)
	if !codeShape.MatchString(code) || !pinShape.MatchString(pin) { // a slip that could never be right costs no guess
		return Pass{}, ErrWrongPIN
	}
	var secret store.GuessPINRow
	if err := d.DB.Transact(ctx, Clerk.Scope, func(tx *database.DB) error {
		rows, err := store.New(tx).GuessPIN(ctx, maxPINGuesses, code)
		if len(rows) > 0 {
			secret = rows[0]
		}
		return err
	}); err != nil {
		return Pass{}, err
	}
	if secret.PinGuesses > maxPINGuesses {
		return Pass{}, errPINLocked
	}
	matches, err := identity.SecretMatches(ctx, pin, secret.PinHash)
	if !matches {
		if err == nil && secret.PinGuesses == maxPINGuesses {
			err = d.Work(ctx, code, func(deal *Deal) error { return deal.Record(ctx, WasLocked, "") })
		}
		return Pass{}, cmp.Or(err, ErrWrongPIN)
	}
	pass := Pass{Code: code, Serial: secret.PinSerial}
	if !secret.Wholesale {
		pass.Host = secret.ResellerID
	}
	return pass, d.DB.Transact(ctx, Clerk.Scope, func(tx *database.DB) error {
		return store.New(tx).ForgivePIN(ctx, secret.ResellerID, secret.ProposalID, secret.PinSerial)
	})
}

// visit is the frame of whatever a lead does.
func (d Desk) visit(ctx context.Context, pass Pass, work func(*Deal) error) error {
	scope := Clerk.Scope
	scope.Name = TheLead
	return d.DB.Transact(ctx, scope, func(tx *database.DB) error {
		return d.lock(ctx, tx, pass.Code, func(deal *Deal) error {
			if secrets, err := deal.store().Secrets(ctx, deal.ResellerID, deal.ID); err != nil || secrets.PinSerial != pass.Serial {
				return cmp.Or(err, fault.Unauthenticated.New("this proposal has a new PIN"))
			}
			return work(deal)
		})
	})
}

var errExpired = fault.Conflict.New("this proposal has expired; ask whoever sent it for a new one")

// Decide is the frame of a lead's step towards a contract, which only an open proposal can take.
func (d Desk) Decide(ctx context.Context, pass Pass, work func(*Deal) error) error {
	return d.visit(ctx, pass, func(deal *Deal) error {
		reseller, err := deal.store().Seller(ctx, deal.ResellerID)
		switch {
		case err != nil:
			return err
		case deal.Stage.IsSigned():
			return errSigned
		case deal.Stage == Expired || deal.hasLapsed():
			return errExpired
		case deal.Stage == Lost || reseller.Suspended && !deal.Wholesale:
			return fault.Conflict.New("this proposal cannot go on; talk to whoever sent it")
		}
		return work(deal)
	})
}
