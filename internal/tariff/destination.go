package tariff

import (
	"fmt"
	"strings"

	"tronco/internal/value/calendar"
	"tronco/internal/value/phone"
)

// Destination is where a call went, as far as prices care. Its values are stored.
type Destination int16

// The destinations. Other and Free are both billed at nothing, but only Other is leakage.
const (
	Unknown Destination = iota
	Landline
	Mobile
	Other
	Free // emergency, toll-free and collect
)

var destinationNames = [...]string{"unknown", "landline_br", "mobile_br", "other", "free"}

func (d Destination) String() string { return destinationNames[d] }

// Priced reports whether calls to the destination have a price.
func (d Destination) Priced() bool { return d == Landline || d == Mobile }

// MarshalText writes the destination's name.
func (d Destination) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a destination's name.
func (d *Destination) UnmarshalText(text []byte) error {
	for known := Landline; known <= Free; known++ {
		if strings.EqualFold(string(text), known.String()) {
			*d = known
			return nil
		}
	}
	return fmt.Errorf("%q is not one of %s", text, strings.Join(destinationNames[1:], ", "))
}

// Prefixes is the operator's table of destinations, which overrides the shape of a number.
// The zero value is an empty table.
type Prefixes struct {
	rows    map[string]calendar.Timeline[Destination]
	longest int
}

// Add sends numbers that start with prefix, as phone.Number spells them, to a destination.
func (p *Prefixes) Add(prefix string, period calendar.Period, to Destination) {
	if p.rows == nil {
		p.rows = map[string]calendar.Timeline[Destination]{}
	}
	p.rows[prefix] = append(p.rows[prefix], calendar.Dated[Destination]{Period: period, Value: to})
	p.longest = max(p.longest, len(prefix))
}

// Destination returns where a number leads on a day: by its longest prefix, or else by its shape.
func (p *Prefixes) Destination(number phone.Number, day calendar.Day) Destination {
	byShape := shapes[number.Kind]
	if p.longest == 0 {
		return byShape
	}
	spelt := number.String()
	for length := min(p.longest, len(spelt)); length > 0; length-- {
		if to, found := p.rows[spelt[:length]].On(day); found {
			if to == Other && byShape == Free {
				return Free
			}
			return to
		}
	}
	return byShape
}

var shapes = [...]Destination{
	phone.Unknown:       Unknown,
	phone.Landline:      Landline,
	phone.Mobile:        Mobile,
	phone.Emergency:     Free,
	phone.TollFree:      Free,
	phone.Collect:       Free,
	phone.Service:       Other,
	phone.International: Other,
}
