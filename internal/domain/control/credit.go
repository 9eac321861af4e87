package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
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
	Landline   int64 `json:"landline"`
	Mobile     int64 `json:"mobile"`
	Pooled     bool  `json:"pooled"`
	OfLandline int64 `json:"landline_included"`
	OfMobile   int64 `json:"mobile_included"`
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
	terms, err := rating.LoadTermsOf(ctx, tx, ref.ResellerID)
	if err != nil {
		return err
	}
	if ref.SubscriptionID != 0 {
		credits, err := Credits(ctx, tx, terms, now, []customers.Ref{ref})
		if err == nil {
			*c = credits[0]
		}
		return err
	}
	var caps map[int32]*purse
	err = tx.Send(ctx, func(batch *pgx.Batch) { caps = readCaps(batch, terms, now, []int32{ref.ResellerID}) })
	for _, p := range caps {
		c.show(p)
	}
	return err
}

// Credits returns what each of some subscriptions has left.
func Credits(ctx context.Context, tx *database.DB, terms *rating.Terms, now time.Time, refs []customers.Ref) ([]Credit, error) {
	if err := terms.Load(ctx, tx, refs); err != nil {
		return nil, err
	}
	footings, spans := make([]rating.Footing, len(refs)), make([]rating.Span, len(refs))
	for i, ref := range refs {
		footings[i] = terms.Footing(ref, calendar.DayOf(now))
		spans[i] = rating.Span{Ref: ref, Period: footings[i].FranchiseDays()}
	}
	var standings Standings
	if err := tx.Send(ctx, func(batch *pgx.Batch) { standings = ReadStandings(batch, terms, now, footings) }); err != nil {
		return nil, err
	}
	used, err := rating.Totals(ctx, tx, spans)
	if err != nil {
		return nil, err
	}
	credits := make([]Credit, len(refs))
	for i, f := range footings {
		s, c := standings.Of(f), &credits[i]
		c.Calls, c.Channels = s.calls, s.Channels
		for _, p := range s.purses {
			c.show(p)
		}
		if f.Term != nil && f.Term.HasFranchise() {
			left, whole := f.Term.Left(f.NoteUsage(used[i].Seconds)), f.Term.Left(tariff.Seconds{})
			c.Franchise = &Franchise{left.Landline, left.Mobile, f.Term.Plan.Franchise.Pooled > 0, whole.Landline, whole.Mobile}
		}
	}
	return credits, nil
}

func (c *Credit) show(p *purse) {
	if c.Reserved = p.reserved; p.reason == EmptyWallet {
		c.Balance = &p.left
	} else {
		c.Limit, c.Owed = &p.limit, &p.owed
	}
}
