// Package control decides whether a subscription may call: its wallet, limit and franchise, its reseller's cap, and its blocks.
package control

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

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
	calls  int32
	held   tariff.Seconds
	purses []*purse
	// resellerCap is in cost, and nil where there is none.
	resellerCap     *purse
	manual, overdue bool
}

// Standing is where a subscription stands in one term. It counts each call that is granted through it.
type Standing struct {
	rating.Footing
	*account
	used tariff.Seconds
}

// Standings holds those of some subscriptions.
type Standings map[day]*Standing

type day struct {
	customers.Ref
	calendar.Day
}

// Of returns the standing for a footing that was read.
func (s Standings) Of(f rating.Footing) *Standing { return s[day{f.Ref, f.Day}] }

// ReadStandings queues the reading of where subscriptions stand now. The result has it once the batch has been sent.
func ReadStandings(batch *pgx.Batch, terms *rating.Terms, now time.Time, footings []rating.Footing) Standings {
	var (
		all       = make(Standings, len(footings))
		list      []*Standing
		p         store.StandingsParams
		resellers []int32
	)
	for _, f := range footings {
		if all.Of(f) != nil {
			continue
		}
		s := &Standing{Footing: f}
		all[day{f.Ref, f.Day}], list = s, append(list, s)
		resellers = append(resellers, f.ResellerID)
		// With no wallet or limit, a call gets the same time whatever is left of the franchise.
		var franchise calendar.Period
		if f.CanRunOut() {
			franchise = f.FranchiseDays()
		}
		p.Resellers, p.Subscriptions = append(p.Resellers, f.ResellerID), append(p.Subscriptions, f.SubscriptionID)
		p.Prepaid, p.Limited = append(p.Prepaid, f.Prepaid), append(p.Limited, f.Limit != nil)
		p.FranchiseFrom, p.FranchiseUntil = append(p.FranchiseFrom, franchise.From), append(p.FranchiseUntil, franchise.Until)
	}
	caps := readCaps(batch, terms, now, resellers)
	query := batch.Queue(store.Standings, p.Resellers, p.Subscriptions, p.Prepaid, p.Limited, p.FranchiseFrom, p.FranchiseUntil, now)
	database.Collect(query, func(rows []store.StandingsRow) {
		accounts := make(map[customers.Ref]*account, len(list))
		for i, s := range list {
			if accounts[s.Ref] == nil {
				accounts[s.Ref] = newAccount(s.Footing, rows[i], caps[s.ResellerID])
			}
			s.account, s.used = accounts[s.Ref], s.NoteUsage(tariff.Seconds{Landline: rows[i].UsedLandline, Mobile: rows[i].UsedMobile})
		}
	})
	return all
}

func newAccount(f rating.Footing, row store.StandingsRow, resellerCap *purse) *account {
	a := &account{
		calls: row.Calls, held: tariff.Seconds{Landline: row.HeldLandline, Mobile: row.HeldMobile}, manual: row.Manual, overdue: row.Overdue, resellerCap: resellerCap,
	}
	if f.Prepaid {
		a.purses = append(a.purses, &purse{reason: EmptyWallet, left: money.Micros(row.Balance), reserved: money.Micros(row.Reserved)})
	}
	if f.Limit != nil {
		a.purses = append(a.purses, limitPurse(CreditLimit, *f.Limit, row.Owed, row.Reserved))
	}
	return a
}

// readCaps is ReadStandings for those of some resellers that have a cap.
func readCaps(batch *pgx.Batch, terms *rating.Terms, now time.Time, resellers []int32) map[int32]*purse {
	capped := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(resellers))), func(id int32) bool { return terms.Cap(id) == nil })
	if len(capped) == 0 {
		return nil
	}
	caps := map[int32]*purse{}
	database.Collect(batch.Queue(store.Caps, now, capped), func(rows []store.CapsRow) {
		for _, row := range rows {
			caps[row.ResellerID] = limitPurse(ResellerCap, *terms.Cap(row.ResellerID), row.Owed, row.Reserved)
		}
	})
	return caps
}
