package table

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"tronco/internal/value/calendar"
)

// Stamp is a date and time as it was written, before its zone and the order of day and month are settled.
type Stamp struct {
	year int
	// first and second are the month and the day if the year came first, and in either order if it came last.
	first, second            int
	hour, minute, sec        int
	offset                   int
	hasOffset, looksAmerican bool
	// YearLast tells that the order of day and month is not known from the stamp alone.
	YearLast   bool
	HasTime    bool
	HasSeconds bool
}

// ParseStamp reads a date, year first or last, with an optional time and offset, or else a count of seconds
// since 1970. In a workbook it also reads a day number. Fractions of a second are dropped.
func ParseStamp(text string, workbook bool) (stamp Stamp, ok bool) {
	c := cursor{rest: text}
	a, aDigits := c.number()
	if aDigits > 4 {
		return countedStamp(text, workbook)
	}
	separator := c.take("-/.")
	b, bDigits := c.number()
	if aDigits == 0 || separator == 0 || bDigits == 0 || bDigits > 2 || c.take("-/.") != separator {
		return stamp, false
	}
	last, lastDigits := c.number()
	switch {
	case aDigits == 4 && (lastDigits == 1 || lastDigits == 2):
		stamp = Stamp{year: a, first: b, second: last}
	case aDigits <= 2 && (lastDigits == 4 || lastDigits == 2 && separator != '-'):
		stamp = Stamp{year: last, first: a, second: b, YearLast: true, looksAmerican: separator == '/' && aDigits+bDigits < 4}
		if lastDigits == 2 {
			stamp.year += 2000
		}
	default:
		return stamp, false
	}
	stamp.HasTime = c.rest != ""
	ok = !stamp.HasTime || stamp.readTime(&c)
	return stamp, ok
}

func (s *Stamp) readTime(c *cursor) bool {
	if c.take("Tt ,") == 0 {
		return false
	}
	c.skipSpaces()
	var hourDigits, minuteDigits, secDigits int
	if s.hour, hourDigits = c.number(); hourDigits == 0 || c.take(":") == 0 {
		return false
	}
	if s.minute, minuteDigits = c.number(); minuteDigits != 2 {
		return false
	}
	if s.HasSeconds = c.take(":") != 0; s.HasSeconds {
		if s.sec, secDigits = c.number(); secDigits != 2 {
			return false
		}
		if c.take(".,") != 0 {
			c.number()
		}
	}
	c.skipSpaces()
	return s.hour < 24 && s.minute < 60 && s.sec < 60 && (c.rest == "" || s.readSuffix(strings.ToUpper(c.rest)))
}

func (s *Stamp) readSuffix(suffix string) bool {
	switch suffix {
	case "AM", "PM":
		ok := 1 <= s.hour && s.hour <= 12
		if s.hour, s.looksAmerican = s.hour%12, true; suffix == "PM" {
			s.hour += 12
		}
		return ok
	case "Z", "UTC", "GMT":
		s.hasOffset = true
		return true
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if parsed, err := time.Parse(layout, suffix); err == nil {
			_, s.offset = parsed.Zone()
			s.hasOffset = true
			return true
		}
	}
	return false
}

// A spreadsheet's day 25569 is 1970-01-01.
const spreadsheetEpoch = 25569

func countedStamp(text string, workbook bool) (Stamp, bool) {
	count, err := strconv.ParseFloat(text, 64)
	isUnix := err == nil && 9e8 <= count && count < 5e9
	if !isUnix {
		if err != nil || !workbook || count < 30_000 || count > 80_000 {
			return Stamp{}, false
		}
		count = math.Round((count-spreadsheetEpoch)*86_400_000) / 1000 // a workbook keeps milliseconds, inexactly
	}
	t := time.Unix(int64(count), 0).UTC()
	return Stamp{
		year: t.Year(), first: int(t.Month()), second: t.Day(), hour: t.Hour(), minute: t.Minute(), sec: t.Second(),
		hasOffset: isUnix, HasTime: true, HasSeconds: true,
	}, true
}

// In returns the instant, taking a stamp with no offset to be in zone. It reports false for a day that does not exist.
func (s Stamp) In(zone *time.Location, monthFirst bool) (time.Time, bool) {
	month, day := s.first, s.second
	if s.YearLast && !monthFirst {
		month, day = day, month
	}
	wall := time.Date(s.year, time.Month(month), day, s.hour, s.minute, s.sec, 0, time.UTC)
	if month < 1 || month > 12 || day < 1 || day > 28 && wall.Day() != day {
		return time.Time{}, false
	}
	if s.hasOffset {
		return wall.Add(-time.Duration(s.offset) * time.Second), true
	}
	return calendar.InZone(wall, zone), true
}

// ConfirmDayFirst returns an error unless the dates of a column can be taken as day first, the Brazilian way.
// One day past the 12th settles it. With none, dates that look American are refused. Among dates that should
// be close together, so are those whose first number stays the same while the second goes through months.
func (f *File) ConfirmDayFirst(column int, closeTogether bool) error {
	var (
		doubt           error
		settled         bool
		firsts, seconds = map[int]bool{}, map[int]bool{}
	)
	err := f.Column(column, func(line int, value string) bool {
		stamp, ok := ParseStamp(value, false)
		if !ok || !stamp.YearLast || min(stamp.first, stamp.second) > 12 {
			return true
		}
		firsts[stamp.first], seconds[stamp.second] = true, true
		settled = max(stamp.first, stamp.second) > 12
		switch {
		case stamp.first > 12:
			doubt = nil
		case stamp.second > 12:
			doubt = fmt.Errorf("line %d: %q has its month first", line, value)
		case doubt != nil || stamp.first == stamp.second:
		case stamp.looksAmerican, closeTogether && len(firsts) == 1 && len(seconds) > 2:
			doubt = fmt.Errorf("line %d: %q may have its day or its month first", line, value)
		}
		return !settled
	})
	return cmp.Or(err, doubt)
}

type cursor struct{ rest string }

// number takes a run of digits. The value is good only for the short ones that dates have.
func (c *cursor) number() (value, digits int) {
	for ; digits < len(c.rest) && '0' <= c.rest[digits] && c.rest[digits] <= '9'; digits++ {
		value = min(value*10+int(c.rest[digits]-'0'), 1_000_000)
	}
	c.rest = c.rest[digits:]
	return value, digits
}

// take takes the next character if it is one of these, and returns it or zero.
func (c *cursor) take(oneOf string) byte {
	if c.rest != "" {
		for i := range len(oneOf) {
			if c.rest[0] == oneOf[i] {
				c.rest = c.rest[1:]
				return oneOf[i]
			}
		}
	}
	return 0
}

func (c *cursor) skipSpaces() { c.rest = strings.TrimLeft(c.rest, " ") }
