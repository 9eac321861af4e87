package tariff

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

var thirtySix = Cadence{30, 6}

func wholeMonth(plan Plan) *Term {
	month := calendar.Date(2026, 9, 1).Month()
	return &Term{Period: month.Period(), Month: month, Plan: plan, monthDays: 30}
}

func TestGrants(t *testing.T) {
	sell := Prices{Landline: money.Cents(12).Rate(), Mobile: money.Cents(24).Rate()}
	metered, pooled := Plan{Sell: sell}, Plan{Sell: sell, Franchise: Franchise{Pooled: 10}}
	capped := Plan{Sell: sell, Franchise: Franchise{Pooled: 10}, Overage: BlockOverage}
	reais := func(cents money.Cents) money.Micros { return cents.Micros() }
	for name, c := range map[string]struct {
		plan   Plan
		room   Room
		spoken int32
		want   Hold
	}{
		"the only channel gets all":        {metered, Room{Money: reais(500), Channels: 1}, 0, Hold{2496, 0, 4_992_000, 0}},
		"four share":                       {metered, Room{Money: reais(500), Channels: 4}, 0, Hold{624, 0, 1_248_000, 0}},
		"a small share is the minimum":     {metered, Room{Money: reais(10), Channels: 60}, 0, Hold{30, 0, 60_000, 0}},
		"less than the minimum is nothing": {metered, Room{Money: reais(6) - 1, Channels: 1}, 0, Hold{}},
		"an extension shares the rest":     {metered, Room{Money: reais(500), Channels: 4}, 624, Hold{1092, 0, 2_184_000, 0}},
		"no limit is two hours":            {metered, Room{Money: Unlimited, Channels: 1000}, 0, Hold{MaxGrant, 0, 14_400_000, 0}},
		"a free rate needs no money":       {Plan{}, Room{Channels: 1000}, 0, Hold{MaxGrant, 0, 0, 0}},
		"franchise with no money":          {pooled, Room{Used: Seconds{Mobile: 480}, Channels: 1}, 0, Hold{120, 120, 0, 0}},
		"franchise and then money":         {pooled, Room{Used: Seconds{Mobile: 480}, Money: reais(12), Channels: 1}, 0, Hold{180, 120, 120_000, 0}},
		"a last sliver would be charged":   {pooled, Room{Used: Seconds{Mobile: 588}, Channels: 1}, 0, Hold{}},
		"but not where overage blocks":     {capped, Room{Used: Seconds{Mobile: 588}, Money: Unlimited, Channels: 1}, 0, Hold{12, 12, 0, 0}},
		"blocked overage ignores money":    {capped, Room{Used: Seconds{Mobile: 600}, Money: Unlimited, Channels: 1}, 0, Hold{}},
	} {
		if got := wholeMonth(c.plan).Grant(Landline, thirtySix, c.room, c.spoken); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

// Calls take the franchise in the order in which they end, which is not that in which they were granted it.
func TestNoOrderOfEndingsOverspends(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate := rapid.Int64Range(1, 50).AsAny().Draw
		minutes := rapid.Int32Range(0, 8)
		plan := Plan{Sell: Prices{Landline: money.Rate(rate(t, "landline").(int64) * 6000), Mobile: money.Rate(rate(t, "mobile").(int64) * 6000)}}
		if plan.Franchise.Pooled = minutes.Draw(t, "pooled"); plan.Franchise.Pooled%2 == 0 {
			plan.Franchise = Franchise{Landline: minutes.Draw(t, "landline minutes"), Mobile: minutes.Draw(t, "mobile minutes")}
		}
		type call struct {
			to Destination
			Hold
		}
		var (
			term, wallet = wholeMonth(plan), money.Cents(rapid.Int64Range(0, 100).Draw(t, "wallet")).Micros()
			used         Seconds
			live         []call
		)
		const channels = 4
		grant := func(to Destination, others []call, spoken int32) Hold {
			room := Room{Used: used, Money: wallet, Channels: int32(channels - len(others))}
			for _, other := range others {
				room.Money -= other.Sell
				room.Held.Add(other.to, int64(other.Included))
			}
			return term.Grant(to, thirtySix, room, spoken)
		}
		end := func(at int, talk int32) {
			billed := thirtySix.Billed(talk)
			if wallet -= term.PriceCall(live[at].to, billed, used).Sell; wallet < 0 {
				t.Fatalf("the wallet is overspent by %d", -wallet)
			}
			used.Add(live[at].to, int64(billed))
			live = slices.Delete(live, at, at+1)
		}
		for range 40 {
			at := rapid.IntRange(0, channels-1).Draw(t, "channel")
			switch {
			case at >= len(live):
				to := rapid.SampledFrom([]Destination{Landline, Mobile}).Draw(t, "to")
				if hold := grant(to, live, 0); hold.Granted > 0 {
					live = append(live, call{to, hold})
				}
			case rapid.Bool().Draw(t, "extend"):
				if hold := grant(live[at].to, slices.Concat(live[:at], live[at+1:]), live[at].Granted); hold.Granted > live[at].Granted {
					live[at].Hold = hold
				}
			default:
				end(at, rapid.SampledFrom([]int32{0, 1, live[at].Granted, live[at].Granted}).Draw(t, "talk"))
			}
		}
		for len(live) > 0 {
			end(0, live[0].Granted)
		}
	})
}
