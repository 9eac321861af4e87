package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"tronco/internal/domain/identity"
)

func (s *session) userCommand() *cobra.Command {
	return group("user", "Make the first administrator, hand out links, and let people back in",
		s.userCreateCommand(), s.userListCommand(),
		s.onUser("link", "Print a link at which a user sets their password", s.printLink),
		s.changeUser("disable", "Shut a user out, and revoke their sessions and tokens", identity.UserChange{Disabled: new(true)}),
		s.changeUser("enable", "Let a disabled user log in again", identity.UserChange{Disabled: new(false)}),
		s.changeUser("reset-totp", "Remove a user's lost second factor", identity.UserChange{ResetTOTP: true}))
}

func (s *session) userCreateCommand() *cobra.Command {
	var (
		in        identity.Invitation
		fromStdin bool
	)
	cmd := command("create EMAIL", "Add a user, and print the link at which they set their password", 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		var password string
		if fromStdin {
			lines := bufio.NewScanner(s.Stdin)
			lines.Scan()
			if password = lines.Text(); identity.CheckPassword("password", password) != nil {
				return identity.CheckPassword("password", password)
			}
		}
		if in.Email = args[0]; in.Roles == nil {
			in.Roles = []string{firstRole(in)}
		}
		user, err := identity.Invite(ctx, s.DB, s.actor, s.Now(), in)
		if err != nil {
			return err
		}
		if !fromStdin {
			return s.printLink(ctx, user.ID)
		}
		if err := identity.GivePassword(ctx, s.DB, s.actor, user.ID, password); err != nil {
			return err
		}
		return s.show(map[string]string{"id": user.ID, "email": user.Email}, func() { s.say("%s can log in at %s", user.Email, s.Site.Address(user.Reseller)) })
	}))
	cmd.Flags().StringVar(&in.Name, "name", "", "the person's name")
	cmd.Flags().StringSliceVar(&in.Roles, "role", nil, "a role (default vc1_admin, reseller_owner or customer_admin, by whose user it is)")
	cmd.Flags().StringVar(&in.Reseller, "reseller", "", "the reseller whose user it is, if not the carrier's")
	cmd.Flags().Func("customer", "the CPF or CNPJ of that reseller's customer whose user it is", func(text string) error { return in.Customer.UnmarshalText([]byte(text)) })
	cmd.Flags().BoolVar(&fromStdin, "password-stdin", false, "read the password from standard input, and print no link")
	return cmd
}

func firstRole(in identity.Invitation) string {
	switch {
	case in.Customer != "":
		return "customer_admin"
	case in.Reseller != "":
		return "reseller_owner"
	}
	return "vc1_admin"
}

func (s *session) printLink(ctx context.Context, id string) error {
	var link identity.Link
	if err := identity.IssueLink(ctx, s.DB, s.actor, s.Now(), id, func(made identity.Link) error { link = made; return nil }); err != nil {
		return err
	}
	address := s.Site.LinkAddress(link)
	return s.show(map[string]any{"id": id, "email": link.Email, "link": address, "code": link.Code, "expires_at": link.ExpiresAt.UTC()}, func() {
		s.say("%s sets a password at this address, once, until %s:\n%s", link.Email, localTime(link.ExpiresAt), address)
	})
}

// onUser is a command about one user.
func (s *session) onUser(name, summary string, run func(ctx context.Context, id string) error) *cobra.Command {
	var reseller string
	cmd := command(name+" EMAIL", summary, 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		id, err := identity.UserID(ctx, s.DB, s.actor, reseller, args[0])
		if err != nil {
			return err
		}
		return run(ctx, id)
	}))
	cmd.Flags().StringVar(&reseller, "reseller", "", "the reseller at whose host they log in, if not the carrier's")
	return cmd
}

