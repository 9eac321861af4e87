package rating_test

import (
	"fmt"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/dbtest"
	"tronco/internal/workflow/demo"
)

func conflicts(tronco *Tronco) (ids []string) {
	for _, held := range JSON[rating.Held](tronco, "cdr", "held", "--cause", "conflict").Calls {
		ids = append(ids, fmt.Sprint(held.ID))
	}
	return ids
}

func TestTheFirstVersionStandsUntilAPersonPicks(t *testing.T) {
	t.Parallel()
	first := call(1, "a", tenth, 60, Landline)
	for name, c := range map[string]struct{ second, keep, balance, want string }{
		"another duration":    {call(1, "a", tenth, 120, Landline), "second", "976", "a 120"},
		"another number":      {call(1, "a", tenth, 60, Mobile), "first", "988", "a 60"},
		"another account":     {call(1, "b", tenth, 60, Landline), "second", "1000", "b 60"},
		"no talk time":        {call(1, "a", tenth, 0, Landline), "second", "1000", ""},
		"a wrong time zone":   {call(1, "a", "2026-09-10 13:00:00", 60, Landline), "second", "988", "a 60"},
		"two calls after all": {call(1, "a", "2026-09-09 11:00:00", 60, Landline), "both", "976", "a 60\na 60"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tronco, _ := NewAcme(t, Subscription("a", "metered", prepaid), Subscription("b", "metered"))
			tronco.Equal(tronco.Import(first, c.second), rating.Counts{Read: 2, Rated: 1, Held: 1})
			tronco.Equal(tronco.Import(c.second, first), rating.Counts{Read: 2, Duplicate: 1, Held: 1})
			tronco.Equal(tronco.Balance("a"), 988)
			tronco.Contains(tronco.OK("cdr", "held", "--cause", "conflict"), "first", "second", tenth)

			ids := conflicts(tronco)
			tronco.Equal(len(ids), 1)
			tronco.OK("cdr", "resolve", ids[0], "--keep", c.keep)
			tronco.Fails("is not an open conflict", "cdr", "resolve", ids[0], "--keep", c.keep)
			again := tronco.Import(first, c.second)
			tronco.Equal(again.Rated+again.Held, 0)
			tronco.Equal(tronco.Balance("a"), c.balance)
			tronco.Equal(tronco.SQL("SELECT accountcode, raw_seconds FROM rating.rated_calls"), c.want)
			tronco.Equal(tronco.SQL("SELECT count(*) FROM audit.audit_log WHERE subject = 'rating.held_calls'"), 1)
		})
	}
}

func TestAnIDThatComesAgainAtAnotherTimeIsAnotherCall(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	tronco.Equal(tronco.Import(
		call(1, "a", tenth, 60, Landline),
		call(1, "a", "2026-09-11 10:00:00", 60, Landline),
		call(1, "a", "2026-09-10 13:00:01", 60, Landline),
		call(1, "a", "2026-09-10 14:00:00", 61, Landline),
	), rating.Counts{Read: 4, Rated: 4})
}

func TestAFileInTheWrongZoneIsSettledInOneGo(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "pooled"))
	rows := []string{call(1, "a", "2026-10-01 01:00:00", 600, Landline), call(2, "a", "2026-10-05 10:00:00", 600, Landline), call(3, "nobody", tenth, 60, Landline)}
	tronco.Import(rows...)
	tronco.Close("2026-09")
	tronco.Apply("sources: [{name: pulse, time_zone: UTC}]")
	tronco.Equal(tronco.Import(rows...), rating.Counts{Read: 3, Held: 3})
	tronco.Contains(tronco.OK("cdr", "resolve", "--import", "2", "--keep", "second"), "Settled 3 conflicts")

	// The first call moves into September, and gives October's franchise up to the second.
	tronco.Equal(tronco.SQL("SELECT day, included_seconds FROM rating.rated_calls ORDER BY 1"), "2026-09-30 600\n2026-10-05 600")
	tronco.Equal(Documents(tronco.Close("2026-10")), "a invoice: adjustment 2026-09 0/60, package 1000/0, landline 0/60, due 1000")
}

func TestThreeVersionsAreSettledOneAtATime(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	tronco.Import(call(1, "a", tenth, 60, Landline), call(1, "a", tenth, 120, Landline), call(1, "a", tenth, 180, Landline))
	ids := conflicts(tronco)
	tronco.Fails("versions of one call", "cdr", "resolve", ids[0], ids[1], "--keep", "second")
	tronco.Fails("only one can stand", "cdr", "resolve", ids[0], "--keep", "both")
	tronco.OK("cdr", "resolve", ids[0], "--keep", "second")
	tronco.OK("cdr", "resolve", ids[1], "--keep", "second")
	tronco.Equal(tronco.SQL("SELECT raw_seconds FROM rating.rated_calls"), 180)
}

func TestAVersionAtTheTimeOfAConflictIsAConflictToo(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	const later = "2026-09-10 13:00:00"
	tronco.Import(call(1, "a", tenth, 600, Landline), call(1, "a", later, 600, Landline))
	tronco.Equal(tronco.Import(call(1, "a", later, 601, Landline)).Held, 1)
	for _, id := range conflicts(tronco) {
		tronco.OK("cdr", "resolve", id, "--keep", "second")
	}
	tronco.Equal(tronco.SQL("SELECT raw_seconds FROM rating.rated_calls"), 601)
}

func TestWhatIsNoConflict(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	tronco.Equal(tronco.Import(call(1, "a", tenth, 60, Landline), call(1, "A", tenth, 60, "+"+Landline)).Duplicate, 1)

	tronco.Apply("sources: [{name: acc, format: csv, time_zone: UTC, account: {fixed: a}, " +
		"columns: {id: 1, started_at: 2, seconds: 3, number: 4, billable_if: {5: [200]}}}]")
	failedThenAnswered := tronco.File("x," + tenth + ",0,190,503\nx," + tenth + ",60,190,200\n")
	tronco.OK("cdr", "import", "--source", "acc", failedThenAnswered)
	tronco.Equal(JSON[rating.Counts](tronco, "cdr", "import", "--source", "acc", failedThenAnswered), rating.Counts{Read: 2, NotBillable: 1, Duplicate: 1})
}

func TestTwoVersionsInOneFileConflictWhateverTheBatchSize(t *testing.T) {
	t.Parallel()
	for _, size := range []int{1, 100} {
		tronco, _ := NewAcme(t, Subscription("a", "metered"))
		source, err := rating.FindSource(t.Context(), tronco.DB, Operator, "pulse")
		dbtest.Must(t, err)
		withNoAccount := rating.Call{ID: rating.NewCallID("1"), StartedAt: tronco.Now, Seconds: 60, Number: Landline, Outbound: true}
		withOne := withNoAccount
		withOne.Account = "a"
		counts, err := rating.Import(t.Context(), tronco.DB, Operator, rating.Input{
			Source: source, Now: tronco.Now, BatchSize: size, Calls: &demo.Reader{Calls: []rating.Call{withNoAccount, withOne}},
		})
		tronco.Equal([]any{counts.Held, err}, "[2 <nil>]")
	}
}
