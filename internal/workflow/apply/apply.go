// Package apply brings the database to what a setup file declares, all or nothing.
// It adds and amends through the domains' operations, and keeps whatever the file leaves out.
package apply

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"tronco/internal/domain/audit"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
)

// Options say how to apply a file.
type Options struct {
	// DryRun does everything, and then takes it back.
	DryRun bool
	// Overwrite allows replacing values that were last changed by other means than apply.
	Overwrite bool
	// MoveStarts lets a lone row with a later date correct when something started.
	MoveStarts bool
	// Literal takes each dated row as it is given, and never as a stored one's date corrected. A plan row gets the plan's current version.
	Literal bool
	// PlanVersionID, if set, is the version that plan rows get, whichever is current.
	PlanVersionID int32
	Now           time.Time
}

// Result is what a file changed, or would change.
type Result struct {
	Changes  []Change        `json:"changes"`
	Warnings fault.List      `json:"warnings"`
	Calls    rating.Repriced `json:"calls"`
}

// Apply reads a setup file and applies it. A bad file gives a fault.List with all of its faults, each with its line.
func Apply(ctx context.Context, db *database.DB, actor identity.Actor, input io.Reader, options Options) (*Result, error) {
	actor.Via = "apply"
	return Part{Need: identity.ManageResellers}.Apply(ctx, db, actor, input, options)
}

// Apply is the package's Apply for input that is only this part of a file.
func (p Part) Apply(ctx context.Context, db *database.DB, actor identity.Actor, input io.Reader, options Options) (*Result, error) {
	a := &applier{actor: actor, options: options, Result: Result{Changes: []Change{}, Warnings: fault.List{}}}
	document, size, err := parse(input)
	if err != nil {
		return nil, err
	}
	document, a.existing = p.wrap(document)
	file, err := decodeFile(document, size, &a.faults)
	if err != nil {
		return nil, err
	}
	a.halted = len(a.faults.list) > 0
	err = actor.Do(ctx, db, p.Need, nil, func(tx *database.DB) (err error) {
		a.tx = tx
		if a.only, err = p.reseller(ctx, tx, actor); err != nil {
			return err
		}
		if options.DryRun {
			return tx.Rehearse(ctx, func() error { return a.run(ctx, file) })
		}
		return a.run(ctx, file)
	})
	if err != nil {
		return nil, err
	}
	return &a.Result, nil
}

func (a *applier) run(ctx context.Context, file *File) (err error) {
	if err := a.tx.LockBooks(ctx); err != nil {
		return err
	}
	if a.stored, err = loadStored(ctx, a.tx, a.only); err != nil {
		return err
	}
	if err := a.tx.Deferring(ctx, func() error { a.applyTerms(ctx, file); return a.outcome() }); err != nil {
		return err
	}
	if err := a.checkAccountMoves(ctx); err != nil {
		return err
	}
	a.applyNetworks(ctx, file)
	// Money comes before repricing, so that calls which the file explains find its deposits in their wallets.
	if a.applyMoney(ctx); a.outcome() != nil {
		return a.outcome()
	}
	if err := a.tx.AsCarrier(ctx, func(tx *database.DB) error { return a.reprice(ctx, tx) }); err != nil || len(a.Changes) == 0 {
		return err
	}
	return customers.NoteAllChanged(ctx, a.tx, a.only)
}

// applier walks the file once. After the first fault it stops writing, and goes on only to find the others.
type applier struct {
	Result
	tx      *database.DB
	actor   identity.Actor
	options Options
	stored  *stored
	pending pending
	// only is the one reseller that the input is about, or zero.
	only int32
	// existing has the entries that only lead to the input, and so must be stored already.
	existing map[*yaml.Node]bool

	faults  faults
	halted  bool
	failure error // one that is not the file's fault
	listed  map[string]int
	lastID  int32
}

func (a *applier) outcome() error {
	if a.failure != nil {
		return a.failure
	}
	return a.faults.err()
}

func (a *applier) refuse(at Place, list fault.List) {
	a.faults.addAll(at, list)
	a.halted = a.halted || len(list) > 0
}

func (a *applier) refuseField(at Place, field, format string, args ...any) {
	a.faults.add(at, field, format, args...)
	a.halted = true
}

func (a *applier) warn(at Place, format string, args ...any) {
	a.Warnings = append(a.Warnings, fault.Fault{Line: at.node.Line, Message: fmt.Sprintf(format, args...)})
}

// once refuses a subject that the file has already listed.
func (a *applier) once(at Place, field string, subject Subject) bool {
	if a.listed == nil {
		a.listed = map[string]int{}
	}
	if line, seen := a.listed[subject.String()]; seen {
		a.refuseField(at, field, "%s is already listed, at line %d", subject, line)
		return false
	}
	a.listed[subject.String()] = at.node.Line
	return true
}

// idOr returns id or, for a record that a fault kept from being written, a stand-in for the rest of the walk.
func (a *applier) idOr(id int32) int32 {
	if id == 0 {
		a.lastID--
		return a.lastID
	}
	return id
}

// write runs an operation unless the walk has halted, and puts its faults at a place in the file.
func (a *applier) write(at Place, operation func() error) {
	if a.halted {
		return
	}
	var (
		list    fault.List
		refusal *database.Refusal
	)
	switch err := operation(); {
	case errors.As(err, &list):
		a.refuse(at, list)
	case errors.As(err, &refusal):
		a.refuseField(at, "", "%s", refusal)
	case err != nil:
		a.failure, a.halted = err, true
	}
}

// replace is write for an operation that changes stored values, which must be the file's own to change.
func (a *applier) replace(ctx context.Context, at Place, subject Subject, operation func() error) {
	if a.options.Overwrite {
		a.write(at, operation)
		return
	}
	a.write(at, func() error {
		changes, err := audit.Overwritten(ctx, a.tx, operation)
		for _, change := range changes {
			a.faults.add(at, strings.TrimPrefix(change.Column, "valid_"), "%s was last changed by %s through %s at %s; pass --overwrite to replace it",
				subject, change.Actor, change.Via, change.At.UTC().Format(time.RFC3339))
		}
		return err
	})
}

type record interface{ Check() fault.List }

type saver[T any] func(context.Context, *database.DB, identity.Actor, *T) error

// put saves wanted if it differs from what is stored, which is nil for a new record. It returns the record as saved.
func put[T record](ctx context.Context, a *applier, at Place, subject Subject, stored *T, wanted T, save saver[T]) T {
	if stored != nil && reflect.DeepEqual(*stored, wanted) {
		return wanted
	}
	if stored == nil && a.existing[at.node] {
		a.failure, a.halted = fault.NotFound.New("there is no %s", subject), true
	}
	a.refuse(at, wanted.Check())
	operation := func() error { return save(ctx, a.tx, a.actor, &wanted) }
	if stored == nil {
		a.note(Added, subject, "")
		a.write(at, operation)
	} else {
		a.note(Changed, subject, difference(*stored, wanted))
		a.replace(ctx, at, subject, operation)
	}
	return wanted
}

// amended returns the stored record, or else fresh, with the entry's keys laid over it.
func amended[T any](stored *T, fresh T, entry Place) T {
	if stored != nil {
		fresh = *stored
	}
	return overlay(fresh, entry)
}
