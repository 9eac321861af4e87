// Tronco prices calls and bills them, for a carrier and its resellers.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"tronco/internal/app"
	"tronco/internal/ui/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal lets a command roll back and stop its database. The second ends it at once.
	context.AfterFunc(ctx, stop)
	// A reader that goes away, as head does, must not end the program before it has stopped its database.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(cli.Run(ctx, app.SettingsFromEnvironment().Environment(os.Args[1:], os.Stdin, os.Stdout, os.Stderr, time.Now)))
}
