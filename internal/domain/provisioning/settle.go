package provisioning

import (
	"cmp"
	"context"
	"slices"

	"tronco/internal/domain/provisioning/store"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

// A switch that asks nobody before a call should have some limit, even where no channels are on record.
const startingLimit = 2

// settle brings one subscriber to its wanted state. It looks before it writes, so it can be repeated from any point.
func (p Provisioner) settle(ctx context.Context, c connection, row store.ProvisioningSubscriber) error {
	s, err := look(ctx, p.Switch, c, row)
	if err != nil {
		return err
	}
	forget := func(q *store.Queries) error { return q.Forget(ctx, []string{row.Accountcode}) }
	isStranger := s.found != nil && !isKept(row.Origin) && s.found.Mark != c.Mark
	switch {
	case s.wanted.Phase != InService && (s.found == nil || isStranger):
		return p.write(ctx, forget)
	case isStranger:
		return p.noteStranger(ctx, row, s)
	}
	// An earlier try may have written, and stopped before its reload.
	w := &writer{Provisioner: p, sight: s, wrote: row.Tries > 0}
	if row.Tries > 0 {
		w.toReload = slices.DeleteFunc(slices.Clone(s.dids), func(did DID) bool { return !slices.Contains(s.wanted.DIDs, did.Number) })
	}
	if s.found == nil {
		if err := w.create(ctx, c, row.Origin); err != nil {
			return err
		}
	}
	if s.found == nil || !isKept(row.Origin) {
		if err := p.write(ctx, func(q *store.Queries) error { return q.NoteCreated(ctx, row.Accountcode) }); err != nil {
			return err
		}
	}
	if row.StalePassword {
		if err := w.replacePassword(ctx); err != nil {
			return err
		}
	}
	if err := w.bringAbout(ctx, row.Claimed); err != nil {
		return err
	}
	// Without the mark it may be another of the same name, and a number that somebody else put on it shows that it is still of use.
	if s.wanted.Phase == Gone && s.found.Mark == c.Mark && len(w.dids) == 0 {
		if err := p.Switch.Remove(ctx, s.account); err != nil {
			return err
		}
	}
	if s.wanted.Phase == Gone {
		return p.write(ctx, forget)
	}
	return p.write(ctx, func(q *store.Queries) error {
		return q.Confirm(ctx, store.ConfirmParams{
			Accountcode: row.Accountcode, Revision: row.Revision, Confirmed: row.Wanted, Claimed: convert[string](s.wanted.DIDs), Differences: encode(w.differences()), At: p.Now(),
		})
	})
}

// noteStranger leaves alone a subscriber that tronco did not create. Anyone who can type an account code could otherwise take it over.
func (p Provisioner) noteStranger(ctx context.Context, row store.ProvisioningSubscriber, s sight) error {
	stranger := store.NoteStrangerParams{Accountcode: row.Accountcode, Obstacle: string(Taken), Differences: encode([]Difference{}), FoundWith: []string{}, At: p.Now()}
	if row.Origin != issued {
		stranger.Obstacle, stranger.Differences = string(Found), encode(s.differences())
		for _, did := range s.dids {
			stranger.FoundWith = append(stranger.FoundWith, string(did.Number))
		}
	}
	return p.write(ctx, func(q *store.Queries) error {
		return cmp.Or(q.NoteUsed(ctx, row.ResellerID, row.Accountcode, false), q.NoteStranger(ctx, stranger),
			q.NoteChanges(ctx, []int32{row.ResellerID}, []int32{row.SubscriptionID}))
	})
}

// writer makes one subscriber's writes, and keeps its sight up to date with them.
type writer struct {
	Provisioner
	sight
	wrote    bool
	toReload []DID
}

func (w *writer) create(ctx context.Context, c connection, origin string) error {
	if !isKept(origin) && !inRanges(w.account.Username) {
		// Resellers share a domain, where a subscriber named 190, or after a phone number, could get the calls to it.
		return fault.Conflict.New("the switch has no such subscriber, and tronco creates only usernames of the 750, 850 and 950 ranges")
	}
	subscriber := NewSubscriber{Subscriber: w.target, Profile: c.Profile, AreaCode: c.AreaCode, Password: randomPassword(), PortalPassword: randomPassword()}
	subscriber.CallLimit = cmp.Or(subscriber.CallLimit, startingLimit)
	for _, number := range slices.Backward(w.wanted.DIDs) {
		subscriber.AreaCode = cmp.Or(AreaCode(number), subscriber.AreaCode)
	}
	w.found, w.wrote = &subscriber.Subscriber, true
	return w.Switch.Create(ctx, w.account, subscriber)
}

// replacePassword comes before any unblock, so that the customer who had the account code cannot call at the next one's cost.
func (w *writer) replacePassword(ctx context.Context) error {
	if err := w.Switch.SetPassword(ctx, w.account, randomPassword()); err != nil {
		return err
	}
	return w.write(ctx, func(q *store.Queries) error { return q.NotePasswordReplaced(ctx, w.account.String()) })
}

// AreaCode returns a number's area code, or zero for one such as 0800 that has none.
func AreaCode(number phone.DID) int32 {
	const shortest = len("+551130000001")
	if len(number) < shortest || number[4] == '0' {
		return 0
	}
	return int32(number[3]-'0')*10 + int32(number[4]-'0')
}

// bringAbout does the limit and the block before the numbers, and reloads even after a refusal, so that a number cannot hold up a block.
func (w *writer) bringAbout(ctx context.Context, claimed []string) error {
	failure := w.setService(ctx)
	if failure == nil {
		failure = w.setNumbers(ctx, claimed)
	}
	if !w.wrote || failure != nil && !isAnswer(failure) {
		return failure
	}
	err := w.Switch.Reload(ctx, w.account)
	for i := 0; i < len(w.toReload) && err == nil; i++ {
		err = w.Switch.ReloadDID(ctx, w.account, w.toReload[i])
	}
	return cmp.Or(failure, err)
}

// setService sets a block first and lifts it last, so that no call passes on a wrong rate plan.
func (w *writer) setService(ctx context.Context) error {
	for _, step := range []struct {
		needed bool
		write  func() error
	}{
		{w.target.Barred && !w.found.Barred, func() error { return w.Switch.BarOutgoing(ctx, w.account, true) }},
		{w.otherLimit() || w.found.RatePlan != w.target.RatePlan, func() error { return w.Switch.Update(ctx, w.account, w.target.CallLimit, w.target.RatePlan) }},
		{w.found.Barred && !w.target.Barred, func() error { return w.Switch.BarOutgoing(ctx, w.account, false) }},
	} {
		if !step.needed {
			continue
		}
		if err := step.write(); err != nil {
			return err
		}
		w.wrote = true
	}
	w.found = &w.target
	return nil
}

// setNumbers takes off only what tronco has claimed, and goes on past a number that is refused.
func (w *writer) setNumbers(ctx context.Context, claimed []string) (refusal error) {
	var staying []DID
	for _, did := range w.dids {
		if slices.Contains(w.wanted.DIDs, did.Number) || !slices.Contains(claimed, string(did.Number)) {
			staying = append(staying, did)
			continue
		}
		err := w.Switch.RemoveDID(ctx, w.account, did)
		if err != nil && !isAnswer(err) {
			return err
		}
		refusal, w.wrote = cmp.Or(refusal, err), w.wrote || err == nil
	}
	w.dids = staying
	for _, number := range w.wanted.DIDs {
		if w.has(number) {
			continue
		}
		err := w.add(ctx, number)
		if err != nil && !isAnswer(err) {
			return err
		}
		refusal = cmp.Or(refusal, err)
	}
	return refusal
}

// add first takes a number off any subscriber that it has moved from, whose own turn may be far off.
func (w *writer) add(ctx context.Context, number phone.DID) error {
	var others []store.ClaimantsRow
	if err := w.write(ctx, func(q *store.Queries) (err error) {
		others, err = q.Claimants(ctx, string(number), w.account.String())
		return err
	}); err != nil {
		return err
	}
	for _, other := range others {
		if err := w.takeFrom(ctx, other, number); err != nil {
			return err
		}
	}
	id, err := w.Switch.AddDID(ctx, w.account, number)
	if err == nil {
		w.dids, w.toReload, w.wrote = append(w.dids, DID{id, number}), append(w.toReload, DID{id, number}), true
	}
	return err
}

func (w *writer) takeFrom(ctx context.Context, other store.ClaimantsRow, number phone.DID) error {
	account := accountOf(other.Accountcode)
	if found, err := w.Switch.Subscriber(ctx, account); err != nil || found == nil {
		return err
	}
	dids, err := w.Switch.DIDs(ctx, account)
	at := slices.IndexFunc(dids, func(did DID) bool { return did.Number == number })
	switch {
	case err != nil || at < 0:
		return err
	case !isKept(other.Origin):
		return fault.Conflict.New("%s is still on a subscriber that the carrier has not adopted", number)
	}
	return w.Switch.RemoveDID(ctx, account, dids[at])
}
