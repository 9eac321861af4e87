// Package mysqldb reads another system's MySQL or MariaDB, whose DSN is in an environment variable. It never writes.
package mysqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// These hold where the DSN gives none. A search of a table with no index may be silent for minutes.
const (
	connectTimeout = 10 * time.Second
	readTimeout    = 10 * time.Minute
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,99}$`)

// IsVariable reports whether text can name an environment variable. One that cannot may be the DSN itself, and must not be shown.
func IsVariable(text string) bool { return variableName.MatchString(text) }

// DB is one connection, made on first use. Dates and times come as the server's text, whatever the DSN says.
type DB struct {
	pool     *sql.DB
	password string
}

// Open reads the DSN in a variable. Whoever names the variable may not be entitled to its value,
// so one that is unset and one that holds something else are refused alike.
func Open(variable string) (*DB, error) {
	if !IsVariable(variable) {
		return nil, errors.New("give the name of the environment variable that holds the DSN, and not the DSN")
	}
	refusal := fmt.Errorf("the environment variable %s is not set to a DSN such as user:password@tcp(host:3306)/database", variable)
	config, ok := parse(os.Getenv(variable))
	if !ok {
		return nil, refusal
	}
	config.ParseTime, config.ColumnsWithAlias, config.MultiStatements, config.AllowAllFiles = false, false, false, false
	config.InterpolateParams, config.Logger = true, &mysql.NopLogger{}
	config.Timeout, config.ReadTimeout = cmp.Or(config.Timeout, connectTimeout), cmp.Or(config.ReadTimeout, readTimeout)
	if config.Apply(mysql.Charset("utf8mb4", "")) != nil {
		return nil, refusal
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, refusal
	}
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(1)
	return &DB{pool, config.Passwd}, nil
}

// parse drops the driver's reasons, which quote the text. The driver would also take a path or a URL, and panics at one parameter.
func parse(dsn string) (config *mysql.Config, ok bool) {
	defer func() { ok = recover() == nil && ok }()
	config, err := mysql.ParseDSN(strings.TrimSpace(dsn))
	return config, err == nil && config.User != "" && !strings.HasPrefix(config.Passwd, "//") &&
		slices.Contains([]string{"tcp", "tcp4", "tcp6", "unix"}, config.Net)
}

// Read runs work in a read-only transaction.
func (db *DB) Read(ctx context.Context, work func(tx *sql.Tx) error) error {
	tx, err := db.pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err == nil {
		err = cmp.Or(work(tx), tx.Rollback())
	}
	if err != nil && db.password != "" && strings.Contains(err.Error(), db.password) {
		return errors.New(strings.ReplaceAll(err.Error(), db.password, "***"))
	}
	return err
}

// Close ends the connection.
func (db *DB) Close() error { return db.pool.Close() }

// Quote spells a name for a statement.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
