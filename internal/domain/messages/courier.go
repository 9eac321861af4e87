package messages

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/messages/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/remote"
	"tronco/internal/value/money"
)

// Channel is how a message goes.
type Channel string

// The channels.
const (
	Email Channel = "email"
	SMS   Channel = "sms"
)

const (
	// What has waited longer than this, as for a provider to be set up, is no longer news.
	maxAge       = 7 * 24 * time.Hour
	afterFailure = 2 * time.Minute
	// After this a letter goes without its PDF, since its text has the amount and a link.
	waitForPDF = time.Hour
)

// OptOutPath is followed by a message's id.
const OptOutPath = "/unsubscribe/"

// Courier sends what is in the outbox. Only one may work at a time. Where its Mailer or its Texter is nil, those messages wait.
type Courier struct {
	DB     *database.DB
	Mailer Mailer
	Texter Texter
	Site   tenancy.Site
	// Attach returns a document's Pix code and PDF.
	Attach func(ctx context.Context, number string) (pixCode string, pdf []byte, err error)
	// LeastBoleto is zero unless a payment provider makes boletos.
	LeastBoleto money.Cents
	Actor       identity.Actor
	Now         func() time.Time
}

// errNoPDF is a failure of one letter, and not of the mail server.
var errNoPDF = errors.New("its PDF could not be made")

// Send sends some messages by a channel, and stops at its provider's first failure.
func (c Courier) Send(ctx context.Context, channel Channel) error {
	if channel == Email && c.Mailer == nil || channel == SMS && c.Texter == nil {
		return nil
	}
	var due []store.MessagesOutbox
	err := c.DB.Snapshot(ctx, c.Actor.Scope, func(tx *database.DB) (err error) {
		due, err = store.New(tx).DueMessages(ctx, string(channel), c.Now(), c.LeastBoleto > 0, int64(c.LeastBoleto))
		return err
	})
	for i := 0; i < len(due) && err == nil; i++ {
		err = c.try(ctx, due[i])
	}
	return err
}

func (c Courier) try(ctx context.Context, m store.MessagesOutbox) error {
	var dropped []int64
	if err := c.DB.Transact(ctx, c.Actor.Scope, func(tx *database.DB) (err error) {
		if dropped, err = store.New(tx).DropStale(ctx, []int64{m.ID}, c.Now().Add(-maxAge)); err != nil {
			return err
		}
		return store.New(tx).NoteTry(ctx, store.NoteTryParams{ID: m.ID, Now: c.Now(), NextTryAt: c.Now().Add(afterFailure), Status: "waiting"})
	}); err != nil || len(dropped) > 0 {
		return err
	}
	switch failure := c.send(ctx, m); {
	case failure == nil:
		return c.note(ctx, m.ID, "sent", "", 0)
	case remote.IsRefused(failure):
		return c.note(ctx, m.ID, "failed", failure.Error(), 0)
	case errors.Is(failure, errNoPDF):
		return c.note(ctx, m.ID, "waiting", failure.Error(), afterFailure)
	default:
		return errors.Join(failure, c.note(ctx, m.ID, "waiting", failure.Error(), remote.Pause(failure, afterFailure, 0)))
	}
}

func (c Courier) note(ctx context.Context, id int64, status, problem string, wait time.Duration) error {
	return c.DB.Transact(ctx, c.Actor.Scope, func(tx *database.DB) error {
		return store.New(tx).NoteTry(ctx, store.NoteTryParams{ID: id, Now: c.Now(), NextTryAt: c.Now().Add(wait), Problem: problem, Status: status})
	})
}

func (c Courier) send(ctx context.Context, m store.MessagesOutbox) error {
	if Channel(m.Channel) == SMS {
		if m.TriedAt != nil {
			if sent, err := c.Texter.Sent(ctx, m.Recipient, m.Body, m.TriedAt.Add(-time.Minute)); sent || err != nil {
				return err
			}
		}
		return c.Texter.Send(ctx, m.Recipient, m.Body)
	}
	letter := Letter{ID: m.PublicID, To: m.Recipient, Subject: m.Subject, Body: m.Body, Number: database.ZeroIfNull(m.Number)}
	err := c.DB.Snapshot(ctx, c.Actor.Scope, func(tx *database.DB) error {
		p, err := billing.PartiesOf(ctx, tx, customers.Ref{ResellerID: m.ResellerID, SubscriptionID: database.ZeroIfNull(m.SubscriptionID)})
		if m.ToLead {
			p = p.FacingCustomers()
		}
		if letter.Brand = p.Brand; Kind(m.Kind) != Notice {
			letter.OptOut = c.Site.Address(p.Payer.Reseller) + OptOutPath + m.PublicID
		}
		return err
	})
	if err != nil {
		return err
	}
	if letter.Number != "" {
		letter.PixCode, letter.PDF, err = c.Attach(ctx, letter.Number)
	}
	if err != nil && (m.TriedAt == nil || c.Now().Sub(*m.TriedAt) < waitForPDF) {
		return fmt.Errorf("%w: %w", errNoPDF, err)
	}
	return c.Mailer.SendLetter(ctx, letter)
}
