// Package legacyimport brings one of the old ERP's projects into a reseller. It works out a setup file from the ERP's rows,
// tronco's and those on which the two last agreed, and has apply write it. A row that apply refuses is left out, with the reason.
package legacyimport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/legacy"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/platform/mysqldb"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/apply"
)

// DefaultDSNEnv is the variable that holds the ERP's DSN, unless the settings name another.
const DefaultDSNEnv = "ERP_DSN"

// Request asks for a project to be imported.
type Request struct {
	Project       int32        `json:"project" doc:"Its id in projetos_clientes."`
	Reseller      string       `json:"reseller" doc:"The slug of a reseller that has its contract and its plans."`
	BillingStarts calendar.Day `json:"billing_starts" doc:"The first day that the ERP does not bill. Nothing before it is billed here."`
	legacy.Settings
	Overwrite bool `json:"overwrite,omitzero" doc:"Take the ERP's values even where people have set others in tronco."`
	DryRun    bool `json:"-"`
}

// Report says what became of each of a project's rows.
type Report struct {
	Rows     []Row           `json:"rows" nullable:"false"`
	Counts   map[Outcome]int `json:"counts"`
	Warnings []string        `json:"warnings" nullable:"false"`
	Tables   []Reading       `json:"tables" nullable:"false"`
	Calls    rating.Repriced `json:"calls"`
}

func (r *Report) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r Request) check() (faults fault.List) {
	faults.Require(r.Project > 0, "project")
	faults.RequireText("reseller", r.Reseller)
	faults.Require(r.BillingStarts != 0, "billing_starts")
	faults.Check(r.DSNEnv == "" || mysqldb.IsVariable(r.DSNEnv), "dsn_env", "must be the name of an environment variable, such as ERP_DSN, and not the DSN itself")
	checkColumns(&faults, r.Columns)
	return faults
}

// Import imports a project in one transaction. A dry run does the same, and takes it back.
func Import(ctx context.Context, db *database.DB, actor identity.Actor, readERP ReadERP, r Request, now time.Time) (report *Report, err error) {
	actor.Via = "legacy"
	err = actor.Do(ctx, db, identity.ManageResellers, r.check(), func(tx *database.DB) (err error) {
		i := &importer{Request: r, tx: tx, actor: actor, now: now, today: calendar.DayOf(now), refused: map[legacy.Key]map[string]fault.Fault{}, putOff: map[legacy.Key]calendar.Day{}}
		// The ERP is read before the books are locked, since calls wait for that lock.
		if err := i.recall(ctx); err != nil {
			return err
		}
		if err := i.read(ctx, readERP); err != nil {
			return err
		}
		work := func() (err error) {
			report, err = i.run(ctx)
			return err
		}
		if r.DryRun {
			return tx.Rehearse(ctx, work)
		}
		return work()
	})
	return report, err
}

type importer struct {
	Request
	tx    *database.DB
	actor identity.Actor
	now   time.Time
	today calendar.Day
	// lastRead is zero at a project's first import.
	lastRead calendar.Day
	erp      *tables
	stored   *stored
	refused  map[legacy.Key]map[string]fault.Fault
	// putOff has the first day of each new trunk that holds nothing on its own.
	putOff map[legacy.Key]calendar.Day
}

// recall checks that the project and the reseller are nobody else's, and fills in the settings of their last import.
func (i *importer) recall(ctx context.Context) error {
	imported, err := legacy.Projects.All(ctx, i.tx, i.actor, nil)
	var last legacy.Settings
	for _, p := range imported {
		switch {
		case p.ID == i.Project && p.Reseller == i.Reseller:
			last, i.lastRead = p.Settings, p.ReadOn
		case p.ID == i.Project || p.Reseller == i.Reseller:
			return fault.Conflict.New("project %d was imported as %s, and a project is one reseller", p.ID, p.Reseller)
		}
	}
	i.DSNEnv, i.Plan = cmp.Or(i.DSNEnv, last.DSNEnv, DefaultDSNEnv), cmp.Or(i.Plan, last.Plan)
	if i.Plans == nil {
		i.Plans = last.Plans
	}
	if i.Columns == nil {
		i.Columns = last.Columns
	}
	return err
}

func (i *importer) read(ctx context.Context, readERP ReadERP) error {
	var faults fault.List
	err := readERP(ctx, i.DSNEnv, func(erp ERP) (err error) {
		if i.erp, err = readTables(ctx, erp, i.Columns, i.today); errors.As(err, &faults) {
			return nil
		}
		return err
	})
	switch {
	case err != nil:
		return fault.Conflict.New("the ERP cannot be read: %v", err)
	case faults == nil && i.erp.byID[projects][fmt.Sprint(i.Project)] == nil:
		return fault.New("project", "the ERP has no project %d", i.Project)
	}
	return faults.Err()
}

