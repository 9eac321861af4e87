package exchange

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"sync"
	"time"

	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/table"
	"tronco/internal/value/fault"
)

// The types of an export.
const (
	CSVType  = "text/csv"
	XLSXType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

const (
	maxLongReads = 4
	replyTimeout = time.Minute
)

// LongReads bounds the exports and verifications that one server process runs at once.
type LongReads struct {
	slots   Slots[struct{}]
	tenants sync.Map
}

// NewLongReads returns a bound with nothing running.
func NewLongReads() *LongReads { return &LongReads{slots: NewSlots[struct{}](maxLongReads)} }

// Run runs work in its turn. A reseller or a customer has one at a time, or its slow downloads could take every turn.
func (l *LongReads) Run(ctx context.Context, actor identity.Actor, work func() error) error {
	if !actor.IsCarrier() {
		tenant := [2]int32{actor.ResellerID, actor.CustomerID}
		if _, running := l.tenants.LoadOrStore(tenant, true); running {
			return fault.Throttled.New("another of your exports is running; try again when it has ended")
		}
		defer l.tenants.Delete(tenant)
	}
	slot, err := l.slots.Take(ctx)
	if err != nil {
		return err
	}
	defer l.slots.Give(slot)
	return work()
}

// AllowWriting gives the client another minute to take what is written next.
func (e *Exchange) AllowWriting() {
	_ = http.NewResponseController(e).SetWriteDeadline(time.Now().Add(replyTimeout)) // only a test's recorder has no deadline
}

// Export streams a table as csv or xlsx. The reply starts when write first asks for its writer, which it does for each page of rows.
// Until then an error is returned, and after it the connection is broken, so that the file cannot pass for whole.
func (e *Exchange) Export(name, format string, write func(writer func() table.Writer) error) error {
	var started table.Writer
	err := write(func() table.Writer {
		if e.AllowWriting(); started == nil {
			started = e.startTable(name, format)
		}
		return started
	})
	if started == nil {
		return err
	}
	if err == nil {
		err = started.Close()
	}
	e.abortOn(err)
	return nil
}

func (e *Exchange) abortOn(err error) {
	if err != nil {
		e.Failure = err
		panic(http.ErrAbortHandler)
	}
}

func (e *Exchange) startTable(name, format string) table.Writer {
	e.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.%s"`, name, format))
	if format == "xlsx" {
		e.Header().Set("Content-Type", XLSXType)
		return table.NewXLSX(e)
	}
	e.Header().Set("Content-Type", CSVType+"; charset=utf-8")
	return table.NewCSV(e)
}

// SendFile writes a stored file as a download, in a sandbox in case a browser opens it all the same. It closes content.
func (e *Exchange) SendFile(file files.File, content io.ReadCloser) {
	e.Header().Set("Content-Type", file.ContentType)
	e.Header().Set("Content-Length", fmt.Sprint(file.Size))
	e.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": cmp.Or(file.Name, string(file.Purpose))}))
	e.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	e.AllowWriting()
	_, err := io.Copy(e, content)
	e.abortOn(cmp.Or(err, content.Close()))
}
