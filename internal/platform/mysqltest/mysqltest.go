// Package mysqltest gives each test a database of its own on a real MariaDB. Tests that run together share one server.
package mysqltest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"tronco/internal/platform/dbtest"
	"tronco/internal/platform/programtest"
)

var shared struct {
	sync.Mutex
	server *Server
	users  int
}

func share(tb testing.TB) *Server {
	tb.Helper()
	programtest.Program(tb, serverNames...)
	shared.Lock()
	defer shared.Unlock()
	if shared.users == 0 {
		server, err := Start(tb.Context(), "/tmp") // a socket's path must be short
		dbtest.Must(tb, err)
		shared.server = server
	}
	shared.users++
	tb.Cleanup(func() {
		shared.Lock()
		defer shared.Unlock()
		if shared.users--; shared.users == 0 {
			dbtest.Must(tb, shared.server.Stop())
		}
	})
	return shared.server
}

// Database is an empty database. Its DB is root's, takes several statements at once, and accepts zero dates.
type Database struct {
	DB *sql.DB
	// Name is also that of a user who may only read it. DSN is that user's, and Variable an environment variable that holds it.
	Name, Password, DSN, Variable string

	tb testing.TB
}

// New returns a database that lasts as long as the test. With no MariaDB the test skips or, in CI, fails.
func New(tb testing.TB) *Database {
	tb.Helper()
	server, unique := share(tb), rand.Text()[:12]
	d := &Database{tb: tb, Name: "test_" + strings.ToLower(unique), Password: rand.Text(), Variable: "TEST_" + unique + "_DSN"}
	d.DSN = server.DSN(d.Name+":"+d.Password, d.Name)
	dbtest.Must(tb, server.Exec(tb.Context(), "", fmt.Sprintf(
		"CREATE DATABASE %[1]s; CREATE USER %[1]s@localhost IDENTIFIED BY '%[2]s'; GRANT SELECT ON %[1]s.* TO %[1]s@localhost", d.Name, d.Password)))
	var err error
	d.DB, err = server.open(d.Name)
	dbtest.Must(tb, err)
	d.SetDSN(d.DSN)
	tb.Cleanup(func() { dbtest.Must(tb, errors.Join(d.DB.Close(), os.Unsetenv(d.Variable))) })
	return d
}

// SetDSN changes what Variable holds.
func (d *Database) SetDSN(dsn string) {
	d.tb.Helper()
	dbtest.Must(d.tb, os.Setenv(d.Variable, dsn)) // the name is this test's own, and tb.Setenv would forbid parallel tests
}

// Exec runs statements that must succeed.
func (d *Database) Exec(format string, args ...any) {
	d.tb.Helper()
	_, err := d.DB.ExecContext(context.Background(), fmt.Sprintf(format, args...))
	dbtest.Must(d.tb, err)
}
