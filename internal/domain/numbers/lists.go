package numbers

import (
	"slices"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/phone"
)

// State is where a number of the stock stands.
type State string

// The states.
const (
	Available   State = "free"
	Reserved    State = "reserved"
	Assigned    State = "assigned"
	Quarantined State = "quarantined"
)

// Offered is a number that any reseller may take.
type Offered struct {
	Number   phone.DID `json:"number" sql:"t.number"`
	AreaCode string    `json:"area_code" sql:"numbers.area_of(t.number)"`
	City     string    `json:"city,omitzero" sql:"t.city"`
}

// Stocked is a number of the stock.
type Stocked struct {
	Offered
	State State `json:"state" sql:"t.state" enum:"free,reserved,assigned,quarantined"`
	customers.Owner
	customers.OfCustomer
	HeldBy     string       `json:"reserved_by,omitzero" sql:"coalesce(t.held_by, '')"`
	HeldUntil  *time.Time   `json:"reserved_until,omitzero" sql:"t.held_until"`
	Note       string       `json:"note,omitzero" sql:"t.note"`
	LeftOn     calendar.Day `json:"left_on,omitzero" sql:"t.left_on" doc:"The first day without its subscription."`
	FreeOn     calendar.Day `json:"free_on,omitzero" sql:"t.free_on" doc:"The first day on which another customer can have it."`
	ResellerID int32        `json:"-" sql:"coalesce(t.reseller_id, 0)" only:"detail"`
}

func parseNumber(text string) (any, error) {
	var number phone.DID
	err := number.UnmarshalText([]byte(text))
	return string(number), err
}

// startsWith is a range of an index, since the colon comes right after the digits.
func startsWith(name, doc string) listing.Filter {
	return listing.Filter{Name: name, Doc: doc, Where: "t.number >= ?::text AND t.number < ?::text || ':'", Parse: func(text string) (any, error) { return phone.Prefix(text) }}
}

var numberFilters = []listing.Filter{
	startsWith("area_code", "Such as 11, or 0800."), startsWith("prefix", "The start of a number, from its area code on."), listing.Equal("number", "t.number", "", parseNumber),
}

// Offers lists the free numbers.
var Offers = identity.List[Offered]{Need: identity.ReadCustomers, StaffOnly: true, List: listing.List[Offered]{
	From: "numbers.stock t", Where: "t.state = 'free'", Key: []string{"t.number"}, Filters: numberFilters,
}}

// Sampler lists the first few free numbers of each area code.
var Sampler = identity.List[Offered]{Need: identity.ReadCustomers, StaffOnly: true, List: listing.List[Offered]{
	From: `numbers.areas a, LATERAL (SELECT * FROM numbers.stock WHERE state = 'free' AND number >= a.prefix AND number < a.prefix || ':' ORDER BY number LIMIT 5) t`,
	Key:  []string{"t.number"},
}}

// Stock lists the whole stock for the carrier, and for a reseller the numbers that it has taken.
var Stock = identity.List[Stocked]{Need: identity.ReadCustomers, StaffOnly: true, List: listing.List[Stocked]{
	From: "numbers.stock t" + customers.JoinOwner, Key: []string{"t.number"},
	Filters: slices.Concat(numberFilters, []listing.Filter{
		identity.OfReseller, listing.OneOf("state", "t.state", string(Available), string(Reserved), string(Assigned), string(Quarantined)),
		{Name: "reserved_by", Doc: "Who holds it.", Where: "t.held_by = ?", Needs: identity.OfReseller.Name},
	}),
}}

// AreaCode is one that has numbers in the stock.
type AreaCode struct {
	Code string `json:"area_code" sql:"t.code"`
}

// Area also says how many, for the carrier.
type Area struct {
	AreaCode
	Total       int64 `json:"total,omitzero" only:"carrier" sql:"t.total"`
	Free        int64 `json:"free,omitzero" only:"carrier" sql:"t.total - coalesce(taken.reserved + taken.assigned + taken.quarantined, 0)"`
	Reserved    int64 `json:"reserved,omitzero" only:"carrier" sql:"coalesce(taken.reserved, 0)"`
	Assigned    int64 `json:"assigned,omitzero" only:"carrier" sql:"coalesce(taken.assigned, 0)"`
	Quarantined int64 `json:"quarantined,omitzero" only:"carrier" sql:"coalesce(taken.quarantined, 0)"`
}

// AreaCodes lists the area codes, without counting anything.
var AreaCodes = identity.List[AreaCode]{Need: identity.ReadCustomers, StaffOnly: true, List: listing.List[AreaCode]{
	From: "numbers.areas t", Where: "t.total > 0", Key: []string{"t.code"},
}}

