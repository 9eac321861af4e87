package mysqltest

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	_ "github.com/go-sql-driver/mysql" // the driver
)

// Debian has the server in a folder that is not on an ordinary user's PATH.
var serverNames = []string{"mariadbd", "/usr/sbin/mariadbd"}

// The shell ends the server once its input closes, which it also does if this process is killed.
const supervise = `exec 3<&0; "$@" & server=$!; (read -r _ <&3; kill -9 $server) >/dev/null 2>&1 & wait $server`

// Server is a MariaDB with no network, whose data goes when it stops.
type Server struct {
	dir   string
	input io.Closer
	ended chan struct{}
}

// Start starts a server in a new folder under parent. The options are mariadbd's.
func Start(ctx context.Context, parent string, options ...string) (_ *Server, err error) {
	s := &Server{ended: make(chan struct{})}
	if s.dir, err = os.MkdirTemp(parent, "tronco-mariadb-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Stop())
		}
	}()
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(s.dir, "data"), "--tmpdir=" + s.dir, "--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=0"}
	install := exec.CommandContext(ctx, "mariadb-install-db", slices.Concat(common, []string{"--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve"})...)
	if output, err := install.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("mariadb-install-db: %w\n%s", err, output)
	}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	program, _ := exec.LookPath(serverNames[0])
	var log bytes.Buffer
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "sh", slices.Concat([]string{"-c", supervise, "sh", cmp.Or(program, serverNames[1])},
		common, []string{"--skip-networking", "--socket=" + s.socket(), "--character-set-server=utf8mb4"}, options)...)
	cmd.Stderr = &log
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s.input = input
	go func() {
		_ = cmd.Wait() // it only ever ends badly
		close(s.ended)
	}()
	for s.Exec(ctx, "", "DO 1") != nil {
		select {
		case <-s.ended:
			return nil, fmt.Errorf("MariaDB did not start:\n%s", &log)
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
	return s, nil
}

func (s *Server) socket() string { return filepath.Join(s.dir, "socket") }

// DSN returns the address of a database, for a login written as user or user:password. The user root has no password.
func (s *Server) DSN(login, database string) string {
	return fmt.Sprintf("%s@unix(%s)/%s", login, s.socket(), database)
}

func (s *Server) open(database string) (*sql.DB, error) {
	return sql.Open("mysql", s.DSN("root", database)+"?multiStatements=true&sql_mode=%27%27")
}

// Exec runs statements as root.
func (s *Server) Exec(ctx context.Context, database, statements string) error {
	db, err := s.open(database)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, statements)
	return errors.Join(err, db.Close())
}

// Stop ends the server and removes its folder.
func (s *Server) Stop() error {
	if s.input != nil {
		_ = s.input.Close() // it is closed already if the server has ended
		<-s.ended
	}
	return os.RemoveAll(s.dir)
}
