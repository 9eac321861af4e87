package api

import (
	"context"
	"reflect"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/reconciliation"
)

func (a *api) reconciliation() {
	a.huma.OpenAPI().Components.Schemas.RegisterTypeAlias(reflect.TypeFor[reconciliation.Price](), reflect.TypeFor[float64]())
	list(a, "pulls", "List the sources that have a database, with how their last pull went", rating.PullList)
	add(a, route{pattern: "POST /pulls", id: "pull-calls", summary: "Have a job pull a source's new calls, or a day's again", need: identity.ManageCalls},
		func(ctx context.Context, c *request, in *body[rating.PullRequest]) (none, error) {
			return none{}, rating.QueuePull(ctx, c.db, c.actor, in.Body)
		})
	add(a, route{pattern: "POST /reconciliations", id: "reconcile-calls", summary: "Have a job compare some days' calls with the switch's own", need: identity.ManageCalls, created: true},
		func(ctx context.Context, c *request, in *body[reconciliation.Request]) (created[int32], error) {
			id, err := reconciliation.Start(ctx, c.db, c.actor, in.Body)
			return created[int32]{id}, err
		})
	list(a, "reconciliations", "List the comparisons of calls with the switch's, with their totals", reconciliation.Runs)
	list(a, "reconciled-days", "List a comparison's totals by day", reconciliation.Days)
	list(a, "reconciled-accounts", "List a comparison's totals by day and account, from the account that differs most", reconciliation.Accounts)
	list(a, "differing-calls", "List the calls that a comparison found to differ, and why", reconciliation.Differences)
}
