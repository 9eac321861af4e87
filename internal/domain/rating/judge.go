package rating

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"tronco/internal/domain/telco"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/phone"
)

// Cause is why a call is not rated.
type Cause string

// The causes. Calls with the last two are set aside, and wait for nobody.
const (
	UnknownAccount     Cause = "unknown_account"
	UnknownDestination Cause = "unknown_destination"
	Conflict           Cause = "conflict"
	Discarded          Cause = "discarded"
	NotBillable        Cause = "not_billable"
)

var waitingCauses = []string{string(UnknownAccount), string(UnknownDestination), string(Conflict)}

// Exemption is why a call is not billable.
type Exemption uint8

// The exemptions.
const (
	NoTalkTime Exemption = iota
	NotOutbound
	Internal
	BeforeBilling
)

// verdict is what the terms make of a call. With no cause, it is to be rated in term.
type verdict struct {
	call       *Call
	cause      Cause
	resellerID int32
	exemption  Exemption // of a call that is not billable
	term       *term
	day        calendar.Day
	to         tariff.Destination
	billed     int32
}

// judgeAll appends a verdict for each call, first bringing in the holders of account codes that are new to the view.
func (t *Terms) judgeAll(ctx context.Context, tx *database.DB, calls []*Call, verdicts []verdict) ([]verdict, error) {
	t.boundHolders()
	var (
		again []int
		codes []string
	)
	for _, call := range calls {
		v := t.judge(call)
		if v.cause == UnknownAccount {
			again, codes = append(again, len(verdicts)), append(codes, t.sources[call.SourceID].account(call))
		}
		verdicts = append(verdicts, v)
	}
	err := t.loadHolders(ctx, tx, codes)
	for _, at := range again {
		verdicts[at] = t.judge(verdicts[at].call)
	}
	return verdicts, err
}

// judge decides a call by the holders that are loaded. Import, repricing and verify all ask it.
func (t *Terms) judge(call *Call) verdict {
	v := verdict{call: call}
	plan := t.sources[call.SourceID]
	switch {
	case call.Seconds <= 0:
		return v.exempt(NoTalkTime)
	case !call.Outbound:
		return v.exempt(NotOutbound)
	case plan.isInternal(call.Number):
		return v.exempt(Internal)
	}
	v.day = calendar.DayOf(call.StartedAt)
	if holder, held := t.holders[plan.account(call)].On(v.day); held {
		v.resellerID = holder.ref.ResellerID
		if v.day < holder.Reseller.Billed().From {
			return v.exempt(BeforeBilling)
		}
		v.term = holder.termOn(v.day)
	}
	if call.Number == "" {
		v.to = plan.serviceTypes[strings.ToLower(call.ServiceType)]
	} else {
		v.to = t.prefixes.Destination(phone.Parse(plan.strip(call.Number)), v.day)
	}
	switch {
	case v.term == nil:
		v.cause = UnknownAccount
	case v.to == tariff.Unknown:
		v.cause = UnknownDestination
	default:
		v.billed = t.Cadence(v.day).Billed(call.Seconds)
	}
	return v
}

func (v verdict) exempt(why Exemption) verdict {
	v.cause, v.exemption = NotBillable, why
	return v
}

// priced returns the call as it is stored.
func (v *verdict) priced(price tariff.CallPrice) ratedCall {
	return ratedCall{Call: v.call, Ref: v.term.subscription.ref, day: v.day, to: v.to, billed: v.billed, CallPrice: price}
}

// dialPlan is a source's rules for its calls, ready to use.
type dialPlan struct {
	fixedAccount string
	prefixes     []string // longest first
	internal     []string
	serviceTypes map[string]tariff.Destination
}

func newDialPlan(source Source) *dialPlan {
	plan := &dialPlan{
		fixedAccount: telco.AccountCode(source.Account.Fixed),
		prefixes:     slices.SortedFunc(slices.Values(source.StripPrefixes), func(a, b string) int { return cmp.Compare(len(b), len(a)) }),
		serviceTypes: map[string]tariff.Destination{},
	}
	for _, pattern := range source.InternalNumbers {
		plan.internal = append(plan.internal, strings.ToLower(glob(pattern)))
	}
	for name, to := range source.ServiceTypes {
		plan.serviceTypes[strings.ToLower(name)] = to
	}
	return plan
}

// account returns the code that a call is billed to. The call keeps the one that its file gave it.
func (p *dialPlan) account(call *Call) string { return cmp.Or(p.fixedAccount, call.Account) }

func (p *dialPlan) isInternal(number string) bool {
	for _, pattern := range p.internal {
		if matched, _ := path.Match(pattern, number); matched { // Source.Check has refused bad patterns
			return true
		}
	}
	return false
}

func (p *dialPlan) strip(number string) string {
	for _, prefix := range p.prefixes {
		if rest, found := strings.CutPrefix(number, prefix); found {
			return rest
		}
	}
	return number
}
