package ofx

import "tronco/internal/domain/collection"

// BankEntries returns the statement's credits as they are stored.
func (s Statement) BankEntries() []collection.BankEntry {
	entries := make([]collection.BankEntry, len(s.Entries))
	for i, e := range s.Entries {
		entries[i] = collection.BankEntry{Fingerprint: e.Fingerprint, Day: e.Day, Amount: e.Amount, Memo: e.Memo}
	}
	return entries
}
