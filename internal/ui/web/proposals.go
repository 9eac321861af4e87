package web

import (
	"cmp"
	"net/http"
	"reflect"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/sales"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/phone"
)

var proposalEvents = terms{
	{"opened", "Lead added", ""}, {"edited", "Proposal edited", ""}, {"sent", "Sent to the lead", ""}, {"viewed", "Opened by the lead", ""},
	{"pin_locked", "Locked by wrong PINs", ""}, {"new_pin", "New PIN", ""}, {"accepted", "Accepted by the lead", ""},
	{"trial_began", "The trial began", ""}, {"trial_converted", "The trial became the subscription", ""}, {"trial_ended", "The trial ended", ""},
	{"code_asked", "A code to sign was asked for", ""}, {"code_handed", "A code to sign was handed over", ""}, {"code_bounced", "The code could not be mailed", ""},
	{"signing_declined", "The signer declined to sign", ""},
	{"signing_ended", "The request to sign ended", ""}, {"signed_too_late", "A contract that no longer held was signed, and activates nothing", ""},
	{"signed", "Contract signed", ""}, {"number_gone", "A number was no longer free, and was left out", ""}, {"activated", "Activated", ""},
	{"assigned", "Assigned to someone else", ""}, {"lost", "Lost", ""}, {"expired", "Expired", ""}, {"note", "Note", ""},
}

func (c *request) proposal() sales.Proposal {
	p, err := sales.Find(c.ctx, c.db, c.actor, c.param("proposal"))
	if check(missing(err)); p.Reseller != c.slug {
		stop(errNoPage)
	}
	return p
}

// isAhead reports whether the seller has saved what the lead has not been sent.
func isAhead(p sales.Proposal) bool {
	if !p.Stage.IsOpen() {
		return false
	}
	p.Offer.Use.Channels = cmp.Or(p.Offer.Use.Channels, p.Sent.Offer.Use.Channels)
	return p.Lead != p.Sent.Lead || !reflect.DeepEqual(p.Offer, p.Sent.Offer)
}

func proposalPage(c *request) kit.Page {
	p := c.proposal()
	action := func(offered bool, label T, path string) kit.Link {
		return onlyIf(offered && (!p.Wholesale || c.actor.Can(identity.ManageResellers)), c.button(label, "/proposals/%s/"+path, p.Code))
	}
	undecided, priced := !p.Stage.IsSigned(), p.Wholesale || p.Offer.Plan != ""
	send := action(undecided && priced, "Send", "send")
	if send.Primary = !p.Stage.IsOpen() || isAhead(p); p.Revision > 0 {
		send.Label = T("Send a new revision")
	}
	awaitsCode := p.Stage == sales.Accepted && p.Contract.Method == sales.ByCode && !c.HasMail
	return kit.Page{
		Title: p.For, Badges: []kit.Badge{stageBadge(p.ListedProposal)}, Above: []kit.Link{c.button("Sales", "/proposals")},
		Note:    locale.List{p.Code, p.Seller, p.Broker, kit.If(p.Revision > 0, T("Revision %s").With(p.Revision)), kit.If(p.Stage.IsOpen(), T("valid until %s").With(p.LastDay))},
		Actions: kit.Buttons{action(undecided && p.Stage != sales.Lost, "Mark as lost", "lose"), action(undecided && !p.Wholesale, "Assign", "assign"), action(undecided, "Edit", "edit"), send},
		Body: []any{
			kit.If(!priced, kit.Notice{Text: T("Choose a plan to make this lead a proposal."), Action: action(true, "Build the proposal", "edit")}),
			kit.If(isAhead(p), kit.Notice{Tone: kit.Warning, Text: T("There are changes that the lead has not been sent. Below is what they see.")}),
			kit.If(awaitsCode, kit.Notice{Text: T("There is no mail server, so the code to sign must be handed over."), Action: action(true, "Make a code", "code")}),
			kit.If(p.Problem != "", kit.Notice{Tone: kit.Bad, Text: T("It is signed, but could not be activated: %s. It is tried again every five minutes.").With(locale.Refusal(p.Problem))}),
			kit.If(p.Stage == sales.Won, kit.Notice{
				Tone: kit.Good, Text: T("In force from %s.").With(p.StartsOn), Action: onlyIf(!p.Wholesale, c.button("Open the subscription", "/subscriptions/%s", p.Subscription)),
			}),
			c.shownOffer(p, priced),
			kit.Columns{c.leadCard(p, action(p.Revision > 0, "New PIN", "pin")), c.trialCard(p.Trial), c.contractCard(p.Contract), c.creditCard(p)},
			kit.Card{Title: T("Timeline"), Actions: kit.Buttons{action(true, "Add a note", "note")}, Body: paged(c, kit.Filters{}, sales.Timeline, c.where("proposal", p.Code), layout[sales.Event]{
				head: []T{"When", "What", "Who"}, row: c.eventRow,
			})},
		},
	}
}

