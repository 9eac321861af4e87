package billing

import (
	"context"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/billing/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// PaymentInput is a payment as people write it. It names its invoice by Number, or by account and Month.
type PaymentInput struct {
	Number string
	customers.Name
	Month calendar.Month
	// Amount is all that was paid, with any tax and what Late has.
	Amount money.Cents
	Late   tariff.LateFees
	Fee    money.Cents
	// Ours marks a reference that tronco made.
	Ours      bool
	PaidAt    time.Time
	Reference string
}

// RecordPayments finds each payment's invoice and records it. One that is refused does not stop the others.
func RecordPayments(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, payments []PaymentInput) (outcomes []Outcome, err error) {
	err = actor.Do(ctx, db, identity.RecordMoney, nil, func(tx *database.DB) error {
		index, err := indexInvoices(ctx, tx, payments)
		if err != nil {
			return err
		}
		outcomes = make([]Outcome, len(payments))
		var (
			receipts  []Receipt
			positions []int
		)
		for i, payment := range payments {
			document, err := index.find(payment)
			if err != nil {
				outcomes[i].Refused.Add("", "%s", err)
				continue
			}
			positions = append(positions, i)
			receipts = append(receipts, payment.receipt(document))
		}
		recorded, err := Record(ctx, tx, actor, now, receipts)
		for i, outcome := range recorded {
			outcomes[positions[i]] = outcome
		}
		return err
	})
	return outcomes, err
}

// RecordPayment is RecordPayments for one payment. It returns a refusal as an error.
func RecordPayment(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, payment PaymentInput) (repeated bool, err error) {
	err = actor.Do(ctx, db, identity.RecordMoney, nil, func(tx *database.DB) error {
		index, err := indexInvoices(ctx, tx, []PaymentInput{payment})
		if err != nil {
			return err
		}
		document, err := index.find(payment)
		if err == nil {
			repeated, err = recordOne(ctx, tx, actor, now, payment.receipt(document))
		}
		return err
	})
	return repeated, err
}

func (p PaymentInput) receipt(document *store.BillingDocument) Receipt {
	return Receipt{Ref: accountOf(document), Kind: Payment, Reference: p.Reference, Amount: p.Amount, Late: p.Late, Fee: p.Fee, Ours: p.Ours, PaidAt: p.PaidAt, document: document}
}

type invoiceIndex struct {
	directory *customers.Directory
	byNumber  map[string]*store.BillingDocument
	byMonth   map[rating.SubscriptionMonth][]*store.BillingDocument
}

func indexInvoices(ctx context.Context, tx *database.DB, payments []PaymentInput) (*invoiceIndex, error) {
	directory, err := customers.LoadDirectory(ctx, tx)
	if err != nil {
		return nil, err
	}
	var (
		numbers []string
		months  []rating.SubscriptionMonth
	)
	for _, payment := range payments {
		if payment.Number != "" {
			numbers = append(numbers, strings.ToUpper(payment.Number))
		} else if ref, err := directory.Find(payment.Name); err == nil {
			months = append(months, rating.SubscriptionMonth{Ref: ref, Month: payment.Month})
		}
	}
	index := &invoiceIndex{directory, map[string]*store.BillingDocument{}, map[rating.SubscriptionMonth][]*store.BillingDocument{}}
	numbered, err := store.New(tx).DocumentsByNumber(ctx, numbers)
	if err != nil {
		return nil, err
	}
	for i := range numbered {
		index.byNumber[numbered[i].Number] = &numbered[i]
	}
	resellers, ids, firstDays := rating.MonthColumns(months)
	monthly, err := store.New(tx).DocumentsByMonth(ctx, resellers, ids, firstDays)
	for i := range monthly {
		key := rating.SubscriptionMonth{Ref: accountOf(&monthly[i]), Month: monthly[i].Month}
		index.byMonth[key] = append(index.byMonth[key], &monthly[i])
	}
	return index, err
}

func (x *invoiceIndex) find(payment PaymentInput) (*store.BillingDocument, error) {
	if payment.Number != "" {
		return x.findNumber(payment)
	}
	if payment.Reseller == "" || payment.Month == 0 {
		return nil, fault.New("", "name the invoice by its number, or by reseller, subscription and month")
	}
	ref, err := x.directory.Find(payment.Name)
	if err != nil {
		return nil, err
	}
	documents := x.byMonth[rating.SubscriptionMonth{Ref: ref, Month: payment.Month}]
	invoices := slices.DeleteFunc(slices.Clone(documents), func(d *store.BillingDocument) bool { return Type(d.Type) == Statement })
	switch {
	case len(documents) == 0:
		return nil, fault.New("", "%s has no invoice for %s; is that month closed?", payment.Name, payment.Month)
	case len(invoices) == 0:
		return nil, fault.New("", "%s has no invoice for %s, only statement %s, which its reseller collects", payment.Name, payment.Month, documents[0].Number)
	case len(invoices) > 1:
		return nil, fault.New("", "%s has both %s and %s for %s; name one in a column invoice",
			payment.Name, invoices[0].Number, invoices[1].Number, payment.Month)
	}
	return invoices[0], nil
}

// findNumber also checks whatever else the payment says of its invoice, since a mistyped number is another customer's.
func (x *invoiceIndex) findNumber(payment PaymentInput) (*store.BillingDocument, error) {
	document := x.byNumber[strings.ToUpper(payment.Number)]
	if document == nil {
		return nil, fault.NotFound.New("there is no document %q", payment.Number)
	}
	agrees := func(given, stored string) bool { return given == "" || strings.EqualFold(given, stored) }
	owner := x.directory.Payer(accountOf(document))
	if !agrees(payment.Reseller, owner.Reseller) || !agrees(payment.Subscription, owner.Subscription) ||
		!agrees(payment.Month.String(), document.Month.String()) {
		return nil, fault.New("invoice", "%s is for %s and %s, which is not what the row says", document.Number, owner.Name, document.Month)
	}
	return document, nil
}
