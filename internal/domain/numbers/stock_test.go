package numbers_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/numbers"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
	"tronco/internal/value/phone"
)

const first, second = "+551140000000", "+551140000001"

// scene has the subscriptions shop (1) and depot (2) of one customer, other (3) of another, and ten numbers in stock. Today is 2027-06-15.
type scene struct{ *Tronco }

func newScene(t *testing.T) scene {
	t.Helper()
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("shop", "metered"), Subscription("depot", "metered"),
		"      - legal_name: Outra Ltda.\n        document: 11.444.777/0001-61\n        subscriptions:\n", Subscription("other", "metered"))
	s := scene{tronco}
	s.Equal(s.stock(first, "+551140000009"), "{Added:10 Known:0} <nil>")
	return s
}

func (s scene) stock(first, last phone.DID) string {
	result, err := numbers.Import(s.Context(), s.DB, Operator, []numbers.Block{{Span: numbers.Span{First: first, Last: last}}})
	return fmt.Sprintf("%+v %v", result, err)
}

func seller(name string) identity.Actor {
	return identity.Actor{
		Scope:       database.Scope{Role: database.Reseller, ResellerID: 1, Name: name},
		Permissions: []identity.Permission{identity.ReadCustomers, identity.ManageCustomers, identity.RequestPorts},
	}
}

func (s scene) reserve(db *database.DB, name string, wanted ...phone.DID) error {
	_, err := numbers.Reserve(s.Context(), db, seller(name), s.Now, "acme", numbers.Reservation{Numbers: wanted})
	return err
}

func (s scene) give(db *database.DB, name string, subscription int, number, from string) error {
	return db.Transact(s.Context(), seller(name).Scope, func(tx *database.DB) error {
		_, err := tx.Exec(s.Context(), "INSERT INTO telco.dids (reseller_id, subscription_id, number, valid_from) VALUES (1, $1, $2, $3::text::date)", subscription, number, from)
		return err
	})
}

func (s scene) asCarrier(work func(tx *database.DB) error) error {
	return s.DB.Transact(s.Context(), Operator.Scope, work)
}

func (s scene) stateOn(day, number string) string {
	s.Now, _ = time.Parse(time.DateTime, day+" 12:00:00")
	dbtest.Must(s, s.asCarrier(func(tx *database.DB) error { return numbers.CatchUp(s.Context(), tx, s.Now) }))
	return s.SQL("SELECT state FROM numbers.stock WHERE number = '%s'", number)
}

// race runs later on a connection of its own while the transaction of sooner is open, and commits that once later is waiting for it and meanwhile is done.
func (s scene) race(sooner, later func(*database.DB) error, meanwhile ...func(*database.DB) error) error {
	outcome := make(chan error, 1)
	dbtest.Must(s, s.asCarrier(func(tx *database.DB) error {
		if err := sooner(tx); err != nil {
			return err
		}
		go func() { outcome <- later(s.DB) }()
		s.Eventually("the second to wait", func() bool {
			return s.SQL("SELECT count(*) FROM pg_stat_activity a JOIN pg_locks l USING (pid) WHERE NOT granted AND datname = current_database()") != "0"
		})
		for _, step := range meanwhile {
			if err := step(tx); err != nil {
				return err
			}
		}
		return nil
	}))
	return <-outcome
}

func TestTwoSellersCannotTakeOneNumber(t *testing.T) {
	s := newScene(t)
	reserving := func(name string, number phone.DID) func(*database.DB) error {
		return func(db *database.DB) error { return s.reserve(db, name, number) }
	}
	giving := func(name string, subscription int, number string) func(*database.DB) error {
		return func(db *database.DB) error { return s.give(db, name, subscription, number, "2027-06-15") }
	}
	s.Equal(s.race(reserving("ana", first), reserving("bia", first)), "numbers: +551140000000 is taken; choose another")
	s.Equal(s.race(reserving("ana", second), giving("bia", 3, second)), "+551140000001 is reserved for someone else")
	s.Equal(s.race(giving("ana", 1, "+551140000002"), reserving("bia", "+551140000002")), "numbers: +551140000002 is taken; choose another")
	s.Equal(s.race(giving("ana", 1, "+551140000003"), giving("bia", 3, "+551140000003")), "a DID is already held by another subscription on some of those days")
	s.Equal(s.SQL("SELECT state, held_by, subscription_id FROM numbers.stock WHERE state <> 'free' ORDER BY number"), "reserved ana \nreserved ana \nassigned  1\nassigned  1")
}

