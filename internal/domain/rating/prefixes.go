package rating

import (
	"context"
	"regexp"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/tariff"
	"tronco/internal/value/fault"
)

// Prefix sends the numbers that start with it to a destination, whatever their shape.
type Prefix struct {
	Prefix      string             `json:"prefix"`
	Destination tariff.Destination `json:"destination"`
}

// Prefixes is the operator's prefix table.
const Prefixes dated.Table[Prefix] = "rating.destination_prefixes"

var prefixShape = regexp.MustCompile(`^\+?\d{1,20}$`)

// NewPrefix returns a row of the prefix table. Switches write Brazil's numbers as 55 and the rest, so that is taken for +55.
func NewPrefix(prefix string, to tariff.Destination) Prefix {
	if strings.HasPrefix(prefix, "55") {
		prefix = "+" + prefix
	}
	return Prefix{Prefix: prefix, Destination: to}
}

// Check returns the prefix's faults.
func (p Prefix) Check() (faults fault.List) {
	faults.Check(prefixShape.MatchString(p.Prefix), "prefix", "%q is not digits, such as +551191 or 0300", p.Prefix)
	faults.Check(!strings.HasPrefix(p.Prefix, "00"), "prefix", "write an international prefix with + and the country's code")
	faults.Require(p.Destination != tariff.Unknown, "destination")
	return faults
}

// SavePrefixes changes the prefix table.
func SavePrefixes(ctx context.Context, db *database.DB, actor identity.Actor, edit dated.Edit[Prefix]) error {
	return actor.Do(ctx, db, identity.ManagePrices, nil, func(tx *database.DB) error { return Prefixes.Write(ctx, tx, edit) })
}
