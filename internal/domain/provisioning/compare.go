package provisioning

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"tronco/internal/domain/provisioning/store"
	"tronco/internal/value/phone"
)

// DifferenceKind is a way in which the switch can differ from the wanted state.
type DifferenceKind string

// The kinds.
const (
	Missing       DifferenceKind = "missing"
	OtherLimit    DifferenceKind = "limit"
	OtherRatePlan DifferenceKind = "rate_plan"
	NotBlocked    DifferenceKind = "not_blocked"
	StillBlocked  DifferenceKind = "blocked"
	MissingDID    DifferenceKind = "missing_did"
	ExtraDID      DifferenceKind = "extra_did"
)

// Difference is one thing that the switch has otherwise.
type Difference struct {
	Kind   DifferenceKind `json:"kind" enum:"missing,limit,rate_plan,not_blocked,blocked,missing_did,extra_did"`
	Wanted int32          `json:"wanted,omitzero" doc:"The limit or the rate plan."`
	Found  int32          `json:"found,omitzero"`
	Number phone.DID      `json:"number,omitzero"`
}

// sight is a subscriber as it is wanted, beside what the switch has just said of it.
type sight struct {
	account Account
	wanted  State
	// target is the wanted state in the switch's terms.
	target Subscriber
	found  *Subscriber
	dids   []DID
}

func look(ctx context.Context, sw Switch, c connection, row store.ProvisioningSubscriber) (s sight, err error) {
	s.account = accountOf(row.Accountcode)
	if err := json.Unmarshal(row.Wanted, &s.wanted); err != nil {
		return s, err
	}
	s.target = Subscriber{CallLimit: s.wanted.CallLimit, RatePlan: c.RatePlan, Barred: s.wanted.Blocked && c.BlockedRatePlan == 0, Mark: c.Mark}
	if s.wanted.Blocked {
		s.target.RatePlan = cmp.Or(c.BlockedRatePlan, c.RatePlan)
	}
	if s.found, err = sw.Subscriber(ctx, s.account); err == nil && s.found != nil {
		s.dids, err = sw.DIDs(ctx, s.account)
	}
	return s, err
}

func (s sight) has(number phone.DID) bool {
	return slices.ContainsFunc(s.dids, func(did DID) bool { return did.Number == number })
}

func (s sight) otherLimit() bool {
	return s.target.CallLimit != 0 && s.found.CallLimit != s.target.CallLimit
}

func (s sight) differences() []Difference {
	all := []Difference{}
	note := func(differs bool, d Difference) {
		if differs {
			all = append(all, d)
		}
	}
	if s.found == nil {
		note(s.wanted.Phase == InService, Difference{Kind: Missing})
		return all
	}
	note(s.otherLimit(), Difference{Kind: OtherLimit, Wanted: s.target.CallLimit, Found: s.found.CallLimit})
	note(s.found.RatePlan != s.target.RatePlan, Difference{Kind: OtherRatePlan, Wanted: s.target.RatePlan, Found: s.found.RatePlan})
	note(s.target.Barred && !s.found.Barred, Difference{Kind: NotBlocked})
	note(s.found.Barred && !s.target.Barred, Difference{Kind: StillBlocked})
	for _, number := range s.wanted.DIDs {
		note(!s.has(number), Difference{Kind: MissingDID, Number: number})
	}
	for _, did := range s.dids {
		note(!slices.Contains(s.wanted.DIDs, did.Number), Difference{Kind: ExtraDID, Number: did.Number})
	}
	return all
}
