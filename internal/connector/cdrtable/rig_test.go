package cdrtable_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/dbtest"
	"tronco/internal/platform/mysqltest"
)

const cdrs = `CREATE TABLE cdrs (id bigint AUTO_INCREMENT PRIMARY KEY, accountcode varchar(128) DEFAULT 'a', call_start_time datetime DEFAULT '2026-09-02 10:00:00',
	duration varchar(255) DEFAULT '60', duration_block int, service varchar(32), price double, sip_call_id varchar(255),
	dst_uri varchar(1000) DEFAULT 'sip:` + Landline + `@192.0.2.10')`

// rig is Acme, whose source pulse has an empty table. By default a row is a minute's call of the account a, for 12 cents.
type rig struct {
	*Tronco
	mysql *mysqltest.Database
}

func newRig(t *testing.T) rig {
	t.Helper()
	t.Parallel()
	r := rig{mysql: mysqltest.New(t)}
	r.Tronco, _ = NewAcme(t, Subscription("a", "metered"), Subscription("p", "metered", Prepaid("pix", 1_000_000)))
	r.mysql.Exec(cdrs)
	r.readFrom("cdrs")
	return r
}

func (r rig) readFrom(table string) {
	r.Helper()
	r.Apply(fmt.Sprintf("sources: [{name: pulse, database: {dsn_env: %s, table: %s}}]", r.mysql.Variable, table))
}

// add inserts a row for each number of a sequence such as 1_to_9, with that id.
func (r rig) add(sequence string) {
	r.Helper()
	r.mysql.Exec("INSERT INTO cdrs (id) SELECT seq FROM seq_%s", sequence)
}

// begin inserts in a transaction that it leaves open.
func (r rig) begin(values string) *sql.Tx {
	r.Helper()
	tx, err := r.mysql.DB.BeginTx(r.Context(), nil)
	dbtest.Must(r, err)
	_, err = tx.ExecContext(r.Context(), "INSERT INTO cdrs (id) VALUES "+values)
	dbtest.Must(r, err)
	return tx
}

// pull runs the command, and returns the classes that have rows.
func (r rig) pull(flags ...string) string {
	r.Helper()
	var c rating.Counts
	output := r.Pipe("", append([]string{"cdr", "pull", "--source", "pulse", "--json"}, flags...)...)
	if err := json.Unmarshal([]byte(output.Stdout), &c); err != nil || (output.Status != 0) != (c.Rejected > 0) {
		r.Fatalf("%+v", output)
	}
	var classes []string
	for i, rows := range []int64{c.Rated, c.NotBillable, c.Duplicate, c.Held, c.Rejected} {
		if rows > 0 {
			classes = append(classes, fmt.Sprint(rows, " ", []string{"rated", "not billable", "duplicate", "held", "rejected"}[i]))
		}
	}
	return strings.Join(classes, ", ")
}

func (r rig) gaps() string {
	r.Helper()
	return r.SQL("SELECT jsonb_array_length(gaps) FROM rating.pulls")
}
