package billing

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// What a reseller owes, for itself or for its own use, is its cost.
func withoutResellersOwn(actor identity.Actor) string {
	if actor.CustomerID != 0 || actor.Can(identity.ReadCosts) {
		return ""
	}
	return "t.subscription_id IS NOT NULL AND t.subscription_id NOT IN " + customers.OwnUseSubscriptions
}

var ofNumber = listing.Filter{Name: "number", Doc: "A document's number.", Where: "t.number = upper(?)"}

// ListedDocument is a document with how far it is paid.
type ListedDocument struct {
	Number string `json:"number" sql:"t.number"`
	customers.Owner
	Type          Type           `json:"type" sql:"t.type" enum:"invoice,statement,wholesale,shortfall,held_funds,opening_debt"`
	Month         calendar.Month `json:"month" sql:"t.month"`
	PayerName     string         `json:"payer_name" sql:"t.payer_name"`
	PayerDocument string         `json:"payer_document" sql:"t.payer_document"`
	IssuedAt      time.Time      `json:"issued_at" sql:"t.created_at"`
	Charged       money.Cents    `json:"charged_cents" sql:"t.charged_cents"`
	Cost          *money.Cents   `json:"cost_cents,omitzero" sql:"t.cost_cents" only:"costs"`
	Prepaid       money.Cents    `json:"prepaid_cents" sql:"t.prepaid_cents"`
	Due           money.Cents    `json:"due_cents" sql:"t.due_cents"`
	Paid          money.Cents    `json:"paid_cents" sql:"t.paid_cents"`
	PaidAt        *time.Time     `json:"paid_at,omitzero" sql:"t.paid_at"`
}

// DocumentList lists documents, an account at a time.
var DocumentList = identity.List[ListedDocument]{Need: identity.ReadBilling, Narrow: withoutResellersOwn, List: listing.List[ListedDocument]{
	From: "billing.documents t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.account", "t.number"},
	Filters: []listing.Filter{
		identity.OfReseller, customers.OfSubscription("t.account"), ofNumber, listing.Equal("month", "t.month", "", listing.Month),
		listing.OneOf("type", "t.type", string(Invoice), string(Statement), string(Wholesale), string(Shortfall), string(HeldFunds), string(OpeningDebt)),
		listing.Whether("open", "t.paid_at IS NULL", "Whether something is still to be paid."),
		{Name: "customer", Doc: "The payer's CPF or CNPJ, without punctuation.", Where: "t.payer_document = upper(?)"},
		{Name: "payout", Doc: "The month of the payout that counted it.", Where: "t.counted_in_month = (?::date + interval '1 month')::date", Parse: listing.Month},
	},
}}

// NewestDocuments is DocumentList with the last issued first, whoever's they are.
var NewestDocuments = DocumentList.Ordered(true, "t.id")

