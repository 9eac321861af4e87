package web

import (
	"cmp"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/sales"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// contractInput is a contract being typed. One choice names both the version and the tier.
type contractInput struct {
	from       calendar.Day
	tier       string
	commitment *money.Cents
	mode       tariff.Mode
}

func (in *contractInput) fields(book pricing.Book) []*kit.Field {
	var options []kit.Option
	for _, day := range newestFirst(book) {
		for _, tier := range book[day] {
			options = append(options, kit.Option{Value: day.String() + " " + tier.Code, Label: T("%s of %s, from %s a month").With(tier.Code, day, tier.MinCommitment)})
		}
	}
	return []*kit.Field{
		kit.Select("tier", "Tier", &in.tier, options...).Required().Wide(), kit.Date("from", "From", &in.from).Required(),
		kit.Money("commitment_cents", "Monthly minimum", &in.commitment).Hint("The least that the reseller pays, whatever it uses. Empty for the tier's own."),
		kit.Radios("billing_mode", "Who invoices the customers", &in.mode, billingModes.options()...),
	}
}

func (in *contractInput) chosen(book pricing.Book) (version string, tier pricing.Tier, commitment *money.Cents) {
	version, code, _ := strings.Cut(in.tier, " ")
	tier, _ = book.Tier(must(calendar.ParseDay(version)), code) // the field offered it
	return version, tier, cmp.Or(in.commitment, &tier.MinCommitment)
}

func (in *contractInput) entry(book pricing.Book) []entry {
	version, tier, commitment := in.chosen(book)
	return []entry{{"from": in.from, "price_version": version, "tier": tier.Code, "commitment_cents": commitment, "billing_mode": in.mode}}
}

func (in *contractInput) wholesale(book pricing.Book) *sales.Wholesale {
	version, tier, commitment := in.chosen(book)
	return &sales.Wholesale{PriceVersion: must(calendar.ParseDay(version)), Tier: tier.Code, Commitment: *commitment, Mode: in.mode}
}

func (in *contractInput) summary(book pricing.Book) any {
	_, tier, commitment := in.chosen(book)
	return []any{
		kit.Facts{{Label: T("From"), Value: in.from}, {Label: T("Monthly minimum"), Value: commitment}, {Label: T("Who invoices the customers"), Value: of(billingModes, in.mode)}},
		tierComparison([]pricing.Tier{tier}, nil),
	}
}

func (c *request) contractsCard() any {
	if !c.seesCosts() {
		return nil
	}
	history := kit.History{Today: c.today, Empty: kit.Empty{Title: "No contract", Note: "Nothing is billed until there is one."}}
	for _, k := range all(c, pricing.ContractList, c.where()) {
		history.Entries = append(history.Entries, kit.Dated{
			Period: calendar.Period(k.ListedPeriod), Actions: kit.Buttons{onlyIf(k.From > c.today, c.button("Remove", "/settings/contract/%s/remove", k.From))},
			What: locale.List{T("Tier %s of %s").With(k.Tier, k.PriceVersion), T("at least %s a month").With(k.Commitment), of(billingModes, k.Mode)},
		})
	}
	return kit.Card{Title: T("Contracts"), Actions: kit.Buttons{c.button("Send one to be signed", "/settings/proposal"), c.button("New contract", "/settings/contract")}, Body: history}
}

func contractOf(k pricing.ListedContract) contractInput {
	return contractInput{k.From, k.PriceVersion.String() + " " + k.Tier, &k.Commitment, k.Mode}
}

// nextContract starts from the latest one, and has a card of that.
func (c *request) nextContract(book pricing.Book) (in contractInput, was any) {
	in = contractInput{from: c.today, mode: tariff.CarrierInvoices}
	for _, latest := range first(c, pricing.ContractList.Ordered(true), c.where(), 1) {
		in = contractOf(latest)
		in.from = c.today.Month().Period().Until
		was = kit.Card{Title: T("The latest contract until now"), Body: new(contractOf(latest)).summary(book)}
	}
	return in, was
}

func addContract(c *request) form {
	book := c.book(pricing.TierList)
	in, was := c.nextContract(book)
	return form{
		title: T("New contract"), note: T("It starts on the first of a month, and ends the one before. One that starts on the same day as another replaces it."),
		groups: kit.Fields(in.fields(book)...), back: c.url("/settings"), done: T("Saved."),
		act: func() { c.put(identity.ManageResellers, entry{"contracts": in.entry(book)}, inReseller(c.slug)) },
		confirm: func(act func()) any {
			return []any{c.repriced(func() any { return T("%s will be billed under this contract.").With(c.within.LegalName) })(act), in.summary(book), was}
		},
	}
}

func removeContract(c *request) form {
	book := c.book(pricing.TierList)
	for _, k := range all(c, pricing.ContractList, c.where()) {
		if in := contractOf(k); k.From == c.dayParam() && k.From > c.today {
			return form{
				title: T("Remove this contract?"), note: T("It has not started. The one before it will go on."), before: in.summary(book),
				submit: "Remove", danger: true, back: c.url("/settings"), done: T("Removed."),
				act: func() {
					rows := in.entry(book)
					rows[0]["remove"] = true
					c.put(identity.ManageResellers, entry{"contracts": rows}, inReseller(c.slug))
				},
			}
		}
	}
	panic(halt{errNoPage})
}
