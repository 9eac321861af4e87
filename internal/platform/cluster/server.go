package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	port = "5432" // only names the socket file
	poll = 2 * time.Millisecond
	// Recovery after a crash, and the last checkpoint, take as long as the disk needs.
	patience = 10 * time.Minute
	// Each start and stop adds a few lines to the log.
	maxLogBytes = 10 << 20
)

// The settings are written once, so an operator can change them. Durability stays at PostgreSQL's defaults.
var settings = []string{
	"listen_addresses = ''", "max_connections = 200", "shared_buffers = '256MB'", "wal_buffers = '32MB'", "max_wal_size = '4GB'",
	"random_page_cost = 1.1", "timezone = 'UTC'", "log_timezone = 'UTC'", "log_checkpoints = off",
	"log_min_messages = log", "log_min_error_statement = panic",
}

type server struct {
	dir    string
	binDir string
}

// pidFile is what PostgreSQL writes about itself while it runs.
type pidFile struct {
	pid       int
	socketDir string
	status    string
}

func (s *server) readPIDFile() pidFile {
	content, _ := os.ReadFile(filepath.Join(s.dir, "postmaster.pid")) // no file, no server
	lines := strings.Split(string(content), "\n")
	if len(lines) < 8 {
		return pidFile{}
	}
	pid, _ := strconv.Atoi(lines[0])
	return pidFile{pid: pid, socketDir: lines[4], status: strings.TrimSpace(lines[7])}
}

// listening tells a live server from a file left by a crash, whose process id may be another program's by now.
func (p pidFile) listening() bool {
	if p.pid == 0 {
		return false
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: filepath.Join(p.socketDir, ".s.PGSQL."+port)})
	return err == nil && conn.Close() == nil
}

// join returns the socket folder of the running server, or nothing if there is none.
func (s *server) join(ctx context.Context) (socketDir string, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// A command that was killed may have left the server starting or stopping.
	for state := s.readPIDFile(); state.listening(); state = s.readPIDFile() {
		if state.status == "ready" {
			return state.socketDir, nil
		}
		if ctx.Err() != nil {
			return "", fmt.Errorf("waiting for PostgreSQL in %s: %w", s.dir, ctx.Err())
		}
		time.Sleep(poll)
	}
	return "", nil
}

// launch starts the server, creating its cluster first if there is none.
func (s *server) launch(ctx context.Context) (socketDir string, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := s.removeStalePIDFile(); err != nil {
		return "", err
	}
	version, err := os.ReadFile(filepath.Join(s.dir, "PG_VERSION"))
	fresh := errors.Is(err, fs.ErrNotExist)
	if err != nil && !fresh {
		return "", err
	}
	if s.binDir, err = findPrograms(ctx, s.binDir, strings.TrimSpace(string(version))); err != nil {
		return "", err
	}
	as, err := s.account(ctx)
	if err != nil {
		return "", err
	}
	if fresh {
		if err := s.create(ctx, as); err != nil {
			return "", err
		}
	}
	return s.start(ctx, as)
}

// After a reboot the id in the file may be another program's, and PostgreSQL would take that for itself.
// Where there is no /proc to tell, the file is left to PostgreSQL.
func (s *server) removeStalePIDFile() error {
	folder, folderErr := os.Stat(s.dir)
	workingDir, err := os.Stat(fmt.Sprintf("/proc/%d/cwd", s.readPIDFile().pid))
	if err == nil && folderErr == nil && !os.SameFile(folder, workingDir) {
		return os.Remove(filepath.Join(s.dir, "postmaster.pid"))
	}
	return nil
}

func (s *server) command(ctx context.Context, as *syscall.Credential, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.binDir, program), args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	// In a session of its own, the server outlives a Ctrl-C meant for one of its users.
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: as, Setsid: true}
	return cmd
}

func privateFolder(parent, pattern string, as *syscall.Credential) (string, error) {
	dir, err := os.MkdirTemp(parent, pattern)
	if err != nil || as == nil {
		return dir, err
	}
	return dir, os.Chown(dir, int(as.Uid), int(as.Gid))
}

// create builds the cluster beside its place and then moves it in, so that a crash leaves no half-made one.
func (s *server) create(ctx context.Context, as *syscall.Credential) (err error) {
	building, err := privateFolder(filepath.Dir(s.dir), "postgres-new-", as)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(building)) }()

	initdb := s.command(ctx, as, "initdb", "-D", building, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale")
	if output, err := initdb.CombinedOutput(); err != nil {
		if as != nil && (errors.Is(err, fs.ErrPermission) || strings.Contains(string(output), "Permission denied")) {
			return fmt.Errorf("PostgreSQL does not run as root, and its user cannot reach %s or %s; "+
				"choose a TRONCO_DATA_DIR outside private folders, such as /var/lib/tronco", filepath.Dir(s.dir), s.binDir)
		}
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	single := s.command(ctx, as, "postgres", "--single", "-D", building, "-c", "exit_on_error=on", "postgres")
	single.Stdin = strings.NewReader(fmt.Sprintf(
		"CREATE ROLE %[1]s LOGIN CREATEROLE CREATEDB\nCREATE DATABASE %[1]s OWNER %[1]s\nALTER SYSTEM SET %s\n",
		Owner, strings.Join(settings, "\nALTER SYSTEM SET ")))
	if output, err := single.CombinedOutput(); err != nil {
		return fmt.Errorf("creating the database: %w\n%s", err, output)
	}
	return os.Rename(building, s.dir)
}

func (s *server) start(ctx context.Context, as *syscall.Credential) (socketDir string, err error) {
	// A socket's path is limited to about 100 bytes, which the data folder or TMPDIR may exceed.
	if socketDir, err = privateFolder("/tmp", "tronco-", as); err != nil {
		return "", err
	}
	logPath := s.dir + ".log"
	if info, err := os.Stat(logPath); err == nil && info.Size() > maxLogBytes {
		if err := os.Rename(logPath, logPath+".old"); err != nil {
			return "", err
		}
	}
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	cmd := s.command(context.WithoutCancel(ctx), as, "postgres", "-D", s.dir, "-k", socketDir, "-p", port)
	cmd.Stdout, cmd.Stderr = log, log
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return "", fmt.Errorf("starting PostgreSQL: %w", err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case err := <-exited:
			return "", errors.Join(fmt.Errorf("PostgreSQL did not start (%w); see %s", err, logPath), os.RemoveAll(socketDir))
		case <-ctx.Done():
			return "", fmt.Errorf("waiting for PostgreSQL to start (see %s): %w", logPath, ctx.Err())
		case <-time.After(poll):
			if state := s.readPIDFile(); state.pid == cmd.Process.Pid && state.status == "ready" {
				return socketDir, nil
			}
		}
	}
}

func (s *server) stop() error {
	state := s.readPIDFile()
	if !state.listening() {
		return nil
	}
	if err := syscall.Kill(state.pid, syscall.SIGINT); err != nil {
		return fmt.Errorf("stopping PostgreSQL: %w", err)
	}
	for deadline := time.Now().Add(patience); s.readPIDFile().pid == state.pid; time.Sleep(poll) {
		if time.Now().After(deadline) {
			return fmt.Errorf("PostgreSQL in %s is still stopping after %s", s.dir, patience)
		}
	}
	return os.RemoveAll(state.socketDir)
}
