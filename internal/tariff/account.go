package tariff

import (
	"cmp"
	"slices"
	"time"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Party is one of the two that collect money.
type Party string

// The parties.
const (
	CarrierParty  Party = "carrier"
	ResellerParty Party = "reseller"
)

// Collector returns who collects from customers in a mode.
func (m Mode) Collector() Party {
	if m == ResellerInvoices {
		return ResellerParty
	}
	return CarrierParty
}

// Funds is money that no document has used, by who holds it: a credit, or what was put into a wallet.
type Funds struct {
	Carrier  money.Cents
	Reseller money.Cents
}

// Total returns all of the funds.
func (f Funds) Total() money.Cents { return f.Carrier + f.Reseller }

func heldBy(holder Party, amount money.Cents) Funds {
	if holder == ResellerParty {
		return Funds{Reseller: amount}
	}
	return Funds{Carrier: amount}
}

func (f Funds) plus(other Funds) Funds {
	return Funds{f.Carrier + other.Carrier, f.Reseller + other.Reseller}
}

// take removes up to amount, the carrier's money first.
func (f *Funds) take(amount money.Cents) Funds {
	taken := Funds{Carrier: min(f.Carrier, amount)}
	taken.Reseller = min(f.Reseller, amount-taken.Carrier)
	*f = f.plus(Funds{-taken.Carrier, -taken.Reseller})
	return taken
}

// Bill is an issued document as its account sees it.
type Bill struct {
	Number string
	// At is the end of its month.
	At      time.Time
	Payee   Party
	Charged money.Cents
	Prepaid money.Cents
	// Tax goes on top of what is due, and PrepaidTax would on the prepaid part. If TaxOn is set, Settle works them out from that.
	Tax, PrepaidTax money.Cents
	TaxOn           func(due money.Cents) money.Cents
	// Unissued marks a document of the running close, whose Prepaid is for Settle to decide.
	Unissued bool
	Payment
}

// Payment is how far a bill is paid. Settle works it out.
type Payment struct {
	Paid, TaxPaid money.Cents
	// PaidAt is when the payments reached what was due and its tax, and zero until they have.
	PaidAt time.Time
	// Crossed is what the carrier owes the reseller because one's money paid the other's bill.
	Crossed money.Cents
	// Covered is the part of Paid and TaxPaid that came from a wallet's money, which paid its own tax and has its own notes.
	Covered money.Cents
	// Unfunded is the part of Prepaid whose deposit was taken back, with its tax, less what has been paid of that since.
	Unfunded money.Cents
}

// Due returns what is left to pay after the prepaid part.
func (b *Bill) Due() money.Cents { return max(0, b.Charged-b.Prepaid) }

func (b *Bill) payable() money.Cents { return b.Due() - b.Paid + b.Tax - b.TaxPaid }

// Receipt is money that came in, or, below zero, that was taken out by hand.
type Receipt struct {
	At     time.Time
	Amount money.Cents
	// Tax is the part of Amount that came as tax, or that a credit note waives. No wallet gets it.
	Tax    money.Cents
	Holder Party
	// For is the number of the bill that a payment names.
	For string
	// Granted credit goes to the wallet without paying what is open.
	Granted bool
	// Taxed marks a wallet's money whose tax has been paid: a top-up, or what a credit note gives back.
	Taxed bool
	// Reverses is the Reference of the receipt that this one takes some or all of back.
	Reference, Reverses string
}

// netted returns the receipts as if what was taken back had never come.
func netted(receipts []Receipt) (net []Receipt) {
	amounts, taxes := map[string]money.Cents{}, map[string]money.Cents{}
	for _, receipt := range receipts {
		if receipt.Reverses != "" {
			amounts[receipt.Reverses] += receipt.Amount
			taxes[receipt.Reverses] += receipt.Tax
		}
	}
	for _, receipt := range receipts {
		if receipt.Reverses == "" {
			receipt.Amount += amounts[receipt.Reference]
			receipt.Tax += taxes[receipt.Reference]
			net = append(net, receipt)
		}
	}
	return net
}

// Checkpoint is a moment at which every earlier bill was paid. Nothing before it needs reading again.
type Checkpoint struct {
	At    time.Time
	Funds Funds
}

// Account is the documents and money of one subscription, or of a reseller itself, since a checkpoint.
type Account struct {
	HasWallet bool
	Since     Checkpoint
	// Bills are in order of issue.
	Bills    []*Bill
	Receipts []Receipt
	// Overdrawn is money that was paid out and then taken back, by who paid it out, as Settle found it. Whatever comes in pays it.
	Overdrawn Funds
}

// Settle plays the account in order of date, whatever the order in which things were entered, and
// sets each bill's Payment. It returns the funds left over and the latest checkpoint.
func (a *Account) Settle() (left Funds, latest Checkpoint) {
	bills := slices.Clone(a.Bills)
	slices.SortStableFunc(bills, func(x, y *Bill) int { return x.At.Compare(y.At) })
	receipts := netted(a.Receipts)
	slices.SortStableFunc(receipts, func(x, y Receipt) int {
		return cmp.Or(x.At.Compare(y.At), cmp.Compare(y.For, x.For), cmp.Compare(x.Amount, y.Amount), cmp.Compare(x.Tax, y.Tax))
	})

	books := settlement{funds: a.Since.Funds, hasWallet: a.HasWallet}
	latest = a.Since
	for len(bills) > 0 || len(receipts) > 0 {
		if len(bills) == 0 || len(receipts) > 0 && receipts[0].At.Before(bills[0].At) {
			books.receive(receipts[0])
			receipts = receipts[1:]
			continue
		}
		if len(books.open) == 0 {
			latest = Checkpoint{At: bills[0].At, Funds: books.funds}
		}
		together := 1
		for together < len(bills) && bills[together].At.Equal(bills[0].At) {
			together++
		}
		books.issue(bills[:together])
		bills = bills[together:]
	}
	books.waitForGaps()
	a.Overdrawn = Funds{}
	for _, bill := range books.withdrawals {
		a.Overdrawn = a.Overdrawn.plus(heldBy(bill.Payee, bill.payable()))
	}
	return books.funds, latest
}

type settlement struct {
	hasWallet bool
	funds     Funds
	open      []*Bill // oldest first
	// gaps pairs a bill with the part of its prepaid amount whose deposit has been taken back.
	gaps        [][2]*Bill
	withdrawals []*Bill
}

// waitForGaps leaves such a bill unpaid until new money has covered that part, so that no payout counts it before.
func (s *settlement) waitForGaps() {
	for _, pair := range s.gaps {
		bill, gap := pair[0], pair[1]
		bill.Unfunded = gap.payable()
		if bill.Crossed += gap.Crossed; gap.PaidAt.IsZero() || !bill.PaidAt.IsZero() && gap.PaidAt.After(bill.PaidAt) {
			bill.PaidAt = gap.PaidAt
		}
	}
}

// issue takes the bills of one close. Their credits come last, since they date from the end of
// the month and only money from before that is prepaid.
func (s *settlement) issue(bills []*Bill) {
	for _, bill := range bills {
		bill.Payment = Payment{}
		if bill.Unissued && s.hasWallet {
			bill.Prepaid = max(0, min(bill.Charged, s.funds.Total()))
		}
		if bill.TaxOn != nil {
			bill.Tax, bill.PrepaidTax = bill.TaxOn(bill.Due()), bill.TaxOn(bill.Prepaid)
		}
		taken := s.funds.take(bill.Prepaid)
		if bill.cross(taken); taken.Total() < bill.Prepaid { // the deposit that paid it has been taken back
			gap := &Bill{At: bill.At, Payee: bill.Payee, Charged: bill.Prepaid - taken.Total()}
			gap.Tax = bill.PrepaidTax.Times(int64(gap.Charged), int64(bill.Prepaid))
			s.gaps = append(s.gaps, [2]*Bill{bill, gap})
			s.charge(gap)
		}
	}
	for _, bill := range bills {
		s.charge(bill)
	}
	for _, bill := range bills {
		if bill.Charged < 0 {
			s.receive(Receipt{At: bill.At, Amount: -bill.Charged, Holder: bill.Payee})
		}
	}
}

func (s *settlement) charge(bill *Bill) {
	bill.pay(&s.funds, bill.At, s.hasWallet) // a wallet's money is like the prepaid part, though entered after the close
	if bill.PaidAt.IsZero() {
		s.open = append(s.open, bill)
	}
}

func (s *settlement) receive(receipt Receipt) {
	if receipt.Amount < 0 {
		// Money taken out queues like a bill with no number, so later documents cannot use it as well.
		withdrawal := &Bill{At: receipt.At, Payee: receipt.Holder, Charged: -receipt.Amount}
		s.withdrawals = append(s.withdrawals, withdrawal)
		s.charge(withdrawal)
		return
	}
	incoming, tax := heldBy(receipt.Holder, receipt.Amount), receipt.Tax
	pay := func(bill *Bill, taxed bool) {
		before := bill.TaxPaid
		if bill.pay(&incoming, receipt.At, taxed); !taxed {
			tax -= bill.TaxPaid - before
		}
	}
	// What is left is a top-up, and the tax that no bill needed is its own.
	topUp := func() {
		if s.hasWallet {
			tax -= incoming.take(max(0, tax)).Total()
		}
	}
	for _, bill := range s.open {
		if receipt.For != "" && bill.Number == receipt.For {
			pay(bill, false)
		}
	}
	if receipt.Taxed {
		topUp()
	}
	for _, pair := range s.gaps {
		if receipt.For != "" && pair[0].Number == receipt.For {
			pay(pair[1], receipt.Taxed)
		}
	}
	for _, bill := range s.open {
		if !receipt.Granted || bill.isWithdrawal() {
			pay(bill, receipt.Taxed && s.hasWallet)
		}
	}
	topUp()
	s.open = slices.DeleteFunc(s.open, func(bill *Bill) bool { return !bill.PaidAt.IsZero() })
	s.funds = s.funds.plus(incoming)
}

func (b *Bill) isWithdrawal() bool { return b.Number == "" && !b.Unissued }

// pay pays off what is due and its tax together. Money that is taxed already settles its share of the tax without spending on it.
func (b *Bill) pay(from *Funds, at time.Time, taxed bool) {
	var taken Funds
	if left, taxLeft := b.Due()-b.Paid, b.Tax-b.TaxPaid; taxed && left > 0 {
		taken = from.take(left)
		tax := taxLeft.Times(int64(taken.Total()), int64(left))
		b.Paid, b.TaxPaid, b.Covered = b.Paid+taken.Total(), b.TaxPaid+tax, b.Covered+taken.Total()+tax
	} else {
		taken = from.take(left + taxLeft)
		b.take(taken.Total())
	}
	b.cross(taken)
	if b.Paid == b.Due() && b.TaxPaid == b.Tax && b.PaidAt.IsZero() {
		b.PaidAt = at
	}
}

// TaxIn returns the tax in a payment of a bill as the account stands, and what is over once all bills are paid.
// They count it as paid until the next Settle.
func (a *Account) TaxIn(number string, amount money.Cents) (tax, over money.Cents) {
	for _, named := range []bool{true, false} {
		for _, b := range a.Bills {
			if named == (b.Number == number) {
				due := min(amount, b.payable())
				again := min(amount-due, b.Unfunded)
				tax += b.take(due) + TaxPart(again, b.Prepaid, b.PrepaidTax)
				b.Unfunded, amount = b.Unfunded-again, amount-due-again
			}
		}
	}
	return tax, amount
}

// take notes as much of an amount as the bill needs, and returns how much of it was tax.
func (b *Bill) take(amount money.Cents) money.Cents {
	tax := TaxPart(amount, b.Due()-b.Paid, b.Tax-b.TaxPaid)
	b.Paid, b.TaxPaid = min(b.Due(), b.Paid+amount-tax), b.TaxPaid+tax
	return tax
}

func (b *Bill) cross(paidWith Funds) {
	if b.Payee == ResellerParty {
		b.Crossed += paidWith.Carrier
	} else {
		b.Crossed -= paidWith.Reseller
	}
}

// WalletBalance returns what a wallet holds after a close: the money that no document has used,
// less the calls that no document has billed.
func WalletBalance(left Funds, unbilled money.Micros) money.Micros {
	return max(0, left.Total().Micros()-unbilled)
}

// LeastDeposit returns the smallest deposit that the subscription takes on a day: its plan's commitment.
func (s *Subscription) LeastDeposit(day calendar.Day) money.Cents {
	if plan, found := s.Plans.On(max(day, s.From)); found {
		return max(1, plan.Commitment)
	}
	return 1
}
