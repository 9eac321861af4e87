package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
)

func (s *session) blockCommand() *cobra.Command {
	var reason, note string
	adding := command("add RESELLER/SUBSCRIPTION", "Block a subscription's calls", 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		if err := control.Impose(ctx, s.DB, s.actor, s.Now(), customers.ParseName(args[0]), control.Reason(reason), note); err != nil {
			return err
		}
		return s.show(map[string]string{"blocked": reason}, func() { s.say("%s is blocked: %s.", args[0], reason) })
	}))
	adding.Flags().StringVar(&note, "note", "", "why, for staff")
	lifting := command("lift RESELLER/SUBSCRIPTION", "Lift a block that a person set", 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		if err := control.Lift(ctx, s.DB, s.actor, customers.ParseName(args[0]), control.Reason(reason)); err != nil {
			return err
		}
		return s.show(map[string]string{"lifted": reason}, func() { s.say("Lifted the %s block of %s.", reason, args[0]) })
	}))
	for _, cmd := range []*cobra.Command{adding, lifting} {
		cmd.Flags().StringVar(&reason, "reason", string(control.Manual), "manual or overdue")
	}
	return group("block", "See why subscriptions cannot call, and block them by hand", s.blockListCommand(), adding, lifting)
}

func (s *session) blockListCommand() *cobra.Command {
	var history bool
	cmd := command("list", "List the blocks in force", 0, 0, s.migrated(func(ctx context.Context, _ []string) error {
		filters := map[string]string{}
		if !history {
			filters["in_force"] = "true"
		}
		blocks, err := control.Blocks.All(ctx, s.DB, s.actor, filters)
		if err != nil {
			return err
		}
		return s.show(blocks, func() {
			g := newGrid("Account", "Reason", "Since", "By", "Lifted", "Note")
			for _, b := range blocks {
				lifted := ""
				if b.LiftedAt != nil {
					lifted = localTime(*b.LiftedAt)
				}
				g.row(b.Name(), b.Reason, localTime(b.BlockedAt), b.BlockedBy, lifted, b.Note)
			}
			if s.print("", g); len(blocks) == 0 {
				s.say("Nothing is blocked.")
			}
		})
	}))
	cmd.Flags().BoolVar(&history, "history", false, "list those that were lifted too")
	return cmd
}
