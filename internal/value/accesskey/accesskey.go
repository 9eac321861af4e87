// Package accesskey checks the key that names an NFCom at the tax authority.
package accesskey

import (
	"regexp"

	"tronco/internal/value/fault"
	"tronco/internal/value/taxid"
)

// Key is a valid access key of model 62.
type Key string

// The parts are the state and month, the issuer, the model, and then the note's own numbers and the check digit.
var pattern = regexp.MustCompile(`^\d{6}[0-9A-Z]{12}\d\d62\d{22}$`)

// Parse reads a key's 44 characters, with no prefix or spaces.
func Parse(text string) (Key, error) {
	if !pattern.MatchString(text) || CheckDigit(text[:43]) != text[43] {
		return "", fault.New("", "is not a valid NFCom access key")
	}
	return Key(text), nil
}

// Issuer returns the CNPJ of the company that issued the note.
func (k Key) Issuer() taxid.ID { return taxid.ID(k[6:20]) }

// CheckDigit returns the character, '0' to '9', that completes a key.
func CheckDigit(first43 string) byte {
	sum := 0
	for i := range len(first43) {
		sum += int(first43[len(first43)-1-i]-'0') * (2 + i%8)
	}
	if sum%11 < 2 {
		return '0'
	}
	return byte('0' + 11 - sum%11)
}
