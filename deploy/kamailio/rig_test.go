//go:build linux

package kamailio_test

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"text/template"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/platform/dbtest"
	"tronco/internal/platform/programtest"
	"tronco/internal/value/money"
)

const (
	proxyIP  = "127.0.0.1"
	customer = "127.0.0.2"
	stranger = "127.0.0.3"
	// A customer whose account tronco does not have.
	former = "127.0.0.4"
)

// rig is tronco and Kamailio, with one prepaid subscription that pays a cent a second to a landline.
type rig struct {
	*Tronco
	server                 *Server
	dir                    string
	proxyPort, gatewayPort string
}

// Each rig has a server, and many more at once would use up the shared PostgreSQL's connections.
var rigs = make(chan struct{}, 3)

func newRig(t *testing.T, cents, channels int, moreConfig ...string) *rig {
	t.Helper()
	t.Parallel()
	kamailio := program(t, "kamailio")
	program(t, "sipp")
	rigs <- struct{}{}
	t.Cleanup(func() { <-rigs })

	// Not t.TempDir, whose path can be too long for a socket.
	dir, err := os.MkdirTemp("", "kamailio") //nolint:usetesting // see above
	dbtest.Must(t, err)
	t.Cleanup(func() { dbtest.Must(t, os.RemoveAll(dir)) })

	r := &rig{Tronco: New(t), dir: dir, proxyPort: freePort(t), gatewayPort: freePort(t)}
	r.Apply("cadences: [{from: 2016-01-01, minimum_seconds: 1, increment_seconds: 1}]" +
		r.Edit(Acme, "landline_cents_per_min: 6,", "landline_cents_per_min: 30,") +
		Subscription("a", "metered", fmt.Sprintf(
			"payment: prepaid, deposits: [{reference: first, amount_cents: %d}], channels: [{from: 2026-09-01, quantity: %d}]", cents, channels)))
	r.server = r.Serve(app.Settings{}, "--listen", proxyIP+":"+freePort(t))
	// tronco extends a call by its own clock, so that has to keep up with Kamailio's.
	go func() {
		for last := time.Now(); t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			passed := time.Since(last)
			r.Wait(passed)
			last = last.Add(passed)
		}
	}()

	r.write("kamailio.cfg", r.read("kamailio.cfg")+strings.Join(moreConfig, "\n"))
	r.write("accounts.list", r.read("accounts.list")+"1 "+customer+" 32 0 a\n1 "+former+" 32 0 no\"body\\\n")
	r.write("settings.cfg", r.Edit(r.read("settings.cfg"), "http://127.0.0.1:8080", r.server.URL, ":5060", ":"+r.proxyPort,
		`"5080"`, `"`+r.gatewayPort+`"`, "/run/kamailio", r.dir, "replace-me", r.SourceToken("pulse")))

	log := &Log{}
	cmd := exec.CommandContext(t.Context(), kamailio, "-f", filepath.Join(r.dir, "kamailio.cfg"), "-DD", "-E", "-Y", r.dir, "-w", r.dir)
	// It looks for settings.cfg in its working folder first.
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.dir, log, log
	// Kamailio forks, so it gets a process group of its own to be stopped by. The signal is for a test binary that dies.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	dbtest.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // it reports the kill
		if t.Failed() {
			t.Logf("Kamailio's log:\n%s", log)
		}
	})
	r.Eventually("Kamailio to start", func() bool {
		if strings.Contains(log.String(), "ERROR") {
			t.Fatal("Kamailio did not start")
		}
		_, err := r.control("core.uptime")
		return err == nil
	})
	return r
}

// program finds a program. Debian keeps Kamailio in a folder that only root's PATH has.
func program(tb testing.TB, name string) string {
	tb.Helper()
	return programtest.Program(tb, name, "/usr/sbin/"+name)
}

var portsTried atomic.Int32

// freePort stays below the ports that the kernel hands out, which another test could be given before this one binds.
func freePort(tb testing.TB) string {
	tb.Helper()
	var config net.ListenConfig
	for range 100 {
		port := strconv.Itoa(10000 + os.Getpid()%100*200 + int(portsTried.Add(1))%2000)
		udp, err := config.ListenPacket(tb.Context(), "udp", proxyIP+":"+port)
		if err != nil {
			continue
		}
		dbtest.Must(tb, udp.Close())
		if tcp, err := config.Listen(tb.Context(), "tcp", proxyIP+":"+port); err == nil {
			dbtest.Must(tb, tcp.Close())
			return port
		}
	}
	tb.Fatal("no free port")
	return ""
}

func (r *rig) read(path string) string {
	content, err := os.ReadFile(path)
	dbtest.Must(r, err)
	return string(content)
}

func (r *rig) write(name, content string) {
	dbtest.Must(r, os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600))
}

func (r *rig) control(args ...string) (string, error) {
	args = append([]string{"-s", "unix:" + filepath.Join(r.dir, "kamailio_ctl")}, args...)
	output, err := exec.CommandContext(r.Context(), program(r, "kamcmd"), args...).CombinedOutput()
	return string(output), err
}

