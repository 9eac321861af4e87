package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tronco/internal/connector/erp"
	"tronco/internal/workflow/legacyimport"
)

func (s *session) legacyCommand() *cobra.Command {
	var r legacyimport.Request
	cmd := command("import --project ID --reseller SLUG --billing-starts DAY", "Import one of the ERP's projects into a reseller", 0, 0, s.migrated(func(ctx context.Context, _ []string) error {
		report, err := legacyimport.Import(ctx, s.DB, s.actor, erp.Read, r, s.Now())
		if err != nil {
			return err
		}
		return s.show(report, func() { s.showLegacy(report, r.DryRun) })
	}))
	cmd.Long = `Import a project's customers, trunks, logins, numbers and port-in requests from the ERP's MySQL, which is only read.
The reseller must already have its contract and its plans. Run it again to bring in what has changed in the ERP;
the variable, the plans and the columns are then as before, unless they are given.`
	flags := cmd.Flags()
	flags.Int32Var(&r.Project, "project", 0, "the id in projetos_clientes")
	flags.StringVar(&r.Reseller, "reseller", "", "the reseller's slug")
	flags.Var(dayFlag{&r.BillingStarts}, "billing-starts", "the first day that the ERP does not bill")
	flags.StringVar(&r.DSNEnv, "dsn-env", "", "the environment variable that holds the ERP's DSN; at first, "+legacyimport.DefaultDSNEnv)
	flags.StringVar(&r.Plan, "plan", "", "the code of the plan for trunks that --plans does not cover")
	flags.StringToStringVar(&r.Plans, "plans", nil, "the plan for each id of an ERP plan, as 3=flex,4=livre")
	flags.StringToStringVar(&r.Columns, "columns", nil, "columns with unusual names, as projetos_tronco_numeros.trunk=tronco_id")
	flags.BoolVar(&r.Overwrite, "overwrite", false, "take the ERP's values even where people have set others")
	flags.BoolVar(&r.DryRun, "dry-run", false, "show what would become of each row, and change nothing")
	return group("legacy", "Move from the old ERP", required(cmd, "project", "reseller", "billing-starts"))
}

func (s *session) showLegacy(report *legacyimport.Report, dryRun bool) {
	if dryRun {
		for _, table := range report.Tables {
			var read []string
			for _, role := range slices.Sorted(maps.Keys(table.Columns)) {
				read = append(read, role+"="+table.Columns[role])
			}
			s.say("%s\n  read: %s\n  not read: %s", table.Table, strings.Join(read, ", "), cmp.Or(strings.Join(table.Unread, ", "), "none"))
		}
	}
	var totals []string
	for _, outcome := range slices.Backward(legacyimport.Outcomes) {
		name := strings.ReplaceAll(string(outcome), "_", " ")
		totals = append(totals, count(report.Counts[outcome])+" "+name)
		for _, row := range report.Rows {
			if row.Outcome == outcome && (outcome != legacyimport.Unchanged || row.Notes != nil) {
				s.showLegacyRow(name, row)
			}
		}
	}
	for _, warning := range report.Warnings {
		s.say("warning: %s", warning)
	}
	s.showRepriced(report.Calls)
	s.say("Rows: %s.", strings.Join(totals, ", "))
	if dryRun {
		s.say("This was a dry run, so nothing was changed.")
	}
}

func (s *session) showLegacyRow(outcome string, row legacyimport.Row) {
	line := strings.TrimSpace(fmt.Sprintf("%-9s %s %s  %s", outcome, row.Table, row.ID, row.Name))
	if row.Record != "" {
		line += " → " + row.Record
	}
	s.say("%s", line)
	var changes []string
	for _, change := range row.Changes {
		if change.Was == "" {
			changes = append(changes, change.Field+": "+change.Now)
		} else {
			changes = append(changes, change.Field+": "+change.Was+" → "+cmp.Or(change.Now, "none"))
		}
	}
	if changes != nil {
		s.say("          %s", strings.Join(changes, "; "))
	}
	for _, note := range row.Notes {
		s.say("          ! %s", note)
	}
}
