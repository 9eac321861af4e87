package numbers

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/numbers/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// RetentionMonths is how long attachments outlive the end of their request.
const RetentionMonths = 24

const maxAttachments = 20

// Attach stores a private file with a request, and returns its id.
func Attach(ctx context.Context, db *database.DB, bytes files.Store, actor identity.Actor, now time.Time, portID string, upload files.Upload) (id string, err error) {
	upload.Name = cmp.Or(upload.Name, "anexo")
	err = onPort(ctx, db, actor, identity.RequestPorts, nil, portID, func(tx *database.DB, port store.NumbersPort) error {
		switch count, err := store.New(tx).CountFiles(ctx, port.ResellerID, port.SubscriptionID, port.ID); {
		case err != nil:
			return err
		case Step(port.State).IsFinal():
			return fault.Conflict.New("the request is not at that step")
		case count >= maxAttachments:
			return fault.New("file", "a request takes at most %d attachments", maxAttachments)
		}
		if id, err = files.Add(ctx, tx, bytes, port.ResellerID, files.Portability, upload); err != nil {
			return err
		}
		if err := store.New(tx).AddFile(ctx, store.AddFileParams{
			ResellerID: port.ResellerID, SubscriptionID: port.SubscriptionID, PortID: port.ID,
			FileID: id, Name: upload.Name, Size: upload.Content.Size(), AddedOn: calendar.DayOf(now),
		}); err != nil {
			return err
		}
		return store.New(tx).AddEvent(ctx, string(attached), 0, "", portID)
	})
	return id, err
}

// find is List.One for a caller who named the record by ids.
func find[T any](ctx context.Context, db *database.DB, actor identity.Actor, list identity.List[T], need identity.Permission, what string, ids map[string]string) (T, error) {
	list.Need = need
	row, err := list.One(ctx, db, actor, what, ids)
	if _, malformed := errors.AsType[fault.List](err); malformed {
		err = fault.NotFound.New("there is no such %s", what)
	}
	return row, err
}

func findAttachment(ctx context.Context, db *database.DB, actor identity.Actor, portID, id string) error {
	_, err := find(ctx, db, actor, Attachments, identity.RequestPorts, "attachment", map[string]string{"port": portID, "id": id})
	return err
}

// Open returns an attachment. Another tenant's is as missing as one that never was.
func Open(ctx context.Context, db *database.DB, bytes files.Store, actor identity.Actor, portID, id string) (files.File, io.ReadCloser, error) {
	if err := findAttachment(ctx, db, actor, portID, id); err != nil {
		return files.File{}, nil, err
	}
	return files.OpenFound(ctx, db, bytes, id)
}

// MayDetach reports whether the actor can delete an attachment of a request at this step. Once it is submitted, they are the carrier's evidence.
func (s Step) MayDetach(actor identity.Actor) bool {
	return s == Requested || s == Rejected || s == Cancelled || actor.Can(identity.ManageNumbers)
}

// Detach deletes an attachment.
func Detach(ctx context.Context, db *database.DB, actor identity.Actor, portID, id string) error {
	return onPort(ctx, db, actor, identity.RequestPorts, nil, portID, func(tx *database.DB, port store.NumbersPort) error {
		if err := findAttachment(ctx, tx, actor, portID, id); err != nil || !Step(port.State).MayDetach(actor) {
			return cmp.Or(err, fault.Forbidden.New("only the carrier's operations team can do this to the request now"))
		}
		return discard(ctx, tx, portID, id, detached)
	})
}

func discard(ctx context.Context, tx *database.DB, portID, id string, why Step) error {
	if err := store.New(tx).RemoveFile(ctx, id); err != nil {
		return err
	}
	if err := files.Discard(ctx, tx, id); err != nil {
		return err
	}
	return store.New(tx).AddEvent(ctx, string(why), 0, "", portID)
}

// Purge deletes the attachments of requests that ended 24 months ago. files.Sweep then deletes their bytes.
func Purge(ctx context.Context, tx *database.DB, now time.Time) error {
	expired, err := store.New(tx).ExpiredFiles(ctx, RetentionMonths, calendar.DayOf(now))
	for _, file := range expired {
		if err := discard(ctx, tx, file.Port, file.FileID, purged); err != nil {
			return err
		}
	}
	return err
}
