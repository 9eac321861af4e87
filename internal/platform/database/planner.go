package database

import (
	"cmp"
	"context"
	"fmt"
)

// joins switches the plans that read more than an index leads to.
func joins(state string) string {
	return fmt.Sprintf(`, set_config('enable_bitmapscan', '%[1]s', true), set_config('enable_hashjoin', '%[1]s', true),
		set_config('enable_mergejoin', '%[1]s', true), set_config('enable_sort', '%[1]s', true)`, state)
}

const noScans = `set_config('enable_seqscan', 'off', true)`

// WalkIndexes has work read in an index's order, whatever the planner's figures say of tables that were just filled.
// A snapshot stays that way, which saves a page a trip for each list. A writer gets its joins back.
func (db *DB) WalkIndexes(ctx context.Context, work func() error) error {
	if !db.walksIndexes {
		if _, err := db.Exec(ctx, "SELECT "+noScans+joins("off")); err != nil {
			return err
		}
	}
	failure := work()
	if db.walksIndexes = db.readOnly; db.readOnly {
		return failure
	}
	_, err := db.Exec(ctx, "SELECT "+noScans+joins("on"))
	return cmp.Or(failure, err)
}

// LookUpAsCarrier is AsCarrier for reads of a few rows by their keys. Their plans are kept, since making one takes longer than running it.
func (db *DB) LookUpAsCarrier(ctx context.Context, work func(tx *DB) error) error {
	const plans = `, set_config('plan_cache_mode', '%s', true), `
	scope := db.scope
	scope.Role, db.walksIndexes = Carrier, false
	return db.between(ctx, scope,
		scope.statement()+fmt.Sprintf(plans, "force_generic_plan")+noScans+joins("off"), db.scope.statement()+fmt.Sprintf(plans, "auto")+noScans+joins("on"), work)
}
