package pricing

import (
	"context"
	"regexp"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Tax is the rates and the classes of a period.
type Tax tariff.Taxes

// Taxes is their table.
const Taxes dated.Table[Tax] = "pricing.taxes"

var itemClass = regexp.MustCompile(`^[0-4]\d{6}$`)

// Check returns the row's faults.
func (t Tax) Check() (faults fault.List) {
	for _, rate := range []struct {
		field string
		value money.Percent
	}{
		{"icms_pct", t.ICMS}, {"pis_pct", t.PIS}, {"cofins_pct", t.COFINS}, {"fust_pct", t.FUST}, {"funttel_pct", t.FUNTTEL},
		{"ibs_state_pct", t.IBSState}, {"ibs_city_pct", t.IBSCity}, {"cbs_pct", t.CBS},
	} {
		fault.Between(&faults, rate.field, rate.value, 0, money.HundredPercent)
	}
	for _, service := range []tariff.Service{tariff.LinesService, tariff.PlanService, tariff.CallsService, tariff.ChargesService, tariff.TopUpService, tariff.WholesaleService} {
		faults.Check(itemClass.MatchString(tariff.Taxes(t).ClassOf(service)), string(service)+"_class", "must be a cClass of seven digits, such as 0100101")
	}
	return faults
}

// SaveTaxes changes the timeline of taxes. Documents that are issued keep the tax that they have.
func SaveTaxes(ctx context.Context, db *database.DB, actor identity.Actor, edit dated.Edit[Tax]) error {
	return actor.Do(ctx, db, identity.ManagePrices, nil, func(tx *database.DB) error { return Taxes.Write(ctx, tx, edit) })
}

// LoadTaxes returns the timeline.
func LoadTaxes(ctx context.Context, tx *database.DB) (timeline calendar.Timeline[tariff.Taxes], err error) {
	rows, err := Taxes.All(ctx, tx)
	for _, row := range rows {
		timeline.Add(row.From, row.Until, tariff.Taxes(row.Value))
	}
	return timeline, err
}

// ListedTax is a row of the timeline of taxes.
type ListedTax struct {
	tariff.Taxes
	ListedPeriod
}

// TaxList lists the timeline.
var TaxList = identity.List[ListedTax]{Need: identity.ReadSetup, List: listing.List[ListedTax]{From: "pricing.taxes t", Key: []string{"t.valid_from"}}}
