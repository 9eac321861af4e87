package rating

import (
	"cmp"
	"context"
	"strings"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
)

// Terms is a view in memory of the dated terms. What all tenants share is loaded at once,
// and subscriptions as they are needed, so a small file reads little.
type Terms struct {
	version       int64
	cadences      calendar.Timeline[tariff.Cadence]
	prefixes      tariff.Prefixes
	sources       map[int32]*dialPlan
	resellers     map[int32]*tariff.Reseller
	plans         map[int32]*tariff.Plan
	subscriptions map[customers.Ref]*subscription
	holders       map[string]calendar.Timeline[*subscription]
	limits        map[int32]resellerLimits
}

type subscription struct {
	tariff.Subscription
	ref          customers.Ref
	limit        *Limit
	trialMinutes *int32
	// terms are those of the months asked for so far.
	terms  []*term
	months []calendar.Period
}

type term struct {
	tariff.Term
	subscription *subscription
	// spent is a usage at which the franchise was found to be gone. Only a change of terms
	// can bring it back, so it need not be read again.
	spent *tariff.Seconds
}

// termOn returns the subscription's term on a day, or nil.
func (s *subscription) termOn(day calendar.Day) *term {
	for _, t := range s.terms {
		if t.Contains(day) {
			return t
		}
	}
	for _, month := range s.months {
		if month.Contains(day) {
			return nil
		}
	}
	s.months = append(s.months, day.Month().Period())
	for _, t := range s.Terms(day.Month()) {
		s.terms = append(s.terms, &term{Term: t, subscription: s})
	}
	return s.termOn(day)
}

func newTerms() *Terms {
	return &Terms{
		sources: map[int32]*dialPlan{}, resellers: map[int32]*tariff.Reseller{}, plans: map[int32]*tariff.Plan{},
		subscriptions: map[customers.Ref]*subscription{}, holders: map[string]calendar.Timeline[*subscription]{},
	}
}

// LoadTermsOf starts a view that can price one reseller's months and say where they stand, but cannot judge a call.
func LoadTermsOf(ctx context.Context, tx *database.DB, resellerID int32) (*Terms, error) {
	t := newTerms()
	return t, tx.AsReseller(ctx, resellerID, func(tx *database.DB) error {
		return cmp.Or(t.loadPlans(ctx, tx), t.loadPrices(ctx, tx), t.loadLimits(ctx, tx))
	})
}

