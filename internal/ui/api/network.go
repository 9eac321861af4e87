package api

import (
	"context"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/network"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Reorganising names a reseller whose network is to change.
type Reorganising struct {
	ResellerPath
	DryRun bool `query:"dry_run" doc:"Says what would change, and changes nothing."`
}

// TablePath names one of its dated tables.
type TablePath struct {
	Reorganising
	Table network.Table `path:"table" enum:"membership_teams,team_hierarchies,membership_portfolios,membership_access_profiles,membership_brokers,tenant_broker_accounts,broker_affiliations,company_ownerships,broker_store_codes,team_financial_institution_accounts,bank_user_assignments"`
}

// RecordPath names a row there.
type RecordPath struct {
	TablePath
	ID int32 `path:"record"`
}

// RosterPath names one of its sorts of entry.
type RosterPath struct {
	Reorganising
	Kind network.Kind `path:"roster" enum:"teams,brokers,companies,persons,institutions,accounts,bank_users"`
}

type (
	puttingEntry struct {
		RosterPath
		Body network.Entry
	}
	entryPath struct {
		RosterPath
		Code string `path:"listed"`
	}
	addingRow struct {
		TablePath
		Body network.Fact
	}
	changingRow struct {
		RecordPath
		Body network.Fact
	}
	reorganising[T any] struct {
		Reorganising
		Body T
	}
	chartQuery struct {
		ResellerPath
		On    string `query:"on" doc:"A day. By default, today."`
		Top   string `query:"top" doc:"The member to start from."`
		After int32  `query:"after"`
	}
	rowChanges struct {
		Changes []network.Change `json:"changes" nullable:"false"`
	}
)

func (r Reorganising) target() Reorganising { return r }

// reorganise registers a change of the network. Its reply is the dated rows that were added, changed or removed.
func reorganise[I interface{ target() Reorganising }](a *api, pattern, id, summary string, work func(context.Context, *network.Editor, I) error) {
	add(a, route{pattern: pattern, id: id, summary: summary, need: identity.ManageNetwork, apart: true}, func(ctx context.Context, c *request, in *I) (rowChanges, error) {
		of := (*in).target()
		changes, err := network.Edit(ctx, c.db, c.actor, of.Reseller, of.DryRun, func(e *network.Editor) error { return work(ctx, e, *in) })
		return rowChanges{changes}, err
	})
}

func (a *api) network() {
	const at = "/resellers/{reseller}/network"
	listAndExport(a, "network-entries", "List members, teams, brokers and the rest", network.Entries)
	listAndExport(a, "network-rows", "List the dated rows, of one table or about one entry", network.Rows)
	add(a, route{pattern: "GET " + at + "/chart", id: "get-chart", summary: "Show who reports to whom on a day", need: identity.ReadProposals},
		func(ctx context.Context, c *request, in *chartQuery) (network.Chart, error) {
			day := calendar.DayOf(c.now)
			if in.On != "" {
				if err := day.UnmarshalText([]byte(in.On)); err != nil {
					return network.Chart{}, fault.New("on", "%v", err)
				}
			}
			return network.ChartOf(ctx, c.db, c.actor, in.Reseller, network.ChartQuery{Day: day, Top: in.Top, After: in.After})
		})

	reorganise(a, "POST "+at+"/entries/{roster}", "put-entry", "Add an entry, or change the one with its code", func(ctx context.Context, e *network.Editor, in puttingEntry) error {
		_, err := e.Put(ctx, in.Kind, in.Body)
		return err
	})
	reorganise(a, "DELETE "+at+"/entries/{roster}/{listed}", "drop-entry", "Remove an entry that nothing names", func(ctx context.Context, e *network.Editor, in entryPath) error {
		return e.Drop(ctx, in.Kind, in.Code)
	})
	reorganise(a, "POST "+at+"/rows/{table}", "add-row", "Add a dated row, past or future", func(ctx context.Context, e *network.Editor, in addingRow) error {
		_, err := e.Add(ctx, in.Table, in.Body)
		return err
	})
	reorganise(a, "PUT "+at+"/rows/{table}/{record}", "change-row", "Replace what a row says, or its days", func(ctx context.Context, e *network.Editor, in changingRow) error {
		return e.Change(ctx, in.Table, in.ID, in.Body)
	})
	reorganise(a, "DELETE "+at+"/rows/{table}/{record}", "remove-row", "Remove a row, and undo any transfer that opened it", func(ctx context.Context, e *network.Editor, in RecordPath) error {
		return e.Remove(ctx, in.Table, in.ID)
	})
	reorganise(a, "POST "+at+"/portfolio-transfers", "transfer-portfolio", "Pass brokers to another member", func(ctx context.Context, e *network.Editor, in reorganising[network.Transfer]) error {
		return e.Transfer(ctx, network.Portfolios, in.Body)
	})
	reorganise(a, "POST "+at+"/bank-user-transfers", "transfer-bank-users", "Pass bank users to another broker", func(ctx context.Context, e *network.Editor, in reorganising[network.Transfer]) error {
		return e.Transfer(ctx, network.Loans, in.Body)
	})
	reorganise(a, "POST "+at+"/moves", "move-member", "Take a member to another team, with all that they hold", func(ctx context.Context, e *network.Editor, in reorganising[network.Move]) error {
		return e.Move(ctx, in.Body)
	})
	reorganise(a, "POST "+at+"/departures", "record-departure", "End all that a member holds, and pass it on", func(ctx context.Context, e *network.Editor, in reorganising[network.Departure]) error {
		return e.Leave(ctx, in.Body)
	})
}
