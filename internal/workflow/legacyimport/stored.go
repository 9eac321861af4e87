package legacyimport

import (
	"cmp"
	"context"
	"fmt"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/legacy"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/provisioning"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/telco"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/postal"
)

// stored is what tronco has of a reseller before the import.
type stored struct {
	reseller  tenancy.Reseller
	sipDomain string
	// The first days of the reseller's first contract, and of anybody's.
	contractStarts, booksStart calendar.Day
	lastClosed                 calendar.Month
	plans                      map[string]bool
	customers                  map[string]*customer
	subscriptions              map[string]*subscription
	// holders has everybody's rows of each account code and number.
	holders map[string][]holding
	mapped  map[legacy.Key]legacy.Mapping
	foreign map[legacy.Key]string
}

type customer struct {
	customers.Customer
	address postal.Address
}

type subscription struct {
	customers.Subscription
	document string
	// These are the last of their timelines.
	plan, channels calendar.Dated[string]
	// The carrier's manual block is either the import's, or a person's.
	blockedByImport, blockedByCarrier bool
}

type holding struct {
	calendar.Period
	// holder is nil for another reseller's.
	holder *subscription
}

func read[T any](ctx context.Context, tx *database.DB, err *error, all func(context.Context, *database.DB) (T, error)) (value T) {
	if *err == nil {
		value, *err = all(ctx, tx)
	}
	return value
}

func loadStored(ctx context.Context, tx *database.DB, actor identity.Actor, slug string) (_ *stored, err error) {
	id, err := tenancy.ResellerID(ctx, tx, slug)
	if err != nil {
		return nil, err
	}
	s := &stored{plans: map[string]bool{}, customers: map[string]*customer{}, subscriptions: map[string]*subscription{}, holders: map[string][]holding{}}
	var byRef map[customers.Ref]*subscription
	if err := tx.AsReseller(ctx, id, func(tx *database.DB) (err error) {
		byRef, err = s.loadOwn(ctx, tx)
		return err
	}); err != nil {
		return nil, err
	}
	if s.mapped, s.foreign, err = legacy.Mappings(ctx, tx, id); err != nil {
		return nil, err
	}
	connection, err := provisioning.TheConnection(ctx, tx, actor)
	if err != nil {
		return nil, err
	}
	for _, own := range connection.Domains {
		if own.Reseller == slug {
			s.sipDomain = own.Domain
		}
	}
	blocks, err := control.Blocks.All(ctx, tx, actor, map[string]string{"reseller": slug, "in_force": "true", "reason": string(control.Manual)})
	for _, block := range blocks {
		if held := s.subscriptions[block.Subscription]; held != nil && block.Note == blockNote {
			held.blockedByImport = true
		}
	}
	for ref := range read(ctx, tx, &err, control.BlockedByCarrier) {
		cmp.Or(byRef[ref], &subscription{}).blockedByCarrier = true
	}
	for _, row := range read(ctx, tx, &err, pricing.Contracts.All) {
		if s.booksStart = min(cmp.Or(s.booksStart, row.From), row.From); row.Value.ResellerID == id {
			s.contractStarts = min(cmp.Or(s.contractStarts, row.From), row.From)
		}
	}
	for _, row := range read(ctx, tx, &err, telco.Accounts.All) {
		s.holders[row.Value.Code] = append(s.holders[row.Value.Code], holding{row.Period, byRef[row.Value.Ref]})
	}
	for _, row := range read(ctx, tx, &err, telco.DIDs.All) {
		s.holders[string(row.Value.Number)] = append(s.holders[string(row.Value.Number)], holding{row.Period, byRef[row.Value.Ref]})
	}
	s.lastClosed = read(ctx, tx, &err, rating.LastClosed)
	return s, err
}

// loadOwn runs as the reseller, which sees only its own rows.
func (s *stored) loadOwn(ctx context.Context, tx *database.DB) (byRef map[customers.Ref]*subscription, err error) {
	for _, only := range read(ctx, tx, &err, tenancy.Resellers) {
		s.reseller = only
	}
	byRef, byID, planCodes := map[customers.Ref]*subscription{}, map[int32]*customer{}, map[int32]string{}
	for _, version := range read(ctx, tx, &err, catalog.Versions) {
		s.plans[version.Code], planCodes[version.ID] = true, version.Code
	}
	for _, c := range read(ctx, tx, &err, customers.Customers) {
		if byID[c.ID] = (&customer{Customer: c}); c.OwnUse {
			byID[c.ID].Document = ""
		} else {
			s.customers[string(c.Document)] = byID[c.ID]
		}
	}
	for _, a := range read(ctx, tx, &err, customers.Addresses) {
		if c := byID[a.CustomerID]; c != nil && a.Kind == mainAddress {
			c.address = a.Address
		}
	}
	for _, one := range read(ctx, tx, &err, customers.Subscriptions) {
		byRef[one.Ref] = &subscription{Subscription: one, document: string(byID[one.CustomerID].Document)}
		s.subscriptions[one.Code] = byRef[one.Ref]
	}
	for _, row := range read(ctx, tx, &err, customers.Plans.All) {
		if held := byRef[row.Value.Ref]; held != nil && row.From > held.plan.From {
			held.plan = calendar.Dated[string]{Period: row.Period, Value: planCodes[row.Value.PlanVersionID]}
		}
	}
	for _, row := range read(ctx, tx, &err, telco.Channels.All) {
		if held := byRef[row.Value.Ref]; held != nil && row.From > held.channels.From {
			held.channels = calendar.Dated[string]{Period: row.Period, Value: fmt.Sprint(row.Value.Quantity)}
		}
	}
	return byRef, err
}
