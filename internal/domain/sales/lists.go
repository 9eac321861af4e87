package sales

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// ListedProposal is a proposal as lists show it.
type ListedProposal struct {
	Code string `json:"code" sql:"t.code"`
	customers.Owner
	Wholesale  bool         `json:"wholesale,omitzero" sql:"t.wholesale" doc:"Whether it is the carrier's, for the reseller's own contract."`
	For        string       `json:"for" sql:"coalesce(t.lead->>'name', '')"`
	Plan       string       `json:"plan,omitzero" sql:"coalesce(t.offer->>'plan', '')"`
	Stage      Stage        `json:"stage" sql:"t.stage" enum:"draft,sent,viewed,accepted,signed,won,lost,expired"`
	Kanban     string       `json:"kanban" sql:"t.kanban" enum:"lead,negotiating,won,lost"`
	Seller     string       `json:"seller,omitzero" sql:"coalesce((SELECT coalesce(nullif(name, ''), email) FROM identity.users WHERE reseller_id = t.reseller_id AND id = t.seller_id), '')"`
	Broker     string       `json:"broker,omitzero" sql:"coalesce((SELECT name FROM network.brokers WHERE reseller_id = t.reseller_id AND id = t.broker_id), '')"`
	Monthly    money.Cents  `json:"monthly_cents" sql:"t.monthly_cents" doc:"The quote for a regular month."`
	Revision   int32        `json:"revision" sql:"t.revision"`
	OpenedOn   calendar.Day `json:"opened_on" sql:"t.opened_on"`
	LastDay    calendar.Day `json:"last_day,omitzero" sql:"t.last_day"`
	LossReason LossReason   `json:"loss_reason,omitzero" sql:"t.loss_reason"`
	StartsOn   calendar.Day `json:"starts_on,omitzero" sql:"t.starts_on"`
	Problem    string       `json:"problem,omitzero" sql:"t.problem" doc:"Why one that is signed is not active yet."`
}

// inReach narrows a list to the proposals that the actor sees. A reseller's own terms are only for those who may see its costs.
func inReach(idColumn, wholesaleColumn string) func(identity.Actor) string {
	return func(actor identity.Actor) string {
		switch {
		case !actor.Can(identity.ReadNetwork):
			return fmt.Sprintf("%s = ANY (ARRAY(SELECT sales.in_reach(%d, %d, TODAY)))", idColumn, actor.ResellerID, actor.UserID)
		case !actor.Can(identity.ReadCosts):
			return "NOT " + wholesaleColumn
		}
		return ""
	}
}

// throughProposal is inReach for a list that has joinProposal.
var throughProposal = inReach("t.proposal_id", "p.wholesale")

func proposalList[T any](join string) identity.List[T] {
	return identity.List[T]{Need: identity.ReadProposals, Narrow: inReach("t.id", "t.wholesale"), List: listing.List[T]{
		From: "sales.proposals t" + customers.JoinOwner + join, Key: []string{"t.id"}, NewestFirst: true,
		Filters: slices.Concat(customers.OwnerFilters, listing.During("", "t.opened_on"), []listing.Filter{
			listing.Equal("code", "t.code", "", nil), listing.OneOf("kanban", "t.kanban", Columns...),
			listing.OneOf("stage", "t.stage", "draft", "sent", "viewed", "accepted", "signed", "won", "lost", "expired"),
			listing.Whether("wholesale", "t.wholesale", "Whether it is for the reseller's own contract."),
			listing.Search("concat_ws(' ', t.code, t.lead->>'name', t.lead->>'contact', t.lead->>'email', t.lead->>'document')", "Part of a code, a name, an e-mail address or a document."),
		}),
	}}
}

// Proposals lists proposals, newest first.
var Proposals = proposalList[ListedProposal]("")

// Proposal is all of one.
type Proposal struct {
	ListedProposal
	ResellerID    int32        `json:"-" sql:"t.reseller_id"`
	ID            int32        `json:"-" sql:"t.id"`
	PlanVersionID int32        `json:"-" sql:"coalesce(v.plan_version_id, 0)"`
	Assignment    Assignment   `json:"assignment" sql:"json_build_object('seller', (SELECT email FROM identity.users WHERE reseller_id = t.reseller_id AND id = t.seller_id), 'broker', (SELECT code FROM network.brokers WHERE reseller_id = t.reseller_id AND id = t.broker_id))"`
	Lead          Lead         `json:"lead" sql:"t.lead"`
	Offer         Offer        `json:"offer" sql:"t.offer" doc:"As it was last saved, which may be after it was sent."`
	Sent          *Snapshot    `json:"sent,omitzero" sql:"v.snapshot" doc:"The latest revision."`
	Cost          *money.Cents `json:"cost_cents,omitzero" only:"costs" sql:"v.cost_cents" doc:"Of a regular month of that revision."`
	Contract      *Contract    `json:"contract,omitzero" doc:"The latest."`
	Trial         *Trial       `json:"trial,omitzero"`
}

var wholeProposals = proposalList[Proposal](" LEFT JOIN sales.revisions v ON v.reseller_id = t.reseller_id AND v.proposal_id = t.id AND v.revision = t.revision")

// Find returns the proposal with a code.
func Find(ctx context.Context, db *database.DB, actor identity.Actor, code string) (Proposal, error) {
	return identity.Read(ctx, db, actor, identity.ReadProposals, func(ctx context.Context, tx *database.DB) (p Proposal, err error) {
		if p, err = wholeProposals.One(ctx, tx, actor, "proposal", map[string]string{"code": strings.ToUpper(code)}); err != nil || p.Revision == 0 {
			return p, err
		}
		if p.Contract, err = latest(ctx, tx, actor, Contracts, p.Code); err != nil || p.Contract == nil {
			return p, err
		}
		p.Trial, err = latest(ctx, tx, actor, Trials, p.Code)
		return p, err
	})
}

func latest[T any](ctx context.Context, tx *database.DB, actor identity.Actor, list identity.List[T], code string) (*T, error) {
	row, err := list.One(ctx, tx, actor, "record", map[string]string{"proposal": code})
	if errors.Is(err, fault.NotFound) {
		return nil, nil
	}
	return &row, err
}

const joinProposal = " LEFT JOIN sales.proposals p ON p.reseller_id = t.reseller_id AND p.id = t.proposal_id"

var ofProposal = listing.Filter{
	Name: "proposal", Doc: "A proposal's code.", Where: "(t.reseller_id, t.proposal_id) = (SELECT reseller_id, id FROM sales.proposals WHERE code = ?)",
}

// Revision is what was sent.
type Revision struct {
	Proposal string       `json:"proposal" sql:"p.code"`
	Number   int32        `json:"revision" sql:"t.revision"`
	SentAt   time.Time    `json:"sent_at" sql:"t.sent_at"`
	Snapshot Snapshot     `json:"snapshot" sql:"t.snapshot"`
	Cost     *money.Cents `json:"cost_cents,omitzero" only:"costs" sql:"t.cost_cents" doc:"Of a regular month."`
}

// Revisions lists them, each proposal's newest first.
var Revisions = identity.List[Revision]{Need: identity.ReadProposals, Narrow: throughProposal, List: listing.List[Revision]{
	From: "sales.revisions t" + joinProposal, Key: []string{"t.reseller_id", "t.proposal_id", "t.revision"}, NewestFirst: true,
	Filters: []listing.Filter{identity.OfReseller, ofProposal, listing.Equal("revision", "t.revision", "", listing.Int32)},
}}
