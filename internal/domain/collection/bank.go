package collection

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"tronco/internal/domain/collection/store"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// BankEntry is money that a statement shows coming into the carrier's account, or a reseller's.
type BankEntry struct {
	ID      int64        `json:"id" sql:"t.id"`
	Day     calendar.Day `json:"day" sql:"t.day"`
	Amount  money.Cents  `json:"amount_cents" sql:"t.amount_cents"`
	Memo    string       `json:"memo" sql:"t.memo"`
	Status  string       `json:"status" sql:"t.status" enum:"open,matched,ignored"`
	Subject string       `json:"subject,omitzero" sql:"t.subject" doc:"The document or the top-up that it paid."`
	// Fingerprint is the same whichever statement has the entry.
	Fingerprint string `json:"-"`
}

// BankEntries lists the actor's own bank's entries.
var BankEntries = identity.List[BankEntry]{
	Need: identity.RecordMoney, Narrow: func(a identity.Actor) string { return fmt.Sprint("t.reseller_id = ", ownerOf(a)) },
	List: listing.List[BankEntry]{
		From: "collection.bank_entries t", Key: []string{"t.id"}, NewestFirst: true,
		Filters: []listing.Filter{listing.OneOf("status", "t.status", "open", "matched", "ignored"), listing.Equal("id", "t.id", "", listing.Number)},
	},
}

func ownerOf(actor identity.Actor) int32 {
	if actor.IsCarrier() {
		return 0
	}
	return actor.ResellerID
}

func payeeOf(actor identity.Actor) tariff.Party {
	if actor.IsCarrier() {
		return tariff.CarrierParty
	}
	return tariff.ResellerParty
}

// Imported is what a statement added.
type Imported struct {
	New   int64 `json:"new"`
	Known int64 `json:"known" doc:"Entries that an earlier statement had."`
}

// ImportStatement stores a statement's entries. No money moves until a person matches one.
func ImportStatement(ctx context.Context, db *database.DB, actor identity.Actor, entries []BankEntry) (imported Imported, err error) {
	rows := store.AddEntriesParams{ResellerID: ownerOf(actor)}
	for _, e := range entries {
		rows.Fingerprints, rows.Days = append(rows.Fingerprints, e.Fingerprint), append(rows.Days, e.Day)
		rows.Amounts, rows.Memos = append(rows.Amounts, int64(e.Amount)), append(rows.Memos, e.Memo)
	}
	err = actor.Do(ctx, db, identity.RecordMoney, nil, func(tx *database.DB) error {
		imported.New, err = store.New(tx).AddEntries(ctx, rows)
		return err
	})
	imported.Known = int64(len(entries)) - imported.New
	return imported, err
}

// Match is a person's word on what an entry paid.
type Match struct {
	Subject  string      `json:"subject" doc:"A document's number, or a top-up's code."`
	Fine     money.Cents `json:"fine_cents,omitzero" doc:"The part of the entry that is a fine."`
	Interest money.Cents `json:"interest_cents,omitzero"`
}

func onEntry(ctx context.Context, db *database.DB, actor identity.Actor, id int64, work func(tx *database.DB, e store.LockEntryRow, reference string) (status, subject string, err error)) error {
	return actor.Do(ctx, db, identity.RecordMoney, nil, func(tx *database.DB) error {
		found, err := store.New(tx).LockEntry(ctx, ownerOf(actor), id)
		if len(found) == 0 {
			return cmp.Or(err, fault.NotFound.New("there is no such entry"))
		}
		reference := fmt.Sprint("bank:", id)
		if found[0].Matches > 0 {
			if kept, err := store.New(tx).KeptOfEntry(ctx, reference); err != nil || kept > 0 {
				return cmp.Or(err, fault.Conflict.New("this entry has been matched already; to match it again, take its payment back first"))
			}
			reference = fmt.Sprint(reference, ":", found[0].Matches+1)
		}
		status, subject, err := work(tx, found[0], reference)
		if err != nil {
			return err
		}
		return store.New(tx).SettleEntry(ctx, ownerOf(actor), id, status, subject)
	})
}

// MatchEntry records an entry as a payment or a deposit.
func MatchEntry(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, id int64, match Match) error {
	subject := strings.ToUpper(strings.TrimSpace(match.Subject))
	return onEntry(ctx, db, actor, id, func(tx *database.DB, e store.LockEntryRow, reference string) (string, string, error) {
		payees, err := store.New(tx).PayeeOf(ctx, subject)
		if len(payees) == 0 {
			return "", "", cmp.Or(err, fault.NotFound.New("there is no document %q", subject))
		}
		// A receipt is booked as held by whoever collects its subject.
		if tariff.Party(payees[0]) != payeeOf(actor) {
			return "", "", fault.Conflict.New("%s is not paid into this bank account", subject)
		}
		_, err = Receive(ctx, tx, actor, now, Money{
			Subject: subject, Reference: reference, Ours: true, Amount: e.AmountCents,
			Late: tariff.LateFees{Fine: match.Fine, Interest: match.Interest}, PaidAt: OnDay(e.Day, now),
		})
		return "matched", subject, err
	})
}

// IgnoreEntry sets aside an entry that is no customer's payment, or that was recorded by other means. It can still be matched.
func IgnoreEntry(ctx context.Context, db *database.DB, actor identity.Actor, id int64) error {
	return onEntry(ctx, db, actor, id, func(*database.DB, store.LockEntryRow, string) (string, string, error) { return "ignored", "", nil })
}
