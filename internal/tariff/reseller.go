package tariff

import (
	"maps"
	"slices"
	"time"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Standing is where one month stands between the carrier and a reseller.
type Standing struct {
	Mode Mode
	// Margin and Cost are of the month's lines that count: all of them where the reseller
	// invoices, and where the carrier does, own use and those on paid invoices.
	Margin  money.Cents
	Cost    money.Cents
	Minimum money.Cents
}

// Owed returns what the reseller owes for a month in which it invoices.
func (s Standing) Owed() money.Cents { return max(s.Cost, s.Minimum) }

// Shortfall returns how far a month in which the carrier invoices is under the minimum.
func (s Standing) Shortfall() money.Cents { return max(0, s.Minimum-s.Cost) }

func (s Standing) earned() money.Cents { return s.Margin - s.Shortfall() }

// Standings holds a reseller's closed months.
type Standings map[calendar.Month]Standing

// ModeOf returns the mode of a month: the one it was closed in, or else its contract's.
func (s Standings) ModeOf(month calendar.Month, reseller *Reseller) Mode {
	if standing, closed := s[month]; closed {
		return standing.Mode
	}
	return reseller.ModeOn(month.First())
}

// Advance returns the standings after closing a month, given the lines that count from this close on.
func (s Standings) Advance(closing calendar.Month, reseller *Reseller, counted []Line) Standings {
	after := Standings{}
	maps.Copy(after, s)
	if billed := reseller.Billed(); !billed.Empty() {
		for month := billed.From.Month(); month <= closing; month++ {
			if _, known := after[month]; !known {
				after[month] = Standing{Mode: s.ModeOf(month, reseller)}
			}
		}
	}
	after.Count(counted)
	for month, standing := range after {
		// The carrier's own invoices of this close cannot be paid yet, so that month is settled by the next.
		if month < closing || standing.Mode == ResellerInvoices {
			standing.Minimum = reseller.Minimum(month)
			after[month] = standing
		}
	}
	return after
}

// Count adds lines to the months that they are for.
func (s Standings) Count(lines []Line) {
	for _, line := range lines {
		standing := s[line.Month]
		if standing.Mode == CarrierInvoices {
			standing.Margin += line.Sell - line.Cost
		}
		standing.Cost += line.Cost
		s[line.Month] = standing
	}
}

// Wholesale is the carrier's invoice to a reseller that invoices its own customers.
type Wholesale struct {
	Cost       money.Cents
	Minimum    money.Cents
	Adjustment money.Cents
}

// Charged returns the invoice's total.
func (w Wholesale) Charged() money.Cents { return max(w.Cost, w.Minimum) + w.Adjustment }

// WholesaleFor returns the invoice of a close, if there is one.
func WholesaleFor(closing calendar.Month, before, after Standings) (invoice Wholesale, exists bool) {
	for month, standing := range after {
		switch {
		case standing.Mode != ResellerInvoices:
		case month == closing:
			invoice.Cost, invoice.Minimum, exists = standing.Cost, standing.Minimum, true
		default:
			invoice.Adjustment += standing.Owed() - before[month].Owed()
		}
	}
	return invoice, exists || invoice.Adjustment != 0
}

// PayoutStatus is what a payout's net calls for.
type PayoutStatus string

// The states in which a close leaves a payout, and those that the first goes on through.
const (
	PendingCommissionInvoice PayoutStatus = "pending_commission_invoice"
	SettledZero              PayoutStatus = "settled_zero"
	NettedToInvoice          PayoutStatus = "netted_to_invoice"

	CommissionInvoiceReceived PayoutStatus = "commission_invoice_received"
	ApprovedPayout            PayoutStatus = "approved"
	TransferredPayout         PayoutStatus = "transferred"
)

// Payout is a reseller's margin for a month in which the carrier invoiced its customers.
type Payout struct {
	Margin     money.Cents
	Shortfall  money.Cents
	Adjustment money.Cents
	// Granted is wallet credit that the reseller gave at its own expense.
	Granted money.Cents
}

// Net returns what the carrier owes the reseller.
func (p Payout) Net() money.Cents { return p.Margin - p.Shortfall + p.Adjustment - p.Granted }

// Status returns what the net calls for.
func (p Payout) Status() PayoutStatus {
	switch net := p.Net(); {
	case net > 0:
		return PendingCommissionInvoice
	case net < 0:
		return NettedToInvoice
	default:
		return SettledZero
	}
}

// PayoutFor returns the payout that a close settles, which is of the month before, if there is one.
func PayoutFor(closing calendar.Month, before, after Standings, granted money.Cents) (payout Payout, exists bool) {
	payout.Granted = granted
	for month, standing := range after {
		switch {
		case standing.Mode != CarrierInvoices || month == closing:
		case month == closing-1:
			payout.Margin, payout.Shortfall, exists = standing.Margin, standing.Shortfall(), true
		default:
			payout.Adjustment += standing.earned() - before[month].earned()
		}
	}
	return payout, exists || payout.Adjustment != 0 || granted != 0
}

// Invoice is a customer's or own-use invoice, or a credit note, as a payout sees it.
type Invoice struct {
	Number         string
	SubscriptionID int32
	OwnUse         bool
	PaidAt         time.Time
	Lines          []Line
	// Corrects is the invoice that a credit note is for.
	Corrects string
	// Counted tells that an earlier close has counted it.
	Counted bool
}

// CreditNote returns a credit note as a payout sees it: a line of its invoice's month that has no cost.
func CreditNote(number string, of Invoice, at time.Time, month calendar.Month, amount money.Cents) Invoice {
	return Invoice{Number: number, SubscriptionID: of.SubscriptionID, Corrects: of.Number, PaidAt: at, Lines: []Line{plainLine(CreditNoteLine, month, Amounts{Sell: -amount})}}
}

// Recount returns the invoices that count toward the payout from a close on, and those that no longer do, whose lines it turns below zero.
// The invoices given are of earlier closes, in order of issue and before any credit note. One that has counted may be left out unless its payment was taken back.
func Recount(closing calendar.Month, invoices []Invoice) (changed []Invoice) {
	cutoff, unpaid, unpaidMonths := closing.End(), map[string]bool{}, map[int32][]calendar.Month{}
	for _, invoice := range invoices {
		correctsUnpaid := unpaid[invoice.Corrects] || slices.ContainsFunc(invoice.Lines, func(line Line) bool {
			return line.Kind == AdjustmentLine && line.Sell < 0 && slices.Contains(unpaidMonths[invoice.SubscriptionID], line.Month)
		})
		counts := invoice.OwnUse || !invoice.PaidAt.IsZero() && invoice.PaidAt.Before(cutoff) && !correctsUnpaid
		if !counts {
			unpaid[invoice.Number] = true
			for _, line := range invoice.Lines {
				unpaidMonths[invoice.SubscriptionID] = append(unpaidMonths[invoice.SubscriptionID], line.Month)
			}
		}
		if counts == invoice.Counted {
			continue
		}
		if invoice.Counted = counts; !counts {
			invoice.Lines = slices.Clone(invoice.Lines)
			for i, line := range invoice.Lines {
				invoice.Lines[i].Amounts = Amounts{Sell: -line.Sell, Cost: -line.Cost}
			}
		}
		changed = append(changed, invoice)
	}
	return changed
}
