package paper

import (
	"context"
	"slices"

	"tronco/internal/domain/billing"
	"tronco/internal/tariff"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Part is one of the amounts that make up a total. Its label and its note are for locale to say.
type Part struct {
	Label, Note any
	Amount      money.Cents
}

// withoutZeros keeps the first part whatever its amount.
func withoutZeros(first Part, rest ...Part) []Part {
	return append([]Part{first}, slices.DeleteFunc(rest, func(p Part) bool { return p.Amount == 0 })...)
}

// working says how a line came to its amount.
func working(l billing.ShownLine) any {
	switch l.Kind {
	case tariff.LandlineLine, tariff.MobileLine:
		if l.Quantity == 0 {
			return text("included in the plan")
		}
		return text("%s at %s").With(locale.Minutes(l.Quantity), l.UnitPrice)
	case tariff.DIDLine, tariff.ChannelLine, tariff.PackageLine:
		switch {
		case l.Quantity == 0:
			return text("included in the plan")
		case l.Quantity%l.Per == 0:
			return text("%s × %s").With(l.Quantity/l.Per, l.UnitPrice)
		}
		return text("%s days' worth, at %s for %s days").With(l.Quantity, l.UnitPrice, l.Per)
	default:
		return nil
	}
}

// LinePart words a line. One that is not for the whole of month says which days it is for.
func LinePart(l billing.ShownLine, month calendar.Month) Part {
	var name any = LineName(l.Kind)
	note := locale.List{working(l)}
	if days := (calendar.Period{From: l.From, Until: l.Until}); month != 0 && days != month.Period() {
		note = append(note, days)
	}
	switch {
	case l.Description != "":
		name, note[0] = l.Description, name
	case l.Kind == tariff.AdjustmentLine:
		note = locale.List{text("Late calls or corrections for %s").With(l.Month)}
	}
	return Part{name, note, l.Sell}
}

// Explanation says what a document is for, if it has neither lines nor parts.
func Explanation(d billing.ListedDocument) any {
	switch d.Type {
	case billing.Shortfall:
		return text("The payout of %s came out below zero.").With(d.Month - 1)
	case billing.HeldFunds:
		return text("Customers' money that the reseller collected, and that paid the carrier's invoices.")
	case billing.OpeningDebt:
		return text("What was still owed in the system that was used before.")
	default:
		return nil
	}
}

// WholesaleParts returns what makes up a wholesale invoice.
func (p Printer) WholesaleParts(ctx context.Context, d billing.ListedDocument) ([]Part, error) {
	standings, err := billing.StandingList.All(ctx, p.DB, p.Actor,
		map[string]string{"reseller": d.Reseller, "month": d.Month.String(), "close": d.Month.String(), "mode": string(tariff.ResellerInvoices)})
	var own billing.Standing
	for _, standing := range standings {
		own = standing
	}
	owed := tariff.Standing{Cost: own.Cost, Minimum: own.Minimum}.Owed()
	return withoutZeros(
		Part{text("Cost of the month's statements"), nil, own.Cost},
		Part{text("Top-up to the monthly minimum"), text("The minimum is %s.").With(own.Minimum), owed - own.Cost},
		Part{text("Adjustments for earlier months"), nil, d.Charged - owed}), err
}

// PayoutParts returns what makes up a payout.
func (p Printer) PayoutParts(ctx context.Context, payout billing.Payout) ([]Part, error) {
	standings, err := billing.StandingList.All(ctx, p.DB, p.Actor, map[string]string{"reseller": payout.Reseller, "month": payout.Month.String()})
	var counted billing.Standing
	for _, standing := range standings {
		if standing.Close <= payout.Month+1 {
			counted = standing
		}
	}
	return withoutZeros(
		Part{text("Margin"), text("On the month's invoices that were paid by the end of %s.").With(payout.Month + 1), payout.Margin},
		Part{text("Shortfall"), text("Those invoices and own use cost %s, under the minimum of %s.").With(counted.Cost, counted.Minimum), -payout.Shortfall},
		Part{text("Adjustments for earlier months"), text("Invoices that were paid late or taken back, and the shortfall that they change."), payout.Adjustment},
		Part{text("Credit that the reseller gave to wallets"), nil, -payout.Granted}), err
}
