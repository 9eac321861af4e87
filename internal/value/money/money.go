// Package money holds amounts as scaled integers. No floating point touches them.
package money

import (
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
)

// Cents is a total in cents of a real.
type Cents int64

// Micros is an amount in millionths of a real, which is cents to four decimals.
// Single calls and wallets are kept in it.
type Micros int64

const (
	// Scale is how many Micros, or steps of a Rate, make a cent.
	Scale = 10_000
	// MaxCents bounds every amount that a person enters (R$ 1 billion), so that sums cannot overflow.
	MaxCents Cents = 100_000_000_000
)

// MulDiv returns a × b ÷ divisor, rounded half-up once. The product may exceed 64 bits.
// A negative result rounds away from zero, so that a discount mirrors the same charge.
func MulDiv(a, b, divisor int64) int64 {
	sign := int64(1)
	if (a < 0) != (b < 0) {
		sign = -1
	}
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	quotient, remainder := bits.Div64(high, low, uint64(divisor))
	if 2*remainder >= uint64(divisor) {
		quotient++
	}
	return sign * int64(quotient)
}

// Times returns c × numerator ÷ denominator.
func (c Cents) Times(numerator, denominator int64) Cents {
	return Cents(MulDiv(int64(c), numerator, denominator))
}

// Micros returns the same amount in the finer unit.
func (c Cents) Micros() Micros { return Micros(c) * Scale }

// Rate returns the amount as a unit price.
func (c Cents) Rate() Rate { return Rate(c) * Scale }

// Reais spells the amount the Brazilian way: 1.234,56.
func (c Cents) Reais() string { return Brazilian(int64(c), 2) }

// Reais spells the amount the Brazilian way, with two to six decimals.
func (m Micros) Reais() string {
	text := m.AllDecimals()
	return text[:len(text)-4] + strings.TrimRight(text[len(text)-4:], "0")
}

// AllDecimals is Reais with all six decimals, for a column.
func (m Micros) AllDecimals() string { return Brazilian(int64(m), 6) }

// Cents returns the whole cents in the amount.
func (m Micros) Cents() Cents { return Cents(m / Scale) }

// Brazilian spells a number that is held times ten to the decimals, with all of them after its comma.
func Brazilian(scaled int64, decimals int) string {
	digits := fmt.Sprintf("%0*d", decimals+1, max(scaled, -scaled))
	whole, fraction := digits[:len(digits)-decimals], digits[len(digits)-decimals:]
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + "." + whole[at:]
	}
	if scaled < 0 {
		whole = "-" + whole
	}
	return whole + "," + fraction
}

var (
	plainCents   = regexp.MustCompile(`^(-?\d{1,18})(?:\.0)?$`)
	groupedCents = regexp.MustCompile(`^-?[1-9]\d{0,2}(?:[., ]\d{3})+$`)
)

// ParseCents reads a whole number of cents, with or without thousands separators.
// It refuses 65,55 and 65.00, which are almost surely reais.
func ParseCents(text string) (Cents, error) {
	digits := text
	if groupedCents.MatchString(text) {
		digits = strings.NewReplacer(".", "", ",", "", " ", "").Replace(text)
	}
	match := plainCents.FindStringSubmatch(digits)
	if match == nil {
		return 0, fmt.Errorf("%q is not a whole number of cents; R$ 65,55 is written 6555", text)
	}
	value, err := strconv.ParseInt(match[1], 10, 64)
	if err != nil || Cents(max(value, -value)) > MaxCents {
		return 0, fmt.Errorf("%s cents is over the limit of R$ %s", text, MaxCents.Reais())
	}
	return Cents(value), nil
}
