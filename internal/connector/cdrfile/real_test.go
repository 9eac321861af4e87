package cdrfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tronco/internal/app/apptest"
	"tronco/internal/domain/rating"
)

// These files were published by the people who run the switches, so they are not part of the project.
func TestRealFilesGoThroughToAnInvoice(t *testing.T) {
	t.Parallel()
	folder := filepath.Join("..", "..", "..", "..", "shared", "real-cdrs")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the real call files are not beside the checkout, in shared/real-cdrs")
	}
	for _, c := range []struct {
		file, source, month string
		want                rating.Counts
		seconds             int
	}{
		{"asterisk-21-columns.csv", "format: asterisk", "2024-01", rating.Counts{Read: 84, Rated: 30, NotBillable: 54}, 884},
		// Of its 217 answered rows, 86 are the near halves of Local channels and 31 go to extensions.
		{"asterisk-18-columns.csv", `format: asterisk, internal_numbers: [s, "", X, XXX, XXXX]`, "2016-09", rating.Counts{Read: 269, Rated: 100, NotBillable: 169}, 3276},
		{"freeswitch.csv", "format: freeswitch", "2016-02", rating.Counts{Read: 82, Rated: 11, NotBillable: 71}, 1077},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			tronco := apptest.New(t)
			tronco.Apply(strings.ReplaceAll(apptest.Acme+apptest.Subscription("pbx", "metered"), "2026-09", c.month) +
				"prefixes: [{prefix: '350', destination: landline_br, from: 2016-01-01}]")
			tronco.Apply(fmt.Sprintf("sources: [{name: pbx, time_zone: UTC, account: {fixed: pbx}, %s}]", c.source))
			importing := []string{"cdr", "import", "--source", "pbx", filepath.Join(folder, c.file)}
			tronco.Equal(apptest.JSON[rating.Counts](tronco, importing...), c.want)
			tronco.Equal(apptest.JSON[rating.Counts](tronco, importing...), rating.Counts{Read: c.want.Read, Duplicate: c.want.Rated, NotBillable: c.want.NotBillable})
			tronco.Equal(tronco.SQL("SELECT sum(raw_seconds) FROM rating.rated_calls"), c.seconds)
			if invoice := tronco.Close(c.month).Documents[0]; invoice.Charged == 0 || invoice.Number != "INV-000001" {
				t.Errorf("got %+v", invoice)
			}
		})
	}
}
