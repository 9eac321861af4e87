package network_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/network"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
)

// The resellers r1 and r2 have six of each kind of entry, with the IDs 1 to 6 and 101 to 106.
const entries = `
	INSERT INTO tenancy.resellers (id, slug, legal_name, document) OVERRIDING SYSTEM VALUE VALUES (1, 'r1', 'One', '11222333000181'), (2, 'r2', 'Two', '11444777000161');
	CREATE TEMP TABLE e AS SELECT r, (r - 1) * 100 + n AS id, n,
		(SELECT c FROM generate_series(0, 99) d, concat(n, '12223330001', to_char(d, 'FM00')) c WHERE platform.valid_tax_id(c)) AS cnpj,
		(SELECT c FROM generate_series(0, 99) d, concat(n, '29982247', to_char(d, 'FM00')) c WHERE platform.valid_tax_id(c)) AS cpf
	FROM generate_series(1, 2) r, generate_series(1, 6) n;
	INSERT INTO identity.users (reseller_id, id, email, name) OVERRIDING SYSTEM VALUE SELECT r, id, 'm' || n || '@example.com', '' FROM e;
	INSERT INTO network.teams OVERRIDING SYSTEM VALUE SELECT r, id, 't' || n, 'Team' FROM e;
	INSERT INTO network.brokers OVERRIDING SYSTEM VALUE SELECT r, id, 'b' || n, 'Broker' FROM e;
	INSERT INTO network.companies OVERRIDING SYSTEM VALUE SELECT r, id, cnpj, 'Company' FROM e;
	INSERT INTO network.persons OVERRIDING SYSTEM VALUE SELECT r, id, cpf, 'Person' FROM e;
	INSERT INTO network.institutions OVERRIDING SYSTEM VALUE SELECT r, id, 'i' || n, 'Bank' FROM e;
	INSERT INTO network.accounts OVERRIDING SYSTEM VALUE SELECT r, id, 'a' || n, 'Account', id, id FROM e;
	INSERT INTO network.bank_users OVERRIDING SYSTEM VALUE SELECT r, id, 'u' || n, 'Login', id FROM e;`

// The database's refusals, by SQLSTATE.
const (
	accepted     = ""
	restricted   = "23001"
	noSuchKey    = "23503"
	repeated     = "23505"
	breaksRule   = "23514"
	overlaps     = "23P01"
	unserialised = "40001"
	forbidden    = "42501"
)

// scene is a database with those entries. Its tests take turns, and each starts with no dated row.
type scene struct {
	db *database.DB
	// admin watches and cleans up. The other two write.
	admin, first, second *pgx.Conn
}

func newScene(t *testing.T) *scene {
	t.Helper()
	t.Parallel()
	url := dbtest.URL(t)
	s := &scene{db: dbtest.Connect(t, url)}
	for _, conn := range []**pgx.Conn{&s.admin, &s.first, &s.second} {
		var err error
		*conn, err = pgx.Connect(t.Context(), url)
		dbtest.Must(t, err)
		t.Cleanup(func() { dbtest.Must(t, (*conn).Close(context.Background())) })
	}
	must(t, s.admin, entries)
	return s
}

func (s *scene) startWith(t *testing.T, given string) {
	t.Helper()
	must(t, s.first, "ROLLBACK")
	must(t, s.second, "ROLLBACK")
	empty := "SET CONSTRAINTS ALL DEFERRED; DELETE FROM network.portfolio_transfers; DELETE FROM network.bank_user_transfers;"
	for _, table := range network.Tables {
		empty += fmt.Sprintf("DELETE FROM network.%s;", table)
	}
	must(t, s.admin, empty)
	must(t, s.admin, given)
}

// months lets a test write the first of March as @3.
var months = regexp.MustCompile(`@(\d+)`)

func exec(ctx context.Context, conn *pgx.Conn, sql string) error {
	_, err := conn.Exec(ctx, months.ReplaceAllString(sql, "make_date(2027, $1, 1)"))
	return err
}

func must(t *testing.T, conn *pgx.Conn, sql string) {
	t.Helper()
	dbtest.Must(t, exec(t.Context(), conn, sql))
}

// expect wants a SQLSTATE, which may be followed by a space and a part of the message.
func expect(t *testing.T, err error, want string) {
	t.Helper()
	code, words, _ := strings.Cut(want, " ")
	refused, isRefused := errors.AsType[*pgconn.PgError](err)
	if want == accepted && err != nil || want != accepted && (!isRefused || refused.Code != code || !strings.Contains(refused.Message, words)) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

func actAs(reseller int) string {
	return fmt.Sprintf("SELECT platform.act_as('reseller', %d, 0, 'test', 'sql');", reseller)
}

const deferred = "SET CONSTRAINTS ALL DEFERRED;"

// statement is a transaction of r1's, and what should come of it.
type statement struct{ name, sql, want string }

// try runs each after the same given rows, once under the reseller's role and once as the tables' owner.
func (s *scene) try(t *testing.T, given string, statements []statement) {
	t.Helper()
	for _, c := range statements {
		for role, become := range map[string]string{"reseller": actAs(1), "owner": ""} {
			t.Run(c.name+" as "+role, func(t *testing.T) {
				s.startWith(t, given)
				expect(t, exec(t.Context(), s.first, become+c.sql), c.want)
			})
		}
	}
}

// blocked starts work, and returns once the database shows it waiting for the first connection. Its outcome comes on the channel.
func (s *scene) blocked(t *testing.T, work func() error) <-chan error {
	t.Helper()
	outcome := make(chan error, 1)
	go func() { outcome <- work() }()
	for waits := false; !waits; {
		select {
		case err := <-outcome:
			t.Fatalf("it did not wait, and ended with %v", err)
		case <-time.After(time.Millisecond):
		}
		dbtest.Must(t, s.admin.QueryRow(t.Context(),
			`SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND $1 = ANY (pg_blocking_pids(pid)))`, s.first.PgConn().PID()).Scan(&waits))
	}
	return outcome
}

func edit(ctx context.Context, db *database.DB, slug string, work func(*network.Editor) error) error {
	_, err := network.Edit(ctx, db, operator, slug, false, work)
	return err
}

var operator = identity.Operator("test", "test")

// insert writes one row of r1's. The last two values are its days.
func insert(table network.Table, columns, values string) string {
	return fmt.Sprintf("INSERT INTO network.%s (reseller_id, %s, valid_from, valid_until) VALUES (1, %s);", table, columns, values)
}

func joins(member, team int, days string) string {
	return insert(network.Memberships, "member_id, team_id", fmt.Sprintf("%d, %d, %s", member, team, days))
}

// reports and holds are of members of team 1.
func reports(subordinate, superior int, days string) string {
	return insert(network.Hierarchies, "team_id, superior_team_id, subordinate_id, superior_id", fmt.Sprintf("1, 1, %d, %d, %s", subordinate, superior, days))
}

func holds(member, broker int, days string) string {
	return insert(network.Portfolios, "team_id, member_id, broker_id", fmt.Sprintf("1, %d, %d, %s", member, broker, days))
}

func owns(person, percent int, days string) string {
	return insert(network.Ownerships, "company_id, person_id, share_pct", fmt.Sprintf("1, %d, %d, %s", person, percent, days))
}

const everyoneInTeam = "INSERT INTO network.membership_teams (reseller_id, member_id, team_id, valid_from) SELECT 1, m, 1, @1 FROM generate_series(1, 6) m;"
