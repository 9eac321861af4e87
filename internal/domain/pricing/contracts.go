package pricing

import (
	"context"
	"maps"
	"slices"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Contract pins a reseller's cost, its monthly minimum and who invoices its customers.
type Contract struct {
	ResellerID   int32        `json:"reseller_id"`
	PriceVersion calendar.Day `json:"price_version"`
	Tier         string       `json:"tier"`
	Commitment   money.Cents  `json:"commitment_cents"`
	Mode         tariff.Mode  `json:"billing_mode"`
}

// Contracts is the table of contracts.
const Contracts dated.Table[Contract] = "pricing.reseller_contracts"

// Check returns the faults that a contract has by itself.
func (c Contract) Check() (faults fault.List) {
	fault.Between(&faults, "commitment_cents", c.Commitment, 0, money.MaxCents)
	fault.OneOf(&faults, "billing_mode", c.Mode, tariff.CarrierInvoices, tariff.ResellerInvoices)
	return faults
}

// ContractRules is what contracts are checked against.
type ContractRules struct {
	Book Book
	// closed has the mode of each closed month, by reseller.
	closed map[int32]map[calendar.Month]tariff.Mode
}

// LoadContractRules returns the published prices and the modes of the closed months.
func LoadContractRules(ctx context.Context, tx *database.DB) (ContractRules, error) {
	book, err := LoadBook(ctx, tx)
	if err != nil {
		return ContractRules{}, err
	}
	rules := ContractRules{Book: book, closed: map[int32]map[calendar.Month]tariff.Mode{}}
	rows, err := store.New(tx).ClosedModes(ctx)
	for _, row := range rows {
		if rules.closed[row.ResellerID] == nil {
			rules.closed[row.ResellerID] = map[calendar.Month]tariff.Mode{}
		}
		rules.closed[row.ResellerID][row.Month] = row.BillingMode
	}
	return rules, err
}

// Check returns the faults of one of a reseller's contracts, which is or is not its first.
func (r ContractRules) Check(reseller tenancy.Reseller, contract dated.Row[Contract], first bool) fault.List {
	tier, faults := r.Book.Tier(contract.Value.PriceVersion, contract.Value.Tier)
	faults.Check(contract.Value.Commitment >= tier.MinCommitment, "commitment_cents",
		"tier %s takes a commitment of at least %d cents", tier.Code, tier.MinCommitment)
	faults.Check(first || contract.From == contract.From.Month().First(), "from",
		"only the first contract may start in mid-month; use the first of a month")
	verified := reseller.License.VerifiedOn
	faults.Check(contract.Value.Mode != tariff.ResellerInvoices || verified != 0 && verified <= contract.From, "billing_mode",
		"reseller_invoices needs an stfc_license whose verified_on is %s or earlier", contract.From)
	closed := r.closed[reseller.ID]
	for _, month := range slices.Sorted(maps.Keys(closed)) {
		if closed[month] != contract.Value.Mode && contract.Overlaps(month.Period()) {
			faults.Add("billing_mode", "%s was closed as %s, and a closed month's mode is fixed", month, closed[month])
			break
		}
	}
	return faults
}

// SaveContracts changes resellers' timelines of contracts.
func SaveContracts(ctx context.Context, db *database.DB, actor identity.Actor, edit dated.Edit[Contract]) error {
	return actor.Do(ctx, db, identity.ManageResellers, nil, func(tx *database.DB) error {
		if err := Contracts.Write(ctx, tx, edit); err != nil {
			return err
		}
		rules, err := LoadContractRules(ctx, tx)
		if err != nil {
			return err
		}
		resellers, err := tenancy.Resellers(ctx, tx)
		if err != nil {
			return err
		}
		contracts, err := Contracts.All(ctx, tx)
		if err != nil {
			return err
		}
		edited := slices.Concat(edit.Add, edit.Change, edit.Remove)
		var faults fault.List
		for _, reseller := range resellers {
			isOwn := func(row dated.Row[Contract]) bool { return row.Value.ResellerID == reseller.ID }
			if !slices.ContainsFunc(edited, isOwn) {
				continue
			}
			first := true
			for _, contract := range contracts {
				if isOwn(contract) {
					faults, first = append(faults, rules.Check(reseller, contract, first)...), false
				}
			}
		}
		return faults.Err()
	})
}
