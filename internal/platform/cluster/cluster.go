// Package cluster runs a private PostgreSQL in a folder. Processes share it, and the last one out stops it.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Owner is the name of the cluster's database and of the role that owns it.
const Owner = "tronco"

// Cluster is one process's hold on a running server.
type Cluster struct {
	server server
	// door is held by one process at a time, while it comes or goes. users is shared by all who are inside.
	door, users *flock.Flock
	socketDir   string
}

// Open starts the cluster under dataDir, creating it if need be, or joins it if it is running.
// binDir names PostgreSQL's programs; if it is empty they are looked for.
func Open(ctx context.Context, dataDir, binDir string) (_ *Cluster, err error) {
	dataDir, err = filepath.Abs(dataDir)
	if err != nil {
		return nil, err
	}
	if err := makeFolder(dataDir); err != nil {
		return nil, fmt.Errorf("making the data folder: %w", err)
	}
	c := &Cluster{
		server: server{dir: filepath.Join(dataDir, "postgres"), binDir: binDir},
		door:   flock.New(filepath.Join(dataDir, "postgres-door.lock")),
		users:  flock.New(filepath.Join(dataDir, "postgres-users.lock")),
	}
	if err := c.door.Lock(); err != nil {
		return nil, fmt.Errorf("locking the data folder: %w", err)
	}
	defer func() { err = errors.Join(err, c.door.Unlock()) }()
	if c.socketDir, err = c.server.join(ctx); err == nil && c.socketDir == "" {
		c.socketDir, err = c.launch(ctx)
	}
	if err != nil {
		return nil, err
	}
	return c, c.users.RLock()
}

// launch refuses a folder that has users, whose server may be out of sight in another container. A second one would ruin the data.
func (c *Cluster) launch(ctx context.Context) (socketDir string, err error) {
	alone, err := c.users.TryLock()
	if err != nil {
		return "", err
	}
	if !alone {
		return "", fmt.Errorf("another tronco is using %s, but its PostgreSQL cannot be reached from here", c.server.dir)
	}
	if err := c.users.Unlock(); err != nil {
		return "", err
	}
	return c.server.launch(ctx)
}

// makeFolder lets root's unprivileged server pass through the folder, though not list it.
func makeFolder(dir string) error {
	if os.Geteuid() != 0 {
		return os.MkdirAll(dir, 0o700)
	}
	if err := os.MkdirAll(dir, 0o711); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	return os.Chmod(dir, info.Mode()|0o001)
}

// URL returns the address of a database of the cluster, as its owner.
func (c *Cluster) URL(database string) string {
	return fmt.Sprintf("postgres://%s@/%s?host=%s&port=%s&sslmode=disable", Owner, database, url.QueryEscape(c.socketDir), port)
}

// Client returns a command that runs one of PostgreSQL's programs, such as psql, on the cluster's database.
// It is not bound to ctx, since Ctrl-C means something else to psql.
func (c *Cluster) Client(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	programs, err := findPrograms(ctx, c.server.binDir, "")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), filepath.Join(programs, program), args...)
	cmd.Env = append(cmd.Environ(), "PGHOST="+c.socketDir, "PGPORT="+port, "PGUSER="+Owner, "PGDATABASE="+Owner)
	return cmd, nil
}

// Close lets go of the cluster, and stops it if no other process is using it.
func (c *Cluster) Close() (err error) {
	if err := c.door.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.users.Unlock(), c.door.Unlock()) }()
	if err := c.users.Unlock(); err != nil {
		return err
	}
	if last, err := c.users.TryLock(); !last {
		return err
	}
	return c.server.stop()
}
