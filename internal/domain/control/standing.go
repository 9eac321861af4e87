// Package control decides whether a subscription may call: its wallet, limit and franchise, its reseller's cap, and its blocks.
package control

import (
	"context"
	"maps"
	"slices"
	"time"

	"tronco/internal/domain/control/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Reason is why a call is refused.
type Reason string

// The reasons for a block. The first four come and go with the books, and the last two are set by a person.
const (
	EmptyWallet     Reason = "empty_wallet"
	CreditLimit     Reason = "credit_limit"
	ResellerCap     Reason = "reseller_cap"
	FranchiseUsedUp Reason = "franchise_used_up"
	Overdue         Reason = "overdue"
	Manual          Reason = "manual"
)

// NoFreeChannel refuses a call without being a block.
const NoFreeChannel Reason = "no_free_channel"

// purse is money that calls draw on: a wallet, or what a limit leaves.
type purse struct {
	reason Reason
	// left is before what calls in progress have reserved.
	left, reserved money.Micros
	// A limit has these too.
	limit   money.Cents
	owed    money.Micros
	alertAt money.Micros
}

func limitPurse(reason Reason, limit rating.Limit, owed, reserved int64) *purse {
	return &purse{
		reason: reason, limit: limit.Cents, owed: money.Micros(owed), reserved: money.Micros(reserved),
		left: limit.Share(limit.BlockPercent) - money.Micros(owed), alertAt: limit.Share(limit.AlertPercent),
	}
}

// account is what all of a subscription's calls in progress share.
type account struct {
	calls           int32
	held            tariff.Seconds
	purses          []*purse
	manual, overdue bool
}

// Standing is where a subscription stands in one term. It counts each call that is granted through it.
type Standing struct {
	rating.Footing
	*account
	used tariff.Seconds
}

// Standings holds those of some subscriptions, and the caps of their resellers.
type Standings struct {
	byDay map[day]*Standing
	caps  map[int32]*purse
}

type day struct {
	customers.Ref
	calendar.Day
}

// Of returns the standing for a footing that was loaded.
func (s Standings) Of(f rating.Footing) *Standing { return s.byDay[day{f.Ref, f.Day}] }

// LoadStandings reads where subscriptions stand now.
func LoadStandings(ctx context.Context, tx *database.DB, terms *rating.Terms, now time.Time, footings []rating.Footing) (Standings, error) {
	all := Standings{byDay: make(map[day]*Standing, len(footings))}
	var (
		list      []*Standing
		params    = store.StandingsParams{Now: now}
		resellers = map[int32]bool{}
	)
	for _, f := range footings {
		if all.Of(f) != nil {
			continue
		}
		s := &Standing{Footing: f}
		all.byDay[day{f.Ref, f.Day}], list = s, append(list, s)
		franchise := f.FranchiseDays()
		if !f.Prepaid {
			resellers[f.ResellerID] = true
		}
		params.Resellers, params.Subscriptions = append(params.Resellers, f.ResellerID), append(params.Subscriptions, f.SubscriptionID)
		params.Prepaid, params.Limited = append(params.Prepaid, f.Prepaid), append(params.Limited, f.Limit != nil)
		params.FranchiseFrom, params.FranchiseUntil = append(params.FranchiseFrom, franchise.From), append(params.FranchiseUntil, franchise.Until)
	}
	rows, err := store.New(tx).Standings(ctx, params)
	if err != nil {
		return all, err
	}
	if all.caps, err = loadCaps(ctx, tx, terms, now, slices.Collect(maps.Keys(resellers))); err != nil {
		return all, err
	}
	accounts := make(map[customers.Ref]*account, len(list))
	for i, s := range list {
		if accounts[s.Ref] == nil {
			accounts[s.Ref] = newAccount(s.Footing, rows[i], all.caps[s.ResellerID])
		}
		s.account, s.used = accounts[s.Ref], s.NoteUsage(tariff.Seconds{Landline: rows[i].UsedLandline, Mobile: rows[i].UsedMobile})
	}
	return all, nil
}

func newAccount(f rating.Footing, row store.StandingsRow, resellerCap *purse) *account {
	a := &account{calls: row.Calls, held: tariff.Seconds{Landline: row.HeldLandline, Mobile: row.HeldMobile}, manual: row.Manual, overdue: row.Overdue}
	if f.Prepaid {
		a.purses = append(a.purses, &purse{reason: EmptyWallet, left: money.Micros(row.Balance), reserved: money.Micros(row.Reserved)})
	}
	if f.Limit != nil {
		a.purses = append(a.purses, limitPurse(CreditLimit, *f.Limit, row.Owed, row.Reserved))
	}
	if !f.Prepaid && resellerCap != nil {
		a.purses = append(a.purses, resellerCap)
	}
	return a
}

func loadCaps(ctx context.Context, tx *database.DB, terms *rating.Terms, now time.Time, resellers []int32) (map[int32]*purse, error) {
	if resellers = slices.DeleteFunc(resellers, func(id int32) bool { return terms.Cap(id) == nil }); len(resellers) == 0 {
		return nil, nil
	}
	rows, err := store.New(tx).Caps(ctx, now, resellers)
	caps := map[int32]*purse{}
	for _, row := range rows {
		caps[row.ResellerID] = limitPurse(ResellerCap, *terms.Cap(row.ResellerID), row.Owed, row.Reserved)
	}
	return caps, err
}

// Count adds what a call holds or, with a sign of -1, gives it back.
func (s *Standing) Count(r *rating.Reservation, sign int32) {
	if r.TakesChannel {
		s.calls += sign
	}
	s.held.Add(r.To, int64(sign*r.Included))
	for _, p := range s.purses {
		p.reserved += money.Micros(sign) * r.Sell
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

func (s *Standing) isSpent(p *purse) bool {
	if p.reason == ResellerCap {
		return p.left <= 0
	}
	return s.Term.Exhausted(s.Cadence, p.left)
}

// blocks returns the reasons that the subscription's own books give.
func (s *Standing) blocks() (reasons []Reason) {
	if s.Term == nil {
		return nil
	}
	for _, p := range s.purses {
		if p.reason != ResellerCap && s.isSpent(p) {
			reasons = append(reasons, p.reason)
		}
	}
	if s.Term.Plan.Overage == tariff.BlockOverage && s.Term.Spent(s.used) {
		reasons = append(reasons, FranchiseUsedUp)
	}
	return reasons
}
