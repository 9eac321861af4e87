package switchboard_test

import (
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
)

// serve returns an installation with these subscriptions, its setup, and a client with the token of its source.
func serve(t *testing.T, subscriptions ...string) (*Tronco, string, Client) {
	t.Helper()
	t.Parallel()
	tronco, setup := NewAcme(t, subscriptions...)
	return tronco, setup, tronco.Serve(app.Settings{}).As(tronco.SourceToken("pulse"))
}

func TestACallIsReservedRatedAndTheRestFreed(t *testing.T) {
	tronco, _, pulse := serve(t, Subscription("a", "metered", Prepaid("d", 500), Channels(2)))
	tronco.Equal(pulse.Authorise("one", "A", Landline), 1248) // half of R$ 5,00 at 12 cents a minute
	tronco.Equal(pulse.Authorise("one", "a", Landline), 1248)
	tronco.Equal(pulse.Authorise("two", "a", "sip:"+Mobile+"@host"), 624)
	tronco.Equal(pulse.Authorise("three", "a", Landline), "no_free_channel")
	tronco.Equal(tronco.Balance("a"), 500)

	pulse.End("one", 61).Is(200, `"repeated":false`)
	pulse.End("one", 61).Is(200, `"repeated":true`)
	pulse.End("one", 62).Is(409, "with 61 seconds")
	pulse.End("three", 5).Is(404)
	pulse.Do("POST /calls/end", `{"call_id": "two"}`).Is(422, "seconds")
	pulse.End("two", -1).Is(422, "seconds")
	tronco.Equal(tronco.Balance("a"), 486.8)
	tronco.Equal(tronco.SQL("SELECT id_text, raw_seconds, billed_seconds, sell_micros, cost_micros FROM rating.rated_calls"), "one 61 66 132000 66000")
	tronco.Equal(pulse.Authorise("one", "a", Landline), "call_id_reused")
	tronco.Equal(pulse.Authorise("two", "a", Landline), "call_id_reused")
	tronco.Equal(pulse.Authorise("three", "a", Landline), 1182)

	// An unanswered call costs nothing.
	pulse.End("two", 0).Is(200)
	tronco.Equal(pulse.Authorise("two", "a", Mobile), "call_id_reused")
	tronco.Equal(pulse.Authorise("four", "a", Landline), 1248)
	tronco.Equal(tronco.Balance("a"), 486.8)
}

func TestAskingAgainExtendsOnlyACallThatNeedsIt(t *testing.T) {
	tronco, _, pulse := serve(t, Subscription("a", "metered", Prepaid("d", 120), Channels(2)))
	tronco.Equal(pulse.Authorise("call", "a", Landline), 300)
	tronco.Wait(149 * time.Second)
	tronco.Equal(pulse.Authorise("call", "a", Landline), 300)
	var grants []string
	for range 6 {
		tronco.Wait(50 * time.Second)
		grants = append(grants, pulse.Authorise("call", "a", Landline))
		tronco.Equal(pulse.Authorise("call", "a", Landline), grants[len(grants)-1])
	}
	tronco.Equal(grants, "[402 426 450 474 498 522]")
	tronco.Wait(73 * time.Second)
	tronco.Equal(pulse.Authorise("call", "a", Landline), 558)
	tronco.Wait(36 * time.Second)
	tronco.Equal(pulse.Authorise("call", "a", Landline), 588)
	tronco.Equal(pulse.Authorise("other", "a", Landline), "empty_wallet")
	tronco.OK("wallet", "deposit", "acme/a", "--amount-cents", "120", "--reference", "more")
	tronco.Equal(pulse.Authorise("call", "a", Landline), 876)
	tronco.OK("block", "add", "acme/a")
	tronco.Equal(pulse.Authorise("call", "a", Landline), "manual")
	tronco.Equal(tronco.SQL("SELECT granted_seconds, sell_micros, state FROM rating.reservations"), "876 1752000 open")
}

