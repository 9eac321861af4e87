package rating

import (
	"context"
	"slices"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// ListedCall is a rated call as lists show it.
type ListedCall struct {
	customers.Owner
	ID          string             `json:"id" sql:"coalesce(nullif(c.id_text, ''), c.id_number::text)" doc:"The switch's id of the call."`
	StartedAt   time.Time          `json:"started_at" sql:"c.started_at"`
	Day         calendar.Day       `json:"day" sql:"t.day" doc:"In São Paulo."`
	Account     string             `json:"accountcode" sql:"c.accountcode"`
	Number      string             `json:"number" sql:"c.number"`
	Destination tariff.Destination `json:"destination" sql:"c.destination" enum:"landline_br,mobile_br,other,free"`
	Seconds     int32              `json:"seconds" sql:"c.raw_seconds"`
	Billed      int32              `json:"billed_seconds" sql:"c.billed_seconds"`
	Included    int32              `json:"included_seconds" sql:"c.included_seconds"`
	Sell        money.Micros       `json:"sell_cents" sql:"c.sell_micros"`
	Cost        *money.Micros      `json:"cost_cents,omitzero" sql:"c.cost_micros" only:"costs"`
	Import      int32              `json:"import,omitzero" sql:"c.import_id" only:"carrier"`
}

// Own use sells at cost, so it is only for those who may see costs.
func withoutOwnUse(actor identity.Actor) string {
	if actor.CustomerID != 0 || actor.Can(identity.ReadCosts) {
		return customers.OwnSubscriptions(actor)
	}
	return "t.subscription_id NOT IN " + customers.OwnUseSubscriptions
}

// CallList lists calls, a subscription at a time and oldest first. It finds them through
// the daily totals, which say on which days to look, so the calls need no index of their own for it.
var CallList = identity.List[ListedCall]{Need: identity.ReadCalls, Narrow: withoutOwnUse, List: listing.List[ListedCall]{
	From: "rating.usage_records t" + customers.JoinOwner + ` LEFT JOIN rating.rated_calls c
		ON c.reseller_id = t.reseller_id AND c.day = t.day AND c.subscription_id = t.subscription_id
		AND c.started_at >= t.day::timestamp AT TIME ZONE 'UTC' AND c.started_at < (t.day + 2)::timestamp AT TIME ZONE 'UTC'`,
	Where: "t.calls > 0", Key: []string{"t.reseller_id", "t.subscription_id", "t.day", "c.started_at", "c.id_number", "c.source_id", "c.id_text"},
	Filters: slices.Concat(customers.OwnerFilters, listing.During("", "t.day"), []listing.Filter{
		// The coalesce keeps the join a left one, and so in this order.
		{Name: "number", Doc: "Part of the called number.", Where: "coalesce(strpos(c.number, ?) > 0, false)"},
		{Name: "destination", Doc: "landline_br, mobile_br, other or free.", Where: "coalesce(c.destination = ?, false)", Parse: parseDestination},
	}),
}}

func parseDestination(text string) (any, error) {
	var to tariff.Destination
	err := to.UnmarshalText([]byte(text))
	return int16(to), err
}

// DailyUsage is what a subscription's calls of one day add up to.
type DailyUsage struct {
	customers.Owner
	Day      calendar.Day  `json:"day" sql:"t.day"`
	Calls    int64         `json:"calls" sql:"t.calls"`
	Landline int64         `json:"landline_seconds" sql:"t.landline_seconds"`
	Mobile   int64         `json:"mobile_seconds" sql:"t.mobile_seconds"`
	Sell     money.Micros  `json:"sell_cents" sql:"t.sell_micros"`
	Cost     *money.Micros `json:"cost_cents,omitzero" sql:"t.cost_micros" only:"costs"`
}

// UsageList lists daily totals.
var UsageList = identity.List[DailyUsage]{Need: identity.ReadCalls, Narrow: withoutOwnUse, List: listing.List[DailyUsage]{
	From: "rating.usage_records t" + customers.JoinOwner, Where: "t.calls > 0", Key: []string{"t.reseller_id", "t.subscription_id", "t.day"},
	Filters: slices.Concat(customers.OwnerFilters, listing.During("", "t.day")),
}}

// ListedReservation is an authorised call that has not been ended.
type ListedReservation struct {
	customers.Owner
	CallID    string       `json:"call_id" sql:"coalesce(nullif(t.id_text, ''), t.id_number::text)"`
	State     State        `json:"state" sql:"t.state" enum:"open,expired,unreported"`
	Account   string       `json:"accountcode" sql:"t.accountcode"`
	Number    string       `json:"number" sql:"t.number"`
	StartedAt time.Time    `json:"started_at" sql:"t.started_at"`
	ExpiresAt time.Time    `json:"expires_at" sql:"t.expires_at"`
	Granted   int32        `json:"granted_seconds" sql:"t.granted_seconds"`
	Reserved  money.Micros `json:"reserved_cents" sql:"t.sell_micros"`
}

func reservationList(where string, more ...listing.Filter) identity.List[ListedReservation] {
	return identity.List[ListedReservation]{Need: identity.ReadCalls, Narrow: withoutOwnUse, List: listing.List[ListedReservation]{
		From: "rating.reservations t" + customers.JoinOwner, Where: where,
		Key: []string{"t.reseller_id", "t.subscription_id", "t.id_number", "t.source_id", "t.id_text"}, Filters: slices.Concat(customers.OwnerFilters, more),
	}}
}

// The calls in progress, and those that were neither ended nor recorded in time.
var (
	OpenReservations   = reservationList("t.state = 'open'")
	LapsedReservations = reservationList("t.state IN ('expired', 'unreported')", listing.OneOf("state", "t.state", string(Expired), string(Unreported)))
)

// HeldCall is a call that is not rated.
type HeldCall struct {
	ID        int64     `json:"id" sql:"t.id"`
	Cause     Cause     `json:"cause" sql:"t.cause" enum:"unknown_account,unknown_destination,conflict,discarded,not_billable"`
	Source    string    `json:"source" sql:"o.name"`
	CallID    string    `json:"call_id" sql:"coalesce(nullif(t.id_text, ''), t.id_number::text)"`
	Import    int32     `json:"import" sql:"t.import_id"`
	File      string    `json:"file" sql:"i.file_name"`
	Line      int32     `json:"line" sql:"t.line"`
	StartedAt time.Time `json:"started_at" sql:"t.started_at"`
	Account   string    `json:"accountcode" sql:"t.accountcode"`
	Number    string    `json:"number" sql:"t.number"`
	Seconds   int32     `json:"seconds" sql:"t.raw_seconds"`
	First     *Version  `json:"first,omitzero" sql:"to_json(rival)" doc:"The version of a conflict that came first, and stands."`
}

// HeldList lists held calls.
var HeldList = identity.List[HeldCall]{Need: identity.ReadCarrier, List: listing.List[HeldCall]{
	From: `rating.held_calls t LEFT JOIN rating.sources o ON o.id = t.source_id LEFT JOIN rating.cdr_imports i ON i.id = t.import_id
		LEFT JOIN LATERAL (
			SELECT to_char(started_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"') AS started_at, accountcode, number, raw_seconds AS seconds FROM (
				SELECT source_id, id_number, id_text, started_at, accountcode, number, raw_seconds FROM rating.rated_calls
				UNION ALL
				SELECT source_id, id_number, id_text, started_at, accountcode, number, raw_seconds FROM rating.held_calls WHERE cause NOT IN ('conflict', 'discarded')
			) v WHERE t.cause = 'conflict' AND (v.source_id, v.id_number, v.started_at, v.id_text) = (t.source_id, t.id_number, t.rival_started_at, t.id_text) LIMIT 1
		) rival ON true`,
	Key: []string{"t.id"},
	Filters: []listing.Filter{
		listing.OneOf("cause", "t.cause", string(UnknownAccount), string(UnknownDestination), string(Conflict), string(Discarded), string(NotBillable)),
		listing.Whether("waiting", "t.cause NOT IN ('discarded', 'not_billable')", "Whether it waits for a person or for the setup, or was set aside."),
		listing.Equal("id", "t.id", "", listing.Number), listing.Equal("source", "o.name", "", nil), listing.Equal("import", "t.import_id::bigint", "", listing.Number),
	},
}}

// ListedImport is one file or batch of calls, or a day of calls that were ended through the API.
type ListedImport struct {
	ID          int32     `json:"id" sql:"t.id"`
	Source      string    `json:"source" sql:"o.name"`
	File        string    `json:"file" sql:"t.file_name"`
	StartedAt   time.Time `json:"started_at" sql:"t.created_at"`
	Finished    bool      `json:"finished" sql:"t.finished"`
	Rated       int64     `json:"rated" sql:"t.rated"`
	NotBillable int64     `json:"not_billable" sql:"t.not_billable"`
	Duplicate   int64     `json:"duplicate" sql:"t.duplicate"`
	Held        int64     `json:"held" sql:"t.held"`
	Rejected    int64     `json:"rejected" sql:"t.rejected"`
}

// ImportList lists imports.
var ImportList = identity.List[ListedImport]{Need: identity.ReadCarrier, List: listing.List[ListedImport]{
	From: "rating.cdr_imports t LEFT JOIN rating.sources o ON o.id = t.source_id", Key: []string{"t.id"}, NewestFirst: true,
	Filters: append(listing.During("t.created_at", ""), listing.Equal("source", "o.name", "", nil)),
}}

// RejectedRow is a row that could not be read.
type RejectedRow struct {
	Import int32  `json:"import" sql:"t.import_id"`
	Line   int32  `json:"line" sql:"t.line"`
	Cause  string `json:"cause" sql:"t.cause"`
}

// RejectedList lists rejected rows.
var RejectedList = identity.List[RejectedRow]{Need: identity.ReadCarrier, List: listing.List[RejectedRow]{
	From: "rating.rejected_rows t", Key: []string{"t.import_id", "t.line", "t.cause"},
	Filters: []listing.Filter{{Name: "import", Where: "t.import_id = ?::bigint", Fixes: "t.import_id", Parse: listing.Number}},
}}

// ListedFile is a file of a watched folder.
type ListedFile struct {
	Source    string `json:"source" sql:"o.name"`
	Name      string `json:"name" sql:"t.name"`
	Size      int64  `json:"size" sql:"t.size"`
	ReadBytes int64  `json:"read_bytes" sql:"t.read_bytes"`
	Failure   string `json:"failure,omitzero" sql:"t.failure"`
}

// FileList lists the files of watched folders.
var FileList = identity.List[ListedFile]{Need: identity.ReadCarrier, List: listing.List[ListedFile]{
	From: "rating.watched_files t LEFT JOIN rating.sources o ON o.id = t.source_id", Key: []string{"t.source_id", "t.name"},
	Filters: []listing.Filter{listing.Equal("source", "o.name", "", nil), listing.Whether("failed", "t.failure <> ''", "")},
}}

// ListedPrefix is a row of the prefix table.
type ListedPrefix struct {
	Prefix      string `json:"prefix" sql:"t.prefix"`
	Destination string `json:"destination" sql:"t.destination"`
	pricing.ListedPeriod
}

// PrefixList lists the prefix table.
var PrefixList = identity.List[ListedPrefix]{Need: identity.ReadSetup, List: listing.List[ListedPrefix]{From: "rating.destination_prefixes t", Key: []string{"t.id"}}}

// CycleList lists the closed months.
var CycleList = identity.List[Cycle]{Need: identity.ReadCarrier, List: listing.List[Cycle]{
	From: "rating.cycles t", Key: []string{"t.month"}, NewestFirst: true, Filters: []listing.Filter{listing.Equal("month", "t.month", "", listing.Month)},
}}

// AllSources returns every source.
func AllSources(ctx context.Context, db *database.DB, actor identity.Actor) ([]Source, error) {
	return identity.Read(ctx, db, actor, identity.ReadCarrier, Sources)
}
