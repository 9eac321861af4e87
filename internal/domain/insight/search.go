package insight

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
)

// Found is a record that a search led to.
type Found struct {
	Kind     string `json:"kind" enum:"reseller,customer,subscription,document"`
	Reseller string `json:"reseller"`
	Key      string `json:"key" doc:"Its slug, CPF or CNPJ, code or number."`
	Name     string `json:"name"`
	Detail   string `json:"detail,omitzero" doc:"A CPF or CNPJ, or the DID or account code that matched."`
}

var (
	punctuation    = strings.NewReplacer(".", "", "-", "", "/", "", " ", "", "(", "", ")", "", "+", "")
	partOfNumber   = regexp.MustCompile(`^\d{4,}$`)
	startOfTaxID   = regexp.MustCompile(`^[0-9A-Z]{8,14}$`)
	documentNumber = regexp.MustCompile(`^([A-Z]{3})?(\d{1,12})$`)
)

// Search finds resellers, customers, subscriptions and documents by a name, a phone number, a CPF or CNPJ, an account code or a number, however it is punctuated.
func Search(ctx context.Context, db *database.DB, actor identity.Actor, text string) ([]Found, error) {
	text = strings.Join(strings.Fields(text), " ")
	plain := strings.ToUpper(punctuation.Replace(text))
	var faults fault.List
	faults.RequireText("q", text)
	return identity.Read(ctx, db, actor, identity.ReadCustomers, func(ctx context.Context, tx *database.DB) ([]Found, error) {
		if faults != nil {
			return nil, faults
		}
		digits := partOfNumber.FindString(strings.TrimLeft(plain, "0"))
		rows, err := store.New(tx).Search(ctx, actor.IsCarrier(), text, startOfTaxID.FindString(plain), digits)
		found := []Found{}
		for _, row := range rows {
			if !slices.ContainsFunc(found, func(f Found) bool { return f.Kind == row.Kind && f.Reseller == row.Slug && f.Key == row.Key }) {
				found = append(found, Found{row.Kind, row.Slug, row.Key, row.Name, row.Detail})
			}
		}
		number := documentNumber.FindStringSubmatch(plain)
		if err != nil || number == nil || !actor.Can(identity.ReadBilling) {
			return found, err
		}
		documents, err := billing.Numbered(ctx, tx, actor, number[1], number[2])
		for _, d := range documents {
			found = append(found, Found{"document", d.Reseller, d.Number, d.PayerName, d.PayerDocument})
		}
		return found, err
	})
}
