package calendar

import "math"

// Period is the days [From, Until). With no Until it is open-ended.
type Period struct {
	From  Day
	Until Day
}

// End returns Until, or a day after all others if the period is open-ended.
func (p Period) End() Day {
	if p.Until == 0 {
		return math.MaxInt32
	}
	return p.Until
}

// Contains reports whether day is in the period.
func (p Period) Contains(day Day) bool { return p.From <= day && day < p.End() }

// Empty reports whether the period has no days.
func (p Period) Empty() bool { return p.End() <= p.From }

// Days returns the length of a period that ends.
func (p Period) Days() int64 { return max(0, int64(p.Until-p.From)) }

// Intersect returns the days in both periods, which may be none.
func (p Period) Intersect(other Period) Period {
	if other.End() < p.End() {
		p.Until = other.Until
	}
	p.From = max(p.From, other.From)
	return p
}

// Overlaps reports whether the periods share a day.
func (p Period) Overlaps(other Period) bool { return !p.Intersect(other).Empty() }

func (p Period) String() string {
	if p.Until == 0 {
		return "from " + p.From.String()
	}
	return "from " + p.From.String() + " until " + p.Until.String()
}

// Dated is a value that holds for a period.
type Dated[T any] struct {
	Period
	Value T
}

// Timeline is a list of dated values.
type Timeline[T any] []Dated[T]

// On returns the value that holds on day.
func (t Timeline[T]) On(day Day) (value T, found bool) {
	for i := range t {
		if t[i].Contains(day) {
			return t[i].Value, true
		}
	}
	return value, false
}

// Add appends a value that holds for [from, until).
func (t *Timeline[T]) Add(from, until Day, value T) {
	*t = append(*t, Dated[T]{Period{from, until}, value})
}
