package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"tronco/internal/value/calendar"
	"tronco/internal/workflow/demo"
)

// The columns have the types that the switch gives them.
const yardstickTable = `CREATE TABLE yardstick (id bigint, accountcode text, call_start_time timestamp, duration integer,
	duration_block integer, service text, service_type text, src_uri text, dst_uri text, rate numeric, price numeric, src_ip text)`

type step struct {
	name  string
	limit float64 // in yardsticks; zero for a step with no target
	args  []string
	// cold steps run with the embedded server stopped, so they pay for starting and stopping it.
	cold bool

	times    []time.Duration
	memoryMB int64
}

func (s *step) median() time.Duration { return median(s.times) }

func timeCommands(ctx context.Context, dir string, size demo.Size) (err error) {
	month := calendar.Date(2026, time.September, 1).Month()
	if err := writeFiles(dir, demo.NewCarrier(*seed, size, month), month); err != nil {
		return err
	}
	forgetPeakMemory()

	importing := func(file string) []string {
		return []string{"cdr", "import", "--source", "pulse", filepath.Join(dir, file)}
	}
	yardstick := &step{name: `Y: psql \copy, no index`}
	steps := []*step{
		{name: "apply", limit: 5, args: []string{"apply", filepath.Join(dir, "setup.yaml")}},
		{name: "import", limit: 4, args: importing("calls.csv")},
		{name: "the same file again", limit: 4, args: importing("calls.csv")},
		{name: "100-row file", limit: 0.1, args: importing("hundred-1.csv")},
		{name: "close", limit: 1, args: []string{"cycle", "close", month.String()}},
		{name: "verify", limit: 3, args: []string{"verify"}},
		{name: "report as JSON", args: []string{"cycle", "report", "--json", month.String()}},
		{name: "apply again", args: []string{"apply", filepath.Join(dir, "setup.yaml")}},
		{name: "100-row file, server stopped", args: importing("hundred-2.csv"), cold: true},
	}
	var server string
	for round := range *rounds {
		log.Printf("round %d of %d", round+1, *rounds)
		if server, err = runRound(ctx, dir, yardstick, steps); err != nil {
			return err
		}
	}
	fmt.Printf("\n%d calls, %d subscriptions, %d resellers; %s; median of %d rounds\n\n", size.Calls, size.Subscriptions, size.Resellers, server, *rounds)
	return report(yardstick, steps)
}

// forgetPeakMemory is for Linux, which starts a child's peak memory at its parent's. Elsewhere there is no such file, and no need.
func forgetPeakMemory() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

// writeFiles writes the month, and two files of a hundred more calls each for its last day.
func writeFiles(dir string, carrier *demo.Carrier, month calendar.Month) error {
	if err := writeMonth(dir, carrier, month); err != nil {
		return err
	}
	var lastDay bytes.Buffer
	if err := carrier.WriteCalls(&lastDay, calendar.Period{From: month.Period().Until - 1, Until: month.Period().Until}); err != nil {
		return err
	}
	rows := strings.SplitAfter(lastDay.String(), "\n")
	for file := 1; file <= 2; file++ {
		content := rows[0]
		for i, row := range rows[1:min(101, len(rows)-1)] {
			_, rest, _ := strings.Cut(row, ",")
			content += fmt.Sprintf("%d,%s", file*1e9+i, rest)
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("hundred-%d.csv", file)), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func writeMonth(dir string, carrier *demo.Carrier, month calendar.Month) error {
	calls, err := os.Create(filepath.Join(dir, "calls.csv"))
	if err != nil {
		return err
	}
	return errors.Join(carrier.WriteCalls(calls, month.Period()), calls.Close(), os.WriteFile(filepath.Join(dir, "setup.yaml"), carrier.Setup(month), 0o600))
}

// runRound runs every step on a new embedded cluster, and returns the server's version.
func runRound(ctx context.Context, dir string, yardstick *step, steps []*step) (string, error) {
	r, err := newRound(ctx, dir)
	if err != nil {
		return "", err
	}
	r.tronco(ctx, &step{args: []string{"migrate"}})
	version := r.psql(ctx, &step{}, `SELECT 'PostgreSQL ' || split_part(version(), ' ', 2) || ', fsync ' || current_setting('fsync')
		|| ', synchronous_commit ' || current_setting('synchronous_commit')`)
	r.timeYardstick(ctx, dir, yardstick)
	for _, s := range steps {
		if !s.cold {
			r.psql(ctx, &step{}, "CHECKPOINT") // no step pays for the writes of the one before
			r.tronco(ctx, s)
		}
	}
	r.err = errors.Join(r.err, r.server.Close())
	for _, s := range steps {
		if s.cold {
			r.tronco(ctx, s)
		}
	}
	return strings.TrimSpace(version), r.err
}

func (r *round) timeYardstick(ctx context.Context, dir string, yardstick *step) {
	for range 3 {
		r.psql(ctx, &step{}, yardstickTable, "CHECKPOINT")
		r.psql(ctx, yardstick, fmt.Sprintf(`\copy yardstick FROM '%s' CSV HEADER`, filepath.Join(dir, "calls.csv")))
		r.psql(ctx, &step{}, "DROP TABLE yardstick")
	}
}

func report(yardstick *step, steps []*step) error {
	var text strings.Builder
	text.WriteString("Step\tSeconds\tFastest to slowest\tIn Y\tAt most\tPeak MB\t\n")
	for _, s := range append([]*step{yardstick}, steps...) {
		ratio, limit, outcome := s.median().Seconds()/yardstick.median().Seconds(), "", ""
		if s.limit > 0 {
			limit, outcome = fmt.Sprintf("%g Y", s.limit), verdict(ratio <= s.limit)
		}
		fmt.Fprintf(&text, "%s\t%.3f\t%.3f to %.3f\t%.2f\t%s\t%d\t%s\n",
			s.name, s.median().Seconds(), slices.Min(s.times).Seconds(), slices.Max(s.times).Seconds(), ratio, limit, s.memoryMB, outcome)
	}
	return printTable(text.String())
}
