// Package dbtest gives each test a real database of its own, cloned from a migrated template.
package dbtest

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"tronco/internal/platform/cluster"
	"tronco/internal/platform/database"
	"tronco/migrations"
)

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Open returns a migrated, empty database that is dropped when the test ends.
func Open(tb testing.TB) *database.DB {
	tb.Helper()
	return Connect(tb, URL(tb))
}

// Connect opens the database at url until the test ends.
func Connect(tb testing.TB, url string) *database.DB {
	tb.Helper()
	db, err := database.Open(context.Background(), url)
	Must(tb, err)
	tb.Cleanup(db.Close)
	return db
}

// URL is Open for tests that connect by themselves. All test processes share one cluster.
func URL(tb testing.TB) string {
	tb.Helper()
	ctx := context.Background()
	binDir := os.Getenv("TRONCO_PG_BIN")
	folder := fmt.Sprintf("tronco-test-%d-%.4x", os.Geteuid(), sha256.Sum256([]byte(binDir)))
	server, err := cluster.Open(ctx, filepath.Join("/tmp", folder), binDir)
	Must(tb, err)
	tb.Cleanup(func() { Must(tb, server.Close()) })
	admin, err := pgx.Connect(ctx, server.URL(cluster.Owner))
	Must(tb, err)
	run := func(format string, args ...any) {
		tb.Helper()
		_, err := admin.Exec(ctx, fmt.Sprintf(format, args...))
		Must(tb, err)
	}

	template := "template_" + schemaHash(tb)
	run(`SELECT pg_advisory_lock(1)`)
	var exists bool
	Must(tb, admin.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, template).Scan(&exists))
	name := "test_" + strings.ToLower(rand.Text())
	tb.Cleanup(func() {
		run(`DROP DATABASE IF EXISTS %s`, name)
		Must(tb, admin.Close(ctx))
	})
	if !exists {
		run(`CREATE DATABASE %s`, name)
		db, err := database.Open(ctx, server.URL(name))
		Must(tb, err)
		_, err = db.Migrate(ctx)
		db.Close()
		Must(tb, err)
		run(`ALTER DATABASE %s RENAME TO %s`, name, template)
	}
	run(`SELECT pg_advisory_unlock(1)`)
	run(`CREATE DATABASE %s TEMPLATE %s`, name, template)
	return server.URL(name)
}

func schemaHash(tb testing.TB) string {
	tb.Helper()
	names, err := fs.Glob(migrations.Files, "*.sql")
	Must(tb, err)
	hash := sha256.New()
	for _, name := range names {
		content, err := migrations.Files.ReadFile(name)
		Must(tb, err)
		hash.Write(content)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}
