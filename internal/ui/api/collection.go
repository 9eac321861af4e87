package api

import (
	"context"
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"tronco/internal/connector/ofx"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/inbox"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// WantedTopUp is a request to pay into a wallet.
type WantedTopUp struct {
	Amount money.Cents `json:"amount_cents" doc:"What the wallet is to get. Any tax goes on top."`
}

// EntryPath names an entry of a bank's statement.
type EntryPath struct {
	Entry int64 `path:"entry"`
}

type (
	topUpPath struct {
		Code string `path:"top_up"`
	}
	matching struct {
		EntryPath
		Body collection.Match
	}
	receivedPath struct {
		ID int64 `path:"received"`
	}
)

func (a *api) collection() {
	list(a, "top-ups", "List requests to pay into a wallet", collection.TopUps)
	add(a, route{
		pattern: "POST " + atSubscription + "/top-ups", id: "ask-top-up", summary: "Get a code to pay into a wallet", need: identity.ReadBilling, created: true,
		description: "Asking again for the same amount gives the same one while that is open. A provider's codes come a moment later.",
	}, func(ctx context.Context, c *request, in *onSubscription[WantedTopUp]) (collection.TopUp, error) {
		code, err := collection.AskTopUp(ctx, c.db, c.actor, c.now, a.HasPayments, in.name(), in.Body.Amount)
		if err != nil {
			return collection.TopUp{}, err
		}
		return collection.TopUpOf(ctx, c.db, c.actor, c.now, code)
	})
	add(a, route{pattern: "GET /top-ups/{top_up}", id: "get-top-up", summary: "Show a top-up, with how to pay it", need: identity.ReadBilling},
		func(ctx context.Context, c *request, in *topUpPath) (collection.TopUp, error) {
			return collection.TopUpOf(ctx, c.db, c.actor, c.now, in.Code)
		})
	a.bank()
	listAndExport(a, "provider-charges", "List the charges at the payment provider", collection.Charges)
	list(a, "inbox", "List what providers and in-house systems have sent", inbox.Messages)
	add(a, route{pattern: "POST /inbox/{received}/retry", id: "retry-received", summary: "Work a message that was refused again", need: identity.CloseMonths},
		func(ctx context.Context, c *request, in *receivedPath) (none, error) {
			return none{}, inbox.Retry(ctx, c.db, c.actor, in.ID)
		})
	list(a, "connector-calls", "List the requests that were made of providers", inbox.Calls)
}

func (a *api) bank() {
	const at = "/bank-entries/{entry}"
	add(a, route{
		pattern: "POST /bank-statements", id: "import-statement", summary: "Store the credits of a bank's OFX statement", need: identity.RecordMoney,
		description: "It is of the caller's own bank: the carrier's or a reseller's. No money moves until an entry is matched.",
		upload:      &upload{ofx.MaxBytes, map[string]*huma.Schema{"application/x-ofx": binary}},
	}, func(ctx context.Context, c *request, _ *none) (collection.Imported, error) {
		statement, err := ofx.Read(c.file.Bytes())
		if err != nil {
			return collection.Imported{}, fault.New("", "%s", err)
		}
		return collection.ImportStatement(ctx, c.db, c.actor, statement.BankEntries())
	})
	listAndExport(a, "bank-entries", "List the credits of the caller's own bank", collection.BankEntries)
	add(a, route{pattern: "GET " + at + "/suggestions", id: "suggest-matches", summary: "Show what an entry may have paid", need: identity.RecordMoney},
		func(ctx context.Context, c *request, in *EntryPath) (collection.Suggested, error) {
			entry, err := collection.BankEntries.One(ctx, c.db, c.actor, "entry", map[string]string{"id": fmt.Sprint(in.Entry)})
			if err != nil {
				return collection.Suggested{}, err
			}
			all, err := collection.Suggest(ctx, c.db, c.actor, []collection.BankEntry{entry})
			if err != nil {
				return collection.Suggested{}, err
			}
			return all[0], nil
		})
	add(a, route{pattern: "POST " + at + "/match", id: "match-entry", summary: "Record an entry as a document's payment or a top-up's deposit", need: identity.RecordMoney},
		func(ctx context.Context, c *request, in *matching) (none, error) {
			return none{}, collection.MatchEntry(ctx, c.db, c.actor, c.now, in.Entry, in.Body)
		})
	add(a, route{pattern: "POST " + at + "/ignore", id: "ignore-entry", summary: "Set an entry aside. It can still be matched", need: identity.RecordMoney},
		func(ctx context.Context, c *request, in *EntryPath) (none, error) {
			return none{}, collection.IgnoreEntry(ctx, c.db, c.actor, in.Entry)
		})
}
