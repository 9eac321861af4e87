package billing

import (
	"context"
	"maps"
	"slices"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/customers"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// standingsAfter returns each reseller's months as a close left them. The history is in order of close.
func standingsAfter(history []store.BillingStanding, closed calendar.Month) map[int32]tariff.Standings {
	all := map[int32]tariff.Standings{}
	for _, row := range history {
		if row.CloseMonth > closed {
			break
		}
		if all[row.ResellerID] == nil {
			all[row.ResellerID] = tariff.Standings{}
		}
		all[row.ResellerID][row.Month] = tariff.Standing{Mode: row.BillingMode, Margin: row.MarginCents, Cost: row.CostCents, Minimum: row.MinimumCents}
	}
	return all
}

// resellerClose is what one close settles with one reseller. A draft is nil where none is called for.
type resellerClose struct {
	customers.Ref
	wholesale        tariff.Wholesale
	wholesaleInvoice *draft
	payout           tariff.Payout
	hasPayout        bool
	shortfallInvoice *draft
	// crossed is customers' money that the carrier holds for the reseller or, below zero, the reverse.
	crossed      money.Cents
	fundsInvoice *draft
}

func newResellerClose(resellerID int32, month calendar.Month, before, after tariff.Standings, granted, crossed money.Cents) *resellerClose {
	r := &resellerClose{Ref: customers.Ref{ResellerID: resellerID}, crossed: crossed}
	if wholesale, exists := tariff.WholesaleFor(month, before, after); exists {
		r.wholesale, r.wholesaleInvoice = wholesale, newDraft(r.Ref, Wholesale, month, wholesale.Charged())
	}
	if r.payout, r.hasPayout = tariff.PayoutFor(month, before, after, granted); r.payout.Net() < 0 {
		r.shortfallInvoice = newDraft(r.Ref, Shortfall, month, -r.payout.Net())
	}
	if crossed < 0 {
		r.fundsInvoice = newDraft(r.Ref, HeldFunds, month, -crossed)
	}
	return r
}

func (r *resellerClose) drafts() []*draft {
	return slices.DeleteFunc([]*draft{r.wholesaleInvoice, r.shortfallInvoice, r.fundsInvoice}, func(d *draft) bool { return d == nil })
}

func numberOf(d *draft) *string {
	if d == nil {
		return nil
	}
	return &d.Number
}

func (c *closer) settleResellers(ctx context.Context, issued []*draft) error {
	counted, err := c.countInvoices(ctx)
	if err != nil {
		return err
	}
	for _, d := range issued {
		if d.kind == Statement {
			counted[d.ResellerID] = append(counted[d.ResellerID], d.lines...)
		}
	}
	unsettled, err := store.New(c.tx).Unsettled(ctx)
	if err != nil {
		return err
	}
	var (
		closes    []*resellerClose
		standings []store.AddStandingsParams
	)
	for _, row := range unsettled {
		before := c.standings[row.ResellerID]
		after := before.Advance(c.month, c.terms.Reseller(row.ResellerID), counted[row.ResellerID])
		for _, month := range slices.Sorted(maps.Keys(after)) {
			if s := after[month]; s != before[month] {
				standings = append(standings, store.AddStandingsParams{
					ResellerID: row.ResellerID, Month: month, CloseMonth: c.month,
					BillingMode: s.Mode, MarginCents: s.Margin, CostCents: s.Cost, MinimumCents: s.Minimum,
				})
			}
		}
		closes = append(closes, newResellerClose(row.ResellerID, c.month, before, after, money.Cents(row.Granted), money.Cents(row.Crossed)))
	}
	if _, err := store.New(c.tx).AddStandings(ctx, standings); err != nil {
		return err
	}
	return c.storeResellerCloses(ctx, closes)
}

func (c *closer) storeResellerCloses(ctx context.Context, closes []*resellerClose) error {
	var (
		drafts    []*draft
		transfers []store.AddReceiptsParams
		wholesale []store.AddWholesaleParams
		payouts   []store.AddPayoutsParams
	)
	added := additions{}
	for _, r := range closes {
		drafts = append(drafts, r.drafts()...)
		added.note(r.Ref, c.month.End(), r.crossed <= 0)
	}
	_, err := c.issue(ctx, drafts, added, func(all accounts) {
		for _, r := range closes {
			if r.crossed > 0 {
				row := store.AddReceiptsParams{
					ResellerID: r.ResellerID, Reference: "tronco:transfer:" + c.month.String(), Kind: string(transfer), Number: numberOf(r.wholesaleInvoice),
					AmountCents: r.crossed, Holder: tariff.CarrierParty, PaidAt: c.month.End(), DatedAt: c.month.End(),
				}
				transfers = append(transfers, row)
				all[r.Ref].receive(row)
			}
		}
	})
	if err != nil {
		return err
	}
	for _, r := range closes {
		if r.wholesaleInvoice != nil {
			wholesale = append(wholesale, store.AddWholesaleParams{
				ResellerID: r.ResellerID, Number: r.wholesaleInvoice.Number,
				CostCents: r.wholesale.Cost, MinimumCents: r.wholesale.Minimum, AdjustmentCents: r.wholesale.Adjustment,
			})
		}
		if r.hasPayout {
			payouts = append(payouts, store.AddPayoutsParams{
				ResellerID: r.ResellerID, Month: c.month - 1, MarginCents: r.payout.Margin, ShortfallCents: r.payout.Shortfall,
				AdjustmentCents: r.payout.Adjustment, GrantedCents: r.payout.Granted, NetCents: r.payout.Net(), Status: r.payout.Status(),
				Number: numberOf(r.shortfallInvoice),
			})
		}
	}
	queries := store.New(c.tx)
	if _, err := queries.AddReceipts(ctx, transfers); err != nil {
		return err
	}
	if _, err := queries.AddWholesale(ctx, wholesale); err != nil {
		return err
	}
	_, err = queries.AddPayouts(ctx, payouts)
	return err
}