// shownOffer is the latest revision or, before the first, the draft at today's prices.
func (c *request) shownOffer(p sales.Proposal, priced bool) any {
	snapshot, cost := p.Sent, p.Cost
	if snapshot == nil && priced {
		if q, err := c.desk().Quote(c.ctx, c.actor, c.slug, p.Offer); err == nil {
			snapshot, cost = &q.Snapshot, q.Cost
		} else if faults, _ := refusalOf(err); faults != nil {
			return kit.Notice{Tone: kit.Warning, Text: locale.Refusal(faults[0].Message)}
		} else {
			stop(err)
		}
	}
	if snapshot == nil {
		return nil
	}
	return []any{quoteStats(*snapshot, cost), kit.Columns(offerCards(*snapshot))}
}

func (c *request) leadCard(p sales.Proposal, newPIN kit.Link) kit.Card {
	return kit.Card{Title: T("Lead"), Actions: kit.Buttons{newPIN}, Body: []any{
		kit.Facts{{Label: T("Contact"), Value: p.Lead.Contact}, {Label: T("E-mail"), Value: p.Lead.Email}, {Label: T("Phone"), Value: locale.Phone(p.Lead.Phone)}, {Label: T("CPF or CNPJ"), Value: p.Lead.Document}},
		kit.If(p.Revision > 0, kit.Copyable(c.desk().Link(p))),
	}}
}

func (c *request) trialCard(t *sales.Trial) any {
	if t == nil {
		return nil
	}
	return kit.Card{Title: T("Free trial"), Actions: kit.Buttons{c.trialLink(*t, T("Open"))}, Body: trialFacts(t.TrialTerms)}
}

func (c *request) contractCard(k *sales.Contract) any {
	if k == nil {
		return nil
	}
	return kit.Card{Title: T("Contract"), Actions: kit.Buttons{c.button("Open", "/agreements/%s", k.Number)}, Body: []any{signerProblem(*k), agreementFacts(*k)}}
}

func (c *request) eventRow(e sales.Event) []any {
	var detail, who any = e.Detail, e.Actor
	switch e.Type {
	case sales.WasSent, sales.WasViewed:
		detail = c.link(T("Revision %s").With(e.Detail), "/proposals/%s/revisions/%s", e.Proposal, e.Detail)
	case sales.WasLost:
		reason, note, _ := strings.Cut(e.Detail, " ")
		detail = locale.List{of(lossReasons, reason), note}
	case sales.WasActivated:
		detail = T("In force from %s.").With(must(calendar.ParseDay(e.Detail)))
	case sales.NumberWasGone:
		detail = phone.DID(e.Detail)
	default:
	}
	if e.Actor == sales.TheLead {
		who = T("The lead")
	}
	return []any{e.At, kit.Noted{Value: of(proposalEvents, e.Type), Note: detail}, who}
}

