package apply

import (
	"cmp"
	"context"
	"reflect"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
)

// tenant is a reseller as the walk has left it so far.
type tenant struct {
	tenancy.Reseller
	contracts []given[pricing.Contract]
	prices    pricing.PriceList
}

func (t *tenant) subject(kind, name string) Subject { return Subject{kind, t.Slug + "/" + name} }

func (t *tenant) billingStarts() calendar.Day {
	if len(t.contracts) == 0 {
		return t.BillingStarts
	}
	return max(t.BillingStarts, t.contracts[0].From)
}

func (a *applier) applyReseller(ctx context.Context, entry *Reseller) {
	subject, stored := Subject{"reseller", entry.Slug}, a.stored.resellers[entry.Slug]
	if !a.once(entry.Place, "slug", subject) {
		return
	}
	wanted := amended(stored, tenancy.NewReseller(), entry.Place)
	if stored != nil && stored.License.Number != "" && wanted.License.Number == "" {
		a.refuseField(entry.Place, "stfc_license", "a licence is not removed; set its verified_on to null")
	}
	save := tenancy.SaveReseller
	if stored != nil {
		settled := *stored
		if settled.Settings = wanted.Settings; reflect.DeepEqual(settled, wanted) {
			save = tenancy.SaveSettings
		}
	}
	t := &tenant{Reseller: put(ctx, a, entry.Place, subject, stored, wanted, save)}
	t.ID = a.idOr(t.ID)
	a.applyContracts(ctx, t, entry)
	if was := a.stored.contracts[t.ID]; len(was) > 0 && t.billingStarts() < max(was[0].From, stored.BillingStarts) {
		a.warn(entry.Place, "billing now starts earlier; %s", importAgain)
	}
	a.applyTierTable(ctx, t, entry.TierTable)
	for _, plan := range entry.Plans {
		a.applyPlan(ctx, t, plan)
	}
	a.warnBelowCost(t, entry)
	for i := range entry.OwnUse {
		a.applyOwnUse(ctx, t, &entry.OwnUse[i])
	}
	for i := range entry.Customers {
		a.applyCustomer(ctx, t, &entry.Customers[i])
	}
	a.gatherDebts(t, customers.Ref{ResellerID: t.ID}, customers.Name{Reseller: t.Slug}, entry.OpeningDebts)
}

func (a *applier) applyContracts(ctx context.Context, t *tenant, entry *Reseller) {
	var rows []given[pricing.Contract]
	for _, c := range entry.Contracts {
		rows = append(rows, step(c.Step, pricing.Contract{
			ResellerID: t.ID, PriceVersion: c.PriceVersion, Tier: c.Tier, Commitment: c.Commitment, Mode: c.Mode,
		}))
	}
	stored := a.stored.contracts[t.ID]
	t.contracts = ending(a, succession(a, stored, rows, sameValue), calendar.Period{})
	for i, contract := range t.contracts {
		a.refuse(cmp.Or(contract.at, entry.Place), a.stored.rules.Check(t.Reseller, contract.Row, i == 0))
	}
	if t.BillingStarts != 0 && t.BillingStarts < t.billingStarts() {
		a.refuseField(entry.Place, "billing_starts", "is before the first contract, which starts on %s", t.billingStarts())
	}
	a.pending.contracts.edit(ctx, a, entry.within("contracts"), Subject{"contract", t.Slug}, stored, rowsOf(t.contracts))
}

func (a *applier) applyTierTable(ctx context.Context, t *tenant, entry *TierTable) {
	t.prices = a.stored.priceLists[t.ID]
	if t.prices.Book = a.stored.rules.Book; t.prices.Overrides == nil {
		t.prices.Overrides = map[string]pricing.Override{}
	}
	if entry == nil {
		return
	}
	stored := database.NullIfZero(t.prices.Table)
	wanted := amended(stored, pricing.TierTable{ResellerID: t.ID}, entry.Place)
	if wanted.PriceVersion != 0 && t.prices.Book[wanted.PriceVersion] == nil {
		_, faults := t.prices.Book.Tier(wanted.PriceVersion, "")
		a.refuse(entry.Place, faults)
	}
	t.prices.Table = put(ctx, a, entry.Place, Subject{"tier table", t.Slug}, stored, wanted, pricing.SaveTierTable)

	for _, override := range entry.Overrides {
		subject := t.subject("override", override.Tier)
		if !a.once(override.Place, "tier", subject) {
			continue
		}
		a.sellPrices(t, override.Place, override.Tier)
		stored := database.NullIfZero(t.prices.Overrides[override.Tier])
		wanted := amended(stored, pricing.Override{ResellerID: t.ID}, override.Place)
		t.prices.Overrides[override.Tier] = put(ctx, a, override.Place, subject, stored, wanted, pricing.SaveOverride)
	}
}

// sellPrices returns the reseller's prices for the tier that an entry names.
func (a *applier) sellPrices(t *tenant, at Place, tier string) tariff.Prices {
	prices, faults := t.prices.Sell(tier)
	// A table that names no known version has had its fault, and its plans need not repeat it.
	if t.prices.Table.ResellerID == 0 || t.prices.Book[t.prices.Table.PriceVersion] != nil {
		a.refuse(at, faults)
	}
	return prices
}

// applyPlan makes a new version if the plan, or what its tier sells for, is no longer as in the current one.
func (a *applier) applyPlan(ctx context.Context, t *tenant, entry Plan) {
	subject, key := t.subject("plan", entry.Code), named{t.ID, entry.Code}
	if !a.once(entry.Place, "code", subject) {
		return
	}
	for kind, amount := range map[tariff.PlanKind]string{tariff.Package: "price_cents", tariff.Commitment: "commitment_cents"} {
		if value := child(entry.node, amount); entry.Kind == kind && (value == nil || isNull(value)) {
			a.refuseField(entry.Place, amount, "is required in a %s plan", kind)
		}
	}
	stored := a.stored.plans[key]
	wanted := database.ZeroIfNull(stored)
	overage := tariff.ChargeOverage
	if entry.Kind == tariff.Package {
		overage = t.Settings.DefaultOverage
	}
	wanted.ResellerID, wanted.Plan, wanted.Prices = t.ID, entry.Plan, a.sellPrices(t, entry.Place, entry.Tier)
	wanted.Name, wanted.Overage = cmp.Or(entry.Name, entry.Code), cmp.Or(entry.Overage, overage)
	version := put(ctx, a, entry.Place, subject, stored, wanted, catalog.AddVersion)
	version.ID = a.idOr(version.ID)
	a.stored.plans[key], a.stored.planVersions[version.ID] = &version, &version
}

// warnBelowCost compares the file's plans with the reseller's latest contract.
func (a *applier) warnBelowCost(t *tenant, entry *Reseller) {
	if len(t.contracts) == 0 || !a.actor.Can(identity.ReadCosts) {
		return
	}
	contract := t.contracts[len(t.contracts)-1].Value
	cost, _ := t.prices.Book.Tier(contract.PriceVersion, contract.Tier) // an unknown tier has been reported, and costs nothing
	for _, plan := range entry.Plans {
		for _, kind := range a.stored.plans[named{t.ID, plan.Code}].Below(cost.Prices) {
			a.warn(plan.Place, "%s sells %s below the reseller's cost", t.subject("plan", plan.Code), kind)
		}
	}
}
