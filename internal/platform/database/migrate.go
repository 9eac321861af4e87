package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"tronco/migrations"
)

// ErrNotMigrated means that the database's schema is missing or older than this program's.
var ErrNotMigrated = errors.New("the database is not set up for this version of tronco; run: tronco migrate")

// Roles belong to the whole server, so they carry the owner's name: two installations with
// different owners then have no way into each other's databases.
const createRoles = `
DO $$
DECLARE
    prefix text := CASE current_user WHEN 'tronco' THEN 'tronco_' ELSE 'tronco_' || left(current_user, 40) || '_' END;
    kind text;
BEGIN
    PERFORM pg_advisory_xact_lock(7500, 2);
    FOREACH kind IN ARRAY '{carrier,reseller,customer}'::text[] LOOP
        CONTINUE WHEN EXISTS (SELECT FROM pg_roles WHERE rolname = prefix || kind) AND pg_has_role(prefix || kind, 'USAGE');
        BEGIN
            IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = prefix || kind) THEN
                EXECUTE format('CREATE ROLE %I NOLOGIN', prefix || kind);
            END IF;
            EXECUTE format('GRANT %I TO CURRENT_USER', prefix || kind);
        EXCEPTION WHEN unique_violation OR duplicate_object THEN
            NULL; -- a migration of another database on this server made it just now
        END;
    END LOOP;
    EXECUTE format('GRANT CREATE ON DATABASE %I TO %I', current_database(), prefix || 'carrier');
    PERFORM set_config('role', prefix || 'carrier', false);
    CREATE SCHEMA IF NOT EXISTS migrations;
END $$`

// Migrate creates the roles and brings the schema up to date. It returns how many migrations it ran.
func (db *DB) Migrate(ctx context.Context) (int, error) {
	asCarrier := stdlib.OpenDB(*db.pool.Config().ConnConfig, stdlib.OptionAfterConnect(
		func(ctx context.Context, conn *pgx.Conn) error {
			if _, err := conn.Exec(ctx, createRoles); err != nil {
				return fmt.Errorf("setting up roles, which takes the database's owner with CREATEROLE: %w", err)
			}
			return nil
		}))
	applied, err := migrate(ctx, asCarrier)
	if err == nil {
		err = db.migrateJobs(ctx)
	}
	return applied, errors.Join(err, asCarrier.Close())
}

func migrate(ctx context.Context, conn *sql.DB) (int, error) {
	if err := conn.PingContext(ctx); err != nil {
		return 0, err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return 0, err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, conn, migrations.Files,
		goose.WithTableName("migrations.applied"), goose.WithSessionLocker(locker))
	if err != nil {
		return 0, err
	}
	results, err := provider.Up(ctx)
	return len(results), err
}

// CheckSchema returns an error unless the schema is the one that this program was built for.
func (db *DB) CheckSchema(ctx context.Context) error {
	files, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return err
	}
	var version int
	err = db.pool.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM migrations.applied`).Scan(&version)
	var refused *pgconn.PgError
	switch {
	case errors.As(err, &refused) && refused.Code == "42P01", err == nil && version < len(files):
		return ErrNotMigrated
	case err != nil:
		return fmt.Errorf("reaching the database: %w", err)
	case version > len(files):
		return fmt.Errorf("the database has schema %d and this tronco knows only %d; upgrade tronco", version, len(files))
	}
	return nil
}
