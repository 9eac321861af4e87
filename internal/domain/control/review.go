package control

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"tronco/internal/domain/control/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// alert stands among the reasons here, since it is raised and cleared as a block is.
const alert Reason = "alert"

type condition struct {
	customers.Ref
	reason Reason
}

func (c condition) compare(other condition) int {
	return cmp.Or(c.Compare(other.Ref), cmp.Compare(c.reason, other.reason))
}

var reviewer = database.Scope{Role: database.Carrier, Name: "tronco", Via: "review"}

// Review starts and lifts the blocks and alerts of every account that has changed. Authorisation reads the
// books themselves, so a late review delays only the history, the events and the lifting of an overdue block.
func Review(ctx context.Context, db *database.DB, now time.Time) error {
	return db.Transact(ctx, reviewer, func(tx *database.DB) error {
		if pending, err := customers.AnyChanged(ctx, tx); err != nil || !pending {
			return err
		}
		if err := store.New(tx).LockReviews(ctx); err != nil {
			return err
		}
		refs, err := changedAccounts(ctx, tx)
		if err != nil {
			return err
		}
		r := review{seen: map[customers.Ref]bool{}, wanted: map[condition]*purse{}}
		if err := r.judge(ctx, tx, now, refs); err != nil {
			return err
		}
		return r.record(ctx, tx, calendar.DayOf(now))
	})
}

func changedAccounts(ctx context.Context, tx *database.DB) ([]customers.Ref, error) {
	changed, err := customers.TakeChanged(ctx, tx)
	if err != nil || !changed.Everyone && changed.Resellers == nil {
		return changed.Accounts, err
	}
	rows, err := store.New(tx).AccountsOfResellers(ctx, changed.Everyone, changed.Resellers)
	for _, row := range rows {
		changed.Accounts = append(changed.Accounts, customers.Ref(row))
	}
	return customers.Distinct(changed.Accounts), err
}

type review struct {
	seen map[customers.Ref]bool
	// wanted has what should hold now, with the limit behind each alert.
	wanted map[condition]*purse
}

func (r *review) judge(ctx context.Context, tx *database.DB, now time.Time, refs []customers.Ref) error {
	terms, err := rating.LoadTerms(ctx, tx)
	if err != nil {
		return err
	}
	if err := terms.Load(ctx, tx, refs); err != nil {
		return err
	}
	var (
		footings  []rating.Footing
		resellers []int32
	)
	for _, ref := range refs {
		if own := (customers.Ref{ResellerID: ref.ResellerID}); !r.seen[own] {
			r.seen[own], resellers = true, append(resellers, ref.ResellerID)
		}
		if r.seen[ref] = true; ref.SubscriptionID == 0 {
			continue
		}
		if f := terms.Footing(ref, calendar.DayOf(now)); f.CanRunOut() {
			footings = append(footings, f)
		}
	}
	var (
		standings Standings
		caps      map[int32]*purse
	)
	if err := tx.Send(ctx, func(batch *pgx.Batch) {
		standings, caps = ReadStandings(batch, terms, now, footings), readCaps(batch, terms, now, resellers)
	}); err != nil {
		return err
	}
	for _, f := range footings {
		for _, reason := range standings.Of(f).blocks() {
			r.wanted[condition{f.Ref, reason}] = nil
		}
		for _, p := range standings.Of(f).purses {
			if p.reason == CreditLimit {
				r.watch(f.Ref, p)
			}
		}
	}
	for id, p := range caps {
		own := customers.Ref{ResellerID: id}
		if r.watch(own, p); p.left <= 0 {
			r.wanted[condition{own, ResellerCap}] = nil
		}
	}
	return nil
}

func (r *review) watch(ref customers.Ref, p *purse) {
	if p.owed > 0 && p.owed >= p.alertAt {
		r.wanted[condition{ref, alert}] = p
	}
}

// record writes the difference between what holds and what should.
func (r *review) record(ctx context.Context, tx *database.DB, today calendar.Day) error {
	rows, err := store.New(tx).Conditions(ctx)
	if err != nil {
		return err
	}
	var (
		ended   []condition
		overdue []customers.Ref
	)
	for _, row := range rows {
		c := condition{customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.Account}, Reason(row.Reason)}
		_, holds := r.wanted[c]
		switch delete(r.wanted, c); {
		case holds || !r.seen[c.Ref]:
		case c.reason == Overdue:
			overdue = append(overdue, c.Ref)
		default:
			ended = append(ended, c)
		}
	}
	late, err := stillOverdue(ctx, tx, today, overdue)
	if err != nil {
		return err
	}
	for _, ref := range overdue {
		if !late[ref] {
			ended = append(ended, condition{ref, Overdue})
		}
	}
	return r.write(ctx, store.New(tx), slices.SortedFunc(maps.Keys(r.wanted), condition.compare), ended)
}

func (r *review) write(ctx context.Context, queries *store.Queries, started, ended []condition) error {
	for _, c := range ended {
		if c.reason == alert {
			if err := queries.ClearAlert(ctx, c.ResellerID, c.SubscriptionID); err != nil {
				return err
			}
		}
	}
	for _, c := range started {
		if p := r.wanted[c]; c.reason == alert {
			if err := queries.RaiseAlert(ctx, c.ResellerID, database.NullIfZero(c.SubscriptionID), p.limit, p.owed.Cents()); err != nil {
				return err
			}
		}
	}
	resellers, accounts, reasons := blockColumns(ended)
	if err := queries.LiftBlocks(ctx, resellers, accounts, reasons); err != nil {
		return err
	}
	resellers, accounts, reasons = blockColumns(started)
	return queries.StartBlocks(ctx, resellers, accounts, reasons)
}

func blockColumns(conditions []condition) (resellers, accounts []int32, reasons []string) {
	for _, c := range conditions {
		if c.reason != alert {
			resellers, accounts, reasons = append(resellers, c.ResellerID), append(accounts, c.SubscriptionID), append(reasons, string(c.reason))
		}
	}
	return resellers, accounts, reasons
}

func stillOverdue(ctx context.Context, tx *database.DB, today calendar.Day, refs []customers.Ref) (map[customers.Ref]bool, error) {
	resellers, accounts := customers.Columns(refs)
	rows, err := store.New(tx).StillOverdue(ctx, resellers, accounts, today)
	late := map[customers.Ref]bool{}
	for _, row := range rows {
		late[customers.Ref(row)] = true
	}
	return late, err
}
