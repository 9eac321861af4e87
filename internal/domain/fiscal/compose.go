package fiscal

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/fiscal/store"
	"tronco/internal/domain/pricing"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
	"tronco/internal/value/postal"
)

// What a note can be waiting for.
var (
	errNoRates   = fault.Conflict.New("no tax rates are set for its day")
	errNoIssuer  = fault.Conflict.New("the carrier needs a CNPJ, and an address with its IBGE code")
	errNoAddress = fault.Conflict.New("the payer needs an address with its number, district and IBGE code")
	errOtherTax  = fault.Conflict.New("the invoice was issued with other tax rates; reissue it")
	errNoBoleto  = fault.Conflict.New("its boleto has not been made yet")
	errEarlier   = fault.Conflict.New("an earlier note for the same sale is not settled yet")
)

var descriptions = map[tariff.Service]string{
	tariff.PlanService: "Plano de telefonia", tariff.LinesService: "Assinatura de números e canais", tariff.CallsService: "Chamadas",
	tariff.ChargesService: "Serviços avulsos", tariff.TopUpService: "Recarga de créditos", tariff.WholesaleService: "Serviços de telefonia no atacado",
}

func isWhole(a postal.Address) bool { return a.Number != "" && a.District != "" && a.IbgeCode != "" }

func canIssue(p billing.Parties) bool {
	return len(p.Carrier.Document) == 14 && p.Carrier.Address.IbgeCode != ""
}

// cfop follows the recipient: a carrier that sells the service on, a business that pays ICMS, or anyone else; in the issuer's state or another.
func cfop(content Content, issuerState string) string {
	where, who := "5", "307"
	if content.Recipient.State != issuerState {
		where = "6"
	}
	if content.Recipient.IsCarrier {
		who = "301"
	} else if registration := content.Recipient.StateRegistration; registration != "" && !strings.EqualFold(registration, "ISENTO") {
		who = "303"
	}
	return where + who
}

// composer works out what one note says.
type composer struct {
	tx    *database.DB
	note  *store.FiscalNote
	ref   customers.Ref
	taxes calendar.Timeline[tariff.Taxes]
	total money.Cents
	Content
}

// compose gives a note its content, or returns as a fault.Conflict what it still lacks. A document that is for leastBoleto or more waits for its boleto, unless that is zero.
func compose(ctx context.Context, tx *database.DB, now time.Time, note *store.FiscalNote, leastBoleto money.Cents) (err error) {
	c := composer{tx: tx, note: note, ref: customers.Ref{ResellerID: note.ResellerID, SubscriptionID: database.ZeroIfNull(note.SubscriptionID)}}
	if c.taxes, err = pricing.LoadTaxes(ctx, tx); err != nil {
		return err
	}
	if c.total, err = totalOf(ctx, tx, c.ref, subjectOf(note.Number, note.Deposit)); err != nil || c.total == 0 {
		note.ValueCents, note.TaxCents = 0, 0
		return err
	}
	p, err := billing.PartiesOf(ctx, tx, c.ref)
	switch a := p.Payer.Address; {
	case err != nil:
		return err
	case !canIssue(p):
		return errNoIssuer
	case !isWhole(a):
		return errNoAddress
	default:
		c.Content = Content{
			IssuedAt: now.In(calendar.SaoPaulo), Issuer: p.Carrier.Document, IssuerCity: p.Carrier.Address.IbgeCode, ContractStart: p.Payer.Since,
			Subscriber: fmt.Sprintf("%d-%d", c.ref.ResellerID, c.ref.SubscriptionID), Contract: fmt.Sprintf("%d-%d", c.ref.ResellerID, c.ref.SubscriptionID),
			Recipient: Recipient{
				Name: p.Payer.Name, Document: p.Payer.Document, StateRegistration: p.Payer.StateRegistration, IsCarrier: c.ref.SubscriptionID == 0,
				Street: a.Street, Number: a.Number, Complement: a.Complement, District: a.District, City: a.City, State: a.State, PostalCode: a.PostalCode, IBGECode: a.IbgeCode,
			},
		}
	}
	if err := c.findEarlier(ctx); err != nil {
		return err
	}
	var (
		taxes tariff.Taxes
		sales []tariff.TaxedSale
	)
	if note.Number != nil {
		taxes, sales, err = c.ofInvoice(ctx, leastBoleto)
	} else {
		taxes, sales, err = c.ofDeposit(ctx)
	}
	if err != nil {
		return err
	}
	note.ValueCents, note.TaxCents = 0, 0
	for _, sale := range sales {
		at := func(rate money.Percent) Tax { return Tax{rate, sale.Tax(rate)} }
		note.ValueCents, note.TaxCents = note.ValueCents+sale.Amount, note.TaxCents+sale.IBSState+sale.IBSCity+sale.CBS
		c.Items = append(c.Items, Item{
			Code: string(sale.Service), Description: descriptions[sale.Service], Class: taxes.ClassOf(sale.Service), CFOP: cfop(c.Content, p.Carrier.Address.State), Amount: sale.Amount,
			ICMS: at(taxes.ICMS), PIS: at(taxes.PIS), COFINS: at(taxes.COFINS), FUST: at(taxes.FUST), FUNTTEL: at(taxes.FUNTTEL),
			IBSState: Tax{taxes.IBSState, sale.IBSState}, IBSCity: Tax{taxes.IBSCity, sale.IBSCity}, CBS: Tax{taxes.CBS, sale.CBS},
		})
	}
	note.Content, err = json.Marshal(c.Content)
	return err
}

