package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Credit is what a subscription has left to call with, or a reseller under its cap.
type Credit struct {
	Balance *money.Micros `json:"balance_cents,omitzero" doc:"Of a prepaid subscription."`
	Limit   *money.Cents  `json:"limit_cents,omitzero"`
	Owed    *money.Micros `json:"owed_cents,omitzero" doc:"Under a limit: calls that are not billed yet, and unpaid documents."`
	// Reserved is zero where there is nothing to run out of.
	Reserved  money.Micros `json:"reserved_cents" doc:"Set aside for calls in progress."`
	Calls     int32        `json:"calls_in_progress"`
	Channels  *int32       `json:"channels,omitzero"`
	Franchise *Franchise   `json:"franchise_seconds_left,omitzero"`
}

// Franchise is the included time that is left. Where it is pooled, both figures are the one pool.
type Franchise struct {
	Landline int64 `json:"landline"`
	Mobile   int64 `json:"mobile"`
	Pooled   bool  `json:"pooled"`
}

// CreditOf returns where a subscription stands now or, for a name with none, where the reseller does.
func CreditOf(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, name customers.Name) (Credit, error) {
	need := identity.ReadBilling
	if name.Subscription == "" {
		need = identity.ReadCosts
	}
	return identity.Read(ctx, db, actor, need, func(ctx context.Context, tx *database.DB) (credit Credit, err error) {
		ref, _, err := customers.Find(ctx, tx, name)
		if err != nil {
			return credit, err
		}
		err = tx.AsCarrier(ctx, func(tx *database.DB) error { return credit.load(ctx, tx, now, ref) })
		return credit, err
	})
}

func (c *Credit) load(ctx context.Context, tx *database.DB, now time.Time, ref customers.Ref) error {
	terms, err := rating.LoadTerms(ctx, tx)
	if err != nil {
		return err
	}
	if ref.SubscriptionID == 0 {
		var caps map[int32]*purse
		err := tx.Send(ctx, func(batch *pgx.Batch) { caps = readCaps(batch, terms, now, []int32{ref.ResellerID}) })
		for _, p := range caps {
			c.show(p)
		}
		return err
	}
	if err := terms.Load(ctx, tx, []customers.Ref{ref}); err != nil {
		return err
	}
	var s *Standing
	if err := tx.Send(ctx, func(batch *pgx.Batch) {
		footing := terms.Footing(ref, calendar.DayOf(now))
		s = ReadStandings(batch, terms, now, []rating.Footing{footing}).Of(footing)
	}); err != nil {
		return err
	}
	c.Calls, c.Channels = s.calls, s.Channels
	for _, p := range s.purses {
		c.show(p)
	}
	if s.Term == nil || !s.Term.HasFranchise() {
		return nil
	}
	totals, err := rating.Totals(ctx, tx, []rating.Span{{Ref: ref, Period: s.Term.Period}})
	for _, total := range totals {
		left := s.Term.Left(total.Seconds)
		c.Franchise = &Franchise{left.Landline, left.Mobile, s.Term.Plan.Franchise.Pooled > 0}
	}
	return err
}

func (c *Credit) show(p *purse) {
	if c.Reserved = p.reserved; p.reason == EmptyWallet {
		c.Balance = &p.left
	} else {
		c.Limit, c.Owed = &p.limit, &p.owed
	}
}
