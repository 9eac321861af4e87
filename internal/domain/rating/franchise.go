package rating

import (
	"cmp"
	"context"

	"tronco/internal/platform/database"
	"tronco/internal/tariff"
)

// franchises is the billed time that each term with a franchise has used so far.
type franchises map[*term]*tariff.Seconds

// price prices the next call of its term, and counts it.
func (f franchises) price(v *verdict) ratedCall {
	if !v.term.HasFranchise() {
		return v.priced(v.term.PriceCall(v.to, v.billed, tariff.Seconds{}))
	}
	used := f[v.term]
	if used == nil {
		used = &tariff.Seconds{}
		f[v.term] = used
	}
	price := v.term.PriceCall(v.to, v.billed, *used)
	used.Add(v.to, int64(v.billed))
	return v.priced(price)
}

// noteUsage remembers a usage at which the franchise is gone. It returns that one, once there is one.
func (t *term) noteUsage(read tariff.Seconds) tariff.Seconds {
	if t.spent == nil && t.Spent(read) {
		t.spent = new(read)
	}
	return *cmp.Or(t.spent, &read)
}

// loadFranchises reads what the stored calls have used. The terms' subscriptions must be locked.
func loadFranchises(ctx context.Context, tx *database.DB, terms []*term) (franchises, error) {
	var (
		unknown []*term
		spans   []Span
	)
	used := franchises{}
	for _, t := range terms {
		if t.spent != nil {
			used[t] = new(*t.spent)
		} else if t.HasFranchise() {
			unknown, spans = append(unknown, t), append(spans, Span{t.subscription.ref, t.Period})
		}
	}
	totals, err := Totals(ctx, tx, spans)
	for i, total := range totals {
		used[unknown[i]] = new(unknown[i].noteUsage(total.Seconds))
	}
	return used, err
}
