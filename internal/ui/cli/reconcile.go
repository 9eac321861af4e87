package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tronco/internal/connector/cdrtable"
	"tronco/internal/domain/reconciliation"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// reconciled is a run with its days. The accounts and the calls are there for a run of one day.
type reconciled struct {
	reconciliation.Run
	Days        []reconciliation.ComparedDay     `json:"days"`
	Accounts    []reconciliation.ComparedAccount `json:"accounts,omitzero"`
	Differences []reconciliation.DifferingCall   `json:"differences,omitzero"`
}

// People are shown this many of a day's accounts and calls, which have the gravest first.
const mostReconciled = 50

func (s *session) reconcileCommand() *cobra.Command {
	var (
		request reconciliation.Request
		account string
	)
	cmd := command("reconcile --source NAME", "Compare calls, seconds and prices with the switch's own", 0, 0, s.migrated(func(ctx context.Context, _ []string) error {
		request.From = cmp.Or(request.From, calendar.DayOf(s.Now())-1)
		id, err := reconciliation.Add(ctx, s.DB, s.actor, request)
		if err != nil {
			return err
		}
		if err := reconciliation.Perform(ctx, s.DB, s.actor, cdrtable.Open, id); err != nil {
			return err
		}
		result, err := s.readReconciled(ctx, id, account)
		if err != nil {
			return err
		}
		return s.show(result, func() { s.showReconciled(result) })
	}))
	cmd.Long = `Compare a source's calls, seconds and prices with the switch's own, for each day of a period. For one day, or one
account, it also lists the accounts and the calls that differ. The run is kept, and shown under Reconciliation.`
	cmd.Flags().StringVar(&request.Source, "source", "", "the source, as named in the setup")
	cmd.Flags().Var(dayFlag{&request.From}, "from", "the first day; by default, yesterday")
	cmd.Flags().Var(dayFlag{&request.Until}, "until", "the first day that is left out; by default, the day after --from")
	cmd.Flags().StringVar(&account, "account", "", "list only this account code and its calls")
	return required(cmd, "source")
}

func (s *session) readReconciled(ctx context.Context, id int32, account string) (r reconciled, err error) {
	filters := map[string]string{"run": fmt.Sprint(id)}
	if r.Run, err = reconciliation.Find(ctx, s.DB, s.actor, id); err != nil {
		return r, err
	}
	if r.Days, err = reconciliation.Days.All(ctx, s.DB, s.actor, filters); err != nil || len(r.Days) > 1 && account == "" {
		return r, err
	}
	if account != "" {
		filters["accountcode"] = account
	}
	if r.Accounts, err = reconciliation.Accounts.All(ctx, s.DB, s.actor, filters); err != nil {
		return r, err
	}
	r.Differences, err = reconciliation.Differences.All(ctx, s.DB, s.actor, filters)
	return r, err
}

func totalsGrid(first ...string) grid {
	return newGrid(append(first, ">Calls", ">Seconds", ">Billed seconds", ">Price, R$", "Calls that differ")...)
}

func totalsCells(t reconciliation.Totals, first ...any) []any {
	var reasons []string
	for _, reason := range reconciliation.Reasons {
		if calls := t.Reasons[reason]; calls > 0 {
			reasons = append(reasons, count(calls)+" "+string(reason))
		}
	}
	return append(first, count(t.Switch.Calls)+" / "+count(t.Ours.Calls), count(t.Switch.Seconds)+" / "+count(t.Ours.Seconds), count(t.Switch.Billed)+" / "+count(t.Ours.Billed),
		money.Micros(t.Switch.Price).Reais()+" / "+money.Micros(t.Ours.Price).Reais(), strings.Join(reasons, ", "))
}

func describeVersion(v *reconciliation.CallVersion) string {
	if v == nil {
		return ""
	}
	text := fmt.Sprintf("%s to %s, %d s", v.Account, v.Number, v.Seconds)
	if v.Billed != nil {
		text += fmt.Sprintf(", billed %d s", *v.Billed)
	}
	if v.Price != nil {
		text += ", R$ " + money.Micros(*v.Price).Reais()
	}
	return text
}

func (s *session) showReconciled(r reconciled) {
	s.say("Run %d. Each pair of figures is the switch's, and then ours.", r.ID)
	g := totalsGrid("Day")
	for _, day := range r.Days {
		g.row(totalsCells(day.Totals, day.Day)...)
	}
	if len(r.Days) > 1 {
		g.AppendFooter(totalsCells(r.Totals, "Total"))
	}
	s.print("", g)
	g = totalsGrid("Day", "Account")
	for _, a := range r.Accounts[:min(len(r.Accounts), mostReconciled)] {
		g.row(totalsCells(a.Totals, a.Day, a.Account)...)
	}
	s.print("Accounts", g)
	g = newGrid("Id", "Start", "Why", "The switch", "Ours")
	for _, d := range r.Differences[:min(len(r.Differences), mostReconciled)] {
		g.row(d.CallID, localTime(d.StartedAt), strings.TrimSpace(string(d.Reason)+" "+d.Note), describeVersion(d.Switch), describeVersion(d.Ours))
	}
	s.print("Calls that differ", g)
	if max(len(r.Accounts), len(r.Differences)) > mostReconciled {
		s.say("\nOnly the first %d are shown. For more, add --account or --json.", mostReconciled)
	}
	if r.Accounts == nil && r.Totals.Differing > 0 {
		s.say("\nTo see a day's accounts and calls: tronco cdr reconcile --source %s --from DAY", r.Source)
	}
	if r.Totals.Reasons[reconciliation.MissingHere] > 0 {
		s.say("\nTo bring in a day's missing calls: tronco cdr pull --source %s --day DAY", r.Source)
	}
	if r.Totals.PricesLookLikeCents() {
		s.say("\nThe switch's prices are read as reais, and are so far above ours that they may be centavos.")
	}
}
