package api

import (
	"context"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/closing"
	"tronco/internal/workflow/monthly"
	"tronco/internal/workflow/verify"
)

// MonthPath names a month.
type MonthPath struct {
	Month string `path:"month" doc:"Such as 2026-09."`
}

// inMonth gives a route's function the month that its path names.
func inMonth[O any](run func(context.Context, *request, calendar.Month) (O, error)) func(context.Context, *request, *MonthPath) (O, error) {
	return func(ctx context.Context, c *request, in *MonthPath) (result O, err error) {
		month, err := calendar.ParseMonth(in.Month)
		if err != nil {
			return result, fault.New("month", "%s", err)
		}
		return run(ctx, c, month)
	}
}

// Closed is the reply to a close.
type Closed struct {
	Repeated bool `json:"repeated" doc:"The month was closed already, so nothing changed."`
}

func (a *api) months() {
	list(a, "cycles", "List the closed months", rating.CycleList)
	add(a, route{pattern: "GET /cycles/{month}", id: "get-report", summary: "Show the record of a month's close", need: identity.ReadCarrier},
		inMonth(func(ctx context.Context, c *request, month calendar.Month) (*billing.Report, error) {
			return billing.ReportOf(ctx, c.db, c.actor, month, billing.ReportOptions{Lines: true})
		}))
	add(a, route{pattern: "GET /monthly-run", id: "get-monthly-run", summary: "Show where the monthly run stands, with its draft totals", need: identity.ReadCarrier},
		func(ctx context.Context, c *request, _ *none) (monthly.Status, error) {
			return monthly.StatusOf(ctx, c.db, c.actor)
		})
	add(a, route{pattern: "GET /monthly-run/review", id: "review-month", summary: "Show what to look at before the next month is closed", need: identity.ReadCarrier},
		func(ctx context.Context, c *request, _ *none) (monthly.Review, error) {
			return monthly.ReviewOf(ctx, c.db, c.actor, c.now)
		})
	add(a, route{pattern: "POST /cycles/{month}/approval", id: "approve-month", summary: "Let the monthly run close a month", need: identity.CloseMonths},
		inMonth(func(ctx context.Context, c *request, month calendar.Month) (none, error) {
			return none{}, monthly.Approve(ctx, c.db, c.actor, month)
		}))
	add(a, route{pattern: "POST /cycles/{month}/close", id: "close-month", summary: "Close a month now, without the monthly run", need: identity.CloseMonths},
		inMonth(func(ctx context.Context, c *request, month calendar.Month) (Closed, error) {
			closed, err := closing.Close(ctx, c.db, c.actor, c.now, month)
			return Closed{!closed}, err
		}))
	add(a, route{pattern: "GET /verification", id: "verify-books", summary: "Recompute the books, and name each difference", need: identity.CloseMonths},
		func(ctx context.Context, c *request, _ *none) (result *verify.Result, err error) {
			err = a.LongReads.Run(ctx, c.actor, func() error {
				result, err = verify.Verify(ctx, c.db, c.actor)
				return err
			})
			return result, err
		})
}
