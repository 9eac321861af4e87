package api

import (
	"context"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/messages"
)

// TemplatePath names a reseller's wording of one kind of message.
type TemplatePath struct {
	ResellerPath
	Kind messages.Kind `path:"template" enum:"invoice,receipt,low_balance,limit,block,unblock,reminder,overdue,notice,proposal,welcome"`
}

type (
	messagePath struct {
		ID string `path:"message"`
	}
	wording struct {
		TemplatePath
		Body messages.Wording
	}
	optOutPath struct {
		ResellerPath
		Recipient string `path:"recipient" doc:"An e-mail address or a mobile number."`
	}
)

func (a *api) messages() {
	listAndExport(a, "outbox", "List messages to payers, newest first", messages.Outbox)
	add(a, route{
		pattern: "POST /outbox/{message}/sent", id: "mark-sent", summary: "Record that a person has delivered a message", need: identity.RecordMoney,
		description: "A formal notice's days count from then.",
	}, func(ctx context.Context, c *request, in *messagePath) (none, error) {
		return none{}, messages.MarkSent(ctx, c.db, c.actor, c.now, in.ID)
	})
	add(a, route{pattern: "POST /outbox/{message}/retry", id: "requeue-message", summary: "Send again a message that failed", need: identity.RecordMoney},
		func(ctx context.Context, c *request, in *messagePath) (none, error) {
			return none{}, messages.Requeue(ctx, c.db, c.actor, in.ID)
		})

	const templates, optOut = "/resellers/{reseller}/templates", "/resellers/{reseller}/opt-outs/{recipient}"
	add(a, route{pattern: "GET " + templates, id: "list-templates", summary: "List a reseller's wording of each kind of message", need: identity.ReadSetup},
		func(ctx context.Context, c *request, in *ResellerPath) (whole[messages.Template], error) {
			all, err := messages.TemplatesOf(ctx, c.db, c.actor, in.Reseller)
			return whole[messages.Template]{all}, err
		})
	add(a, route{pattern: "PUT " + templates + "/{template}", id: "put-template", summary: "Give a reseller its own wording", need: identity.ManageSettings},
		func(ctx context.Context, c *request, in *wording) (none, error) {
			return none{}, messages.SaveTemplate(ctx, c.db, c.actor, in.Reseller, in.Kind, &in.Body)
		})
	add(a, route{pattern: "DELETE " + templates + "/{template}", id: "reset-template", summary: "Go back to the standard wording", need: identity.ManageSettings},
		func(ctx context.Context, c *request, in *TemplatePath) (none, error) {
			return none{}, messages.SaveTemplate(ctx, c.db, c.actor, in.Reseller, in.Kind, nil)
		})
	add(a, route{
		pattern: "POST " + templates + "/{template}/preview", id: "preview-template", summary: "Check a wording, and fill it in with sample values",
		need: identity.ReadSetup, repeats: byNature,
	}, func(ctx context.Context, c *request, in *wording) (messages.Wording, error) {
		return messages.Preview(ctx, c.db, c.actor, a.Site, in.Reseller, in.Kind, in.Body)
	})

	list(a, "opt-outs", "List those who get only formal notices", messages.OptOuts)
	add(a, route{pattern: "PUT " + optOut, id: "opt-out", summary: "Send a recipient only formal notices", need: identity.ManageCustomers},
		func(ctx context.Context, c *request, in *optOutPath) (none, error) {
			return none{}, messages.SetOptOut(ctx, c.db, c.actor, in.Reseller, in.Recipient, true)
		})
	add(a, route{pattern: "DELETE " + optOut, id: "opt-in", summary: "Send a recipient every message again", need: identity.ManageCustomers},
		func(ctx context.Context, c *request, in *optOutPath) (none, error) {
			return none{}, messages.SetOptOut(ctx, c.db, c.actor, in.Reseller, in.Recipient, false)
		})
}
