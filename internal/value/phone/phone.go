// Package phone tells what a number dialled in Brazil is from its shape.
package phone

import (
	"fmt"
	"regexp"
	"strings"
)

// Kind is a class of number.
type Kind uint8

// The kinds of number.
const (
	Unknown Kind = iota
	Landline
	Mobile
	Emergency
	TollFree
	Collect
	Service // 0300, 0303, 0500, 0900 and the utility codes
	International
)

// Number is a dialled number with its dialling prefixes taken off.
type Number struct {
	Kind Kind
	// Country is "+55" for a number with an area code, "+" for one abroad, and empty for the rest.
	Country string
	Digits  string
}

func (n Number) String() string { return n.Country + n.Digits }

// Dialled takes the number out of a SIP address and drops its punctuation. An address that
// is only a host has none. What is no number at all, such as a user name, comes back in small letters.
func Dialled(text string) string {
	if _, address, found := strings.Cut(text, "<"); found {
		text = address
	}
	if scheme, rest, found := strings.Cut(text, ":"); found && isScheme(scheme) {
		text = rest
	}
	text, _, hasUser := strings.Cut(text, "@")
	if allDigits(strings.TrimPrefix(text, "+")) {
		return text
	}
	if end := strings.IndexAny(text, ";>"); end >= 0 {
		text = text[:end]
	}
	if !hasUser && host.MatchString(text) {
		return ""
	}
	plain := strings.TrimRight(punctuation.Replace(text), "fF#")
	if allDigits(strings.TrimPrefix(plain, "+")) {
		return plain
	}
	return strings.ToLower(text)
}

var host = regexp.MustCompile(`^(\d{1,3}(\.\d{1,3}){3}|[\w.-]+\.[A-Za-z]{2,}|[A-Za-z][\w-]*\.[\w.-]+)(:\d+)?$`)

var punctuation = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", "%2B", "+", "%2b", "+")

func isScheme(text string) bool {
	return strings.EqualFold(text, "sip") || strings.EqualFold(text, "sips") || strings.EqualFold(text, "tel")
}

// Parse classifies a number that Dialled has cleaned.
func Parse(dialled string) Number {
	digits, plus := strings.CutPrefix(dialled, "+")
	var number Number
	switch {
	case !allDigits(digits):
	case IsEmergency(dialled):
		number = Number{Kind: Emergency, Digits: digits[len(digits)-3:]}
	case plus && strings.HasPrefix(digits, "55"):
		number = afterCountryCode(digits[2:])
	case plus:
		number = abroad(digits)
	case strings.HasPrefix(digits, "00"):
		number = afterExitCode(digits[2:])
	case digits[0] == '0':
		number = afterTrunkZero(digits)
	default:
		number = unprefixed(digits)
	}
	if number.Kind == Unknown {
		return Number{Digits: dialled}
	}
	return number
}

// IsEmergency reports whether a number that Dialled has cleaned is an emergency service's,
// alone or after the 0 or the 55 that a PBX puts before every number.
func IsEmergency(dialled string) bool {
	at := max(0, len(dialled)-3)
	prefix := dialled[:at]
	return (prefix == "" || prefix == "0" || prefix == "55" || prefix == "+55") && shortKind(dialled[at:]) == Emergency
}

// unprefixed goes by length, because 55 is both the country's code and an area code.
func unprefixed(digits string) Number {
	switch length := len(digits); {
	case length <= 5:
		return Number{Kind: shortKind(digits), Digits: digits}
	case length <= 9:
		return Number{Kind: localKind(digits), Digits: digits}
	case length <= 11:
		return national(digits)
	case strings.HasPrefix(digits, "9090") && localKind(digits[4:]) != Unknown,
		strings.HasPrefix(digits, "90") && national(digits[4:]).Kind != Unknown:
		return Number{Kind: Collect, Digits: digits}
	case length <= 13 && strings.HasPrefix(digits, "55"):
		return afterCountryCode(digits[2:])
	case strings.HasPrefix(digits, "55300"): // a portability look-up found no such number
	case length >= 15 && (strings.HasPrefix(digits, "553") || strings.HasPrefix(digits, "551")):
		return national(digits[5:]) // the routing number that a portability look-up puts in front
	case length >= 19 && strings.HasPrefix(digits, "1111") && digits[7:9] == "55":
		return national(digits[9:]) // MagnusBilling's form of the same
	}
	return Number{}
}

