package sales

import (
	"context"
	"time"
)

// Signer is an outside service at which contracts are signed. Its errors are those of remote.
type Signer interface {
	// Request has the envelope's person asked to sign. If an earlier call with the same reference got through, it returns that one and makes no other.
	Request(ctx context.Context, e Envelope) (Requested, error)
	// Read returns where a request stands, and once it is signed, its evidence.
	Read(ctx context.Context, id string) (Answer, error)
	// Withdraw makes a request impossible to sign. It succeeds if it is gone already.
	Withdraw(ctx context.Context, id string) error
}

// Envelope is a contract and who is to sign it.
type Envelope struct {
	Reference, Title string
	Name, Email      string
	PDF              []byte
	// Page counts from 1. Its lower half is blank, and is where the signature goes.
	Page    int
	Expires time.Time
}

// Requested is a request at the signer, and the address at which its person signs.
type Requested struct{ ID, Link string }

// Answer is where a request stands. With neither Signed nor Ended it is still open.
type Answer struct {
	Signed bool
	// Ended is why it can no longer be signed, such as that it was declined.
	Ended string
	At    time.Time
	// Address is the signer's IP address, if the service tells it.
	Address string
	// PDF is the signed document, and Audit the service's own record of the signing, if it has one.
	PDF, Audit []byte
}
