package sales

import (
	"cmp"
	"context"
	"slices"

	"tronco/internal/domain/numbers"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

// pickNumbers holds the offer's numbers, and free ones of its area code for those that it lacks.
func (deal *Deal) pickNumbers(ctx context.Context) error {
	o := &deal.Offer
	until := max(deal.LastDay, deal.desk.Today()+calendar.Day(o.ValidDays))
	if err := deal.hold(ctx, o.Numbers, until); err != nil {
		return err
	}
	lacking := int(o.Use.DIDs) - len(o.Numbers)
	if lacking == 0 || o.AreaCode == "" {
		return nil
	}
	free, err := numbers.Free(ctx, deal.Tx, deal.desk.Now, o.AreaCode, lacking)
	if len(free) < lacking {
		return cmp.Or(err, fault.New("area_code", "has only %d free numbers", len(free)))
	}
	o.Numbers = slices.Sorted(slices.Values(slices.Concat(o.Numbers, free)))
	return deal.hold(ctx, o.Numbers, until)
}

// hold keeps some numbers up to a last day. Those of the draft and of what the lead has been sent are kept too, unless they have gone.
func (deal *Deal) hold(ctx context.Context, needed []phone.DID, lastDay calendar.Day) error {
	h := numbers.Holding{ResellerID: deal.ResellerID, Holder: deal.holder(), Until: (lastDay + 1).Start(), Needed: needed, IfFree: deal.Offer.Numbers}
	if deal.Stage.IsOpen() {
		h.IfFree = slices.Concat(h.IfFree, deal.Sent.Offer.Numbers)
	}
	return numbers.Hold(ctx, deal.Tx, deal.desk.Now, h)
}

func (deal *Deal) releaseNumbers(ctx context.Context) error {
	return numbers.Hold(ctx, deal.Tx, deal.desk.Now, numbers.Holding{ResellerID: deal.ResellerID, Holder: deal.holder()})
}

// HolderPrefix and its code are a proposal's name in the stock of numbers.
const HolderPrefix = "proposal "

func (p Proposal) holder() string { return HolderPrefix + p.Code }

// TakeNumbers returns the contract's numbers, which only this transaction can then give out.
// A signature may be heard of after their reservation has ended. One that is gone by then is left out, and the timeline says so.
func (deal *Deal) TakeNumbers(ctx context.Context) ([]phone.DID, error) {
	claimed, err := numbers.Claim(ctx, deal.Tx, deal.desk.Now, deal.ResellerID, deal.holder(), deal.Sent.Offer.Numbers)
	for _, number := range deal.Sent.Offer.Numbers {
		if err == nil && !slices.Contains(claimed, number) {
			err = deal.Record(ctx, NumberWasGone, string(number))
		}
	}
	return claimed, err
}
