// Package app reads the settings, and wires the program together.
package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/cluster"
	"tronco/internal/platform/database"
	"tronco/internal/ui/cli"
)

// Settings are the TRONCO_ variables.
type Settings struct {
	// DatabaseURL names an existing server. With none, tronco runs its own in DataDir.
	DatabaseURL string
	DataDir     string
	PostgresBin string
	// Files is a folder or a bucket's address. With none, files are kept in DataDir.
	Files string

	// The rest is for the server.
	Domain, SecretKey               string
	SMTPURL, MailFrom               string
	TrustedProxies, WebhookNetworks string
	// DNS is nil for the system's.
	DNS       tenancy.Resolver
	Providers Providers
}

// SettingsFromEnvironment reads the TRONCO_ variables.
func SettingsFromEnvironment() Settings {
	return Settings{
		DatabaseURL: os.Getenv("TRONCO_DATABASE_URL"),
		DataDir:     cmp.Or(os.Getenv("TRONCO_DATA_DIR"), defaultDataDir()),
		PostgresBin: os.Getenv("TRONCO_PG_BIN"),

		Domain: os.Getenv("TRONCO_DOMAIN"), SecretKey: os.Getenv("TRONCO_SECRET_KEY"), Files: os.Getenv("TRONCO_FILES"),
		SMTPURL: os.Getenv("TRONCO_SMTP_URL"), MailFrom: os.Getenv("TRONCO_MAIL_FROM"),
		TrustedProxies: cmp.Or(os.Getenv("TRONCO_TRUSTED_PROXIES"), "127.0.0.0/8 ::1"), WebhookNetworks: os.Getenv("TRONCO_WEBHOOK_NETWORKS"),
		Providers: providersFromEnvironment(),
	}
}

// Site returns the domain that the tenants' hosts are under.
func (s Settings) Site() tenancy.Site { return tenancy.Site(cmp.Or(s.Domain, "localhost")) }

// Environment returns what a command line takes from the settings.
func (s Settings) Environment(args []string, stdin io.Reader, stdout, stderr io.Writer, now func() time.Time) cli.Environment {
	return cli.Environment{Args: args, Stdin: stdin, Stdout: stdout, Stderr: stderr, Now: now, Site: s.Site(), Connect: s.Connect, OpenFiles: s.openFiles, Serve: s.Serve}
}

// Root's own home is closed to the unprivileged user that its server runs as.
func defaultDataDir() string {
	if os.Geteuid() == 0 {
		return "/var/lib/tronco"
	}
	if data := os.Getenv("XDG_DATA_HOME"); data != "" {
		return filepath.Join(data, "tronco")
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".local", "share", "tronco")
	}
	return ""
}

// Connect opens the database, starting the embedded cluster if that is where it is.
func (s Settings) Connect(ctx context.Context) (_ *cli.Connection, err error) {
	connection, url := &cli.Connection{}, s.DatabaseURL
	if url == "" {
		if s.DataDir == "" {
			return nil, errors.New("there is no home folder to keep the data in; set TRONCO_DATA_DIR or TRONCO_DATABASE_URL")
		}
		if connection.Embedded, err = cluster.Open(ctx, s.DataDir, s.PostgresBin); err != nil {
			return nil, err
		}
		url = connection.Embedded.URL(cluster.Owner)
	}
	if connection.DB, err = database.Open(ctx, url); err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	return connection, nil
}
