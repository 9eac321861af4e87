package paymentfile

import (
	"context"
	"slices"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Counts says how the rows read ended.
type Counts struct {
	Read      int         `json:"read"`
	Recorded  int         `json:"recorded"`
	Amount    money.Cents `json:"recorded_cents"`
	Duplicate int         `json:"duplicate"`
	Rejected  int         `json:"rejected"`
}

// Plus returns the sum of both.
func (c Counts) Plus(o Counts) Counts {
	return Counts{c.Read + o.Read, c.Recorded + o.Recorded, c.Amount + o.Amount, c.Duplicate + o.Duplicate, c.Rejected + o.Rejected}
}

// Result is what recording a file did.
type Result struct {
	Counts
	Rejections fault.List `json:"rejections,omitzero"`
}

// Record records the file's payments. One that is refused does not stop the others.
func (f *File) Record(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time) (Result, error) {
	outcomes, err := billing.RecordPayments(ctx, db, actor, now, f.Payments)
	if err != nil {
		return Result{}, err
	}
	counts, rejected := Counts{Read: len(f.Payments) + len(f.Rejected)}, slices.Clone(f.Rejected)
	for row, outcome := range outcomes {
		switch {
		case outcome.Refused != nil:
			outcome.Refused[0].Line = f.Lines[row]
			rejected = append(rejected, outcome.Refused[0])
		case outcome.Repeated:
			counts.Duplicate++
		default:
			counts.Recorded++
			counts.Amount += f.Payments[row].Amount
		}
	}
	counts.Rejected = len(rejected)
	return Result{counts, rejected.ByLine()}, nil
}
