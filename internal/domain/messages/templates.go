package messages

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/messages/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
)

// Kind is what a message is for.
type Kind string

// The kinds. Only a Notice is sent to those who have opted out.
const (
	Invoice    Kind = "invoice"
	Receipt    Kind = "receipt"
	LowBalance Kind = "low_balance"
	NearLimit  Kind = "limit"
	Block      Kind = "block"
	Unblock    Kind = "unblock"
	Reminder   Kind = "reminder"
	Overdue    Kind = "overdue"
	Notice     Kind = "notice"
	Proposal   Kind = "proposal"
	Welcome    Kind = "welcome"
)

// Wording is a message's texts. Each {field} in them is filled in.
type Wording struct {
	Subject string `json:"subject"`
	Body    string `json:"body"`
	SMS     string `json:"sms" required:"false" doc:"With none, no SMS is sent."`
}

// Template is the wording of one kind.
type Template struct {
	Kind Kind `json:"kind" enum:"invoice,receipt,low_balance,limit,block,unblock,reminder,overdue,notice,proposal,welcome"`
	Wording
	Fields []string `json:"fields" nullable:"false" doc:"What its texts may have between braces."`
	Own    bool     `json:"own" doc:"Whether the reseller has changed it."`
}

func standard(kind Kind, fields, subject, body, sms string) Template {
	return Template{Kind: kind, Wording: Wording{subject, "Olá, {name}!\n\n" + body, sms}, Fields: strings.Fields("name brand subscription link " + fields)}
}

func toLead(kind Kind, fields, subject, body string) Template {
	t := standard(kind, fields, subject, body, "")
	t.Fields = slices.DeleteFunc(t.Fields, func(field string) bool { return field == "subscription" })
	return t
}

var standards = []Template{
	standard(Invoice, "number amount due_date", "Sua fatura {number}",
		"A sua fatura {number} foi emitida. O valor a pagar é {amount}, com vencimento em {due_date}.\n\nVeja os detalhes em {link}", ""),
	standard(Receipt, "amount", "Recebemos o seu pagamento", "Recebemos o seu pagamento de {amount}. Obrigado!", ""),
	standard(LowBalance, "amount", "O seu saldo está acabando",
		"O saldo de {subscription} é de {amount}. Para que as chamadas não parem, faça uma recarga em {link}", "{brand}: o saldo de {subscription} é de {amount}. Recarregue em {link}"),
	standard(NearLimit, "amount limit", "Você está perto do seu limite",
		"O consumo de {subscription} chegou a {amount}, de um limite de {limit}. Ao atingi-lo, as chamadas param.\n\nAcompanhe em {link}", "{brand}: {subscription} usou {amount} de um limite de {limit}."),
	standard(Block, "reason", "As suas chamadas foram bloqueadas",
		"As chamadas de {subscription} foram bloqueadas: {reason}. As de emergência continuam funcionando.\n\nVeja como resolver em {link}", "{brand}: chamadas de {subscription} bloqueadas: {reason}."),
	standard(Unblock, "", "As suas chamadas foram liberadas", "As chamadas de {subscription} voltaram ao normal.", "{brand}: as chamadas de {subscription} voltaram ao normal."),
	standard(Reminder, "number amount due_date", "A fatura {number} vence em {due_date}", "Lembramos que a fatura {number}, de {amount}, vence em {due_date}.\n\nPague em {link}", ""),
	standard(Overdue, "number amount due_date", "A fatura {number} está em atraso",
		"Ainda não recebemos o pagamento da fatura {number}, de {amount}, que venceu em {due_date}. Se você já pagou, desconsidere esta mensagem.\n\nPague em {link}", ""),
	standard(Notice, "number amount due_date consequence", "Notificação de débito: fatura {number}",
		"Esta é uma notificação formal de débito. A fatura {number}, de {amount}, venceu em {due_date} e não foi paga.\n\n{consequence}\n\nPague em {link}",
		"{brand}: a fatura {number}, de {amount}, venceu em {due_date}. Pague para evitar a suspensão do serviço."),
	toLead(Proposal, "last_day", "A sua proposta de {brand}", "A sua proposta está pronta, e vale até {last_day}. Abra-a com o PIN que você recebeu de quem o atendeu:\n\n{link}"),
	toLead(Welcome, "first_day", "O seu contrato está assinado", "O seu contrato com {brand} está assinado, e vale a partir de {first_day}. A sua via está em:\n\n{link}"),
}

