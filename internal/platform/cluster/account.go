package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"syscall"
)

// account returns who runs the server. It is nil, for ourselves, unless we are root, whom PostgreSQL refuses.
func (s *server) account(ctx context.Context) (as *syscall.Credential, err error) {
	if os.Geteuid() != 0 {
		return as, nil
	}
	var existing syscall.Stat_t
	if syscall.Stat(s.dir, &existing) == nil && existing.Uid != 0 {
		return &syscall.Credential{Uid: existing.Uid, Gid: existing.Gid}, nil
	}
	found, err := user.Lookup(Owner)
	if err != nil {
		found, err = user.Lookup("postgres")
	}
	if err != nil {
		// Not nobody: every other program that runs as that user could then read the books.
		if output, err := exec.CommandContext(ctx, "/usr/sbin/useradd", "--system", "--shell", "/usr/sbin/nologin", Owner).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("PostgreSQL does not run as root, and a system user %s could not be added: %w\n%s", Owner, err, output)
		}
		if found, err = user.Lookup(Owner); err != nil {
			return nil, err
		}
	}
	as = &syscall.Credential{}
	_, err = fmt.Sscan(found.Uid+" "+found.Gid, &as.Uid, &as.Gid)
	return as, err
}
