package demo

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"tronco/internal/domain/rating"
	"tronco/internal/value/calendar"
)

// Calls returns a day's records in the order that a switch writes them, which is as they end.
// Some are unanswered, some inbound, and some written twice.
func (c *Carrier) Calls(day calendar.Day) []rating.Call {
	random := rand.New(rand.NewPCG(c.seed, uint64(day)))
	total := c.callsBefore(day+1, day.Month()) - c.callsBefore(day, day.Month())
	repeats := total / 100
	calls := make([]rating.Call, 0, total)
	for len(calls) < total-repeats {
		at, _ := slices.BinarySearch(c.shares, random.Float64())
		if t := &c.trunks[at]; t.Contains(day) {
			calls = append(calls, newCall(random, t, day))
		}
	}
	end := func(call rating.Call) int64 { return call.StartedAt.Unix() + int64(call.Seconds) }
	slices.SortStableFunc(calls, func(a, b rating.Call) int { return int(end(a) - end(b)) })
	for i := range calls {
		calls[i].ID.Number = int64(day-c.start.First())*int64(c.size.Calls/10+10) + int64(i) + 1
	}
	written := make([]rating.Call, 0, total)
	for i, call := range calls {
		if written = append(written, call); i%99 == 98 && repeats > 0 {
			written, repeats = append(written, calls[i-random.IntN(99)]), repeats-1
		}
	}
	return written
}

// callsBefore returns how many of a month's rows come before a day. A working day has three times those of a weekend day.
func (c *Carrier) callsBefore(day calendar.Day, month calendar.Month) int {
	var before, all int
	for d := month.First(); d < month.Period().Until; d++ {
		weight := 3
		if weekday := d.Start().In(calendar.SaoPaulo).Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			weight = 1
		}
		if all += weight; d < day {
			before += weight
		}
	}
	return c.size.Calls * before / all
}

var (
	areaCodes = []int{11, 11, 11, 11, 19, 21, 21, 27, 31, 41, 47, 51, 55, 61, 62, 71, 81, 85, 91}
	dialForms = []string{"55", "55", "55", "55", "+55", "0", "021", ""}
	unpriced  = []string{"08007771234", "08007771234", "190", "192", "03001234567", "0021351210000000"}
)

func newCall(random *rand.Rand, t *trunk, day calendar.Day) rating.Call {
	second := random.IntN(24 * 3600)
	if random.IntN(10) > 0 { // business hours
		second = 8*3600 + random.IntN(10*3600)
	}
	call := rating.Call{
		StartedAt: day.Start().Add(time.Duration(second) * time.Second), Account: pick(random, t.accounts),
		Seconds: 1 + int32(random.ExpFloat64()*110), Outbound: random.IntN(40) > 0, ServiceType: "LDN",
		SourceIP: fmt.Sprintf("198.51.100.%d", 1+t.number%250),
	}
	if random.IntN(13) == 0 {
		call.Seconds = 0
	}
	switch kind := random.IntN(100); {
	case kind == 0:
		call.Number, call.ServiceType = pick(random, unpriced), "ESPECIAL"
	case kind < 42:
		call.Number, call.ServiceType = fmt.Sprintf("%s%d3%07d", pick(random, dialForms), pick(random, areaCodes), random.IntN(1e7)), "LOCAL"
	default:
		call.Number = fmt.Sprintf("%s%d99%07d", pick(random, dialForms), pick(random, areaCodes), random.IntN(1e7))
	}
	minutes := (call.Seconds + 59) / 60
	call.DurationBlock.Int32, call.Rate.Int64, call.Price.Int64 = minutes*60, 100_000, int64(minutes)*100_000
	call.DurationBlock.Valid, call.Rate.Valid, call.Price.Valid = true, true, true
	return call
}

// WriteCalls writes the records of some days as a SipPulse file.
func (c *Carrier) WriteCalls(to io.Writer, days calendar.Period) error {
	out := bufio.NewWriter(to) // it keeps the first error for Flush
	_, _ = out.WriteString("id,accountcode,call_start_time,duration,duration_block,service,service_type,src_uri,dst_uri,rate,price,src_ip\n")
	for day := days.From; day < days.Until; day++ {
		for _, call := range c.Calls(day) {
			service, cents := "pstn", call.Price.Int64/10_000
			if !call.Outbound {
				service = "did"
			}
			_, _ = fmt.Fprintf(out, "%d,%s,%s,%d,%d,%s,%s,sip:%[2]s,sip:%[8]s@192.0.2.10,0.1,%d.%02d,%s\n",
				call.ID.Number, call.Account, call.StartedAt.In(calendar.SaoPaulo).Format(time.DateTime), call.Seconds,
				call.DurationBlock.Int32, service, call.ServiceType, call.Number, cents/100, cents%100, call.SourceIP)
		}
	}
	return out.Flush()
}

// Reader is a rating.CallReader over calls in memory.
type Reader struct {
	Calls []rating.Call
	read  int32
}

// Read fills call with the next one.
func (r *Reader) Read(call *rating.Call) error {
	if int(r.read) == len(r.Calls) {
		return io.EOF
	}
	*call = r.Calls[r.read]
	r.read++
	call.Line = r.read
	return nil
}
