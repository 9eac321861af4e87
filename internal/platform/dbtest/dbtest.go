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
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Open returns a migrated, empty database that is dropped when the test ends.
func Open(t testing.TB) *database.DB {
	t.Helper()
	return Connect(t, URL(t))
}

// Connect opens the database at url until the test ends.
func Connect(t testing.TB, url string) *database.DB {
	t.Helper()
	db, err := database.Open(context.Background(), url)
	Must(t, err)
	t.Cleanup(db.Close)
	return db
}

// URL is Open for tests that connect by themselves. All test processes share one cluster.
func URL(t testing.TB) string {
	t.Helper()
	ctx := context.Background()
	binDir := os.Getenv("TRONCO_PG_BIN")
	folder := fmt.Sprintf("tronco-test-%d-%.4x", os.Geteuid(), sha256.Sum256([]byte(binDir)))
	server, err := cluster.Open(ctx, filepath.Join("/tmp", folder), binDir)
	Must(t, err)
	t.Cleanup(func() { Must(t, server.Close()) })
	admin, err := pgx.Connect(ctx, server.URL(cluster.Owner))
	Must(t, err)
	run := func(format string, args ...any) {
		t.Helper()
		_, err := admin.Exec(ctx, fmt.Sprintf(format, args...))
		Must(t, err)
	}

	template := "template_" + schemaHash(t)
	run(`SELECT pg_advisory_lock(1)`)
	var exists bool
	Must(t, admin.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, template).Scan(&exists))
	name := "test_" + strings.ToLower(rand.Text())
	t.Cleanup(func() {
		run(`DROP DATABASE IF EXISTS %s`, name)
		Must(t, admin.Close(ctx))
	})
	if !exists {
		run(`CREATE DATABASE %s`, name)
		db, err := database.Open(ctx, server.URL(name))
		Must(t, err)
		_, err = db.Migrate(ctx)
		db.Close()
		Must(t, err)
		run(`ALTER DATABASE %s RENAME TO %s`, name, template)
	}
	run(`SELECT pg_advisory_unlock(1)`)
	run(`CREATE DATABASE %s TEMPLATE %s`, name, template)
	return server.URL(name)
}

func schemaHash(t testing.TB) string {
	t.Helper()
	names, err := fs.Glob(migrations.Files, "*.sql")
	Must(t, err)
	hash := sha256.New()
	for _, name := range names {
		content, err := migrations.Files.ReadFile(name)
		Must(t, err)
		hash.Write(content)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}
