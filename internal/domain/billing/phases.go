package billing

import (
	"context"
	"encoding/json"
	"time"

	"tronco/internal/domain/billing/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Phase is a step of a month's run. A close notes the last two, invoice and payout, itself.
type Phase string

// The phases before the close.
const (
	ImportPhase    Phase = "import"
	RatePhase      Phase = "rate"
	AggregatePhase Phase = "aggregate"
	ApprovalPhase  Phase = "approval"
)

// Draft is what a close would issue.
type Draft struct {
	Documents   int         `json:"documents"`
	Charged     money.Cents `json:"charged_cents"`
	Cost        money.Cents `json:"cost_cents"`
	Wholesale   money.Cents `json:"reseller_invoices_cents"`
	Payouts     money.Cents `json:"payouts_cents"`
	HeldCalls   int64       `json:"held_calls"`
	LeakedCalls int64       `json:"leaked_calls"`
}

// Draft sums a report up.
func (r *Report) Draft() *Draft {
	draft := &Draft{Documents: len(r.Documents), HeldCalls: r.HeldCalls, LeakedCalls: r.LeakedCalls}
	for _, d := range r.Documents {
		draft.Charged, draft.Cost = draft.Charged+d.Charged, draft.Cost+d.Cost
	}
	for _, invoice := range r.ResellerInvoices {
		draft.Wholesale += invoice.Charged
	}
	for _, payout := range r.Payouts {
		draft.Payouts += payout.Net
	}
	return draft
}

// DonePhase is a phase that is over.
type DonePhase struct {
	Phase Phase     `json:"phase"`
	By    string    `json:"by"`
	At    time.Time `json:"at"`
	Draft *Draft    `json:"draft,omitzero"`
}

// Phases returns those of a month that are over, in order.
func Phases(ctx context.Context, tx *database.DB, month calendar.Month) ([]DonePhase, error) {
	rows, err := store.New(tx).Phases(ctx, month)
	phases := make([]DonePhase, len(rows))
	for i, row := range rows {
		if phases[i] = (DonePhase{Phase: Phase(row.Phase), By: row.DoneBy, At: row.CreatedAt}); row.Draft != nil {
			if err := json.Unmarshal(row.Draft, &phases[i].Draft); err != nil {
				return nil, err
			}
		}
	}
	return phases, err
}

// NotePhase records that a phase is over, unless that is known. Only the aggregate phase has a draft.
func NotePhase(ctx context.Context, tx *database.DB, month calendar.Month, phase Phase, draft *Draft) (err error) {
	var encoded []byte
	if draft != nil {
		if encoded, err = json.Marshal(draft); err != nil {
			return err
		}
	}
	return store.New(tx).NotePhase(ctx, month, string(phase), encoded)
}
