package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/credit"
	"tronco/internal/domain/customers"
)

func (s *session) walletCommand() *cobra.Command {
	adjustment := &billing.Receipt{Kind: billing.Adjustment}
	adjust := s.receiptCommand("adjust RESELLER/SUBSCRIPTION", "Grant credit to a wallet or, with an amount below zero, take some away", adjustment)
	adjust.Flags().BoolVar(&adjustment.ByReseller, "by-reseller", false, "the reseller grants it, and it comes out of its next payout")
	return group("wallet", "See and fund prepaid wallets", s.walletListCommand(), s.walletShowCommand(),
		s.receiptCommand("deposit RESELLER/SUBSCRIPTION", "Record money paid into a wallet", &billing.Receipt{Kind: billing.Deposit}), adjust)
}

func (s *session) walletListCommand() *cobra.Command {
	return command("list", "List the wallets and their balances", 0, 0, s.migrated(func(ctx context.Context, _ []string) error {
		wallets, err := credit.Wallets.All(ctx, s.DB, s.actor, nil)
		if err != nil {
			return err
		}
		slices.SortFunc(wallets, func(a, b credit.Wallet) int { return a.Name().Compare(b.Name()) })
		return s.show(wallets, func() {
			g := newGrid("Wallet", ">Balance in R$")
			for _, wallet := range wallets {
				g.row(wallet.Name(), wallet.Balance.Cents().Reais())
			}
			if s.print("", g); len(wallets) == 0 {
				s.say("There are no prepaid subscriptions.")
			}
		})
	}))
}

func (s *session) walletShowCommand() *cobra.Command {
	var limit int
	cmd := command("show RESELLER/SUBSCRIPTION", "Show a wallet and the end of its ledger", 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		wallet, err := credit.Statement(ctx, s.DB, s.actor, customers.ParseName(args[0]), limit)
		if err != nil {
			return err
		}
		return s.show(wallet, func() {
			s.say("%s holds R$ %s.", wallet.Name(), wallet.Balance.Cents().Reais())
			g := newGrid(">Entry", "Booked", "Kind", "For", ">Amount", ">Unrecovered", ">Balance")
			for _, e := range wallet.Ledger {
				if e.CallStartedAt != nil {
					e.Reference = localTime(*e.CallStartedAt)
				}
				g.row(e.Position, localTime(e.CreatedAt), e.Kind, e.Reference, e.Amount.AllDecimals(), e.Unrecovered.AllDecimals(), e.BalanceAfter.AllDecimals())
			}
			s.print("Latest entries", g)
		})
	}))
	cmd.Flags().IntVar(&limit, "limit", 20, "the most entries to show")
	return cmd
}
