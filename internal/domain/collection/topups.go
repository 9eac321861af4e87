package collection

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/collection/store"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

const (
	topUpDays     = 5
	maxOpenTopUps = 5
)

// ListedTopUp is a request to pay into a wallet.
type ListedTopUp struct {
	Code string `json:"code" sql:"t.code"`
	customers.Owner
	Amount         money.Cents  `json:"amount_cents" sql:"t.amount_cents" doc:"What the wallet gets."`
	Tax            money.Cents  `json:"tax_cents" sql:"t.tax_cents"`
	Payable        money.Cents  `json:"payable_cents" sql:"CASE WHEN t.paid THEN 0 ELSE t.amount_cents + t.tax_cents END"`
	Payee          tariff.Party `json:"payee" sql:"t.payee" enum:"carrier,reseller"`
	LastDay        calendar.Day `json:"last_day" sql:"t.last_day" doc:"On which its codes are shown. Money that comes later still counts."`
	ResellerID     int32        `json:"-" sql:"t.reseller_id"`
	SubscriptionID int32        `json:"-" sql:"t.subscription_id"`
}

// TopUps lists top-ups.
var TopUps = identity.List[ListedTopUp]{Need: identity.ReadBilling, Narrow: customers.OwnSubscriptions, List: listing.List[ListedTopUp]{
	From: "collection.top_ups t" + customers.JoinOwner, Key: []string{"t.reseller_id", "t.subscription_id", "t.id"}, NewestFirst: true,
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{{Name: "code", Where: "t.code = upper(?)"}}),
}}

// TopUp is a top-up with how to pay it.
type TopUp struct {
	ListedTopUp
	HowToPay
}

// TopUpOf returns the top-up with a code.
func TopUpOf(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, code string) (TopUp, error) {
	return identity.Read(ctx, db, actor, identity.ReadBilling, func(ctx context.Context, tx *database.DB) (t TopUp, err error) {
		if t.ListedTopUp, err = TopUps.One(ctx, tx, actor, "top-up", map[string]string{"code": code}); err != nil || t.LastDay < calendar.DayOf(now) {
			return t, err
		}
		t.HowToPay, _, err = howToPay(ctx, tx, customers.Ref{ResellerID: t.ResellerID, SubscriptionID: t.SubscriptionID}, t.Payee, t.Code, t.Payable)
		return t, err
	})
}

// AskTopUp returns the code of a top-up of a wallet. Asking again for the same amount gives the same one while that is open.
func AskTopUp(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, hasProvider bool, name customers.Name, amount money.Cents) (code string, err error) {
	var faults fault.List
	fault.Between(&faults, "amount_cents", amount, 1, money.MaxCents)
	err = actor.Do(ctx, db, identity.ReadBilling, faults, func(tx *database.DB) error {
		ref, _, err := customers.Find(ctx, tx, name)
		if err != nil {
			return err
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			wanted, err := priceTopUp(ctx, tx, now, hasProvider, ref, amount)
			if err != nil {
				return err
			}
			open, err := store.New(tx).OpenTopUps(ctx, ref.ResellerID, ref.SubscriptionID, calendar.DayOf(now))
			for _, t := range open {
				if t.AmountCents == amount && t.TaxCents == wanted.TaxCents && t.Payee == wanted.Payee {
					code = t.Code
					return nil
				}
			}
			if err != nil || len(open) >= maxOpenTopUps {
				return cmp.Or(err, fault.Conflict.New("there are %d top-ups waiting to be paid already", maxOpenTopUps))
			}
			code, err = store.New(tx).AddTopUp(ctx, wanted)
			return err
		})
	})
	return code, err
}

func priceTopUp(ctx context.Context, tx *database.DB, now time.Time, hasProvider bool, ref customers.Ref, amount money.Cents) (t store.AddTopUpParams, err error) {
	terms, err := rating.LoadTermsOf(ctx, tx, ref.ResellerID)
	if err != nil {
		return t, err
	}
	if err := terms.Load(ctx, tx, []customers.Ref{ref}); err != nil {
		return t, err
	}
	if faults := (billing.Receipt{Kind: billing.Deposit, Amount: amount, PaidAt: now}).CheckFor(terms.Subscription(ref)); faults != nil {
		return t, faults
	}
	today := calendar.DayOf(now)
	t = store.AddTopUpParams{
		ResellerID: ref.ResellerID, SubscriptionID: ref.SubscriptionID, AmountCents: amount, Payee: terms.Reseller(ref.ResellerID).ModeOn(today).Collector(), LastDay: today + topUpDays,
	}
	parties, err := billing.PartiesOf(ctx, tx, ref)
	if _, account := parties.Issuer(t.Payee); err != nil || account.Key == "" && (!hasProvider || t.Payee != tariff.CarrierParty) {
		return t, cmp.Or(err, fault.Conflict.New("there is no way to pay a top-up online yet; ask support"))
	}
	timeline, err := pricing.LoadTaxes(ctx, tx)
	if taxes, found := timeline.On(today); found && t.Payee == tariff.CarrierParty {
		t.TaxCents = taxes.OnTop(tariff.Sale{Service: tariff.TopUpService, Amount: amount})
	}
	return t, err
}

// Money is a payment that a bank, a provider or another system says has come.
type Money struct {
	// Subject is a document's number or a top-up's code.
	Subject   string
	Reference string
	// Ours marks a reference that tronco made.
	Ours   bool
	Amount money.Cents
	Late   tariff.LateFees
	Fee    money.Cents
	PaidAt time.Time
}

func isTopUp(subject string) bool { return strings.HasPrefix(strings.ToUpper(subject), "TOP-") }

// Receive records money as a document's payment, or as a top-up's deposit.
func Receive(ctx context.Context, db *database.DB, actor identity.Actor, now time.Time, m Money) (repeated bool, err error) {
	if !isTopUp(m.Subject) {
		return billing.RecordPayment(ctx, db, actor, now, billing.PaymentInput{
			Number: m.Subject, Amount: m.Amount, Late: m.Late, Fee: m.Fee, PaidAt: m.PaidAt, Reference: m.Reference, Ours: m.Ours,
		})
	}
	err = actor.Do(ctx, db, identity.RecordMoney, nil, func(tx *database.DB) error {
		found, err := store.New(tx).TopUp(ctx, m.Subject)
		if len(found) == 0 {
			return cmp.Or(err, fault.NotFound.New("there is no such top-up"))
		}
		outcomes, err := billing.Record(ctx, tx, actor, now, []billing.Receipt{{
			Ref: customers.Ref(found[0]), Kind: billing.Deposit, Reference: m.Reference, Ours: m.Ours, Amount: m.Amount, Late: m.Late, Fee: m.Fee, PaidAt: m.PaidAt, Arrived: true,
		}})
		if err != nil {
			return err
		}
		if outcomes[0].Refused != nil {
			return outcomes[0].Refused
		}
		repeated = outcomes[0].Repeated
		return tx.AsCarrier(ctx, func(tx *database.DB) error { return store.New(tx).MarkTopUpPaid(ctx, m.Subject) })
	})
	return repeated, err
}

// OnDay is the instant of a payment that is known only by its day.
func OnDay(day calendar.Day, now time.Time) time.Time {
	if day >= calendar.DayOf(now) {
		return now.Truncate(time.Second)
	}
	return day.Start()
}
