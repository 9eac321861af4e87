// Package pix writes static BR Codes, the "copia e cola" that any bank's app pays.
package pix

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"tronco/internal/value/fault"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

// Receiver is whose account a code pays.
type Receiver struct {
	Key  string `json:"key,omitzero" jsonschema:"A CPF, a CNPJ, an e-mail address, a phone number with +55, or a random key."`
	Name string `json:"name,omitzero" jsonschema:"A code has its first 25 characters, without accents."`
	City string `json:"city,omitzero" jsonschema:"A code has its first 15 characters, without accents."`
}

var (
	otherKey   = regexp.MustCompile(`^(\+55\d{10,11}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[!-?A-~]+@[a-z\d.-]+\.[a-z]+)$`)
	notASCII   = regexp.MustCompile(`[^ -~]`)
	notInTxID  = regexp.MustCompile(`[^A-Za-z0-9]`)
	phoneMarks = strings.NewReplacer(" ", "", "(", "", ")", "", "-", "")
)

const maxKeyLength = 77

// key returns the key as the Banco Central's directory has it, or nothing if it is none.
func (r Receiver) key() string {
	key := strings.ToLower(r.Key)
	if strings.HasPrefix(key, "+") {
		key = phoneMarks.Replace(key)
	}
	if otherKey.MatchString(key) && len(key) <= maxKeyLength {
		return key
	}
	document, _ := taxid.Parse(r.Key)
	if !document.Valid() {
		return ""
	}
	return string(document)
}

// Check adds the faults of a receiver that is set, whose field names start with at.
func (r Receiver) Check(faults *fault.List, at string) {
	if r == (Receiver{}) {
		return
	}
	faults.Check(r.key() != "", at+"key", "must be a CPF, a CNPJ, an e-mail address, a phone number with +55, or a random key")
	faults.Require(plain(r.Name, 25) != "", at+"name")
	faults.Require(plain(r.City, 15) != "", at+"city")
	faults.Text(at+"name", r.Name)
	faults.Text(at+"city", r.City)
}

func plain(text string, most int) string {
	text = strings.TrimSpace(notASCII.ReplaceAllString(norm.NFD.String(text), ""))
	return strings.TrimSpace(text[:min(most, len(text))])
}

// TxID returns a reference as a code carries it, and as a bank may show it.
func TxID(reference string) string { return plain(notInTxID.ReplaceAllString(reference, ""), 25) }

// Code returns the code for an amount, or nothing if the receiver is not set. With no amount, the payer types one.
func (r Receiver) Code(amount money.Cents, reference string) string {
	if r.Key == "" {
		return ""
	}
	field := func(id, value string) string { return fmt.Sprintf("%s%02d%s", id, len(value), value) }
	code := field("00", "01") + field("26", field("00", "br.gov.bcb.pix")+field("01", r.key())) + field("52", "0000") + field("53", "986")
	if amount > 0 {
		code += field("54", fmt.Sprintf("%d.%02d", amount/100, amount%100))
	}
	id := TxID(reference)
	if id == "" {
		id = "***"
	}
	code += field("58", "BR") + field("59", plain(r.Name, 25)) + field("60", plain(r.City, 15)) + field("62", field("05", id)) + "6304"
	return code + fmt.Sprintf("%04X", checksum(code))
}

// checksum is CRC-16/CCITT-FALSE, which the standard library lacks.
func checksum(text string) uint16 {
	sum := uint16(0xFFFF)
	for _, b := range []byte(text) {
		sum ^= uint16(b) << 8
		for range 8 {
			sum = sum<<1 ^ sum>>15*0x1021
		}
	}
	return sum
}