func revisionPage(c *request) kit.Page {
	p := c.proposal()
	r := one(c, sales.Revisions, c.where("proposal", p.Code, "revision", c.param("revision")))
	return kit.Page{
		Title: T("Revision %s").With(r.Number), Note: r.SentAt, Above: []kit.Link{c.proposalLink(c.slug, p.Code, p.For)},
		Body: []any{quoteStats(r.Snapshot, r.Cost), kit.Columns(offerCards(r.Snapshot))},
	}
}

// aboutProposal starts a form that goes back to the proposal.
func (c *request) aboutProposal(title, submit T, note any) (sales.Proposal, form) {
	p := c.proposal()
	return p, form{title: title, note: p.For, before: kit.Paragraph{Text: note}, submit: submit, back: c.url("/proposals/%s", p.Code)}
}

// handing is the page of a secret that a seller passes on.
func (f form) handing(title, advice T, facts kit.Facts) kit.Page {
	return shownOnce(title, kit.Card{Title: f.note, Note: advice, Body: facts}, f.back)
}

const pinAdvice T = "The PIN is shown only now, and is in no message. Give it to the lead yourself, by phone or in person."

func sendProposal(c *request) form {
	p, f := c.aboutProposal("Send the proposal", "Send", T("This freezes the offer at today's prices. A contract that is still to be signed is withdrawn."))
	if c.Request.Method != http.MethodPost {
		p.Sent = nil
		f.after = c.shownOffer(p, true)
	}
	var sent sales.Dispatch
	f.act = func() { sent = must(c.desk().Send(c.ctx, c.actor, p.Code)) }
	if f.done = T("The new revision is out. The link and the PIN are the same."); p.Revision == 0 {
		f.result = func() kit.Page {
			return f.handing("Proposal sent", pinAdvice, kit.Facts{{Label: T("PIN"), Value: kit.Copyable(sent.PIN)}, {Label: T("Link"), Value: kit.Copyable(sent.Link)}, {Label: T("Valid until"), Value: sent.LastDay}})
		}
	}
	return f
}

func newPIN(c *request) form {
	var pin string
	p, f := c.aboutProposal("New PIN", "Make a new PIN", T("The old one stops working, and the count of wrong guesses starts again."))
	f.act = func() { pin = must(c.desk().NewPIN(c.ctx, c.actor, p.Code)) }
	f.result = func() kit.Page {
		return f.handing("New PIN", pinAdvice, kit.Facts{{Label: T("PIN"), Value: kit.Copyable(pin)}, {Label: T("Link"), Value: kit.Copyable(c.desk().Link(p))}})
	}
	return f
}

func handCode(c *request) form {
	var code string
	p, f := c.aboutProposal("A code to sign", "Make a code", T("The record of the signature will say that you handed it over."))
	f.act = func() { code = must(c.desk().HandCode(c.ctx, c.actor, p.Code)) }
	f.result = func() kit.Page {
		return f.handing("A code to sign", "Give it only to the person who signs.", kit.Facts{{Label: T("Code"), Value: kit.Copyable(code)}, {Label: T("Valid until"), Value: c.now.Add(sales.CodeLife)}})
	}
	return f
}

func noteProposal(c *request) form {
	var text string
	p, f := c.aboutProposal("Add a note", "Save", T("It stays on the timeline for good. The lead does not see it."))
	f.groups, f.act = kit.Fields(kit.Area("text", "Note", &text).Required()), func() { check(c.desk().Note(c.ctx, c.actor, p.Code, text)) }
	return f
}

func lossFields(loss *sales.Loss, reasons terms) []kit.Group {
	return kit.Fields(kit.Radios("reason", "Reason", &loss.Reason, reasons.options()...), kit.Line("note", "Note", &loss.Note).Wide())
}

func loseProposal(c *request) form {
	var loss sales.Loss
	p, f := c.aboutProposal("Mark as lost", "Mark as lost", T("Its numbers are freed, and its trial ends today. Sending it again reopens it."))
	f.groups, f.danger, f.act = lossFields(&loss, lossReasons), true, func() { check(c.desk().Lose(c.ctx, c.actor, p.Code, loss)) }
	return f
}
