// Package messages tells customers of their invoices, payments, balance and blocks, by e-mail and SMS.
package messages

import (
	"context"
	"time"
)

// Texter sends SMS. Its errors are those of remote.
type Texter interface {
	// Send takes a number such as +5511999990000.
	Send(ctx context.Context, to, text string) error
	// Sent reports whether that text has gone to that number since a time. It is asked before a Send that may have got through is tried again.
	Sent(ctx context.Context, to, text string, since time.Time) (bool, error)
}
