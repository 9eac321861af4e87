package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tronco/internal/value/calendar"
)

const clients = 64

var pgbenchFigures = regexp.MustCompile(`(?s)latency average = ([\d.]+) ms.*tps = ([\d.]+)`)

// figures are those of each round.
type figures struct{ perSecond, millis, allowed []float64 }

// timeCalls loads the server with authorisations, beside pgbench on the same PostgreSQL.
func (s *service) timeCalls(ctx context.Context) error {
	// With the two or three channels that most trunks have, nearly every request would be refused, and write nothing.
	s.sql(ctx, "UPDATE telco.channels SET quantity = 100000")
	s.run(ctx, "cycle", "status")
	accounts := strings.Fields(s.sql(ctx, fmt.Sprintf("SELECT accountcode FROM telco.sip_accounts WHERE daterange(valid_from, valid_until) @> '%s'::date", calendar.DayOf(time.Now()))))
	token := s.run(ctx, "token", "create", "--source", "pulse")
	s.client(ctx, &step{}, "pgbench", "-i", "-q", "-s", strconv.Itoa(clients))
	var yardstick, plain, capped, whole figures
	run := func(l load) error {
		s.sql(ctx, "TRUNCATE rating.reservations")
		s.psql(ctx, &step{}, "CHECKPOINT")
		l.accounts, l.token = accounts, token
		return s.serving(ctx, func() error { return l.run(ctx, s.address) })
	}
	log.Print("authorising")
	for range *rounds {
		if err := cmp.Or(run(load{into: &capped}), run(load{into: &whole, ending: true})); err != nil {
			return err
		}
	}
	// A cap adds up its reseller's calls in progress, and a load that ends none soon has tens of thousands.
	s.sql(ctx, "UPDATE tenancy.resellers SET credit_cap_cents = NULL")
	for range *rounds {
		if err := cmp.Or(s.pgbench(ctx, &yardstick), run(load{into: &plain})); err != nil {
			return err
		}
	}
	tps, mean := median(yardstick.perSecond), median(yardstick.millis)
	var text strings.Builder
	fmt.Fprintf(&text, "\n%d clients\tA second\tSlowest to fastest\tTimes pgbench\tLatency, ms\tTimes its mean\tAllowed\t\n", clients)
	fmt.Fprintf(&text, "pgbench -N -M prepared\t%.0f\t%s\t1\t%.1f (mean)\t1\t\t\n", tps, yardstick.spread(), mean)
	row := func(name string, f figures, note string) {
		fmt.Fprintf(&text, "%s\t%.0f\t%s\t%.2f\t%.1f (p99)\t%.2f\t%.0f%%\t%s\n",
			name, median(f.perSecond), f.spread(), median(f.perSecond)/tps, median(f.millis), median(f.millis)/mean, 100*median(f.allowed), note)
	}
	row("authorise", plain, "1.5 times, with p99 under 3: "+verdict(median(plain.perSecond) >= 1.5*tps && median(plain.millis) < 3*mean))
	row("authorise, a fifth of resellers capped", capped, "")
	row("authorise, end and rate, with the caps", whole, "")
	return printTable(text.String())
}

func (s *service) pgbench(ctx context.Context, into *figures) error {
	s.psql(ctx, &step{}, "CHECKPOINT")
	output := s.client(ctx, &step{}, "pgbench", "-N", "-M", "prepared", "-c", strconv.Itoa(clients), "-T", strconv.Itoa(*seconds))
	var latency, tps float64
	if _, err := fmt.Sscan(pgbenchFigures.ReplaceAllString(pgbenchFigures.FindString(output), "$1 $2"), &latency, &tps); err != nil {
		return cmp.Or(s.err, fmt.Errorf("reading pgbench's figures: %w", err))
	}
	into.perSecond, into.millis = append(into.perSecond, tps), append(into.millis, latency)
	return nil
}

func (f figures) spread() string {
	return fmt.Sprintf("%.0f to %.0f", slices.Min(f.perSecond), slices.Max(f.perSecond))
}

type load struct {
	accounts []string
	token    string
	ending   bool
	into     *figures
}

func (l load) run(ctx context.Context, address string) error {
	var (
		running errgroup.Group
		callers [clients]caller
	)
	start := time.Now()
	for i := range callers {
		running.Go(func() error { return callers[i].call(ctx, address, l, start.Add(time.Duration(*seconds)*time.Second)) })
	}
	if err := running.Wait(); err != nil {
		return err
	}
	took := time.Since(start)
	var (
		latencies []time.Duration
		allowed   int
	)
	for _, c := range callers {
		latencies, allowed = append(latencies, c.latencies...), allowed+c.allowed
	}
	slices.Sort(latencies)
	l.into.perSecond = append(l.into.perSecond, float64(len(latencies))/took.Seconds())
	l.into.millis = append(l.into.millis, milliseconds(latencies[len(latencies)*99/100]))
	l.into.allowed = append(l.into.allowed, float64(allowed)/float64(len(latencies)))
	return nil
}

// caller speaks just enough HTTP/1.1 on one connection. It shares two cores with the
// server, as pgbench does with PostgreSQL, and net/http's client would take a third of them.
type caller struct {
	connection net.Conn
	replies    *bufio.Reader
	token      string
	buffer     []byte
	latencies  []time.Duration
	allowed    int
}

func (c *caller) call(ctx context.Context, address string, l load, until time.Time) (err error) {
	if c.connection, err = new(net.Dialer).DialContext(ctx, "tcp", address); err != nil {
		return err
	}
	defer func() { _ = c.connection.Close() }()
	c.replies, c.token = bufio.NewReader(c.connection), l.token
	for start := time.Now(); start.Before(until); start = time.Now() {
		id, number := fmt.Sprintf("%016x@192.0.2.10", rand.Uint64()), []string{"551130001000", "5511999991000"}[rand.IntN(2)]
		answer, err := c.post("authorize", fmt.Sprintf(`{"call_id":%q,"accountcode":%q,"number":%q}`, id, l.accounts[rand.IntN(len(l.accounts))], number))
		if err == nil && bytes.Contains(answer, []byte(`"allowed":true`)) {
			if c.allowed++; l.ending {
				_, err = c.post("end", fmt.Sprintf(`{"call_id":%q,"seconds":20}`, id))
			}
		}
		if err != nil {
			return err
		}
		c.latencies = append(c.latencies, time.Since(start))
	}
	return nil
}

func (c *caller) post(route, body string) ([]byte, error) {
	c.buffer = fmt.Appendf(c.buffer[:0], "POST /api/v1/calls/%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		route, c.token, len(body), body)
	if _, err := c.connection.Write(c.buffer); err != nil {
		return nil, err
	}
	succeeded, length := false, 0
	for {
		line, err := c.replies.ReadSlice('\n')
		if err != nil {
			return nil, err
		}
		if line = bytes.TrimSpace(line); len(line) == 0 {
			break
		}
		if digits, found := bytes.CutPrefix(line, []byte("Content-Length: ")); found {
			length, _ = strconv.Atoi(string(digits)) // with none, the next status line will be wrong
		}
		succeeded = succeeded || string(line) == "HTTP/1.1 200 OK"
	}
	c.buffer = slices.Grow(c.buffer[:0], length)[:length]
	if _, err := io.ReadFull(c.replies, c.buffer); err != nil || succeeded {
		return c.buffer, err
	}
	return nil, fmt.Errorf("%s: %s", route, c.buffer)
}
