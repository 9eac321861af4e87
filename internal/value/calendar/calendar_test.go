package calendar

import (
	"testing"
	"time"
)

func TestDaysAreThoseOfSaoPaulo(t *testing.T) {
	for instant, want := range map[string]string{
		"2026-10-01T02:59:59Z": "2026-09-30",
		"2026-10-01T03:00:00Z": "2026-10-01",
		"2018-11-04T02:59:59Z": "2018-11-03",
		"2018-11-04T03:00:00Z": "2018-11-04", // midnight became 01:00
		"2018-12-01T01:59:59Z": "2018-11-30", // summer time
		"2018-12-01T02:00:00Z": "2018-12-01",
		"2019-02-17T02:30:00Z": "2019-02-16", // the hour that came twice
	} {
		at, err := time.Parse(time.RFC3339, instant)
		if got := DayOf(at).String(); err != nil || got != want {
			t.Errorf("%s is on %s, want %s (%v)", instant, got, want, err)
		}
	}
}

func TestEveryDayStartsOnItself(t *testing.T) {
	for day := Date(2000, 1, 1); day < Date(2030, 1, 1); day++ {
		if start := day.Start(); DayOf(start) != day || DayOf(start.Add(-time.Second)) != day-1 {
			t.Fatalf("%s starts at %s", day, start)
		}
	}
}

func TestParseMonth(t *testing.T) {
	for _, text := range []string{"2026-09", "2026-9", "09/2026", "2026/09", "2026-09-01", "01/09/2026"} {
		if month, err := ParseMonth(text); err != nil || month.String() != "2026-09" || month.Period().Days() != 30 {
			t.Errorf("%q gives %s, %v", text, month, err)
		}
	}
	for _, text := range []string{"2026-13", "2026-09-02", "26-09", ""} {
		if month, err := ParseMonth(text); err == nil {
			t.Errorf("%q was read as %s", text, month)
		}
	}
}

func TestPeriodsAreHalfOpen(t *testing.T) {
	early, late := Period{From: 10, Until: 20}, Period{From: 20}
	if early.Overlaps(late) || early.Contains(20) || !late.Contains(20) || !late.Contains(1e6) {
		t.Error("the day in until belongs to the next period")
	}
	if got := late.Intersect(Period{From: 15, Until: 25}); got != (Period{From: 20, Until: 25}) {
		t.Errorf("got %+v", got)
	}
}
