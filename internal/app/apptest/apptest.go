// Package apptest runs tronco's commands in a test, on a real database of the test's own and with a clock that it sets.
package apptest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"tronco/internal/app"
	"tronco/internal/connector/storage"
	"tronco/internal/domain/billing"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
	"tronco/internal/ui/cli"
)

// Operator is the actor for tests that call operations directly.
var Operator = identity.Operator("tester", "test")

// Tronco is one installation.
type Tronco struct {
	testing.TB
	URL string
	DB  *database.DB
	Now time.Time
	// Corrupted tells that the test has damaged the books on purpose. Otherwise they are verified when it ends.
	Corrupted bool

	waited atomic.Int64
	files  string
}

// New returns an empty, migrated installation.
func New(tb testing.TB) *Tronco {
	tb.Helper()
	url := dbtest.URL(tb)
	t := &Tronco{TB: tb, URL: url, files: tb.TempDir(), DB: dbtest.Connect(tb, url), Now: time.Date(2027, 6, 15, 12, 0, 0, 0, time.UTC)}
	tb.Cleanup(func() {
		if !t.Corrupted && !tb.Failed() {
			t.OK("verify")
		}
	})
	return t
}

// Clock returns the installation's time.
func (t *Tronco) Clock() time.Time { return t.Now.Add(time.Duration(t.waited.Load())) }

// Wait moves the clock on. Unlike setting Now, it is safe while a server runs.
func (t *Tronco) Wait(d time.Duration) { t.waited.Add(int64(d)) }

// Files returns the store that the commands and the server keep files in.
func (t *Tronco) Files() *storage.Bucket {
	t.Helper()
	store, err := storage.Open(t.Context(), t.files)
	dbtest.Must(t, err)
	t.Cleanup(func() { dbtest.Must(t, store.Close()) })
	return store
}

// Output is how a command ended.
type Output struct {
	Status         int
	Stdout, Stderr string
}

// Pipe runs a command with text on its standard input.
func (t *Tronco) Pipe(stdin string, args ...string) Output {
	var stdout, stderr bytes.Buffer
	status := cli.Run(context.Background(), app.Settings{DatabaseURL: t.URL, Files: t.files}.Environment(args, strings.NewReader(stdin), &stdout, &stderr, t.Clock))
	return Output{status, stdout.String(), stderr.String()}
}

// OK runs a command that must succeed, and returns its output.
func (t *Tronco) OK(args ...string) string {
	t.Helper()
	output := t.Pipe("", args...)
	if output.Status != 0 {
		t.Fatalf("tronco %s failed:\n%s%s", strings.Join(args, " "), output.Stdout, output.Stderr)
	}
	return output.Stdout
}

// Fails runs a command that must fail with a message.
func (t *Tronco) Fails(message string, args ...string) Output {
	t.Helper()
	output := t.Pipe("", args...)
	if output.Status == 0 || !strings.Contains(output.Stdout+output.Stderr, message) {
		t.Fatalf("tronco %s: want a failure with %q, got status %d:\n%s%s", strings.Join(args, " "), message, output.Status, output.Stdout, output.Stderr)
	}
	return output
}

// JSON runs a command that must succeed, with --json, and returns what it printed.
func JSON[T any](t *Tronco, args ...string) (result T) {
	t.Helper()
	dbtest.Must(t, json.Unmarshal([]byte(t.OK(append(args, "--json")...)), &result))
	return result
}

// File writes a file and returns its path.
func (t *Tronco) File(content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	dbtest.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Apply applies a setup that must be good, and returns the output.
func (t *Tronco) Apply(setup string, flags ...string) string {
	t.Helper()
	return t.OK(append([]string{"apply", t.File(setup)}, flags...)...)
}

// Calls returns a SipPulse file of rows written as id,accountcode,start,seconds,number.
func (t *Tronco) Calls(rows ...string) string {
	t.Helper()
	return t.File("id,accountcode,call_start_time,duration,callee\n" + strings.Join(rows, "\n"))
}

// Import imports such rows from the source pulse.
func (t *Tronco) Import(rows ...string) rating.Counts {
	t.Helper()
	return JSON[rating.Counts](t, "cdr", "import", "--source", "pulse", t.Calls(rows...))
}

// Payments returns a file of rows written as subscription,month,amount_cents,paid_at,reference, for the reseller acme.
func (t *Tronco) Payments(rows ...string) string {
	t.Helper()
	return t.File("reseller,subscription,month,amount_cents,paid_at,reference\nacme," + strings.Join(rows, "\nacme,"))
}

// Pay imports such rows.
func (t *Tronco) Pay(rows ...string) {
	t.Helper()
	t.OK("payment", "import", t.Payments(rows...))
}

// Close closes a month and returns its report.
func (t *Tronco) Close(month string) billing.Report {
	t.Helper()
	return JSON[billing.Report](t, "cycle", "close", month)
}

// Balance returns a wallet of acme, in cents as the JSON has them.
func (t *Tronco) Balance(subscription string) string {
	t.Helper()
	return string(JSON[struct {
		Balance json.Number `json:"balance_cents"`
	}](t, "wallet", "show", "acme/"+subscription).Balance)
}

// Query runs SQL as a database role, and returns the rows with a line for each and spaces between values.
func (t *Tronco) Query(scope database.Scope, sql string) (text string, err error) {
	err = t.DB.Transact(context.Background(), scope, func(tx *database.DB) error {
		rows, _ := tx.Query(context.Background(), sql, pgx.QueryExecModeSimpleProtocol)
		lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
			return string(bytes.Join(row.RawValues(), []byte(" "))), nil
		})
		text = strings.Join(lines, "\n")
		return err
	})
	return text, err
}

// SQL is Query as the carrier, for a statement that must succeed.
func (t *Tronco) SQL(format string, args ...any) string {
	t.Helper()
	text, err := t.Query(Operator.Scope, fmt.Sprintf(format, args...))
	dbtest.Must(t, err)
	return text
}

// Equal ends the test unless two values print alike.
func (t *Tronco) Equal(got, want any) {
	t.Helper()
	if fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
		t.Fatalf("\n got: %+v\nwant: %+v", got, want)
	}
}

// Contains ends the test unless text has every part.
func (t *Tronco) Contains(text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in:\n%s", part, text)
		}
	}
}
