// Package inbox keeps what outside systems send until a job has worked it, and the log of our calls to them.
package inbox

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/inbox/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/platform/remote"
	"tronco/internal/value/fault"
)

// Source is who sends.
type Source string

// The sources.
const (
	Asaas    Source = "asaas"
	FocusNFe Source = "focusnfe"
	DocuSeal Source = "docuseal"
	Signed   Source = "signed"
)

var scope = database.Scope{Role: database.Carrier, Name: "tronco", Via: "inbox"}

// Put stores a message unless its key is known. It reports whether the message is new, or the same as the one stored.
func Put(ctx context.Context, db *database.DB, source Source, key, subject string, body []byte) (agrees bool, err error) {
	var faults fault.List
	faults.RequireText("id", key)
	if faults.Text("subject", subject); faults != nil {
		return false, faults
	}
	err = db.Transact(ctx, scope, func(tx *database.DB) error {
		agrees, err = store.New(tx).Put(ctx, string(source), key, subject, body)
		return err
	})
	return agrees, err
}

// Work gives a source's waiting messages to a function, which must be harmless to repeat. One that it refuses waits for a person.
// After any other error the message is tried again later, and the rest are left for the next turn.
func Work(ctx context.Context, db *database.DB, now time.Time, source Source, work func(subject string, body []byte) error) error {
	var due []store.DueRow
	if err := db.Snapshot(ctx, scope, func(tx *database.DB) (err error) {
		due, err = store.New(tx).Due(ctx, string(source), now)
		return err
	}); err != nil {
		return err
	}
	for _, message := range due {
		status, problem, failure := "done", "", work(message.Subject, message.Body)
		next := now.Add(remote.Pause(failure, time.Minute, time.Hour))
		if database.IsRefusal(failure) {
			status, problem, failure = "refused", failure.Error(), nil
		} else if failure != nil {
			status, problem = "pending", failure.Error()
		}
		if err := db.Transact(ctx, scope, func(tx *database.DB) error { return store.New(tx).Finish(ctx, message.ID, status, problem, next) }); err != nil || failure != nil {
			return errors.Join(failure, err)
		}
	}
	return nil
}

// Retry has a message that was refused worked again.
func Retry(ctx context.Context, db *database.DB, actor identity.Actor, id int64) error {
	return actor.Do(ctx, db, identity.CloseMonths, nil, func(tx *database.DB) error {
		if found, err := store.New(tx).Retry(ctx, id); found == 0 {
			return cmp.Or(err, fault.NotFound.New("there is no such message that is not done"))
		}
		return nil
	})
}

// Message is a message as lists show it.
type Message struct {
	ID         int64     `json:"id" sql:"t.id"`
	Source     Source    `json:"source" sql:"t.source" enum:"asaas,focusnfe,docuseal,signed"`
	Key        string    `json:"key" sql:"t.key"`
	Subject    string    `json:"subject" sql:"t.subject"`
	Status     string    `json:"status" sql:"t.status" enum:"pending,done,refused"`
	Problem    string    `json:"problem,omitzero" sql:"t.problem"`
	ReceivedAt time.Time `json:"received_at" sql:"t.created_at"`
}

// Messages lists the inbox.
var Messages = identity.List[Message]{Need: identity.ReadCarrier, List: listing.List[Message]{
	From: "integration.inbox t", Key: []string{"t.id"}, NewestFirst: true,
	Filters: []listing.Filter{
		listing.OneOf("status", "t.status", "pending", "done", "refused"), listing.Equal("id", "t.id", "", listing.Number),
		{Name: "key", Doc: "The id of a signed message.", Where: "t.source = 'signed' AND t.key = ?"},
	},
}}
