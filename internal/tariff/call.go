package tariff

import (
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Cadence is how talk time is rounded up.
type Cadence struct {
	Minimum   int32 `json:"minimum_seconds" jsonschema:"The least that an answered call is billed."`
	Increment int32 `json:"increment_seconds" jsonschema:"The step to which longer calls are rounded up."`
}

// CadenceOn returns the cadence of a day, which is 30/6 unless the timeline has another.
func CadenceOn(cadences calendar.Timeline[Cadence], day calendar.Day) Cadence {
	if cadence, found := cadences.On(day); found {
		return cadence
	}
	return Cadence{Minimum: 30, Increment: 6}
}

// Billed returns the seconds billed for a talk time.
func (c Cadence) Billed(talk int32) int32 {
	if talk <= 0 {
		return 0
	}
	return (max(talk, c.Minimum) + c.Increment - 1) / c.Increment * c.Increment
}

// Seconds is billed time by destination.
type Seconds struct {
	Landline int64
	Mobile   int64
}

// Add counts seconds to a destination. Those with no price count for nothing.
func (s *Seconds) Add(to Destination, seconds int64) {
	switch to {
	case Landline:
		s.Landline += seconds
	case Mobile:
		s.Mobile += seconds
	default:
	}
}

// Plus returns the sum of both.
func (s Seconds) Plus(other Seconds) Seconds {
	return Seconds{s.Landline + other.Landline, s.Mobile + other.Mobile}
}

func (s Seconds) total() int64 { return s.Landline + s.Mobile }

// CallPrice is what one call is shown and debited at. Lines never add these up.
type CallPrice struct {
	// Included is the part of the billed seconds that the franchise covered.
	Included int32
	Sell     money.Micros
	Cost     money.Micros
}

// PriceCall prices the next call of a term whose earlier calls were billed used.
func (t *Term) PriceCall(to Destination, billed int32, used Seconds) CallPrice {
	if !to.Priced() {
		return CallPrice{}
	}
	return t.PriceWithIncluded(to, billed, int32(min(int64(billed), t.franchiseLeft(to, used))))
}

// PriceWithIncluded prices a call whose part of the franchise is known.
func (t *Term) PriceWithIncluded(to Destination, billed, included int32) CallPrice {
	if !to.Priced() {
		return CallPrice{}
	}
	price := CallPrice{Included: included, Cost: t.Cost.perMinute(to).ForSeconds(billed)}
	if t.Plan.Overage != BlockOverage {
		price.Sell = t.Plan.Sell.perMinute(to).ForSeconds(billed - included)
	}
	return price
}

// Included returns how many of the used seconds the franchise covers, in whatever order they came.
func (t *Term) Included(used Seconds) int64 {
	landline := min(used.Landline, t.franchiseLeft(Landline, Seconds{}))
	return landline + min(used.Mobile, t.franchiseLeft(Mobile, Seconds{Landline: used.Landline}))
}

// Debit returns how much of a call's sell amount a wallet pays, and how much goes unrecovered.
func Debit(balance, sell money.Micros) (paid, unrecovered money.Micros) {
	paid = min(balance, sell)
	return paid, sell - paid
}