func TestACallThatCrossesTheMonthKeepsItsOwnFranchise(t *testing.T) {
	tronco, _, pulse := serve(t, Subscription("a", "pooled", "payment: prepaid", Channels(2)))
	tronco.Import("1,a,2027-06-01 10:00:00,360," + Landline)
	tronco.Wait(15*24*time.Hour + 15*time.Hour - time.Minute) // 23:59 on the last of June
	tronco.Equal(pulse.Authorise("call", "a", Landline), 120)
	tronco.Wait(100 * time.Second)
	tronco.Equal(pulse.Authorise("call", "a", Landline), 168)
	pulse.End("call", 180).Is(200)
	tronco.Equal(tronco.SQL("SELECT day, included_seconds FROM rating.rated_calls WHERE id_text = 'call'"), "2027-06-30 180")
}

func TestDestinationsAndBlocks(t *testing.T) {
	tronco, setup, pulse := serve(t, Subscription("empty", "metered", "payment: prepaid"), Subscription("none", "metered", Channels(0)),
		Subscription("gone", "metered", "until: 2027-06-15"))
	tronco.Apply(tronco.Edit(setup, "format: sippulse", "format: sippulse, internal_numbers: [2XXX], strip_prefixes: ['77']"))
	answers := func(account string) (all []string) {
		for _, number := range []string{Landline, "08007771234", "2001", "09001234567", "0021351210000000", "12345678", "190", "+55192", "77193"} {
			all = append(all, pulse.Authorise(fmt.Sprint(account, number, tronco.Clock().Unix()), account, number))
		}
		tronco.Wait(time.Second)
		return all
	}
	const emergencies = " emergency emergency emergency]"
	tronco.Equal(answers("empty"), "[empty_wallet 7200 7200 destination_barred destination_barred unknown_destination"+emergencies)
	tronco.Equal(answers("none"), "[no_free_channel no_free_channel 7200 destination_barred destination_barred unknown_destination"+emergencies)
	tronco.Equal(answers("gone"), "["+strings.TrimSpace(strings.Repeat("unknown_account ", 6))+emergencies)
	tronco.OK("block", "add", "acme/empty")
	tronco.Equal(answers("empty"), "[manual manual manual destination_barred destination_barred unknown_destination"+emergencies)
	pulse.Do("POST /calls/authorize", `{"number": "190"}`).Is(200, `"allowed":true`)
	pulse.Do("POST /calls/authorize", `{"number": %q}`, Landline).Is(422, "call_id: is required")

	tronco.Equal(pulse.Authorise("sos", "empty", "190"), "emergency")
	pulse.End("sos", 40).Is(200)
	tronco.Equal(tronco.SQL("SELECT number, sell_micros FROM rating.rated_calls"), "190 0")
}

func TestIncludedMinutesWorkAtAZeroBalance(t *testing.T) {
	tronco, setup, pulse := serve(t, Subscription("a", "pooled", "payment: prepaid", Channels(1)))
	tronco.Equal(pulse.Authorise("one", "a", Mobile), 600)
	pulse.End("one", 500).Is(200)
	tronco.Equal(pulse.Authorise("two", "a", Landline), 96)
	pulse.End("two", 96).Is(200)
	tronco.Equal(pulse.Authorise("three", "a", Landline), "empty_wallet")
	tronco.Equal(tronco.SQL("SELECT count(*) FROM billing.credit_ledger"), 0)

	tronco.Apply(tronco.Edit(setup, "{pooled: 10}}", "{pooled: 10}}\n      - {code: capped, kind: package, tier: T1, price_cents: 1, franchise_minutes: {pooled: 2}, overage: block}") +
		Subscription("b", "capped", Channels(1)))
	tronco.Equal(pulse.Authorise("four", "b", Mobile), 120)
	pulse.End("four", 120).Is(200)
	tronco.Equal(pulse.Authorise("five", "b", Mobile), "franchise_used_up")
	tronco.Wait(16 * 24 * time.Hour)
	tronco.Equal(pulse.Authorise("five", "b", Mobile), 120)
}

