package tariff

import (
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Charge is a one-off amount, such as an activation fee. It is billed with the month of its day.
type Charge struct {
	Day         calendar.Day
	Description string
	Amount      money.Cents
}

// Discount takes a percentage, or an amount a month, off the days of its period.
type Discount struct {
	calendar.Period
	Description string
	Percent     money.Percent
	Monthly     money.Cents
}

// IsBilledIn reports whether the subscription gets a document for a month. A charge can come after its end.
func (s *Subscription) IsBilledIn(month calendar.Month) bool {
	return len(s.Terms(month)) > 0 || len(s.chargeLines(month)) > 0
}

func (s *Subscription) chargeLines(month calendar.Month) (lines []Line) {
	if _, billed := s.Reseller.ContractIn(month); !billed {
		return nil
	}
	for _, charge := range s.Charges {
		if charge.Day.Month() == month {
			line := plainLine(ChargeLine, month, Amounts{Sell: charge.Amount})
			line.Period, line.Description = calendar.Period{From: charge.Day, Until: charge.Day + 1}, charge.Description
			lines = append(lines, line)
		}
	}
	return lines
}

// discountLines takes each discount off the terms' lines, for the days that they share. Together they never take more than those sell for.
func (s *Subscription) discountLines(month calendar.Month, termLines []Line) (lines []Line) {
	left, terms := Total(termLines).Sell, s.Terms(month)
	if len(terms) == 0 {
		return nil
	}
	billed := calendar.Period{From: terms[0].From, Until: terms[len(terms)-1].Until}
	for _, discount := range s.Discounts {
		days := billed.Intersect(discount.Period)
		if days.Empty() {
			continue
		}
		off := discount.Monthly.Times(days.Days(), month.Period().Days())
		for _, term := range terms {
			var sell money.Cents
			for _, line := range termLines {
				if line.Period == term.Period {
					sell += line.Sell
				}
			}
			off += sell.Times(int64(discount.Percent)*term.Intersect(days).Days(), int64(money.HundredPercent)*term.Days())
		}
		off = min(off, left)
		line := plainLine(DiscountLine, month, Amounts{Sell: -off})
		line.Period, line.Description = days, discount.Description
		lines, left = append(lines, line), left-off
	}
	return lines
}

// Use is a month that a customer might have.
type Use struct {
	DIDs            int32 `json:"dids,omitzero"`
	Channels        int32 `json:"channels,omitzero"`
	LandlineMinutes int32 `json:"landline_minutes,omitzero"`
	MobileMinutes   int32 `json:"mobile_minutes,omitzero"`
}

// Extras is what a quote has beside its plan.
type Extras struct {
	Charges   []Charge
	Discounts []Discount
}

// Quote returns the lines of a whole month on a plan. The calls are spread evenly, so a pooled franchise goes to both destinations in proportion.
func (p Plan) Quote(month calendar.Month, cost Prices, use Use, extras Extras) []Line {
	days := month.Period()
	s := Subscription{Period: days, Reseller: &Reseller{}, Charges: extras.Charges, Discounts: extras.Discounts}
	s.Reseller.Contracts.Add(days.From, 0, Contract{Cost: cost})
	s.Plans.Add(days.From, 0, &p)
	s.DIDs.Add(days.From, 0, use.DIDs)
	s.Channels.Add(days.From, 0, use.Channels)
	var usage Usage
	all := Seconds{60 * int64(use.LandlineMinutes), 60 * int64(use.MobileMinutes)}
	if pool := 60 * int64(p.Franchise.Pooled); pool > 0 && all.total() > pool {
		landline := money.MulDiv(pool, all.Landline, all.total())
		usage.Days[0] = Seconds{landline, pool - landline}
	}
	usage.Days[1] = Seconds{all.Landline - usage.Days[0].Landline, all.Mobile - usage.Days[0].Mobile}
	return s.Lines(month, &usage)
}
