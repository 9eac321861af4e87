package collection

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"tronco/internal/domain/collection/store"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/money"
)

// Suggestion is something open that an entry may have paid.
type Suggestion struct {
	Match
	PayerName string      `json:"payer_name"`
	Payable   money.Cents `json:"payable_cents"`
	// SameAmount allows for a late payment's fine and interest.
	SameAmount bool `json:"same_amount"`
	Named      bool `json:"named" doc:"The memo has its number, or its payer's name, CPF or CNPJ."`
	// numbered tells that the memo has its very number, which outweighs all that fits its payer's other documents.
	numbered bool
}

func (s Suggestion) weight() (weight int) {
	if s.numbered {
		weight += 2
	}
	if s.Named {
		weight += 2
	}
	if s.SameAmount {
		weight++
	}
	return weight
}

// Suggested is what is known about an entry.
type Suggested struct {
	Suggestions []Suggestion `json:"suggestions" nullable:"false" doc:"The likeliest first."`
	Sure        bool         `json:"sure" doc:"The first has the same amount, is named, and nothing else fits as well."`
	Recorded    string       `json:"recorded,omitzero" doc:"The reference of money of that day and amount that was recorded by other means."`
}

const maxSuggestions = 5

// squeezed keeps only capitals, without accents, and digits.
func squeezed(text string) string {
	return strings.Map(func(r rune) rune {
		if r = unicode.ToUpper(r); 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, norm.NFD.String(text))
}

type payable struct {
	store.PayablesRow
	tariff.Dunning
	// mark is its number as a memo has it.
	mark string
}

// Suggest returns the suggestions for each of some entries.
func Suggest(ctx context.Context, db *database.DB, actor identity.Actor, entries []BankEntry) ([]Suggested, error) {
	return identity.Read(ctx, db, actor, identity.RecordMoney, func(ctx context.Context, tx *database.DB) ([]Suggested, error) {
		if len(entries) == 0 {
			return nil, nil
		}
		rows, err := store.New(tx).Payables(ctx, boundsOf(actor, entries))
		if err != nil {
			return nil, err
		}
		settings, err := store.New(tx).Dunning(ctx)
		if err != nil {
			return nil, err
		}
		resellers, open := map[int32]store.DunningRow{}, make([]payable, len(rows))
		for _, row := range settings {
			resellers[row.ResellerID] = row
		}
		for i, row := range rows {
			reseller := resellers[row.ResellerID]
			if open[i] = (payable{row, reseller.Dunning, squeezed(row.Subject)}); row.PayerDocument == string(reseller.Document) {
				open[i].Dunning = tenancy.StandardDunning
			}
		}
		recorded, err := recordedAlike(ctx, tx, actor, entries)
		all := make([]Suggested, len(entries))
		for i, entry := range entries {
			all[i] = suggestFor(entry, open)
			if all[i].Recorded = recorded[entry.ID]; all[i].Recorded != "" {
				all[i].Sure = false
			}
		}
		return all, err
	})
}

// boundsOf describes the entries, so that what none of them can have paid is not read.
func boundsOf(actor identity.Actor, entries []BankEntry) store.PayablesParams {
	b := store.PayablesParams{Payee: string(payeeOf(actor)), TopUpDays: topUpDays, Earliest: entries[0].Day, Least: int64(entries[0].Amount)}
	for _, e := range entries {
		b.Earliest, b.Latest = min(b.Earliest, e.Day), max(b.Latest, e.Day)
		b.Least, b.Most = min(b.Least, int64(e.Amount)), max(b.Most, int64(e.Amount))
		b.Memos += squeezed(e.Memo) + " "
	}
	return b
}

func recordedAlike(ctx context.Context, tx *database.DB, actor identity.Actor, entries []BankEntry) (map[int64]string, error) {
	ids, starts, amounts := make([]int64, len(entries)), make([]time.Time, len(entries)), make([]int64, len(entries))
	for i, e := range entries {
		ids[i], starts[i], amounts[i] = e.ID, e.Day.Start(), int64(e.Amount)
	}
	rows, err := store.New(tx).RecordedAlike(ctx, ids, starts, amounts, string(payeeOf(actor)))
	references := map[int64]string{}
	for _, row := range rows {
		references[row.KID] = row.Reference
	}
	return references, err
}

func suggestFor(entry BankEntry, open []payable) Suggested {
	memo, found := squeezed(entry.Memo), []Suggestion{}
	for _, p := range open {
		s := Suggestion{Match: Match{Subject: p.Subject}, PayerName: p.PayerName, Payable: money.Cents(p.Payable)}
		late := tariff.LateFeesOf(s.Payable, p.DueDate, entry.Day, p.Fine, p.Interest)
		if s.SameAmount = entry.Amount == s.Payable; entry.Amount == s.Payable+late.Fine+late.Interest {
			s.SameAmount, s.Fine, s.Interest = true, late.Fine, late.Interest
		}
		s.numbered = strings.Contains(memo, p.mark)
		s.Named = s.numbered || strings.Contains(memo, p.PayerDocument) || p.PayerMark != "" && strings.Contains(memo, p.PayerMark)
		if s.weight() > 0 && entry.Day >= p.Since {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b Suggestion) int { return cmp.Or(b.weight()-a.weight(), cmp.Compare(a.Subject, b.Subject)) })
	sure := len(found) > 0 && found[0].SameAmount && found[0].Named && (len(found) == 1 || found[1].weight() < found[0].weight())
	return Suggested{Suggestions: found[:min(maxSuggestions, len(found))], Sure: sure}
}