func TestLimitsAndACapHoldCallsInProgressToo(t *testing.T) {
	tronco, setup, pulse := serve(t, Subscription("a", "metered", "credit_limit_cents: 240", Channels(2)), Subscription("b", "metered", Channels(1)),
		Subscription("p", "metered", Prepaid("d", 12), Channels(1)))
	tronco.Import("1,a,2027-05-31 10:00:00,600," + Landline) // a month that is not closed yet counts
	tronco.Equal(pulse.Authorise("a1", "a", Landline), 300)
	tronco.Apply(tronco.Edit(setup, "    stfc_license", "    credit_cap_cents: 156\n    stfc_license"))
	tronco.Equal(pulse.Authorise("p1", "p", Landline), 60)
	tronco.Equal(pulse.Authorise("b1", "b", Landline), 600)
	tronco.Equal(pulse.Authorise("a2", "a", Landline), "reseller_cap")
	pulse.End("b1", 0).Is(200)
	tronco.Equal(pulse.Authorise("a2", "a", Landline), 300)
	pulse.End("a1", 300).Is(200)
	pulse.End("a2", 300).Is(200)
	tronco.Equal(pulse.Authorise("a3", "a", Landline), "credit_limit")
	tronco.Apply(tronco.Edit(setup, "credit_limit_cents: 240", "credit_limit_cents: 264"))
	tronco.Equal(pulse.Authorise("a3", "a", Landline), 60)
}

func TestALostCallExpiresAndIsReportedUnlessItsRecordComes(t *testing.T) {
	tronco, setup, pulse := serve(t, Subscription("a", "metered", Prepaid("d", 36), Channels(3)))
	tronco.Apply(tronco.Edit(setup, "format: sippulse", "format: sippulse, call_id_column: sip_id"))
	for _, id := range []string{"lost", "late", "filed"} {
		tronco.Equal(pulse.Authorise(id, "a", Landline), 60)
	}
	tronco.Wait(239 * time.Second)
	tronco.Equal(pulse.Authorise("next", "a", Landline), "no_free_channel")
	tronco.Wait(time.Second)
	tronco.Equal(pulse.Authorise("next", "a", Landline), 60)
	pulse.End("next", 0).Is(200)
	expire := func() {
		dbtest.Must(t, tronco.DB.Transact(t.Context(), Operator.Scope, func(tx *database.DB) error { return rating.ExpireReservations(t.Context(), tx, tronco.Clock()) }))
	}
	expire()
	pulse.End("late", 30).Is(200)
	importWithIDs(tronco, "1,a,2027-06-15 09:00:05,30,"+Landline+",filed")
	tronco.Wait(24 * time.Hour)
	expire()
	admin := pulse.As(tronco.User("admin@example.com", ""))
	tronco.Equal(admin.Get("/unended-calls?state=unreported").Field("items.*.call_id"), "lost")
	tronco.Equal(admin.Get("/events?type=call.unreported").Field("items.*.subscription"), "a")
	tronco.Equal(tronco.Balance("a"), 24)
}

func importWithIDs(tronco *Tronco, rows ...string) rating.Counts {
	tronco.Helper()
	return JSON[rating.Counts](tronco, "cdr", "import", "--source", "pulse", tronco.File("id,accountcode,call_start_time,duration,callee,sip_id\n"+strings.Join(rows, "\n")))
}

