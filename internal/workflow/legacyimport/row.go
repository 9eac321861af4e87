package legacyimport

import (
	"fmt"
	"maps"
	"slices"

	"tronco/internal/domain/legacy"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Outcome is what an import did with a row.
type Outcome string

// The outcomes. A row is Kept if nothing changed, and tronco has a value of its own in place of one of the row's.
const (
	Made      Outcome = "made"
	Changed   Outcome = "changed"
	Unchanged Outcome = "unchanged"
	Kept      Outcome = "kept"
	LeftOut   Outcome = "left_out"
)

// Outcomes has first those that most need reading.
var Outcomes = []Outcome{LeftOut, Kept, Changed, Made, Unchanged}

// Row is what became of one of the ERP's rows.
type Row struct {
	legacy.Key
	Outcome Outcome  `json:"outcome" enum:"made,changed,unchanged,kept,left_out"`
	Name    string   `json:"name,omitzero" doc:"What the ERP calls it."`
	Record  string   `json:"record,omitzero" doc:"The slug, document, code, account code or number that it has in tronco."`
	Changes []Change `json:"changes,omitzero"`
	Notes   []string `json:"notes,omitzero" doc:"Why it, or a value of it, was left out or kept."`
}

// Change is a value that the import set.
type Change struct {
	Field string `json:"field"`
	Was   string `json:"was,omitzero"`
	Now   string `json:"now,omitzero"`
}

// row is a Row in the making.
type row struct {
	Row
	// cells is nil for a row that was imported and is no longer in the project.
	cells  cells
	was    legacy.Mapping
	agreed map[string]string
	since  calendar.Day
	// refused has apply's faults from earlier tries, by field. That of the whole row has no field.
	refused            map[string]fault.Fault
	overwrite, differs bool
}

func (r *row) warn(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *row) leaveOut() { r.Outcome = LeftOut }

func (r *row) leaveOutFor(reason string) { r.Outcome, r.Notes = LeftOut, append(r.Notes, reason) }

// isRefused leaves out a row that an earlier try could not write.
func (r *row) isRefused() bool {
	reason, refused := r.refused[""]
	if refused {
		r.explain(reason)
		r.leaveOut()
	}
	return refused
}

// explain keeps the fault's message in a note of its own, so that a page can translate it.
func (r *row) explain(f fault.Fault) {
	if f.Field != "" {
		r.warn("its %s is refused", f.Field)
	}
	r.Notes = append(r.Notes, f.Message)
}

func (r *row) leaveOutDeleted() {
	switch r.leaveOut(); {
	case r.cells == nil:
		r.warn("it is no longer in the ERP's project")
	case r.cells.day("deleted") != 0:
		r.warn("it was deleted in the ERP on %s", r.cells.day("deleted"))
	default:
		r.warn("it is deleted or inactive in the ERP")
	}
}

// takes decides between the ERP's value and tronco's. The ERP's is taken if tronco's is still the one that they last agreed on.
func (r *row) takes(field, theirs, ours string) bool {
	switch {
	case theirs == ours:
		r.agreed[field] = theirs
	case theirs == "" && r.agreed[field] == "": // tronco has only filled in what the ERP lacks
	case r.refused[field].Message != "":
		r.explain(r.refused[field])
	case r.overwrite || r.Outcome == Made || ours == r.agreed[field]:
		r.agreed[field], r.Changes = theirs, append(r.Changes, Change{field, ours, theirs})
		return true
	default:
		r.differs = true
		r.warn("%s is kept as %q, which was set in tronco; the ERP has %q", field, ours, theirs)
	}
	return false
}

// merge is takes for a key of the setup file, which it sets.
func (r *row) merge(into values, field, theirs, ours string) {
	if r.takes(field, theirs, ours) {
		if into[field] = theirs; theirs == "" {
			into[field] = nil
		}
	}
}

func (r *row) sets(field string) bool {
	return slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Field == field })
}

// finish returns the row for the report, and what is to be remembered of it.
func (r *row) finish() (Row, legacy.Mapping) {
	status := legacy.Imported
	switch {
	case r.Outcome == LeftOut:
		status = legacy.LeftOut
	case r.differs:
		status = legacy.Kept
	}
	switch {
	case r.Outcome != Made && r.Changes != nil:
		r.Outcome = Changed
	case r.Outcome == "" && r.differs:
		r.Outcome = Kept
	case r.Outcome == "":
		r.Outcome = Unchanged
	}
	maps.DeleteFunc(r.agreed, func(_, value string) bool { return value == "" })
	return r.Row, legacy.Mapping{Key: r.Key, Record: r.Record, Agreed: r.agreed, Since: r.since, Status: status, Notes: r.Notes}
}

// flag spells a truth as a value to be merged, where false is the same as none.
func flag(isSet bool) string {
	if isSet {
		return "true"
	}
	return ""
}
