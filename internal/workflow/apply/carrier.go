package apply

import (
	"context"
	"fmt"
	"slices"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/telco"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// pending is what the walk gathers, to be written in a few statements at its end.
type pending struct {
	holders   map[customers.Ref]*holder
	contracts timeline[pricing.Contract]
	onPlans   timeline[customers.OnPlan]
	channels  timeline[telco.Allocation]
	accounts  holdings[telco.Account]
	dids      holdings[telco.DID]
	debts     []placed[billing.Debt]
	deposits  []placed[billing.Receipt]
}

type placed[T any] struct {
	at      Place
	subject Subject
	record  T
}

func (a *applier) newPending() pending {
	return pending{
		holders: map[customers.Ref]*holder{},
		contracts: timeline[pricing.Contract]{save: pricing.SaveContracts, describe: func(c pricing.Contract) string {
			return fmt.Sprintf("tier %s of %s, minimum R$ %s, %s,", c.Tier, c.PriceVersion, c.Commitment.Reais(), c.Mode)
		}},
		onPlans: timeline[customers.OnPlan]{save: customers.SavePlans, describe: func(p customers.OnPlan) string {
			version := database.ZeroIfNull(a.stored.planVersions[p.PlanVersionID])
			return fmt.Sprintf("%s (version %d)", version.Code, version.Number)
		}},
		channels: timeline[telco.Allocation]{save: telco.SaveChannels, describe: func(c telco.Allocation) string { return fmt.Sprint(c.Quantity) }},
		accounts: holdings[telco.Account]{
			kind: "account code", list: "sip_accounts", field: "accountcode",
			key: func(c telco.Account) string { return c.Code }, owner: func(c telco.Account) customers.Ref { return c.Ref },
			timeline: timeline[telco.Account]{save: telco.SaveAccounts, describe: func(c telco.Account) string { return a.heldBy(c.Ref) }},
		},
		dids: holdings[telco.DID]{
			kind: "DID", list: "dids", field: "number",
			key: func(d telco.DID) string { return string(d.Number) }, owner: func(d telco.DID) customers.Ref { return d.Ref },
			timeline: timeline[telco.DID]{save: telco.SaveDIDs, describe: func(d telco.DID) string { return a.heldBy(d.Ref) }},
		},
	}
}

func (a *applier) heldBy(ref customers.Ref) string {
	if owner := a.pending.holders[ref]; owner != nil {
		return "by " + owner.name.String()
	}
	return "by " + a.stored.directory.Payer(ref).String()
}

func (a *applier) applyTerms(ctx context.Context, file *File) {
	a.pending = a.newPending()
	if file.Carrier != nil {
		stored := database.NullIfZero(a.stored.carrier)
		put(ctx, a, file.Carrier.Place, Subject{Kind: "carrier"}, stored, amended(stored, tenancy.Carrier{}, file.Carrier.Place), tenancy.SaveCarrier)
	}
	for _, source := range file.Sources {
		a.applySource(ctx, source)
	}
	for _, version := range file.PriceVersions {
		a.applyPriceVersion(ctx, version)
	}
	a.applyTaxes(ctx, file)
	a.applyCadences(ctx, file)
	a.applyPrefixes(ctx, file.Prefixes)
	for i := range file.Resellers {
		a.applyReseller(ctx, &file.Resellers[i])
	}
	a.pending.contracts.flush(ctx, a)
	a.pending.onPlans.flush(ctx, a)
	a.pending.channels.flush(ctx, a)
	a.pending.accounts.settle(ctx, a, a.stored.accounts)
	a.pending.dids.settle(ctx, a, a.stored.dids)
}

func (a *applier) applySource(ctx context.Context, entry Source) {
	subject, stored := Subject{"source", entry.Name}, a.stored.sources[entry.Name]
	if !a.once(entry.Place, "name", subject) {
		return
	}
	wanted := amended(stored, rating.Source{}, entry.Place)
	// These two are single choices, so the file's replaces the stored one whole.
	if entry.has("account") {
		wanted.Account = entry.Account
	}
	if entry.has("columns") {
		wanted.Columns = entry.Columns
	}
	if stored != nil && slices.ContainsFunc(stored.InternalNumbers, func(pattern string) bool { return !slices.Contains(wanted.InternalNumbers, pattern) }) {
		a.warn(entry.Place, "fewer numbers are internal; %s", importAgain)
	}
	if stored != nil && stored.TimeZone != wanted.TimeZone {
		a.warn(entry.Place, "stored calls keep their times; if those are wrong, import their files again and resolve the conflicts")
	}
	put(ctx, a, entry.Place, subject, stored, wanted, rating.SaveSource)
}

const importAgain = "rows that were not billable when they were read are not stored, so import their files again"

func (a *applier) applyPriceVersion(ctx context.Context, entry PriceVersion) {
	subject, book := Subject{"price version", entry.EffectiveFrom.String()}, a.stored.rules.Book
	if entry.EffectiveFrom != 0 && !a.once(entry.Place, "effective_from", subject) {
		return
	}
	published, exists := book[entry.EffectiveFrom]
	if !exists {
		put(ctx, a, entry.Place, subject, nil, pricing.Version{EffectiveFrom: entry.EffectiveFrom, Tiers: entry.Tiers}, pricing.Publish)
		book[entry.EffectiveFrom] = entry.Tiers
		return
	}
	for i, tier := range entry.Tiers {
		if !slices.Contains(published, tier) {
			a.refuseField(entry.Place, fmt.Sprintf("tiers.%d.code", i),
				"%s is published and never changes, and tier %s differs from it; add a version with a later effective_from", subject, tier.Code)
		}
	}
}

func (a *applier) applyTaxes(ctx context.Context, file *File) {
	var rows []given[pricing.Tax]
	for _, entry := range file.Taxes {
		rows = append(rows, step(entry.Step, pricing.Tax(entry.Taxes)))
	}
	taxes := timeline[pricing.Tax]{save: pricing.SaveTaxes, describe: func(t pricing.Tax) string {
		return fmt.Sprintf("ICMS %s%%, IBS %s%% and %s%%, CBS %s%%,", t.ICMS, t.IBSState, t.IBSCity, t.CBS)
	}}
	rows = ending(a, succession(a, a.stored.taxes, rows, sameValue), calendar.Period{})
	taxes.edit(ctx, a, file.within("taxes"), Subject{Kind: "taxes"}, a.stored.taxes, rowsOf(rows))
	taxes.flush(ctx, a)
}

func (a *applier) applyCadences(ctx context.Context, file *File) {
	var rows []given[pricing.Cadence]
	for _, entry := range file.Cadences {
		rows = append(rows, step(entry.Step, pricing.Cadence(entry.Cadence)))
	}
	cadences := timeline[pricing.Cadence]{save: pricing.SaveCadences, describe: func(c pricing.Cadence) string {
		return fmt.Sprintf("%d/%d", c.Minimum, c.Increment)
	}}
	rows = ending(a, succession(a, a.stored.cadences, rows, sameValue), calendar.Period{})
	cadences.edit(ctx, a, file.within("cadences"), Subject{Kind: "cadence"}, a.stored.cadences, rowsOf(rows))
	cadences.flush(ctx, a)
}

func (a *applier) applyPrefixes(ctx context.Context, entries []Prefix) {
	prefixes := holdings[rating.Prefix]{
		kind: "prefix", field: "prefix",
		key: func(p rating.Prefix) string { return p.Prefix }, owner: func(rating.Prefix) customers.Ref { return customers.Ref{} },
		timeline: timeline[rating.Prefix]{save: rating.SavePrefixes, describe: func(p rating.Prefix) string { return "as " + p.Destination.String() }},
	}
	for _, entry := range entries {
		prefixes.rows = append(prefixes.rows, span(entry.Span, rating.NewPrefix(entry.Prefix, entry.Destination)))
	}
	prefixes.settle(ctx, a, a.stored.prefixes)
}
