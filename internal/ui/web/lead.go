package web

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"tronco/internal/domain/provisioning"
	"tronco/internal/domain/sales"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/ui/paper"
	"tronco/internal/value/fault"
)

const (
	passCookie = "proposal"
	passLife   = 12 * time.Hour
)

// heldPass travels sealed, so the PIN is typed once and is in no page.
type heldPass struct {
	sales.Pass
	Until time.Time
}

// lead is a request of a visitor who has given a proposal's PIN.
type lead struct {
	*request
	sales.Public
	pass sales.Pass
}

func leadRoutes() []route {
	const at = sales.PublicPath + "{code}"
	shown := func(path string, show func(lead) kit.Page) route {
		return route{places: visitor, path: at + path, serve: asLead(func(l lead) { l.servePage(func(*request) kit.Page { return show(l) }) })}
	}
	asked := func(path string, build func(lead) form) route {
		return route{places: visitor, path: at + path, isForm: true, serve: asLead(func(l lead) {
			l.serveForm(func(*request) form {
				f := build(l)
				f.back, f.alone = l.at(""), true
				return f
			})
		})}
	}
	return []route{
		edit(visitor, at+"/pin", enterPIN), shown("", leadPage), shown("/contract/{copy}", leadsCopy),
		asked("/accept", acceptProposal), asked("/decline", declineProposal), asked("/trial", beginTrial), asked("/password", trialPassword), asked("/code", askCode), asked("/sign", signContract),
	}
}

// asLead sends whoever has no pass to the PIN's form, which is the same whether or not the proposal exists.
func asLead(serve func(lead)) func(*request) {
	return func(c *request) {
		var held heldPass
		c.unseal(c.cookie(passCookie), &held)
		l, err := lead{request: c, pass: held.Pass}, error(fault.Unauthenticated)
		if strings.EqualFold(held.Code, c.param("code")) && held.Host == c.tenant.ResellerID && c.now.Before(held.Until) {
			l.Public, err = c.desk().View(c.ctx, held.Pass)
		}
		if errors.Is(err, fault.Unauthenticated) {
			c.redirect(l.at("/pin"))
			return
		}
		check(err)
		serve(l)
	}
}

func (l lead) at(path string) string { return l.url(sales.PublicPath+"%s", l.param("code")) + path }

func (l lead) step(offered bool, label T, path string) kit.Link {
	return onlyIf(offered, kit.Link{Label: label, URL: l.at(path)})
}

func digitsField(name string, label T, into *string) *kit.Field {
	return kit.Line(name, label, into).Required().Wide().Secret().Set("inputmode", "numeric").Set("autocomplete", "one-time-code").Set("autofocus", true)
}

func enterPIN(c *request) form {
	var pin string
	return form{
		title: T("Your proposal"), note: T("Type the six-digit PIN that you were given."), groups: kit.Fields(digitsField("pin", "PIN", &pin)), submit: "Open", alone: true,
		next: func() string { return lead{request: c}.at("") },
		act: func() {
			pass := must(c.desk().Unlock(c.ctx, c.param("code"), pin))
			if pass.Host != c.tenant.ResellerID {
				stop(sales.ErrWrongPIN)
			}
			c.setCookie(passCookie, c.seal(heldPass{pass, c.now.Add(passLife)}), passLife)
		},
	}
}

func leadPage(l lead) kit.Page {
	switch l.Stage {
	case sales.Expired:
		return kit.Page{Title: T("This proposal has expired"), Note: T("Ask whoever sent it for a new one. This link and your PIN will open it.")}
	case sales.Lost:
		return kit.Page{Title: T("This proposal is closed"), Note: T("Ask whoever sent it for a new one. This link and your PIN will open it.")}
	default:
	}
	s, isOpen := *l.Snapshot, l.Stage.IsOpen()
	return kit.Page{
		Title: T("Proposal for %s").With(s.Lead.Name), Note: locale.List{T("Revision %s").With(l.Revision), kit.If(isOpen, T("valid until %s").With(l.LastDay))}, Wide: true,
		Body: []any{
			l.nextStep(), l.ownTrial(), quoteStats(s, nil), offerCards(s),
			kit.If(l.Stage == sales.Viewed, kit.Paragraph{Text: T("Next you fill in your details, and read the contract. Nothing is owed until you sign it.")}),
			kit.Buttons{l.step(isOpen, "Decline", "/decline"), l.step(l.Stage == sales.Viewed, "Accept", "/accept").Main()},
		},
	}
}

func (l lead) nextStep() any {
	k := l.Contract
	if k == nil {
		return kit.If(l.CanTry, kit.Notice{Tone: kit.Good, Text: T("You can try it free before you sign: %s.").With(paper.TrialTerms(l.Snapshot.Plan.Trial)), Action: l.step(true, "Try it", "/accept")})
	}
	copies, signer := copyButtons(*k, l.at("/contract")), l.Registration.Signer
	if k.Status == sales.IsSigned {
		var state any = T("It is signed, and is being activated.")
		if l.Stage == sales.Won {
			state = T("It is signed, and is in force from %s.").With(l.StartsOn)
		}
		portal := kit.Paragraph{Text: T("Your invoices, calls and SIP password are in the customer portal. If you are new, an invitation to it goes to %s.").With(signer.Email)}
		return kit.Card{Title: T("Your contract"), Body: []any{kit.Notice{Tone: kit.Good, Text: state}, kit.If(l.Snapshot.Offer.Wholesale == nil, portal), copies}}
	}
	advice, sign := T("Read it, and sign it with a one-time code."), l.step(k.Method == sales.ByCode, "Sign", "/code").Main()
	switch {
	case k.Method != sales.ByCode:
		advice = "The request to sign it comes by e-mail."
	case l.CodeAsked || !l.HasMail:
		sign.URL = l.at("/sign")
	}
	return kit.Card{Title: T("Your contract"), Note: locale.List{l.Registration.LegalName, signer.Name, signer.Email}, Body: []any{
		kit.Paragraph{Text: advice}, append(copies, l.step(true, "Change my details", "/accept"), l.step(l.CanTry, "Try it first", "/trial"), sign),
	}}
}

