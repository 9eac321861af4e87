package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"tronco/internal/domain/rating"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/apply"
)

func (s *session) migrateCommand() *cobra.Command {
	return command("migrate", "Set up the database, or bring it up to date", 0, 0, s.connected(func(ctx context.Context, _ []string) error {
		applied, err := s.DB.Migrate(ctx)
		if err != nil {
			return err
		}
		if err := s.DB.CheckSchema(ctx); err != nil {
			return err
		}
		return s.show(map[string]int{"applied": applied}, func() { s.say("The database is up to date (%s run).", plural(applied, "migration")) })
	}))
}

func (s *session) schemaCommand() *cobra.Command {
	return command("schema", "Print the JSON Schema of the setup file", 0, 0, func(context.Context, []string) error {
		schema, err := apply.Schema()
		s.say("%s", schema)
		return err
	})
}

func (s *session) applyCommand() *cobra.Command {
	var options apply.Options
	cmd := command("apply FILE", "Apply a setup file, all or nothing", 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		options.Now = s.Now()
		if args[0] == "-" {
			return s.apply(ctx, "standard input", s.Stdin, options)
		}
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		return errors.Join(s.apply(ctx, args[0], file, options), file.Close())
	}))
	cmd.Long = `Apply a setup file in YAML or JSON, or standard input for -. It adds and amends, and keeps what the
file leaves out. A change to the past reprices the calls that it touches; closed months are adjusted
by the next close.`
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&options.Overwrite, "overwrite", false, "replace values that were last changed by other means")
	cmd.Flags().BoolVar(&options.MoveStarts, "move-starts", false, "let a lone row with a later date move the start of what is stored, unbilling the days between")
	return cmd
}

func (s *session) apply(ctx context.Context, name string, input io.Reader, options apply.Options) error {
	result, err := apply.Apply(ctx, s.DB, s.actor, input, options)
	var faults fault.List
	if errors.As(err, &faults) {
		return errors.Join(
			s.show(map[string]any{"faults": faults}, func() { s.listFaults(name, "", faults) }),
			fmt.Errorf("%s has %s, so nothing was changed", name, plural(len(faults), "fault")))
	}
	if err != nil {
		return err
	}
	return s.show(result, func() {
		s.listFaults(name, "warning: ", result.Warnings)
		s.showChanges(result, options.DryRun)
	})
}

// Past this many, additions are only counted. A dry run lists them all.
const maxListedAdditions = 20

func (s *session) showChanges(result *apply.Result, dryRun bool) {
	var kinds []string
	added, additions := map[string]int{}, 0
	for _, change := range result.Changes {
		if change.Action == apply.Added {
			if added[change.Kind] == 0 {
				kinds = append(kinds, change.Kind)
			}
			added[change.Kind]++
			additions++
		}
	}
	summarise := additions > maxListedAdditions && !dryRun
	if summarise {
		g := newGrid("Added", ">Rows")
		for _, kind := range kinds {
			g.row(kind, count(added[kind]))
		}
		s.print("", g)
	}
	signs := map[apply.Action]string{apply.Added: "+", apply.Changed: "~", apply.Removed: "-"}
	for _, change := range result.Changes {
		switch {
		case summarise && change.Action == apply.Added:
		case change.Details == "":
			s.say("%s %s", signs[change.Action], change.Subject)
		default:
			s.say("%s %s: %s", signs[change.Action], change.Subject, change.Details)
		}
	}

	s.showRepriced(result.Calls)
	switch {
	case len(result.Changes) == 0:
		s.say("Nothing to change.")
	case dryRun:
		s.say("Would make %s. This was a dry run, so nothing was changed.", plural(len(result.Changes), "change"))
	default:
		s.say("Made %s.", plural(len(result.Changes), "change"))
	}
}

func (s *session) showRepriced(calls rating.Repriced) {
	if calls.Released+calls.Changed > 0 {
		s.say("Calls: %s released from hold, %s repriced.", count(calls.Released), count(calls.Changed))
	}
	if calls.RevisedMonths > 0 {
		s.say("Closed months touched, counted by subscription: %s. The next close adjusts them.", count(calls.RevisedMonths))
	}
}
