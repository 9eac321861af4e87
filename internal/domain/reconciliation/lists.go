package reconciliation

import (
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
)

// Status is how far a run is.
type Status string

// The statuses.
const (
	Running Status = "running"
	Done    Status = "done"
	Failed  Status = "failed"
)

// Run is one comparison of a source's days.
type Run struct {
	ID        int32        `json:"id" sql:"t.id"`
	Source    string       `json:"source" sql:"o.name"`
	From      calendar.Day `json:"from" sql:"t.first_day"`
	Until     calendar.Day `json:"until" sql:"t.until_day"`
	Nightly   bool         `json:"nightly" sql:"t.nightly"`
	FromTable bool         `json:"from_table" sql:"t.from_table" doc:"Whether the switch's side was read from its table, or from the values that its files gave."`
	Status    Status       `json:"status" sql:"t.status" enum:"running,done,failed"`
	Failure   string       `json:"failure,omitzero" sql:"t.failure"`
	Totals    Totals       `json:"totals" sql:"t.totals"`
	By        string       `json:"started_by" sql:"t.started_by"`
	At        time.Time    `json:"started_at" sql:"t.created_at"`
}

// Runs lists runs, newest first.
var Runs = identity.List[Run]{Need: identity.ReadCarrier, List: listing.List[Run]{
	From: "rating.reconciliation_runs t LEFT JOIN rating.sources o ON o.id = t.source_id", Key: []string{"t.id"}, NewestFirst: true,
	Filters: []listing.Filter{listing.Equal("id", "t.id::bigint", "", listing.Number), listing.Equal("source", "o.name", "", nil)},
}}

var (
	ofRun     = listing.Filter{Name: "run", Doc: "A run's id.", Where: "t.run_id = ?::bigint", Fixes: "t.run_id", Parse: listing.Number}
	ofDay     = listing.Filter{Name: "day", Doc: "Such as 2026-09-01.", Where: "t.day = ?", Fixes: "t.day", Parse: listing.Day, Needs: "run"}
	ofAccount = listing.Filter{Name: "accountcode", Where: "t.accountcode = ?", Needs: "run"}
)

// ComparedDay is one day of a run.
type ComparedDay struct {
	Run    int32        `json:"run" sql:"t.run_id"`
	Day    calendar.Day `json:"day" sql:"t.day"`
	Totals Totals       `json:"totals" sql:"t.totals"`
}

// Days lists the days of runs.
var Days = identity.List[ComparedDay]{Need: identity.ReadCarrier, List: listing.List[ComparedDay]{
	From: "rating.reconciled_days t", Key: []string{"t.run_id", "t.day"}, Filters: []listing.Filter{ofRun, ofDay},
}}

// ComparedAccount is one account's share of a day.
type ComparedAccount struct {
	ComparedDay
	Account string `json:"accountcode" sql:"t.accountcode"`
}

// Accounts lists each day's accounts, from the one that differs most.
var Accounts = identity.List[ComparedAccount]{Need: identity.ReadCarrier, List: listing.List[ComparedAccount]{
	From: "rating.reconciled_accounts t", Key: []string{"t.run_id", "t.day", "t.place"}, Filters: []listing.Filter{ofRun, ofDay, ofAccount},
}}

// CallVersion is a call as one side has it.
type CallVersion struct {
	Account string `json:"accountcode"`
	Number  string `json:"number"`
	Seconds int32  `json:"seconds"`
	Billed  *int32 `json:"billed_seconds,omitzero"`
	Price   *Price `json:"price_cents,omitzero"`
}

// DifferingCall is a call on which the two sides do not agree.
type DifferingCall struct {
	Run       int32        `json:"run" sql:"t.run_id"`
	Day       calendar.Day `json:"day" sql:"t.day"`
	Account   string       `json:"accountcode" sql:"t.accountcode"`
	CallID    string       `json:"call_id" sql:"t.call_id"`
	StartedAt time.Time    `json:"started_at" sql:"t.started_at"`
	Reason    Reason       `json:"reason" sql:"t.reason" enum:"missing_here,missing_there,unreadable,held,other_duration,other_details,other_billed_seconds,other_price"`
	Note      string       `json:"note,omitzero" sql:"t.note" doc:"Why the call is held, or the row cannot be read."`
	Switch    *CallVersion `json:"switch,omitzero" sql:"t.switch"`
	Ours      *CallVersion `json:"ours,omitzero" sql:"t.ours"`
}

// Differences lists each day's calls that differ, from the gravest reason.
var Differences = identity.List[DifferingCall]{Need: identity.ReadCarrier, List: listing.List[DifferingCall]{
	From: "rating.differing_calls t", Key: []string{"t.run_id", "t.day", "t.place"},
	Filters: []listing.Filter{ofRun, ofDay, ofAccount, {Name: "reason", Where: "t.reason = ?", Choices: reasonNames(), Needs: "run"}},
}}

func reasonNames() (names []string) {
	for _, reason := range Reasons {
		names = append(names, string(reason))
	}
	return names
}
