// Package cli is the command line. Each command parses its input, calls one operation as the
// carrier's operator, and prints the result: a table for a person, or with --json for a script.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/user"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tronco/internal/connector/storage"
	"tronco/internal/domain/control"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/cluster"
	"tronco/internal/platform/database"
)

// Environment is all that a run takes from outside.
type Environment struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Now            func() time.Time
	Site           tenancy.Site
	Connect        func(context.Context) (*Connection, error)
	OpenFiles      func(context.Context) (*storage.Bucket, error)
	Serve          func(context.Context, Environment, *database.DB, Listeners) error
}

// Connection is an open database.
type Connection struct {
	DB *database.DB
	// Embedded is the cluster that the database is in, or nil for an outside server.
	Embedded *cluster.Cluster
}

// Close lets go of the database.
func (c *Connection) Close() error {
	if c.DB != nil {
		c.DB.Close()
	}
	if c.Embedded == nil {
		return nil
	}
	return c.Embedded.Close()
}

// session is one run of a command.
type session struct {
	Environment
	*Connection
	actor  identity.Actor
	out    *bufio.Writer
	asJSON bool
}

// Run runs a command line and returns its exit status.
func Run(ctx context.Context, env Environment) int {
	name := "operator"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	s := &session{Environment: env, actor: identity.Operator(name, "cli"), out: bufio.NewWriter(env.Stdout)}
	root := group("tronco", "Price calls and bill them, for a carrier and its resellers",
		s.migrateCommand(), s.applyCommand(), s.schemaCommand(), s.cdrCommand(), s.cycleCommand(),
		s.invoiceCommand(), s.paymentCommand(), s.walletCommand(), s.blockCommand(), s.serveCommand(), s.userCommand(), s.tokenCommand(),
		s.legacyCommand(), s.verifyCommand(), s.demoCommand(), s.sqlCommand())
	root.Long = root.Short + `.

The data is in the PostgreSQL that TRONCO_DATABASE_URL names. With none, tronco runs its own
in TRONCO_DATA_DIR, with the programs in TRONCO_PG_BIN or wherever they are installed.`
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().BoolVar(&s.asJSON, "json", false, "print JSON, for a script")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see: %s --help", err, cmd.CommandPath())
	})
	root.SetArgs(env.Args)
	root.SetOut(env.Stdout)
	root.SetErr(env.Stderr)

	err := errors.Join(root.ExecuteContext(ctx), s.out.Flush())
	if s.Connection != nil {
		err = errors.Join(err, s.Close())
	}
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted; nothing is left half done, and the same command can be run again")
	}
	s.warn("tronco: %s", strings.ReplaceAll(err.Error(), "\n", "\n        "))
	return 1
}

// group is a command that only holds others.
func group(name, summary string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

type action func(ctx context.Context, args []string) error

// command returns a command that takes from least to most arguments, or any number from least if most is -1.
func command(usage, summary string, least, most int, run action) *cobra.Command {
	return &cobra.Command{
		Use: usage, Short: summary,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < least || most >= 0 && len(args) > most {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
	}
}

// connected runs an action once the database is open, whatever its schema.
func (s *session) connected(run action) action {
	return func(ctx context.Context, args []string) (err error) {
		if s.Connection, err = s.Connect(ctx); err != nil {
			return err
		}
		return run(ctx, args)
	}
}

// migrated runs an action once the database is open and has this program's schema. It then reviews the blocks
// that the action may have moved, since there may be no server to do so.
func (s *session) migrated(run action) action {
	return s.connected(func(ctx context.Context, args []string) error {
		if err := s.DB.CheckSchema(ctx); err != nil {
			return err
		}
		err := run(ctx, args)
		return cmp.Or(err, control.Review(ctx, s.DB, s.Now()))
	})
}

func required(cmd *cobra.Command, flags ...string) *cobra.Command {
	for _, flag := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
	return cmd
}
