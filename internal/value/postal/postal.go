// Package postal is a Brazilian address.
package postal

import (
	"regexp"
	"strings"

	"tronco/internal/value/fault"
)

// Address is where a company or a person is.
type Address struct {
	Street     string `json:"street,omitzero"`
	Number     string `json:"number,omitzero"`
	Complement string `json:"complement,omitzero"`
	District   string `json:"district,omitzero"`
	City       string `json:"city,omitzero"`
	State      string `json:"state,omitzero" jsonschema:"Two letters, such as SP."`
	PostalCode string `json:"postal_code,omitzero" jsonschema:"The CEP."`
	IbgeCode   string `json:"ibge_code,omitzero" jsonschema:"The city's seven-digit code, which a fiscal note needs."`
}

var (
	states = strings.Fields("AC AL AM AP BA CE DF ES GO MA MG MS MT PA PB PE PI PR RJ RN RO RR RS SC SE SP TO")
	// A city's IBGE code starts with its state's, in the same order.
	stateCodes = strings.Fields("12 27 13 16 29 23 53 32 52 21 31 50 51 15 25 26 22 41 33 24 11 14 43 42 28 35 17")
	postalCode = regexp.MustCompile(`^\d{8}$`)
	ibgeCode   = regexp.MustCompile(`^(\d{7})?$`)
)

// Tidy puts the state and the postal code as they are stored.
func (a *Address) Tidy() {
	a.State = strings.ToUpper(a.State)
	a.PostalCode = strings.NewReplacer("-", "", ".", "").Replace(a.PostalCode)
}

// Check adds the address's faults, whose field names start with at.
func (a Address) Check(faults *fault.List, at string) {
	faults.RequireText(at+"street", a.Street)
	faults.Text(at+"number", a.Number)
	faults.Text(at+"complement", a.Complement)
	faults.Text(at+"district", a.District)
	faults.RequireText(at+"city", a.City)
	fault.OneOf(faults, at+"state", a.State, states...)
	faults.Check(postalCode.MatchString(a.PostalCode), at+"postal_code", "must have eight digits")
	faults.Check(ibgeCode.MatchString(a.IbgeCode), at+"ibge_code", "must have seven digits")
	for i, state := range states {
		faults.Check(state != a.State || len(a.IbgeCode) != 7 || strings.HasPrefix(a.IbgeCode, stateCodes[i]), at+"ibge_code", "must start with %s, as all of %s do", stateCodes[i], state)
	}
}

// Lines returns the address as a letter has it, or nothing if there is none.
func (a Address) Lines() []string {
	if a == (Address{}) {
		return nil
	}
	join := func(between string, parts ...string) (text string) {
		for _, part := range parts {
			if text != "" && part != "" {
				text += between
			}
			text += part
		}
		return text
	}
	return []string{join(" - ", join(", ", a.Street, a.Number, a.Complement), a.District), a.City + "/" + a.State + ", CEP " + a.PostalCode[:5] + "-" + a.PostalCode[5:]}
}
