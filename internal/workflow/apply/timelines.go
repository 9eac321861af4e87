package apply

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/value/calendar"
)

// given is a dated row as the file has it.
type given[V dated.Value] struct {
	dated.Row[V]
	at     Place
	remove bool
}

func step[V dated.Value](s Step, value V) given[V] {
	return given[V]{Row: dated.Row[V]{Period: calendar.Period{From: s.From}, Value: value}, at: s.Place, remove: s.Remove}
}

func span[V dated.Value](s Span, value V) given[V] {
	row := step(s.Step, value)
	row.Until = s.Until
	return row
}

// timeline writes the rows of one table. New rows wait and go in together, in one statement.
type timeline[V dated.Value] struct {
	save     func(context.Context, *database.DB, identity.Actor, dated.Edit[V]) error
	describe func(V) string
	added    []dated.Row[V]
}

// edit notes the changes from the stored rows to the wanted ones, and makes them.
func (t *timeline[V]) edit(ctx context.Context, a *applier, at Place, subject Subject, stored, wanted []dated.Row[V]) {
	text := func(row dated.Row[V]) string { return strings.TrimSpace(t.describe(row.Value) + " " + row.String()) }
	before := index(stored, func(row dated.Row[V]) int32 { return row.ID })
	var edit dated.Edit[V]
	for _, row := range wanted {
		switch was := before[row.ID]; {
		case was == nil:
			edit.Add = append(edit.Add, row)
			a.note(Added, subject, text(row))
		case *was != row:
			edit.Change = append(edit.Change, row)
			a.note(Changed, subject, text(*was)+" → "+text(row))
		}
		delete(before, row.ID)
	}
	for _, row := range stored {
		if before[row.ID] != nil {
			edit.Remove = append(edit.Remove, row)
			a.note(Removed, subject, text(row))
		}
	}
	if len(edit.Change)+len(edit.Remove) == 0 {
		t.added = append(t.added, edit.Add...)
		return
	}
	a.replace(ctx, at, subject, func() error { return t.save(ctx, a.tx, a.actor, edit) })
}

func (t *timeline[V]) flush(ctx context.Context, a *applier) {
	if len(t.added) > 0 {
		a.write(Place{}, func() error { return t.save(ctx, a.tx, a.actor, dated.Edit[V]{Add: t.added}) })
	}
}

// succession merges the file's rows into a timeline in which each row lasts until the next. A row amends
// the stored one with its date. Where the file lists a whole timeline, a row also amends the stored one in its
// position that says the same from another date, since that is a date corrected and not a row left out.
// same reports whether a given row says what a stored one does. Rows come back in order, not yet given an end.
func succession[V dated.Value](a *applier, stored []dated.Row[V], rows []given[V], same func(was, now dated.Row[V]) bool) []given[V] {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row given[V]) bool { return row.From == 0 }) // already reported
	slices.SortStableFunc(rows, func(x, y given[V]) int { return cmp.Compare(x.From, y.From) })
	merged := make([]given[V], len(stored))
	for i, row := range stored {
		merged[i].Row = row
	}
	listed := func(day calendar.Day) bool {
		return slices.ContainsFunc(rows, func(row given[V]) bool { return row.From == day })
	}
	for i, row := range rows {
		if i > 0 && rows[i-1].From == row.From {
			a.refuseField(row.at, "from", "the row at line %d starts on the same day", rows[i-1].at.node.Line)
			continue
		}
		a.refuse(row.at, row.Check())
		at := slices.IndexFunc(stored, func(was dated.Row[V]) bool { return was.From == row.From })
		if at < 0 && !a.options.Literal && !row.remove && len(rows) >= len(stored) && i < len(stored) && !listed(stored[i].From) && same(stored[i], row.Row) {
			if at = i; len(rows) == 1 && a.keepsStart(row.at, stored[i].From, row.From) {
				continue
			}
		}
		if at < 0 {
			row.warnIfNothingToRemove(a)
			merged = append(merged, row)
			continue
		}
		if row.ID = stored[at].ID; same(stored[at], row.Row) {
			row.Value = stored[at].Value
		}
		merged[at] = row
	}
	merged = slices.DeleteFunc(merged, func(row given[V]) bool { return row.remove })
	slices.SortStableFunc(merged, func(x, y given[V]) int { return cmp.Compare(x.From, y.From) })
	return merged
}

// warnIfNothingToRemove is for a row that amends none. It is no fault, or a file could not be applied twice.
func (g *given[V]) warnIfNothingToRemove(a *applier) {
	if g.remove {
		a.warn(g.at, "no stored row starts on %s, so none is removed", g.From)
	}
}

// keepsStart decides a lone row that says what a stored one does, from a later day. That is either a start corrected or the
// present terms said again. It is taken for the first only within a month that is still open, since the days between go unbilled.
func (a *applier) keepsStart(at Place, stored, given calendar.Day) bool {
	keeps := given > stored && !a.options.MoveStarts && (given.Month() != stored.Month() || stored.Month() <= a.stored.lastClosed)
	if keeps {
		a.warn(at, "this has held since %s, which is kept; if it really started on %s, pass --move-starts", stored, given)
	}
	return keeps
}

func sameValue[V dated.Value](was, now dated.Row[V]) bool { return was.Value == now.Value }

// ending makes each row last until the next, within its owner's days, and returns those that have any left.
func ending[V dated.Value](a *applier, rows []given[V], within calendar.Period) (kept []given[V]) {
	for i, row := range rows {
		if row.Until = 0; i+1 < len(rows) {
			row.Until = rows[i+1].From
		}
		if row.fit(a, within) {
			kept = append(kept, row)
		}
	}
	return kept
}

// fit cuts a row to its subscription's days, and reports whether it has any left. A row of the file must start in them.
func (g *given[V]) fit(a *applier, within calendar.Period) bool {
	if g.at.node != nil && !within.Contains(g.From) && !within.Empty() {
		a.refuseField(g.at, "from", "%s is outside the subscription, which runs %s", g.From, within)
	}
	g.Period = g.Intersect(within)
	return !g.Empty()
}

func rowsOf[V dated.Value](list []given[V]) []dated.Row[V] {
	rows := make([]dated.Row[V], len(list))
	for i, row := range list {
		rows[i] = row.Row
	}
	return rows
}
