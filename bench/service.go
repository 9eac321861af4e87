package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"tronco/internal/connector/cdrfile"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/demo"
)

// service times tronco serve. Its month is the present one, so that authorising has the month's usage to
// count, and the month before is closed, so that there are documents.
type service struct {
	*round
	dir     string
	carrier *demo.Carrier
	month   calendar.Month
	// address and pid are the running server's.
	address string
	pid     int
}

// newService returns an installation that has been billing for so many months, with none of them closed.
func newService(ctx context.Context, dir string, size demo.Size, months calendar.Month) (s *service, err error) {
	s = &service{dir: dir, month: calendar.DayOf(time.Now()).Month()}
	s.carrier = demo.NewCarrier(*seed, size, s.month-months)
	if err := writeMonth(dir, s.carrier, s.month); err != nil {
		return nil, err
	}
	if s.round, err = newRound(ctx, dir); err != nil {
		return nil, err
	}
	s.run(ctx, "migrate")
	s.run(ctx, "apply", filepath.Join(dir, "setup.yaml"))
	return s, nil
}

func timeService(ctx context.Context, dir string, size demo.Size) error {
	s, err := newService(ctx, dir, size, 1)
	if err != nil {
		return err
	}
	s.run(ctx, "cycle", "close", (s.month - 1).String())
	for _, part := range []func(context.Context) error{s.timeImports, s.timeLists, s.timeCalls} {
		if s.err == nil {
			s.err = part(ctx)
		}
	}
	return errors.Join(s.err, s.server.Close())
}

// copyDatabase goes on in a new copy of the database that has the setup and no calls.
func (s *service) copyDatabase(ctx context.Context) {
	s.client(ctx, &step{}, "psql", "-Xq", "-U", "postgres", "-d", "postgres",
		"-c", "DROP DATABASE IF EXISTS copy", "-c", "CREATE DATABASE copy TEMPLATE tronco OWNER tronco", "-c", "CHECKPOINT")
	s.url = s.server.URL("copy")
}

var listening = regexp.MustCompile(`"listening","address":"([^"]+)"`)

// serving runs work while a server does, with its log going to a file.
func (s *service) serving(ctx context.Context, work func() error) (err error) {
	if s.err != nil {
		return s.err
	}
	logPath := filepath.Join(s.dir, "serve.log")
	logFile, err := os.Create(logPath)
	if err != nil {
		return err
	}
	cmd := s.command(ctx, "serve", "--listen", "127.0.0.1:0")
	cmd.Stderr = logFile
	if err := errors.Join(cmd.Start(), logFile.Close()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()) }()
	time.Sleep(3 * time.Second) // for it to start, and to run the jobs that a start has
	logged, err := os.ReadFile(logPath)
	address := listening.FindSubmatch(logged)
	if address == nil {
		return errors.Join(err, fmt.Errorf("the server did not start: %s", logged))
	}
	s.address, s.pid = string(address[1]), cmd.Process.Pid
	return work()
}

// request sends a request that must succeed, gives the reply to read, and returns how long both took. It waits out the rate limit.
func (s *service) request(ctx context.Context, method, path, token, contentType string, body io.Reader, read func(io.Reader) error) (time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+path, body)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", contentType)
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent:
		err := read(response.Body)
		return time.Since(start), err
	case http.StatusTooManyRequests:
		time.Sleep(time.Second)
		return s.request(ctx, method, path, token, contentType, body, read)
	case http.StatusForbidden:
		return 0, errForbidden
	}
	problem, err := io.ReadAll(response.Body)
	return 0, errors.Join(err, fmt.Errorf("%s %s: %s", method, path, problem))
}

var errForbidden = errors.New("forbidden")

func discard(reply io.Reader) error {
	_, err := io.Copy(io.Discard, reply)
	return err
}

// timeImports sends the month in each way, each time into a database that has none of it.
func (s *service) timeImports(ctx context.Context) error {
	file, err := os.ReadFile(filepath.Join(s.dir, "calls.csv"))
	if err != nil {
		return err
	}
	records, err := s.records()
	if err != nil {
		return err
	}
	inBatches := func(size int) (bodies [][]byte) {
		for batch := range slices.Chunk(records, size) {
			bodies = append(bodies, slices.Concat([]byte("["), bytes.Join(batch, []byte(",")), []byte("]")))
		}
		return bodies
	}
	ways := []struct {
		step
		contentType string
		bodies      [][]byte
	}{
		{step{name: "POST /cdrs, the file"}, "text/csv", [][]byte{file}},
		{step{name: "POST /cdrs, JSON of 100,000 a request"}, "application/json", inBatches(100_000)},
		{step{name: "POST /cdrs, JSON of 10,000 a request"}, "application/json", inBatches(10_000)},
	}
	yardstick := &step{name: "cdr import", args: []string{"cdr", "import", "--source", "pulse", filepath.Join(s.dir, "calls.csv")}}
	for round := range *rounds {
		log.Printf("sending calls, round %d of %d", round+1, *rounds)
		for i := range ways {
			s.copyDatabase(ctx)
			token := s.run(ctx, "token", "create", "--source", "pulse")
			if err := s.serving(ctx, func() error {
				start := time.Now()
				for _, body := range ways[i].bodies {
					if _, err := s.request(ctx, http.MethodPost, "/api/v1/cdrs", token, ways[i].contentType, bytes.NewReader(body), discard); err != nil {
						return err
					}
				}
				ways[i].times = append(ways[i].times, time.Since(start))
				return nil
			}); err != nil {
				return err
			}
		}
		s.copyDatabase(ctx)
		s.tronco(ctx, yardstick)
	}
	if s.err != nil {
		return s.err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\nThe month sent as\tSeconds\tOf the file's rate\tAt least\t\n%s\t%.2f\t1\t\t\n", yardstick.name, yardstick.median().Seconds())
	for _, way := range ways {
		ratio := yardstick.median().Seconds() / way.median().Seconds()
		fmt.Fprintf(&text, "%s\t%.2f\t%.2f\t0.5\t%s\n", way.name, way.median().Seconds(), ratio, verdict(ratio >= 0.5))
	}
	return printTable(text.String())
}

// records returns the month as JSON. A record has no way to say that it is inbound, so those have no talk time.
func (s *service) records() (records [][]byte, err error) {
	for day := s.month.First(); day < s.month.Period().Until; day++ {
		for _, call := range s.carrier.Calls(day) {
			if !call.Outbound {
				call.Seconds = 0
			}
			record, err := json.Marshal(cdrfile.Record{
				ID: cdrfile.Text(call.ID.String()), Account: cdrfile.Text(call.Account), StartedAt: call.StartedAt.Format(time.RFC3339),
				Seconds: &call.Seconds, Number: cdrfile.Text(call.Number), ServiceType: call.ServiceType,
			})
			if err != nil {
				return nil, err
			}
			records = append(records, record)
		}
	}
	return records, nil
}
