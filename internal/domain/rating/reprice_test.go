package rating_test

import (
	"testing"

	. "tronco/internal/app/apptest"
)

func TestAmendingAClosedMonthPostsOnlyTheDifference(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		edits []string
		want  string
	}{
		"a cheaper tier": {
			[]string{"tier: T1, commitment_cents: 0, billing", "tier: T2, commitment_cents: 5000, billing"},
			"a invoice: adjustment 2026-09 0/-60, due 0\nb invoice: due 0",
		},
		"a plan change": {
			[]string{"code: a, plans: [{plan: metered, from: 2026-09-01}", "code: a, plans: [{plan: metered, from: 2026-09-01}, {plan: pooled, from: 2026-09-07}"},
			"a invoice: adjustment 2026-09 608/0, package 1000/0, due 1608\nb invoice: due 0",
		},
		"an account code that was another subscription's": {
			[]string{"{accountcode: a, from: 2026-09-01}", "", "{accountcode: b,", "{accountcode: a, from: 2026-09-01}, {accountcode: b,"},
			"a invoice: adjustment 2026-09 -240/-120, due 0\nb invoice: adjustment 2026-09 240/120, due 240",
		},
		"an earlier end": {
			[]string{"{code: a,", "{code: a, until: 2026-09-10,"},
			"a invoice: adjustment 2026-09 -240/-120, due 0\nb invoice: due 0",
		},
		"a forgotten DID": {
			[]string{"{code: b,", "{code: b, dids: [{number: '1130001000', from: 2026-09-16}],"},
			"a invoice: due 0\nb invoice: adjustment 2026-09 300/150, did 600/300, due 900",
		},
		"a prefix": {
			[]string{"resellers:", "prefixes: [{prefix: 551199, destination: landline_br, from: 2026-09-01}]\nresellers:"},
			"a invoice: adjustment 2026-09 -120/-60, due 0\nb invoice: due 0",
		},
		"the cadence": {
			[]string{"resellers:", "cadences: [{from: 2026-09-10, minimum_seconds: 900, increment_seconds: 60}]\nresellers:"},
			"a invoice: adjustment 2026-09 120/60, due 120\nb invoice: due 0",
		},
		"a later start of billing": {
			[]string{"    contracts:", "    billing_starts: 2026-10-01\n    contracts:"},
			"a invoice: adjustment 2026-09 -240/-120, due 0\nb invoice: due 0",
		},
		"a new markup, which no subscription takes up": {
			[]string{"markup_pct: 100", "markup_pct: 200"},
			"a invoice: due 0\nb invoice: due 0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tronco, setup := NewAcme(t, Subscription("a", "metered"), Subscription("b", "metered"))
			tronco.Import(call(1, "a", tenth, 600, Mobile))
			tronco.Close("2026-09")
			before := tronco.OK("cycle", "report", "2026-09", "--json")

			amended := tronco.Edit(setup, c.edits...)
			tronco.Apply(amended)
			tronco.OK("verify")
			tronco.Contains(tronco.Apply(amended), "Nothing to change")
			tronco.Equal(Documents(tronco.Close("2026-10")), c.want)
			tronco.Equal(tronco.OK("cycle", "report", "2026-09", "--json"), before)
			for _, document := range tronco.Close("2026-11").Documents {
				for _, line := range document.Lines {
					tronco.Equal(line.Month, "")
				}
			}
		})
	}
}

func TestRepricingReversesDebitsAndLosesNoCall(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered", prepaid))
	tronco.Import(call(1, "a", tenth, 600, Mobile), call(2, "a", "2026-09-20 10:00:00", 6000, Mobile))
	tronco.Equal(tronco.Balance("a"), 0)

	tronco.Contains(tronco.Apply(tronco.Edit(setup, "{code: a,", "{code: a, until: 2026-09-15,")), "0 released from hold, 1 repriced")
	tronco.Equal(tronco.Balance("a"), 760) // only what the second call had taken comes back
	tronco.Contains(tronco.OK("cdr", "held"), "unknown_account: 1 call")

	tronco.Contains(tronco.Apply(tronco.Edit(setup, "{code: a,", "{code: a, until: null,")), "1 released from hold")
	tronco.Equal(tronco.SQL("SELECT kind, amount_micros / 10000, unrecovered_micros / 10000 FROM billing.credit_ledger WHERE position > 2 ORDER BY position"),
		"call -760 1640\nreversal 760 -1640\ncall -760 1640")
	tronco.Equal(tronco.SQL("SELECT actor <> '', via, after ->> 'calls' FROM audit.audit_log WHERE subject = 'rating.repricings'"), "t apply 1")
}

func TestACloseRepricesWhatWasChangedInSQL(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	tronco.Import(call(1, "a", tenth, 600, Mobile))
	tronco.SQL("UPDATE pricing.reseller_contracts SET tier = 'T2', commitment_cents = 5000")
	tronco.Equal(Documents(tronco.Close("2026-09")), "a invoice: mobile 240/60, due 240")
}

func TestAMistypedFixedAccountCanBePutRight(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"), Subscription("b", "metered"))
	row := call(1, "a", tenth, 60, Landline)
	tronco.Import(row)
	const holder = "SELECT subscription_id FROM rating.rated_calls"
	for _, step := range []struct{ account, want string }{{"{fixed: typo}", ""}, {"{fixed: b}", "2"}, {"null", "1"}} {
		tronco.Apply("sources: [{name: pulse, account: " + step.account + "}]")
		tronco.Equal(tronco.SQL(holder), step.want)
		tronco.Equal(tronco.Import(row).Duplicate, 1)
	}
}
