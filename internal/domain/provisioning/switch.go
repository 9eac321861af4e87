// Package provisioning keeps the switch's subscribers, call limits, blocks and numbers as the books want them.
// Nobody queues commands: the wanted state is derived from the day's rows, and a job or a person brings the switch to it.
package provisioning

import (
	"context"
	"strings"

	"tronco/internal/value/phone"
)

// Driver talks to a switch. Its errors are those of remote, and hold no password. Only Connect takes one.
type Driver interface {
	// Subscriber returns nil for one that the switch does not have.
	Subscriber(ctx context.Context, account Account) (*Subscriber, error)
	DIDs(ctx context.Context, account Account) ([]DID, error)

	Create(ctx context.Context, account Account, subscriber NewSubscriber) error
	// Update sets the call limit, unless that is zero, and the rate plan. It keeps every other field.
	Update(ctx context.Context, account Account, callLimit, ratePlan int32) error
	// BarOutgoing sets or lifts the switch's own block of outgoing calls.
	BarOutgoing(ctx context.Context, account Account, barred bool) error
	// SetPassword takes effect with no Reload.
	SetPassword(ctx context.Context, account Account, password string) error
	Remove(ctx context.Context, account Account) error
	// AddDID returns the number's ID on the switch.
	AddDID(ctx context.Context, account Account, number phone.DID) (int64, error)
	RemoveDID(ctx context.Context, account Account, did DID) error
	// Reload has the switch take up what was written of a subscriber.
	Reload(ctx context.Context, account Account) error
	ReloadDID(ctx context.Context, account Account, did DID) error
}

// Account names a subscriber.
type Account struct{ Username, Domain string }

func accountOf(code string) Account {
	username, domain, _ := strings.Cut(code, "@")
	return Account{username, domain}
}

// String returns the account code.
func (a Account) String() string { return a.Username + "@" + a.Domain }

// Subscriber is what tronco minds of one.
type Subscriber struct {
	CallLimit, RatePlan int32
	Barred              bool
	// Mark is the one that it was created with, or whatever else is in that field.
	Mark string
}

// NewSubscriber is one to be created.
type NewSubscriber struct {
	Subscriber
	Profile  string
	AreaCode int32
	// Nobody is ever told these two.
	Password, PortalPassword string
}

// DID is a number that rings at a subscriber.
type DID struct {
	ID     int64
	Number phone.DID
}