func afterCountryCode(digits string) Number {
	if number := nonGeographic("0" + strings.TrimPrefix(digits, "0")); number.Kind != Unknown {
		return number
	}
	if sharedCost(digits) {
		return Number{Kind: Landline, Digits: digits}
	}
	return national(digits)
}

func afterTrunkZero(digits string) Number {
	if number := nonGeographic(digits); number.Kind != Unknown {
		return number
	}
	if len(digits) >= 13 {
		return national(digits[3:]) // past the carrier selection code
	}
	return national(digits[1:])
}

// afterExitCode reads what follows 00: a carrier selection code, then the country's code.
func afterExitCode(digits string) Number {
	if len(digits) < 9 {
		return Number{}
	}
	return abroad(digits[2:])
}

func abroad(digits string) Number {
	if len(digits) < 7 || len(digits) > 15 {
		return Number{}
	}
	return Number{Kind: International, Country: "+", Digits: digits}
}

func nonGeographic(digits string) Number {
	if len(digits) != 10 && len(digits) != 11 {
		return Number{}
	}
	switch digits[:4] {
	case "0800":
		return Number{Kind: TollFree, Digits: digits}
	case "0300", "0303", "0500", "0900":
		return Number{Kind: Service, Digits: digits}
	}
	return Number{}
}

func national(digits string) Number {
	if len(digits) < 10 || !isAreaCode(digits[0], digits[1]) {
		return Number{}
	}
	return Number{Kind: localKind(digits[2:]), Country: "+55", Digits: digits}
}

func localKind(digits string) Kind {
	switch {
	case len(digits) == 8 && '2' <= digits[0] && digits[0] <= '5':
		return Landline
	case len(digits) == 8 && digits[0] == '7', len(digits) == 9 && digits[0] == '9':
		return Mobile
	}
	return Unknown
}

func sharedCost(digits string) bool {
	if len(digits) != 8 {
		return false
	}
	head := digits[:4]
	return head[:3] == "300" || head[:3] == "400" || head == "4020" || head == "4370" || head == "4864"
}

func shortKind(digits string) Kind {
	switch digits {
	case "100", "112", "128", "153", "180", "181", "185", "188", "190", "191", "192", "193", "194", "197", "198", "199", "911":
		return Emergency
	}
	if len(digits) == 3 {
		return Service
	}
	if len(digits) > 3 && (digits[:3] == "103" || digits[:3] == "105" || digits[:3] == "106") {
		return Service
	}
	return Unknown
}

// areaCodes lists, for each first digit, the second digits in use.
var areaCodes = [10]string{
	1: "123456789", 2: "12478", 3: "1234578", 4: "123456789", 5: "1345",
	6: "123456789", 7: "134579", 8: "123456789", 9: "123456789",
}

func isAreaCode(first, second byte) bool { return strings.IndexByte(areaCodes[first-'0'], second) >= 0 }

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// DID is a number that a subscription receives calls on, in E.164.
type DID string

// UnmarshalText reads a Brazilian number with its area code, or a 0800 or 0300 number.
func (d *DID) UnmarshalText(text []byte) error {
	switch number := Parse(Dialled(string(text))); {
	case number.Country == "+55":
		*d = DID(number.String())
	case nonGeographic(number.Digits).Kind != Unknown:
		*d = DID("+55" + number.Digits[1:])
	case sharedCost(number.Digits):
		*d = DID("+55" + number.Digits)
	default:
		return fmt.Errorf("%q is not a Brazilian number with its area code, such as +551130000001", text)
	}
	return nil
}

// MobileOf returns a typed number as +55 and its digits if it is a mobile's with its area code, and else nothing.
func MobileOf(text string) string {
	if number := Parse(Dialled(text)); number.Kind == Mobile && number.Country != "" {
		return number.String()
	}
	return ""
}
