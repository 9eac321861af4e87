package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/platform/dbtest"
)

const (
	carrierPix = "carrier: {legal_name: Operadora, document: 11.444.777/0001-61, pix: {key: pix@carrier.example, name: Operadora, city: Santos}}\n"
	// tenPercent goes on top of every price.
	tenPercent = `taxes: [{from: 2026-09-01, icms_pct: 18, pis_pct: 0, cofins_pct: 0, fust_pct: 1, funttel_pct: 0.5, ibs_state_pct: 4, ibs_city_pct: 1, cbs_pct: 5,
  lines_class: "0100101", plan_class: "0400101", calls_class: "0300102", charges_class: "0200101", top_up_class: "0400102", wholesale_class: "0100102"}]` + "\n"

	first, ofA = "/documents/INV-000001", "/resellers/acme/subscriptions/a"
)

// books is Acme on 1 October 2026, with September closed. Its subscription a has called for 2400 cents, at a cost of 1200.
type books struct {
	*Tronco
	server *Server
	admin  Client
}

func newBooks(t *testing.T, setup string) *books {
	t.Helper()
	t.Parallel()
	b := &books{Tronco: New(t)}
	b.on("2026-10-01")
	b.Apply(setup)
	b.Import("1,a,2026-09-10 10:00:00,6000," + Mobile)
	b.Close("2026-09")
	b.server = b.Serve(app.Settings{})
	b.admin = b.server.As(b.User("admin@example.com", ""))
	return b
}

func (b *books) on(day string) {
	noon, err := time.Parse(time.RFC3339, day+"T12:00:00-03:00")
	dbtest.Must(b, err)
	b.Wait(noon.Sub(b.Clock()))
}

// post makes a write as the carrier, and verifies the books.
func (b *books) post(status int, path, body string, args ...any) Reply {
	b.Helper()
	reply := b.admin.Do("POST "+path, body, args...).Is(status)
	b.OK("verify")
	return reply
}

func (b *books) pay(document, reference string, cents int) {
	b.Helper()
	b.post(200, document+"/payments", `{"reference": %q, "amount_cents": %d, "paid_at": %q}`, reference, cents, b.Clock().Format(time.RFC3339))
}

// reverse takes back all of a receipt if cents is zero.
func (b *books) reverse(status int, reference string, cents int) {
	b.Helper()
	b.post(status, "/resellers/acme/reversals", `{"reference": %q, "amount_cents": %d, "reason": "chargeback"}`, reference, cents)
}

func fields(reply Reply, names string) string {
	var found []string
	for name := range strings.FieldsSeq(names) {
		found = append(found, reply.Field(name))
	}
	return strings.Join(found, " ")
}

// rows returns some fields of each row of a list.
func (b *books) rows(path, names string) string {
	b.Helper()
	reply := b.admin.Get(path)
	var found []string
	for i := 0; reply.Field(fmt.Sprint("items.", i)) != ""; i++ {
		at := fmt.Sprintf(" items.%d.", i)
		found = append(found, fields(reply, at+strings.ReplaceAll(names, " ", at)))
	}
	return strings.Join(found, ", ")
}

func (b *books) stands(document string, paid, payable int) {
	b.Helper()
	b.Equal(fields(b.admin.Get(document), "paid_cents payable_cents"), fmt.Sprint(paid, payable))
}

// closes closes a month on the first of the next, and returns the payout of the month before: its margin, adjustment and net.
func (b *books) closes(month string) string {
	b.Helper()
	start, err := time.Parse("2006-01", month)
	dbtest.Must(b, err)
	b.on(start.AddDate(0, 1, 0).Format(time.DateOnly))
	payout := b.Close(month).Payouts[0]
	b.OK("verify")
	return fmt.Sprint(int64(payout.Margin), int64(payout.Adjustment), int64(payout.Net))
}

// statement returns an OFX file of entries written as day,amount,memo.
func statement(entries ...string) string {
	text := "OFXHEADER:100\n<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>BRL<BANKACCTFROM><BANKID>1<ACCTID>2</BANKACCTFROM><BANKTRANLIST>\n"
	for _, entry := range entries {
		part := strings.Split(entry, ",")
		text += fmt.Sprintf("<STMTTRN><TRNTYPE>OTHER<DTPOSTED>%s<TRNAMT>%s<FITID>0<MEMO>%s</STMTTRN>\n", part[0], part[1], part[2])
	}
	return text + "</BANKTRANLIST></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>\n"
}
