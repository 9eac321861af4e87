package tariff

import (
	"slices"

	"tronco/internal/value/money"
)

// Taxes is the carrier's rates, and the NFCom class (cClass) of each kind of service.
type Taxes struct {
	// These are inside the prices.
	ICMS    money.Percent `json:"icms_pct" sql:"t.icms_pct"`
	PIS     money.Percent `json:"pis_pct" sql:"t.pis_pct"`
	COFINS  money.Percent `json:"cofins_pct" sql:"t.cofins_pct"`
	FUST    money.Percent `json:"fust_pct" sql:"t.fust_pct"`
	FUNTTEL money.Percent `json:"funttel_pct" sql:"t.funttel_pct"`
	// These go on top of them.
	IBSState money.Percent `json:"ibs_state_pct" sql:"t.ibs_state_pct"`
	IBSCity  money.Percent `json:"ibs_city_pct" sql:"t.ibs_city_pct"`
	CBS      money.Percent `json:"cbs_pct" sql:"t.cbs_pct"`

	LinesClass     string `json:"lines_class" sql:"t.lines_class" jsonschema:"Of numbers and channels, such as 0100101."`
	PlanClass      string `json:"plan_class" sql:"t.plan_class" jsonschema:"Of packages and the top-up to a commitment, such as 0400101."`
	CallsClass     string `json:"calls_class" sql:"t.calls_class" jsonschema:"Of calls and adjustments, such as 0300102."`
	ChargesClass   string `json:"charges_class" sql:"t.charges_class" jsonschema:"Of one-off charges, such as 0200101."`
	TopUpClass     string `json:"top_up_class" sql:"t.top_up_class" jsonschema:"Of money paid into a wallet, such as 0500102."`
	WholesaleClass string `json:"wholesale_class" sql:"t.wholesale_class" jsonschema:"Of a reseller's wholesale and shortfall invoices, such as 0700101."`
}

// Service is a kind of thing that is sold, as a fiscal note tells them apart.
type Service string

// The services.
const (
	PlanService      Service = "plan"
	LinesService     Service = "lines"
	CallsService     Service = "calls"
	ChargesService   Service = "charges"
	TopUpService     Service = "top_up"
	WholesaleService Service = "wholesale"
)

// ClassOf returns a service's class.
func (t Taxes) ClassOf(service Service) string {
	return map[Service]string{
		PlanService: t.PlanClass, LinesService: t.LinesClass, CallsService: t.CallsClass,
		ChargesService: t.ChargesClass, TopUpService: t.TopUpClass, WholesaleService: t.WholesaleClass,
	}[service]
}

// Sale is an amount of one service.
type Sale struct {
	Service Service
	Amount  money.Cents
}

// Tax returns a rate's part of the sale.
func (s Sale) Tax(rate money.Percent) money.Cents { return share(s.Amount, rate) }

var services = map[LineKind]Service{
	PackageLine: PlanService, TopUpLine: PlanService, DIDLine: LinesService, ChannelLine: LinesService,
	LandlineLine: CallsService, MobileLine: CallsService, AdjustmentLine: CallsService, ChargeLine: ChargesService,
}

// Sales splits an amount among the services in proportion to what a document's lines charge for each. Discounts, credits
// and what a wallet paid thus come off all of them alike. A document with no lines is a reseller's.
func Sales(lines []Line, amount money.Cents) (sales []Sale) {
	var whole money.Cents
	for _, line := range lines {
		if service := services[line.Kind]; line.Sell > 0 {
			at := slices.IndexFunc(sales, func(s Sale) bool { return s.Service == service })
			if at < 0 {
				at, sales = len(sales), append(sales, Sale{Service: service})
			}
			sales[at].Amount, whole = sales[at].Amount+line.Sell, whole+line.Sell
		}
	}
	if sales == nil {
		sales, whole = []Sale{{WholesaleService, 1}}, 1
	}
	var weighed, given money.Cents
	for i := range sales {
		weighed += sales[i].Amount
		sales[i].Amount = amount.Times(int64(weighed), int64(whole)) - given
		given += sales[i].Amount
	}
	return slices.DeleteFunc(sales, func(s Sale) bool { return s.Amount <= 0 })
}

// OnTop returns the IBS and CBS of some sales, each rounded as its note has it.
func (t Taxes) OnTop(sales ...Sale) (tax money.Cents) {
	for _, sale := range sales {
		tax += sale.Tax(t.IBSState) + sale.Tax(t.IBSCity) + sale.Tax(t.CBS)
	}
	return tax
}

// Split shares an amount out among services.
type Split func(amount money.Cents) []Sale

// AsTopUp is the Split of money paid into a wallet.
func AsTopUp(amount money.Cents) []Sale { return []Sale{{TopUpService, amount}} }

// within returns the largest amount that a total covers together with its tax.
func (t Taxes) within(total money.Cents, split Split) money.Cents {
	const roundings = 12
	amount := total.Times(int64(money.HundredPercent), int64(money.HundredPercent+t.IBSState+t.IBSCity+t.CBS)) + roundings
	for amount+t.OnTop(split(amount)...) > total {
		amount--
	}
	return amount
}

// InTopUp returns the tax in all that was paid for a top-up.
func (t Taxes) InTopUp(paid money.Cents) money.Cents { return paid - t.within(paid, AsTopUp) }

// TaxedSale is a sale with the taxes on top of it.
type TaxedSale struct {
	Sale
	IBSState, IBSCity, CBS money.Cents
}

// Itemise returns the items of a note that comes to exactly what its payer pays. They are those of amount, if that and
// its tax are the total. Otherwise the tax comes out of the total, and a tax takes an odd cent, which the authority tolerates.
func (t Taxes) Itemise(amount, total money.Cents, split Split) (items []TaxedSale) {
	if amount+t.OnTop(split(amount)...) != total {
		amount = t.within(total, split)
	}
	odd := total - amount - t.OnTop(split(amount)...)
	for _, sale := range split(amount) {
		at := func(rate money.Percent) money.Cents {
			if rate == 0 || odd == 0 {
				return sale.Tax(rate)
			}
			odd--
			return sale.Tax(rate) + 1
		}
		items = append(items, TaxedSale{Sale: sale, CBS: at(t.CBS), IBSState: at(t.IBSState), IBSCity: at(t.IBSCity)})
	}
	return items
}

// TaxPart returns how much of a payment is tax, given what is left to pay of each. The two are paid off together, and what is over is no tax.
func TaxPart(paid, left, taxLeft money.Cents) money.Cents {
	if paid >= left+taxLeft {
		return taxLeft
	}
	return paid.Times(int64(taxLeft), int64(left+taxLeft))
}
