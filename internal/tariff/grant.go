package tariff

import "tronco/internal/value/money"

const (
	// MaxGrant is the most talk time granted at once. A call whose end is lost holds its channel this long.
	MaxGrant = 2 * 60 * 60
	// MaxTalk is the longest that a call can be.
	MaxTalk = 7 * 24 * 60 * 60
	// Unlimited is the money of a subscription with no wallet and no limit.
	Unlimited = money.Micros(money.MaxCents) * money.Scale
)

// Room is what a subscription has for a call, beside its other calls in progress.
type Room struct {
	// Used is the billed time of the term's stored calls, and Held the franchise that the other calls hold.
	Used, Held Seconds
	// Money is what may still be spent, after what the other calls hold.
	Money money.Micros
	// Cap is what the reseller's cap leaves for the call's cost, or nil.
	Cap *money.Micros
	// Channels counts the free ones, with this call's own.
	Channels int32
}

// Hold is the talk time granted to a call, and what is set aside to pay for all of it.
type Hold struct {
	Granted  int32
	Included int32
	Sell     money.Micros
	Cost     money.Micros
}

// Over returns what a call must still hold between its end and its rating.
func (h Hold) Over(cadence Cadence, talk int32) Hold {
	whole := int64(cadence.Billed(h.Granted))
	billed, included := min(whole, int64(cadence.Billed(talk))), int64(h.Included)
	part := func(amount money.Micros, used, of int64) money.Micros {
		return money.Micros(money.MulDiv(int64(amount), max(0, used), max(1, of)))
	}
	return Hold{Included: int32(min(included, billed)), Sell: part(h.Sell, billed-included, whole-included), Cost: part(h.Cost, billed, whole)}
}

// Grant returns a call's hold: the time already spoken, and its channel's share of what is left. A share too
// small for the shortest call is raised to that. The hold is zero if the room cannot pay for the shortest call.
func (t *Term) Grant(to Destination, cadence Cadence, room Room, spoken int32) Hold {
	franchise, rate := t.franchiseLeft(to, room.Used.Plus(room.Held)), t.Plan.Sell.perMinute(to)
	if t.Plan.Franchise.Pooled > 0 && room.Held.total() > 0 {
		// If this call ends first it takes the others' minutes, and they pay for its seconds at their own rate.
		rate = t.dearestRate()
	}
	most, step := int64(MaxTalk), int64(cadence.Increment)
	bought := func(free int64, amount money.Micros, rate money.Rate) int64 {
		if seconds := (free + int64(min(max(0, amount), Unlimited))*60/int64(rate)) / step * step; seconds >= int64(cadence.Minimum) {
			return seconds
		}
		return 0
	}
	switch {
	case t.Plan.Overage == BlockOverage:
		most, rate = franchise, 0
	case rate > 0:
		most = bought(franchise, room.Money-t.displaced(room), rate)
	default:
		most *= int64(room.Channels)
	}
	costRate := t.Cost.perMinute(to)
	if room.Cap != nil && costRate > 0 {
		most = min(most, bought(0, *room.Cap, costRate))
	}
	share := min(MaxGrant, max(0, most-int64(spoken))/int64(room.Channels)) / step * step
	granted := int32(min(most, MaxTalk, int64(spoken)+max(share, int64(cadence.Minimum))))
	billed := cadence.Billed(granted)
	included := int32(min(int64(billed), franchise))
	return Hold{Granted: granted, Included: included, Sell: rate.ForSeconds(billed - included), Cost: costRate.ForSeconds(billed)}
}

// displaced prices the franchise that calls in progress hold, but that calls which ended before them have used.
func (t *Term) displaced(room Room) money.Micros {
	beyond := func(to Destination, held int64) int32 { return int32(max(0, held-t.franchiseLeft(to, room.Used))) }
	if t.Plan.Franchise.Pooled > 0 {
		return t.dearestRate().ForSeconds(beyond(Landline, room.Held.total()))
	}
	return t.Plan.Sell.Landline.ForSeconds(beyond(Landline, room.Held.Landline)) + t.Plan.Sell.Mobile.ForSeconds(beyond(Mobile, room.Held.Mobile))
}

func (t *Term) dearestRate() money.Rate { return max(t.Plan.Sell.Landline, t.Plan.Sell.Mobile) }

// Exhausted reports whether an amount is too little for any call that is charged. Calls are cut before they
// overspend, so a wallet or a limit ends here, a few cents short of zero.
func (t *Term) Exhausted(cadence Cadence, amount money.Micros) bool {
	cheapest := min(t.Plan.Sell.Landline, t.Plan.Sell.Mobile)
	return amount <= 0 || t.Plan.Overage != BlockOverage && amount < cheapest.ForSeconds(cadence.Minimum)
}