func TestAChangeOfTheSetupTakesNumbersInAnyOrderWithoutADeadlock(t *testing.T) {
	s := newScene(t)
	against := func(low, high string, later func(*database.DB) error) error {
		return s.race(func(tx *database.DB) error {
			return cmp.Or(tx.LockBooks(t.Context()), s.give(tx, "ana", 1, high, "2027-06-15"))
		},
			later, func(tx *database.DB) error { return s.give(tx, "ana", 1, low, "2027-06-15") })
	}
	s.Contains(fmt.Sprint(against(first, second, func(db *database.DB) error { return s.reserve(db, "bia", first, second) })), "is taken")
	dbtest.Must(t, against("+551140000002", "+551140000003", func(db *database.DB) error {
		removed, err := numbers.Remove(t.Context(), db, Operator, numbers.Span{First: "+551140000002", Last: "+551140000004"})
		s.Equal(removed, numbers.Removed{Removed: 1, Kept: 2})
		return err
	}))
}

func TestAReservationIsItsHoldersUntilItExpires(t *testing.T) {
	s := newScene(t)
	dbtest.Must(t, s.reserve(s.DB, "ana", first, second))
	setup := s.File(`resellers: [{slug: acme, customers: [{document: 529.982.247-25, subscriptions: [{code: shop, dids: [{number: "1140000001", from: 2027-07-01}]}]}]}]`)
	s.Fails("+551140000001 is reserved for someone else", "apply", setup)
	s.Contains(fmt.Sprint(numbers.Release(t.Context(), s.DB, seller("bia"), "acme", first)), "only whoever reserved")
	s.Contains(fmt.Sprint(s.reserve(s.DB, "bia", "+551140000002", "+551150000000")), "+551150000000 is not in the stock")
	s.Equal(s.stateOn("2027-06-15", "+551140000002"), "free")
	dbtest.Must(t, s.give(s.DB, "ana", 1, first, "2027-06-15"))
	s.Equal(s.stateOn("2027-06-21", second), "reserved")
	s.Equal(s.stateOn("2027-06-22", second), "free")
	s.OK("apply", setup)
	s.SQL("DELETE FROM telco.dids WHERE number = '%s'", second)
	s.Equal([]string{s.stateOn("2027-06-22", first), s.stateOn("2027-06-22", second)}, "[assigned free]")
}

func TestAHoldReplacesTheLastAndIsClaimed(t *testing.T) {
	s := newScene(t)
	hold := func(holder string, wanted ...phone.DID) error {
		return s.asCarrier(func(tx *database.DB) error {
			return numbers.Hold(t.Context(), tx, s.Now, numbers.Holding{ResellerID: 1, Holder: holder, Needed: wanted, Until: s.Now.Add(time.Hour)})
		})
	}
	free := func() (found []phone.DID) {
		dbtest.Must(t, s.asCarrier(func(tx *database.DB) (err error) {
			found, err = numbers.Free(t.Context(), tx, s.Now, "11", 2)
			return err
		}))
		return found
	}
	dbtest.Must(t, hold("deal", first))
	dbtest.Must(t, hold("deal", second))
	s.Equal(free(), "[+551140000000 +551140000002]")
	s.Equal(hold("rival", first, second), "numbers: +551140000001 is taken; choose another")
	s.Now = s.Now.Add(time.Hour)
	s.Equal(free(), "[+551140000000 +551140000001]")
	dbtest.Must(t, hold("rival", first, second))
	dbtest.Must(t, hold("deal"))
	s.Contains(fmt.Sprint(s.race(func(tx *database.DB) error {
		claimed, err := numbers.Claim(t.Context(), tx, s.Now, 1, "rival", []phone.DID{first, second})
		s.Equal([]any{claimed, err}, "[[+551140000000 +551140000001] <nil>]")
		return s.give(tx, "job", 1, first, "2027-06-15")
	}, func(db *database.DB) error { return s.reserve(db, "bia", first) })), "is taken")
}

