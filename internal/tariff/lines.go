package tariff

import (
	"slices"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// LineKind is what a line of a document is for.
type LineKind string

// The kinds of line.
const (
	PackageLine    LineKind = "package"
	DIDLine        LineKind = "did"
	ChannelLine    LineKind = "channel"
	LandlineLine   LineKind = "landline"
	MobileLine     LineKind = "mobile"
	TopUpLine      LineKind = "commitment_top_up"
	AdjustmentLine LineKind = "adjustment"
	ChargeLine     LineKind = "charge"
	DiscountLine   LineKind = "discount"
	CreditNoteLine LineKind = "credit_note"
)

// Amounts is a sum at both price levels.
type Amounts struct {
	Sell money.Cents
	Cost money.Cents
}

// Plus returns the sum of both.
func (a Amounts) Plus(other Amounts) Amounts {
	return Amounts{a.Sell + other.Sell, a.Cost + other.Cost}
}

// Line is one row of a document. Each amount is its unit price × its quantity ÷ Per, rounded once.
type Line struct {
	Kind LineKind
	// Month is the month that the line is for, whichever document carries it.
	Month         calendar.Month
	Period        calendar.Period
	PlanVersionID int32
	// Description is that of a charge or a discount.
	Description string
	Amounts
	SellQuantity  int64
	SellUnitPrice money.Rate
	CostQuantity  int64
	CostUnitPrice money.Rate
	// Per is 60 for seconds, the days in the month for days held, and 1 for a plain amount.
	Per int64
}

// Priced returns the amounts that the line's quantities and unit prices give.
func (l Line) Priced() Amounts {
	return Amounts{Sell: l.SellUnitPrice.Total(l.SellQuantity, l.Per), Cost: l.CostUnitPrice.Total(l.CostQuantity, l.Per)}
}

// Total adds up lines.
func Total(lines []Line) (total Amounts) {
	for _, line := range lines {
		total = total.Plus(line.Amounts)
	}
	return total
}

// Usage is what a subscription's calls of one month were billed.
type Usage struct {
	// Days is indexed from the first of the month.
	Days [31]Seconds
	// InOrder has the calls of each day that CrossingDay names, by start time and then id.
	InOrder map[calendar.Day][]BilledCall
}

// BilledCall is a call as the franchise sees it.
type BilledCall struct {
	To      Destination
	Seconds int32
}

// Lines returns all that a subscription is billed for a month.
func (s *Subscription) Lines(month calendar.Month, usage *Usage) []Line {
	var lines []Line
	for _, term := range s.Terms(month) {
		lines = append(lines, term.lines(s, usage)...)
	}
	lines = append(append(lines, s.discountLines(month, lines)...), s.chargeLines(month)...)
	return slices.DeleteFunc(lines, func(line Line) bool { return line.Amounts == Amounts{} })
}

// Adjustment returns the line that brings what was billed for a closed month to what it now comes to.
func Adjustment(month calendar.Month, now, billed Amounts) (line Line, differs bool) {
	difference := now.Plus(Amounts{-billed.Sell, -billed.Cost})
	return plainLine(AdjustmentLine, month, difference), difference != Amounts{}
}

func plainLine(kind LineKind, month calendar.Month, amounts Amounts) Line {
	return Line{
		Kind: kind, Month: month, Period: month.Period(), Amounts: amounts, Per: 1,
		SellQuantity: 1, SellUnitPrice: amounts.Sell.Rate(), CostQuantity: 1, CostUnitPrice: amounts.Cost.Rate(),
	}
}

func (t *Term) lines(s *Subscription, usage *Usage) []Line {
	billed, chargeable := t.seconds(usage)
	lines := []Line{
		t.line(PackageLine, t.Plan.Price.Rate(), t.Days(), 0, t.monthDays),
		t.heldLine(DIDLine, s.DIDs, t.Plan.DIDs),
		t.heldLine(ChannelLine, s.Channels, t.Plan.Channels),
		t.line(LandlineLine, t.Plan.Sell.Landline, chargeable.Landline, billed.Landline, 60),
		t.line(MobileLine, t.Plan.Sell.Mobile, chargeable.Mobile, billed.Mobile, 60),
	}
	topUp := max(0, t.Plan.Commitment.Times(t.Days(), t.monthDays)-Total(lines).Sell)
	return append(lines, t.line(TopUpLine, topUp.Rate(), 1, 0, 1))
}

func (t *Term) line(kind LineKind, sellPrice money.Rate, sold, used, per int64) Line {
	line := Line{
		Kind: kind, Month: t.Month, Period: t.Period, PlanVersionID: t.Plan.VersionID, Per: per,
		SellQuantity: sold, SellUnitPrice: sellPrice, CostQuantity: used, CostUnitPrice: t.Cost.of(kind),
	}
	line.Amounts = line.Priced()
	return line
}

func (t *Term) heldLine(kind LineKind, holdings calendar.Timeline[int32], included int32) Line {
	var sold, used int64
	for day := t.From; day < t.Until; day++ {
		var held int64
		for _, row := range holdings {
			if row.Contains(day) {
				held += int64(row.Value)
			}
		}
		sold += max(0, held-int64(included))
		used += held
	}
	return t.line(kind, t.Plan.Sell.of(kind), sold, used, t.monthDays)
}

// CrossingDay returns the one day, if any, on which the order of calls changes the term's lines:
// a pooled franchise runs out on it, and it has calls to both destinations.
func (t *Term) CrossingDay(usage *Usage) (calendar.Day, bool) {
	if t.Plan.Franchise.Pooled == 0 || t.Plan.Overage == BlockOverage {
		return 0, false
	}
	var used Seconds
	first := t.Month.First()
	for day := t.From; day < t.Until; day++ {
		today, left := usage.Days[day-first], t.franchiseLeft(Landline, used)
		if left > 0 && today.total() > left && today.Landline > 0 && today.Mobile > 0 {
			return day, true
		}
		used = used.Plus(today)
	}
	return 0, false
}

// seconds returns the term's billed seconds, and the part of them that is charged.
func (t *Term) seconds(usage *Usage) (billed, chargeable Seconds) {
	take := func(to Destination, seconds int64) {
		if t.Plan.Overage != BlockOverage {
			chargeable.Add(to, max(0, seconds-t.franchiseLeft(to, billed)))
		}
		billed.Add(to, seconds)
	}
	crossing, _ := t.CrossingDay(usage)
	first := t.Month.First()
	for day := t.From; day < t.Until; day++ {
		if day == crossing {
			for _, call := range usage.InOrder[day] {
				take(call.To, int64(call.Seconds))
			}
			continue
		}
		take(Landline, usage.Days[day-first].Landline)
		take(Mobile, usage.Days[day-first].Mobile)
	}
	return billed, chargeable
}
