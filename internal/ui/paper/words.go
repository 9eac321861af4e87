package paper

import (
	"tronco/internal/domain/billing"
	"tronco/internal/tariff"
	"tronco/internal/ui/locale"
)

var (
	typeNames = map[billing.Type]text{
		billing.Invoice: "Invoice", billing.Statement: "Statement", billing.Wholesale: "Wholesale invoice", billing.Shortfall: "Shortfall invoice",
		billing.HeldFunds: "Invoice for money collected", billing.OpeningDebt: "Opening debt",
	}
	lineNames = map[tariff.LineKind]text{
		"package": "Package", "did": "Numbers", "channel": "Channels", "landline": "Calls to landlines", "mobile": "Calls to mobiles",
		"commitment_top_up": "Top-up to the monthly minimum", "adjustment": "Adjustment", "charge": "One-off charge", "discount": "Discount", "credit_note": "Credit note",
	}
	destinationNames = map[string]text{"landline_br": "Landline", "mobile_br": "Mobile", "free": "Free of charge", "other": "Other, with no price"}
	payoutStatuses   = map[tariff.PayoutStatus]text{
		tariff.PendingCommissionInvoice: "Awaiting the commission invoice", tariff.CommissionInvoiceReceived: "Awaiting the check",
		tariff.ApprovedPayout: "Awaiting the transfer", tariff.TransferredPayout: "Transferred",
		tariff.SettledZero: "Nothing to pay", tariff.NettedToInvoice: "Invoiced to the reseller",
	}
)

// TypeName returns what a type of document is called.
func TypeName(t billing.Type) locale.Text { return typeNames[t] }

// LineName returns what a kind of line is called.
func LineName(kind tariff.LineKind) locale.Text { return lineNames[kind] }

// DestinationName returns what a call's destination is called.
func DestinationName(to tariff.Destination) locale.Text { return destinationNames[to.String()] }

// PayoutStatusName returns what a payout's step is called.
func PayoutStatusName(status tariff.PayoutStatus) locale.Text { return payoutStatuses[status] }
