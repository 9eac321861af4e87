package insight

import (
	"context"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Ageing is what is payable to one party by one reseller's accounts, by the days since it fell due.
type Ageing struct {
	Reseller string       `json:"reseller"`
	Payee    tariff.Party `json:"payee" enum:"carrier,reseller"`
	NotDue   money.Cents  `json:"not_due_cents"`
	UpTo30   money.Cents  `json:"up_to_30_days_cents"`
	UpTo60   money.Cents  `json:"up_to_60_days_cents"`
	UpTo90   money.Cents  `json:"up_to_90_days_cents"`
	Older    money.Cents  `json:"over_90_days_cents"`
}

// Buckets returns the amounts, from the newest.
func (a Ageing) Buckets() [5]money.Cents {
	return [5]money.Cents{a.NotDue, a.UpTo30, a.UpTo60, a.UpTo90, a.Older}
}

// Receivables returns them for one reseller or, with no slug, for all that the actor sees.
func Receivables(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, slug string) ([]Ageing, error) {
	return identity.Read(ctx, db, actor, identity.ReadCosts, func(ctx context.Context, tx *database.DB) (all []Ageing, err error) {
		var resellerID int32
		if slug != "" {
			if resellerID, err = tenancy.ResellerID(ctx, tx, slug); err != nil {
				return nil, err
			}
		}
		rows, err := store.New(tx).Receivables(ctx, calendar.DayOf(now), resellerID)
		all = make([]Ageing, len(rows))
		for i, r := range rows {
			all[i] = Ageing{r.Slug, r.Payee, money.Cents(r.NotDue), money.Cents(r.UpTo30), money.Cents(r.UpTo60), money.Cents(r.UpTo90), money.Cents(r.Older)}
		}
		return all, err
	})
}

// Revenue is what has been billed for a month on one plan, with its adjustments and credit notes.
type Revenue struct {
	Month    calendar.Month `json:"month" sql:"t.month"`
	Reseller string         `json:"reseller" sql:"r.slug"`
	Plan     string         `json:"plan" sql:"coalesce(p.code, '')" doc:"Empty for own use."`
	Sell     money.Cents    `json:"sell_cents" sql:"t.sell_cents"`
	Cost     money.Cents    `json:"cost_cents" sql:"t.cost_cents"`
	Margin   money.Cents    `json:"margin_cents" sql:"t.sell_cents - t.cost_cents"`
}

// Revenues lists them, the latest month first.
var Revenues = identity.List[Revenue]{Need: identity.ReadCosts, List: listing.List[Revenue]{
	From: `billing.revenue t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id LEFT JOIN catalog.plans p ON p.reseller_id = t.reseller_id AND p.id = t.plan_id`,
	Key:  []string{"t.month", "t.reseller_id", "t.plan_id"}, NewestFirst: true,
	Filters: []listing.Filter{identity.OfReseller, listing.Equal("month", "t.month", "", listing.Month), {Name: "since", Doc: "The first month.", Where: "t.month >= ?::date", Parse: listing.Month}},
}}
