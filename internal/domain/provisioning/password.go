package provisioning

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/provisioning/store"
	"tronco/internal/domain/telco"
	"tronco/internal/platform/database"
	"tronco/internal/platform/remote"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Credentials is what a PBX registers with. It is shown once, and must go into no table, job or log.
type Credentials struct {
	Username string `json:"username"`
	Domain   string `json:"domain"`
	Password string `json:"password"`
}

// randomPassword has 100 bits, and is short and plain enough for any phone.
func randomPassword() string { return rand.Text()[:20] }

// passwordNeed is what makes somebody the administrator of a trunk.
func passwordNeed(actor identity.Actor) identity.Permission {
	if actor.Role == database.Customer {
		return identity.ManageUsers
	}
	return identity.ManageCustomers
}

// NewPassword sets a random password on the switch, and returns it. The old one stops working.
// No transaction can take that back, so a caller must neither rehearse this nor keep its reply.
func NewPassword(ctx context.Context, db *database.DB, actor identity.Actor, sw Switch, now time.Time, accountCode string) (Credentials, error) {
	var faults fault.List
	faults.RequireText("accountcode", accountCode)
	code, today := telco.AccountCode(accountCode), calendar.DayOf(now)
	notYet := fault.Conflict.New("this SIP account is not on the switch yet")
	if err := actor.Do(ctx, db, passwordNeed(actor), faults, func(tx *database.DB) error {
		holders, err := store.New(tx).HolderToday(ctx, code, today)
		if err != nil {
			return err
		}
		if len(holders) == 0 {
			if later, err := store.New(tx).HoldsLater(ctx, code, today); err != nil || !later {
				return cmp.Or(err, errNoAccount(code))
			}
			return notYet
		}
		if sw == nil {
			return fault.Conflict.New("no switch is connected, so the carrier's staff set SIP passwords")
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			// The audit log has it before the switch is asked, since a password can change without a reply.
			if kept, err := store.New(tx).AskPassword(ctx, code, holders[0].ResellerID, holders[0].SubscriptionID); err != nil || kept == 0 {
				return cmp.Or(err, notYet)
			}
			return nil
		})
	}); err != nil {
		return Credentials{}, err
	}
	account, password := accountOf(code), randomPassword()
	switch err := sw.SetPassword(askedBy(ctx, actor.Name), account, password); {
	case remote.IsRefused(err) && (!actor.IsCarrier() || actor.UserID == 0): // the switch's own words are for the carrier's staff
		return Credentials{}, fault.Conflict.New("the switch refused the new password, so the old one still holds")
	case err != nil:
		return Credentials{}, explain(err)
	}
	return Credentials{account.Username, account.Domain, password}, nil
}
