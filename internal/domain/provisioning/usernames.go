package provisioning

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/provisioning/store"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/telco"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Each range is the 9,999 usernames after one of these.
var ranges = []int32{7500000, 8500000, 9500000}

const rangeSize = 9999

func inRanges(username string) bool {
	return slices.ContainsFunc(ranges, func(base int32) bool {
		number, _ := strconv.Atoi(username)
		return strconv.Itoa(number) == username && int(base) < number && number <= int(base)+rangeSize
	})
}

// nextUsername leaves the gaps for last, since a subscriber that tronco was never told of is likeliest to be in one.
func nextUsername(used []int32) (int32, bool) {
	slices.Sort(used)
	for _, base := range ranges {
		next := base + 1
		if after, _ := slices.BinarySearch(used, base+rangeSize+1); after > 0 {
			next = max(next, used[after-1]+1)
		}
		if next <= base+rangeSize {
			return next, true
		}
	}
	for _, base := range ranges {
		for name := base + 1; name <= base+rangeSize; name++ {
			if _, taken := slices.BinarySearch(used, name); !taken {
				return name, true
			}
		}
	}
	return 0, false
}

// NewAccountCode returns a username that was never used on any domain, at the reseller's SIP domain.
// It takes the books, as storing the account will, so callers take turns until their transactions end.
func NewAccountCode(ctx context.Context, tx *database.DB, resellerID int32) (code string, err error) {
	err = tx.AsCarrier(ctx, func(tx *database.DB) error {
		code, err = issueCode(ctx, tx, resellerID)
		return err
	})
	return code, err
}

func issueCode(ctx context.Context, tx *database.DB, resellerID int32) (string, error) {
	if err := tx.LockBooks(ctx); err != nil {
		return "", err
	}
	q := store.New(tx)
	domains, err := q.DomainOf(ctx, resellerID)
	if len(domains) == 0 {
		return "", cmp.Or(err, fault.NotFound.New("there is no reseller %q", fmt.Sprint(resellerID)))
	}
	used, err := q.UsedUsernames(ctx)
	username, free := nextUsername(used)
	if err != nil || !free {
		return "", cmp.Or(err, fault.Conflict.New("every username of the 750, 850 and 950 ranges has been used"))
	}
	code := Account{fmt.Sprint(username), domains[0]}.String()
	return code, q.NoteUsed(ctx, resellerID, code, true)
}

// AddAccount gives a subscription a SIP account with the next username, from a day or else as soon as it can have one.
func AddAccount(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, name customers.Name, from calendar.Day) (code string, err error) {
	var faults fault.List
	faults.Require(name.Subscription != "", "subscription")
	faults.Check(from == 0 || from >= calendar.DayOf(now), "from", "must not be in the past, since the account is new")
	err = actor.Do(ctx, db, identity.ManageCustomers, faults, func(tx *database.DB) error {
		ref, _, err := customers.Find(ctx, tx, name)
		if err != nil {
			return err
		}
		if code, err = NewAccountCode(ctx, tx, ref.ResellerID); err != nil {
			return err
		}
		lasts, err := store.New(tx).SubscriptionPeriod(ctx, ref.ResellerID, ref.SubscriptionID)
		period := calendar.Period{From: cmp.Or(from, max(calendar.DayOf(now), lasts.ValidFrom)), Until: lasts.ValidUntil}
		if err != nil || period.From < lasts.ValidFrom || period.Empty() {
			return cmp.Or(err, fault.New("from", "the subscription is not in force on %s", period.From))
		}
		row := dated.Row[telco.Account]{Period: period, Value: telco.Account{Ref: ref, Code: code}}
		if err := telco.SaveAccounts(ctx, tx, actor, dated.Edit[telco.Account]{Add: []dated.Row[telco.Account]{row}}); err != nil {
			return err
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			_, err := rating.Reprice(ctx, tx)
			return err
		})
	})
	return code, err
}
