package api

import (
	"context"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/pricing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/apply"
)

// DraftPath names a draft of prices.
type DraftPath struct {
	Day string `path:"effective_from" format:"date"`
}

// day is zero for a date that no draft can have.
func (p DraftPath) day() calendar.Day {
	day, _ := calendar.ParseDay(p.Day)
	return day
}

// PackagePath names a suggested package.
type PackagePath struct {
	Package string `path:"package" doc:"The package's code."`
}

type (
	drafting struct {
		DraftPath
		Body struct {
			Tiers []pricing.Tier `json:"tiers" maxItems:"100"`
		}
	}
	quoting struct {
		ResellerPath
		Body struct {
			Plan catalog.Plan `json:"plan"`
			Use  tariff.Use   `json:"use,omitzero"`
		}
	}
	moving struct {
		ResellerPath
		Plan   string `path:"plan"`
		DryRun bool   `query:"dry_run" doc:"Say who would move, and change nothing."`
		Body   apply.Move
	}
)

func (a *api) drafts() {
	const draft = "/price-drafts/{effective_from}"
	list(a, "price-drafts", "List the tiers of every draft of prices", pricing.DraftList)
	add(a, route{pattern: "PUT " + draft, id: "put-draft", summary: "Create or replace a draft of prices", need: identity.ManagePrices},
		func(ctx context.Context, c *request, in *drafting) (none, error) {
			return none{}, pricing.SaveDraft(ctx, c.db, c.actor, pricing.Version{EffectiveFrom: in.day(), Tiers: in.Body.Tiers})
		})
	add(a, route{pattern: "POST " + draft + "/publication", id: "publish-draft", summary: "Publish a draft, for good", need: identity.ManagePrices},
		func(ctx context.Context, c *request, in *DraftPath) (none, error) {
			return none{}, pricing.PublishDraft(ctx, c.db, c.actor, in.day())
		})
	add(a, route{pattern: "DELETE " + draft, id: "discard-draft", summary: "Discard a draft", need: identity.ManagePrices},
		func(ctx context.Context, c *request, in *DraftPath) (none, error) {
			return none{}, pricing.DiscardDraft(ctx, c.db, c.actor, in.day())
		})

	list(a, "suggested-packages", "List the packages that the carrier suggests", catalog.Suggestions)
	add(a, route{pattern: "POST /suggested-packages", id: "suggest-package", summary: "Add a suggested package, or replace the one with its code", need: identity.ManagePrices},
		func(ctx context.Context, c *request, in *body[catalog.Plan]) (none, error) {
			return none{}, catalog.Suggest(ctx, c.db, c.actor, in.Body)
		})
	add(a, route{pattern: "DELETE /suggested-packages/{package}", id: "remove-package", summary: "Remove a suggested package", need: identity.ManagePrices},
		func(ctx context.Context, c *request, in *PackagePath) (none, error) {
			return none{}, catalog.RemoveSuggestion(ctx, c.db, c.actor, in.Package)
		})

	add(a, route{pattern: "POST /resellers/{reseller}/plan-quotes", id: "quote-plan", summary: "Price a month on a plan, and store nothing", need: identity.ReadSetup, repeats: byNature},
		func(ctx context.Context, c *request, in *quoting) (insight.Quote, error) {
			return insight.QuotePlan(ctx, c.db, c.actor, c.now, in.Reseller, in.Body.Plan, in.Body.Use)
		})
	add(a, route{pattern: "POST /resellers/{reseller}/plans/{plan}/moves", id: "move-plan", summary: "Move subscriptions on a plan's older versions to its current one", need: identity.ManagePlans},
		func(ctx context.Context, c *request, in *moving) (whole[apply.Moved], error) {
			moved, _, err := apply.MovePlan(ctx, c.db, c.actor, in.Reseller, in.Plan, in.Body, apply.Options{DryRun: in.DryRun, Now: c.now})
			return whole[apply.Moved]{moved}, err
		})
}

type (
	chargePath struct {
		SubscriptionPath
		Charge string `path:"charge" doc:"The charge's id."`
	}
	discountEnd struct {
		SubscriptionPath
		Discount string `path:"discount" doc:"The discount's id."`
		Body     struct {
			Until calendar.Day `json:"until" doc:"The first day without it. One that is left with no days is removed."`
		}
	}
)

func (a *api) extras() {
	list(a, "charges", "List one-off charges", customers.Charges)
	add(a, route{pattern: "POST " + atSubscription + "/charges", id: "add-charge", summary: "Add a one-off charge", need: identity.ManageCustomers, created: true},
		func(ctx context.Context, c *request, in *onSubscription[customers.Charge]) (created[string], error) {
			id, err := customers.AddCharge(ctx, c.db, c.actor, in.name(), in.Body)
			return created[string]{id}, err
		})
	add(a, route{pattern: "DELETE " + atSubscription + "/charges/{charge}", id: "remove-charge", summary: "Take back a charge that has not been billed", need: identity.ManageCustomers},
		func(ctx context.Context, c *request, in *chargePath) (none, error) {
			return none{}, customers.RemoveCharge(ctx, c.db, c.actor, in.name(), in.Charge)
		})
	list(a, "discounts", "List discounts", customers.Discounts)
	add(a, route{pattern: "POST " + atSubscription + "/discounts", id: "add-discount", summary: "Add a discount", need: identity.ManagePlans, created: true},
		func(ctx context.Context, c *request, in *onSubscription[customers.Discount]) (created[string], error) {
			id, err := customers.AddDiscount(ctx, c.db, c.actor, in.name(), in.Body)
			return created[string]{id}, err
		})
	add(a, route{pattern: "PATCH " + atSubscription + "/discounts/{discount}", id: "end-discount", summary: "End a discount", need: identity.ManagePlans},
		func(ctx context.Context, c *request, in *discountEnd) (none, error) {
			return none{}, customers.EndDiscount(ctx, c.db, c.actor, in.name(), in.Discount, in.Body.Until)
		})
}
