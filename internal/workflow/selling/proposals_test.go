package selling_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/sales"
	"tronco/internal/platform/database"
	"tronco/internal/value/money"
	"tronco/internal/value/phone"
)

func seller() identity.Actor {
	return identity.Actor{
		Scope:       database.Scope{Role: database.Reseller, ResellerID: 1, Name: "seller"},
		Permissions: []identity.Permission{identity.ReadCustomers, identity.ManageCustomers, identity.ReadProposals, identity.ManageProposals, identity.ReadNetwork},
	}
}

func TestAQuoteHasTheFeeTheDiscountAndTheTaxAndACostOnlyForThoseWhoMaySeeIt(t *testing.T) {
	r := newRig(t)
	r.Apply(`taxes: [{from: 2026-09-01, icms_pct: 18, pis_pct: 0, cofins_pct: 0, fust_pct: 0, funttel_pct: 0, ibs_state_pct: 0, ibs_city_pct: 0, cbs_pct: 10,
  lines_class: "0100101", plan_class: "0400101", calls_class: "0300102", charges_class: "0200101", top_up_class: "0500102", wholesale_class: "0700101"}]`)
	offer := officeOffer()
	offer.Fee, offer.Discount, offer.DiscountMonths = 2000, money.HundredPercent/2, 3
	q, err := r.desk().Quote(r.Context(), Operator, "acme", offer)
	r.must(err)
	// 5000, a number at 600, a channel at 1200, and a third of the minutes: 10 at 12 and 40 at 24.
	r.Equal([]money.Cents{q.Regular.Total, q.Regular.Tax, q.First.Total, *q.Cost}, []money.Cents{7880, 788, 7880/2 + 2000, 2*300 + 3*600 + 30*6 + 120*12})

	q, err = r.desk().Quote(r.Context(), seller(), "acme", offer)
	r.must(err)
	r.Equal([]any{q.Regular.Total, q.Cost == nil}, []any{money.Cents(7880), true})
	_, err = r.desk().Open(r.Context(), seller(), "acme", sales.Input{Lead: sales.Lead{Name: "x"}, Offer: offer})
	r.refused(err, "only those who manage plans")

	d := r.send(offer)
	d.Offer.Note = "A seller keeps a discount that was granted."
	r.must(r.desk().Edit(r.Context(), seller(), d.code, d.Input))
	d.Offer.Plan, d.Offer.Trial = "pooled", false
	r.refused(r.desk().Edit(r.Context(), seller(), d.code, d.Input), "only those who manage plans")

	shown, err := json.Marshal(d.accept().view())
	r.must(err)
	for _, hidden := range []string{"cost", "margin", "T1", "4020"} {
		r.Equal(hidden+fmt.Sprint(strings.Contains(string(shown), `"`+hidden) || strings.Contains(string(shown), ":"+hidden)), hidden+"false")
	}
}

func TestARevisionIsFrozenAndAChangeWithdrawsTheContract(t *testing.T) {
	r := newRig(t)
	d := r.send(officeOffer()).accept()
	code := d.mailedCode()
	r.refused(d.resend(), "nothing has changed since revision 1")

	d.Offer.Fee = 900
	r.must(r.desk().Edit(r.Context(), Operator, d.code, d.Input))
	r.Equal(d.view().Snapshot.Offer.Fee, money.Cents(0))
	r.must(d.resend())
	r.refused(d.signWith(code), "there is no contract to sign")
	r.refused(r.desk().Accept(r.Context(), d.key, nil, 1, bakery), "has changed since you opened it")
	shown := d.view()
	r.Equal([]any{shown.Revision, shown.Snapshot.Offer.Fee, shown.Contract == nil, shown.Registration.LegalName}, []any{2, money.Cents(900), true, bakery.LegalName})
	r.refused(d.accept().signWith(code), "no longer works")
	r.Equal(r.SQL("SELECT string_agg(revision || status, ' ' ORDER BY id) FROM sales.contracts"), "1void 2pending")
	r.Equal(r.SQL("SELECT count(*) FROM messages.outbox WHERE kind = 'proposal' AND body LIKE '%%https://acme.tel.example/p/%s%%' AND body NOT LIKE '%%%s%%'", d.code, d.pin), 2)

	d.sign()
	for _, change := range []string{
		"UPDATE sales.revisions SET cost_cents = 0", "DELETE FROM sales.proposal_events", "UPDATE sales.proposal_events SET detail = ''", "UPDATE sales.contracts SET sha256 = repeat('0', 64)",
		"UPDATE sales.contracts SET signed_from = '' WHERE status = 'signed'", "UPDATE sales.proposals SET stage = 'signed', starts_on = NULL, subscription_id = NULL",
	} {
		_, err := r.Query(Operator.Scope, change)
		r.Equal(change+fmt.Sprint(errors.As(err, new(*database.Refusal))), change+"true")
	}
	_, err := r.Query(seller().Scope, "SELECT FROM sales.secrets")
	r.refused(err, "permission denied")
}

