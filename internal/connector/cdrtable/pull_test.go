package cdrtable_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/connector/cdrtable"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/dbtest"
	"tronco/internal/platform/mysqltest"
)

func TestAPullStoresWhatTheFileDoesAndBothAreOneCall(t *testing.T) {
	t.Parallel()
	const stored = `SELECT count(*), md5(string_agg((to_jsonb(c) - 'import_id' - 'line')::text, '' ORDER BY id_number, started_at)) FROM rating.rated_calls c`
	file, err := filepath.Abs("../../../example/calls-2026-09.csv")
	dbtest.Must(t, err)
	imported, r := New(t), rig{New(t), mysqltest.New(t)}
	r.mysql.Exec(`CREATE TABLE cdrs (id bigint, accountcode text, call_start_time datetime, duration varchar(255), duration_block int, service text,
		service_type text, src_uri text, dst_uri text, rate double, price double, src_ip text);
		LOAD DATA INFILE '%s' INTO TABLE cdrs FIELDS TERMINATED BY ',' IGNORE 1 LINES; CREATE VIEW vi_cdrs AS SELECT * FROM cdrs`, file)
	r.mysql.SetDSN(r.mysql.DSN + "?parseTime=true&loc=Asia%2FTokyo")
	imported.OK("apply", "../../../example/setup.yaml")
	r.OK("apply", "../../../example/setup.yaml")
	r.readFrom(r.mysql.Name + ".vi_cdrs")
	want := JSON[rating.Counts](imported, "cdr", "import", "--source", "pulse", file)
	r.Equal(want.Rated > 400, true)
	r.Equal(JSON[rating.Counts](r.Tronco, "cdr", "pull", "--source", "pulse").Rated, want.Rated)
	r.Equal(r.SQL(stored), imported.SQL(stored))
	r.Equal(JSON[rating.Counts](r.Tronco, "cdr", "import", "--source", "pulse", file).Rated, 0)
}

func TestADaysPullsAreOneImportAndAnIdleOneAddsNothing(t *testing.T) {
	r := newRig(t)
	const imports = "SELECT string_agg(concat_ws(' ', file_name, rated, duplicate, finished), ', ' ORDER BY id) FROM rating.cdr_imports"
	r.Equal(r.pull()+r.SQL(imports), "")
	r.add("1_to_2")
	r.Equal(r.pull(), "2 rated")
	r.add("5_to_5")
	r.Equal(r.pull(), "1 rated")
	r.Wait(24 * time.Hour)
	r.Equal(r.pull(), "")
	r.Equal(r.SQL(imports), "calls pulled on 2027-06-15 3 0 t")
}

func TestARowThatCannotBeReadIsReportedOnceWithItsID(t *testing.T) {
	r := newRig(t)
	r.mysql.Exec(`ALTER TABLE cdrs MODIFY accountcode varbinary(128) DEFAULT 'a';
		INSERT INTO cdrs (id, call_start_time) VALUES (1, '0000-00-00'), (2, NULL), (3, '2099-01-01');
		INSERT INTO cdrs (id, duration) VALUES (4, NULL), (5, ' 61.250 '), (6, '0'), (5000000000, 'abc');
		INSERT INTO cdrs (id, accountcode) VALUES (7, NULL), (8, x'61ff00');
		INSERT INTO cdrs (id, service, duration) VALUES (9, 'did', NULL);
		INSERT INTO cdrs (id, dst_uri) VALUES (10, repeat('1', 900))`)
	r.Equal(r.pull(), "1 rated, 2 not billable, 2 held, 6 rejected")
	r.Equal(r.pull(), "")
	r.Equal(r.SQL("SELECT count(*), (SELECT raw_seconds FROM rating.rated_calls) FROM rating.rejected_rows"), "6 61")
	r.Contains(r.SQL("SELECT cause FROM rating.rejected_rows"), `id 1: the start "0000-00-00 00:00:00"`, "id 3: the call starts on 2099", `id 5000000000: the talk time "abc"`)
}