func TestACallThatIsEndedAndImportedIsBilledOnce(t *testing.T) {
	tronco, setup, pulse := serve(t, Subscription("a", "metered", Prepaid("d", 1000), Channels(9)))
	tronco.Import("7,a,2027-06-01 10:00:00,60," + Landline)
	tronco.Apply(tronco.Edit(setup, "format: sippulse", "format: sippulse, call_id_column: SIP id"))
	for _, id := range []string{"Ended@x", "filed@x", "disputed@x", "unanswered@x"} {
		pulse.Authorise(id, "a", "1130001000")
	}
	pulse.End("Ended@x", 60).Is(200)
	pulse.End("disputed@x", 60).Is(200)
	pulse.End("unanswered@x", 0).Is(200)
	rows := []string{
		"7,a,2027-06-01 10:00:00,60," + Landline + ",from-before",
		"8,a,2027-06-15 09:00:01,0," + Landline + ",filed@x", // a first attempt that failed
		"9,a,2027-05-02 17:45:10,61," + Landline + ",ended@x",
		"10,a,2027-06-15 09:00:09,120," + Landline + ",filed@x",
		"11,a,2027-06-15 09:00:09,300," + Landline + ",disputed@x",
		"12,a,2027-06-15 09:00:09,30," + Landline + ",unanswered@x",
	}
	counts := importWithIDs(tronco, rows...)
	tronco.Equal([]int64{counts.Rated, counts.Duplicate, counts.Held, counts.NotBillable}, "[2 2 1 1]")
	pulse.End("filed@x", 119).Is(200, `"repeated":true`)
	tronco.Equal(tronco.Balance("a"), 1000-12-12-24-12-6)
	tronco.Equal(tronco.SQL("SELECT count(*) FROM rating.reservations WHERE state = 'open'"), 0)

	tronco.OK("cdr", "resolve", tronco.SQL("SELECT id FROM rating.held_calls"), "--keep", "second")
	tronco.Equal(importWithIDs(tronco, rows...).Duplicate, 5)
	tronco.Equal(tronco.Balance("a"), 1000-12-12-24-60-6)
}

func TestRecordsAreNeverMatchedByGuess(t *testing.T) {
	tronco, setup, pulse := serve(t, Subscription("a", "metered", Prepaid("d", 1000), Channels(9)), Subscription("b", "metered"))
	pulse.Authorise("one", "a", "01130001000")
	pulse.End("one", 60).Is(200)
	tronco.Fails("give it a call_id_column", "cdr", "import", "--source", "pulse", tronco.Calls("1,a,2027-06-15 09:00:04,59,"+Landline))
	tronco.Equal(tronco.Import("2,b,2027-06-15 09:00:04,59,"+Landline, "3,a,2027-06-01 09:00:04,60,"+Landline).Rated, 2)

	tronco.Apply(tronco.Edit(setup, "format: sippulse", "format: sippulse, call_id_column: sip_id"))
	counts := importWithIDs(tronco, "1,a,2027-06-15 09:00:04,59,"+Landline+",one", "4,a,2027-06-15 09:01:13,60,"+Landline+",", "5,a,2027-06-15 09:00:04,60,"+Mobile+",one")
	tronco.Equal([]int64{counts.Duplicate, counts.Rated, counts.Held}, "[1 1 1]")
}

func TestEndingsRacingTheirRecordsAreBilledOnce(t *testing.T) {
	tronco, _, pulse := serve(t, Subscription("a", "metered", Prepaid("d", 100_000), Channels(100)))
	var racing sync.WaitGroup
	replies := make([]Reply, 120)
	for i := range 40 {
		id := fmt.Sprint("call", i)
		pulse.Authorise(id, "a", Landline)
		racing.Go(func() { replies[3*i] = pulse.End(id, 60) })
		racing.Go(func() { replies[3*i+1] = pulse.End(id, 60) })
		racing.Go(func() {
			replies[3*i+2] = pulse.With("Content-Type", "application/json").Do("POST /cdrs",
				`{"id": %d, "call_id": %q, "accountcode": "a", "started_at": "2027-06-15 09:00:07", "seconds": 60, "number": %q}`, i, id, Landline)
		})
	}
	racing.Wait()
	for _, reply := range replies {
		reply.Is(200)
	}
	tronco.Equal(tronco.Balance("a"), 100_000-40*12)
}

