package money

import (
	"fmt"
	"testing"
)

func TestNumbersAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct {
		text                string
		decimals            int
		portuguese, english any
	}{
		{"1.234,56", 2, 123456, 123456},
		{"1,234.56", 2, 123456, 123456},
		{" 10", 2, 1000, 1000},
		{"\u00a01 234,5", 2, 123450, 123450},
		{"- 0,07", 2, -7, -7},
		{"10.5", 2, 1050, 1050},
		{",5", 2, 50, 50},
		{"1.000.000", 2, 100000000, 100000000},
		{"1.234", 2, 123400, ErrTooPrecise},
		{"1,000", 2, ErrTooPrecise, 100000},
		{"10,5000", 2, 1050, 1050},
		{"0.123", 6, 123000, 123000},
		{"1.234", 6, ErrAmbiguous, 1234000},
		{"62,5 ", 4, 625000, 625000},
		{"1.500", 0, 1500, ErrTooPrecise},
		{"1,5", 0, ErrTooPrecise, ErrTooPrecise},
		{"1.23.4", 2, ErrNotANumber, ErrNotANumber},
		{",", 2, ErrNotANumber, ErrNotANumber},
		{"1e3", 2, ErrNotANumber, ErrNotANumber},
		{"99999999999999999999", 2, ErrNotANumber, ErrNotANumber},
	} {
		for comma, want := range map[bool]any{true: c.portuguese, false: c.english} {
			var got any
			if value, err := ParseTyped(c.text, c.decimals, comma); err != nil {
				got = err
			} else {
				got = value
			}
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%q with a decimal comma %v: got %v, want %v", c.text, comma, got, want)
			}
		}
	}
}
