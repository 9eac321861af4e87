package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/demo"
)

// These tests need tronco as a process, so the test binary doubles as it.
func TestMain(m *testing.M) {
	if os.Getenv("TRONCO_TEST_AS_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

func process(t *testing.T, settings []string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(append(cmd.Environ(), "TRONCO_TEST_AS_MAIN=1", "TRONCO_DATABASE_URL="), settings...)
	return cmd
}

func waitingFor(table string) string {
	return fmt.Sprintf(`SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = '%s'::regclass
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`, table)
}

// killAt runs a command until it waits to write a table, with all that comes before that done, and kills it there.
func killAt(t *testing.T, tronco *Tronco, table string, args ...string) {
	t.Helper()
	dbtest.Must(t, tronco.DB.Transact(t.Context(), Operator.Scope, func(tx *database.DB) error {
		if _, err := tx.Exec(t.Context(), "LOCK TABLE "+table+" IN SHARE MODE"); err != nil {
			return err
		}
		cmd := process(t, []string{"TRONCO_DATABASE_URL=" + tronco.URL}, args...)
		dbtest.Must(t, cmd.Start())
		tronco.Eventually("the command to reach "+table, func() bool { return tronco.SQL("%s", waitingFor(table)) != "0" })
		dbtest.Must(t, cmd.Process.Kill())
		tronco.Contains(fmt.Sprint(cmd.Wait()), "killed")
		return nil
	}))
}

func TestAKilledImportAndCloseRunAgainToTheSameResult(t *testing.T) {
	t.Parallel()
	month := calendar.Date(2025, 3, 1).Month()
	carrier := demo.NewCarrier(7, demo.Size{Resellers: 3, Subscriptions: 40, Calls: 70_000}, month)
	var calls bytes.Buffer
	dbtest.Must(t, carrier.WriteCalls(&calls, month.Period()))
	calls.WriteString("an unreadable row, which the last batch stores after its calls\n")

	results := map[bool]string{}
	for _, killed := range []bool{false, true} {
		tronco := New(t)
		tronco.Apply(string(carrier.Setup(month)))
		importing, closing := []string{"cdr", "import", "--source", "pulse", tronco.File(calls.String())}, []string{"cycle", "close", month.String()}
		if killed {
			killAt(t, tronco, "rating.rejected_rows", importing...)
			tronco.Equal(tronco.SQL("SELECT rated = (SELECT count(*) FROM rating.rated_calls), rated > 0, finished FROM rating.cdr_imports"), "t t f")
			tronco.OK("verify")
		}
		tronco.Fails("1 row could not be read", importing...)
		if killed {
			killAt(t, tronco, "billing.cycle_runs", closing...)
			tronco.Equal(tronco.SQL("SELECT count(*) FROM billing.documents"), 0)
		}
		report := tronco.Close(month.String())
		report.ClosedAt = time.Time{}
		results[killed] = fmt.Sprintf("%+v\n%s", report, tronco.OK("wallet", "list", "--json"))
	}
	if results[true] != results[false] {
		t.Errorf("after the kills:\n%s\nundisturbed:\n%s", results[true], results[false])
	}
}

func TestCommandsShareTheEmbeddedClusterAndTheLastOneStopsIt(t *testing.T) {
	t.Parallel()
	// Not t.TempDir, which root's unprivileged server could not reach. The path is too long for a socket.
	dir, err := os.MkdirTemp("/tmp", strings.Repeat("long ", 25)) //nolint:usetesting // see above
	dbtest.Must(t, err)
	t.Cleanup(func() { dbtest.Must(t, os.RemoveAll(dir)) })
	settings := []string{"TRONCO_DATA_DIR=" + dir}
	run := func(settings []string, want string, args ...string) {
		t.Helper()
		if output, _ := process(t, settings, args...).CombinedOutput(); !strings.Contains(string(output), want) {
			t.Errorf("tronco %v: want %q in:\n%s", args, want, output)
		}
	}
	pidFile := filepath.Join(dir, "postgres", "postmaster.pid")
	expectStopped := func() {
		t.Helper()
		if _, err := os.Stat(pidFile); err == nil {
			t.Fatal("the server is still running")
		}
	}

	run(settings, "run: tronco migrate", "verify")
	var together sync.WaitGroup
	for range 3 {
		together.Go(func() { run(settings, "The database is up to date", "migrate") })
	}
	together.Wait()
	expectStopped()
	run(settings, "Made 75 changes", "apply", "../../example/setup.yaml")
	run(settings, "on|on|f|", "sql", "--", "-XAtc",
		"SELECT current_setting('fsync'), current_setting('synchronous_commit'), rolsuper, current_setting('listen_addresses') FROM pg_roles WHERE rolname = current_user")

	// A command that is killed leaves the server running, for the next one to stop.
	stuck := process(t, settings, "apply", "-")
	input, err := stuck.StdinPipe()
	dbtest.Must(t, err)
	dbtest.Must(t, stuck.Start())
	_, err = input.Write(bytes.Repeat([]byte("\n"), 1<<20)) // more than a pipe holds, so the command is reading
	dbtest.Must(t, err)
	run(settings, "aurora/recepcao", "wallet", "list")
	_, err = os.Stat(pidFile)
	dbtest.Must(t, err)
	dbtest.Must(t, stuck.Process.Kill())
	_ = stuck.Wait() // it reports the kill
	run(settings, "Everything adds up", "verify")
	expectStopped()

	// After a reboot, the id in the server's file may be that of another program.
	stale := fmt.Sprintf("%d\n%s\n0\n5432\n/nowhere\n\n0 0\nready\n", os.Getpid(), dir)
	dbtest.Must(t, os.WriteFile(pidFile, []byte(stale), 0o600))
	run(settings, "Everything adds up", "verify")

	dbtest.Must(t, os.WriteFile(filepath.Join(dir, "postgres", "PG_VERSION"), []byte("9.6\n"), 0o600))
	run(settings, "PostgreSQL 9.6, which made the data folder, is not", "verify")
}