func TestLateCallsCountAgainstALimitUntilTheyAreBilled(t *testing.T) {
	tronco, _, pulse := serve(t, Subscription("a", "metered", "credit_limit_cents: 120"))
	tronco.Close("2026-09")
	tronco.Import("1,a,2026-09-30 10:00:00,600," + Landline)
	tronco.Equal(pulse.Authorise("one", "a", Landline), "credit_limit")
	tronco.Close("2026-10")
	tronco.Pay("a,2026-10,120,2026-11-05,pix")
	tronco.Equal(pulse.Authorise("one", "a", Landline), 300)
}

func TestAResellerCannotPullACallFromUnderItsReservationOrBlock(t *testing.T) {
	tronco, _, pulse := serve(t, Subscription("a", "metered"), Subscription("b", "metered"))
	seller := pulse.As(tronco.User("seller@example.com", "acme", "--role", "reseller_seller"))
	const put = "PUT /resellers/acme/customers/52998224725/subscriptions/"
	pulse.Authorise("one", "a", Landline)
	seller.Do(put+"a", `{"until": "2027-06-15"}`).Is(403, "only from tomorrow")
	seller.Do(put+"a", `{"payment": "prepaid"}`).Is(422, "has calls or money")
	tronco.OK("block", "add", "acme/a")
	seller.Do(put+"a", `{"until": "2027-06-16"}`).Is(200)
	seller.Do(put+"b", `{"sip_accounts": [{"accountcode": "a", "from": "2027-06-16"}]}`).Is(403, "only the carrier can move it")
	seller.Do("PUT /resellers/acme/customers/11444777000161", `{"legal_name": "Outra", "subscriptions": [{"code": "b"}]}`).Is(422, "another customer's")
}

func TestMoneyThatCallsHoldCannotBeRefunded(t *testing.T) {
	tronco, _, pulse := serve(t, Subscription("a", "metered", Prepaid("d", 120), Channels(2)))
	tronco.Equal(pulse.Authorise("one", "a", Landline), 300)
	tronco.Fails("only 60 cents", "payment", "refund", "acme/a", "--amount-cents", "61", "--reason", "leaving")
	pulse.End("one", 0).Is(200)
	tronco.OK("payment", "refund", "acme/a", "--amount-cents", "120", "--reason", "leaving")
}

// relay stands between a server and its database, until it is cut.
func relay(t *testing.T, databaseURL string) (relayedURL string, cut func()) {
	t.Helper()
	target, err := url.Parse(databaseURL)
	dbtest.Must(t, err)
	socket := target.Query().Get("host") + "/.s.PGSQL.5432"
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	dbtest.Must(t, err)
	connections := make(chan net.Conn, 1000)
	go func() {
		defer close(connections)
		for {
			near, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			if far, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket}); err == nil {
				connections <- near
				go func() { _, _ = near.ReadFrom(far) }()
				go func() { _, _ = near.WriteTo(far); _ = far.Close() }()
			}
		}
	}()
	return fmt.Sprintf("postgres://tronco@%s%s?sslmode=disable", listener.Addr(), target.Path), func() {
		_ = listener.Close()
		for connection := range connections {
			_ = connection.Close()
		}
	}
}

func TestWithNoDatabaseOnlyEmergencyCallsPass(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	relayed, cut := relay(t, tronco.URL)
	pulse := tronco.Serve(app.Settings{DatabaseURL: relayed}).As(tronco.SourceToken("pulse"))
	pulse.Do("GET //readyz", "").Is(200)
	tronco.Equal(pulse.Authorise("before", "a", Landline), 7200)
	cut()
	time.Sleep(time.Second) // by when the token is due to be looked up again
	tronco.Equal(pulse.Authorise("sos", "a", "190"), "emergency")
	pulse.Do("POST /calls/authorize", `{"call_id": "after", "accountcode": "a", "number": %q}`, Landline).Is(503, "unavailable")
	pulse.Do("GET //readyz", "").Is(503)
	pulse.Do("GET //healthz", "").Is(200)
}