// Numbered returns the documents with a number, in one series or, if that is empty, in any.
func Numbered(ctx context.Context, db *database.DB, actor identity.Actor, series, digits string) (found []ListedDocument, err error) {
	for _, kind := range []Type{Invoice, Statement, OpeningDebt} {
		if series == "" || series == kind.series() {
			documents, err := DocumentList.All(ctx, db, actor, map[string]string{"number": fmt.Sprintf("%s-%06s", kind.series(), strings.TrimLeft(digits, "0"))})
			if found = append(found, documents...); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

// ListedLine is a line of a document.
type ListedLine struct {
	Number string `json:"number" sql:"t.number"`
	customers.Owner
	ShownLine
}

// Shown returns a line as people are shown it.
func Shown(line tariff.Line, withCost bool) ShownLine {
	shown := ShownLine{
		Kind: line.Kind, Description: line.Description, Month: line.Month, From: line.Period.From, Until: line.Period.Until,
		Quantity: line.SellQuantity, UnitPrice: line.SellUnitPrice, Per: line.Per, Sell: line.Sell,
	}
	if withCost {
		shown.CostQuantity, shown.CostUnitPrice, shown.Cost = &line.CostQuantity, &line.CostUnitPrice, &line.Cost
	}
	return shown
}

// ShownLine is what a line says. Each amount is its unit price × its quantity ÷ per.
type ShownLine struct {
	Kind          tariff.LineKind `json:"kind" sql:"t.kind"`
	Description   string          `json:"description,omitzero" sql:"t.description"`
	Month         calendar.Month  `json:"month" sql:"t.month" doc:"The month that the line is for."`
	From          calendar.Day    `json:"from" sql:"t.valid_from"`
	Until         calendar.Day    `json:"until" sql:"t.valid_until"`
	Quantity      int64           `json:"quantity" sql:"t.sell_quantity"`
	UnitPrice     money.Rate      `json:"unit_price_cents" sql:"t.sell_unit_price"`
	Per           int64           `json:"per" sql:"t.per"`
	Sell          money.Cents     `json:"sell_cents" sql:"t.sell_cents"`
	CostQuantity  *int64          `json:"cost_quantity,omitzero" sql:"t.cost_quantity" only:"costs"`
	CostUnitPrice *money.Rate     `json:"cost_unit_price_cents,omitzero" sql:"t.cost_unit_price" only:"costs"`
	Cost          *money.Cents    `json:"cost_cents,omitzero" sql:"t.cost_cents" only:"costs"`
}

// LineList lists documents' lines.
var LineList = identity.List[ListedLine]{Need: identity.ReadBilling, Narrow: withoutResellersOwn, List: listing.List[ListedLine]{
	From: "billing.document_lines t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.subscription_id", "t.number", "t.position"},
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{
		listing.Equal("month", "t.month", "The month that the line is for.", listing.Month),
		{Name: ofNumber.Name, Doc: ofNumber.Doc, Where: ofNumber.Where + ` AND (t.reseller_id, t.subscription_id) =
			(SELECT reseller_id, account FROM billing.documents WHERE number = upper(?))`},
	}),
}}

// ListedReceipt is money that came in or went out.
type ListedReceipt struct {
	Reference string `json:"reference" sql:"t.reference"`
	customers.Owner
	customers.OfCustomer
	Kind       Kind        `json:"kind" sql:"t.kind" enum:"payment,deposit,adjustment,refund,transfer"`
	Number     string      `json:"number,omitzero" sql:"coalesce(t.number, '')" doc:"The document that a payment names."`
	Amount     money.Cents `json:"amount_cents" sql:"t.amount_cents"`
	PaidAt     time.Time   `json:"paid_at" sql:"t.paid_at"`
	RecordedAt time.Time   `json:"recorded_at" sql:"t.created_at"`
	Reason     string      `json:"reason,omitzero" sql:"t.reason" only:"staff"`
}

// ReceiptList lists receipts, an account at a time.
var ReceiptList = identity.List[ListedReceipt]{Need: identity.ReadBilling, Narrow: withoutResellersOwn, List: listing.List[ListedReceipt]{
	From: "billing.receipts t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.account", "t.dated_at", "t.id"},
	Filters: append(listing.During("t.paid_at", ""), identity.OfReseller, customers.OfSubscription("t.account"), ofNumber,
		listing.Equal("reference", "t.reference", "", nil),
		listing.OneOf("kind", "t.kind", string(Payment), string(Deposit), string(Adjustment), string(Refund), string(transfer))),
}}

// NewestReceipts is ReceiptList with the last recorded first, whoever's they are.
var NewestReceipts = ReceiptList.Ordered(true, "t.id")

// Standing is where a month stood between a reseller and the carrier after a close.
type Standing struct {
	Reseller string         `json:"reseller" sql:"r.slug"`
	Month    calendar.Month `json:"month" sql:"t.month"`
	Close    calendar.Month `json:"close" sql:"t.close_month" doc:"The close that left it so."`
	Mode     tariff.Mode    `json:"billing_mode" sql:"t.billing_mode"`
	Margin   money.Cents    `json:"margin_cents" sql:"t.margin_cents"`
	Cost     money.Cents    `json:"cost_cents" sql:"t.cost_cents" doc:"What has counted toward the minimum."`
	Minimum  money.Cents    `json:"minimum_cents" sql:"t.minimum_cents"`
}

// StandingList lists the figures behind payouts and wholesale invoices.
var StandingList = identity.List[Standing]{Need: identity.ReadCosts, List: listing.List[Standing]{
	From: "billing.standings t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.reseller_id", "t.month", "t.close_month"},
	Filters: []listing.Filter{
		identity.OfReseller, listing.Equal("month", "t.month", "", listing.Month), listing.Equal("close", "t.close_month", "", listing.Month),
		listing.OneOf("mode", "t.billing_mode", string(tariff.CarrierInvoices), string(tariff.ResellerInvoices)),
	},
}}

// PayoutList lists payouts.
var PayoutList = identity.List[Payout]{Need: identity.ReadCosts, List: listing.List[Payout]{
	From: "billing.payouts t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.reseller_id", "t.month"},
	Filters: []listing.Filter{identity.OfReseller, listing.Equal("month", "t.month", "", listing.Month)},
}}

// NewestPayouts is PayoutList with the latest month first.
var NewestPayouts = PayoutList.Ordered(true, "t.month", "t.reseller_id")
