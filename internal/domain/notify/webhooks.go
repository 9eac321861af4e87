// Package notify tells the outside what has happened. The database writes each event, and this delivers it to webhooks.
package notify

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/http"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/notify/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/sealing"
	"tronco/internal/value/fault"
)

// Sender posts to addresses that tenants choose, and so decides which of them may be reached.
type Sender interface {
	// Check refuses an address that is wrong on its face.
	Check(address string) error
	// Post returns the reply's HTTP status. Its error is safe to show to the webhook's owner.
	Post(ctx context.Context, address string, header http.Header, body []byte) (int, error)
}

const (
	maxWebhooks    = 20
	maxAddressSize = 2000
)

// Target is where a webhook posts, and what.
type Target struct {
	URL    string   `json:"url" sql:"t.url"`
	Events []string `json:"events,omitzero" sql:"t.event_types" maxItems:"100" doc:"The types of event to send. With none, all are."`
}

func (t Target) check(ctx context.Context, tx *database.DB, sender Sender) error {
	types, err := store.New(tx).EventTypes(ctx)
	var faults fault.List
	for _, name := range t.Events {
		fault.OneOf(&faults, "events", name, types...)
	}
	faults.Check(len(t.URL) <= maxAddressSize, "url", "is longer than %d characters", maxAddressSize)
	refusal := sender.Check(t.URL)
	faults.Check(refusal == nil, "url", "%v", refusal)
	return cmp.Or(err, faults.Err())
}

// NewWebhook is a webhook with its secret, which is shown only now.
type NewWebhook struct {
	Webhook
	Secret string `json:"secret" doc:"Verifies the signatures, as Standard Webhooks describes."`
}

// AddWebhook gives the actor's tenant a webhook. The carrier's get every reseller's events.
func AddWebhook(ctx context.Context, db *database.DB, key *sealing.Key, sender Sender, actor identity.Actor, target Target) (added NewWebhook, err error) {
	err = actor.Do(ctx, db, identity.ManageWebhooks, nil, func(tx *database.DB) error {
		if err := target.check(ctx, tx, sender); err != nil {
			return err
		}
		if count, err := store.New(tx).CountWebhooks(ctx, actor.ResellerID); err != nil || count >= maxWebhooks {
			return cmp.Or(err, fault.Conflict.New("a tenant can have at most %d webhooks", maxWebhooks))
		}
		secret := make([]byte, 32)
		_, _ = rand.Read(secret) // it never fails
		id, err := store.New(tx).AddWebhook(ctx, actor.ResellerID, target.URL, append([]string{}, target.Events...), key.Seal(secret))
		if err != nil {
			return err
		}
		added.Secret = "whsec_" + base64.StdEncoding.EncodeToString(secret)
		added.Webhook, err = FindWebhook(ctx, tx, actor, id)
		return err
	})
	return added, err
}

// FindWebhook returns one of the actor's tenant's webhooks.
func FindWebhook(ctx context.Context, db *database.DB, actor identity.Actor, id string) (Webhook, error) {
	return Webhooks.One(ctx, db, actor, "webhook", map[string]string{"id": id})
}

// WebhookChange is what to change in a webhook. What it leaves out stays.
type WebhookChange struct {
	URL     string   `json:"url,omitzero"`
	Events  []string `json:"events,omitzero" maxItems:"100"`
	Enabled *bool    `json:"enabled,omitzero"`
}

// ChangeWebhook changes a webhook.
func ChangeWebhook(ctx context.Context, db *database.DB, sender Sender, actor identity.Actor, id string, change WebhookChange) (hook Webhook, err error) {
	err = actor.Do(ctx, db, identity.ManageWebhooks, nil, func(tx *database.DB) error {
		if hook, err = FindWebhook(ctx, tx, actor, id); err != nil {
			return err
		}
		if hook.URL, hook.Enabled = cmp.Or(change.URL, hook.URL), *cmp.Or(change.Enabled, &hook.Enabled); change.Events != nil {
			hook.Events = change.Events
		}
		if err := hook.check(ctx, tx, sender); err != nil {
			return err
		}
		return store.New(tx).ChangeWebhook(ctx, id, hook.URL, hook.Events, hook.Enabled)
	})
	return hook, err
}

// RemoveWebhook ends a webhook. Its deliveries stay in the log.
func RemoveWebhook(ctx context.Context, db *database.DB, actor identity.Actor, id string) error {
	return actor.Do(ctx, db, identity.ManageWebhooks, nil, func(tx *database.DB) error {
		if _, err := FindWebhook(ctx, tx, actor, id); err != nil {
			return err
		}
		return store.New(tx).RemoveWebhook(ctx, id)
	})
}
