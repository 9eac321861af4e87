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
	"tronco/internal/value/taxid"
)

// Move takes the subscriptions that are on older versions of a plan to its current one.
type Move struct {
	From      calendar.Day `json:"from"`
	AfterYear bool         `json:"after_year,omitzero" doc:"Leaves out those that will not have had their version for twelve months."`
}

// Moved is one row of a move, with what its first whole month comes to with the calls so far. A row that has no whole month has its first.
type Moved struct {
	Subscription string         `json:"subscription"`
	Customer     string         `json:"customer"`
	Version      int32          `json:"version" doc:"The one that it leaves."`
	From         calendar.Day   `json:"from" doc:"Later than the move's, if it was to start on that version later."`
	Month        calendar.Month `json:"month"`
	Before       money.Cents    `json:"before_cents"`
	After        money.Cents    `json:"after_cents"`

	ref      customers.Ref
	document taxid.ID
}

// MovePlan makes a move, all or nothing.
func MovePlan(ctx context.Context, db *database.DB, actor identity.Actor, slug, code string, move Move, options Options) (moved []Moved, result *Result, err error) {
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
		if moved, err = move.pick(ctx, tx, resellerID, code); err != nil {
			return err
		}
		if err := priceMoved(ctx, tx, resellerID, moved, func(m *Moved, sell money.Cents) { m.Before = sell }); err != nil {
			return err
		}
		part := Part{Need: identity.ManagePlans, Path: []Level{{"resellers", "slug", slug}, {Key: "customers"}}}
		if result, err = part.Put(ctx, tx, actor, entriesOf(moved, code), Options{Literal: true, Overwrite: true, Now: options.Now}); err != nil {
			return err
		}
		return priceMoved(ctx, tx, resellerID, moved, func(m *Moved, sell money.Cents) { m.After = sell })
	}
	err = actor.Do(ctx, db, identity.ManagePlans, faults, func(tx *database.DB) error {
		if options.DryRun {
			return tx.Rehearse(ctx, func() error { return work(tx) })
		}
		return work(tx)
	})
	return moved, result, err
}

// pick returns the rows that have an older version on the move's day or after it.
func (m Move) pick(ctx context.Context, tx *database.DB, resellerID int32, code string) ([]Moved, error) {
	versions, err := catalog.Versions(ctx, tx)
	if err != nil {
		return nil, err
	}
	versions = slices.DeleteFunc(versions, func(v catalog.Version) bool { return v.ResellerID != resellerID || v.Code != code })
	if len(versions) == 0 {
		return nil, fault.NotFound.New("there is no such plan")
	}
	directory, err := customers.LoadDirectory(ctx, tx)
	if err != nil {
		return nil, err
	}
	byID, yearBefore := index(versions, func(v catalog.Version) int32 { return v.ID }), calendar.DayOf(m.From.Start().AddDate(-1, 0, 0))
	rows, err := customers.Plans.All(ctx, tx)
	moved := []Moved{}
	for _, row := range rows {
		version, from := byID[row.Value.PlanVersionID], max(m.From, row.From)
		if version == nil || version.Current || !row.Contains(from) || m.AfterYear && row.From > yearBefore {
			continue
		}
		month, payer := (from-1).Month()+1, directory.Payer(row.Value.Ref)
		if row.End() < month.Period().Until {
			month = from.Month()
		}
		moved = append(moved, Moved{
			Subscription: payer.Subscription, Customer: payer.LegalName, Version: version.Number, From: from, Month: month, ref: row.Value.Ref, document: payer.Document,
		})
	}
	return moved, err
}

// entriesOf returns a move as a setup file's customers.
func entriesOf(moved []Moved, code string) []*Customer {
	entries, byDocument := []*Customer{}, map[taxid.ID]*Customer{}
	for _, m := range moved {
		if byDocument[m.document] == nil {
			byDocument[m.document] = &Customer{Customer: customers.Customer{Document: m.document}}
			entries = append(entries, byDocument[m.document])
		}
		own := &byDocument[m.document].Subscriptions
		at := slices.IndexFunc(*own, func(s Subscription) bool { return s.Code == m.Subscription })
		if at < 0 {
			at, *own = len(*own), append(*own, Subscription{Subscription: customers.Subscription{Code: m.Subscription}})
		}
		(*own)[at].Plans = append((*own)[at].Plans, OnPlan{Step{From: m.From}, code})
	}
	return entries
}

func priceMoved(ctx context.Context, tx *database.DB, resellerID int32, moved []Moved, note func(*Moved, money.Cents)) error {
	rows, refs := map[calendar.Month][]*Moved{}, map[calendar.Month][]customers.Ref{}
	for i, m := range moved {
		rows[m.Month], refs[m.Month] = append(rows[m.Month], &moved[i]), append(refs[m.Month], m.ref)
	}
	return tx.AsCarrier(ctx, func(tx *database.DB) error {
		terms, err := rating.LoadTermsOf(ctx, tx, resellerID)
		if err != nil {
			return err
		}
		for month := range rows {
			distinct := customers.Distinct(slices.Clone(refs[month]))
			priced, err := terms.Price(ctx, tx, month, distinct)
			if err != nil {
				return err
			}
			sells := map[customers.Ref]money.Cents{}
			for i, ref := range distinct {
				sells[ref] = tariff.Total(priced[i].Lines).Sell
			}
			for _, m := range rows[month] {
				note(m, sells[m.ref])
			}
		}
		return nil
	})
}
