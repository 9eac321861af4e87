package cli

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"tronco/internal/connector/cdrtable"
	"tronco/internal/domain/rating"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

func (s *session) pullCommand() *cobra.Command {
	var request rating.PullRequest
	cmd := command("pull --source NAME", "Rate and store the calls that are new in a switch's database", 0, 0, s.migrated(func(ctx context.Context, _ []string) (err error) {
		defer debug.SetGCPercent(debug.SetGCPercent(importGCPercent))
		var result importResult
		result.Counts, err = rating.Pull(ctx, s.DB, s.actor, cdrtable.Open, request, s.Now(), func(rejected []rating.Rejection) {
			for _, row := range rejected {
				result.Rejections = s.reject(result.Rejections, request.Source, fault.Fault{Line: int(row.Line), Message: row.Cause})
			}
		})
		switch {
		case err != nil && result.Read > 0:
			return fmt.Errorf("%w; the %s before that were stored, and the next pull goes on from there", err, plural(result.Read, "row"))
		case err != nil:
			return err
		}
		return s.showImport(result)
	}))
	cmd.Long = `Rate and store the calls that are new in the table of a source that has a database. tronco serve does this every minute.
A pull that was cut short is simply run again. Rows that cannot be read are listed once, and the exit status is then 1.`
	cmd.Flags().StringVar(&request.Source, "source", "", "the source, as named in the setup")
	cmd.Flags().Var(dayFlag{&request.Day}, "day", "read all of this day's calls again")
	cmd.Flags().Var(monthFlag{&request.Month}, "month", "read all of this month's calls again")
	return required(cmd, "source")
}

// dayFlag is a flag whose value is a day.
type dayFlag struct{ *calendar.Day }

func (f dayFlag) Set(text string) error { return f.UnmarshalText([]byte(text)) }

func (dayFlag) Type() string { return "YYYY-MM-DD" }

// monthFlag is a flag whose value is a month.
type monthFlag struct{ *calendar.Month }

func (f monthFlag) Set(text string) error { return f.UnmarshalText([]byte(text)) }

func (monthFlag) Type() string { return "YYYY-MM" }
