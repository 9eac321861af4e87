//go:build linux

// Package kamailio_test runs the shipped configuration in a real Kamailio, between two SIPps.
package kamailio_test

import (
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
	"tronco/internal/value/phone"
)

const moment = 100 * time.Millisecond

func TestACallIsCutAndDebitedTheNextIsRefusedAnd190Passes(t *testing.T) {
	r := newRig(t, 3, 1)
	first := r.start(call{BehindNAT: freePort(t)})
	first.answered()
	answered := time.Now()
	first.ended()
	if talked := time.Since(answered); talked > 8*time.Second {
		t.Errorf("3 seconds were granted, and the call lasted %s", talked)
	}
	r.settle(1)
	r.Equal(r.rated(), "3 3")
	r.Equal(r.Balance("a"), 0)

	r.place(call{Fails: "402 empty_wallet"})
	r.Contains(r.place(call{Number: "190", CallerTalks: 2 * time.Second}), "INVITE sip:190@")
	r.settle(2)
	r.Equal(r.SQL("SELECT state, seconds >= 2 FROM rating.reservations WHERE number = '190'"), "ended t")
	r.Equal(r.Balance("a"), 0)
}

func TestACallIsExtendedWhileMoneyRemains(t *testing.T) {
	// With two channels, the first grant is half of the wallet.
	r := newRig(t, 12, 2)
	r.place(call{})
	r.settle(1)
	r.Equal(r.rated(), "12 12")
	r.Equal(r.Balance("a"), 0)
}

func TestABlockLetsACallRunOutItsGrant(t *testing.T) {
	r := newRig(t, 16, 2)
	blocked := r.start(call{})
	blocked.answered()
	r.OK("block", "add", "acme/a", "--note", "asked for")
	blocked.ended()
	r.settle(1)
	r.Equal(r.rated(), "8 8")
	r.place(call{Fails: "403 manual"})
}

func TestOnlyTalkIsBilled(t *testing.T) {
	// The one channel, and the Call-ID, are free again after each call.
	r := newRig(t, 100, 1)
	r.place(call{ID: "again", Cancels: true, Fails: "487 Request Terminated"})
	r.settle(1)
	r.place(call{ID: "again", Rings: moment, Fails: "486 Busy Here"})
	r.settle(2)
	r.Equal(r.rated(), "")
	r.Equal(r.Balance("a"), 100)

	spent := 0
	for i, c := range []call{{ID: "again", Rings: 4 * time.Second, Pracks: true, CallerTalks: 1100 * time.Millisecond}, {ID: "again", CalleeTalks: 1100 * time.Millisecond}} {
		r.place(c)
		r.settle(3 + i)
		seconds, err := strconv.Atoi(r.SQL("SELECT raw_seconds FROM rating.rated_calls ORDER BY started_at DESC LIMIT 1"))
		dbtest.Must(t, err)
		// A busy machine may hang up late.
		if spent += seconds; seconds < 2 || seconds > 4 {
			t.Errorf("%+v was rated at %d seconds", c, seconds)
		}
		r.Equal(r.Balance("a"), 100-spent)
	}
}

func TestRefusals(t *testing.T) {
	r := newRig(t, 100, 1)
	for _, c := range []call{
		{From: stranger, Fails: "403 unknown_source"},
		{From: stranger, Number: "190", Fails: "403 unknown_source"},
		{From: former, Fails: "403 unknown_account"},
		{ToTag: "none", Fails: "481 No Such Call"},
		{Number: "190x" + Landline, Fails: "404 unknown_destination"},
		{Number: "1900", Fails: "404 unknown_destination"},
		{Number: "+351210000000", Fails: "403 destination_barred"},
	} {
		r.place(c)
	}
	r.settle(0)

	r.write("accounts.list", "1 "+stranger+" 32 0 a\n")
	_, err := r.control("permissions.addressReload")
	dbtest.Must(t, err)
	r.place(call{Fails: "403 unknown_source"})
	r.place(call{From: stranger, CallerTalks: moment})
}

func TestACallerCannotStopTheMeter(t *testing.T) {
	r := newRig(t, 8, 1)
	const id = `a","seconds":0,"b":"\$ci{}`
	first := r.start(call{ID: id, Refused: []request{{"BYE", 1, 500}, {"REFER", 2, 403}}})
	tag := first.answered()
	r.place(call{ID: id, Fails: "403 call_id_reused"})
	r.place(call{ID: strings.ToUpper(id), Fails: "486 no_free_channel"})
	r.place(call{ID: id, From: stranger, ToTag: tag, Fails: "403 unknown_source"})
	gateway := first.ended()
	r.settle(1)
	r.Equal(r.rated(), "8 8")
	stored := r.SQL("SELECT id_text FROM rating.rated_calls")
	r.Contains(stored, "/"+id)
	r.Contains(gateway, "X-Tronco-Call-ID: "+stored)
}

