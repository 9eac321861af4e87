package paper

import (
	"tronco/internal/domain/catalog"
	"tronco/internal/tariff"
	"tronco/internal/ui/locale"
)

// Detail is a label and its value, both for locale to say.
type Detail struct{ Label, Value any }

func when(condition bool, value any) any {
	if condition {
		return value
	}
	return nil
}

// Includes says what a plan's monthly amount buys.
func Includes(p catalog.Plan) locale.List {
	if p.Kind == tariff.Commitment {
		return locale.List{text("Pay for what is used")}
	}
	return locale.List{
		when(p.DIDs > 0, locale.Count(p.DIDs, "%s number", "%s numbers")), when(p.Channels > 0, locale.Count(p.Channels, "%s channel", "%s channels")),
		when(p.Franchise.Pooled > 0, text("%s min to landlines and mobiles").With(p.Franchise.Pooled)), when(p.Franchise.Landline > 0, text("%s min to landlines").With(p.Franchise.Landline)),
		when(p.Franchise.Mobile > 0, text("%s min to mobiles").With(p.Franchise.Mobile)), when(p.Overage == tariff.BlockOverage, text("then calls stop")),
	}
}

// UnitPrices names the four prices of a plan or a tier.
func UnitPrices(p tariff.Prices) []Detail {
	return []Detail{{text("Number, a month"), p.DID}, {text("Channel, a month"), p.Channel}, {text("Landline, a minute"), p.Landline}, {text("Mobile, a minute"), p.Mobile}}
}

// TrialTerms says what a trial gives, or nothing if there is none.
func TrialTerms(t catalog.Trial) any {
	return when(t.Days > 0, text("%s min, for %s").With(t.Minutes, locale.Count(t.Days, "%s day", "%s days")))
}
