package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tronco/internal/workflow/demo"
	"tronco/internal/workflow/verify"
)

func (s *session) verifyCommand() *cobra.Command {
	return command("verify", "Recompute the books from calls, terms and receipts, and name each difference", 0, 0,
		s.migrated(func(ctx context.Context, _ []string) error {
			result, err := verify.Verify(ctx, s.DB, s.actor)
			if err != nil {
				return err
			}
			if err := s.show(result, func() { s.showVerified(result) }); err != nil || result.Found == 0 {
				return err
			}
			return fmt.Errorf("found %s", plural(result.Found, "difference"))
		}))
}

func (s *session) showVerified(result *verify.Result) {
	for _, difference := range result.Differences {
		s.say("%s: %s", cmp.Or(difference.String(), "carrier"), difference.Message)
	}
	if more := result.Found - len(result.Differences); more > 0 {
		s.say("and %s more", count(more))
	}
	s.say("Checked %s, %s, %s and %s.",
		plural(result.Calls, "call"), plural(result.Wallets, "wallet"), plural(result.Documents, "document"), plural(result.Payouts, "payout"))
	if result.Awaiting > 0 {
		s.say("Closed months that have changed since, counted by subscription: %s. The next close adjusts them.", count(result.Awaiting))
	}
	if result.Found == 0 {
		s.say("Everything adds up.")
	}
}

func (s *session) demoCommand() *cobra.Command {
	return command("demo", "Fill an empty installation with an invented carrier and its recent months", 0, 0,
		s.connected(func(ctx context.Context, _ []string) error {
			if _, err := s.DB.Migrate(ctx); err != nil {
				return err
			}
			result, err := demo.Run(ctx, s.DB, s.Now())
			if err != nil {
				return err
			}
			return s.show(result, func() {
				if len(result.Months) == 0 {
					s.say("The demo has been changed since it was made, so its data is left as it is.")
				} else {
					s.showDemoMonths(result)
				}
				g := newGrid("Portal", "Address", "E-mail", "Password")
				for _, login := range result.Logins {
					g.row(login.Portal, s.Site.Address(login.Reseller)+map[string]string{"Customer": "/app"}[login.Portal], login.Email, login.Password)
				}
				s.print("The portals, once tronco serve is running. Each run makes new passwords.", g)
			})
		}))
}

func (s *session) showDemoMonths(result *demo.Result) {
	s.say("An invented carrier, with its calls up to today. Amounts are in R$.\n")
	s.showCounts(result.Calls)
	g := newGrid(append([]string{"Month", ">Documents"}, amountHeadings...)...)
	for _, report := range result.Months {
		g.row(append([]any{report.Month, count(len(report.Documents))}, amounts(report.Documents...)...)...)
	}
	s.print("Billed to customers, by month", g)
	latest := result.Months[len(result.Months)-1]
	s.say("\nThe close of %s", latest.Month)
	s.showTotals(latest)
	s.showSettlement(latest)
	s.say("\nNext, try: tronco cycle report %s --lines, tronco wallet list, or tronco verify", latest.Month)
}

// sqlCommand is the way into the embedded cluster, whose socket moves with each start.
func (s *session) sqlCommand() *cobra.Command {
	return command("sql [-- PSQL_ARGUMENTS...]", "Open psql on the embedded database", 0, -1, s.connected(func(ctx context.Context, args []string) error {
		if s.Embedded == nil {
			return errors.New("TRONCO_DATABASE_URL is set, so use psql on that server directly")
		}
		psql, err := s.Embedded.Client(ctx, "psql", args...)
		if err != nil {
			return err
		}
		psql.Stdin, psql.Stdout, psql.Stderr = s.Stdin, s.Stdout, s.Stderr
		return psql.Run()
	}))
}
