package api

import (
	"context"
	"net/http"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
)

// OfReseller narrows a report.
type OfReseller struct {
	Reseller string `query:"reseller" doc:"A reseller's slug."`
}

type exportingReceivables struct {
	OfReseller
	Exporting
}

func (a *api) reports() {
	listAndExport(a, "revenue", "List revenue, cost and margin by month, reseller and plan", insight.Revenues)
	listAndExport(a, "overdrafts", "List what accounts owe on no document, because money that was refunded was also taken back", billing.Overdrafts)
	add(a, route{pattern: "GET /receivables", id: "list-receivables", summary: "Show what is payable, by the days since it fell due", need: identity.ReadCosts},
		func(ctx context.Context, c *request, in *OfReseller) (whole[insight.Ageing], error) {
			all, err := insight.Receivables(ctx, c.db, c.actor, c.now, in.Reseller)
			return whole[insight.Ageing]{all}, err
		})
	register(a, route{pattern: "GET /exports/receivables", id: "export-receivables", summary: "Export receivables", need: identity.ReadCosts}, http.StatusOK, exported(),
		func(ctx context.Context, c *request, in *exportingReceivables) error {
			all, err := insight.Receivables(ctx, c.db, c.actor, c.now, in.Reseller)
			if err != nil {
				return err
			}
			return export(c, "receivables", in.Format, func(visit func([]insight.Ageing) error) error { return visit(all) })
		})
}
