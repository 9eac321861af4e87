package sales

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/messages"
	"tronco/internal/domain/sales/store"
	"tronco/internal/platform/remote"
	"tronco/internal/value/fault"
)

// CodeLife is how long a one-time code works.
const CodeLife = 15 * time.Minute

const (
	maxCodeGuesses = 5
	// For each PIN, which also bounds the mail that a visitor can have us send.
	maxCodes = 10
)

func (deal *Deal) awaitsCode() error {
	switch c := deal.Contract; {
	case deal.Stage.IsSigned():
		return errSigned
	case deal.Stage != Accepted:
		return errNoContract
	case c.Method != ByCode:
		return fault.Conflict.New("this contract is signed at another service, and not with a code")
	}
	return nil
}

func (deal *Deal) codeWorks(s store.SalesSecret) bool {
	return s.CodeHash != "" && s.CodeGuesses < maxCodeGuesses && deal.desk.Now.Before(s.CodeExpiresAt)
}

func (deal *Deal) clearCode(ctx context.Context) error {
	return deal.store().SetCode(ctx, store.SetCodeParams{ResellerID: deal.ResellerID, ProposalID: deal.ID})
}

func (deal *Deal) newCode(ctx context.Context, handedBy string) (code, hash string, err error) {
	if code, hash, err = sixDigits(ctx); err != nil {
		return "", "", err
	}
	return code, hash, deal.store().SetCode(ctx, store.SetCodeParams{
		ResellerID: deal.ResellerID, ProposalID: deal.ID, CodeHash: hash, CodeExpiresAt: deal.desk.Now.Add(CodeLife), CodeHandedBy: handedBy,
	})
}

// AskCode asks for a one-time code. It is made as it is sent, so no table or job holds it.
func (d Desk) AskCode(ctx context.Context, pass Pass) error {
	return d.Decide(ctx, pass, func(deal *Deal) error {
		if err := deal.awaitsCode(); err != nil {
			return err
		}
		if asked, err := deal.store().AskCode(ctx, deal.ResellerID, deal.ID, &d.Now); err != nil || asked > maxCodes {
			return cmp.Or(err, fault.Throttled.New("too many codes were asked for; ask whoever sent you the proposal for a new PIN"))
		}
		return deal.Record(ctx, CodeWasAsked, deal.Contract.Registration.Signer.Email)
	})
}

// HandCode gives staff a code to pass to the signer, where there is no mail server. The signature's record then names them.
func (d Desk) HandCode(ctx context.Context, actor identity.Actor, code string) (oneTime string, err error) {
	err = d.change(ctx, actor, code, func(deal *Deal) error {
		if d.HasMail {
			return fault.Conflict.New("codes go only to the signer's e-mail address")
		}
		if err := deal.awaitsCode(); err != nil {
			return err
		}
		if oneTime, _, err = deal.newCode(ctx, actor.Name); err != nil {
			return err
		}
		return deal.Record(ctx, CodeWasHanded, "")
	})
	return oneTime, err
}

// MailCodes sends the codes that were asked for.
func (d Desk) MailCodes(ctx context.Context, mailer messages.Mailer) error {
	due, err := d.due(ctx, func(q *store.Queries) ([]string, error) { return q.CodesDue(ctx, &d.Now) })
	for i := 0; i < len(due) && err == nil; i++ {
		err = d.mailCode(ctx, mailer, due[i])
	}
	return err
}

// mailCode stores the code first, so that it works when it arrives, and holds no lock while the mail server takes its time.
func (d Desk) mailCode(ctx context.Context, mailer messages.Mailer, proposal string) error {
	var (
		letter messages.Letter
		hash   string
	)
	if err := d.Work(ctx, proposal, func(deal *Deal) (err error) {
		if deal.awaitsCode() != nil {
			return deal.clearCode(ctx)
		}
		letter, hash, err = deal.codeLetter(ctx)
		return err
	}); err != nil || hash == "" {
		return err
	}
	failure := mailer.SendLetter(ctx, letter)
	if failure == nil {
		return nil
	}
	if remote.IsRefused(failure) {
		return d.Work(ctx, proposal, func(deal *Deal) error { return deal.Record(ctx, CodeBounced, letter.To) })
	}
	return errors.Join(failure, d.Work(ctx, proposal, func(deal *Deal) error {
		return deal.store().DelayCode(ctx, deal.ResellerID, deal.ID, new(d.Now.Add(time.Minute)), hash)
	}))
}

func (deal *Deal) codeLetter(ctx context.Context) (letter messages.Letter, hash string, err error) {
	parties, err := partiesOf(ctx, deal.Tx, deal.ResellerID, deal.Wholesale)
	if err != nil {
		return letter, "", err
	}
	code, hash, err := deal.newCode(ctx, "")
	c := deal.Contract
	return messages.Letter{
		ID: fmt.Sprint(c.Number, ".", deal.desk.Now.UnixNano()), To: c.Registration.Signer.Email, Brand: parties.Brand, Subject: "O seu código para assinar o contrato",
		Body: fmt.Sprintf("Olá, %s!\n\nO seu código para assinar o contrato %s é\n\n%s\n\nEle vale por %.0f minutos. Informá-lo equivale a assinar: não o passe a ninguém.\n\nSHA-256 do contrato: %s",
			c.Registration.Signer.Name, c.Number, code, CodeLife.Minutes(), c.SHA256),
	}, hash, err
}

// Sign signs the contract with its one-time code.
func (d Desk) Sign(ctx context.Context, pass Pass, code string, from netip.Addr) error {
	var refusal error // kept apart, so that a wrong guess is counted and not rolled back
	err := d.Decide(ctx, pass, func(deal *Deal) error {
		secrets, err := deal.store().Secrets(ctx, deal.ResellerID, deal.ID)
		if err := cmp.Or(err, deal.awaitsCode()); err != nil {
			return err
		}
		if err := deal.checkDocument(ctx, deal.Contract.Registration.Document); err != nil { // it may have become a customer's since
			return err
		}
		if !deal.codeWorks(secrets) {
			return fault.New("code", "no longer works; ask for a new one")
		}
		if matches, err := identity.SecretMatches(ctx, spacing.Replace(code), secrets.CodeHash); !matches {
			refusal = fault.New("code", "is wrong")
			return cmp.Or(err, deal.store().MissCode(ctx, deal.ResellerID, deal.ID))
		}
		return deal.sign(ctx, *deal.Contract, Signature{At: d.Now, Address: from.String(), codeHandedBy: secrets.CodeHandedBy})
	})
	return cmp.Or(err, refusal)
}
