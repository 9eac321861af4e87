// Package tariff is the money rules as pure functions, with no database and no clock.
// Nothing else in tronco prices anything. docs/billing-rules.md says the same in words.
package tariff

import (
	"tronco/internal/value/money"
)

// Prices are the unit prices of one tier, as cost or as sell.
type Prices struct {
	DID      money.Cents `json:"did_cents" jsonschema:"Monthly price of a DID."`
	Channel  money.Cents `json:"channel_cents" jsonschema:"Monthly price of a channel."`
	Landline money.Rate  `json:"landline_cents_per_min"`
	Mobile   money.Rate  `json:"mobile_cents_per_min"`
}

// Override replaces single values of a marked-up tier.
type Override struct {
	DID      *money.Cents `json:"did_cents,omitzero"`
	Channel  *money.Cents `json:"channel_cents,omitzero"`
	Landline *money.Rate  `json:"landline_cents_per_min,omitzero"`
	Mobile   *money.Rate  `json:"mobile_cents_per_min,omitzero"`
}

// MarkedUp returns a reseller's sell prices for the carrier's tier p.
func (p Prices) MarkedUp(markup money.Percent, override Override) Prices {
	return Prices{
		DID:      markedUp(p.DID, markup, override.DID),
		Channel:  markedUp(p.Channel, markup, override.Channel),
		Landline: markedUp(p.Landline, markup, override.Landline),
		Mobile:   markedUp(p.Mobile, markup, override.Mobile),
	}
}

func markedUp[T money.Cents | money.Rate](price T, markup money.Percent, override *T) T {
	if override != nil {
		return *override
	}
	return money.Raise(price, markup)
}

// Below returns what the sell prices p offer for less than cost.
func (p Prices) Below(cost Prices) []LineKind {
	var kinds []LineKind
	for _, kind := range []LineKind{DIDLine, ChannelLine, LandlineLine, MobileLine} {
		if p.of(kind) < cost.of(kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func (p Prices) of(kind LineKind) money.Rate {
	switch kind {
	case DIDLine:
		return p.DID.Rate()
	case ChannelLine:
		return p.Channel.Rate()
	case LandlineLine:
		return p.Landline
	case MobileLine:
		return p.Mobile
	default:
		return 0
	}
}

func (p Prices) perMinute(to Destination) money.Rate {
	if to == Mobile {
		return p.Mobile
	}
	return p.Landline
}
