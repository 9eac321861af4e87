package database

import (
	"context"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// River keeps its tables in a schema of its own, which no tenant's role may enter.
const jobsSchema = "river"

// Jobs returns a client of the job queue.
func (db *DB) Jobs(config river.Config) (*river.Client[pgx.Tx], error) {
	// LISTEN would be state in a connection.
	config.Schema, config.PollOnly = jobsSchema, true
	return river.NewClient(riverpgxv5.New(db.pool), &config)
}

// Enqueue queues jobs in a transaction, so that they exist only if it commits.
func (db *DB) Enqueue(ctx context.Context, jobs ...river.JobArgs) error {
	if len(jobs) == 0 {
		return nil
	}
	client, err := db.Jobs(river.Config{})
	if err != nil {
		return err
	}
	params := make([]river.InsertManyParams, len(jobs))
	for i, job := range jobs {
		params[i].Args = job
	}
	return db.AsCarrier(ctx, func(tx *DB) error {
		_, err := client.InsertManyTx(ctx, tx.Tx, params)
		return err
	})
}

// migrateJobs runs River's own migrations, as the carrier role and one process at a time.
func (db *DB) migrateJobs(ctx context.Context) error {
	config := db.pool.Config()
	config.MaxConns, config.MinConns = 1, 0
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SELECT set_config('role', platform.role('carrier'), false), pg_advisory_lock(7500, 3)`)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	migrator, err := jobsMigrator(pool)
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// CheckJobs is CheckSchema for the job queue's tables.
func (db *DB) CheckJobs(ctx context.Context) error {
	migrator, err := jobsMigrator(db.pool)
	if err != nil {
		return err
	}
	result, err := migrator.Validate(ctx, nil)
	if err == nil && !result.OK {
		return ErrNotMigrated
	}
	return err
}

func jobsMigrator(pool *pgxpool.Pool) (*rivermigrate.Migrator[pgx.Tx], error) {
	return rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Schema: jobsSchema, Logger: slog.New(slog.DiscardHandler)})
}

// IfAlone runs work unless some process is running the work of that name. The lock is a
// transaction's, so it ends with its process and leaves nothing in a pooled connection.
func (db *DB) IfAlone(ctx context.Context, name string, work func() error) error {
	return pgx.BeginFunc(ctx, db.pool, func(tx pgx.Tx) error {
		var alone bool
		if err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock(7503, hashtext($1))`, name).Scan(&alone); err != nil || !alone {
			return err
		}
		return work()
	})
}
