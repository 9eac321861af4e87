package provisioning

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/provisioning/store"
	"tronco/internal/domain/telco"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
)

// Selection picks subscribers. Those to which the operation does not apply are passed over.
type Selection struct {
	Accounts []string `json:"accountcodes,omitzero" maxItems:"10000"`
	All      bool     `json:"all,omitzero" doc:"In place of accountcodes."`
	Reseller string   `json:"reseller,omitzero" doc:"Narrows all to one reseller."`
	Revision int64    `json:"revision,omitzero" doc:"The revision of the summary that was seen. Subscribers that have changed since are passed over."`
}

func resellerOf(ctx context.Context, tx *database.DB, actor identity.Actor, slug string) (int32, error) {
	if slug == "" {
		return actor.ResellerID, nil
	}
	return tenancy.ResellerID(ctx, tx, slug)
}

// codes returns the selected account codes, among those that the transaction may see.
func (s Selection) codes(ctx context.Context, tx *database.DB, actor identity.Actor) ([]string, error) {
	resellerID, err := resellerOf(ctx, tx, actor, s.Reseller)
	if err != nil {
		return nil, err
	}
	asked := make([]string, len(s.Accounts))
	for i, code := range s.Accounts {
		asked[i] = telco.AccountCode(code)
	}
	codes, err := store.New(tx).Selected(ctx, s.All, asked, resellerID)
	slices.Sort(codes)
	for _, code := range asked {
		if _, known := slices.BinarySearch(codes, code); !known {
			return nil, cmp.Or(err, errNoAccount(code))
		}
	}
	return codes, err
}

func errNoAccount(code string) error { return fault.NotFound.New("there is no SIP account %q", code) }

// each is the frame of an operation on a selection. It returns how many subscribers the work applied to.
func (s Selection) each(ctx context.Context, db *database.DB, actor identity.Actor, need identity.Permission, needsSwitch bool,
	work func(q *store.Queries, ctx context.Context, codes []string) (int64, error), //nolint:revive // the shape of a method of the store
) (count int64, err error) {
	var faults fault.List
	faults.Check(s.All != (len(s.Accounts) > 0), "accountcodes", "choose some SIP accounts, or all of them")
	err = actor.Do(ctx, db, need, faults, func(tx *database.DB) error {
		codes, err := s.codes(ctx, tx, actor)
		if err != nil {
			return err
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			q := store.New(tx)
			switch c, err := q.LockConnection(ctx); {
			case err != nil:
				return err
			case needsSwitch && !c.Connected:
				return errNoSwitch
			case !needsSwitch && c.Connected:
				return fault.Conflict.New("a switch is connected, so tronco does this itself")
			}
			if codes, err = q.Unchanged(ctx, codes, cmp.Or(s.Revision, math.MaxInt64)); err == nil {
				count, err = work(q, ctx, codes)
			}
			return err
		})
	})
	return count, err
}

// MarkDone records that people have brought subscribers to their wanted state, where no switch is connected.
func MarkDone(ctx context.Context, db *database.DB, actor identity.Actor, s Selection) (int64, error) {
	return s.each(ctx, db, actor, identity.ManageCalls, false, func(q *store.Queries, ctx context.Context, codes []string) (int64, error) {
		count, err := q.MarkDone(ctx, codes)
		return count, cmp.Or(err, q.ForgetRemoved(ctx))
	})
}

// Retry has subscribers that failed or are held up looked at again at once.
func Retry(ctx context.Context, db *database.DB, actor identity.Actor, s Selection) (int64, error) {
	return s.each(ctx, db, actor, identity.ManageCustomers, true, (*store.Queries).Retry)
}

// Adopt lets tronco set the limit, rate plan, block and numbers of subscribers that it found on the switch.
func Adopt(ctx context.Context, db *database.DB, actor identity.Actor, s Selection) (int64, error) {
	return s.each(ctx, db, actor, identity.ManageCalls, true, (*store.Queries).Adopt)
}

// Check has subscribers read from the switch and compared, as they all are each night.
func Check(ctx context.Context, db *database.DB, actor identity.Actor, s Selection) (int64, error) {
	return s.each(ctx, db, actor, identity.ManageCalls, true, (*store.Queries).AskCheck)
}

// PutRight has the differences that a check found undone, which also takes off the extra numbers that it listed.
func PutRight(ctx context.Context, db *database.DB, actor identity.Actor, s Selection) (int64, error) {
	return s.each(ctx, db, actor, identity.ManageCalls, true, (*store.Queries).PutRight)
}
