package rating_test

import (
	"fmt"
	"strings"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/rating"
)

func call(id int, account, start string, seconds int, number string) string {
	return fmt.Sprintf("%d,%s,%s,%d,%s", id, account, start, seconds, number)
}

const (
	tenth   = "2026-09-10 10:00:00"
	prepaid = "payment: prepaid, deposits: [{reference: first, amount_cents: 1000}]"
)

func TestEveryRowEndsInOneClass(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered"))
	tronco.Apply(tronco.Edit(setup, "    contracts:", "    billing_starts: 2026-09-05\n    contracts:"))
	file := tronco.Calls(
		call(1, "a", tenth, 60, Landline),
		call(2, "A", tenth, 60, "0021351210000000"), // leakage
		call(3, "a", tenth, 60, "190"),
		call(1, "a", tenth, 60, Landline),
		call(4, "a", tenth, 0, Landline),
		call(5, "a", "2026-09-04 23:59:59", 60, Landline),
		call(6, "nobody", tenth, 60, Landline),
		call(6, "nobody", tenth, 60, Landline),
		call(7, "a", tenth, 60, "77"+Landline),
		call(1, "a", tenth, 61, Landline),
		"8,a,yesterday,60,190",
		call(9, "a", "2062-09-10 10:00:00", 60, Landline),
	)
	output := tronco.Fails("2 rows could not be read", "cdr", "import", "--source", "pulse", "--json", file)
	tronco.Contains(output.Stdout, `{"read":12,"rated":3,"not_billable":2,"duplicate":2,"held":3,"rejected":2,`)
	tronco.Contains(output.Stderr, file+`:12: the start "yesterday"`, file+":13: the call starts on 2062-09-10")
	tronco.Equal(tronco.SQL("SELECT rated, not_billable, duplicate, held, rejected, finished FROM rating.cdr_imports"), "3 2 2 3 2 t")
	tronco.Equal(tronco.SQL("SELECT line FROM rating.rejected_rows ORDER BY 1"), "12\n13")
	tronco.Contains(tronco.OK("cdr", "held"), "conflict: 1 call", "unknown_account: 1 call", "nobody", "unknown_destination: 1 call", "77"+Landline)

	tronco.Contains(tronco.Pipe("", "cdr", "import", "--source", "pulse", file).Stdout, "Not billable: 1 with no talk time, 1 from before billing starts.")

	report := tronco.Close("2026-09")
	tronco.Equal(Documents(report), "a invoice: landline 12/6, due 12")
	tronco.Equal([]int64{report.HeldCalls, report.LeakedCalls, report.LeakedSeconds}, []int64{3, 1, 60})
}

func TestACallKeepsItsOriginAndTheSwitchsFigures(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	const header = "id,accountcode,call_start_time,duration,duration_block,service,service_type,dst_uri,rate,price,src_ip\n"
	output := tronco.Pipe(header+"\n7,a,"+tenth+",31.9,60,pstn,LDN,sip:"+Mobile+"@h,0.197,2.36,192.0.2.1", "cdr", "import", "--source", "pulse")
	tronco.Equal(output.Status, 0)
	tronco.Equal(tronco.SQL(`SELECT file_name, line, raw_seconds, billed_seconds, switch_duration_block, service_type, switch_rate_micros, switch_price_micros, src_ip
		FROM rating.rated_calls JOIN rating.cdr_imports i ON i.id = import_id`), "standard input 3 31 36 60 LDN 197000 2360000 192.0.2.1")
}

func TestARepeatedCDRIsDebitedOnce(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered", prepaid))
	row := call(1, "a", tenth, 60, Mobile)
	tronco.Equal(tronco.Import(row, row), rating.Counts{Read: 2, Rated: 1, Duplicate: 1})
	tronco.Equal(tronco.Import(row), rating.Counts{Read: 1, Duplicate: 1})
	tronco.Equal(tronco.Balance("a"), 976)
}

func TestTheCadenceIsTheSameEverywhere(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered", prepaid))
	tronco.Import(call(1, "a", tenth, 32, Landline), call(2, "a", tenth, 57, Landline), call(3, "a", tenth, 75, Landline))
	tronco.Equal(tronco.SQL("SELECT billed_seconds, sell_micros, cost_micros FROM rating.rated_calls ORDER BY 1"), "36 72000 36000\n60 120000 60000\n78 156000 78000")
	tronco.Equal(tronco.SQL("SELECT landline_seconds FROM rating.usage_records"), 174)
	tronco.Equal(tronco.Balance("a"), "965.2")
	line := tronco.Close("2026-09").Documents[0].Lines[0]
	tronco.Equal([]any{line.Quantity, line.CostQuantity, line.UnitPrice, line.Sell, line.Cost}, "[174 174 12.0000 35 17]")
}

func TestACallBelongsToTheDayOnWhichItStartsInSaoPaulo(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	tronco.Apply("sources: [{name: utc, format: sippulse, time_zone: UTC}]")
	tronco.Import(call(1, "a", "2026-09-30 23:59:59", 600, Landline), call(2, "a", "2026-10-01 00:00:00", 60, Landline))
	tronco.OK("cdr", "import", "--source", "utc", tronco.Calls(call(1, "a", "2026-10-01 02:59:59", 600, Mobile), call(2, "a", "2026-10-01 03:00:00", 60, Mobile)))
	tronco.Equal(Documents(tronco.Close("2026-09")), "a invoice: landline 120/60, mobile 240/120, due 360")
	tronco.Equal(Documents(tronco.Close("2026-10")), "a invoice: landline 12/6, mobile 24/12, due 36")
}

