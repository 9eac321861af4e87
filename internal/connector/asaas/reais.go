package asaas

import (
	"encoding/json"
	"fmt"
	"math/big"

	"tronco/internal/value/money"
)

func toReais(amount money.Cents) json.Number {
	return json.Number(big.NewRat(int64(amount), 100).FloatString(2))
}

// toCents takes any spelling of a JSON number, such as 1.0E7.
func toCents(reais json.Number) (money.Cents, error) {
	amount, ok := new(big.Rat).SetString(string(reais))
	if !ok || !amount.Mul(amount, big.NewRat(100, 1)).IsInt() || amount.Sign() < 0 || amount.Cmp(big.NewRat(int64(money.MaxCents), 1)) > 0 {
		return 0, fmt.Errorf("%q is not an amount in reais and whole cents", reais)
	}
	return money.Cents(amount.Num().Int64()), nil
}
