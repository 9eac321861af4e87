package sales

import (
	"context"
	"slices"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/sales/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Columns are those of the kanban. The database derives a proposal's from its stage.
var Columns = []string{"lead", "negotiating", "won", "lost"}

// FunnelSteps are the stages on the way to a signature.
var FunnelSteps = []Stage{Draft, Sent, Viewed, Accepted, Signed}

// Tally is some proposals, and what they are worth a month.
type Tally struct {
	Name      string      `json:"name"`
	Proposals int64       `json:"proposals"`
	Monthly   money.Cents `json:"monthly_cents"`
}

// Pipeline counts customers' proposals in three ways.
type Pipeline struct {
	Kanban []Tally `json:"kanban" nullable:"false"`
	Funnel []Tally `json:"funnel" nullable:"false" doc:"Those that have come at least as far as each stage, whatever became of them."`
	Losses []Tally `json:"losses" nullable:"false" doc:"By reason, with expired as one."`
}

func tallies[Name ~string](names ...Name) []Tally {
	all := make([]Tally, len(names))
	for i, name := range names {
		all[i].Name = string(name)
	}
	return all
}

// PipelineOf counts the proposals opened since a day, or ever: a reseller's or, with no slug, all that the actor sees.
func PipelineOf(ctx context.Context, db *database.DB, actor identity.Actor, slug string, since calendar.Day) (Pipeline, error) {
	return identity.Read(ctx, db, actor, identity.ReadProposals, func(ctx context.Context, tx *database.DB) (p Pipeline, err error) {
		resellerID := actor.ResellerID
		if slug != "" {
			if resellerID, err = tenancy.ResellerID(ctx, tx, slug); err != nil {
				return p, err
			}
		}
		p = Pipeline{tallies(Columns...), tallies(FunnelSteps...), tallies(slices.Concat(LossReasons, []LossReason{LossReason(Expired)})...)}
		rows, err := store.New(tx).Pipeline(ctx, store.PipelineParams{
			ResellerID: resellerID, Since: since, SeesAll: actor.Can(identity.ReadNetwork), Viewer: actor.UserID, Today: actor.Today,
		})
		for _, row := range rows {
			count := func(all []Tally, includes func(i int) bool) {
				for i := range all {
					if includes(i) {
						all[i].Proposals, all[i].Monthly = all[i].Proposals+row.Proposals, all[i].Monthly+money.Cents(row.Monthly)
					}
				}
			}
			count(p.Kanban, func(i int) bool { return p.Kanban[i].Name == row.Kanban })
			count(p.Funnel, func(i int) bool { return i <= int(row.Reached) })
			count(p.Losses, func(i int) bool { return p.Losses[i].Name == row.Reason })
		}
		return p, err
	})
}