func (i *importer) run(ctx context.Context) (_ *Report, err error) {
	// Another import may have ended while this one waited for the lock.
	if err := cmp.Or(i.tx.LockBooks(ctx), i.recall(ctx)); err != nil {
		return nil, err
	}
	if i.stored, err = loadStored(ctx, i.tx, i.actor, i.Reseller); err != nil {
		return nil, err
	}
	if err := i.checkReseller().Err(); err != nil {
		return nil, err
	}
	for {
		d := i.newDraft()
		if done, err := d.try(ctx); err != nil || done {
			return &d.Report, err
		}
	}
}

// checkReseller refuses a billing_starts that would bill or unbill any day that tronco has already been told about.
func (i *importer) checkReseller() (faults fault.List) {
	s := i.stored
	billsEarlier := s.lastClosed >= s.contractStarts.Month()
	for _, held := range s.subscriptions {
		billsEarlier = billsEarlier || held.From < i.BillingStarts
	}
	switch set := s.reseller.BillingStarts; {
	case s.contractStarts == 0:
		faults.Add("reseller", "%s has no contract yet", i.Reseller)
	case set != 0 && set != i.BillingStarts:
		faults.Add("billing_starts", "the reseller's is %s; give that day, or change it in the reseller's settings first", set)
	case set == 0 && i.BillingStarts > s.contractStarts && billsEarlier:
		faults.Add("billing_starts", "the reseller has been billed here since %s; to unbill the days between, set it in the reseller's settings first", s.contractStarts)
	}
	faults.Require(i.Plan != "" || len(i.Plans) > 0, "plan")
	faults.Check(i.Plan == "" || s.plans[i.Plan], "plan", "reseller %s has no plan %q", i.Reseller, i.Plan)
	for _, plan := range slices.Sorted(maps.Values(i.Plans)) {
		faults.Check(s.plans[plan], "plans", "reseller %s has no plan %q", i.Reseller, plan)
	}
	return faults
}

// try writes a draft, unless it learns of rows that must be left out. Each try knows of more of those than the one before.
func (d *draft) try(ctx context.Context) (done bool, err error) {
	if d.spareEmptyTrunks() {
		return false, nil
	}
	var file setupFile
	file.write(d.file)
	savepoint, err := d.tx.Begin(ctx)
	if err != nil {
		return false, err
	}
	// The draft has already decided whose value stands.
	result, err := apply.Part{Need: identity.ManageResellers}.Apply(ctx, d.tx, d.actor, &file, apply.Options{Literal: true, Overwrite: true, Now: d.now})
	if refusal, refused := errors.AsType[*database.Refusal](err); refused {
		err = fault.List{{Message: refusal.Message}}
	}
	if faults, refused := errors.AsType[fault.List](err); refused {
		return false, cmp.Or(savepoint.Rollback(ctx), d.blame(faults, file.rows))
	}
	if err != nil {
		return false, err
	}
	d.Calls = result.Calls
	for _, step := range d.afterwards {
		if err := step(ctx); err != nil {
			return false, err
		}
	}
	return true, cmp.Or(d.remember(ctx), savepoint.Commit(ctx))
}

// dispensable are the fields without which a row is still of use.
var dispensable = []string{"email", "trade_name", "due_day", "quantity"}

// blame notes apply's faults against their rows. It returns them if no row can be left out to cure them.
func (d *draft) blame(faults fault.List, rows []*row) error {
	learnt := false
	for i, f := range faults {
		at := f.Line - 1
		if faults[i].Line = 0; at < 0 { // the stock's rules are checked at the end, and name their number
			at = slices.IndexFunc(rows, func(r *row) bool { return r != nil && r.Table == dids && strings.HasPrefix(f.Message, r.Record+" ") })
		}
		if at < 0 || rows[at] == nil {
			continue
		}
		switch r := rows[at]; {
		case slices.Contains(dispensable, f.Field) && r.sets(f.Field):
			learnt = d.refuse(r, f.Field, f) || learnt
		case r.Table != projects:
			learnt = d.refuse(r, "", f) || learnt
		}
	}
	if learnt {
		return nil
	}
	return faults
}

// refuse reports whether the refusal is new.
func (d *draft) refuse(r *row, field string, reason fault.Fault) bool {
	if d.refused[r.Key] == nil {
		d.refused[r.Key] = map[string]fault.Fault{}
	}
	known := d.refused[r.Key][field]
	d.refused[r.Key][field] = cmp.Or(known, reason)
	return known.Message == ""
}

func (d *draft) remember(ctx context.Context) error {
	var mappings []legacy.Mapping
	for _, r := range d.rows {
		reported, mapping := r.finish()
		d.Rows, mappings = append(d.Rows, reported), append(mappings, mapping)
		d.Counts[reported.Outcome]++
	}
	return legacy.Save(ctx, d.tx, legacy.Project{ResellerID: d.stored.reseller.ID, ID: d.Project, Settings: d.Settings, ReadOn: d.today}, mappings)
}
