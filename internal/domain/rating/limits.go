package rating

import (
	"context"

	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/money"
)

// Limit is the most that may be owed, with the shares of it that raise an alert and block calls.
type Limit struct {
	Cents                      money.Cents
	AlertPercent, BlockPercent int32
}

// Share returns a percentage of the limit.
func (l Limit) Share(percent int32) money.Micros {
	return l.Cents.Micros() / 100 * money.Micros(percent)
}

type resellerLimits store.ResellerLimitsRow

func (r resellerLimits) of(cents *money.Cents) *Limit {
	if cents == nil {
		return nil
	}
	return &Limit{*cents, r.AlertPercent, r.BlockPercent}
}

func (t *Terms) loadLimits(ctx context.Context, tx *database.DB) error {
	rows, err := store.New(tx).ResellerLimits(ctx)
	t.limits = make(map[int32]resellerLimits, len(rows))
	for _, row := range rows {
		t.limits[row.ID] = resellerLimits(row)
	}
	return err
}

// Cap returns a reseller's cap, or nil. The cap is the carrier's, so the reseller's own percentages cannot stretch it.
func (t *Terms) Cap(resellerID int32) *Limit {
	const alertAt, blockAt = 80, 100
	r := t.limits[resellerID]
	r.AlertPercent, r.BlockPercent = min(r.AlertPercent, alertAt), blockAt
	return r.of(r.CreditCapCents)
}
