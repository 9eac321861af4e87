package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"tronco/internal/connector/paymentfile"
	"tronco/internal/domain/billing"
	"tronco/internal/domain/control"
	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
	"tronco/internal/workflow/apply"
)

type (
	imposing struct {
		SubscriptionPath
		Body struct {
			Reason control.Reason `json:"reason" enum:"manual,overdue"`
			Note   string         `json:"note,omitzero" doc:"For staff. The customer does not see it."`
		}
	}
	lifting struct {
		SubscriptionPath
		Reason control.Reason `path:"reason" enum:"manual,overdue"`
	}
)

func (a *api) credit() {
	add(a, route{pattern: "GET " + atSubscription + "/credit", id: "get-credit", summary: "Show what a subscription has left to call with", need: identity.ReadBilling},
		func(ctx context.Context, c *request, in *SubscriptionPath) (control.Credit, error) {
			return control.CreditOf(ctx, c.db, c.actor, c.now, in.name())
		})
	add(a, route{pattern: "GET /resellers/{reseller}/credit", id: "get-cap", summary: "Show what is owed under a reseller's cap", need: identity.ReadCosts},
		func(ctx context.Context, c *request, in *ResellerPath) (control.Credit, error) {
			return control.CreditOf(ctx, c.db, c.actor, c.now, customers.Name{Reseller: in.Reseller})
		})
	listAndExport(a, "blocks", "List blocks, past and present", control.Blocks)
	list(a, "alerts", "List the times that what was owed came near a limit", control.Alerts)
	add(a, route{pattern: "POST " + atSubscription + "/blocks", id: "block", summary: "Block a subscription", need: identity.ManageBlocks},
		func(ctx context.Context, c *request, in *imposing) (none, error) {
			return none{}, control.Impose(ctx, c.db, c.actor, c.now, in.name(), in.Body.Reason, in.Body.Note)
		})
	add(a, route{pattern: "DELETE " + atSubscription + "/blocks/{reason}", id: "unblock", summary: "Lift a block that a person set", need: identity.ManageBlocks},
		func(ctx context.Context, c *request, in *lifting) (none, error) {
			return none{}, control.Lift(ctx, c.db, c.actor, in.name(), in.Reason)
		})
}

// Recorded is the reply to money that was recorded.
type Recorded struct {
	Reference string `json:"reference"`
	Repeated  bool   `json:"repeated" doc:"It was there already, so nothing changed."`
}

// Deposit is money paid into a wallet.
type Deposit struct {
	Reference string         `json:"reference" doc:"Identifies it within the reseller, so the same one again changes nothing."`
	Amount    money.Cents    `json:"amount_cents"`
	PaidAt    *apply.Instant `json:"paid_at,omitzero" doc:"By default, now."`
}

// Payment is money paid for a document.
type Payment struct {
	Reference string        `json:"reference" doc:"Identifies it within the reseller, so the same one again changes nothing."`
	Amount    money.Cents   `json:"amount_cents" doc:"All that was paid, with any tax, fine and interest."`
	Fine      money.Cents   `json:"fine_cents,omitzero" doc:"The part of it that is a fine."`
	Interest  money.Cents   `json:"interest_cents,omitzero"`
	Fee       money.Cents   `json:"fee_cents,omitzero" doc:"What a bank or a provider kept. The payer is credited with it all the same."`
	PaidAt    apply.Instant `json:"paid_at"`
}

// Correction is money moved by hand.
type Correction struct {
	Reference  string      `json:"reference,omitzero"`
	Amount     money.Cents `json:"amount_cents"`
	Reason     string      `json:"reason"`
	ByReseller bool        `json:"by_reseller,omitzero" doc:"The reseller bears the adjustment. That is always so when it makes one itself."`
}

func (b Correction) receipt(kind billing.Kind) billing.Receipt {
	return billing.Receipt{Kind: kind, Reference: b.Reference, Amount: b.Amount, Reason: b.Reason, ByReseller: b.ByReseller}
}

type onSubscription[T any] struct {
	SubscriptionPath
	Body T
}

type (
	paying struct {
		DocumentPath
		Body Payment
	}
	reversing struct {
		ResellerPath
		Body struct {
			Reference string      `json:"reference" doc:"Of the payment or the deposit."`
			Amount    money.Cents `json:"amount_cents,omitzero" doc:"By default, all that is left of it."`
			Reason    string      `json:"reason"`
		}
	}
	refundingReseller struct {
		ResellerPath
		Body Correction
	}
)

