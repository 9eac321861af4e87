// Package pdftest reads a PDF back with the programs of poppler-utils and zbar-tools.
package pdftest

import (
	"bytes"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tronco/internal/platform/programtest"
)

// Text returns the file's text as it is laid out, with a form feed after each page.
// A no-break space comes back as a plain one.
func Text(tb testing.TB, file []byte) string {
	tb.Helper()
	return poppler(tb, file, "pdftotext", "-layout", "-enc", "UTF-8", "-", "-")
}

// Codes returns what a scanner reads in each QR code and barcode, page by page.
func Codes(tb testing.TB, file []byte) []string {
	tb.Helper()
	zbarimg, dir := programtest.Program(tb, "zbarimg"), tb.TempDir()
	poppler(tb, file, "pdftoppm", "-gray", "-r", "300", "-", filepath.Join(dir, "page"))
	pages, err := filepath.Glob(filepath.Join(dir, "page*"))
	if err != nil {
		tb.Fatal(err)
	}
	out, err := exec.CommandContext(tb.Context(), zbarimg, append([]string{"--quiet", "--raw", "--nodbus"}, pages...)...).Output()
	const aPageHasNoCode = 4
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != aPageHasNoCode) {
		tb.Fatalf("zbarimg: %v", err)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}

// poppler fails on a complaint too, because these programs repair a corrupt file and exit with 0.
func poppler(tb testing.TB, file []byte, program string, args ...string) string {
	tb.Helper()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), programtest.Program(tb, program), args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(file), &complaints
	out, err := cmd.Output()
	if err != nil || strings.Contains(complaints.String(), "Syntax") {
		tb.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	return string(out)
}
