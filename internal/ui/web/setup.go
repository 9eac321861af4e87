package web

import (
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/apply"
)

// entry is a part of the setup file. A key that it leaves out is kept, and nil clears one.
type entry = map[string]any

// orNull is a value that is cleared when it is empty.
func orNull[V comparable](value V) *V { return database.NullIfZero(value) }

type applied struct {
	apply.Result
	// changedBooks tells that resellers' figures may be out of date, even if the page is about none of them.
	changedBooks bool
}

// put changes the setup at a place, by the same rules as a file.
func (c *request) put(need identity.Permission, value any, path ...apply.Level) {
	result := must(apply.Part{Need: need, Path: path}.Put(c.ctx, c.db, c.actor, value, apply.Options{Literal: true, Overwrite: true, Now: c.now}))
	c.applied = applied{*result, true}
}

func inReseller(slug string) apply.Level {
	return apply.Level{Key: "resellers", NameKey: "slug", Name: slug}
}

func (a applied) notices() (all []any) {
	if a.Calls.Released > 0 {
		all = append(all, kit.Notice{Tone: kit.Good, Text: locale.Count(a.Calls.Released, "%s held call will be rated.", "%s held calls will be rated.")})
	}
	if a.Calls.Reassigned > 0 {
		all = append(all, kit.Notice{Tone: kit.Warning, Text: locale.Count(a.Calls.Reassigned, "%s stored call will move to another subscription, or be held.", "%s stored calls will move to another subscription, or be held.")})
	}
	if a.Calls.RevisedMonths > 0 {
		all = append(all, kit.Notice{Tone: kit.Warning, Text: T("This touches a closed month. What was issued stays, and the next close bills or credits the difference.")})
	}
	var removed []any
	for _, change := range a.Changes {
		if change.Action == apply.Removed {
			removed = append(removed, kit.Paragraph{Text: kit.Code(change.String() + ": " + change.Details)})
		}
	}
	if removed != nil {
		all = append(all, kit.Card{Title: T("This removes, for good"), Body: removed[:min(len(removed), pageSize)]})
	}
	for _, warning := range a.Warnings {
		all = append(all, kit.Notice{Tone: kit.Warning, Text: locale.Refusal(warning.Message)})
	}
	return all
}

// requireNew refuses a name that is taken. The setup would take it for a change of that record.
func requireNew[R any](c *request, list identity.List[R], field string, where map[string]string) {
	check(c.db.LockBooks(c.ctx)) // or two forms could both find it free
	if len(first(c, list, where, 1)) > 0 {
		stop(fault.New(field, "is already in use"))
	}
}
