package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"tronco/internal/domain/rating"
)

var remedies = map[rating.Cause]string{
	rating.UnknownAccount:     "give the account code to a subscription for those days, or set the source's account",
	rating.UnknownDestination: "add the number to prefixes, or to the source's strip_prefixes or internal_numbers",
	rating.Conflict:           "see them with --cause conflict, and pick with tronco cdr resolve",
}

func (s *session) heldCommand() *cobra.Command {
	var (
		cause string
		limit int
	)
	cmd := command("held", "List the calls that are held, by cause", 0, 0, s.migrated(func(ctx context.Context, _ []string) error {
		held, err := rating.ListHeld(ctx, s.DB, s.actor, rating.Cause(cause), limit)
		if err != nil {
			return err
		}
		return s.show(held, func() {
			switch {
			case len(held.Groups) == 0:
				s.say("No calls are held.")
			case cause == "":
				s.showHeldGroups(held.Groups, limit)
			default:
				s.showHeldCalls(held)
			}
		})
	}))
	cmd.Flags().StringVar(&cause, "cause", "", "list single calls with one cause: unknown_account, unknown_destination, conflict,\nor, for those set aside, discarded or not_billable")
	cmd.Flags().IntVar(&limit, "limit", 50, "the most rows to list")
	return cmd
}

func (s *session) showHeldGroups(groups []rating.HeldGroup, limit int) {
	for _, cause := range []rating.Cause{rating.Conflict, rating.UnknownAccount, rating.UnknownDestination} {
		var calls, unlisted int64
		g := newGrid("Source", "What", ">Calls", ">Seconds", "First", "Last")
		for _, group := range groups {
			if group.Cause != cause {
				continue
			}
			if calls += group.Calls; g.Length() == max(1, limit) {
				unlisted++
				continue
			}
			g.row(group.Source, cmp.Or(group.Subject, "(empty)"), count(group.Calls), count(group.Seconds), localTime(group.First), localTime(group.Last))
		}
		s.print(fmt.Sprintf("%s: %s. To release them, %s.", cause, plural(calls, "call"), remedies[cause]), g)
		if unlisted > 0 {
			s.say(" and %s more; raise --limit to see them", count(unlisted))
		}
	}
}

func (s *session) showHeldCalls(held rating.Held) {
	conflicts := slices.ContainsFunc(held.Calls, func(call rating.HeldCall) bool { return call.First != nil })
	g := newGrid(">Held id", "Source", "Call", "", "Start", "Account code", "Number", ">Seconds", "From")
	for _, call := range held.Calls {
		from := fmt.Sprintf("%s:%d (import %d)", call.File, call.Line, call.Import)
		if !conflicts {
			g.row(call.ID, call.Source, call.CallID, "", localTime(call.StartedAt), call.Account, call.Number, call.Seconds, from)
			continue
		}
		g.row(call.ID, call.Source, call.CallID, "first", localTime(call.First.StartedAt), call.First.Account, call.First.Number, call.First.Seconds, "")
		g.row("", "", "", "second", localTime(call.StartedAt), call.Account, call.Number, call.Seconds, from)
	}
	s.print("", g)
	var total int64
	for _, group := range held.Groups {
		total += group.Calls
	}
	if more := total - int64(len(held.Calls)); more > 0 {
		s.say(" and %s more; raise --limit to see them", count(more))
	}
	if conflicts {
		s.say("\nThe first version stands until you pick: tronco cdr resolve HELD_ID --keep first|second|both")
	}
}

func (s *session) resolveCommand() *cobra.Command {
	var resolution rating.Resolution
	cmd := command("resolve [HELD_ID...] --keep first|second|both", "Settle conflicts between two versions of a call", 0, -1,
		s.migrated(func(ctx context.Context, args []string) error {
			if len(args) == 0 && resolution.ImportID == 0 {
				return errors.New("name the conflicts by their held ids, or with --import; see: tronco cdr held --cause conflict")
			}
			for _, arg := range args {
				id, err := strconv.ParseInt(arg, 10, 64)
				if err != nil {
					return fmt.Errorf("%q is not a held id; see: tronco cdr held --cause conflict", arg)
				}
				resolution.IDs = append(resolution.IDs, id)
			}
			settled, err := rating.Resolve(ctx, s.DB, s.actor, resolution)
			if err != nil {
				return err
			}
			return s.show(map[string]int{"settled": settled}, func() { s.say("Settled %s.", plural(settled, "conflict")) })
		}))
	cmd.Flags().StringVar((*string)(&resolution.Keep), "keep", "", "the version that came first, the second, or both if they are two calls at different times")
	cmd.Flags().Int32Var(&resolution.ImportID, "import", 0, "settle every conflict that this import brought")
	return required(cmd, "keep")
}