func (l lead) ownTrial() any {
	if l.Trial == nil {
		return nil
	}
	isOn := l.Trial.Status == sales.Running && l.Stage.IsOpen()
	return kit.Card{Title: T("Free trial"), Body: []any{
		trialFacts(*l.Trial), kit.Buttons{l.step(isOn && l.Switch != nil, "Get the SIP password", "/password")},
		kit.If(isOn && l.Switch == nil, kit.Paragraph{Text: T("Our staff will set the account up, and give you its password.")}),
	}}
}

func leadsCopy(l lead) kit.Page {
	if l.Contract == nil {
		stop(errNoPage)
	}
	printer := l.printer()
	printer.Actor = sales.Clerk
	return l.sending(func() (file, error) {
		return opened(printer.ContractCopy(l.ctx, l.Contract.Number, sales.Copy(l.param("copy"))))
	})
}

func acceptProposal(l lead) form {
	var r sales.Registration
	if l.Registration != nil {
		r = *l.Registration
	} else if s := l.Snapshot; s != nil {
		r.LegalName, r.Document, r.Signer = s.Lead.Name, s.Lead.Document, sales.Person{Name: s.Lead.Contact, Email: s.Lead.Email, Phone: s.Lead.Phone}
	}
	revision := strconv.Itoa(int(l.Revision))
	address, _ := addressFields("address.", &r.Address)
	return form{
		title: T("Your details"), note: T("They go into the contract and the invoices. Nothing is owed until you sign."), submit: "Continue", wide: true,
		groups: []kit.Group{
			{Title: T("Company or person"), Fields: []*kit.Field{
				kit.Line("legal_name", "Legal name", &r.LegalName).Required().Wide(), kit.TaxID("document", "CPF or CNPJ", &r.Document).Required(), kit.Line("trade_name", "Trade name", &r.TradeName),
				kit.Line("state_registration", "State registration", &r.StateRegistration), kit.Email("email", "E-mail for invoices", &r.Email).Hint("Empty for the signer's."), kit.Hidden("revision", &revision),
			}},
			{Title: T("Address"), Fields: address},
			{Title: T("Who signs"), Fields: []*kit.Field{
				kit.Line("signer.name", "Full name", &r.Signer.Name).Required(), kit.TaxID("signer.document", "CPF", &r.Signer.Document).Required(),
				kit.Email("signer.email", "E-mail", &r.Signer.Email).Required(), kit.Line("signer.phone", "Phone", &r.Signer.Phone).Set("inputmode", "tel"),
			}},
		},
		act: func() {
			read, _ := strconv.ParseInt(revision, 10, 32) // anything else is no revision, and is refused
			check(l.desk().Accept(l.ctx, l.pass, l.printer().Contract, int32(read), r))
		},
	}
}

func declineProposal(l lead) form {
	var loss sales.Loss
	return form{
		title: T("Decline the proposal"), groups: lossFields(&loss, slices.DeleteFunc(slices.Clone(lossReasons), func(t term) bool { return t.value == "no_answer" })),
		submit: "Decline", danger: true, done: T("Thank you for telling us."), act: func() { check(l.desk().Decline(l.ctx, l.pass, loss)) },
	}
}

func beginTrial(l lead) form {
	return form{
		title: T("Free trial"), note: paper.TrialTerms(cmp.Or(l.Snapshot, &sales.Snapshot{}).Plan.Trial), submit: "Start the trial", done: T("Your trial has started."),
		before: kit.Paragraph{Text: T("You get a SIP account, and pay nothing. If you sign while it lasts, the same account goes on. If not, it ends by itself. It can be had only once.")},
		act:    func() { check(l.desk().BeginTrial(l.ctx, l.pass)) },
	}
}

func trialPassword(l lead) form {
	var given provisioning.Credentials
	return form{
		title: T("SIP password"), note: T("It is shown only once. Any earlier one stops working."), submit: "Show a new password",
		act:    func() { given = must(l.desk().TrialPassword(l.ctx, l.pass, l.Switch)) },
		result: func() kit.Page { return credentialsPage(given, l.at("")) },
	}
}

func askCode(l lead) form {
	return form{
		title: T("Sign the contract"), note: T("We will send a one-time code to %s.").With(cmp.Or(l.Registration, &sales.Registration{}).Signer.Email), submit: "Send the code",
		act: func() { check(l.desk().AskCode(l.ctx, l.pass)) }, next: func() string { return l.at("/sign") },
	}
}

func signContract(l lead) form {
	var code string
	f := form{
		title: T("Sign the contract"), note: T("Ask whoever sent you the proposal for the code."), submit: "Sign", groups: kit.Fields(digitsField("code", "Code", &code).Hint("Typing it signs the contract.")),
		act: func() { check(l.desk().Sign(l.ctx, l.pass, code, l.From)) },
	}
	if l.HasMail && l.Registration != nil {
		f.note, f.after = T("Type the code that was sent to %s.").With(l.Registration.Signer.Email), kit.Paragraph{Text: l.step(true, "Send another code", "/code")}
	}
	return f
}
