// Package credit owns prepaid wallets and their ledger.
package credit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tronco/internal/domain/credit/store"
	"tronco/internal/domain/customers"
	"tronco/internal/platform/database"
	"tronco/internal/platform/pgcopy"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Kind is why a ledger entry was made.
type Kind string

// The kinds of entry.
const (
	CallDebit  Kind = "call"
	Reversal   Kind = "reversal"
	Close      Kind = "close"
	Deposit    Kind = "deposit"
	Credit     Kind = "credit"
	Adjustment Kind = "adjustment"
	Refund     Kind = "refund"
	// TakenBack is for a payment or a deposit that was reversed.
	TakenBack Kind = "taken_back"
)

// Call names the call that an entry is for.
type Call struct {
	customers.Ref
	SourceID  int32
	IDNumber  int64
	StartedAt time.Time
}

// Ledger gathers entries for wallets whose subscriptions the transaction has locked.
type Ledger struct {
	tx      *database.DB
	wallets map[customers.Ref]*wallet
	entries []entry
}

type wallet struct {
	balance money.Micros
	entries int64
}

// Open returns a ledger for the wallets of these subscriptions.
func Open(ctx context.Context, tx *database.DB, refs []customers.Ref) (*Ledger, error) {
	ledger := &Ledger{tx: tx, wallets: map[customers.Ref]*wallet{}}
	if len(refs) == 0 {
		return ledger, nil
	}
	resellers, subscriptions := customers.Columns(customers.Distinct(refs))
	rows, err := store.New(tx).Wallets(ctx, resellers, subscriptions)
	for _, row := range rows {
		ref := customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID}
		ledger.wallets[ref] = &wallet{balance: row.BalanceMicros, entries: row.Entries}
	}
	return ledger, err
}

// Balance returns what a wallet holds, counting the entries gathered so far.
func (l *Ledger) Balance(ref customers.Ref) money.Micros { return l.wallets[ref].balance }

// Debit charges a call to its wallet. What the balance cannot cover is recorded as unrecovered.
func (l *Ledger) Debit(call Call, sell money.Micros) {
	if sell > 0 {
		paid, unrecovered := tariff.Debit(l.Balance(call.Ref), sell)
		l.add(call, CallDebit, -paid, unrecovered, "")
	}
}

// Reverse gives back what calls took from their wallets.
func (l *Ledger) Reverse(ctx context.Context, calls []Call) error {
	if len(calls) == 0 {
		return nil
	}
	refs, starts := make([]customers.Ref, len(calls)), make([]time.Time, len(calls))
	for i, call := range calls {
		refs[i], starts[i] = call.Ref, call.StartedAt
	}
	resellers, subscriptions := customers.Columns(customers.Distinct(refs))
	rows, err := store.New(l.tx).CallDebits(ctx, resellers, subscriptions,
		slices.MinFunc(starts, time.Time.Compare), slices.MaxFunc(starts, time.Time.Compare))
	if err != nil {
		return err
	}
	type key struct {
		subscriptionID, sourceID int32
		idNumber, start          int64
	}
	debits := make(map[key]store.CallDebitsRow, len(rows))
	for _, row := range rows {
		debits[key{row.SubscriptionID, row.SourceID, row.IDNumber, row.StartedAt.Unix()}] = row
	}
	for _, call := range calls {
		debit := debits[key{call.SubscriptionID, call.SourceID, call.IDNumber, call.StartedAt.Unix()}]
		if debit.Amount != 0 || debit.Unrecovered != 0 {
			l.add(call, Reversal, money.Micros(-debit.Amount), money.Micros(-debit.Unrecovered), "")
		}
	}
	return nil
}

// Post moves a wallet by money that came in or went out.
func (l *Ledger) Post(ref customers.Ref, kind Kind, amount money.Cents, reference string) {
	paid, unrecovered := tariff.Debit(l.Balance(ref), -amount.Micros())
	l.add(Call{Ref: ref}, kind, -paid, unrecovered, reference)
}

// Close makes the entry that brings a wallet to its balance after a month's close.
func (l *Ledger) Close(ref customers.Ref, month calendar.Month, balance money.Micros) {
	l.add(Call{Ref: ref}, Close, balance-l.Balance(ref), 0, month.String())
}

type entry struct {
	Call
	position                          int64
	kind                              Kind
	reference                         string
	amount, unrecovered, balanceAfter money.Micros
}

func (l *Ledger) add(call Call, kind Kind, amount, unrecovered money.Micros, reference string) {
	wallet := l.wallets[call.Ref]
	wallet.balance += amount
	wallet.entries++
	l.entries = append(l.entries, entry{call, wallet.entries, kind, reference, amount, unrecovered, wallet.balance})
}

const ledgerColumns = `billing.credit_ledger (reseller_id, subscription_id, position, kind, amount_micros, unrecovered_micros,
	balance_after_micros, reference, call_source_id, call_id_number, call_started_at)`

func (e *entry) encode(rows *pgcopy.Rows) {
	rows.Row(11)
	rows.Int32(e.ResellerID)
	rows.Int32(e.SubscriptionID)
	rows.Int64(e.position)
	rows.Text(string(e.kind))
	rows.Int64(int64(e.amount))
	rows.Int64(int64(e.unrecovered))
	rows.Int64(int64(e.balanceAfter))
	rows.Text(e.reference)
	if e.SourceID == 0 {
		rows.Null()
		rows.Null()
		rows.Null()
		return
	}
	rows.Int32(e.SourceID)
	rows.Int64(e.IDNumber)
	rows.Time(e.StartedAt)
}

// Flush stores the entries, a wallet at a time so that each stays together on disk. The database moves the balances by them.
func (l *Ledger) Flush(ctx context.Context) error {
	entries := l.entries
	if l.entries = nil; len(entries) == 0 {
		return nil
	}
	order := make([]uint64, len(entries)) // the wallet above, the entry's place in the list below
	for i := range entries {
		order[i] = uint64(entries[i].SubscriptionID)<<32 | uint64(i)
	}
	slices.Sort(order)
	rows := pgcopy.Stream(len(entries), func(i int, rows *pgcopy.Rows) { entries[uint32(order[i])].encode(rows) })
	if err := l.tx.CopyBinary(ctx, ledgerColumns, rows); err != nil {
		return fmt.Errorf("writing the ledger: %w", err)
	}
	return nil
}