func (r *request) record(ctx context.Context, name customers.Name, receipt billing.Receipt) (Recorded, error) {
	repeated, err := billing.RecordFor(ctx, r.db, r.actor, r.now, name, &receipt)
	return Recorded{receipt.Reference, repeated}, err
}

const maxPaymentFileBytes = 64 << 20

func (a *api) money() {
	add(a, route{pattern: "POST /documents/{number}/payments", id: "record-payment", summary: "Record a payment", need: identity.RecordMoney},
		func(ctx context.Context, c *request, in *paying) (Recorded, error) {
			repeated, err := billing.RecordPayment(ctx, c.db, c.actor, c.now, billing.PaymentInput{
				Number: in.Number, Reference: in.Body.Reference, Amount: in.Body.Amount, PaidAt: time.Time(in.Body.PaidAt),
				Late: tariff.LateFees{Fine: in.Body.Fine, Interest: in.Body.Interest}, Fee: in.Body.Fee,
			})
			return Recorded{in.Body.Reference, repeated}, err
		})
	add(a, route{
		pattern: "POST /payment-imports", id: "import-payments", summary: "Record a table of payments", need: identity.RecordMoney,
		upload: &upload{maxPaymentFileBytes, map[string]*huma.Schema{csvType: binary, xlsxType: binary}},
	}, func(ctx context.Context, c *request, _ *none) (paymentfile.Result, error) {
		file, err := paymentfile.Read(c.file)
		if err != nil {
			return paymentfile.Result{}, fault.New("", "%s", err)
		}
		return file.Record(ctx, c.db, c.actor, c.now)
	})
	listAndExport(a, "receipts", "List payments, deposits, adjustments, refunds, credit notes and reversals", billing.ReceiptList)
	listAndExport(a, "wallets", "List wallets and their balances", credit.Wallets)
	listAndExport(a, "ledger", "List wallets' entries, newest first", credit.Entries)
	add(a, route{pattern: "POST " + atSubscription + "/deposits", id: "record-deposit", summary: "Record money paid into a wallet", need: identity.RecordMoney},
		func(ctx context.Context, c *request, in *onSubscription[Deposit]) (Recorded, error) {
			return c.record(ctx, in.name(), billing.Receipt{
				Kind: billing.Deposit, Reference: in.Body.Reference, Amount: in.Body.Amount, PaidAt: time.Time(database.ZeroIfNull(in.Body.PaidAt)),
			})
		})
	add(a, route{pattern: "POST " + atSubscription + "/adjustments", id: "adjust-wallet", summary: "Grant credit to a wallet or, below zero, take some away", need: identity.AdjustMoney},
		func(ctx context.Context, c *request, in *onSubscription[Correction]) (Recorded, error) {
			return c.record(ctx, in.name(), in.Body.receipt(billing.Adjustment))
		})
	add(a, route{pattern: "POST " + atSubscription + "/refunds", id: "record-refund", summary: "Record that credit, or a wallet's money, was paid back", need: identity.AdjustMoney},
		func(ctx context.Context, c *request, in *onSubscription[Correction]) (Recorded, error) {
			return c.record(ctx, in.name(), in.Body.receipt(billing.Refund))
		})
	add(a, route{pattern: "POST /resellers/{reseller}/refunds", id: "record-reseller-refund", summary: "Record that a reseller's own credit was paid back", need: identity.AdjustMoney},
		func(ctx context.Context, c *request, in *refundingReseller) (Recorded, error) {
			return c.record(ctx, customers.Name{Reseller: in.Reseller}, in.Body.receipt(billing.Refund))
		})
	add(a, route{
		pattern: "POST /resellers/{reseller}/reversals", id: "reverse-receipt", summary: "Take back a payment or a deposit", need: identity.AdjustMoney,
		description: "The account is then as if that money had never come. If a payout counted it, the next one takes it back.",
	}, func(ctx context.Context, c *request, in *reversing) (none, error) {
		return none{}, c.actor.Do(ctx, c.db, identity.AdjustMoney, nil, func(tx *database.DB) error {
			resellerID, err := tenancy.ResellerID(ctx, tx, in.Reseller)
			if err != nil {
				return err
			}
			return billing.Reverse(ctx, tx, c.actor, c.now, resellerID, in.Body.Reference, in.Body.Amount, in.Body.Reason)
		})
	})
}
