package reconciliation

import (
	"tronco/internal/value/money"
)

// Reason is why a call differs. A call has the first that fits.
type Reason string

// The reasons.
const (
	MissingHere   Reason = "missing_here"
	MissingThere  Reason = "missing_there"
	Unreadable    Reason = "unreadable"
	Held          Reason = "held"
	OtherDuration Reason = "other_duration"
	OtherDetails  Reason = "other_details"
	OtherBilled   Reason = "other_billed_seconds"
	OtherPrice    Reason = "other_price"
)

// Reasons has the gravest first.
var Reasons = []Reason{MissingHere, MissingThere, Unreadable, Held, OtherDuration, OtherDetails, OtherBilled, OtherPrice}

// Sum is what one side's calls add up to. The switch's billed seconds are its duration_block, and are zero where it gives none, as is its price.
type Sum struct {
	Calls   int64 `json:"calls"`
	Seconds int64 `json:"seconds"`
	Billed  int64 `json:"billed_seconds"`
	Price   Price `json:"price_cents"`
}

// Price is an amount that is stored as the API shows it, and so can be read back.
type Price money.Micros

// MarshalJSON writes cents to four decimals.
func (p Price) MarshalJSON() ([]byte, error) { return money.Micros(p).MarshalJSON() }

// UnmarshalJSON reads them.
func (p *Price) UnmarshalJSON(text []byte) error { return (*money.Rate)(p).UnmarshalText(text) }

func (s *Sum) add(other Sum) {
	s.Calls, s.Seconds, s.Billed, s.Price = s.Calls+other.Calls, s.Seconds+other.Seconds, s.Billed+other.Billed, s.Price+other.Price
}

// Totals sets the switch's billable calls against our rated ones.
type Totals struct {
	Switch    Sum              `json:"switch"`
	Ours      Sum              `json:"ours"`
	Differing int64            `json:"differing_calls"`
	Reasons   map[Reason]int64 `json:"reasons,omitzero" doc:"How many calls differ for each reason."`
}

func (t *Totals) add(other Totals) {
	t.Switch.add(other.Switch)
	t.Ours.add(other.Ours)
	for reason, calls := range other.Reasons {
		t.count(reason, calls)
	}
}

func (t *Totals) count(reason Reason, calls int64) {
	if t.Reasons == nil {
		t.Reasons = map[Reason]int64{}
	}
	t.Reasons[reason] += calls
	t.Differing += calls
}

// PricesLookLikeCents reports whether the switch's prices, which are read as reais, are so far above ours that they may be centavos.
func (t Totals) PricesLookLikeCents() bool {
	return t.Ours.Price > 0 && t.Switch.Calls <= 2*t.Ours.Calls && t.Switch.Price/30 > t.Ours.Price
}
