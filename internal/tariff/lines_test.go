package tariff

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/phone"
)

var (
	september = calendar.Date(2026, 9, 1).Month()
	cost      = Prices{DID: 300, Channel: 600, Landline: 6 * money.Scale, Mobile: 12 * money.Scale}
	sell      = cost.MarkedUp(money.HundredPercent, Override{})
)

func day(n int) calendar.Day { return september.First() + calendar.Day(n-1) }

func newReseller(commitment money.Cents, mode Mode) *Reseller {
	r := &Reseller{}
	r.Contracts.Add(day(1), 0, Contract{Cost: cost, Commitment: commitment, Mode: mode})
	return r
}

func subscribed(plan Plan) *Subscription {
	plan.Sell = sell
	s := &Subscription{Reseller: newReseller(0, CarrierInvoices), Period: calendar.Period{From: day(1)}}
	s.Plans.Add(day(1), 0, &plan)
	return s
}

func summary(lines []Line) string {
	var parts []string
	for _, line := range lines {
		parts = append(parts, fmt.Sprintf("%s %d/%d", line.Kind, line.Sell, line.Cost))
	}
	return strings.Join(parts, ", ")
}

func TestBilledSeconds(t *testing.T) {
	for talk, want := range map[int32]int32{-1: 0, 0: 0, 1: 30, 30: 30, 31: 36, 32: 36, 36: 36, 57: 60, 75: 78, 3601: 3606} {
		if got := CadenceOn(nil, day(1)).Billed(talk); got != want {
			t.Errorf("%d s are billed as %d, want %d", talk, got, want)
		}
	}
}

