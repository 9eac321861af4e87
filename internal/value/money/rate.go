package money

import (
	"bytes"
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/quagmt/udecimal"
)

// Rate is a unit price in cents with four decimals, held times Scale.
type Rate int64

// MaxRate bounds the price of a minute (R$ 1.000).
const MaxRate Rate = 100_000 * Scale

// Total returns the rate × quantity ÷ per, half-up to the cent.
func (r Rate) Total(quantity, per int64) Cents {
	return Cents(MulDiv(int64(r), quantity, per*Scale))
}

// ForSeconds prices seconds at a rate per minute, half-up to four decimals of a cent.
func (r Rate) ForSeconds(seconds int32) Micros {
	return Micros(MulDiv(int64(r), int64(seconds), 60))
}

func (r Rate) String() string { return fourDecimals(int64(r)).StringFixed(4) }

// MarshalText writes the rate in cents, as 4.1235.
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads 4.1235 or 4,1235.
func (r *Rate) UnmarshalText(text []byte) error { return parseScaled(r, string(text)) }

// Value writes a numeric column.
func (r Rate) Value() (driver.Value, error) { return r.String(), nil }

// Scan reads a numeric column.
func (r *Rate) Scan(column any) error { return parseScaled(r, fmt.Sprint(column)) }

// Percent is a percentage with four decimals, held times Scale.
type Percent int64

// HundredPercent is the whole.
const HundredPercent Percent = 100 * Scale

// Raise returns amount × (1 + p ÷ 100), half-up in the amount's own unit.
func Raise[T Cents | Rate](amount T, p Percent) T {
	return T(MulDiv(int64(amount), int64(HundredPercent+p), int64(HundredPercent)))
}

func (p Percent) String() string { return fourDecimals(int64(p)).String() }

// MarshalText writes the percentage, as 62.5.
func (p Percent) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads 62.5, 62,5 or 62.5%.
func (p *Percent) UnmarshalText(text []byte) error {
	return parseScaled(p, strings.TrimSuffix(string(text), "%"))
}

// Value writes a numeric column.
func (p Percent) Value() (driver.Value, error) { return p.String(), nil }

// Scan reads a numeric column.
func (p *Percent) Scan(column any) error { return parseScaled(p, fmt.Sprint(column)) }

func fourDecimals(scaled int64) udecimal.Decimal { return udecimal.MustFromInt64(scaled, 4) }

func parseScaled[T Rate | Percent](into *T, text string) error {
	decimal, err := udecimal.Parse(strings.Replace(text, ",", ".", 1))
	if err != nil {
		return fmt.Errorf("%q is not a decimal number such as 4.1235", text)
	}
	scaled := decimal.Mul64(Scale)
	if !scaled.Equal(scaled.Trunc(0)) {
		return fmt.Errorf("%s has more than four decimals", text)
	}
	value, err := scaled.Int64()
	if err != nil {
		return fmt.Errorf("%s is too large", text)
	}
	*into = T(value)
	return nil
}

// Decimal writes the rate as a plain number of cents.
func (r Rate) Decimal() string { return r.String() }

// Decimal writes the amount as a plain number of cents, with up to four decimals.
func (m Micros) Decimal() string { return fourDecimals(int64(m)).String() }

// MarshalJSON writes the amount as Decimal does.
func (m Micros) MarshalJSON() ([]byte, error) { return []byte(m.Decimal()), nil }

// UnmarshalJSON takes a number too, which is how the database writes one.
func (p *Percent) UnmarshalJSON(text []byte) error { return p.UnmarshalText(bytes.Trim(text, `"`)) }
