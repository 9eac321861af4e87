package mysqldb_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"tronco/internal/platform/dbtest"
	"tronco/internal/platform/mysqldb"
	"tronco/internal/platform/mysqltest"
)

func TestItOnlyReadsAndNeverShowsThePassword(t *testing.T) {
	d := mysqltest.New(t)
	d.Exec("CREATE TABLE t (at datetime); INSERT INTO t VALUES ('2026-09-01 10:00:00'); GRANT ALL ON %[1]s.* TO %[1]s@localhost", d.Name)
	ask := func(dsn, query string) (answer string) {
		d.SetDSN(dsn)
		db, err := mysqldb.Open(d.Variable)
		dbtest.Must(t, err)
		defer func() { dbtest.Must(t, db.Close()) }()
		if err := db.Read(t.Context(), func(tx *sql.Tx) error { return tx.QueryRowContext(t.Context(), query).Scan(&answer) }); err != nil {
			return err.Error()
		}
		return answer
	}
	for _, c := range []struct{ dsn, query, want string }{
		{d.DSN + "?parseTime=true&loc=Asia%2FTokyo", "SELECT at FROM t", "2026-09-01 10:00:00"},
		{d.DSN, "DELETE FROM t", "READ ONLY"},
		{d.DSN + d.Password, "SELECT 1", "to database '" + d.Name + "***'"},
		{strings.Replace(d.DSN, d.Password, d.Password+"x", 1), "SELECT 1", "Access denied"},
	} {
		if got := ask(c.dsn, c.query); !strings.Contains(got, c.want) || strings.Contains(got, d.Password) {
			t.Errorf("%s: want %q and no password, got %q", c.query, c.want, got)
		}
	}
}

func TestAVariableThatHoldsNoDSNIsRefusedAsAnUnsetOneIs(t *testing.T) {
	_, unset := mysqldb.Open("OTHER")
	for _, value := range []string{
		"secret", "secret/key=", "/secret", "postgres://user:secret@host/books", "postgres://user:secret@/books", "user:secret@tcp(host",
		"user:secret@unix(/none)/db?timeout=secret", "user:secret@unix(/none)/db?strict=true",
	} {
		t.Setenv("OTHER", value)
		if _, err := mysqldb.Open("OTHER"); err == nil || err.Error() != fmt.Sprint(unset) {
			t.Errorf("%s: got %v, want %v", value, err, unset)
		}
	}
	if _, err := mysqldb.Open("user:secret@unix(/none)/db"); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a DSN in place of a name: %v", err)
	}
}
