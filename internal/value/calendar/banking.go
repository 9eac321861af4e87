package calendar

import (
	"slices"
	"time"
)

// BankingDay returns the day itself if banks open on it in all of Brazil, and else the next on which they do.
func (d Day) BankingDay() Day {
	for !d.isBankingDay() {
		d++
	}
	return d
}

func (d Day) isBankingDay() bool {
	const carnivalMonday, carnivalTuesday, goodFriday, corpusChristi = -48, -47, -2, 60
	date := d.utc()
	return date.Weekday() != time.Saturday && date.Weekday() != time.Sunday &&
		!slices.Contains([]string{"01-01", "04-21", "05-01", "09-07", "10-12", "11-02", "11-15", "11-20", "12-25"}, date.Format("01-02")) &&
		!slices.Contains([]Day{carnivalMonday, carnivalTuesday, goodFriday, corpusChristi}, d-easter(date.Year()))
}

// easter is the Gregorian computus.
func easter(year int) Day {
	cycle, century := year%19, year/100
	fullMoon := (19*cycle + century - century/4 - (century-(century+8)/25+1)/3 + 15) % 30
	toSunday := (32 + 2*(century%4) + 2*(year%100/4) - fullMoon - year%4) % 7
	return Date(year, time.March, 22) + Day(fullMoon+toSunday-7*((cycle+11*fullMoon+22*toSunday)/451))
}
