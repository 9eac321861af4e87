package sales

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"tronco/internal/domain/sales/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/remote"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// A webhook brings the next reading forward, so polling only finds what one missed.
const pollEvery = 15 * time.Minute

// Hurry has a Signer's request read at the next turn. What a webhook says is never taken as true.
func (d Desk) Hurry(ctx context.Context, id string) error {
	return d.DB.Transact(ctx, Clerk.Scope, func(tx *database.DB) error { return store.New(tx).Hurry(ctx, id) })
}

// Follow takes each contract that is due a step on at the signer. Only one may work at a time.
func (d Desk) Follow(ctx context.Context, signer Signer) error {
	due, err := d.due(ctx, func(q *store.Queries) ([]string, error) { return q.ContractsDue(ctx, &d.Now) })
	for i := 0; i < len(due) && err == nil; i++ {
		err = d.follow(ctx, signer, due[i])
	}
	return err
}

func (d Desk) follow(ctx context.Context, signer Signer, number string) error {
	c, err := FindContract(ctx, d.DB, Clerk, number)
	if err != nil {
		return err
	}
	finished, failure := d.step(ctx, signer, &c)
	note := store.NoteOutsideParams{Number: number, Status: string(c.Status), OutsideID: c.OutsideID}
	switch {
	case failure != nil:
		note.Problem, note.NextTryAt = failure.Error(), new(d.Now.Add(remote.Pause(failure, time.Minute, time.Hour)))
	case !finished:
		note.NextTryAt = new(d.Now.Add(pollEvery))
	}
	if remote.IsRefused(failure) { // it is this contract's alone
		failure = nil
	}
	return errors.Join(failure, d.DB.Transact(ctx, Clerk.Scope, func(tx *database.DB) error { return store.New(tx).NoteOutside(ctx, note) }))
}

func (d Desk) step(ctx context.Context, signer Signer, c *Contract) (finished bool, err error) {
	p, err := Find(ctx, d.DB, Clerk, c.Proposal)
	if err != nil {
		return false, err
	}
	wanted := c.Status == Pending && p.LastDay >= d.Today()
	if c.OutsideID == "" {
		if c.OutsideID, err = signer.Find(ctx, c.Number); err != nil {
			return false, err
		}
	}
	if c.OutsideID == "" {
		if wanted {
			c.OutsideID, err = d.request(ctx, signer, *c)
		}
		return !wanted, err
	}
	answer, err := signer.Read(ctx, c.OutsideID)
	if err != nil || wanted && answer == (Answer{}) {
		return false, err
	}
	if answer == (Answer{}) {
		if err := signer.Withdraw(ctx, c.OutsideID); err != nil {
			return false, err
		}
	}
	return true, d.Work(ctx, c.Proposal, func(deal *Deal) error { return deal.settle(ctx, c, answer) })
}

func (d Desk) request(ctx context.Context, signer Signer, c Contract) (id string, err error) {
	_, content, err := d.OpenCopy(ctx, Clerk, c.Number, Original)
	if err != nil {
		return "", err
	}
	pdf, err := io.ReadAll(content)
	if err := errors.Join(err, content.Close()); err != nil {
		return "", err
	}
	who := c.Registration.Signer
	return signer.Request(ctx, Envelope{Reference: c.Number, Title: "Contrato " + c.Number, Name: who.Name, Email: who.Email, PDF: pdf})
}

// settle records the end of a request, and leaves c as it then is.
func (deal *Deal) settle(ctx context.Context, c *Contract, answer Answer) error {
	stored, err := FindContract(ctx, deal.Tx, Clerk, c.Number)
	if c.Status = stored.Status; err != nil || c.Status == IsSigned {
		return err
	}
	if s := answer.Signature; s != nil {
		if c.Status == Pending && calendar.DayOf(s.At) <= deal.LastDay {
			return deal.sign(ctx, stored, *s)
		}
		if err := deal.Record(ctx, SignedTooLate, c.Number); err != nil {
			return err
		}
	}
	if c.Status == Void {
		return nil
	}
	c.Status = Void
	if err := deal.voidContract(ctx); err != nil || deal.Stage != Accepted || answer.Ended == "" {
		return err
	}
	return deal.move(ctx, Viewed, SigningEnded, answer.Ended)
}

// Report records a signature that came through the signed inbox. The same one again changes nothing.
func (d Desk) Report(ctx context.Context, number, sha256 string, s Signature) error {
	const clockSkew = 5 * time.Minute
	c, err := FindContract(ctx, d.DB, Clerk, number)
	if err != nil {
		return err
	}
	var faults fault.List
	faults.Check(c.Method == ByInbox, "signature.contract", "is not one that is signed through the inbox")
	faults.Check(strings.EqualFold(sha256, c.SHA256), "signature.sha256", "is not the hash of this contract's PDF")
	faults.Check(s.At.After(c.DrawnAt.Add(-clockSkew)) && s.At.Before(d.Now.Add(clockSkew)), "signature.signed_at", "must be between when the contract was drawn up and now")
	if faults != nil {
		return faults
	}
	return d.Work(ctx, c.Proposal, func(deal *Deal) error {
		c, err := FindContract(ctx, deal.Tx, Clerk, number)
		if err != nil || c.SignedAt != nil && c.SignedAt.Sub(s.At).Abs() < time.Millisecond {
			return err
		}
		return deal.sign(ctx, c, s)
	})
}
