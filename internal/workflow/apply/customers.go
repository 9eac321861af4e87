package apply

import (
	"cmp"
	"context"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/telco"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dated"
	"tronco/internal/tariff"
)

func (a *applier) applyCustomer(ctx context.Context, t *tenant, entry *Customer) {
	subject := t.subject("customer", string(entry.Document))
	var stored *customers.Customer
	if entry.Document != "" {
		a.once(entry.Place, "document", subject)
		stored = a.stored.customers[named{t.ID, string(entry.Document)}]
	}
	id := a.idOr(put(ctx, a, entry.Place, subject, stored, amended(stored, customers.Customer{ResellerID: t.ID}, entry.Place), customers.SaveCustomer).ID)

	for _, address := range entry.Addresses {
		subject, stored := Subject{"address", subject.Name + " " + address.Kind}, a.stored.addresses[named{id, address.Kind}]
		wanted := amended(stored, customers.Address{ResellerID: t.ID, CustomerID: id}, address.Place)
		if wanted.Tidy(); entry.Document == "" || a.once(address.Place, "kind", subject) {
			put(ctx, a, address.Place, subject, stored, wanted, customers.SaveAddress)
		}
	}
	for _, contact := range entry.Contacts {
		subject, stored := Subject{"contact", subject.Name + " " + contact.Role}, a.stored.contacts[named{id, contact.Role}]
		if entry.Document == "" || a.once(contact.Place, "role", subject) {
			put(ctx, a, contact.Place, subject, stored, amended(stored, customers.Contact{ResellerID: t.ID, CustomerID: id}, contact.Place), customers.SaveContact)
		}
	}
	for i := range entry.Subscriptions {
		a.applySubscription(ctx, t, id, &entry.Subscriptions[i])
	}
}

// subscription returns the stored subscription that an entry names, if there is one, and what the entry makes of it.
func (a *applier) subscription(t *tenant, customerID int32, code string, at Place) (stored *customers.Subscription, wanted customers.Subscription) {
	stored = a.stored.subscriptions[named{t.ID, code}]
	wanted = amended(stored, customers.Subscription{Ref: customers.Ref{ResellerID: t.ID}, Payment: customers.Postpaid}, at)
	wanted.CustomerID = customerID
	return stored, wanted
}

func (a *applier) isOwnUse(s *customers.Subscription) bool {
	own := a.stored.customers[named{owner: s.ResellerID}]
	return own != nil && own.ID == s.CustomerID
}

func (a *applier) applyOwnUse(ctx context.Context, t *tenant, entry *OwnUse) {
	if !a.once(entry.Place, "code", t.subject("subscription", entry.Code)) {
		return
	}
	var customerID int32
	a.write(entry.Place, func() (err error) {
		customerID, err = customers.OwnUseID(ctx, a.tx, t.ID)
		return err
	})
	stored, wanted := a.subscription(t, customerID, entry.Code, entry.Place)
	if stored != nil && !a.isOwnUse(stored) {
		a.refuseField(entry.Place, "code", "%q is a customer's subscription", entry.Code)
	}
	a.applyTrunk(ctx, t, &entry.Trunk, stored, wanted)
}

