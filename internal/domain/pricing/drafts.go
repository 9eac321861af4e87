package pricing

import (
	"cmp"
	"context"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

var errNoDraft = fault.NotFound.New("there is no such draft")

// SaveDraft creates or replaces the draft of a day. No reseller sees it, and no contract can use it.
func SaveDraft(ctx context.Context, db *database.DB, actor identity.Actor, v Version) error {
	return actor.Do(ctx, db, identity.ManagePrices, v.Check(), func(tx *database.DB) error {
		queries := store.New(tx)
		if err := queries.AddDraft(ctx, v.EffectiveFrom); err != nil {
			return err
		}
		if drafts, err := queries.LockDraft(ctx, v.EffectiveFrom); len(drafts) == 0 {
			return cmp.Or(err, fault.New("effective_from", "a version that starts on %s is already published", v.EffectiveFrom))
		}
		if err := queries.ClearTiers(ctx, v.EffectiveFrom); err != nil {
			return err
		}
		for _, tier := range v.Tiers {
			if err := queries.AddTier(ctx, store.AddTierParams{
				PriceVersion: v.EffectiveFrom, Code: tier.Code, MinCommitmentCents: tier.MinCommitment,
				DidCents: tier.DID, ChannelCents: tier.Channel, LandlineCentsPerMin: tier.Landline, MobileCentsPerMin: tier.Mobile,
			}); err != nil {
				return err
			}
		}
		return nil
	})
}

func onDraft(ctx context.Context, db *database.DB, actor identity.Actor, day calendar.Day, work func(*store.Queries) error) error {
	return actor.Do(ctx, db, identity.ManagePrices, nil, func(tx *database.DB) error {
		if drafts, err := store.New(tx).LockDraft(ctx, day); len(drafts) == 0 {
			return cmp.Or(err, errNoDraft)
		}
		return work(store.New(tx))
	})
}

// DiscardDraft removes a draft.
func DiscardDraft(ctx context.Context, db *database.DB, actor identity.Actor, day calendar.Day) error {
	return onDraft(ctx, db, actor, day, func(queries *store.Queries) error {
		if err := queries.ClearTiers(ctx, day); err != nil {
			return err
		}
		return queries.RemoveDraft(ctx, day)
	})
}

// PublishDraft makes a draft a price version, for good. It changes no existing contract.
func PublishDraft(ctx context.Context, db *database.DB, actor identity.Actor, day calendar.Day) error {
	return onDraft(ctx, db, actor, day, func(queries *store.Queries) error { return queries.Publish(ctx, day) })
}

// Publish adds a price version in one step, in place of any draft of its day.
func Publish(ctx context.Context, db *database.DB, actor identity.Actor, v *Version) error {
	return actor.Do(ctx, db, identity.ManagePrices, nil, func(tx *database.DB) error {
		if err := SaveDraft(ctx, tx, actor, *v); err != nil {
			return err
		}
		return PublishDraft(ctx, tx, actor, v.EffectiveFrom)
	})
}
