package sales

import (
	"context"
	"fmt"

	"tronco/internal/value/calendar"
)

// Public is a proposal as its lead sees it. One that is lost or has expired shows nothing else.
type Public struct {
	Code     string       `json:"code"`
	Stage    Stage        `json:"stage" enum:"sent,viewed,accepted,signed,won,lost,expired"`
	Revision int32        `json:"revision,omitzero"`
	LastDay  calendar.Day `json:"last_day,omitzero"`
	Snapshot *Snapshot    `json:"snapshot,omitzero"`
	// Registration outlasts its contract, so that a new revision needs nothing typed again.
	Registration *Registration `json:"registration,omitzero" doc:"What the lead last filled in."`
	Contract     *Agreement    `json:"contract,omitzero"`
	CodeAsked    bool          `json:"code_asked,omitzero" doc:"Whether a one-time code is on its way, or still works."`
	CanTry       bool          `json:"can_try,omitzero" doc:"Whether the free trial is still to be had."`
	Trial        *TrialTerms   `json:"trial,omitzero"`
	StartsOn     calendar.Day  `json:"starts_on,omitzero"`
}

// View returns what the lead sees, and notes the first look at each revision.
func (d Desk) View(ctx context.Context, pass Pass) (p Public, err error) {
	err = d.visit(ctx, pass, func(deal *Deal) error {
		if p = (Public{Code: deal.Code, Stage: deal.Stage}); deal.hasLapsed() {
			p.Stage = Expired
		}
		if p.Stage == Expired || p.Stage == Lost {
			return nil
		}
		if deal.Stage == Sent {
			if err := deal.move(ctx, Viewed, WasViewed, fmt.Sprint(deal.Revision)); err != nil {
				return err
			}
		}
		p, err = deal.public(ctx)
		return err
	})
	return p, err
}

func (deal *Deal) public(ctx context.Context) (Public, error) {
	p := Public{Code: deal.Code, Stage: deal.Stage, Revision: deal.Revision, LastDay: deal.LastDay, Snapshot: deal.Sent, StartsOn: deal.StartsOn}
	if deal.Trial != nil {
		p.Trial = &deal.Trial.TrialTerms
	}
	if c := deal.Contract; c != nil {
		if p.Registration = &c.Registration; c.Status != Void {
			p.Contract = &c.Agreement
		}
	}
	secrets, err := deal.store().Secrets(ctx, deal.ResellerID, deal.ID)
	if err != nil {
		return p, err
	}
	p.CodeAsked = secrets.CodeDueAt != nil || deal.codeWorks(secrets)
	refusal, err := deal.barsTrial(ctx)
	p.CanTry = refusal == nil
	return p, err
}

// Decline is Lose by the lead.
func (d Desk) Decline(ctx context.Context, pass Pass, loss Loss) error {
	return d.Decide(ctx, pass, func(deal *Deal) error { return deal.lose(ctx, loss) })
}
