// Package app reads the settings and connects the program to its database.
package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"tronco/internal/platform/cluster"
	"tronco/internal/platform/database"
	"tronco/internal/ui/cli"
)

// Settings say where the data is.
type Settings struct {
	// DatabaseURL names an existing server. With none, tronco runs its own in DataDir.
	DatabaseURL string
	DataDir     string
	PostgresBin string
}

// SettingsFromEnvironment reads the TRONCO_ variables.
func SettingsFromEnvironment() Settings {
	return Settings{
		DatabaseURL: os.Getenv("TRONCO_DATABASE_URL"),
		DataDir:     cmp.Or(os.Getenv("TRONCO_DATA_DIR"), defaultDataDir()),
		PostgresBin: os.Getenv("TRONCO_PG_BIN"),
	}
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
