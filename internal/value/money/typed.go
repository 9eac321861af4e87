package money

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// What is wrong with a typed number.
var (
	ErrNotANumber = errors.New("not a number")
	ErrAmbiguous  = errors.New("could be read with decimals or with thousands")
	ErrTooPrecise = errors.New("too many decimals")
)

var (
	decoration = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "\u2212", "-")
	// Each has the sign, the whole part and the decimals. The first is with a decimal comma.
	spellings = [...]*regexp.Regexp{
		regexp.MustCompile(`^(-?)([1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,(\d*))?$`),
		regexp.MustCompile(`^(-?)([1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.(\d*))?$`),
	}
)

// ParseTyped reads a number as people type it, such as 1.234,56 or 1234.56, and returns it times ten to the decimals.
// Only 1.234 and 1,234 can be read both ways. They are read as the person's language has it, unless a slip would go unnoticed.
func ParseTyped(text string, decimals int, decimalComma bool) (int64, error) {
	text = decoration.Replace(text)
	own, other := spellings[0].FindStringSubmatch(text), spellings[1].FindStringSubmatch(text)
	if !decimalComma {
		own, other = other, own
	}
	switch {
	case own == nil && other == nil, !strings.ContainsAny(text, "0123456789"):
		return 0, ErrNotANumber
	case own == nil:
		own = other
	case other != nil && own[3] == "" && other[3] != "" && decimals >= len(other[3]):
		return 0, ErrAmbiguous
	}
	fraction := strings.TrimRight(own[3], "0")
	if len(fraction) > decimals || other != nil && len(own[3]) > decimals && other[3] == "" {
		return 0, ErrTooPrecise
	}
	digits := strings.NewReplacer(".", "", ",", "").Replace(own[2]) + fraction + strings.Repeat("0", decimals-len(fraction))
	scaled, err := strconv.ParseInt(own[1]+"0"+digits, 10, 64)
	if err != nil || max(scaled, -scaled) > int64(MaxCents)*Scale {
		return 0, ErrNotANumber
	}
	return scaled, nil
}
