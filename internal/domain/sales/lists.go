package sales

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

// ListedProposal is a proposal as lists show it.
type ListedProposal struct {
	Code string `json:"code" sql:"t.code"`
	customers.Owner
	Wholesale  bool         `json:"wholesale,omitzero" sql:"t.wholesale" doc:"Whether it is the carrier's, for the reseller's own contract."`
	For        string       `json:"for" sql:"t.lead->>'name'"`
	Plan       string       `json:"plan,omitzero" sql:"coalesce(t.offer->>'plan', '')"`
	Stage      Stage        `json:"stage" sql:"t.stage" enum:"draft,sent,viewed,accepted,signed,won,lost,expired"`
	Kanban     string       `json:"kanban" sql:"t.kanban" enum:"lead,negotiating,won,lost"`
	Seller     string       `json:"seller,omitzero" sql:"coalesce((SELECT coalesce(nullif(name, ''), email) FROM identity.users WHERE reseller_id = t.reseller_id AND id = t.seller_id), '')"`
	Monthly    money.Cents  `json:"monthly_cents" sql:"t.monthly_cents" doc:"The quote for a regular month."`
	Revision   int32        `json:"revision" sql:"t.revision"`
	OpenedOn   calendar.Day `json:"opened_on" sql:"t.opened_on"`
	LastDay    calendar.Day `json:"last_day,omitzero" sql:"t.last_day"`
	LossReason LossReason   `json:"loss_reason,omitzero" sql:"t.loss_reason"`
	StartsOn   calendar.Day `json:"starts_on,omitzero" sql:"t.starts_on"`
	Problem    string       `json:"problem,omitzero" sql:"t.problem" doc:"Why one that is signed is not active yet."`
}

// hideWholesale keeps a reseller's own terms from those who may not see its costs.
func hideWholesale(column string) func(identity.Actor) string {
	return func(actor identity.Actor) string {
		if actor.Can(identity.ReadCosts) {
			return ""
		}
		return "NOT " + column
	}
}

