package sales

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/files"
	"tronco/internal/domain/sales/store"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/postal"
	"tronco/internal/value/taxid"
)

// Registration is what a lead fills in about itself.
type Registration struct {
	customers.Customer
	Address postal.Address `json:"address"`
	Signer  Person         `json:"signer" doc:"Who signs for it."`
}

// Person is a lead's legal representative.
type Person struct {
	Name     string   `json:"name"`
	Document taxid.ID `json:"document" doc:"A CPF."`
	Email    string   `json:"email" doc:"The one-time code, or the request to sign, goes here."`
	Phone    string   `json:"phone,omitzero"`
}

func (r Registration) check() fault.List {
	const cpfLength = 11
	faults := r.Check()
	r.Address.Check(&faults, "address.")
	faults.RequireText("signer.name", r.Signer.Name)
	faults.Check(len(r.Signer.Document) == cpfLength && r.Signer.Document.Valid(), "signer.document", "must be a person's CPF")
	faults.Require(r.Signer.Email != "", "signer.email")
	faults.Email("signer.email", r.Signer.Email)
	faults.Text("signer.phone", r.Signer.Phone)
	return faults
}

// Paper is all that a contract says.
type Paper struct {
	Number string
	Snapshot
	Registration Registration
	Parties      billing.Parties
	Issuer       tariff.Party
	DrawnOn      calendar.Day
}

// Printer makes a contract's PDF.
type Printer func(ctx context.Context, tx *database.DB, paper Paper) ([]byte, error)

// Each acceptance stores a PDF.
const maxContracts = 30

var errNoContract = fault.Conflict.New("there is no contract to sign; accept the proposal first")

// Accept takes the lead's data for the revision that it has read, and draws up the contract. Doing it again replaces one that is not signed.
func (d Desk) Accept(ctx context.Context, pass Pass, printer Printer, revision int32, r Registration) error {
	r.Address.Tidy()
	r.Email = cmp.Or(r.Email, r.Signer.Email)
	return d.Decide(ctx, pass, func(deal *Deal) error {
		if revision != deal.Revision {
			return fault.Conflict.New("the proposal has changed since you opened it; read it again")
		}
		if err := cmp.Or(r.check().Err(), deal.checkDocument(ctx, r.Document)); err != nil {
			return err
		}
		if c := deal.Contract; c != nil && c.Status == Pending && c.Registration == r {
			return nil
		}
		if err := deal.draw(ctx, printer, r); err != nil {
			return err
		}
		return deal.move(ctx, Accepted, WasAccepted, r.Signer.Name)
	})
}

// checkDocument keeps a visitor from adding to the bills of a customer whom the seller did not name.
func (deal *Deal) checkDocument(ctx context.Context, document taxid.ID) error {
	named := deal.Sent.Lead.Document
	if named == document {
		return nil
	}
	exists, err := deal.store().IsCustomer(ctx, deal.ResellerID, document)
	if named != "" || exists {
		return fault.New("document", "this proposal cannot be accepted with this CPF or CNPJ; talk to whoever sent it")
	}
	return err
}

// IsCustomer reports whether whoever accepted is the reseller's customer already.
func (deal *Deal) IsCustomer(ctx context.Context) (bool, error) {
	return deal.store().IsCustomer(ctx, deal.ResellerID, deal.Contract.Registration.Document)
}

func (deal *Deal) draw(ctx context.Context, printer Printer, r Registration) error {
	drawn, err := deal.store().CountContracts(ctx, deal.ResellerID, deal.ID)
	if err != nil || drawn >= maxContracts {
		return cmp.Or(err, fault.Throttled.New("this proposal has had %d contracts; ask for a new proposal", drawn))
	}
	paper, err := deal.paper(ctx, fmt.Sprint(deal.Code, "-", drawn+1), r)
	if err != nil {
		return err
	}
	pdf, err := printer(ctx, deal.Tx, paper)
	if err != nil {
		return err
	}
	registration, err := json.Marshal(r)
	if err != nil {
		return err
	}
	file, err := deal.keep(ctx, paper.Number, pdf)
	if err := cmp.Or(err, deal.voidContract(ctx)); err != nil {
		return err
	}
	return deal.store().AddContract(ctx, store.AddContractParams{
		ResellerID: deal.ResellerID, ProposalID: deal.ID, Revision: deal.Revision, Number: paper.Number, Wholesale: deal.Wholesale, Issuer: string(paper.Issuer),
		Method: string(paper.Offer.Signing), Registration: registration, File: *file, Sha256: fmt.Sprintf("%x", sha256.Sum256(pdf)), DrawnAt: deal.desk.Now,
	})
}

func (deal *Deal) paper(ctx context.Context, number string, r Registration) (p Paper, err error) {
	p = Paper{Number: number, Snapshot: *deal.Sent, Registration: r, Issuer: tariff.CarrierParty, DrawnOn: deal.desk.Today()}
	if p.Parties, err = partiesOf(ctx, deal.Tx, deal.ResellerID, deal.Wholesale); err != nil || deal.Wholesale {
		return p, err
	}
	terms, err := termsFrom(ctx, deal.Tx, deal.ResellerID, max(p.Offer.Starts, p.DrawnOn))
	p.Issuer = terms.BillingMode.Collector()
	return p, err
}

func partiesOf(ctx context.Context, tx *database.DB, resellerID int32, wholesale bool) (billing.Parties, error) {
	parties, err := billing.PartiesOf(ctx, tx, customers.Ref{ResellerID: resellerID})
	if !wholesale {
		parties = parties.FacingCustomers()
	}
	return parties, err
}

// keep stores a PDF, if there is one.
func (deal *Deal) keep(ctx context.Context, name string, pdf []byte) (*string, error) {
	if len(pdf) == 0 {
		return nil, nil
	}
	id, err := files.Add(ctx, deal.Tx, deal.desk.Files, deal.ResellerID, files.Contract, files.InMemory(name+".pdf", pdf))
	return &id, err
}

// voidContract withdraws any that is still to be signed, with its one-time code.
func (deal *Deal) voidContract(ctx context.Context) error {
	return cmp.Or(deal.store().VoidContract(ctx, deal.ResellerID, deal.ID), deal.clearCode(ctx))
}

// Signature is what an outside service, or the one-time code, proves.
type Signature struct {
	At time.Time
	// Address is the signer's IP address, where it is known.
	Address string
	// PDF is the service's signed copy, and Audit its own record of the signing.
	PDF, Audit []byte

	codeHandedBy string
}

// sign goes by when the signature was given, which may be long before it is heard of.
func (deal *Deal) sign(ctx context.Context, c Contract, s Signature) error {
	switch {
	case c.Status == IsSigned:
		return errSigned
	case c.Status == Void:
		return fault.Conflict.New("this contract was withdrawn before it was signed")
	case calendar.DayOf(s.At) > deal.LastDay:
		return errExpired
	}
	signed, err := deal.keep(ctx, c.Number+"-assinado", s.PDF)
	if err != nil {
		return err
	}
	audit, err := deal.keep(ctx, c.Number+"-registro", s.Audit)
	if err != nil {
		return err
	}
	if err := cmp.Or(deal.clearCode(ctx), deal.store().SignContract(ctx, store.SignContractParams{
		Number: c.Number, SignedAt: &s.At, SignedFrom: s.Address, CodeHandedBy: s.codeHandedBy, SignedFile: signed, AuditFile: audit,
	})); err != nil {
		return err
	}
	return deal.move(ctx, Signed, WasSigned, c.Registration.Signer.Name)
}
