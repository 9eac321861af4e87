package selling_test

import (
	"errors"
	"sync"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/numbers"
	"tronco/internal/domain/sales"
	"tronco/internal/value/phone"
)

func TestAProposalTakesOverItsOwnSellersReservations(t *testing.T) {
	r := newRig(t)
	in := sales.Input{Lead: sales.Lead{Name: "Padaria"}, Offer: sales.Offer{Plan: "office", Numbers: []phone.DID{"+551340000004"}}}
	_, err := numbers.Reserve(r.Context(), r.DB, seller(), r.Clock(), "acme", numbers.Reservation{Numbers: in.Offer.Numbers})
	r.must(err)
	_, err = r.desk().Open(r.Context(), Operator, "acme", in)
	r.refused(err, "is taken")
	code, err := r.desk().Open(r.Context(), seller(), "acme", in)
	r.must(err)
	r.Equal(r.SQL("SELECT held_by FROM numbers.stock WHERE state = 'reserved'"), sales.HolderPrefix+code)
}

func TestANumberThatHasGoneStopsNeitherTheTrialNorItsReplacement(t *testing.T) {
	r := newRig(t)
	d := r.send(officeOffer()).accept()
	r.must(numbers.Release(r.Context(), r.DB, Operator, "acme", d.Offer.Numbers[0]))
	r.send(sales.Offer{Plan: "office", Numbers: d.Offer.Numbers[:1]})
	r.must(d.try())
	d.Offer.Numbers = d.Offer.Numbers[1:]
	r.must(d.resend())
	r.Equal(d.view().Snapshot.Offer.Numbers, "[+551340000002 +551340000003]")
}

func TestProposalsOfOneAreaCodeAtOnceEachGetANumber(t *testing.T) {
	r := newRig(t)
	var opening sync.WaitGroup
	failures := make([]error, 5)
	for i := range failures {
		opening.Go(func() {
			_, failures[i] = r.desk().Open(r.Context(), Operator, "acme", sales.Input{Lead: sales.Lead{Name: "Lead"}, Offer: sales.Offer{Plan: "office", AreaCode: "13"}})
		})
	}
	opening.Wait()
	r.must(errors.Join(failures...))
	r.Equal(r.SQL("SELECT count(DISTINCT held_by) FROM numbers.stock"), 5)
}
