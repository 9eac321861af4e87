// Package dunning takes an unpaid document through its reseller's schedule: reminders, a formal notice, and a block where that is switched on.
package dunning

import (
	"context"
	"errors"

	"tronco/internal/domain/control"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/messages"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// Run takes the steps that have come due.
func Run(ctx context.Context, db *database.DB, actor identity.Actor, writer messages.Writer) error {
	var runOut []messages.RunOut
	err := db.Transact(ctx, actor.Scope, func(tx *database.DB) (err error) {
		if err := writer.Dun(ctx, tx); err != nil {
			return err
		}
		runOut, err = messages.NoticesRunOut(ctx, tx, calendar.DayOf(writer.Now))
		return err
	})
	for _, notice := range runOut {
		err = errors.Join(err, db.Transact(ctx, actor.Scope, func(tx *database.DB) error {
			return control.Suspend(ctx, tx, notice.Ref, notice.Number, notice.NoticeID)
		}))
	}
	return err
}
