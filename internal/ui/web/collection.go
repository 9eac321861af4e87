package web

import (
	"cmp"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/pix"
	"tronco/internal/value/postal"
	"tronco/internal/workflow/apply"
)

func spellAddress(a postal.Address) locale.List {
	return locale.List{strings.TrimSpace(a.Street + " " + a.Number), a.Complement, a.District, a.City, a.State, a.PostalCode}
}

// addressFields names each field after at, and returns what they come to as well.
func addressFields(at string, a *postal.Address) ([]*kit.Field, func() entry) {
	return []*kit.Field{
			kit.Line(at+"street", "Street", &a.Street).Required().Wide(), kit.Line(at+"number", "Number", &a.Number), kit.Line(at+"complement", "Complement", &a.Complement),
			kit.Line(at+"district", "District", &a.District), kit.Line(at+"postal_code", "CEP", &a.PostalCode).Required().Set("inputmode", "numeric"),
			kit.Line(at+"city", "City", &a.City).Required(), kit.Line(at+"state", "State", &a.State).Required().Hint("Two letters, such as SP."),
			kit.Line(at+"ibge_code", "The city's IBGE code", &a.IbgeCode).Hint("Needed for the nota fiscal."),
		}, func() entry {
			return entry{
				"street": a.Street, "number": a.Number, "complement": a.Complement, "district": a.District, "postal_code": a.PostalCode, "city": a.City, "state": a.State, "ibge_code": a.IbgeCode,
			}
		}
}

func pixCard(account pix.Receiver, note T, edit kit.Link) kit.Card {
	card := kit.Card{Title: T("Pix"), Note: note, Actions: kit.Buttons{edit}, Body: kit.Empty{Title: "No Pix key"}}
	if account.Key != "" {
		card.Body = kit.Facts{{Label: T("Key"), Value: kit.Code(account.Key)}, {Label: T("Name"), Value: account.Name}, {Label: T("City"), Value: account.City}}
	}
	return card
}

// pixForm asks for a confirmation, since a wrong key sends customers' money elsewhere.
func pixForm(account pix.Receiver, back string, put func(entry)) form {
	return form{
		title: T("Pix"), back: back, done: T("Saved."),
		groups: kit.Fields(
			kit.Line("pix.key", "Key", &account.Key).Wide().Hint("A CPF, a CNPJ, an e-mail address, a phone number with +55, or a random key. Empty for none."),
			kit.Line("pix.name", "Name", &account.Name), kit.Line("pix.city", "City", &account.City)),
		act: func() {
			if account.Key == "" {
				account = pix.Receiver{}
			}
			put(entry{"pix": entry{"key": account.Key, "name": account.Name, "city": account.City}})
		},
		confirm: func(act func()) any {
			if act(); account.Key == "" {
				return kit.Paragraph{Text: T("Open invoices will have no Pix code of yours.")}
			}
			return kit.Paragraph{Text: T("The Pix codes of open invoices and top-ups will pay the key %s.").With(account.Key)}
		},
	}
}

func (c *request) putCarrier(values entry) {
	c.put(identity.ManageResellers, values, apply.Level{Key: "carrier"})
}

func editCarrierPix(c *request) form {
	return pixForm(must(tenancy.TheCarrier(c.ctx, c.db, c.actor)).Pix, c.url("/carrier"), c.putCarrier)
}

func editCarrierAddress(c *request) form {
	fields, typed := addressFields("address.", new(must(tenancy.TheCarrier(c.ctx, c.db, c.actor)).Address))
	return form{title: T("Address"), groups: kit.Fields(fields...), back: c.url("/carrier"), done: T("Saved."), act: func() { c.putCarrier(entry{"address": typed()}) }}
}

