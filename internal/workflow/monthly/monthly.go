// Package monthly takes a month that has ended through import, rating, a draft and approval to its close.
// Each phase is recorded as it ends, so a run that is cut short resumes where it stopped.
package monthly

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/closing"
)

// A run starts this long after its month, by when the month's last calls have ended and been written.
const settling = 3 * time.Hour

// Status is where the run of the first month that is not closed stands.
type Status struct {
	// Month is zero until some reseller has a contract.
	Month    calendar.Month      `json:"month,omitzero"`
	StartsAt time.Time           `json:"starts_at,omitzero"`
	Done     []billing.DonePhase `json:"done"`
	// Automatic is the carrier's auto_close.
	Automatic bool `json:"automatic"`
	Waiting   bool `json:"waiting_for_approval"`
}

func (s Status) has(phase billing.Phase) bool {
	return slices.ContainsFunc(s.Done, func(done billing.DonePhase) bool { return done.Phase == phase })
}

// StatusOf returns where the run stands.
func StatusOf(ctx context.Context, db *database.DB, actor identity.Actor) (Status, error) {
	if err := actor.Require(identity.ReadCosts); err != nil {
		return Status{}, err
	}
	return identity.Read(ctx, db, actor, identity.ReadCarrier, status)
}

func status(ctx context.Context, tx *database.DB) (s Status, err error) {
	carrier, err := tenancy.LoadCarrier(ctx, tx)
	if err != nil {
		return s, err
	}
	s = Status{Automatic: carrier.AutoClose, Done: []billing.DonePhase{}}
	if s.Month, err = closing.Next(ctx, tx); err != nil || s.Month == 0 {
		return s, err
	}
	s.StartsAt = s.Month.End().Add(settling)
	s.Done, err = billing.Phases(ctx, tx, s.Month)
	s.Waiting = s.has(billing.AggregatePhase) && !s.has(billing.ApprovalPhase) && !s.Automatic
	return s, err
}

// Approve lets the run close a month whose draft is ready.
func Approve(ctx context.Context, db *database.DB, actor identity.Actor, month calendar.Month) error {
	return actor.Do(ctx, db, identity.CloseMonths, nil, func(tx *database.DB) error {
		switch s, err := status(ctx, tx); {
		case err != nil:
			return err
		case month < s.Month:
			return fault.Conflict.New("%s is already closed", month)
		case month > s.Month || !s.has(billing.AggregatePhase):
			return fault.Conflict.New("%s has no draft to approve yet; a running server makes it %v after the month ends, once the month before is closed", month, settling)
		}
		return billing.NotePhase(ctx, tx, month, billing.ApprovalPhase, nil)
	})
}

// ApproveAndClose closes a month at once, with the actor's approval on record.
func ApproveAndClose(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, month calendar.Month) error {
	return actor.Do(ctx, db, identity.CloseMonths, nil, func(tx *database.DB) error {
		if closed, err := closing.Close(ctx, tx, actor, now, month); !closed {
			return cmp.Or(err, fault.Conflict.New("%s is already closed", month))
		}
		return billing.NotePhase(ctx, tx, month, billing.ApprovalPhase, nil)
	})
}

// Run goes as far as it can. importCalls brings in whatever the sources still have of a month.
func Run(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, importCalls func(context.Context, calendar.Month) error) error {
	for {
		s, err := identity.Read(ctx, db, actor, identity.CloseMonths, status)
		if err != nil || s.Month == 0 || now.Before(s.StartsAt) || s.Waiting {
			return err
		}
		switch {
		case !s.has(billing.ImportPhase):
			if err = importCalls(ctx, s.Month); err == nil {
				err = phase(ctx, db, actor, s.Month, billing.ImportPhase, func(*database.DB) (*billing.Draft, error) { return nil, nil })
			}
		case !s.has(billing.RatePhase):
			err = phase(ctx, db, actor, s.Month, billing.RatePhase, func(tx *database.DB) (*billing.Draft, error) {
				_, err := rating.Reprice(ctx, tx)
				return nil, err
			})
		case !s.has(billing.AggregatePhase):
			err = phase(ctx, db, actor, s.Month, billing.AggregatePhase, func(tx *database.DB) (*billing.Draft, error) {
				return draft(ctx, tx, actor, now, s.Month)
			})
		default:
			_, err = closing.Close(ctx, db, actor, now, s.Month)
		}
		if err != nil {
			return err
		}
	}
}

func phase(ctx context.Context, db *database.DB, actor identity.Actor, month calendar.Month, name billing.Phase, work func(*database.DB) (*billing.Draft, error)) error {
	return actor.Do(ctx, db, identity.CloseMonths, nil, func(tx *database.DB) error {
		if err := tx.LockBooks(ctx); err != nil {
			return err
		}
		made, err := work(tx)
		if err != nil {
			return err
		}
		return billing.NotePhase(ctx, tx, month, name, made)
	})
}

// draft closes the month and takes the close back, so the figures are the close's own.
func draft(ctx context.Context, tx *database.DB, actor identity.Actor, now time.Time, month calendar.Month) (made *billing.Draft, err error) {
	err = tx.Rehearse(ctx, func() error {
		if _, err := closing.Close(ctx, tx, actor, now, month); err != nil {
			return err
		}
		report, err := billing.ReportOf(ctx, tx, actor, month, billing.ReportOptions{})
		if err == nil {
			made = report.Draft()
		}
		return err
	})
	return made, err
}
