package sales

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
	"tronco/internal/value/phone"
	"tronco/internal/value/taxid"
)

// Lead is whom a proposal is for.
type Lead struct {
	Name     string   `json:"name,omitzero"`
	Contact  string   `json:"contact,omitzero" doc:"The person to talk to."`
	Email    string   `json:"email,omitzero" doc:"With one, the proposal's link is mailed."`
	Phone    string   `json:"phone,omitzero"`
	Document taxid.ID `json:"document,omitzero" doc:"With one, nobody else can accept. A customer that exists already must be named here."`
}

func (l Lead) check(faults *fault.List) {
	faults.RequireText("lead.name", l.Name)
	faults.Text("lead.contact", l.Contact)
	faults.Email("lead.email", l.Email)
	faults.Text("lead.phone", l.Phone)
}

// Offer is what a seller chooses. It has no prices, since those are the plan's.
type Offer struct {
	Plan           string            `json:"plan,omitzero" doc:"A plan's code. A lead need not have one yet."`
	Use            tariff.Use        `json:"use,omitzero" doc:"The numbers and channels that the subscription gets, and the minutes that the quote supposes."`
	Numbers        []phone.DID       `json:"numbers,omitzero" doc:"From the stock. They are held for as long as the proposal is valid."`
	AreaCode       string            `json:"area_code,omitzero" doc:"With one, free numbers are added until there are as many as use.dids, or one."`
	Payment        customers.Payment `json:"payment,omitzero" enum:"postpaid,prepaid"`
	CreditLimit    *money.Cents      `json:"credit_limit_cents,omitzero"`
	Fee            money.Cents       `json:"activation_fee_cents,omitzero"`
	Discount       money.Percent     `json:"discount_pct,omitzero" doc:"Giving one needs the permission plans.manage."`
	DiscountMonths int32             `json:"discount_months,omitzero" doc:"With none, the discount has no end."`
	Trial          bool              `json:"trial,omitzero" doc:"Whether the plan's free trial is offered."`
	Wholesale      *Wholesale        `json:"wholesale,omitzero" doc:"In place of all the above, a contract between the carrier and the reseller."`
	Starts         calendar.Day      `json:"starts,omitzero" doc:"The earliest first day. By default, that of the signature."`
	ValidDays      int32             `json:"valid_days,omitzero" doc:"Counted from when it is sent. Default 15."`
	Signing        Method            `json:"signing,omitzero" enum:"code,docuseal,inbox"`
	Note           string            `json:"note,omitzero" doc:"The lead sees it, and the contract has it."`
}

// Wholesale is the terms of a reseller's contract.
type Wholesale struct {
	PriceVersion calendar.Day `json:"price_version"`
	Tier         string       `json:"tier"`
	Commitment   money.Cents  `json:"commitment_cents"`
	Mode         tariff.Mode  `json:"billing_mode" enum:"vc1_invoices,reseller_invoices"`
}

// DefaultValidDays is how long a proposal holds unless its offer says otherwise.
const DefaultValidDays = 15

// MaxNumbers bounds an offer's numbers.
const MaxNumbers = 1000

const (
	maxValidDays      = 180
	maxDiscountMonths = 120
	maxNote           = 2000
)

// tidy fills in the defaults, and drops what a wholesale offer has no use for.
func (o Offer) tidy() Offer {
	o.ValidDays, o.Signing = cmp.Or(o.ValidDays, DefaultValidDays), cmp.Or(o.Signing, ByCode)
	o.Note = strings.TrimSpace(strings.ReplaceAll(o.Note, "\r", ""))
	if o.Wholesale != nil {
		return Offer{Wholesale: o.Wholesale, Starts: o.Starts, ValidDays: o.ValidDays, Signing: o.Signing, Note: o.Note}
	}
	o.Numbers = slices.Compact(slices.Sorted(slices.Values(o.Numbers)))
	o.Payment, o.Use.DIDs = cmp.Or(o.Payment, customers.Postpaid), cmp.Or(o.Use.DIDs, int32(len(o.Numbers)))
	if o.AreaCode != "" {
		o.Use.DIDs = cmp.Or(o.Use.DIDs, 1)
	}
	if o.Discount == 0 {
		o.DiscountMonths = 0
	}
	return o
}

func (o Offer) check(faults *fault.List) {
	faults.Text("plan", o.Plan)
	catalog.CheckUse(faults, "use.", o.Use)
	fault.Between(faults, "use.dids", o.Use.DIDs, 0, MaxNumbers)
	faults.Check(int(o.Use.DIDs) >= len(o.Numbers), "use.dids", "is fewer than the %d numbers that are chosen; remove some of those", len(o.Numbers))
	if o.Wholesale == nil {
		fault.OneOf(faults, "payment", o.Payment, customers.Postpaid, customers.Prepaid)
	}
	fault.Between(faults, "credit_limit_cents", database.ZeroIfNull(o.CreditLimit), 0, money.MaxCents)
	faults.Check(o.Payment != customers.Prepaid || o.CreditLimit == nil, "credit_limit_cents", "is only for postpaid subscriptions")
	fault.Between(faults, "activation_fee_cents", o.Fee, 0, money.MaxCents)
	fault.Between(faults, "discount_pct", o.Discount, 0, money.HundredPercent)
	fault.Between(faults, "discount_months", o.DiscountMonths, 0, maxDiscountMonths)
	fault.Between(faults, "valid_days", o.ValidDays, 1, maxValidDays)
	checkParagraphs(faults, "note", o.Note)
}

func checkParagraphs(faults *fault.List, field, text string) {
	faults.Check(utf8.ValidString(text) && !strings.ContainsRune(text, 0) && utf8.RuneCountInString(text) <= maxNote, field, "must be text of at most %d characters", maxNote)
}

// Extras returns the fee and the discount of a subscription that starts on a day. Documents are in Portuguese.
func (o Offer) Extras(from calendar.Day) (extras tariff.Extras) {
	if o.Fee > 0 {
		extras.Charges = []tariff.Charge{{Day: from, Description: "Taxa de ativação", Amount: o.Fee}}
	}
	if o.Discount > 0 {
		days := calendar.Period{From: from}
		if o.DiscountMonths > 0 {
			month := from.Month() + calendar.Month(o.DiscountMonths)
			days.Until = min(month.First()+from-from.Month().First(), month.Period().Until)
		}
		extras.Discounts = []tariff.Discount{{Period: days, Description: "Desconto da proposta", Percent: o.Discount}}
	}
	return extras
}
