package control

import (
	"tronco/internal/domain/rating"
	"tronco/internal/tariff"
	"tronco/internal/value/money"
)

// Count adds what a call holds or, with a sign of -1, gives it back.
func (s *Standing) Count(r *rating.Reservation, sign int32) {
	if r.TakesChannel {
		s.calls += sign
	}
	s.held.Add(r.To, int64(sign*r.Included))
	for _, p := range s.purses {
		p.reserved += money.Micros(sign) * r.Sell
	}
	if s.resellerCap != nil {
		s.resellerCap.reserved += money.Micros(sign) * r.Cost
	}
}

// A subscription with no channels on record is not limited by them, and each of its calls leaves half to the next.
const unknownChannels = 2

// Grant returns what a call may have, given the time already spoken on it, or else why it may not go on.
// The call's own reservation must not be counted.
func (s *Standing) Grant(route rating.Route, spoken int32) (tariff.Hold, Reason) {
	room := tariff.Room{Used: s.used, Held: s.held, Money: tariff.Unlimited, Channels: unknownChannels}
	if s.Channels != nil {
		room.Channels = *s.Channels - s.calls
	}
	switch {
	case s.manual:
		return tariff.Hold{}, Manual
	case room.Channels <= 0 && !route.Unbilled:
		return tariff.Hold{}, NoFreeChannel
	case route.Unbilled || !route.To.Priced():
		return tariff.Hold{Granted: min(spoken+tariff.MaxGrant, tariff.MaxTalk)}, ""
	case s.overdue:
		return tariff.Hold{}, Overdue
	}
	if p := s.resellerCap; p != nil {
		if room.Cap = new(p.left - p.reserved); p.left <= 0 || *room.Cap < s.Term.PriceWithIncluded(route.To, s.Cadence.Minimum, 0).Cost {
			return tariff.Hold{}, ResellerCap
		}
	}
	shortage := FranchiseUsedUp
	for _, p := range s.purses {
		// Included minutes work with an empty wallet, but not past a limit.
		if p.reason != EmptyWallet && s.isSpent(p) {
			return tariff.Hold{}, p.reason
		}
		if free := p.left - p.reserved; free < room.Money && s.Term.Plan.Overage != tariff.BlockOverage {
			room.Money, shortage = free, p.reason
		}
	}
	if hold := s.Term.Grant(route.To, s.Cadence, room, spoken); hold.Granted > 0 {
		return hold, ""
	}
	return tariff.Hold{}, shortage
}

func (s *Standing) isSpent(p *purse) bool { return s.Term.Exhausted(s.Cadence, p.left) }

// blocks returns the reasons that the subscription's own books give.
func (s *Standing) blocks() (reasons []Reason) {
	if s.Term == nil {
		return nil
	}
	for _, p := range s.purses {
		if s.isSpent(p) {
			reasons = append(reasons, p.reason)
		}
	}
	if s.Term.Plan.Overage == tariff.BlockOverage && s.Term.Spent(s.used) {
		reasons = append(reasons, FranchiseUsedUp)
	}
	return reasons
}
