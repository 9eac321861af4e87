package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"tronco/internal/connector/numberfile"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/numbers"
	"tronco/internal/value/phone"
)

// OneNumber names a number of the stock.
type OneNumber struct {
	Number phone.DID `json:"number"`
}

// ReservedUntil is when a reservation expires.
type ReservedUntil struct {
	Until time.Time `json:"reserved_until"`
}

type ofReseller[T any] struct {
	ResellerPath
	Body T
}

func (a *api) stock() {
	listAndExport(a, "stock", "List the whole stock or, for a reseller, the numbers that it has taken from it", numbers.Stock)
	list(a, "free-numbers", "Search the free numbers", numbers.Offers)
	list(a, "area-codes", "List the stock's area codes", numbers.Areas)
	add(a, route{pattern: "POST /stock", id: "add-numbers", summary: "Add ranges of numbers to the stock", need: identity.ManageNumbers},
		func(ctx context.Context, c *request, in *body[[]numbers.Block]) (numbers.Imported, error) {
			return numbers.Import(ctx, c.db, c.actor, in.Body)
		})
	add(a, route{
		pattern: "POST /stock/imports", id: "import-numbers", summary: "Add a table of numbers to the stock", need: identity.ManageNumbers,
		description: "It has a column number, or the columns first and last, and may have area_code, quantity, city and quarantine_days. One bad row refuses the file.",
		upload:      &upload{numberfile.MaxBytes, map[string]*huma.Schema{csvType: binary, xlsxType: binary}},
	}, func(ctx context.Context, c *request, _ *none) (numbers.Imported, error) {
		blocks, err := numberfile.Read(c.file)
		if err != nil {
			return numbers.Imported{}, err
		}
		return numbers.Import(ctx, c.db, c.actor, blocks)
	})
	add(a, route{pattern: "POST /stock/removals", id: "remove-numbers", summary: "Take a range out of the stock, but for what is reserved or assigned", need: identity.ManageNumbers},
		func(ctx context.Context, c *request, in *body[numbers.Span]) (numbers.Removed, error) {
			return numbers.Remove(ctx, c.db, c.actor, in.Body)
		})
	add(a, route{pattern: "POST /stock/waivers", id: "waive-quarantine", summary: "Let a number that leaves a subscription go to another customer at once", need: identity.ManageNumbers},
		func(ctx context.Context, c *request, in *body[OneNumber]) (none, error) {
			return none{}, numbers.WaiveQuarantine(ctx, c.db, c.actor, c.now, in.Body.Number)
		})
	const at = "/resellers/{reseller}/number-reservations"
	add(a, route{
		pattern: "POST " + at, id: "reserve-numbers", summary: "Reserve numbers, or renew their reservation", need: identity.ManageCustomers,
		description: "Until it expires, only the caller can give them to a subscription, by putting them in its dids.",
	}, func(ctx context.Context, c *request, in *ofReseller[numbers.Reservation]) (ReservedUntil, error) {
		until, err := numbers.Reserve(ctx, c.db, c.actor, c.now, in.Reseller, in.Body)
		return ReservedUntil{until}, err
	})
	add(a, route{pattern: "POST " + at + "/releases", id: "release-number", summary: "End a number's reservation", need: identity.ManageCustomers},
		func(ctx context.Context, c *request, in *ofReseller[OneNumber]) (none, error) {
			return none{}, numbers.Release(ctx, c.db, c.actor, in.Reseller, in.Body.Number)
		})
	a.ports()
}
