package demo

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"tronco/internal/value/calendar"
	"tronco/internal/value/taxid"
)

// Size is how big an invented carrier is.
type Size struct {
	Resellers     int
	Subscriptions int
	// Calls is the number of rows in a month.
	Calls int
}

// Standard is the month that benchmarks use: a real carrier's traffic.
var Standard = Size{Resellers: 50, Subscriptions: 5000, Calls: 1_600_000}

// Carrier is an invented carrier. The same seed, size and start always give the same setup and the same calls.
type Carrier struct {
	seed   uint64
	size   Size
	start  calendar.Month
	trunks []trunk
	// shares has each trunk's share of the traffic, added up, so that a few trunks make most of the calls.
	shares []float64
}

type trunk struct {
	number   int
	reseller int
	calendar.Period
	ownUse, prepaid bool
	plan            string
	// From changeOn, if set, the trunk is on nextPlan.
	changeOn calendar.Day
	nextPlan string
	accounts []string
	calls    float64 // in a month
}

var (
	slugs      = []string{"aurora", "boreal", "cerrado", "delta", "estrela", "farol", "guara", "horizonte", "iguacu", "jangada"}
	businesses = []string{"Padaria", "Clínica", "Hotel", "Oficina", "Farmácia", "Escola", "Imobiliária", "Transportes", "Mercado", "Gráfica", "Ótica"}
	places     = []string{"Ipê", "Maré Alta", "Serra Azul", "Boa Vista", "Jatobá", "Três Rios", "Pedra Branca", "Vale Verde", "Sol Nascente"}
	plans      = []string{"flex", "flex", "flex", "atacado", "escritorio", "escritorio", "livre", "livre", "livre", "controle"}
)

