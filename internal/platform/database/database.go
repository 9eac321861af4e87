// Package database connects to PostgreSQL, migrates it, and runs transactions under one of its three roles.
package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"tronco/internal/value/fault"
)

// Role is one of the database roles that transactions run under.
type Role string

// The roles. Row-level security confines the last two to one tenant.
const (
	Carrier  Role = "carrier"
	Reseller Role = "reseller"
	Customer Role = "customer"
)

// Scope says whose rows a transaction sees, and whom the audit log names for its changes.
type Scope struct {
	Role       Role
	ResellerID int32
	CustomerID int32
	Name       string
	// Via is the means of the change, such as cli or apply.
	Via string
}

// DB is the database, or one transaction in it. Statements run only in a transaction.
type DB struct {
	pgx.Tx
	pool *pgxpool.Pool
	// scope is that of the transaction.
	scope                  Scope
	readOnly, walksIndexes bool
}

// defaultConnections is for a URL with no pool_max_conns. The driver's own, one for each core, would let a few waiting writers starve a server.
const defaultConnections = 16

// Open returns a pool of connections, which are made on first use.
func Open(ctx context.Context, url string) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("reading the database URL: %w", err)
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultConnections
	}
	config.ConnConfig.Tracer = counter{}
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC}})
		return nil
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	return &DB{pool: pool}, err
}

// Apart returns another pool on the same database, for work that must never queue behind db's.
func (db *DB) Apart(ctx context.Context, connections int32) (*DB, error) {
	config := db.pool.Config()
	config.MaxConns, config.MinConns = connections, 0
	pool, err := pgxpool.NewWithConfig(ctx, config)
	return &DB{pool: pool}, err
}

// Close ends every connection.
func (db *DB) Close() { db.pool.Close() }

// InTransaction reports whether db is a transaction, which has only one connection to work on.
func (db *DB) InTransaction() bool { return db.Tx != nil }

