package identity

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/fault"
)

// List is the frame of an operation that reads a list. Row-level security picks the rows. A field is left out
// unless the actor fits its only tag: carrier, staff (of the carrier or a reseller), costs, or detail for One.
type List[T any] struct {
	Need Permission
	// StaffOnly keeps the list from customers' users.
	StaffOnly bool
	listing.List[T]
	// Narrow, if set, returns one more condition for an actor, or nothing.
	Narrow func(Actor) string
}

// OfReseller is the usual filter of a list whose rows are a reseller's. Page turns its slug into an ID,
// which the other filters have as platform.reseller_id(). A tenant need not give it.
var OfReseller = listing.Equal("reseller", "t.reseller_id", "A reseller's slug.", nil)

// Labels returns what the actor may see of a row.
func (a Actor) Labels() (labels []string) {
	if a.IsCarrier() {
		labels = append(labels, "carrier")
	}
	if a.Role != database.Customer {
		labels = append(labels, "staff")
	}
	if a.Can(ReadCosts) {
		labels = append(labels, "costs")
	}
	return labels
}

// Page returns a page of the list.
func (l List[T]) Page(ctx context.Context, db *database.DB, a Actor, r listing.Request) (listing.Page[T], error) {
	if l.StaffOnly && a.Role == database.Customer {
		return listing.Page[T]{}, fault.Forbidden.New("this list is not for customers")
	}
	r.Labels, r.Today = slices.Concat(r.Labels, a.Labels()), a.Today
	if l.Narrow != nil {
		r.Where = l.Narrow(a)
	}
	return Read(ctx, db, a, l.Need, func(ctx context.Context, tx *database.DB) (page listing.Page[T], err error) {
		slug, named := r.Filters[OfReseller.Name]
		if (named || !a.IsCarrier()) && slices.ContainsFunc(l.Filters, func(f listing.Filter) bool { return f.Name == OfReseller.Name }) {
			if named {
				tenant, err := findTenant(ctx, tx, a, slug, "")
				if a.ResellerID = tenant.ResellerID; err != nil {
					return page, err
				}
			}
			filters := map[string]string{}
			maps.Copy(filters, r.Filters)
			r.Filters, filters[OfReseller.Name] = filters, fmt.Sprint(a.ResellerID)
		}
		err = tx.Transact(ctx, a.Scope, func(tx *database.DB) error {
			page, err = l.List.Page(ctx, tx, r)
			return err
		})
		return page, err
	})
}

// Ordered returns the list in another order, for which its table must have an index.
func (l List[T]) Ordered(newestFirst bool, key ...string) List[T] {
	if l.NewestFirst = newestFirst; key != nil {
		l.Key = key
	}
	return l
}

// One returns the row that some filters pick, with its details. What says what it is, for when there is none.
func (l List[T]) One(ctx context.Context, db *database.DB, a Actor, what string, filters map[string]string) (row T, err error) {
	page, err := l.Page(ctx, db, a, listing.Request{Filters: filters, Limit: 1, Labels: []string{"detail"}})
	if err != nil {
		return row, err
	}
	if len(page.Items) == 0 {
		return row, fault.NotFound.New("there is no such %s", what)
	}
	return page.Items[0], nil
}

const rowsAtATime = 10_000

// Each gives visit every row that the filters pick, a page at a time. No connection is held while visit runs.
func (l List[T]) Each(ctx context.Context, db *database.DB, a Actor, filters map[string]string, visit func([]T) error) error {
	for r := (listing.Request{Filters: filters, Limit: rowsAtATime}); ; {
		page, err := l.Page(ctx, db, a, r)
		if err != nil {
			return err
		}
		if err := visit(page.Items); err != nil || page.Next == "" {
			return err
		}
		r.Cursor = page.Next
	}
}

// All returns every row that the filters pick.
func (l List[T]) All(ctx context.Context, db *database.DB, a Actor, filters map[string]string) ([]T, error) {
	all := []T{}
	err := l.Each(ctx, db, a, filters, func(rows []T) error {
		all = append(all, rows...)
		return nil
	})
	return all, err
}
