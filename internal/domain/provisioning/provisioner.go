package provisioning

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tronco/internal/domain/provisioning/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/remote"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

const (
	// settlingTime is long enough for a request that timed out to have taken effect, if it ever will.
	settlingTime = 2 * time.Minute
	longestPause = time.Hour
	atATime      = 25
	// The nightly reading starts this long after midnight.
	nightly = 3 * time.Hour
)

// Provisioner keeps the wanted state, and brings the switch to it. Only one may work at a time, so that no old write can follow a newer one.
type Provisioner struct {
	DB *database.DB
	// Switch is nil where people do that part.
	Switch Switch
	Now    func() time.Time
}

func (p Provisioner) write(ctx context.Context, work func(*store.Queries) error) error {
	return p.DB.Transact(ctx, itself, func(tx *database.DB) error { return work(store.New(tx)) })
}

// Work takes one turn: it derives what is wanted, puts some subscribers right, and reads some of those that are to be checked.
// It stops when the switch does not answer.
func (p Provisioner) Work(ctx context.Context) error {
	var (
		c   connection
		due []store.ProvisioningSubscriber
	)
	if err := p.DB.Transact(ctx, itself, func(tx *database.DB) (err error) {
		if c, err = store.New(tx).Connection(ctx); err != nil {
			return err
		}
		if err := derive(ctx, tx, p.Now()); err != nil || !p.mayWork(c) {
			return err
		}
		if due, err = store.New(tx).Due(ctx, p.Now(), atATime); err != nil || len(due) == 0 {
			return err
		}
		// Old settings must not confirm a revision that new ones have asked for.
		latest, err := store.New(tx).Connection(ctx)
		if latest != c {
			due = nil
		}
		return err
	}); err != nil || !p.mayWork(c) {
		return err
	}
	for _, row := range due {
		if err := p.try(ctx, c, row); err != nil {
			return err
		}
	}
	return p.check(ctx, c)
}

func (p Provisioner) mayWork(c connection) bool {
	return p.Switch != nil && p.Switch.address() == c.Address && c.ConfirmedBy != ""
}

// try returns only a failure that the next subscriber would meet too.
func (p Provisioner) try(ctx context.Context, c connection, row store.ProvisioningSubscriber) error {
	// The try is on record before it is made, so that not even a crash can leave a write unnoticed.
	if err := p.write(ctx, func(q *store.Queries) error { return q.StartTry(ctx, row.Accountcode, p.Now().Add(settlingTime)) }); err != nil {
		return err
	}
	failure := p.settle(ctx, c, row)
	if failure == nil {
		return nil
	}
	failed := store.FailParams{
		Accountcode: row.Accountcode, Revision: row.Revision, Obstacle: string(Failed), Problem: explain(failure).Error(), NextTryAt: p.Now().Add(settlingTime),
	}
	if errors.Is(failure, ErrLab) {
		failed.Obstacle, failed.Problem = string(HeldByLab), ""
	}
	// Only a refusal waits ever longer, so that no block or unblock lags behind the end of an outage.
	if isAnswer(failure) {
		const mostDoublings = 5
		failure, failed.NextTryAt = nil, p.Now().Add(min(settlingTime<<min(row.Tries, mostDoublings), longestPause))
	}
	return errors.Join(failure, p.write(ctx, func(q *store.Queries) error { return q.Fail(ctx, failed) }))
}

// isAnswer tells a no, by the switch or by tronco itself, from not knowing.
func isAnswer(err error) bool { return remote.IsRefused(err) || errors.Is(err, fault.Conflict) }

// explain returns what the carrier's staff are told of a failure. The job's log has a network's own words.
func explain(err error) error {
	switch {
	case errors.Is(err, fault.Conflict):
		return err
	case remote.IsRefused(err):
		return fault.Conflict.New("the switch refused: %s", err)
	}
	return fault.Conflict.New("the switch did not answer, so it may or may not have done this")
}

// check reads subscribers that are done, and notes what differs. It changes nothing, since a person may have had a reason.
func (p Provisioner) check(ctx context.Context, c connection) error {
	var rows []store.ProvisioningSubscriber
	if err := p.write(ctx, func(q *store.Queries) error {
		newNight, err := q.StartRound(ctx, "check", calendar.DayOf(p.Now().Add(-nightly)))
		if err == nil && newNight > 0 {
			err = q.AskCheckOfAll(ctx)
		}
		var listErr error
		rows, listErr = q.ToCheck(ctx, p.Now(), atATime)
		return cmp.Or(err, listErr)
	}); err != nil {
		return err
	}
	for _, row := range rows {
		s, failure := look(remote.Routine(ctx), p.Switch, c, row)
		if err := p.write(ctx, func(q *store.Queries) error {
			if failure != nil {
				return q.PutOffCheck(ctx, row.Accountcode, p.Now().Add(longestPause), explain(failure).Error())
			}
			return q.NoteChecked(ctx, p.Now(), encode(s.differences()), row.Accountcode)
		}); err != nil || failure != nil && !isAnswer(failure) {
			return errors.Join(failure, err)
		}
	}
	return nil
}