// Areas lists them with their figures. It counts only the numbers that are taken.
var Areas = identity.List[Area]{Need: identity.ReadCustomers, StaffOnly: true, List: listing.List[Area]{
	From: `numbers.areas t LEFT JOIN LATERAL (
		SELECT count(*) FILTER (WHERE state = 'reserved') AS reserved, count(*) FILTER (WHERE state = 'assigned') AS assigned, count(*) FILTER (WHERE state = 'quarantined') AS quarantined
		FROM numbers.stock WHERE state IN ('reserved', 'assigned', 'quarantined') AND number >= t.prefix AND number < t.prefix || ':') taken ON true`,
	Where: "t.total > 0", Key: []string{"t.code"},
}}

// Port is a request to bring numbers from another carrier.
type Port struct {
	ID string `json:"id" sql:"t.public_id::text"`
	customers.Owner
	customers.OfCustomer
	Numbers     []phone.DID  `json:"numbers" nullable:"false" sql:"t.numbers"`
	Donor       string       `json:"donor" sql:"t.donor"`
	State       Step         `json:"state" sql:"t.state" enum:"requested,submitted,scheduled,completed,rejected,cancelled"`
	Ticket      string       `json:"ticket,omitzero" sql:"t.ticket"`
	RequestedOn calendar.Day `json:"requested_on" sql:"t.requested_on"`
	WantedOn    calendar.Day `json:"wanted_on,omitzero" sql:"t.wanted_on"`
	ScheduledOn calendar.Day `json:"scheduled_on,omitzero" sql:"t.scheduled_on"`
	EndedOn     calendar.Day `json:"ended_on,omitzero" sql:"t.ended_on" doc:"The day on which it was completed, rejected or cancelled."`
	LegalName   string       `json:"legal_name,omitzero" only:"detail" sql:"t.legal_name"`
	Document    string       `json:"document,omitzero" only:"detail" sql:"t.document"`
}

// Ports lists the requests, newest first.
var Ports = identity.List[Port]{Need: identity.ReadCustomers, Narrow: customers.OwnSubscriptions, List: listing.List[Port]{
	From: "numbers.ports t" + customers.JoinOwner, Key: []string{"t.id"}, NewestFirst: true,
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{
		listing.Equal("id", "t.public_id", "", listing.UUID), listing.OneOf("state", "t.state", converted[string](steps)...),
		listing.Whether("open", "t.ended_on IS NULL", "Whether it is still under way."), {Name: "did", Doc: "One of its numbers.", Where: "? = ANY (t.numbers)", Parse: parseNumber},
	}),
}}

const joinPort = " t LEFT JOIN numbers.ports p ON p.reseller_id = t.reseller_id AND p.subscription_id = t.subscription_id AND p.id = t.port_id"

var ofPort = listing.Filter{
	Name: "port", Doc: "A request's id.", Parse: listing.UUID,
	Where: "(t.reseller_id, t.subscription_id, t.port_id) = (SELECT reseller_id, subscription_id, id FROM numbers.ports WHERE public_id = ?)",
}

// PortEvent is a line of a request's history.
type PortEvent struct {
	Port  string       `json:"port" sql:"p.public_id::text"`
	Kind  Step         `json:"kind" sql:"t.kind" enum:"requested,submitted,scheduled,completed,rejected,cancelled,attached,detached,purged"`
	Day   calendar.Day `json:"day,omitzero" sql:"t.day" doc:"The day that was scheduled, or on which the numbers came."`
	Note  string       `json:"note,omitzero" sql:"t.note"`
	Actor string       `json:"actor,omitzero" only:"staff" sql:"t.actor"`
	At    time.Time    `json:"at" sql:"t.created_at"`
}

// Events lists the requests' histories, each newest first.
var Events = identity.List[PortEvent]{Need: identity.ReadCustomers, Narrow: customers.OwnSubscriptions, List: listing.List[PortEvent]{
	From: "numbers.port_events" + joinPort, Key: []string{"t.reseller_id", "t.subscription_id", "t.port_id", "t.id"}, NewestFirst: true,
	Filters: []listing.Filter{identity.OfReseller, ofPort},
}}

// Attachment is a private file of a request.
type Attachment struct {
	ID      string       `json:"id" sql:"t.file_id::text"`
	Port    string       `json:"port" sql:"p.public_id::text"`
	Name    string       `json:"name" sql:"t.name"`
	Size    int64        `json:"size" sql:"t.size"`
	AddedOn calendar.Day `json:"added_on" sql:"t.added_on"`
}

// Attachments lists the requests' files.
var Attachments = identity.List[Attachment]{Need: identity.RequestPorts, Narrow: customers.OwnSubscriptions, List: listing.List[Attachment]{
	From: "numbers.port_files" + joinPort, Key: []string{"t.reseller_id", "t.subscription_id", "t.port_id", "t.file_id"},
	Filters: []listing.Filter{identity.OfReseller, ofPort, listing.Equal("id", "t.file_id", "", listing.UUID)},
}}
