package cdrfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"tronco/internal/domain/rating"
	"tronco/internal/domain/telco"
	"tronco/internal/platform/table"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

// Record is a call as JSON. It serves every source, whatever the format of its files.
type Record struct {
	ID          Text   `json:"id,omitzero" doc:"The switch's id of the record. By default, call_id."`
	CallID      Text   `json:"call_id,omitzero" doc:"What the call was authorised under, if it was."`
	Account     Text   `json:"accountcode,omitzero"`
	StartedAt   string `json:"started_at" doc:"Year first. With no offset, it is in the source's time zone."`
	Seconds     *int32 `json:"seconds" nullable:"false" doc:"The talk time."`
	Number      Text   `json:"number,omitzero"`
	ServiceType string `json:"service_type,omitzero"`
}

// Text is a string, or a number taken as it was written.
type Text string

// UnmarshalJSON reads either.
func (t *Text) UnmarshalJSON(value []byte) error {
	switch {
	case isDigits(string(value)):
		*t = Text(value)
	case value[0] == '"' && bytes.IndexByte(value, '\\') < 0:
		*t = Text(value[1 : len(value)-1])
	default:
		return json.Unmarshal(value, (*string)(t))
	}
	return nil
}

// JSONReader is a rating.CallReader over a JSON array of records, or over one record a line. A call's line is its place, from 1.
type JSONReader struct {
	content *budgeted
	decoder *json.Decoder
	zone    *time.Location
	inArray bool
	place   int32
}

// OpenJSON starts reading records.
func OpenJSON(content io.Reader, source rating.Source) (*JSONReader, error) {
	zone, err := time.LoadLocation(source.TimeZone)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReaderSize(unicode.UTF8BOM.NewDecoder().Reader(content), table.MaxRowBytes)
	start, _ := buffered.Peek(1024) // a shorter body is all there
	r := &JSONReader{content: &budgeted{from: buffered}, zone: zone, inArray: bytes.HasPrefix(bytes.TrimSpace(start), []byte("["))}
	r.decoder = json.NewDecoder(r.content)
	r.decoder.DisallowUnknownFields()
	if r.inArray {
		_, err = r.decoder.Token()
	}
	return r, err
}

// Read fills call with the next record.
func (r *JSONReader) Read(call *rating.Call) error {
	if r.content.used = 0; !r.decoder.More() {
		return r.end()
	}
	r.place++
	*call = rating.Call{Line: r.place, Outbound: true}
	var record Record
	err := r.decoder.Decode(&record)
	if _, broken := errors.AsType[*json.SyntaxError](err); broken || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, errLongRecord) {
		return fmt.Errorf("record %d is not valid JSON: %s", r.place, err.Error())
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mistyped.Field, "a record"), mistyped.Value)
	}
	if err == nil {
		err = record.decode(r.zone, call)
	}
	if err != nil {
		return &rating.Rejection{Line: r.place, Cause: fmt.Sprintf("%.300s", strings.TrimPrefix(err.Error(), "json: "))}
	}
	return nil
}

func (r *JSONReader) end() error {
	if r.inArray {
		if last, _ := r.decoder.Token(); last != json.Delim(']') {
			return fmt.Errorf("the JSON is cut short after record %d", r.place)
		}
	}
	if _, err := r.decoder.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("the JSON goes on after record %d with something that is no record", r.place)
	}
	return io.EOF
}

func (r *Record) decode(zone *time.Location, call *rating.Call) error {
	var faults fault.List
	faults.RequireText("id", string(cmp.Or(r.ID, r.CallID)))
	faults.Text("call_id", string(r.CallID))
	faults.Text("accountcode", string(r.Account))
	faults.Text("number", string(r.Number))
	faults.Text("service_type", r.ServiceType)
	faults.Require(r.Seconds != nil, "seconds")
	stamp, ok := table.ParseStamp(r.StartedAt, false)
	if ok = ok && stamp.HasSeconds && !stamp.YearLast; ok {
		call.StartedAt, ok = stamp.In(zone, false)
	}
	faults.Check(ok, "started_at", "must be a date and time such as 2026-09-30T23:59:59-03:00")
	if faults != nil {
		return faults[:1]
	}
	trim := func(text Text) string { return strings.TrimSpace(string(text)) }
	setSIPID(call, trim(r.CallID))
	call.Account, call.Number = telco.AccountCode(trim(r.Account)), phone.Dialled(trim(r.Number))
	call.Seconds, call.ServiceType = *r.Seconds, r.ServiceType
	return setID(call, trim(cmp.Or(r.ID, r.CallID)))
}

var errLongRecord = fmt.Errorf("it is over the limit of %d KiB", table.MaxRowBytes>>10)

// budgeted stops a decoder that would hold one endless value in memory.
type budgeted struct {
	from io.Reader
	used int
}

func (b *budgeted) Read(into []byte) (int, error) {
	if b.used > table.MaxRowBytes {
		return 0, errLongRecord
	}
	n, err := b.from.Read(into)
	b.used += n
	return n, err
}
