package selling

import (
	"cmp"
	"context"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/provisioning"
	"tronco/internal/domain/sales"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/apply"
)

// The reseller pays for a trial's channels, and two are enough to try a transfer.
const trialChannels = 2

func ownUse(code string) apply.Level { return apply.Level{Key: "own_use", NameKey: "code", Name: code} }

// BeginTrial gives a lead that has accepted its free trial: a trunk of the reseller's own use, with an end date and so many minutes.
func (d Desk) BeginTrial(ctx context.Context, pass sales.Pass) error {
	return d.Decide(ctx, pass, func(deal *sales.Deal) error {
		days, err := deal.TrialDays(ctx)
		if err != nil {
			return err
		}
		who := deal.Contract.Registration
		name, err := newName(ctx, deal, "teste "+cmp.Or(who.TradeName, who.LegalName))
		if err != nil {
			return err
		}
		account, err := provisioning.NewAccountCode(ctx, deal.Tx, deal.ResellerID)
		if err != nil {
			return err
		}
		if err := d.put(ctx, deal, entry{
			"from": days.From, "until": days.Until, "sip_accounts": []entry{{"accountcode": account, "from": days.From}},
			"channels": []entry{{"quantity": min(trialChannels, deal.Sent.Offer.Use.Channels), "from": days.From}},
		}, ownUse(name.Subscription)); err != nil {
			return err
		}
		ref, _, err := customers.Find(ctx, deal.Tx, name)
		if err != nil {
			return err
		}
		if err := customers.Ration(ctx, deal.Tx, ref, deal.Sent.Plan.Trial.Minutes); err != nil {
			return err
		}
		return deal.BeginTrial(ctx, ref.SubscriptionID, account, days)
	})
}

// TrialPassword gives a running trial's account a new SIP password. Once the contract is signed, only a login can.
func (d Desk) TrialPassword(ctx context.Context, pass sales.Pass, sw provisioning.Switch) (provisioning.Credentials, error) {
	var account string
	if err := d.Decide(ctx, pass, func(deal *sales.Deal) error {
		trial := deal.RunningTrial()
		if trial == nil {
			return fault.Conflict.New("this proposal has no trial running")
		}
		account = trial.AccountCode
		return nil
	}); err != nil {
		return provisioning.Credentials{}, err
	}
	lead := sales.Clerk
	lead.Name = sales.TheLead
	return provisioning.NewPassword(ctx, d.DB, lead, sw, d.Now, account)
}

func (d Desk) cutTrial(ctx context.Context, deal *sales.Deal, until calendar.Day) error {
	return d.put(ctx, deal, entry{"until": until}, ownUse(deal.Trial.Subscription))
}

// handOver returns the subscription's first day and its account code. A running trial may have calls today,
// so it gives up its account tomorrow, and the phones that were set up for it go on working.
func (d Desk) handOver(ctx context.Context, deal *sales.Deal) (first calendar.Day, account string, err error) {
	trial, earliest := deal.RunningTrial(), d.Today()
	if trial != nil {
		earliest++
	}
	if first, err = sales.FirstDay(ctx, deal.Tx, deal.ResellerID, deal.Sent.Offer, earliest); err != nil {
		return 0, "", err
	}
	if trial == nil || first > trial.Until { // one that is over by then ends by itself
		account, err = provisioning.NewAccountCode(ctx, deal.Tx, deal.ResellerID)
		return first, account, err
	}
	return first, trial.AccountCode, cmp.Or(deal.SettleTrial(ctx, sales.Converted), d.cutTrial(ctx, deal, first))
}
