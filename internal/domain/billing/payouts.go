package billing

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// ListedPayout is a payout with how far it has come.
type ListedPayout struct {
	Payout
	CommissionNumber  string       `json:"commission_number,omitzero" sql:"t.commission_number" doc:"Of the reseller's own invoice."`
	CommissionFile    string       `json:"-" sql:"coalesce(t.commission_file::text, '')"`
	Objection         string       `json:"objection,omitzero" sql:"t.objection" doc:"Why finance sent the last one back."`
	TransferReference string       `json:"transfer_reference,omitzero" sql:"t.transfer_reference"`
	TransferredOn     calendar.Day `json:"transferred_on,omitzero" sql:"t.transferred_on"`
	NegativeMargin    money.Cents  `json:"negative_margin_cents,omitzero" only:"detail" doc:"For information: what the invoices that sold below cost lost. The margin already has it." sql:"(SELECT coalesce(sum(l.sell_cents - l.cost_cents), 0)::bigint FROM billing.payout_lines l WHERE l.reseller_id = t.reseller_id AND l.payout_month = t.month AND l.sell_cents BETWEEN 0 AND l.cost_cents AND NOT l.taken_back)"`
}

// PayoutList lists payouts.
var PayoutList = identity.List[ListedPayout]{Need: identity.ReadCosts, List: listing.List[ListedPayout]{
	From: "billing.payouts t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.reseller_id", "t.month"},
	Filters: []listing.Filter{identity.OfReseller, listing.Equal("month", "t.month", "", listing.Month), listing.OneOf("status", "t.status",
		string(tariff.PendingCommissionInvoice), string(tariff.CommissionInvoiceReceived), string(tariff.ApprovedPayout), string(tariff.TransferredPayout),
		string(tariff.SettledZero), string(tariff.NettedToInvoice))},
}}

// NewestPayouts is PayoutList with the latest month first.
var NewestPayouts = PayoutList.Ordered(true, "t.month", "t.reseller_id")

// PayoutLine is an invoice's or a credit note's part in a payout.
type PayoutLine struct {
	Payout calendar.Month `json:"payout" sql:"t.payout_month"`
	Number string         `json:"number" sql:"t.number"`
	customers.Owner
	customers.OfCustomer
	Month     calendar.Month `json:"month" sql:"t.month" doc:"The month that it is for. One before the payout's goes into its adjustment."`
	Sell      money.Cents    `json:"sell_cents" sql:"t.sell_cents"`
	Cost      money.Cents    `json:"cost_cents" sql:"t.cost_cents"`
	Margin    money.Cents    `json:"margin_cents" sql:"t.sell_cents - t.cost_cents"`
	TakenBack bool           `json:"taken_back,omitzero" sql:"t.taken_back" doc:"An earlier payout counted it, and its payment was then taken back."`
}

// IsCreditNote reports whether its number is a credit note's.
func (l PayoutLine) IsCreditNote() bool { return strings.HasPrefix(l.Number, creditNoteSeries) }

// PayoutLines lists payouts' lines.
var PayoutLines = identity.List[PayoutLine]{Need: identity.ReadCosts, List: listing.List[PayoutLine]{
	From: "billing.payout_lines t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.payout_month", "t.number", "t.month"},
	Filters: []listing.Filter{identity.OfReseller, listing.Equal("payout", "t.payout_month", "The payout's month.", listing.Month)},
}}

// advance is the frame of a payout's steps.
func advance(ctx context.Context, db *database.DB, actor identity.Actor, slug string, month calendar.Month, faults fault.List,
	from []tariff.PayoutStatus, step func(tx *database.DB, p *store.BillingPayout) error,
) error {
	return actor.Do(ctx, db, identity.RecordMoney, faults, func(tx *database.DB) error {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err = cmp.Or(err, actor.Require(identity.ReadCosts)); err != nil {
			return err
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			found, err := store.New(tx).LockPayout(ctx, resellerID, month)
			if len(found) == 0 {
				return cmp.Or(err, fault.NotFound.New("there is no such payout"))
			}
			p := &found[0]
			if !slices.Contains(from, p.Status) {
				return fault.Conflict.New("the payout is not at that step")
			}
			if err := step(tx, p); err != nil {
				return err
			}
			return store.New(tx).AdvancePayout(ctx, store.AdvancePayoutParams{
				ResellerID: resellerID, Month: month, Status: p.Status, CommissionNumber: p.CommissionNumber, CommissionFile: p.CommissionFile,
				Objection: p.Objection, TransferReference: p.TransferReference, TransferredOn: p.TransferredOn,
			})
		})
	})
}

