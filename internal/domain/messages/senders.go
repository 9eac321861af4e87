// Package messages tells customers of their invoices, payments, balance and blocks, by e-mail and SMS.
package messages

import (
	"context"
	"time"

	"tronco/internal/value/brand"
)

// Letter is an e-mail.
type Letter struct {
	// ID stays the same if it must be sent again, so that a mailbox can tell.
	ID                string
	To, Subject, Body string
	Brand             brand.Brand
	// OptOut is the address at which to stop such messages, and empty on a formal notice.
	OptOut string
	// PixCode and PDF are those of the document with the Number, if it is about one.
	Number, PixCode string
	PDF             []byte
}

// Mailer sends e-mail. Its errors are those of remote.
type Mailer interface {
	SendLetter(ctx context.Context, letter Letter) error
}

// Texter sends SMS. Its errors are those of remote.
type Texter interface {
	// Send takes a number such as +5511999990000.
	Send(ctx context.Context, to, text string) error
	// Sent reports whether that text has gone to that number since a time. It is asked before a Send that may have got through is tried again.
	Sent(ctx context.Context, to, text string, since time.Time) (bool, error)
}
