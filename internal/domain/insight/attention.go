package insight

import (
	"context"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// Attention is what the carrier has still to set up, and what waits for one of its staff.
type Attention struct {
	HasCarrier, HasPrices, HasResellers, HasSources bool
	// Unreported counts the authorised calls of the last week that were never ended.
	HeldCalls, FailedFiles, Unreported, NearLimits, Licences, WantedLinks int64
	// RefusedReports is of the last week too.
	FailedNotes, WaitingNotes, RefusedReports, StuckCharges, Unmatched, ToCheck, ToTransfer bool
	// ToClose is the first month that has ended and is not closed, or zero.
	ToClose calendar.Month
}

// AttentionOf returns what needs a person now.
func AttentionOf(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time) (Attention, error) {
	return identity.Read(ctx, db, actor, identity.ReadCarrier, func(ctx context.Context, tx *database.DB) (Attention, error) {
		r, err := store.New(tx).Attention(ctx, now.AddDate(0, 0, -7))
		a := Attention{
			r.HasCarrier, r.HasPrices, r.HasResellers, r.HasSources, r.HeldCalls, r.FailedFiles, r.Unreported, r.NearLimits, r.Licences, r.WantedLinks,
			r.FailedNotes, r.WaitingNotes, r.RefusedReports, r.StuckCharges, r.Unmatched, r.ToCheck, r.ToTransfer, 0,
		}
		if r.FirstOpen != 0 && !now.Before(r.FirstOpen.Month().End()) {
			a.ToClose = r.FirstOpen.Month()
		}
		return a, err
	})
}
