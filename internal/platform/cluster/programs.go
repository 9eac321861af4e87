package cluster

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

// Where packages put PostgreSQL's programs when they are not on PATH.
var usualPlaces = []string{
	"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql@*/bin", "/usr/local/opt/postgresql@*/bin",
}

var (
	supported    = []string{"15", "16", "17", "18"}
	majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
)

// findPrograms returns the folder of PostgreSQL's programs: given, or else the first that fits on PATH or in
// the usual places. They must be of the major version named, or of any supported one if it is empty.
func findPrograms(ctx context.Context, given, major string) (string, error) {
	candidates := []string{given}
	if given == "" {
		candidates = installed()
	}
	for _, dir := range candidates {
		output, _ := exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version").Output() // no output, no fit
		found := majorVersion.FindStringSubmatch(string(output))
		if found != nil && (found[1] == major || major == "" && slices.Contains(supported, found[1])) {
			return filepath.Abs(dir)
		}
	}
	wanted, where := "PostgreSQL 15 to 18", "on this machine"
	if major != "" {
		wanted = "PostgreSQL " + major + ", which made the data folder,"
	}
	if given != "" {
		where = "in " + given
	}
	return "", fmt.Errorf("%s is not %s; install it, set TRONCO_PG_BIN to its programs, or set TRONCO_DATABASE_URL", wanted, where)
}

func installed() []string {
	var dirs []string
	if onPath, err := exec.LookPath("postgres"); err == nil {
		if target, err := filepath.EvalSymlinks(onPath); err == nil {
			dirs = append(dirs, filepath.Dir(target))
		}
	}
	for _, pattern := range usualPlaces {
		matches, _ := filepath.Glob(pattern) // the patterns are well formed
		slices.Reverse(matches)              // newest first
		dirs = append(dirs, matches...)
	}
	return dirs
}