func TestWrongPINsAreLimitedEvenSideBySide(t *testing.T) {
	r := newRig(t)
	d := r.send(officeOffer())
	_, unknown := r.desk().Unlock(r.Context(), "AAAAAAAAAAAA", d.pin)
	_, short := r.desk().Unlock(r.Context(), d.code, d.pin[1:])
	r.Equal([]error{unknown, short}, []error{sales.ErrWrongPIN, sales.ErrWrongPIN})
	_, err := r.desk().Unlock(r.Context(), strings.ToLower(d.code), d.pin[:3]+" "+d.pin[3:])
	r.must(err)

	var (
		guessing sync.WaitGroup
		judged   atomic.Int32
	)
	for range 25 {
		guessing.Go(func() {
			if _, err := r.desk().Unlock(r.Context(), d.code, another(d.pin)); errors.Is(err, sales.ErrWrongPIN) {
				judged.Add(1)
			}
		})
	}
	guessing.Wait()
	r.Equal(judged.Load(), 10)
	_, err = r.desk().Unlock(r.Context(), d.code, d.pin)
	r.refused(err, "too many wrong PINs")

	pin, err := r.desk().NewPIN(r.Context(), seller(), d.code)
	r.must(err)
	_, err = r.desk().View(r.Context(), d.key)
	r.refused(err, "has a new PIN")
	_, err = r.desk().Unlock(r.Context(), d.code, pin)
	r.must(err)
	r.Equal(d.timeline(), "opened sent pin_locked new_pin")
	r.Equal(r.SQL("SELECT pin_hash LIKE '$argon2id$%%' FROM sales.secrets"), "t")
}

func TestAnExpiredProposalShowsNothingAndFreesItsNumbersUntilItIsSentAgain(t *testing.T) {
	r := newRig(t)
	d := r.send(officeOffer()).accept()
	r.Equal(d.Offer.Numbers, "[+551340000001 +551340000002]")
	rival := sales.Input{Lead: sales.Lead{Name: "Rival"}, Offer: sales.Offer{Plan: "office", Numbers: []phone.DID{"+551340000002"}}}
	_, err := r.desk().Open(r.Context(), Operator, "acme", rival)
	r.refused(err, "+551340000002 is taken")

	r.pass(15 * day)
	code := d.mailedCode()
	r.Wait(day) // the chore has not run
	r.Equal(d.view(), sales.Public{Code: d.code, Stage: sales.Expired})
	r.refused(d.signWith(code), "has expired")
	r.refused(d.acceptAs(bakery), "has expired")
	r.refused(d.try(), "has expired")
	r.pass(0)
	r.Equal([]any{d.stored().Stage, d.stored().Kanban}, "[expired lost]")

	_, err = r.desk().Open(r.Context(), Operator, "acme", rival)
	r.must(err)
	r.refused(d.resend(), "+551340000002 is taken")
	d.Offer.Numbers = d.Offer.Numbers[:1]
	r.must(d.resend())
	r.Equal(d.view().Snapshot.Offer.Numbers, "[+551340000001 +551340000003]")
}

func TestThePipelineCountsEachProposalAsFarAsItCame(t *testing.T) {
	r := newRig(t)
	plain := sales.Offer{Plan: "office"}
	_, err := r.desk().Open(r.Context(), seller(), "acme", sales.Input{Lead: sales.Lead{Name: "Only a name"}})
	r.must(err)
	r.send(plain)
	declined := r.send(plain)
	declined.view()
	r.must(r.desk().Decline(r.Context(), declined.key, sales.Loss{Reason: "price"}))
	r.refused(declined.acceptAs(bakery), "cannot go on")
	won := r.send(plain).accept()
	won.sign()
	r.refused(r.desk().Lose(r.Context(), Operator, won.code, sales.Loss{Reason: "other"}), "signed already")

	p, err := sales.PipelineOf(r.Context(), r.DB, seller(), "", 0)
	r.must(err)
	counts := func(all []sales.Tally) (text string) {
		for _, tally := range all {
			text += fmt.Sprintf("%s %d/%d, ", tally.Name, tally.Proposals, tally.Monthly)
		}
		return text
	}
	r.Equal(counts(p.Kanban), "lead 1/0, negotiating 1/5000, won 1/5000, lost 1/5000, ")
	r.Equal(counts(p.Funnel), "draft 4/15000, sent 3/15000, viewed 2/10000, accepted 1/5000, signed 1/5000, ")
	r.Contains(counts(p.Losses), "price 1/5000, competitor 0/0")
}
