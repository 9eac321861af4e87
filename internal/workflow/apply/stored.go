package apply

import (
	"context"
	"slices"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/telco"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/value/calendar"
)

// named is the key of a record that has a name within its owner.
type named struct {
	owner int32
	name  string
}

// stored is the setup as the database has it, by the keys that a file uses.
type stored struct {
	carrier       tenancy.Carrier
	sources       map[string]*rating.Source
	rules         pricing.ContractRules
	resellers     map[string]*tenancy.Reseller
	priceLists    map[int32]pricing.PriceList
	plans         map[named]*catalog.Version
	planVersions  map[int32]*catalog.Version
	customers     map[named]*customers.Customer // an own-use customer has no name here
	addresses     map[named]*customers.Address
	contacts      map[named]*customers.Contact
	subscriptions map[named]*customers.Subscription
	debts         map[debtKey]*billing.Debt
	directory     *customers.Directory
	lastClosed    calendar.Month

	taxes     []dated.Row[pricing.Tax]
	cadences  []dated.Row[pricing.Cadence]
	prefixes  []dated.Row[rating.Prefix]
	contracts map[int32][]dated.Row[pricing.Contract]
	onPlans   map[customers.Ref][]dated.Row[customers.OnPlan]
	channels  map[customers.Ref][]dated.Row[telco.Allocation]
	accounts  []dated.Row[telco.Account]
	dids      []dated.Row[telco.DID]
}

type debtKey struct {
	customers.Ref
	reference string
}

// loader runs reads until the first that fails.
type loader struct {
	tx  *database.DB
	err error
}

func load[T any](ctx context.Context, l *loader, read func(context.Context, *database.DB) (T, error)) (value T) {
	if l.err == nil {
		value, l.err = read(ctx, l.tx)
	}
	return value
}

func index[T any, K comparable](list []T, key func(T) K) map[K]*T {
	byKey := make(map[K]*T, len(list))
	for i := range list {
		byKey[key(list[i])] = &list[i]
	}
	return byKey
}

func group[V dated.Value, K comparable](rows []dated.Row[V], key func(V) K) map[K][]dated.Row[V] {
	groups := map[K][]dated.Row[V]{}
	for _, row := range rows {
		groups[key(row.Value)] = append(groups[key(row.Value)], row)
	}
	return groups
}

// loadStored reads the whole setup or, far more quickly, one reseller's.
func loadStored(ctx context.Context, tx *database.DB, only int32) (s *stored, err error) {
	if only != 0 {
		err = tx.AsReseller(ctx, only, func(tx *database.DB) error {
			s, err = loadVisible(ctx, tx)
			return err
		})
		return s, err
	}
	if s, err = loadVisible(ctx, tx); err != nil {
		return nil, err
	}
	sources, err := rating.Sources(ctx, tx)
	s.sources = index(sources, func(s rating.Source) string { return s.Name })
	return s, err
}

func loadVisible(ctx context.Context, tx *database.DB) (*stored, error) {
	l := &loader{tx: tx}
	versions := load(ctx, l, catalog.Versions)
	s := &stored{
		carrier:      load(ctx, l, tenancy.LoadCarrier),
		rules:        load(ctx, l, pricing.LoadContractRules),
		resellers:    index(load(ctx, l, tenancy.Resellers), func(r tenancy.Reseller) string { return r.Slug }),
		priceLists:   map[int32]pricing.PriceList{},
		planVersions: index(versions, func(v catalog.Version) int32 { return v.ID }),
		plans: index(slices.DeleteFunc(slices.Clone(versions), func(v catalog.Version) bool { return !v.Current }),
			func(v catalog.Version) named { return named{v.ResellerID, v.Code} }),
		customers: index(load(ctx, l, customers.Customers), func(c customers.Customer) named {
			if c.OwnUse {
				return named{owner: c.ResellerID}
			}
			return named{c.ResellerID, string(c.Document)}
		}),
		addresses:     index(load(ctx, l, customers.Addresses), func(a customers.Address) named { return named{a.CustomerID, a.Kind} }),
		contacts:      index(load(ctx, l, customers.Contacts), func(c customers.Contact) named { return named{c.CustomerID, c.Role} }),
		subscriptions: index(load(ctx, l, customers.Subscriptions), func(s customers.Subscription) named { return named{s.ResellerID, s.Code} }),
		debts:         index(load(ctx, l, billing.Debts), func(d billing.Debt) debtKey { return debtKey{d.Ref, d.Reference} }),
		directory:     load(ctx, l, customers.LoadDirectory),
		lastClosed:    load(ctx, l, rating.LastClosed),

		taxes:     load(ctx, l, pricing.Taxes.All),
		cadences:  load(ctx, l, pricing.Cadences.All),
		prefixes:  load(ctx, l, rating.Prefixes.All),
		contracts: group(load(ctx, l, pricing.Contracts.All), func(c pricing.Contract) int32 { return c.ResellerID }),
		onPlans:   group(load(ctx, l, customers.Plans.All), func(p customers.OnPlan) customers.Ref { return p.Ref }),
		channels:  group(load(ctx, l, telco.Channels.All), func(a telco.Allocation) customers.Ref { return a.Ref }),
		accounts:  load(ctx, l, telco.Accounts.All),
		dids:      load(ctx, l, telco.DIDs.All),
	}
	for _, reseller := range s.resellers {
		s.priceLists[reseller.ID] = load(ctx, l, func(ctx context.Context, tx *database.DB) (pricing.PriceList, error) {
			return pricing.LoadPriceList(ctx, tx, reseller.ID)
		})
	}
	return s, l.err
}