// Each pull is a command of its own, so nothing but the database remembers the gaps.
func TestARowThatCommitsLateIsPulledHoweverFarBehind(t *testing.T) {
	r := newRig(t)
	first, undone := r.begin("(NULL), (NULL)"), r.begin("(NULL)")
	r.mysql.Exec("INSERT INTO cdrs () VALUES ()")
	second := r.begin("(NULL)")
	r.add("6_to_25000")
	r.Equal(r.pull(), "24996 rated")
	dbtest.Must(t, first.Commit())
	dbtest.Must(t, undone.Rollback())
	r.Equal(r.pull(), "2 rated")
	r.Equal(r.pull()+r.gaps(), "2")

	r.Wait(72 * time.Hour) // a long stop
	dbtest.Must(t, second.Commit())
	r.Equal(r.pull(), "1 rated")
	r.Equal(r.gaps(), 0)
}

func TestAGapOfManyPagesFillsInAnyOrder(t *testing.T) {
	r := newRig(t)
	r.add("24001_to_24001")
	r.Equal(r.pull(), "1 rated")
	r.add("1_to_24000_step_8")
	r.Equal(r.pull(), "3000 rated")
	r.mysql.Exec("INSERT IGNORE INTO cdrs (id) SELECT seq FROM seq_1_to_24002")
	r.Equal(r.pull()+", gaps "+r.gaps(), "21001 rated, gaps 0")
}

func TestIDsThatGoUpInStepsDoNotCrowdOutALateRow(t *testing.T) {
	r := newRig(t)
	r.add("1_to_1")
	late := r.begin("(3)")
	r.add("5_to_50001_step_2")
	r.Equal(r.pull()+", gaps "+r.gaps(), "25000 rated, gaps 10000")
	dbtest.Must(t, late.Commit())
	r.add("50000_to_50000") // from the other of two masters
	r.Equal(r.pull(), "2 rated")
}

func TestAnIDThatAViewGivesTwiceIsNotLostBetweenPages(t *testing.T) {
	r := newRig(t)
	r.add("1_to_10000")
	r.mysql.Exec("CREATE VIEW twice AS SELECT id, accountcode, call_start_time, duration, dst_uri FROM cdrs UNION ALL SELECT 10000, 'a', '2026-09-05 11:11:11', '60', '%s'", Mobile)
	r.readFrom("twice")
	r.Equal(r.pull(), "10001 rated")
	r.Equal(r.pull(), "")
}

func TestAPullThatIsCutShortOrRacedLosesAndDoublesNothing(t *testing.T) {
	r := newRig(t)
	r.mysql.Exec("INSERT INTO cdrs (id, accountcode, duration) SELECT seq, if(seq MOD 20, 'a', 'p'), if(seq MOD 30000 = 1, 'bad', '60') FROM seq_1_to_70000")
	// The first batch's calls commit, and its cursor does not.
	r.SQL("ALTER TABLE rating.pulls ADD CONSTRAINT stuck CHECK (last_id = 0)")
	r.Fails("stuck", "cdr", "pull", "--source", "pulse")
	r.Equal(r.SQL("SELECT count(*), (SELECT count(*) FROM rating.rejected_rows) FROM rating.rated_calls"), "59998 0")
	r.SQL("ALTER TABLE rating.pulls DROP CONSTRAINT stuck")

	ctx, cut := context.WithCancel(t.Context())
	defer cut()
	_, err := rating.Pull(ctx, r.DB, Operator, cdrtable.Open, rating.PullRequest{Source: "pulse"}, r.Clock(), func([]rating.Rejection) { cut() })
	r.Equal(fmt.Sprint(err != nil, " ", r.SQL("SELECT last_id FROM rating.pulls")), "true 60000")

	var (
		racing  sync.WaitGroup
		outputs [2]Output
	)
	for i := range outputs {
		racing.Go(func() { outputs[i] = r.Pipe("", "cdr", "pull", "--source", "pulse", "--json") })
	}
	racing.Wait()
	r.Contains(outputs[0].Stdout+outputs[1].Stdout, `"read":10000,"rated":9999,`, `"read":0,`)
	r.Equal(r.SQL("SELECT count(*), (SELECT count(*) FROM rating.rejected_rows) FROM rating.rated_calls"), "69997 3")
	r.Equal(r.Balance("p"), 1_000_000-3500*12)
}

