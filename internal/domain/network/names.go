package network

import (
	"context"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/network/store"
	"tronco/internal/platform/database"
)

// Names has the names of some entries.
type Names map[named]string

// Of falls back on the code.
func (n Names) Of(kind Kind, code string) string {
	if name, known := n[named{kind, code}]; known {
		return name
	}
	return code
}

// NamesIn returns the names of all that some of a reseller's rows are about, which the actor has been shown.
func NamesIn(ctx context.Context, db *database.DB, actor identity.Actor, resellerID int32, rows []Row) (Names, error) {
	var codes []string
	for _, row := range rows {
		for _, ref := range row.Refs() {
			if *ref.Code != "" {
				codes = append(codes, *ref.Code)
			}
		}
	}
	return identity.Read(ctx, db, actor, identity.ReadProposals, func(ctx context.Context, tx *database.DB) (Names, error) {
		found, err := store.New(tx).EntryNames(ctx, resellerID, codes)
		names := make(Names, len(found))
		for _, entry := range found {
			names[named{Kind(entry.Kind), entry.Code}] = entry.Name
		}
		return names, err
	})
}