func TestALateAckBuysNoTime(t *testing.T) {
	r := newRig(t, 8, 1)
	late := r.start(call{AckAfter: 6 * time.Second})
	late.answered()
	answered := time.Now()
	late.ended()
	if talked := time.Since(answered); talked > 13*time.Second {
		t.Errorf("8 seconds were granted, and the call lasted %s", talked)
	}
	r.settle(1)
	r.Equal(r.rated(), "8 8")
}

func TestACallThatIsNeverAcknowledgedIsCut(t *testing.T) {
	r := newRig(t, 2, 1)
	r.place(call{NeverAcks: true})
	r.settle(1)
	r.Equal(r.rated(), "2 2")
}

func TestAQuickReplyToTheFirstByeLosesNothing(t *testing.T) {
	// Kamailio dawdles over each BYE, as it may on a busy machine.
	r := newRig(t, 1, 1, `loadmodule "cfgutils.so"`, `event_route[tm:local-request] { usleep("200000"); }`)
	r.place(call{})
	r.settle(1)
	r.Equal(r.rated(), "1 1")
}

func TestWhileTroncoIsDown(t *testing.T) {
	r := newRig(t, 5, 1)
	address := strings.TrimPrefix(r.server.URL, "http://")
	meanwhile := r.start(call{})
	meanwhile.answered()
	r.server.Stop()
	meanwhile.ended()

	r.place(call{Fails: "503 billing_unavailable"})
	for dialled, sent := range map[string]string{"190": "190", "0192": "0192", "%2B55-193;phone-context=x": "+55193"} {
		r.Contains(r.place(call{Number: dialled, CallerTalks: moment}), "INVITE sip:"+sent+"@")
	}
	r.Equal(r.Balance("a"), 5)

	r.Serve(app.Settings{}, "--listen", address)
	r.Eventually("the call to be billed", func() bool { return r.rated() != "" })
	r.Equal(r.rated(), "5 5")
	r.Equal(r.Balance("a"), 0)
}

func TestEmergencyCallsDoNotQueueBehindATroncoThatHangs(t *testing.T) {
	r := newRig(t, 5, 1)
	r.server.Stop()
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", strings.TrimPrefix(r.server.URL, "http://"))
	dbtest.Must(t, err)
	defer func() { _ = silent.Close() }()

	// If the four SIP workers each waited their two seconds, these would take twenty.
	ordinary := r.start(call{Copies: 40, Fails: "503 billing_unavailable"})
	asking, err := silent.Accept()
	dbtest.Must(t, err)
	defer func() { _ = asking.Close() }()
	dialled := time.Now()
	emergency := r.start(call{Number: "190", CallerTalks: moment})
	emergency.answered()
	if waited := time.Since(dialled); waited > 4*time.Second {
		t.Errorf("190 waited %s", waited)
	}
	emergency.ended()
	ordinary.ended()
}

func TestACallCancelledWhileTroncoDecidesIsFreed(t *testing.T) {
	r := newRig(t, 100, 1)
	dbtest.Must(t, r.DB.Transact(t.Context(), Operator.Scope, func(tx *database.DB) error {
		_, err := rating.Reserved(t.Context(), tx, customers.Ref{}, time.Now()) // it holds up every grant
		r.place(call{GivesUp: true, Fails: "487"})
		return err
	}))
	r.settle(1)
	r.Equal(r.Balance("a"), 100)
}

func TestTheEmergencyNumbersAreTroncos(t *testing.T) {
	r := &rig{Tronco: &Tronco{TB: t}}
	defined := regexp.MustCompile(`#!define EMERGENCY_NUMBERS "(.*)"`).FindStringSubmatch(r.read("kamailio.cfg"))
	numbers := regexp.MustCompilePOSIX(defined[1])
	for _, prefix := range []string{"", "0", "00", "55", "+55", "+", "055", "11", Landline} {
		for code := range 1000 {
			if number := fmt.Sprintf("%s%03d", prefix, code); numbers.MatchString(number) != phone.IsEmergency(number) {
				t.Errorf("Kamailio and tronco disagree on %s", number)
			}
		}
	}
}
