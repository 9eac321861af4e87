package monthly

import (
	"context"
	"time"

	"tronco/internal/domain/fiscal"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
)

// Review is what a person should look at before the next month is closed.
type Review struct {
	Status
	MissingDays   []calendar.Day   `json:"missing_days" doc:"Days that are over and have no rated call."`
	HeldCalls     int64            `json:"held_calls" doc:"Of this month and earlier ones."`
	LeakedCalls   int64            `json:"leaked_calls"`
	LeakedSeconds int64            `json:"leaked_seconds"`
	Fiscal        fiscal.Readiness `json:"fiscal"`
	LargeChanges  []insight.Change `json:"large_changes"`
	Resellers     []insight.Month  `json:"resellers" doc:"Each one's draft totals, without adjustments for earlier months."`
}

const maxResellers = 10_000

// ReviewOf returns the review of the first month that is not closed.
func ReviewOf(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time) (Review, error) {
	return identity.Read(ctx, db, actor, identity.ReadCarrier, func(ctx context.Context, tx *database.DB) (r Review, err error) {
		if r.Status, err = StatusOf(ctx, tx, actor); err != nil || r.Month == 0 {
			return r, err
		}
		if r.HeldCalls, err = rating.CountHeld(ctx, tx, actor, r.Month.End()); err != nil {
			return r, err
		}
		if r.Fiscal, err = fiscal.ReadinessFor(ctx, tx, r.Month); err != nil {
			return r, err
		}
		traffic, err := insight.TrafficOf(ctx, tx, actor, "", r.Month)
		if err != nil {
			return r, err
		}
		for i, calls := range traffic.Calls {
			if day := r.Month.First() + calendar.Day(i); calls == 0 && day < calendar.DayOf(now) {
				r.MissingDays = append(r.MissingDays, day)
			}
		}
		page, err := insight.Months.Page(ctx, tx, actor, listing.Request{
			Filters: map[string]string{"month": r.Month.String()}, Limit: maxResellers, Labels: []string{"changes"},
		})
		for _, month := range page.Items {
			r.LeakedCalls, r.LeakedSeconds = r.LeakedCalls+month.LeakedCalls, r.LeakedSeconds+month.LeakedSeconds
			for _, change := range month.LargeChanges {
				change.Reseller = month.Reseller
				r.LargeChanges = append(r.LargeChanges, change)
			}
			month.LargeChanges = nil
			r.Resellers = append(r.Resellers, month)
		}
		r.LargeChanges = insight.Largest(r.LargeChanges)
		return r, err
	})
}