func TestHistoryIsPassedOverUntilBillingStartsEarlier(t *testing.T) {
	r := newRig(t)
	r.Apply("resellers: [{slug: acme, billing_starts: 2026-10-01}]")
	r.mysql.Exec(`INSERT INTO cdrs (id, accountcode, call_start_time) SELECT seq, 'gone', '2019-01-01' + INTERVAL seq DAY FROM seq_1_to_999_step_2;
		INSERT INTO cdrs (id, call_start_time) VALUES (1000, '2026-09-10'), (1001, '2026-10-01'), (1002, '2026-09-30 23:59:59')`)
	r.Equal(r.pull()+", gaps "+r.gaps(), "1 rated, gaps 0")
	r.Apply("resellers: [{slug: acme, billing_starts: 2026-09-01}]")
	r.Equal(r.pull(), "2 rated, 1 duplicate")
	r.Equal(r.pull(), "")
}

func TestATableThatWasEmptiedOrChangedIsReadFromItsStart(t *testing.T) {
	r := newRig(t)
	r.add("1_to_5")
	r.Equal(r.pull(), "5 rated")
	r.mysql.Exec("TRUNCATE cdrs; INSERT INTO cdrs (call_start_time) SELECT '2026-09-10 08:00:07' FROM seq_1_to_2")
	r.Equal(r.pull(), "2 rated")
	r.mysql.Exec("TRUNCATE cdrs; INSERT INTO cdrs (call_start_time) SELECT '2026-09-20 08:00:09' FROM seq_1_to_4")
	r.Equal(r.pull(), "4 rated")
	r.mysql.Exec("CREATE TABLE other LIKE cdrs; INSERT INTO other SELECT * FROM cdrs; UPDATE other SET call_start_time = '2026-09-25' WHERE id = 1")
	r.readFrom("other")
	r.Equal(r.pull(), "1 rated, 3 duplicate")
	r.Equal(r.pull(), "")
}

func TestAnotherSwitchsTableIsReadThroughAColumnMap(t *testing.T) {
	r := newRig(t)
	r.mysql.Exec("CREATE TABLE acc (n int unsigned, `src user` text, start_time datetime(3), duration float(10,3), dst_user text);"+
		"INSERT INTO acc VALUES (7, 'a', '2026-09-02 13:00:00.900', 1.234, '%s')", Mobile)
	r.Apply("sources: [{name: pulse, format: csv, time_zone: UTC, database: {table: acc}, columns: {id: n, accountcode: src user, started_at: start_time, seconds: duration, number: '5'}}]")
	r.Equal(r.pull(), "1 rated")
	r.Equal(r.SQL("SELECT id_number, raw_seconds, started_at AT TIME ZONE 'UTC' FROM rating.rated_calls"), "7 1 2026-09-02 13:00:00")
}

func TestWhatCannotBePulledSaysWhyAndShowsNoSecret(t *testing.T) {
	r := newRig(t)
	r.mysql.Exec("CREATE VIEW narrow AS SELECT id, accountcode, call_start_time, dst_uri FROM cdrs; CREATE TABLE texts LIKE cdrs; ALTER TABLE texts MODIFY id varchar(9)")
	for table, cause := range map[string]string{"narrow": "no column duration", "texts": "must be a whole number", "absent": "doesn't exist"} {
		r.readFrom(table)
		r.Fails(cause, "cdr", "pull", "--source", "pulse")
	}
	output := r.Fails("not the DSN itself", "apply", r.File(fmt.Sprintf("sources: [{name: pulse, database: {dsn_env: %q}}]", r.mysql.DSN)))
	r.Equal(strings.Contains(output.Stdout+output.Stderr, r.mysql.Password), false)
	r.Fails("name of a table", "apply", r.File("sources: [{name: pulse, database: {table: 'cdrs; DROP TABLE cdrs'}}]"))
	r.Apply("sources: [{name: files, format: sippulse, time_zone: UTC}]")
	r.Fails("no database", "cdr", "pull", "--source", "files")
}

