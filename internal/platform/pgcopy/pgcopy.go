// Package pgcopy writes rows in the binary format of COPY. The driver can do that too,
// but only by boxing every value, which costs more than the server takes to store it.
package pgcopy

import (
	"encoding/binary"
	"io"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"tronco/internal/value/calendar"
)

const (
	header  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	trailer = "\xff\xff"
	// PostgreSQL counts time from 2000-01-01.
	epochDay    = 10_957
	epochMicros = epochDay * 86_400 * 1_000_000
)

// Rows is a growing list of encoded rows.
type Rows struct{ data []byte }

// Stream returns the input of a COPY of count items. It encodes them as the server
// takes them, so the two work side by side and only a few rows are ever in memory.
func Stream(count int, encode func(item int, rows *Rows)) io.Reader {
	return io.MultiReader(strings.NewReader(header), &stream{count: count, encode: encode}, strings.NewReader(trailer))
}

type stream struct {
	rows        Rows
	next, count int
	encode      func(item int, rows *Rows)
}

func (s *stream) Read(into []byte) (int, error) {
	for ; len(s.rows.data) < len(into) && s.next < s.count; s.next++ {
		s.encode(s.next, &s.rows)
	}
	if len(s.rows.data) == 0 {
		return 0, io.EOF
	}
	n := copy(into, s.rows.data)
	s.rows.data = append(s.rows.data[:0], s.rows.data[n:]...)
	return n, nil
}

// Row starts a row of so many values.
func (r *Rows) Row(values uint16) { r.data = binary.BigEndian.AppendUint16(r.data, values) }

// Null adds a NULL.
func (r *Rows) Null() { r.length(math.MaxUint32) }

// Int16 adds a smallint.
func (r *Rows) Int16(value int16) {
	r.length(2)
	r.data = binary.BigEndian.AppendUint16(r.data, uint16(value))
}

// Int32 adds an integer.
func (r *Rows) Int32(value int32) {
	r.length(4)
	r.data = binary.BigEndian.AppendUint32(r.data, uint32(value))
}

// Int64 adds a bigint.
func (r *Rows) Int64(value int64) {
	r.length(8)
	r.data = binary.BigEndian.AppendUint64(r.data, uint64(value))
}

// NullableInt32 adds an integer or a NULL.
func (r *Rows) NullableInt32(value pgtype.Int4) {
	if value.Valid {
		r.Int32(value.Int32)
	} else {
		r.Null()
	}
}

// NullableInt64 adds a bigint or a NULL.
func (r *Rows) NullableInt64(value pgtype.Int8) {
	if value.Valid {
		r.Int64(value.Int64)
	} else {
		r.Null()
	}
}

// Time adds a timestamptz.
func (r *Rows) Time(value time.Time) { r.Int64(value.UnixMicro() - epochMicros) }

// Day adds a date.
func (r *Rows) Day(value calendar.Day) { r.Int32(int32(value) - epochDay) }

// Text adds a text.
func (r *Rows) Text(value string) {
	r.length(uint32(len(value)))
	r.data = append(r.data, value...)
}

func (r *Rows) length(bytes uint32) { r.data = binary.BigEndian.AppendUint32(r.data, bytes) }
