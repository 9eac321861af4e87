package money

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestMulDivIsExactHalfUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Int64Range(0, 1e15).Draw(t, "a"), rapid.Int64Range(0, 1e9).Draw(t, "b")
		divisor := rapid.Int64Range(max(1, b/1000), 1e9).Draw(t, "divisor")
		exact := new(big.Rat).SetFrac(new(big.Int).Mul(big.NewInt(a), big.NewInt(b)), big.NewInt(divisor))
		exact.Add(exact, big.NewRat(1, 2))
		want := new(big.Int).Quo(exact.Num(), exact.Denom()).Int64()
		if got := MulDiv(a, b, divisor); got != want || MulDiv(-a, b, divisor) != -want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestParseCents(t *testing.T) {
	for text, want := range map[string]Cents{"6555": 6555, "6555.0": 6555, "6.555": 6555, "1,234,567": 1234567, "14 017": 14017, "-20": -20} {
		if got, err := ParseCents(text); err != nil || got != want {
			t.Errorf("%q gives %d, %v; want %d", text, got, err, want)
		}
	}
	for _, reais := range []string{"65,55", "65.55", "65.00", "R$ 65", "1.234,56", "", "6e3", "100000000001"} {
		if got, err := ParseCents(reais); err == nil {
			t.Errorf("%q was read as %d cents", reais, got)
		}
	}
}

func TestRate(t *testing.T) {
	for text, want := range map[string]Rate{"4.1235": 41235, "4,1235": 41235, "10.9": 109000, "3": 30000, "1.23450": 12345} {
		var got Rate
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%q gives %d, %v; want %d", text, got, err, want)
		}
	}
	for _, bad := range []string{"4.12345", "abc", "", "1e3", "99999999999999999999"} {
		if err := new(Rate).UnmarshalText([]byte(bad)); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestReais(t *testing.T) {
	for got, want := range map[string]string{
		Cents(123456789).Reais(): "1.234.567,89", Cents(-5).Reais(): "-0,05", Cents(0).Reais(): "0,00",
		Micros(1_234_500).Reais(): "1,2345", Micros(2_000_000).Reais(): "2,00",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("1.234")
	f.Add("-4,1235")
	f.Fuzz(func(t *testing.T, text string) {
		if cents, err := ParseCents(text); err == nil && max(cents, -cents) > MaxCents {
			t.Errorf("%q gives %d cents", text, cents)
		}
		var rate, again Rate
		if rate.UnmarshalText([]byte(text)) == nil && (again.UnmarshalText([]byte(rate.String())) != nil || again != rate) {
			t.Errorf("%q gives %s, which does not read back", text, rate)
		}
	})
}