// NewCarrier invents a carrier whose contracts start with a month.
func NewCarrier(seed uint64, size Size, start calendar.Month) *Carrier {
	c := &Carrier{seed: seed, size: size, start: start}
	random := rand.New(rand.NewPCG(seed, 0))
	var total float64
	for number := range size.Subscriptions {
		t := trunk{number: number, reseller: number, ownUse: number < size.Resellers, Period: calendar.Period{From: start.First()}}
		if !t.ownUse {
			t.reseller = int(float64(size.Resellers) * math.Pow(random.Float64(), 1.6))
			t.prepaid, t.plan = number%4 == 0, pick(random, plans)
			switch day := start.First() + calendar.Day(1+random.IntN(27)); random.IntN(20) {
			case 0:
				t.From = day
			case 1:
				t.Until = day
			case 2, 3:
				t.changeOn, t.nextPlan = day, pick(random, plans)
			}
		}
		for line := range 1 + random.IntN(6)/5 {
			t.accounts = append(t.accounts, fmt.Sprintf("%d50%05d@sip.%s.example", 7+line, number, c.slug(t.reseller)))
		}
		t.calls = math.Exp(1.3 * random.NormFloat64())
		total += t.calls
		c.trunks, c.shares = append(c.trunks, t), append(c.shares, total)
	}
	for i := range c.trunks {
		c.trunks[i].calls *= float64(size.Calls) / total
		c.shares[i] /= total
	}
	return c
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

func (*Carrier) slug(reseller int) string {
	if reseller < len(slugs) {
		return slugs[reseller]
	}
	return fmt.Sprintf("%s-%d", slugs[reseller%len(slugs)], reseller/len(slugs))
}

// document returns a CNPJ that passes its check, and that says in its letters that it is not real.
func document(kind byte, number int) taxid.ID {
	return taxid.Complete(fmt.Sprintf("DEMO%c%07d", kind, number))
}

const carrierName = "Operadora Exemplo S.A."

const setupHead = `# Every company and number here is invented.
carrier: {legal_name: ` + carrierName + `, document: %s}
sources:
  - {name: pulse, format: sippulse, time_zone: America/Sao_Paulo}
price_versions:
  - effective_from: %s
    tiers:
      - {code: T1, min_commitment_cents: 20000, did_cents: 490, channel_cents: 990, landline_cents_per_min: "4.1235", mobile_cents_per_min: "11.9876"}
      - {code: T2, min_commitment_cents: 60000, did_cents: 390, channel_cents: 790, landline_cents_per_min: "3.2501", mobile_cents_per_min: "9.4999"}
resellers:
`

const setupReseller = `  - slug: %[1]s
    legal_name: Telecom %[2]s Ltda.
    document: %[3]s
    stfc_license: {number: "%04[4]d/2020", verified_on: %[5]s}
    contracts: [{from: %[5]s, price_version: %[5]s, tier: T%[6]d, commitment_cents: %[7]d, billing_mode: %[8]s}]
    tier_table: {price_version: %[5]s, markup_pct: "%[9]d.5"}
    plans:
      - {code: flex, name: Flex, kind: commitment, tier: T1, commitment_cents: 5000}
      - {code: atacado, name: Atacado, kind: commitment, tier: T2, commitment_cents: 10000}
      - {code: escritorio, name: Escritório, kind: package, tier: T1, price_cents: 9990, dids: 1, channels: 2, franchise_minutes: {landline: 100, mobile: 50}}
      - {code: livre, name: Livre 250, kind: package, tier: T1, price_cents: 14990, dids: 2, channels: 4, franchise_minutes: {pooled: 250}}
      - {code: controle, name: Controle, kind: package, tier: T1, price_cents: 12990, dids: 1, channels: 2, franchise_minutes: {pooled: 500}, overage: block}
`

// Setup returns the carrier's setup file, with a deposit for each wallet in every month up to through.
func (c *Carrier) Setup(through calendar.Month) []byte {
	out := &bytes.Buffer{}
	fmt.Fprintf(out, setupHead, document('A', 1), c.start.First())
	byReseller := make([][]trunk, c.size.Resellers)
	for _, t := range c.trunks {
		byReseller[t.reseller] = append(byReseller[t.reseller], t)
	}
	for reseller, trunks := range byReseller {
		mode := "vc1_invoices"
		if reseller%3 == 2 {
			mode = "reseller_invoices"
		}
		slug := c.slug(reseller)
		fmt.Fprintf(out, setupReseller, slug, strings.ToUpper(slug[:1])+slug[1:], document('R', reseller), reseller, c.start.First(),
			1+reseller%2, 60_000*(1+reseller%2), mode, 55+reseller%4*10)
		if reseller%5 == 1 {
			fmt.Fprintf(out, "    credit_cap_cents: %d\n", 500_000*len(trunks))
		}
		out.WriteString("    own_use:\n      - code: sede\n")
		fmt.Fprintf(out, "        from: %s\n", trunks[0].From)
		c.writeHoldings(out, "        ", trunks[0])
		out.WriteString("    customers:\n")
		for i, t := range trunks[1:] {
			if i%5 != 4 { // every fifth trunk is a customer's second
				fmt.Fprintf(out, "      - legal_name: %s %s Ltda.\n        document: %s\n        email: contas@cliente%d.example\n        subscriptions:\n",
					businesses[t.number%len(businesses)], places[t.number%len(places)], document('C', t.number), t.number)
			}
			c.writeSubscription(out, t, through)
		}
	}
	return out.Bytes()
}

func (c *Carrier) writeSubscription(out *bytes.Buffer, t trunk, through calendar.Month) {
	const indent = "            "
	fmt.Fprintf(out, "          - code: tronco-%04d\n%splans: [{plan: %s, from: %s}", t.number, indent, t.plan, t.From)
	if t.changeOn != 0 {
		fmt.Fprintf(out, ", {plan: %s, from: %s}", t.nextPlan, t.changeOn)
	}
	out.WriteString("]\n")
	if t.Until != 0 {
		fmt.Fprintf(out, "%suntil: %s\n", indent, t.Until)
	}
	c.writeHoldings(out, indent, t)
	if !t.prepaid {
		fmt.Fprintf(out, "%spayment: postpaid\n", indent)
		if t.number%3 == 0 { // about four months of its bills
			fmt.Fprintf(out, "%scredit_limit_cents: %d\n", indent, 60_000+int(t.calls*120)/1000*1000)
		}
		return
	}
	fmt.Fprintf(out, "%spayment: prepaid\n%[1]sdeposits:\n", indent)
	for month := c.start; month <= through && month.First() < t.End(); month++ {
		// About what its calls will cost, so that some wallets last and some run out.
		fmt.Fprintf(out, "%s  - {reference: pix-%s-%04d, amount_cents: %d, paid_at: %s}\n",
			indent, month, t.number, 15_000+int(t.calls*30)/1000*1000, max(t.From, month.First()))
	}
}

func (*Carrier) writeHoldings(out *bytes.Buffer, indent string, t trunk) {
	fmt.Fprintf(out, "%ssip_accounts:\n", indent)
	for _, account := range t.accounts {
		fmt.Fprintf(out, "%s  - {accountcode: %s, from: %s}\n", indent, account, t.From)
	}
	fmt.Fprintf(out, "%sdids:\n", indent)
	for did := range 1 + t.number%7/6 {
		fmt.Fprintf(out, "%s  - {number: \"+55113%d%06d\", from: %s}\n", indent, did, t.number, t.From)
	}
	channels := 2 + int(t.calls/500)
	fmt.Fprintf(out, "%schannels: [{quantity: %d, from: %s}", indent, channels, t.From)
	if t.changeOn != 0 {
		fmt.Fprintf(out, ", {quantity: %d, from: %s}", channels+2, t.changeOn)
	}
	out.WriteString("]\n")
}
