package api_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/platform/dbtest"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/demo"
)

func TestABatchOfCallsAsJSONOrAsAFile(t *testing.T) {
	tronco, server, admin := serveAcme(t, Subscription("a", "metered"))
	pulse := server.As(tronco.SourceToken("pulse"))
	asJSON := pulse.With("Content-Type", "application/json; charset=utf-8")
	record := func(id any, more string) string {
		return fmt.Sprintf(`{"id": %v, "accountcode": "A", "started_at": "2027-06-01T13:00:00Z", "number": "(11) 3000-1000", %s}`, id, more)
	}
	batch := "[" + strings.Join([]string{
		record(1, `"seconds": 60`), record(`"x\u00e9"`, `"seconds": 0`), record(`"01"`, `"seconds": 60`),
		record(4, `"duration": 60`), record(5, `"seconds": "long"`), record(6, `"seconds": 9, "service_type": "\u0000"`), `{"id": 7, "seconds": 1, "started_at": "01/06/2027 10:00:00"}`, "null",
	}, ",\n") + "]"
	reply := asJSON.Do("POST /cdrs", "\ufeff"+batch).Is(200, `"read":8,"rated":1,"not_billable":1,"duplicate":1,"held":0,"rejected":5`,
		`unknown field \"duration\"`, "seconds cannot be a JSON string", "service_type: must be plain text", "started_at: must be", "id: is required")
	tronco.Equal(reply.Field("rejections.*.line"), "4 5 6 7 8")
	pulse.With("Content-Type", "application/x-ndjson").Do("POST /cdrs", record(1, `"seconds": 60`)+"\r\n\n"+record(2, `"seconds": 30`)).Is(200, `"rated":1`, `"duplicate":1`)
	asJSON.Do("POST /cdrs", "["+strings.Repeat(record(1, `"seconds": 60`)+strings.Repeat(" ", 10_000)+",", 900)+"null]").Is(200, `"duplicate":900`) // 9 MB on one line
	for body, message := range map[string]string{
		"[" + record(9, `"seconds": 1`): "cut short", "[" + record(9, `"seconds": 1`) + "]]": "goes on", record(9, `"seconds": `): "not valid JSON",
		record(9, `"service_type": "`+strings.Repeat("x", 1<<20)+`"`): "over the limit of 64 KiB",
	} {
		asJSON.Do("POST /cdrs", body).Is(422, message)
	}

	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write([]byte("id;accountcode;call_start_time;duration;callee\n1;a;2027-06-01 10:00:00;60;1130001000\n3;a;2027-06-01 11:00:00;60;1130001000\n"))
	dbtest.Must(t, err)
	dbtest.Must(t, zipper.Close())
	keyed := admin.With("Idempotency-Key", "june")
	for range 2 {
		keyed.Do("POST /cdrs?source=pulse&name=june.csv.gz", zipped.String()).Is(200, `"rated":1`, `"duplicate":1`)
	}
	tronco.Equal(admin.Get("/imports?limit=1").Field("items.0.file"), "june.csv.gz")
	tronco.Equal(admin.Get("/calls").Field("items.*.id"), "1 2 3")
}

func exported(c Client, path, format string) [][]string {
	c.Tronco.Helper()
	content := strings.NewReader(c.Get(path + "&format=" + format).Body)
	if format == "csv" {
		rows, err := csv.NewReader(content).ReadAll()
		dbtest.Must(c.Tronco, err)
		return rows
	}
	workbook, err := excelize.OpenReader(content)
	dbtest.Must(c.Tronco, err)
	defer func() { dbtest.Must(c.Tronco, workbook.Close()) }()
	rows, err := workbook.GetRows("Sheet1")
	dbtest.Must(c.Tronco, err)
	formula, err := workbook.GetCellFormula("Sheet1", "C2")
	c.Tronco.Equal([]any{formula, err}, "[ <nil>]")
	return rows
}