func TestTheMonthlyRunBillsARowThatCameAfterItsGapWasForgotten(t *testing.T) {
	r := newRig(t)
	r.Now = time.Date(2026, 9, 20, 15, 0, 0, 0, time.UTC)
	r.add("2_to_3")
	r.Equal(r.pull(), "2 rated")
	r.Wait(11 * 24 * time.Hour)
	r.Equal(r.pull()+r.gaps(), "0")
	r.add("1_to_1")
	r.Equal(r.pull(), "")
	r.Apply("carrier: {legal_name: Operadora, document: 11.444.777/0001-61, auto_close: true}")
	staff := r.Serve(app.Settings{}).Portal("ops@example.com", "")
	r.Eventually("the close", func() bool { return r.SQL("SELECT count(*) FROM rating.cycles") == "1" })
	r.Contains(Documents(r.Close("2026-09")), "landline 36/18")
	staff.Open("/imports").Shows("Calls of September 2026, pulled again")
	r.Equal(r.pull("--month", "2026-09"), "3 duplicate")
	r.Fails("with a day", "cdr", "pull", "--source", "pulse", "--month", "2026-09", "--day", "2026-09-02")
}

func TestTheServerPullsAndClosesNoMonthWhileASourceFails(t *testing.T) {
	r := newRig(t)
	r.add("1_to_3")
	r.Now = time.Date(2026, 10, 1, 15, 0, 0, 0, time.UTC)
	r.Apply("carrier: {legal_name: Operadora, document: 11.444.777/0001-61, auto_close: true}")
	r.mysql.SetDSN(strings.Replace(r.mysql.DSN, r.mysql.Password, r.mysql.Password+"x", 1))
	server := r.Serve(app.Settings{})
	staff := server.Portal("ops@example.com", "")
	r.Eventually("both chores to fail", func() bool {
		return strings.Contains(server.Log.String(), `"kind":"monthly_run"`) && strings.Contains(server.Log.String(), `"kind":"pull_sources"`)
	})
	staff.Open("/sources").Shows("Failed", "Access denied").Hides(r.mysql.Password)
	staff.Open("/sources/pulse").Shows("Access denied")
	r.Equal(strings.Contains(server.Log.String(), r.mysql.Password), false)
	r.Equal(r.SQL("SELECT count(*) FROM rating.cycles"), 0)

	r.mysql.SetDSN(r.mysql.DSN)
	r.Wait(6 * time.Minute)
	r.Eventually("the close", func() bool { return r.SQL("SELECT count(*) FROM rating.cycles") == "1" })
	r.Contains(Documents(r.Close("2026-09")), "landline 36/18")
	staff.Open("/sources").Shows("Up to date").Hides("Access denied")
	staff.Open("/imports").Shows("Calls pulled on")

	staff.Open("/sources/pulse").Send("database.table", "no such").Says(422, "name of a table")
	staff.Open("/sources/pulse").Send("database.table", "vi_cdrs").Confirm().Shows("vi_cdrs")
	staff.Open("/sources/pulse").Send("database.table", "", "database.dsn_env", "").Confirm().Hides("Pulled every minute")
	ops := server.As(r.User("api@example.com", ""))
	ops.Do("PUT /sources/pulse", `{"database": {"dsn_env": %q, "table": "cdrs"}}`, r.mysql.Variable).Is(200)
	r.add("4_to_4")
	ops.Do("POST /pulls", `{"source": "pulse"}`).Is(204)
	r.Eventually("the pull", func() bool { return ops.Get("/pulls").Field("items.0.last_id") == "4" })
}

func TestASecondSourceDoesNotBillTheSameTableAgain(t *testing.T) {
	r := newRig(t)
	r.add("1_to_5")
	r.Equal(r.pull(), "5 rated")
	r.mysql.Exec("CREATE VIEW alias AS SELECT * FROM cdrs; CREATE TABLE other LIKE cdrs; INSERT INTO other (call_start_time) SELECT '2026-09-03' FROM seq_1_to_6")
	const second = "sources: [{name: renamed, format: sippulse, time_zone: America/Sao_Paulo, database: {dsn_env: %s, table: %s}}]"
	r.Apply(fmt.Sprintf(second, r.mysql.Variable, "alias"))
	r.Fails("the source pulse has pulled these calls", "cdr", "pull", "--source", "renamed")
	r.Fails("the source pulse has pulled these calls", "cdr", "pull", "--source", "renamed", "--month", "2026-09")
	r.Apply(fmt.Sprintf(second, r.mysql.Variable, "other"))
	r.OK("cdr", "pull", "--source", "renamed")
	r.add("6_to_7")
	r.Equal(r.pull(), "2 rated")
	r.Equal(r.SQL("SELECT count(*) FROM rating.rated_calls"), 13)
}
