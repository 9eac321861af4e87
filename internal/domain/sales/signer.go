package sales

import "context"

// Signer is an outside service at which contracts are signed. Its errors are those of remote.
type Signer interface {
	// Find returns the id of the request with a reference, or nothing. It is asked before each Request, which may have got through before.
	Find(ctx context.Context, reference string) (id string, err error)
	// Request has the service e-mail the envelope's person, and ask them to sign.
	Request(ctx context.Context, e Envelope) (id string, err error)
	// Read returns where a request stands.
	Read(ctx context.Context, id string) (Answer, error)
	// Withdraw makes a request impossible to sign. It succeeds if it is gone already.
	Withdraw(ctx context.Context, id string) error
}

// SignatureTag stands in a PDF that goes to a Signer, where the signature is to be.
const SignatureTag = "{{Assinatura;role=Signer;type=signature;width=200;height=50}}"

// Envelope is a contract and who is to sign it.
type Envelope struct {
	Reference, Title string
	Name, Email      string
	PDF              []byte
}

// Answer is where a request stands. With neither field set it is still open.
type Answer struct {
	Signature *Signature
	// Ended is why it can no longer be signed, such as that it was declined.
	Ended string
}