func dropCommissionInvoice(ctx context.Context, tx *database.DB, p *store.BillingPayout) error {
	file := p.CommissionFile
	if p.CommissionNumber, p.CommissionFile = "", nil; file == nil {
		return nil
	}
	return files.Discard(ctx, tx, *file)
}

// SendCommissionInvoice gives a payout the reseller's own invoice for it, in place of any that has not been checked.
func SendCommissionInvoice(ctx context.Context, db *database.DB, bytes files.Store, actor identity.Actor, slug string, month calendar.Month, number string, file files.Upload) error {
	var faults fault.List
	faults.RequireText("number", number)
	return advance(ctx, db, actor, slug, month, faults, []tariff.PayoutStatus{tariff.PendingCommissionInvoice, tariff.CommissionInvoiceReceived},
		func(tx *database.DB, p *store.BillingPayout) error {
			if err := dropCommissionInvoice(ctx, tx, p); err != nil {
				return err
			}
			id, err := files.Add(ctx, tx, bytes, p.ResellerID, files.CommissionInvoice, file)
			p.Status, p.CommissionNumber, p.CommissionFile, p.Objection = tariff.CommissionInvoiceReceived, number, &id, ""
			return err
		})
}

// OpenCommissionInvoice returns that invoice's file.
func OpenCommissionInvoice(ctx context.Context, db *database.DB, bytes files.Store, actor identity.Actor, slug string, month calendar.Month) (files.File, io.ReadCloser, error) {
	p, err := PayoutList.One(ctx, db, actor, "payout", map[string]string{"reseller": slug, "month": month.String()})
	if err != nil {
		return files.File{}, nil, err
	}
	return files.OpenFound(ctx, db, bytes, p.CommissionFile)
}

var errCarriersStep = fault.Forbidden.New("this is the carrier's money, so only the carrier records it")

// CheckCommissionInvoice approves a payout or, with an objection, sends its invoice back.
func CheckCommissionInvoice(ctx context.Context, db *database.DB, actor identity.Actor, slug string, month calendar.Month, objection string) error {
	var faults fault.List
	faults.Text("objection", objection)
	from := []tariff.PayoutStatus{tariff.CommissionInvoiceReceived}
	if objection != "" {
		from = append(from, tariff.ApprovedPayout)
	}
	return advance(ctx, db, actor, slug, month, faults, from, func(tx *database.DB, p *store.BillingPayout) error {
		if !actor.IsCarrier() {
			return errCarriersStep
		}
		if p.Status = tariff.ApprovedPayout; objection == "" {
			return nil
		}
		p.Status, p.Objection = tariff.PendingCommissionInvoice, objection
		return dropCommissionInvoice(ctx, tx, p)
	})
}

// RecordTransfer records that an approved payout was paid.
func RecordTransfer(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, slug string, month calendar.Month, day calendar.Day, reference string) error {
	var faults fault.List
	faults.RequireText("reference", reference)
	faults.Check(day <= calendar.DayOf(now), "transferred_on", "cannot be in the future")
	faults.Check(day >= month.Period().Until, "transferred_on", "must be after the payout's month")
	return advance(ctx, db, actor, slug, month, faults, []tariff.PayoutStatus{tariff.ApprovedPayout}, func(_ *database.DB, p *store.BillingPayout) error {
		if !actor.IsCarrier() {
			return errCarriersStep
		}
		p.Status, p.TransferReference, p.TransferredOn = tariff.TransferredPayout, reference, day
		return nil
	})
}
