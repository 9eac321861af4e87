package apply

import (
	"context"

	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/telco"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// checkAccountMoves refuses a reseller that would take an account code from today, whose calls may be in
// progress or not yet imported, or from under a block of the carrier's.
func (a *applier) checkAccountMoves(ctx context.Context) error {
	if a.actor.IsCarrier() || len(a.pending.holders) == 0 {
		return nil
	}
	accounts, err := telco.Accounts.All(ctx, a.tx)
	if err != nil {
		return err
	}
	blocked, err := control.BlockedByCarrier(ctx, a.tx)
	if err != nil {
		return err
	}
	today, heldToday := calendar.DayOf(a.options.Now), map[telco.Account]bool{}
	for _, row := range accounts {
		heldToday[row.Value] = heldToday[row.Value] || row.Contains(today)
	}
	stored, barred := map[telco.Account]bool{}, map[string]bool{}
	for _, row := range a.stored.accounts {
		if row.Contains(today) && !heldToday[row.Value] {
			return fault.Forbidden.New("account code %s may have calls today, so it can end only from tomorrow", row.Value.Code)
		}
		stored[row.Value], barred[row.Value.Code] = true, barred[row.Value.Code] || blocked[row.Value.Ref]
	}
	for _, row := range accounts {
		if barred[row.Value.Code] && !stored[row.Value] {
			return fault.Forbidden.New("the carrier has blocked the subscription of account code %s, so only the carrier can move it", row.Value.Code)
		}
	}
	return nil
}

// reprice refuses a reseller whatever would change what it has already cost the carrier, or give it calls that were not its own.
func (a *applier) reprice(ctx context.Context, tx *database.DB) (err error) {
	if a.actor.IsCarrier() {
		a.Calls, err = rating.Reprice(ctx, tx)
		return err
	}
	amended, err := rating.ChangedBefore(ctx, tx, calendar.DayOf(a.options.Now))
	if err != nil {
		return err
	}
	for _, id := range amended {
		if held := a.pending.holders[customers.Ref{ResellerID: a.only, SubscriptionID: id}]; held == nil || held.was.From != 0 {
			return fault.Forbidden.New("only the carrier can change a subscription's days before today")
		}
	}
	switch a.Calls, err = rating.Reprice(ctx, tx); {
	case err != nil:
		return err
	case a.Calls.RevisedMonths > 0:
		return fault.Forbidden.New("only the carrier can change a month that is closed")
	case a.Calls.Released+a.Calls.Reassigned > 0:
		return fault.Forbidden.New("this would change whose calls are billed on days that already have some; date it from tomorrow, or ask the carrier")
	}
	return nil
}
