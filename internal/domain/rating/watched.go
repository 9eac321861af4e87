package rating

import (
	"context"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
)

// WatchedFile is how far a file of a source's folder has been read, and how the file was then.
type WatchedFile struct {
	Name       string
	Size       int64
	ModifiedAt time.Time
	ReadBytes  int64
	ReadLines  int32
	// Fingerprint is a hash of what comes before ReadBytes.
	Fingerprint []byte
	// Failure is why the file could not be read. It is tried again once it changes.
	Failure string
}

// WatchedFiles returns what is known of a source's files, by name.
func WatchedFiles(ctx context.Context, db *database.DB, actor identity.Actor, sourceID int32) (map[string]WatchedFile, error) {
	return identity.Read(ctx, db, actor, identity.SendCalls, func(ctx context.Context, tx *database.DB) (map[string]WatchedFile, error) {
		rows, err := store.New(tx).WatchedFiles(ctx, sourceID)
		files := make(map[string]WatchedFile, len(rows))
		for _, row := range rows {
			files[row.Name] = WatchedFile(row)
		}
		return files, err
	})
}

// NoteWatchedFile records how far a file has been read.
func NoteWatchedFile(ctx context.Context, db *database.DB, actor identity.Actor, sourceID int32, f WatchedFile) error {
	return actor.Do(ctx, db, identity.SendCalls, nil, func(tx *database.DB) error {
		return store.New(tx).SaveWatchedFile(ctx, store.SaveWatchedFileParams{
			SourceID: sourceID, Name: f.Name, Size: f.Size, ModifiedAt: f.ModifiedAt,
			ReadBytes: f.ReadBytes, ReadLines: f.ReadLines, Fingerprint: append([]byte{}, f.Fingerprint...), Failure: f.Failure,
		})
	})
}

// ForgetWatchedFiles drops what is known of files that are gone.
func ForgetWatchedFiles(ctx context.Context, db *database.DB, actor identity.Actor, sourceID int32, names []string) error {
	return actor.Do(ctx, db, identity.SendCalls, nil, func(tx *database.DB) error { return store.New(tx).ForgetWatchedFiles(ctx, sourceID, names) })
}
