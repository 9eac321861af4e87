package billing

import (
	"context"
	"maps"
	"slices"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Issue makes a close's documents from the priced months, which come oldest first, brings wallets to their
// balance, and settles with each reseller. The transaction must have locked the books.
func Issue(ctx context.Context, tx *database.DB, terms *rating.Terms, month calendar.Month, priced []rating.PricedMonth) error {
	directory, err := customers.LoadDirectory(ctx, tx)
	if err != nil {
		return err
	}
	history, err := store.New(tx).Standings(ctx)
	if err != nil {
		return err
	}
	c := closer{tx: tx, terms: terms, month: month, directory: directory, standings: standingsAfter(history, month-1)}
	drafts, err := c.draftSubscriptions(ctx, priced)
	if err != nil {
		return err
	}
	added := additions{}
	for _, p := range priced {
		added.note(p.Ref, month.End(), true)
	}
	all, err := c.issue(ctx, drafts, added, nil)
	if err != nil {
		return err
	}
	if err := c.closeWallets(ctx, all); err != nil {
		return err
	}
	if err := c.settleResellers(ctx, drafts); err != nil {
		return err
	}
	return store.New(tx).NotePhases(ctx, month)
}

type closer struct {
	tx        *database.DB
	terms     *rating.Terms
	month     calendar.Month
	directory *customers.Directory
	standings map[int32]tariff.Standings
}

// draftSubscriptions puts each line on a document of the type of its own month. Of a
// subscription's documents, the one with the oldest line comes first.
func (c *closer) draftSubscriptions(ctx context.Context, priced []rating.PricedMonth) ([]*draft, error) {
	billed, err := c.billedSoFar(ctx, priced)
	if err != nil {
		return nil, err
	}
	type key struct {
		customers.Ref
		kind Type
	}
	var drafts []*draft
	open := map[key]*draft{}
	for _, p := range priced {
		lines := p.Lines
		if p.Month != c.month {
			adjustment, differs := tariff.Adjustment(p.Month, tariff.Total(p.Lines), billed[p.SubscriptionMonth])
			if !differs {
				continue
			}
			lines = []tariff.Line{adjustment}
		}
		k := key{p.Ref, typeIn(c.standings[p.ResellerID].ModeOf(p.Month, c.terms.Reseller(p.ResellerID)))}
		if open[k] == nil {
			open[k] = newDraft(p.Ref, k.kind, c.month, 0)
			drafts = append(drafts, open[k])
		}
		d, total := open[k], tariff.Total(lines)
		d.lines, d.Charged, d.cost = append(d.lines, lines...), d.Charged+total.Sell, d.cost+total.Cost
	}
	slices.SortStableFunc(drafts, func(a, b *draft) int { return a.Compare(b.Ref) })
	return drafts, nil
}

func (c *closer) billedSoFar(ctx context.Context, priced []rating.PricedMonth) (map[rating.SubscriptionMonth]tariff.Amounts, error) {
	var earlier []rating.SubscriptionMonth
	for _, p := range priced {
		if p.Month != c.month {
			earlier = append(earlier, p.SubscriptionMonth)
		}
	}
	resellers, subscriptions, firstDays := rating.MonthColumns(earlier)
	rows, err := store.New(c.tx).BilledSoFar(ctx, resellers, subscriptions, firstDays)
	billed := make(map[rating.SubscriptionMonth]tariff.Amounts, len(rows))
	for _, row := range rows {
		ref := customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID}
		billed[rating.SubscriptionMonth{Ref: ref, Month: row.Month}] = tariff.Amounts{Sell: money.Cents(row.Sell), Cost: money.Cents(row.Cost)}
	}
	return billed, err
}

// issue numbers the drafts, lets each account's money pay them, and stores them.
// Once they have numbers, beforeSettling may add to the accounts.
func (c *closer) issue(ctx context.Context, drafts []*draft, added additions, beforeSettling func(accounts)) (accounts, error) {
	for _, d := range drafts {
		added.note(d.Ref, d.At, d.Charged >= 0)
	}
	all, err := loadAccounts(ctx, c.tx, c.terms, added)
	if err != nil {
		return nil, err
	}
	if err := number(ctx, c.tx, drafts); err != nil {
		return nil, err
	}
	for _, d := range drafts {
		all[d.Ref].Bills = append(all[d.Ref].Bills, &d.Bill)
	}
	if beforeSettling != nil {
		beforeSettling(all)
	}
	for _, a := range all {
		a.settle()
	}
	if err := storeDrafts(ctx, c.tx, c.directory, drafts); err != nil {
		return nil, err
	}
	return all, all.save(ctx, c.tx)
}

func (c *closer) closeWallets(ctx context.Context, all accounts) error {
	refs := slices.DeleteFunc(slices.SortedFunc(maps.Keys(all), customers.Ref.Compare), func(ref customers.Ref) bool { return !all[ref].HasWallet })
	spans := make([]rating.Span, len(refs))
	for i, ref := range refs {
		spans[i] = rating.Span{Ref: ref, Period: calendar.Period{From: (c.month + 1).First()}}
	}
	unbilled, err := rating.Totals(ctx, c.tx, spans)
	if err != nil {
		return err
	}
	ledger, err := credit.Open(ctx, c.tx, refs)
	if err != nil {
		return err
	}
	for i, ref := range refs {
		ledger.Close(ref, c.month, tariff.WalletBalance(all[ref].left, unbilled[i].Sell))
	}
	return ledger.Flush(ctx)
}
