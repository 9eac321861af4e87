// Package rating turns a switch's records into priced calls and daily usage totals, and keeps both
// true to the terms when those change. It also knows which months are closed.
package rating

import (
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/pgcopy"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// CallID is a switch's name for a call. Every id has a number, so that one index of numbers serves all switches.
type CallID struct {
	// Number is the id itself, or, below zero, a hash of Text. It is stored, so the hash must never change.
	Number int64
	// Text is empty where the id is a number.
	Text string
}

// NewCallID returns the id that a switch wrote as text. Letter case and leading zeros do not tell two apart.
func NewCallID(text string) CallID {
	if number, err := strconv.ParseUint(text, 10, 63); err == nil {
		return CallID{Number: int64(number)}
	}
	text = strings.ToLower(text)
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return CallID{Number: int64(hash.Sum64() | 1<<63), Text: text}
}

func (id CallID) String() string {
	if id.Text != "" {
		return id.Text
	}
	return strconv.FormatInt(id.Number, 10)
}

// Call is one record of a switch.
type Call struct {
	ID CallID
	// SIPID is the Call-ID, where the record has one. It is not stored: it only finds the call's reservation.
	SIPID CallID
	// StartedAt is in whole seconds.
	StartedAt time.Time
	// Account is as telco.AccountCode gives it, and Number as phone.Dialled does.
	Account string
	Number  string
	// Seconds is the talk time.
	Seconds  int32
	Outbound bool
	// NoCall marks a row that only shares a call's id, such as a failed attempt. It cannot contradict that call.
	NoCall bool

	SourceID int32
	ImportID int32
	Line     int32

	// The switch's own figures are kept for reconciling, and never billed. Amounts are in millionths.
	DurationBlock pgtype.Int4
	Rate          pgtype.Int8
	Price         pgtype.Int8
	ServiceType   string
	SourceIP      string
}

// ratedCall is a call with its subscription and its price, as it is stored.
type ratedCall struct {
	*Call
	customers.Ref
	day    calendar.Day
	to     tariff.Destination
	billed int32
	tariff.CallPrice
}

func (c *ratedCall) ledgerKey() credit.Call {
	return credit.Call{Ref: c.Ref, SourceID: c.SourceID, IDNumber: c.ID.Number, StartedAt: c.StartedAt}
}

// callColumns is the order of encode and forEachRatedCall.
const callColumns = `id_number, id_text, started_at, source_id, import_id, line, accountcode, number, raw_seconds,
	reseller_id, subscription_id, day, destination, billed_seconds, included_seconds, sell_micros, cost_micros,
	service_type, src_ip, switch_duration_block, switch_rate_micros, switch_price_micros`

func (c *ratedCall) encode(rows *pgcopy.Rows) {
	rows.Row(22)
	rows.Int64(c.ID.Number)
	rows.Text(c.ID.Text)
	rows.Time(c.StartedAt)
	rows.Int32(c.SourceID)
	rows.Int32(c.ImportID)
	rows.Int32(c.Line)
	rows.Text(c.Account)
	rows.Text(c.Number)
	rows.Int32(c.Seconds)
	rows.Int32(c.ResellerID)
	rows.Int32(c.SubscriptionID)
	rows.Day(c.day)
	rows.Int16(int16(c.to))
	rows.Int32(c.billed)
	rows.Int32(c.Included)
	rows.Int64(int64(c.Sell))
	rows.Int64(int64(c.Cost))
	rows.Text(c.ServiceType)
	rows.Text(c.SourceIP)
	rows.NullableInt32(c.DurationBlock)
	rows.NullableInt64(c.Rate)
	rows.NullableInt64(c.Price)
}

// forEachRatedCall reads rows of callColumns. The call that it passes to visit is overwritten by the next.
func forEachRatedCall(rows pgx.Rows, visit func(*ratedCall)) error {
	c := ratedCall{Call: &Call{Outbound: true}}
	_, err := pgx.ForEachRow(rows, []any{
		&c.ID.Number, &c.ID.Text, &c.StartedAt, &c.SourceID, &c.ImportID, &c.Line, &c.Account, &c.Number, &c.Seconds,
		&c.ResellerID, &c.SubscriptionID, &c.day, (*int16)(&c.to), &c.billed, &c.Included, (*int64)(&c.Sell), (*int64)(&c.Cost),
		&c.ServiceType, &c.SourceIP, &c.DurationBlock, &c.Rate, &c.Price,
	}, func() error {
		visit(&c)
		return nil
	})
	return err
}

func collectRatedCalls(rows pgx.Rows) (calls []ratedCall, err error) {
	err = forEachRatedCall(rows, func(c *ratedCall) {
		rated, call := *c, *c.Call
		rated.Call = &call
		calls = append(calls, rated)
	})
	return calls, err
}

func (c *Call) asHeld(cause Cause, resellerID int32, rivalStartedAt time.Time) store.HoldParams {
	return store.HoldParams{
		Cause: string(cause), ResellerID: database.NullIfZero(resellerID), RivalStartedAt: database.NullIfZero(rivalStartedAt),
		Outbound: c.Outbound, SourceID: c.SourceID, IDNumber: c.ID.Number, IDText: c.ID.Text, StartedAt: c.StartedAt,
		ImportID: c.ImportID, Line: c.Line, Accountcode: c.Account, Number: c.Number, RawSeconds: c.Seconds,
		SwitchDurationBlock: c.DurationBlock, SwitchRateMicros: c.Rate, SwitchPriceMicros: c.Price,
		ServiceType: c.ServiceType, SrcIp: c.SourceIP,
	}
}

func fromHeld(row *store.RatingHeldCall) *Call {
	return &Call{
		Outbound: row.Outbound, SourceID: row.SourceID, ID: CallID{row.IDNumber, row.IDText}, StartedAt: row.StartedAt,
		ImportID: row.ImportID, Line: row.Line, Account: row.Accountcode, Number: row.Number, Seconds: row.RawSeconds,
		DurationBlock: row.SwitchDurationBlock, Rate: row.SwitchRateMicros, Price: row.SwitchPriceMicros,
		ServiceType: row.ServiceType, SourceIP: row.SrcIp,
	}
}

// The limits of a call.
const (
	maxFieldBytes = 2 * fault.MaxText
	// A date further off than this is a broken clock, and would make a partition for nothing.
	futureDays = 366
)

// EarliestCall is the start before which a record is not history but a broken clock.
var EarliestCall = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// Check returns a *Rejection for a call that is past a limit.
func (c *Call) Check(latest time.Time) error {
	var cause string
	switch {
	case c.StartedAt.Before(EarliestCall) || c.StartedAt.After(latest):
		cause = fmt.Sprintf("the call starts on %s, which is before 2000 or over a year from now", calendar.DayOf(c.StartedAt))
	case c.Seconds < 0 || c.Seconds > tariff.MaxTalk:
		cause = fmt.Sprintf("a talk time of %d s is not between zero and a week", c.Seconds)
	case max(len(c.ID.Text), len(c.SIPID.Text), len(c.Account), len(c.Number), len(c.ServiceType), len(c.SourceIP)) > maxFieldBytes:
		cause = fmt.Sprintf("a field is longer than %d bytes", maxFieldBytes)
	default:
		return nil
	}
	return &Rejection{Line: c.Line, Cause: cause}
}
