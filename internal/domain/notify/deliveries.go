package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/riverqueue/river"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/notify/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/sealing"
	"tronco/internal/value/fault"
)

// DeliveryQueue is apart from the other jobs, so that slow webhooks hold up none of them.
const DeliveryQueue = "webhooks"

// DeliveryJob is the job that tries a delivery until it succeeds.
type DeliveryJob struct {
	Delivery int64 `json:"delivery"`
}

// Kind names the job.
func (DeliveryJob) Kind() string { return "deliver_webhook" }

// InsertOpts gives it about three days of tries, since the nth retry waits n⁴ seconds.
func (DeliveryJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: DeliveryQueue, MaxAttempts: 17}
}

func enqueue(ctx context.Context, tx *database.DB, deliveries []int64) error {
	jobs := make([]river.JobArgs, len(deliveries))
	for i, id := range deliveries {
		jobs[i] = DeliveryJob{id}
	}
	return tx.Enqueue(ctx, jobs...)
}

const eventsAtATime = 2000

// Publish turns every new event into a delivery for each webhook that wants it.
func Publish(ctx context.Context, db *database.DB, actor identity.Actor) (err error) {
	for more := true; more && err == nil; {
		err = db.Transact(ctx, actor.Scope, func(tx *database.DB) error {
			events, err := store.New(tx).TakeEvents(ctx, eventsAtATime)
			if more = len(events) == eventsAtATime; len(events) == 0 {
				return err
			}
			deliveries, err := store.New(tx).AddDeliveries(ctx, events)
			if err != nil {
				return err
			}
			return enqueue(ctx, tx, deliveries)
		})
	}
	return err
}

// Replay sends a delivery's event to its webhook again, under the same webhook-id.
func Replay(ctx context.Context, db *database.DB, actor identity.Actor, id int64) (again Delivery, err error) {
	err = actor.Do(ctx, db, identity.ManageWebhooks, nil, func(tx *database.DB) error {
		added, err := store.New(tx).Replay(ctx, id, actor.ResellerID)
		if len(added) == 0 {
			return cmp.Or(err, fault.NotFound.New("there is no such delivery"))
		}
		if again, err = Deliveries.One(ctx, tx, actor, "delivery", map[string]string{"id": fmt.Sprint(added[0])}); err != nil {
			return err
		}
		return enqueue(ctx, tx, added)
	})
	return again, err
}

// Attempt is one try of a delivery.
type Attempt struct {
	At     time.Time `json:"at"`
	Status int       `json:"status,omitzero" doc:"The HTTP status of the reply."`
	Error  string    `json:"error,omitzero"`
}

// Deliver tries a delivery once. It returns an error if the delivery is to be tried again.
func Deliver(ctx context.Context, db *database.DB, key *sealing.Key, sender Sender, actor identity.Actor, now time.Time, id int64, lastTry bool) error {
	pending, err := identity.Read(ctx, db, actor, identity.ManageWebhooks, func(ctx context.Context, tx *database.DB) ([]store.PendingDeliveryRow, error) {
		return store.New(tx).PendingDelivery(ctx, id)
	})
	if len(pending) == 0 {
		return err
	}
	d, attempt := pending[0], Attempt{At: now.UTC()}
	if attempt.Status, err = post(ctx, key, sender, now, d); err != nil {
		attempt.Error = err.Error()
	}
	status, gone := "pending", attempt.Status == http.StatusGone
	switch {
	case attempt.Status/100 == 2:
		status = "delivered"
	case lastTry || gone || !d.Enabled:
		status = "failed"
	}
	logged, err := json.Marshal(attempt)
	if err != nil {
		return err
	}
	if err := db.Transact(ctx, actor.Scope, func(tx *database.DB) error {
		if err := store.New(tx).NoteAttempt(ctx, id, status, logged); err != nil || !gone {
			return err
		}
		return store.New(tx).DisableWebhook(ctx, d.Webhook)
	}); err != nil || status != "pending" {
		return err
	}
	return fmt.Errorf("delivery %d did not get through: %s", id, cmp.Or(attempt.Error, "status "+strconv.Itoa(attempt.Status)))
}

func post(ctx context.Context, key *sealing.Key, sender Sender, now time.Time, d store.PendingDeliveryRow) (int, error) {
	if !d.Enabled {
		return 0, errors.New("the webhook is disabled")
	}
	secret, err := key.Open(d.SealedSecret)
	if err != nil {
		return 0, err
	}
	signer, err := standardwebhooks.NewWebhookRaw(secret)
	if err != nil {
		return 0, err
	}
	body, err := json.Marshal(map[string]any{"type": d.Type, "timestamp": d.CreatedAt, "data": json.RawMessage(d.Data)})
	if err != nil {
		return 0, err
	}
	signature, err := signer.Sign(d.Event, now, body)
	if err != nil {
		return 0, err
	}
	header := http.Header{"Content-Type": {"application/json"}}
	header.Set(standardwebhooks.HeaderWebhookID, d.Event)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return sender.Post(ctx, d.Url, header, body)
}
