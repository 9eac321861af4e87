package sales

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/fault"
)

// ContractStatus is how a contract stands.
type ContractStatus string

// The statuses.
const (
	Pending  ContractStatus = "pending"
	IsSigned ContractStatus = "signed"
	Void     ContractStatus = "void"
)

// Agreement is a contract as its signer sees it.
type Agreement struct {
	Number       string         `json:"number" sql:"t.number"`
	Issuer       tariff.Party   `json:"issuer" sql:"t.issuer" enum:"carrier,reseller"`
	Method       Method         `json:"method" sql:"t.method" enum:"code,docuseal,inbox"`
	Status       ContractStatus `json:"status" sql:"t.status" enum:"pending,signed,void"`
	SHA256       string         `json:"sha256" sql:"t.sha256" doc:"Of the original PDF."`
	DrawnAt      time.Time      `json:"drawn_at" sql:"t.drawn_at"`
	SignedAt     *time.Time     `json:"signed_at,omitzero" sql:"t.signed_at"`
	SignedFrom   string         `json:"signed_from,omitzero" sql:"t.signed_from" doc:"An IP address."`
	CodeHandedBy string         `json:"code_handed_by,omitzero" sql:"t.code_handed_by" doc:"Who passed the one-time code on, where it was not mailed."`
	Copies       []Copy         `json:"copies" nullable:"false" sql:"array_remove(ARRAY['original', CASE WHEN t.signed_file IS NOT NULL THEN 'signed' END, CASE WHEN t.audit_file IS NOT NULL THEN 'audit' END], NULL)"`
}

// Contract is a contract as lists show it.
type Contract struct {
	Agreement
	customers.Owner
	Proposal     string          `json:"proposal" sql:"split_part(t.number, '-', 1)"`
	Wholesale    bool            `json:"wholesale,omitzero" sql:"t.wholesale"`
	Registration Registration    `json:"registration" sql:"t.registration"`
	Problem      string          `json:"problem,omitzero" only:"staff" sql:"t.problem" doc:"The outside service's last failure."`
	ResellerID   int32           `json:"-" sql:"t.reseller_id"`
	OutsideID    string          `json:"-" sql:"t.outside_id"`
	Files        map[Copy]string `json:"-" sql:"json_build_object('original', t.file, 'signed', t.signed_file, 'audit', t.audit_file)"`
}

// Contracts lists them, newest first. A customer's users see its signed ones, if they may see what it pays.
var Contracts = identity.List[Contract]{
	Need: identity.Anyone,
	List: listing.List[Contract]{
		From: "sales.contracts t" + customers.JoinOwner, Key: []string{"t.id"}, NewestFirst: true,
		Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{
			listing.Equal("number", "t.number", "", nil), listing.OneOf("status", "t.status", "pending", "signed", "void"),
			// A customer's role has no grant on proposals, but a contract's number starts with the code.
			{Name: "proposal", Doc: "A proposal's code.", Where: "t.number BETWEEN ? || '-' AND ? || '.'"},
		}),
	},
	Narrow: func(actor identity.Actor) string {
		if actor.Role == database.Customer {
			return strconv.FormatBool(actor.Can(identity.ReadBilling))
		}
		if !actor.Can(identity.ReadProposals) {
			return "false"
		}
		return inReach("t.proposal_id", "t.wholesale")(actor)
	},
}

// Copy is one of a contract's stored files.
type Copy string

// The copies. The hash is the original's, and only an outside service gives the others.
const (
	Original   Copy = "original"
	SignedCopy Copy = "signed"
	AuditLog   Copy = "audit"
)

// FindContract returns the contract with a number.
func FindContract(ctx context.Context, db *database.DB, actor identity.Actor, number string) (Contract, error) {
	return Contracts.One(ctx, db, actor, "contract", map[string]string{"number": strings.ToUpper(number)})
}

// OpenCopy returns one of a contract's files.
func (d Desk) OpenCopy(ctx context.Context, actor identity.Actor, number string, which Copy) (files.File, io.ReadCloser, error) {
	c, err := FindContract(ctx, d.DB, actor, number)
	if err != nil {
		return files.File{}, nil, err
	}
	return files.OpenFound(ctx, d.DB, d.Files, c.Files[which])
}

// SignedContract returns a contract that is signed, and whom it is between.
func SignedContract(ctx context.Context, db *database.DB, actor identity.Actor, number string) (c Contract, parties billing.Parties, err error) {
	if c, err = FindContract(ctx, db, actor, number); err != nil || c.Status != IsSigned {
		return c, parties, cmp.Or(err, fault.NotFound.New("there is no such file"))
	}
	parties, err = identity.Read(ctx, db, Clerk, identity.Anyone, func(ctx context.Context, tx *database.DB) (billing.Parties, error) {
		return partiesOf(ctx, tx, c.ResellerID, c.Wholesale)
	})
	return c, parties, err
}
