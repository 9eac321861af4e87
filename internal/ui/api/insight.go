package api

import (
	"cmp"
	"context"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

type (
	searching struct {
		Text string `query:"q" required:"true" doc:"A name, a phone number, a CPF or CNPJ, an account code or a document's number."`
	}
	lookingAhead struct {
		SubscriptionPath
		Month string `query:"month" doc:"By default, the present one."`
	}
)

func (a *api) insight() {
	list(a, "months", "List each reseller's billing, cost and minimum by month, open months too", insight.Months)
	add(a, route{pattern: "GET " + atSubscription + "/outlook", id: "get-outlook", summary: "Show a subscription's month so far, line by line", need: identity.ReadCustomers},
		func(ctx context.Context, c *request, in *lookingAhead) (insight.Outlook, error) {
			month, err := calendar.ParseMonth(cmp.Or(in.Month, calendar.DayOf(c.now).Month().String()))
			if err != nil {
				return insight.Outlook{}, fault.New("month", "%s", err)
			}
			return insight.OutlookOf(ctx, c.db, c.actor, c.now, in.name(), month)
		})
	add(a, route{pattern: "GET /search", id: "search", summary: "Find a reseller, a customer, a subscription or a document", need: identity.ReadCustomers},
		func(ctx context.Context, c *request, in *searching) (whole[insight.Found], error) {
			found, err := insight.Search(ctx, c.db, c.actor, in.Text)
			return whole[insight.Found]{found}, err
		})
}
