package switchboard_test

import (
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
)

// holding runs work while another transaction has taken some locks.
func holding(tronco *Tronco, locks string, work func()) {
	tronco.Helper()
	dbtest.Must(tronco, tronco.DB.Transact(tronco.Context(), Operator.Scope, func(tx *database.DB) error {
		_, err := tx.Exec(tronco.Context(), locks)
		work()
		return err
	}))
}

func TestAuthorisingWaitsForNoImportCloseOrChangeOfTerms(t *testing.T) {
	tronco, _, pulse := serve(t, Subscription("a", "metered", Prepaid("d", 24), Channels(2)))
	tronco.Equal(pulse.Authorise("one", "a", Landline), 60)
	holding(tronco, "SELECT platform.lock_books(true); SELECT FROM customers.subscriptions FOR UPDATE; SELECT FROM rating.reservations FOR UPDATE", func() {
		tronco.Equal(pulse.Authorise("one", "a", Landline), 60)
		tronco.Equal(pulse.Authorise("two", "a", Landline), 60)
	})
}

func TestARefundThatWaitsHoldsUpNoCall(t *testing.T) {
	tronco, _, pulse := serve(t, Subscription("a", "metered", Prepaid("d", 24)), Subscription("b", "metered"))
	refunded := make(chan Output, 1)
	holding(tronco, "SELECT FROM customers.subscriptions WHERE code = 'a' FOR NO KEY UPDATE", func() {
		go func() {
			refunded <- tronco.Pipe("", "payment", "refund", "acme/a", "--amount-cents", "1", "--reason", "x")
		}()
		tronco.Eventually("the refund to wait", func() bool {
			return tronco.SQL("SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE NOT granted AND datname = current_database()") != "0"
		})
		tronco.Equal(pulse.Authorise("one", "b", Landline), 7200)
	})
	tronco.Equal((<-refunded).Status, 0)
}

func TestACallThatEndsDuringACloseFreesItsChannelAndKeepsItsPrice(t *testing.T) {
	tronco, _, pulse := serve(t, Subscription("a", "metered", Prepaid("d", 120), Channels(1)))
	tronco.Equal(pulse.Authorise("one", "a", Landline), 600)
	ended := make(chan Reply, 1)
	holding(tronco, "SELECT platform.lock_books(true)", func() {
		go func() { ended <- pulse.End("one", 119) }()
		tronco.Eventually("the channel to be freed", func() bool { return pulse.Authorise("two", "a", Landline) != "no_free_channel" })
		tronco.Equal(pulse.Authorise("two", "a", Landline), 480)
		tronco.Equal(pulse.Authorise("one", "a", Landline), "call_id_reused")
	})
	(<-ended).Is(200, `"repeated":false`)
	tronco.Equal(tronco.Balance("a"), 96)
}
