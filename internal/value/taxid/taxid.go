// Package taxid checks CPFs and CNPJs, including the CNPJs with letters issued since July 2026.
package taxid

import (
	"fmt"
	"regexp"
	"strings"

	"tronco/internal/value/fault"
)

// ID is a valid CPF or CNPJ in capitals, without punctuation.
type ID string

var (
	punctuation = strings.NewReplacer(".", "", "-", "", "/", "", " ", "")
	cpf         = regexp.MustCompile(`^\d{11}$`)
	cnpj        = regexp.MustCompile(`^[0-9A-Z]{12}\d\d$`)
)

// The weights of the check digits climb from 2, right to left, and start again after these.
const (
	cpfTopWeight  = 11
	cnpjTopWeight = 9
)

// Parse reads a CPF or a CNPJ, with or without punctuation.
func Parse(text string) (ID, error) {
	plain := strings.ToUpper(punctuation.Replace(text))
	if !cpf.MatchString(plain) && !cnpj.MatchString(plain) {
		return "", fmt.Errorf("%q is neither a CPF (11 digits) nor a CNPJ (14 characters)", text)
	}
	if Complete(plain[:len(plain)-2]) != ID(plain) || strings.Count(plain, plain[:1]) == len(plain) {
		return "", fmt.Errorf("%s is not a valid CPF or CNPJ: its check digits do not match", text)
	}
	return ID(plain), nil
}

// Complete adds the check digits to the first 9 digits of a CPF or the first 12 characters of a CNPJ.
func Complete(base string) ID {
	topWeight := cnpjTopWeight
	if len(base) == 9 {
		topWeight = cpfTopWeight
	}
	for range 2 {
		sum := 0
		for i := range len(base) {
			sum += int(base[len(base)-1-i]-'0') * (2 + i%(topWeight-1))
		}
		base += string(rune('0' + sum*10%11%10))
	}
	return ID(base)
}

// Valid reports whether the ID is as Parse would return it.
func (id ID) Valid() bool {
	parsed, err := Parse(string(id))
	return err == nil && parsed == id
}

// UnmarshalText reads what Parse does.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = Parse(string(text))
	return err
}

var stateRegistration = regexp.MustCompile(`^(\d{2,14})?$`)

// CheckStateRegistration adds the fault of an inscrição estadual, if there is one. Each state has its own check digits, which are left to it.
func CheckStateRegistration(faults *fault.List, field, number string) {
	faults.Check(stateRegistration.MatchString(number), field, "must be 2 to 14 digits, with no punctuation")
}
