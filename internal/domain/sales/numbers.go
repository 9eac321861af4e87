package sales

import (
	"cmp"
	"context"
	"errors"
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
	if err := deal.hold(ctx, until); err != nil {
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
	return deal.hold(ctx, until)
}

// hold keeps the numbers of the draft and of what the lead has been sent, up to a last day.
func (deal *Deal) hold(ctx context.Context, lastDay calendar.Day) error {
	wanted := deal.Offer.Numbers
	if deal.Stage.IsOpen() {
		wanted = slices.Concat(wanted, deal.Sent.Offer.Numbers)
	}
	return deal.holdOnly(ctx, slices.Compact(slices.Sorted(slices.Values(wanted))), lastDay)
}

// holdOnly makes some numbers of the stock the only ones that the proposal holds.
func (deal *Deal) holdOnly(ctx context.Context, wanted []phone.DID, lastDay calendar.Day) error {
	return numbers.Hold(ctx, deal.Tx, deal.desk.Now, deal.ResellerID, deal.holder(), wanted, (lastDay + 1).Start())
}

// holder is the proposal as the stock of numbers knows it.
func (p Proposal) holder() string { return "proposal " + p.Code }

// TakeNumbers returns the contract's numbers, which only this transaction can then give out.
// A signature may be heard of after their reservation has ended. One that is gone by then is left out, and the timeline says so.
func (deal *Deal) TakeNumbers(ctx context.Context) ([]phone.DID, error) {
	wanted, today := deal.Sent.Offer.Numbers, deal.desk.Today()
	err := deal.holdOnly(ctx, wanted, today)
	if errors.As(err, new(fault.List)) {
		var held []phone.DID
		err = deal.holdOnly(ctx, nil, today)
		for i := 0; i < len(wanted) && err == nil; i++ {
			if err = deal.holdOnly(ctx, append(held, wanted[i]), today); errors.As(err, new(fault.List)) {
				err = deal.Record(ctx, NumberWasGone, string(wanted[i]))
			} else {
				held = append(held, wanted[i])
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return numbers.Claim(ctx, deal.Tx, deal.ResellerID, deal.holder())
}
