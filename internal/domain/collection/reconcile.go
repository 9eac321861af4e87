package collection

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

const (
	pollEvery = time.Hour
	// A boleto is reported some banking days after it was paid.
	pollOverlapDays = 7
)

// Check reads a charge at the provider, and brings the books to what that says. A webhook is only ever a reason to do this.
func (c Collector) Check(ctx context.Context, providerID string) error {
	at, err := c.Provider.Read(ctx, providerID)
	if err != nil {
		return err
	}
	return c.reconcileAll(ctx, []ProviderCharge{at})
}

// Poll does the same, once an hour, for all that has moved since the last time.
func (c Collector) Poll(ctx context.Context) error {
	var (
		started = c.Now()
		last    []time.Time
	)
	if err := c.write(ctx, func(q *store.Queries) (err error) {
		last, err = q.LastPoll(ctx)
		return err
	}); err != nil || len(last) > 0 && started.Sub(last[0]) < pollEvery {
		return err
	}
	moved, err := c.Provider.Moved(ctx, calendar.DayOf(append(last, started)[0])-pollOverlapDays)
	// One charge that cannot be read must not hold up the rest.
	if err := errors.Join(err, c.reconcileAll(ctx, moved)); err != nil {
		return err
	}
	return c.write(ctx, func(q *store.Queries) error { return q.NotePoll(ctx, started) })
}

// reconcileAll passes over charges that are not ours, since the provider's account may have other uses.
func (c Collector) reconcileAll(ctx context.Context, all []ProviderCharge) error {
	var references []string
	for _, at := range all {
		if _, err := listing.UUID(at.Reference); err == nil {
			references = append(references, at.Reference)
		}
	}
	ours := map[string]*store.CollectionCharge{}
	err := c.write(ctx, func(q *store.Queries) error {
		charges, err := q.ChargesByReference(ctx, references)
		for i := range charges {
			ours[charges[i].PublicID] = &charges[i]
		}
		return err
	})
	for _, at := range all {
		switch charge := ours[at.Reference]; {
		case charge == nil:
		case at.Cancelled && at.Paid == 0:
			err = errors.Join(err, c.write(ctx, func(q *store.Queries) error { return q.NoteGone(ctx, charge.ID, at.ID) }))
		case at.Paid == 0 && charge.KeptCents == 0:
		case charge.Status != paid || at.ID != charge.ProviderID || at.Paid-at.Returned != charge.KeptCents:
			err = errors.Join(err, c.reconcile(ctx, charge, at))
		}
	}
	return err
}

// reconcile records the difference between what the provider has kept of a charge and what the books have.
func (c Collector) reconcile(ctx context.Context, charge *store.CollectionCharge, at ProviderCharge) error {
	ref, prefix := refOf(charge), "provider:"+at.ID+":"
	return c.DB.Transact(ctx, c.Actor.Scope, func(tx *database.DB) error {
		recorded, err := store.New(tx).ReceiptsOfCharge(ctx, ref.ResellerID, ref.SubscriptionID, prefix)
		moved, late := at.Paid-at.Returned, at.Late
		for _, r := range recorded {
			moved, late = moved-money.Cents(r.Kept), late-money.Cents(r.Late)
		}
		switch {
		case err != nil:
			return err
		case moved == 0: // even if all of it went back before it was seen, the charge cannot be paid again
		case moved < 0:
			err = c.takeBack(ctx, tx, ref.ResellerID, recorded, -moved)
		default:
			m := Money{Subject: charge.Subject, Reference: fmt.Sprint(prefix, len(recorded)+1), Ours: true, Amount: moved, PaidAt: OnDay(at.PaidOn, c.Now())}
			if len(recorded) == 0 {
				m.Fee = at.Fee
			}
			if m.Late, err = c.splitLate(ctx, tx, charge, max(0, min(late, moved))); err == nil {
				_, err = Receive(ctx, tx, c.Actor, c.Now(), m)
			}
		}
		if err != nil {
			return fault.Conflict.New("the payment of %s could not be recorded: %s", charge.Subject, err)
		}
		return store.New(tx).NoteKept(ctx, int64(moved), charge.ID)
	})
}

// splitLate tells the fine from the interest, which the provider gives as one amount.
func (c Collector) splitLate(ctx context.Context, tx *database.DB, charge *store.CollectionCharge, late money.Cents) (tariff.LateFees, error) {
	if late == 0 {
		return tariff.LateFees{}, nil
	}
	p, err := billing.PartiesOf(ctx, tx, refOf(charge))
	fine := min(late, tariff.LateFeesOf(c.asked(charge), 0, 1, p.Settings.Dunning.Fine, 0).Fine)
	return tariff.LateFees{Fine: fine, Interest: late - fine}, err
}

func (c Collector) takeBack(ctx context.Context, tx *database.DB, resellerID int32, recorded []store.ReceiptsOfChargeRow, amount money.Cents) error {
	for _, r := range recorded {
		if part := min(amount, money.Cents(r.Kept)); part > 0 {
			if err := billing.Reverse(ctx, tx, c.Actor, c.Now(), resellerID, r.Reference, part, "Estorno no provedor de pagamentos"); err != nil {
				return err
			}
			amount -= part
		}
	}
	return nil
}
