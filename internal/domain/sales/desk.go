// Package sales takes a lead through a proposal, its public page and a trial to a signed contract.
package sales

import (
	"context"
	"slices"
	"time"

	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/messages"
	"tronco/internal/domain/sales/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// Method is how a contract is signed.
type Method string

// The methods.
const (
	ByCode     Method = "code"
	ByDocuSeal Method = "docuseal"
	ByInbox    Method = "inbox"
)

// Desk has the operations on proposals and contracts, at one moment.
type Desk struct {
	DB    *database.DB
	Files files.Store
	Site  tenancy.Site
	Now   time.Time
	// Outside is the methods that are set up, beside ByCode.
	Outside []Method
	// HasMail tells whether one-time codes are mailed, or handed over.
	HasMail bool
}

// Today is the day of Now.
func (d Desk) Today() calendar.Day { return calendar.DayOf(d.Now) }

// Methods returns the ways in which a contract can be signed here.
func (d Desk) Methods() []Method { return slices.Concat([]Method{ByCode}, d.Outside) }

// Link returns a proposal's public page. The carrier's own proposals are at its host.
func (d Desk) Link(p Proposal) string {
	if p.Wholesale {
		return d.Site.Address("") + PublicPath + p.Code
	}
	return d.Site.Address(p.Reseller) + PublicPath + p.Code
}

// PublicPath is followed by a proposal's code.
const PublicPath = "/p/"

// Clerk acts where no user does: for a lead, a signer's report or the clock.
var Clerk = identity.Operator("tronco", "sales")

// TheLead is the actor of what a visitor did, on the timeline and in the audit log.
const TheLead = "lead"

func needToChange(wholesale bool) identity.Permission {
	if wholesale {
		return identity.ManageResellers
	}
	return identity.ManageProposals
}

// Deal is a proposal that is locked, in a transaction of the carrier's.
type Deal struct {
	Proposal
	Tx   *database.DB
	desk Desk
}

// Work locks a proposal for the clerk. The lock comes before that of the books.
func (d Desk) Work(ctx context.Context, code string, work func(*Deal) error) error {
	return d.DB.Transact(ctx, Clerk.Scope, func(tx *database.DB) error { return d.lock(ctx, tx, code, work) })
}

func (d Desk) lock(ctx context.Context, tx *database.DB, code string, work func(*Deal) error) (err error) {
	if err := store.New(tx).LockProposal(ctx, code); err != nil {
		return err
	}
	deal := &Deal{Tx: tx, desk: d}
	if deal.Proposal, err = Find(ctx, tx, Clerk, code); err != nil {
		return err
	}
	return work(deal)
}

// change is the frame of a seller's operation on a proposal.
func (d Desk) change(ctx context.Context, actor identity.Actor, code string, work func(*Deal) error) error {
	return actor.Do(ctx, d.DB, identity.ManageProposals, nil, func(tx *database.DB) error {
		p, err := Find(ctx, tx, actor, code)
		if err != nil {
			return err
		}
		if err := actor.Require(needToChange(p.Wholesale)); err != nil {
			return err
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error { return d.lock(ctx, tx, p.Code, work) })
	})
}

func (deal *Deal) store() *store.Queries { return store.New(deal.Tx) }

// Record adds to the timeline.
func (deal *Deal) Record(ctx context.Context, what EventType, detail string) error {
	return deal.store().AddEvent(ctx, store.AddEventParams{ResellerID: deal.ResellerID, ProposalID: deal.ID, Type: string(what), Detail: detail, HappenedAt: deal.desk.Now})
}

func (deal *Deal) move(ctx context.Context, to Stage, why EventType, detail string) error {
	if deal.Stage = to; to != Lost {
		deal.LossReason = ""
	}
	if err := deal.store().Move(ctx, string(to), string(deal.LossReason), int32(slices.Index(FunnelSteps, to)), deal.ID); err != nil {
		return err
	}
	return deal.Record(ctx, why, detail)
}

func (deal *Deal) tell(ctx context.Context, name, email string, kind messages.Kind, key string, day calendar.Day) error {
	lead := messages.Lead{ResellerID: deal.ResellerID, IsReseller: deal.Wholesale, Name: name, Email: email, Phone: deal.Lead.Phone, Link: deal.desk.Link(deal.Proposal)}
	return messages.Writer{Site: deal.desk.Site, Now: deal.desk.Now}.TellLead(ctx, deal.Tx, lead, kind, key, day)
}