func TestMarkupRoundsHalfUpAndOverridesReplace(t *testing.T) {
	carrier := Prices{DID: 490, Channel: 990, Landline: 41235, Mobile: 119876}
	got := carrier.MarkedUp(625_000, Override{Mobile: new(money.Rate(109_000))})
	if want := (Prices{DID: 796, Channel: 1609, Landline: 67007, Mobile: 109_000}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if below := got.Below(carrier); len(below) != 1 || below[0] != MobileLine {
		t.Errorf("below cost: %v", below)
	}
}

func TestLines(t *testing.T) {
	oneDay := func(landline, mobile int64) *Usage { return &Usage{Days: [31]Seconds{19: {landline, mobile}}} }
	for name, c := range map[string]struct {
		plan   Plan
		change func(*Subscription)
		usage  *Usage
		want   string
	}{
		"a monthly DID fee is charged once, not daily": {
			change: func(s *Subscription) { s.DIDs.Add(day(1), 0, 1) }, want: "did 600/300",
		},
		"a DID from mid-month is pro rata": {
			change: func(s *Subscription) { s.DIDs.Add(day(21), 0, 1) }, want: "did 200/100",
		},
		"included quantities cost but do not sell, day by day": {
			plan: Plan{Price: 1000, Channels: 2},
			change: func(s *Subscription) {
				s.Channels.Add(day(1), day(16), 1)
				s.Channels.Add(day(16), 0, 3)
			},
			want: "package 1000/0, channel 600/1200",
		},
		"a commitment tops up the other lines": {
			plan: Plan{Commitment: 3000}, usage: oneDay(600, 0), want: "landline 120/60, commitment_top_up 2880/0",
		},
		"a short term has its share of the franchise, rounded up to a minute": {
			plan: Plan{Price: 1000, Franchise: Franchise{Landline: 10}}, usage: oneDay(600, 60),
			change: func(s *Subscription) { s.From = day(20) }, want: "package 367/0, landline 72/60, mobile 24/12",
		},
		"blocked overage costs and is not charged": {
			plan: Plan{Franchise: Franchise{Pooled: 1}, Overage: BlockOverage}, usage: oneDay(600, 600), want: "landline 0/60, mobile 0/120",
		},
		"the call that crosses a pooled franchise is split": {
			plan: Plan{Franchise: Franchise{Pooled: 2}},
			usage: &Usage{Days: [31]Seconds{0: {Landline: 120, Mobile: 90}}, InOrder: map[calendar.Day][]BilledCall{
				day(1): {{Landline, 60}, {Free, 600}, {Mobile, 90}, {Landline, 60}},
			}},
			want: "landline 12/12, mobile 12/18",
		},
		"a plan change starts a term with its own commitment": {
			plan: Plan{VersionID: 1, Commitment: 3000}, usage: oneDay(60_000, 0),
			change: func(s *Subscription) {
				s.Plans[0].Until = day(11)
				s.Plans.Add(day(11), 0, &Plan{VersionID: 2, Commitment: 3000, Sell: sell})
			},
			want: "commitment_top_up 1000/0, landline 12000/6000",
		},
		"two rows on one version are one term": {
			plan: Plan{Price: 1001},
			change: func(s *Subscription) {
				s.Plans[0].Until = day(16)
				s.Plans.Add(day(16), 0, s.Plans[0].Value)
			},
			want: "package 1001/0",
		},
		"own use sells at cost": {
			usage: oneDay(600, 0), change: func(s *Subscription) { s.OwnUse, s.Plans = true, nil }, want: "landline 60/60",
		},
		"nothing is billed before billing starts": {
			plan: Plan{Price: 3000}, change: func(s *Subscription) { s.Reseller.BillingStarts = day(21) }, want: "package 1000/0",
		},
		"charges and discounts stand outside the commitment": {
			plan: Plan{Commitment: 3000},
			change: func(s *Subscription) {
				s.Charges = []Charge{{Day: day(3), Amount: 5000}, {Day: day(30) + 1, Amount: 1}}
				s.Discounts = []Discount{{Period: calendar.Period{From: day(1) - 9}, Monthly: 500}}
			},
			want: "commitment_top_up 3000/0, discount -500/0, charge 5000/0",
		},
		"a discount has its share of the days that are billed": {
			plan: Plan{Price: 3000},
			change: func(s *Subscription) {
				s.From = day(11)
				s.Discounts = []Discount{{Period: calendar.Period{From: day(1), Until: day(21)}, Monthly: 600}, {Period: calendar.Period{From: day(26)}, Percent: 10 * money.Scale}}
			},
			want: "package 2000/0, discount -200/0, discount -50/0",
		},
		"a percentage is of the term that it falls in": {
			plan: Plan{VersionID: 1, Price: 3000},
			change: func(s *Subscription) {
				s.Plans[0].Until = day(16)
				s.Plans.Add(day(16), 0, &Plan{VersionID: 2, Price: 9000})
				s.Discounts = []Discount{{Period: calendar.Period{From: day(16)}, Percent: 50 * money.Scale}}
			},
			want: "package 1500/0, package 4500/0, discount -2250/0",
		},
		"discounts never take more than the month sells for": {
			plan: Plan{Price: 1000},
			change: func(s *Subscription) {
				s.Discounts = []Discount{{Period: september.Period(), Monthly: 700}, {Period: september.Period(), Percent: money.HundredPercent}}
			},
			want: "package 1000/0, discount -700/0, discount -300/0",
		},
		"a charge is billed after the subscription's end": {
			plan: Plan{Price: 1000},
			change: func(s *Subscription) {
				s.From, s.Until, s.Charges = day(1)-9, day(1), []Charge{{Day: day(5), Amount: 9900}}
			},
			want: "charge 9900/0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := subscribed(c.plan)
			if c.change != nil {
				c.change(s)
			}
			if c.usage == nil {
				c.usage = &Usage{}
			}
			if got := summary(s.Lines(september, c.usage)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestLinesComeFromSecondsAndNotFromTheCallsAmounts(t *testing.T) {
	s := subscribed(Plan{})
	s.Plans[0].Value.Sell.Landline = 12345 // 42 s of this are 0.86415 cents
	const calls = 100_000
	if got := s.Terms(september)[0].PriceCall(Landline, 42, Seconds{}).Sell; got != 8642 {
		t.Errorf("one call sells for %d", got)
	}
	if got := Total(s.Lines(september, &Usage{Days: [31]Seconds{{Landline: 42 * calls}}})).Sell; got != 86415 {
		t.Errorf("the line sells for %d", got)
	}
}

// Daily totals and one day's calls must give what walking through every call does.
func TestDailyTotalsAreEnoughForTheFranchise(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		minutes := rapid.Int32Range(0, 20)
		franchise := Franchise{Pooled: minutes.Draw(t, "pooled")}
		if franchise.Pooled == 0 {
			franchise = Franchise{Landline: minutes.Draw(t, "landline"), Mobile: minutes.Draw(t, "mobile")}
		}
		s := subscribed(Plan{Franchise: franchise})
		term, usage, all := s.Terms(september)[0], &Usage{}, map[calendar.Day][]BilledCall{}
		left := map[Destination]*int64{Landline: new(int64(franchise.Landline) * 60), Mobile: new(int64(franchise.Mobile) * 60)}
		if franchise.Pooled > 0 {
			*left[Landline], left[Mobile] = int64(franchise.Pooled)*60, left[Landline]
		}
		var want, used Seconds
		var included int64
		for n := range 4 {
			for range rapid.IntRange(0, 5).Draw(t, "calls") {
				call := BilledCall{rapid.SampledFrom([]Destination{Landline, Mobile}).Draw(t, "to"), 6 * rapid.Int32Range(5, 50).Draw(t, "steps")}
				free := min(*left[call.To], int64(call.Seconds))
				if got := term.PriceCall(call.To, call.Seconds, used).Included; int64(got) != free {
					t.Fatalf("a call has %d s included, want %d", got, free)
				}
				*left[call.To], included = *left[call.To]-free, included+free
				want.Add(call.To, int64(call.Seconds)-free)
				used.Add(call.To, int64(call.Seconds))
				usage.Days[n].Add(call.To, int64(call.Seconds))
				all[day(n+1)] = append(all[day(n+1)], call)
			}
		}
		if crossing, matters := term.CrossingDay(usage); matters {
			usage.InOrder = map[calendar.Day][]BilledCall{crossing: all[crossing]}
		}
		if billed, got := term.seconds(usage); got != want || billed != used || term.Included(used) != included {
			t.Fatalf("chargeable %+v of %+v, want %+v of %+v", got, billed, want, used)
		}
	})
}

func TestTheLongestPrefixInForceOverridesTheShape(t *testing.T) {
	var table Prefixes
	table.Add("+5511", calendar.Period{From: day(1)}, Other)
	table.Add("+551199", calendar.Period{From: day(10), Until: day(20)}, Landline)
	table.Add("0", calendar.Period{From: day(1)}, Other)
	for _, c := range []struct {
		number string
		day    int
		want   Destination
	}{
		{"011999991000", 0, Mobile}, {"011999991000", 9, Other}, {"11999991000", 10, Landline}, {"11999991000", 20, Other},
		{"21999991000", 10, Mobile}, {"08007771234", 10, Free}, {"12345", 10, Unknown},
	} {
		if got := table.Destination(phone.Parse(c.number), day(c.day)); got != c.want {
			t.Errorf("%s on day %d goes to %s, want %s", c.number, c.day, got, c.want)
		}
	}
}

func TestAQuoteSharesAPoolBetweenDestinations(t *testing.T) {
	plan := Plan{Price: 1000, Channels: 2, Franchise: Franchise{Pooled: 100}, Sell: sell}
	const want = "package 1000/0, did 600/300, channel 0/1200, landline 900/900, mobile 600/600"
	if got := summary(plan.Quote(september, cost, Use{DIDs: 1, Channels: 2, LandlineMinutes: 150, MobileMinutes: 50}, Extras{})); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
