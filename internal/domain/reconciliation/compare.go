package reconciliation

import (
	"cmp"
	"strings"
	"time"

	"tronco/internal/domain/rating"
	"tronco/internal/domain/telco"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

const (
	// A switch may round a call's price to cents.
	priceTolerance = money.Scale
	// A call that was ended through the API is stored with the start of its authorisation, which is near the switch's.
	startTolerance = 30 * time.Minute
)

// record is one of the switch's rows.
type record struct {
	*rating.Call
	billable bool
	// fault is why it cannot be read.
	fault string
}

// pair is a call as each side has it. Either may be missing.
type pair struct {
	theirs *record
	ours   *rating.StoredCall
}

type callKey struct {
	id    rating.CallID
	start int64
}

func keyOf(call *rating.Call) callKey { return callKey{call.ID, call.StartedAt.Unix()} }

// standing returns one version of each call: the rated one, or else one that waits, or else one that was set aside.
func standing(stored []rating.StoredCall) map[callKey]*rating.StoredCall {
	calls := make(map[callKey]*rating.StoredCall, len(stored))
	for i := range stored {
		if key := keyOf(&stored[i].Call); calls[key] == nil || isSetAside(calls[key]) {
			calls[key] = &stored[i]
		}
	}
	return calls
}

func isSetAside(call *rating.StoredCall) bool {
	return call.Cause == rating.Discarded || call.Cause == rating.NotBillable
}

// storedRecords is the switch's side where there is no table to read: the last that its files said of each call.
func storedRecords(stored []rating.StoredCall) (records []record) {
	for i := len(stored) - 1; i >= 0; i-- {
		if !isSetAside(&stored[i]) {
			records = append(records, record{Call: &stored[i].Call, billable: true})
		}
	}
	return records
}

// pairUp matches calls by id and start, as an import does, or else by the Call-ID under which they were authorised.
func pairUp(records []record, stored []rating.StoredCall) (pairs []pair) {
	ours, byID, paired := standing(stored), map[rating.CallID]*rating.StoredCall{}, make(map[callKey]bool, len(records))
	for _, call := range ours {
		byID[call.ID] = call
	}
	for i := range records {
		r, key := &records[i], keyOf(records[i].Call)
		live := byID[r.SIPID]
		if ours[key] == nil && r.billable && r.SIPID != (rating.CallID{}) && live != nil && live.StartedAt.Sub(r.StartedAt).Abs() <= startTolerance {
			key = keyOf(&live.Call)
		}
		if !paired[key] && (r.billable || r.fault != "" || !r.NoCall && ours[key] != nil && ours[key].Cause == "") {
			paired[key], pairs = true, append(pairs, pair{r, ours[key]})
		}
	}
	for key, call := range ours {
		if !paired[key] && !isSetAside(call) {
			pairs = append(pairs, pair{ours: call})
		}
	}
	return pairs
}

// call returns the version that says whose call it is, and of which day.
func (p pair) call() *rating.Call {
	if p.ours != nil {
		return &p.ours.Call
	}
	return p.theirs.Call
}

func (p pair) day() calendar.Day { return calendar.DayOf(p.call().StartedAt) }

func (p pair) account(source rating.Source) string {
	return cmp.Or(telco.AccountCode(source.Account.Fixed), p.call().Account)
}

// reason returns why the two sides differ, if they do, with the cause of a held call or an unreadable row.
func (p pair) reason() (_ Reason, note string) {
	theirs, ours := p.theirs, p.ours
	switch {
	case theirs == nil:
		return MissingThere, ""
	case theirs.fault != "":
		return Unreadable, theirs.fault
	case ours == nil:
		return MissingHere, ""
	case ours.Cause != "":
		return Held, string(ours.Cause)
	case theirs.Seconds != ours.Seconds:
		return OtherDuration, ""
	case !theirs.billable, theirs.ID == ours.ID && (theirs.Account != ours.Account || strings.TrimPrefix(theirs.Number, "+") != strings.TrimPrefix(ours.Number, "+")):
		return OtherDetails, ""
	case theirs.DurationBlock.Valid && theirs.DurationBlock.Int32 != ours.Billed:
		return OtherBilled, ""
	case theirs.Price.Valid && max(theirs.Price.Int64-int64(ours.Sell), int64(ours.Sell)-theirs.Price.Int64) >= priceTolerance:
		return OtherPrice, ""
	}
	return "", ""
}

func (p pair) totals() (t Totals) {
	if r := p.theirs; r != nil && r.billable {
		t.Switch = Sum{1, int64(r.Seconds), int64(r.DurationBlock.Int32), Price(r.Price.Int64)}
	}
	if c := p.ours; c != nil && c.Cause == "" {
		t.Ours = Sum{1, int64(c.Seconds), int64(c.Billed), Price(c.Sell)}
	}
	return t
}

func (p pair) versions() (theirs, ours *CallVersion) {
	if r := p.theirs; r != nil && r.fault == "" {
		theirs = &CallVersion{Account: r.Account, Number: r.Number, Seconds: r.Seconds}
		if r.DurationBlock.Valid {
			theirs.Billed = &r.DurationBlock.Int32
		}
		if r.Price.Valid {
			theirs.Price = new(Price(r.Price.Int64))
		}
	}
	if c := p.ours; c != nil {
		if ours = (&CallVersion{Account: c.Account, Number: c.Number, Seconds: c.Seconds}); c.Cause == "" {
			ours.Billed, ours.Price = &c.Billed, new(Price(c.Sell))
		}
	}
	return theirs, ours
}