func TestTheClockChangeOfNovember2018(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	tronco.Apply(tronco.Edit(Acme+Subscription("a", "metered", "until: 2018-11-04")+tronco.Edit(Subscription("b", "pooled"), "09-01", "11-04", "accountcode: b", "accountcode: a"),
		"2026-09", "2018-11", "2026-11", "2018-11"))
	tronco.Import(
		call(1, "a", "2018-11-03 23:59:59", 60, Landline),
		call(2, "a", "2018-11-04 00:30:00", 60, Mobile), // a time that never was, from a switch with an old zone table
		call(3, "a", "2018-11-04 01:00:00", 60, Mobile),
		call(4, "a", "2018-11-30 23:59:59", 60, Mobile),
		call(5, "a", "2018-12-01 00:00:00", 60, Landline),
	)
	tronco.Equal(tronco.SQL("SELECT to_char(started_at AT TIME ZONE 'UTC', 'MM-DD HH24:MI') FROM rating.rated_calls ORDER BY id_number"),
		"11-04 02:59\n11-04 03:30\n11-04 03:00\n12-01 01:59\n12-01 02:00")
	// The month is an hour short, and b's share is still 27 of 30 days.
	tronco.Equal(Documents(tronco.Close("2018-11")), "a invoice: landline 12/6, due 12\nb invoice: package 900/0, mobile 0/36, due 900")
}

func TestACallWithNoRateIsNeverSoldAtCost(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered"))
	tronco.Fails("mobile_cents_per_min: is required", "apply", tronco.File(tronco.Edit(setup, ", mobile_cents_per_min: 12", "")))
	tronco.Fails(`has no tier "T9"`, "apply", tronco.File(tronco.Edit(setup, "kind: commitment, tier: T1", "kind: commitment, tier: T9")))
	tronco.Equal(tronco.Import(call(1, "a", tenth, 60, "552030001000"), call(2, "a", tenth, 60, "03001234567")), rating.Counts{Read: 2, Rated: 1, Held: 1})
	tronco.Equal(Documents(tronco.Close("2026-09")), "a invoice: due 0")
}

func TestThePooledFranchiseGoesByStartAndThenByIDAsANumber(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "pooled"))
	tronco.Import(call(10, "a", tenth, 600, Mobile), call(9, "a", tenth, 540, Landline), call(11, "a", "2026-09-10 09:00:00", 30, Landline))
	tronco.Equal(Documents(tronco.Close("2026-09")), "a invoice: package 1000/0, landline 0/57, mobile 228/120, due 1228")
}

func TestAWalletStopsAtZeroAndRecordsWhatItCouldNotCover(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "pooled", prepaid))
	tronco.Import(call(1, "a", tenth, 300, Mobile), call(2, "a", tenth, 2700, Mobile), call(3, "a", tenth, 300, Mobile))
	tronco.Equal(tronco.SQL("SELECT kind, amount_micros / 10000, unrecovered_micros / 10000, balance_after_micros / 10000 FROM billing.credit_ledger ORDER BY position"),
		"deposit 1000 0 1000\ncall -960 0 40\ncall -40 80 0")
}

func TestASourcesRulesForNumbers(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	tronco.Equal(tronco.Import(call(1, "a", tenth, 60, "7"+Landline), call(2, "a", tenth, 60, "771"+Mobile), call(3, "a", tenth, 60, "2001")).Held, 3)
	tronco.OK("cdr", "import", "--source", "pulse", tronco.File("id,accountcode,call_start_time,duration,service_type\n4,a,"+tenth+",60,Fixo\n5,a,"+tenth+",60,LDN"))
	tronco.Contains(tronco.Apply(`sources: [{name: pulse, strip_prefixes: [7, 771], internal_numbers: ["[2-5]XXX"], service_types: {FIXO: landline_br}}]`), "3 released from hold")
	tronco.Equal(tronco.SQL("SELECT id_number, cause FROM rating.held_calls ORDER BY 1"), "3 not_billable\n5 unknown_destination")
	tronco.Equal(Documents(tronco.Close("2026-09")), "a invoice: landline 24/12, mobile 24/12, due 48")
}

func TestCallsWithNoAccountCodeAreRatedOnceTheSourceGivesOne(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"fixed: a", "column: user"} {
		tronco, _ := NewAcme(t, Subscription("a", "metered"))
		importing := []string{"cdr", "import", "--source", "pulse", tronco.File("id,accountcode,user,call_start_time,duration,callee\n1,,a," + tenth + ",60," + Landline)}
		tronco.Equal(JSON[rating.Counts](tronco, importing...).Held, 1)
		tronco.Apply("sources: [{name: pulse, account: {" + rule + "}}]")
		tronco.Equal(JSON[rating.Counts](tronco, importing...).Held, 0)
		tronco.Equal(tronco.SQL("SELECT count(*) FROM rating.held_calls WHERE cause <> 'discarded'"), 0)
		tronco.Equal(Documents(tronco.Close("2026-09")), "a invoice: landline 12/6, due 12")
	}
}

func TestAWrongFileAmongSeveralStoresNothing(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	good, wrong := tronco.Calls(call(1, "a", tenth, 60, Landline)), tronco.Payments("a,2026-09,1,2026-10-01,x")
	tronco.Fails("this is not in the sippulse format", "cdr", "import", "--source", "pulse", good, wrong)
	tronco.Fails("over the limit of 8 MiB", "cdr", "import", "--source", "pulse", tronco.File(strings.Repeat("x", 9<<20)))
	tronco.Fails(`there is no source "puls"; the sources are pulse`, "cdr", "import", "--source", "puls", good)
	tronco.Equal(tronco.SQL("SELECT count(*) FROM rating.cdr_imports"), 0)
}
