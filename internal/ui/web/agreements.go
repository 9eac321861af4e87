package web

import (
	"slices"

	"tronco/internal/domain/sales"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/ui/paper"
)

var (
	agreementStatuses = terms{{"pending", "Awaiting the signature", ""}, {"signed", "Contract signed", ""}, {"void", "Withdrawn", ""}}
	agreementCopies   = terms{{"original", "Contract (PDF)", ""}, {"signed", "Signed copy", ""}, {"audit", "The service's record", ""}, {"certificate", "Certificate of signature", ""}}
	issuers           = terms{{"carrier", "Carrier", ""}, {"reseller", "Reseller", ""}}
)

func agreementBadge(a sales.Agreement) kit.Badge {
	return kit.Badge{Label: of(agreementStatuses, a.Status), Tone: map[sales.ContractStatus]kit.Tone{sales.Pending: kit.Warning, sales.IsSigned: kit.Good}[a.Status]}
}

func agreementFacts(k sales.Contract) kit.Facts {
	return kit.Facts{
		{Label: T("Status"), Value: agreementBadge(k.Agreement)}, {Label: T("Legal name"), Value: k.Registration.LegalName}, {Label: T("CPF or CNPJ"), Value: k.Registration.Document},
		{Label: T("Issuer"), Value: of(issuers, k.Issuer)}, {Label: T("Drawn up on"), Value: k.DrawnAt},
	}
}

func signerProblem(k sales.Contract) any {
	return kit.If(k.Problem != "", kit.Notice{Tone: kit.Bad, Text: T("The signing service failed, and will be asked again: %s").With(k.Problem)})
}

// copyButtons leads to a contract's files, which are under an address.
func copyButtons(a sales.Agreement, under string) (buttons kit.Buttons) {
	copies := a.Copies
	if a.Status == sales.IsSigned {
		copies = append(slices.Clone(copies), paper.Certificate)
	}
	for _, which := range copies {
		buttons = append(buttons, kit.Link{Label: of(agreementCopies, which), URL: under + "/" + string(which)})
	}
	return buttons
}

func agreementList(c *request) kit.Page {
	var (
		status  string
		filters kit.Filters
	)
	if c.portal != customer {
		filters = c.filters(kit.Select("status", "Status", &status, agreementStatuses.orAll()...))
	}
	list := paged(c, filters, sales.Contracts, c.where("status", status), layout[sales.Contract]{
		head: []T{"Contract", "Reseller", "Signer", "Signed at", "Status"}, empty: kit.Empty{Title: "No contracts yet"},
		row: func(k sales.Contract) []any {
			link := kit.Link{Label: k.Registration.LegalName, URL: c.urlIn(k.Reseller, "/agreements/%s", k.Number)}
			return []any{kit.Noted{Value: link, Note: locale.List{k.Number, k.Subscription}}, c.resellerCell(k.Reseller), k.Registration.Signer.Name, k.SignedAt, agreementBadge(k.Agreement)}
		},
	})
	if c.portal == customer {
		return kit.Page{Title: T("Contracts"), Body: list}
	}
	return c.salesPage(list)
}

func (c *request) agreement() sales.Contract {
	return brief(c, sales.Contracts, c.where("number", c.param("agreement")))
}

func agreementPage(c *request) kit.Page {
	k := c.agreement()
	return kit.Page{
		Title: T("Contract %s").With(k.Number), Actions: copyButtons(k.Agreement, c.urlIn(k.Reseller, "/agreements/%s", k.Number)),
		Above: []kit.Link{c.button("Contracts", "/agreements"), c.proposalLink(k.Reseller, k.Proposal, T("Proposal"))},
		Body: []any{
			signerProblem(k), kit.Card{Body: agreementFacts(k)},
			kit.Card{Title: T("Signature"), Body: factsOf(paper.Evidence(k.Agreement, k.Registration.Signer))},
		},
	}
}

func agreementCopy(c *request) kit.Page {
	number := c.agreement().Number
	return c.sending(func() (file, error) {
		return opened(c.printer().ContractCopy(c.ctx, number, sales.Copy(c.param("copy"))))
	})
}
