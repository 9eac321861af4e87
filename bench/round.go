package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"tronco/internal/platform/cluster"
)

// round runs commands until the first that fails.
type round struct {
	data   string
	server *cluster.Cluster
	// url names another database of the cluster than its own.
	url string
	err error
}

// newRound starts on a new embedded cluster.
func newRound(ctx context.Context, dir string) (r *round, err error) {
	r = &round{data: filepath.Join(dir, "data")}
	if err := os.RemoveAll(r.data); err != nil {
		return nil, err
	}
	r.server, err = cluster.Open(ctx, r.data, os.Getenv("TRONCO_PG_BIN"))
	return r, err
}

func (r *round) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, *program, args...)
	cmd.Env = append(cmd.Environ(), "TRONCO_DATABASE_URL="+r.url, "TRONCO_DATA_DIR="+r.data, "TRONCO_FILES=", "TRONCO_DOMAIN=", "TRONCO_WEBHOOK_NETWORKS=127.0.0.1")
	return cmd
}

func (r *round) tronco(ctx context.Context, s *step) string {
	return r.time(s, r.command(ctx, s.args...))
}

// run is tronco for a command that is not timed.
func (r *round) run(ctx context.Context, args ...string) string {
	return strings.TrimSpace(r.tronco(ctx, &step{args: args}))
}

func (r *round) psql(ctx context.Context, s *step, statements ...string) string {
	args := []string{"-XAtq", "-U", "postgres", "-v", "ON_ERROR_STOP=1"}
	for _, statement := range statements {
		args = append(args, "-c", statement)
	}
	return r.client(ctx, s, "psql", args...)
}

func (r *round) client(ctx context.Context, s *step, program string, args ...string) string {
	cmd, err := r.server.Client(ctx, program, args...)
	r.err = errors.Join(r.err, err)
	return r.time(s, cmd)
}

func (r *round) time(s *step, cmd *exec.Cmd) string {
	if r.err != nil {
		return ""
	}
	start := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.err = fmt.Errorf("%s: %w\n%s", cmd, err, output)
		return ""
	}
	s.times = append(s.times, time.Since(start))
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		s.memoryMB = max(s.memoryMB, usage.Maxrss*1024/1e6)
	}
	return string(output)
}
