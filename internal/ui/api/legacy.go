package api

import (
	"context"

	"tronco/internal/connector/erp"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/legacy"
	"tronco/internal/workflow/legacyimport"
)

func (a *api) legacy() {
	type input struct {
		DryRun bool `query:"dry_run" doc:"Say what would become of each row, and change nothing."`
		Body   legacyimport.Request
	}
	add(a, route{pattern: "POST /legacy-imports", id: "import-legacy-project", summary: "Import one of the ERP's projects into a reseller, or bring it up to date", need: identity.ManageResellers},
		func(ctx context.Context, c *request, in *input) (*legacyimport.Report, error) {
			in.Body.DryRun = in.DryRun
			return legacyimport.Import(ctx, c.db, c.actor, erp.Read, in.Body, c.now)
		})
	list(a, "legacy-projects", "List the ERP's projects that were imported", legacy.Projects)
	list(a, "legacy-rows", "List the imported projects' rows, with what each is in tronco or why it was left out", legacy.Rows)
}
