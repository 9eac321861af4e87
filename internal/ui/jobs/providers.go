package jobs

import (
	"context"
	"errors"
	"time"

	"tronco/internal/domain/collection"
	"tronco/internal/domain/control"
	"tronco/internal/domain/fiscal"
	"tronco/internal/domain/inbox"
	"tronco/internal/domain/messages"
	"tronco/internal/domain/provisioning"
	"tronco/internal/domain/sales"
	"tronco/internal/platform/database"
	"tronco/internal/platform/remote"
	"tronco/internal/ui/paper"
	"tronco/internal/value/money"
	"tronco/internal/workflow/dunning"
	"tronco/internal/workflow/inbound"
	"tronco/internal/workflow/selling"
)

// Providers is the outside services. Each is nil where there is none.
type Providers struct {
	Payments collection.Provider
	Notes    fiscal.Provider
	SMS      messages.Texter
	Switch   provisioning.Switch
	Signer   sales.Signer
}

// providerChores have a queue of their own, so that a slow provider holds up nothing else.
func (s Services) providerChores() []chore {
	chores := []chore{
		{"issue_notes", 5 * time.Second, s.issueNotes},
		{"send_mail", 5 * time.Second, func(ctx context.Context) error { return s.courier().Send(ctx, messages.Email) }},
		{"provision", 2 * time.Second, provisioning.Provisioner{DB: s.DB, Switch: s.Switch, Now: s.Now}.Work},
		{"watch_included_minutes", 30 * time.Second, s.inTransaction(provisioning.WatchIncludedMinutes)},
		{"sell", 2 * time.Second, s.sell},
	}
	if s.Payments != nil {
		chores = append(chores, chore{"collect", 2 * time.Second, s.collect()})
	}
	if s.SMS != nil {
		chores = append(chores, chore{"send_sms", 5 * time.Second, func(ctx context.Context) error { return s.courier().Send(ctx, messages.SMS) }})
	}
	for i := range chores {
		chores[i].run = s.resting(chores[i].run, func(err error) time.Duration { return remote.Pause(err, 0, 0) }) // for a rate limit
	}
	return chores
}

func (s Services) leastBoleto() money.Cents {
	if s.Payments == nil {
		return 0
	}
	return s.Payments.Least()
}

// collect is one chore, so that no two readings of a charge can cross.
func (s Services) collect() func(context.Context) error {
	c := collection.Collector{DB: s.DB, Provider: s.Payments, Actor: actor, Now: s.Now}
	poll := s.resting(c.Poll, fiveMinutes) // it takes many of the requests that the provider allows
	return func(ctx context.Context) error {
		reported := inbox.Work(ctx, s.DB, s.Now(), inbox.Asaas, func(charge string, _ []byte) error {
			if charge == "" {
				return nil // an event about something else
			}
			return c.Check(ctx, charge)
		})
		return errors.Join(reported, poll(ctx), control.Review(ctx, s.DB, s.Now()), c.Sync(ctx))
	}
}

func (s Services) issuer() fiscal.Issuer {
	return fiscal.Issuer{DB: s.DB, Files: s.Files, Provider: s.Notes, LeastBoleto: s.leastBoleto(), Actor: actor, Now: s.Now}
}

func (s Services) issueNotes(ctx context.Context) error {
	reported := inbox.Work(ctx, s.DB, s.Now(), inbox.FocusNFe, func(reference string, _ []byte) error { return s.issuer().Hurry(ctx, reference) })
	return errors.Join(reported, s.issuer().Work(ctx))
}

func (s Services) workSigned(ctx context.Context) error {
	return inbox.Work(ctx, s.DB, s.Now(), inbox.Signed, func(_ string, body []byte) error { return inbound.Apply(ctx, s.issuer(), s.desk().Desk, body) })
}

func (s Services) desk() selling.Desk {
	return selling.Desk{Desk: sales.Desk{DB: s.DB, Files: s.Files, Site: s.Site, Now: s.Now()}}
}

func (s Services) sell(ctx context.Context) error {
	err := s.desk().Work(ctx)
	if s.Mail != nil {
		err = errors.Join(err, s.desk().MailCodes(ctx, s.Mail))
	}
	return err
}

func (s Services) tell(ctx context.Context, tx *database.DB, now time.Time) error {
	return messages.Writer{Site: s.Site, Now: now}.Tell(ctx, tx)
}

func (s Services) dun(ctx context.Context) error {
	return dunning.Run(ctx, s.DB, actor, messages.Writer{Site: s.Site, Now: s.Now()})
}

func (s Services) courier() messages.Courier {
	courier := messages.Courier{DB: s.DB, Texter: s.SMS, Site: s.Site, Attach: s.attach, LeastBoleto: s.leastBoleto(), Actor: actor, Now: s.Now}
	if s.Mail != nil {
		courier.Mailer = s.Mail
	}
	return courier
}

func (s Services) attach(ctx context.Context, number string) (pixCode string, pdf []byte, err error) {
	document, err := collection.DocumentOf(ctx, s.DB, actor, s.Now(), number)
	if err != nil {
		return "", nil, err
	}
	pdf, err = paper.Printer{DB: s.DB, Files: s.Files, Actor: actor, Now: s.Now()}.Document(ctx, number, false)
	return document.PixCode, pdf, err
}
