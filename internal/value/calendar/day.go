// Package calendar holds the days, months and periods of billing, which are those of São Paulo.
package calendar

import (
	"fmt"
	"time"
	_ "time/tzdata" // the binary must know the zones on a machine that has none

	"github.com/jackc/pgx/v5/pgtype"
)

// SaoPaulo is the zone in which days and months begin.
var SaoPaulo = mustLoad("America/Sao_Paulo")

func mustLoad(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		panic(err)
	}
	return zone
}

// Day counts days from 1970-01-01. Zero is no day, and NULL in the database.
type Day int32

const secondsPerDay = 24 * 60 * 60

// Date returns the given day.
func Date(year int, month time.Month, day int) Day {
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// DayOf returns the day in São Paulo at an instant.
func DayOf(instant time.Time) Day {
	_, offset := instant.In(SaoPaulo).Zone()
	return Day((instant.Unix() + int64(offset)) / secondsPerDay)
}

// ParseDay reads 2026-09-01.
func ParseDay(text string) (Day, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a date written year first, such as 2026-09-01", text)
	}
	if date.Year() < 1990 || date.Year() > 2199 {
		return 0, fmt.Errorf("%s is not between the years 1990 and 2199", text)
	}
	return Date(date.Date()), nil
}

// Start returns the first instant of the day. On the day that clocks go forward it is 01:00.
func (d Day) Start() time.Time { return InZone(d.utc(), SaoPaulo) }

// Month returns the month that the day is in.
func (d Day) Month() Month {
	year, month, _ := d.utc().Date()
	return Month(year*12 + int(month) - 1)
}

func (d Day) utc() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d Day) String() string {
	if d == 0 {
		return ""
	}
	return d.utc().Format(time.DateOnly)
}

// MarshalText writes 2026-09-01.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads 2026-09-01.
func (d *Day) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDay(string(text))
	return err
}

// DateValue writes a date column.
func (d Day) DateValue() (pgtype.Date, error) { return pgtype.Date{Time: d.utc(), Valid: d != 0}, nil }

// ScanDate reads a date column.
func (d *Day) ScanDate(date pgtype.Date) error {
	*d = 0
	if date.Valid {
		*d = Day(date.Time.Unix() / secondsPerDay)
	}
	return nil
}

// InZone returns the instant at which clocks in zone showed wall, a reading given as UTC.
// A reading that was skipped when clocks went forward moves forward with them, so it keeps its day.
func InZone(wall time.Time, zone *time.Location) time.Time {
	offsetAt := func(unix int64) int64 {
		_, offset := time.Unix(unix, 0).In(zone).Zone()
		return int64(offset)
	}
	reading := wall.Unix()
	first := offsetAt(reading - offsetAt(reading))
	second := offsetAt(reading - first)
	return time.Unix(reading-min(first, second), 0).UTC()
}
