package apply

import (
	"context"
	"slices"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Move takes the subscriptions that are on older versions of a plan to its current one.
type Move struct {
	From      calendar.Day `json:"from"`
	AfterYear bool         `json:"after_year,omitzero" doc:"Leaves out those that will not have had their version for twelve months."`
}

// Moved is one subscription of a move, with what the first whole month comes to with the calls that it has so far.
type Moved struct {
	Subscription string      `json:"subscription"`
	Customer     string      `json:"customer"`
	Version      int32       `json:"version" doc:"The one that it leaves."`
	Before       money.Cents `json:"before_cents"`
	After        money.Cents `json:"after_cents"`
}

// MovePlan makes a move, all or nothing.
func MovePlan(ctx context.Context, db *database.DB, actor identity.Actor, slug, code string, move Move, options Options) (moved []Moved, err error) {
	var faults fault.List
	faults.Require(move.From != 0, "from")
	work := func(tx *database.DB) error {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err != nil {
			return err
		}
		if err := tx.LockBooks(ctx); err != nil {
			return err
		}
		refs, versions, err := move.pick(ctx, tx, resellerID, code)
		if err != nil {
			return err
		}
		directory, err := customers.LoadDirectory(ctx, tx)
		if err != nil {
			return err
		}
		month := (move.From - 1).Month() + 1
		before, err := billsOf(ctx, tx, resellerID, month, refs)
		if err != nil {
			return err
		}
		part := Part{Need: identity.ManagePlans, Path: []Level{{"resellers", "slug", slug}, {Key: "customers"}}}
		if _, err := part.Put(ctx, tx, actor, move.entries(directory, refs, code), Options{Literal: true, Overwrite: true, Now: options.Now}); err != nil {
			return err
		}
		after, err := billsOf(ctx, tx, resellerID, month, refs)
		moved = make([]Moved, len(after))
		for i := range after {
			payer := directory.Payer(refs[i])
			moved[i] = Moved{payer.Subscription, payer.LegalName, versions[i], tariff.Total(before[i].Lines).Sell, tariff.Total(after[i].Lines).Sell}
		}
		return err
	}
	err = actor.Do(ctx, db, identity.ManagePlans, faults, func(tx *database.DB) error {
		if options.DryRun {
			return tx.Rehearse(ctx, func() error { return work(tx) })
		}
		return work(tx)
	})
	return moved, err
}

// pick returns the subscriptions to move, and the version that each has on the day.
func (m Move) pick(ctx context.Context, tx *database.DB, resellerID int32, code string) (refs []customers.Ref, numbers []int32, err error) {
	versions, err := catalog.Versions(ctx, tx)
	if err != nil {
		return nil, nil, err
	}
	versions = slices.DeleteFunc(versions, func(v catalog.Version) bool { return v.ResellerID != resellerID || v.Code != code })
	if len(versions) == 0 {
		return nil, nil, fault.NotFound.New("there is no such plan")
	}
	byID, yearBefore := index(versions, func(v catalog.Version) int32 { return v.ID }), calendar.DayOf(m.From.Start().AddDate(-1, 0, 0))
	rows, err := customers.Plans.All(ctx, tx)
	for _, row := range rows {
		if version := byID[row.Value.PlanVersionID]; version != nil && !version.Current && row.Contains(m.From) && (!m.AfterYear || row.From <= yearBefore) {
			refs, numbers = append(refs, row.Value.Ref), append(numbers, version.Number)
		}
	}
	return refs, numbers, err
}

// entries returns the move as a setup file's customers.
func (m Move) entries(directory *customers.Directory, refs []customers.Ref, code string) []*Customer {
	entries, byDocument := []*Customer{}, map[string]*Customer{}
	for _, ref := range refs {
		payer := directory.Payer(ref)
		if byDocument[string(payer.Document)] == nil {
			entry := &Customer{Customer: customers.Customer{Document: payer.Document}}
			entries, byDocument[string(payer.Document)] = append(entries, entry), entry
		}
		entry := byDocument[string(payer.Document)]
		entry.Subscriptions = append(entry.Subscriptions, Subscription{
			Subscription: customers.Subscription{Code: payer.Subscription}, Plans: []OnPlan{{Step{From: m.From}, code}},
		})
	}
	return entries
}

func billsOf(ctx context.Context, tx *database.DB, resellerID int32, month calendar.Month, refs []customers.Ref) (priced []rating.PricedMonth, err error) {
	err = tx.AsCarrier(ctx, func(tx *database.DB) error {
		terms, err := rating.LoadTermsOf(ctx, tx, resellerID)
		if err == nil {
			priced, err = terms.Price(ctx, tx, month, refs)
		}
		return err
	})
	return priced, err
}