// call is what both ends do and expect. If neither hangs up, each expects a BYE from Kamailio.
type call struct {
	From, Number, ID string
	// Fails is the status and reason that the caller must get. Kamailio gives it, unless the call rings first.
	Fails                                     string
	Rings, AckAfter, CallerTalks, CalleeTalks time.Duration
	// The caller cancels once it rings, or gives up before that.
	Cancels, GivesUp bool
	NeverAcks        bool
	// Pracks acknowledges the ringing, which is a request in a call not yet answered.
	Pracks bool
	// ToTag makes the INVITE claim to be part of a call.
	ToTag string
	// BehindNAT is a port for the caller's Contact, on which it does not listen.
	BehindNAT string
	// Refused are sent once the call is answered, and must not reach the gateway.
	Refused []request
	// Copies is how many such calls are placed at once.
	Copies int
}

type request struct {
	Method       string
	CSeq, Status int
}

// sipp starts one end of a call. It returns the file of its messages, and a function that waits for it to succeed.
func (r *rig) sipp(scenario string, c call, ip, port string, args ...string) (messages string, wait func()) {
	r.Helper()
	dir := r.TempDir()
	var text strings.Builder
	dbtest.Must(r, template.Must(template.ParseFiles("testdata/"+scenario)).Execute(&text, c))
	dbtest.Must(r, os.WriteFile(filepath.Join(dir, scenario), []byte(text.String()), 0o600))
	messages = filepath.Join(dir, "messages")
	dbtest.Must(r, os.WriteFile(messages, nil, 0o600))

	ctx, cancel := context.WithTimeout(r.Context(), 40*time.Second)
	cmd := exec.CommandContext(ctx, program(r, "sipp"), append(args, "-sf", scenario, "-i", ip, "-p", port, "-ci", ip, "-mi", ip,
		"-m", strconv.Itoa(max(1, c.Copies)), "-r", "1000", "-nostdin", "-trace_msg", "-message_file", messages)...)
	log := &Log{}
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = dir, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	r.Cleanup(func() {
		cancel()
		_ = cmd.Wait() // only for a test that failed before it waited
	})
	dbtest.Must(r, cmd.Start())
	return messages, func() {
		r.Helper()
		if err := cmd.Wait(); err != nil {
			r.Fatalf("%s of %+v: %v\n%s\n%s", scenario, c, err, log, r.read(messages))
		}
	}
}

// placed is a call in progress.
type placed struct {
	// answered waits until the caller has the answer, and returns its To tag.
	answered func() string
	// ended waits until both ends have done their parts, and returns the gateway's messages.
	ended func() string
}

func (r *rig) start(c call) placed {
	r.Helper()
	gateway, waitForGateway := os.DevNull, func() {}
	if c.Fails == "" || c.Rings > 0 || c.Cancels {
		// Kamailio repeats the INVITE until this is listening.
		gateway, waitForGateway = r.sipp("gateway.xml", c, proxyIP, r.gatewayPort)
	}
	caller, waitForCaller := r.sipp("caller.xml", c, cmp.Or(c.From, customer), freePort(r),
		proxyIP+":"+r.proxyPort, "-s", cmp.Or(c.Number, Landline), "-cid_str", cmp.Or(c.ID, "%u-%p"))
	return placed{
		answered: func() string {
			final := regexp.MustCompile(`SIP/2.0 [2-6]\d\d`)
			r.Eventually("the answer", func() bool { return final.MatchString(r.read(caller)) })
			r.Contains(r.read(caller), "SIP/2.0 200 OK")
			return regexp.MustCompile(`gateway\d+`).FindString(r.read(caller))
		},
		ended: func() string {
			r.Helper()
			waitForCaller()
			waitForGateway()
			r.Contains(r.read(caller), "SIP/2.0 "+cmp.Or(c.Fails, "200 OK"))
			return r.read(gateway)
		},
	}
}

func (r *rig) place(c call) string {
	r.Helper()
	return r.start(c).ended()
}

// settle waits until tronco has had the end of this many calls, and checks that nothing is left of them on either side.
func (r *rig) settle(calls int) {
	r.Helper()
	r.Eventually("the calls to be ended", func() bool {
		ended, _ := strconv.Atoi(r.SQL("SELECT count(*) FROM rating.reservations WHERE state = 'ended'"))
		return ended >= calls
	})
	r.Equal(r.SQL("SELECT count(*) FROM rating.reservations"), calls)
	for _, table := range []string{"call", "due", "live"} {
		left, err := r.control("htable.dump", table)
		dbtest.Must(r, err)
		r.Equal(left, "")
	}
}

// rated returns the seconds and cents of each call to the landline.
func (r *rig) rated() string {
	return r.SQL("SELECT raw_seconds, sell_micros / %d FROM rating.rated_calls WHERE number = '%s' ORDER BY started_at", money.Scale, Landline)
}
