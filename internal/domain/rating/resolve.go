package rating

import (
	"context"
	"slices"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Keep says which version of a call in conflict is to stand.
type Keep string

// The choices.
const (
	KeepFirst  Keep = "first"
	KeepSecond Keep = "second"
	// KeepBoth is for two calls that only look like one in the wrong time zone.
	KeepBoth Keep = "both"
)

// Resolution is a person's pick for some conflicts: those with these held ids, and all that an import brought.
type Resolution struct {
	IDs      []int64 `json:"ids,omitzero"`
	ImportID int32   `json:"import,omitzero"`
	Keep     Keep    `json:"keep" enum:"first,second,both"`
}

// Resolve settles conflicts and returns how many. The version that loses is kept aside,
// so that importing it again changes nothing.
func Resolve(ctx context.Context, db *database.DB, actor identity.Actor, r Resolution) (settled int, err error) {
	var faults fault.List
	fault.OneOf(&faults, "keep", r.Keep, KeepFirst, KeepSecond, KeepBoth)
	err = actor.Do(ctx, db, identity.ManageCalls, faults, func(tx *database.DB) error {
		if err := tx.LockBooks(ctx); err != nil {
			return err
		}
		conflicts, err := r.conflicts(ctx, tx)
		if err != nil {
			return err
		}
		settled = len(conflicts)
		// A version that is to stand waits among the held calls, where repricing rates it or finds its true cause.
		cause := UnknownAccount
		if r.Keep == KeepFirst {
			cause = Discarded
		}
		var updates heldUpdates
		for _, conflict := range conflicts {
			updates.add(conflict.ID, cause, database.ZeroIfNull(conflict.ResellerID))
		}
		if r.Keep == KeepFirst {
			return updates.store(ctx, tx)
		}
		if r.Keep == KeepSecond {
			if err := discardRivals(ctx, tx, updates.ids); err != nil {
				return err
			}
		}
		if err := store.New(tx).SucceedRivals(ctx, updates.ids, r.Keep == KeepSecond); err != nil {
			return err
		}
		if err := updates.store(ctx, tx); err != nil {
			return err
		}
		_, err = reprice(ctx, tx, true)
		return err
	})
	return settled, err
}

func (r Resolution) conflicts(ctx context.Context, tx *database.DB) ([]store.RatingHeldCall, error) {
	conflicts, err := store.New(tx).Conflicts(ctx, r.IDs, r.ImportID)
	if err != nil {
		return nil, err
	}
	var faults fault.List
	for _, id := range r.IDs {
		faults.Check(slices.ContainsFunc(conflicts, func(c store.RatingHeldCall) bool { return c.ID == id }),
			"", "held call %d is not an open conflict; see: tronco cdr held", id)
	}
	faults.Check(len(conflicts) > 0 || len(r.IDs) > 0, "", "import %d has no open conflict", r.ImportID)
	type rival struct {
		sourceID int32
		id       CallID
		start    int64
	}
	challengers := map[rival]int64{}
	for _, c := range conflicts {
		faults.Check(r.Keep != KeepBoth || !c.StartedAt.Equal(*c.RivalStartedAt), "",
			"held call %d has the same id and start as the first version, so only one can stand", c.ID)
		key := rival{c.SourceID, CallID{c.IDNumber, c.IDText}, c.RivalStartedAt.Unix()}
		other, taken := challengers[key]
		faults.Check(r.Keep != KeepSecond || !taken, "", "held calls %d and %d are versions of one call; settle them one at a time", other, c.ID)
		challengers[key] = c.ID
	}
	return conflicts, faults.Err()
}

// discardRivals sets aside the standing calls that these conflicts contradict, whether rated or held.
func discardRivals(ctx context.Context, tx *database.DB, conflictIDs []int64) error {
	if err := store.New(tx).DiscardHeldRivals(ctx, conflictIDs); err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, `SELECT `+callColumns+` FROM rating.rated_calls
		JOIN (SELECT source_id, id_number, id_text, rival_started_at AS started_at FROM rating.held_calls WHERE id = ANY ($1)) conflict
		USING (source_id, id_number, id_text, started_at)`, conflictIDs)
	rivals, err := collectRatedCalls(rows)
	if err != nil || len(rivals) == 0 {
		return err
	}
	terms, err := LoadTerms(ctx, tx)
	if err != nil {
		return err
	}
	p, err := withdraw(ctx, tx, terms, "conflict", rivals, rivals)
	if err != nil {
		return err
	}
	if err := p.flush(ctx); err != nil {
		return err
	}
	var (
		discarded []store.HoldParams
		refs      []customers.Ref
		days      []calendar.Day
	)
	for _, rival := range rivals {
		discarded = append(discarded, rival.asHeld(Discarded, rival.ResellerID, time.Time{}))
		refs, days = append(refs, rival.Ref), append(days, rival.day)
	}
	if err := hold(ctx, tx, discarded); err != nil {
		return err
	}
	// The franchise that the rivals had used goes to the calls after them.
	resellers, subscriptions := customers.Columns(refs)
	return store.New(tx).NoteChangedDays(ctx, resellers, subscriptions, days)
}
