package rating

import (
	"context"
	"encoding/json"
	"time"

	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/fault"
)

// MaxUploadBytes bounds a file of calls that is sent over HTTP.
const MaxUploadBytes = 1 << 30

// Upload is a file of calls that a job imports, so that whoever sent it need not wait.
type Upload struct {
	ID        int32     `json:"id" sql:"t.id"`
	Source    string    `json:"source" sql:"o.name"`
	Name      string    `json:"name" sql:"t.name"`
	File      string    `json:"-" sql:"t.file_id::text"`
	Size      int64     `json:"size" sql:"t.size"`
	ReadBytes int64     `json:"read_bytes" sql:"t.read_bytes"`
	By        string    `json:"uploaded_by" sql:"t.uploaded_by"`
	At        time.Time `json:"uploaded_at" sql:"t.created_at"`
	Outcome   *Outcome  `json:"outcome,omitzero" sql:"t.outcome" doc:"Missing until the import has ended."`
}

// Outcome is how an upload's import ended.
type Outcome struct {
	Counts
	Rejections fault.List `json:"rejections,omitzero" doc:"The first hundred rows that could not be read."`
	Failure    string     `json:"failure,omitzero" doc:"Why the file could not be read to its end."`
}

// Uploads lists uploads, newest first.
var Uploads = identity.List[Upload]{Need: identity.ReadCarrier, List: listing.List[Upload]{
	From: "rating.uploads t LEFT JOIN rating.sources o ON o.id = t.source_id", Key: []string{"t.id"}, NewestFirst: true,
	Filters: []listing.Filter{listing.Equal("id", "t.id::bigint", "", listing.Number), listing.Whether("running", "t.outcome IS NULL", "")},
}}

// UploadJob imports an upload.
type UploadJob struct {
	Upload int32 `json:"upload"`
}

// Kind names the job.
func (UploadJob) Kind() string { return "import_upload" }

// StartUpload stores a file and queues its import. It returns the upload's ID.
func StartUpload(ctx context.Context, db *database.DB, bytes files.Store, actor identity.Actor, sourceName string, file files.Upload) (id int32, err error) {
	err = actor.Do(ctx, db, identity.SendCalls, nil, func(tx *database.DB) error {
		source, err := FindSource(ctx, tx, actor, sourceName)
		if err != nil {
			return err
		}
		fileID, err := files.Add(ctx, tx, bytes, 0, files.Calls, file)
		if err != nil {
			return err
		}
		if id, err = store.New(tx).AddUpload(ctx, source.ID, fileID, file.Name, file.Content.Size()); err != nil {
			return err
		}
		return tx.Enqueue(ctx, UploadJob{id})
	})
	return id, err
}

// NoteUpload records how far an upload has been read. Once it has an outcome, its file is no longer kept.
func NoteUpload(ctx context.Context, db *database.DB, actor identity.Actor, upload Upload) error {
	return actor.Do(ctx, db, identity.SendCalls, nil, func(tx *database.DB) (err error) {
		var outcome []byte
		if upload.Outcome != nil {
			if outcome, err = json.Marshal(upload.Outcome); err != nil {
				return err
			}
			if err := files.Discard(ctx, tx, upload.File); err != nil {
				return err
			}
		}
		return store.New(tx).NoteUpload(ctx, upload.ID, upload.ReadBytes, outcome)
	})
}