func proposalList[T any](join string) identity.List[T] {
	return identity.List[T]{Need: identity.ReadCustomers, StaffOnly: true, Narrow: hideWholesale("t.wholesale"), List: listing.List[T]{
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
	Lead          Lead         `json:"lead" sql:"t.lead"`
	Offer         Offer        `json:"offer" sql:"t.offer" doc:"As it was last saved, which may be after it was sent."`
	Sent          *Snapshot    `json:"sent,omitzero" sql:"v.snapshot" doc:"The latest revision."`
	Cost          *money.Cents `json:"cost_cents,omitzero" only:"costs" sql:"v.cost_cents" doc:"Of a regular month of that revision."`
	Contract      *Contract    `json:"contract,omitzero" doc:"The latest."`
	Trial         *Trial       `json:"trial,omitzero"`
}

var (
	wholeProposals = proposalList[Proposal](" LEFT JOIN sales.revisions v ON v.reseller_id = t.reseller_id AND v.proposal_id = t.id AND v.revision = t.revision")
	codeShape      = regexp.MustCompile(`^[A-Z2-7]{12}$`)
)

// Find returns the proposal with a code.
func Find(ctx context.Context, db *database.DB, actor identity.Actor, code string) (Proposal, error) {
	return identity.Read(ctx, db, actor, identity.ReadCustomers, func(ctx context.Context, tx *database.DB) (p Proposal, err error) {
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
var Revisions = identity.List[Revision]{Need: identity.ReadCustomers, StaffOnly: true, Narrow: hideWholesale("p.wholesale"), List: listing.List[Revision]{
	From: "sales.revisions t" + joinProposal, Key: []string{"t.reseller_id", "t.proposal_id", "t.revision"}, NewestFirst: true,
	Filters: []listing.Filter{identity.OfReseller, ofProposal, listing.Equal("revision", "t.revision::bigint", "", listing.Number)},
}}

// EventType is what happened to a proposal.
type EventType string

// The types.
const (
	WasOpened      EventType = "opened"
	WasEdited      EventType = "edited"
	WasSent        EventType = "sent"
	WasViewed      EventType = "viewed"
	WasLocked      EventType = "pin_locked"
	GotNewPIN      EventType = "new_pin"
	WasAccepted    EventType = "accepted"
	TrialBegan     EventType = "trial_began"
	TrialConverted EventType = "trial_converted"
	TrialEnded     EventType = "trial_ended"
	CodeWasAsked   EventType = "code_asked"
	CodeWasHanded  EventType = "code_handed"
	CodeBounced    EventType = "code_bounced"
	SigningEnded   EventType = "signing_ended"
	SignedTooLate  EventType = "signed_too_late"
	WasSigned      EventType = "signed"
	NumberWasGone  EventType = "number_gone"
	WasActivated   EventType = "activated"
	WasLost        EventType = "lost"
	HasExpired     EventType = "expired"
	WasNoted       EventType = "note"
)

// Event is a line of a timeline.
type Event struct {
	Proposal string    `json:"proposal" sql:"p.code"`
	At       time.Time `json:"at" sql:"t.happened_at"`
	Type     EventType `json:"type" sql:"t.type"`
	Detail   string    `json:"detail,omitzero" sql:"t.detail"`
	Actor    string    `json:"actor" sql:"t.actor" doc:"A user's e-mail address, lead, or tronco."`
}

// Timeline lists events, each proposal's newest first.
var Timeline = identity.List[Event]{Need: identity.ReadCustomers, StaffOnly: true, Narrow: hideWholesale("p.wholesale"), List: listing.List[Event]{
	From: "sales.proposal_events t" + joinProposal, Key: []string{"t.reseller_id", "t.proposal_id", "t.id"}, NewestFirst: true, Filters: []listing.Filter{identity.OfReseller, ofProposal},
}}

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
var Trials = identity.List[Trial]{Need: identity.ReadCustomers, StaffOnly: true, List: listing.List[Trial]{
	From: "sales.trials t" + joinProposal + customers.JoinOwner, Key: []string{"t.reseller_id", "t.proposal_id"}, NewestFirst: true,
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{ofProposal, listing.OneOf("status", "t.status", "running", "converted", "ended")}),
}}

// ContractStatus is how a contract stands.
type ContractStatus string

// The statuses.
const (
	Pending  ContractStatus = "pending"
	IsSigned ContractStatus = "signed"
	Void     ContractStatus = "void"
)

// Agreement is a contract as its signer sees it.
type Agreement struct {
	Number       string         `json:"number" sql:"t.number"`
	Issuer       tariff.Party   `json:"issuer" sql:"t.issuer" enum:"carrier,reseller"`
	Method       Method         `json:"method" sql:"t.method" enum:"code,docuseal,inbox"`
	Status       ContractStatus `json:"status" sql:"t.status" enum:"pending,signed,void"`
	SHA256       string         `json:"sha256" sql:"t.sha256" doc:"Of the original PDF."`
	DrawnAt      time.Time      `json:"drawn_at" sql:"t.drawn_at"`
	SignedAt     *time.Time     `json:"signed_at,omitzero" sql:"t.signed_at"`
	SignedFrom   string         `json:"signed_from,omitzero" sql:"t.signed_from" doc:"An IP address."`
	CodeHandedBy string         `json:"code_handed_by,omitzero" sql:"t.code_handed_by" doc:"Who passed the one-time code on, where it was not mailed."`
	Copies       []Copy         `json:"copies" nullable:"false" sql:"array_remove(ARRAY['original', CASE WHEN t.signed_file IS NOT NULL THEN 'signed' END, CASE WHEN t.audit_file IS NOT NULL THEN 'audit' END], NULL)"`
}

// Contract is a contract as lists show it.
type Contract struct {
	Agreement
	customers.Owner
	Proposal     string          `json:"proposal" sql:"split_part(t.number, '-', 1)"`
	Wholesale    bool            `json:"wholesale,omitzero" sql:"t.wholesale"`
	Registration Registration    `json:"registration" sql:"t.registration"`
	Problem      string          `json:"problem,omitzero" only:"staff" sql:"t.problem" doc:"The outside service's last failure."`
	ResellerID   int32           `json:"-" sql:"t.reseller_id"`
	OutsideID    string          `json:"-" sql:"t.outside_id"`
	Files        map[Copy]string `json:"-" sql:"json_build_object('original', t.file, 'signed', t.signed_file, 'audit', t.audit_file)"`
}

// Contracts lists them, newest first. A customer's users see its signed ones, if they may see what it pays.
var Contracts = identity.List[Contract]{
	Need: identity.ReadCustomers,
	List: listing.List[Contract]{
		From: "sales.contracts t" + customers.JoinOwner, Key: []string{"t.id"}, NewestFirst: true,
		Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{
			listing.Equal("number", "t.number", "", nil), listing.OneOf("status", "t.status", "pending", "signed", "void"),
			// A customer's role has no grant on proposals, but a contract's number starts with the code.
			{Name: "proposal", Doc: "A proposal's code.", Where: "t.number BETWEEN ? || '-' AND ? || '.'"},
		}),
	},
	Narrow: func(actor identity.Actor) string {
		if actor.Role == database.Customer && !actor.Can(identity.ReadBilling) {
			return "false"
		}
		return hideWholesale("t.wholesale")(actor)
	},
}