// A writer's statements are look-ups by key in tables that it is itself filling. The planner's figures
// for those are stale, and would have it scan a table that was empty a moment ago, or compile the query.
const (
	beginReading    = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`
	beginWriting    = `BEGIN ISOLATION LEVEL READ COMMITTED`
	readingSettings = `, set_config('jit', 'off', true), set_config('work_mem', '64MB', true)`
	writingSettings = readingSettings + `, set_config('enable_seqscan', 'off', true)`
)

// Transact runs work in a transaction of its own, or in db's if db is one.
func (db *DB) Transact(ctx context.Context, scope Scope, work func(tx *DB) error) error {
	return db.transact(ctx, beginWriting, writingSettings, scope, work)
}

// Snapshot is Transact for a reader that must see one moment throughout.
func (db *DB) Snapshot(ctx context.Context, scope Scope, work func(tx *DB) error) error {
	return db.transact(ctx, beginReading, readingSettings, scope, work)
}

func (db *DB) transact(ctx context.Context, begin, settings string, scope Scope, work func(tx *DB) error) error {
	if db.InTransaction() {
		return explain(db.within(ctx, scope, work))
	}
	return explain(pgx.BeginTxFunc(ctx, db.pool, pgx.TxOptions{BeginQuery: begin + "; " + scope.statement() + settings}, func(tx pgx.Tx) error {
		return work(&DB{Tx: tx, pool: db.pool, scope: scope, readOnly: begin == beginReading})
	}))
}

// statement puts a transaction in the scope. It goes in the same trip as BEGIN, which takes no parameters, so each text is spelt in hex.
func (s Scope) statement() string {
	text := func(value string) string { return fmt.Sprintf(`convert_from(decode('%x', 'hex'), 'UTF8')`, value) }
	return fmt.Sprintf(`SELECT platform.act_as(%s, %d, %d, %s, %s)`, text(string(s.Role)), s.ResellerID, s.CustomerID, text(s.Name), text(s.Via))
}

// within runs part of a transaction under a scope that may differ from the rest's.
func (db *DB) within(ctx context.Context, scope Scope, work func(tx *DB) error) error {
	if scope == db.scope {
		return work(db)
	}
	return db.between(ctx, scope, scope.statement(), db.scope.statement(), work)
}

func (db *DB) between(ctx context.Context, scope Scope, enter, leave string, work func(tx *DB) error) error {
	if _, err := db.Exec(ctx, enter); err != nil {
		return err
	}
	failure := work(&DB{Tx: db.Tx, pool: db.pool, scope: scope, readOnly: db.readOnly})
	_, err := db.Exec(ctx, leave)
	return cmp.Or(failure, err)
}

// AsCarrier runs the part of a tenant's transaction that writes the books, which only the carrier's role can.
// Row-level security does not guard it, so work must use only keys that were found under the tenant's own role.
func (db *DB) AsCarrier(ctx context.Context, work func(tx *DB) error) error {
	scope := db.scope
	scope.Role = Carrier
	return db.within(ctx, scope, work)
}

// AsReseller runs part of a transaction with only one reseller's rows in sight.
func (db *DB) AsReseller(ctx context.Context, resellerID int32, work func(tx *DB) error) error {
	scope := db.scope
	scope.Role, scope.ResellerID = Reseller, resellerID
	return db.within(ctx, scope, work)
}

// Rehearse runs part of a transaction, and then takes back all that it did.
func (db *DB) Rehearse(ctx context.Context, work func() error) error {
	savepoint, err := db.Begin(ctx)
	if err != nil {
		return err
	}
	return cmp.Or(work(), savepoint.Rollback(ctx))
}

// ShareBooks is taken by whoever posts calls or money. Until the transaction ends, no terms change and no month closes.
func (db *DB) ShareBooks(ctx context.Context) error {
	_, err := db.Exec(ctx, `SELECT platform.lock_books(false)`)
	return err
}

// LockBooks waits for all who share the books, and keeps them out until the transaction ends.
func (db *DB) LockBooks(ctx context.Context) error {
	_, err := db.Exec(ctx, `SELECT platform.lock_books(true)`)
	return err
}

// Deferring runs work with the rules on dated rows checked at its end, so that its steps may come in any order.
func (db *DB) Deferring(ctx context.Context, work func() error) error {
	if _, err := db.Exec(ctx, `SET CONSTRAINTS ALL DEFERRED`); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	_, err := db.Exec(ctx, `SET CONSTRAINTS ALL IMMEDIATE`)
	return err
}

// CopyBinary loads rows in COPY's binary format into target, a table with its list of columns.
func (db *DB) CopyBinary(ctx context.Context, target string, rows io.Reader) error {
	_, err := db.Conn().PgConn().CopyFrom(ctx, rows, "COPY "+target+" FROM STDIN (FORMAT binary)")
	return err
}

// Refusal is the database declining a wrong state. The transaction cannot go on after it.
type Refusal struct {
	Code    string
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// IsRefusal reports whether an error is a no, from an operation or from the database, and not a failure.
func IsRefusal(err error) bool {
	return errors.As(err, new(fault.List)) || errors.As(err, new(*Refusal)) || fault.KindOf(err) != ""
}

func explain(err error) error {
	var refused *pgconn.PgError
	if !errors.As(err, &refused) {
		return err
	}
	message := refused.Message
	switch {
	case refused.Code == "42501":
		return fault.Forbidden.New("this is outside what the actor may reach: %s", message)
	case refused.Code == "22021", refused.Code == "22P05":
		return fault.New("", "a text has a character that cannot be stored")
	case refused.Code[:2] != "23":
		return err
	case refused.ConstraintName == "": // raised by one of our triggers, already in words
	case refused.ConstraintName == "sip_accounts_no_overlap":
		message = "an account code is already held by another subscription on some of those days"
	case refused.ConstraintName == "dids_no_overlap":
		message = "a DID is already held by another subscription on some of those days"
	case refused.Code == "23P01":
		message = fmt.Sprintf("two rows of %s would hold on the same day: %s", refused.TableName, refused.Detail)
	case refused.Code == "23505":
		message = fmt.Sprintf("%s already has this row: %s", refused.TableName, refused.Detail)
	case refused.Code == "23503":
		message = fmt.Sprintf("a row of %s names something that its reseller does not have: %s", refused.TableName, refused.Detail)
	default:
		message = fmt.Sprintf("a row of %s breaks the rule %s", refused.TableName, refused.ConstraintName)
	}
	return &Refusal{Code: refused.Code, Message: message}
}

// IsUnavailable reports whether an error is the database being out of reach, stopping or too slow, so that trying again may help.
func IsUnavailable(err error) bool {
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		return slices.Contains([]string{"08", "40", "53", "57"}, refused.Code[:2])
	}
	_, unreachable := errors.AsType[net.Error](err)
	return unreachable || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.Canceled) || errors.Is(err, pgconn.ErrConnClosed)
}

// NullIfZero returns the value for a column in which NULL stands for none.
func NullIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// ZeroIfNull is the reverse of NullIfZero.
func ZeroIfNull[T any](column *T) (value T) {
	if column != nil {
		value = *column
	}
	return value
}
