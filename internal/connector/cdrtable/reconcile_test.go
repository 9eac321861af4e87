package cdrtable_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/domain/reconciliation"
)

type reconciled struct {
	reconciliation.Run
	Days        []reconciliation.ComparedDay
	Accounts    []reconciliation.ComparedAccount
	Differences []reconciliation.DifferingCall
}

func (r rig) reconcile(flags ...string) reconciled {
	r.Helper()
	return JSON[reconciled](r.Tronco, append([]string{"cdr", "reconcile", "--source", "pulse"}, flags...)...)
}

func (r reconciled) reasons() string {
	var calls []string
	for _, d := range r.Differences {
		calls = append(calls, fmt.Sprint(d.CallID, " ", d.Reason))
	}
	return strings.Join(calls, ", ")
}

// differ gives 2 September a call for each reason. Calls 1 and 9 agree, and 10 to 12 are not billable or not of that day.
func (r rig) differ() {
	r.Helper()
	r.mysql.Exec(`INSERT INTO cdrs (id, duration_block, price) VALUES (1, 60, 0.124), (2, 60, 0.12), (3, 60, 0.12), (4, 120, 0.24), (5, 60, 0.13), (6, NULL, NULL);
		INSERT INTO cdrs (id, accountcode) VALUES (7, 'stray'); INSERT INTO cdrs (id, duration) VALUES (8, 'bad'), (10, '0');
		INSERT INTO cdrs (id, accountcode, call_start_time) VALUES (9, 'p', '2026-09-02 23:59:59'), (11, 'p', '2026-09-03'), (12, 'p', '2026-09-01 23:59:59'), (20, 'p', '2026-09-09')`)
	r.Equal(r.pull(), "10 rated, 1 not billable, 1 held, 1 rejected")
	r.Wait(48 * time.Hour)
	r.Equal(r.pull(), "")
	r.mysql.Exec("DELETE FROM cdrs WHERE id = 2; UPDATE cdrs SET duration = '90' WHERE id = 3; UPDATE cdrs SET accountcode = 'p' WHERE id = 6; INSERT INTO cdrs (id) VALUES (13)")
	r.Equal(r.pull(), "")
}

func TestReconciliationNamesEachCallThatDiffersAndWhy(t *testing.T) {
	r := newRig(t)
	r.differ()
	day := r.reconcile("--from", "2026-09-02")
	r.Equal(day.reasons(), "13 missing_here, 2 missing_there, 8 unreadable, 7 held, 3 other_duration, 6 other_details, 4 other_billed_seconds, 5 other_price")
	r.Equal(day.Totals.Switch, "{Calls:8 Seconds:510 Billed:300 Price:614000}")
	r.Equal(day.Totals.Ours, "{Calls:7 Seconds:420 Billed:420 Price:840000}")
	r.Equal(fmt.Sprint(day.Accounts[0].Account, day.Accounts[0].Totals.Differing, day.Accounts[3].Account, day.Accounts[3].Totals.Differing), "a6p0")
	month := r.reconcile("--from", "2026-09-01", "--until", "2026-10-01")
	r.Equal(fmt.Sprint(len(month.Days), month.Totals.Switch.Calls, month.Totals.Ours.Calls, month.Totals.Differing), "30 11 10 8")
	r.Contains(r.OK("cdr", "reconcile", "--source", "pulse", "--from", "2026-09-02"), "8 / 7", "held unknown_account", "--day DAY")

	r.Equal(r.pull("--day", "2026-09-02"), "1 rated, 1 not billable, 5 duplicate, 2 held, 1 rejected")
	r.Equal(r.reconcile("--from", "2026-09-02").Totals.Reasons[reconciliation.MissingHere], 0)
	r.Fails("1 to 31 days", "cdr", "reconcile", "--source", "pulse", "--from", "2026-09-01", "--until", "2026-12-01")
	r.Fails("when billing starts", "cdr", "pull", "--source", "pulse", "--day", "2026-08-01")
	r.readFrom("absent")
	r.Fails("doesn't exist", "cdr", "reconcile", "--source", "pulse")
	r.Equal(r.SQL("SELECT status FROM rating.reconciliation_runs ORDER BY id DESC LIMIT 1"), "failed")
}

