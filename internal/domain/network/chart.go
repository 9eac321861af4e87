package network

import (
	"context"
	"slices"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/network/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

// Member is a user, as a chart names them.
type Member struct {
	Email string `json:"email"`
	Name  string `json:"name"`
}

// Position is a member on a day.
type Position struct {
	Member
	Teams   []string `json:"teams" nullable:"false"`
	Brokers int64    `json:"brokers" doc:"How many are in their portfolio."`
	// Below is empty where the chart ends, though Reports is not zero.
	Reports int         `json:"reports" doc:"How many report to them directly."`
	Below   []*Position `json:"below,omitzero" doc:"Those, unless the chart ends here. Then ask for it again with this member as its top."`
}

// Chart is who reports to whom on a day.
type Chart struct {
	Above []Member    `json:"above,omitzero" doc:"All whom the top reports to, the nearest first. It needs network.read."`
	Tops  []*Position `json:"tops" nullable:"false"`
	Next  int32       `json:"next_after,omitzero" doc:"Pass it as after, for more members who report to nobody."`
}

// ChartQuery says where a chart starts.
type ChartQuery struct {
	Day calendar.Day
	// Top is a member. With none, it is all who report to nobody or, for one who does not see the whole network, themselves.
	Top   string
	After int32
}

const (
	maxTops = 50
	// A chart stops before the level that would take it past this, though it always has the level under its top.
	maxPositions = 150
)

// ChartOf returns a part of a reseller's chart.
func ChartOf(ctx context.Context, db *database.DB, actor identity.Actor, slug string, q ChartQuery) (Chart, error) {
	return identity.Read(ctx, db, actor, identity.ReadProposals, func(ctx context.Context, tx *database.DB) (chart Chart, err error) {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err != nil {
			return chart, err
		}
		tops, err := chart.start(ctx, tx, actor, slug, resellerID, q)
		if err != nil {
			return chart, err
		}
		isHidden, err := outOfReach(ctx, tx, actor, slug)
		if err != nil {
			return chart, err
		}
		chart.Tops, err = descend(ctx, store.New(tx), resellerID, q, tops, isHidden)
		return chart, err
	})
}

// outOfReach keeps the chart of another day to the members whom the actor sees today.
func outOfReach(ctx context.Context, tx *database.DB, actor identity.Actor, slug string) (func(id int32) bool, error) {
	if actor.Can(identity.ReadNetwork) {
		return func(int32) bool { return false }, nil
	}
	members, err := Entries.All(ctx, tx, actor, map[string]string{"reseller": slug, "kind": string(Members)})
	seen := make(map[int32]bool, len(members))
	for _, member := range members {
		seen[member.ID] = true
	}
	return func(id int32) bool { return !seen[id] }, err
}

func (c *Chart) start(ctx context.Context, tx *database.DB, actor identity.Actor, slug string, resellerID int32, q ChartQuery) (tops []int32, err error) {
	top := actor.UserID
	if q.Top != "" {
		entry, err := Entries.One(ctx, tx, actor, "record", map[string]string{"reseller": slug, "kind": string(Members), "code": Members.Tidy(q.Top)})
		if top = entry.ID; err != nil {
			return nil, err
		}
	} else if actor.Can(identity.ReadNetwork) {
		if tops, err = store.New(tx).Tops(ctx, resellerID, q.Day, q.After, maxTops+1); len(tops) > maxTops {
			tops, c.Next = tops[:maxTops], tops[maxTops-1]
		}
		return tops, err
	}
	if !actor.Can(identity.ReadNetwork) {
		return []int32{top}, nil
	}
	above, err := store.New(tx).Above(ctx, resellerID, top, q.Day)
	for _, row := range above {
		c.Above = append(c.Above, Member(row))
	}
	return []int32{top}, err
}

// descend reads a level at a time. A member with two superiors stands under both.
func descend(ctx context.Context, queries *store.Queries, resellerID int32, q ChartQuery, tops []int32, isHidden func(int32) bool) ([]*Position, error) {
	type slot struct {
		id    int32
		under *Position
	}
	root, level := &Position{Below: []*Position{}}, []slot{}
	for _, id := range tops {
		level = append(level, slot{id, root})
	}
	for shown := 0; len(level) > 0 && (shown+len(level) <= maxPositions || shown == 1); {
		ids := make([]int32, len(level))
		for i, s := range level {
			ids[i] = s.id
		}
		rows, err := queries.Positions(ctx, q.Day, resellerID, ids)
		if err != nil {
			return nil, err
		}
		byID := make(map[int32]store.PositionsRow, len(rows))
		for _, row := range rows {
			row.Reports = slices.DeleteFunc(row.Reports, isHidden)
			byID[row.ID] = row
		}
		var next []slot
		for _, s := range level {
			row := byID[s.id]
			position := &Position{Member: Member{row.Email, row.Name}, Teams: row.Teams, Brokers: row.Brokers, Reports: len(row.Reports)}
			s.under.Below = append(s.under.Below, position)
			for _, id := range slices.Sorted(slices.Values(row.Reports)) {
				next = append(next, slot{id, position})
			}
		}
		shown, level = shown+len(level), next
	}
	return root.Below, nil
}
