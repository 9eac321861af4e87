package api

import (
	"context"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/provisioning"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

type (
	sipPath struct {
		Code string `path:"sip" doc:"An account code."`
	}
	newSIPAccount struct {
		SubscriptionPath
		Body struct {
			From calendar.Day `json:"from,omitzero" doc:"By default today, or the subscription's first day if that is later."`
		}
	}
	issuedAccount struct {
		Code string `json:"accountcode"`
	}
	switchMode struct {
		Mode provisioning.Mode `json:"mode" enum:"lab,live"`
	}
	labAllowlist struct {
		Entries []string `json:"allowlist" nullable:"false" maxItems:"1000" doc:"Account codes and numbers."`
	}
	sipDomain struct {
		ResellerPath
		Body struct {
			Domain string `json:"sip_domain" doc:"Empty for the carrier's."`
		}
	}
	switchSummary struct {
		Reseller string `query:"reseller"`
	}
	affectedSubscribers struct {
		Count int64 `json:"subscribers" doc:"How many it applied to."`
	}
)

func (a *api) provisioning() {
	add(a, route{
		pattern: "POST " + atSubscription + "/sip-accounts", id: "issue-sip-account", need: identity.ManageCustomers, created: true,
		summary: "Give a subscription a SIP account with the next free username",
	}, func(ctx context.Context, c *request, in *newSIPAccount) (issuedAccount, error) {
		code, err := provisioning.AddAccount(ctx, c.db, c.actor, c.now, in.name(), in.Body.From)
		return issuedAccount{code}, err
	})
	add(a, route{
		pattern: "POST /switch/subscribers/{sip}/password", id: "new-sip-password", summary: "Set a new SIP password, and show it once", repeats: byNature,
		description: "The old one stops working. No reply is kept, so each request gives another password. Staff need `customers.manage`, and a customer's users `users.manage`.",
		need:        identity.ReadCustomers,
	}, func(ctx context.Context, c *request, in *sipPath) (provisioning.Credentials, error) {
		return provisioning.NewPassword(ctx, c.db, c.actor, a.Switch, c.now, in.Code)
	})

	add(a, route{pattern: "GET /switch", id: "get-switch", summary: "Count what is still to be done on the switch", need: identity.ReadSetup},
		func(ctx context.Context, c *request, in *switchSummary) (provisioning.Summary, error) {
			return provisioning.SummaryOf(ctx, c.db, c.actor, in.Reseller)
		})
	list(a, "switch-subscribers", "List subscribers, with what the switch should have of each", provisioning.Subscribers)
	list(a, "switch-differences", "List the subscribers that the switch had otherwise when it was last read", provisioning.Differing)
	list(a, "switch-refusals", "List the writes that LAB mode refused, newest first", provisioning.Refusals)
	for _, action := range []struct {
		path, id, summary string
		need              identity.Permission
		run               func(context.Context, *database.DB, identity.Actor, provisioning.Selection) (int64, error)
	}{
		{"done", "mark-subscribers-done", "Tick off manual tasks", identity.ManageCalls, provisioning.MarkDone},
		{"retry", "retry-subscribers", "Try at once subscribers that failed or are held up", identity.ManageCustomers, provisioning.Retry},
		{"adopt", "adopt-subscribers", "Let tronco keep subscribers that were on the switch already", identity.ManageCalls, provisioning.Adopt},
		{"check", "check-subscribers", "Have subscribers compared with the switch", identity.ManageCalls, provisioning.Check},
		{"put-right", "put-subscribers-right", "Have the differences undone", identity.ManageCalls, provisioning.PutRight},
	} {
		add(a, route{pattern: "POST /switch/" + action.path, id: action.id, summary: action.summary, need: action.need},
			func(ctx context.Context, c *request, in *body[provisioning.Selection]) (affectedSubscribers, error) {
				count, err := action.run(ctx, c.db, c.actor, in.Body)
				return affectedSubscribers{count}, err
			})
	}
	a.switchConnection()
}

func (a *api) switchConnection() {
	add(a, route{pattern: "GET /switch/connection", id: "get-switch-connection", summary: "Show the switch's mode and settings", need: identity.ReadCarrier},
		func(ctx context.Context, c *request, _ *none) (provisioning.Connection, error) {
			return provisioning.TheConnection(ctx, c.db, c.actor)
		})
	add(a, route{pattern: "PUT /switch/settings", id: "put-switch-settings", summary: "Replace what subscribers are made with", need: identity.ManageCalls},
		func(ctx context.Context, c *request, in *body[provisioning.Settings]) (none, error) {
			return none{}, provisioning.SaveSettings(ctx, c.db, c.actor, in.Body)
		})
	add(a, route{pattern: "PUT /switch/allowlist", id: "put-lab-allowlist", summary: "Replace what may be written in LAB mode", need: identity.ManageCalls},
		func(ctx context.Context, c *request, in *body[labAllowlist]) (none, error) {
			return none{}, provisioning.SetAllowlist(ctx, c.db, c.actor, in.Body.Entries)
		})
	add(a, route{pattern: "PUT /switch/mode", id: "put-switch-mode", summary: "Leave LAB mode, or go back to it", need: identity.ManageResellers},
		func(ctx context.Context, c *request, in *body[switchMode]) (none, error) {
			return none{}, provisioning.SetLive(ctx, c.db, c.actor, in.Body.Mode == provisioning.Live)
		})
	add(a, route{pattern: "PUT /resellers/{reseller}/sip-domain", id: "put-sip-domain", summary: "Give a reseller a SIP domain of its own", need: identity.ManageCalls},
		func(ctx context.Context, c *request, in *sipDomain) (none, error) {
			return none{}, provisioning.SetDomain(ctx, c.db, c.actor, in.Reseller, in.Body.Domain)
		})
}
