package provisioning

import (
	"cmp"
	"context"

	"tronco/internal/domain/provisioning/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

// Switch is a Driver behind the LAB guard. Only Connect makes one, so nothing can be handed a driver in its place.
type Switch interface {
	Driver
	address() string
}

// ErrLab is the guard's refusal. It names nothing, since a number that moves may come from another tenant.
var ErrLab = fault.Conflict.New("the switch is in LAB mode, and this is outside its allowlist")

// guard does not embed its driver, so a new method cannot pass unguarded.
type guard struct {
	driver Driver
	db     *database.DB
	at     string
}

type askerKey struct{}

// askedBy names whoever the log of refusals is to show.
func askedBy(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, askerKey{}, name)
}

// write has a transaction of its own, so a refusal stays logged whatever becomes of the caller's. The lock keeps
// an update, which writes back the password that it read, from crossing a change of that password.
func (g guard) write(ctx context.Context, action string, account Account, number phone.DID, work func() error) error {
	var outcome error
	err := g.db.Transact(ctx, itself, func(tx *database.DB) error {
		q, names := store.New(tx), []string{account.String()}
		if number != "" {
			names = append(names, string(number))
		}
		if err := q.LockAccount(ctx, account.String()); err != nil {
			return err
		}
		allowed, err := q.MayWrite(ctx, g.at, names)
		if err != nil {
			return err
		}
		if allowed {
			outcome = work()
			return nil
		}
		outcome = ErrLab
		asker, _ := ctx.Value(askerKey{}).(string)
		return q.NoteRefusal(ctx, action, account.String(), string(number), cmp.Or(asker, itself.Name))
	})
	return cmp.Or(err, outcome)
}

func (g guard) address() string { return g.at }

func (g guard) Subscriber(ctx context.Context, account Account) (*Subscriber, error) {
	return g.driver.Subscriber(ctx, account)
}

func (g guard) DIDs(ctx context.Context, account Account) ([]DID, error) {
	return g.driver.DIDs(ctx, account)
}

func (g guard) Create(ctx context.Context, account Account, subscriber NewSubscriber) error {
	return g.write(ctx, "create", account, "", func() error { return g.driver.Create(ctx, account, subscriber) })
}

func (g guard) Update(ctx context.Context, account Account, callLimit, ratePlan int32) error {
	return g.write(ctx, "update", account, "", func() error { return g.driver.Update(ctx, account, callLimit, ratePlan) })
}

func (g guard) BarOutgoing(ctx context.Context, account Account, barred bool) error {
	action := "unblock"
	if barred {
		action = "block"
	}
	return g.write(ctx, action, account, "", func() error { return g.driver.BarOutgoing(ctx, account, barred) })
}

func (g guard) SetPassword(ctx context.Context, account Account, password string) error {
	return g.write(ctx, "password", account, "", func() error { return g.driver.SetPassword(ctx, account, password) })
}

func (g guard) Remove(ctx context.Context, account Account) error {
	return g.write(ctx, "remove", account, "", func() error { return g.driver.Remove(ctx, account) })
}

func (g guard) AddDID(ctx context.Context, account Account, number phone.DID) (id int64, err error) {
	err = g.write(ctx, "add_did", account, number, func() (err error) {
		id, err = g.driver.AddDID(ctx, account, number)
		return err
	})
	return id, err
}

func (g guard) RemoveDID(ctx context.Context, account Account, did DID) error {
	return g.write(ctx, "remove_did", account, did.Number, func() error { return g.driver.RemoveDID(ctx, account, did) })
}

func (g guard) Reload(ctx context.Context, account Account) error {
	return g.write(ctx, "reload", account, "", func() error { return g.driver.Reload(ctx, account) })
}

func (g guard) ReloadDID(ctx context.Context, account Account, did DID) error {
	return g.write(ctx, "reload", account, did.Number, func() error { return g.driver.ReloadDID(ctx, account, did) })
}
