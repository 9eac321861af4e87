package messages

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/messages/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/phone"
)

var reasons = map[string]string{
	"empty_wallet": "o saldo acabou", "credit_limit": "o limite de crédito foi atingido", "reseller_cap": "o teto de crédito foi atingido",
	"franchise_used_up": "a franquia de minutos acabou", "overdue": "há fatura em atraso", "manual": "fale com o suporte",
}

// consequence is said even where suspension is off, since that may be switched on before the debt is paid.
func consequence(days int32) string {
	return fmt.Sprintf("Se o débito não for pago em %d dias a partir desta notificação, poderá haver a suspensão do serviço. As chamadas de emergência continuarão funcionando. "+
		"Após 60 dias de suspensão, o contrato poderá ser rescindido e o débito, inscrito em cadastros de proteção ao crédito.", max(days, tariff.LeastDaysToSuspend))
}

func inReais(amount money.Cents) string { return "R$ " + amount.Reais() }

func asDate(day calendar.Day) string { return day.Start().Format("02/01/2006") }

// occasion is something to tell an account's payer.
type occasion struct {
	customers.Ref
	kind Kind
	key  string
	// number is the document that it is about, if any.
	number      string
	values      map[string]string
	paidAt      time.Time
	isStatement bool
	// lead takes the place of the payer.
	lead *Lead
}

func aboutDocument(ref customers.Ref, kind Kind, key, number string, payable money.Cents, due calendar.Day) occasion {
	return occasion{Ref: ref, kind: kind, key: key, number: number, values: map[string]string{"number": number, "amount": inReais(payable), "due_date": asDate(due)}}
}

// Writer puts messages in the outbox, in a transaction of the carrier's.
type Writer struct {
	Site tenancy.Site
	Now  time.Time
}

// Tell writes what the latest events and the wallets that are running low call for.
func (w Writer) Tell(ctx context.Context, tx *database.DB) error {
	events, err := store.New(tx).TakeEvents(ctx)
	if err != nil {
		return err
	}
	slices.SortFunc(events, func(a, b store.TakeEventsRow) int { return cmp.Compare(a.ID, b.ID) })
	var occasions []occasion
	for _, event := range events {
		o, err := occasionOf(event)
		if err != nil {
			return err
		}
		if o.kind != "" {
			occasions = append(occasions, o)
		}
	}
	wallets, err := store.New(tx).LowWallets(ctx, calendar.DayOf(w.Now))
	for _, row := range wallets {
		ref := customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID}
		occasions = append(occasions, occasion{Ref: ref, kind: LowBalance, key: row.OOccasion, values: map[string]string{"amount": inReais(row.BalanceMicros.Cents())}})
	}
	return cmp.Or(err, w.write(ctx, tx, occasions))
}

func occasionOf(event store.TakeEventsRow) (o occasion, err error) {
	var data struct {
		Number, Reason string
		Type           billing.Type
		Kind           billing.Kind
		Charged        money.Cents  `json:"charged_cents"`
		Payable        money.Cents  `json:"payable_cents"`
		Due            calendar.Day `json:"due_date"`
		Amount         money.Cents  `json:"amount_cents"`
		Tax            money.Cents  `json:"tax_cents"`
		Fine           money.Cents  `json:"fine_cents"`
		Interest       money.Cents  `json:"interest_cents"`
		Limit          money.Cents  `json:"limit_cents"`
		Owed           money.Cents  `json:"owed_cents"`
		PaidAt         time.Time    `json:"paid_at"`
	}
	err = json.Unmarshal(event.Data, &data)
	o = occasion{Ref: customers.Ref{ResellerID: event.ResellerID, SubscriptionID: database.ZeroIfNull(event.SubscriptionID)}, key: fmt.Sprint(event.ID)}
	switch event.Type {
	case "document.issued":
		if data.Type != billing.OpeningDebt && data.Charged > 0 {
			o = aboutDocument(o.Ref, Invoice, o.key, data.Number, data.Payable, data.Due)
			o.isStatement = data.Type == billing.Statement
		}
	case "receipt.recorded":
		if data.Kind == billing.Payment || data.Kind == billing.Deposit {
			o.kind, o.paidAt, o.values = Receipt, data.PaidAt, map[string]string{"amount": inReais(data.Amount + data.Tax + data.Fine + data.Interest)}
		}
	case "limit.alert":
		o.kind, o.values = NearLimit, map[string]string{"amount": inReais(data.Owed), "limit": inReais(data.Limit)}
	case "block.started":
		o.kind, o.values = Block, map[string]string{"reason": reasons[data.Reason]}
	case "block.lifted":
		o.kind = Unblock
	}
	return o, err
}

