package rating

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/pgcopy"
	"tronco/internal/value/calendar"
)

// posting gathers the calls, usage and ledger entries of one transaction, so that all three are stored together.
type posting struct {
	tx     *database.DB
	terms  *Terms
	ledger *credit.Ledger
	calls  map[calendar.Month][]*ratedCall
	usage  usageTotals
	months monthTotals
}

// openPosting locks the subscriptions, which the terms must have loaded.
func openPosting(ctx context.Context, tx *database.DB, terms *Terms, refs []customers.Ref) (*posting, error) {
	if err := customers.Lock(ctx, tx, refs); err != nil {
		return nil, err
	}
	prepaid := slices.DeleteFunc(slices.Clone(refs), func(ref customers.Ref) bool { return !terms.subscriptions[ref].Prepaid })
	ledger, err := credit.Open(ctx, tx, prepaid)
	return &posting{tx: tx, terms: terms, ledger: ledger, calls: map[calendar.Month][]*ratedCall{}, usage: usageTotals{}, months: monthTotals{}}, err
}

// rate prices calls in the order given and after those already stored, and stores them.
func rate(ctx context.Context, tx *database.DB, terms *Terms, verdicts []verdict) error {
	var (
		refs []customers.Ref
		used []*term
		seen = map[*term]bool{}
	)
	for i := range verdicts {
		if t := verdicts[i].term; !seen[t] {
			seen[t], used, refs = true, append(used, t), append(refs, t.subscription.ref)
		}
	}
	if len(used) == 0 {
		return nil
	}
	p, err := openPosting(ctx, tx, terms, refs)
	if err != nil {
		return err
	}
	franchises, err := loadFranchises(ctx, tx, used)
	if err != nil {
		return err
	}
	calls := make([]ratedCall, len(verdicts))
	for i := range verdicts {
		calls[i] = franchises.price(&verdicts[i])
		call := &calls[i]
		if p.add(call); verdicts[i].term.subscription.Prepaid {
			p.ledger.Debit(call.ledgerKey(), call.Sell)
		}
	}
	return p.flush(ctx)
}

func (p *posting) add(call *ratedCall) {
	month := call.day.Month()
	p.calls[month] = append(p.calls[month], call)
}

// remove takes stored calls out, under an audited entry. Their debits are for the caller to reverse.
func (p *posting) remove(ctx context.Context, reason string, calls []ratedCall) error {
	if len(calls) == 0 {
		return nil
	}
	var keys store.RemoveCallsParams
	for i := range calls {
		call := &calls[i]
		p.usage.count(call, -1)
		keys.Sources, keys.Starts = append(keys.Sources, call.SourceID), append(keys.Starts, call.StartedAt)
		keys.Numbers, keys.Texts = append(keys.Numbers, call.ID.Number), append(keys.Texts, call.ID.Text)
	}
	keys.First, keys.Last = slices.MinFunc(keys.Starts, time.Time.Compare), slices.MaxFunc(keys.Starts, time.Time.Compare)
	if err := store.New(p.tx).OpenRepricing(ctx, reason, int64(len(calls))); err != nil {
		return err
	}
	removed, err := store.New(p.tx).RemoveCalls(ctx, keys)
	if err == nil && removed != int64(len(calls)) {
		return fmt.Errorf("repricing found %d of its %d calls", removed, len(calls))
	}
	return err
}

// reverse gives back what prepaid calls took from their wallets.
func (p *posting) reverse(ctx context.Context, calls []ratedCall) error {
	var debited []credit.Call
	for i := range calls {
		if p.terms.subscriptions[calls[i].Ref].Prepaid {
			debited = append(debited, calls[i].ledgerKey())
		}
	}
	return p.ledger.Reverse(ctx, debited)
}

func (p *posting) flush(ctx context.Context) error {
	for _, month := range slices.Sorted(maps.Keys(p.calls)) {
		// Straight into the partition: through the parent, its trigger would make COPY insert row by row.
		partition, err := store.New(p.tx).PartitionFor(ctx, month.First())
		if err != nil {
			return err
		}
		calls := p.calls[month]
		rows := pgcopy.Stream(len(calls), func(i int, rows *pgcopy.Rows) {
			calls[i].encode(rows)
			p.usage.count(calls[i], 1)
		})
		if err := p.tx.CopyBinary(ctx, "rating."+partition+" ("+callColumns+")", rows); err != nil {
			return fmt.Errorf("storing calls: %w", err)
		}
	}
	if err := p.flushUsage(ctx); err != nil {
		return fmt.Errorf("storing usage: %w", err)
	}
	if err := p.ledger.Flush(ctx); err != nil {
		return err
	}
	return p.months.store(ctx, p.tx) // last, since a reseller's lanes share a row
}

func (p *posting) flushUsage(ctx context.Context) error {
	closed, err := LastClosed(ctx, p.tx)
	if err != nil {
		return err
	}
	var (
		rows store.AddUsageParams
		late []SubscriptionMonth
	)
	for _, key := range slices.SortedFunc(maps.Keys(p.usage), func(a, b usageKey) int {
		return cmp.Or(a.Compare(b.Ref), cmp.Compare(a.day, b.day))
	}) {
		u := p.usage[key]
		rows.Resellers, rows.Subscriptions = append(rows.Resellers, key.ResellerID), append(rows.Subscriptions, key.SubscriptionID)
		rows.Days, rows.Calls = append(rows.Days, key.day), append(rows.Calls, u.calls)
		rows.Landline, rows.Mobile = append(rows.Landline, u.Landline), append(rows.Mobile, u.Mobile)
		rows.LeakedCalls, rows.LeakedSeconds = append(rows.LeakedCalls, u.leakedCalls), append(rows.LeakedSeconds, u.leakedSeconds)
		rows.Sell, rows.Cost = append(rows.Sell, int64(u.sell)), append(rows.Cost, int64(u.cost))
		p.months.count(key, u, closed)
		if month := key.day.Month(); month <= closed {
			late = append(late, SubscriptionMonth{key.Ref, month})
		}
	}
	if err := store.New(p.tx).AddUsage(ctx, rows); err != nil {
		return err
	}
	return revise(ctx, p.tx, slices.Compact(late))
}
