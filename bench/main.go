// Bench times the real tronco command on the standard month, beside a yardstick measured in the same run.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"slices"
	"text/tabwriter"

	"tronco/internal/workflow/demo"
)

var (
	program = flag.String("tronco", "bin/tronco", "the program to time")
	rounds  = flag.Int("rounds", 3, "how many times to run every step, each time on a new database")
	scale   = flag.Float64("scale", 1, "the size of the month, as a multiple of the standard one")
	seed    = flag.Uint64("seed", 1, "the seed of the invented month")
	only    = flag.String("only", "", "commands, pull, documents, service, pages or network, to time only those")
	seconds = flag.Int("seconds", 10, "how long each load runs")
	keep    = flag.String("keep", "", "a new folder to leave the files and the last database in")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	dir := *keep
	if dir == "" {
		// Not TMPDIR, which may be in memory, where a durable write costs nothing.
		if dir, err = os.MkdirTemp("/var/tmp", "tronco-bench-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	}
	if err := errors.Join(os.MkdirAll(dir, 0o711), os.Chmod(dir, 0o711)); err != nil {
		return err
	}
	size := demo.Size{
		Resellers:     max(1, int(*scale*float64(demo.Standard.Resellers))),
		Subscriptions: int(*scale * float64(demo.Standard.Subscriptions)),
		Calls:         int(*scale * float64(demo.Standard.Calls)),
	}
	for _, part := range []struct {
		name string
		time func(context.Context, string, demo.Size) error
	}{{"commands", timeCommands}, {"pull", timePull}, {"documents", timeDocuments}, {"service", timeService}, {"pages", timePages}, {"network", timeNetwork}} {
		if *only == "" || *only == part.name {
			if err := part.time(ctx, dir, size); err != nil {
				return err
			}
		}
	}
	return nil
}

// printTable prints rows whose cells end in tabs.
func printTable(text string) error {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	_, err := out.Write([]byte(text))
	return errors.Join(err, out.Flush())
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