// Dun writes the reminders and the formal notices that have come due. It drops those of paid documents, so that nobody delivers one by hand.
func (w Writer) Dun(ctx context.Context, tx *database.DB) error {
	waiting, err := store.New(tx).WaitingDunning(ctx)
	if err == nil {
		_, err = store.New(tx).DropStale(ctx, waiting, time.Time{})
	}
	if err != nil {
		return err
	}
	standard, err := json.Marshal(tenancy.StandardDunning)
	if err != nil {
		return err
	}
	rows, err := store.New(tx).DunningDue(ctx, standard, calendar.DayOf(w.Now))
	occasions := make([]occasion, len(rows))
	for i, row := range rows {
		occasions[i] = aboutDocument(customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.Account}, Kind(row.StepKind), row.OOccasion, row.Number, row.PayableCents, row.DueDate)
	}
	return cmp.Or(err, w.write(ctx, tx, occasions))
}

// RunOut is a formal notice whose days have passed with its document unpaid.
type RunOut struct {
	customers.Ref
	Number   string
	NoticeID int64
}

// NoticesRunOut returns those of the resellers that have switched suspension on.
func NoticesRunOut(ctx context.Context, tx *database.DB, today calendar.Day) ([]RunOut, error) {
	rows, err := store.New(tx).NoticesRunOut(ctx, today)
	all := make([]RunOut, len(rows))
	for i, row := range rows {
		all[i] = RunOut{customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.Account}, row.Number, row.NoticeID}
	}
	return all, err
}

func (w Writer) write(ctx context.Context, tx *database.DB, occasions []occasion) error {
	templates := map[int32][]Template{}
	for _, o := range occasions {
		p, err := billing.PartiesOf(ctx, tx, o.Ref)
		if err == nil && templates[o.ResellerID] == nil {
			templates[o.ResellerID], err = loadTemplates(ctx, tx, o.ResellerID)
		}
		if err != nil {
			return err
		}
		if o.lead != nil {
			p = o.lead.among(p)
		}
		if silent, err := w.isSilent(ctx, tx, o, p); err != nil {
			return err
		} else if silent {
			continue
		}
		own := templates[o.ResellerID]
		if p.Payer.IsReseller { // the carrier is writing to it
			own = standards
		}
		if err := w.writeOne(ctx, tx, o, p, own[slices.IndexFunc(own, func(t Template) bool { return t.Kind == o.kind })].Wording); err != nil {
			return err
		}
	}
	return nil
}

// isSilent leaves out what would mislead: old payments that are only now being entered, a statement that its reseller invoices
// elsewhere, and the end of one block while another holds.
func (w Writer) isSilent(ctx context.Context, tx *database.DB, o occasion, p billing.Parties) (bool, error) {
	const oldPayment = 10 * 24 * time.Hour
	switch o.kind {
	case Receipt:
		return w.Now.Sub(o.paidAt) > oldPayment, nil
	case Invoice:
		return o.isStatement && p.Settings.Pix.Key == "", nil
	case Unblock:
		return store.New(tx).IsBlocked(ctx, o.ResellerID, o.SubscriptionID)
	default:
		return false, nil
	}
}

func (w Writer) writeOne(ctx context.Context, tx *database.DB, o occasion, p billing.Parties, wording Wording) error {
	link := w.Site.Address(p.Payer.Reseller)
	if !p.Payer.IsReseller {
		link += "/app"
	}
	if o.number != "" {
		link += "/documents/" + o.number
	}
	values := map[string]string{
		"name": p.Payer.Name, "brand": p.Brand.Name, "subscription": cmp.Or(p.Payer.Subscription, p.Payer.Name), "link": link, "consequence": consequence(p.Settings.Dunning.SuspendAfter),
	}
	maps.Copy(values, o.values)
	text := wording.Fill(values)
	row := store.WriteParams{
		ResellerID: o.ResellerID, SubscriptionID: database.NullIfZero(o.SubscriptionID), Kind: string(o.kind), Occasion: o.key, Number: database.NullIfZero(o.number),
		Channel: string(Email), Recipient: p.Payer.Email, Subject: text.Subject, Body: text.Body, WrittenAt: w.Now, Status: "waiting", ToLead: o.lead != nil && !o.lead.IsReseller,
	}
	if row.Recipient == "" && o.kind != Notice {
		row.Status = "dropped" // and kept, so that the occasion does not come round again
	}
	if err := store.New(tx).Write(ctx, row); err != nil || text.SMS == "" {
		return err
	}
	if row.Recipient = phone.MobileOf(p.Payer.Phone); row.Recipient == "" {
		return nil
	}
	row.Channel, row.Subject, row.Body, row.Status = string(SMS), "", text.SMS, "waiting"
	return store.New(tx).Write(ctx, row)
}
