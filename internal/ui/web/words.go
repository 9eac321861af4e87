package web

import (
	"fmt"

	"tronco/internal/domain/billing"
	"tronco/internal/tariff"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/paper"
)

// term is one of the domains' stored words, as people are shown it.
type term struct {
	value       string
	label, note T
}

// terms is a fixed set of words, in the order in which a form offers them.
type terms []term

// termsOf is for the words that PDFs have too.
func termsOf[V any](name func(V) T, values ...V) (set terms) {
	for _, value := range values {
		set = append(set, term{value: fmt.Sprint(value), label: name(value)})
	}
	return set
}

// of returns what a word is called. One that the set lacks is shown as it is.
func of[V ~string](set terms, value V) any {
	for _, t := range set {
		if t.value == string(value) {
			return t.label
		}
	}
	return string(value)
}

func (set terms) options() (options []kit.Option) {
	for _, t := range set {
		options = append(options, kit.Option{Value: t.value, Label: t.label, Note: kit.If(t.note != "", t.note)})
	}
	return options
}

// orAll is the options of a filter.
func (set terms) orAll() []kit.Option {
	return append([]kit.Option{{Label: T("All")}}, set.options()...)
}

var (
	billingModes = terms{
		{"vc1_invoices", "The carrier invoices", "The carrier bills the customers, and pays the reseller its margin."},
		{"reseller_invoices", "The reseller invoices", "The reseller bills its customers, and pays the carrier wholesale. It needs a verified STFC licence."},
	}
	planKinds = terms{
		{"package", "Package", "A fixed monthly price that includes numbers, channels and minutes."},
		{"commitment", "Commitment", "The customer pays for what is used, with a monthly minimum."},
	}
	overages = terms{{"charge", "Charge the extra minutes", ""}, {"block", "Block further calls", ""}}
	payments = terms{
		{"postpaid", "Postpaid", "Billed after each month, with an optional credit limit."},
		{"prepaid", "Prepaid", "Calls draw on a wallet, and stop when it is empty."},
	}
	destinations  = termsOf(paper.DestinationName, tariff.Landline, tariff.Mobile, tariff.Free, tariff.Other)
	documentTypes = termsOf(paper.TypeName, billing.Invoice, billing.Statement, billing.Wholesale, billing.Shortfall, billing.HeldFunds, billing.OpeningDebt)
	receiptKinds  = terms{
		{"payment", "Payment", ""}, {"deposit", "Deposit", ""}, {"adjustment", "Adjustment", ""}, {"refund", "Refund", ""}, {"transfer", "Transfer", ""},
		{"credit_note", "Credit note", ""}, {"reversal", "Taken back", ""},
	}
	ledgerKinds = terms{
		{"call", "Call", ""}, {"reversal", "Call reversed", ""}, {"close", "Month closed", ""}, {"deposit", "Deposit", ""}, {"credit", "Credit", ""},
		{"adjustment", "Adjustment", ""}, {"refund", "Refund", ""}, {"taken_back", "Taken back", ""},
	}
	blockReasons = terms{
		{"manual", "Blocked by hand", "Only emergency calls pass, until someone lifts it."},
		{"overdue", "Overdue", "Needs a document past its due day, and lifts itself once that is paid."},
		{"empty_wallet", "Empty wallet", ""}, {"credit_limit", "Credit limit reached", ""}, {"reseller_cap", "Reseller's cap reached", ""}, {"franchise_used_up", "Minutes used up", ""},
	}
	payoutStatuses = termsOf(paper.PayoutStatusName,
		tariff.PendingCommissionInvoice, tariff.CommissionInvoiceReceived, tariff.ApprovedPayout, tariff.TransferredPayout, tariff.SettledZero, tariff.NettedToInvoice)
	addressKinds = terms{{"main", "Main address", ""}, {"billing", "Billing address", ""}}
	contactRoles = terms{{"legal", "Legal representative", ""}, {"financial", "Finance", ""}, {"technical", "Technical", ""}, {"commercial", "Commercial", ""}}
	heldCauses   = terms{
		{"unknown_account", "Unknown account", ""}, {"unknown_destination", "Unknown destination", ""}, {"conflict", "Conflict", ""},
		{"discarded", "Discarded", ""}, {"not_billable", "Not billable", ""},
	}
	formats = terms{{"sippulse", "SipPulse", ""}, {"asterisk", "Asterisk", ""}, {"freeswitch", "FreeSWITCH", ""}, {"csv", "Any CSV, with its columns named", ""}}
	roles   = terms{
		{"vc1_admin", "Administrator", "Everything."},
		{"vc1_finance", "Finance", "Prices, payments, and closing months."},
		{"vc1_ops", "Operations", "Sources, calls, customers and blocks."},
		{"vc1_support", "Support", "Reads all but costs, and can act as a reseller's or a customer's user."},
		{"reseller_owner", "Owner", "Everything."},
		{"reseller_admin", "Administrator", "Plans, customers, payments, the team and settings."},
		{"reseller_finance", "Finance", "Documents, payments, adjustments and blocks."},
		{"reseller_seller", "Seller", "Customers and subscriptions. Sees no cost unless given that."},
		{"customer_admin", "Administrator", "Calls, documents, the balance and users."},
		{"customer_user", "User", "Calls and numbers."},
	}
	permissions = terms{
		{"customers.read", "See customers and subscriptions", ""}, {"calls.read", "See calls", ""}, {"billing.read", "See documents and wallets", ""},
		{"setup.read", "See the setup", ""}, {"costs.read", "See costs and margins", ""}, {"audit.read", "See the audit log", ""},
		{"carrier.read", "See sources, imports and closes", ""}, {"resellers.manage", "Change resellers and contracts", ""}, {"prices.manage", "Publish prices", ""},
		{"settings.manage", "Change settings", ""}, {"plans.manage", "Change plans and discounts", ""}, {"customers.manage", "Change customers and subscriptions", ""},
		{"numbers.manage", "Change the stock and carry out port-ins", ""}, {"ports.request", "Ask for port-ins", ""},
		{"blocks.manage", "Block and unblock", ""}, {"calls.manage", "Change sources and settle conflicts", ""}, {"calls.send", "Send calls", ""},
		{"calls.control", "Authorise calls", ""}, {"money.record", "Record payments and deposits", ""}, {"money.adjust", "Record adjustments and refunds", ""},
		{"months.close", "Close months", ""}, {"users.manage", "Manage users", ""}, {"users.act_as", "Act as a user", ""}, {"webhooks.manage", "Manage webhooks", ""},
	}
	eventTypes = terms{
		{"block.started", "A block started", ""}, {"block.lifted", "A block ended", ""}, {"limit.alert", "A limit is near", ""},
		{"call.unreported", "A call was never ended", ""}, {"document.issued", "A document was issued", ""}, {"document.paid", "A document was paid", ""},
		{"receipt.recorded", "Money was recorded", ""}, {"payout.settled", "A payout was worked out", ""}, {"reseller.suspension_changed", "A reseller was suspended or restored", ""},
		{"document.cancelled", "A document was cancelled", ""}, {"payout.advanced", "A payout moved a step", ""},
		{"proposal.moved", "A proposal came to another stage", ""}, {"contract.drawn", "A contract is ready to be signed", ""}, {"contract.settled", "A contract was signed or withdrawn", ""},
		{"port.changed", "A port-in moved a step", ""},
		{"cycle.drafted", "A month's draft is ready", ""}, {"cycle.closed", "A month was closed", ""}, {"file.failed", "A file could not be read", ""},
	}
	auditSubjects = terms{
		{"tenancy.carrier", "Carrier", ""}, {"tenancy.resellers", "Reseller", ""}, {"tenancy.reseller_settings", "Settings", ""}, {"tenancy.stfc_licenses", "STFC licence", ""},
		{"tenancy.reseller_domains", "Domain", ""}, {"pricing.price_versions", "Price version", ""}, {"pricing.price_tiers", "Tier", ""}, {"pricing.cadences", "Rounding of talk time", ""},
		{"pricing.reseller_contracts", "Contract", ""}, {"pricing.tier_tables", "Markup", ""}, {"pricing.tier_overrides", "Own prices of a tier", ""},
		{"catalog.suggested_packages", "Suggested package", ""}, {"catalog.plans", "Plan", ""}, {"catalog.plan_versions", "Plan version", ""},
		{"customers.customers", "Customer", ""}, {"customers.addresses", "Address", ""}, {"customers.contacts", "Contact", ""}, {"customers.subscriptions", "Subscription", ""},
		{"customers.subscription_plans", "Subscription's plan", ""}, {"customers.charges", "One-off charge", ""}, {"customers.discounts", "Discount", ""},
		{"telco.sip_accounts", "SIP account", ""}, {"telco.dids", "Number", ""}, {"telco.channels", "Channels", ""}, {"rating.sources", "Source", ""},
		{"rating.destination_prefixes", "Prefix", ""}, {"rating.cdr_imports", "Import", ""}, {"rating.held_calls", "Conflict", ""}, {"rating.repricings", "Repricing", ""},
		{"rating.cycles", "Month closed", ""}, {"billing.cycle_runs", "Approval", ""}, {"billing.documents", "Document", ""}, {"billing.receipts", "Money recorded", ""},
		{"billing.credit_wallets", "Wallet", ""}, {"billing.payouts", "Payout", ""}, {"control.blocks", "Block", ""}, {"identity.users", "User", ""},
		{"identity.user_roles", "Role", ""}, {"identity.role_permissions", "Permission", ""}, {"identity.tokens", "Token", ""}, {"integration.webhooks", "Webhook", ""},
		{"numbers.stock", "Number in stock", ""}, {"numbers.areas", "Stock of an area code", ""}, {"numbers.ports", "Port-in", ""},
		{"files.objects", "File", ""}, {"pricing.taxes", "Taxes", ""}, {"collection.bank_entries", "Bank statement", ""}, {"fiscal.notes", "Fiscal note", ""},
		{"provisioning.connection", "Switch", ""}, {"provisioning.domains", "SIP domain", ""}, {"provisioning.lab_allowlist", "LAB allowlist", ""}, {"provisioning.subscribers", "Subscribers", ""},
		{"messages.templates", "Templates", ""}, {"messages.opt_outs", "Opt-outs", ""},
	}
)
