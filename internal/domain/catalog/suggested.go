package catalog

import (
	"cmp"
	"context"
	"encoding/json"

	"tronco/internal/domain/catalog/store"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/fault"
)

// Suggestion is a plan that the carrier offers its resellers to copy. A copy is the reseller's own, at its own prices.
type Suggestion struct {
	Plan Plan `json:"plan" sql:"t.plan"`
}

// Suggestions lists the suggested packages.
var Suggestions = identity.List[Suggestion]{Need: identity.ReadSetup, List: listing.List[Suggestion]{
	From: "catalog.suggested_packages t", Key: []string{"t.code"}, Filters: []listing.Filter{listing.Equal("code", "t.code", "", nil)},
}}

// Suggest adds or replaces a suggested package. Plans that were copied from it do not change.
func Suggest(ctx context.Context, db *database.DB, actor identity.Actor, plan Plan) error {
	plan.Name, plan.Overage = cmp.Or(plan.Name, plan.Code), cmp.Or(plan.Overage, tariff.ChargeOverage)
	faults := plan.Check()
	faults.RequireText("tier", plan.Tier)
	return actor.Do(ctx, db, identity.ManagePrices, faults, func(tx *database.DB) error {
		encoded, err := json.Marshal(plan)
		if err != nil {
			return err
		}
		return store.New(tx).Suggest(ctx, plan.Code, encoded)
	})
}

// RemoveSuggestion removes a suggested package.
func RemoveSuggestion(ctx context.Context, db *database.DB, actor identity.Actor, code string) error {
	return actor.Do(ctx, db, identity.ManagePrices, nil, func(tx *database.DB) error {
		if removed, err := store.New(tx).RemoveSuggestion(ctx, code); removed == 0 {
			return cmp.Or(err, fault.NotFound.New("there is no such package"))
		}
		return nil
	})
}
