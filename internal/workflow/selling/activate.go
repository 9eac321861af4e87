package selling

import (
	"cmp"
	"context"
	"errors"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/sales"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/apply"
)

func (d Desk) activate(ctx context.Context, deal *sales.Deal) (first calendar.Day, subscriptionID int32, err error) {
	if deal.Wholesale {
		first, err = d.activateWholesale(ctx, deal)
		return first, 0, err
	}
	who := deal.Contract.Registration
	name, err := newName(ctx, deal, cmp.Or(who.TradeName, who.LegalName))
	if err != nil {
		return 0, 0, err
	}
	if err := d.register(ctx, deal); err != nil {
		return 0, 0, err
	}
	first, account, err := d.handOver(ctx, deal)
	if err != nil {
		return 0, 0, err
	}
	if err := d.subscribe(ctx, deal, name, first, account); err != nil {
		return 0, 0, err
	}
	ref, _, err := customers.Find(ctx, deal.Tx, name)
	return first, ref.SubscriptionID, err
}

func customerOf(deal *sales.Deal) apply.Level {
	return apply.Level{Key: "customers", NameKey: "document", Name: string(deal.Contract.Registration.Document)}
}

// register makes a new customer, and its signer's login. What a visitor typed never changes one that exists.
func (d Desk) register(ctx context.Context, deal *sales.Deal) error {
	if exists, err := deal.IsCustomer(ctx); exists || err != nil {
		return err
	}
	who := deal.Contract.Registration
	if err := d.put(ctx, deal, entry{
		"legal_name": who.LegalName, "trade_name": who.TradeName, "email": who.Email, "state_registration": who.StateRegistration,
		"addresses": []customers.Address{{Kind: "main", Address: who.Address}},
		"contacts":  []customers.Contact{{Role: "legal", Name: who.Signer.Name, Email: who.Signer.Email, Phone: who.Signer.Phone}},
	}, customerOf(deal)); err != nil {
		return err
	}
	_, err := identity.Invite(ctx, deal.Tx, sales.Clerk, d.Now, identity.Invitation{
		Email: who.Signer.Email, Name: who.Signer.Name, Reseller: deal.Reseller, Customer: who.Document, Roles: []string{"customer_admin"},
	})
	if errors.Is(err, fault.Conflict) { // that address is already someone else's login here
		return nil
	}
	return err
}

func (d Desk) subscribe(ctx context.Context, deal *sales.Deal, name customers.Name, first calendar.Day, account string) error {
	offer := deal.Sent.Offer
	numbers, err := deal.TakeNumbers(ctx)
	if err != nil {
		return err
	}
	dids := []entry{}
	for _, number := range numbers {
		dids = append(dids, entry{"number": number, "from": first})
	}
	if err := d.put(ctx, deal, entry{
		"payment": offer.Payment, "credit_limit_cents": offer.CreditLimit, "plans": []entry{{"plan": offer.Plan, "from": first}}, "dids": dids,
		"sip_accounts": []entry{{"accountcode": account, "from": first}}, "channels": []entry{{"quantity": offer.Use.Channels, "from": first}},
	}, customerOf(deal), apply.Level{Key: "subscriptions", NameKey: "code", Name: name.Subscription}); err != nil {
		return err
	}
	extras := offer.Extras(first)
	for _, charge := range extras.Charges {
		if _, err := customers.AddCharge(ctx, deal.Tx, sales.Clerk, name, customers.Charge(charge)); err != nil {
			return err
		}
	}
	for _, off := range extras.Discounts {
		if _, err := customers.AddDiscount(ctx, deal.Tx, sales.Clerk, name, customers.Discount{Description: off.Description, Percent: off.Percent, From: off.From, Until: off.Until}); err != nil {
			return err
		}
	}
	return nil
}

func (d Desk) activateWholesale(ctx context.Context, deal *sales.Deal) (calendar.Day, error) {
	first, err := sales.FirstDay(ctx, deal.Tx, deal.ResellerID, deal.Sent.Offer, d.Today())
	if err != nil {
		return 0, err
	}
	w := deal.Sent.Offer.Wholesale
	return first, d.put(ctx, deal, entry{
		"contracts": []entry{{"from": first, "price_version": w.PriceVersion, "tier": w.Tier, "commitment_cents": w.Commitment, "billing_mode": w.Mode}},
		"settings":  entry{"address": deal.Contract.Registration.Address, "billing_email": deal.Contract.Registration.Email},
	})
}
