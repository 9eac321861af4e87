package tariff

import (
	"testing"
	"time"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

func lineFor(month calendar.Month, sell, cost money.Cents) []Line {
	return []Line{plainLine(AdjustmentLine, month, Amounts{sell, cost})}
}

func TestPayout(t *testing.T) {
	reseller := newReseller(2000, CarrierInvoices)
	first := Standings{}.Advance(september, reseller, nil)
	if payout, exists := PayoutFor(september, nil, first, 0); exists {
		t.Errorf("the first close has a payout: %+v", payout)
	}
	for margin, want := range map[money.Cents]PayoutStatus{600: PendingCommissionInvoice, 500: SettledZero, 300: NettedToInvoice} {
		payout, _ := PayoutFor(september+1, first, first.Advance(september+1, reseller, lineFor(september, 1500+margin, 1500)), 0)
		if payout != (Payout{Margin: margin, Shortfall: 500}) || payout.Status() != want {
			t.Errorf("got %+v, %s", payout, payout.Status())
		}
	}

	// A customer who pays late brings the margin, and returns the shortfall that the delay caused.
	second := first.Advance(september+1, reseller, nil)
	payout, _ := PayoutFor(september+2, second, second.Advance(september+2, reseller, lineFor(september, 2100, 1500)), 70)
	if payout != (Payout{Shortfall: 2000, Adjustment: 600 + 1500, Granted: 70}) || payout.Net() != 30 {
		t.Errorf("got %+v", payout)
	}
}

func TestWholesale(t *testing.T) {
	reseller := newReseller(2000, ResellerInvoices)
	reseller.Contracts[0].From = day(16)
	first := Standings{}.Advance(september, reseller, lineFor(september, 0, 900))
	if invoice, _ := WholesaleFor(september, nil, first); invoice != (Wholesale{Cost: 900, Minimum: 1000}) || invoice.Charged() != 1000 {
		t.Errorf("got %+v", invoice)
	}
	// Only the part of a late cost that passes its own month's minimum is charged.
	second := first.Advance(september+1, reseller, append(lineFor(september, 0, 250), lineFor(september+1, 0, 2500)...))
	if invoice, _ := WholesaleFor(september+1, first, second); invoice.Adjustment != 150 || invoice.Charged() != 2650 {
		t.Errorf("got %+v", invoice)
	}
}

func TestRecount(t *testing.T) {
	cutoff := (september + 2).End()
	waiting := []Invoice{
		{Number: "unpaid", SubscriptionID: 1, Lines: lineFor(september, 100, 50)},
		{Number: "corrects the unpaid", SubscriptionID: 1, PaidAt: on(40), Lines: lineFor(september, -10, -5)},
		{Number: "paid at the cutoff", SubscriptionID: 2, PaidAt: cutoff},
		{Number: "paid just before", SubscriptionID: 3, PaidAt: cutoff.Add(-time.Second), Lines: lineFor(september, -10, -5)},
		{Number: "own use", SubscriptionID: 4, OwnUse: true},
	}
	if counted := Recount(september+2, waiting); len(counted) != 2 || counted[0].Number != "paid just before" || counted[1].Number != "own use" {
		t.Errorf("got %+v", counted)
	}
}
