package api

import (
	"context"

	"tronco/internal/domain/audit"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/notify"
)

// WebhookPath names a webhook.
type WebhookPath struct {
	Webhook string `path:"webhook" doc:"The webhook's id."`
}

type (
	webhookChange struct {
		WebhookPath
		Body notify.WebhookChange
	}
	deliveryPath struct {
		Delivery int64 `path:"delivery" doc:"The delivery's id."`
	}
)

func (a *api) events() {
	listAndExport(a, "audit", "List who changed what, with the values before and after", audit.Log)
	list(a, "events", "List what has happened", notify.Events)
	list(a, "event-types", "List the types of event", notify.EventTypes)
	list(a, "webhooks", "List your tenant's webhooks", notify.Webhooks)
	add(a, route{pattern: "POST /webhooks", id: "add-webhook", summary: "Add a webhook", need: identity.ManageWebhooks, created: true},
		func(ctx context.Context, c *request, in *body[notify.Target]) (notify.NewWebhook, error) {
			return notify.AddWebhook(ctx, c.db, a.Key, a.Webhooks, c.actor, in.Body)
		})
	add(a, route{pattern: "PATCH /webhooks/{webhook}", id: "change-webhook", summary: "Change, disable or enable a webhook", need: identity.ManageWebhooks},
		func(ctx context.Context, c *request, in *webhookChange) (notify.Webhook, error) {
			return notify.ChangeWebhook(ctx, c.db, a.Webhooks, c.actor, in.Webhook, in.Body)
		})
	add(a, route{pattern: "DELETE /webhooks/{webhook}", id: "remove-webhook", summary: "Remove a webhook", need: identity.ManageWebhooks},
		func(ctx context.Context, c *request, in *WebhookPath) (none, error) {
			return none{}, notify.RemoveWebhook(ctx, c.db, c.actor, in.Webhook)
		})
	list(a, "deliveries", "List deliveries to your tenant's webhooks, with each attempt", notify.Deliveries)
	add(a, route{pattern: "POST /deliveries/{delivery}/replays", id: "replay-delivery", summary: "Send a delivery again", need: identity.ManageWebhooks, created: true},
		func(ctx context.Context, c *request, in *deliveryPath) (notify.Delivery, error) {
			return notify.Replay(ctx, c.db, c.actor, in.Delivery)
		})
	list(a, "jobs", "List the jobs that are waiting, running or have failed", notify.Jobs)
}
