package numbers_test

import (
	"fmt"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/files"
	"tronco/internal/domain/numbers"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
	"tronco/internal/value/calendar"
	"tronco/internal/value/phone"
	"tronco/internal/workflow/porting"
)

const foreign = "+551125550000"

func (s scene) ask(wanted ...phone.DID) (string, error) {
	return numbers.Ask(s.Context(), s.DB, seller("ana"), s.Now, customers.ParseName("acme/shop"), numbers.PortRequest{Numbers: wanted, Donor: "Antiga"})
}

func (s scene) advance(id string, move numbers.Move) error {
	_, err := porting.Advance(s.Context(), s.DB, Operator, s.Now, id, move)
	return err
}

func TestACompletedPortIsBilledFromItsDay(t *testing.T) {
	s := newScene(t)
	s.Now = time.Date(2026, 9, 10, 12, 0, 0, 0, time.UTC)
	id, err := s.ask(foreign, "+551125550001")
	dbtest.Must(t, err)
	completion := numbers.Move{To: numbers.Completed, Day: calendar.Date(2026, 9, 21)}
	s.Contains(fmt.Sprint(s.advance(id, completion)), "cannot be in the future")
	s.Now = s.Now.AddDate(0, 1, 0)
	_, err = porting.Advance(t.Context(), s.DB, seller("ana"), s.Now, id, completion)
	s.Contains(fmt.Sprint(err), "only the carrier's operations team")

	dbtest.Must(t, s.give(s.DB, "bia", 3, foreign, "2026-10-10"))
	s.Contains(fmt.Sprint(s.advance(id, completion)), "is already taken")
	s.Equal(s.SQL("SELECT state, (SELECT count(*) FROM telco.dids) FROM numbers.ports"), "requested 1")
	s.SQL("DELETE FROM telco.dids")

	dbtest.Must(t, s.advance(id, completion))
	s.Equal(s.advance(id, completion), "the request is not at that step")
	// Two numbers at 600 a month, for 10 of September's 30 days.
	s.Contains(Documents(s.Close("2026-09")), "shop invoice: did 400/200, due 400")
	s.Equal(s.SQL("SELECT data ->> 'state' FROM integration.events WHERE type = 'port.changed' ORDER BY id"), "requested\ncompleted")
}

func TestARequestThatCouldNotBeCompletedIsRefused(t *testing.T) {
	s := newScene(t)
	id, err := s.ask(foreign)
	dbtest.Must(t, err)
	_, err = s.ask(foreign, first)
	s.Equal(err, "numbers: +551140000000 is already with this carrier\nnumbers: +551125550000 is in another request that is under way")
	s.Equal(s.advance(id, numbers.Move{To: numbers.Rejected}), "note: is required")
	dbtest.Must(t, s.advance(id, numbers.Move{To: numbers.Rejected, Note: "wrong holder"}))
	_, err = s.ask(foreign)
	dbtest.Must(t, err)
	s.Contains(fmt.Sprint(numbers.Amend(t.Context(), s.DB, seller("ana"), s.Now, id, numbers.PortRequest{Numbers: []phone.DID{foreign}, Donor: "Antiga"})), "in another request")
}

func TestAttachmentsAreDeleted24MonthsAfterCompletion(t *testing.T) {
	s := newScene(t)
	store := s.Files()
	attached := func(number phone.DID) (port, file string) {
		port, err := s.ask(number)
		dbtest.Must(t, err)
		file, err = numbers.Attach(t.Context(), s.DB, store, seller("ana"), s.Now, port, files.InMemory("rg-maria.pdf", []byte("%PDF-1.4")))
		dbtest.Must(t, err)
		return port, file
	}
	port, file := attached(foreign)
	_, pending := attached("+551125550001")
	s.Now = s.Now.AddDate(0, 0, 10)
	dbtest.Must(t, s.advance(port, numbers.Move{To: numbers.Completed, Day: calendar.Date(2027, 6, 20)}))
	keptOn := func(day calendar.Day, id string) bool {
		dbtest.Must(t, s.asCarrier(func(tx *database.DB) error { return numbers.Purge(t.Context(), tx, day.Start()) }))
		dbtest.Must(t, s.asCarrier(func(tx *database.DB) error { return files.Sweep(t.Context(), tx, store) }))
		content, err := store.Open(t.Context(), id)
		return err == nil && content.Close() == nil
	}
	s.Equal([]bool{keptOn(calendar.Date(2029, 6, 19), file), keptOn(calendar.Date(2029, 6, 20), file), keptOn(calendar.Date(2031, 1, 1), pending)}, "[true false true]")
	_, _, err := numbers.Open(t.Context(), s.DB, store, Operator, port, file)
	s.Equal(err, "there is no such attachment")
	s.Equal(s.SQL("SELECT string_agg(kind, ' ' ORDER BY id) FROM numbers.port_events WHERE port_id = 1"), "requested attached completed purged")
	s.Equal(s.SQL("SELECT count(*) FROM audit.audit_log a WHERE a::text LIKE '%%rg-maria%%'"), 0)
}

func TestAPastRequestIsRecordedInAnyState(t *testing.T) {
	s := newScene(t)
	day := calendar.Date(2024, 3, 1)
	for _, state := range []numbers.Step{numbers.Requested, numbers.Submitted, numbers.Scheduled, numbers.Completed, numbers.Rejected, numbers.Cancelled} {
		dbtest.Must(t, s.asCarrier(func(tx *database.DB) error {
			_, err := numbers.Record(t.Context(), tx, customers.Ref{ResellerID: 1, SubscriptionID: 1}, numbers.Past{
				PortRequest: numbers.PortRequest{Numbers: []phone.DID{foreign}}, State: state, RequestedOn: day, ScheduledOn: day + 3, EndedOn: day + 4,
			})
			return err
		}))
	}
	s.Equal(s.SQL("SELECT count(*), count(ended_on), min(legal_name), (SELECT count(*) FROM telco.dids) FROM numbers.ports"), "6 3 Cliente Ltda. 0")
}
