package calendar

import (
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// Month counts months from the year 0, so that m+1 is the next one. Zero is no month.
// The database holds its first day.
type Month int32

// ParseMonth reads 2026-09, 09/2026, or the first day of the month, which is what a spreadsheet makes of those.
func ParseMonth(text string) (Month, error) {
	for _, layout := range []string{"2006-1", "2006/1", "1/2006", "1-2006", "2006-01-02", "02/01/2006"} {
		if date, err := time.Parse(layout, text); err == nil && date.Day() == 1 && date.Year() >= 1990 {
			return Date(date.Date()).Month(), nil
		}
	}
	return 0, fmt.Errorf("%q is not a month such as 2026-09", text)
}

// First returns the first day of the month.
func (m Month) First() Day {
	if m == 0 {
		return 0
	}
	return Date(int(m)/12, time.Month(m%12+1), 1)
}

// Period returns the days of the month.
func (m Month) Period() Period { return Period{From: m.First(), Until: (m + 1).First()} }

// End returns the first instant of the next month.
func (m Month) End() time.Time { return (m + 1).First().Start() }

func (m Month) String() string {
	if m == 0 {
		return ""
	}
	return fmt.Sprintf("%04d-%02d", m/12, m%12+1)
}

// MarshalText writes 2026-09.
func (m Month) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads what ParseMonth does.
func (m *Month) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMonth(string(text))
	return err
}

// DateValue writes a date column.
func (m Month) DateValue() (pgtype.Date, error) { return m.First().DateValue() }

// ScanDate reads a date column.
func (m *Month) ScanDate(date pgtype.Date) error {
	*m = 0
	if date.Valid {
		*m = Date(date.Time.Date()).Month()
	}
	return nil
}
