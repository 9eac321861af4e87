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

// WithoutResellersOwn narrows a list for those who may not see costs. What a reseller owes, for itself or for its own use, is its cost.
func WithoutResellersOwn(actor identity.Actor) string {
	if actor.CustomerID != 0 || actor.Can(identity.ReadCosts) {
		return ""
	}
	return "t.subscription_id IS NOT NULL AND t.subscription_id NOT IN " + customers.OwnUseSubscriptions
}

var ofNumber = listing.Filter{Name: "number", Doc: "A document's number.", Where: "t.number = upper(?)"}

// Status is whether a document stands.
type Status string

// The statuses.
const (
	Issued    Status = "issued"
	Cancelled Status = "cancelled"
	Reissued  Status = "reissued"
)

// The lines and the receipts of a document that was reissued are under its first number.
var ofFirstNumber = listing.Filter{Name: ofNumber.Name, Doc: ofNumber.Doc, Where: `(t.reseller_id, t.subscription_id, t.number) =
	(SELECT reseller_id, account, first_number FROM billing.documents WHERE number = upper(?))`}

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
	Paid          money.Cents    `json:"paid_cents" sql:"CASE WHEN t.status = 'reissued' THEN 0 ELSE t.paid_cents END"`
	PaidAt        *time.Time     `json:"paid_at,omitzero" sql:"CASE WHEN t.status <> 'reissued' THEN t.paid_at END"`
	Tax           money.Cents    `json:"tax_cents" sql:"t.tax_cents" doc:"IBS and CBS, which go on top of what is due."`
	Unfunded      money.Cents    `json:"unfunded_cents,omitzero" sql:"t.unfunded_cents" doc:"What is owed again of the prepaid part, with its tax, because its deposit was taken back."`
	Payable       money.Cents    `json:"payable_cents" sql:"t.payable_cents" doc:"What is left to pay, with its tax."`
	IssuedOn      calendar.Day   `json:"issued_on" sql:"t.issued_on" doc:"The first of the next month, or the day of a reissue."`
	DueDate       calendar.Day   `json:"due_date" sql:"t.due_date"`
	Payee         tariff.Party   `json:"payee" sql:"t.payee" enum:"carrier,reseller"`
	Status        Status         `json:"status" sql:"t.status" enum:"issued,cancelled,reissued" doc:"Leave those that are reissued out of sums, since their new documents have the same amounts."`
	CancelReason  string         `json:"cancel_reason,omitzero" sql:"t.cancel_reason" only:"staff"`
	FirstNumber   string         `json:"first_number" sql:"t.first_number" doc:"Its own number, unless it is a reissue."`
	ResellerID    int32          `json:"-" sql:"t.reseller_id"`
	Account       int32          `json:"-" sql:"t.account"`
}

// Ref returns the document's account.
func (d ListedDocument) Ref() customers.Ref {
	return customers.Ref{ResellerID: d.ResellerID, SubscriptionID: d.Account}
}

// DocumentList lists documents, an account at a time.
var DocumentList = identity.List[ListedDocument]{Need: identity.ReadBilling, Narrow: WithoutResellersOwn, List: listing.List[ListedDocument]{
	From: "billing.documents t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.account", "t.number"},
	Filters: []listing.Filter{
		identity.OfReseller, customers.OfSubscription("t.account"), ofNumber, listing.Equal("month", "t.month", "", listing.Month),
		listing.OneOf("type", "t.type", string(Invoice), string(Statement), string(Wholesale), string(Shortfall), string(HeldFunds), string(OpeningDebt)),
		listing.Whether("open", "t.payable_cents > 0", "Whether something is still to be paid."),
		{Name: "customer", Doc: "The payer's CPF or CNPJ, without punctuation.", Where: "t.payer_document = upper(?)"},
		{Name: "due_before", Doc: "Only those with something to pay, that fell due before this day.", Where: "t.payable_cents > 0 AND t.due_date < ?::date", Parse: listing.Day},
		{Name: "replaces", Doc: "A number that was reissued.", Where: `t.status <> 'reissued' AND (t.reseller_id, t.account, t.first_number) =
			(SELECT reseller_id, account, first_number FROM billing.documents WHERE number = upper(?) AND status = 'reissued')`},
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
var LineList = identity.List[ListedLine]{Need: identity.ReadBilling, Narrow: WithoutResellersOwn, List: listing.List[ListedLine]{
	From: "billing.document_lines t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.subscription_id", "t.number", "t.position"},
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{
		listing.Equal("month", "t.month", "The month that the line is for.", listing.Month),
		ofFirstNumber,
	}),
}}

// ListedReceipt is money that came in or went out.
type ListedReceipt struct {
	Reference string `json:"reference" sql:"t.reference"`
	customers.Owner
	customers.OfCustomer
	Kind       Kind        `json:"kind" sql:"t.kind" enum:"payment,deposit,adjustment,refund,transfer,credit_note,reversal"`
	Number     string      `json:"number,omitzero" sql:"coalesce(t.number, '')" doc:"The document that a payment names."`
	Amount     money.Cents `json:"amount_cents" sql:"t.amount_cents"`
	Tax        money.Cents `json:"tax_cents" sql:"t.tax_cents" doc:"Paid on top of the amount or, by a credit note, waived."`
	Fine       money.Cents `json:"fine_cents" sql:"t.fine_cents"`
	Interest   money.Cents `json:"interest_cents" sql:"t.interest_cents"`
	Fee        money.Cents `json:"fee_cents,omitzero" sql:"t.fee_cents" only:"staff" doc:"What a provider kept."`
	Reverses   string      `json:"reverses,omitzero" sql:"coalesce(t.reverses, '')" doc:"The reference of what a reversal takes back."`
	PaidAt     time.Time   `json:"paid_at" sql:"t.paid_at"`
	RecordedAt time.Time   `json:"recorded_at" sql:"t.created_at"`
	Reason     string      `json:"reason,omitzero" sql:"t.reason" only:"staff"`
}

// Whole returns the amount with all that came on top of it.
func (r ListedReceipt) Whole() money.Cents { return r.Amount + r.Tax + r.Fine + r.Interest }

// ReceiptList lists receipts, an account at a time.
var ReceiptList = identity.List[ListedReceipt]{Need: identity.ReadBilling, Narrow: WithoutResellersOwn, List: listing.List[ListedReceipt]{
	From: "billing.receipts t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.account", "t.dated_at", "t.id"},
	Filters: append(listing.During("t.paid_at", ""), identity.OfReseller, customers.OfSubscription("t.account"),
		listing.Filter{Name: ofNumber.Name, Doc: ofNumber.Doc, Where: strings.Replace(ofFirstNumber.Where, "t.subscription_id", "t.account", 1)},
		listing.Equal("reference", "t.reference", "", nil),
		listing.OneOf("kind", "t.kind", string(Payment), string(Deposit), string(Adjustment), string(Refund), string(transfer), string(CreditNote), string(Reversal))),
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
