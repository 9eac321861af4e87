package sales

import (
	"cmp"
	"context"
	"slices"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/sales/store"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/taxid"
)

// TrialStatus is how a trial stands.
type TrialStatus string

// The statuses.
const (
	Running   TrialStatus = "running"
	Converted TrialStatus = "converted"
	Ended     TrialStatus = "ended"
)

var errTried = fault.Conflict.New("the free trial of this plan has been used already")

// barsTrial returns why the lead cannot have a trial, as far as is known of who it is.
func (deal *Deal) barsTrial(ctx context.Context) (refusal, err error) {
	switch {
	case !deal.Sent.Offer.Trial || !deal.Stage.IsOpen():
		return fault.Conflict.New("this proposal offers no free trial"), nil
	case deal.Trial != nil:
		return errTried, nil
	}
	// Calls that are not billed are not counted either, so its minutes would never run out.
	if terms, err := termsFrom(ctx, deal.Tx, deal.ResellerID, deal.desk.Today()); err != nil || terms.BilledFrom > deal.desk.Today() {
		return fault.Conflict.New("the free trial cannot start before %s", terms.BilledFrom), err
	}
	if deal.Stage != Accepted {
		return nil, nil
	}
	tried, err := deal.store().HasTried(ctx, deal.ResellerID, deal.Contract.Registration.Document, deal.PlanVersionID)
	if tried {
		return errTried, nil
	}
	return nil, err
}

// TrialDays returns the days of a trial that starts now, if the lead may have one.
func (deal *Deal) TrialDays(ctx context.Context) (calendar.Period, error) {
	refusal, err := deal.barsTrial(ctx)
	if refusal == nil && deal.Stage != Accepted {
		refusal = fault.Conflict.New("accept the proposal first; nothing is owed until you sign")
	}
	today := deal.desk.Today()
	return calendar.Period{From: today, Until: today + calendar.Day(deal.Sent.Plan.Trial.Days) + 1}, cmp.Or(err, refusal)
}

// BeginTrial records a trial's subscription. The proposal then lasts at least as long.
func (deal *Deal) BeginTrial(ctx context.Context, subscriptionID int32, accountCode string, days calendar.Period) error {
	if added, err := deal.store().AddTrial(ctx, store.AddTrialParams{
		ResellerID: deal.ResellerID, ProposalID: deal.ID, Document: deal.Contract.Registration.Document, PlanVersionID: deal.PlanVersionID,
		SubscriptionID: subscriptionID, Accountcode: accountCode,
	}); added == 0 {
		return cmp.Or(err, errTried)
	}
	deal.LastDay = max(deal.LastDay, days.Until-1)
	if err := cmp.Or(deal.store().Extend(ctx, deal.ID, deal.LastDay), deal.hold(ctx, nil, deal.LastDay)); err != nil {
		return err
	}
	return deal.Record(ctx, TrialBegan, accountCode)
}

// RunningTrial returns the trial if it is in force today, and has not been settled.
func (deal *Deal) RunningTrial() *Trial {
	if t := deal.Trial; t != nil && t.Status == Running && t.Until > deal.desk.Today() {
		return t
	}
	return nil
}

// SettleTrial records how a trial ended.
func (deal *Deal) SettleTrial(ctx context.Context, status TrialStatus) error {
	event := map[TrialStatus]EventType{Converted: TrialConverted, Ended: TrialEnded}[status]
	return cmp.Or(deal.store().SettleTrial(ctx, deal.ResellerID, deal.ID, string(status)), deal.Record(ctx, event, ""))
}

// EndTrials settles those whose days have passed. One whose proposal is lost is first given to cut, to be ended early.
func (d Desk) EndTrials(ctx context.Context, cut func(*Deal) error) error {
	return d.each(ctx, func(q *store.Queries) ([]string, error) { return q.TrialsToEnd(ctx, d.Today()) }, func(deal *Deal) error {
		isRunning := deal.RunningTrial() != nil
		if deal.Trial.Status != Running || isRunning && deal.Stage != Lost {
			return nil
		}
		if isRunning {
			if err := cut(deal); err != nil {
				return err
			}
		}
		return deal.SettleTrial(ctx, Ended)
	})
}

// TrialTerms is a trial as its lead sees it.
type TrialTerms struct {
	AccountCode string       `json:"accountcode" sql:"t.accountcode"`
	Status      TrialStatus  `json:"status" sql:"t.status" enum:"running,converted,ended"`
	From        calendar.Day `json:"from" sql:"s.valid_from"`
	Until       calendar.Day `json:"until" sql:"s.valid_until"`
	Minutes     int32        `json:"minutes" sql:"s.trial_minutes"`
	Used        int64        `json:"used_seconds" sql:"(SELECT coalesce(sum(landline_seconds + mobile_seconds), 0)::bigint FROM rating.usage_records u WHERE u.reseller_id = t.reseller_id AND u.subscription_id = t.subscription_id)"`
}

// Trial is a trial as staff see it. Its subscription is the reseller's own use.
type Trial struct {
	Proposal string `json:"proposal" sql:"p.code"`
	customers.Owner
	For      string   `json:"for" sql:"p.lead->>'name'"`
	Document taxid.ID `json:"document" sql:"t.document"`
	TrialTerms
}

// Trials lists them, newest first.
var Trials = identity.List[Trial]{Need: identity.ReadProposals, Narrow: throughProposal, List: listing.List[Trial]{
	From: "sales.trials t" + joinProposal + customers.JoinOwner, Key: []string{"t.reseller_id", "t.proposal_id"}, NewestFirst: true,
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{ofProposal, listing.OneOf("status", "t.status", "running", "converted", "ended")}),
}}
