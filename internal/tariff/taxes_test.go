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

func TestDueDatesMovePastWeekendsAndBankHolidays(t *testing.T) {
	for _, c := range []struct {
		issued string
		dueDay int32
		want   string
	}{
		{"2027-01-01", 10, "2027-01-11"}, {"2027-01-01", 1, "2027-01-04"}, {"2027-02-01", 6, "2027-02-10"}, {"2027-03-01", 26, "2027-03-29"},
		{"2027-05-01", 27, "2027-05-28"}, {"2026-10-01", 10, "2026-10-13"}, {"2026-11-01", 20, "2026-11-23"}, {"2027-06-15", 10, "2027-07-12"},
		{"2038-04-01", 23, "2038-04-26"}, {"2049-04-01", 16, "2049-04-19"},
	} {
		issued, _ := calendar.ParseDay(c.issued)
		if got := DueDate(issued, c.dueDay); got.String() != c.want {
			t.Errorf("issued on %s with day %d: got %s, want %s", c.issued, c.dueDay, got, c.want)
		}
	}
}

func TestLateFees(t *testing.T) {
	due, percent := DueDate(calendar.Date(2027, time.January, 1), 10), money.HundredPercent/100
	for day, want := range map[int]LateFees{11: {}, 12: {2000, 33}, 21: {2000, 333}} {
		if got := LateFeesOf(1000_00, due, calendar.Date(2027, time.January, day), 2*percent, percent); got != want {
			t.Errorf("paid on the %dth: got %v, want %v", day, got, want)
		}
	}
}

var taxes2027 = Taxes{IBSState: 500, IBSCity: 500, CBS: 9000}

func TestSalesShareOutWhatIsDue(t *testing.T) {
	lines := []Line{plainLine(PackageLine, 1, Amounts{Sell: 6000}), plainLine(LandlineLine, 1, Amounts{Sell: 1000}), plainLine(MobileLine, 1, Amounts{Sell: 3000}), plainLine(DiscountLine, 1, Amounts{Sell: -1000})}
	sales := Sales(lines, 9001)
	if got := fmt.Sprint(sales, taxes2027.OnTop(sales...), Sales(nil, 50), Sales(lines, 0)); got != "[{plan 5401} {calls 3600}] 91 [{wholesale 50}] []" {
		t.Error(got)
	}
}

func TestATopUpGivesBackTheDepositThatWasAskedFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate := rapid.Custom(func(t *rapid.T) money.Percent { return money.Percent(rapid.Int64Range(0, 200_000).Draw(t, "rate")) })
		taxes := Taxes{IBSState: rate.Draw(t, "state"), IBSCity: rate.Draw(t, "city"), CBS: rate.Draw(t, "cbs")}
		deposit := money.Cents(rapid.Int64Range(1, 1e9).Draw(t, "deposit"))
		if tax := taxes.OnTop(Sale{TopUpService, deposit}); taxes.InTopUp(deposit+tax) != tax {
			t.Fatalf("%d with %d on top is split as %d", deposit, tax, taxes.InTopUp(deposit+tax))
		}
	})
}

func TestANotesItemsComeToItsTotalWithinACentOfEachRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate := rapid.Custom(func(t *rapid.T) money.Percent { return money.Percent(rapid.Int64Range(0, 200_000).Draw(t, "rate")) })
		taxes := Taxes{IBSState: rate.Draw(t, "state"), IBSCity: rate.Draw(t, "city"), CBS: rate.Draw(t, "cbs")}
		var lines []Line
		for _, kind := range []LineKind{PackageLine, DIDLine, MobileLine, ChargeLine} {
			lines = append(lines, plainLine(kind, 1, Amounts{Sell: money.Cents(rapid.Int64Range(0, 1e5).Draw(t, "sell"))}))
		}
		total := money.Cents(rapid.Int64Range(1, 1e7).Draw(t, "total"))
		left := total
		for _, item := range taxes.Itemise(total, total, func(amount money.Cents) []Sale { return Sales(lines, amount) }) {
			left -= item.Amount + item.IBSState + item.IBSCity + item.CBS
			if over := []money.Cents{item.IBSState - item.Tax(taxes.IBSState), item.IBSCity - item.Tax(taxes.IBSCity), item.CBS - item.Tax(taxes.CBS)}; slices.Min(over) < 0 || slices.Max(over) > 1 {
				t.Fatalf("%+v is off by %v", item, over)
			}
		}
		if left != 0 {
			t.Fatalf("%d of %d is on no item", left, total)
		}
	})
}
