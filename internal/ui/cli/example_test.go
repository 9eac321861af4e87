package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/platform/dbtest"
)

const example = "../../../example/"

// expected has the fields of the example's files, and no others.
type expected struct {
	Import    map[string]int
	Month     string
	Documents []struct {
		Reseller, Subscription, Type string
		Lines                        []struct {
			Kind, Month string
			Sell        int `json:"sell_cents"`
			Cost        int `json:"cost_cents"`
		}
		Charged int `json:"charged_cents"`
		Cost    int `json:"cost_cents"`
		Prepaid int `json:"prepaid_cents"`
		Due     int `json:"due_cents"`
	}
	ResellerInvoices []struct {
		Reseller   string
		Cost       int `json:"cost_cents"`
		Minimum    int `json:"minimum_cents"`
		Adjustment int `json:"adjustment_cents"`
		Charged    int `json:"charged_cents"`
	} `json:"reseller_invoices"`
	Payouts []struct {
		Reseller, Month, Status string
		Margin                  int `json:"margin_cents"`
		Shortfall               int `json:"shortfall_cents"`
		Adjustment              int `json:"adjustment_cents"`
		Net                     int `json:"net_cents"`
	}
}

func TestTheExamplesFourMonths(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	tronco.OK("migrate")
	tronco.Contains(tronco.Pipe("", "apply", example+"setup.yaml").Stderr, "warning: plan aurora/atacado sells mobile below")
	reports := map[string]string{}
	for _, month := range []string{"2026-09", "2026-10", "2026-11", "2026-12"} {
		counts := JSON[map[string]int](tronco, "cdr", "import", "--source", "pulse", example+"calls-"+month+".csv")
		if month != "2026-09" {
			tronco.OK("payment", "import", example+"payments-"+month+".csv")
		}
		tronco.OK("cycle", "close", month)
		got := JSON[expected](tronco, "cycle", "report", month)
		got.Import, reports[month] = counts, tronco.OK("cycle", "report", month, "--json")

		var want expected
		content, err := os.ReadFile(example + "expected-" + month + ".json")
		dbtest.Must(t, err)
		dbtest.Must(t, json.Unmarshal(content, &want))
		tronco.Equal(got, want)
		if month == "2026-09" {
			tronco.OK("apply", example+"setup-amended.yaml")
		}
		tronco.OK("verify")
	}
	for month, report := range reports {
		tronco.Equal(tronco.OK("cycle", "report", month, "--json"), report)
	}

	var numbers []string
	for month := range reports {
		for _, list := range JSON[map[string]any](tronco, "cycle", "report", month) {
			records, _ := list.([]any)
			for _, record := range records {
				if fields, _ := record.(map[string]any); fields["number"] != nil {
					numbers = append(numbers, fmt.Sprint(fields["number"]))
				}
			}
		}
	}
	slices.Sort(numbers)
	tronco.Equal([]any{len(slices.Compact(numbers)), numbers[38], numbers[46]}, "[47 INV-000039 STM-000008]")

	table := tronco.OK("cycle", "report", "2026-12", "--reseller", "boreal", "--lines")
	tronco.Contains(table, "Hotel Maré Alta Ltda.", "1.081,21", "for 2026-11", "31/31 of 199,00", "to be paid out")
	tronco.Contains(tronco.OK("wallet", "show", "boreal/oficina"), "close", "2026-12")
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	tronco.Fails(`unknown command "clos"`, "cycle", "clos")
	tronco.Fails("usage: tronco cycle close YYYY-MM", "cycle", "close")
	tronco.Fails(`"September" is not a month`, "cycle", "close", "September")
	tronco.Fails("no such file", "apply", "missing.yaml")
	tronco.Fails(`there is no reseller "nobody"`, "wallet", "show", "nobody/a")
	tronco.Fails("must be one of unknown_account", "cdr", "held", "--cause", "why")
}
