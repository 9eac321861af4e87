package paper

import (
	"strings"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/sales"
	"tronco/internal/tariff"
)

// clause is left out if all its paragraphs are.
type clause struct {
	title      text
	paragraphs []any
}

func lateClause(c sales.Paper) clause {
	late := c.Parties.Settings.Dunning
	return clause{"Late payment", []any{
		text("A late payment bears a fine of %s and interest of %s a month, by the day.").With(late.Fine, late.Interest),
		text("Calls may be suspended %s days after a formal notice of the debt. Emergency calls are never blocked.").With(max(late.SuspendAfter, tariff.LeastDaysToSuspend)),
	}}
}

func serviceClauses(c sales.Paper) []clause {
	isPrepaid, reseller := c.Offer.Payment == customers.Prepaid, c.Parties.Reseller
	var support any = text("The contracted party gives the support, and manages the commercial relationship.")
	if c.Issuer == tariff.CarrierParty {
		support = text("%s, of CPF or CNPJ %s, gives first-line support and is the commercial manager of this contract. The contracted party remains responsible for the service, and invoices it.").
			With(reseller.Name, reseller.Document)
	}
	return []clause{
		{"The service", []any{
			text("The contracted party provides fixed telephony over a SIP trunk, with the channels and the numbers above, for calls to Brazilian landlines and mobiles. Other paid destinations are barred."),
		}},
		{"Support and commercial management", []any{support}},
		{"Prices", []any{
			text("The prices above apply to whatever the plan does not include. Calls are billed by talk time, rounded by the carrier's cadence. A part of a month is billed pro rata, and unused minutes do not carry over."),
			text("The estimate is not a price: each invoice follows the real use. Taxes that the law puts on top, such as IBS and CBS, are added."),
		}},
		{"Payment", []any{
			when(isPrepaid, text("The service is prepaid. Calls stop when the balance runs out, and start again with a top-up.")),
			text("Each month is invoiced after it ends, and falls due on day %s, or the next banking day.").With(c.Parties.Settings.DueDay),
			when(c.Offer.CreditLimit != nil, text("Calls may stop while what is owed, with the calls not yet invoiced, is at the credit limit.")),
		}},
		lateClause(c),
		{"Credentials", []any{text("The contracting party keeps its SIP password secret, and answers for the calls made with it.")}},
		{"Duration", []any{text("This contract has no end date and no minimum term. The contracting party may end it, or port its numbers out, at any time, and pays for the service up to then.")}},
	}
}

func wholesaleClauses(c sales.Paper) []clause {
	billing := text("The contracted party invoices the customers, and pays the contracting party its margin on the invoices that are paid, against a commission invoice.")
	if c.Offer.Wholesale.Mode == tariff.ResellerInvoices {
		billing = "The contracting party invoices its customers under its own STFC licence, which it keeps valid, and pays the contracted party for their use each month."
	}
	return []clause{
		{"The service", []any{text("The contracted party provides SIP trunks, which the contracting party sells under its own brand and at its own prices.")}},
		{"Support and commercial management", []any{text("The contracting party gives its customers first-line support, and is their commercial manager.")}},
		{"Prices", []any{
			text("The prices above apply to the contracting party's customers, to its own use and to the trials that it gives. A month that costs less than the monthly minimum is made up to it."),
		}},
		{"Payment", []any{billing}},
		lateClause(c),
		{"Duration", []any{text("This contract lasts until another takes its place. If there is one before it, it starts on the first day of a month.")}},
	}
}

func closingClauses(c sales.Paper) []clause {
	return []clause{
		{"Personal data", []any{text("Registration data and call records are kept to provide and bill the service, and for as long as the law requires, under Lei 13.709/2018.")}},
		{"Special terms", []any{c.Offer.Note}},
		{"Signature", []any{
			text("The parties take as valid the electronic signature of this document, whose record has its SHA-256 hash, the time and the signer."),
			when(c.Offer.Signing == sales.ByDocuSeal, sales.SignatureTag+strings.Repeat("\n\u00a0", 4)),
		}},
	}
}