func standardOf(kind Kind) (Template, error) {
	at := slices.IndexFunc(standards, func(t Template) bool { return t.Kind == kind })
	if at < 0 {
		return Template{}, fault.NotFound.New("there is no such kind of message")
	}
	return standards[at], nil
}

var field = regexp.MustCompile(`\{(\w+)\}`)

// Fill returns the texts with their fields filled in. A value is never itself searched for fields.
func (w Wording) Fill(values map[string]string) Wording {
	fill := func(text string) string {
		return field.ReplaceAllStringFunc(text, func(name string) string { return values[name[1:len(name)-1]] })
	}
	return Wording{fill(w.Subject), fill(w.Body), fill(w.SMS)}
}

// Sample is values for a preview.
func Sample(brand, link string) map[string]string {
	return map[string]string{
		"name": "Padaria Exemplo Ltda.", "brand": brand, "subscription": "padaria", "link": link, "number": "INV-000123", "amount": "R$ 149,90", "limit": "R$ 180,00",
		"due_date": "11/01/2027", "last_day": "20/01/2027", "first_day": "15/01/2027", "reason": reasons["empty_wallet"], "consequence": consequence(0),
	}
}

func (t Template) check(w Wording) (faults fault.List) {
	const mostInBody, mostInSMS = 5000, 300
	faults.RequireText("subject", w.Subject)
	faults.Require(w.Body != "", "body")
	faults.Check(utf8.ValidString(w.Body) && !strings.ContainsRune(w.Body, 0) && len(w.Body) <= mostInBody, "body", "must be text of at most %d characters", mostInBody)
	faults.Text("sms", w.SMS)
	faults.Check(utf8.RuneCountInString(w.SMS) <= mostInSMS, "sms", "must be text of at most %d characters", mostInSMS)
	for _, text := range [][2]string{{"subject", w.Subject}, {"body", w.Body}, {"sms", w.SMS}} {
		for _, found := range field.FindAllStringSubmatch(text[1], -1) {
			faults.Check(slices.Contains(t.Fields, found[1]), text[0], "this message has no field %s", found[0])
		}
	}
	for _, needed := range []string{"{number}", "{amount}", "{due_date}", "{consequence}"} {
		faults.Check(t.Kind != Notice || strings.Contains(w.Body, needed), "body", "a formal notice must have %s", needed)
	}
	return faults
}

func loadTemplates(ctx context.Context, tx *database.DB, resellerID int32) ([]Template, error) {
	all := slices.Clone(standards)
	rows, err := store.New(tx).Templates(ctx, resellerID)
	for _, row := range rows {
		at := slices.IndexFunc(all, func(t Template) bool { return string(t.Kind) == row.Kind })
		all[at].Wording, all[at].Own = Wording{row.Subject, row.Body, row.Sms}, true
	}
	return all, err
}

// TemplatesOf returns a reseller's wording of every kind.
func TemplatesOf(ctx context.Context, db *database.DB, actor identity.Actor, slug string) ([]Template, error) {
	return identity.Read(ctx, db, actor, identity.ReadSetup, func(ctx context.Context, tx *database.DB) ([]Template, error) {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err != nil {
			return nil, err
		}
		return loadTemplates(ctx, tx, resellerID)
	})
}

// SaveTemplate gives a reseller its own wording of a kind or, with none, the standard one again.
func SaveTemplate(ctx context.Context, db *database.DB, actor identity.Actor, slug string, kind Kind, w *Wording) error {
	return actor.Do(ctx, db, identity.ManageSettings, nil, func(tx *database.DB) error {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err != nil {
			return err
		}
		t, err := standardOf(kind)
		switch {
		case err != nil:
			return err
		case w == nil:
			return store.New(tx).ResetTemplate(ctx, resellerID, string(kind))
		case t.check(*w) != nil:
			return t.check(*w)
		}
		return store.New(tx).SaveTemplate(ctx, store.SaveTemplateParams{
			ResellerID: resellerID, Kind: string(kind), Subject: w.Subject, Body: strings.ReplaceAll(w.Body, "\r", ""), Sms: w.SMS,
		})
	})
}
