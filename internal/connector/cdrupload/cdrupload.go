// Package cdrupload imports a file of calls that was uploaded, and reports its progress.
package cdrupload

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tronco/internal/connector/cdrfile"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/platform/table"
	"tronco/internal/value/fault"
)

const maxRejections = 100

// Import runs an upload's import, in the name of whoever sent it. A fault of the file ends the upload. After any other error it can be run again.
func Import(ctx context.Context, db *database.DB, bytes files.Store, actor identity.Actor, now time.Time, id int32) error {
	upload, err := rating.Uploads.One(ctx, db, actor, "upload", map[string]string{"id": fmt.Sprint(id)})
	if err != nil || upload.Outcome != nil {
		return err
	}
	actor.Name = upload.By
	content, err := bytes.Open(ctx, upload.File)
	if err != nil {
		return err
	}
	file, err := table.Spool(upload.Name, content)
	if err := errors.Join(err, content.Close()); err != nil {
		return err
	}
	outcome, err := read(ctx, db, actor, now, upload, file)
	if _, unreadable := errors.AsType[fault.List](err); unreadable {
		outcome.Failure, err = err.Error(), nil
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	// Whoever sees that it has ended goes on to pages that must have its calls.
	refreshErr := insight.Refresh(ctx, db, now, 0)
	upload.ReadBytes, upload.Outcome = upload.Size, &outcome
	return errors.Join(refreshErr, rating.NoteUpload(ctx, db, actor, upload))
}

// GiveUp ends an upload whose import keeps failing.
func GiveUp(ctx context.Context, db *database.DB, actor identity.Actor, id int32) error {
	upload, err := rating.Uploads.One(ctx, db, actor, "upload", map[string]string{"id": fmt.Sprint(id)})
	if err != nil || upload.Outcome != nil {
		return err
	}
	upload.Outcome = &rating.Outcome{Failure: errGivenUp.Error()}
	return rating.NoteUpload(ctx, db, actor, upload)
}

var errGivenUp = fault.New("", "the server could not finish this import, and its jobs say why; upload the file again")

func read(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, upload rating.Upload, file *table.File) (outcome rating.Outcome, err error) {
	source, err := rating.FindSource(ctx, db, actor, upload.Source)
	if err != nil {
		return outcome, err
	}
	reader, err := cdrfile.Open(file, source)
	if err != nil {
		return outcome, fault.New("", "%s", err)
	}
	outcome.Counts, err = rating.Import(ctx, db, actor, rating.Input{Source: source, FileName: upload.Name, Calls: reader, Now: now, Stored: func(rejected []rating.Rejection) {
		for _, row := range rejected[:min(len(rejected), maxRejections-len(outcome.Rejections))] {
			outcome.Rejections = append(outcome.Rejections, fault.Fault{Line: int(row.Line), Message: row.Cause})
		}
		upload.ReadBytes = reader.Consumed()
		_ = rating.NoteUpload(ctx, db, actor, upload) // it only moves a bar, and the next batch tries again
	}})
	return outcome, errors.Join(err, reader.Close())
}
