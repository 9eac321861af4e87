// Package cdrfolder imports the files that appear in a source's folder, and the lines that are added to them.
// Importing a row again changes nothing, so whenever it is in doubt it reads a file from its start.
package cdrfolder

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"tronco/internal/connector/cdrfile"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/platform/table"
	"tronco/internal/value/fault"
)

// A file that has not changed for this long is taken to be whole.
const quiet = 30 * time.Second

var (
	// Rotation leaves names such as Master.csv.1 and Master.csv-20260930.gz.
	callFile   = regexp.MustCompile(`(?i)^[^.~].*\.(csv|tsv|txt|xlsx|gz)([.-].*)?$`)
	unfinished = regexp.MustCompile(`(?i)\.(tmp|temp|part|partial|filepart|crdownload|swp|lock)$`)
)

// ImportAll brings in what is new in every watched folder. One that fails does not stop the others.
func ImportAll(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time) error {
	sources, err := rating.AllSources(ctx, db, actor)
	for _, source := range sources {
		if source.Watch != "" {
			if failure := (folder{db, actor, source, now}).importNew(ctx); failure != nil {
				err = errors.Join(err, fmt.Errorf("the folder of source %s: %w", source.Name, failure))
			}
		}
	}
	return err
}

type folder struct {
	db     *database.DB
	actor  identity.Actor
	source rating.Source
	now    time.Time
}

func (f folder) importNew(ctx context.Context) error {
	entries, err := os.ReadDir(f.source.Watch)
	if err != nil {
		return err
	}
	known, err := rating.WatchedFiles(ctx, f.db, f.actor, f.source.ID)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !callFile.MatchString(entry.Name()) || unfinished.MatchString(entry.Name()) {
			continue
		}
		name := strings.ToValidUTF8(entry.Name(), "?")
		was := known[name]
		delete(known, name)
		was.Name = name
		if err := f.visit(ctx, entry, was); err != nil && !errors.Is(err, fs.ErrNotExist) { // it may have been rotated away just now
			return err
		}
	}
	if len(known) == 0 {
		return nil
	}
	return rating.ForgetWatchedFiles(ctx, f.db, f.actor, f.source.ID, slices.Collect(maps.Keys(known)))
}

func (f folder) visit(ctx context.Context, entry fs.DirEntry, was rating.WatchedFile) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	modifiedAt := info.ModTime().Truncate(time.Microsecond)
	if info.Size() == 0 || info.Size() == was.Size && modifiedAt.Equal(was.ModifiedAt) {
		return nil
	}
	isWhole := f.now.Sub(modifiedAt).Abs() >= quiet
	state, err := f.read(ctx, filepath.Join(f.source.Watch, entry.Name()), was, isWhole)
	state.ModifiedAt = modifiedAt
	_, unreadable := errors.AsType[fault.List](err)
	switch {
	case errors.Is(err, fs.ErrPermission):
		state.Size, state.Failure = -1, err.Error() // mending that does not change the file, so it is tried each time
	case unreadable:
		state.Size, state.Failure = info.Size(), err.Error()
	case err != nil:
		return err
	}
	if state.Failure != "" && state.Failure == was.Failure && (!isWhole || state.Size == was.Size) {
		return nil // it has been reported
	}
	return rating.NoteWatchedFile(ctx, f.db, f.actor, f.source.ID, state)
}

// read imports what it can of a file, and returns how far that went. A fault of the file's own is a fault.List.
func (f folder) read(ctx context.Context, path string, was rating.WatchedFile, isWhole bool) (state rating.WatchedFile, err error) {
	state = rating.WatchedFile{Name: was.Name}
	file, err := table.Open(path, nil)
	if err != nil {
		return state, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var lineEnd int64
	if file.IsPlain() {
		if lineEnd, err = lastLineEnd(file); err != nil {
			return state, err
		}
	}
	if was.ReadBytes > 0 && was.ReadBytes <= lineEnd && bytes.Equal(was.Fingerprint, fingerprint(file, was.ReadBytes)) {
		state.ReadBytes, state.ReadLines, state.Fingerprint = was.ReadBytes, was.ReadLines, was.Fingerprint
	}
	if !isWhole {
		file.Size = lineEnd // the switch may be in the middle of the last line
	}
	if state.Size = file.Size; file.Size == state.ReadBytes {
		return state, nil
	}
	lines, err := f.importFrom(ctx, file, state)
	if err != nil {
		return state, err
	}
	if file.Size > lineEnd {
		lines--
	}
	state.ReadBytes, state.ReadLines, state.Fingerprint = lineEnd, int32(lines), fingerprint(file, lineEnd)
	return state, nil
}

func (f folder) importFrom(ctx context.Context, file *table.File, from rating.WatchedFile) (lines int, err error) {
	reader, err := cdrfile.Open(file, f.source)
	if err != nil {
		return 0, fault.New("", "%s", err)
	}
	if from.ReadBytes > 0 {
		err = reader.Resume(from.ReadBytes, int(from.ReadLines))
	}
	if err == nil {
		_, err = rating.Import(ctx, f.db, f.actor, rating.Input{Source: f.source, FileName: from.Name, Calls: reader, Now: f.now})
	}
	return reader.Lines(), errors.Join(err, reader.Close())
}

// lastLineEnd returns the length of the file's whole lines, or zero if no line ends near its end.
func lastLineEnd(file *table.File) (int64, error) {
	start := max(0, file.Size-table.MaxRowBytes)
	tail, err := io.ReadAll(io.NewSectionReader(file.Bytes(), start, file.Size-start))
	if at := bytes.LastIndexByte(tail, '\n'); at >= 0 {
		return start + int64(at) + 1, err
	}
	return 0, err
}

// fingerprint hashes both ends of a file's first bytes. A file that cannot be read gives one that matches nothing stored.
func fingerprint(file *table.File, length int64) []byte {
	sample, hash := min(length, 4096), sha256.New()
	_, _ = io.Copy(hash, io.MultiReader(io.NewSectionReader(file.Bytes(), 0, sample), io.NewSectionReader(file.Bytes(), length-sample, sample)))
	return hash.Sum(nil)
}
