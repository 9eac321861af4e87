package identity

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/pquerna/otp/hotp"
	"github.com/pquerna/otp/totp"

	"tronco/internal/domain/identity/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/sealing"
	"tronco/internal/value/fault"
)

const totpStepSeconds = 30

// Enrolment is a new second factor, for an authenticator app.
type Enrolment struct {
	Secret string `json:"secret"`
	URI    string `json:"uri" doc:"An otpauth address, for a QR code."`
}

// StartTOTP gives the actor a new second factor, which counts once ConfirmTOTP has seen a code of it.
func StartTOTP(ctx context.Context, db *database.DB, key *sealing.Key, actor Actor, visit Visit, password string) (enrolment Enrolment, err error) {
	own, err := confirmPassword(ctx, db, actor, visit, password)
	if err != nil {
		return enrolment, err
	}
	if own.HasTotp {
		return enrolment, fault.Conflict.New("you already have a second factor; an administrator can reset it")
	}
	err = db.Transact(ctx, actor.unconfined(), func(tx *database.DB) error {
		id, err := store.New(tx).PublicID(ctx, actor.ResellerID, actor.UserID)
		if err != nil {
			return err
		}
		tenant, err := store.New(tx).LinkRecipient(ctx, id)
		if err != nil {
			return err
		}
		made, err := totp.Generate(totp.GenerateOpts{Issuer: tenant.Sender, AccountName: own.Email})
		if err != nil {
			return err
		}
		enrolment = Enrolment{made.Secret(), made.URL()}
		return store.New(tx).SaveTOTP(ctx, key.Seal([]byte(made.Secret())), actor.ResellerID, actor.UserID, false)
	})
	return enrolment, err
}

// ConfirmTOTP switches on the second factor that StartTOTP made, and ends the actor's other sessions, which were opened without it.
func ConfirmTOTP(ctx context.Context, db *database.DB, key *sealing.Key, actor Actor, visit Visit, code string) error {
	if err := actor.requireInPerson(); err != nil {
		return err
	}
	return visit.guessing(ctx, db, actor.ResellerID, actor.Name, func() error {
		return db.Transact(ctx, actor.unconfined(), func(tx *database.DB) error {
			own, err := credentials(ctx, tx, actor.ResellerID, "", actor.UserID)
			if own.SealedTotp == nil || own.HasTotp {
				return cmp.Or(err, fault.Conflict.New("no second factor is waiting to be confirmed"))
			}
			if right, err := useCode(ctx, tx, key, visit.At, actor.ResellerID, own, code); !right {
				return cmp.Or(err, fault.New("code", "is not the current code"))
			}
			if err := store.New(tx).SaveTOTP(ctx, own.SealedTotp, actor.ResellerID, actor.UserID, true); err != nil {
				return err
			}
			return store.New(tx).RevokeOfUser(ctx, actor.ResellerID, actor.UserID, actor.TokenID, false)
		})
	})
}

// useCode accepts a code of this half-minute or one next to it, once.
func useCode(ctx context.Context, tx *database.DB, key *sealing.Key, now time.Time, resellerID int32, own store.CredentialsRow, code string) (bool, error) {
	secret, err := key.Open(own.SealedTotp)
	if err != nil {
		return false, err
	}
	for step := now.Unix()/totpStepSeconds - 1; step <= now.Unix()/totpStepSeconds+1; step++ {
		if hotp.Validate(strings.ReplaceAll(code, " ", ""), uint64(step), string(secret)) {
			used, err := store.New(tx).UseTOTPStep(ctx, resellerID, own.ID, step)
			return used == 1, err
		}
	}
	return false, nil
}
