package tariff

import (
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Mode says who invoices a reseller's customers.
type Mode string

// The billing modes.
const (
	CarrierInvoices  Mode = "vc1_invoices"
	ResellerInvoices Mode = "reseller_invoices"
)

// Contract is what a reseller agreed with the carrier.
type Contract struct {
	Cost       Prices
	Commitment money.Cents
	Mode       Mode
}

// Reseller is a reseller's terms over time.
type Reseller struct {
	ID int32
	// BillingStarts is zero where billing starts with the first contract.
	BillingStarts calendar.Day
	// Contracts are in order. All but the first start on the first of a month.
	Contracts calendar.Timeline[Contract]
}

// Billed returns the days for which the reseller is billed, which are none until it has a contract.
func (r *Reseller) Billed() calendar.Period {
	if len(r.Contracts) == 0 {
		return calendar.Period{From: 1, Until: 1}
	}
	return calendar.Period{
		From:  max(r.BillingStarts, r.Contracts[0].From),
		Until: r.Contracts[len(r.Contracts)-1].Until,
	}
}

// ContractIn returns the contract of a month, if any of its days is billed.
func (r *Reseller) ContractIn(month calendar.Month) (Contract, bool) {
	days := r.Billed().Intersect(month.Period())
	if days.Empty() {
		return Contract{}, false
	}
	return r.Contracts.On(days.From)
}

// ModeOn returns the mode on a day. Before the first contract it is that contract's.
func (r *Reseller) ModeOn(day calendar.Day) Mode {
	mode := CarrierInvoices
	for i, contract := range r.Contracts {
		if i == 0 || contract.From <= day {
			mode = contract.Value.Mode
		}
	}
	return mode
}

// Minimum returns the reseller's commitment for its billed share of a month.
func (r *Reseller) Minimum(month calendar.Month) money.Cents {
	contract, _ := r.ContractIn(month)
	return contract.Commitment.Times(r.Billed().Intersect(month.Period()).Days(), month.Period().Days())
}

// PlanKind is how a plan charges.
type PlanKind string

// The kinds of plan.
const (
	Package    PlanKind = "package"
	Commitment PlanKind = "commitment"
)

// Overage says what happens to seconds beyond a package's franchise.
type Overage string

// The overage rules.
const (
	ChargeOverage Overage = "charge"
	BlockOverage  Overage = "block"
)

// Franchise is a package's included minutes for a whole month: per destination, or pooled.
type Franchise struct {
	Landline int32 `json:"landline,omitzero"`
	Mobile   int32 `json:"mobile,omitzero"`
	Pooled   int32 `json:"pooled,omitzero" jsonschema:"Minutes shared by landline and mobile calls."`
}

// Plan is a frozen plan version.
type Plan struct {
	VersionID  int32
	Price      money.Cents
	Commitment money.Cents
	DIDs       int32
	Channels   int32
	Franchise  Franchise
	Overage    Overage
	Sell       Prices
}

// Subscription is a subscription's terms over time.
type Subscription struct {
	ID       int32
	Reseller *Reseller
	calendar.Period
	OwnUse  bool
	Prepaid bool
	// Plans are in order.
	Plans calendar.Timeline[*Plan]
	// DIDs and Channels are quantities held. Rows that overlap add up.
	DIDs      calendar.Timeline[int32]
	Channels  calendar.Timeline[int32]
	Charges   []Charge
	Discounts []Discount
}

// Term is the run of days, within one month, that a subscription spends on one plan version.
type Term struct {
	calendar.Period
	Month     calendar.Month
	Plan      Plan
	Cost      Prices
	monthDays int64
}

// Terms returns the subscription's terms in a month, in order.
func (s *Subscription) Terms(month calendar.Month) []Term {
	contract, billed := s.Reseller.ContractIn(month)
	days := month.Period().Intersect(s.Period).Intersect(s.Reseller.Billed())
	if !billed || days.Empty() {
		return nil
	}
	whole := Term{Period: days, Month: month, Cost: contract.Cost, monthDays: month.Period().Days()}
	if s.OwnUse {
		whole.Plan = Plan{Overage: ChargeOverage, Sell: contract.Cost}
		return []Term{whole}
	}
	var terms []Term
	for _, row := range s.Plans {
		term := whole
		term.Period, term.Plan = days.Intersect(row.Period), *row.Value
		switch last := len(terms) - 1; {
		case term.Empty():
		case last >= 0 && terms[last].Plan == term.Plan && terms[last].Until == term.From:
			terms[last].Until = term.Until
		default:
			terms = append(terms, term)
		}
	}
	return terms
}

// Rationed returns the term by which a trial's calls are granted: so many minutes for all of its days, and then no more. It bills nothing.
func (t Term) Rationed(days calendar.Period, minutes int32) Term {
	t.Period, t.monthDays = days, days.Days()
	t.Plan.Franchise, t.Plan.Overage = Franchise{Pooled: minutes}, BlockOverage
	return t
}

// HasFranchise reports whether the term includes any minutes.
func (t *Term) HasFranchise() bool { return t.Plan.Franchise != Franchise{} }

// Left returns what each destination has left of the franchise after used. A pool shows under both.
func (t *Term) Left(used Seconds) Seconds {
	return Seconds{t.franchiseLeft(Landline, used), t.franchiseLeft(Mobile, used)}
}

// Spent reports whether nothing is left of the franchise after used.
func (t *Term) Spent(used Seconds) bool { return t.Left(used) == Seconds{} }

// franchiseLeft returns the included seconds that remain for a destination after used.
func (t *Term) franchiseLeft(to Destination, used Seconds) int64 {
	minutes, spent := t.Plan.Franchise.Landline, used.Landline
	switch {
	case t.Plan.Franchise.Pooled > 0:
		minutes, spent = t.Plan.Franchise.Pooled, used.total()
	case to == Mobile:
		minutes, spent = t.Plan.Franchise.Mobile, used.Mobile
	}
	share := (int64(minutes)*t.Days() + t.monthDays - 1) / t.monthDays
	return max(0, share*60-spent)
}
