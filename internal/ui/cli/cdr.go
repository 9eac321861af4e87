package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tronco/internal/connector/cdrfile"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/table"
	"tronco/internal/value/fault"
)

func (s *session) cdrCommand() *cobra.Command {
	return group("cdr", "Import, pull and reconcile call records, and deal with those that are held", s.importCommand(), s.pullCommand(), s.reconcileCommand(), s.heldCommand(), s.resolveCommand())
}

// rejection is a row that could not be read.
type rejection struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Cause string `json:"cause"`
}

// Standard error gets every rejected row. The JSON has this many.
const maxRejectionsInJSON = 1000

func (s *session) reject(list []rejection, file string, f fault.Fault) []rejection {
	s.listFaults(file, "", fault.List{f})
	if len(list) == maxRejectionsInJSON {
		return list
	}
	return append(list, rejection{file, f.Line, fault.Fault{Field: f.Field, Message: f.Message}.String()})
}

type importResult struct {
	rating.Counts
	Rejections []rejection `json:"rejections,omitzero"`
}

func (s *session) importCommand() *cobra.Command {
	var sourceName string
	cmd := command("import --source NAME [FILE...]", "Rate and store the calls of a switch's files", 0, -1,
		s.migrated(func(ctx context.Context, paths []string) error {
			source, err := rating.FindSource(ctx, s.DB, s.actor, sourceName)
			if err != nil {
				return err
			}
			return s.withFiles(paths, func(files []*table.File) error { return s.importFiles(ctx, source, files) })
		}))
	cmd.Long = `Rate and store the calls of a switch's files: CSV, gzipped or not, or xlsx. With no file, or -, it reads
standard input. Importing a file again changes nothing, so an import that was cut short is simply run again.
Rows that cannot be read are listed, the others go on, and the exit status is then 1.`
	cmd.Flags().StringVar(&sourceName, "source", "", "the source that wrote the files, as named in the setup")
	return required(cmd, "source")
}

// withFiles opens the tables at paths, or standard input if there are none, for as long as use runs.
func (s *session) withFiles(paths []string, use func([]*table.File) error) (err error) {
	if len(paths) == 0 {
		if isTerminal(s.Stdin) {
			return errors.New("name a file, or pipe one in")
		}
		paths = []string{"-"}
	}
	var files []*table.File
	defer func() {
		for _, file := range files {
			err = errors.Join(err, file.Close())
		}
	}()
	for _, path := range paths {
		file, err := table.Open(path, s.Stdin)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	return use(files)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Most of an import's heap is batches that are reused, so it need not be allowed to double.
const importGCPercent = 70

func (s *session) importFiles(ctx context.Context, source rating.Source, files []*table.File) error {
	defer debug.SetGCPercent(debug.SetGCPercent(importGCPercent))
	// The first file is checked as it is opened. A wrong one among the others must stop it too.
	for _, file := range files[1:] {
		reader, err := cdrfile.Open(file, source)
		if err != nil {
			return fmt.Errorf("%s: %w; nothing was stored", file.Name, err)
		}
		if err := reader.Close(); err != nil {
			return err
		}
	}
	var result importResult
	for _, file := range files {
		switch err := s.importFile(ctx, source, file, &result); {
		case err != nil && result.Read == 0:
			return fmt.Errorf("%s: %w; nothing was stored", file.Name, err)
		case err != nil:
			return fmt.Errorf("%s: %w; the %s before that were stored, and importing them again does no harm", file.Name, err, plural(result.Read, "row"))
		}
	}
	return s.showImport(result)
}

func (s *session) showImport(result importResult) error {
	if err := s.show(result, func() { s.showCounts(result.Counts) }); err != nil || result.Rejected == 0 {
		return err
	}
	return fmt.Errorf("%s could not be read; the others were imported", plural(result.Rejected, "row"))
}

func (s *session) importFile(ctx context.Context, source rating.Source, file *table.File, result *importResult) error {
	reader, err := cdrfile.Open(file, source)
	if err != nil {
		return err
	}
	bar := progressbar.NewOptions64(file.Size,
		progressbar.OptionSetVisibility(isTerminal(s.Stderr)), progressbar.OptionSetWriter(s.Stderr),
		progressbar.OptionSetDescription(filepath.Base(file.Name)), progressbar.OptionShowBytes(true), progressbar.OptionSetWidth(24),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	counts, err := rating.Import(ctx, s.DB, s.actor, rating.Input{
		Source: source, FileName: file.Name, Calls: reader, Now: s.Now(),
		// The bar is only a courtesy, so failing to draw it fails nothing.
		Stored: func(rejected []rating.Rejection) {
			_ = bar.Clear()
			for _, row := range rejected {
				result.Rejections = s.reject(result.Rejections, file.Name, fault.Fault{Line: int(row.Line), Message: row.Cause})
			}
			_ = bar.Set64(min(reader.Consumed(), file.Size-1))
		},
	})
	_ = bar.Finish()
	result.Counts = result.Plus(counts)
	return errors.Join(err, reader.Close())
}

var exemptions = [...]string{
	rating.NoTalkTime: "with no talk time", rating.NotOutbound: "not outbound",
	rating.Internal: "to internal numbers", rating.BeforeBilling: "from before billing starts",
}

func (s *session) showCounts(counts rating.Counts) {
	g := newGrid(">Read", ">Rated", ">Not billable", ">Duplicate", ">Held", ">Rejected")
	g.row(count(counts.Read), count(counts.Rated), count(counts.NotBillable), count(counts.Duplicate), count(counts.Held), count(counts.Rejected))
	s.print("", g)
	var reasons []string
	for why, reason := range exemptions {
		if counts.Exempt[why] > 0 {
			reasons = append(reasons, count(counts.Exempt[why])+" "+reason)
		}
	}
	if reasons != nil {
		s.say("\nNot billable: %s.", strings.Join(reasons, ", "))
	}
	if counts.Held > 0 {
		s.say("To see why calls are held: tronco cdr held")
	}
}
