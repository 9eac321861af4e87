package paymentfile

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"tronco/internal/platform/dbtest"
	"tronco/internal/platform/table"
	"tronco/internal/tariff"
)

func read(tb testing.TB, content string) (*File, error) {
	tb.Helper()
	file, err := table.Open("-", strings.NewReader(content))
	dbtest.Must(tb, err)
	defer func() { dbtest.Must(tb, file.Close()) }()
	return Read(file)
}

const header = "reseller,subscription,month,amount_cents,paid_at,reference\n"

func TestAWorkbookGivesTheSamePaymentsAsText(t *testing.T) {
	book := excelize.NewFile()
	dbtest.Must(t, book.SetSheetRow("Sheet1", "A1", new(strings.Split(strings.TrimSpace(header), ","))))
	dbtest.Must(t, book.SetSheetRow("Sheet1", "A2", &[]any{
		"acme", "a", time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC), 6555, time.Date(2026, 10, 5, 10, 0, 0, 0, time.UTC), 123456789012345,
	}))
	_, err := book.NewSheet("Notas")
	dbtest.Must(t, errors.Join(err, book.SetCellStr("Notas", "A1", "Conferido")))
	content, err := book.WriteToBuffer()
	dbtest.Must(t, err)
	got, err := read(t, content.String())
	dbtest.Must(t, err)
	want, err := read(t, header+"acme,a,2026-09,6555,2026-10-05T10:00:00-03:00,123456789012345")
	if err != nil || len(want.Payments) != 1 || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %+v, want %+v (%v)", got, want, err)
	}
}

func TestAReferenceThatASpreadsheetRoundedIsRejected(t *testing.T) {
	file, err := read(t, header+`acme,a,2026-09,6555,2026-10-05,"1,23457E+15"`)
	if err != nil || len(file.Payments) != 0 || !strings.Contains(file.Rejected.Error(), "line 2: reference") {
		t.Errorf("got %+v, %v", file, err)
	}
}

func TestAFineAndInterestAreOptionalColumns(t *testing.T) {
	const header = "invoice,amount_cents,paid_at,reference,interest_cents,fine_cents"
	file, err := read(t, header+"\nINV-1,2460,2026-10-28,a,12,48\nINV-2,100,2026-10-28,b,,\nINV-3,100,2026-10-28,c,0,2%")
	dbtest.Must(t, err)
	if len(file.Payments) != 2 || file.Payments[0].Late != (tariff.LateFees{Fine: 48, Interest: 12}) || file.Payments[1].Late != (tariff.LateFees{}) ||
		!strings.Contains(file.Rejected.Error(), "line 4: fine_cents") {
		t.Errorf("got %+v", file)
	}
	if _, err := read(t, header+",fine_cents\nINV-1,2460,2026-10-28,a,12,48,1"); !strings.Contains(fmt.Sprint(err), "one column each of fine_cents") {
		t.Errorf("with two columns of fines, got %v", err)
	}
}

func TestAFileOverTheLimitIsRefused(t *testing.T) {
	if _, err := read(t, header+strings.Repeat("x\n", MaxRows+1)); !strings.Contains(fmt.Sprint(err), "over the limit of 500000") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("acme,a,2026-09,6555,05/10/2026 10:00,x\n" + header + ",,,1.000,2026-10-05,y")
	f.Fuzz(func(t *testing.T, rows string) {
		if file, err := read(t, header+rows); err == nil && len(file.Lines) != len(file.Payments) {
			t.Errorf("%d payments have %d lines", len(file.Payments), len(file.Lines))
		}
	})
}
