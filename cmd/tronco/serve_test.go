package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
)

// serve starts a server as a process of its own.
func serve(t *testing.T, tronco *Tronco, dataDir string, flags ...string) (*exec.Cmd, *Log, Client) {
	t.Helper()
	log := &Log{}
	cmd := process(t, []string{"TRONCO_DATABASE_URL=" + tronco.URL, "TRONCO_DATA_DIR=" + dataDir}, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Stderr = log
	dbtest.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it by then
	return cmd, log, Client{Tronco: tronco, URL: tronco.Address(log, "listening")}
}

func TestSixtyCallsRacingThroughTwoServersGetFiveReaisAtMost(t *testing.T) {
	t.Parallel()
	wallets := []string{"a", "b", "c"}
	tronco, _ := NewAcme(t, Subscription("a", "metered", Prepaid("a", 500), Channels(60)), Subscription("b", "metered", Prepaid("b", 500)),
		Subscription("c", "metered", Prepaid("c", 500), Channels(7)))
	tronco.Now = time.Now()
	token, dataDir := tronco.SourceToken("pulse"), t.TempDir()
	first, _, one := serve(t, tronco, dataDir)
	_, _, other := serve(t, tronco, dataDir)
	servers := []Client{one.As(token), other.As(token)}
	replies := make([]Reply, 60*len(wallets))
	var racing sync.WaitGroup
	for i := range replies {
		racing.Go(func() {
			replies[i] = servers[i%2].Do("POST /calls/authorize", `{"call_id": "call-%d", "accountcode": %q, "number": %q}`, i, wallets[i/60], Mobile)
		})
	}
	racing.Wait()

	// What was granted is still reserved once the server that granted it is gone.
	dbtest.Must(t, first.Process.Kill())
	granted := map[string]int{}
	for i, reply := range replies {
		if i%60 == 0 {
			tronco.Equal(servers[1].Do("POST /calls/authorize", `{"call_id": "late", "accountcode": %q, "number": %q}`, wallets[i/60], Mobile).Field("allowed"), false)
		}
		seconds, err := strconv.Atoi(reply.Is(200).Field("max_seconds"))
		if dbtest.Must(t, err); seconds > 0 {
			granted[wallets[i/60]] += seconds
			servers[1].End(fmt.Sprint("call-", i), seconds).Is(200)
		}
	}
	for _, wallet := range wallets {
		// At 24 cents a minute, R$ 5,00 is 1,250 s, and what is left over cannot pay for 30.
		if seconds := granted[wallet]; seconds > 1250 || seconds <= 1220 {
			t.Errorf("wallet %s was granted %d s", wallet, seconds)
		}
	}
	tronco.Equal(tronco.SQL("SELECT sum(unrecovered_micros) FROM billing.credit_ledger"), 0)
}

func TestAServerLogsCountsAndFinishesItsRequestsBeforeItStops(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered", Prepaid("d", 500)))
	tronco.Now = time.Now()
	token := tronco.SourceToken("pulse")
	cmd, log, server := serve(t, tronco, t.TempDir(), "--metrics-listen", "127.0.0.1:0")
	pulse := server.As(token).With("X-Request-Id", "from-the-proxy")
	pulse.Authorise("call", "a", Landline)
	server.With("Host", "admin.localhost").Do("GET //metrics", "").Is(303) // to the login page, as any other path
	Client{Tronco: tronco, URL: tronco.Address(log, "listening for metrics")}.Do("GET //metrics", "").Is(200,
		`tronco_authorisations_total{reason="ok"} 1`, `tronco_http_request_seconds_count{route="POST /api/v1/calls/authorize",status="200"} 1`, "go_goroutines")

	ended := make(chan Reply, 1)
	dbtest.Must(t, tronco.DB.Transact(t.Context(), Operator.Scope, func(tx *database.DB) error {
		if _, err := tx.Exec(t.Context(), "LOCK TABLE billing.credit_ledger IN SHARE MODE"); err != nil {
			return err
		}
		go func() { ended <- pulse.End("call", 60) }()
		tronco.Eventually("the ending to wait", func() bool { return tronco.SQL("%s", waitingFor("billing.credit_ledger")) != "0" })
		dbtest.Must(t, cmd.Process.Signal(syscall.SIGTERM))
		tronco.Eventually("the listener to close", func() bool { return server.Do("GET //healthz", "").Status == 0 })
		return nil
	}))
	(<-ended).Is(200)
	dbtest.Must(t, cmd.Wait())
	tronco.Equal(tronco.Balance("a"), 488)
	tronco.Contains(log.String(), `"request_id":"from-the-proxy","route":"POST /api/v1/calls/end","status":200`, `"actor":"source pulse"`, `"msg":"stopped"`)
	for line := range strings.Lines(log.String()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, token) {
			t.Errorf("the log has %s", line)
		}
	}
}