func TestAFileSourceIsComparedWithWhatItsFilesSaid(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	r, file := rig{Tronco: tronco}, "id,accountcode,call_start_time,callee,duration,duration_block,price\n"
	for i, rest := range []string{"60,60,0.12", "61,120,0.12", "60,60,0.12"} {
		file += fmt.Sprintf("%d,a,2026-09-02 10:00:00,%s,%s\n", i+1, Landline, rest)
	}
	for i := range 150 {
		file += fmt.Sprintf("%d,a,2026-09-03 10:00:00,%s,60,60,12\n", i+10, Landline)
	}
	r.OK("cdr", "import", "--source", "pulse", r.File(file))
	r.Import("3,a,2026-09-02 10:00:00,70,"+Landline, "4,stray,2026-09-02 10:00:00,60,"+Landline)
	day := r.reconcile("--from", "2026-09-02")
	r.Equal(fmt.Sprint(day.reasons(), " ", day.Totals.Switch.Calls, day.Totals.PricesLookLikeCents()), "4 held, 3 other_duration, 2 other_billed_seconds 4 false")
	day = r.reconcile("--from", "2026-09-03")
	r.Equal(fmt.Sprint(day.Totals.Differing, len(day.Differences), day.Totals.PricesLookLikeCents()), "150 100 true")
}

func TestACallThatWasEndedThroughTheAPIIsTheSwitchsRow(t *testing.T) {
	r := newRig(t)
	r.Apply("sources: [{name: pulse, call_id_column: sip_call_id}]")
	pulse := r.Serve(app.Settings{}).As(r.SourceToken("pulse"))
	pulse.Authorise("abc@192.0.2.10", "p", Landline)
	pulse.End("abc@192.0.2.10", 60).Is(200)
	r.mysql.Exec("INSERT INTO cdrs (accountcode, call_start_time, sip_call_id) VALUES ('p', '2027-06-15 09:00:04', 'abc@192.0.2.10')")
	r.pull()
	totals := r.reconcile("--from", "2027-06-15").Totals
	r.Equal(fmt.Sprint(totals.Switch.Calls, totals.Ours.Calls, totals.Differing), "1 1 0")
}

func TestStaffGoFromARunToItsCallsAndPullTheDayAgain(t *testing.T) {
	r := newRig(t)
	r.differ()
	r.Close("2026-09") // or the monthly run would bring in the missing call
	server := r.Serve(app.Settings{})
	staff, api := server.Portal("ops@example.com", ""), server.As(r.User("api@example.com", ""))
	done := func(runs int) {
		r.Eventually("the runs", func() bool {
			return r.SQL("SELECT count(*) FROM rating.reconciliation_runs WHERE status = 'done'") == fmt.Sprint(runs)
		})
	}
	done(1)
	r.Equal(r.SQL("SELECT nightly, first_day FROM rating.reconciliation_runs"), "t 2027-06-16")
	run := staff.Open("/reconciliation").Follow("Compare a period").Send("source", "pulse", "from", "2026-09-02", "until", "2026-09-03").Path
	done(2)
	day := staff.Open(run).Shows("Missing here", "Other price").Follow("2 Sep 2026").Shows("stray", "1 call of the switch was never pulled")
	day.Follow("6").Shows("Other duration", "1:30").Hides("stray")
	r.Contains(staff.Open(day.Path+"/calls?format=csv").Body, "Missing on the switch")
	day.Follow("Pull this day again").Send().Shows("The pull starts")
	done(3)
	r.Equal(api.Get("/reconciliations?limit=1").Field("items.0.totals.ours.calls"), 8)

	id := api.Do("POST /reconciliations", `{"source": "pulse", "from": "2026-09-02"}`).Is(201).Field("id")
	done(4)
	r.Equal(api.Get("/differing-calls?reason=other_price&run="+id).Field("items.0.switch.price_cents"), 13)
	r.Equal(api.Get("/reconciled-accounts?accountcode=p&run="+id).Field("items.0.totals.ours.price_cents"), 12)
	for _, tenant := range []Client{server.As(r.User("owner@acme.example", "acme")), server.As(r.User("ana@cliente.example", "acme", "--customer", "52998224725"))} {
		for _, path := range []string{"/pulls", "/reconciliations", "/reconciled-days", "/reconciled-accounts", "/differing-calls"} {
			tenant.Do("GET "+path, "").Is(403)
		}
	}
	server.Portal("pages@acme.example", "acme").Open(run).Says(404)
}