func collectionSettings(c *request) kit.Page {
	s := c.reseller().Settings
	days := func(count int32, when T) any {
		if count == 0 {
			return T("Never")
		}
		return when.With(count)
	}
	d := s.Dunning
	return kit.Page{Title: T("Settings"), Tabs: c.settingsTabs(), Body: []any{
		kit.Card{Title: T("Late payment"), Note: T("Statements are followed up only once you have a Pix key here."), Actions: kit.Buttons{c.button("Edit", "/collection/dunning")}, Body: kit.Facts{
			{Label: T("Reminder before the due date"), Value: days(d.RemindBefore, "%s days before")}, {Label: T("Reminder after the due date"), Value: days(d.RemindAfter, "%s days after")},
			{Label: T("Formal notice"), Value: days(d.NoticeAfter, "%s days after")}, {Label: T("Calls are blocked"), Value: days(d.SuspendAfter, "%s days after the notice")},
			{Label: T("Fine"), Value: d.Fine}, {Label: T("Interest, a month"), Value: d.Interest}, {Label: T("Low balance"), Value: s.LowBalance},
		}},
		kit.Columns{
			pixCard(s.Pix, "For the customers that you invoice yourself.", c.button("Edit", "/collection/pix")),
			kit.Card{Title: T("Your billing details"), Actions: kit.Buttons{c.button("Edit", "/collection/details")}, Body: kit.Facts{
				{Label: T("Address"), Value: cmp.Or[any](kit.If(s.Address.Street != "", spellAddress(s.Address)), T("None on record"))},
				{Label: T("E-mail"), Value: s.BillingEmail}, {Label: T("State registration"), Value: s.StateRegistration},
			}},
		},
	}}
}

func editResellerPix(c *request) form {
	return pixForm(c.reseller().Settings.Pix, c.url("/collection"), c.putSettings)
}

func stateRegistrationField(into *string) *kit.Field {
	return kit.Line("state_registration", "State registration", into).Hint("The inscrição estadual, for those who pay ICMS.")
}

func editBillingDetails(c *request) form {
	s := c.reseller().Settings
	fields, typed := addressFields("address.", &s.Address)
	return form{
		title: T("Your billing details"), back: c.url("/collection"), done: T("Saved."),
		groups: []kit.Group{
			{Fields: []*kit.Field{kit.Email("billing_email", "E-mail", &s.BillingEmail).Hint("Where the carrier's invoices to you are sent."), stateRegistrationField(&s.StateRegistration)}},
			{Title: T("Address"), Fields: fields},
		},
		act: func() {
			c.putSettings(entry{"billing_email": s.BillingEmail, "state_registration": s.StateRegistration, "address": typed()})
		},
	}
}

func editDunning(c *request) form {
	s := c.reseller().Settings
	d := &s.Dunning
	return form{
		title: T("Late payment"), back: c.url("/collection"), done: T("Saved."),
		groups: []kit.Group{
			{Title: T("Schedule"), Note: T("A step with no days is not taken."), Fields: []*kit.Field{
				kit.Quantity("dunning.remind_before_days", "Reminder before the due date", &d.RemindBefore).Unit("days"),
				kit.Quantity("dunning.remind_after_days", "Reminder after the due date", &d.RemindAfter).Unit("days"),
				kit.Quantity("dunning.notice_after_days", "Formal notice", &d.NoticeAfter).Unit("days").Hint("After the due date."),
				kit.Quantity("dunning.suspend_after_days", "Block calls", &d.SuspendAfter).Unit("days").Hint("After that notice was sent: 15 or more. Payment lifts it at once."),
			}},
			{Title: T("Amounts"), Fields: []*kit.Field{
				kit.Percent("dunning.fine_pct", "Fine", &d.Fine).Hint("At most 2%."), kit.Percent("dunning.interest_pct", "Interest, a month", &d.Interest).Hint("At most 1%, counted by the day."),
				kit.Money("low_balance_cents", "Low balance", &s.LowBalance).Hint("A prepaid customer is told when its wallet has less."),
			}},
		},
		act: func() {
			c.putSettings(entry{"low_balance_cents": s.LowBalance, "dunning": entry{
				"fine_pct": d.Fine, "interest_pct": d.Interest, "remind_before_days": d.RemindBefore, "remind_after_days": d.RemindAfter,
				"notice_after_days": d.NoticeAfter, "suspend_after_days": d.SuspendAfter,
			}})
		},
	}
}
