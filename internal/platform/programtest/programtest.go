// Package programtest finds the outside programs that tests run.
package programtest

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the first of these programs that is installed. With none the test skips or, in CI, fails.
func Program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		tb.Fatalf("%s is not installed", names[0])
	}
	tb.Skipf("%s is not installed; the README says how to get it", names[0])
	return ""
}