func TestAnExportOfAMonthHasEveryDaysCalls(t *testing.T) {
	t.Parallel()
	tronco, month := New(t), calendar.Date(2026, 10, 1).Month()
	carrier := demo.NewCarrier(3, demo.Size{Resellers: 2, Subscriptions: 12, Calls: 13_000}, month-1)
	tronco.Apply(string(carrier.Setup(month + 1)))
	var calls strings.Builder
	dbtest.Must(t, carrier.WriteCalls(&calls, calendar.Period{From: month.First() - 1, Until: month.Period().Until + 1}))
	admin := tronco.Serve(app.Settings{}).As(tronco.User("admin@example.com", ""))
	admin.Do("POST /cdrs?source=pulse", calls.String()).Is(200)
	tronco.Import("900001,75000000@sip.aurora.example,2026-10-01 00:00:00,9,"+Mobile, "900002,75000000@sip.aurora.example,2026-10-31 23:59:59,9,"+Mobile)

	want := tronco.SQL(`SELECT count(*) || ' ' || count(DISTINCT day) || ' ' || sum(billed_seconds) || ' ' || sum(id_number) FROM rating.rated_calls_2026_10`)
	for _, format := range []string{"csv", "xlsx"} {
		rows := exported(admin, "/exports/calls?month=2026-10", format)
		tronco.Equal(rows[0], "[reseller subscription id started_at day accountcode number destination seconds billed_seconds included_seconds sell_cents cost_cents import]")
		days, seconds, ids := map[string]bool{}, 0, 0
		for _, row := range rows[1:] {
			var id, billed int
			_, err := fmt.Sscan(row[2]+" "+row[9], &id, &billed)
			dbtest.Must(t, err)
			days[row[4]], seconds, ids = true, seconds+billed, ids+id
		}
		tronco.Equal(fmt.Sprint(len(rows)-1, len(days), seconds, ids), want)
		tronco.Equal([]any{len(days), len(rows) > 10_001}, "[31 true]") // more than is read at a time
	}
}

func TestAUsersTextStaysTextInAnExport(t *testing.T) {
	tronco, _, admin := serveAcme(t, Subscription("p", "metered", Prepaid("d", 500)))
	admin.Do("PUT /resellers/acme/customers/52998224725", `{"legal_name": "=SUM(1,2) <&\">", "trade_name": "@x"}`).Is(200)
	tronco.Equal(exported(admin, "/exports/customers?reseller=acme", "csv")[1], `[acme 52998224725 '=SUM(1,2) <&"> '@x  1]`)
	tronco.Equal(exported(admin, "/exports/customers?reseller=acme", "xlsx")[1], `[acme 52998224725 =SUM(1,2) <&"> @x  1]`)
	tronco.Import("1,p,2027-06-01 10:00:00,61," + Landline)
	tronco.Equal(exported(admin, "/exports/ledger?kind=call", "csv")[1][7], "-13.2")
}

func TestTheExampleThroughTheAPIClosesAsThroughTheCommandLine(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	admin := tronco.Serve(app.Settings{}).As(tronco.User("admin@example.com", ""))
	file := func(name string) string {
		content, err := os.ReadFile("../../../example/" + name)
		dbtest.Must(t, err)
		return string(content)
	}
	admin.Do("POST /setup", file("setup.yaml")).Is(200)
	admin.Do("POST /cdrs?source=pulse", file("calls-2026-09.csv")).Is(200)
	admin.Do("POST /cycles/2026-09/close", "").Is(200, `"repeated":false`)
	admin.Do("POST /payment-imports", file("payments-2026-10.csv")).Is(200, `"rejected":0`)
	admin.Do("POST /cycles/2026-10/close", "").Is(200)
	other := NewExample(t, "../../../example")
	for _, month := range []string{"2026-09", "2026-10"} {
		_, byAPI, _ := strings.Cut(admin.Get("/cycles/"+month).Body, `"held_calls"`)
		_, byCommand, _ := strings.Cut(other.OK("cycle", "report", month, "--json"), `"held_calls"`)
		tronco.Equal(byAPI+"\n", byCommand)
	}
	admin.Get("/verification").Is(200, `"found":0`)
}
