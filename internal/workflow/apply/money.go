package apply

import (
	"context"
	"fmt"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/tariff"
)

func (a *applier) gatherDebts(t *tenant, ref customers.Ref, name customers.Name, entries []Debt) {
	for _, entry := range entries {
		subject, debt := Subject{"opening debt", name.String() + " " + entry.Reference}, entry.Debt
		debt.Ref = ref
		if !a.once(entry.Place, "reference", subject) {
			continue
		}
		if stored := a.stored.debts[debtKey{ref, debt.Reference}]; stored != nil {
			if stored.Amount != debt.Amount || debt.Month != 0 && stored.Month != debt.Month {
				a.refuseField(entry.Place, "reference", "%s is already recorded, as %d cents for %s", subject, stored.Amount, stored.Month)
			}
			continue
		}
		if starts := t.billingStarts(); starts != 0 && debt.Month == 0 {
			debt.Month = starts.Month() - 1
		} else if starts != 0 && debt.Month.First() >= starts {
			a.refuseField(entry.Place, "month", "is not before billing starts, on %s", starts)
		}
		a.refuse(entry.Place, debt.Check())
		a.pending.debts = append(a.pending.debts, placed[billing.Debt]{entry.Place, subject, debt})
	}
}

func (a *applier) gatherDeposits(s customers.Subscription, name string, entries []Deposit, terms *tariff.Subscription, isNew bool) {
	for _, entry := range entries {
		receipt := billing.Receipt{Ref: s.Ref, Kind: billing.Deposit, Reference: entry.Reference, Amount: entry.Amount, Untaxed: true, PaidAt: time.Time(entry.PaidAt)}
		if receipt.Undated = receipt.PaidAt.IsZero(); receipt.Undated {
			receipt.PaidAt = s.From.Start()
		}
		a.refuse(entry.Place, receipt.Check())
		// An old subscription may have had this deposit under other terms. Recording it will tell.
		if isNew {
			a.refuse(entry.Place, receipt.CheckFor(terms))
		}
		a.pending.deposits = append(a.pending.deposits, placed[billing.Receipt]{entry.Place, Subject{"deposit", name + " " + entry.Reference}, receipt})
	}
}

func records[T any](list []placed[T]) []T {
	all := make([]T, len(list))
	for i := range list {
		all[i] = list[i].record
	}
	return all
}

func (a *applier) applyMoney(ctx context.Context) {
	if debts := a.pending.debts; len(debts) > 0 {
		a.write(debts[0].at, func() error {
			numbers, err := billing.AddDebts(ctx, a.tx, a.actor, records(debts))
			for i, number := range numbers {
				a.note(Added, debts[i].subject, fmt.Sprintf("R$ %s for %s, numbered %s", debts[i].record.Amount.Reais(), debts[i].record.Month, number))
			}
			return err
		})
	}
	if deposits := a.pending.deposits; len(deposits) > 0 {
		a.write(deposits[0].at, func() error {
			outcomes, err := billing.Record(ctx, a.tx, a.actor, a.options.Now, records(deposits))
			for i, outcome := range outcomes {
				if a.refuse(deposits[i].at, outcome.Refused); !outcome.Repeated {
					a.note(Added, deposits[i].subject, "R$ "+deposits[i].record.Amount.Reais())
				}
			}
			return err
		})
	}
}