// LoadTerms starts a view of the terms. It stays true while the transaction shares or locks the books.
func LoadTerms(ctx context.Context, tx *database.DB) (*Terms, error) {
	t := newTerms()
	var err error
	if t.version, err = store.New(tx).TermsVersion(ctx); err != nil {
		return nil, err
	}
	for _, load := range []func(context.Context, *database.DB) error{t.loadNumbering, t.loadPlans, t.loadPrices, t.loadLimits} {
		if err := load(ctx, tx); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// current returns t if the terms have not changed since it was loaded, and a new view otherwise.
func (t *Terms) current(ctx context.Context, tx *database.DB) (*Terms, error) {
	if t != nil {
		if version, err := store.New(tx).TermsVersion(ctx); err != nil || version == t.version {
			return t, err
		}
	}
	return LoadTerms(ctx, tx)
}

func (t *Terms) loadNumbering(ctx context.Context, tx *database.DB) error {
	sources, err := Sources(ctx, tx)
	if err != nil {
		return err
	}
	for _, source := range sources {
		t.sources[source.ID] = newDialPlan(source)
	}
	prefixes, err := Prefixes.All(ctx, tx)
	for _, row := range prefixes {
		t.prefixes.Add(row.Value.Prefix, row.Period, row.Value.Destination)
	}
	return err
}

func (t *Terms) loadPlans(ctx context.Context, tx *database.DB) error {
	versions, err := catalog.Versions(ctx, tx)
	for _, version := range versions {
		t.plans[version.ID] = version.Terms()
	}
	return err
}

func (t *Terms) loadPrices(ctx context.Context, tx *database.DB) error {
	cadences, err := pricing.Cadences.All(ctx, tx)
	if err != nil {
		return err
	}
	for _, row := range cadences {
		t.cadences.Add(row.From, row.Until, tariff.Cadence(row.Value))
	}
	contracts, err := store.New(tx).Contracts(ctx)
	for _, row := range contracts {
		reseller := t.Reseller(row.ResellerID)
		reseller.BillingStarts = row.BillingStarts
		reseller.Contracts.Add(row.ValidFrom, row.ValidUntil, tariff.Contract{
			Commitment: row.CommitmentCents, Mode: row.BillingMode,
			Cost: tariff.Prices{DID: row.DidCents, Channel: row.ChannelCents, Landline: row.LandlineCentsPerMin, Mobile: row.MobileCentsPerMin},
		})
	}
	return err
}

// Reseller returns a reseller's terms.
func (t *Terms) Reseller(id int32) *tariff.Reseller {
	if t.resellers[id] == nil {
		t.resellers[id] = &tariff.Reseller{ID: id}
	}
	return t.resellers[id]
}

// BillingStarts returns the first month that any reseller is billed for, or zero if none is.
func (t *Terms) BillingStarts() (first calendar.Month) {
	for _, reseller := range t.resellers {
		if billed := reseller.Billed(); !billed.Empty() && (first == 0 || billed.From.Month() < first) {
			first = billed.From.Month()
		}
	}
	return first
}

// Subscription returns the terms of a subscription that Load has brought in, or nil.
func (t *Terms) Subscription(ref customers.Ref) *tariff.Subscription {
	if s := t.subscriptions[ref]; s != nil {
		return &s.Subscription
	}
	return nil
}

// Load brings subscriptions, with their plans and channels, into the view.
func (t *Terms) Load(ctx context.Context, tx *database.DB, refs []customers.Ref) error {
	var missing []customers.Ref
	for _, ref := range refs {
		if t.subscriptions[ref] == nil {
			missing = append(missing, ref)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	resellers, ids := customers.Columns(customers.Distinct(missing))
	rows, err := store.New(tx).SubscriptionTerms(ctx, resellers, ids)
	if err != nil {
		return err
	}
	for _, row := range rows {
		ref := customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.ID}
		t.subscriptions[ref] = &subscription{ref: ref, trialMinutes: row.TrialMinutes, limit: t.limits[row.ResellerID].of(row.CreditLimitCents), Subscription: tariff.Subscription{
			ID: row.ID, Reseller: t.Reseller(row.ResellerID), OwnUse: row.OwnUse, Prepaid: row.Prepaid,
			Period: calendar.Period{From: row.ValidFrom, Until: row.ValidUntil},
		}}
	}
	channels, err := store.New(tx).SubscriptionChannels(ctx, resellers, ids)
	if err != nil {
		return err
	}
	for _, row := range channels {
		t.subscriptions[customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID}].Channels.Add(row.ValidFrom, row.ValidUntil, row.Quantity)
	}
	plans, err := store.New(tx).SubscriptionPlans(ctx, resellers, ids)
	for _, row := range plans {
		if t.plans[row.PlanVersionID] == nil { // made since the view began, by a writer that it does not lock out
			if err := t.loadPlans(ctx, tx); err != nil {
				return err
			}
		}
		s := t.subscriptions[customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID}]
		s.Plans.Add(row.ValidFrom, row.ValidUntil, t.plans[row.PlanVersionID])
	}
	return err
}

// maxCodes bounds the account codes remembered, against a file in which each row has another.
const maxCodes = 500_000

func (t *Terms) boundHolders() {
	if len(t.holders) > maxCodes {
		clear(t.holders)
	}
}

// loadHolders brings in who has held these account codes.
func (t *Terms) loadHolders(ctx context.Context, tx *database.DB, codes []string) error {
	var missing []string
	for _, code := range codes {
		if _, known := t.holders[code]; !known {
			code = strings.Clone(code) // or the view would keep a whole block of its batch's texts alive
			t.holders[code] = nil
			missing = append(missing, code)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	rows, err := store.New(tx).AccountHolders(ctx, missing)
	if err != nil {
		return err
	}
	refs := make([]customers.Ref, len(rows))
	for i, row := range rows {
		refs[i] = customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID}
	}
	if err := t.Load(ctx, tx, refs); err != nil {
		return err
	}
	for i, row := range rows {
		holders := t.holders[row.Accountcode]
		holders.Add(row.ValidFrom, row.ValidUntil, t.subscriptions[refs[i]])
		t.holders[row.Accountcode] = holders
	}
	return nil
}

// pluck returns one field of every item.
func pluck[T, F any](items []T, field func(*T) F) []F {
	fields := make([]F, len(items))
	for i := range items {
		fields[i] = field(&items[i])
	}
	return fields
}
