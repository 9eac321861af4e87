package closing_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	. "tronco/internal/app/apptest"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/dbtest"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/apply"
	"tronco/internal/workflow/demo"
)

var seeds = flag.Uint64("seeds", 4, "how many seeds the property tests try; a failure names its seed")

var first = calendar.Date(2026, 9, 1).Month()

// forEachSeed gives a test an invented carrier, with its setup and two months of calls.
func forEachSeed(t *testing.T, test func(t *testing.T, random *rand.Rand, setup string, calls []rating.Call)) {
	t.Helper()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			carrier := demo.NewCarrier(seed, demo.Size{Resellers: 3, Subscriptions: 24, Calls: 3000}, first)
			var calls []rating.Call
			for day := first.First(); day < (first + 2).First(); day++ {
				calls = append(calls, carrier.Calls(day)...)
			}
			test(t, rand.New(rand.NewPCG(seed, 1)), string(carrier.Setup(first+1)), calls)
		})
	}
}

// importSideBySide shuffles the calls, cuts them into files that overlap, and imports those all at once.
func importSideBySide(tronco *Tronco, random *rand.Rand, calls []rating.Call, meanwhile func() error) {
	tronco.Helper()
	source, err := rating.FindSource(tronco.Context(), tronco.DB, Operator, "pulse")
	dbtest.Must(tronco, err)
	calls = slices.Clone(calls)
	random.Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
	var imports errgroup.Group
	for rest := calls; len(rest) > 0; {
		length := min(len(rest), 1+random.IntN(len(calls)/2))
		file := slices.Concat(rest[:length], calls[:random.IntN(len(calls)/4)])
		input := rating.Input{
			Source: source, Calls: &demo.Reader{Calls: file}, Now: tronco.Now, BatchSize: 100 + random.IntN(900), Lanes: 1 + random.IntN(3),
		}
		imports.Go(func() error {
			_, err := rating.Import(tronco.Context(), tronco.DB, Operator, input)
			return err
		})
		rest = rest[length:]
	}
	if meanwhile != nil {
		imports.Go(meanwhile)
	}
	dbtest.Must(tronco, imports.Wait())
}

func inOrder(t *testing.T, setup string, calls []rating.Call) *Tronco {
	t.Helper()
	tronco := New(t)
	tronco.Apply(setup)
	source, err := rating.FindSource(t.Context(), tronco.DB, Operator, "pulse")
	dbtest.Must(t, err)
	_, err = rating.Import(t.Context(), tronco.DB, Operator, rating.Input{Source: source, Calls: &demo.Reader{Calls: calls}, Now: tronco.Now})
	dbtest.Must(t, err)
	return tronco
}

func closeAll(tronco *Tronco) (text string) {
	tronco.Helper()
	for month := first; month < first+3; month++ {
		report := tronco.Close(month.String())
		report.ClosedAt = time.Time{}
		text += fmt.Sprintf("%+v\n", report)
	}
	return text + tronco.OK("wallet", "list", "--json")
}

func TestShufflingSplittingRepeatingAndImportingSideBySideChangeNoDocument(t *testing.T) {
	t.Parallel()
	forEachSeed(t, func(t *testing.T, random *rand.Rand, setup string, calls []rating.Call) {
		t.Helper()
		tronco := New(t)
		tronco.Apply(setup)
		importSideBySide(tronco, random, calls, nil)
		tronco.Equal(closeAll(tronco), closeAll(inOrder(t, setup, calls)))
	})
}

// amend changes every reseller's cost, the cadence, and the destination of one area's mobiles.
func amend(setup string) string {
	return strings.ReplaceAll(setup, "tier: T2, commitment_cents: 120000", "tier: T1, commitment_cents: 120000") +
		"cadences: [{from: 2026-09-20, minimum_seconds: 60, increment_seconds: 60}]\n" +
		"prefixes: [{prefix: '+55219', destination: landline_br, from: 2026-09-05, until: 2026-10-12}]\n"
}

func TestAChangeOfTermsDuringAnImportLeavesNoCallAtTheOldOnes(t *testing.T) {
	t.Parallel()
	forEachSeed(t, func(t *testing.T, random *rand.Rand, setup string, calls []rating.Call) {
		t.Helper()
		tronco := New(t)
		tronco.Apply(setup)
		importSideBySide(tronco, random, calls, func() error {
			for stored := "0"; stored == "0"; time.Sleep(time.Millisecond) {
				var err error
				if stored, err = tronco.Query(Operator.Scope, "SELECT count(*) FROM rating.rated_calls"); err != nil {
					return err
				}
			}
			_, err := apply.Apply(t.Context(), tronco.DB, Operator, strings.NewReader(amend(setup)), apply.Options{Now: tronco.Now})
			return err
		})
		tronco.OK("verify")
		tronco.Equal(closeAll(tronco), closeAll(inOrder(t, amend(setup), calls)))
	})
}

func TestLateCallsAndAmendmentsAddUpToWhatARightFirstCloseGives(t *testing.T) {
	t.Parallel()
	const billed = "SELECT subscription_id, month, sum(sell_cents), sum(cost_cents) FROM billing.document_lines GROUP BY 1, 2 ORDER BY 1, 2"
	forEachSeed(t, func(t *testing.T, random *rand.Rand, setup string, calls []rating.Call) {
		t.Helper()
		tronco := inOrder(t, setup, slices.DeleteFunc(slices.Clone(calls), func(rating.Call) bool { return random.IntN(5) == 0 }))
		tronco.Close(first.String())
		tronco.Apply(amend(setup))
		importSideBySide(tronco, random, calls, func() error {
			if output := tronco.Pipe("", "cycle", "close", (first + 1).String()); output.Status != 0 {
				return fmt.Errorf("closing: %s", output.Stderr)
			}
			return nil
		})
		right := inOrder(t, amend(setup), calls)
		closeAll(tronco)
		closeAll(right)
		tronco.Equal(tronco.SQL(billed), right.SQL(billed))
		tronco.Equal(tronco.OK("wallet", "list", "--json"), right.OK("wallet", "list", "--json"))
	})
}