func (s *session) changeUser(name, summary string, change identity.UserChange) *cobra.Command {
	return s.onUser(name, summary, func(ctx context.Context, id string) error {
		user, err := identity.ChangeUser(ctx, s.DB, s.actor, s.Now(), id, change)
		if err != nil {
			return err
		}
		return s.showUsers([]identity.User{user})
	})
}

func (s *session) userListCommand() *cobra.Command {
	return command("list", "List the users, and who is waiting for a link", 0, 0, s.migrated(func(ctx context.Context, _ []string) error {
		users, err := identity.Users.All(ctx, s.DB, s.actor, nil)
		if err != nil {
			return err
		}
		return s.showUsers(users)
	}))
}

func (s *session) showUsers(users []identity.User) error {
	return s.show(users, func() {
		g := newGrid("E-mail", "Of", "Roles", "Status", "Second factor", "Waits for a link")
		for _, u := range users {
			g.row(u.Email, cmp.Or(strings.TrimSpace(u.Reseller+" "+u.Customer), "the carrier"), strings.Join(u.Roles, ", "), u.Status, yes(u.HasTOTP), yes(u.LinkWanted))
		}
		if s.print("", g); len(users) == 0 {
			s.say("There are no users. Make the first administrator with: tronco user create EMAIL")
		}
	})
}

func yes(is bool) string {
	if is {
		return "yes"
	}
	return ""
}

func (s *session) tokenCommand() *cobra.Command {
	listing := command("list", "List the sessions and tokens that are not revoked", 0, 0, s.migrated(func(ctx context.Context, _ []string) error {
		tokens, err := identity.Tokens.All(ctx, s.DB, s.actor, nil)
		if err != nil {
			return err
		}
		return s.show(tokens, func() {
			g := newGrid("Id", "Kind", "Of", "Name", "Starts with", "Last used", "Expires")
			for _, t := range tokens {
				g.row(t.ID, t.Kind, t.User+t.Source, t.Name, t.Hint, localTime(t.LastUsedAt), localTime(t.ExpiresAt))
			}
			if s.print("", g); len(tokens) == 0 {
				s.say("There are no tokens.")
			}
		})
	}))
	revoking := command("revoke ID", "Revoke a session or a token", 1, 1, s.migrated(func(ctx context.Context, args []string) error {
		if err := identity.Revoke(ctx, s.DB, s.actor, args[0]); err != nil {
			return err
		}
		return s.show(map[string]string{"revoked": args[0]}, func() { s.say("Revoked.") })
	}))
	return group("token", "Make and revoke API tokens", s.tokenCreateCommand(), listing, revoking)
}

func (s *session) tokenCreateCommand() *cobra.Command {
	var (
		request         identity.TokenRequest
		email, reseller string
	)
	cmd := command("create --source NAME | --user EMAIL", "Print a new token, and nothing else", 0, 0, s.migrated(func(ctx context.Context, _ []string) (err error) {
		if (email == "") == (request.Source == "") {
			return errors.New("say whose token it is, with either --source or --user")
		}
		if email != "" {
			if request.UserID, err = identity.UserID(ctx, s.DB, s.actor, reseller, email); err != nil {
				return err
			}
		}
		secret, err := identity.CreateToken(ctx, s.DB, s.actor, s.Now(), request)
		if err != nil {
			return err
		}
		return s.show(secret, func() { s.say("%s", secret.Token) })
	}))
	cmd.Flags().StringVar(&request.Source, "source", "", "a source, whose calls it can authorise, end and send")
	cmd.Flags().StringVar(&email, "user", "", "a user, as whom it acts")
	cmd.Flags().StringVar(&reseller, "reseller", "", "the reseller at whose host that user logs in")
	cmd.Flags().StringSliceVar(&request.Scope, "scope", nil, "a user's token's permissions (default all that the user holds now)")
	cmd.Flags().StringVar(&request.Name, "name", "", "what it is for")
	cmd.Flags().Int32Var(&request.Days, "days", identity.DefaultTokenDays, "how long it lasts")
	return cmd
}