// findEarlier makes the note a replacement if one for the same sale still stands.
func (c *composer) findEarlier(ctx context.Context) error {
	earlier, err := store.New(c.tx).Earlier(ctx, store.EarlierParams{
		ID: c.note.ID, ResellerID: c.ref.ResellerID, Account: c.ref.SubscriptionID, Number: c.note.Number, Deposit: c.note.Deposit,
	})
	c.note.ReplacesID = nil
	for _, e := range earlier {
		if Status(e.Status) != Issued || !e.Replaceable {
			return errEarlier
		}
		c.note.ReplacesID, c.Replaces = &e.ID, e.AccessKey
	}
	return err
}

var notDigits = regexp.MustCompile(`\D`)

func (c *composer) ofInvoice(ctx context.Context, leastBoleto money.Cents) (taxes tariff.Taxes, sales []tariff.TaxedSale, err error) {
	d, err := store.New(c.tx).Invoice(ctx, *c.note.Number)
	if err != nil {
		return taxes, nil, err
	}
	lines, err := billing.LinesOf(ctx, c.tx, c.ref, d.FirstNumber)
	taxes, found := c.taxes.On(d.IssuedOn)
	switch {
	case err != nil:
		return taxes, nil, err
	case !found:
		return taxes, nil, errNoRates
	case taxes.OnTop(tariff.Sales(lines, d.DueCents)...) != d.TaxCents && d.PaidCents+d.TaxSettledCents == 0: // once it is paid, a reissue would change nothing
		return taxes, nil, errOtherTax
	case leastBoleto > 0 && d.PayableCents >= leastBoleto && d.Barcode == "" && !d.Charged:
		return taxes, nil, errNoBoleto
	}
	c.Month, c.Due, c.Barcode = d.Month, d.DueDate, d.Barcode
	c.Recipient.Name, c.Recipient.Document = d.PayerName, d.PayerDocument
	if c.Barcode == "" { // the layout demands digits, even where there is no boleto
		c.Barcode = notDigits.ReplaceAllString(*c.note.Number, "")
	}
	return taxes, taxes.Itemise(d.DueCents-money.Cents(d.Credited), c.total, func(amount money.Cents) []tariff.Sale { return tariff.Sales(lines, amount) }), nil
}

func (c *composer) ofDeposit(ctx context.Context) (tariff.Taxes, []tariff.TaxedSale, error) {
	at, err := store.New(c.tx).DepositedAt(ctx, c.ref.ResellerID, *c.note.Deposit)
	taxes, found := c.taxes.On(calendar.DayOf(at))
	if err == nil && !found {
		err = errNoRates
	}
	c.Prepaid = true
	return taxes, taxes.Itemise(c.total-taxes.InTopUp(c.total), c.total, tariff.AsTopUp), err
}
