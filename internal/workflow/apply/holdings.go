package apply

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tronco/internal/domain/customers"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/platform/keys"
	"tronco/internal/value/calendar"
)

// holdings gathers the rows of a table in which a key, such as an account code, has one row on any day.
// They are settled after the walk, because a key can pass from one reseller's subscription to another's.
type holdings[V dated.Value] struct {
	timeline[V]
	kind string
	// list and field are the file's keys for the rows and for what they hold.
	list, field string
	key         func(V) string
	owner       func(V) customers.Ref
	rows        []given[V]
}

// holder is a subscription that the file lists.
type holder struct {
	at       Place
	name     customers.Name
	was, now calendar.Period
}

func (h *holdings[V]) settle(ctx context.Context, a *applier, stored []dated.Row[V]) {
	storedByKey, givenByKey := group(stored, h.key), map[string][]given[V]{}
	for _, row := range h.rows {
		if faults := row.Check(); faults != nil {
			a.refuse(row.at, faults)
			continue
		}
		givenByKey[h.key(row.Value)] = append(givenByKey[h.key(row.Value)], row)
	}
	for _, key := range keys.Union(storedByKey, givenByKey) {
		rows := h.merge(a, storedByKey[key], givenByKey[key])
		h.checkOverlaps(a, rows)
		var at Place
		if len(givenByKey[key]) > 0 {
			at = givenByKey[key][0].at
		} else if owner := a.pending.holders[h.owner(storedByKey[key][0].Value)]; owner != nil {
			at = owner.at
		}
		h.edit(ctx, a, at, Subject{h.kind, key}, storedByKey[key], rowsOf(rows))
	}
	h.flush(ctx, a)
}

// merge returns one key's rows in order. A row of the file amends the stored row of its owner that starts on the same
// day, or else one that it overlaps. It takes over another owner's row of the same day only if the file
// lists that owner's rows without it, so that a mistyped key cannot take somebody's calls.
func (h *holdings[V]) merge(a *applier, stored []dated.Row[V], rows []given[V]) []given[V] {
	left := slices.Clone(stored)
	for way, amends := range []func(was, now dated.Row[V]) bool{
		func(was, now dated.Row[V]) bool {
			return h.owner(was.Value) == h.owner(now.Value) && was.From == now.From
		},
		func(was, now dated.Row[V]) bool { return was.Value == now.Value && was.Overlaps(now.Period) },
		func(was, now dated.Row[V]) bool {
			owner := a.pending.holders[h.owner(was.Value)]
			return was.From == now.From && owner != nil && owner.at.has(h.list)
		},
	} {
		for i := range rows {
			row := &rows[i]
			if way > 0 && (a.options.Literal || row.remove) {
				continue
			}
			if at := slices.IndexFunc(left, func(was dated.Row[V]) bool { return amends(was, row.Row) }); row.ID == 0 && at >= 0 {
				if row.ID = left[at].ID; !row.at.has("until") {
					row.Until = h.ownEnd(a, left[at])
				}
				owner := database.ZeroIfNull(a.pending.holders[h.owner(row.Value)])
				if since := max(left[at].From, owner.now.From); len(rows) == 1 && a.keepsStart(row.at, since, row.From) {
					row.From = since
				}
				left = slices.Delete(left, at, at+1)
			}
		}
	}
	for _, row := range left {
		row.Until = h.ownEnd(a, row)
		rows = append(rows, given[V]{Row: row})
	}
	var kept []given[V]
	for _, row := range rows {
		if row.ID == 0 {
			row.warnIfNothingToRemove(a)
		}
		if owner := a.pending.holders[h.owner(row.Value)]; !row.remove && (owner == nil || row.fit(a, owner.now)) {
			kept = append(kept, row)
		}
	}
	slices.SortStableFunc(kept, func(x, y given[V]) int { return cmp.Compare(x.From, y.From) })
	return kept
}

// ownEnd returns a stored row's end, or none if it only ended with its subscription, whose end may have moved.
func (h *holdings[V]) ownEnd(a *applier, row dated.Row[V]) calendar.Day {
	if owner := a.pending.holders[h.owner(row.Value)]; owner != nil && row.Until == owner.was.Until {
		return 0
	}
	return row.Until
}

func (h *holdings[V]) checkOverlaps(a *applier, rows []given[V]) {
	for i := 1; i < len(rows); i++ {
		row, other := rows[i], rows[i-1]
		if !row.Overlaps(other.Period) {
			continue
		}
		if row.at.node == nil {
			row, other = other, row
		}
		at := row.at
		if owner := a.pending.holders[h.owner(row.Value)]; at.node == nil && owner != nil {
			at = owner.at
		}
		a.refuseField(at, h.field, "%s %s is already taken %s; end the earlier row with an until",
			h.kind, h.key(row.Value), strings.TrimSpace(h.describe(other.Value)+" "+other.String()))
	}
}
