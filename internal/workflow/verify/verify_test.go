package verify_test

import (
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/billing"
	"tronco/internal/platform/dbtest"
)

func TestVerifyNamesWhatWasTamperedWith(t *testing.T) {
	t.Parallel()
	const firstCall = " WHERE id_number = 8800005"
	for _, c := range []struct{ table, change, want string }{
		{"rating.rated_calls_2026_09", "UPDATE %s SET cost_micros = cost_micros + 1" + firstCall, "aurora/padaria: call 8800005 of 2026-09-01 is stored as 30 s"},
		{"rating.rated_calls_2026_09", "UPDATE %s SET raw_seconds = 600, billed_seconds = 600" + firstCall, "aurora/padaria: 2026-09 was billed 14017 cents"},
		{"rating.rated_calls_2026_09", "UPDATE %s SET included_seconds = 0, sell_micros = 97400" + firstCall, "aurora/padaria: the calls from 2026-09-01 until 2026-10-01 took"},
		{"rating.rated_calls_2026_09", "UPDATE %s SET accountcode = 'nobody'" + firstCall, "the terms make it unknown_account"},
		{"rating.usage_records_2026_09", "UPDATE %s SET mobile_seconds = mobile_seconds + 6 WHERE subscription_id = 2 AND day = '2026-09-01'", "aurora/padaria: the usage total of 2026-09-01"},
		{"rating.held_calls", "DELETE FROM %s", "stored 575 calls, but 552 are there"},
		{"pricing.reseller_contracts", "UPDATE %s SET commitment_cents = commitment_cents + 1", "aurora: the close of 2026-10 left 2026-09 at"},
		{"telco.channels", "UPDATE %s SET quantity = 3 WHERE subscription_id = 1", "aurora/sede: 2026-09 was billed 3135 cents"},
		{"billing.credit_wallets", "UPDATE %s SET balance_micros = balance_micros + 1", "aurora/recepcao: the wallet holds"},
		{"billing.credit_ledger", "UPDATE %s SET amount_micros = amount_micros + 1 WHERE position = 2", "ledger entry 2 does not follow"},
		{"billing.credit_ledger", "UPDATE %s SET unrecovered_micros = 1 WHERE position = 2", "the ledger debited"},
		{"billing.receipts", "UPDATE %s SET amount_cents = amount_cents + 1 WHERE reference = 'pix-0002'", "boreal/oficina: the ledger has"},
		{"billing.receipts", "UPDATE %s SET amount_cents = 1 WHERE reference = 'E00000004'", "aurora: the payout of 2026-09 is"},
		{"billing.document_lines", "UPDATE %s SET sell_cents = sell_cents + 1 WHERE number = 'INV-000002' AND kind = 'mobile'", "the mobile line of INV-000002"},
		{"billing.documents", "UPDATE %s SET cost_cents = 0 WHERE number = 'INV-000002'", "INV-000002 charges 14017 cents at a cost of 0"},
		{"billing.documents", "UPDATE %s SET paid_cents = 0 WHERE number = 'INV-000002'", "INV-000002 is stored as 0 cents paid"},
		{"billing.documents", "UPDATE %s SET prepaid_cents = 9000 WHERE number = 'INV-000006'", "INV-000006 was issued with 9000 cents prepaid"},
		{"billing.documents", "UPDATE %s SET charged_cents = 1 WHERE type = 'shortfall'", "aurora: the close of 2026-10 invoiced the reseller"},
		{"billing.documents", "UPDATE %s SET counted_in_month = NULL", "is marked as counted"},
		{"billing.checkpoints", "UPDATE %s SET carrier_cents = carrier_cents + 1", "its checkpoint holds"},
		{"billing.standings", "UPDATE %s SET cost_cents = 0", "aurora: the close of 2026-10 left 2026-09 at"},
		{"billing.payouts", "UPDATE %s SET margin_cents = margin_cents + 1, net_cents = net_cents + 1", "boreal: the payout of 2026-09 is"},
		{"billing.payout_lines", "UPDATE %s SET sell_cents = sell_cents + 1 WHERE number = 'INV-000002'", "for INV-000002, but the payments give"},
		{"billing.payouts", "UPDATE %s SET month = '2026-01-01'", "no close settled the payout of 2026-01"},
		{"billing.revenue", "UPDATE %s SET cost_cents = cost_cents + 1", "the reports have"},
		{"billing.receipts", "UPDATE %s SET tax_cents = 1 WHERE reference = 'E00000004'", "INV-000012 is stored as 0 cents paid"},
		{"billing.documents", "UPDATE %s SET status = 'cancelled', cancel_reason = 'x' WHERE number = 'INV-000002'", "INV-000002 is cancelled and charges 14017 cents, but its credit notes give 0"},
		{"billing.number_series", "UPDATE %s SET last = last + 1", "the series INV has given out 23 numbers, but has 22 documents"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			tronco := NewExample(t, "../../../example")
			tronco.Contains(tronco.OK("verify"), "Everything adds up")

			tronco.Corrupted = true
			tronco.SQL("ALTER TABLE %s DISABLE TRIGGER USER; "+c.change, c.table, c.table)
			tronco.Fails(c.want, "verify")
		})
	}
}

func TestVerifyNamesACorrectionThatWasTamperedWith(t *testing.T) {
	t.Parallel()
	for change, want := range map[string]string{
		"amount_cents = 501 WHERE kind = 'credit_note'":  "INV-000001 is stored as 1300 cents paid, but its account gives 1301",
		"amount_cents = 3001 WHERE kind = 'credit_note'": "charges 3000 cents, but its credit notes give 3001",
		"amount_cents = -1001 WHERE kind = 'reversal'":   "takes back what p did not pay",
		"fine_cents = -1 WHERE kind = 'reversal'":        "takes back what p did not pay",
	} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			tronco, _ := NewAcme(t, Subscription("a", "committed"))
			tronco.Close("2026-09")
			tronco.Pay("a,2026-09,1000,2026-10-05,p")
			_, err := billing.GiveCreditNote(t.Context(), tronco.DB, Operator, tronco.Now, "INV-000001", 500, "outage")
			dbtest.Must(t, err)
			dbtest.Must(t, billing.Reverse(t.Context(), tronco.DB, Operator, tronco.Now, 1, "p", 200, "chargeback"))
			tronco.OK("verify")

			tronco.Corrupted = true
			tronco.SQL("ALTER TABLE billing.receipts DISABLE TRIGGER USER; UPDATE billing.receipts SET %s", change)
			tronco.Fails(want, "verify")
		})
	}
}