func (a *applier) applySubscription(ctx context.Context, t *tenant, customerID int32, entry *Subscription) {
	subject := t.subject("subscription", entry.Code)
	if !a.once(entry.Place, "code", subject) {
		return
	}
	stored, wanted := a.subscription(t, customerID, entry.Code, entry.Place)
	if stored != nil && a.isOwnUse(stored) {
		a.refuseField(entry.Place, "code", "%q is the reseller's own use", entry.Code)
	} else if stored != nil && stored.CustomerID != customerID && a.only != 0 { // only a whole file shows that a move is meant
		a.refuseField(entry.Place, "code", "%q is another customer's subscription", entry.Code)
	}
	storedPlans := a.stored.onPlans[wanted.Ref]
	plans := succession(a, storedPlans, a.givenPlans(t, wanted.Ref, entry.Plans), a.samePlan)
	switch {
	case len(plans) > 0 && entry.From != 0 && entry.From != plans[0].From:
		a.refuseField(entry.Place, "from", "a subscription starts with its first plan, on %s", plans[0].From)
	case len(plans) > 0:
		wanted.From = plans[0].From
	case len(entry.Plans) == 0 || !a.halted:
		a.refuseField(entry.Place, "plans", "is required")
		fallthrough
	default:
		wanted.From = 1 // the fault is in its plans, and nothing else need fail with it
	}
	saved := a.applyTrunk(ctx, t, &entry.Trunk, stored, wanted)

	plans = ending(a, plans, saved.Period())
	terms := &tariff.Subscription{Period: saved.Period(), Prepaid: saved.Payment == customers.Prepaid}
	for i := range plans {
		plans[i].Value.Ref = saved.Ref
		terms.Plans.Add(plans[i].From, plans[i].Until, database.ZeroIfNull(a.stored.planVersions[plans[i].Value.PlanVersionID]).Terms())
	}
	a.pending.onPlans.edit(ctx, a, entry.within("plans"), Subject{"subscription plan", subject.Name}, storedPlans, rowsOf(plans))
	a.gatherDeposits(saved, subject.Name, entry.Deposits, terms, stored == nil)
}

func (a *applier) givenPlans(t *tenant, ref customers.Ref, entries []OnPlan) (rows []given[customers.OnPlan]) {
	for _, entry := range entries {
		plan := a.stored.plans[named{t.ID, entry.Plan}]
		if plan == nil {
			a.refuseField(entry.Place, "plan", "reseller %s has no plan %q", t.Slug, entry.Plan)
		}
		rows = append(rows, step(entry.Step, customers.OnPlan{Ref: ref, PlanVersionID: cmp.Or(a.options.PlanVersionID, database.ZeroIfNull(plan).ID)}))
	}
	return rows
}

// samePlan lets a stored row keep its version. A later row on a newer version is a plan change, and not the same.
func (a *applier) samePlan(was, now dated.Row[customers.OnPlan]) bool {
	stored, current := a.stored.planVersions[was.Value.PlanVersionID], a.stored.planVersions[now.Value.PlanVersionID]
	return current != nil && stored.Code == current.Code && (now.From <= was.From && !a.options.Literal || stored.ID == current.ID)
}

// applyTrunk saves a subscription, and gathers what it holds. It returns the subscription as saved.
func (a *applier) applyTrunk(ctx context.Context, t *tenant, entry *Trunk, stored *customers.Subscription, wanted customers.Subscription) customers.Subscription {
	subject := t.subject("subscription", wanted.Code)
	saved := put(ctx, a, entry.Place, subject, stored, wanted, customers.SaveSubscription)
	saved.SubscriptionID = a.idOr(saved.SubscriptionID)
	name := customers.Name{Reseller: t.Slug, Subscription: saved.Code}
	a.pending.holders[saved.Ref] = &holder{at: entry.Place, name: name, was: database.ZeroIfNull(stored).Period(), now: saved.Period()}

	for _, account := range entry.SIPAccounts {
		a.pending.accounts.rows = append(a.pending.accounts.rows, span(account.Span, telco.Account{Ref: saved.Ref, Code: telco.AccountCode(account.Code)}))
	}
	for _, did := range entry.DIDs {
		a.pending.dids.rows = append(a.pending.dids.rows, span(did.Span, telco.DID{Ref: saved.Ref, Number: did.Number}))
	}
	var channels []given[telco.Allocation]
	for _, row := range entry.Channels {
		channels = append(channels, step(row.Step, telco.Allocation{Ref: saved.Ref, Quantity: row.Quantity}))
	}
	storedChannels := a.stored.channels[saved.Ref]
	channels = ending(a, succession(a, storedChannels, channels, sameValue), saved.Period())
	a.pending.channels.edit(ctx, a, entry.within("channels"), Subject{"channels", subject.Name}, storedChannels, rowsOf(channels))
	a.gatherDebts(t, saved.Ref, name, entry.OpeningDebts)
	return saved
}