func TestANumberRestsBetweenTwoCustomers(t *testing.T) {
	s := newScene(t)
	for _, number := range []string{first, second, "+551125550000"} {
		dbtest.Must(t, s.give(s.DB, "ana", 1, number, "2027-06-15"))
	}
	s.SQL("UPDATE telco.dids SET valid_until = '2027-07-01'")
	s.Equal([]string{s.stateOn("2027-06-30", first), s.stateOn("2027-07-01", first)}, "[assigned quarantined]")
	s.Equal(s.give(s.DB, "ana", 3, first, "2027-12-27"), "+551140000000 is in quarantine, and no other customer can have it before 2027-12-28")
	s.Contains(fmt.Sprint(s.reserve(s.DB, "ana", first)), "is taken")
	dbtest.Must(t, s.give(s.DB, "ana", 2, second, "2027-07-02"))          // the same customer's
	dbtest.Must(t, s.give(s.DB, "ana", 3, "+551125550000", "2027-07-01")) // not in the stock
	s.Equal([]string{s.stateOn("2027-12-27", first), s.stateOn("2027-12-28", first)}, "[quarantined free]")
	dbtest.Must(t, s.give(s.DB, "ana", 3, first, "2027-12-28"))
	for _, change := range []string{"valid_until = '2027-07-02' WHERE subscription_id = 1", "valid_from = '2027-12-27' WHERE subscription_id = 3"} {
		_, err := s.Query(Operator.Scope, "UPDATE telco.dids SET "+change+" AND number = '"+first+"'")
		s.Contains(fmt.Sprint(err), "is in quarantine")
	}

	// A number that changed hands before it was in the stock comes in as its subscription's, and can still be ended.
	s.Equal(s.stock("+551125550000", ""), "{Added:1 Known:0} <nil>")
	s.SQL("UPDATE telco.dids SET valid_until = '2027-12-28' WHERE number = '+551125550000' AND subscription_id = 3")
	s.Equal(s.stateOn("2027-12-28", "+551125550000"), "quarantined")
	s.Contains(fmt.Sprint(numbers.WaiveQuarantine(t.Context(), s.DB, seller("ana"), s.Now, "+551125550000")), "numbers.manage")
	dbtest.Must(t, numbers.WaiveQuarantine(t.Context(), s.DB, Operator, s.Now, "+551125550000"))
	dbtest.Must(t, s.give(s.DB, "ana", 1, "+551125550000", "2027-12-28"))
}

func TestRangesAreAddedAndRemoved(t *testing.T) {
	s := newScene(t)
	s.Equal(s.stock("+551140000005", "+551140000014"), "{Added:5 Known:5} <nil>")
	s.Equal(s.stock("+558001230000", "+558001230002"), "{Added:3 Known:0} <nil>")
	s.Contains(s.stock(second, first), "before its start")
	s.Contains(s.stock(first, "+551240000000"), "not of one area code")
	s.Contains(s.stock(first, "+551141000000"), "these are 1000001 numbers")
	dbtest.Must(t, s.reserve(s.DB, "ana", first))
	dbtest.Must(t, s.give(s.DB, "ana", 1, second, "2027-06-15"))
	removed, err := numbers.Remove(t.Context(), s.DB, Operator, numbers.Span{First: first, Last: "+551140000004"})
	s.Equal([]any{removed, err}, "[{Removed:3 Kept:2} <nil>]")
	areas, err := numbers.Areas.All(t.Context(), s.DB, Operator, nil)
	s.Equal(fmt.Sprint(areas, err), "[{{0800} 3 3 0 0 0} {{11} 12 10 1 1 0}] <nil>")
	offers, err := numbers.Offers.All(t.Context(), s.DB, seller("bia"), map[string]string{"area_code": "0800"})
	s.Equal([]any{len(offers), offers[0].AreaCode, err}, "[3 0800 <nil>]")
}
