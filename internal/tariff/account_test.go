package tariff

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

func bill(number string, monthsOn int, charged money.Cents) *Bill {
	return &Bill{Number: number, At: (september + calendar.Month(monthsOn)).End(), Payee: CarrierParty, Charged: charged, Unissued: true}
}

func on(n int) time.Time { return day(n).Start() }

func TestSettle(t *testing.T) {
	for name, c := range map[string]struct {
		account Account
		want    string // each bill's prepaid+paid, and the funds left
	}{
		"an overpayment pays the oldest open bill": {
			Account{Bills: []*Bill{bill("a", 0, 100), bill("b", 1, 100), bill("c", 2, 100)}, Receipts: []Receipt{{At: on(95), Amount: 250, For: "c"}}},
			"0+100 0+50 0+100 left 0",
		},
		"what is left of it pays later bills": {
			Account{Bills: []*Bill{bill("a", 0, 100), bill("b", 1, 30)}, Receipts: []Receipt{{At: on(35), Amount: 150, For: "a"}}},
			"0+100 0+30 left 20",
		},
		"a negative total is a credit": {
			Account{Bills: []*Bill{bill("a", 0, 100), bill("b", 1, -130)}}, "0+100 0+0 left 30",
		},
		"only money from before the month ended is prepaid, and a later deposit first pays what is due": {
			Account{HasWallet: true, Bills: []*Bill{bill("a", 0, 100), bill("b", 1, 100)}, Receipts: []Receipt{{At: on(1), Amount: 60}, {At: on(31), Amount: 70}}},
			"60+40 30+0 left 0",
		},
		"granted credit goes to the wallet past an open bill": {
			Account{HasWallet: true, Bills: []*Bill{bill("a", 0, 100)}, Receipts: []Receipt{{At: on(35), Amount: 20, Granted: true}}},
			"0+0 left 20",
		},
		"money that was refunded pays no later bill": {
			Account{HasWallet: true, Bills: []*Bill{bill("a", 0, 100)}, Receipts: []Receipt{{Amount: -80}, {At: on(32), Amount: 100}}},
			"0+20 left 0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			left, _ := c.account.Settle()
			got := ""
			for _, b := range c.account.Bills {
				got += fmt.Sprintf("%d+%d ", b.Prepaid, b.Paid)
			}
			if got += fmt.Sprint("left ", left.Total()); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestSettleKeepsEveryCentWhateverTheOrderOrTheCheckpoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parties := rapid.SampledFrom([]Party{CarrierParty, ResellerParty})
		account := Account{HasWallet: rapid.Bool().Draw(t, "wallet")}
		var in, used money.Cents
		for month := range rapid.IntRange(1, 6).Draw(t, "months") {
			b := bill(fmt.Sprint(month), month, money.Cents(rapid.Int64Range(-50, 150).Draw(t, "charged")))
			b.Payee, in = parties.Draw(t, "payee"), in+max(0, -b.Charged)
			if !account.HasWallet { // whose money pays a tax of its own
				b.TaxOn = func(due money.Cents) money.Cents { return due / 9 }
			}
			account.Bills = append(account.Bills, b)
		}
		for i := range rapid.IntRange(0, 8).Draw(t, "receipts") {
			r := Receipt{
				At: on(rapid.IntRange(1, 200).Draw(t, "day")).Add(time.Duration(i) * time.Hour), Holder: parties.Draw(t, "holder"),
				Amount: money.Cents(rapid.Int64Range(1, 200).Draw(t, "amount")), For: rapid.SampledFrom([]string{"", "0", "1", "2"}).Draw(t, "for"),
			}
			account.Receipts, in = append(account.Receipts, r), in+r.Amount
		}
		left, checkpoint := account.Settle()
		for _, b := range account.Bills {
			used += b.Prepaid + b.Paid + b.TaxPaid
			if b.Paid+b.TaxPaid < b.Due()+b.Tax && left.Total() > 0 {
				t.Fatalf("bill %s is open while %d is left", b.Number, left.Total())
			}
		}
		if in != used+left.Total() {
			t.Fatalf("%d came in, %d was used and %d is left", in, used, left.Total())
		}

		again, want := Account{HasWallet: account.HasWallet, Since: checkpoint}, []Bill{}
		for _, b := range account.Bills {
			if !b.At.Before(checkpoint.At) {
				want, again.Bills = append(want, *b), append(again.Bills, new(*b))
			}
		}
		again.Receipts = slices.DeleteFunc(rapid.Permutation(account.Receipts).Draw(t, "order"), func(r Receipt) bool { return r.At.Before(checkpoint.At) })
		if leftAgain, _ := again.Settle(); leftAgain != left || !slices.EqualFunc(want, again.Bills, func(a Bill, b *Bill) bool { return a.Payment == b.Payment && a.Prepaid == b.Prepaid }) {
			t.Fatalf("from the checkpoint %+v is left, and from the start %+v", leftAgain, left)
		}
	})
}
