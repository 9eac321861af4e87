package rating

import (
	"context"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/fault"
)

// Held is the calls that wait for a person or for the setup.
type Held struct {
	Groups []HeldGroup `json:"groups"`
	Calls  []HeldCall  `json:"calls"`
}

// HeldGroup is the held calls that one fix would release.
type HeldGroup struct {
	Cause  Cause  `json:"cause"`
	Source string `json:"source"`
	// Subject is the account code or the number that is unknown, or the import that brought a conflict.
	Subject string `json:"subject"`
	// Import is one that brought some of the calls, and all of a group of conflicts.
	Import  int32     `json:"import"`
	Calls   int64     `json:"calls"`
	Seconds int64     `json:"seconds"`
	First   time.Time `json:"first"`
	Last    time.Time `json:"last"`
}

// Version is the details in which two records of one call can differ.
type Version struct {
	StartedAt time.Time `json:"started_at"`
	Account   string    `json:"accountcode"`
	Number    string    `json:"number"`
	Seconds   int32     `json:"seconds"`
}

// ListHeld returns the held calls with a cause, or with any if it is empty: all in groups, and at most so many one by one.
func ListHeld(ctx context.Context, db *database.DB, actor identity.Actor, cause Cause, most int) (Held, error) {
	causes, filters := waitingCauses, map[string]string{"waiting": "true"}
	if cause != "" {
		var faults fault.List
		if fault.OneOf(&faults, "cause", cause, UnknownAccount, UnknownDestination, Conflict, Discarded, NotBillable); faults != nil {
			return Held{}, faults
		}
		causes, filters = []string{string(cause)}, map[string]string{"cause": string(cause)}
	}
	return identity.Read(ctx, db, actor, identity.ReadCarrier, func(ctx context.Context, tx *database.DB) (Held, error) {
		held := Held{Groups: []HeldGroup{}, Calls: []HeldCall{}}
		groups, err := store.New(tx).HeldGroups(ctx, causes)
		if err != nil {
			return held, err
		}
		for _, g := range groups {
			held.Groups = append(held.Groups, HeldGroup{Cause(g.Cause), g.Source, g.Subject, g.ImportID, g.Calls, g.Seconds, g.First.UTC(), g.Last.UTC()})
		}
		page, err := HeldList.Page(ctx, tx, actor, listing.Request{Filters: filters, Limit: max(0, most)})
		held.Calls = page.Items
		return held, err
	})
}

// CountHeld returns how many calls that started before an instant wait for a person or for the setup.
func CountHeld(ctx context.Context, db *database.DB, actor identity.Actor, before time.Time) (int64, error) {
	return identity.Read(ctx, db, actor, identity.ReadCarrier, func(ctx context.Context, tx *database.DB) (int64, error) {
		return store.New(tx).CountHeld(ctx, waitingCauses, before)
	})
}

// heldUpdates gathers new causes for held calls.
type heldUpdates struct {
	ids       []int64
	causes    []string
	resellers []int32
}

func (u *heldUpdates) add(id int64, cause Cause, resellerID int32) {
	u.ids, u.causes, u.resellers = append(u.ids, id), append(u.causes, string(cause)), append(u.resellers, resellerID)
}

func (u *heldUpdates) store(ctx context.Context, tx *database.DB) error {
	if len(u.ids) == 0 {
		return nil
	}
	return store.New(tx).SetCauses(ctx, u.ids, u.causes, u.resellers)
}
