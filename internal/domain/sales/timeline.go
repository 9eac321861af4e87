package sales

import (
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
)

// EventType is what happened to a proposal.
type EventType string

// The types.
const (
	WasOpened       EventType = "opened"
	WasEdited       EventType = "edited"
	WasSent         EventType = "sent"
	WasViewed       EventType = "viewed"
	WasLocked       EventType = "pin_locked"
	GotNewPIN       EventType = "new_pin"
	WasAccepted     EventType = "accepted"
	TrialBegan      EventType = "trial_began"
	TrialConverted  EventType = "trial_converted"
	TrialEnded      EventType = "trial_ended"
	CodeWasAsked    EventType = "code_asked"
	CodeWasHanded   EventType = "code_handed"
	CodeBounced     EventType = "code_bounced"
	SigningEnded    EventType = "signing_ended"
	SigningDeclined EventType = "signing_declined"
	SignedTooLate   EventType = "signed_too_late"
	WasSigned       EventType = "signed"
	NumberWasGone   EventType = "number_gone"
	WasActivated    EventType = "activated"
	WasLost         EventType = "lost"
	HasExpired      EventType = "expired"
	WasAssigned     EventType = "assigned"
	WasNoted        EventType = "note"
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
var Timeline = identity.List[Event]{Need: identity.ReadProposals, Narrow: throughProposal, List: listing.List[Event]{
	From: "sales.proposal_events t" + joinProposal, Key: []string{"t.reseller_id", "t.proposal_id", "t.id"}, NewestFirst: true, Filters: []listing.Filter{identity.OfReseller, ofProposal},
}}
