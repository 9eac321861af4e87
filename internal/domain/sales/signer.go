package sales

import (
	"bytes"
	"context"
	"encoding/json"

	"tronco/internal/value/fault"
)

// Signer is an outside service at which contracts are signed. Its errors are those of remote.
type Signer interface {
	// Find returns the id of the request with a reference, or nothing. It is asked before each Request, which may have got through before.
	Find(ctx context.Context, reference string) (id string, err error)
	// Request has the service e-mail the envelope's person, and ask them to sign.
	Request(ctx context.Context, e Envelope) (id string, err error)
	// Read returns where a request stands. The reference is checked too, since an id may be another account's.
	Read(ctx context.Context, id, reference string) (Answer, error)
	// Withdraw makes a request impossible to sign. It succeeds if it is gone already.
	Withdraw(ctx context.Context, id string) error
}

// SignatureTag stands in a PDF that goes to a Signer, where the person in SignerRole is to sign.
const (
	SignatureTag = "{{Assinatura;role=" + SignerRole + ";type=signature;width=200;height=50}}"
	SignerRole   = "Contratante"
)

// checkTags keeps what people typed from being taken for a tag, which would put a field of theirs over the contract.
func (p Paper) checkTags() error {
	all, err := json.Marshal(p) // JSON has two opening braces in a row only inside a text
	if p.Offer.Signing == ByDocuSeal && bytes.Contains(all, []byte("{{")) {
		return fault.New("", "no text in a contract that is signed at DocuSeal can have two opening braces in a row")
	}
	return err
}

// Envelope is a contract and who is to sign it.
type Envelope struct {
	Reference, Title string
	Name, Email      string
	PDF              []byte
}

// Answer is where a request stands. With no field set it is still open.
type Answer struct {
	Signature *Signature
	// Ended is why it can no longer be signed, and Reason what the signer said.
	Ended  Ending
	Reason string
}

// Ending is how a request ended with no signature.
type Ending string

// The endings. One that is Dropped was archived or deleted at the service, or ran out there.
const (
	Declined Ending = "declined"
	Dropped  Ending = "dropped"
)
