package selling_test

import (
	"fmt"
	"testing"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/domain/control"
	"tronco/internal/domain/sales"
	"tronco/internal/value/calendar"
)

const accountsAndOwners = `SELECT s.code, a.valid_from, a.valid_until FROM telco.sip_accounts a JOIN customers.subscriptions s ON s.id = a.subscription_id
	WHERE accountcode = '%s' ORDER BY 2`

func TestATrialHasItsMinutesOnceAcrossMonthsAndCostsOnlyTheReseller(t *testing.T) {
	r := newRig(t)
	r.Wait(29 * day)
	offer := officeOffer()
	offer.ValidDays = 1
	d := r.send(offer)
	r.refused(d.try(), "accept the proposal first")
	r.must(d.accept().try())
	r.refused(d.try(), "has been used already")
	account := d.view().Trial.AccountCode
	r.Equal(r.SQL(accountsAndOwners, account), "teste-padaria-sol 2026-10-30 2026-11-03")
	r.Equal(d.stored().LastDay, "2026-11-02")

	r.pass(2 * day)
	r.Import(fmt.Sprintf("1,%s,2026-10-31 10:00:00,900,%s", account, Mobile))
	server := r.Serve(app.Settings{})
	pulse := server.As(r.SourceToken("pulse"))
	r.Equal(pulse.Authorise("2", account, Landline), 150) // the five minutes that are left, for two channels
	pulse.End("2", 300).Is(200)
	r.Equal(pulse.Authorise("3", account, Landline), "franchise_used_up")
	server.Stop()
	r.must(control.Review(r.Context(), r.DB, r.Clock()))
	r.Equal(r.SQL("SELECT reason FROM control.blocks WHERE lifted_at IS NULL"), "franchise_used_up")
	r.Equal(d.view().Trial.Used, 1200)

	r.pass(2 * day)
	r.Equal([]any{d.stored().Stage, d.stored().Trial.Status}, "[expired ended]")
	r.Close("2026-09")
	// Two channels for two days of 31, and 15 minutes at 12.
	r.Contains(Documents(r.Close("2026-10")), "teste-padaria-sol invoice: channel 77/77, mobile 180/180")
	r.Equal(r.SQL("SELECT count(*) FROM billing.documents WHERE payer_document = '%s'", bakery.Document), 0)

	r.Apply(r.Edit(office, "5000", "5100"))
	again := r.send(officeOffer()).accept()
	r.Equal(again.view().CanTry, false)
	r.refused(again.try(), "has been used already")
}

func TestATrialThatIsSignedHandsItsAccountOverTomorrow(t *testing.T) {
	r := newRig(t)
	d := r.send(officeOffer()).accept()
	r.must(d.try())
	p := d.sign()
	r.Equal([]any{p.StartsOn, p.Trial.Status}, "[2026-10-02 converted]")
	r.Equal(r.SQL(accountsAndOwners, p.Trial.AccountCode), "teste-padaria-sol 2026-10-01 2026-10-02\npadaria-sol 2026-10-02 ")
	_, err := r.desk().TrialPassword(r.Context(), d.key, nil)
	r.refused(err, "signed already")
}

func TestALostProposalsTrialEndsWithTheDay(t *testing.T) {
	r := newRig(t)
	d := r.send(officeOffer()).accept()
	r.must(d.try())
	r.must(r.desk().Lose(r.Context(), seller(), d.code, sales.Loss{Reason: "competitor"}))
	r.pass(0)
	r.Equal(r.SQL(accountsAndOwners, d.stored().Trial.AccountCode), "teste-padaria-sol 2026-10-01 2026-10-02")
	r.Equal(d.timeline(), "opened sent accepted trial_began lost trial_ended")

	// Signed after all, it cannot have the account of a trial that is over.
	r.must(d.resend())
	p := d.accept().sign()
	r.Equal([]any{p.StartsOn, r.SQL("SELECT count(DISTINCT accountcode) FROM telco.sip_accounts")}, "[2026-10-01 3]")
}

func TestATrialThatIsOverBeforeTheSubscriptionStartsEndsByItself(t *testing.T) {
	r := newRig(t)
	offer := officeOffer()
	offer.Starts = calendar.Date(2026, 11, 1)
	d := r.send(offer).accept()
	r.must(d.try())
	r.Equal(d.sign().Trial.Status, sales.Running)
	r.pass(4 * day)
	r.Equal(d.timeline(), "opened sent accepted trial_began code_asked signed activated trial_ended")
}

func TestATrialWaitsUntilTheResellersCallsAreCounted(t *testing.T) {
	r := newRig(t)
	r.Apply("resellers: [{slug: acme, billing_starts: 2026-10-05}]")
	d := r.send(officeOffer()).accept()
	r.Equal(d.view().CanTry, false)
	r.refused(d.try(), "cannot start before 2026-10-05")
	r.pass(4 * day)
	r.must(d.try())
}
